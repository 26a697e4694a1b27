//! What surrounds each call: a context, the release of the GIL, and errors as exceptions.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use meshlane::{Context, Error, ErrorKind, Result};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::import_exception!(meshlane._errors, IndexRangeError);

/// A thread keeps this much scratch for its next call.
const KEPT_SCRATCH_BYTES: usize = 256 << 20;

static USES_THREADS: AtomicBool = AtomicBool::new(true);

thread_local! {
    static CONTEXT: Cell<Option<Box<Context>>> = const { Cell::new(None) };
}

/// For the child of a fork, which has rayon's pool but none of its threads, and would wait on them for ever.
#[pyfunction]
pub fn stop_using_threads() {
    USES_THREADS.store(false, Ordering::Relaxed);
    CONTEXT.take();
}

pub fn uses_threads() -> bool {
    USES_THREADS.load(Ordering::Relaxed)
}

/// Lends this thread's context. It is taken out meanwhile, since a finalizer may call us again.
pub fn with_context<R>(work: impl FnOnce(&mut Context) -> R) -> R {
    let fresh = || Box::new(if uses_threads() { Context::new() } else { Context::new().single_threaded() });
    let mut context = CONTEXT.take().unwrap_or_else(fresh);
    let result = work(&mut context);
    if context.scratch_bytes() <= KEPT_SCRATCH_BYTES {
        CONTEXT.set(Some(context));
    }
    result
}

/// Works without the GIL.
pub fn detached<R: Send>(py: Python<'_>, work: impl Send + FnOnce() -> Result<R>) -> PyResult<R> {
    // PyO3's own exception for a panic would get past `except Exception`.
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    outcome
        .unwrap_or_else(|_| Err(Error::new(ErrorKind::Internal, "a defect in meshlane ended the call")))
        .map_err(raise)
}

/// Works without the GIL, with a context.
pub fn run<R: Send>(py: Python<'_>, work: impl Send + FnOnce(&mut Context) -> Result<R>) -> PyResult<R> {
    detached(py, || with_context(work))
}

pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::IndexRange => IndexRangeError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::Internal => PyRuntimeError::new_err(message),
        ErrorKind::Io => std::io::Error::new(error.system_cause().unwrap_or(std::io::ErrorKind::Other), message).into(),
        _ => PyValueError::new_err(message),
    }
}

/// The value that a keyword argument names.
pub fn choice<T: Copy>(name: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == given).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| format!("'{}'", choice.0)).collect();
        PyValueError::new_err(format!("{name} is '{given}'; it must be one of {}", names.join(", ")))
    })
}

/// An object's state, for many readers or one writer. Take it only without the GIL, or two threads could deadlock.
pub struct Shared<T>(RwLock<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
