//! Each joint's 16 numbers, in the form that is blended.
//!
//! Dual quaternions follow Kavan and others, "Geometric Skinning with Approximate Dual Quaternion Blending" (2008).

use glam::{DMat3, DMat4, DQuat, DVec4, Mat4};

use super::directions::mirror_bits;
use super::influences::Skinning;
use crate::simd::{Lanes, Quad, Scalar, Tier, Vector, Xyz, each, with_eight_lanes, with_quads};

pub(crate) type Entry = [f32; 16];

const UPPER_ROWS: [u32; 16] = [!0, !0, !0, 0, !0, !0, !0, 0, !0, !0, !0, 0, !0, !0, !0, 0];
const CORNER: Entry = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];

/// Fills an entry for each matrix. A linear one is the matrix with a bottom row of 0, 0, 0, 1, which sums the weights.
pub(crate) fn prepare(tier: Tier, matrices: &[Entry], skinning: Skinning, entries: &mut [Entry]) {
    let pairs = entries.iter_mut().zip(matrices);
    match skinning {
        Skinning::Linear => with_quads!(tier, L => for (entry, matrix) in pairs {
            for at in (0..16).step_by(L::LANES) {
                (L::load(&matrix[at..]) & L::load(&UPPER_ROWS[at..]) | L::load(&CORNER[at..])).store(&mut entry[at..]);
            }
        }),
        Skinning::DualQuaternion => pairs.for_each(|(entry, matrix)| *entry = dual(matrix)),
    }
}

/// Whether any of the matrices mirrors.
pub(super) fn any_mirrors(tier: Tier, matrices: &[Entry]) -> bool {
    with_eight_lanes!(tier, L => if matrices.len() < L::LANES {
        mirrors_in_lanes::<Scalar>(matrices)
    } else {
        mirrors_in_lanes::<L>(matrices)
    })
}

#[inline(always)]
fn mirrors_in_lanes<L: Lanes>(matrices: &[Entry]) -> bool {
    let mut found = L::zero();
    for first in (0..matrices.len()).step_by(L::LANES) {
        let some = &matrices[first.min(matrices.len() - L::LANES)..][..L::LANES];
        let columns = each(
            #[inline(always)]
            |column| {
                Xyz::of(L::from_items(
                    #[inline(always)]
                    |lane| L::Quad::load(&some[lane][column * 4..]),
                ))
            },
        );
        found = found | mirror_bits(columns);
    }
    !found.equal_bits(L::zero()).all()
}

/// The rotation, the dual part, the symmetric stretch (xx, yy, zz, xy, xz, yz), and a 1 that sums the weights.
#[inline(never)]
fn dual(matrix: &Entry) -> Entry {
    let matrix = Mat4::from_cols_array(matrix).as_dmat4();
    let linear = DMat3::from_mat4(matrix);
    let real = nearest_rotation(if linear.determinant() < 0.0 { -linear } else { linear });
    let dual = DQuat::from_vec4(matrix.w_axis.with_w(0.0) * 0.5) * real;
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = DMat3::from_quat(real).transpose() * linear;
    let rows = [real.to_array(), dual.to_array(), [x.x, y.y, z.z, x.y], [x.z, y.z, 1.0, 0.0]];
    bytemuck::cast(rows.map(|row| row.map(|value| value as f32)))
}

/// The rotation of a polar decomposition, as the dominant eigenvector of Horn's (1987) matrix. Unlike Newton's
/// iteration, this also takes the flat matrices with which animators hide parts.
fn nearest_rotation(linear: DMat3) -> DQuat {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear;
    // The shift makes the greatest eigenvalue dominant, and the only one of a rigid joint.
    let shift = ((x.length_squared() + y.length_squared() + z.length_squared()) / 3.0).sqrt();
    if !shift.is_normal() {
        return DQuat::IDENTITY;
    }
    let mut power = DMat4::from_cols_array_2d(&[
        [shift + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y],
        [x.y + y.x, shift - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
        [x.z + z.x, y.z + z.y, shift - x.x - y.y + z.z, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, shift + x.x + y.y + z.z],
    ]) * (0.25 / shift);
    // Squared, it has a trace of 1 and no negative eigenvalue. Only a matrix of rank one keeps that trace.
    power *= power;
    for _ in 0..24 {
        power *= power;
        let trace = power.diagonal().element_sum();
        power *= 1.0 / trace;
        if (trace - 1.0).abs() < 1e-9 {
            break;
        }
    }
    let column: DVec4 = power.col(power.diagonal().max_position());
    DQuat::from_vec4(column.normalize())
}

/// Adds a joint's dual entry to each lane's sum, with that lane's weight.
#[inline(always)]
pub(crate) fn add_dual<V: Vector>(sums: &mut [[V; 4]; 4], entry: &Entry, weight: V) {
    // Of a rotation's two quaternions, the one nearer the sum so far takes the shorter way. That sum points backward
    // while its weights add up to less than zero.
    let [x, y, z, w] = sums[0];
    let nearness =
        (x * V::splat(entry[0]) + y * V::splat(entry[1])) + (z * V::splat(entry[2]) + w * V::splat(entry[3]));
    let signed = weight ^ ((nearness ^ (sums[3][2] & V::splat(-0.0))).less(V::zero()) & V::splat(-0.0));
    for (at, sum) in sums.as_flattened_mut()[..15].iter_mut().enumerate() {
        *sum = *sum + V::splat(entry[at]) * if at < 8 { signed } else { weight };
    }
}

/// As [`add_dual`], for one vertex whose sum is four quads.
#[inline(always)]
pub(super) fn add_dual_entry<Q: Quad>(sums: &mut [Q; 4], entry: &Entry, weight: f32) {
    let [x, y, z, w] = (sums[0] * Q::load(entry)).to_array();
    let forward = 1f32.copysign(sums[3].to_array()[2]);
    let signed = if ((x + y) + (z + w)) * forward < 0.0 { -weight } else { weight };
    for (part, sum) in sums.iter_mut().enumerate() {
        *sum = *sum + Q::load(&entry[part * 4..]) * Q::splat(if part < 2 { signed } else { weight });
    }
}

/// The columns of the matrices that blended dual entries stand for.
#[inline(always)]
pub(crate) fn columns_of_duals<L: Vector>([real, dual, stretch, rest]: [[L; 4]; 4]) -> [Xyz<L>; 4] {
    let axis = Xyz::of(real);
    let w = real[3];
    let squared = axis.dot(axis) + w * w;
    let double = L::splat(2.0) / squared;
    let share = L::splat(1.0) / rest[2];
    let translation = (Xyz::of(dual) * w - axis * dual[3] + axis.cross(Xyz::of(dual))) * double;
    let [xx, yy, zz, xy] = stretch;
    let [xz, yz, ..] = rest;
    let mut columns = [Xyz::of([xx, xy, xz]), Xyz::of([xy, yy, yz]), Xyz::of([xz, yz, zz]), translation];
    for column in &mut columns[..3] {
        *column = (*column + axis.cross(axis.cross(*column) + *column * w) * double) * share;
    }
    columns
}
