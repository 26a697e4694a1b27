//! Worlds against Embree 4, on one thread and through the C ABI, with both sides' results checked.
//!
//! `make race-world FILES='FILE...' OPTIONS='--only ROW'`
//!
//! Each file is a prop, and a character too: with its own skin and clips, or else with a made-up rig. With no file, the
//! meshes are made up as well. A row is `rays`, `moves`, `crowd`, `volley`, `decal` or `memory`.

mod characters;
mod embree;
#[cfg(feature = "models")]
mod files;
mod levels;
mod ours;
mod subjects;

use subjects::Subject;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Prints a row of the table. `seconds` are the peer's and ours.
fn report(work: &str, subject: &str, seconds: [f64; 2], target: f64) {
    let [peer, ours] = seconds.map(|seconds| seconds * 1e6);
    let verdict = if peer / ours < target { ", missed" } else { "" };
    println!("| {work} | {subject} | {peer:.1} µs | {ours:.1} µs | {:.2}x | {target}x{verdict} |", peer / ours);
}

#[cfg(not(feature = "models"))]
mod files {
    pub fn read(path: &str) -> crate::Result<crate::Subject> {
        Err(format!("reading {path} needs --features models").into())
    }
}

fn main() -> Result<()> {
    let mut arguments = Vec::from_iter(std::env::args().skip(1));
    let only =
        arguments.first().is_some_and(|first| first == "--only").then(|| arguments.drain(..2).next_back()).flatten();
    let runs = |row: &str| only.as_deref().is_none_or(|only| only == row);
    let mut subjects = arguments.iter().map(|path| files::read(path)).collect::<Result<Vec<_>>>()?;
    if subjects.is_empty() {
        subjects = vec![Subject::made_up(16), Subject::made_up(50)];
    }
    let embree = embree::Embree::load()?;
    println!("| Work | Mesh | Peer | meshlane | Ratio | Target |\n| --- | --- | --- | --- | --- | --- |");
    let all = (subjects.len() > 1).then_some(&subjects[..]);
    for props in subjects.chunks(1).chain(all) {
        if runs("rays") {
            levels::rays(&embree, props);
        }
    }
    if runs("moves") {
        levels::moves(&embree, &subjects);
    }
    for subject in &subjects {
        if runs("crowd") {
            characters::shots(&embree, subject, 100, 1, 30.0);
        }
        if runs("volley") {
            characters::shots(&embree, subject, 1, 10_000, 0.7);
        }
        if runs("decal") {
            characters::decal(subject);
        }
    }
    if runs("memory") {
        subjects.iter().for_each(characters::memory);
        levels::growth(&subjects[0]);
    }
    Ok(())
}
