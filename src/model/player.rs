//! Putting a model into a scene, and playing its clips there.

use super::scene::SceneIds;
use super::{Animator, Model};
use crate::Result;
use crate::scene::{NodeId, Scene};
use crate::units::Duration;
use crate::warning::Warning;

/// Keeps one copy of a model in a scene in a pose. It sets only matrices and morph weights: a renderer does the rest.
#[derive(Debug)]
pub struct Player {
    animator: Animator,
    pub(crate) ids: SceneIds,
}

impl Model {
    /// Its node tree, ready to draw, and a warning for each image that could not be decoded.
    ///
    /// The scene shares the model's geometries. A skinned mesh has the joint matrices that the file was saved with.
    pub fn to_scene(&self) -> Result<(Scene, Vec<Warning>)> {
        self.to_animated_scene().map(|(scene, _, warnings)| (scene, warnings))
    }

    /// As [`to_scene`](Self::to_scene), with a player that animates the scene.
    pub fn to_animated_scene(&self) -> Result<(Scene, Player, Vec<Warning>)> {
        let mut scene = Scene::new();
        let animator = Animator::new(self)?;
        let (ids, warnings) = self.build_scene(&mut scene, None, &animator, &mut Default::default())?;
        Ok((scene, Player { animator, ids }, warnings))
    }

    /// Adds a copy of its node tree below `parent`, which places it. It gives that copy's player, and a warning for
    /// each image that could not be decoded. After an error, remove `parent` to be rid of what was added.
    ///
    /// The copies in a scene share their geometries and images, so a crowd is one draw for each part.
    pub fn add_to(&self, scene: &mut Scene, parent: NodeId) -> Result<(Player, Vec<Warning>)> {
        scene.node(parent)?;
        let animator = Animator::new(self)?;
        let mut decoded = std::mem::take(&mut scene.decoded);
        decoded.forget_unused();
        let built = self.build_scene(scene, Some(parent), &animator, &mut decoded);
        scene.decoded = decoded;
        built.map(|(ids, warnings)| (Player { animator, ids }, warnings))
    }
}

impl Player {
    /// Poses the scene as [`Animator::sample`] does.
    ///
    /// The scene must be the one that the player was made with. Nodes that were removed from it are skipped.
    pub fn show(&mut self, scene: &mut Scene, clip: usize, time: Duration) -> Result<()> {
        self.animator.sample(clip, time)?;
        self.show_pose(scene, &self.animator)
    }

    /// As [`show`](Self::show), for the pose that any animator of the same model has, such as a blend of clips.
    pub fn show_pose(&self, scene: &mut Scene, animator: &Animator) -> Result<()> {
        self.ids.pose(scene, animator)
    }
}
