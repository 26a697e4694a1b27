//! Playing a model's clips in a scene.

use std::sync::Arc;

use super::Animator;
use crate::Result;
use crate::geometry::Geometry;
use crate::io::Model;
use crate::io::pose::skinned;
use crate::io::scene::SceneIds;
use crate::scene::Scene;
use crate::units::Duration;

/// Keeps a scene that was made from a model in the pose of one of the model's clips.
#[derive(Debug)]
pub struct Player {
    animator: Animator,
    ids: SceneIds,
    /// Each part at rest.
    parts: Vec<Arc<Geometry>>,
}

impl Model {
    /// As [`to_scene`](Self::to_scene), with a player that animates the scene.
    pub fn to_animated_scene(&self) -> Result<(Scene, Player, Vec<String>)> {
        let (scene, ids, warnings) = self.build_scene()?;
        let parts = self.parts.iter().map(|part| part.geometry.clone()).collect();
        Ok((scene, Player { animator: Animator::new(self)?, ids, parts }, warnings))
    }
}

impl Player {
    /// Moves the scene's nodes, sets their morph weights and skins their meshes as [`Animator::sample`] poses them.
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
            if pose.skeleton.is_some() {
                mesh.geometry = skinned(&self.parts[pose.part], pose.joint_matrices)?.into();
            }
            let mut weights = pose.morph_weights.iter().enumerate();
            weights.try_for_each(|(target, &weight)| mesh.set_morph_weight(target, weight))?;
        }
        Ok(())
    }
}
