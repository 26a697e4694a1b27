//! Trimming a triangle that is far larger than the box, in f64, to a polygon that f32 can cut.
//!
//! This is a rasterizer's guard band. An edge between two near corners lies inside the band and stays as it is, so it
//! is cut where a small neighbour cuts it.

use glam::{DVec3, Vec3};

use super::frame::Frame;
use super::place::NEAR;
use super::point::{Face, POSITION, Point, UV};

/// A convex polygon has at most 15 corners after the band's faces and the box's.
pub(super) const MAX_CORNERS: usize = 16;

const BAND: f64 = NEAR as f64 + 1.0;

#[derive(Clone, Copy)]
struct Exact {
    values: [f64; 12],
    /// Which of the triangle's corners it is, if any.
    side: Option<u8>,
}

/// Writes the polygon's corners, and returns how many they are. `positions` are those that the box cuts.
#[inline(never)]
pub(super) fn trim(
    frame: &Frame,
    positions: [[f32; 3]; 3],
    corners: [&Point; 3],
    trimmed: &mut [Point; MAX_CORNERS],
) -> usize {
    let mut polygons = [[Exact { values: [0.0; 12], side: None }; 10]; 2];
    let [mut polygon, mut next] = polygons.each_mut();
    for (side, exact) in polygon[..3].iter_mut().enumerate() {
        let position = Vec3::from(positions[side]).as_dvec3();
        let in_box = frame.to_box.transform_point3(position) / frame.size + 0.5;
        if !in_box.is_finite() {
            return 0;
        }
        *exact = Exact { values: corners[side].0.map(f64::from), side: Some(side as u8) };
        in_box.write_to_slice(&mut exact.values[UV..]);
        if let Some(to_world) = &frame.to_world {
            DVec3::write_to_slice(to_world.exact.transform_point3(position), &mut exact.values[POSITION..]);
        }
    }
    let mut len = 3;
    for face in Face::ALL {
        if polygon[..len].iter().any(|corner| height(face, corner) > 0.0) {
            len = cut(&polygon[..len], face, next);
            std::mem::swap(&mut polygon, &mut next);
        }
    }
    for (point, exact) in trimmed.iter_mut().zip(&polygon[..len]) {
        *point = match exact.side {
            Some(side) => *corners[usize::from(side)],
            None => Point(exact.values.map(|value| if value.is_nan() { f32::NAN } else { value as f32 })),
        };
    }
    len
}

fn height(face: Face, corner: &Exact) -> f64 {
    corner.values[face.coordinate] * f64::from(face.outward) - BAND
}

fn cut(polygon: &[Exact], face: Face, kept: &mut [Exact]) -> usize {
    let mut len = 0;
    let mut keep = |corner: Exact| {
        if let Some(place) = kept.get_mut(len) {
            *place = corner;
            len += 1;
        }
    };
    for (at, from) in polygon.iter().enumerate() {
        let to = polygon.get(at + 1).unwrap_or(&polygon[0]);
        match [from, to].map(|end| height(face, end) > 0.0) {
            [false, false] => keep(*from),
            [false, true] => {
                keep(*from);
                keep(crossing(from, to, face));
            }
            [true, false] => keep(crossing(to, from, face)),
            [true, true] => {}
        }
    }
    len
}

fn crossing(inside: &Exact, outside: &Exact, face: Face) -> Exact {
    let share = height(face, inside) / (height(face, inside) - height(face, outside));
    let mut values = std::array::from_fn(|at| inside.values[at] + (outside.values[at] - inside.values[at]) * share);
    values[face.coordinate] = BAND * f64::from(face.outward);
    Exact { values, side: None }
}
