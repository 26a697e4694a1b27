//! Finding the triangles near a box through a tree, and finding out a tree that no longer fits.
//!
//! Every triangle that the tree gives is compared with the mesh's, so none of the decal is stale. A part of the mesh
//! that has moved into the box from elsewhere shows in a sample of the whole tree.

use glam::Vec3;

use crate::Result;
use crate::buffer::IndexSlice;
use crate::context::List;
use crate::error::error;
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::kernel::bvh::{Bvh, WIDTH, set_lanes};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Lanes, each};

/// The triangles that each call samples, and those of a call in which a box found nothing, as a stale tree's often does.
pub(super) const SAMPLE: usize = 16;
pub(super) const SAMPLE_AFTER_A_MISS: usize = 256;

/// Lists in order the triangles that are not wholly outside one face of the box.
#[inline(always)]
pub(super) fn triangles_near<L: Lanes>(
    bvh: &Bvh,
    mesh: &Mesh<'_>,
    positions: Source<'_, 3>,
    unit_box: &UnitBox,
    triangles: &mut List<'_, u32>,
) -> Result<()> {
    let mut outcome = Ok(());
    bvh.tree().visit_near::<L::Pair>(
        unit_box,
        #[inline(always)]
        |leaf, bits| {
            let found = match triangles.spare(WIDTH) {
                Ok(found) => found,
                Err(error) => return outcome = Err(error),
            };
            let mut count = 0;
            for (place, lane) in found.iter_mut().zip(set_lanes(bits)) {
                let triangle = *place.write(leaf.triangles[lane]);
                count += 1;
                if !has_bits(mesh, positions, triangle, leaf.triangle(lane)) && outcome.is_ok() {
                    outcome = check_values(mesh, positions, triangle, leaf.triangle(lane));
                }
            }
            // SAFETY: that many were written.
            unsafe { triangles.assume_pushed(count) };
        },
    );
    triangles.as_mut_slice().sort_unstable();
    outcome
}

#[inline(always)]
fn has_bits(mesh: &Mesh<'_>, positions: Source<'_, 3>, triangle: u32, corners: [Vec3; 3]) -> bool {
    let vertices: [u32; 3] = match mesh.indices {
        Some(IndexSlice::U32(indices)) => indices.as_chunks().0[triangle as usize],
        _ => each(|side| mesh.vertex_at(triangle as usize * 3 + side) as u32),
    };
    if vertices[0].max(vertices[1]).max(vertices[2]) as usize >= positions.len() {
        return false;
    }
    let mut difference = 0;
    for side in 0..3 {
        let given = positions.item(vertices[side] as usize);
        (0..3).for_each(|axis| difference |= given[axis].to_bits() ^ corners[side][axis].to_bits());
    }
    difference == 0
}

#[cold]
fn check_values(mesh: &Mesh<'_>, positions: Source<'_, 3>, triangle: u32, corners: [Vec3; 3]) -> Result<()> {
    let given = mesh.triangle(triangle as usize)?.map(|vertex| positions.item(vertex));
    let kept = corners.map(<[f32; 3]>::from);
    let mut pairs = given.as_flattened().iter().zip(kept.as_flattened());
    if pairs.all(|(given, kept)| given == kept || (given.is_nan() && kept.is_nan())) {
        return Ok(());
    }
    Err(error!(Mismatch, "triangle {triangle} is not where the BVH has it; refit the BVH after the mesh changes"))
}
