//! The scene and its tree of nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Mat4;

use super::{choice, hook, matrix_or, optional};
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::meshlane_geometry;
use crate::ffi::pointer::{borrow_mut, create, destroy, write_box};
use crate::ffi::status::meshlane_status;
use crate::ffi::world::meshlane_world;
use crate::geometry::Geometry;
use crate::scene::{Color, Mesh, Node, NodeId, Scene, SceneInstances, ToneMapping};
use crate::{Context, Result};

/// Names a node of one scene until the node is removed, also in the text of errors. 0 is no node.
pub type meshlane_node = u64;

/// A tree of nodes that carry meshes and lights. Any renderer can draw it, but one thread at a time uses it.
#[derive(Default)]
pub struct meshlane_scene {
    /// Between calls its meshes hold `vacant`, so that a write to a geometry's handle need not copy the geometry.
    pub(super) tree: Scene,
    /// In the order of the nodes in memory, since every frame visits them all.
    pub(super) geometries: BTreeMap<NodeId, meshlane_geometry>,
    pub(super) vacant: Arc<Geometry>,
    /// Made when it is first asked for.
    pub(super) world: Option<(meshlane_world, SceneInstances)>,
    /// By the node that each copy of a model is below. Their meshes hold their own geometries.
    #[cfg(feature = "models")]
    pub(super) models: BTreeMap<NodeId, crate::model::scene::SceneIds>,
}

impl meshlane_scene {
    /// Lends the tree with each geometry as it is now.
    pub(super) fn lend<T>(&mut self, borrower: impl FnOnce(&mut Scene) -> Result<T>) -> Result<T> {
        self.fill(|handle| handle.read())?;
        let outcome = borrower(&mut self.tree);
        let vacant = self.vacant.clone();
        self.fill(|_| vacant.clone()).and(outcome)
    }

    /// Lends one node's mesh with its geometry as it is now.
    pub(super) fn lend_mesh<T>(&mut self, id: NodeId, borrower: impl FnOnce(&mut Mesh) -> Result<T>) -> Result<T> {
        let mesh = self.tree.mesh_mut(id)?;
        let handle = self.geometries.get(&id);
        handle.inspect(|handle| mesh.geometry = handle.read());
        let outcome = borrower(mesh);
        handle.inspect(|_| mesh.geometry = self.vacant.clone());
        outcome.map_err(|error| self.tree.blame(id, error))
    }

    fn fill(&mut self, geometry: impl Fn(&meshlane_geometry) -> Arc<Geometry>) -> Result<()> {
        for (&node, handle) in &self.geometries {
            self.tree.mesh_mut(node)?.geometry = geometry(handle);
        }
        Ok(())
    }

    /// Adds a node below `parent`, or at the top for 0.
    pub(super) fn add(&mut self, parent: meshlane_node, node: Node) -> Result<NodeId> {
        match parent_from(parent) {
            Some(parent) => self.tree.add_child(parent, node),
            None => Ok(self.tree.add(node)),
        }
    }

    /// The frame of a call on a scene.
    ///
    /// # Safety
    /// Each pointer must be NULL or valid.
    pub(super) unsafe fn changing(
        context: *mut meshlane_context,
        call: &str,
        scene: *mut Self,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe { Self::computing(context, call, scene, |_, scene| change(scene)) }
    }

    /// The same, for a call that runs kernels.
    pub(super) unsafe fn computing(
        context: *mut meshlane_context,
        call: &str,
        scene: *mut Self,
        work: impl FnOnce(&mut Context, &mut Self) -> Result<()>,
    ) -> meshlane_status {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            guard(context, call, |context| {
                hook::check_outside().and_then(|()| work(context, borrow_mut(scene, "scene")?))
            })
        }
    }
}

fn parent_from(parent: meshlane_node) -> Option<NodeId> {
    (parent != 0).then(|| NodeId::from_bits(parent))
}

/// Makes an empty scene, whose background is transparent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_create(
    context: *mut meshlane_context,
    scene: *mut *mut meshlane_scene,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe { guard(context, "meshlane_scene_create", |_| create(scene, "scene", || Ok(meshlane_scene::default()))) }
}

/// Frees a scene, even while frames that show it are in flight. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_destroy(scene: *mut meshlane_scene) {
    if !hook::is_running() {
        // SAFETY: the caller gives it up.
        unsafe { destroy(scene) }
    }
}

/// Sets what shows where nothing is drawn: three linear floats, or NULL for transparent black.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_background(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    color: *const f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_background", scene, |scene| {
            optional::<3>(color, "color").map(|color| scene.tree.background = color.map(Color::from))
        })
    }
}

/// Light that is too bright for the screen is clipped. The default.
pub const MESHLANE_TONE_MAPPING_NONE: u32 = 0;
/// Khronos PBR Neutral: base colours stay true, and highlights roll off toward white.
pub const MESHLANE_TONE_MAPPING_NEUTRAL: u32 = 1;

/// Sets a `MESHLANE_TONE_MAPPING_` value. It does not change unlit materials or the background.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_tone_mapping(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    tone_mapping: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_tone_mapping", scene, |scene| {
            let all = [ToneMapping::None, ToneMapping::Neutral];
            choice(&all, tone_mapping, "tone_mapping", "TONE_MAPPING").map(|it| scene.tree.tone_mapping = it)
        })
    }
}

/// Adds an empty node below `parent`, or at the top for 0. `matrix` is 16 floats, from the node's space to its
/// parent's, or NULL for the identity.
///
/// Every call that takes a node returns MESHLANE_ERROR_INDEX_RANGE for one that has been removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_add_node(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    parent: meshlane_node,
    matrix: *const f32,
    node: *mut meshlane_node,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_add_node", scene, |scene| {
            let node = borrow_mut(node, "node")?;
            let new = Node::default();
            let new = new.with_matrix(matrix_or(matrix, "matrix", Mat4::IDENTITY)?);
            *node = scene.add(parent, new)?.to_bits();
            Ok(())
        })
    }
}

/// Removes a node and all below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_remove_node(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_remove_node", scene, |scene| {
            let mut pending = vec![NodeId::from_bits(node)];
            while let Some(below) = pending.pop() {
                scene.geometries.remove(&below);
                #[cfg(feature = "models")]
                scene.models.remove(&below);
                pending.extend(scene.tree.children(below));
            }
            scene.tree.remove(NodeId::from_bits(node)).map(drop)
        })
    }
}

/// Moves a node below `parent`, or to the top for 0. Its own matrix stays. A node cannot go below itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_parent(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    parent: meshlane_node,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_parent", scene, |scene| {
            scene.tree.set_parent(NodeId::from_bits(node), parent_from(parent))
        })
    }
}

/// Sets a node's matrix, as `meshlane_scene_add_node` takes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_matrix(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    matrix: *const f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_matrix", scene, |scene| {
            scene.tree.node_mut(NodeId::from_bits(node))?.matrix = matrix_or(matrix, "matrix", Mat4::IDENTITY)?;
            Ok(())
        })
    }
}

/// With 0, hides a node and all below it, lights too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_visible(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    visible: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_visible", scene, |scene| {
            scene.tree.node_mut(NodeId::from_bits(node)).map(|node| node.visible = visible != 0)
        })
    }
}

/// Gives a box in world space around the visible meshes, with their instances and poses: three floats for each corner.
/// Where a mesh is turned or posed, it may be larger than the least such box. With no mesh, `min` is above `max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_get_bounds(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    min: *mut f32,
    max: *mut f32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::computing(context, "meshlane_scene_get_bounds", scene, |context, scene| {
            write_box(scene.lend(|tree| tree.bounds(context))?, min, max)
        })
    }
}
