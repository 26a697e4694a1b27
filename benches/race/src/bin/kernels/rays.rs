//! The tree against Embree.

use std::ptr::null_mut;

use meshlane::Tier;
use meshlane::ffi::*;
use meshlane::glam::{Quat, Vec3};
use meshlane::math::BoundingBox;

use crate::buffer::{Buffer, Layout, sized};
use crate::embree::Embree;
use crate::host::{Host, call};
use crate::meshes::{Random, TestMesh};
use crate::peers::PlainMesh;
use crate::score::Score;
use crate::subjects::{Kind, Subject};
use crate::table::geometric_mean;

const QUERIES: [&str; 6] = ["batch, nearest", "batch, any hit", "one ray a call", "closest point", "build", "refit"];

pub struct Tree(pub *mut meshlane_bvh);

impl Tree {
    pub fn new(host: &Host, mesh: &meshlane_mesh) -> Self {
        let mut bvh = null_mut();
        call!(host, meshlane_bvh_create(mesh, &mut bvh));
        Self(bvh)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // SAFETY: nothing else holds it.
        unsafe { meshlane_bvh_destroy(self.0) }
    }
}

/// A tilted cylinder of 100,000 triangles that run its whole length.
fn slivers() -> TestMesh {
    const SIDES: u32 = 50_000;
    let tilt = Quat::from_rotation_arc(Vec3::Z, Vec3::ONE.normalize());
    let corner = |number: u32| {
        let (sine, cosine) = ((number / 2) as f32 / SIDES as f32 * std::f32::consts::TAU).sin_cos();
        let [x, y, z] = (tilt * Vec3::new(0.2 * cosine, 0.2 * sine, (number % 2) as f32)).into();
        [x, y, z, 0.0, 0.0, 1.0, 0.0, 0.0]
    };
    let indices = (0..SIDES).flat_map(|side| [0, 2, 1, 1, 2, 3].map(|corner| (2 * side + corner) % (2 * SIDES)));
    TestMesh { vertices: (0..2 * SIDES).map(corner).collect(), indices: indices.collect() }
}

/// The mesh as a scanner gives it that puts one point in ten at the origin.
fn with_invalid_points(mesh: &TestMesh) -> TestMesh {
    let (mut scan, mut random) = (mesh.clone(), Random(4));
    scan.vertices.iter_mut().filter(|_| random.below(10) == 0).for_each(|vertex| vertex[..3].fill(0.0));
    scan
}

/// From all over the mesh's box, toward points of its surface.
fn rays_at(mesh: &TestMesh, count: usize) -> Buffer<6> {
    let (corners, mut random) = (mesh.corner_positions(), Random(7));
    let bounds = BoundingBox::from_points(corners.iter().map(|&at| at.into()));
    let ray = |_| {
        let origin = bounds.center() + bounds.size() * 0.5 * Vec3::from([(); 3].map(|()| random.signed()));
        let [a, b, c] = corners.as_chunks::<3>().0[random.below(corners.len() / 3)].map(Vec3::from);
        let direction =
            (a.lerp(b, random.signed().abs()).lerp(c, random.signed().abs()) - origin).normalize_or(Vec3::X);
        [origin.x, origin.y, origin.z, direction.x, direction.y, direction.z]
    };
    Buffer::new(Layout::Interleaved, &(0..count).map(ray).collect::<Vec<_>>())
}

/// Each query's score, in seconds a ray or a triangle.
fn race(embree: &Embree, tier: Tier, source: &TestMesh, count: usize) -> [Score; 6] {
    let (host, vertices, rays) =
        (Host::on_tier(tier, 1), Buffer::new(Layout::Interleaved, &source.vertices), rays_at(source, count));
    let (mesh, plain) = (vertices.mesh(source), PlainMesh::new(&vertices, source));
    let (tree, ours, theirs) = (
        Tree::new(&host, &mesh),
        Buffer::<5>::zeroed(Layout::Interleaved, count),
        Buffer::<1>::zeroed(Layout::Planar, count),
    );
    let agree = |count: usize, any_hit: bool| {
        let pairs = ours.items::<1>(0).into_iter().zip(theirs.items::<1>(0)).take(count);
        let alike = pairs.filter(|([ours], [theirs])| {
            if any_hit { (*ours > 0.0) == (*theirs > 0.0) } else { (ours - theirs).abs() <= 1e-5 + 1e-3 * theirs }
        });
        // Embree's default test is not watertight, and on slivers it misses some.
        assert!(alike.count() as f64 >= count as f64 * 0.98);
    };
    let each = |score: Score, items: usize| Score {
        ours: score.ours / items as f64,
        peer: score.peer / items as f64,
        native: None,
    };
    // SAFETY: the scenes and the buffers are live, with an item for each ray.
    let ([scene, moving], cast) =
        ([0, 1].map(|refits| unsafe { (embree.build)(&plain, refits) }), |scene, any_hit: bool| unsafe {
            (embree.cast)(scene, rays.start, count, any_hit.into(), theirs.start)
        });
    let batch = |any_hit: bool| {
        let (origin, direction, side) = (rays.input(0, 3), rays.input(3, 3), MESHLANE_SIDE_BOTH);
        let rays = meshlane_rays { count, origin, direction, side, any_hit: any_hit.into(), ..sized() };
        let triangle = meshlane_stream_mut { format: MESHLANE_FORMAT_U32, ..ours.output(1, 1) };
        let mut hits = meshlane_ray_hits { distance: ours.output(0, 1), ..sized() };
        if !any_hit {
            (hits.triangle, hits.barycentric) = (triangle, ours.output(2, 3));
        }
        call!(host, meshlane_bvh_raycast_batch(tree.0, &rays, &hits));
    };
    let (items, points) = (rays.items::<6>(0), count.div_ceil(8));
    // SAFETY: there is an item for each ray.
    let set = |ray: usize, distance: f32| unsafe { *ours.address(ray, 0) = distance };
    let singly = || {
        for (number, &[x, y, z, a, b, c]) in items.iter().enumerate() {
            let (ray, mut hit) = (
                meshlane_bvh_ray { origin: [x, y, z], direction: [a, b, c], side: MESHLANE_SIDE_BOTH, ..sized() },
                sized(),
            );
            call!(host, meshlane_bvh_raycast(tree.0, &ray, &mut hit));
            set(number, hit.distance);
        }
    };
    let closest = || {
        for (number, point) in items[..points].iter().enumerate() {
            let mut found = sized();
            call!(host, meshlane_bvh_closest_point(tree.0, point.as_ptr(), 0.0, &mut found));
            set(number, found.distance);
        }
    };
    let refit = || call!(host, meshlane_bvh_refit(tree.0, &mesh));
    // SAFETY: as above, and each scene is given up once.
    unsafe {
        let scores = [
            each(Score::against(|| batch(false), || cast(scene, false), || agree(count, false)), count),
            each(Score::against(|| batch(true), || cast(scene, true), || agree(count, true)), count),
            each(Score::against(singly, || cast(scene, false), || agree(count, false)), count),
            each(
                Score::against(
                    closest,
                    || (embree.closest)(scene, &plain, rays.start, points, theirs.start),
                    || agree(points, false),
                ),
                points,
            ),
            // The rays above have checked what both build.
            each(
                Score::against(|| drop(Tree::new(&host, &mesh)), || (embree.destroy)((embree.build)(&plain, 0)), || ()),
                source.indices.len() / 3,
            ),
            each(
                Score::against(
                    refit,
                    || (embree.refit)(moving),
                    || (batch(false), cast(moving, false), agree(count, false)).2,
                ),
                source.indices.len() / 3,
            ),
        ];
        [scene, moving].into_iter().for_each(|scene| (embree.destroy)(scene));
        scores
    }
}

pub fn print(subjects: &[Subject], tiers: &[Tier]) -> crate::Result<()> {
    let embree = Embree::load()?;
    println!(
        "\nAgainst Embree {}: our nanoseconds a query or a triangle, and how many times as fast that is:\n",
        embree.version
    );
    println!("| Mesh | Tier | {} | Bytes a triangle |\n| --- | --- |{}", QUERIES.join(" | "), " ---: |".repeat(7));
    let ordinary = subjects.iter().filter(|subject| matches!(subject.kind, Kind::Real | Kind::Ring));
    let scan = ordinary.clone().min_by_key(|subject| subject.mesh.indices.len().abs_diff(200_000));
    let mut hard = vec![("slivers".to_string(), slivers(), 200)];
    hard.extend(scan.map(|scan| (format!("{}, invalid points", scan.name), with_invalid_points(&scan.mesh), 1000)));
    for &tier in tiers {
        let row = |name: &str, mesh: &TestMesh, rays: usize| {
            let (scores, (counted, held)) = (race(&embree, tier, mesh, rays), Host::counting_bytes());
            let _tree = Tree::new(&counted, &Buffer::new(Layout::Interleaved, &mesh.vertices).mesh(mesh));
            drop(counted);
            let cells = scores.map(|score| format!("{:.0} {:.2}x", score.ours * 1e9, score.peer / score.ours));
            let bytes = held.load(std::sync::atomic::Ordering::Relaxed) * 3 / mesh.indices.len();
            println!("| {name} | {tier} | {} | {bytes} |", cells.join(" | "));
            scores
        };
        let rows: Vec<_> =
            ordinary.clone().map(|subject| (subject.kind, row(&subject.name, &subject.mesh, 40_000))).collect();
        let files = || rows.iter().filter(|row| row.0 == Kind::Real);
        let means =
            [0, 1, 2, 3, 4, 5].map(|query| geometric_mean(files().map(|row| row.1[query].peer / row.1[query].ours)));
        if means[0].is_some() {
            println!(
                "| **mean of the files** | {tier} | {} | |",
                means.map(|mean| format!("**{:.2}x**", mean.unwrap_or(0.0))).join(" | ")
            );
        }
        hard.retain(|(name, ..)| crate::chosen("--only", name));
        hard.iter().for_each(|(name, mesh, rays)| _ = row(name, mesh, *rays));
    }
    Ok(())
}
