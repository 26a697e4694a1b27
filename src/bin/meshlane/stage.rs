//! Setting a file's model up to be looked at: what `render`, `view` and `demo` share.

use std::path::Path;

use meshlane::glam::{Vec3, vec3};
use meshlane::io::{FileFormat, Model};
use meshlane::math::{BoundingBox, Side};
use meshlane::scene::{Camera, Color, Light, Node, NodeId, Scene};
use meshlane::units::degrees;
use meshlane::{Context, Error, ErrorKind, Result};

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
    Err(Error::new(ErrorKind::Unsupported, format!("{}: a picture's name must end in .png", path.display())))
}

/// A file's scene, with a background, and the box around it.
pub fn load(path: &Path) -> Result<(Scene, BoundingBox)> {
    let model = Model::read(path)?;
    let (mut scene, warnings) = model.to_scene().map_err(|error| error.within(path.display()))?;
    crate::report::warn(&[model.warnings(), &warnings].concat());
    // Only glTF says which sides to draw. In other formats an open or reversed surface should still show.
    let states_sides = matches!(model.format(), Some(FileFormat::Gltf | FileFormat::Glb));
    for material in scene.nodes_mut().filter_map(|node| node.mesh.as_mut()).flat_map(|mesh| mesh.materials.iter_mut()) {
        material.side = if states_sides { material.side } else { Side::Both };
        (material.point_size, material.point_attenuation) = (3.0, false);
    }
    scene.background = Some(Color::hex(0x2b303b));
    let bounds = scene.bounds(&Context::new()).map_err(|error| error.within(path.display()))?;
    if bounds.is_empty() {
        return Err(Error::new(ErrorKind::Missing, format!("{}: there is nothing to draw", path.display())));
    }
    Ok((scene, bounds))
}

/// A camera that shows all of a box from the front, a little from the right and from above.
pub fn camera(bounds: &BoundingBox, [width, height]: [u32; 2]) -> Result<Camera> {
    Camera::framing(bounds, vec3(-0.55, -0.45, -1.0), degrees(30.0), width as f32 / height as f32)
}

/// Adds key, fill and rim lights under one node, which is meant to take the camera's matrix.
pub fn add_lights(scene: &mut Scene, camera: &Camera) -> Result<NodeId> {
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
