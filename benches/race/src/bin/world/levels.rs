//! Thousands of props.

use std::ptr::null;

use meshlane::ffi::{meshlane_bvh, meshlane_world, meshlane_world_destroy};
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane_race::best_seconds;
use meshlane_race::host::{Host, call};
use meshlane_race::timing::in_turns;

use crate::embree::{Embree, Scene};
use crate::ours::{Hits, WorldHost, instance};
use crate::report;
use crate::subjects::{Random, Subject};

const INSTANCES: usize = 4000;
const MOVED: usize = 400;
const RAYS: usize = 20_000;

/// Half the size of the level.
const REACH: Vec3 = Vec3::new(100.0, 4.0, 100.0);

fn anywhere(random: &mut Random, reach: Vec3) -> Mat4 {
    let turn = Quat::from_scaled_axis(random.vector() * 3.0);
    Mat4::from_scale_rotation_translation(Vec3::splat(0.5 + random.unit() * 1.5), turn, random.vector() * reach)
}

/// The same level on both sides.
struct Level {
    host: Host,
    trees: Vec<*mut meshlane_bvh>,
    matrices: Vec<Mat4>,
    world: *mut meshlane_world,
    scene: Scene,
    /// From anywhere in the level, and nearly level themselves.
    rays: Vec<[Vec3; 2]>,
}

impl Level {
    fn new(embree: &Embree, props: &[Subject], is_dynamic: bool) -> Self {
        let random = &mut Random(2);
        let host = Host::new(1);
        let matrices = Vec::from_iter((0..INSTANCES).map(|_| anywhere(random, REACH)));
        let trees = Vec::from_iter(props.iter().map(|prop| host.tree(prop, false)));
        let world = host.world(matrices.iter().zip(trees.iter().cycle()).map(|(at, &bvh)| instance(bvh, at, null())));
        let meshes = Vec::from_iter(props.iter().map(|_| (embree.new_scene)(0)));
        for (&mesh, prop) in meshes.iter().zip(props) {
            embree.add_mesh(mesh, prop, false);
            (embree.commit)(mesh);
        }
        let scene = (embree.new_scene)(is_dynamic.into());
        matrices.iter().zip(meshes.iter().cycle()).for_each(|(at, &mesh)| (embree.add_instance)(scene, mesh, at));
        (embree.commit)(scene);
        let ray = |_| [random.vector() * REACH, (random.vector() * Vec3::new(1.0, 0.05, 1.0)).normalize()];
        Self { rays: (0..RAYS).map(ray).collect(), host, trees, matrices, world, scene }
    }

    fn race_rays(&self, embree: &Embree) -> [f64; 2] {
        let [mut ours, mut peer] = [RAYS; 2].map(Hits::new);
        let seconds = in_turns([&mut || embree.cast(self.scene, &self.rays, &mut peer), &mut || {
            self.host.cast(self.world, &self.rays, &mut ours)
        }]);
        ours.check(&peer);
        seconds
    }
}

pub fn rays(embree: &Embree, props: &[Subject]) {
    let name = if let [only] = props { &only.name } else { "all" };
    report("20,000 rays through 4,000 instances", name, Level::new(embree, props, false).race_rays(embree), 1.2);
}

/// A run of many frames is timed whole, so that each side's occasional rebuilding counts.
pub fn moves(embree: &Embree, props: &[Subject]) {
    const FRAMES: usize = 200;
    for (name, is_walking) in [("walking", true), ("jumping anywhere", false)] {
        let level = Level::new(embree, props, true);
        let random = &mut Random(3);
        let velocities = Vec::from_iter((0..INSTANCES).map(|_| random.vector() * Vec3::new(0.1, 0.0, 0.1)));
        let mut matrices = level.matrices.clone();
        let mut moved = |step: usize| {
            let id = step % MOVED * (INSTANCES / MOVED) + if is_walking { 0 } else { random.below(INSTANCES / MOVED) };
            let walked = Mat4::from_translation(velocities[id]) * matrices[id];
            matrices[id] = if is_walking { walked } else { anywhere(random, REACH) };
            (id as u32, level.trees[id % level.trees.len()], matrices[id])
        };
        let steps = Vec::from_iter((0..FRAMES * MOVED).map(&mut moved));
        let peer = &mut || {
            for frame in steps.chunks(MOVED) {
                frame.iter().for_each(|(id, _, matrix)| (embree.move_instance)(level.scene, *id, matrix));
                (embree.commit)(level.scene);
            }
        };
        let ours = &mut || {
            for frame in steps.chunks(MOVED) {
                for (id, bvh, matrix) in frame {
                    call!(level.host, meshlane_world_set(level.world, *id, &instance(*bvh, matrix, null())));
                }
                call!(level.host, meshlane_world_commit(level.world));
            }
        };
        report("Move 400 of them and commit", name, in_turns([peer, ours]).map(|all| all / FRAMES as f64), 10.0);
        report("The rays after those moves", name, level.race_rays(embree), 1.2);
    }
}

/// The time and memory of ever larger worlds.
pub fn growth(prop: &Subject) {
    let host = Host::counting_bytes();
    let bvh = host.tree(prop, false);
    for count in [1_000, 10_000, 100_000, 1_000_000] {
        let random = &mut Random(4);
        let reach = REACH * (count as f32 / INSTANCES as f32).cbrt();
        let matrices = Vec::from_iter((0..count).map(|_| anywhere(random, reach)));
        let before = host.held();
        let mut world = std::ptr::null_mut();
        let made = best_seconds(1, || world = host.world(matrices.iter().map(|at| instance(bvh, at, null()))));
        let bytes = (host.held() - before) / count;
        let moved = best_seconds(20, || {
            for _ in 0..100 {
                let matrix = &matrices[random.below(count)];
                call!(host, meshlane_world_set(world, random.below(count) as u32, &instance(bvh, matrix, null())));
                call!(host, meshlane_world_commit(world));
            }
        });
        let [made, moved] = [made / count as f64, moved / 100.0].map(|seconds| seconds * 1e9);
        println!("{count} instances: {bytes} bytes and {made:.0} ns each, and {moved:.0} ns to move one and commit");
        assert!(bytes <= 256);
        // SAFETY: nothing else holds it.
        unsafe { meshlane_world_destroy(world) };
    }
}
