//! Which items of a storage were written, so that a copy of it can catch up without reading the rest.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const MOST_ENTRIES: usize = 1024;

#[derive(Debug)]
pub(super) struct Changes {
    /// Every write after this version has an entry.
    first_version: u64,
    /// Items, with the version that writing them made.
    entries: VecDeque<(u64, Range<usize>)>,
    /// The last version that a reader saw. An entry up to it must not grow, or the reader would copy it again.
    seen: AtomicU64,
}

impl Changes {
    pub fn new(version: u64) -> Self {
        Self { first_version: version, entries: VecDeque::new(), seen: version.into() }
    }

    /// `None` is every item.
    pub fn note(&mut self, version: u64, items: Option<Range<usize>>) {
        let Some(items) = items else {
            self.entries.clear();
            self.first_version = version;
            return;
        };
        if let Some((last_version, last)) = self.entries.back_mut()
            && *last_version > *self.seen.get_mut()
            && items.start <= last.end
            && last.start <= items.end
        {
            *last = last.start.min(items.start)..last.end.max(items.end);
            *last_version = version;
            return;
        }
        if self.entries.len() == MOST_ENTRIES {
            self.first_version = self.entries.pop_front().map_or(version, |oldest| oldest.0);
        }
        self.entries.push_back((version, items));
    }

    /// The ranges written after `since`, which may overlap. `None` if that is not known.
    pub fn between(&self, since: Option<u64>, now: u64) -> Option<Vec<Range<usize>>> {
        self.seen.store(now, Relaxed);
        let since = since.filter(|&since| since >= self.first_version)?;
        Some(self.entries.iter().rev().take_while(|entry| entry.0 > since).map(|entry| entry.1.clone()).collect())
    }
}
