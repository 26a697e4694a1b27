//! The demo's images.

use std::f32::consts::{PI, TAU};

use meshlane::Result;
use meshlane::glam::{Vec2, Vec3, Vec4, vec2};
use meshlane::scene::{Image, Texture};

/// A square texture from its stored components, 0 to 1, at each uv.
fn painted(side: u32, texel: impl Fn(Vec2) -> Vec4) -> Result<Texture> {
    let uv = |x: u32, y: u32| vec2(x as f32 + 0.5, (side - y) as f32 - 0.5) / side as f32;
    let image = Image::from_fn(side, side, |x, y| texel(uv(x, y)).to_array().map(|it| (it * 255.0).round() as u8));
    image.map(Texture::new)
}

/// 1 well inside an edge and 0 well outside it.
fn coverage(distance_inside: f32, softness: f32) -> f32 {
    (distance_inside / softness + 0.5).clamp(0.0, 1.0)
}

/// A normal map of twisted flutes, between rings at the foot and the neck.
pub fn flutes() -> Result<Texture> {
    let height = |Vec2 { x: u, y: v }: Vec2| {
        let fluted = coverage(v - 0.09, 0.02) * coverage(0.68 - v, 0.02);
        let ringed = coverage(0.08 - v, 0.01) + coverage(v - 0.69, 0.01) * coverage(0.78 - v, 0.01);
        fluted * 0.0075 * (PI * (u * 24.0 + v * 7.0)).sin().abs() + ringed * 0.0025 * (TAU * v * 34.0).sin()
    };
    painted(512, |uv| {
        let slope = |step: Vec2| (height(uv + step) - height(uv - step)) / (2.0 * step.length());
        let normal = Vec3::new(-slope(Vec2::X / 512.0), -slope(Vec2::Y / 512.0), 1.0).normalize();
        (normal * 0.5 + 0.5).extend(1.0)
    })
}

/// A round label with a fan of six triangles.
pub fn emblem() -> Result<Texture> {
    const EDGE: f32 = 0.015;
    let paper = Vec3::new(0.97, 0.95, 0.88);
    let ink = Vec3::new(0.1, 0.13, 0.2);
    painted(256, |uv| {
        let at = uv * 2.0 - 1.0;
        let ring = coverage(0.03 - (at.length() - 0.82).abs(), EDGE);
        let across = [0.0, 1.0, 2.0].map(|third| at.dot(Vec2::from_angle(third * PI / 3.0)).abs());
        let outside = across.into_iter().fold(0.0, f32::max) - 0.52;
        let to_spoke = across.into_iter().fold(1.0, f32::min);
        let fan = coverage(0.035 - outside, EDGE) * coverage(0.035 - to_spoke.min(-outside), EDGE);
        paper.lerp(ink, ring + fan).extend(coverage(0.96 - at.length(), EDGE))
    })
}

/// A soft dark spot.
pub fn shadow() -> Result<Texture> {
    painted(64, |uv| Vec3::ZERO.extend(0.92 * (1.0 - (uv * 2.0 - 1.0).length_squared()).max(0.0).powi(2)))
}
