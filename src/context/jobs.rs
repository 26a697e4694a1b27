//! Running a kernel's parts side by side, on rayon or on the host's job system.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// More parts than this gain nothing on kernels that memory bounds.
const MAX_WORKERS: usize = 64;

pub(crate) type JobFunction = unsafe extern "C" fn(data: *mut c_void, job: u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct HostJobs {
    pub run: unsafe extern "C" fn(user: *mut c_void, job: Option<JobFunction>, data: *mut c_void, job_count: u32),
    pub user: *mut c_void,
    pub workers: usize,
}

// SAFETY: the C ABI says that the hook is called on whichever thread uses the context.
unsafe impl Send for HostJobs {}
// SAFETY: jobs never start jobs, so only that thread calls it.
unsafe impl Sync for HostJobs {}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Jobs {
    #[cfg_attr(not(feature = "rayon"), default)]
    Caller,
    #[cfg(feature = "rayon")]
    #[default]
    Rayon,
    Host(HostJobs),
}

impl Jobs {
    /// How many parts to cut `items` into, so that each has at least `grain`. Small inputs touch no thread pool.
    pub(crate) fn parts(self, items: usize, grain: usize) -> usize {
        let most = (items / grain).min(MAX_WORKERS);
        match self {
            #[cfg(feature = "rayon")]
            Self::Rayon if most > 1 => rayon::current_num_threads().min(most),
            Self::Host(host) if most > 1 => host.workers.clamp(1, most),
            _ => 1,
        }
    }

    /// Calls `job` once with each number below `count`, and returns when all have.
    pub(crate) fn run(self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        match self {
            #[cfg(feature = "rayon")]
            Self::Rayon if count > 1 => {
                use rayon::iter::{IntoParallelIterator, ParallelIterator};
                (0..count).into_par_iter().for_each(job);
            }
            Self::Host(host) if count > 1 => host.run_all(count, job),
            _ => (0..count).for_each(job),
        }
    }
}

struct Batch<'a> {
    job: &'a (dyn Fn(usize) + Sync),
    count: usize,
    next: AtomicUsize,
    panicked: AtomicBool,
}

impl Batch<'_> {
    /// Runs one job that nobody has claimed. Claiming them here keeps a host that repeats or drops one harmless.
    fn run_next(&self) -> bool {
        let job = self.next.fetch_add(1, Ordering::Relaxed);
        // A panic must not unwind through the host's frames.
        if job < self.count && catch_unwind(AssertUnwindSafe(|| (self.job)(job))).is_err() {
            self.panicked.store(true, Ordering::Relaxed);
        }
        job < self.count
    }
}

impl HostJobs {
    fn run_all(self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        unsafe extern "C" fn run_one(data: *mut c_void, _: u32) {
            // SAFETY: the host passes back the batch below, which outlives the hook's call.
            unsafe { &*data.cast::<Batch>() }.run_next();
        }
        let batch = Batch { job, count, next: AtomicUsize::new(0), panicked: AtomicBool::new(false) };
        // SAFETY: the host vouches that its hook returns only when the jobs that it started have.
        unsafe { (self.run)(self.user, Some(run_one), (&raw const batch).cast_mut().cast(), count as u32) };
        while batch.run_next() {}
        assert!(!batch.panicked.into_inner(), "a job panicked");
    }
}
