//! A job system as engines have: the caller works too, and workers spin for a moment before they sleep.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::Thread;
use std::time::{Duration, Instant};

use meshlane::ffi::meshlane_job;

const SPIN: Duration = Duration::from_micros(500);

struct Batch {
    job: meshlane_job,
    data: usize,
    count: u32,
    next: AtomicU32,
    done: AtomicU32,
}

impl Batch {
    fn work(&self) {
        let job = self.job.expect("there is a job");
        for number in std::iter::repeat_with(|| self.next.fetch_add(1, AcqRel)).take_while(|&next| next < self.count) {
            // SAFETY: jobs may run on any thread, with the data that they came with, until the last is done.
            unsafe { job(std::ptr::with_exposed_provenance_mut(self.data), number) };
            self.done.fetch_add(1, AcqRel);
        }
    }
}

static LATEST: Mutex<Option<Arc<Batch>>> = Mutex::new(None);
static BATCHES: AtomicUsize = AtomicUsize::new(0);
static WORKERS: LazyLock<Vec<Thread>> =
    LazyLock::new(|| (1..rayon::current_num_threads()).map(|_| std::thread::spawn(serve).thread().clone()).collect());

fn serve() {
    let mut seen = 0;
    loop {
        let idle = Instant::now();
        while BATCHES.load(Acquire) == seen {
            if idle.elapsed() < SPIN { std::hint::spin_loop() } else { std::thread::park() }
        }
        seen = BATCHES.load(Acquire);
        let batch = LATEST.lock().unwrap().clone();
        batch.inspect(|batch| batch.work());
    }
}

pub(crate) unsafe extern "C" fn run_jobs(_: *mut c_void, job: meshlane_job, data: *mut c_void, count: u32) {
    let batch = Arc::new(Batch { job, data: data.expose_provenance(), count, next: 0.into(), done: 0.into() });
    *LATEST.lock().unwrap() = Some(batch.clone());
    BATCHES.fetch_add(1, AcqRel);
    WORKERS.iter().for_each(Thread::unpark);
    batch.work();
    while batch.done.load(Acquire) < count {
        std::hint::spin_loop();
    }
}
