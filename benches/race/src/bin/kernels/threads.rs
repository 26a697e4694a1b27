//! What more threads gain, and how much of each kernel only the caller's thread can do.

use std::cell::Cell;
use std::ffi::c_void;
use std::hint::black_box;

use meshlane::ffi::meshlane_job;
use meshlane_race::host::Host;
use meshlane_race::timing::in_turns;

use crate::buffer::Buffer;
use crate::meshes::TestMesh;
use crate::scaling::{KERNELS, Work, nanoseconds, room_for, work};

const PROFILES: usize = 7;

/// A virtual machine's cores move, and for spells they share no cache. Both rivals get the time to meet a good spell.
const ROUNDS: usize = 20;

thread_local! {
    /// Seconds in all jobs, and in the longest job of each call of the hook.
    static IN_JOBS: Cell<[f64; 2]> = const { Cell::new([0.0; 2]) };
}

/// The processor time of this thread, which leaves out the turns of other programs.
fn thread_seconds() -> f64 {
    const THREAD_CLOCK: i32 = if cfg!(target_os = "macos") { 16 } else { 3 };
    unsafe extern "C" {
        fn clock_gettime(clock: i32, time: &mut [std::ffi::c_long; 2]) -> i32;
    }
    let mut time = [0; 2];
    // SAFETY: a `timespec` is two longs.
    assert_eq!(unsafe { clock_gettime(THREAD_CLOCK, &mut time) }, 0);
    time[0] as f64 + time[1] as f64 * 1e-9
}

/// Runs the jobs one after another, and times each.
unsafe extern "C" fn run_timed(_: *mut c_void, job: meshlane_job, data: *mut c_void, job_count: u32) {
    let mut sum = 0.0;
    let mut longest = 0.0f64;
    for number in 0..job_count {
        let start = thread_seconds();
        // SAFETY: the data came with the job.
        unsafe { job.expect("there is a job")(data, number) };
        let seconds = thread_seconds() - start;
        sum += seconds;
        longest = longest.max(seconds);
    }
    IN_JOBS.set([IN_JOBS.get()[0] + sum, IN_JOBS.get()[1] + longest]);
}

/// The best seconds outside the jobs, and along the longest path through them, for some number of workers.
struct Profile {
    host: Host,
    serial: f64,
    path: f64,
}

impl Profile {
    fn new(workers: usize) -> Self {
        Self { host: Host::with_jobs(run_timed, workers), serial: f64::INFINITY, path: f64::INFINITY }
    }

    fn run(&mut self, work: &Work<'_>, room: &Buffer<8>) {
        IN_JOBS.set([0.0; 2]);
        let start = thread_seconds();
        work(&self.host, room);
        let serial = thread_seconds() - start - IN_JOBS.get()[0];
        self.serial = self.serial.min(serial);
        self.path = self.path.min(serial + IN_JOBS.get()[1]);
    }
}

#[inline(never)]
fn spin(steps: usize) -> usize {
    black_box((0..steps).fold(1, |mixed: usize, step| (mixed ^ step).wrapping_mul(mixed | 1)))
}

pub fn print(mesh: &TestMesh) {
    let threads = rayon::current_num_threads();
    println!("\nNanoseconds a triangle on {} triangles, through the job hook. The bounds", mesh.indices.len() / 3);
    println!("are from timing each job alone: the gain if workers shared no cache and no memory.\n");
    println!("| Kernel | 1 thread | {threads} threads | Ratio | Serial share | Bound for 2 | Bound for 16 |");
    println!("| --- |{}", " ---: |".repeat(6));
    for (kernel, name) in KERNELS.iter().enumerate().take(4).filter(|entry| crate::chosen("--kernel", entry.1)) {
        let work = work(kernel, mesh);
        let rivals = [1, threads].map(|threads| (Host::new(threads), room_for(mesh)));
        let run = |rival: usize| work(&rivals[rival].0, &rivals[rival].1);
        let [alone, together] = [0, 1].map(|rival| {
            run(rival);
            rivals[rival].1.take::<8>(0).into_iter().flatten().map(f32::to_bits)
        });
        assert!(alone.eq(together), "threads change the result of {name}");
        let rounds = (0..ROUNDS).map(|_| in_turns([&mut || run(0), &mut || run(1)]));
        let best = rounds.fold([f64::INFINITY; 2], |best, round| [best[0].min(round[0]), best[1].min(round[1])]);
        let [one, all] = best.map(|seconds| nanoseconds(seconds, mesh));
        let mut profiles = [1, 2, 16].map(Profile::new);
        for _ in 0..PROFILES {
            profiles.iter_mut().for_each(|profile| (0..2).for_each(|_| profile.run(&work, &rivals[0].1)));
        }
        let [single, two, many] = profiles;
        let share = 100.0 * two.serial / single.path;
        let bounds = format!("{:.2}x | {:.1}x", single.path / two.path, single.path / many.path);
        println!("| {name} | {one:.2} | {all:.2} | {:.2}x | {share:.1}% | {bounds} |", one / all);
    }
    if crate::chosen("--kernel", "characters") {
        let [one, all] = crate::frames::crowd(threads).map(|seconds| seconds * 1e9 / 2e6);
        println!("| 200 characters of 10,000 triangles | {one:.2} | {all:.2} | {:.2}x | | | |", one / all);
    }
    let spin = |share: usize| spin(mesh.indices.len() * 5 / share);
    let [one, all] = in_turns([&mut || _ = spin(1), &mut || _ = rayon::broadcast(|_| spin(threads))]);
    println!("| the machine's limit: a loop that shares nothing | | | {:.2}x | | | |", one / all);
}
