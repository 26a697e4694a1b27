//! The context, and the guard that every call runs in.

use std::cell::UnsafeCell;
use std::ffi::{c_char, c_void};
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use super::pointer::{borrow_mut, read_options};
use super::status::*;
use crate::context::{Allocator, HostAllocator, HostJobs, Jobs};
use crate::error::error;
use crate::{Context, Result, Tier};

/// No cap: the best tier that the processor and `MESHLANE_SIMD` allow.
pub const MESHLANE_TIER_BEST: u32 = 0;
pub const MESHLANE_TIER_SCALAR: u32 = 1;
/// SSE2 or NEON.
pub const MESHLANE_TIER_BASELINE: u32 = 2;
pub const MESHLANE_TIER_AVX2: u32 = 3;
pub const MESHLANE_TIER_AVX512: u32 = 4;

/// One of a batch of jobs. Call it with the batch's `data` and the job's number.
pub type meshlane_job = Option<unsafe extern "C" fn(data: *mut c_void, job: u32)>;

/// The host's hooks. They must not throw or longjmp, and are called only on the thread that called meshlane.
#[repr(C)]
pub struct meshlane_context_options {
    pub struct_size: u32,
    /// A `MESHLANE_TIER_` value. A tier that the processor lacks gives the best one below it.
    pub max_tier: u32,
    /// Memory for the context and the kernels, or NULL when there is none. `alignment` is at most 64.
    pub allocate: Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>,
    /// Gets the size and alignment that the memory was allocated with. Set both hooks or neither.
    pub deallocate: Option<unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize)>,
    pub allocator_user: *mut c_void,
    /// Calls `job(data, i)` for each i below `job_count`, on any threads in any order, and returns when all have
    /// returned. Jobs never wait for each other. Without this hook meshlane uses no thread but the caller's.
    pub run_jobs: Option<unsafe extern "C" fn(user: *mut c_void, job: meshlane_job, data: *mut c_void, job_count: u32)>,
    pub jobs_user: *mut c_void,
    /// How many jobs `run_jobs` can run at once. It is needed with that hook.
    pub worker_count: usize,
}

/// Scratch memory, the last error, the SIMD tier and the host's hooks. One thread at a time uses a context.
pub struct meshlane_context {
    context: Context,
    message: Message,
}

/// A NUL-terminated text in place, so that reporting exhausted memory needs none. What does not fit is cut.
struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Message {
    const EMPTY: Self = Self { bytes: [0; 1024], len: 0 };

    fn set(&mut self, text: fmt::Arguments<'_>) {
        self.len = 0;
        // An error only says that the text was cut.
        let _ = self.write_fmt(text);
        self.bytes[self.len] = 0;
    }
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars().map(|character| if character == '\0' { ' ' } else { character }) {
            // One byte stays free for the terminator.
            let room = self.bytes.get_mut(self.len..=self.len + character.len_utf8()).ok_or(fmt::Error)?;
            self.len += character.encode_utf8(room).len();
        }
        Ok(())
    }
}

thread_local! {
    static MESSAGE_WITHOUT_CONTEXT: UnsafeCell<Message> = const { UnsafeCell::new(Message::EMPTY) };
}

/// Runs a call's body, turning an error or a panic into a status and a message. `message` is fetched only on failure.
unsafe fn report(
    message: impl FnOnce() -> *mut Message,
    call: &str,
    body: impl FnOnce() -> Result<()>,
) -> meshlane_status {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let (status, cause): (_, &dyn fmt::Display) = match &outcome {
        Ok(Ok(())) => return MESHLANE_OK,
        Ok(Err(error)) => (status_of(error.kind()), error),
        Err(panic) => (
            MESHLANE_ERROR_INTERNAL,
            match (panic.downcast_ref::<String>(), panic.downcast_ref::<&str>()) {
                (Some(text), _) => text,
                (_, Some(text)) => text,
                _ => &"a panic",
            },
        ),
    };
    // SAFETY: the caller gives a message that nothing else is using.
    unsafe { &mut *message() }.set(format_args!("{call}: {cause}"));
    status
}

fn message_without_context() -> *mut Message {
    MESSAGE_WITHOUT_CONTEXT.with(UnsafeCell::get)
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
    // SAFETY: the caller vouches for the context, and the other message is this thread's.
    unsafe {
        match borrow_mut(context, "context") {
            Ok(meshlane_context { context, message }) => report(|| message, call, || body(context)),
            Err(error) => report(message_without_context, call, || Err(error)),
        }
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
            *handle = context.allocator().place(meshlane_context { context, message: Message::EMPTY })?.as_ptr();
            Ok(())
        })
    }
}

/// Frees a context and its scratch. NULL is ignored. Objects made with it stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_destroy(context: *mut meshlane_context) {
    if let Some(context) = NonNull::new(context) {
        // SAFETY: its own allocator placed it, and the caller gives it up.
        unsafe { context.as_ref().context.allocator().destroy(context) };
    }
}

/// The last failed call's message, valid until the next call on this context. Never NULL.
///
/// For a NULL context it is the message of this thread's last failed call that had no context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_error(context: *const meshlane_context) -> *const c_char {
    // SAFETY: the caller vouches for the context, and the other message is this thread's.
    unsafe { context.as_ref().map_or_else(|| &*message_without_context(), |context| &context.message) }
        .bytes
        .as_ptr()
        .cast()
}

/// The `MESHLANE_TIER_` value that kernels run on; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_tier(context: *const meshlane_context) -> u32 {
    // SAFETY: the caller vouches for the context.
    unsafe { context.as_ref() }.map_or(0, |context| MESHLANE_TIER_SCALAR + context.context.tier() as u32)
}

/// The bytes of scratch that the context holds; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_scratch_bytes(context: *const meshlane_context) -> usize {
    // SAFETY: the caller vouches for the context.
    unsafe { context.as_ref() }.map_or(0, |context| context.context.scratch_bytes())
}

/// Frees the scratch, which otherwise only grows. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_context_release_scratch(context: *mut meshlane_context) {
    // SAFETY: the caller vouches for the context.
    if let Some(context) = unsafe { context.as_mut() } {
        context.context.release_scratch();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message_cut_at_a_character() {
        let mut context = meshlane_context { context: Context::new(), message: Message::EMPTY };
        // SAFETY: the context is live and ours.
        let (status, message) = unsafe {
            let status = guard(&mut context, "call", |_| panic!("{}", "é".repeat(2000)));
            (status, std::ffi::CStr::from_ptr(meshlane_context_error(&context)))
        };
        assert_eq!(status, MESHLANE_ERROR_INTERNAL);
        assert_eq!(message.to_str().unwrap(), format!("call: {}", "é".repeat(508)));
    }
}
