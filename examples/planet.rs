//! Flies from orbit to the ground and back in a window: `cargo run --release --example planet`.
//!
//! Each level of detail has its own tint. A number after `--` ends the flight after that many seconds.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use meshlane::glam::{DVec3, Vec3, dvec3, vec3};
use meshlane::planet::{Chunk, ChunkId, Heightmap, Planet, PlanetHost, PlanetOptions};
use meshlane::scene::{Camera, Color, Light, Material, Mesh, Node, NodeId, Scene};
use meshlane::units::{degrees, meters};
use meshlane::window::Window;
use meshlane::{Context, Result};

const TINTS: [u32; 6] = [0x6f7fb5, 0x5f95b8, 0x58a8a0, 0x6db47c, 0xa3bd68, 0xd8c27a];

/// A scene with a node for each chunk that the planet holds.
struct World {
    scene: Scene,
    nodes: HashMap<ChunkId, NodeId>,
    materials: [Arc<Material>; 6],
    eye: DVec3,
}

impl PlanetHost for World {
    fn camera_position(&mut self) -> DVec3 {
        self.eye
    }

    fn chunk_created(&mut self, chunk: &Chunk) {
        let mesh = Mesh::new(chunk.geometry.clone(), self.materials[chunk.id.level as usize].clone());
        let mut node = Node::from(mesh);
        node.visible = false;
        self.nodes.insert(chunk.id, self.scene.add(node));
    }

    fn visibility_changed(&mut self, chunk: &Chunk, visible: bool) {
        self.scene.node_mut(self.nodes[&chunk.id]).expect("it was added").visible = visible;
    }

    fn chunk_released(&mut self, chunk: &Chunk) {
        self.nodes.remove(&chunk.id).map(|node| self.scene.remove(node).expect("it was added"));
    }
}

/// The camera after some seconds: around the equator, down to 575 m from the centre at 15 s, and up again.
fn flight(seconds: f64) -> (DVec3, Camera) {
    let height = (0.5 + 0.5 * (seconds / 15.0 * std::f64::consts::PI).cos()).powi(2);
    let (sin, cos) = (seconds * 0.05).sin_cos();
    let up = dvec3(0.0, cos, sin);
    let ahead = dvec3(0.0, -sin, cos);
    let eye = up * (575.0 + 1800.0 * height);
    // From orbit it looks down, and near the ground it looks ahead.
    let near = meters(1.0);
    let far = meters(4000.0);
    let mut camera = Camera::perspective(degrees(55.0), near, far);
    let look = (ahead * (1.0 - height).powi(8) * 1.6 - up).normalize().as_vec3();
    camera.matrix = meshlane::glam::Mat4::from_cols(
        Vec3::NEG_X.extend(0.0),
        Vec3::NEG_X.cross(look).extend(0.0),
        (-look).extend(0.0),
        eye.as_vec3().extend(1.0),
    );
    (eye, camera)
}

fn main() -> Result<()> {
    let limit = std::env::args().nth(1).map_or(f64::INFINITY, |text| text.parse().expect("a number of seconds"));
    let materials = TINTS.map(|tint| Arc::new(Material::phong(Color::hex(tint))));
    let mut world = World { scene: Scene::new(), nodes: HashMap::new(), materials, eye: DVec3::ZERO };
    world.scene.background = Some(Color::hex(0x070a14));
    world.scene.add(Light::ambient(Color::WHITE, 0.15));
    world.scene.add(Node::from(Light::directional(Color::WHITE, 1.0)).looking_at(vec3(1.0, 0.8, 0.4), Vec3::ZERO));

    let options =
        PlanetOptions::new().heightmaps(Heightmap::noise(513, 1)?).culling(true).max_builds_per_update(Some(64));
    let mut planet = Planet::new(&Context::new(), options, &mut world)?;

    let mut window = Window::open("Planet", 1280, 720)?;
    let start = Instant::now();
    while window.is_open() && start.elapsed().as_secs_f64() < limit {
        window.poll_events()?;
        let camera;
        (world.eye, camera) = flight(start.elapsed().as_secs_f64());
        let visible = planet.update(&mut world)?.visible;
        window.set_title(&format!("Planet: {visible} chunks shown, {} held", world.nodes.len()));

        window.renderer().render(&world.scene, &camera)?;
        window.present()?;
    }
    Ok(())
}
