//! Exhausted memory is an error, never an abort. Each operation runs under ever more generous limits until it succeeds.

#[cfg(unix)]
mod each;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use meshlane::builder::*;
use meshlane::curve::{CatmullRom, Ellipse, Path, Shape};
use meshlane::geometry::{EdgeOptions, Geometry, GeometryWeldOptions, MorphTarget, Primitive};
use meshlane::glam::{DVec2, DVec3, Mat4, Vec3, dvec3};
use meshlane::io::{FileFormat, Model};
use meshlane::kernel::{CreaseOptions, TangentOptions};
use meshlane::optimize::SimplifyOptions;
use meshlane::planet::{FixedCamera, Heightmap, Planet, PlanetOptions};
use meshlane::recipe::Recipe;
use meshlane::units::{degrees, meters};
use meshlane::{Context, ErrorKind, Result};

/// No allocation below this size fails: those do not grow with the input.
const SMALL: usize = 22 << 10;

/// What the library asks for now and then, only to learn that its small allocations will succeed.
const HEADROOM: usize = 2 << 20;

thread_local! {
    /// The bytes that this thread may still take.
    static ROOM: Cell<isize> = const { Cell::new(isize::MAX / 2) };
    /// How many more the last refusal would have needed.
    static SHORTFALL: Cell<isize> = const { Cell::new(0) };
}

struct Limited;

// SAFETY: it hands on the system's memory unchanged.
unsafe impl GlobalAlloc for Limited {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        #[cfg(unix)]
        if layout.size() >= SMALL && layout.size() != HEADROOM && each::is_refused() {
            return std::ptr::null_mut();
        }
        let left = ROOM.get() - layout.size() as isize;
        if left < 0 && layout.size() >= SMALL {
            SHORTFALL.set(-left);
            // Or else an abort could not print its backtrace.
            ROOM.set(isize::MAX / 2);
            return std::ptr::null_mut();
        }
        ROOM.set(left);
        // SAFETY: the caller vouches for the layout.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and the size.
        unsafe {
            // No allocator fails to shrink a block.
            if size <= layout.size() {
                ROOM.set(ROOM.get() + (layout.size() - size) as isize);
                return System.realloc(memory, layout, size);
            }
            let larger = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !larger.is_null() {
                larger.copy_from_nonoverlapping(memory, layout.size());
                self.dealloc(memory, layout);
            }
            larger
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        ROOM.set(ROOM.get() + layout.size() as isize);
        // SAFETY: it came from `alloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Limited = Limited;

/// Each limit is just enough for the allocation that failed last, so every one that sets a new peak fails once.
fn survives<T>(name: &str, mut operation: impl FnMut(&mut Context) -> Result<T>) {
    eprintln!("{name}");
    let mut limit = 0;
    loop {
        let before = ROOM.get();
        let mut context = Context::new().single_threaded();
        ROOM.set(limit);
        let outcome = operation(&mut context).map(drop);
        ROOM.set(before);
        match outcome {
            Ok(()) => return assert!(limit > 0, "{name} needs a larger input"),
            Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{name}: {error}"),
        }
        limit += SHORTFALL.take().max(limit / 64 + 1);
    }
}

fn sphere() -> Geometry {
    Sphere::new().width_segments(120).height_segments(60).build().unwrap()
}

#[test]
fn operations_on_a_geometry() {
    let mesh = sphere();
    let edges = EdgeOptions::default();
    let mut strip = mesh.clone();
    strip.set_primitive(Primitive::TriangleStrip);
    survives("clone", |_| mesh.try_clone());
    survives("to_non_indexed", |_| mesh.to_non_indexed());
    survives("merge", |_| Geometry::merge([&mesh, &mesh], true));
    survives("edges", |context| mesh.edges(context, &edges));
    survives("wireframe", |context| mesh.wireframe(context, &edges));
    survives("triangle_edges", |_| mesh.triangle_edges());
    survives("diagnose", |context| mesh.diagnose(context));
    survives("flat normals", |context| mesh.to_flat_normals(context));
    survives("creased normals", |context| mesh.to_creased_normals(context, &CreaseOptions::default()));
    survives("normals of a strip", |context| strip.try_clone()?.compute_vertex_normals(context));
    survives("mirror", |context| strip.try_clone()?.transform(context, &Mat4::from_scale(Vec3::NEG_ONE)));
    survives("weld", |context| mesh.weld(context, &GeometryWeldOptions::default()));
    let tangents = TangentOptions::default();
    survives("MikkTSpace", |context| mesh.try_clone()?.compute_mikktspace_tangents(context, &tangents));
    survives("cook", |context| mesh.cook(context, &Default::default()));
    survives("weld by distance", |context| mesh.weld(context, &GeometryWeldOptions::default().distance(meters(0.01))));
    survives("order", |_| mesh.to_ordered(&Default::default()));
    survives("simplify", |context| mesh.simplify(context, &SimplifyOptions::default().ratio(0.9)));
    survives("center", |_| mesh.try_clone()?.center());
}

#[test]
fn builders() {
    const MANY: u32 = 6000;
    let points: Vec<_> =
        sphere().attribute("position").unwrap().to_packed().chunks(3).step_by(4).map(Vec3::from_slice).collect();
    let disc = Shape::new(Path::from(Ellipse::circle(DVec2::ZERO, meters(1.0))));
    let path = CatmullRom::new([DVec3::ZERO, DVec3::X, DVec3::ONE]).unwrap();
    survives("hull", |_| ConvexHull::new(&points)?.to_geometry());
    survives("box", |_| Cuboid::new().width_segments(MANY).build());
    survives("plane", |_| Plane::new().width_segments(MANY).build());
    survives("circle", |_| Circle::new().segments(MANY).build());
    survives("cylinder", |_| Cylinder::new().radial_segments(MANY).build());
    survives("capsule", |_| Capsule::new().cap_segments(MANY / 4).radial_segments(3).build());
    survives("torus", |_| Torus::new().radial_segments(3).tubular_segments(MANY).build());
    survives("parametric", |_| Parametric::new().slices(MANY).stacks(1).build(|u, v| dvec3(u, v, 0.0)));
    survives("tube", |_| Tube::new().tubular_segments(MANY).radial_segments(3).build(&path));
    survives("shape", |_| ShapeGeometry::new().curve_segments(1500).build(&disc));
    let bevelled = Extrude::new().curve_segments(1000).bevel_enabled(true).bevel_segments(1).bevel_offset(meters(-0.1));
    survives("extrusion", |_| bevelled.build(&disc));
    survives("noise", |_| Heightmap::noise(80, 1));
    survives("planet", |context| Planet::new(context, PlanetOptions::new().resolution(80), &mut FixedCamera(DVec3::X)));
}

#[test]
fn readers_and_writers() {
    use FileFormat::*;
    let model = Model::from(Sphere::new().width_segments(90).height_segments(30).build().unwrap());
    for format in [Obj, Stl, TextStl, Gltf, Glb, Json, Ply] {
        let bytes = model.to_bytes(format).unwrap().0;
        survives(&format!("reading {format:?}"), |_| Model::from_bytes(&bytes, format, None));
        let read = Model::from_bytes(&bytes, format, None).unwrap();
        survives(&format!("writing {format:?}"), |_| read.to_bytes(format));
    }
    let numbers = "0 0 0 1 0 0 0 1 0 ".repeat(4000);
    let xml = format!("<xml3d><mesh><float3 name=\"position\">{numbers}</float3></mesh></xml3d>");
    survives("reading XML3D", |_| Model::from_bytes(xml.as_bytes(), Xml3d, None));
}

#[test]
fn cooked_models() {
    let mut mesh = Sphere::new().width_segments(80).height_segments(30).build().unwrap();
    let moved = |name| mesh.attribute(name).unwrap().clone();
    mesh.add_morph_target(MorphTarget::new(moved("normal")).with("normal", moved("position"))).unwrap();
    let mut model = Model::from(mesh);
    let small = Recipe::default().quantize(true).compress(true);
    let all = small.clone().crease(degrees(30.0)).lods(&[0.9]);
    survives("cooking", |context| model.clone().cook(context, &all));
    model.cook(&mut Context::new(), &small).unwrap();
    survives("compressing", |_| model.to_bytes(FileFormat::Glb));
    let bytes = model.to_bytes(FileFormat::Glb).unwrap().0;
    survives("decompressing", |_| Model::from_bytes(&bytes, FileFormat::Glb, None));
}

#[test]
fn text_ply_with_coordinates_for_each_corner() {
    let header = "ply\nformat ascii 1.0\nelement vertex 4000\nproperty double x\nproperty double y\nproperty double z\n\
        element face 2000\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n";
    let vertices = "0 5400000.25 0\n1 5400000.25 0\n1 5400001.25 0\n0 5400001.25 0\n".repeat(1000);
    let text = header.to_owned() + &vertices + &"4 0 1 2 3 8 0 0 1 0 1 1 0 1\n".repeat(2000);
    let wide: Vec<_> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    survives("UTF-8", |_| Model::from_bytes(text.as_bytes(), FileFormat::Ply, None));
    survives("UTF-16", |_| Model::from_bytes(&wide, FileFormat::Ply, None));
}

#[test]
fn models_of_many_parts() {
    let text = "o part\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n".repeat(1000);
    let model = Model::from_bytes(text.as_bytes(), FileFormat::Obj, None).unwrap();
    let glb = model.to_bytes(FileFormat::Glb).unwrap().0;
    survives("reading OBJ", |_| Model::from_bytes(text.as_bytes(), FileFormat::Obj, None));
    survives("reading GLB", |_| Model::from_bytes(&glb, FileFormat::Glb, None));
    survives("writing GLB", |_| model.to_bytes(FileFormat::Glb));
    survives("writing OBJ", |_| model.to_bytes(FileFormat::Obj));
    survives("merging", |_| model.to_geometry());
}
