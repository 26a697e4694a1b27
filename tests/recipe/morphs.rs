//! Morph targets, through every step.

use meshlane::Context;
use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, GeometryWeldOptions, MorphTarget, NORMAL, POSITION, TANGENT};
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::recipe::{Normals, Recipe, Tangents};

use crate::meshes::*;

/// A target's values at full weight.
fn morphed(geometry: &Geometry, target: usize, name: &str) -> Vec<Vec3> {
    let own = vectors_of(geometry.morph_targets()[target].attributes.get(name).unwrap());
    let base =
        vectors(geometry, name).into_iter().map(|base| if geometry.morph_relative() { base } else { Vec3::ZERO });
    base.zip(own).map(|(base, own)| base + own).collect()
}

fn bump(u: f32, v: f32) -> Vec3 {
    flat(u, v) + Vec3::Z * (0.1 - (u - 0.5) * (u - 0.5) - (v - 0.5) * (v - 0.5)).max(0.0)
}

#[test]
fn a_target_gets_the_normals_and_tangents_of_the_surface_that_it_makes() {
    let shading = Recipe::empty().normals(Normals::Seamless).tangents(Tangents::Three);
    for (is_relative, recipe) in [(false, &shading), (true, &shading), (true, &Recipe::default())] {
        let mut cloth = sheet([12, 12], flat);
        let target = sheet([12, 12], |u, v| if is_relative { bump(u, v) - flat(u, v) } else { bump(u, v) });
        cloth.add_morph_target(MorphTarget::new(target.attribute(POSITION).unwrap().clone())).unwrap();
        cloth.set_morph_relative(is_relative);
        let (cloth, _) = prepared(recipe, cloth);
        let mut posed = cloth.clone();
        posed.take_morph_targets();
        posed.set_attribute(POSITION, attribute(morphed(&cloth, 0, POSITION)));
        let (posed, _) = prepared(&shading, posed);
        for name in [NORMAL, TANGENT] {
            let errors = morphed(&cloth, 0, name).into_iter().zip(vectors(&posed, name)).map(|(a, b)| a.distance(b));
            assert!(errors.fold(0.0, f32::max) < 1e-4, "{name}, relative: {is_relative}");
        }
        assert!(morphed(&cloth, 0, NORMAL).iter().any(|normal| normal.z < 0.95));
    }
}

#[test]
fn flat_faces_stay_flat_in_a_target() {
    let mut square = sheet([1, 1], flat);
    square.add_morph_target(MorphTarget::new(attribute([Vec3::ZERO, Vec3::Z, Vec3::ZERO, Vec3::ZERO]))).unwrap();
    square.set_morph_relative(true);
    let (square, _) = prepared(&Recipe::default().normals(Normals::Flat), square);
    let positions = morphed(&square, 0, POSITION);
    let normals = morphed(&square, 0, NORMAL);
    for triangle in square.triangles() {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        let face = (b - a).cross(c - a).normalize();
        assert!(triangle.iter().all(|&vertex| normals[vertex as usize].distance(face) < 1e-5));
    }
}

#[test]
fn sparse_targets_stay_sparse_and_mean_the_same_as_dense_ones() {
    let face = |is_sparse: bool| {
        let mut face = sheet([30, 30], hills);
        for first in [0, 200, 500] {
            let offsets = attribute((0..4).map(|at| noise(at) * 0.02));
            let offsets = Attribute::sparse(face.vertex_count(), (first..first + 4).collect(), offsets).unwrap();
            face.add_morph_target(MorphTarget::new(if is_sparse { offsets } else { offsets.to_planar().unwrap() }))
                .unwrap();
        }
        face.set_morph_relative(true);
        let loose = face.to_non_indexed().unwrap();
        let turn =
            Mat4::from_scale_rotation_translation(Vec3::new(-1.0, 2.0, 1.0), Quat::from_rotation_x(1.0), Vec3::Z * 9.0);
        Geometry::merge([&loose, &moved(loose.clone(), turn)], false).unwrap()
    };
    let welding =
        Recipe::empty().weld(GeometryWeldOptions::default()).normals(Normals::Seamless).tangents(Tangents::MikkTSpace);
    for recipe in [welding, Recipe::default().simplify(0.5)] {
        let [sparse, dense] = [true, false].map(|is_sparse| prepared(&recipe, face(is_sparse)).0);
        assert_eq!(vectors(&sparse, POSITION), vectors(&dense, POSITION));
        for (one, other) in sparse.morph_targets().iter().zip(dense.morph_targets()) {
            for name in [POSITION, NORMAL, TANGENT] {
                let held = one.attributes.get(name).unwrap();
                assert!((1..80).contains(&held.as_sparse().unwrap().0.len()), "{name}");
                assert_eq!(held.to_packed(), other.attributes.get(name).unwrap().to_packed(), "{name}");
            }
        }
        assert_eq!(sparse.diagnose(&mut Context::new()).unwrap(), dense.diagnose(&mut Context::new()).unwrap());
    }
}

#[test]
fn a_sparse_attribute_reads_as_any_other_and_a_write_expands_it() {
    let mut sparse = Attribute::sparse(4, vec![1, 3], attribute([Vec3::X, Vec3::Y])).unwrap();
    assert_eq!(vectors_of(&sparse), [Vec3::ZERO, Vec3::X, Vec3::ZERO, Vec3::Y]);
    assert_eq!(sparse.planes::<f32, 3>().unwrap()[1], [0.0, 0.0, 0.0, 1.0]);
    let stamp = (sparse.id(), sparse.version());
    sparse.set_component(0, 2, 5.0).unwrap();
    assert!(sparse.as_sparse().is_none() && sparse.id() == stamp.0 && sparse.version() > stamp.1);
    assert_eq!(vectors_of(&sparse), [Vec3::Z * 5.0, Vec3::X, Vec3::ZERO, Vec3::Y]);
    for items in [vec![3, 1], vec![1, 1], vec![1, 4], vec![1]] {
        assert!(Attribute::sparse(4, items, attribute([Vec3::X, Vec3::Y])).is_err());
    }
}

#[test]
fn a_decals_targets_are_as_sparse_as_the_faces() {
    let mut face = sheet([30, 30], flat);
    let offsets = Attribute::sparse(face.vertex_count(), vec![480], attribute([Vec3::Z])).unwrap();
    face.add_morph_target(MorphTarget::new(offsets)).unwrap();
    face.set_morph_relative(true);
    let mut model = model_of([face]);
    let side = meshlane::units::meters(3.0);
    let projector = meshlane::kernel::Projector::new(Default::default(), side, side, side);
    let pose = meshlane::io::Animator::new(&model).unwrap();
    model.add_decal(&mut Context::new(), &pose, &projector, &Default::default(), &Default::default()).unwrap();
    let carried = part(&model, 1).morph_targets()[0].attributes.get(POSITION).unwrap();
    assert_eq!(carried.as_sparse().map(|sparse| sparse.0.len()), Some(6));
}
