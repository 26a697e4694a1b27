//! A host that checks what it is told, and planets that the tests share.

use std::collections::BTreeMap;

use meshlane::Context;
use meshlane::glam::{DQuat, DVec3, Vec3};
use meshlane::planet::*;
use meshlane::units::meters;

#[derive(Default)]
pub struct Host {
    pub camera: DVec3,
    pub position: DVec3,
    /// About y, in radians.
    pub turn: f64,
    /// The chunks that it holds, and whether each is visible.
    pub chunks: BTreeMap<ChunkId, bool>,
}

impl Host {
    pub fn visible(&self) -> Vec<ChunkId> {
        self.chunks.iter().filter(|(_, visible)| **visible).map(|(id, _)| *id).collect()
    }
}

impl PlanetHost for Host {
    fn camera_position(&mut self) -> DVec3 {
        self.camera
    }

    fn planet_position(&mut self) -> DVec3 {
        self.position
    }

    fn chunk_position(&mut self, _: ChunkId, center: DVec3) -> DVec3 {
        self.position + DQuat::from_rotation_y(self.turn) * center
    }

    fn chunk_created(&mut self, chunk: &Chunk) {
        assert_eq!(self.chunks.insert(chunk.id, false), None);
    }

    fn visibility_changed(&mut self, chunk: &Chunk, visible: bool) {
        assert_eq!(self.chunks.insert(chunk.id, visible), Some(!visible));
    }

    fn chunk_released(&mut self, chunk: &Chunk) {
        assert_eq!(self.chunks.remove(&chunk.id), Some(false));
    }
}

pub fn hosted(options: PlanetOptions) -> (Planet, Host) {
    let mut host = Host::default();
    (Planet::new(&Context::new(), options, &mut host).unwrap(), host)
}

/// A planet after one update.
pub fn seen_from(camera: DVec3, options: PlanetOptions) -> Planet {
    let (mut planet, _) = hosted(options);
    planet.update(&mut FixedCamera(camera)).unwrap();
    planet
}

/// Options that split everything this many times.
pub fn split(levels: usize) -> PlanetOptions {
    PlanetOptions::new().thresholds(vec![meters(1e6); levels])
}

/// Maps of different widths that disagree everywhere, their edges included.
pub fn rough() -> [Heightmap; 6] {
    std::array::from_fn(|side| {
        let width = 60 + side * 2;
        Heightmap::new(width as u32, Vec::from_iter((0..width * width).map(|at| (at * 37 + side * 11) as u8))).step(1)
    })
}

pub fn packed(chunk: &Chunk, name: &str) -> Vec<f32> {
    chunk.geometry.attribute(name).unwrap().to_packed()
}

pub fn vectors(chunk: &Chunk, name: &str) -> Vec<Vec3> {
    packed(chunk, name).chunks(3).map(Vec3::from_slice).collect()
}
