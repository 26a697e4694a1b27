//! The context, and the guard that every call runs in.

use std::cell::UnsafeCell;
use std::ffi::{c_char, c_void};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::message::{Message, message_without_context, report};
use super::pointer::{borrow, borrow_mut, read_options};
use super::status::*;
use crate::context::{Allocator, HostAllocator, HostJobs, Jobs};
use crate::error::error;
use crate::simd::MaskedTraps;
use crate::{Context, Result, Tier};

/// No cap: the best tier that the processor and `MESHLANE_SIMD` allow.
pub const MESHLANE_TIER_BEST: u32 = 0;
/// One number at a time.
pub const MESHLANE_TIER_SCALAR: u32 = 1;
/// SSE2, NEON or SIMD128.
pub const MESHLANE_TIER_BASELINE: u32 = 2;
/// Eight lanes.
pub const MESHLANE_TIER_AVX2: u32 = 3;
/// Sixteen lanes: AVX-512 F, VL, DQ and BW.
pub const MESHLANE_TIER_AVX512: u32 = 4;

/// One of a batch of jobs. Call it with the batch's `data` and the job's number.
pub type meshlane_job = Option<unsafe extern "C" fn(data: *mut c_void, job: u32)>;

/// The host's hooks. They must not throw or longjmp, and are called only on the thread that called meshlane.
#[repr(C)]
pub struct meshlane_context_options {
    pub struct_size: u32,
    /// A `MESHLANE_TIER_` value. A tier that the processor lacks gives the best one below it. Default: the best.
    pub max_tier: u32,
    /// Returns memory for the context and the kernels, or NULL when there is none. `size` and `alignment` are in bytes,
    /// and `alignment` is at most 64. Default: the system's allocator.
    pub allocate: Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>,
    /// Gets the size and alignment that the memory was allocated with. Set both hooks or neither.
    pub deallocate: Option<unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize)>,
    /// Passed to both of those hooks.
    pub allocator_user: *mut c_void,
    /// Calls `job(data, i)` for each i below `job_count`, on any threads in any order, and returns when all have
    /// returned. Jobs never wait for each other. Without this hook meshlane uses no thread but the caller's.
    pub run_jobs: Option<unsafe extern "C" fn(user: *mut c_void, job: meshlane_job, data: *mut c_void, job_count: u32)>,
    /// Passed to `run_jobs`.
    pub jobs_user: *mut c_void,
    /// How many jobs `run_jobs` can run at once. It is needed with that hook.
    pub worker_count: usize,
}

/// Scratch memory, the last error, the SIMD tier and the host's hooks. One thread at a time uses a context.
///
/// A hook or callback may call meshlane on the context that is waiting for it, as a work-stealing job system does. That
/// call runs on the calling thread with scratch of its own. A third call, nested in both, is refused.
pub struct meshlane_context {
    /// Only the outermost call touches it.
    context: UnsafeCell<Context>,
    tier: Tier,
    allocator: Allocator,
    message: UnsafeCell<Message>,
    // Atomic, because a fiber can resume the outer call on another thread.
    in_call: AtomicBool,
    in_nested_call: AtomicBool,
    destroyed_in_call: AtomicBool,
    /// How many calls have left it free for their callbacks, and will come back to it.
    waiting_calls: AtomicU32,
    /// The kind, count and message of each warning that the last call on a file or a model left.
    #[cfg(feature = "models")]
    pub(super) warnings: std::sync::Mutex<Vec<(std::ffi::CString, usize, std::ffi::CString)>>,
}

impl meshlane_context {
    fn new(context: Context) -> Self {
        Self {
            tier: context.tier(),
            allocator: context.allocator(),
            context: context.into(),
            message: Message::EMPTY.into(),
            in_call: false.into(),
            in_nested_call: false.into(),
            destroyed_in_call: false.into(),
            waiting_calls: 0.into(),
            #[cfg(feature = "models")]
            warnings: Default::default(),
        }
    }

    /// Lends the context to an outermost call, and frees it afterwards if a hook destroyed it meanwhile.
    ///
    /// # Safety
    /// `this` must be live, and not in a call.
    #[inline(always)]
    unsafe fn outermost<R>(this: NonNull<Self>, body: impl FnOnce(&mut Context) -> R) -> R {
        // SAFETY: the flag keeps nested calls away from the context and from freeing it.
        unsafe {
            let shared = this.as_ref();
            shared.in_call.store(true, Relaxed);
            let result = body(&mut *shared.context.get());
            if shared.destroyed_in_call.load(Relaxed) && shared.waiting_calls.load(Relaxed) == 0 {
                shared.allocator.destroy(this);
            } else {
                shared.in_call.store(false, Release);
            }
            result
        }
    }

    #[cold]
    #[inline(never)]
    fn nested(&self, call: &str, body: &mut dyn FnMut(&mut Context) -> Result<()>) -> meshlane_status {
        let message = || self.message.get();
        if self.in_nested_call.swap(true, Acquire) {
            let refusal = error!(Argument, "the context is already in two nested calls; give this one its own context");
            // SAFETY: the other calls are waiting for their hooks.
            return unsafe { report(message, call, || Err(refusal)) };
        }
        // SAFETY: as above.
        let status =
            unsafe { report(message, call, || body(&mut Context::on_tier(self.tier, self.allocator, Jobs::Caller))) };
        self.in_nested_call.store(false, Release);
        status
    }
}

/// The frame of every exported function that can fail.
///
/// # Safety
/// `context` must be NULL or a live context that no other thread is using.
pub(super) unsafe fn guard(
    context: *mut meshlane_context,
    call: &str,
    body: impl FnOnce(&mut Context) -> Result<()>,
) -> meshlane_status {
    let mut body = Some(body);
    // SAFETY: the caller vouches for the context.
    unsafe { guard_once(context, call, &mut |context| body.take().map_or(Ok(()), |body| body(context))) }
}

// Not generic, so the library holds one copy.
#[inline(never)]
unsafe fn guard_once(
    context: *mut meshlane_context,
    call: &str,
    body: &mut dyn FnMut(&mut Context) -> Result<()>,
) -> meshlane_status {
    // SAFETY: the caller vouches for the context.
    unsafe { guard_in_line(context, call, body) }
}

/// As [`guard`], for a call so short that going through the one copy would show.
#[inline(always)]
pub(super) unsafe fn guard_in_line(
    context: *mut meshlane_context,
    call: &str,
    mut body: impl FnMut(&mut Context) -> Result<()>,
) -> meshlane_status {
    let _masked = MaskedTraps::new();
    // SAFETY: the caller vouches for the context, and the other message is this thread's.
    unsafe {
        match borrow(context, "context") {
            Ok(shared) if shared.in_call.load(Acquire) => shared.nested(call, &mut body),
            Ok(shared) => {
                let message = shared.message.get();
                let this = NonNull::new_unchecked(context);
                meshlane_context::outermost(this, |context| report(|| message, call, || body(context)))
            }
            Err(error) => report(message_without_context, call, || Err(error)),
        }
    }
}

/// As [`guard`], but the context is free while `body` runs, so that callbacks have its scratch and its jobs. `body` gets
/// its tier.
#[cfg(feature = "planet")]
pub(super) unsafe fn guard_callbacks(
    context: *mut meshlane_context,
    call: &str,
    body: impl FnOnce(Tier) -> Result<()>,
) -> meshlane_status {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
    let _masked = MaskedTraps::new();
    // SAFETY: the caller vouches for the context, which is not freed while a call is waiting.
    unsafe {
        let Ok(shared) = borrow(context, "context") else { return guard(context, call, |_| Ok(())) };
        shared.waiting_calls.fetch_add(1, Relaxed);
        let outcome = catch_unwind(AssertUnwindSafe(|| body(shared.tier)));
        shared.waiting_calls.fetch_sub(1, Relaxed);
        // Deep in nested calls the guard would refuse, when the work is done already.
        if matches!(outcome, Ok(Ok(()))) && shared.in_call.load(Acquire) {
            return MESHLANE_OK;
        }
        guard(context, call, |_| outcome.unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

impl meshlane_context_options {
    fn context(&self) -> Result<Context> {
        let allocator = match (self.allocate, self.deallocate) {
            (None, None) => Allocator::System,
            (Some(allocate), Some(deallocate)) => {
                Allocator::Host(HostAllocator { allocate, deallocate, user: self.allocator_user })
            }
            _ => return Err(error!(Argument, "options sets only one of allocate and deallocate; set both or neither")),
        };
        let jobs = match (self.run_jobs, self.worker_count) {
            (None, _) => Jobs::Caller,
            (Some(_), 0) => return Err(error!(Argument, "options.worker_count is 0; run_jobs needs at least 1")),
            (Some(run), workers) => Jobs::Host(HostJobs { run, user: self.jobs_user, workers }),
        };
        let cap = match self.max_tier {
            MESHLANE_TIER_SCALAR => Tier::Scalar,
            MESHLANE_TIER_BASELINE => Tier::Baseline,
            MESHLANE_TIER_AVX2 => Tier::Avx2,
            MESHLANE_TIER_AVX512 | MESHLANE_TIER_BEST => Tier::Avx512,
            other => return Err(error!(Argument, "options.max_tier is {other}, which is no MESHLANE_TIER_ value")),
        };
        Ok(Context::with_hooks(allocator, jobs).with_max_tier(cap))
    }
}

/// Makes a context. By default it has the system allocator, the best tier, and no thread but the caller's.
///
/// After a failure `*context` is NULL, and `meshlane_context_error(NULL)` names the cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_create(
    options: *const meshlane_context_options,
    context: *mut *mut meshlane_context,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        report(message_without_context, "meshlane_context_create", || {
            let handle = borrow_mut(context, "context")?;
            *handle = std::ptr::null_mut();
            let context = read_options(options)?.context()?;
            *handle = context.allocator().place(meshlane_context::new(context))?.as_ptr();
            Ok(())
        })
    }
}

/// Frees a context and its scratch. NULL is ignored. Objects made with it stay valid.
/// From a hook or callback, it takes effect when the waiting call returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_destroy(context: *mut meshlane_context) {
    // SAFETY: the caller gives it up.
    unsafe {
        if let Some(shared) = context.as_ref() {
            shared.destroyed_in_call.store(true, Relaxed);
        }
        meshlane_context_release_scratch(context);
    }
}

/// The last failed call's message, valid until the next call on this context. Never NULL.
///
/// For a NULL context it is the message of this thread's last failed call that had no context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_error(context: *const meshlane_context) -> *const c_char {
    // SAFETY: the caller vouches for the context, and the other message is this thread's.
    unsafe { (*context.as_ref().map_or_else(message_without_context, |context| context.message.get())).as_ptr() }
}

/// The `MESHLANE_TIER_` value that kernels run on; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_tier(context: *const meshlane_context) -> u32 {
    // SAFETY: the caller vouches for the context.
    unsafe { context.as_ref() }.map_or(0, |context| MESHLANE_TIER_SCALAR + context.tier as u32)
}

/// The bytes of scratch that the context holds; 0 for NULL, and from a hook or callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_scratch_bytes(context: *const meshlane_context) -> usize {
    // SAFETY: the caller vouches for the context, and no call is using it.
    unsafe {
        let idle = context.as_ref().filter(|shared| !shared.in_call.load(Acquire));
        idle.map_or(0, |shared| (*shared.context.get()).scratch_bytes())
    }
}

/// Frees the scratch, which otherwise only grows. It does nothing for NULL, or from a hook or callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_release_scratch(context: *mut meshlane_context) {
    // SAFETY: the caller vouches for the context.
    unsafe {
        if let Some(idle) = NonNull::new(context).filter(|context| !context.as_ref().in_call.load(Acquire)) {
            meshlane_context::outermost(idle, Context::release_scratch);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message_cut_at_a_character() {
        let mut context = meshlane_context::new(Context::new());
        // SAFETY: the context is live and ours.
        let (status, message) = unsafe {
            let status = guard(&mut context, "call", |_| panic!("{}", "é".repeat(2000)));
            (status, std::ffi::CStr::from_ptr(meshlane_context_error(&context)))
        };
        assert_eq!(status, MESHLANE_ERROR_INTERNAL);
        assert_eq!(message.to_str().unwrap(), format!("call: {}", "é".repeat(508)));
    }
}
