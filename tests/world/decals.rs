//! A world's decal is each instance's own decal, one after another.

use meshlane::Context;
use meshlane::buffer::{Field, Format, StreamMut};
use meshlane::glam::{DVec3, Mat4, Vec2, Vec3, Vec4};
use meshlane::kernel::{
    Bvh, DecalOptions, DecalOutput, Decals, DeformOutput, Deformer, DeformerNormals, DeformerOptions, Instance,
    MorphMode, Pose, Projector, Skinning, decal,
};
use meshlane::math::Ray;
use meshlane::units::meters;

use crate::support::{Random, Rig, Shape, joint_matrices, stream, stream_mut, world_of};

#[derive(Debug)]
struct Written {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<u32>,
    instances: Vec<u32>,
}

fn written(decals: &Decals<'_>) -> Written {
    let len = decals.vertex_count();
    let mut all = Written {
        positions: vec![Vec3::ZERO; len],
        normals: vec![Vec3::ZERO; len],
        uvs: vec![Vec2::ZERO; len],
        triangles: vec![0; len],
        instances: vec![0; len],
    };
    let mut output = DecalOutput::default();
    output.position = Some(stream_mut(&mut all.positions));
    output.normal = Some(stream_mut(&mut all.normals));
    output.uv = StreamMut::packed::<f32>(bytemuck::cast_slice_mut(&mut all.uvs), 2).ok();
    output.triangle = StreamMut::packed(&mut all.triangles, 1).ok();
    output.instance = StreamMut::packed(&mut all.instances, 1).ok();
    decals.write(output).unwrap();
    all
}

fn tangents(decals: &Decals<'_>) -> Vec<Vec4> {
    let mut tangents = vec![Vec4::ZERO; decals.vertex_count()];
    let mut output = DecalOutput::default();
    output.tangent = StreamMut::packed::<f32>(bytemuck::cast_slice_mut(&mut tangents), 4).ok();
    decals.write(output).unwrap();
    tangents
}

fn projector(position: Vec3, side: f32) -> Projector {
    Projector::new(position.as_dvec3(), meters(side), meters(side), meters(side))
}

#[test]
fn one_box_cuts_a_wall_crates_and_characters_as_each_alone() {
    let random = &mut Random(14);
    let context = &mut Context::new();
    let rig = Rig::new(random, 8, 4, 1, Skinning::Linear);
    let joints = joint_matrices(random, 0.7);
    let pose = Pose::default().matrices(&joints).morph_weights(&[0.5]);
    let shapes = [Shape::square(), Shape::ball(5), rig.deformed(&pose)];
    let meshes = [shapes[0].mesh(), shapes[1].mesh().with_normal(stream(&shapes[1].positions)), shapes[2].mesh()];
    let trees = [shapes[0].bvh(), Bvh::new(context, &meshes[1]).unwrap(), rig.bvh()];
    let matrices = Vec::from_iter((0..30).map(|_| random.matrix(3.0)));
    let instances = matrices.iter().enumerate().map(|(at, &matrix)| {
        let instance = Instance::new(&trees[at % 3]).mesh_to_world(matrix).layers(if at % 5 == 0 { 2 } else { 1 });
        if at % 3 == 2 { instance.pose(pose) } else { instance }
    });
    let world = world_of(context, &Vec::from_iter(instances));
    let projector = projector(Vec3::ZERO, 3.0).facing(DVec3::new(1.0, 2.0, -3.0));
    for options in [DecalOptions::default(), DecalOptions::default().whole_triangles(true)] {
        let all = written(&world.decal(context, &projector, &options.layers(1)).unwrap());
        let mut done = 0;
        let mut kinds = [false; 3];
        for (at, matrix) in matrices.iter().enumerate().filter(|(at, _)| at % 5 != 0) {
            let own = written(
                &decal(context, &meshes[at % 3], &projector.mesh_to_world(matrix.as_dmat4()), &options).unwrap(),
            );
            let range = done..done + own.positions.len();
            assert!(
                all.instances[range.clone()].iter().all(|&instance| instance as usize == at),
                "{at} {range:?} {:?}",
                all.instances
            );
            assert_eq!((&all.positions[range.clone()], &all.uvs[range.clone()]), (&own.positions[..], &own.uvs[..]));
            assert_eq!(all.triangles[range.clone()], own.triangles);
            if at % 3 == 1 {
                assert_eq!(all.normals[range.clone()], own.normals);
            }
            kinds[at % 3] |= !range.is_empty();
            done = range.end;
        }
        assert_eq!((done, kinds), (all.positions.len(), [true; 3]));
        assert!(all.normals.iter().all(|normal| normal.length() > 0.7));
    }
}

#[test]
fn a_decal_on_a_character_comes_back_at_rest_and_stays_on_the_skin_in_every_pose() {
    let random = &mut Random(15);
    let context = &mut Context::new();
    for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
        let rig = Rig::new(random, 12, 8, 0, skinning);
        let bvh = rig.bvh();
        let joints = joint_matrices(random, 0.6);
        let instance = Instance::new(&bvh).mesh_to_world(Mat4::from_translation(Vec3::X * 40.0));
        let world = world_of(context, &[instance.pose(Pose::default().matrices(&joints))]);
        let hit = world.raycast(&Ray::new(Vec3::new(40.0, 0.0, -5.0), Vec3::Z)).unwrap().unwrap();
        let projector = projector(hit.position, 0.8).facing(hit.normal.as_dvec3());
        let options = DecalOptions::default().mesh_space(true).whole_triangles(true).indexed(true);
        let decals = world.decal(context, &projector, &options).unwrap();
        let len = decals.vertex_count();
        let piece = written(&decals);
        let rest = Shape { positions: piece.positions, indices: decals.indices().unwrap().to_vec() };
        let mut patch = Rig {
            rest,
            influences: 8,
            joints: vec![0; len * 8],
            weights: vec![0.0; len * 8],
            targets: vec![],
            skinning,
        };
        let mut output = DecalOutput::default();
        output.joints = StreamMut::packed(&mut patch.joints, 8).ok();
        output.weights = StreamMut::packed(&mut patch.weights, 8).ok();
        decals.write(output).unwrap();
        assert!(len > 20 && piece.triangles.contains(&(hit.triangle as u32)));
        for _ in 0..3 {
            let joints = joint_matrices(random, 1.5);
            let [body, patch_posed] = [&rig, &patch].map(|rig| rig.deformed(&Pose::default().matrices(&joints)));
            for (rest, posed) in patch.rest.positions.iter().zip(patch_posed.positions) {
                let vertex = rig.rest.positions.iter().position(|at| at == rest).unwrap();
                assert!(posed.abs_diff_eq(body.positions[vertex], 1e-5));
            }
        }
    }
}

#[test]
fn a_posed_characters_normals_turn_with_it() {
    let context = &mut Context::new();
    let rig = Rig::new(&mut Random(16), 8, 2, 0, Skinning::Linear);
    let mesh = rig.rest.mesh().with_normal(stream(&rig.rest.positions));
    let bvh = rig.with_options(|options| Bvh::new_skinned(context, &mesh, options)).unwrap();
    let joints = [Mat4::from_rotation_y(2.0); crate::support::JOINTS];
    let world = world_of(context, &[Instance::new(&bvh).pose(Pose::default().matrices(&joints))]);
    for mesh_space in [false, true] {
        let options = DecalOptions::default().whole_triangles(true).mesh_space(mesh_space);
        let all = written(&world.decal(context, &projector(Vec3::Z, 0.8), &options).unwrap());
        assert!(all.positions.len() > 20 && (all.positions.iter().sum::<Vec3>().z > 0.0) != mesh_space);
        assert!(all.positions.iter().zip(&all.normals).all(|(position, normal)| position.abs_diff_eq(*normal, 1e-5)));
    }
}

#[test]
fn a_joint_that_mirrors_is_painted_as_an_instance_that_mirrors() {
    let context = &mut Context::new();
    let rig = Rig::new(&mut Random(3), 6, 2, 0, Skinning::Linear);
    let mirror = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let joints = [mirror; crate::support::JOINTS];
    let tree = rig.bvh();
    let projector = projector(Vec3::new(0.1, 0.2, 0.0), 3.0);
    let instances =
        [Instance::new(&tree).pose(Pose::default().matrices(&joints)), Instance::new(&tree).mesh_to_world(mirror)];
    for mesh_space in [false, true] {
        let [by_joint, by_matrix] = instances.each_ref().map(|instance| {
            let world = world_of(context, std::slice::from_ref(instance));
            written(&world.decal(context, &projector, &DecalOptions::default().mesh_space(mesh_space)).unwrap())
        });
        assert!(!by_joint.triangles.is_empty() && by_joint.triangles == by_matrix.triangles);
        for (ours, theirs) in [(by_joint.positions, by_matrix.positions), (by_joint.normals, by_matrix.normals)] {
            assert!(ours.iter().zip(&theirs).all(|(one, other)| one.distance(*other) < 1e-5));
        }
    }
}

#[test]
fn normals_turn_with_the_morph_targets() {
    let context = &mut Context::new();
    let square = Shape::square();
    let turned = square.moved(Mat4::from_rotation_y(1.0)).positions;
    let targets = [stream(&turned)];
    let options = DeformerOptions::default().morph_positions(&targets, MorphMode::Absolute);
    let tree = Bvh::new_skinned(context, &square.mesh().with_normal(stream(&[Vec3::Z; 4])), &options).unwrap();
    let world = world_of(context, &[Instance::new(&tree).pose(Pose::default().morph_weights(&[1.0]))]);
    let normals =
        written(&world.decal(context, &projector(Vec3::ZERO, 1.0), &DecalOptions::default()).unwrap()).normals;
    assert!(
        !normals.is_empty()
            && normals.iter().all(|normal| normal.distance(Vec3::new(1f32.sin(), 0.0, 1f32.cos())) < 1e-5)
    );
}

#[test]
fn an_indexed_decal_keeps_the_meshs_seams() {
    let context = &mut Context::new();
    let rig = Rig::new(&mut Random(4), 8, 2, 0, Skinning::Linear);
    let normals = rig.rest.mesh().with_normal(stream(&rig.rest.positions));
    let projector = projector(Vec3::X, 1.0).facing(DVec3::X);
    let options = DecalOptions::default().indexed(true);
    let expected = decal(context, &normals, &projector, &options).unwrap().indices().unwrap().to_vec();
    let skinned = rig.with_options(|options| Bvh::new_skinned(context, &normals, options)).unwrap();
    for tree in [Bvh::new(context, &normals).unwrap(), skinned] {
        let world = world_of(context, &[Instance::new(&tree)]);
        assert_eq!(world.decal(context, &projector, &options).unwrap().indices().unwrap(), expected);
    }

    // Two triangles in one plane, with and without a seam between them, and with no normals.
    let square = Shape::square();
    let positions = square.indices.iter().map(|&vertex| square.positions[vertex as usize]).collect();
    for (shape, vertices) in [(Shape { positions, indices: (0..6).collect() }, 6), (square, 4)] {
        let tree = Bvh::load(context, &shape.bvh().to_bytes().unwrap()).unwrap();
        let world = world_of(context, &[Instance::new(&tree)]);
        assert_eq!(world.decal(context, &self::projector(Vec3::ZERO, 3.0), &options).unwrap().vertex_count(), vertices);
    }
}

#[test]
fn a_characters_decal_is_shaded_as_the_deformer_shades_the_skin() {
    let context = &mut Context::new();
    let random = &mut Random(8);
    for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
        let rig = Rig::new(random, 10, 4, 0, skinning);
        let mesh = rig.rest.mesh().with_normal(stream(&rig.rest.positions));
        let joints = joint_matrices(random, 0.7);
        let pose = Pose::default().matrices(&joints);
        let [mut positions, mut normals] = [(); 2].map(|()| rig.rest.positions.clone());
        let deformer =
            rig.with_options(|options| Deformer::new(context, &mesh, &options.normals(DeformerNormals::Skinned)));
        let output = DeformOutput::default().with_position(stream_mut(&mut positions));
        deformer.unwrap().run(context, &pose, output.with_normal(stream_mut(&mut normals))).unwrap();
        let posed = Shape { positions, indices: rig.rest.indices.clone() };

        let tree = rig.with_options(|options| Bvh::new_skinned(context, &mesh, options)).unwrap();
        let world = world_of(context, &[Instance::new(&tree).pose(pose)]);
        let projector = projector(Vec3::Z * 0.8, 1.0);
        let options = DecalOptions::default().whole_triangles(true);
        let expected =
            written(&decal(context, &posed.mesh().with_normal(stream(&normals)), &projector, &options).unwrap());
        let ours = written(&world.decal(context, &projector, &options).unwrap());
        assert!(ours.normals.len() > 20 && ours.triangles == expected.triangles);
        assert!(ours.normals.iter().zip(&expected.normals).all(|(one, other)| one.distance(*other) < 1e-5));

        // At rest, a vertex has one tangent whichever triangle it is in.
        let decals = world.decal(context, &projector, &options.mesh_space(true)).unwrap();
        let corners = Vec::from_iter(written(&decals).positions.into_iter().zip(tangents(&decals)));
        for (position, tangent) in &corners {
            assert!(corners.iter().all(|other| other.0 != *position || other.1.distance(*tangent) < 1e-5));
        }
    }
}

#[test]
fn the_skin_turns_a_tangent_at_rest_to_the_boxs() {
    let context = &mut Context::new();
    let rig = Rig::new(&mut Random(9), 8, 2, 0, Skinning::Linear);
    let mesh = rig.rest.mesh().with_normal(stream(&rig.rest.positions));
    let tree = rig.with_options(|options| Bvh::new_skinned(context, &mesh, options)).unwrap();
    let turn = Mat4::from_rotation_z(1.0) * Mat4::from_rotation_y(2.0);
    let joints = [turn; crate::support::JOINTS];
    let world = world_of(context, &[Instance::new(&tree).pose(Pose::default().matrices(&joints))]);
    let [posed, at_rest] = [false, true].map(|mesh_space| {
        tangents(
            &world.decal(context, &projector(Vec3::Z, 0.8), &DecalOptions::default().mesh_space(mesh_space)).unwrap(),
        )
    });
    assert!(posed.len() > 20 && posed.len() == at_rest.len());
    assert!(posed.iter().zip(at_rest).all(|(posed, at_rest)| posed.distance(turn * at_rest) < 1e-4));
}

#[test]
fn a_morphed_decal_is_as_smooth_as_one_at_rest() {
    let context = &mut Context::new();
    let rig = Rig::new(&mut Random(5), 10, 0, 3, Skinning::Linear);
    let mesh = rig.rest.mesh().with_normal(stream(&rig.rest.positions));
    let tree = rig.with_options(|options| Bvh::new_skinned(context, &mesh, options)).unwrap();
    let options = DecalOptions::default().indexed(true).max_angle(meshlane::units::degrees(180.0));
    let [at_rest, morphed] = [[0.0; 3], [0.3; 3]].map(|weights| {
        let world = world_of(context, &[Instance::new(&tree).pose(Pose::default().morph_weights(&weights))]);
        written(&world.decal(context, &projector(Vec3::ZERO, 6.0), &options).unwrap()).normals
    });
    assert!(at_rest.len() == morphed.len() && at_rest != morphed);
}

#[test]
fn eight_bit_weights_add_up_to_one() {
    let context = &mut Context::new();
    let tree = Rig::new(&mut Random(6), 8, 4, 0, Skinning::Linear).bvh();
    let world = world_of(context, &[Instance::new(&tree)]);
    let decals = world.decal(context, &projector(Vec3::Z, 1.2), &DecalOptions::default()).unwrap();
    let [mut joints, mut weights] = [(); 2].map(|()| vec![[0u8; 4]; decals.vertex_count()]);
    let mut output = DecalOutput::default();
    output.joints = StreamMut::packed(joints.as_flattened_mut(), 4).ok();
    output.weights =
        StreamMut::interleaved(&mut weights, [Field::new(0, 4, Format::Unorm8)]).unwrap().into_iter().next();
    decals.write(output).unwrap();
    assert!(weights.len() > 100 && weights.iter().all(|each| each.map(u32::from).iter().sum::<u32>() == 255));
}
