//! Normals and tangents, from a blended matrix to unit vectors that are square to each other.

use super::posed::{NORMAL, TANGENT};
use crate::kernel::block::{Plane, load_xyz, store_xyz, vectors};
use crate::kernel::tangent_options::any_tangent;
use crate::simd::{Lanes, Vector, Xyz};

/// What is wanted besides positions.
#[derive(Clone, Copy, Default)]
pub(super) struct Directions {
    pub normal: bool,
    pub tangent: bool,
}

#[inline(always)]
pub(super) fn turned<V: Vector>([x, y, z, _]: [Xyz<V>; 4], direction: Xyz<V>) -> Xyz<V> {
    x * direction.x + y * direction.y + z * direction.z
}

/// A sign bit in the lanes whose matrix mirrors.
#[inline(always)]
pub(super) fn mirror_bits<V: Vector>([x, y, z, _]: [Xyz<V>; 4]) -> V {
    x.dot(y.cross(z)).less(V::zero()) & V::splat(-0.0)
}

/// 1 or -1, by the sign of a tangent's w.
#[inline(always)]
pub(super) fn handedness<V: Vector>(w: V) -> V {
    w & V::splat(-0.0) | V::splat(1.0)
}

/// A unit tangent square to a `normal` that is unit or zero: the one nearest to `tangent`, or any if that gives none.
#[inline(always)]
pub(super) fn unit_tangent<V: Vector>(tangent: Xyz<V>, normal: Xyz<V>) -> Xyz<V> {
    let lean = normal.dot(tangent);
    let across = tangent - normal * lean;
    let squared = across.dot(across);
    let is_plain = (lean * lean * V::splat(1e-2)).max(V::splat(1e-30)).less(squared) & squared.less(V::splat(1e30));
    if is_plain.all() {
        return across * (V::splat(1.0) / squared.sqrt());
    }
    rarely();
    let unit = across * (V::splat(1.0) / squared.sqrt());
    // Of a tangent along the normal only rounding is left, which points anywhere.
    let across = tangent.direction().flattened(normal);
    let has_direction = V::splat(1e-8).less(across.dot(across));
    any_tangent(normal).replaced(has_direction, across.flattened(normal).direction()).replaced(is_plain, unit)
}

/// Keeps the registers for the other branch.
#[cold]
#[inline(always)]
pub(super) fn rarely() {}

/// Finishes a block's first `len` normals and tangents. In two loops, one vector's divisions overlap the next one's.
#[inline(always)]
pub(super) fn finish<L: Lanes>(directions: Directions, planes: &mut [Plane; 10], len: usize) {
    if directions.normal {
        finish_normals::<L>(planes, len);
    }
    if directions.tangent {
        finish_tangents::<L>(planes, len, directions.normal);
    }
}

#[inline(always)]
pub(super) fn finish_normals<L: Lanes>(planes: &mut [Plane; 10], len: usize) {
    for at in vectors::<L>(len) {
        store_xyz(load_xyz::<L>(&planes[NORMAL], at).direction(), &mut planes[NORMAL], at);
    }
}

#[inline(always)]
pub(super) fn finish_tangents<L: Lanes>(planes: &mut [Plane; 10], len: usize, has_normals: bool) {
    for at in vectors::<L>(len) {
        let normal = if has_normals { load_xyz::<L>(&planes[NORMAL], at) } else { Xyz::splat([0.0; 3]) };
        store_xyz(unit_tangent(load_xyz(&planes[TANGENT], at), normal), &mut planes[TANGENT], at);
    }
}
