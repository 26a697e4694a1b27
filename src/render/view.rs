//! A camera and the lights, as the shaders read them.

use glam::{Mat4, Vec3, Vec4};

use crate::Result;
use crate::error::ensure;
use crate::math::Frustum;
use crate::scene::{Camera, Light, LightKind, Projection, Scene};

/// A scene, and where it is seen from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct View<'a> {
    /// What is drawn.
    pub scene: &'a Scene,
    /// Where it is seen from.
    pub camera: Camera,
}

impl<'a> View<'a> {
    /// A scene through a camera.
    pub fn new(scene: &'a Scene, camera: &Camera) -> Self {
        Self { scene, camera: *camera }
    }
}

/// `View` of bindings.wgsl. Positions are measured from the eye.
pub(super) struct ViewBlock {
    pub eye: Vec3,
    pub back: Vec3,
    pub frustum: Frustum,
    /// Whether the picture is a mirror image, which swaps the triangles' sides.
    pub is_mirrored: bool,
    head: [Vec4; 7],
    ambient: Vec3,
    lights: Vec<[Vec4; 4]>,
}

impl ViewBlock {
    /// `adjust` applies after the projection.
    pub fn new(camera: &Camera, size: [u32; 2], adjust: Mat4) -> Result<Self> {
        let [width, height] = size.map(|side| side as f32);
        ensure!(camera.matrix.is_finite(), Argument, "the camera's matrix is not finite: {}", camera.matrix);
        let turned = Camera { matrix: Mat4 { w_axis: Vec4::W, ..camera.matrix }, ..*camera };
        let to_clip = turned.view_projection(width / height)?;
        let is_mirrored = to_clip.as_dmat4().determinant() < 0.0;
        let to_clip = adjust * to_clip;
        // How many pixels span clip space, for quads that are sized in them.
        let (width, height) = (width / adjust.x_axis.x, height / adjust.y_axis.y);
        let [right, up, back] = [0, 1, 2].map(|axis| camera.matrix.col(axis).truncate().normalize_or_zero());
        let is_orthographic = f32::from(matches!(camera.projection, Projection::Orthographic { .. }));
        let [x, y, z, w] = [0, 1, 2, 3].map(|column| to_clip.col(column));
        Ok(Self {
            eye: camera.position(),
            back,
            frustum: Frustum::new(&to_clip),
            is_mirrored,
            head: [x, y, z, w, right.extend(width), up.extend(height), back.extend(is_orthographic)],
            ambient: Vec3::ZERO,
            lights: Vec::new(),
        })
    }

    /// `placed` is the light's world matrix, measured from the eye.
    pub fn add_light(&mut self, light: &Light, placed: &Mat4) {
        let radiance = Vec3::from(light.color) * light.intensity;
        // The cone's factor is the cosine from its axis, times a scale, plus a bias.
        let (scale, bias) = match light.kind {
            LightKind::Ambient => return self.ambient += radiance,
            LightKind::Directional | LightKind::Point => (0.0, 1.0),
            LightKind::Spot { inner, outer } => {
                let [inner, outer] = [inner, outer].map(|angle| libm::cosf(angle.value()));
                let scale = 1.0 / (inner - outer).max(1e-6);
                (scale, -outer * scale)
            }
        };
        let (falloff, is_directional) = (light.falloff, light.kind == LightKind::Directional);
        let range = falloff.range.filter(|_| !is_directional).map_or(f32::INFINITY, |range| range.value());
        self.lights.push([
            placed.w_axis.truncate().extend(range),
            (-placed.z_axis.truncate().normalize_or_zero()).extend(is_directional.into()),
            radiance.extend(scale),
            Vec4::new(falloff.constant, falloff.linear, falloff.quadratic, bias),
        ]);
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (ambient, count) = (self.ambient.to_array(), (self.lights.len() as u32).to_ne_bytes());
        // The array of lights cannot be empty.
        let lights = if self.lights.is_empty() { &[[Vec4::ZERO; 4]][..] } else { &self.lights };
        [bytemuck::bytes_of(&self.head), bytemuck::bytes_of(&ambient), &count, bytemuck::cast_slice(lights)].concat()
    }
}
