//! Sorting triangles into a tree by the surface area heuristic, with bins as in Wald (2007).

use std::ops::Range;

use super::fit::fit;
use super::tree::{MAX_DEPTH, Tree, WIDTH, WideNode};
use crate::context::{Allocator, Array, List, Workspace};
use crate::kernel::Mesh;
use crate::kernel::flat::staged_positions;
use crate::simd::{Baseline, Lanes, Pair, Quad, Tier, Vector, each, with_eight_lanes};
use crate::{Context, Result};

/// A triangle's box: minus its least corner and the bits of its number, then its greatest corner.
/// So one maximum joins two boxes.
type Item = [f32; 8];

/// A large range is split by a sample of at least this many triangles, taken at most this far apart.
const SAMPLE: usize = 128;
const SAMPLE_STEP: usize = 11;

impl Tree {
    /// A tree in which each triangle is in one leaf.
    pub fn new_whole(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        let positions = mesh.positions()?;
        mesh.check_indices(context.tier())?;
        let allocator = context.allocator();
        let mut workspace = context.workspace();
        let records = staged_positions(&mut workspace, positions)?;
        let mut tree = build(workspace.step(), allocator, mesh, records)?;
        fit(&workspace, mesh, records, &mut tree);
        Ok(tree)
    }
}

fn build(mut workspace: Workspace<'_>, allocator: Allocator, mesh: &Mesh<'_>, records: &[[f32; 4]]) -> Result<Tree> {
    let items = workspace.scratch.take::<Item>(mesh.triangle_count())?;
    for (triangle, item) in items.iter_mut().enumerate() {
        let [a, b, c] = each(|side| Baseline::new(records[mesh.vertex_at(triangle * 3 + side)]));
        // No query meets a triangle that is not finite, so it may go anywhere.
        let finite = ((a + b + c) * Baseline::zero()).equal(Baseline::zero());
        (a.min(b).min(c).negated() & finite).with_w(f32::from_bits(triangle as u32)).store(&mut item[..4]);
        (a.max(b).max(c) & finite).with_w(0.0).store(&mut item[4..]);
    }
    let scratch = &mut workspace.scratch;
    let (nodes, node_places, leaf_places) = (scratch.list()?, scratch.list()?, scratch.list()?);
    let mut builder = Builder { tier: workspace.tier, items, nodes, node_places, leaf_places };
    builder.add_node(0..mesh.triangle_count(), 0, MAX_DEPTH)?;
    let mut order = Array::zeroed(allocator, mesh.triangle_count())?;
    order.iter_mut().zip(&*builder.items).for_each(|(triangle, item)| *triangle = item[3].to_bits());
    Ok(Tree {
        vertex_count: mesh.vertex_count(),
        tier: workspace.tier,
        nodes: Array::copy_of(allocator, builder.nodes.into_slice())?,
        corners: Array::zeroed(allocator, order.len().saturating_mul(9).saturating_add(WIDTH))?,
        order,
        node_places: Array::copy_of(allocator, builder.node_places.into_slice())?,
        leaf_places: Array::copy_of(allocator, builder.leaf_places.into_slice())?,
    })
}

struct Builder<'a> {
    tier: Tier,
    items: &'a mut [Item],
    nodes: List<'a, WideNode>,
    node_places: List<'a, u32>,
    leaf_places: List<'a, u32>,
}

#[derive(Clone, Copy)]
struct Child {
    start: usize,
    end: usize,
    area: f32,
}

impl Builder<'_> {
    /// Adds a subtree that is at most `levels` deep, and returns its number.
    fn add_node(&mut self, range: Range<usize>, place: usize, levels: usize) -> Result<usize> {
        let (number, planes) = (self.nodes.len(), [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3]);
        self.nodes.push(WideNode { planes, children: [0; WIDTH], tags: each(|lane| lane as u32) })?;
        self.node_places.push(place as u32)?;
        let must_halve = range.len() > WIDTH.saturating_pow(levels as u32);
        let (mut children, mut count) =
            ([Child { start: range.start, end: range.end, area: 0.0 }; WIDTH], usize::from(!range.is_empty()));
        while count < WIDTH {
            let urgency =
                |child: &Child| if must_halve { child.end - child.start } else { child.area.to_bits() as usize };
            let splittable = children[..count].iter().enumerate().filter(|(_, child)| child.end - child.start > WIDTH);
            let Some((at, &Child { start, end, .. })) = splittable.max_by_key(|(_, child)| urgency(child)) else {
                break;
            };
            let items = &mut self.items[start..end];
            let by_area = if must_halve { None } else { split_by_area(self.tier, items) };
            let (middle, areas) = by_area.unwrap_or_else(|| (halve(items), [children[at].area / 2.0; 2]));
            children.copy_within(at..count, at + 1);
            children[at] = Child { start, end: start + middle, area: areas[0] };
            children[at + 1] = Child { start: start + middle, end, area: areas[1] };
            count += 1;
        }
        for (lane, &Child { start, end, .. }) in children[..count].iter().enumerate() {
            let (child, len) = if end - start <= WIDTH {
                self.leaf_places.push((number * WIDTH + lane) as u32)?;
                (start, end - start)
            } else {
                (self.add_node(start..end, number * WIDTH + lane, levels - 1)?, 0)
            };
            let node = &mut self.nodes.as_mut_slice()[number];
            (node.children[lane], node.tags[lane]) = (child as u32, (len << 3 | lane) as u32);
        }
        Ok(number)
    }
}

/// Twice a box's centre.
#[inline(always)]
fn center<Q: Quad>(item: &Item) -> Q {
    (Q::load(&item[4..]) - Q::load(item)) & Q::load(&[!0u32, !0, !0, 0])
}

/// The least centre, and how far the greatest is from it.
#[inline(always)]
fn spread<Q: Quad>(items: &[Item], step: usize) -> [Q; 2] {
    let (mut least, mut greatest) = (Q::splat(f32::INFINITY), Q::splat(f32::NEG_INFINITY));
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
    let (mut boxes, mut counts) = ([[L::Pair::splat(f32::NEG_INFINITY); 3]; BINS], [[0u32; 4]; BINS]);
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
    let ((mut side, mut total), mut highs) = (nothing, [(L::Quad::zero(), L::Quad::zero()); BINS]);
    for bin in (1..BINS).rev() {
        highs[bin] = sweep!(side, total, bin);
    }
    let ((mut side, mut total), mut best) = (nothing, [L::Quad::splat(f32::INFINITY); 4]);
    for (bin, high) in highs.into_iter().enumerate().skip(1) {
        let low = sweep!(side, total, bin - 1);
        let (candidate, is_better) =
            ([low.1 + high.1, L::Quad::splat(bin as f32), low.0, high.0], (low.1 + high.1).less(best[0]));
        best = each(
            #[inline(always)]
            |at| is_better.select(candidate[at], best[at]),
        );
    }
    let [costs, planes, lows, highs] = [best[0], least + best[1] / scale, best[2], best[3]].map(Quad::to_array);
    let axis = glam::Vec3::from_slice(&costs).min_position();
    (costs[axis] < f32::INFINITY).then_some((axis, planes[axis], [lows[axis], highs[axis]]))
}
