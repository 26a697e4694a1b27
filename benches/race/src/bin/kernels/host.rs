//! A context of the C ABI, as an engine would make it.

use std::ffi::{CStr, c_void};

use meshlane::ffi::*;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use crate::buffer::sized;

pub struct Host(pub *mut meshlane_context);

unsafe extern "C" fn run_jobs(_: *mut c_void, job: meshlane_job, data: *mut c_void, job_count: u32) {
    let (job, data) = (job.expect("there is a job"), data.expose_provenance());
    // SAFETY: jobs may run on any thread, with the data that they came with.
    (0..job_count)
        .into_par_iter()
        .for_each(|number| unsafe { job(std::ptr::with_exposed_provenance_mut(data), number) });
}

impl Host {
    pub fn new(threads: usize) -> Self {
        let (mut context, mut options) = (std::ptr::null_mut(), sized::<meshlane_context_options>());
        if threads > 1 {
            options.run_jobs = Some(run_jobs);
            options.worker_count = threads;
        }
        // SAFETY: both pointers are to locals.
        assert_eq!(unsafe { meshlane_context_create(&options, &mut context) }, MESHLANE_OK);
        Self(context)
    }

    pub fn check(&self, status: meshlane_status) {
        // SAFETY: the context is live, and its message is never NULL.
        assert!(status == MESHLANE_OK, "{:?}", unsafe { CStr::from_ptr(meshlane_context_error(self.0)) });
    }

    pub fn scratch_bytes(&self) -> usize {
        // SAFETY: the context is live.
        unsafe { meshlane_context_scratch_bytes(self.0) }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the context.
        unsafe { meshlane_context_destroy(self.0) }
    }
}

/// `call!(host, function(arguments))` calls the C ABI with the host's context, and panics unless that succeeds.
macro_rules! call {
    ($host:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each contest's buffers outlive its calls, and have the sizes that the header asks for.
        $host.check(unsafe { meshlane::ffi::$function($host.0, $($argument),*) })
    };
}
pub(crate) use call;
