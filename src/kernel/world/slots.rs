//! What a world keeps of each instance.

use glam::{DAffine3, DMat3, Mat3, Mat4, Vec3};

use super::extent::{Extent, Planes};
use crate::Result;
use crate::kernel::UNUSED;
use crate::kernel::bvh::{Hit, SLACK, Tree};
use crate::kernel::skinned::StoredPose;
use crate::kernel::transform::check_affine;
use crate::math::Ray;
use crate::simd::{Baseline, Pair, Quad, Vector, Xyz, each};

/// A matrix that magnifies rounding more than this has flattened a dimension, as far as f32 can tell.
const MAX_CONDITION: f32 = 3e7;

/// What a ray reads, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(super) struct Placed {
    /// The columns of the linear part's inverse, each with one coordinate of the translation.
    inverse: [[f32; 4]; 3],
    /// The tree's address, as of the last commit.
    pub tree: usize,
    pub layers: u32,
    /// False if its matrix flattens it.
    is_shown: bool,
    pub is_skinned: bool,
    pub is_posed: bool,
    /// Whether its number has been another instance's.
    pub is_successor: bool,
}

/// The rest of an instance.
#[derive(Debug)]
pub(super) struct Slot {
    pub pose: StoredPose,
    pub linear: Mat3,
    /// `UNUSED` if the number is free.
    pub holding: u32,
    /// Its neighbours among its tree's instances. A free number's `after` is the next that is free.
    pub before: u32,
    pub after: u32,
    /// The next that waits for the commit, or its own number if it is the last; `UNUSED` if it does not wait.
    pub next_changed: u32,
    pub travel: f32,
}

impl Default for Slot {
    fn default() -> Self {
        Self {
            pose: StoredPose::default(),
            linear: Mat3::ZERO,
            holding: UNUSED,
            before: UNUSED,
            after: UNUSED,
            next_changed: UNUSED,
            travel: 0.0,
        }
    }
}

impl Placed {
    #[inline(always)]
    pub(super) fn new(matrix: &Mat4, layers: u32) -> Result<Self> {
        let columns: [Baseline; 4] = each(|at| Baseline::load(&matrix.as_ref()[at * 4..]));
        let zeros = columns.into_iter().fold(Baseline::zero(), |zeros, column| zeros | (column * Baseline::zero()));
        if !zeros.equal(Baseline::zero()).all() || matrix.row(3) != glam::Vec4::W {
            check_affine(&matrix.as_dmat4(), "mesh_to_world")?;
        }
        let linear = Mat3::from_mat4(*matrix);
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = linear.as_dmat3();
        let rows = [y.cross(z), z.cross(x), x.cross(y)];
        let scale = 1.0 / x.dot(rows[0]);
        let rows = rows.map(|row| (row * scale).as_vec3());
        let inverse = each(|at| [rows[0][at], rows[1][at], rows[2][at], matrix.w_axis[at]]);
        let mut placed = Self { inverse, layers, ..Self::default() };
        placed.is_shown = placed.condition(&linear) <= MAX_CONDITION;
        Ok(placed)
    }

    /// How many times the matrix and its inverse together can magnify a relative error. It is 3 for a mere scale.
    #[inline(always)]
    fn condition(&self, linear: &Mat3) -> f32 {
        let [x, y, z] = self.columns();
        let rows = Vec3::from_slice(&(x.abs() + y.abs() + z.abs()).to_array());
        let columns = Vec3::from([linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| axis.abs().element_sum()));
        rows.dot(columns)
    }

    #[inline(always)]
    fn columns(&self) -> [Baseline; 3] {
        each(|at| Baseline::new(self.inverse[at]).with_w(0.0))
    }

    #[inline(always)]
    fn translation(&self) -> Vec3 {
        Vec3::from(each(|axis| self.inverse[axis][3]))
    }

    /// # Safety
    /// The instance must be in a committed world, whose trees are being read.
    #[inline(always)]
    pub(super) unsafe fn tree<'a>(&self) -> &'a Tree {
        // SAFETY: the world holds the tree, and a refit waits for the reading.
        unsafe { &*std::ptr::with_exposed_provenance(self.tree) }
    }

    /// The ray in the instance's space, where a distance names the same point; none if f32 cannot hold it.
    #[inline(always)]
    pub(super) fn own_ray(&self, ray: &Ray) -> Option<Ray> {
        let [x, y, z] = self.columns();
        let turned = |by: Vec3| x * Baseline::splat(by.x) + y * Baseline::splat(by.y) + z * Baseline::splat(by.z);
        // The translation goes first, so that a distant world loses no digits.
        let origin = turned(ray.origin - self.translation());
        let direction = turned(ray.direction);
        let is_finite = ((origin * Baseline::zero()) | (direction * Baseline::zero())).equal(Baseline::zero()).all();
        let own = Ray::new(Vec3::from_slice(&origin.to_array()), Vec3::from_slice(&direction.to_array()));
        (is_finite & !direction.equal(Baseline::zero()).all()).then_some(own)
    }

    #[inline(always)]
    pub(super) fn to_world(self, slot: &Slot) -> DAffine3 {
        DAffine3::from_mat3_translation(slot.linear.as_dmat3(), self.translation().as_dvec3())
    }

    /// A hit's point and normal in the world.
    #[inline(always)]
    pub(super) fn surface(&self, slot: &Slot, hit: &Hit) -> [Vec3; 2] {
        let to_world = self.to_world(slot);
        let [a, b, c] = hit.corners.map(|corner| corner.as_dvec3());
        let point = a + (b - a) * f64::from(hit.barycentric.y) + (c - a) * f64::from(hit.barycentric.z);
        let face = (b - a).cross(c - a);
        let normal = glam::DVec3::from(self.inverse.map(|column| Vec3::from_slice(&column).as_dvec3().dot(face)));
        let scale = if hit.front { 1.0 } else { -1.0 } / normal.length_squared().sqrt().max(f64::MIN_POSITIVE);
        // Adding zero leaves no negative zero.
        [to_world.transform_point3(point).as_vec3() + 0.0, (normal * scale).as_vec3() + 0.0]
    }

    /// A box in the world that holds the instance, and every point at which a ray that was rounded into its space hits.
    ///
    /// It is taken around the root's children, which is tighter than around the root once they are turned.
    #[inline(always)]
    pub(super) fn extent<V: Pair>(&self, slot: &Slot, tree: &Tree) -> Extent {
        if !self.is_shown {
            return Extent::empty();
        }
        let [min, max] = match tree.skin.as_ref().filter(|_| self.is_posed) {
            Some(skin) => {
                let [x, y, z] = skin.pose_node::<V>(&slot.pose.posture(), 0);
                [Xyz::of([x[0], y[0], z[0]]), Xyz::of([x[1], y[1], z[1]])]
            }
            None => tree.nodes()[0].boxes::<V>(),
        };
        let is_used = min.x.at_most(max.x);
        let center = (min + max) * V::splat(0.5);
        let half = (max - min) * V::splat(0.5);
        let size = Xyz::of([center.x.abs(), center.y.abs(), center.z.abs()]) + half;
        let linear = slot.linear;
        let lengths = [linear.x_axis, linear.y_axis, linear.z_axis].map(|axis| axis.abs().element_sum());
        let translation = self.translation();
        let magnitude = size.dot(Xyz::splat(lengths)) + V::splat(translation.abs().element_sum());
        let pad = magnitude * V::splat(self.condition(&linear) * (SLACK / 2.0));
        let mut planes: Planes = Default::default();
        for (axis, [least, greatest]) in planes.iter_mut().enumerate() {
            let row = linear.row(axis);
            let middle = center.dot(Xyz::splat(row.into())) + V::splat(translation[axis]);
            let reach = half.dot(Xyz::splat(row.abs().into())) + pad;
            // What overflows, or comes of an infinite coordinate, is as wide as can be.
            let finite = |side: V| side.max(V::splat(f32::MIN)).min(V::splat(f32::MAX));
            is_used.select(finite(middle - reach), V::splat(f32::INFINITY)).store(least);
            is_used.select(finite((middle + reach).negated()).negated(), V::splat(f32::NEG_INFINITY)).store(greatest);
        }
        Extent::around(&planes)
    }
}
