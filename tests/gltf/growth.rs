//! Memory and output follow what a file holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use meshlane::geometry::POSITION;
use meshlane::io::FileFormat::{Glb, Gltf};
use meshlane::io::Model;
use meshlane::recipe::Recipe;
use meshlane::{Context, ErrorKind, Result};
use serde_json::{Value, json};

use crate::build::*;
use crate::document::Document;
use crate::support::*;

/// No allocation below this size fails.
const SMALL: usize = 22 << 10;

#[derive(Clone, Copy)]
struct Usage {
    now: isize,
    total: usize,
    /// A large allocation fails if it would take `now` above this.
    limit: isize,
}

const FRESH: Usage = Usage { now: 0, total: 0, limit: isize::MAX };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(FRESH) };
    /// The limit under which the last allocation that failed would not have.
    static NEEDED: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it hands on the system's memory unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Usage { now, total, limit } = USAGE.get();
        let now = now + layout.size() as isize;
        if layout.size() >= SMALL && now > limit {
            NEEDED.set(now);
            USAGE.set(FRESH);
            return std::ptr::null_mut();
        }
        USAGE.set(Usage { now, total: total + layout.size(), limit });
        // SAFETY: the caller vouches for the layout.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        USAGE.set(Usage { now: USAGE.get().now - layout.size() as isize, ..USAGE.get() });
        // SAFETY: it came from `alloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn measured<T>(run: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(FRESH);
    (run(), USAGE.get())
}

fn scene_of(file: Document, primitives: Vec<Value>) -> String {
    let nodes: Vec<_> = (0..primitives.len()).map(|mesh| json!({"mesh": mesh, "translation": [mesh, 0, 0]})).collect();
    let meshes: Vec<_> = primitives.into_iter().map(|primitive| json!({"primitives": [primitive]})).collect();
    file.finish(json!({"scenes": [{"nodes": Vec::from_iter(0..nodes.len())}], "nodes": nodes, "meshes": meshes}))
}

fn squares(count: usize) -> Vec<u8> {
    let mut file = Document::default();
    let primitives = (0..count).map(|_| square(&mut file)).collect();
    parse(scene_of(file, primitives), Gltf).to_bytes(Glb).unwrap().0
}

#[test]
fn a_part_takes_a_few_kilobytes() {
    const PARTS: usize = 2000;
    let bytes = squares(PARTS);
    let (_model, usage) = measured(|| parse(&bytes, Glb));
    assert!((usage.now as usize) < PARTS * 4000, "{} bytes for each", usage.now as usize / PARTS);
}

#[test]
fn meshes_over_one_pool_are_written_with_work_that_follows_their_number() {
    let allocated = |count: u16| {
        let mut file = Document::default();
        let positions: Vec<_> = (0..3 * count).flat_map(|at| [f32::from(at), f32::from(at % 3 / 2), 0.0]).collect();
        let uvs: Vec<_> = (0..6 * count).map(|at| f32::from(at) / 7777.0).collect();
        let attributes = json!({"POSITION": file.floats(&positions, 3), "TEXCOORD_0": file.floats(&uvs, 2)});
        let primitive = |mesh: u16| json!({"attributes": attributes, "indices": file.shorts(&[0, 1, 2].map(|at| 3 * mesh + at), 1)});
        let primitives = (0..count).map(primitive).collect();
        let mut model = parse(scene_of(file, primitives), Gltf);
        model.parts_mut().iter_mut().for_each(|part| part.set_geometry(part.geometry().to_non_indexed().unwrap()));
        let (document, usage) = measured(|| model.to_bytes(Gltf).unwrap().0);
        assert!(holds(&buffer(&value(document)), &uvs[uvs.len() - 1].to_le_bytes()));
        usage.total / usize::from(count)
    };
    let [few, many] = [200, 2000].map(allocated);
    assert!(many < few * 5 / 4, "{few} bytes for each of few, and {many} for each of many");
}

#[test]
fn sparse_morph_targets_stay_sparse() {
    const TARGETS: usize = 300;
    let mut file = Document::default();
    let mut primitive = sheet(&mut file, 40);
    let places = file.shorts(&[5, 6, 900], 1);
    let first_values =
        (0..TARGETS).map(|at| file.floats(&[0.0, 0.0, 0.001 * (at + 1) as f32].repeat(3), 3)).min().unwrap();
    primitive["targets"] = (0..TARGETS).map(|at| json!({"POSITION": first_values + at})).collect();
    let mut document = value(file.finish(json!({"meshes": [{"primitives": [primitive]}]})));
    for accessor in &mut document["accessors"].as_array_mut().unwrap()[first_values..] {
        let indices = json!({"bufferView": places, "componentType": 5123});
        let sparse = json!({"count": 3, "indices": indices, "values": {"bufferView": accessor["bufferView"]}});
        *accessor = json!({"componentType": 5126, "type": "VEC3", "count": 1600, "sparse": sparse});
    }
    let folder = Folder::new();
    folder.save("a.gltf", document.to_string());
    let (_model, usage) = measured(|| folder.model("a.gltf"));
    assert!(usage.now < 1 << 20, "{} bytes", usage.now);
    for (name, command) in [("b.glb", "process --weld"), ("c.glb", "cook"), ("d.glb", "cook --quantize --compress")] {
        folder.run(&format!("{command} a.gltf -o {name}"));
        assert!(folder.bytes(name).len() < 400_000, "{command}: {}", folder.bytes(name).len());
        let model = folder.model(name);
        let (places, values) = first(&model).morph_targets()[99].attributes.get(POSITION).unwrap().as_sparse().unwrap();
        assert!(places.len() == 3 && (values.component(0, 2).unwrap() - 0.1).abs() < 4e-5);
    }
    folder.assert_valid(&["b.glb", "c.glb", "d.glb"]);
}

#[test]
fn the_limit_on_materials_holds() {
    let text = format!(r#"{{"asset": {{"version": "2.0"}}, "materials": [{}{{}}]}}"#, "{},".repeat(250_000));
    assert_eq!(Model::from_bytes(text.as_bytes(), Gltf, None).unwrap_err().kind(), ErrorKind::Limit);
}

/// Fails in turn each large allocation that sets a new peak.
fn survives<T>(mut run: impl FnMut() -> Result<T>) {
    NEEDED.set(0);
    loop {
        USAGE.set(Usage { limit: NEEDED.get(), ..FRESH });
        let outcome = run().map(drop);
        USAGE.set(FRESH);
        match outcome {
            Ok(()) => return assert!(NEEDED.get() > 0),
            Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}"),
        }
    }
}

#[test]
fn exhausted_memory_is_an_error() {
    let bytes = squares(250);
    survives(|| Model::from_bytes(&bytes, Glb, None));
    survives(|| Model::from_bytes(include_bytes!("../fixtures/torus_draco.glb"), Glb, None));
    let mut model = parse(&bytes, Glb);
    model.cook(&mut Context::new(), &Recipe::default().quantize(true).compress(true)).unwrap();
    survives(|| model.to_bytes(Glb));
}
