//! Parting boxes in two by the surface area heuristic, with bins as in Wald, "On Fast Construction of SAH-based
//! Bounding Volume Hierarchies" (2007).

use super::tree::WIDTH;
use crate::simd::{Baseline, Lanes, Pair, Quad, Tier, Vector, each, with_eight_lanes};

/// A box: minus its least corner and the bits of its number, then its greatest corner.
/// So one maximum joins two boxes.
pub(in crate::kernel) type Item = [f32; 8];

/// A large range is split by a sample of at least this many triangles, taken at most this far apart.
const SAMPLE: usize = 128;
const SAMPLE_STEP: usize = 11;

/// Puts one side's items first, and returns how many they are and each side's area. `area` is that of them all.
pub(in crate::kernel) fn split(tier: Tier, items: &mut [Item], must_halve: bool, area: f32) -> (usize, [f32; 2]) {
    let by_area = if must_halve { None } else { split_by_area(tier, items) };
    by_area.unwrap_or_else(|| (halve(items), [area / 2.0; 2]))
}

/// Twice a box's centre.
#[inline(always)]
fn center<Q: Quad>(item: &Item) -> Q {
    (Q::load(&item[4..]) - Q::load(item)) & Q::load(&[!0u32, !0, !0, 0])
}

/// The least centre, and how far the greatest is from it.
#[inline(always)]
fn spread<Q: Quad>(items: &[Item], step: usize) -> [Q; 2] {
    let mut least = Q::splat(f32::INFINITY);
    let mut greatest = Q::splat(f32::NEG_INFINITY);
    for item in items.iter().step_by(step) {
        (least, greatest) = (center::<Q>(item).min(least), center::<Q>(item).max(greatest));
    }
    [least, greatest - least]
}

/// Splits at the median of the longest axis.
#[inline(never)]
fn halve(items: &mut [Item]) -> usize {
    let axis = glam::Vec3::from_slice(&spread::<Baseline>(items, 1)[1].to_array()).max_position();
    items.select_nth_unstable_by(items.len() / 2, |a, b| (a[4 + axis] - a[axis]).total_cmp(&(b[4 + axis] - b[axis])));
    items.len() / 2
}

/// Puts one side's items first, and returns how many they are and each side's area; none if no plane parts them.
fn split_by_area(tier: Tier, items: &mut [Item]) -> Option<(usize, [f32; 2])> {
    with_eight_lanes!(tier, L => {
        let (axis, plane, areas) = match items.len() {
            ..=32 => best_plane::<L, 8>(items, 1),
            len => best_plane::<L, 16>(items, (len / SAMPLE).clamp(1, SAMPLE_STEP)),
        }?;
        let mut middle = 0;
        for at in 0..items.len() {
            let is_low = items[at][4 + axis % 4] - items[at][axis % 4] < plane;
            items.swap(middle.min(at), at);
            middle += usize::from(is_low);
        }
        (0 < middle && middle < items.len()).then_some((middle, areas))
    })
}

/// The axis and the doubled coordinate of the cheapest split, judged by every `step`th item, and each side's area.
#[inline(always)]
fn best_plane<L: Lanes, const BINS: usize>(items: &[Item], step: usize) -> Option<(usize, f32, [f32; 2])> {
    /// Added to a small number, this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let [least, extent] = spread::<L::Quad>(items, step);
    let scale = (L::Quad::splat(BINS as f32 * 0.999) / extent) & L::Quad::splat(1e-30).less(extent);
    let mut boxes = [[L::Pair::splat(f32::NEG_INFINITY); 3]; BINS];
    let mut counts = [[0u32; 4]; BINS];
    for item in items.iter().step_by(step) {
        let bins = (center::<L::Quad>(item) - least) * scale - L::Quad::splat(0.499) + L::Quad::splat(ROUNDER);
        let bounds = L::Pair::load(item);
        for (axis, bin) in bins.to_array()[..3].iter().enumerate() {
            let bin = (bin.to_bits() as u8 as usize).min(BINS - 1);
            boxes[bin][axis] = bounds.max(boxes[bin][axis]);
            counts[bin][axis] += step as u32;
        }
    }
    // For each axis in a lane: the area and the cost of the bins so far. An empty side's cost is NaN.
    macro_rules! sweep {
        ($side:ident, $total:ident, $bin:expr) => {{
            $side = each(
                #[inline(always)]
                |axis| boxes[$bin][axis].max($side[axis]),
            );
            $total = each(|axis| $total[axis] + counts[$bin][axis]);
            let sizes: [[f32; 4]; 3] = each(
                #[inline(always)]
                |axis| ($side[axis].halves()[0] + $side[axis].halves()[1]).to_array(),
            );
            let [x, y, z] = each(|size| L::Quad::new([sizes[0][size], sizes[1][size], sizes[2][size], sizes[2][size]]));
            let area = x * y + (x + y) * z;
            (
                area,
                area * L::Quad::new(each(|axis| (($total[axis] + (WIDTH as u32 - 1)) >> WIDTH.ilog2()) as i32 as f32)),
            )
        }};
    }
    let nothing = ([L::Pair::splat(f32::NEG_INFINITY); 3], [0u32; 4]);
    let (mut side, mut total) = nothing;
    let mut highs = [(L::Quad::zero(), L::Quad::zero()); BINS];
    for bin in (1..BINS).rev() {
        highs[bin] = sweep!(side, total, bin);
    }
    let (mut side, mut total) = nothing;
    let mut best = [L::Quad::splat(f32::INFINITY); 4];
    for (bin, high) in highs.into_iter().enumerate().skip(1) {
        let low = sweep!(side, total, bin - 1);
        let candidate = [low.1 + high.1, L::Quad::splat(bin as f32), low.0, high.0];
        let is_better = (low.1 + high.1).less(best[0]);
        best = each(
            #[inline(always)]
            |at| is_better.select(candidate[at], best[at]),
        );
    }
    let [costs, planes, lows, highs] = [best[0], least + best[1] / scale, best[2], best[3]].map(Quad::to_array);
    let axis = glam::Vec3::from_slice(&costs).min_position();
    (costs[axis] < f32::INFINITY).then_some((axis, planes[axis], [lows[axis], highs[axis]]))
}
