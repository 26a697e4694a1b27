//! How far meshes reach, for culling and for framing.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::{Camera, Mesh, Scene};
use crate::buffer::Attribute;
use crate::error::ensure;
use crate::geometry::{Geometry, Instances, POSITION};
use crate::math::BoundingBox;
use crate::units::{Angle, meters};
use crate::{Context, Result};

/// The room that all the instances of a geometry take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub bounds: BoundingBox,
    /// Whether some instance is turned inside out.
    pub has_mirrors: bool,
}

fn box_of(_context: &Context, position: &Attribute) -> Result<BoundingBox> {
    let view = position.view();
    Ok(BoundingBox::from_points((0..position.len()).map(|at| view.stream().vec3(at))))
}

impl Extent {
    /// Of the unmorphed vertices, or of the annotated box where there is one.
    #[cfg(feature = "render")]
    pub fn of(context: &Context, geometry: &Geometry) -> Result<Self> {
        let one = geometry.annotated_bounds().map_or_else(|| box_of(context, geometry.required(POSITION)?), Ok)?;
        Self::of_instances(geometry, &one)
    }

    /// Of the instances, if `one` holds each before it is placed.
    pub fn of_instances(geometry: &Geometry, one: &BoundingBox) -> Result<Self> {
        let instances = Instances::of(geometry)?;
        let mut extent = Self { bounds: BoundingBox::EMPTY, has_mirrors: false };
        let (center, half) = (one.center().as_dvec3(), one.size().as_dvec3() * 0.5);
        for transform in (0..instances.count).filter(|_| !one.is_empty()).map(|at| instances.transform(at)) {
            let (center, half) = (transform.transform_point3(center), transform.matrix3.abs() * half);
            let bounds = BoundingBox { min: (center - half).as_vec3(), max: (center + half).as_vec3() };
            extent.bounds = extent.bounds.union(&bounds);
            extent.has_mirrors |= transform.matrix3.determinant() < 0.0;
        }
        Ok(extent)
    }
}

/// The boxes of a geometry's morph targets, and last of its base.
pub(crate) struct MorphBoxes(Vec<BoundingBox>);

impl MorphBoxes {
    /// Of the base and the first `count` targets.
    pub fn of(context: &Context, geometry: &Geometry, count: usize) -> Result<Self> {
        let targets = geometry.morph_targets()[..count].iter().filter_map(|target| target.attributes.get(POSITION));
        let boxes = targets.chain([geometry.required(POSITION)?]).map(|position| box_of(context, position));
        boxes.collect::<Result<_>>().map(Self)
    }

    /// A box that holds a mesh as it is morphed: the weighted sum of the boxes of its base and its targets.
    pub fn around(&self, mesh: &Mesh) -> Result<BoundingBox> {
        let (geometry, weights) = (&*mesh.geometry, mesh.morph_weights());
        let base_weight = if geometry.morph_relative() { 1.0 } else { 1.0 - weights.iter().sum::<f32>() };
        let mut sum = BoundingBox { min: Vec3::ZERO, max: Vec3::ZERO };
        for (part, &weight) in self.0.iter().zip(weights).chain(self.0.last().zip(Some(&base_weight))) {
            let part = part.transformed(&Mat4::from_scale(Vec3::splat(weight)));
            sum = BoundingBox { min: sum.min + part.min, max: sum.max + part.max };
        }
        Ok(Extent::of_instances(geometry, &sum)?.bounds)
    }
}

fn local_bounds(context: &Context, mesh: &Mesh) -> Result<BoundingBox> {
    mesh.geometry.validate()?;
    MorphBoxes::of(context, &mesh.geometry, mesh.morph_weights().len())?.around(mesh)
}

impl Scene {
    /// A world-space box around the visible meshes, with their instances and morph targets. Where a mesh is turned or
    /// morphed, it may be larger than the least such box.
    pub fn bounds(&self, context: &Context) -> Result<BoundingBox> {
        let (mut all, mut known) = (BoundingBox::EMPTY, HashMap::new());
        for (placed, mesh) in self.meshes().filter(|(placed, _)| placed.visible) {
            let key = (Arc::as_ptr(&mesh.geometry), mesh.is_morphed().then_some(placed.id));
            let local = known.entry(key).or_insert_with(|| local_bounds(context, mesh)).clone();
            all = all.union(&local.map_err(|error| placed.node.blame(error))?.transformed(&placed.world));
        }
        Ok(all)
    }
}

impl Camera {
    /// A perspective camera that looks along `direction` at the middle of a box, from as near as shows all of it in a
    /// picture whose width over height is `aspect`.
    pub fn framing(bounds: &BoundingBox, direction: Vec3, field_of_view: Angle, aspect: f32) -> Result<Self> {
        let (center, half) = (bounds.center(), bounds.size() * 0.5);
        let radius = half.as_dvec3().length() as f32;
        ensure!(radius.is_finite() && center.is_finite(), Argument, "the bounds are not finite: {bounds:?}");
        // A single point has no size to go by.
        let radius = if radius > 0.0 { radius } else { center.abs().max_element().max(1.0) };
        let axes = super::node::looking_at(Vec3::ZERO, direction);
        let slope = libm::tanf(field_of_view.value() / 2.0) * 0.94;
        let needed = (0..8).map(|bits| {
            let corner = Vec3::select([bits & 1 != 0, bits & 2 != 0, bits & 4 != 0].into(), half, -half);
            let seen = axes.transpose().transform_vector3(corner);
            seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / slope
        });
        let distance = needed.fold(radius * 1.05, f32::max);
        let camera = Self::perspective(field_of_view, meters(radius * 0.01), meters(f32::INFINITY));
        Ok(Self { matrix: Mat4 { w_axis: (center + axes.z_axis.truncate() * distance).extend(1.0), ..axes }, ..camera })
    }
}
