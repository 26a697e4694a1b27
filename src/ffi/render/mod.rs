//! Scenes, and the Vulkan renderer that draws them, on a device of its own or inside your engine's frame.
//!
//! A geometry in sunlight, drawn to RGBA pixels:
//!
//! ```c
//! const meshlane_light sun = {.struct_size = sizeof sun, .kind = MESHLANE_LIGHT_DIRECTIONAL};
//! const meshlane_camera camera = {.struct_size = sizeof camera, .eye = {2, 2, 4}};
//! meshlane_scene *scene;
//! meshlane_node node;
//! meshlane_status status = meshlane_scene_create(context, &scene);
//! if (!status) status = meshlane_scene_add_node(context, scene, 0, NULL, &node);
//! if (!status) status = meshlane_scene_set_mesh(context, scene, node, geometry, NULL);
//! if (!status) status = meshlane_scene_set_light(context, scene, node, &sun);
//! if (!status) status = meshlane_renderer_set_size(context, renderer, 256, 256);
//! if (!status) status = meshlane_renderer_render(context, renderer, scene, &camera);
//! if (!status) status = meshlane_renderer_read_screen(context, renderer, pixels, 256 * 256 * 4);
//! meshlane_scene_destroy(scene);
//! ```

mod camera;
mod decals;
mod hook;
mod host;
mod light;
mod mapped;
mod material;
mod mesh;
#[cfg(feature = "models")]
mod model;
mod pass;
mod renderer;
mod scene;
mod texture;

pub use camera::*;
pub use light::*;
pub use material::*;
pub use pass::*;
pub use scene::*;
pub use texture::*;

use glam::Mat4;

use crate::Result;
use crate::error::ensure;
use crate::ffi::choice::choice;
use crate::ffi::pointer::slice;
use crate::scene::Color;

fn check_finite(values: &[f32], name: &str) -> Result<()> {
    ensure!(values.iter().all(|value| value.is_finite()), Argument, "{name} has a number that is not finite");
    Ok(())
}

fn or_default(value: f32, default: f32) -> f32 {
    if value == 0.0 { default } else { value }
}

/// `N` finite numbers, or nothing for NULL.
///
/// # Safety
/// The pointer must be NULL or valid, here and below.
unsafe fn optional<const N: usize>(values: *const f32, name: &str) -> Result<Option<[f32; N]>> {
    if values.is_null() {
        return Ok(None);
    }
    // SAFETY: vouched for by the caller.
    let values = unsafe { slice(values, N, name) }?;
    check_finite(values, name).map(|()| values.try_into().ok())
}

unsafe fn color_or(color: *const f32, name: &str, default: Color) -> Result<Color> {
    // SAFETY: vouched for by the caller.
    Ok(unsafe { optional::<3>(color, name) }?.map_or(default, Color::from))
}

unsafe fn matrix_or(matrix: *const f32, name: &str, default: Mat4) -> Result<Mat4> {
    // SAFETY: vouched for by the caller.
    Ok(unsafe { optional(matrix, name) }?.map_or(default, |matrix| Mat4::from_cols_array(&matrix)))
}
