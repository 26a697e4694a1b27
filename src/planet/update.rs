//! An update: first what should be shown, then getting there within the cap on building.

use glam::DVec3;

use super::mesher::Mesher;
use super::quad::{Cover, QuadNode};
use super::{PlanetHost, PlanetOptions};
use crate::error::ensure;
use crate::{Error, Result};

/// How far, as a part of a threshold, the camera must pass it before a chunk splits or merges.
const HYSTERESIS: f64 = 0.1;

/// Above this level a chunk is large enough to be seen from the far side of its centre.
const FIRST_CULLED_LEVEL: u32 = 2;

/// What an update did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpdateReport {
    /// The chunks that are visible now.
    pub visible: usize,
    /// The chunks that it built.
    pub built: usize,
    /// The chunks that it released.
    pub released: usize,
    /// Whether the cap on building left work for the next update.
    pub pending: bool,
}

pub(super) struct Planner<'a> {
    pub host: &'a mut dyn PlanetHost,
    pub options: &'a PlanetOptions,
    pub thresholds: &'a [f64],
    pub camera: DVec3,
    pub planet: DVec3,
    pub most_visible: usize,
    pub visible: usize,
}

impl Planner<'_> {
    /// Sets what the node wants. `fresh` says that its parent has just split, so it remembers nothing.
    pub(super) fn plan(&mut self, node: &mut QuadNode, fresh: bool) -> Result<()> {
        let was_split = !fresh && node.wanted == Cover::Children;
        node.wanted = match self.thresholds.get(node.id.level as usize) {
            Some(&threshold) => {
                self.choose(node, threshold * (1.0 + if was_split { HYSTERESIS } else { -HYSTERESIS }))?
            }
            None => Cover::Itself,
        };
        self.visible += usize::from(node.wanted == Cover::Itself);
        ensure!(
            self.visible <= self.most_visible,
            Limit,
            "the thresholds ask for more than {} visible chunks, which is the limit at resolution {}",
            self.most_visible,
            self.options.resolution
        );
        if node.wanted == Cover::Children {
            let id = node.id;
            let radius = self.options.middle_radius();
            node.children.get_or_insert_with(|| Box::new(id.children().map(|child| QuadNode::new(child, radius))));
            node.children_mut().try_for_each(|child| self.plan(child, !was_split))?;
        }
        Ok(())
    }

    fn choose(&mut self, node: &mut QuadNode, split_within: f64) -> Result<Cover> {
        let position = self.host.chunk_position(node.id, node.center);
        ensure!(position.is_finite(), Argument, "the position of {:?} is {position}; it must be finite", node.id);
        node.distance = position.distance(self.camera) - node.reach;
        let can_cull = self.options.culling && node.id.level >= FIRST_CULLED_LEVEL;
        Ok(if can_cull && (position - self.planet).dot(self.camera - self.planet) < 0.0 {
            Cover::Nothing
        } else if node.distance < split_within {
            Cover::Children
        } else {
            Cover::Itself
        })
    }
}

pub(super) struct Stage<'a> {
    host: &'a mut dyn PlanetHost,
    mesher: &'a mut Mesher,
    update: u64,
    visible: &'a mut usize,
    report: UpdateReport,
    failure: Option<Error>,
}

impl<'a> Stage<'a> {
    pub(super) fn new(
        host: &'a mut dyn PlanetHost,
        mesher: &'a mut Mesher,
        update: u64,
        visible: &'a mut usize,
    ) -> Self {
        Self { host, mesher, update, visible, report: UpdateReport::default(), failure: None }
    }

    /// What it did, and the error that kept it from building all that it should.
    pub(super) fn carry_out(mut self, roots: &mut [QuadNode; 6]) -> (UpdateReport, Option<Error>) {
        self.settle_each(roots);
        (UpdateReport { visible: *self.visible, ..self.report }, self.failure)
    }

    fn cap(&self) -> Option<usize> {
        self.mesher.options.max_builds_per_update.map(|cap| cap as usize)
    }

    fn settle_each<const N: usize>(&mut self, nodes: &mut [QuadNode; N]) {
        let mut order = nodes.each_mut();
        if self.cap().is_some() {
            order.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id)));
        }
        order.into_iter().for_each(|node| self.settle(node));
    }

    fn settle(&mut self, node: &mut QuadNode) {
        if node.wanted == Cover::Nothing {
            self.hide(node);
        } else if node.wanted == Cover::Children && (node.shown == Cover::Children || self.can_split(node)) {
            if node.shown != Cover::Children {
                self.hide(node);
                node.shown = Cover::Children;
            }
            node.children.iter_mut().for_each(|children| self.settle_each(children));
        } else if node.shown != Cover::Itself && self.ensure_built(node) {
            self.hide(node);
            (node.shown, *self.visible) = (Cover::Itself, *self.visible + 1);
            node.chunk.iter().for_each(|chunk| self.host.visibility_changed(chunk, true));
        }
    }

    /// Under a cap a chunk stays until its children can stand in. Without one, only the final chunks are built.
    fn can_split(&mut self, node: &mut QuadNode) -> bool {
        if self.cap().is_none() {
            return true;
        }
        let needed = node.children_mut().filter(|child| child.wanted != Cover::Nothing);
        needed.map(|child| self.ensure_built(child)).filter(|&built| !built).count() == 0
    }

    fn ensure_built(&mut self, node: &mut QuadNode) -> bool {
        node.last_used = self.update;
        if node.chunk.is_none() && self.failure.is_none() && self.cap().is_none_or(|cap| self.report.built < cap) {
            match self.mesher.build(node.id, node.center) {
                Ok(chunk) => {
                    self.report.built += 1;
                    self.host.chunk_created(node.chunk.insert(chunk));
                }
                Err(error) => self.failure = Some(error),
            }
        }
        self.report.pending |= node.chunk.is_none();
        node.chunk.is_some()
    }

    fn hide(&mut self, node: &mut QuadNode) {
        match std::mem::replace(&mut node.shown, Cover::Nothing) {
            Cover::Nothing => {}
            Cover::Children => node.children_mut().for_each(|child| self.hide(child)),
            Cover::Itself => {
                (node.last_used, *self.visible) = (self.update, *self.visible - 1);
                node.chunk.iter().for_each(|chunk| self.host.visibility_changed(chunk, false));
            }
        }
    }
}
