//! Sorting triangles into a tree, from the root down. A node splits its largest child until it has eight.

use std::ops::Range;

use glam::Vec3;

use super::fit::fit_to_mesh;
use super::slices::{Slice, Slicing, slice_bounds};
use super::split::{Item, split};
use super::tree::{MAX_DEPTH, Tree, WIDTH, WideNode};
use crate::context::{Allocator, Array, List, Workspace};
use crate::kernel::Mesh;
use crate::kernel::flat::staged_positions;
use crate::kernel::skinned::Vertices;
use crate::simd::{Baseline, Lanes, Quad, Tier, Vector, Xyz, each};
use crate::{Context, Result};

/// Slices are considered where a ray through a triangle's neighbourhood crosses more leaves than this, on average.
const CROWDED: f32 = 32.0;

/// With more, the slices' nodes could not be numbered.
const MOST_TO_SLICE: usize = 1 << 26;

impl Tree {
    pub(super) fn new(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        Self::build(context, mesh, mesh.triangle_count() <= MOST_TO_SLICE)
    }

    /// A tree with no slices.
    pub fn new_whole(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        Self::build(context, mesh, false)
    }

    fn build(context: &mut Context, mesh: &Mesh<'_>, may_slice: bool) -> Result<Self> {
        let positions = mesh.positions()?;
        mesh.check_indices(context.tier())?;
        let vertices = Vertices::of(context, mesh)?;
        let allocator = context.allocator();
        let mut workspace = context.workspace();
        let records = staged_positions(&mut workspace, positions)?;
        let mut tree = sort(workspace.step(), allocator, mesh, records, may_slice)?;
        fit_to_mesh(&workspace, &mut tree, mesh, records);
        Ok(Self { vertices, ..tree })
    }
}

#[inline(always)]
fn item([min, max]: [Baseline; 2], is_finite: Baseline, number: usize) -> Item {
    let mut item = [0.0; 8];
    // No query meets a triangle that is not finite, so it may go anywhere.
    (min.negated() & is_finite).with_w(f32::from_bits(number as u32)).store(&mut item[..4]);
    (max & is_finite).with_w(0.0).store(&mut item[4..]);
    item
}

#[inline(always)]
fn is_finite(sum: Baseline) -> Baseline {
    (sum * Baseline::zero()).equal(Baseline::zero())
}

/// Adds the boxes of a triangle's slices, each numbered by its place in the list.
fn add_slices(corners: [Vec3; 3], count: u8, parts: &mut List<'_, Item>) -> Result<()> {
    let corners = each(|corner| Xyz::splat(corners[corner].into()));
    for first in (0..count).step_by(4) {
        let numbers = Baseline::splat(first.into()) + Baseline::new([0.0, 1.0, 2.0, 3.0]);
        let (bounds, are_finite) = slice_bounds(corners, numbers, Baseline::splat(count.into()));
        let mut boxes = [[Baseline::zero(); 2]; 4];
        for (end, corner) in bounds.into_iter().enumerate() {
            Baseline::to_items(corner.masked(are_finite).with_w(Baseline::zero()), |lane, at| boxes[lane][end] = at);
        }
        for &[min, max] in boxes.iter().take((count - first).into()) {
            parts.push(item([min, max], is_finite(min + max), parts.len()))?;
        }
    }
    Ok(())
}

/// A tree with its shape, but no boxes and no corners.
fn sort(
    Workspace { tier, mut scratch, .. }: Workspace<'_>,
    allocator: Allocator,
    mesh: &Mesh<'_>,
    records: &[[f32; 4]],
    may_slice: bool,
) -> Result<Tree> {
    let triangle_count = mesh.triangle_count();
    let corners = |triangle: usize| each::<_, 3>(|side| records[mesh.vertex_at(triangle * 3 + side)]);
    let wholes = scratch.take::<Item>(triangle_count)?;
    let mut bounds = [Baseline::splat(f32::NEG_INFINITY); 2];
    for (triangle, whole) in wholes.iter_mut().enumerate() {
        let [a, b, c] = corners(triangle).map(Baseline::new);
        *whole = item([a.min(b).min(c), a.max(b).max(c)], is_finite(a + b + c), triangle);
        bounds = each(|end| Baseline::load(&whole[end * 4..]).max(bounds[end]));
    }
    let [x, y, z, _] = (bounds[0] + bounds[1]).to_array();
    let area = x * y + (x + y) * z;
    let mut shape = Shape { tier, nodes: scratch.list()?, node_places: scratch.list()?, leaf_places: scratch.list()? };
    let crowding = shape.add_node(wholes, 0, 0, MAX_DEPTH, area)?.crowding;
    let whole_node_count = shape.nodes.len();
    let whole_leaf_count = shape.leaf_places.len();

    let mut slices = scratch.list::<(u32, Slice)>()?;
    let mut parts = scratch.list::<Item>()?;
    let triangles = (0..triangle_count).map(|triangle| corners(triangle).map(|corner| Vec3::from_slice(&corner)));
    if may_slice
        && crowding > CROWDED * triangle_count as f32
        && let Some(slicing) = Slicing::plan(triangles.clone())
    {
        for (corners, triangle) in triangles.zip(0..) {
            let count = slicing.count(corners);
            add_slices(corners, count, &mut parts)?;
            (0..count).try_for_each(|number| slices.push((triangle, Slice { number, count })))?;
        }
        shape.add_node(parts.as_mut_slice(), triangle_count, 0, MAX_DEPTH, area)?;
    }

    let slices = slices.into_slice();
    let parts = parts.into_slice();
    let mut tree =
        Tree::zeroed(allocator, tier, shape.nodes.len(), shape.leaf_places.len(), wholes.len() + parts.len())?;
    tree.vertex_count = mesh.vertex_count();
    tree.triangle_count = triangle_count;
    tree.whole_leaf_count = whole_leaf_count;
    tree.whole_node_count = whole_node_count;
    tree.nodes.copy_from_slice(shape.nodes.into_slice());
    tree.node_places.copy_from_slice(shape.node_places.into_slice());
    tree.leaf_places.copy_from_slice(shape.leaf_places.into_slice());
    tree.order.iter_mut().zip(wholes).for_each(|(triangle, whole)| *triangle = whole[3].to_bits());
    tree.slices = Array::zeroed(allocator, parts.len())?;
    for ((triangle, slice), part) in tree.order[triangle_count..].iter_mut().zip(&mut *tree.slices).zip(parts) {
        (*triangle, *slice) = slices[part[3].to_bits() as usize];
    }
    Ok(tree)
}

struct Shape<'a> {
    tier: Tier,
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

impl Child {
    fn items(&self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Default)]
struct Subtree {
    leaf_area: f32,
    /// The sum over its triangles of how many leaves a ray through their neighbourhood crosses.
    crowding: f32,
}

impl Shape<'_> {
    /// Adds a subtree that is at most `levels` deep, whose first item has the slot `first` in the tree's order.
    fn add_node(
        &mut self,
        items: &mut [Item],
        first: usize,
        place: usize,
        levels: usize,
        area: f32,
    ) -> Result<Subtree> {
        let number = self.nodes.len();
        self.nodes.push(WideNode::EMPTY)?;
        self.node_places.push(place as u32)?;
        let (children, count) = self.divide(items, items.len() > WIDTH.saturating_pow(levels as u32), area);
        let mut subtree = Subtree::default();
        for (lane, child) in children[..count].iter().enumerate() {
            let items = &mut items[child.items()];
            let first = first + child.start;
            let place = number * WIDTH + lane;
            if items.len() <= WIDTH {
                self.nodes.as_mut_slice()[number].set_child(lane, first as u32, items.len());
                self.leaf_places.push(place as u32)?;
                subtree.leaf_area += child.area;
            } else {
                let next = self.nodes.len() as u32;
                self.nodes.as_mut_slice()[number].set_child(lane, next, 0);
                let inner = self.add_node(items, first, place, levels - 1, child.area)?;
                subtree.leaf_area += inner.leaf_area;
                subtree.crowding += inner.crowding;
            }
        }
        // A box with no area is crossed by no ray.
        let crossed = if area > 0.0 { subtree.leaf_area / area } else { 0.0 };
        subtree.crowding = subtree.crowding.max(items.len() as f32 * crossed);
        Ok(subtree)
    }

    /// A node's children, and how many they are.
    fn divide(&self, items: &mut [Item], must_halve: bool, area: f32) -> ([Child; WIDTH], usize) {
        let mut children = [Child { start: 0, end: items.len(), area }; WIDTH];
        let mut count = usize::from(!items.is_empty());
        let urgency =
            |child: &Child| if must_halve { child.items().len() } else { child.area.abs().to_bits() as usize };
        while count < WIDTH {
            let splittable = children[..count].iter().enumerate().filter(|(_, child)| child.items().len() > WIDTH);
            let Some((at, &child)) = splittable.max_by_key(|(_, child)| urgency(child)) else { break };
            let (middle, areas) = split(self.tier, &mut items[child.items()], must_halve, child.area);
            children.copy_within(at..count, at + 1);
            children[at] = Child { end: child.start + middle, area: areas[0], ..child };
            children[at + 1] = Child { start: child.start + middle, area: areas[1], ..child };
            count += 1;
        }
        (children, count)
    }
}
