//! A model in world space, for the formats and the operations that have no nodes.

use std::sync::Arc;

use glam::{DMat4, DVec3, Mat4};

use super::budget::Budget;
use super::data::{Model, ModelNode};
use super::far::FAR;
use super::part::{Part, as_list};
use super::pose::{morphed, skinned};
use crate::animation::Skeleton;
use crate::buffer::Attribute;
use crate::buffer::arrays::{collected, push, repeated};
use crate::geometry::{Geometry, NORMAL, TANGENT};
use crate::warning::{WarningKind, Warnings};
use crate::{Context, Result};

/// How much more may pass through a writer or a measurement than may be held in memory.
pub(crate) const STREAMED: usize = 16;

/// A node that is nearer than this to the origin costs no detail worth keeping.
const NEAR: f64 = 1024.0;

/// A part, where one node puts it.
pub(crate) struct Placement<'a> {
    pub part: &'a Part,
    pub node: &'a ModelNode,
    /// From the space of its posed geometry to the world.
    pub world: DMat4,
    /// If it is skinned: each joint's matrix, which `world` follows. That is the identity, unless the skeleton is far.
    pub joints: Option<Arc<Vec<Mat4>>>,
}

impl Placement<'_> {
    pub fn name(&self) -> &str {
        if self.node.name.is_empty() { &self.part.name } else { &self.node.name }
    }

    /// Whether its node takes it so far out that an f32 would move it by a millimetre, or a thousandth of its size.
    fn loses_detail(&self) -> bool {
        let is_far = |bounds: crate::math::BoundingBox| {
            let size = self.world.transform_vector3(bounds.max.as_dvec3() - bounds.min.as_dvec3()).length();
            let center = self.world.transform_point3(bounds.center().as_dvec3()).abs().max_element();
            let is_coarse = center > 2.0 * f64::from(FAR) && center > 4.0 * size;
            is_coarse || size > 0.0 && center * f64::from(f32::EPSILON) > 1e-3 * size
        };
        self.world.w_axis.truncate().abs().max_element() > NEAR && self.part.geometry.bounding_box().is_ok_and(is_far)
    }

    /// The geometry with its node's morph weights and joints applied. It is copied only if it has to change.
    pub fn posed(&self) -> Result<Arc<Geometry>> {
        let morphed = morphed(&self.part.geometry, &self.node.morph_weights)?;
        match &self.joints {
            Some(joints) => skinned(&morphed, joints).map(Arc::new),
            None => Ok(morphed),
        }
    }

    /// What to leave out of its positions, so that they keep their detail in a model that [`is_far`](Model::is_far).
    pub fn shift(&self, is_far: bool) -> DVec3 {
        if is_far { self.world.w_axis.truncate() } else { DVec3::ZERO }
    }

    /// The posed geometry as a list in world space, less `shift`.
    pub fn in_world(&self, shift: DVec3) -> Result<Arc<Geometry>> {
        self.moved(as_list(&self.posed()?)?, shift)
    }

    pub fn moved(&self, geometry: Arc<Geometry>, shift: DVec3) -> Result<Arc<Geometry>> {
        let matrix = DMat4 { w_axis: self.world.w_axis - shift.extend(0.0), ..self.world };
        if matrix == DMat4::IDENTITY {
            return Ok(geometry);
        }
        let mut moved = Arc::try_unwrap(as_list(&geometry)?).or_else(|shared| shared.try_clone())?;
        if is_flattening(matrix) {
            moved.retain_attributes(|name| ![NORMAL, TANGENT].contains(&name));
        }
        let placed = moved.transform(&mut Context::new().single_threaded(), &matrix.as_mat4());
        placed.map(|()| moved.into()).map_err(|error| error.within(format_args!("node {:?}", self.node.name)))
    }
}

/// Whether a matrix has a scale of zero, which animations use to hide a node. It leaves no normals.
pub(crate) fn is_flattening(world: DMat4) -> bool {
    crate::kernel::normal_matrix(glam::DMat3::from_mat4(world.as_mat4().as_dmat4()), "").is_err()
}

/// Names what a geometry has beyond these per-vertex attributes.
pub(crate) fn warn_of_all_but(geometry: &Geometry, kept: &[&str], format: &str, warnings: &mut Warnings) {
    for (name, attribute) in geometry.attributes().iter() {
        if attribute.is_instanced() || !kept.contains(&name) {
            warnings.dropped(format_args!("the attribute {name:?}"), format);
        }
    }
    if !geometry.morph_targets().is_empty() {
        warnings.dropped("morph targets", format);
    }
    if geometry.is_instanced() {
        warnings.dropped("instancing", format);
    }
}

pub(crate) fn array_bytes(geometry: &Geometry) -> usize {
    let held =
        |values: &Attribute| values.as_sparse().map_or(values.len(), |sparse| sparse.0.len()) * values.components();
    let in_targets = geometry.morph_targets().iter().flat_map(|target| target.attributes.iter());
    let values = geometry.attributes().iter().chain(in_targets).map(|(_, values)| held(values));
    (values.sum::<usize>() + geometry.stream_len() + 16 * geometry.groups().len()) * 4
}

/// A skeleton's matrices, less a point near it if it is far, and that point.
fn palette(skeleton: &Skeleton, worlds: &[DMat4]) -> Result<(Arc<Vec<Mat4>>, DVec3)> {
    let matrices = skeleton.joints().iter().map(|joint| joint.skinning_matrix(worlds));
    let first = matrices.clone().next().map(|matrix| matrix.w_axis.truncate());
    let shift = first.filter(|point| point.abs().max_element() > FAR.into()).unwrap_or_default().round();
    let near = matrices.map(|matrix| DMat4 { w_axis: matrix.w_axis - shift.extend(0.0), ..matrix }.as_mat4());
    Ok((collected(near)?.into(), shift))
}

impl Model {
    /// Every part of every node that is shown, in the nodes' order.
    pub(crate) fn placed(&self) -> Result<Vec<Placement<'_>>> {
        let worlds = self.worlds()?;
        let mut palettes = repeated(None, self.skeletons.len())?;
        let mut placed = Vec::new();
        for ((node, &world), is_shown) in self.nodes.iter().zip(&worlds).zip(self.shown_nodes()?) {
            for part in node.parts.iter().filter(|_| is_shown).map(|&part| &self.parts[part]) {
                let mut placement = Placement { part, node, world, joints: None };
                if let Some(skeleton) = node.skeleton_of(part) {
                    let known =
                        palettes[skeleton].take().map_or_else(|| palette(&self.skeletons[skeleton], &worlds), Ok);
                    let (joints, shift) = palettes[skeleton].insert(known?);
                    placement.joints = Some(joints.clone());
                    placement.world = DMat4::from_translation(*shift);
                }
                push(&mut placed, placement)?;
            }
        }
        Ok(placed)
    }

    /// Whether its scene lies so far from the origin that `f32` in world space would lose detail, as a survey's does.
    ///
    /// The model has that detail, since its nodes hold the distance as `f64`. [`center`](Self::center) it before you
    /// take it as one geometry or draw it.
    pub fn has_rounded_positions(&self) -> bool {
        self.placed().is_ok_and(|placed| self.is_far(&placed))
    }

    pub(crate) fn is_far(&self, placed: &[Placement<'_>]) -> bool {
        self.origin.has_offsets || placed.iter().any(Placement::loses_detail)
    }

    /// The names of a part's groups, less those that only repeat the name of their material.
    pub(crate) fn own_group_names<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a str> {
        let groups = part.geometry.groups().iter().zip(&part.group_names);
        groups.filter_map(|(group, name)| {
            let used = part.surface(group.material).map_or("", |surface| &self.surfaces[surface].material.name);
            (!name.is_empty() && **name != *used).then_some(&**name)
        })
    }

    /// Refuses a model whose placements, written out, come to more than `scale` times the budget for its size.
    pub(crate) fn check_placed_size(&self, scale: usize) -> Result<()> {
        let sizes = collected(self.parts.iter().map(|part| array_bytes(&part.geometry)))?;
        let mut budget = Budget::new(sizes.iter().sum::<usize>() as u64, 8).times(scale);
        let skeleton =
            |node: &ModelNode| node.skeleton.map_or(0, |at| self.skeletons[at].joints().len() * size_of::<Mat4>());
        let mut placed = self.nodes.iter().flat_map(|node| node.parts.iter().map(|&part| sizes[part] + skeleton(node)));
        placed.try_for_each(|bytes| budget.spend(bytes, 1)).map_err(|error| error.within("placing every node"))
    }

    /// Checks that the model can be written out node by node, names what that loses, and returns what is placed.
    pub(crate) fn start_flattening(&self, format: &str, warnings: &mut Warnings) -> Result<Vec<Placement<'_>>> {
        self.check_placed_size(STREAMED)?;
        if !self.origin.has_offsets
            && self.nodes.iter().any(|node| node.parent.is_some() || node.matrix != DMat4::IDENTITY)
        {
            warnings.add(
                WarningKind::Approximated,
                format!("{format} does not hold the node tree, so its transforms were applied"),
            );
        }
        for (count, what) in [(self.skeletons.len(), "skeletons"), (self.clips.len(), "animation clips")] {
            // The glTF reader has named its own.
            if count > 0 && self.gltf.is_none() {
                warnings.dropped(what, format);
            }
        }
        let mut is_placed = repeated(false, self.parts.len())?;
        self.nodes.iter().flat_map(|node| &node.parts).for_each(|&part| is_placed[part] = true);
        if is_placed.contains(&false) {
            warnings.add(WarningKind::Dropped, "dropped the meshes that are not in the scene");
        }
        let placed = self.placed()?;
        if placed.len() < self.nodes.iter().map(|node| node.parts.len()).sum() {
            warnings.dropped("hidden meshes", format);
        }
        Ok(placed)
    }
}

/// Says that world positions were rounded to f32 in a model that is far from the origin.
pub(crate) fn warn_of_rounding(format: &str, warnings: &mut Warnings) {
    let cause = format!("{format} holds f32, which loses detail so far from the origin");
    warnings.add(WarningKind::Approximated, format!("{cause}; centre the model to keep it (--center)"));
}
