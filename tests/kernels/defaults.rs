//! What someone who sets no option gets: bevels, cylinders, sheets, tangents and seams.

use std::collections::HashSet;
use std::f32::consts::TAU;

use meshlane::buffer::{Stream, StreamMut};
use meshlane::builder::Sphere;
use meshlane::glam::{Quat, Vec3};
use meshlane::kernel::{self, CookNormals, CookOptions, CookOutput, CreaseOptions, Mesh, NormalOptions};
use meshlane::units::degrees;
use meshlane::{Context, ErrorKind};

use super::cook::cooked_in;
use super::layouts::{LaidMesh, Layout};
use super::meshes::{Random, TestMesh};
use super::mikktspace::rough_sheet;
use super::run::*;

fn cooked(mesh: &TestMesh, angle: f32) -> TestMesh {
    let options = CookOptions::default().normals(CookNormals::Creased).crease_angle(degrees(angle)).tangents(None);
    let laid = LaidMesh::new(Layout::Packed, mesh);
    let mut context = Context::new();
    let cooked = kernel::cook(&mut context, &laid.mesh(), &options).unwrap();
    let normals = written::<3>(Layout::Packed, cooked.vertex_count(), |normal| {
        let mut output = CookOutput::default();
        output.normal = Some(normal);
        cooked.write(output)
    });
    let vertices = normals.into_iter().map(|[x, y, z]| [0.0, 0.0, 0.0, x, y, z, 0.0, 0.0]).collect();
    TestMesh { vertices, indices: cooked.indices().to_vec() }
}

/// Each corner's normal, on which creased normals and the cook must agree.
fn normals_at(mesh: &TestMesh, angle: f32) -> Vec<[f32; 3]> {
    let normals = creased_normals_with(mesh, CreaseOptions::default().angle(degrees(angle)));
    assert_close(&cooked(mesh, angle).unwelded().items(3), &normals, 4e-6);
    normals
}

fn joined_normals(mesh: &TestMesh) -> Vec<[f32; 3]> {
    vertex_normals(&mesh.unwelded(), NormalOptions::default().join_by_position(true))
}

fn degrees_between(one: [f32; 3], other: impl Into<Vec3>) -> f32 {
    assert!((Vec3::from(one).length() - 1.0).abs() < 1e-5, "{one:?} is not a unit vector");
    let other = other.into();
    Vec3::from(one).cross(other).length().atan2(Vec3::from(one).dot(other)).to_degrees()
}

/// A profile of radii and heights turned about z, with each quad split at random.
fn lathe(profile: &[[f32; 2]], sides: u32) -> TestMesh {
    let point = |[radius, z]: [f32; 2], side: u32| {
        let (sine, cosine) = (TAU * side as f32 / sides as f32).sin_cos();
        [radius * cosine, radius * sine, z]
    };
    let positions: Vec<_> = profile.iter().flat_map(|&ring| (0..sides).map(move |side| point(ring, side))).collect();
    let mut random = Random(7);
    let quad = |a: u32| {
        let b = a - a % sides + (a + 1) % sides;
        let [c, d] = [b + sides, a + sides];
        if random.below(2) == 0 { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] }
    };
    mesh_of(&positions, &(0..positions.len() as u32 - sides).flat_map(quad).collect::<Vec<_>>())
}

fn with_backs(mesh: &TestMesh) -> TestMesh {
    let backs = mesh.indices.chunks(3).flat_map(|corners| [corners[1], corners[0], corners[2]]);
    TestMesh { indices: mesh.indices.iter().copied().chain(backs).collect(), ..mesh.clone() }
}

#[test]
fn a_small_part_creases_as_a_large_one() {
    let large = TestMesh::ring(600);
    let mut small = large.clone();
    small.vertices.iter_mut().for_each(|vertex| vertex[..3].iter_mut().for_each(|value| *value /= 128.0));
    assert_close(&creased_normals_with(&small, Default::default()), &normals_at(&large, 60.0), 1e-6);
}

#[test]
fn a_flat_face_stays_flat_beside_a_chamfer() {
    let profile = [[0.0, 0.0], [0.0495, 0.0], [0.05, 0.0005], [0.05, 0.0995], [0.0495, 0.1], [0.0, 0.1]];
    for sides in [4, 6, 32] {
        let mesh = lathe(&profile, sides);
        let faces = flat_normals(&mesh);
        for normals in [normals_at(&mesh, 60.0), normals_at(&mesh, 180.0), joined_normals(&mesh)] {
            for (&normal, &face) in normals.iter().zip(&faces) {
                assert!(face[2].abs() < 0.999 || degrees_between(normal, face) < 5.0, "a cap has {normal:?}");
                assert!(face[2] != 0.0 || face == [0.0; 3] || normal[2].abs() < 0.087, "a wall has {normal:?}");
            }
        }
    }
}

#[test]
fn a_cap_that_is_cut_into_thin_triangles_stays_flat_beside_a_chamfer() {
    for sides in [32, 200] {
        let mut pin = lathe(&[[0.0195, 0.0], [0.02, 0.0005], [0.02, 0.1]], sides);
        let first_of_cap = pin.indices.len();
        pin.indices.extend((2..sides).flat_map(|corner| [0, corner, corner - 1]));
        for normals in [normals_at(&pin, 60.0), normals_at(&pin, 180.0), joined_normals(&pin)] {
            let tilt = normals[first_of_cap..].iter().map(|&normal| degrees_between(normal, -Vec3::Z));
            assert!(tilt.fold(0.0, f32::max) < 5.0, "{sides} sides");
        }
    }
}

#[test]
fn a_floor_before_it_in_the_file_does_not_weigh_on_a_tubes_parallel_face() {
    let tube = lathe(&[[0.1, 0.0], [0.1, 1.0]], 12);
    let [a, b, c] = [0, 1, 2].map(|corner| Vec3::from(tube.corner_positions()[corner]));
    let floor = [a, b, c].map(|corner| (corner * 100.0).to_array());
    let both = mesh_of(&[&floor[..], &tube.corner_positions()].concat(), &Vec::from_iter(0..75));
    for (&normal, alone) in normals_at(&both, 60.0)[3..].iter().zip(normals_at(&tube, 60.0)) {
        assert!(degrees_between(normal, alone) < 0.1);
    }
}

#[test]
fn a_sheet_whose_sides_share_vertices_has_the_normals_of_its_first_side() {
    let sheet =
        mesh_of(&[[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.1], [0.0, 1.0, 0.0]], &[0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2]);
    let normals = vertex_normals(&sheet, NormalOptions::default().join_by_position(true));
    assert!(normals.iter().all(|normal| normal[2] > 0.9), "{normals:?}");
}

#[test]
fn a_cylinder_and_a_sphere_are_round_however_their_quads_are_split() {
    let tube = lathe(&[[1.0, 0.0], [1.0, 0.1], [1.0, 3.0]], 7);
    for normals in [normals_at(&tube, 60.0), normals_at(&tube, 180.0), joined_normals(&tube)] {
        for (normal, [x, y, _]) in normals.into_iter().zip(tube.corner_positions()) {
            assert!(degrees_between(normal, [x, y, 0.0]) < 0.01);
        }
    }
    let ball = test_mesh_of(&Sphere::new().build().unwrap());
    for (normal, position) in normals_at(&ball, 60.0).into_iter().zip(ball.corner_positions()) {
        assert!(degrees_between(normal, position) < 6.0, "{normal:?} at {position:?}");
    }
}

#[test]
fn each_side_of_a_sheet_has_the_normals_that_it_would_have_alone() {
    let leaf =
        |rise: f32| mesh_of(&[[0.0; 3], [0.4, 0.5, rise], [0.0, 1.2, 0.0], [-0.4, 0.5, rise]], &[0, 1, 2, 0, 2, 3]);
    let cone = lathe(&[[1.0, 0.0], [0.0, 2.0]], 40);
    for mut front in [leaf(0.0), leaf(0.1), leaf(0.9), lathe(&[[1.0, 0.0], [1.5, 1.0], [1.0, 2.0]], 9), cone] {
        let turn = Quat::from_scaled_axis(Vec3::new(0.3, 0.7, -0.2));
        front.vertices.iter_mut().for_each(|vertex| (turn * Vec3::from_slice(vertex)).write_to_slice(vertex));
        let has_area = flat_normals(&front).into_iter().map(|normal| normal != [0.0; 3]);
        front.indices = front.indices.iter().zip(has_area).filter(|pair| pair.1).map(|pair| *pair.0).collect();
        let both = with_backs(&front);
        let back = TestMesh { indices: both.indices[front.indices.len()..].to_vec(), ..front.clone() };
        let apart = |angle| [normals_at(&front, angle), normals_at(&back, angle)].concat();
        for angle in [0.0, 61.0, 100.0, 179.0, 180.0] {
            assert_close(&normals_at(&both, angle), &apart(angle), 1e-5);
            assert_close(&normals_at(&both.unwelded(), angle), &apart(angle), 1e-5);
        }
        assert_close(&joined_normals(&both), &apart(180.0), 1e-5);
    }
}

#[test]
fn so_has_each_side_of_a_large_sheet() {
    let profile: Vec<_> = (0..30).map(|row| [1.0 + 0.3 * (row % 3) as f32, 0.2 * row as f32]).collect();
    let front = lathe(&profile, 24);
    for angle in [60.0, 180.0] {
        assert_close(&normals_at(&with_backs(&front), angle)[..front.indices.len()], &normals_at(&front, angle), 1e-5);
    }
}

#[test]
fn the_sides_of_a_bent_quad_may_be_cut_differently() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.1], [1.0, 1.0, 0.0], [0.0, 1.0, 0.1]];
    let mesh = mesh_of(&corners, &[0, 1, 2, 0, 2, 3, 3, 2, 1, 3, 1, 0]);
    for (corner, normal) in normals_at(&mesh, 180.0).into_iter().enumerate() {
        assert!(degrees_between(normal, if corner < 6 { Vec3::Z } else { -Vec3::Z }) < 10.0);
    }
}

#[test]
fn at_180_degrees_a_tip_has_one_normal_and_a_wedge_is_not_lit_from_behind() {
    for sides in [3, 8, 50] {
        let cone = lathe(&[[0.05, 0.0], [0.0, 1.0]], sides);
        for (normal, position) in normals_at(&cone, 180.0).into_iter().zip(cone.corner_positions()) {
            assert!(position[2] == 0.0 || degrees_between(normal, Vec3::Z) < 0.1);
        }
        assert_eq!(cooked(&cone, 180.0).vertices.len(), sides as usize + 1);
    }
    for rise in [0.01, 0.2, 0.7] {
        let corners = [[0.0; 3], [0.0, 1.0, 0.0], [9.0, 0.5, 0.0], [1.0, 0.5, rise]];
        let wedge = mesh_of(&corners, &[0, 1, 2, 1, 0, 3, 0, 2, 3, 2, 1, 3]);
        for normals in [normals_at(&wedge, 180.0), joined_normals(&wedge)] {
            for (normal, face) in normals.into_iter().zip(flat_normals(&wedge)) {
                assert!(degrees_between(normal, face) < 91.0);
            }
        }
    }
}

#[test]
fn tangents_are_unit_and_square_to_normals_of_any_length() {
    let mut random = Random(8);
    for (seed, length) in [(1, 1.0), (2, 0.98), (3, 3.0)] {
        let mut mesh = rough_sheet(seed);
        for vertex in &mut mesh.vertices {
            let own = if random.below(5) == 0 { Vec3::X } else { Vec3::from_slice(&vertex[3..]) };
            (own * length).write_to_slice(&mut vertex[3..]);
        }
        let cooked = cooked_in(&mut Context::new(), &LaidMesh::new(Layout::Packed, &mesh).mesh(), Default::default());
        for (tangents, normals) in [
            (vertex_tangents(&mesh, Default::default()), mesh.items::<3>(3)),
            (mikktspace_tangents(&mesh, Default::default()), mesh.unwelded().items(3)),
            (cooked.tangents, cooked.mesh.items(3)),
        ] {
            for ([x, y, z, w], normal) in tangents.into_iter().zip(normals) {
                assert!((degrees_between([x, y, z], normal) - 90.0).abs() < 0.002 && w.abs() == 1.0);
            }
        }
    }
}

#[test]
fn source_gives_the_right_colours_across_a_seam() {
    let loose = TestMesh::ring(200).unwelded();
    let len = loose.vertices.len();
    let colours: Vec<_> = (0..len).map(|vertex| u8::from(vertex < len / 2)).collect();
    let attributes = [Stream::packed(&colours, 1).unwrap()];
    let laid = LaidMesh::new(Layout::Packed, &loose);
    let vertex_count = |mesh: Mesh<'_>, options: CookOptions| {
        let mut context = Context::new();
        let cooked = kernel::cook(&mut context, &mesh, &options)?;
        let mut sources = vec![0u32; cooked.vertex_count()];
        let mut output = CookOutput::default();
        output.source = Some(StreamMut::packed(&mut sources, 1)?);
        cooked.write(output)?;
        assert!(cooked.indices().iter().map(|&index| &colours[sources[index as usize] as usize]).eq(&colours));
        meshlane::Result::<_>::Ok(sources.len())
    };
    for mesh in [laid.mesh(), Mesh::new(laid.position.stream())] {
        let mut context = Context::new();
        let plain = kernel::cook(&mut context, &mesh, &CookOptions::default()).unwrap();
        let fewest = plain.indices().iter().zip(&colours).collect::<HashSet<_>>().len();
        assert!(plain.vertex_count() < fewest && fewest < len);
        assert_eq!(vertex_count(mesh.with_attributes(&attributes), CookOptions::default()).unwrap(), fewest);
        assert_eq!(vertex_count(mesh, CookOptions::default().source(true)).unwrap(), len);
        assert_eq!(vertex_count(mesh, CookOptions::default()).unwrap_err().kind(), ErrorKind::Argument);
    }
    let short = [attributes[0].slice(0..5)];
    assert_eq!(
        vertex_count(laid.mesh().with_attributes(&short), Default::default()).unwrap_err().kind(),
        ErrorKind::Mismatch
    );
}
