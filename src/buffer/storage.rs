//! Owned, aligned bytes, and the identities that caches key on.

use std::ops::Range;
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
    /// Kept once a renderer has asked.
    #[cfg(feature = "render")]
    changes: std::sync::OnceLock<Box<super::changes::Changes>>,
}

impl Storage {
    pub(super) fn zeroed(len: usize) -> Result<Self> {
        let mut padded = bytemuck::allocation::try_zeroed_vec(len.saturating_add(ALIGNMENT))
            .map_err(|()| Error::new(ErrorKind::OutOfMemory, "there is not enough memory for an attribute"))?;
        advise_huge_pages(padded.as_mut_ptr(), padded.len());
        Ok(Self {
            padded,
            version: 0,
            #[cfg(feature = "render")]
            changes: Default::default(),
        })
    }

    fn range(&self) -> Range<usize> {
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
        self.bytes_for_writing(None)
    }

    /// The runs of items that were written after a version, if that is known.
    #[cfg(feature = "render")]
    pub(super) fn changes_since(&self, version: Option<u64>) -> Option<Vec<Range<usize>>> {
        self.changes.get_or_init(|| Box::new(super::changes::Changes::new(self.version))).between(version, self.version)
    }

    /// The caller writes only these items, or any for `None`.
    #[cfg_attr(not(feature = "render"), allow(unused_variables))]
    pub(super) fn bytes_for_writing(&mut self, items: Option<Range<usize>>) -> &mut [u8] {
        self.version += 1;
        #[cfg(feature = "render")]
        if let Some(changes) = self.changes.get_mut() {
            changes.note(self.version, items);
        }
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
