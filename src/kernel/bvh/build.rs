//! Sorting triangles into the tree's runs, and fitting its boxes.

use super::{BRANCHES, LEAF_TRIANGLES, Node};
use crate::Result;
use crate::context::Workspace;
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::kernel::flat::staged_positions;
use crate::simd::{Baseline, Lanes, Quad, Vector, each};

const GRAIN: usize = 1 << 14;

/// Three times a triangle's centre, and the bits of its number.
type Center = [f32; 4];

pub(super) fn sort_triangles(mut workspace: Workspace<'_>, mesh: &Mesh<'_>, order: &mut [u32]) -> Result<()> {
    let centers = workspace.scratch.take::<Center>(order.len())?;
    let records = staged_positions(&mut workspace, mesh.positions()?)?;
    for (triangle, center) in centers.iter_mut().enumerate() {
        let [a, b, c] = each(|side| Baseline::new(records[mesh.vertex_at(triangle * 3 + side)]));
        *center = (a + b + c).with_w(f32::from_bits(triangle as u32)).to_array();
    }
    split(centers);
    order.iter_mut().zip(centers).for_each(|(triangle, center)| *triangle = center[3].to_bits());
    Ok(())
}

/// Cuts across the longest axis, at the power of two where the tree's runs part.
fn split(centers: &mut [Center]) {
    if centers.len() <= LEAF_TRIANGLES {
        return;
    }
    let [min, max] = enclose(centers.iter().map(|center| [Baseline::new(*center).with_w(0.0); 2]));
    let size = (max - min).to_array();
    let axis = (1..3).fold(0, |longest, axis| if size[axis] > size[longest] { axis } else { longest });
    let middle = centers.len().next_power_of_two() / 2;
    centers.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
    let (low, high) = centers.split_at_mut(middle);
    split(low);
    split(high);
}

/// The box around some boxes. NaN coordinates are passed over.
#[inline(always)]
fn enclose(boxes: impl Iterator<Item = [Baseline; 2]>) -> [Baseline; 2] {
    let nothing = [Baseline::splat(f32::INFINITY), Baseline::splat(f32::NEG_INFINITY)];
    boxes.fold(nothing, |[min, max], [low, high]| [low.min(min), high.max(max)])
}

#[inline(always)]
fn node_of(boxes: [[Baseline; 2]; BRANCHES]) -> Node {
    [0, 1].map(|end| {
        let axes = Baseline::from_items(|child| boxes[child][end]);
        each(|axis| axes[axis].to_array())
    })
}

pub(super) fn fit_leaves(
    mut workspace: Workspace<'_>,
    mesh: &Mesh<'_>,
    positions: Source<'_, 3>,
    order: &[u32],
    nodes: &mut [Node],
) -> Result<()> {
    let records = staged_positions(&mut workspace, positions)?;
    workspace.jobs.run_slices(nodes, GRAIN / (BRANCHES * LEAF_TRIANGLES), &|start, nodes| {
        let mut leaves = order.chunks(LEAF_TRIANGLES).skip(start * BRANCHES);
        for node in nodes {
            *node = node_of(each(|_| {
                let corners = leaves
                    .next()
                    .unwrap_or_default()
                    .iter()
                    .flat_map(|&triangle| triangle as usize * 3..triangle as usize * 3 + 3);
                enclose(corners.map(|corner| [Baseline::new(records[mesh.vertex_at(corner)]); 2]))
            }));
        }
    });
    Ok(())
}

pub(super) fn fit_parents(children: &[Node], parents: &mut [Node]) {
    let around = |node: &Node| {
        let corner = |end: &[[f32; BRANCHES]; 3], child: usize| {
            Baseline::new([end[0][child], end[1][child], end[2][child], 0.0])
        };
        enclose((0..BRANCHES).map(|child| [corner(&node[0], child), corner(&node[1], child)]))
    };
    for (parent, children) in parents.iter_mut().zip(children.chunks(BRANCHES)) {
        *parent = node_of(each(|child| enclose(children.get(child).map(around).into_iter())));
    }
}
