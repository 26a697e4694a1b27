//! The kernels against their peers, through the C ABI. docs/performance.md has the method.
//!
//! Options: `--mesh FILE` (any number), `--order own|optimized|shuffled`, `--tier NAME`, `--chart FILE.svg`,
//! `--kernel WORD` and `--only WORD` (the kernels and the meshes whose names hold one of them), and
//! `--part times|costs|threads|rays|decals|others|sizes`.

mod buffer;
mod chart;
mod check;
mod contests;
mod decals;
mod embree;
mod file;
mod frames;
#[allow(dead_code)]
#[path = "../../../../../tests/kernels/meshes.rs"]
mod meshes;
mod oracle;
mod others;
mod peers;
mod rays;
#[allow(dead_code)]
#[path = "../../../../../tests/kernels/reference.rs"]
mod reference;
mod scaling;
mod score;
mod subjects;
mod table;
mod threads;

use meshes::TestMesh;
use meshlane::Tier;
use subjects::{Kind, Subject};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn options(name: &str) -> Vec<String> {
    std::env::args().zip(std::env::args().skip(1)).filter(|pair| pair.0 == name).map(|pair| pair.1).collect()
}

/// Whether `name` holds a word that was given with `option`, or none was.
fn chosen(option: &str, name: &str) -> bool {
    options(option).is_empty() || options(option).iter().any(|word| name.contains(word))
}

/// The files, the largest of them again with about a million triangles, and rings of five sizes.
fn subjects() -> Result<Vec<Subject>> {
    let mut meshes = Vec::new();
    for path in options("--mesh") {
        let name = std::path::Path::new(&path).file_stem().unwrap_or_default().display().to_string();
        let mesh = file::read(&path)?;
        if mesh.indices.len() < 300 {
            return Err(format!("{path} has fewer than 100 triangles").into());
        }
        meshes.push((name, Kind::Real, mesh));
    }
    if let Some((name, _, mut mesh)) =
        meshes.iter().max_by_key(|it| it.2.indices.len()).filter(|it| it.2.indices.len() < 1_000_000).cloned()
    {
        while mesh.indices.len() < 1_000_000 {
            mesh = subjects::subdivided(&mesh);
        }
        meshes.push((format!("{name} subdivided"), Kind::Real, mesh));
    }
    let rings = [
        ("10k", Kind::Ring, 10_000),
        ("0.1M", Kind::Ring, 100_000),
        ("1M", Kind::Ring, 1_000_000),
        ("1,000", Kind::Thousand, 1000),
        ("100", Kind::Hundred, 100),
    ];
    let rings = rings.map(|(size, kind, triangles)| (format!("ring {size}"), kind, triangles)).into_iter();
    meshes.extend(
        rings
            .filter(|it| chosen("--only", &it.0))
            .map(|(name, kind, triangles)| (name, kind, TestMesh::ring(triangles))),
    );
    let reorder = match options("--order").last().map_or("own", String::as_str) {
        "own" => TestMesh::clone,
        "optimized" => peers::optimized,
        "shuffled" => TestMesh::shuffled,
        other => return Err(format!("{other:?} is not an order; use own, optimized or shuffled").into()),
    };
    Ok(meshes
        .iter()
        .filter(|it| chosen("--only", &it.0))
        .map(|(name, kind, mesh)| Subject::new(name, *kind, reorder(mesh)))
        .collect())
}

fn race() -> Result<()> {
    let subjects = subjects()?;
    let largest = &subjects.iter().max_by_key(|it| it.mesh.indices.len()).ok_or("no mesh has that name")?.mesh;
    let tiers: Vec<_> =
        Tier::available().filter(|&tier| tier > Tier::Scalar && chosen("--tier", tier.name())).collect();
    if chosen("--part", "times") {
        let contests: Vec<_> = contests::all().filter(|contest| chosen("--kernel", contest.kernel)).collect();
        let rows = table::race(&contests, &tiers, &subjects);
        table::print_means(&rows);
        for path in options("--chart") {
            // Most players' processors stop at AVX2.
            let tier = Tier::detect().min(Tier::Avx2);
            let kind = subjects[0].kind;
            let names: Vec<_> = subjects.iter().filter(|it| it.kind == kind).map(|it| &it.name[..]).collect();
            std::fs::write(path, chart::svg(&rows, tier, kind, &names.join(", ")))?;
        }
    }
    if chosen("--part", "costs") {
        frames::print_costs(&subjects);
    }
    if chosen("--part", "threads") {
        threads::print(largest);
    }
    if chosen("--part", "rays") {
        rays::print(&subjects, &tiers)?;
    }
    if chosen("--part", "decals") {
        decals::print_with_a_tree(&subjects, &tiers);
    }
    if chosen("--part", "others") {
        others::print(largest)?;
    }
    if chosen("--part", "sizes") {
        scaling::print_sizes();
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    race().inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}
