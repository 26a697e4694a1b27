//! Per-vertex tangents by Lengyel's method, as three.js computes them.

use super::sweep::sweep;
use super::{Summation, UNTOUCHED};
use crate::buffer::StreamMut;
use crate::kernel::access::{Sink, Source};
use crate::kernel::tangent_options::usable_tangent;
use crate::kernel::{Mesh, TangentOptions};
use crate::simd::{Aligned, Lanes, MAX_LANES, Pair, Quad, Vector, Xyz};
use crate::{Context, Result};

/// Writes one tangent for each vertex: the direction in which u grows, square to the normal, and the handedness.
///
/// A triangle with no area in the texture is skipped. A vertex that has no other gets some unit tangent square to
/// its normal.
pub fn vertex_tangents(
    context: &mut Context,
    mesh: &Mesh<'_>,
    options: &TangentOptions,
    tangents: StreamMut<'_>,
) -> Result<()> {
    let summation = Tangents::new(mesh.positions()?, mesh, options, tangents)?;
    sweep(context, mesh, summation)
}

#[derive(Clone, Copy)]
pub(super) struct Tangents<'a> {
    positions: Source<'a, 3>,
    normals: Source<'a, 3>,
    uvs: Source<'a, 2>,
    tangents: Sink<'a, 4>,
    options: TangentOptions,
}

impl<'a> Tangents<'a> {
    pub(super) fn new(
        positions: Source<'a, 3>,
        mesh: &Mesh<'a>,
        options: &TangentOptions,
        tangents: StreamMut<'a>,
    ) -> Result<Self> {
        let normals = mesh.normals()?;
        let uvs = mesh.uvs()?;
        Ok(Self {
            positions,
            normals,
            uvs,
            tangents: Sink::new(tangents, "tangents", positions.len())?,
            options: *options,
        })
    }
}

impl Summation for Tangents<'_> {
    /// (x, y, z, u) and (x, y, z, v), then the sums along u and along v.
    type Record = [[[f32; 4]; 2]; 2];

    #[inline(always)]
    fn stage<L: Lanes>(&self, first: usize, records: &mut [Self::Record]) {
        let Aligned(uvs) = &mut Aligned([[0.0; MAX_LANES]; 2]);
        let [u, v] = self.uvs.lanes::<L>(first);
        u.store(&mut uvs[0]);
        v.store(&mut uvs[1]);
        self.positions.each_item::<L>(
            first,
            #[inline(always)]
            |lane, position| {
                L::Pair::new(position.with_w(uvs[0][lane]), position.with_w(uvs[1][lane])).store(&mut records[lane][0]);
                L::Pair::load(&[[0.0, 0.0, 0.0, UNTOUCHED]; 2]).store(&mut records[lane][1]);
            },
        );
    }

    #[inline(always)]
    unsafe fn add<L: Lanes>(triangles: [[*mut Self::Record; 3]; 2]) {
        for corners in triangles {
            // SAFETY: the caller vouches for the records.
            unsafe {
                let origin = L::Pair::load(&(*corners[0])[0]);
                let first = L::Pair::load(&(*corners[1])[0]) - origin;
                let second = L::Pair::load(&(*corners[2])[0]) - origin;
                // One expression gives both directions, each with its determinant in the fourth component.
                let scaled = first * second.other_w() - second * first.other_w();
                let determinant = scaled.own_w();
                let directions = (scaled / determinant) & L::Pair::splat(f32::MIN_POSITIVE).less(determinant.abs());
                for corner in corners {
                    (L::Pair::load(&(*corner)[1]) + directions).store(&mut (*corner)[1]);
                }
            }
        }
    }

    #[inline(always)]
    fn finish<L: Lanes>(&self, first: usize, records: &[Self::Record]) {
        let u_sums = L::from_items(
            #[inline(always)]
            |lane| L::Quad::load(&records[lane][1][0]),
        );
        let v_sums = L::from_items(
            #[inline(always)]
            |lane| L::Quad::load(&records[lane][1][1]),
        );
        let along_u = Xyz::of(u_sums);
        let along_v = Xyz::of(v_sums);
        let normal = Xyz::of(self.normals.lanes::<L>(first));
        let mut tangent = along_u.flattened(normal).normalized();
        let mirrored = normal.cross(along_u).dot(along_v).less(L::zero());
        let mut sign = L::splat(self.options.upright_sign()) ^ (mirrored & L::splat(-0.0));
        let every_lane = L::splat_bits(!0);
        let unused = u_sums[3].equal_bits(L::splat(UNTOUCHED));
        if !self.options.never_zero {
            sign = unused.select(L::zero(), sign);
        } else {
            tangent = usable_tangent(tangent, normal);
        }
        let chosen = if self.options.keep_unused { unused ^ every_lane } else { every_lane };
        self.tangents.set_chosen_lanes(first, tangent.with_w(sign), chosen.bitmask());
    }
}
