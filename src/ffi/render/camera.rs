//! Cameras.

use super::{check_finite, choice, matrix_or, or_default};
use crate::Result;
use crate::ffi::pointer::read_sized;
use crate::scene::Camera;
use crate::units::{meters, radians};

/// Far things are smaller. This is the default.
pub const MESHLANE_PROJECTION_PERSPECTIVE: u32 = 0;
/// Size does not change with distance.
pub const MESHLANE_PROJECTION_ORTHOGRAPHIC: u32 = 1;

/// Where a scene is seen from. A camera looks along its own -z, with its +y up.
#[repr(C)]
pub struct meshlane_camera {
    pub struct_size: u32,
    /// A `MESHLANE_PROJECTION_` value.
    pub projection: u32,
    /// 16 floats, from the camera's space to the world. With NULL it is at `eye` and looks at `target`, with y up.
    pub matrix: *const f32,
    /// Where the camera is, in metres, if `matrix` is NULL.
    pub eye: [f32; 3],
    /// What it looks at, in metres, if `matrix` is NULL.
    pub target: [f32; 3],
    /// Perspective: from the bottom of the view to its top. 50 degrees by default.
    pub field_of_view: f32,
    /// Nothing nearer is drawn. In perspective, 0.1 by default.
    pub near_plane: f32,
    /// Nothing farther is drawn. In perspective, infinite by default.
    pub far_plane: f32,
    /// Orthographic: the left edge of the view, in metres from its axis.
    pub left: f32,
    /// Orthographic: the right edge.
    pub right: f32,
    /// Orthographic: the top edge.
    pub top: f32,
    /// Orthographic: the bottom edge.
    pub bottom: f32,
}

impl meshlane_camera {
    /// # Safety
    /// The pointer and the struct's matrix must be NULL or valid.
    pub(super) unsafe fn read(camera: *const Self) -> Result<Camera> {
        // SAFETY: vouched for by the caller.
        let it = unsafe { read_sized(camera, "camera") }?;
        check_finite([it.eye, it.target].as_flattened(), "camera.eye or camera.target")?;
        let perspective = Camera::perspective(
            radians(or_default(it.field_of_view, 50f32.to_radians())),
            meters(or_default(it.near_plane, 0.1)),
            meters(or_default(it.far_plane, f32::INFINITY)),
        );
        let [left, right, top, bottom, near, far] =
            [it.left, it.right, it.top, it.bottom, it.near_plane, it.far_plane].map(meters);
        let lenses = [perspective, Camera::orthographic(left, right, top, bottom, near, far)];
        let lens = choice(&lenses, it.projection, "camera.projection", "PROJECTION")?;
        let aimed = lens.looking_at(it.eye.into(), it.target.into());
        // SAFETY: vouched for by the caller.
        Ok(Camera::new(lens.projection, unsafe { matrix_or(it.matrix, "camera.matrix", aimed.matrix) }?))
    }
}
