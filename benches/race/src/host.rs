//! A context of the C ABI, as an engine would make it.

use std::alloc::{Layout, alloc, dealloc};
use std::ffi::{CStr, c_void};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use meshlane::ffi::*;

use crate::pool::run_jobs;

type RunJobs = unsafe extern "C" fn(*mut c_void, meshlane_job, *mut c_void, u32);

/// A struct of the C ABI with its defaults.
pub fn sized<T>() -> T {
    // SAFETY: each starts with its size, and zero is valid for every other field.
    unsafe {
        let mut value: T = std::mem::zeroed();
        (&raw mut value).cast::<u32>().write(size_of::<T>() as u32);
        value
    }
}

/// The bytes that counting hosts and their objects hold.
static HELD: AtomicUsize = AtomicUsize::new(0);

pub struct Host(pub *mut meshlane_context);

impl Host {
    pub fn new(threads: usize) -> Self {
        Self::on_tier(meshlane::Tier::detect(), threads)
    }

    pub fn on_tier(tier: meshlane::Tier, threads: usize) -> Self {
        Self::create(tier, run_jobs, threads)
    }

    pub fn with_jobs(run_jobs: RunJobs, workers: usize) -> Self {
        Self::create(meshlane::Tier::detect(), run_jobs, workers)
    }

    fn create(tier: meshlane::Tier, run_jobs: RunJobs, threads: usize) -> Self {
        let mut context = std::ptr::null_mut();
        let mut options = sized::<meshlane_context_options>();
        options.max_tier = MESHLANE_TIER_SCALAR + tier as u32;
        if threads > 1 {
            options.run_jobs = Some(run_jobs);
            options.worker_count = threads;
        }
        // SAFETY: both pointers are to locals.
        assert_eq!(unsafe { meshlane_context_create(&options, &mut context) }, MESHLANE_OK);
        Self(context)
    }

    pub fn counting_bytes() -> Self {
        unsafe extern "C" fn allocate(_: *mut c_void, size: usize, alignment: usize) -> *mut c_void {
            HELD.fetch_add(size, Relaxed);
            // SAFETY: meshlane asks for valid layouts that are not empty.
            unsafe { alloc(Layout::from_size_align_unchecked(size, alignment)).cast() }
        }
        unsafe extern "C" fn deallocate(_: *mut c_void, memory: *mut c_void, size: usize, alignment: usize) {
            HELD.fetch_sub(size, Relaxed);
            // SAFETY: it was allocated with this layout.
            unsafe { dealloc(memory.cast(), Layout::from_size_align_unchecked(size, alignment)) }
        }
        let options = meshlane_context_options { allocate: Some(allocate), deallocate: Some(deallocate), ..sized() };
        let mut context = std::ptr::null_mut();
        // SAFETY: both pointers are to locals.
        assert_eq!(unsafe { meshlane_context_create(&options, &mut context) }, MESHLANE_OK);
        Self(context)
    }

    /// The bytes that counting hosts hold, apart from this one's scratch.
    pub fn held(&self) -> usize {
        // SAFETY: the context is live.
        HELD.load(Relaxed) - unsafe { meshlane_context_scratch_bytes(self.0) }
    }

    pub fn check(&self, status: meshlane_status) {
        // SAFETY: the context is live, and its message is never NULL.
        assert!(status == MESHLANE_OK, "{:?}", unsafe { CStr::from_ptr(meshlane_context_error(self.0)) });
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the context.
        unsafe { meshlane_context_destroy(self.0) }
    }
}

/// `call!(host, function(arguments))` calls the C ABI with the host's context, and panics unless that succeeds.
#[macro_export]
macro_rules! call {
    ($host:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each contest's buffers outlive its calls, and have the sizes that the header asks for.
        $host.check(unsafe { meshlane::ffi::$function($host.0, $($argument),*) })
    };
}
pub use call;
