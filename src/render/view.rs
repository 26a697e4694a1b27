//! A camera and the lights, as the shaders read them.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4, vec2};

use super::gpu::Row;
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

/// One unit of polygon offset: a share of the distance in perspective, and otherwise of the depth range.
const PERSPECTIVE_DEPTH_UNIT: f32 = 1.0 / (1 << 17) as f32;
const ORTHOGRAPHIC_DEPTH_UNIT: f32 = 1.0 / (1 << 23) as f32;

/// `View` of bindings.wgsl. Positions are measured from the eye.
pub(super) struct ViewBlock {
    pub eye: Vec3,
    pub back: Vec3,
    pub frustum: Frustum,
    /// Whether the picture is a mirror image, which swaps the triangles' sides.
    pub is_mirrored: bool,
    to_clip: Mat4,
    axes: [Vec4; 3],
    depth_unit: Vec2,
    lighting: Lighting,
}

#[derive(Default)]
struct Lighting {
    ambient: Vec3,
    environment: Vec3,
    to_environment: Mat3,
    lights: Vec<[Vec4; 4]>,
    /// The number of the light that casts a shadow.
    caster: Option<usize>,
    to_shadow: Mat4,
    shadow_texel: f32,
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
        let width = width / adjust.x_axis.x;
        let height = height / adjust.y_axis.y;
        let [right, up, back] = [0, 1, 2].map(|axis| camera.matrix.col(axis).truncate().normalize_or_zero());
        let is_orthographic = matches!(camera.projection, Projection::Orthographic { .. });
        let reversed_unit = match is_orthographic {
            true => vec2(0.0, ORTHOGRAPHIC_DEPTH_UNIT),
            false => vec2(1.0, camera.projection.matrix(1.0)?.z_axis.z) * PERSPECTIVE_DEPTH_UNIT,
        };
        let is_reversed = adjust.z_axis.z > 0.0;
        Ok(Self {
            eye: camera.position(),
            back,
            frustum: Frustum::new(&to_clip),
            is_mirrored,
            to_clip,
            axes: [right.extend(width), up.extend(height), back.extend(is_orthographic.into())],
            depth_unit: if is_reversed { reversed_unit } else { vec2(reversed_unit.x, -reversed_unit.element_sum()) },
            lighting: Lighting::default(),
        })
    }

    /// A world matrix, measured from the eye.
    #[inline]
    pub fn relative(&self, world: Mat4) -> Mat4 {
        Mat4 { w_axis: world.w_axis - self.eye.extend(0.0), ..world }
    }

    pub fn without_lights(&self) -> Self {
        Self { lighting: Lighting::default(), ..*self }
    }

    /// Makes it the view that draws a shadow map.
    pub fn look_through(&mut self, to_clip: Mat4) {
        (self.to_clip, self.depth_unit) = (to_clip, Vec2::ZERO);
    }

    pub fn has_environment(&self) -> bool {
        self.lighting.environment != Vec3::ZERO
    }

    /// The turn after which the light that casts a shadow, if there is one, shines along -z.
    pub fn shadow_light_space(&self) -> Option<Mat4> {
        let back = -self.lighting.lights[self.lighting.caster?][1].truncate().try_normalize()?;
        let right = Vec3::Y.cross(back).try_normalize().unwrap_or(Vec3::X);
        Some(Mat4::from_mat3(Mat3::from_cols(right, back.cross(right), back).transpose()))
    }

    pub fn set_shadow(&mut self, to_shadow: Mat4, texel: f32) {
        (self.lighting.to_shadow, self.lighting.shadow_texel) = (to_shadow, texel);
    }

    /// `placed` is the light's world matrix, measured from the eye.
    pub fn add_light(&mut self, light: &Light, placed: &Mat4) {
        let radiance = Vec3::from(light.color) * light.intensity;
        let lighting = &mut self.lighting;
        // The cone's factor is the cosine from its axis, times a scale, plus a bias.
        let (scale, bias) = match light.kind {
            LightKind::Ambient => return lighting.ambient += radiance,
            LightKind::Environment => {
                let [x, y, z] = [0, 1, 2].map(|axis| placed.col(axis).truncate().normalize_or_zero());
                lighting.to_environment = Mat3::from_cols(x, y, z).transpose();
                return lighting.environment += radiance;
            }
            LightKind::Directional | LightKind::Point => (0.0, 1.0),
            LightKind::Spot { inner, outer } => {
                let [inner, outer] = [inner, outer].map(|angle| libm::cosf(angle.value()));
                let scale = 1.0 / (inner - outer).max(1e-6);
                (scale, -outer * scale)
            }
        };
        let falloff = light.falloff;
        let is_directional = light.kind == LightKind::Directional;
        let range = falloff.range.filter(|_| !is_directional).map_or(f32::INFINITY, |range| range.value());
        if is_directional && light.casts_shadow {
            lighting.caster.get_or_insert(lighting.lights.len());
        }
        lighting.lights.push([
            placed.w_axis.truncate().extend(range),
            (-placed.z_axis.truncate().normalize_or_zero()).extend(is_directional.into()),
            radiance.extend(scale),
            Vec4::new(falloff.constant, falloff.linear, falloff.quadratic, bias),
        ]);
    }

    /// Their rows of the table.
    pub fn lights(&self) -> &[Row] {
        bytemuck::cast_slice(&self.lighting.lights)
    }

    /// For a table in which the lights start at this row, and the objects follow them.
    pub fn uniforms(&self, first_light: usize) -> Vec<Row> {
        let it = &self.lighting;
        let mut floats = Vec::from_iter([self.to_clip, it.to_shadow].iter().flat_map(|it| (0..4).map(|at| it.col(at))));
        floats.extend(self.axes);
        floats.extend([it.ambient.extend(it.shadow_texel), it.environment.extend(0.0)]);
        floats.extend((0..3).map(|at| it.to_environment.col(at).extend(0.0)));
        let [along_z, along_w] = self.depth_unit.to_array().map(f32::to_bits);
        let caster = it.caster.unwrap_or(0);
        let mut rows = Vec::from_iter(floats.into_iter().map(bytemuck::cast::<Vec4, Row>));
        rows.push([along_z, along_w, caster as u32, it.lights.len() as u32]);
        rows.push([first_light as u32, (first_light + self.lights().len()) as u32, 0, 0]);
        rows
    }
}
