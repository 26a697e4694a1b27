//! How far a mesh reaches, in any pose, without posing its vertices.
//!
//! A skinned vertex is a weighted mean of its joints' images of it. So each joint gets the box of the vertices that it
//! moves, and the union of those boxes, each moved by its joint, holds the mesh (Kavan and Žára, 2005). A morph target
//! widens them all by the box of its offsets.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3, Vec3A};

use super::Mesh;
use super::skin::{SkinViews, no_skin};
use crate::buffer::Attribute;
use crate::error::ensure;
use crate::geometry::{Geometry, INSTANCE_MATRIX, Instances, OFFSET, POSITION};
use crate::kernel::vertex::{JointsUsed, VertexSkin};
use crate::math::BoundingBox;
use crate::{Context, Result};

/// Refuses what was meant to place instances, and would be passed over. A file may have any use for a per-vertex
/// `offset`, so that counts only on a geometry that has instances.
pub(crate) fn check_instancing(geometry: &Geometry) -> Result<()> {
    for name in [INSTANCE_MATRIX, OFFSET] {
        let is_per_vertex = geometry.attribute(name).is_some_and(|attribute| !attribute.is_instanced());
        let is_meant = || name == INSTANCE_MATRIX || geometry.is_instanced();
        ensure!(
            !(is_per_vertex && is_meant()),
            Argument,
            "attribute {name:?} has no divisor, so it advances per vertex; give it a divisor of 1 or more"
        );
    }
    Ok(())
}

/// The room that all the instances of a geometry take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub bounds: BoundingBox,
    /// Whether some instance is turned inside out.
    pub has_mirrors: bool,
}

fn box_of(context: &Context, position: &Attribute) -> Result<BoundingBox> {
    crate::kernel::bounding_box(context, position.view().stream())
}

impl Extent {
    /// Of the vertices at rest, or of the annotated box where there is one.
    #[cfg(feature = "render")]
    pub fn of(context: &Context, geometry: &Geometry) -> Result<Self> {
        let one = geometry.annotated_bounds().map_or_else(|| box_of(context, geometry.required(POSITION)?), Ok)?;
        Self::of_instances(geometry, &one)
    }

    /// Of the instances, if `one` holds each before it is placed.
    pub fn of_instances(geometry: &Geometry, one: &BoundingBox) -> Result<Self> {
        let instances = Instances::of(geometry)?;
        let mut extent = Self { bounds: BoundingBox::EMPTY, has_mirrors: false };
        let center = one.center().as_dvec3();
        let half = one.size().as_dvec3() * 0.5;
        for transform in (0..instances.count).filter(|_| !one.is_empty()).map(|at| instances.transform(at)) {
            let center = transform.transform_point3(center);
            let half = transform.matrix3.abs() * half;
            let bounds = BoundingBox { min: (center - half).as_vec3(), max: (center + half).as_vec3() };
            extent.bounds = extent.bounds.union(&bounds);
            extent.has_mirrors |= transform.matrix3.determinant() < 0.0;
        }
        Ok(extent)
    }
}

/// A box by its middle and half its size, which is how boxes add and turn.
#[derive(Clone, Copy, Default)]
struct Span {
    center: Vec3A,
    half: Vec3A,
}

impl Span {
    fn of(bounds: BoundingBox) -> Self {
        Self { center: bounds.center().into(), half: (bounds.size() * 0.5).into() }
    }
}

/// The box around the offsets by which a morph target moves the vertices.
fn offsets_of(geometry: &Geometry, target: usize) -> Result<Span> {
    let target = geometry.morph_targets()[target].attributes.get(POSITION).expect("the geometry is valid");
    let mut bounds = BoundingBox { min: Vec3::ZERO, max: Vec3::ZERO };
    let mut widen = |offset| bounds = bounds.union(&BoundingBox { min: offset, max: offset });
    if geometry.morph_relative() {
        let offsets = target.as_sparse().map_or(target, |(_, values)| values).view();
        (0..offsets.stream().len()).for_each(|at| widen(offsets.stream().vec3(at)));
    } else {
        let [moved, rest] = [target, geometry.required(POSITION)?].map(Attribute::view);
        (0..target.len()).for_each(|at| widen(moved.stream().vec3(at) - rest.stream().vec3(at)));
    }
    Ok(Span::of(bounds))
}

struct JointBoxes {
    /// Each joint that moves a vertex, with the box of those at rest.
    spans: Vec<(usize, Span)>,
    used: JointsUsed,
    /// The greatest sum of a vertex's weights without their signs. Negative ones take it past its joints' images.
    overshoot: f32,
}

impl JointBoxes {
    fn of(geometry: &Geometry) -> Result<Self> {
        let skin = SkinViews::of(geometry);
        let influences = skin.influences().ok_or_else(no_skin)?;
        let used = JointsUsed::of(&influences, geometry.vertex_count())?;
        let position = geometry.required(POSITION)?.view();
        let mut boxes = BTreeMap::new();
        let mut overshoot = 1.0_f32;
        for vertex in 0..geometry.vertex_count() {
            let skin = VertexSkin::of(&influences, vertex);
            let point = position.stream().vec3(vertex);
            for (joint, _) in skin.iter() {
                let bounds = boxes.entry(joint as usize).or_insert(BoundingBox::EMPTY);
                *bounds = bounds.union(&BoundingBox { min: point, max: point });
            }
            overshoot = overshoot.max(skin.iter().map(|(_, weight)| weight.abs()).sum());
        }
        Ok(Self {
            spans: boxes.into_iter().map(|(joint, bounds)| (joint, Span::of(bounds))).collect(),
            used,
            overshoot,
        })
    }

    /// There must be at least one matrix.
    fn around(&self, matrices: &[Mat4], offsets: Span) -> Result<BoundingBox> {
        self.used.among(bytemuck::cast_slice(matrices))?;
        let [mut min, mut max] = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
        for &(joint, span) in &self.spans {
            let matrix = matrices.get(joint).unwrap_or(&matrices[0]);
            let center = matrix.transform_point3a(span.center + offsets.center);
            let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| Vec3A::from_vec4(axis.abs()));
            let half = span.half + offsets.half;
            let half = x * half.x + y * half.y + z * half.z;
            min = min.min(center - half);
            max = max.max(center + half);
        }
        let margin = (max - min).max(Vec3A::ZERO) * ((self.overshoot - 1.0) * 0.5);
        Ok(BoundingBox { min: (min - margin).into(), max: (max + margin).into() })
    }
}

/// What bounds the poses of one geometry. Each part is measured when a pose first needs it.
#[derive(Default)]
pub(crate) struct PoseBoxes {
    rest: Option<BoundingBox>,
    targets: Vec<Option<Span>>,
    joints: Option<JointBoxes>,
}

impl PoseBoxes {
    /// A box around one instance of a mesh, whose geometry must be valid. It refuses a pose that does not fit the skin.
    pub fn around(&mut self, context: &Context, mesh: &Mesh) -> Result<BoundingBox> {
        let geometry = &*mesh.geometry;
        let mut offsets = Span::default();
        self.targets.resize(geometry.morph_targets().len(), None);
        for (target, &weight) in mesh.morph_weights().iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let span = self.targets[target].map_or_else(|| offsets_of(geometry, target), Ok)?;
            self.targets[target] = Some(span);
            offsets.center += span.center * weight;
            offsets.half += span.half * weight.abs();
        }
        if !mesh.joint_matrices().is_empty() {
            let joints = match &mut self.joints {
                Some(joints) => joints,
                none => none.insert(JointBoxes::of(geometry)?),
            };
            return joints.around(mesh.joint_matrices(), offsets);
        }
        let rest = self.rest.map_or_else(|| box_of(context, geometry.required(POSITION)?), Ok)?;
        self.rest = Some(rest);
        let Span { center, half } = offsets;
        Ok(BoundingBox { min: rest.min + Vec3::from(center - half), max: rest.max + Vec3::from(center + half) })
    }
}
