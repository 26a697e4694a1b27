//! Lets a cache learn that what it has a copy of is gone.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

static ENDED: AtomicU64 = AtomicU64::new(0);

/// A field of something that caches may watch. It holds nothing until one does.
#[derive(Debug, Default)]
pub(crate) struct Life(OnceLock<Arc<()>>);

pub(crate) struct Watch(Weak<()>);

impl Life {
    pub fn watch(&self) -> Watch {
        Watch(Arc::downgrade(self.0.get_or_init(Arc::default)))
    }

    /// How many that were watched have ended. While it stays the same, no cache needs to look at its entries.
    pub fn ended() -> u64 {
        ENDED.load(Ordering::Acquire)
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        if self.0.take().is_some() {
            ENDED.fetch_add(1, Ordering::Release);
        }
    }
}

impl Watch {
    /// No other life has it while this watch exists.
    pub fn id(&self) -> usize {
        self.0.as_ptr().addr()
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}
