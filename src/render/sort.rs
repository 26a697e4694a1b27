//! Putting a pass's draws in order, so that those with the same state come together.

use std::ops::Range;

use ash::vk;

use super::aged::Map;
use super::draw::{Draw, Raster};
use super::gpu::Variant;
use super::gpu::shaders::BLENDED;
use crate::Result;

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
}

impl Sorter {
    pub fn clear(&mut self) {
        self.buckets.clear();
        self.opaque.clear();
        self.blended.clear();
        (self.numbers, self.last_opaque) = Default::default();
    }

    /// `describe` gives a new bucket its variant and its geometry's descriptors.
    #[inline]
    pub fn push(
        &mut self,
        state: &State,
        draw: Draw,
        nearness: impl FnOnce() -> f32,
        describe: impl FnOnce() -> Result<(Variant, vk::DescriptorSet)>,
    ) -> Result<()> {
        if state.is_blended() {
            let number = self.number_of(state, describe)?;
            self.blended.push((number, draw, nearness()));
            return Ok(());
        }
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
        self.buckets[number as usize].opaque_draws += 1;
        self.opaque.push((number, draw));
        Ok(())
    }

    fn number_of(
        &mut self,
        state: &State,
        describe: impl FnOnce() -> Result<(Variant, vk::DescriptorSet)>,
    ) -> Result<u32> {
        if let Some(&number) = self.numbers.get(state) {
            return Ok(number);
        }
        let ((variant, geometry), number) = (describe()?, self.buckets.len() as u32);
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
        let (mut ranges, mut next, mut end) = (Vec::new(), vec![0; buckets.len()], 0);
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
