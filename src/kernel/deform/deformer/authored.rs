//! Authored normals and tangents, kept along axes that follow the surface: its normal, an edge, and their cross.

use glam::{DVec3, Vec3};

use super::sums::{Posed, load_records, store_records};
use super::{Deformer, Record};
use crate::Result;
use crate::context::{Allocator, Array, Workspace};
use crate::kernel::Mesh;
use crate::kernel::block::{BLOCK, Plane, load_xyz, store_xyz};
use crate::kernel::deform::posed::{NORMAL, TANGENT, Vertices};
use crate::simd::{Baseline, Lanes, Vector, Xyz};

/// For each vertex, the edge of its class that is longest across the normal, and so the steadiest.
pub(super) fn choose_edges(
    mut workspace: Workspace<'_>,
    allocator: Allocator,
    mesh: &Mesh<'_>,
    positions: &[Record],
    classes: &[u32],
) -> Result<Array<[u32; 2]>> {
    let mut edges = Array::<[u32; 2]>::zeroed(allocator, positions.len())?;
    let (normals, lengths) =
        (workspace.scratch.take::<DVec3>(classes.len())?, workspace.scratch.take::<f64>(classes.len())?);
    normals.fill(DVec3::ZERO);
    lengths.fill(0.0);
    let edge = |from: usize, to: usize| {
        Vec3::from_slice(&positions[to]).as_dvec3() - Vec3::from_slice(&positions[from]).as_dvec3()
    };
    for triangle in 0..mesh.triangle_count() {
        let [a, b, c] = mesh.triangle(triangle)?;
        let normal = edge(a, b).cross(edge(a, c));
        [a, b, c].into_iter().for_each(|vertex| normals[classes[vertex] as usize] += normal);
    }
    for triangle in 0..mesh.triangle_count() {
        let [a, b, c] = mesh.triangle(triangle)?;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let class = classes[from] as usize;
            let length = edge(from, to).cross(normals[class]).length_squared();
            if length > lengths[class] {
                (lengths[class], edges[class]) = (length, [from as u32, to as u32]);
            }
        }
    }
    classes.iter().enumerate().for_each(|(vertex, &class)| edges[vertex] = edges[class as usize]);
    Ok(edges)
}

/// The axes of some vertices, from the sums of their normals.
#[inline(always)]
fn axes<L: Lanes>(sums: Xyz<L>, edges: &[[u32; 2]], records: &[Record]) -> [Xyz<L>; 3] {
    let edge = Xyz::of(L::from_items(
        #[inline(always)]
        |lane| L::Quad::load(&records[edges[lane][1] as usize]) - L::Quad::load(&records[edges[lane][0] as usize]),
    ));
    let normal = sums.direction();
    let along = edge.flattened(normal).direction();
    [normal, along, normal.cross(along)]
}

/// Restates a new deformer's rest normals and tangents along their axes.
pub(super) fn make_local(mut workspace: Workspace<'_>, deformer: &mut Deformer) -> Result<()> {
    let Deformer { rings: Some(rings), positions, normals, tangents, edges, .. } = deformer else { return Ok(()) };
    let shared = workspace.scratch.take(rings.shared_count())?;
    rings.sum_shared(workspace.tier, positions, 0, shared);
    let (surface, mut vertices) = (Posed { records: positions, shared }, Vertices::new());
    for block in 0..positions.len() / BLOCK {
        rings.sum_block(workspace.tier, block, surface, false, &mut vertices);
        for at in (0..BLOCK).step_by(Baseline::LANES) {
            let first = block * BLOCK + at;
            let axes = axes::<Baseline>(load_xyz(&vertices.values.0[NORMAL], at), &edges[first..], positions);
            for directions in [&mut *normals, &mut *tangents].into_iter().filter(|directions| !directions.is_empty()) {
                let direction = load_records(&directions[first..]);
                store_records(Xyz::of(axes.map(|axis| axis.dot(direction))), &mut directions[first..]);
            }
        }
    }
    Ok(())
}

/// Replaces the sums of a block's normals with its authored normals, and sets its tangents if asked.
#[inline(always)]
pub(super) fn follow_surface<L: Lanes>(
    deformer: &Deformer,
    block: usize,
    records: &[Record],
    tangents: bool,
    planes: &mut [Plane; 10],
) {
    for at in (0..BLOCK).step_by(L::LANES) {
        let first = block * BLOCK + at;
        let [normal, along, across] = axes::<L>(load_xyz(&planes[NORMAL], at), &deformer.edges[first..], records);
        let local = load_records::<L>(&deformer.normals[first..]);
        store_xyz(normal * local.x + along * local.y + across * local.z, &mut planes[NORMAL], at);
        if tangents {
            let local = load_records::<L>(&deformer.tangents[first..]);
            store_xyz(normal * local.x + along * local.y + across * local.z, &mut planes[TANGENT], at);
        }
    }
}
