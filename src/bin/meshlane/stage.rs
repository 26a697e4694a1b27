//! Setting a file's model up to be looked at: what `render`, `view` and `demo` share.

use std::path::Path;

use meshlane::glam::{DVec3, Vec3, vec3};
use meshlane::io::{FileFormat, Model, Player};
use meshlane::math::{BoundingBox, Side};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Node, NodeId, Scene, Shading, ToneMapping};
use meshlane::units::{Angle, degrees};
use meshlane::{Context, Error, ErrorKind, Result};

/// From the front, a little from the right and from above.
pub const DIRECTION: Vec3 = vec3(-0.55, -0.45, -1.0);

pub fn field_of_view() -> Angle {
    degrees(30.0)
}

/// `1280x720`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let parsed = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    parsed.ok_or_else(|| format!("{text:?} is not a size in pixels, such as 1280x720"))
}

/// Refuses, before any work is done, a name that would not say what the file holds.
pub fn check_png(path: &Path) -> Result<()> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Unsupported, "a picture's name must end in .png").within(path.display()))
}

/// Brings a model that lies too far out for an f32 camera to the origin, and returns what was added to its coordinates.
pub fn bring_near(model: &mut Model) -> Result<DVec3> {
    let is_far = model.placed_parts().iter().any(|(_, matrix)| matrix.w_axis.abs().max_element() > 8192.0);
    if is_far { model.center() } else { Ok(DVec3::ZERO) }
}

/// A model's scene, with a background, and what animates it.
pub fn scene_of(model: &Model) -> Result<(Scene, Player)> {
    let (mut scene, player, warnings) = model.to_animated_scene()?;
    crate::report::warn(&[model.warnings(), &warnings].concat());
    // Only glTF says which sides to draw. In other formats an open or reversed surface should still show.
    let states_sides = matches!(model.format(), Some(FileFormat::Gltf | FileFormat::Glb));
    for material in scene.nodes_mut().filter_map(|node| node.mesh.as_mut()).flat_map(|mesh| mesh.materials.iter_mut()) {
        material.side = if states_sides { material.side } else { Side::Both };
        (material.point_size, material.point_attenuation) = (3.0, false);
    }
    scene.background = Some(Color::hex(0x2b303b));
    Ok((scene, player))
}

/// The box around a scene, which must not be empty.
pub fn bounds(scene: &Scene) -> Result<BoundingBox> {
    let bounds = scene.bounds(&Context::new())?;
    if bounds.is_empty() { Err(Error::new(ErrorKind::Missing, "there is nothing to draw")) } else { Ok(bounds) }
}

pub fn warn_of_skipped_devices(renderer: &Renderer) {
    for reason in renderer.skipped_devices() {
        eprintln!("warning: drawing on {}, since a better device is unsuitable: {reason}", renderer.device_name());
    }
}

/// Adds lights under one node, which is meant to take the camera's matrix. Physically based materials get the studio,
/// a light that casts a shadow, and tone mapping. A scene without them gets key, fill and rim lights.
pub fn add_lights(scene: &mut Scene, camera: &Camera) -> Result<NodeId> {
    let mut materials =
        scene.meshes().filter(|(placed, _)| placed.visible).flat_map(|(_, mesh)| mesh.materials.as_slice());
    let is_physical = materials.any(|material| material.shading == Shading::MetallicRoughness);
    drop(materials);
    if is_physical {
        scene.tone_mapping = ToneMapping::Neutral;
        let rig = scene.add(Node::from(Light::environment(Color::WHITE, 0.7)).with_matrix(camera.matrix));
        let key = Node::from(Light::directional(Color::WHITE, 0.55).with_shadow());
        return scene.add_child(rig, key.looking_at(vec3(-0.5, 0.7, 0.8), Vec3::ZERO)).map(|_| rig);
    }
    let rig = scene.add(Node::from(Light::ambient(Color::WHITE, 0.1)).with_matrix(camera.matrix));
    let lights = [
        (0xfff6e8, 0.72, vec3(-0.5, 0.7, 0.8)),
        (0xdde8ff, 0.2, vec3(0.9, -0.1, 0.5)),
        (0xffffff, 0.25, vec3(0.4, 0.6, -0.8)),
    ];
    for (color, intensity, from) in lights {
        scene.add_child(
            rig,
            Node::from(Light::directional(Color::hex(color), intensity)).looking_at(from, Vec3::ZERO),
        )?;
    }
    Ok(rig)
}
