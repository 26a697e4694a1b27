//! A limit on what a file may expand to.

use crate::Result;
use crate::error::error;

/// How many more bytes a file may expand to. Sharing lets a small file describe far more data than it holds.
pub(crate) struct Budget {
    left: u64,
    total: u64,
}

impl Budget {
    /// 256 MiB, and `ratio` bytes for each byte of the input.
    pub fn new(input_bytes: u64, ratio: u64) -> Self {
        let total = input_bytes.saturating_mul(ratio).saturating_add(256 << 20);
        Self { left: total, total }
    }

    /// A new budget of `scale` times what this one started with.
    pub fn times(&self, scale: usize) -> Self {
        let total = self.total.saturating_mul(scale as u64);
        Self { left: total, total }
    }

    pub fn spend(&mut self, items: usize, item_bytes: usize) -> Result<()> {
        let left = self.left.checked_sub((items as u64).saturating_mul(item_bytes as u64));
        let total = self.total >> 20;
        self.left = left.ok_or_else(|| {
            error!(Limit, "the data expands to more than {total} MiB, the limit for a file of this size")
        })?;
        Ok(())
    }
}
