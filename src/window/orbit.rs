//! A camera that circles a point.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3, vec3};

use super::{Button, Event};
use crate::scene::{Camera, Projection};
use crate::units::{Angle, Length, meters, radians};

/// Short of straight up and down, where the picture would have no top.
const MAX_ELEVATION: f32 = FRAC_PI_2 - 0.01;
const ZOOM_OF_A_NOTCH: f32 = 0.88;
/// How far zooming may go from where it began, either way.
const MAX_ZOOM: f32 = 1e6;

/// Orbit controls, with y up: the left button turns, the others (or shift and the left) pan, and the wheel zooms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    projection: Projection,
    target: Vec3,
    azimuth: f32,
    elevation: f32,
    first_distance: f32,
    scale: f32,
}

impl Orbit {
    /// Starts where a camera is, turned toward `target`.
    pub fn new(camera: Camera, target: Vec3) -> Self {
        let away = (camera.position() - target).as_dvec3();
        let elevation = (away.y.atan2(away.x.hypot(away.z)) as f32).clamp(-MAX_ELEVATION, MAX_ELEVATION);
        let azimuth = away.x.atan2(away.z) as f32;
        let first_distance = away.length() as f32;
        Self { projection: camera.projection, target, azimuth, elevation, first_distance, scale: 1.0 }
    }

    /// The point in the middle of the picture.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// From the camera to the target.
    pub fn distance(&self) -> Length {
        let moves = matches!(self.projection, Projection::Perspective { .. });
        meters(if moves { self.first_distance * self.scale } else { self.first_distance })
    }

    /// The camera as it now is. Zooming in brings a perspective camera's near plane in too.
    pub fn camera(&self) -> Camera {
        let mut projection = self.projection;
        match &mut projection {
            Projection::Perspective { near, .. } => *near = near.scaled(self.scale.min(1.0)),
            Projection::Orthographic { left, right, top, bottom, .. } => {
                [left, right, top, bottom].into_iter().for_each(|edge| *edge = edge.scaled(self.scale));
            }
        }
        let (sin, cos) = self.azimuth.sin_cos();
        let (rise, level) = self.elevation.sin_cos();
        let back = vec3(sin * level, rise, cos * level);
        let mut camera = Camera::new(projection, glam::Mat4::IDENTITY).looking_at(back, Vec3::ZERO);
        camera.matrix.w_axis = (self.target + back * self.distance().value()).extend(1.0);
        camera
    }

    /// Moves the camera around the target, to its right and up.
    pub fn rotate(&mut self, right: Angle, up: Angle) {
        self.azimuth = (self.azimuth + right.value()) % TAU;
        self.elevation = (self.elevation + up.value()).clamp(-MAX_ELEVATION, MAX_ELEVATION);
    }

    /// Multiplies how much of the world is in view: below 1 is closer.
    pub fn zoom(&mut self, factor: f32) {
        self.scale = (self.scale * factor).clamp(1.0 / MAX_ZOOM, MAX_ZOOM);
    }

    /// Slides the target over a screen of `size` by this many pixels, right and down.
    pub fn pan(&mut self, pixels: Vec2, size: [u32; 2]) {
        let camera = self.camera();
        let size = glam::UVec2::from(size).as_vec2().max(Vec2::ONE);
        let in_a_pixel = match camera.projection {
            Projection::Perspective { field_of_view, .. } => {
                Vec2::splat(2.0 * self.distance().value() * (field_of_view.value() / 2.0).tan() / size.y)
            }
            Projection::Orthographic { left, right, top, bottom, .. } => {
                Vec2::new((right - left).value(), (top - bottom).value()) / size
            }
        };
        let moved = pixels * in_a_pixel;
        self.target += camera.matrix.transform_vector3(vec3(-moved.x, moved.y, 0.0));
    }

    /// Follows a drag or the wheel on a screen of `size`, and returns whether the event was one of those.
    pub fn handle(&mut self, event: &Event, size: [u32; 2]) -> bool {
        match *event {
            Event::Drag { button: Button::Left, delta, modifiers } if !modifiers.shift => {
                let turn = delta * TAU / size[1].max(1) as f32;
                self.rotate(radians(-turn.x), radians(turn.y));
            }
            Event::Drag { delta, .. } => self.pan(delta, size),
            Event::Scroll(notches) => self.zoom(ZOOM_OF_A_NOTCH.powf(notches)),
            _ => return false,
        }
        true
    }
}
