//! Putting a pass's draws in order, so that those with the same state come together.

use std::ops::Range;

use ash::vk;

use super::aged::Map;
use super::draw::{Draw, Raster};
use super::gpu::shaders::{BLENDED, INSTANCED};
use super::gpu::{Row, Variant};
use crate::Result;
use crate::scene::NodeId;

/// What one mesh's draw reads, as `mesh_vertex` of vertex.wgsl describes it.
pub(super) type Object = [Row; 4];

/// All that draws must share to be one batch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct State {
    /// Without the formats, which the layout implies.
    pub variant: u64,
    pub layout_number: u64,
    pub textures: vk::DescriptorSet,
    pub index: Option<(vk::Buffer, vk::IndexType)>,
    pub topology: vk::PrimitiveTopology,
    pub raster: Raster,
    pub render_order: i32,
}

impl State {
    fn is_blended(&self) -> bool {
        Variant::from(self.variant) & BLENDED != 0
    }

    /// Whether the depth buffer decides what shows, whatever the order.
    fn is_movable(&self) -> bool {
        self.raster.depth_test && self.raster.depth_write
    }

    /// Whether meshes of one geometry can be the instances of one draw, wherever in the scene they come.
    pub fn can_crowd(&self) -> bool {
        self.is_movable() && Variant::from(self.variant) & (BLENDED | INSTANCED) == 0
    }
}

pub(super) struct Bucket {
    pub state: State,
    /// With the formats.
    pub variant: Variant,
    pub geometry: vk::DescriptorSet,
    opaque_draws: usize,
}

/// It is kept between passes, for its memory.
#[derive(Default)]
pub(super) struct Sorter {
    /// In the order first seen.
    pub buckets: Vec<Bucket>,
    numbers: Map<State, u32>,
    last_opaque: Option<u32>,
    /// Each with its bucket.
    opaque: Vec<(u32, Draw)>,
    /// And with its nearness.
    blended: Vec<(u32, Draw, f32)>,
    pub objects: Vec<Object>,
    /// Of each object, if a pick needs them.
    pub nodes: Vec<NodeId>,
    notes_nodes: bool,
    /// The place in `opaque` of the draw that posed meshes share, by its bucket, its streams and what it draws.
    crowds: Map<(u32, u32, Draw), u32>,
    /// Each with that place. A crowd's objects must follow each other, so they wait here for the end of the walk.
    members: Vec<(u32, (Object, NodeId))>,
}

impl Sorter {
    pub fn clear(&mut self, notes_nodes: bool) {
        self.buckets.clear();
        self.opaque.clear();
        self.blended.clear();
        self.objects.clear();
        self.nodes.clear();
        self.crowds.clear();
        self.members.clear();
        (self.numbers, self.last_opaque) = Default::default();
        self.notes_nodes = notes_nodes;
    }

    /// `describe` gives a new bucket its variant and its geometry's descriptors.
    #[inline]
    pub fn push(
        &mut self,
        state: &State,
        draw: Draw,
        object: (Object, NodeId),
        nearness: impl FnOnce() -> f32,
        describe: impl FnOnce() -> Result<(Variant, vk::DescriptorSet)>,
    ) -> Result<()> {
        let draw = draw.of_object(self.objects.len());
        self.push_object(object);
        if state.is_blended() {
            let bucket = self.number_of(state, describe)?;
            self.blended.push((bucket, draw, nearness()));
        } else {
            let bucket = self.opaque_bucket(state, describe)?;
            self.push_opaque(bucket, draw);
        }
        Ok(())
    }

    /// As `push`, for a state that [can crowd](State::can_crowd).
    pub fn join_crowd(
        &mut self,
        state: &State,
        draw: Draw,
        object: (Object, NodeId),
        describe: impl FnOnce() -> Result<(Variant, vk::DescriptorSet)>,
    ) -> Result<()> {
        let bucket = self.opaque_bucket(state, describe)?;
        let [.., [_, streams, ..]] = object.0;
        let next = self.opaque.len() as u32;
        let place = *self.crowds.entry((bucket, streams, draw)).or_insert(next);
        if place == next {
            self.push_opaque(bucket, draw);
        }
        self.members.push((place, object));
        Ok(())
    }

    pub fn close_crowds(&mut self) {
        let mut members = std::mem::take(&mut self.members);
        members.sort_by_key(|&(place, _)| place);
        for crowd in members.chunk_by(|a, b| a.0 == b.0) {
            let (_, draw) = &mut self.opaque[crowd[0].0 as usize];
            *draw = draw.of_crowd(self.objects.len()..self.objects.len() + crowd.len());
            crowd.iter().for_each(|&(_, object)| self.push_object(object));
        }
        self.members = members;
    }

    #[inline]
    fn push_object(&mut self, (object, node): (Object, NodeId)) {
        self.objects.push(object);
        if self.notes_nodes {
            self.nodes.push(node);
        }
    }

    #[inline]
    fn push_opaque(&mut self, bucket: u32, draw: Draw) {
        self.buckets[bucket as usize].opaque_draws += 1;
        self.opaque.push((bucket, draw));
    }

    #[inline]
    fn opaque_bucket(
        &mut self,
        state: &State,
        describe: impl FnOnce() -> Result<(Variant, vk::DescriptorSet)>,
    ) -> Result<u32> {
        let number = match self.last_opaque.map(|last| (last, &self.buckets[last as usize].state)) {
            Some((last, last_state)) if last_state == state => last,
            last => {
                // Nothing may move past a draw whose result depends on the order.
                if !state.is_movable() || last.is_some_and(|(_, last)| !last.is_movable()) {
                    self.numbers = Map::default();
                }
                self.number_of(state, describe)?
            }
        };
        self.last_opaque = Some(number);
        Ok(number)
    }

    fn number_of(
        &mut self,
        state: &State,
        describe: impl FnOnce() -> Result<(Variant, vk::DescriptorSet)>,
    ) -> Result<u32> {
        if let Some(&number) = self.numbers.get(state) {
            return Ok(number);
        }
        let (variant, geometry) = describe()?;
        let number = self.buckets.len() as u32;
        self.buckets.push(Bucket { state: *state, variant, geometry, opaque_draws: 0 });
        self.numbers.insert(*state, number);
        Ok(number)
    }

    /// The draws in order, and the bucket of each range of them: opaque and then blended, each by render order, and
    /// the blended from far to near.
    pub fn sorted(&mut self) -> (Vec<Draw>, Vec<(usize, Range<usize>)>) {
        let buckets = &self.buckets;
        let mut order = Vec::from_iter((0..buckets.len()).filter(|&at| buckets[at].opaque_draws > 0));
        order.sort_by_key(|&at| buckets[at].state.render_order);
        let mut ranges = Vec::new();
        let mut next = vec![0; buckets.len()];
        let mut end = 0;
        for at in order {
            (next[at], end) = (end, end + buckets[at].opaque_draws);
            ranges.push((at, next[at]..end));
        }
        let mut draws = vec![Draw::default(); end];
        for &(bucket, draw) in &self.opaque {
            draws[next[bucket as usize]] = draw;
            next[bucket as usize] += 1;
        }

        let render_order = |bucket: u32| buckets[bucket as usize].state.render_order;
        self.blended.sort_by(|a, b| render_order(a.0).cmp(&render_order(b.0)).then(a.2.total_cmp(&b.2)));
        for alike in self.blended.chunk_by(|a, b| a.0 == b.0) {
            ranges.push((alike[0].0 as usize, draws.len()..draws.len() + alike.len()));
            draws.extend(alike.iter().map(|it| it.1));
        }
        (draws, ranges)
    }
}
