//! The limit on what compressed data may expand to.

use crate::error::error;
use crate::{Error, Result};

/// How many more bytes may come out.
pub(super) struct Room {
    pub left: u64,
    total: u64,
}

impl Room {
    /// 256 MiB, and 64 bytes for each of the input's.
    pub fn new(input_bytes: u64) -> Self {
        let total = input_bytes.saturating_mul(64).saturating_add(256 << 20).min(isize::MAX as u64);
        Self { left: total, total }
    }

    pub fn spend(&mut self, items: usize, item_bytes: usize) -> Result<usize> {
        let bytes = (items as u64).saturating_mul(item_bytes as u64);
        self.left = self.left.checked_sub(bytes).ok_or_else(|| self.exceeded())?;
        Ok(bytes as usize)
    }

    pub fn spent(&self) -> u64 {
        self.total - self.left
    }

    pub fn exceeded(&self) -> Error {
        error!(Limit, "the data decompresses to more than {} MiB, the limit for a file of this size", self.total >> 20)
    }
}
