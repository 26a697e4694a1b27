//! Cameras.

use glam::{Mat4, Vec2, Vec3, vec3, vec4};

use crate::Result;
use crate::error::ensure;
use crate::math::Ray;
use crate::units::{Angle, Length};

/// How a camera flattens what lies along its -z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Farther things look smaller. The width of the view follows the picture's.
    Perspective {
        /// From the bottom of the view to its top.
        field_of_view: Angle,
        /// Nothing nearer is drawn.
        near: Length,
        /// Nothing farther is drawn. It may be infinite.
        far: Length,
    },
    /// A box, stretched over the picture.
    Orthographic {
        /// The x of the left edge.
        left: Length,
        /// The x of the right edge.
        right: Length,
        /// The y of the top edge.
        top: Length,
        /// The y of the bottom edge.
        bottom: Length,
        /// Nothing nearer is drawn.
        near: Length,
        /// Nothing farther is drawn.
        far: Length,
    },
}

impl Projection {
    /// From the camera's space to clip space, with y up and depth 1 at `near` and 0 at `far`: reversed, since floats
    /// are dense near zero. `aspect` is width over height.
    pub fn matrix(&self, aspect: f32) -> Result<Mat4> {
        let matrix = match *self {
            Self::Perspective { field_of_view, near, far } => {
                let angle = field_of_view.value();
                let near = near.value();
                let far = far.value();
                let fits = angle > 0.0 && angle < std::f32::consts::PI;
                ensure!(fits, Argument, "field_of_view is {angle} rad; it must be above 0 and below half a turn");
                ensure!(
                    near > 0.0 && far > near,
                    Argument,
                    "near is {near} and far is {far}; they need 0 < near < far"
                );
                let focal = 1.0 / libm::tanf(angle / 2.0);
                let ratio = near / (far - near);
                let depth = [vec4(0.0, 0.0, ratio, -1.0), vec4(0.0, 0.0, near * (1.0 + ratio), 0.0)];
                Mat4::from_cols(vec4(focal / aspect, 0.0, 0.0, 0.0), vec4(0.0, focal, 0.0, 0.0), depth[0], depth[1])
            }
            Self::Orthographic { left, right, top, bottom, near, far } => {
                ensure!(
                    far > near,
                    Argument,
                    "near is {} and far is {}; far must be greater",
                    near.value(),
                    far.value()
                );
                let low = vec3(left.value(), bottom.value(), -far.value());
                let size = vec3(right.value(), top.value(), -near.value()) - low;
                let to_unit_cube = Mat4::from_scale(size.recip()) * Mat4::from_translation(-low);
                Mat4::from_translation(vec3(-1.0, -1.0, 0.0)) * Mat4::from_scale(vec3(2.0, 2.0, 1.0)) * to_unit_cube
            }
        };
        ensure!(matrix.is_finite(), Argument, "the camera's view has no finite, non-zero size: {self:?}");
        Ok(matrix)
    }
}

/// A projection with a place in the world. It looks along its own -z, with its +y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// How it flattens what it sees.
    pub projection: Projection,
    /// From the camera's space to the world.
    pub matrix: Mat4,
}

impl Camera {
    /// A camera placed by `matrix`.
    pub fn new(projection: Projection, matrix: Mat4) -> Self {
        Self { projection, matrix }
    }

    /// A perspective camera at the origin.
    pub fn perspective(field_of_view: Angle, near: Length, far: Length) -> Self {
        Self::new(Projection::Perspective { field_of_view, near, far }, Mat4::IDENTITY)
    }

    /// An orthographic camera at the origin.
    pub fn orthographic(left: Length, right: Length, top: Length, bottom: Length, near: Length, far: Length) -> Self {
        Self::new(Projection::Orthographic { left, right, top, bottom, near, far }, Mat4::IDENTITY)
    }

    /// The camera, moved to `eye` and turned toward `target` with y up.
    pub fn looking_at(self, eye: Vec3, target: Vec3) -> Self {
        Self { matrix: looking_at(eye, target), ..self }
    }

    /// Where it is.
    pub fn position(&self) -> Vec3 {
        self.matrix.w_axis.truncate()
    }

    /// From the world to clip space; see [`Projection::matrix`].
    pub fn view_projection(&self, aspect: f32) -> Result<Mat4> {
        let view = self.matrix.as_dmat4().inverse().as_mat4();
        ensure!(view.is_finite(), Argument, "the camera's matrix has no inverse: {}", self.matrix);
        Ok(self.projection.matrix(aspect)? * view)
    }

    /// The ray from the near plane through the middle of a pixel, in a picture of `size`. (0, 0) is the top left.
    pub fn ray(&self, pixel: [u32; 2], size: [u32; 2]) -> Result<Ray> {
        let [pixel, size] = [pixel, size].map(|pair| Vec2::from(pair.map(|value| value as f32)));
        let on_screen = (pixel + 0.5) / size * 2.0 - 1.0;
        let unproject = self.projection.matrix(size.x / size.y)?.as_dmat4().inverse();
        let near = unproject.project_point3(vec3(on_screen.x, -on_screen.y, 1.0).as_dvec3()).as_vec3();
        let along = if matches!(self.projection, Projection::Perspective { .. }) { near } else { Vec3::NEG_Z };
        let ray = Ray::new(near, along).transformed(&self.matrix);
        Ok(Ray::new(ray.origin, ray.direction.normalize_or_zero()))
    }
}

pub(super) fn looking_at(eye: Vec3, target: Vec3) -> Mat4 {
    // In f64, so that the squared length of a very short or very long offset is not 0 or infinite.
    let back = (eye - target).as_dvec3().try_normalize().map_or(Vec3::Z, |back| back.as_vec3());
    let right = Vec3::Y.cross(back).try_normalize().unwrap_or(Vec3::X);
    Mat4::from_cols(right.extend(0.0), back.cross(right).extend(0.0), back.extend(0.0), eye.extend(1.0))
}
