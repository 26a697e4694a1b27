//! Lights.

use super::Color;
use crate::units::{Angle, Length, degrees};

/// How a point or spot light fades: at `d` metres it is divided by `constant + linear * d + quadratic * d * d`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Falloff {
    /// 1 by default.
    pub constant: f32,
    /// 0.01 by default.
    pub linear: f32,
    /// 0.0001 by default.
    pub quadratic: f32,
    /// Nothing farther than this is lit.
    pub range: Option<Length>,
}

impl Falloff {
    /// A falloff with no end.
    pub const fn new(constant: f32, linear: f32, quadratic: f32) -> Self {
        Self { constant, linear, quadratic, range: None }
    }
}

impl Default for Falloff {
    fn default() -> Self {
        Self::new(1.0, 0.01, 0.0001)
    }
}

/// Where a light comes from. Its node gives it a place and a direction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// From everywhere.
    Ambient,
    /// From far away, along the node's -z.
    Directional,
    /// From the node, in every direction.
    Point,
    /// From the node, in a cone about its -z.
    Spot {
        /// From the axis to where the light starts to fade.
        inner: Angle,
        /// From the axis to where it ends.
        outer: Angle,
    },
    /// From all around: a built-in studio with a bright ceiling and three soft lamps, which turns with the node. Metal
    /// needs it to have something to reflect. Several add up, turned as the last one is.
    Environment,
}

/// How light that is too bright for the screen is shown. It does not change unlit materials or the background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// It is clipped.
    #[default]
    None,
    /// Khronos PBR Neutral: base colours stay true, and highlights roll off toward white.
    Neutral,
}

/// A source of light, which gives `color` times `intensity`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Where it comes from.
    pub kind: LightKind,
    /// Its colour.
    pub color: Color,
    /// At 1, a white surface that faces it takes its colour.
    pub intensity: f32,
    /// How a point or spot light fades with distance.
    pub falloff: Falloff,
    /// Whether opaque triangles block it. Only a scene's first directional light with this set casts a shadow.
    pub casts_shadow: bool,
}

impl Light {
    /// A light with the default falloff.
    pub fn new(kind: LightKind, color: Color, intensity: f32) -> Self {
        Self { kind, color, intensity, falloff: Falloff::default(), casts_shadow: false }
    }

    /// Light from everywhere.
    pub fn ambient(color: Color, intensity: f32) -> Self {
        Self::new(LightKind::Ambient, color, intensity)
    }

    /// The built-in studio. An intensity of 1 lights a model well by itself.
    pub fn environment(color: Color, intensity: f32) -> Self {
        Self::new(LightKind::Environment, color, intensity)
    }

    /// The light, casting a shadow if it is directional.
    pub fn with_shadow(self) -> Self {
        Self { casts_shadow: true, ..self }
    }

    /// Light along its node's -z.
    pub fn directional(color: Color, intensity: f32) -> Self {
        Self::new(LightKind::Directional, color, intensity)
    }

    /// Light from its node's origin.
    pub fn point(color: Color, intensity: f32) -> Self {
        Self::new(LightKind::Point, color, intensity)
    }

    /// A cone about its node's -z, full out to 45° from the axis and gone at 49.5°.
    pub fn spot(color: Color, intensity: f32) -> Self {
        Self::new(LightKind::Spot { inner: degrees(45.0), outer: degrees(49.5) }, color, intensity)
    }
}
