//! The inputs of the command, at any scale.

use std::f32::consts::TAU;

use serde_json::{Value, json};

#[derive(Default)]
pub struct Glb {
    data: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    meshes: Vec<Value>,
}

impl Glb {
    fn view(&mut self, words: impl IntoIterator<Item = [u8; 4]>) -> usize {
        let start = self.data.len();
        self.data.extend(words.into_iter().flatten());
        self.views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": self.data.len() - start}));
        self.views.len() - 1
    }

    fn accessor(&mut self, accessor: Value) -> usize {
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        let view = self.view(items.as_flattened().iter().map(|value| value.to_le_bytes()));
        let bound =
            |pick: fn(f32, f32) -> f32| Vec::from_iter((0..N).map(|at| items.iter().map(|item| item[at]).reduce(pick)));
        let kind = format!("VEC{N}");
        self.accessor(json!({
            "bufferView": view, "componentType": 5126, "type": kind, "count": items.len(), "min": bound(f32::min), "max": bound(f32::max),
        }))
    }

    fn index(&mut self, index: &[u32]) -> usize {
        let view = self.view(index.iter().map(|vertex| vertex.to_le_bytes()));
        self.accessor(json!({"bufferView": view, "componentType": 5125, "type": "SCALAR", "count": index.len()}))
    }

    fn attributes(&mut self, sheet: &Sheet) -> Value {
        json!({"POSITION": self.floats(&sheet.positions), "TEXCOORD_0": self.floats(&sheet.uvs)})
    }

    fn mesh(&mut self, attributes: Value, index: &[u32]) {
        let index = self.index(index);
        self.meshes.push(json!({"primitives": [{"attributes": attributes, "indices": index}]}));
    }

    fn of(sheet: &Sheet) -> Self {
        let mut glb = Self::default();
        let attributes = glb.attributes(sheet);
        glb.mesh(attributes, &sheet.index);
        glb
    }

    pub fn bytes(self) -> Vec<u8> {
        let count = self.meshes.len();
        let document = json!({
            "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": Vec::from_iter(0..count)}],
            "nodes": Vec::from_iter((0..count).map(|mesh| json!({"mesh": mesh}))), "meshes": self.meshes,
            "accessors": self.accessors, "bufferViews": self.views, "buffers": [{"byteLength": self.data.len()}],
        });
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let total = word(28 + text.len() + self.data.len());
        [b"glTF", &word(2)[..], &total, &word(text.len()), b"JSON", &text, &word(self.data.len()), b"BIN\0", &self.data]
            .concat()
    }
}

#[derive(Default)]
struct Sheet {
    positions: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    index: Vec<u32>,
}

impl Sheet {
    /// Adds a grid of cells, whose texture coordinates start at `u`.
    fn add(mut self, [columns, rows]: [u32; 2], u: f32, at: impl Fn(f32, f32) -> [f32; 3]) -> Self {
        let first = self.positions.len() as u32;
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
            let uv = [column as f32 / columns as f32, row as f32 / rows as f32];
            self.positions.push(at(uv[0], uv[1]));
            self.uvs.push([uv[0] + u, uv[1]]);
            if row < rows && column < columns {
                let corner = first + row * (columns + 1) + column;
                self.index.extend([0, 1, columns + 2, 0, columns + 2, columns + 1].map(|step| corner + step));
            }
        }
        self
    }
}

fn hills(u: f32, v: f32) -> [f32; 3] {
    [u, v, 0.1 * (5.0 * u).sin() * (7.0 * v).cos()]
}

fn torus(u: f32, v: f32) -> [f32; 3] {
    let [around, across] = [u.fract() * TAU, v.fract() * TAU];
    let radius = 1.0 + 0.4 * across.cos();
    [radius * around.cos(), radius * around.sin(), 0.4 * across.sin()]
}

/// 50,000 vertices and 52 targets of 20, times `scale`.
pub fn face(scale: u32) -> Glb {
    let sheet = Sheet::default().add([249, 200 * scale - 1], 0.0, hills);
    let mut glb = Glb::of(&sheet);
    let targets = Vec::from_iter((0..52 * scale).map(|target| {
        let indices = json!({"bufferView": glb.view((target * 900..).take(20).map(u32::to_le_bytes)), "componentType": 5125});
        let values = json!({"bufferView": glb.view([0.0_f32, 0.0, 0.01].repeat(20).into_iter().map(f32::to_le_bytes))});
        json!({"POSITION": glb.accessor(json!({
            "componentType": 5126, "type": "VEC3", "count": sheet.positions.len(), "min": [0, 0, 0], "max": [0, 0, 0.01_f32],
            "sparse": {"count": 20, "indices": indices, "values": values},
        }))})
    }));
    glb.meshes[0]["primitives"][0]["targets"] = targets.into();
    glb
}

pub fn pool(scale: u32) -> Glb {
    let sheet = Sheet::default().add([100, 100 * scale], 0.0, hills);
    let mut glb = Glb::default();
    let attributes = glb.attributes(&sheet);
    sheet.index.chunks(60).for_each(|index| glb.mesh(attributes.clone(), index));
    glb
}

pub fn pile(scale: u32) -> Glb {
    Glb::of(&(0..50 * scale).fold(Sheet::default(), |pile, copy| pile.add([10, 10], 2.0 * copy as f32, hills)))
}

pub fn plain_torus(scale: u32) -> Glb {
    let around = (50_000.0 * f64::from(scale)).sqrt() as u32;
    Glb::of(&Sheet::default().add([around, around / 2], 0.0, torus))
}

/// Long open meshes that lie diagonally, so that their boxes all overlap.
pub fn slats(scale: u32) -> Glb {
    let mut glb = Glb::default();
    for slat in 0..1000 * scale {
        let x = slat as f32 * 0.02;
        let strip = Sheet::default().add([2, 1], 0.0, |u, v| [x + u * 100.0 + v * 0.01, u * 100.0, u * 100.0]);
        let attributes = glb.attributes(&strip);
        glb.mesh(attributes, &strip.index);
    }
    glb
}

pub fn parts(scale: u32) -> Glb {
    let mut glb = Glb::default();
    for part in 0..10_000 * scale {
        let tile = Sheet::default().add([2, 1], 0.0, |u, v| [u + (part % 300) as f32, v + (part / 300) as f32, 0.0]);
        let attributes = glb.attributes(&tile);
        glb.mesh(attributes, &tile.index);
    }
    glb
}
