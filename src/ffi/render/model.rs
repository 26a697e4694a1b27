//! Models in a scene, and pictures in files.

use std::ffi::c_char;

use glam::Mat4;

use super::matrix_or;
use super::scene::{meshlane_node, meshlane_scene};
use super::texture::image_from;
use crate::error::error;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::io::{meshlane_animator, meshlane_model, publish};
use crate::ffi::pointer::{borrow, borrow_mut, text};
use crate::ffi::status::meshlane_status;
use crate::scene::{Node, NodeId};

/// Adds a copy of a model, with its nodes, materials and textures, below a new node that goes to `*node`. `parent` and
/// `matrix` are that node's, as in `meshlane_scene_add_node`. Each mesh can be picked, with `*node` as its `pick_id`
/// (the low 32 bits). The model can be destroyed afterwards.
///
/// The copies of a model share their geometries and textures, so a crowd is one draw for each part. A texture that
/// cannot be decoded is left out, and the context then has a warning.
#[cfg(feature = "models")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_add_model(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    parent: meshlane_node,
    matrix: *const f32,
    model: *const meshlane_model,
    node: *mut meshlane_node,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_add_model", scene, |scene| {
            let model = borrow(model, "model")?;
            let node = borrow_mut(node, "node")?;
            let root = scene.add(parent, Node::default().with_matrix(matrix_or(matrix, "matrix", Mat4::IDENTITY)?))?;
            let added = model.model.add_to(&mut scene.tree, root);
            let (player, warnings) = added.inspect_err(|_| drop(scene.tree.remove(root)))?;
            publish(context, &warnings);
            for &mesh in &player.ids.meshes {
                scene.tree.mesh_mut(mesh)?.pick_id = Some(root.to_bits() as u32);
            }
            scene.models.insert(root, player.ids);
            *node = root.to_bits();
            Ok(())
        })
    }
}

/// Gives a copy of a model the pose that an animator of that model has now. `node` is from `meshlane_scene_add_model`.
/// Only matrices and morph weights are copied: the shader does the rest.
#[cfg(feature = "models")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_scene_set_model_pose(
    context: *mut meshlane_context,
    scene: *mut meshlane_scene,
    node: meshlane_node,
    animator: *const meshlane_animator,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_scene::changing(context, "meshlane_scene_set_model_pose", scene, |scene| {
            let root = NodeId::from_bits(node);
            scene.tree.node(root)?;
            let not_a_model = || error!(Argument, "node {root} is not from meshlane_scene_add_model");
            scene.models.get(&root).ok_or_else(not_a_model)?.pose(&mut scene.tree, &borrow(animator, "animator")?.0)
        })
    }
}

/// Writes `width * height * 4` bytes as a PNG file: RGBA, top row first, as `meshlane_renderer_read_screen` gives them.
/// The path is UTF-8. After a failure, a file that was there is as it was.
#[cfg(feature = "models")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_write_png(
    context: *mut meshlane_context,
    path: *const c_char,
    pixels: *const u8,
    width: u32,
    height: u32,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_write_png", |_| {
            crate::io::write_png(text(path, "path")?, &image_from(pixels, width, height)?)
        })
    }
}
