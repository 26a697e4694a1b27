//! Picking what a geometry draws: its triangles, segments or points, morphed, by group and by instance.

use std::ops::Range;

use glam::{DAffine3, DVec3, Mat4, Vec2, Vec3, dvec3};

use super::mesh::filled;
use super::{Geometry, INSTANCE_MATRIX, MaterialIndex, OFFSET, POSITION, Primitive, UV};
use crate::buffer::{Attribute, AttributeView, Stream};
use crate::error::ensure;
use crate::kernel::{MorphMode, blend_morphs};
use crate::math::{BoundingBox, Ray, Side};
use crate::units::{Length, meters};
use crate::{Context, Result};

/// A geometry as one mesh draws it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RaycastTarget<'a> {
    /// What is drawn.
    pub geometry: &'a Geometry,
    /// From the geometry's space to the ray's. It must be affine. A mirror leaves the same faces in front.
    pub matrix: Mat4,
    /// The weight of each morph target. Targets past the end have no weight.
    pub morph_weights: &'a [f32],
    /// Which faces count, for a mesh with one material. Both sides by default.
    pub side: Side,
    /// For a mesh with a list of materials, the side of each. Only groups that name one of them are then tested.
    pub material_sides: Option<&'a [Side]>,
}

impl<'a> RaycastTarget<'a> {
    /// Both sides of the whole geometry, unmorphed and where it stands.
    pub fn new(geometry: &'a Geometry) -> Self {
        Self { geometry, matrix: Mat4::IDENTITY, morph_weights: &[], side: Side::Both, material_sides: None }
    }

    /// Sets the transform from the geometry's space to the ray's.
    #[must_use]
    pub fn matrix(self, matrix: Mat4) -> Self {
        Self { matrix, ..self }
    }

    /// Sets the weight of each morph target.
    #[must_use]
    pub fn morph_weights(self, morph_weights: &'a [f32]) -> Self {
        Self { morph_weights, ..self }
    }

    /// Sets which faces count.
    #[must_use]
    pub fn side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    /// Tests by group, with one side for each material of a list.
    #[must_use]
    pub fn material_sides(self, sides: &'a [Side]) -> Self {
        Self { material_sides: Some(sides), ..self }
    }

    fn runs(&self) -> Vec<DrawnSlots> {
        let len = self.geometry.stream_len();
        let Some(sides) = self.material_sides else {
            return vec![DrawnSlots { slots: 0..len, side: self.side, material: None }];
        };
        let drawn = self.geometry.groups().iter().filter_map(|group| {
            let slots = group.start.min(len)..group.start.saturating_add(group.count).min(len);
            Some(DrawnSlots { slots, side: *sides.get(group.material.0 as usize)?, material: Some(group.material) })
        });
        drawn.collect()
    }
}

struct DrawnSlots {
    slots: Range<usize>,
    side: Side,
    material: Option<MaterialIndex>,
}

/// Where a ray meets a triangle, or passes a segment or a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RaycastHit {
    /// From the ray's origin, along the ray.
    pub distance: Length,
    /// The point of the primitive, in the ray's space.
    pub point: Vec3,
    /// The number of the triangle, segment or point in the stream.
    pub primitive: usize,
    /// Its vertices. A segment or a point repeats its last one.
    pub vertices: [u32; 3],
    /// The weights of those vertices at the point.
    pub barycentric: Vec3,
    /// The unit normal of a triangle's front, in the ray's space; zero for a segment or a point.
    pub face_normal: Vec3,
    /// The texture coordinates at the point, if the geometry has any.
    pub uv: Option<Vec2>,
    /// The group's material, if the target has a list.
    pub material: Option<MaterialIndex>,
    /// The instance; 0 if the geometry is not instanced.
    pub instance: usize,
}

/// A ray that picks. For many rays against one rigid mesh, build a [`Bvh`](crate::kernel::Bvh).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raycaster {
    /// Its direction may have any length but zero.
    pub ray: Ray,
    /// Nearer hits are ignored. 0 by default.
    pub near: Length,
    /// Farther hits are ignored. Infinite by default.
    pub far: Length,
    /// How near the ray must pass to a segment or a point. 1 m by default, as in three.js.
    pub threshold: Length,
}

impl Raycaster {
    /// A raycaster over the whole ray.
    pub fn new(ray: Ray) -> Self {
        Self { ray, near: Length::ZERO, far: meters(f32::INFINITY), threshold: meters(1.0) }
    }

    /// Sets the nearest and the farthest hit that count.
    #[must_use]
    pub fn range(self, near: Length, far: Length) -> Self {
        Self { near, far, ..self }
    }

    /// Sets how near the ray must pass to a segment or a point.
    #[must_use]
    pub fn threshold(self, threshold: Length) -> Self {
        Self { threshold, ..self }
    }

    /// The nearest hit.
    pub fn first_hit(&self, context: &mut Context, target: &RaycastTarget<'_>) -> Result<Option<RaycastHit>> {
        Ok(self.hits(context, target)?.first().copied())
    }

    /// Every hit, nearest first. A ray through an edge hits both of its triangles.
    pub fn hits(&self, context: &mut Context, target: &RaycastTarget<'_>) -> Result<Vec<RaycastHit>> {
        self.check(target)?;
        let geometry = target.geometry;
        let morphed = morphed_positions(context, geometry, target.morph_weights)?;
        let planes = morphed.as_ref().map_or(geometry.required(POSITION), Ok)?.planes::<f32, 3>()?;
        let instances = Instances::of(geometry)?;
        let runs = target.runs();
        let bounds = BoundingBox::from_points((0..planes[0].len()).map(|at| planes.map(|plane| plane[at]).into()));
        let uv = geometry.attribute(UV).filter(|uv| !uv.is_instanced()).map(Attribute::view);
        let mut probe = Probe {
            caster: self,
            geometry,
            planes,
            uv: uv.as_ref().map(AttributeView::stream),
            direction: self.ray.direction.as_dvec3().normalize(),
            to_ray: DAffine3::IDENTITY,
            codes: Vec::new(),
        };
        let mut hits = Vec::new();
        for instance in 0..instances.count {
            let to_origin = DAffine3::from_translation(-self.ray.origin.as_dvec3());
            probe.to_ray = to_origin * DAffine3::from_mat4(target.matrix.as_dmat4()) * instances.transform(instance);
            if probe.classify_vertices(&bounds) {
                runs.iter().for_each(|run| probe.test_run(run, instance, &mut hits));
            }
        }
        let place = |hit: &RaycastHit| (hit.instance, hit.primitive);
        hits.sort_unstable_by(|a, b| a.distance.value().total_cmp(&b.distance.value()).then(place(a).cmp(&place(b))));
        Ok(hits)
    }

    fn check(&self, target: &RaycastTarget<'_>) -> Result<()> {
        let Self { ray: Ray { origin, direction }, near, far, threshold } = *self;
        ensure!(origin.is_finite(), Argument, "the ray's origin is {origin}; it must be finite");
        let points = direction.is_finite() && direction != Vec3::ZERO;
        ensure!(points, Argument, "the ray's direction is {direction}; it must be finite and not zero");
        ensure!(near <= far, Argument, "near is {near} and far is {far}; near cannot be the larger");
        let reaches = threshold.value().is_finite() && threshold >= Length::ZERO;
        ensure!(reaches, Argument, "threshold is {threshold}; it must be finite and not negative");
        ensure!(target.matrix.is_finite(), Argument, "the matrix is not finite");
        target.geometry.validate()
    }
}

/// Planar f32 positions with the morph targets applied, or `None` if the geometry's own are that already.
fn morphed_positions(context: &mut Context, geometry: &Geometry, weights: &[f32]) -> Result<Option<Attribute>> {
    let position = geometry.required(POSITION)?;
    let targets = geometry.morph_targets();
    let given = weights.len();
    let held = targets.len();
    ensure!(given <= held, Mismatch, "there are {given} morph weights, but the geometry has {held} targets");
    ensure!(weights.iter().all(|weight| weight.is_finite()), Argument, "a morph weight is not finite");
    if weights.iter().all(|&weight| weight == 0.0) && position.planes::<f32, 3>().is_ok() {
        return Ok(None);
    }
    let views: Vec<_> =
        targets[..given].iter().filter_map(|target| target.attributes.get(POSITION)).map(Attribute::view).collect();
    let streams: Vec<_> = views.iter().map(AttributeView::stream).collect();
    let mode = if geometry.morph_relative() { MorphMode::Relative } else { MorphMode::Absolute };
    let base = position.view();
    filled(position.len(), 3, |morphed| blend_morphs(context, base.stream(), &streams, weights, mode, morphed))
        .map(Some)
}

/// Where each drawn instance stands.
pub(crate) struct Instances<'a> {
    pub count: usize,
    matrix: Option<(AttributeView<'a>, usize)>,
    offset: Option<(AttributeView<'a>, usize)>,
}

impl<'a> Instances<'a> {
    pub fn of(geometry: &'a Geometry) -> Result<Self> {
        let per_instance = |name| geometry.attribute(name).filter(|attribute| attribute.is_instanced());
        let components = per_instance(INSTANCE_MATRIX).map_or(16, Attribute::components);
        ensure!(components == 16, Mismatch, "attribute {INSTANCE_MATRIX:?} has {components} components; it needs 16");
        let [matrix, offset] = [INSTANCE_MATRIX, OFFSET]
            .map(|name| per_instance(name).map(|attribute| (attribute.view(), attribute.divisor() as usize)));
        // Instances that nothing moves all stand in one place, and the first stands for them.
        let distinct = if matrix.is_none() && offset.is_none() { 1 } else { usize::MAX };
        Ok(Self { count: geometry.drawn_instances()?.min(distinct), matrix, offset })
    }

    pub fn transform(&self, instance: usize) -> DAffine3 {
        let matrix = self.matrix.as_ref().map(|(view, divisor)| view.stream().item(instance / divisor));
        let offset = self.offset.as_ref().map(|(view, divisor)| view.stream().vec3(instance / divisor));
        let matrix = matrix.map_or(Mat4::IDENTITY, |columns| Mat4::from_cols_array(&columns));
        DAffine3::from_translation(offset.unwrap_or_default().as_dvec3()) * DAffine3::from_mat4(matrix.as_dmat4())
    }
}

/// The ray against one instance at a time. Vertices move to the ray, so a matrix that flattens needs no inverse.
struct Probe<'a> {
    caster: &'a Raycaster,
    geometry: &'a Geometry,
    planes: [&'a [f32]; 3],
    uv: Option<Stream<'a>>,
    direction: DVec3,
    /// From the geometry's space to the ray's, with the ray's origin at zero.
    to_ray: DAffine3,
    /// For each vertex, a bit for each of the four sides of the ray that it is clear of.
    codes: Vec<u8>,
}

impl Probe<'_> {
    /// Fills `codes`, or returns false if the ray is clear of the whole box.
    fn classify_vertices(&mut self, bounds: &BoundingBox) -> bool {
        let center = bounds.center().as_dvec3();
        let half = bounds.size().as_dvec3() * 0.5;
        let extent = self.to_ray.transform_point3(center).length() + (self.to_ray.matrix3.abs() * half).length();
        let reach = if self.geometry.triangle_count() > 0 { 0.0 } else { f64::from(self.caster.threshold.value()) };
        // The exact test rounds to f32, so this one leaves it room.
        let margin = reach + extent * 1e-6;
        let axes = <[DVec3; 2]>::from(self.direction.any_orthonormal_pair());
        let sides = axes.map(|axis| (self.to_ray.matrix3.transpose() * axis, self.to_ray.translation.dot(axis)));
        if sides.iter().any(|&(axis, shift)| (axis.dot(center) + shift).abs() > axis.abs().dot(half) + margin) {
            return false;
        }
        let [xs, ys, zs] = self.planes;
        self.codes.clear();
        self.codes.extend(xs.iter().zip(ys).zip(zs).map(|((&x, &y), &z)| {
            let [s, t] = sides.map(|(axis, shift)| axis.dot(dvec3(x.into(), y.into(), z.into())) + shift);
            u8::from(s > margin) | u8::from(s < -margin) << 1 | u8::from(t > margin) << 2 | u8::from(t < -margin) << 3
        }));
        true
    }

    fn test_run(&self, run: &DrawnSlots, instance: usize, hits: &mut Vec<RaycastHit>) {
        let (step, corners) = match self.geometry.primitive() {
            Primitive::Triangles => (3, [0, 1, 2]),
            Primitive::TriangleStrip => (1, [0, 1, 2]),
            Primitive::Lines => (2, [0, 1, 1]),
            Primitive::LineStrip => (1, [0, 1, 1]),
            Primitive::Points => (1, [0, 0, 0]),
        };
        let index = self.geometry.index().map(|index| index.as_slice());
        let is_strip = step == 1 && corners[2] == 2;
        for slot in (run.slots.start..run.slots.end.saturating_sub(corners[2])).step_by(step) {
            let mut vertices = corners.map(|corner| index.map_or((slot + corner) as u32, |all| all.at(slot + corner)));
            if vertices.iter().fold(u8::MAX, |shared, &vertex| shared & self.codes[vertex as usize]) != 0 {
                continue;
            }
            if is_strip && (slot - run.slots.start) % 2 == 1 {
                vertices.swap(0, 1);
            }
            let points = vertices.map(|vertex| {
                self.to_ray.transform_point3(self.planes.map(|plane| f64::from(plane[vertex as usize])).into())
            });
            let met = if corners[2] == 2 { self.meet_triangle(points, run.side) } else { self.pass_segment(points) };
            let Some((weights, face_normal)) = met else { continue };
            let point = points[0] * weights.x + points[1] * weights.y + points[2] * weights.z;
            let distance = meters((point.dot(self.direction).max(0.0) + 0.0) as f32);
            let barycentric = weights.as_vec3();
            if self.caster.near <= distance && distance <= self.caster.far {
                let uv_at = |uv: Stream<'_>, corner: usize| Vec2::from(uv.item(vertices[corner] as usize));
                hits.push(RaycastHit {
                    distance,
                    point: (point + self.caster.ray.origin.as_dvec3()).as_vec3(),
                    primitive: slot / step,
                    vertices,
                    barycentric,
                    face_normal,
                    uv: self.uv.map(|uv| (0..3).map(|corner| uv_at(uv, corner) * barycentric[corner]).sum()),
                    material: run.material,
                    instance,
                });
            }
        }
    }

    /// The corners' weights at the hit, and the normal.
    fn meet_triangle(&self, [a, b, c]: [DVec3; 3], side: Side) -> Option<(DVec3, Vec3)> {
        let mirrored = self.to_ray.matrix3.determinant() < 0.0;
        let (b, c) = if mirrored { (c, b) } else { (b, c) };
        let ray = Ray::new(Vec3::ZERO, self.caster.ray.direction);
        let weights = ray.intersect_triangle([a, b, c].map(|corner| corner.as_vec3()), side)?.barycentric.as_dvec3();
        let weights = if mirrored { dvec3(weights.x, weights.z, weights.y) } else { weights };
        Some((weights / weights.element_sum(), (b - a).cross(c - a).normalize_or_zero().as_vec3()))
    }

    /// The ends' weights where a segment, or a point as a segment of no length, comes nearest to the ray.
    fn pass_segment(&self, [from, to, _]: [DVec3; 3]) -> Option<(DVec3, Vec3)> {
        let along = to - from;
        let direction = self.direction;
        let nearest_zero = |start: DVec3, run: DVec3| match run.length_squared() {
            0.0 => f64::from(along.dot(direction) < 0.0),
            length_squared => (-start.dot(run) / length_squared).clamp(0.0, 1.0),
        };
        let miss = |fraction: f64| {
            let point = from + along * fraction;
            (point - direction * point.dot(direction).max(0.0)).length()
        };
        // The nearest approach is to the ray's line or to its origin.
        let to_line = nearest_zero(from.reject_from_normalized(direction), along.reject_from_normalized(direction));
        let to_origin = nearest_zero(from, along);
        let fraction = if miss(to_origin) < miss(to_line) { to_origin } else { to_line };
        let near_enough = miss(fraction) <= self.caster.threshold.value().into();
        near_enough.then_some((dvec3(1.0 - fraction, fraction, 0.0), Vec3::ZERO))
    }
}
