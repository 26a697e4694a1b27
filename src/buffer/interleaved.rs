//! One array that several attributes share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::arrays::or_abort;
use super::storage::{Storage, fresh_id};
use super::{Element, Format, whole_items};
use crate::Result;
use crate::error::ensure;

/// The attributes of each vertex side by side in one array.
///
/// A clone is a second handle on the same array: a write through one shows through all. [`duplicate`](Self::duplicate)
/// copies the array.
#[derive(Clone, Debug)]
pub struct InterleavedBuffer {
    // Readers keep a snapshot and a writer copies on write, so no lock is held while users' code runs.
    storage: Arc<Mutex<Arc<Storage>>>,
    id: u64,
    format: Format,
    stride: usize,
    len: usize,
    divisor: u32,
}

impl InterleavedBuffer {
    /// A copy of `values`, in runs of `stride` for each vertex.
    pub fn new<T: Element>(values: &[T], stride: usize) -> Result<Self> {
        let len = whole_items(values.len(), stride).map_err(|error| error.within("the interleaved buffer's stride"))?;
        let mut storage = Storage::zeroed(size_of_val(values))?;
        storage.bytes_mut().copy_from_slice(bytemuck::cast_slice(values));
        let storage = Arc::new(Mutex::new(Arc::new(storage)));
        Ok(Self { storage, id: fresh_id(), format: T::FORMAT, stride, len, divisor: 0 })
    }

    /// Makes it advance once every `divisor` instances, in place of once a vertex.
    pub fn per_instance(self, divisor: u32) -> Result<Self> {
        Ok(Self { divisor: checked_divisor(divisor)?, ..self })
    }

    /// A buffer with its own copy of the array.
    pub fn duplicate(&self) -> Self {
        or_abort(self.try_duplicate())
    }

    pub(crate) fn try_duplicate(&self) -> Result<Self> {
        let storage = Arc::new(Mutex::new(Arc::new(self.snapshot().try_clone()?)));
        Ok(Self { storage, id: fresh_id(), ..*self })
    }

    /// Whether two handles name one array.
    pub fn shares_with(&self, other: &Self) -> bool {
        self.id == other.id
    }

    /// The number of runs.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no runs.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The values in a run.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The type of the values.
    pub fn format(&self) -> Format {
        self.format
    }

    /// How many instances in a row read one run; 0 when it advances per vertex.
    pub fn divisor(&self) -> u32 {
        self.divisor
    }

    pub(super) fn id(&self) -> u64 {
        self.id
    }

    pub(super) fn snapshot(&self) -> Arc<Storage> {
        self.lock().clone()
    }

    pub(super) fn write<R>(&self, items: Option<std::ops::Range<usize>>, write: impl FnOnce(&mut [u8]) -> R) -> R {
        write(Arc::make_mut(&mut self.lock()).bytes_for_writing(items))
    }

    fn lock(&self) -> MutexGuard<'_, Arc<Storage>> {
        self.storage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn checked_divisor(divisor: u32) -> Result<u32> {
    ensure!(divisor >= 1, Argument, "divisor is 0; a per-instance item must serve at least one instance");
    Ok(divisor)
}
