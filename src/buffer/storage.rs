//! Owned, aligned bytes, and the identities that caches key on.

use std::sync::atomic::{AtomicU64, Ordering};

use super::advise_huge_pages;
use super::arrays::or_abort;
use crate::{Error, ErrorKind, Result};

pub(super) const ALIGNMENT: usize = 64;

/// A number that no other storage in the process has.
pub(super) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Bytes that start on a cache line, with a version that every mutable borrow raises.
#[derive(Debug)]
pub(super) struct Storage {
    // Over-allocated plain bytes: unlike an aligned allocation, they come zeroed from the system without a pass.
    padded: Vec<u8>,
    version: u64,
}

impl Storage {
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        let mut padded = bytemuck::allocation::try_zeroed_vec(len.saturating_add(ALIGNMENT))
            .map_err(|()| Error::new(ErrorKind::OutOfMemory, "there is not enough memory for an attribute"))?;
        advise_huge_pages(padded.as_mut_ptr(), padded.len());
        Ok(Self { padded, version: 0 })
    }

    fn range(&self) -> std::ops::Range<usize> {
        let start = self.padded.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        start..start + self.padded.len() - ALIGNMENT
    }

    pub(super) fn version(&self) -> u64 {
        self.version
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.padded[self.range()]
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.version += 1;
        let range = self.range();
        &mut self.padded[range]
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeroed(self.bytes().len())?;
        copy.bytes_mut().copy_from_slice(self.bytes());
        Ok(Self { version: self.version, ..copy })
    }
}

impl Clone for Storage {
    fn clone(&self) -> Self {
        or_abort(self.try_clone())
    }
}
