//! Cooking, against the separate kernels; and the normals that it is built on.

use std::collections::HashSet;

use meshlane::buffer::{Attribute, Format, StreamMut};
use meshlane::builder::{Cuboid, Sphere};
use meshlane::geometry::{Geometry, MaterialIndex, MorphTarget};
use meshlane::glam::Vec3;
use meshlane::kernel::*;
use meshlane::units::{degrees, meters};
use meshlane::{Context, ErrorKind};

use super::layouts::{LaidMesh, Layout};
use super::meshes::{TestMesh, gap};
use super::mikktspace::rough_sheet;
use super::normals::fan;
use super::run::{self, assert_close, geometry_of, items_of, mesh_of, test_mesh_of, written};

pub struct Output {
    pub mesh: TestMesh,
    pub tangents: Vec<[f32; 4]>,
    sources: Vec<u32>,
}

pub fn cooked_in(context: &mut Context, mesh: &Mesh<'_>, options: CookOptions) -> Output {
    let cooked = cook(context, &mesh.with_attributes(&[]), &options).unwrap();
    let len = cooked.vertex_count();
    let mut vertices = vec![[0.0; 8]; len];
    let mut tangents = vec![[0.0; 4]; len];
    let mut sources = vec![0; len];
    let fields =
        [(0, 3), (12, 3), (24, 2)].map(|(offset, count)| meshlane::buffer::Field::new(offset, count, Format::F32));
    let mut output = CookOutput::default();
    [output.position, output.normal, output.uv] = StreamMut::interleaved(&mut vertices, fields).unwrap().map(Some);
    output.tangent = StreamMut::packed(tangents.as_flattened_mut(), 4).ok();
    output.source = StreamMut::packed(&mut sources, 1).ok();
    cooked.write(output).unwrap();
    Output { mesh: TestMesh { vertices, indices: cooked.indices().to_vec() }, tangents, sources }
}

fn cooked(mesh: &TestMesh, options: CookOptions) -> Output {
    cooked_in(&mut Context::new(), &LaidMesh::new(Layout::Packed, mesh).mesh(), options)
}

fn creased(mesh: &TestMesh, weight: NormalWeight) -> Vec<[f32; 3]> {
    let laid = LaidMesh::new(Layout::Planar, mesh);
    let options = CreaseOptions::default().weight(weight);
    written(Layout::Packed, mesh.indices.len(), |to| creased_normals(&mut Context::new(), &laid.mesh(), &options, to))
}

fn meshes() -> [TestMesh; 7] {
    let ring = TestMesh::ring(1500);
    let cuboid = test_mesh_of(&Cuboid::new().build().unwrap());
    [ring.shuffled().unwelded(), ring, cuboid, rough_sheet(1), rough_sheet(2), fan(40, 0.3), fan(300, 0.01)]
}

#[test]
fn it_gives_the_corners_of_the_separate_kernels_on_the_fewest_vertices() {
    for (mesh, weight) in meshes()
        .iter()
        .flat_map(|mesh| [None, Some(NormalWeight::Equal), Some(NormalWeight::default())].map(|weight| (mesh, weight)))
    {
        let remade = |weight| CookOptions::default().normals(CookNormals::Creased).weight(weight);
        let Output { mesh: ours, tangents, sources } = cooked(mesh, weight.map_or_else(CookOptions::default, remade));
        let corners = ours.unwelded();
        let expected = mesh.unwelded();
        assert_eq!((corners.items::<3>(0), corners.items::<2>(6)), (expected.items(0), expected.items(6)));
        assert_close(
            &corners.items(3),
            &weight.map_or_else(|| expected.items(3), |weight| creased(mesh, weight)),
            4e-6,
        );
        let corner_tangents: Vec<_> = ours.indices.iter().map(|&vertex| tangents[vertex as usize]).collect();
        assert_close(&corner_tangents, &run::mikktspace_tangents(&ours, Default::default()), 4e-6);

        let bits = |(vertex, tangent): (&[f32; 8], &[f32; 4])| (vertex.map(f32::to_bits), tangent.map(f32::to_bits));
        assert_eq!(ours.vertices.iter().zip(&tangents).map(bits).collect::<HashSet<_>>().len(), tangents.len());
        let next = ours.indices.iter().try_fold(0, |next, &vertex| (vertex <= next).then(|| next.max(vertex + 1)));
        assert_eq!(next, Some(tangents.len() as u32), "vertices are numbered by first use");
        for (vertex, &source) in ours.vertices.iter().zip(&sources) {
            assert!([0, 1, 2, 6, 7].iter().all(|&at| vertex[at] == mesh.vertices[source as usize][at]));
        }
    }
}

#[test]
fn copies_that_differ_only_by_rounding_become_one() {
    for source in [TestMesh::ring(300), fan(100, 0.0)] {
        let mut loose = source.unwelded();
        let exact = cooked(&source, CookOptions::default()).mesh;
        loose
            .vertices
            .iter_mut()
            .zip([0.0, 2e-7, -2e-7, 1e-7].iter().cycle())
            .for_each(|(vertex, noise)| vertex[3] += noise);
        assert_eq!(cooked(&loose, CookOptions::default()).mesh.indices, exact.indices);
        loose.vertices[150][3] += 1e-4;
        assert!(cooked(&loose, CookOptions::default()).mesh.vertices.len() > exact.vertices.len());
    }
}

#[test]
fn a_failed_write_names_the_cause_and_touches_nothing() {
    let laid = LaidMesh::new(Layout::Planar, &TestMesh::ring(900));
    let context = &mut Context::new();
    let bare = cook(context, &Mesh::new(laid.position.stream().slice(0..480)), &Default::default()).unwrap();
    let mut values = vec![7.0f32; 480 * 4];
    let mut bytes = vec![7u8; 480];
    for (case, kind) in [ErrorKind::Missing, ErrorKind::Capacity, ErrorKind::Argument].into_iter().enumerate() {
        let mut output = CookOutput::default();
        match case {
            0 => output.tangent = StreamMut::packed(&mut values, 4).ok(),
            1 => output.normal = StreamMut::packed(&mut values[..9], 3).ok(),
            _ => {
                (output.position, output.source) =
                    (StreamMut::packed(&mut values, 4).ok(), StreamMut::packed(&mut bytes, 1).ok())
            }
        }
        assert_eq!(bare.write(output).unwrap_err().kind(), kind);
    }
    assert!(values.iter().all(|&value| value == 7.0) && bytes.iter().all(|&byte| byte == 7));
}

#[test]
fn by_angle_and_position_a_boxs_corner_points_along_its_diagonal() {
    let cuboid = Cuboid::new().width(meters(5.0)).depth(meters(0.2)).build().unwrap();
    let mesh = test_mesh_of(&cuboid);
    let diagonals = |mesh: &TestMesh| -> Vec<_> {
        mesh.items::<3>(0).iter().map(|at| at.map(|x| x.signum() / 3f32.sqrt())).collect()
    };
    let options = NormalOptions::default().join_by_position(true);
    assert_close(&run::vertex_normals(&mesh, options.weight(NormalWeight::Angle)), &diagonals(&mesh), 1e-5);
    assert!(gap(&run::vertex_normals(&mesh, options)[0], &diagonals(&mesh)[0]) > 0.1);
    let smooth = CreaseOptions::default().angle(degrees(100.0)).weight(NormalWeight::Angle);
    let normals = items_of(&cuboid.to_creased_normals(&mut Context::new(), &smooth).unwrap(), "normal");
    assert_close(&normals, &diagonals(&mesh.unwelded()), 1e-5);
}

#[test]
fn joining_by_position_gives_the_normals_of_the_welded_mesh() {
    let mut welded = fan(20, 0.5);
    let joined = run::vertex_normals(&welded.unwelded(), NormalOptions::default().join_by_position(true));
    let normals = run::vertex_normals(&welded, NormalOptions::default().weight(NormalWeight::default()));
    assert_close(&joined, &welded.indices.iter().map(|&vertex| normals[vertex as usize]).collect::<Vec<_>>(), 1e-6);
    welded.vertices.push(welded.vertices[0]);
    let kept = run::vertex_normals(&welded, NormalOptions::default().join_by_position(true).keep_unused(true));
    assert_eq!(kept[21], [super::layouts::UNWRITTEN; 3]);
}

#[test]
fn a_very_large_fan_is_weighed_as_a_small_one_is() {
    let mut mesh = mesh_of(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.5]], &[0, 1, 2]);
    let small = creased(&TestMesh { indices: vec![0, 1, 2, 0, 2, 3], ..mesh.clone() }, NormalWeight::Angle);
    // The second face, in 400 slices.
    mesh.vertices
        .extend((0..=400).map(|at| at as f32 / 400.0).map(|t| [-t, 1.0 - t, 0.5 * t, 0.0, 0.0, 0.0, 0.0, 0.0]));
    mesh.indices.extend((4..404).flat_map(|at| [0, at, at + 1]));
    assert_close(&creased(&mesh, NormalWeight::Angle)[..1], &small[..1], 1e-4);
}

fn corners<const N: usize>(geometry: &Geometry, values: &Attribute) -> Vec<[f32; N]> {
    geometry.triangles().flatten().map(|vertex| values.view().stream().item(vertex as usize)).collect()
}

#[test]
fn a_geometrys_other_attributes_groups_and_targets_come_along() {
    let mut loose = geometry_of(&TestMesh::ring(400).unwelded());
    let len = loose.vertex_count();
    let halves: Vec<_> = (0..len).map(|vertex| u8::from(vertex < len / 2)).collect();
    let lifts: Vec<_> = (0..len).flat_map(|vertex| [0.0, f32::from(u8::from(vertex < 30)), 0.0]).collect();
    let plain = loose.cook(&mut Context::new(), &Default::default()).unwrap();
    loose.set_attribute("id", Attribute::from_packed(&halves, 1).unwrap());
    loose.add_morph_target(MorphTarget::new(Attribute::from_packed(&lifts, 3).unwrap())).unwrap();
    loose.add_group(30, 60, MaterialIndex(2));
    let cooked = loose.cook(&mut Context::new(), &Default::default()).unwrap();
    assert!((plain.vertex_count() + 1..len / 3).contains(&cooked.vertex_count()));
    assert_eq!((cooked.groups(), cooked.attribute("id").unwrap().format()), (loose.groups(), Format::U8));
    let of = |geometry: &Geometry, name| corners::<4>(geometry, geometry.attribute(name).unwrap());
    assert!(["position", "normal", "uv", "id"].into_iter().all(|name| of(&cooked, name) == of(&loose, name)));
    assert_eq!(of(&cooked, "tangent"), of(&plain, "tangent"));
    let target =
        |geometry: &Geometry| corners::<3>(geometry, geometry.morph_targets()[0].attributes.get("position").unwrap());
    assert_eq!(target(&cooked), target(&loose));
}

#[test]
fn a_targets_normals_and_tangents_are_made_with_the_geometrys() {
    let mut ball = Sphere::new().build().unwrap();
    let turned = |vector: [f32; 3]| Vec3::from(vector).rotate_z(0.7) - Vec3::from(vector);
    let offsets: Vec<_> = items_of(&ball, "position").into_iter().flat_map(|at| turned(at).to_array()).collect();
    let stale = || Attribute::zeroed(offsets.len() / 3, 3, Format::F32).unwrap();
    let target =
        MorphTarget::new(Attribute::from_packed(&offsets, 3).unwrap()).with("normal", stale()).with("tangent", stale());
    ball.set_morph_relative(true);
    ball.add_morph_target(target).unwrap();
    let options = CookOptions::default().normals(CookNormals::Creased).weight(NormalWeight::Angle);
    let cooked = ball.cook(&mut Context::new(), &options).unwrap();
    for (name, tolerance) in [("normal", 1e-3), ("tangent", 0.1)] {
        let base = corners::<3>(&cooked, cooked.attribute(name).unwrap());
        let expected: Vec<_> = base.into_iter().map(|vector| turned(vector).to_array()).collect();
        assert_close(&corners(&cooked, cooked.morph_targets()[0].attributes.get(name).unwrap()), &expected, tolerance);
    }
}
