//! What both tangent kernels can be asked for.

use crate::simd::{Vector, Xyz};

/// Options of [`vertex_tangents`](super::vertex_tangents) and [`mikktspace_tangents`](super::mikktspace_tangents).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TangentOptions {
    pub(crate) gltf_sign: bool,
    pub(crate) never_zero: bool,
    pub(crate) keep_unused: bool,
}

impl Default for TangentOptions {
    fn default() -> Self {
        Self { gltf_sign: false, never_zero: true, keep_unused: false }
    }
}

impl TangentOptions {
    /// Negates the handedness, for texture coordinates whose v runs down the image, as in a glTF file that you decode
    /// yourself. Leave it off for a model that meshlane read: v was flipped on loading, so the sign is already glTF's.
    pub fn gltf_sign(self, gltf_sign: bool) -> Self {
        Self { gltf_sign, ..self }
    }

    /// On by default: every tangent is of unit length and square to its normal. `false` gives the raw results of three.js
    /// and mikktspace.c, which may be zero or along the normal where the texture coordinates give no direction.
    pub fn never_zero(self, never_zero: bool) -> Self {
        Self { never_zero, ..self }
    }

    /// Leaves alone the vertices that no triangle uses, so that submeshes can share one buffer. Per-corner output has
    /// no such items.
    pub fn keep_unused(self, keep_unused: bool) -> Self {
        Self { keep_unused, ..self }
    }

    /// The handedness written for a texture that is not mirrored.
    pub(super) fn upright_sign(&self) -> f32 {
        if self.gltf_sign { -1.0 } else { 1.0 }
    }
}

/// `tangent`, which is zero or of unit length, made unit and square to a `normal` of any length where it is not.
#[inline(always)]
pub(super) fn usable_tangent<V: Vector>(tangent: Xyz<V>, normal: Xyz<V>) -> Xyz<V> {
    let lean = tangent.dot(normal);
    let is_usable = (lean * lean).less(normal.dot(normal) * tangent.dot(tangent) * V::splat(1e-10));
    if is_usable.all() {
        return tangent;
    }
    let normal = normal.normalized();
    let across = tangent.flattened(normal);
    // Of a tangent along the normal only rounding is left, which points anywhere.
    let has_direction = V::splat(1e-3).less(across.dot(across));
    any_tangent(normal).replaced(has_direction, across.normalized()).replaced(is_usable, tangent)
}

/// A unit vector square to `normal`; +x for a normal with no direction.
#[inline(always)]
pub(super) fn any_tangent<V: Vector>(normal: Xyz<V>) -> Xyz<V> {
    let Xyz { x, y, z } = normal;
    let about_y = Xyz { x: z, y: V::zero(), z: V::zero() - x };
    let about_z = Xyz { x: y, y: V::zero() - x, z: V::zero() };
    let tangent = about_y.replaced(z.abs().less(y.abs()), about_z).normalized();
    tangent.replaced(tangent.is_zero(), Xyz::splat([1.0, 0.0, 0.0]))
}
