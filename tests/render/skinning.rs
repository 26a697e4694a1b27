//! Skins and morph targets in the shader, against the CPU's deformer.

use meshlane::buffer::{Format, InterleavedBuffer};
use meshlane::builder::{Plane, Sphere};
use meshlane::kernel::TangentOptions;

use crate::support::*;

/// A red square of side 1 whose left edge follows joint 0, and whose right edge follows joint 1.
pub fn banner(segments: u32) -> Mesh {
    let geometry = Plane::new().width_segments(segments).height_segments(segments).build().unwrap();
    let positions = geometry.attribute(POSITION).unwrap().to_packed();
    let weights = Vec::from_iter(positions.chunks(3).map(|position| [0.5 - position[0], 0.5 + position[0]]));
    let geometry = with(geometry, SKIN_INDEX, floats(&vec![[0.0, 1.0]; weights.len()]));
    Mesh::new(with(geometry, SKIN_WEIGHT, floats(&weights)), paint(RED))
}

pub fn shifted(x: f32, y: f32) -> Mat4 {
    Mat4::from_translation(vec3(x, y, 0.0))
}

pub fn posed(mut mesh: Mesh, matrices: &[Mat4]) -> Mesh {
    mesh.set_joint_matrices(matrices).unwrap();
    mesh
}

fn in_format(values: &[f32], components: usize, format: Format) -> Attribute {
    let mut attribute = Attribute::zeroed(values.len() / components, components, format).unwrap();
    attribute.copy_from(Attribute::from_packed(values, components).unwrap().view().stream()).unwrap();
    attribute
}

/// A ball with a dense and a sparse morph target, and sets of this many influences whose weights have no set sum.
fn ball(sets: &[usize], joint_format: Format, weight_format: Format) -> Geometry {
    let mut ball = Sphere::new().radius(meters(0.5)).width_segments(12).height_segments(8).build().unwrap();
    ball.compute_tangents(&mut Context::new(), &TangentOptions::default()).unwrap();
    let positions = ball.attribute(POSITION).unwrap().to_packed();
    let mut first = 0;
    for (&count, suffix) in sets.iter().zip(["", "1"]) {
        let each = |value: &dyn Fn(&[f32], usize) -> f32| {
            let items = positions.chunks(3).flat_map(|at| (first..first + count).map(move |joint| value(at, joint)));
            Vec::from_iter(items)
        };
        // Floats round to the nearest joint, and the top of the ball has no weight.
        let joints = each(&|_, joint| (joint + 1) as f32 - 0.3);
        let weights =
            each(&|at, joint| if at[1] > 0.4 { 0.0 } else { 0.3 + 0.25 * (at[joint % 3] * 5.0 + joint as f32).sin() });
        ball.set_attribute(&format!("{SKIN_INDEX}{suffix}"), in_format(&joints, count, joint_format));
        ball.set_attribute(&format!("{SKIN_WEIGHT}{suffix}"), in_format(&weights, count, weight_format));
        first += count;
    }
    let len = ball.vertex_count();
    let dense =
        |scale: f32| Attribute::from_packed(&Vec::from_iter(positions.iter().map(|it| it.abs() * scale)), 3).unwrap();
    let sparse =
        |items: &[u32]| Attribute::sparse(len, items.into(), floats(&vec![[0.3, 0.1, 0.2]; items.len()])).unwrap();
    ball.set_morph_relative(true);
    ball.add_morph_target(MorphTarget::new(dense(0.3)).with(NORMAL, dense(0.8))).unwrap();
    ball.add_morph_target(MorphTarget::new(sparse(&[0, 41, 42, 54, 55, 56, 68])).with(NORMAL, sparse(&[]))).unwrap();
    ball
}

#[test]
fn the_picture_is_the_deformers() {
    let renderer = &mut Validated::new();
    let bends =
        (0..9).map(|joint| joint as f32).map(|at| Mat4::from_rotation_z(at.sin() * 0.6) * shifted(at * 0.03, 0.0));
    let bends = Vec::from_iter(bends.map(|bend| bend * Mat4::from_scale(vec3(1.3, 1.0, 0.8))));
    let mirrors = Vec::from_iter(bends.iter().map(|&bend| Mat4::from_scale(vec3(-1.0, 1.0, 1.0)) * bend));
    let mut interleaved = ball(&[4], Format::U8, Format::F32);
    let bytes = Vec::from_iter(interleaved.attribute(SKIN_INDEX).unwrap().to_packed().into_iter().map(|it| it as u8));
    interleaved
        .set_attribute(SKIN_INDEX, Attribute::interleaved(&InterleavedBuffer::new(&bytes, 4).unwrap(), 4, 0).unwrap());
    let bumpy =
        changed(Material::new(Shading::Normals, Color::WHITE), |it| it.normal_map = Some(solid([170, 200, 220, 255])));
    for (geometry, matrices) in [
        (interleaved, &bends),
        (ball(&[4, 4], Format::U16, Format::Unorm16), &mirrors),
        (ball(&[1], Format::F32, Format::F16), &bends),
        (ball(&[6, 1], Format::F32, Format::Unorm8), &bends),
    ] {
        let mut mesh = posed(Mesh::new(geometry, bumpy.clone()), matrices);
        mesh.set_morph_weight(0, 0.7).and(mesh.set_morph_weight(1, -0.6)).unwrap();
        let on_cpu = Mesh::new(mesh.posed(&mut Context::new()).unwrap(), bumpy.clone());
        let at_rest = Mesh::new(mesh.geometry.clone(), bumpy.clone());
        let bounds = scene_of([mesh.clone()]).bounds(&Context::new()).unwrap();
        assert_eq!(bounds.union(&on_cpu.geometry.bounding_box().unwrap()), bounds);
        let [found, expected, rest] = [mesh, on_cpu, at_rest].map(|mesh| renderer.picture_of(mesh));
        assert!(differing(&found, &expected) <= 3, "{} pixels differ", differing(&found, &expected));
        assert!(differing(&found, &rest) > 500);
    }
}

#[test]
fn a_joint_that_mirrors_acts_as_a_mirrored_node() {
    let renderer = &mut Validated::new();
    let mirror = Mat4::from_rotation_y(0.4) * Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
    let mut mesh = banner(1).with_pick_id(1);
    mesh.materials = Material::new(Shading::Normals, Color::WHITE).into();
    let by_node = renderer.picture_of(Node::from(mesh.clone()).with_matrix(mirror));
    let scene = scene_of([posed(mesh, &[mirror; 2])]);
    assert!(count(&by_node, CLEAR) < 3200 && differing(&renderer.picture(&scene), &by_node) == 0);
    for (z, is_front) in [(5.0, true), (-5.0, false)] {
        let camera = flat_camera().looking_at(Vec3::Z * z, Vec3::ZERO);
        let caster = Raycaster::new(camera.ray([32, 30], [SIDE; 2]).unwrap());
        assert_eq!(scene.raycast(&mut Context::new(), &caster).unwrap().is_some(), is_front);
        assert_eq!(renderer.pick(&scene, &camera, [32, 30]).unwrap().is_some(), is_front);
    }
}

#[test]
fn a_crowd_is_one_draw_for_each_part_and_uploads_only_its_matrices() {
    let renderer = &mut Validated::new();
    let parts = [banner(1), changed(banner(2), |it| it.materials = paint(BLUE).into())];
    let mut scene = Scene::new();
    let place = |at: u32| {
        shifted((at % 10) as f32 / 8.0 - 0.9375, (at / 10) as f32 / 8.0 - 0.9375) * Mat4::from_scale(Vec3::splat(0.125))
    };
    for at in 0..100 {
        for (part, x) in parts.iter().zip([0.0, 0.0625]) {
            let mesh = posed(part.clone(), &[place(at); 2]).with_pick_id(at);
            scene.add(Node::from(mesh).at(vec3(x, 0.0, x)));
        }
    }
    let image = renderer.picture(&scene);
    assert_eq!([RED, BLUE].map(|pixel| count(&image, pixel)), [10 * 2 * 4, 100 * 16]);
    assert_eq!(renderer.stats().draws, 2);
    scene.add(Light::directional(Color::WHITE, 1.0).with_shadow());
    renderer.render(&scene, &flat_camera()).unwrap();
    assert_eq!((renderer.stats().draws, renderer.stats().uploaded_bytes), (4, 100 * 2 * 48));
    let pick = renderer.pick(&scene, &flat_camera(), [4 * 7 + 3, 63 - 4 * 3 - 1]).unwrap().unwrap();
    assert_eq!((pick.id, pick.node, pick.instance), (37, scene.roots()[75], 0));
}

#[test]
fn culling_shadows_picks_and_rays_follow_the_pose() {
    let renderer = &mut Validated::new();
    let far_away = |matrices: &[Mat4]| Node::from(posed(banner(1), matrices).with_pick_id(7)).at(vec3(9.0, 0.0, 1.0));
    assert_eq!(count(&renderer.picture_of(far_away(&[shifted(0.0, 0.1); 2])), RED), 0);
    assert_eq!(renderer.stats().culled, 1);

    let mut scene = scene_of([far_away(&[shifted(-9.5, 0.5); 2])]);
    let bounds = scene.bounds(&Context::new()).unwrap();
    assert_eq!((bounds.min, bounds.max), (vec3(-1.0, 0.0, 1.0), vec3(0.0, 1.0, 1.0)));
    assert_eq!(renderer.pick(&scene, &flat_camera(), [16, 15]).unwrap().map(|pick| pick.id), Some(7));
    let caster = Raycaster::new(flat_camera().ray([16, 14], [SIDE; 2]).unwrap());
    assert_eq!(scene.raycast(&mut Context::new(), &caster).unwrap().unwrap().1.distance, meters(4.0));

    scene.add(changed(Mesh::new(square(2.0), matte()), |floor| floor.casts_shadow = false));
    scene.add(
        Node::from(Light::directional(Color::WHITE, 2.0).with_shadow()).looking_at(vec3(-1.0, 1.0, 1.0), Vec3::ZERO),
    );
    assert_quarters(&renderer.picture(&scene), [RED, WHITE, WHITE, BLACK]);
}

#[test]
fn a_pose_that_does_not_fit_is_refused() {
    let renderer = &mut Validated::new();
    let mut plain = Mesh::new(square(1.0), matte());
    assert_fails(plain.set_joint_matrices(&[Mat4::IDENTITY]), ErrorKind::Missing, "skinIndex");
    assert_fails(banner(1).set_joint_matrices(&[Mat4::IDENTITY, Mat4::NAN]), ErrorKind::Argument, "joint 1");
    let mut refuses = |change: &dyn Fn(&mut Geometry), joints: usize, kind, words| {
        let mut mesh = posed(banner(1), &vec![Mat4::IDENTITY; joints]);
        change(mesh.geometry_mut());
        assert_fails(mesh.posed(&mut Context::new()), kind, words);
        assert_fails(renderer.render(&scene_of([mesh]), &flat_camera()), kind, words);
    };
    refuses(&|_| {}, 1, ErrorKind::IndexRange, "joint 1 of vertex 1");
    refuses(&|it| it.set_attribute(SKIN_INDEX, floats(&[[-1.0, 0.0]; 4])), 2, ErrorKind::IndexRange, "is -1");
    refuses(&|it| drop(it.remove_attribute(SKIN_WEIGHT)), 2, ErrorKind::Missing, "skinWeight");
}
