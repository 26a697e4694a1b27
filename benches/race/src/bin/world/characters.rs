//! Posed characters.

use std::ptr::{null, null_mut};

use meshlane::ffi::*;
use meshlane::glam::{Mat4, Vec3};
use meshlane_race::host::{Host, call, sized};
use meshlane_race::timing::in_turns;

use crate::embree::Embree;
use crate::ours::{Hits, WorldHost, instance, mesh_of, pose_of, rays_of, skin_of, stream_mut};
use crate::report;
use crate::subjects::{POSES, Random, Subject};

/// A ray from outside the character at the middle of one of its triangles.
fn shot(subject: &Subject, joints: &[Mat4], random: &mut Random) -> [Vec3; 2] {
    let direction = random.vector().normalize();
    [subject.middle_of(random.below(subject.indices.len() / 3), joints) - direction * 2.5, direction]
}

/// Poses each character, commits, and casts some rays at each.
///
/// Embree has the characters in one dynamic scene with no instancing, and its joints' matrices are in the world already.
pub fn shots(embree: &Embree, subject: &Subject, count: usize, rays_each: usize, target: f64) {
    let random = &mut Random(5);
    let places = Vec::from_iter(
        (0..count).map(|at| Mat4::from_translation(Vec3::new((at % 10) as f32, 0.0, (at / 10) as f32) * 6.0)),
    );
    let joints = |at: usize| &subject.poses[(at + POSES / 3) % POSES];
    let in_world =
        Vec::from_iter((0..count).map(|at| Vec::from_iter(joints(at).iter().map(|joint| places[at] * joint))));
    let rays = Vec::from_iter((0..count * rays_each).map(|at| shot(subject, &in_world[at / rays_each], random)));
    let scene = (embree.new_scene)(1);
    (0..count).for_each(|_| embree.add_mesh(scene, subject, true));
    (embree.commit)(scene);
    let host = Host::new(1);
    let bvh = host.tree(subject, true);
    let world = host.world(places.iter().map(|place| instance(bvh, place, null())));

    let [mut our_hits, mut peer_hits] = [rays.len(); 2].map(Hits::new);
    let peer = &mut || {
        (0..).zip(&in_world).for_each(|(id, joints)| embree.skin(scene, id, subject, joints));
        (embree.commit)(scene);
        embree.cast(scene, &rays, &mut peer_hits);
    };
    let ours = &mut || {
        for (id, place) in places.iter().enumerate() {
            call!(host, meshlane_world_set(world, id as u32, &instance(bvh, place, &pose_of(joints(id)))));
        }
        call!(host, meshlane_world_commit(world));
        host.cast(world, &rays, &mut our_hits);
    };
    let seconds = in_turns([peer, ours]);
    our_hits.check(&peer_hits);
    (embree.release)(scene);
    let work = if count == 1 { "10,000 rays at one posed character" } else { "Pose 100 characters, and a ray at each" };
    report(work, &subject.name, seconds, target);
}

/// A decal's streams.
struct Patch {
    positions: Vec<Vec3>,
    uvs: Vec<[f32; 2]>,
    output: meshlane_decal_output,
}

impl Patch {
    fn new(capacity: usize) -> Self {
        let mut patch = Self { positions: vec![Vec3::ZERO; capacity], uvs: vec![[0.0; 2]; capacity], output: sized() };
        patch.output.vertex_capacity = capacity;
        patch.output.position = stream_mut(&mut patch.positions, MESHLANE_FORMAT_F32, 3);
        patch.output.uv = stream_mut(&mut patch.uvs, MESHLANE_FORMAT_F32, 2);
        patch
    }
}

fn projector_at(position: [f32; 3], normal: [f32; 3], side: f64) -> meshlane_projector {
    meshlane_projector { position: position.map(f64::from), facing: normal.map(f64::from), size: [side; 3], ..sized() }
}

/// A pose, a ray, and a decal of about 200 triangles where it hits. The peer is our own deformer, refit, ray and decal.
pub fn decal(subject: &Subject) {
    const SHOTS: usize = 10;
    let host = Host::new(1);
    let [skinned, refitted] = [true, false].map(|is_skinned| host.tree(subject, is_skinned));
    let world = host.world([instance(skinned, &Mat4::IDENTITY, null())].into_iter());
    let mut deformer = null_mut();
    call!(host, meshlane_deformer_create(&mesh_of(subject, &subject.positions), &skin_of(subject), &mut deformer));
    let mut posed = subject.positions.clone();
    let frame = meshlane_skin_output { position: stream_mut(&mut posed, MESHLANE_FORMAT_F32, 3), ..sized() };
    let mesh = mesh_of(subject, &posed);
    let [mut our_patch, mut peer_patch] = [subject.indices.len() * 8; 2].map(Patch::new);

    let ours = |joints: &[Mat4], ray: [Vec3; 2], side: f64, patch: &mut Patch| {
        let [mut position, mut normal] = [[[0f32; 3]]; 2];
        let hits = meshlane_ray_hits {
            position: stream_mut(&mut position, MESHLANE_FORMAT_F32, 3),
            normal: stream_mut(&mut normal, MESHLANE_FORMAT_F32, 3),
            ..sized()
        };
        call!(host, meshlane_world_set(world, 0, &instance(skinned, &Mat4::IDENTITY, &pose_of(joints))));
        call!(host, meshlane_world_commit(world));
        call!(host, meshlane_world_raycast(world, &rays_of(&[ray]), &hits));
        call!(
            host,
            meshlane_world_decal(world, &projector_at(position[0], normal[0], side), null(), &mut patch.output)
        );
        patch.output.vertex_count
    };
    let peer = |joints: &[Mat4], [origin, direction]: [Vec3; 2], side: f64, patch: &mut Patch| {
        let ray = meshlane_bvh_ray { origin: origin.into(), direction: direction.into(), ..sized() };
        let options = meshlane_decal_options { bvh: refitted, ..sized() };
        let mut hit: meshlane_bvh_hit = sized();
        call!(host, meshlane_deformer_run(deformer, &pose_of(joints), &frame));
        call!(host, meshlane_bvh_refit(refitted, &mesh));
        call!(host, meshlane_bvh_raycast(refitted, &ray, &mut hit));
        let projector = projector_at(hit.position, hit.normal, side);
        call!(host, meshlane_decal_batch(&mesh, &projector, 1, &options, &mut patch.output, null_mut()));
        patch.output.vertex_count
    };

    let random = &mut Random(6);
    let mut shots = Vec::new();
    for joints in subject.poses.iter().step_by(POSES / SHOTS) {
        let ray = shot(subject, joints, random);
        let mut sides = (0..400).map(|step| 0.01 * 1.02f64.powi(step));
        let side =
            sides.find(|&side| ours(joints, ray, side, &mut our_patch) >= 600).expect("the mesh has 200 triangles");
        let len = peer(joints, ray, side, &mut peer_patch);
        assert_eq!(len, our_patch.output.vertex_count);
        assert!(
            our_patch.positions[..len] == peer_patch.positions[..len] && our_patch.uvs[..len] == peer_patch.uvs[..len]
        );
        shots.push((joints, ray, side));
    }
    let seconds = in_turns([
        &mut || shots.iter().for_each(|&(joints, ray, side)| _ = peer(joints, ray, side, &mut peer_patch)),
        &mut || shots.iter().for_each(|&(joints, ray, side)| _ = ours(joints, ray, side, &mut our_patch)),
    ]);
    report("A pose, a ray and a decal of 200 triangles", &subject.name, seconds.map(|all| all / SHOTS as f64), 10.0);
}

pub fn memory(subject: &Subject) {
    let host = Host::counting_bytes();
    let before = host.held();
    let bvh = host.tree(subject, true);
    let tree = host.held() - before;
    let poses = Vec::from_iter(subject.poses.iter().map(|joints| pose_of(joints)));
    host.world(poses.iter().map(|pose| instance(bvh, &Mat4::IDENTITY, pose)));
    let used = subject.joints.as_flattened().iter().max().map_or(0, |&last| usize::from(last) + 1);
    let each = ((host.held() - before - tree) / POSES).saturating_sub(used * size_of::<Mat4>());
    let per_triangle = tree / (subject.indices.len() / 3);
    println!("{}: {per_triangle} bytes a triangle, and {each} bytes an instance beside its pose", subject.name);
}
