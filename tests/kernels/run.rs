//! Short ways to call kernels and to compare what they give.

use meshlane::buffer::StreamMut;
use meshlane::geometry::Geometry;
use meshlane::glam::{DQuat, DVec3};
use meshlane::kernel::{self, CreaseOptions, DecalOptions, DecalOutput, Mesh, Projector, TangentOptions};
use meshlane::units::{degrees, meters};
use meshlane::{Context, Result};
use proptest::test_runner::{Config, RngSeed};

use super::layouts::{Laid, LaidMesh, Layout};
use super::meshes::{TestMesh, gap};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_close<const N: usize>(ours: &[[f32; N]], expected: &[[f32; N]], tolerance: f32) {
    assert_eq!(ours.len(), expected.len());
    for (item, (ours, expected)) in ours.iter().zip(expected).enumerate() {
        assert!(gap(ours, expected) <= tolerance, "item {item} is {ours:?}, not {expected:?}");
    }
}

/// Triangles on these positions, with a normal of +z and texture coordinates from x and y.
pub fn mesh_of(positions: &[[f32; 3]], indices: &[u32]) -> TestMesh {
    let vertices = positions.iter().map(|&[x, y, z]| [x, y, z, 0.0, 0.0, 1.0, x, y]).collect();
    TestMesh { vertices, indices: indices.to_vec() }
}

pub fn geometry_of(mesh: &TestMesh) -> Geometry {
    let laid = LaidMesh::new(Layout::Packed, mesh);
    let mut geometry = Geometry::new();
    for (name, stream) in ["position", "normal", "uv"].into_iter().zip(laid.streams()) {
        geometry.set_attribute(name, meshlane::buffer::Attribute::from_stream(stream).unwrap());
    }
    geometry.set_index(mesh.indices.clone());
    geometry
}

pub fn items_of<const N: usize>(geometry: &Geometry, name: &str) -> Vec<[f32; N]> {
    geometry.attribute(name).unwrap().to_packed().as_chunks().0.to_vec()
}

pub fn test_mesh_of(geometry: &Geometry) -> TestMesh {
    let [position, normal] = ["position", "normal"].map(|name| items_of::<3>(geometry, name));
    let vertices = position.iter().zip(normal).zip(items_of::<2>(geometry, "uv"));
    TestMesh {
        vertices: vertices.map(|((&[x, y, z], [a, b, c]), [u, v])| [x, y, z, a, b, c, u, v]).collect(),
        indices: geometry.triangles().flatten().collect(),
    }
}

pub fn written<const N: usize>(
    layout: Layout,
    len: usize,
    kernel: impl FnOnce(StreamMut<'_>) -> Result<()>,
) -> Vec<[f32; N]> {
    let mut output = Laid::blank(layout, len);
    kernel(output.stream_mut()).unwrap();
    output.items()
}

fn on<const N: usize>(
    mesh: &TestMesh,
    len: usize,
    kernel: impl FnOnce(&mut Context, &Mesh<'_>, StreamMut<'_>) -> Result<()>,
) -> Vec<[f32; N]> {
    let laid = LaidMesh::new(Layout::Planar, mesh);
    written(Layout::Packed, len, |output| kernel(&mut Context::new(), &laid.mesh(), output))
}

pub fn vertex_normals(mesh: &TestMesh, options: kernel::NormalOptions) -> Vec<[f32; 3]> {
    on(mesh, mesh.vertices.len(), |context, mesh, output| kernel::vertex_normals(context, mesh, &options, output))
}

pub fn creased_normals(mesh: &TestMesh, angle: f32, cell: f32) -> Vec<[f32; 3]> {
    creased_normals_with(mesh, CreaseOptions::default().angle(degrees(angle)).cell(meters(cell)))
}

pub fn creased_normals_with(mesh: &TestMesh, options: CreaseOptions) -> Vec<[f32; 3]> {
    on(mesh, mesh.indices.len(), |context, mesh, output| kernel::creased_normals(context, mesh, &options, output))
}

pub fn flat_normals(mesh: &TestMesh) -> Vec<[f32; 3]> {
    on(mesh, mesh.indices.len(), kernel::flat_normals)
}

/// What three.js and mikktspace.c give.
pub fn raw_tangents() -> TangentOptions {
    TangentOptions::default().never_zero(false)
}

pub fn vertex_tangents(mesh: &TestMesh, options: TangentOptions) -> Vec<[f32; 4]> {
    on(mesh, mesh.vertices.len(), |context, mesh, output| kernel::vertex_tangents(context, mesh, &options, output))
}

pub fn mikktspace_tangents(mesh: &TestMesh, options: TangentOptions) -> Vec<[f32; 4]> {
    on(mesh, mesh.indices.len(), |context, mesh, output| kernel::mikktspace_tangents(context, mesh, &options, output))
}

pub fn cube_projector(position: [f64; 3], side: f32) -> Projector {
    Projector::new(position.into(), meters(side), meters(side), meters(side))
}

pub fn turned_projector(position: [f64; 3], side: f32) -> Projector {
    cube_projector(position, side).orientation(DQuat::from_scaled_axis(DVec3::new(0.3, -0.5, 0.7)))
}

#[derive(Debug, PartialEq)]
pub struct Decal {
    pub position: Vec<[f32; 3]>,
    pub normal: Vec<[f32; 3]>,
    pub uv: Vec<[f32; 2]>,
    pub tangent: Vec<[f32; 4]>,
    pub triangle: Vec<[f32; 1]>,
    pub barycentric: Vec<[f32; 3]>,
}

pub fn decals_in(context: &mut Context, laid: &LaidMesh, projectors: &[Projector], options: DecalOptions) -> Decal {
    let decals = kernel::decal_batch(context, &laid.mesh(), projectors, &options).unwrap();
    macro_rules! streams {
        ($($name:ident)+) => {
            Decal {$($name: written(laid.layout, decals.vertex_count(), |stream| {
                let mut output = DecalOutput::default();
                output.$name = Some(stream);
                decals.write(output)
            })),+}
        };
    }
    streams!(position normal uv tangent triangle barycentric)
}

pub fn decal(mesh: &TestMesh, projector: Projector, options: DecalOptions) -> Decal {
    decals_in(&mut Context::new(), &LaidMesh::new(Layout::Planar, mesh), &[projector], options)
}
