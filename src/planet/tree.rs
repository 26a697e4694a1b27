//! The planet and its six trees of chunks.

use std::fmt;

use super::mesher::Mesher;
use super::quad::{Cover, QuadNode};
use super::release::release;
use super::update::{Planner, Stage};
use super::{Chunk, ChunkId, MAX_VISIBLE_CHUNKS, PlanetHost, PlanetOptions, UpdateReport};
use crate::buffer::Indices;
use crate::buffer::arrays::check_room;
use crate::builder::MAX_VERTICES;
use crate::error::ensure;
use crate::{Context, Result};

/// A sphere of chunks whose detail follows a camera.
///
/// After every update the visible chunks do not overlap and, without culling, cover the sphere.
pub struct Planet {
    mesher: Mesher,
    roots: [QuadNode; 6],
    thresholds: Vec<f64>,
    updates: u64,
    visible: usize,
    /// The chunks that are built and not released.
    built: usize,
}

fn sides(options: &PlanetOptions) -> [QuadNode; 6] {
    std::array::from_fn(|side| QuadNode::new(ChunkId::root(side), options.middle_radius()))
}

/// Sets what each node wants, and returns how many chunks that shows.
fn plan(
    roots: &mut [QuadNode; 6],
    options: &PlanetOptions,
    thresholds: &[f64],
    host: &mut dyn PlanetHost,
) -> Result<usize> {
    let camera = host.camera_position();
    let planet = host.planet_position();
    ensure!(camera.is_finite(), Argument, "the camera's position is {camera}; it must be finite");
    ensure!(planet.is_finite(), Argument, "the planet's position is {planet}; it must be finite");
    let most_visible = MAX_VISIBLE_CHUNKS.min(MAX_VERTICES / options.vertex_count());
    let mut planner = Planner { host, options, thresholds, camera, planet, most_visible, visible: 0 };
    roots.iter_mut().try_for_each(|root| planner.plan(root, false)).map(|()| planner.visible)
}

impl fmt::Debug for Planet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Planet").field("options", self.options()).field("visible", &self.visible).finish()
    }
}

impl Planet {
    /// Checks the options, then builds and shows the six sides. Chunks are built on the context's SIMD tier.
    pub fn new(context: &Context, options: PlanetOptions, host: &mut dyn PlanetHost) -> Result<Self> {
        options.check()?;
        let thresholds = options.levels().collect();
        let mut roots = sides(&options);
        // The grid's twelve planes, and the index as it grows.
        check_room((options.resolution as usize + 8).pow(2), 128)?;
        let mut mesher = Mesher::new(options, context.tier());
        // The host hears of nothing until nothing more can fail.
        for root in &mut roots {
            (root.chunk, root.shown) = (Some(mesher.build(root.id, root.center)?), Cover::Itself);
        }
        for chunk in roots.iter().flat_map(|root| &root.chunk) {
            host.chunk_created(chunk);
            host.visibility_changed(chunk, true);
        }
        Ok(Self { mesher, roots, thresholds, updates: 0, visible: 6, built: 6 })
    }

    /// Splits, merges and culls chunks for where the camera is now, all the way down.
    ///
    /// An update that changes nothing allocates nothing. A position that is not finite, or a view of too many chunks,
    /// is an error that leaves everything shown as it was.
    pub fn update(&mut self, host: &mut dyn PlanetHost) -> Result<UpdateReport> {
        plan(&mut self.roots, &self.mesher.options, &self.thresholds, host)?;
        self.updates += 1;
        let stage = Stage::new(host, &mut self.mesher, self.updates, &mut self.visible);
        let (mut report, failure) = stage.carry_out(&mut self.roots);
        self.built += report.built;
        report.released = release(&mut self.roots, host, &self.mesher.options, self.updates, self.built - self.visible);
        self.built -= report.released;
        failure.map_or(Ok(report), Err)
    }

    /// How many chunks a new planet's first update would want to show. It builds nothing, and refuses what
    /// [`new`](Self::new) and that update would. Heightmaps do not change the answer, so ask before making them.
    pub fn count_visible(options: &PlanetOptions, host: &mut dyn PlanetHost) -> Result<usize> {
        options.check()?;
        plan(&mut sides(options), options, &Vec::from_iter(options.levels()), host)
    }

    /// What it was made from.
    pub fn options(&self) -> &PlanetOptions {
        &self.mesher.options
    }

    /// The index that every chunk shares.
    pub fn index(&self) -> &Indices {
        &self.mesher.index
    }

    /// The chunks to draw.
    pub fn visible_chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.nodes().filter(|node| node.shown == Cover::Itself).flat_map(|node| &node.chunk)
    }

    /// Every chunk that is built and not released, visible or not.
    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.nodes().flat_map(|node| &node.chunk)
    }

    fn nodes(&self) -> impl Iterator<Item = &QuadNode> {
        let mut waiting: Vec<_> = self.roots.iter().rev().collect();
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(node.children.iter().flat_map(|children| children.iter().rev()));
            Some(node)
        })
    }
}
