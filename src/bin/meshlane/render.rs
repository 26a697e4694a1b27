//! `meshlane render`.

use std::path::PathBuf;

use meshlane::buffer::Attribute;
use meshlane::geometry::{OFFSET, UV};
use meshlane::glam::{DVec3, Mat4, Vec3, vec3};
use meshlane::io::Model;
use meshlane::math::BoundingBox;
use meshlane::render::Renderer;
use meshlane::scene::{Color, Material, Node, PolygonOffset, Scene, Shading};
use meshlane::units::Duration;
use meshlane::{Error, ErrorKind, Result};

use crate::reading::Reading;
use crate::{framing, stage, values};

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
    /// Pose the model by this animation clip [default with --time: the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The time in the clip, such as 0.4s or 400ms. Past its end, the last pose holds [default: 0s]
    #[arg(long, value_parser = values::time, allow_hyphen_values = true)]
    time: Option<Duration>,
    /// Where the camera is [default: as near as shows the whole model]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What the camera looks at [default: the middle of the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    look_at: Option<DVec3>,
    /// A colour such as '#ff8800', or white, black or transparent
    #[arg(long, value_name = "COLOR", default_value = "#2b303b", value_parser = background)]
    background: Background,
    /// Show the mesh's data in place of its materials
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    show: Option<Show>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy)]
struct Background(Option<Color>);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Show {
    /// World-space normals as colours, with normal maps applied
    Normals,
    /// World-space tangents as colours. Without them, the direction in which u grows
    Tangents,
    /// u in red and v in green, with a checker in blue
    Uv,
    /// The triangles' edges, over a plain surface
    Wireframe,
}

fn point(text: &str) -> Result<DVec3, String> {
    let point = DVec3::from(values::triple(text, values::length_in_meters)?);
    if point.as_vec3().is_finite() { Ok(point) } else { Err(format!("{text:?} is too far away")) }
}

fn background(text: &str) -> Result<Background, String> {
    let unknown = |error| format!("{error}, nor white, black or transparent");
    Ok(Background(match text.trim().to_ascii_lowercase().as_str() {
        "transparent" => None,
        "white" => Some(Color::WHITE),
        "black" => Some(Color::BLACK),
        _ => Some(text.parse().map_err(unknown)?),
    }))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { ref input, ref output, size, eye, look_at, .. } = arguments;
    stage::check_png(output)?;
    let mut model = arguments.reading.read(input)?;
    let in_file = |error: Error| error.within(input.display());
    let offset = stage::bring_near(&mut model).map_err(in_file)?;
    let (mut scene, bounds) = arguments.scene(&model).map_err(in_file)?;
    let [eye, look_at] = [eye, look_at].map(|point| point.map(|point| (point + offset).as_vec3()));
    let camera = framing::camera(&scene, &bounds, size, eye, look_at)?;
    stage::add_lights(&mut scene, &camera)?;
    let mut renderer = Renderer::new(size[0], size[1])?;
    stage::warn_of_skipped_devices(&renderer);
    renderer.render(&scene, &camera)?;
    let draws = renderer.stats().draws;
    meshlane::io::write_png(output, &renderer.read_screen()?)?;
    eprintln!("{draws} draw call{} on {}", if draws == 1 { "" } else { "s" }, renderer.device_name());
    Ok(())
}

impl Arguments {
    /// All but the lights, and the box around it.
    fn scene(&self, model: &Model) -> Result<(Scene, BoundingBox)> {
        let (mut scene, mut player) = stage::scene_of(model)?;
        let clip = self.clip.as_deref().map(|name| model.find_clip(name)).transpose()?;
        if self.time.is_some() && model.clips().is_empty() {
            return Err(Error::new(ErrorKind::Missing, "--time needs an animation clip, and the model has none"));
        }
        if clip.is_some() || self.time.is_some() {
            player.show(&mut scene, clip.unwrap_or(0), self.time.unwrap_or(Duration::from_value(0.0)))?;
        }
        if self.instances > 1 {
            scene = grid(&scene, &framing::drawn_bounds(&scene)?, self.instances as usize)?;
        }
        if let Some(show) = self.show {
            show.apply(&mut scene);
        }
        scene.background = self.background.0;
        framing::drawn_bounds(&scene).map(|bounds| (scene, bounds))
    }
}

impl Show {
    fn apply(self, scene: &mut Scene) {
        if self == Self::Uv && scene.meshes().all(|(_, mesh)| mesh.geometry.attribute(UV).is_none()) {
            eprintln!("warning: the model has no texture coordinates");
        }
        let mut edges = Material::unlit(Color::hex(0x14171d));
        edges.wireframe = true;
        let edges = std::sync::Arc::new(edges);
        let mut overlays = Vec::new();
        for (placed, mesh) in scene.meshes().filter(|(placed, _)| self == Self::Wireframe && placed.visible) {
            let mut overlay = mesh.clone();
            overlay.materials = edges.clone().into();
            overlays
                .extend((mesh.geometry.triangle_count() > 0).then(|| Node::from(overlay).with_matrix(placed.world)));
        }
        let meshes = scene.nodes_mut().filter_map(|node| node.mesh.as_mut());
        for material in meshes.flat_map(|mesh| mesh.materials.iter_mut()) {
            // Blended, the colours would not be the values.
            (material.opacity, material.transparent) = (1.0, false);
            match self {
                Self::Normals => material.shading = Shading::Normals,
                Self::Tangents => material.shading = Shading::Tangents,
                Self::Uv => material.shading = Shading::Uv,
                Self::Wireframe => {
                    *material = Material::phong(Color::hex(0xe0e0e0)).with_side(material.side);
                    // Lines take no offset, so the faces make way.
                    material.polygon_offset = Some(PolygonOffset { factor: 1.0, units: 2.0 });
                }
            }
        }
        for overlay in overlays {
            scene.add(overlay);
        }
    }
}

/// Copies of a scene's meshes on the ground plane.
fn grid(model: &Scene, bounds: &BoundingBox, count: usize) -> Result<Scene> {
    let meshes = model.meshes().filter(|(placed, _)| placed.visible).count();
    if meshes.saturating_mul(count) > MAX_COPIES {
        let message = format!("{count} instances of {meshes} meshes are past the limit of {MAX_COPIES} in all");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let step = bounds.size().max(Vec3::splat(bounds.size().max_element() * 0.6)) * 1.3;
    let columns = (count as f64).sqrt().ceil() as usize;
    let cells = (0..count).map(|at| vec3((at % columns) as f32, 0.0, (at / columns) as f32) * step);

    let mut scene = Scene::new();
    for (placed, mesh) in model.meshes().filter(|(placed, _)| placed.visible) {
        let to_local = placed.world.as_dmat4().inverse();
        let node = Node::from(mesh.clone()).named(&placed.node.name);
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
