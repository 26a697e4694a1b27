//! Placing a camera so that a model's vertices fill the picture.

use meshlane::geometry::POSITION;
use meshlane::glam::{Mat4, Vec2, Vec3, vec2};
use meshlane::math::BoundingBox;
use meshlane::scene::{Camera, Scene};
use meshlane::units::meters;
use meshlane::{Context, Error, ErrorKind, Result};

use crate::stage;

/// How much of the picture's width or height the model takes.
const FILL: f32 = 0.94;

/// Visits every vertex that is drawn, or for an instanced mesh the corners of its box, after `from_world`.
fn each_point(scene: &Scene, from_world: &Mat4, mut visit: impl FnMut(Vec3)) -> Result<()> {
    for (placed, mesh) in scene.meshes().filter(|(placed, _)| placed.visible) {
        let matrix = *from_world * placed.world;
        if mesh.geometry.is_instanced() {
            let mut alone = Scene::new();
            alone.add(mesh.clone());
            let BoundingBox { min, max } = alone.bounds(&Context::new())?;
            let corner = |bits: u32| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), max, min);
            (0..8).for_each(|bits| visit(matrix.transform_point3(corner(bits))));
        } else if let Some(position) = mesh.posed(&mut Context::new())?.attribute(POSITION) {
            let view = position.view();
            let index = mesh.geometry.index();
            let mut is_drawn = vec![index.is_none(); position.len()];
            for vertex in index.iter().flat_map(|index| index.as_slice().iter()) {
                is_drawn.get_mut(vertex as usize).into_iter().for_each(|is_drawn| *is_drawn = true);
            }
            let drawn = (0..position.len()).filter(|&at| is_drawn[at]);
            drawn.for_each(|at| visit(matrix.transform_point3(view.stream().vec3(at))));
        }
    }
    Ok(())
}

/// The box around what is drawn, which leaves out the vertices that no triangle uses.
pub fn drawn_bounds(scene: &Scene) -> Result<BoundingBox> {
    let mut bounds = BoundingBox::EMPTY;
    each_point(scene, &Mat4::IDENTITY, |point| {
        if point.is_finite() {
            (bounds.min, bounds.max) = (bounds.min.min(point), bounds.max.max(point));
        }
    })?;
    if bounds.is_empty() { stage::bounds(scene) } else { Ok(bounds) }
}

/// Without `eye`, it comes as near as shows the whole model. Without `target` either, it also centres the model.
pub fn camera(
    scene: &Scene,
    bounds: &BoundingBox,
    [width, height]: [u32; 2],
    eye: Option<Vec3>,
    target: Option<Vec3>,
) -> Result<Camera> {
    let aspect = width as f32 / height as f32;
    let middle = target.unwrap_or(bounds.center());
    let loose = Camera::framing(bounds, stage::DIRECTION, stage::field_of_view(), aspect)?;
    let placed = |matrix, distance: f32| {
        let near = distance.min(loose.position().distance(bounds.center())) * 0.002;
        Camera::new(Camera::perspective(stage::field_of_view(), meters(near), meters(f32::INFINITY)).projection, matrix)
    };
    if let Some(eye) = eye {
        if eye == middle {
            return Err(Error::new(ErrorKind::Argument, format!("--eye is {eye}, the very point that it looks at")));
        }
        return Ok(placed(loose.looking_at(eye, middle).matrix, eye.distance(middle)));
    }

    // Each edge of the view is a plane, which is slid up to the last point that it meets.
    let at_middle = Mat4 { w_axis: middle.extend(1.0), ..loose.matrix };
    let slope = vec2(aspect, 1.0) * (stage::field_of_view().value() / 2.0).tan() * FILL;
    let mut high = Vec2::NEG_INFINITY;
    let mut low = Vec2::NEG_INFINITY;
    let mut nearest = f32::NEG_INFINITY;
    each_point(scene, &at_middle.inverse(), |point| {
        if point.is_finite() {
            let widening = slope * point.z;
            (high, low) = (high.max(widening + point.truncate()), low.max(widening - point.truncate()));
            nearest = nearest.max(point.z);
        }
    })?;
    let shift = if target.is_some() { Vec2::ZERO } else { (high - low) / 2.0 };
    let distance = ((high - shift).max(low + shift) / slope).max_element();
    let distance = distance.max(nearest + bounds.size().length() * 0.05);
    // A single point has no size to go by, and squares of huge sizes overflow.
    if bounds.size() == Vec3::ZERO || !distance.is_normal() {
        return Ok(loose);
    }
    Ok(placed(at_middle * Mat4::from_translation(shift.extend(distance)), distance.abs()))
}
