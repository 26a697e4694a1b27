//! What the races share: a host of the C ABI, timing, and running a JavaScript peer.

#![allow(missing_docs)]

pub mod host;
mod pool;
pub mod timing;

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// Seconds that the fastest of `runs` calls took. The minimum is the run least disturbed by the machine.
pub fn best_seconds<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    (0..runs)
        .map(|_| {
            let start = Instant::now();
            let result = black_box(work());
            let seconds = start.elapsed().as_secs_f64();
            drop(result);
            seconds
        })
        .fold(f64::INFINITY, f64::min)
}

/// Runs `js/<script>` under node and returns the JSON that it prints.
pub fn run_node(script: &str, arguments: &[&str]) -> serde_json::Value {
    let output = Command::new("node")
        .arg("--max-old-space-size=8192")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("js").join(script))
        .args(arguments)
        .stderr(Stdio::inherit())
        .output()
        .expect("the race needs node");
    assert!(output.status.success(), "{script} failed");
    serde_json::from_slice(&output.stdout).expect("the script prints JSON")
}
