//! `meshlane render`.

use std::path::PathBuf;

use meshlane::buffer::Attribute;
use meshlane::geometry::OFFSET;
use meshlane::glam::{Mat4, Vec3, vec3};
use meshlane::math::BoundingBox;
use meshlane::render::Renderer;
use meshlane::scene::{Node, Scene};
use meshlane::{Context, Error, ErrorKind, Result};

use crate::stage;

/// Over all the meshes of a model.
const MAX_COPIES: usize = 1_000_000;

/// Draw a model to a PNG file, with its own materials and textures
#[derive(clap::Args)]
pub struct Arguments {
    /// The model
    input: PathBuf,
    /// The picture
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = stage::size)]
    size: [u32; 2],
    /// Draw this many copies in a grid, as instances
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    instances: u32,
}

pub fn run(Arguments { input, output, size, instances }: Arguments) -> Result<()> {
    stage::check_png(&output)?;
    let (mut scene, mut bounds) = stage::load(&input)?;
    if instances > 1 {
        scene = grid(&scene, &bounds, instances as usize)?;
        bounds = scene.bounds(&Context::new())?;
    }
    let camera = stage::camera(&bounds, size)?;
    stage::add_lights(&mut scene, &camera)?;
    let mut renderer = Renderer::new(size[0], size[1])?;
    renderer.render(&scene, &camera)?;
    let draws = renderer.stats().draws;
    meshlane::io::write_png(&output, &renderer.read_screen()?)?;
    eprintln!("{draws} draw call{} on {}", if draws == 1 { "" } else { "s" }, renderer.device_name());
    Ok(())
}

/// Copies of a scene's meshes on the ground plane.
fn grid(model: &Scene, bounds: &BoundingBox, count: usize) -> Result<Scene> {
    let meshes = model.meshes().count();
    if meshes.saturating_mul(count) > MAX_COPIES {
        let message = format!("{count} instances of {meshes} meshes are past the limit of {MAX_COPIES} in all");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let step = bounds.size().max(Vec3::splat(bounds.size().max_element() * 0.6)) * 1.3;
    let columns = (count as f64).sqrt().ceil() as usize;
    let cells = (0..count).map(|at| vec3((at % columns) as f32, 0.0, (at / columns) as f32) * step);

    let mut scene = Scene::new();
    scene.background = model.background;
    for (placed, mesh) in model.meshes().filter(|(placed, _)| placed.visible) {
        let (to_local, node) = (placed.world.as_dmat4().inverse(), Node::from(mesh.clone()).named(&placed.node.name));
        if mesh.geometry.is_instanced() || !to_local.is_finite() {
            // Offsets cannot repeat a geometry's own instances, nor get past a matrix that flattens.
            for cell in cells.clone() {
                scene.add(node.clone().with_matrix(Mat4::from_translation(cell) * placed.world));
            }
            continue;
        }
        let offsets = cells.clone().flat_map(|cell| to_local.transform_vector3(cell.as_dvec3()).as_vec3().to_array());
        let offsets = Attribute::from_packed(&offsets.collect::<Vec<f32>>(), 3)?.per_instance(1)?;
        let id = scene.add(node.with_matrix(placed.world));
        scene.mesh_mut(id)?.geometry_mut().set_attribute(OFFSET, offsets);
    }
    Ok(scene)
}
