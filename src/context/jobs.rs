//! Running a kernel's parts side by side, on rayon or on the host's job system.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering};

use crate::simd::MaskedTraps;

/// More parts than this gain nothing on kernels that memory bounds.
pub(crate) const MAX_WORKERS: usize = 64;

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
                // The caller is awake already, so it starts at once, and takes the jobs of workers that are late.
                let next = AtomicUsize::new(0);
                let claims = || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let work = || claims().take_while(|&number| number < count).for_each(job);
                rayon::in_place_scope(|scope| {
                    (1..count).for_each(|_| scope.spawn(|_| work()));
                    work();
                });
            }
            Self::Host(host) if count > 1 => host.run_all(count, job),
            _ => (0..count).for_each(job),
        }
    }

    /// Cuts `0..len` into parts of at least `grain`, and calls `job` with each.
    pub(crate) fn run_ranges(self, len: usize, grain: usize, job: &(dyn Fn(Range<usize>) + Sync)) {
        let parts = self.parts(len, grain);
        self.run(parts, &|part| job(part_range(len, parts, part)));
    }

    /// Cuts `items` into parts of at least `grain`, and calls `job` with where each starts and its items.
    pub(crate) fn run_slices<T: Send>(self, items: &mut [T], grain: usize, job: &(dyn Fn(usize, &mut [T]) + Sync)) {
        let len = items.len();
        let items = Shared::new(items);
        // SAFETY: the ranges do not overlap.
        self.run_ranges(len, grain, &|range| job(range.start, unsafe { items.part(range) }));
    }
}

/// Part `part` of `0..len` cut in `parts`. Cuts fall on multiples of 64, so parts share no vector or cache line.
pub(crate) fn part_range(len: usize, parts: usize, part: usize) -> Range<usize> {
    let size = len.div_ceil(parts).next_multiple_of(64);
    (part * size).min(len)..((part + 1) * size).min(len)
}

/// Pairs of words that any job may read and change.
pub(crate) fn as_atomic(pairs: &mut [[u32; 2]]) -> &[[AtomicU32; 2]] {
    // SAFETY: an `AtomicU32` has the size and the alignment of a `u32`, and the borrow is exclusive.
    unsafe { &*(std::ptr::from_mut(pairs) as *const [[AtomicU32; 2]]) }
}

/// An array that jobs share, each using items that no other writes.
pub(crate) struct Shared<'a, T>(*mut [T], PhantomData<&'a mut [T]>);

// SAFETY: the accessors leave it to their callers to keep jobs apart.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    pub(crate) fn new(items: &'a mut [T]) -> Self {
        Self(items, PhantomData)
    }

    /// # Safety
    /// No other job may touch these items meanwhile.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)]
    pub(crate) unsafe fn part(&self, items: Range<usize>) -> &mut [T] {
        assert!(items.start <= items.end && items.end <= self.0.len());
        // SAFETY: the range is inside the array, and the caller vouches that it is this job's.
        unsafe { std::slice::from_raw_parts_mut(self.0.cast::<T>().add(items.start), items.len()) }
    }

    /// # Safety
    /// No other job may touch this item meanwhile.
    #[inline(always)]
    pub(crate) unsafe fn set(&self, item: usize, value: T) {
        assert!(item < self.0.len());
        // SAFETY: as for `part`.
        unsafe { self.0.cast::<T>().add(item).write(value) }
    }
}

/// What is not `Sync` only because it writes the items of an array through a shared reference or a copy of itself.
///
/// # Safety
/// Threads that write different items through it must not race: it has no cell, count or borrow of its own to change.
pub(crate) unsafe trait SharedWrites {}

// SAFETY: a pointer has no state, and the items that it writes may go to another thread.
unsafe impl<T: Send> SharedWrites for *mut T {}

/// A value that jobs share although it can write through a shared reference, such as an output stream.
pub(crate) struct Disjoint<T>(T);

// SAFETY: the value can race only on the items that it writes, and whoever makes one vouches that jobs keep those apart.
unsafe impl<T: SharedWrites> Sync for Disjoint<T> {}

impl<T: SharedWrites> Disjoint<T> {
    /// # Safety
    /// No job may touch, through `value`, an item that another job writes.
    pub(crate) unsafe fn new(value: T) -> Self {
        Self(value)
    }
}

impl<T> Deref for Disjoint<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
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
            let _masked = MaskedTraps::new();
            // SAFETY: the host passes back the batch below, which outlives the hook's call.
            unsafe { &*data.cast::<Batch>() }.run_next();
        }
        let batch = Batch { job, count, next: AtomicUsize::new(0), panicked: AtomicBool::new(false) };
        // SAFETY: the host vouches that its hook returns only when the jobs that it started have.
        unsafe { (self.run)(self.user, Some(run_one), (&raw const batch).cast_mut().cast(), count as u32) };
        // A fiber may have come back on another thread.
        let _masked = MaskedTraps::new();
        while batch.run_next() {}
        assert!(!batch.panicked.into_inner(), "a job panicked");
    }
}
