//! The tree against Embree and tinybvh. `--kernel` chooses among `Embree`, `tinybvh` and `edges`.

mod oracle;
mod scenes;
mod tinybvh;
mod volley;

use std::ptr::null_mut;

use meshlane::Tier;
use meshlane::ffi::*;
use meshlane::glam::Vec3;

use self::oracle::Oracle;
use self::tinybvh::Tinybvh;
use self::volley::{Query, Volley};
use crate::buffer::{Buffer, Layout};
use crate::embree::{Embree, Quality};
use crate::meshes::TestMesh;
use crate::peers::PlainMesh;
use crate::score::Score;
use crate::subjects::{Kind, Subject};
use crate::table::geometric_mean;
use meshlane_race::host::{Host, call};
use meshlane_race::timing::in_turns;

pub struct Tree(pub *mut meshlane_bvh);

impl Tree {
    pub fn new(host: &Host, mesh: &meshlane_mesh) -> Self {
        let mut bvh = null_mut();
        call!(host, meshlane_bvh_create(mesh, &mut bvh));
        Self(bvh)
    }

    fn of(host: &Host, mesh: &TestMesh) -> Self {
        Self::new(host, &Buffer::new(Layout::Interleaved, &mesh.vertices).mesh(mesh))
    }

    fn save(&self, host: &Host) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the context and the tree are live.
        assert_eq!(unsafe { meshlane_bvh_save(host.0, self.0, null_mut(), 0, &mut size) }, MESHLANE_ERROR_CAPACITY);
        let mut bytes = vec![0u8; size];
        call!(host, meshlane_bvh_save(self.0, bytes.as_mut_ptr().cast(), bytes.len(), &mut size));
        bytes
    }

    fn load(host: &Host, bytes: &[u8]) -> Self {
        let mut bvh = null_mut();
        call!(host, meshlane_bvh_load(bytes.as_ptr().cast(), bytes.len(), &mut bvh));
        Self(bvh)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // SAFETY: nothing else holds it.
        unsafe { meshlane_bvh_destroy(self.0) }
    }
}

fn each_of(items: usize, mut ours: impl FnMut(), mut theirs: impl FnMut()) -> Score {
    let [ours, peer] = in_turns([&mut ours, &mut theirs]).map(|seconds| seconds / items as f64);
    Score { ours, peer, native: None }
}

const AGAINST_EMBREE: [&str; 7] = [
    "batch, nearest",
    "batch, any hit",
    "one ray a call",
    "closest point",
    "build",
    "refit",
    "load, against our build",
];

/// Each score is in seconds a query or a triangle.
fn race_embree(embree: &Embree, host: &Host, source: &TestMesh, count: usize, quality: Quality) -> [Score; 7] {
    let triangles = source.indices.len() / 3;
    let vertices = Buffer::new(Layout::Interleaved, &source.vertices);
    let mesh = vertices.mesh(source);
    let plain = PlainMesh::new(&vertices, source);
    let oracle = Oracle::new(source);
    let volley = Volley::new(&oracle, scenes::scattered_rays(source, count));
    let points = Volley::new(&oracle, scenes::scattered_rays(source, count.div_ceil(8)));
    let tree = Tree::new(host, &mesh);
    // SAFETY: the scenes and the buffers are live, with an item for each ray, and each scene is given up once.
    unsafe {
        let cast = |scene, volley: &Volley, query| {
            (embree.cast)(scene, volley.rays.start, volley.len(), (query == Query::Any).into(), volley.theirs.start)
        };
        let scene = (embree.build)(&plain, quality);
        let [nearest, any] = [Query::Nearest, Query::Any]
            .map(|query| volley.race(query, || volley.cast_batch(host, &tree, query), || cast(scene, &volley, query)));
        let single =
            volley.race(Query::Nearest, || volley.cast_singly(host, &tree), || cast(scene, &volley, Query::Nearest));
        let closest = points.race(
            Query::Closest,
            || points.find_closest(host, &tree),
            || (embree.closest)(scene, &plain, points.rays.start, points.len(), points.theirs.start),
        );
        (embree.destroy)(scene);

        // The rays above have checked what both build.
        let build = || drop(Tree::new(host, &mesh));
        let built = each_of(triangles, build, || (embree.destroy)((embree.build)(&plain, quality)));
        let saved = tree.save(host);
        volley.poison();
        volley.cast_batch(host, &Tree::load(host, &saved), Query::Nearest);
        volley.check_ours(Query::Nearest).unwrap();
        let loaded = each_of(triangles, || drop(Tree::load(host, &saved)), build);

        let scene = (embree.build)(&plain, Quality::Refit);
        let moved = scenes::bent(source);
        vertices.start.copy_from_nonoverlapping(moved.vertices.as_ptr().cast(), moved.vertices.len() * 8);
        let refitted = each_of(
            triangles,
            || host.check(meshlane::ffi::meshlane_bvh_refit(host.0, tree.0, &mesh)),
            || (embree.refit)(scene),
        );
        let oracle = Oracle::new(&moved);
        let volley = Volley::new(&oracle, scenes::scattered_rays(&moved, count.div_ceil(8)));
        let query = Query::Nearest;
        volley.check(query, || volley.cast_batch(host, &tree, query), || cast(scene, &volley, query));
        (embree.destroy)(scene);
        [nearest, any, single, closest, built, refitted, loaded]
    }
}

const AGAINST_TINYBVH: [&str; 4] = ["batch, camera", "one a call, camera", "batch, scattered", "one a call, scattered"];

fn race_tinybvh(tinybvh: &Tinybvh, host: &Host, source: &TestMesh) -> [Score; 4] {
    let corners = source.corner_positions();
    let oracle = Oracle::new(source);
    let tree = Tree::of(host, source);
    // SAFETY: the scene and the buffers are live, with an item for each ray, and the scene is given up once.
    unsafe {
        let scene = (tinybvh.build)(corners.as_ptr(), corners.len());
        let [[a, b], [c, d]] = [scenes::camera_rays(source, 384), scenes::scattered_rays(source, 20_000)].map(|rays| {
            let volley = Volley::new(&oracle, rays);
            let theirs = || (tinybvh.cast)(scene, volley.rays.start, volley.len(), volley.theirs.start);
            [
                volley.race(Query::Nearest, || volley.cast_batch(host, &tree, Query::Nearest), theirs),
                volley.race(Query::Nearest, || volley.cast_singly(host, &tree), theirs),
            ]
        });
        (tinybvh.destroy)(scene);
        [a, b, c, d]
    }
}

/// Prints the cost of rays on the edges of a tiled floor, in rays that land inside a triangle.
fn print_edges(tiers: &[Tier]) {
    println!("\nRays on a tiled floor: nanoseconds, and how many times the cost of a ray inside a triangle that is:\n");
    println!("| Lands | Tier | batch | one ray a call |\n| --- | --- | ---: | ---: |");
    let floor = scenes::floor();
    let oracle = Oracle::new(&floor);
    let places = [
        ("on an edge, from above", [0.0, 0.4], Vec3::NEG_Y),
        ("on an edge, at a slant", [0.0, 0.4], Vec3::new(0.0, -0.8, 0.6)),
        ("on or by a diagonal", [0.5, 0.5], Vec3::NEG_Y),
        ("on a corner of six triangles", [0.0, 0.0], Vec3::NEG_Y),
    ];
    for &tier in tiers {
        let host = Host::on_tier(tier, 1);
        let tree = Tree::of(&host, &floor);
        for (name, place, direction) in places {
            let [on_edge, inside] =
                [place, [0.3, 0.6]].map(|place| Volley::new(&oracle, scenes::floor_rays(4000, place, direction)));
            let ways: [&dyn Fn(&Volley); 2] =
                [&|volley| volley.cast_batch(&host, &tree, Query::Nearest), &|volley| volley.cast_singly(&host, &tree)];
            let cells = ways.map(|cast| {
                for volley in [&on_edge, &inside] {
                    volley.poison();
                    cast(volley);
                    volley.check_ours(Query::Nearest).unwrap();
                }
                let score = each_of(inside.len(), || cast(&on_edge), || cast(&inside));
                format!("{:.0} {:.2}", score.ours * 1e9, score.ours / score.peer)
            });
            println!("| {name} | {tier} | {} |", cells.join(" | "));
        }
    }
}

fn print_head(peer: &str, columns: &[&str]) {
    println!("\nAgainst {peer}: our nanoseconds a query or a triangle, and how many times as fast that is:\n");
    println!("| Mesh | Tier | {} | Bytes a triangle |", columns.join(" | "));
    println!("| --- | --- |{}", " ---: |".repeat(columns.len() + 1));
}

fn print_row(name: &str, tier: Tier, mesh: &TestMesh, scores: &[Score]) {
    let counted = Host::counting_bytes();
    let _tree = Tree::of(&counted, mesh);
    let bytes = counted.held() * 3 / mesh.indices.len();
    let cells: Vec<_> = scores.iter().map(|it| format!("{:.0} {:.2}x", it.ours * 1e9, it.peer / it.ours)).collect();
    println!("| {name} | {tier} | {} | {bytes} |", cells.join(" | "));
}

/// A row for each subject, and the mean of the files.
fn print_rows<const N: usize>(subjects: &[&Subject], tier: Tier, race: impl Fn(&TestMesh) -> [Score; N]) {
    let mut files = Vec::new();
    for subject in subjects {
        let scores = race(&subject.mesh);
        print_row(&subject.name, tier, &subject.mesh, &scores);
        files.extend((subject.kind == Kind::Real).then_some(scores));
    }
    let mean = |query: usize| geometric_mean(files.iter().map(|scores| scores[query].peer / scores[query].ours));
    if let Some(cells) = (0..N).map(|query| Some(format!("**{:.2}x**", mean(query)?))).collect::<Option<Vec<_>>>() {
        println!("| **mean of the files** | {tier} | {} | |", cells.join(" | "));
    }
}

pub fn print(subjects: &[Subject], tiers: &[Tier]) -> crate::Result<()> {
    let ordinary: Vec<_> = subjects.iter().filter(|subject| matches!(subject.kind, Kind::Real | Kind::Ring)).collect();
    if crate::chosen("--kernel", "Embree") {
        let embree = Embree::load()?;
        let scan = ordinary.iter().min_by_key(|subject| subject.mesh.indices.len().abs_diff(200_000));
        let mut hard = vec![
            ("a pipe of 250,000 slivers".to_string(), scenes::pipe(250_000), 64),
            ("250,000 slivers as cables".to_string(), scenes::cables(250_000), 64),
        ];
        hard.extend(
            scan.map(|it| (format!("{}, invalid points", it.name), scenes::with_invalid_points(&it.mesh), 500)),
        );
        hard.retain(|(name, ..)| crate::chosen("--only", name));
        print_head(&format!("Embree {}", embree.version), &AGAINST_EMBREE);
        for &tier in tiers {
            let host = Host::on_tier(tier, 1);
            print_rows(&ordinary, tier, |mesh| race_embree(&embree, &host, mesh, 40_000, Quality::Default));
            for (name, mesh, rays) in &hard {
                let scores = race_embree(&embree, &host, mesh, *rays, Quality::High);
                print_row(&format!("{name}, at high quality"), tier, mesh, &scores);
            }
        }
    }
    // BVH8_CPU needs AVX2.
    if crate::chosen("--kernel", "tinybvh") && Tier::detect() >= Tier::Avx2 {
        let tinybvh = Tinybvh::load()?;
        print_head("tinybvh's BVH8_CPU", &AGAINST_TINYBVH);
        for &tier in tiers {
            let host = Host::on_tier(tier, 1);
            print_rows(&ordinary, tier, |mesh| race_tinybvh(&tinybvh, &host, mesh));
        }
    }
    if crate::chosen("--kernel", "edges") {
        print_edges(tiers);
    }
    Ok(())
}
