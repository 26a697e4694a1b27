//! Lets a cache tell whether a value may have changed, without looking into it.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};

/// A value that counts its mutable borrows. A clone has an id of its own.
#[cfg_attr(not(feature = "render"), allow(dead_code))]
pub(super) struct Tracked<T> {
    value: T,
    id: u64,
    version: u64,
}

impl<T> Tracked<T> {
    pub fn new(value: T) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { value, id: NEXT.fetch_add(1, Ordering::Relaxed), version: 0 }
    }

    /// The id and the version.
    #[cfg(feature = "render")]
    pub fn revision(&self) -> [u64; 2] {
        [self.id, self.version]
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Tracked<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.version += 1;
        &mut self.value
    }
}

impl<T: Clone> Clone for Tracked<T> {
    fn clone(&self) -> Self {
        Self::new(self.value.clone())
    }
}

impl<T: Default> Default for Tracked<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: fmt::Debug> fmt::Debug for Tracked<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(formatter)
    }
}
