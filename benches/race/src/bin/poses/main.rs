//! A real character against plain C: `poses FILE.glb [CLIP CLIP]`, with two clips' numbers.
//!
//! It races sampling two clips, blending them and making the joint matrices; and skinning with the file's own weights.

mod blending;
#[path = "../kernels/frames/ozz.rs"]
mod ozz;
mod skinning;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The work, the peer, and our seconds and the peer's.
type Row = (&'static str, &'static str, [f64; 2]);

/// Fails unless every number is within `tolerance` of the oracle's. One that was never written is NaN.
fn check(what: &str, found: &[f32], expected: &[f64], tolerance: f64) -> Result<()> {
    assert_eq!(found.len(), expected.len(), "{what}");
    let is_right = |at: &usize| (f64::from(found[*at]) - expected[*at]).abs() <= tolerance;
    match (0..found.len()).find(|at| !is_right(at)) {
        Some(at) => Err(format!("{what}: number {at} is {}, not {}", found[at], expected[at]).into()),
        None => Ok(()),
    }
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path, clips @ ..] = &arguments[..] else { return Err("give a GLB file with a skeleton and two clips".into()) };
    let clips = if let [first, second] = clips { [first.parse()?, second.parse()?] } else { [0, 1] };
    let model = meshlane::io::Model::read(path)?;
    let mut rows = blending::race(&model, &std::fs::read(path)?, clips)?;
    rows.extend(skinning::race(&model, clips[1])?);
    println!("| Work | Peer | Ours, µs | Peer, µs | Ratio |\n| --- | --- | ---: | ---: | ---: |");
    for (work, peer, [ours, theirs]) in rows {
        println!("| {work} | {peer} | {:.2} | {:.2} | {:.2} |", ours * 1e6, theirs * 1e6, theirs / ours);
    }
    Ok(())
}

#[test]
fn one_spoiled_number_is_rejected() {
    assert!(check("", &[1.0, 2.0], &[1.0, 2.0], 1e-5).is_ok());
    assert!([2.0001, f32::NAN].iter().all(|&spoiled| check("", &[1.0, spoiled], &[1.0, 2.0], 1e-5).is_err()));
}
