//! Playing a model's clips in a scene.

use std::sync::Arc;

use super::Animator;
use super::playing::deformer_of;
use crate::geometry::{Geometry, NORMAL, TANGENT};
use crate::kernel::{Deformer, Pose};
use crate::model::Model;
use crate::model::scene::SceneIds;
use crate::scene::Scene;
use crate::units::Duration;
use crate::warning::Warning;
use crate::{Context, Result};

/// Keeps a scene that was made from a model in the pose of one of the model's clips.
#[derive(Debug)]
pub struct Player {
    animator: Animator,
    ids: SceneIds,
    /// Each part at rest, and its deformer once a skeleton has moved it.
    parts: Vec<(Arc<Geometry>, Option<Deformer>)>,
    context: Context,
}

impl Model {
    /// As [`to_scene`](Self::to_scene), with a player that animates the scene.
    pub fn to_animated_scene(&self) -> Result<(Scene, Player, Vec<Warning>)> {
        let (scene, ids, warnings) = self.build_scene()?;
        let parts = self.parts.iter().map(|part| (part.geometry.clone(), None)).collect();
        Ok((
            scene,
            Player { animator: Animator::new(self)?, ids, parts, context: Context::new().single_threaded() },
            warnings,
        ))
    }
}

impl Player {
    /// Poses the scene as [`Animator::sample`] does. A [`Deformer`] morphs and skins each skinned mesh, which from then on
    /// has no morph targets of its own. Other meshes get their matrices and morph weights.
    ///
    /// The scene must be the one that came with the player. Nodes that were removed from it are skipped.
    pub fn show(&mut self, scene: &mut Scene, clip: usize, time: Duration) -> Result<()> {
        self.animator.sample(clip, time)?;
        for (node, matrix) in self.animator.moved_nodes() {
            if let Ok(node) = scene.node_mut(self.ids.nodes[node]) {
                node.matrix = matrix.as_mat4();
            }
        }
        for (pose, &id) in self.animator.poses().zip(&self.ids.meshes) {
            let Some(mesh) = scene.node_mut(id).ok().and_then(|node| node.mesh.as_mut()) else { continue };
            if pose.skeleton.is_none() {
                let mut weights = pose.morph_weights.iter().enumerate();
                weights.try_for_each(|(target, &weight)| mesh.set_morph_weight(target, weight))?;
                continue;
            }
            let deformer = match &mut self.parts[pose.part] {
                (_, Some(deformer)) => deformer,
                (rest, none) => none.insert(deformer_of(&mut self.context, rest)?),
            };
            let geometry = Geometry::unshare(&mut mesh.geometry)?;
            if !geometry.morph_targets().is_empty() {
                geometry.take_morph_targets();
            }
            // glTF ignores tangents that come without normals.
            if geometry.has_attribute(TANGENT) && !geometry.has_attribute(NORMAL) {
                geometry.remove_attribute(TANGENT);
            }
            let frame = Pose::default().matrices(pose.joint_matrices).morph_weights(pose.morph_weights);
            geometry.deform(&mut self.context, deformer, &frame)?;
        }
        Ok(())
    }
}
