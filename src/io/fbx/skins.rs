//! Skins: their joints, and each vertex's weights.

use std::collections::HashMap;

use glam::Mat4;

use super::frames::Frames;
use super::values::{finite_or_zero, matrix, number};
use crate::Result;
use crate::buffer::Attribute;
use crate::buffer::arrays::repeated;
use crate::error::ensure;
use crate::geometry::Geometry;
use crate::model::budget::Budget;
use crate::model::influences::{MAX_SETS, set_names};
use crate::warning::{WarningKind, Warnings};

pub(super) struct Skin<'a> {
    pub deformer: &'a ufbx::SkinDeformer,
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(usize, Mat4)>,
    /// The joint of each of the file's clusters, and last that of the vertices that have none.
    of_clusters: Vec<u16>,
}

impl<'a> Skin<'a> {
    /// A vertex that no bone moves follows the mesh's own node.
    pub fn new(
        deformer: &'a ufbx::SkinDeformer,
        node: &ufbx::Node,
        frames: &Frames,
        budget: &mut Budget,
    ) -> Result<Self> {
        let count = deformer.clusters.len();
        let points = node.mesh.as_ref().map_or(0, |mesh| mesh.num_vertices);
        ensure!(count < u16::MAX.into(), Limit, "a skin has {count} bones; the limit is {}", u16::MAX - 1);
        budget.spend(count * 32 + points, 8)?;
        let own = (number(&node.element), Mat4::IDENTITY);
        let part_to_node = frames.matrix(node).inverse();
        let bones = deformer.clusters.iter().map(|cluster| {
            let bone = cluster.bone_node.as_ref().map(|bone| {
                let inverse_bind = frames.matrix(bone) * matrix(&cluster.mesh_node_to_bone) * part_to_node;
                (number(&bone.element), inverse_bind.as_mat4())
            });
            bone.filter(|bone| bone.1.is_finite()).unwrap_or(own)
        });
        let has_loose = (0..points).any(|point| weights_of(deformer, point).is_empty());
        let mut joints = Vec::new();
        let mut numbers = HashMap::new();
        let of_clusters = bones.chain((has_loose || count == 0).then_some(own)).map(|joint| {
            *numbers.entry(joint.0).or_insert_with(|| {
                joints.push(joint);
                joints.len() as u16 - 1
            })
        });
        let of_clusters = of_clusters.collect();
        Ok(Self { deformer, joints, of_clusters })
    }

    pub fn add_weights(&self, geometry: &mut Geometry, points: &[u32], warnings: &mut Warnings) -> Result<()> {
        let sets = self.deformer.max_weights_per_vertex.div_ceil(4).clamp(1, MAX_SETS);
        let all = |point: &u32| weights_of(self.deformer, *point as usize);
        let reduced = points.iter().filter(|point| all(point).len() > 4 * sets).count();
        warnings.count(WarningKind::Approximated, reduced, "kept the 8 heaviest joints of vertices that follow more");
        if !matches!(self.deformer.skinning_method, ufbx::SkinningMethod::Linear | ufbx::SkinningMethod::Rigid) {
            warnings.add(WarningKind::Approximated, "a skin blends dual quaternions, and is read as a linear one");
        }
        for set in 0..sets {
            let mut joints = repeated([0; 4], points.len())?;
            let mut weights = repeated([0.0; 4], points.len())?;
            for ((point, joints), weights) in points.iter().zip(&mut joints).zip(&mut weights) {
                // The heaviest come first.
                let kept = &all(point)[..all(point).len().min(4 * sets)];
                let sum: f64 = kept.iter().map(|influence| influence.weight).sum();
                for (at, influence) in kept.iter().skip(4 * set).take(4).enumerate() {
                    joints[at] = self.of_clusters[influence.cluster_index as usize];
                    weights[at] = finite_or_zero(influence.weight / sum);
                }
                if kept.is_empty() && set == 0 {
                    joints[0] = self.of_clusters[self.of_clusters.len() - 1];
                    weights[0] = 1.0;
                }
            }
            let names = set_names(set);
            geometry.set_attribute(&names[0], Attribute::from_packed::<u16>(joints.as_flattened(), 4)?);
            geometry.set_attribute(&names[1], Attribute::from_packed::<f32>(weights.as_flattened(), 4)?);
        }
        Ok(())
    }
}

fn weights_of(skin: &ufbx::SkinDeformer, point: usize) -> &[ufbx::SkinWeight] {
    let weights = skin
        .vertices
        .get(point)
        .and_then(|own| skin.weights.get(own.weight_begin as usize..)?.get(..own.num_weights as usize));
    weights.unwrap_or_default()
}
