//! `meshlane planet`.

use std::path::{Path, PathBuf};

use meshlane::buffer::Attribute;
use meshlane::geometry::{COLOR, Geometry, MaterialIndex, POSITION};
use meshlane::glam::{DVec3, Mat4, Vec3, vec3};
use meshlane::io::{FileFormat, Model, read_heightmap, write_png};
use meshlane::planet::{Chunk, FixedCamera, Heightmap, Planet, PlanetOptions};
use meshlane::render::Renderer;
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Node, Scene};
use meshlane::units::{Length, meters, radians};
use meshlane::{Context, Error, ErrorKind, Result};

use crate::{stage, values};

/// The sample of white in an image, and of the highest that noise can reach.
const WHITE: f32 = 255.0;

/// Finer noise takes seconds and adds nothing to its six octaves.
const MAX_NOISE_CELLS: u64 = 2048;

const FIELD_OF_VIEW: f32 = std::f32::consts::FRAC_PI_3;

/// Write the chunks of a planet that a camera sees, as a mesh or a picture
#[derive(clap::Args)]
pub struct Arguments {
    /// A mesh file, or a .png for a picture
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Where the camera is, from the planet's centre
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    camera: DVec3,
    /// The radius of the lowest ground
    #[arg(long, value_name = "LENGTH", default_value = "500m", allow_hyphen_values = true, value_parser = values::length)]
    radius: Length,
    /// Cells along a chunk
    #[arg(long, value_name = "N", default_value_t = 16)]
    resolution: u32,
    /// Leave out the chunks on the far side
    #[arg(long)]
    culling: bool,
    /// Square images for +x, -x, +y, -y, +z and -z, in place of built-in noise
    #[arg(long, value_name = "FILE", num_args = 6, action = clap::ArgAction::Set)]
    heightmaps: Vec<PathBuf>,
    /// How high white stands [default: 100m; for noise, a fifth of the radius]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = values::length)]
    height: Option<Length>,
    /// For each level, the distance within which its chunks split [default: 1300,900,700,400,200]
    #[arg(long, value_name = "LENGTH,...", value_delimiter = ',', value_parser = values::length)]
    thresholds: Option<Vec<Length>>,
    /// Chooses the noise
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "heightmaps")]
    seed: u32,
    /// With false, the mesh's normals point away from the centre and do not follow the terrain
    #[arg(long, value_name = "BOOL", default_value_t = true, action = clap::ArgAction::Set, ignore_case = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    terrain_normals: bool,
    /// A picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = stage::size)]
    size: [u32; 2],
}

fn point(text: &str) -> Result<DVec3, String> {
    values::triple(text, values::length_in_meters).map(DVec3::from)
}

impl Arguments {
    /// All but the maps, which take long to make or to read.
    fn options(&self) -> PlanetOptions {
        let mut options = PlanetOptions::new().radius(self.radius).resolution(self.resolution).culling(self.culling);
        options.thresholds = self.thresholds.clone().unwrap_or(options.thresholds);
        let default_height = if self.heightmaps.is_empty() { self.radius / 5.0 / WHITE } else { options.height };
        options.height(self.height.map_or(default_height, |height| height / WHITE))
    }

    fn with_heightmaps(&self, mut options: PlanetOptions) -> Result<PlanetOptions> {
        if self.heightmaps.is_empty() {
            let cells = u64::from(self.resolution) << options.thresholds.len().min(32);
            options.heightmaps = Heightmap::noise(cells.clamp(1, MAX_NOISE_CELLS) as u32 + 1, self.seed)?;
        }
        for (heightmap, path) in options.heightmaps.iter_mut().zip(&self.heightmaps) {
            *heightmap = read_heightmap(path)?;
        }
        Ok(options)
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { ref output, camera, size, terrain_normals, .. } = arguments;
    let is_picture = stage::check_png(output).is_ok();
    if !is_picture {
        FileFormat::from_path(output)?;
    }
    let options = arguments.options().terrain_normals(terrain_normals || is_picture).relative_positions(is_picture);
    Planet::count_visible(&options, &mut FixedCamera(camera))?;
    if is_picture {
        check_outside(camera.length(), options.radius.value().into())?;
    }
    let options = arguments.with_heightmaps(options)?;
    let mut planet = Planet::new(&Context::new(), options, &mut FixedCamera(camera))?;
    let visible = planet.update(&mut FixedCamera(camera))?.visible;
    if is_picture { draw(&planet, camera, size, output) } else { write_mesh(&planet, output) }?;
    eprintln!("{visible} chunks, {} triangles", visible * planet.index().len() / 3);
    Ok(())
}

fn check_outside(distance: f64, radius: f64) -> Result<()> {
    if distance <= radius {
        let message =
            format!("the camera is inside the planet: {distance} m from the centre, and the radius is {radius} m");
        return Err(Error::new(ErrorKind::Argument, message));
    }
    Ok(())
}

/// One mesh with a group for each side, since each side has its own texture coordinates.
fn write_mesh(planet: &Planet, output: &Path) -> Result<()> {
    let chunks: Vec<_> = planet.visible_chunks().collect();
    let mut mesh = Geometry::merge(chunks.iter().map(|chunk| &*chunk.geometry), false)?;
    let mut start = 0;
    for side in chunks.chunk_by(|a, b| a.id.side == b.id.side) {
        let count = side.len() * planet.index().len();
        mesh.add_group(start, count, MaterialIndex(side[0].id.side));
        start += count;
    }
    crate::report::warn(&Model::from(mesh).write(output)?);
    Ok(())
}

/// The scene has the camera at its origin, so that a large planet keeps its precision.
fn draw(planet: &Planet, eye: DVec3, [width, height]: [u32; 2], output: &Path) -> Result<()> {
    let options = planet.options();
    let distance = eye.length();
    let radius = f64::from(options.radius.value());
    let mut ground = Material::phong(Color::WHITE);
    (ground.vertex_colors, ground.specular) = (true, Color::BLACK);
    let mut scene = Scene::new();
    let ground = std::sync::Arc::new(ground);
    scene.background = Some(Color::hex(0x070a14));
    for chunk in planet.visible_chunks() {
        scene.add(Node::from(Mesh::new(painted(chunk, options)?, ground.clone())).at((chunk.origin - eye).as_vec3()));
    }

    // It looks at the centre or, if the planet would fill the picture, towards the horizon.
    let horizon = (radius / distance).asin() as f32;
    let tilt = if horizon < FIELD_OF_VIEW / 2.0 { 0.0 } else { horizon - FIELD_OF_VIEW / 4.0 };
    let near = (distance - radius) / 100.0;
    let far = distance + radius + f64::from(options.height.value() * WHITE);
    let camera = Camera::perspective(radians(FIELD_OF_VIEW), meters(near as f32), meters(far as f32));
    let mut camera = camera.looking_at(Vec3::ZERO, -eye.normalize().as_vec3());
    let sun = camera.matrix.transform_vector3(vec3(-0.7, 0.4, 0.75));
    camera.matrix *= Mat4::from_rotation_x(tilt);
    scene.add(Light::ambient(Color::WHITE, 0.08));
    scene.add(Node::from(Light::directional(Color::hex(0xfff6e8), 1.1)).looking_at(sun, Vec3::ZERO));

    let mut renderer = Renderer::new(width, height)?;
    renderer.render(&scene, &camera)?;
    write_png(output, &renderer.read_screen()?)
}

/// A chunk coloured by altitude: sea, sand, grass, rock and snow.
fn painted(chunk: &Chunk, options: &PlanetOptions) -> Result<Geometry> {
    let bands =
        [(0.0, 0x1f5c9e), (0.006, 0xc9b882), (0.02, 0x5a9140), (0.14, 0x3d6b33), (0.3, 0x7d6e5c), (0.5, 0xf2f2f5)];
    let bands = bands
        .map(|(altitude, hex)| (altitude, Color::hex(hex)))
        .map(|(at, color)| (at, vec3(color.r, color.g, color.b)));
    let positions = chunk.geometry.attribute(POSITION).map(Attribute::to_packed).unwrap_or_default();
    let colors = positions.chunks(3).flat_map(|position| {
        let altitude =
            (chunk.origin + Vec3::from_slice(position).as_dvec3()).length() - f64::from(options.radius.value());
        let altitude = altitude as f32 / (options.height.value() * WHITE).max(options.radius.value() * 1e-4);
        let blended = bands.windows(2).fold(bands[0].1, |color, pair| {
            color.lerp(pair[1].1, ((altitude - pair[0].0) / (pair[1].0 - pair[0].0)).clamp(0.0, 1.0))
        });
        blended.to_array()
    });
    let mut geometry = Geometry::clone(&chunk.geometry);
    geometry.set_attribute(COLOR, Attribute::from_packed(&Vec::from_iter(colors), 3)?);
    Ok(geometry)
}
