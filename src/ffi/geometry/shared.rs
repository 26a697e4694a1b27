//! What the handles on one geometry share, and the rules that keep the pointers that C was lent valid.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use crate::Result;
use crate::error::ensure;
use crate::geometry::Geometry;

pub(super) struct Shared {
    state: RwLock<State>,
    /// The thread that is changing it, or 0. A call from that thread's hooks would wait for the lock for ever.
    writer: AtomicUsize,
}

struct State {
    /// A model or a planet may hold it too, and then it is copied before a write.
    geometry: Arc<Geometry>,
    /// What it was copied from since its last change. C may still read those arrays.
    originals: Vec<Arc<Geometry>>,
    /// Whether C has ever had a pointer that writes to it.
    is_writable_from_c: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Write {
    /// If it succeeds, it ends what was lent before.
    Change,
    /// It lends a pointer for writing, and ends nothing.
    Loan,
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Shared {
    pub fn new(geometry: Arc<Geometry>) -> Self {
        Self { state: State { geometry, originals: Vec::new(), is_writable_from_c: false }.into(), writer: 0.into() }
    }

    fn check_not_nested(&self) -> Result<()> {
        let is_nested = self.writer.load(Relaxed) == this_thread();
        ensure!(!is_nested, Argument, "the geometry is being changed by the call that waits for this hook");
        Ok(())
    }

    fn state(&self) -> Result<RwLockReadGuard<'_, State>> {
        self.check_not_nested()?;
        Ok(self.state.read().unwrap_or_else(PoisonError::into_inner))
    }

    #[inline(never)]
    pub fn read(&self) -> Result<Arc<Geometry>> {
        Ok(self.state()?.geometry.clone())
    }

    #[cfg(feature = "models")]
    pub fn snapshot(&self) -> Result<Arc<Geometry>> {
        let State { geometry, is_writable_from_c, .. } = &*self.state()?;
        // Another geometry can write to an interleaved buffer.
        let is_interleaved = geometry.attributes().iter().any(|(_, values)| values.interleaved_buffer().is_some());
        if *is_writable_from_c || is_interleaved { geometry.try_clone().map(Arc::new) } else { Ok(geometry.clone()) }
    }

    #[inline(never)]
    pub fn write(&self, kind: Write, write: &mut dyn FnMut(&mut Geometry) -> Result<()>) -> Result<()> {
        struct Writer<'a>(&'a AtomicUsize);
        impl Drop for Writer<'_> {
            fn drop(&mut self) {
                self.0.store(0, Relaxed);
            }
        }
        self.check_not_nested()?;
        let state = &mut *self.state.write().unwrap_or_else(PoisonError::into_inner);
        self.writer.store(this_thread(), Relaxed);
        let _writer = Writer(&self.writer);
        if Arc::strong_count(&state.geometry) > 1 {
            let copy = state.geometry.try_clone()?.into();
            state.originals.push(std::mem::replace(&mut state.geometry, copy));
        }
        write(Arc::make_mut(&mut state.geometry))?;
        match kind {
            Write::Change => state.originals.clear(),
            Write::Loan => state.is_writable_from_c = true,
        }
        Ok(())
    }
}
