//! The tree changes no result.

use meshlane::glam::Vec3;
use meshlane::kernel::{self, Bvh, DecalOptions, RayOptions};
use meshlane::math::{Ray, Side};
use meshlane::{Context, ErrorKind};
use proptest::prelude::*;

use super::layouts::{LaidMesh, Layout};
use super::meshes::{Random, TestMesh};
use super::run::*;

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn queries_match_a_full_search_before_and_after_a_refit(seed: u64, triangles in 0..1500usize) {
        let mut mesh = TestMesh::ring(1600).shuffled();
        let mut random = Random(seed);
        let context = &mut Context::new();
        mesh.indices.truncate(triangles * 3);
        let mut bvh = Bvh::new(context, &LaidMesh::new(Layout::Packed, &mesh).mesh()).unwrap();
        for _ in 0..2 {
            let laid = LaidMesh::new(Layout::Packed, &mesh);
            let corners = mesh.corner_positions();
            let mut point = || Vec3::new(random.signed(), random.signed(), random.signed() * 0.4);
            let projectors = [0.1, 0.5, 4.0].map(|side| turned_projector(point().as_dvec3().into(), side));
            let expected = decals_in(context, &laid, &projectors, DecalOptions::default());
            prop_assert_eq!(decals_in(context, &laid, &projectors, DecalOptions::default().bvh(&bvh)), expected);
            for (side, direction, reach) in [(Side::Front, point(), 9.0), (Side::Both, Vec3::X, 9.0), (Side::Back, point(), 0.7)] {
                let ray = Ray::new(point(), direction);
                let hits = corners.as_chunks::<3>().0.iter().enumerate().filter_map(|(triangle, corners)| {
                    Some((ray.intersect_triangle(corners.map(Vec3::from), side)?.distance, triangle))
                });
                let nearest = hits.filter(|hit| hit.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0));
                let ours = bvh.raycast_with(&ray, &RayOptions::default().side(side).max_distance(reach)).unwrap();
                prop_assert_eq!(ours.map(|hit| (hit.distance, hit.triangle)), nearest);
            }
            mesh.vertices.iter_mut().for_each(|vertex| vertex[2] += (3.0 * vertex[0]).sin() * 0.5);
            bvh.refit(context, &LaidMesh::new(Layout::Planar, &mesh).mesh()).unwrap();
        }
    }
}

#[test]
fn another_mesh_is_refused() {
    let [small, large] = [100, 400].map(|triangles| LaidMesh::new(Layout::Planar, &TestMesh::ring(triangles)));
    let bvh = Bvh::new(&mut Context::new(), &large.mesh()).unwrap();
    let context = &mut Context::new();
    let result =
        kernel::decal(context, &small.mesh(), &cube_projector([0.0; 3], 9.0), &DecalOptions::default().bvh(&bvh));
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Mismatch);
}

#[cfg(feature = "rayon")]
#[test]
fn threads_change_no_batch_of_decals() {
    let laid = LaidMesh::new(Layout::Interleaved, &TestMesh::ring(5000));
    let mut random = Random(6);
    let mut place = || [random.signed(), random.signed(), 0.0].map(f64::from);
    let projectors = [(); 25].map(|()| turned_projector(place(), 0.3));
    let bvh = Bvh::new(&mut Context::new(), &laid.mesh()).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3);
    let expected = decals_in(&mut Context::new().single_threaded(), &laid, &projectors, DecalOptions::default());
    pool.build().unwrap().install(|| {
        for options in [DecalOptions::default(), DecalOptions::default().bvh(&bvh)] {
            // Jobs have no room in the first call, and enough in the second.
            let context = &mut Context::new();
            assert!((0..2).all(|_| decals_in(context, &laid, &projectors, options) == expected));
        }
    });
}
