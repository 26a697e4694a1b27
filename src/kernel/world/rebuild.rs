//! Building the tree over the instances afresh, with the splits of a mesh's tree.

use std::ops::Range;

use super::extent::Extent;
use super::top::{Child, Top};
use crate::Result;
use crate::kernel::bvh::{Item, MAX_DEPTH, WIDTH, split};
use crate::simd::{Baseline, Quad, Tier, Vector};

/// Splits see no coordinate beyond this, so that their areas are finite.
const FAR: f32 = 1e15;

#[inline(always)]
pub(super) fn item_of(number: u32, extent: Extent) -> Item {
    let near = |corner: Baseline| corner.min(Baseline::splat(FAR)).max(Baseline::splat(-FAR));
    let corners = [near(extent.min.negated()).with_w(f32::from_bits(number)), near(extent.max).with_w(0.0)];
    bytemuck::cast(corners.map(Quad::to_array))
}

fn child_of(item: &Item) -> Child {
    let far = |corner: Baseline| corner.less(Baseline::splat(FAR)).select(corner, Baseline::splat(f32::MAX));
    let extent = Extent { min: far(Baseline::load(item).with_w(0.0)).negated(), max: far(Baseline::load(&item[4..])) };
    Child { extent, number: item[3].to_bits(), is_instance: true }
}

impl Top {
    /// The items' numbers are below `number_end`. After a failure the tree must be built again.
    pub(super) fn rebuild(&mut self, tier: Tier, items: &mut [Item], number_end: usize) -> Result<()> {
        self.clear(items.len(), number_end)?;
        self.fill(tier, 0, items, 1)
    }

    fn fill(&mut self, tier: Tier, node: u32, items: &mut [Item], depth: usize) -> Result<()> {
        self.depth = self.depth.max(depth);
        if items.len() <= WIDTH {
            items.iter().enumerate().for_each(|(lane, item)| self.set_child(node, lane, child_of(item)));
            return Ok(());
        }
        // Two levels are left for insertions.
        let must_halve = items.len() > WIDTH.saturating_pow((MAX_DEPTH - 3).saturating_sub(depth) as u32);
        let mut parts: [(Range<usize>, f32); WIDTH] = Default::default();
        parts[0].0 = 0..items.len();
        let mut count = 1;
        while count < WIDTH {
            // Lanes that are left over go to small groups whose instances all fit.
            let splittable =
                |range: &Range<usize>| range.len() > WIDTH || (2..=WIDTH + 1 - count).contains(&range.len());
            let urgency = |(range, area): &(Range<usize>, f32)| {
                (range.len() > WIDTH, if must_halve { range.len() } else { area.to_bits() as usize })
            };
            let Some(at) = (0..count).filter(|&at| splittable(&parts[at].0)).max_by_key(|&at| urgency(&parts[at]))
            else {
                break;
            };
            let (range, area) = parts[at].clone();
            let (middle, areas) = if range.len() > WIDTH {
                split(tier, &mut items[range.clone()], must_halve, area)
            } else {
                (1, [0.0, f32::MAX])
            };
            parts[at] = (range.start..range.start + middle, areas[0]);
            parts[count] = (range.start + middle..range.end, areas[1]);
            count += 1;
        }
        for (lane, (range, _)) in parts.into_iter().take(count).enumerate() {
            let child = if let [item] = &items[range.clone()] {
                child_of(item)
            } else {
                self.reserve(1, 0)?;
                let child = self.add_node();
                self.fill(tier, child, &mut items[range], depth + 1)?;
                self.as_child(child)
            };
            self.set_child(node, lane, child);
        }
        Ok(())
    }
}
