//! Finding the triangles near a box through a tree, and finding out a tree that no longer fits.
//!
//! The tree's copies of those triangles are summed into a fingerprint, as the mesh's own are when they are cut, so none
//! of the decal is stale. A part of the mesh that has moved into the box from elsewhere shows in a sample of the tree,
//! and a small mesh is read whole.

use super::frame::Frame;
use super::place::Fingerprint;
use crate::Result;
use crate::buffer::IndexSlice;
use crate::context::List;
use crate::error::ensure;
use crate::kernel::Mesh;
use crate::kernel::bvh::{Bvh, Leaf, Volume, WIDTH, WideNode, set_lanes};
use crate::kernel::unit_box::UnitBox;
use crate::simd::{Baseline, Lanes, Pair, Xyz, each, prefetch};

/// The triangles that each call samples, and those of a call in which a box found nothing, as a stale tree's often does.
const SAMPLE: usize = 16;
pub(super) const SAMPLE_AFTER_A_MISS: usize = 256;

/// The most triangles that take only a few microseconds to read.
const SMALL_MESH: usize = 1 << 13;

/// Comparing a mesh with its tree takes about as long as culling it for this many boxes.
const CULLS_IN_A_CHECK: usize = 8;

/// The tree, if it seems to fit and is the better way to cut this many decals.
pub(super) fn checked<'a>(bvh: &'a Bvh, mesh: &Mesh<'_>, decals: usize) -> Result<Option<&'a Bvh>> {
    let is_small = mesh.triangle_count() <= SMALL_MESH;
    let is_used = !is_small || decals > CULLS_IN_A_CHECK;
    bvh.check_sample(mesh, if is_small && is_used { SMALL_MESH } else { SAMPLE })?;
    Ok(is_used.then_some(bvh))
}

struct Search<'a> {
    frame: &'a Frame,
    unit_box: UnitBox,
}

impl Volume for Search<'_> {
    #[inline(always)]
    fn children<V: Pair>(&self, node: &WideNode) -> u32 {
        self.unit_box.children::<V>(node)
    }

    /// A triangle that touches the box is no further from it than its own extent, which so bounds the rounding.
    #[inline(always)]
    fn triangles<V: Pair>(&self, leaf: &Leaf<'_>) -> u32 {
        let corners: [Xyz<V>; 3] = each(
            #[inline(always)]
            |side| leaf.corner(side) - Xyz::splat(self.frame.origin),
        );
        let mut extent = V::splat(4.0);
        let mut gap = V::splat(f32::NEG_INFINITY);
        for axis in 0..3 {
            let [a, b, c] = each(
                #[inline(always)]
                |side| self.frame.to_unit.roughly_along(axis, corners[side], self.frame.unit_origin[axis] - 0.5),
            );
            let least = a.min(b).min(c);
            let greatest = a.max(b).max(c);
            extent = extent + (greatest - least);
            gap = gap.max(least).max(greatest.negated());
        }
        leaf.left_by(extent.rough_mul_add(V::splat(self.frame.rounding), V::splat(0.5)).less(gap))
    }
}

/// Lists in order the triangles that are not wholly outside one face of the box, and gives their fingerprint.
#[inline(always)]
pub(super) fn triangles_near<L: Lanes>(
    bvh: &Bvh,
    mesh: &Mesh<'_>,
    frame: &Frame,
    triangles: &mut List<'_, u32>,
) -> Result<u32> {
    let (indices, stride) = match mesh.indices {
        Some(IndexSlice::U32(indices)) => (indices.as_ptr().cast::<u8>(), 12),
        Some(IndexSlice::U16(indices)) => (indices.as_ptr().cast(), 6),
        None => (std::ptr::from_ref(frame).cast(), 0),
    };
    let mut outcome = Ok(());
    let mut fingerprint = Fingerprint::<L::Pair>::new();
    bvh.tree().visit_near::<L::Pair>(
        &Search { frame, unit_box: frame.unit_box() },
        #[inline(always)]
        |leaf, bits| {
            let found = match triangles.spare(WIDTH) {
                Ok(found) => found,
                Err(error) => return outcome = Err(error),
            };
            fingerprint.add([leaf.corner(0), leaf.corner(1), leaf.corner(2)], bits);
            let mut count = 0;
            for lane in set_lanes(bits) {
                let triangle = *found[count % WIDTH].write(leaf.triangles[lane]);
                prefetch(indices.wrapping_add(triangle as usize * stride));
                count += 1;
            }
            // SAFETY: that many were written.
            unsafe { triangles.assume_pushed(count) };
        },
    );
    triangles.as_mut_slice().sort_unstable();
    outcome.map(|()| fingerprint.bits())
}

/// Compares each triangle near the box, to name one that has moved.
#[cold]
pub(super) fn check_near(bvh: &Bvh, mesh: &Mesh<'_>, frame: &Frame) -> Result<()> {
    let positions = mesh.positions()?;
    let check = |triangle: u32, kept: [glam::Vec3; 3]| {
        let given = mesh.triangle(triangle as usize)?.map(|vertex| positions.item(vertex));
        let kept = kept.map(<[f32; 3]>::from);
        let mut pairs = given.as_flattened().iter().zip(kept.as_flattened());
        let fits = pairs.all(|(given, kept)| given == kept || (given.is_nan() && kept.is_nan()));
        ensure!(
            fits,
            Mismatch,
            "triangle {triangle} is not where the BVH has it; refit the BVH after the mesh changes"
        );
        Ok(())
    };
    let mut outcome = Ok(());
    bvh.tree().visit_near::<<Baseline as Lanes>::Pair>(&frame.unit_box(), |leaf, bits| {
        if outcome.is_ok() {
            outcome = set_lanes(bits).try_for_each(|lane| check(leaf.triangles[lane], leaf.triangle(lane)));
        }
    });
    outcome
}
