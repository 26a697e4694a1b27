//! The trees that a world keeps alive, each once.

use super::pages::Pages;
use crate::Result;
use crate::context::{Allocator, Array};
use crate::kernel::UNUSED;
use crate::kernel::bvh::{Bvh, Held, Watcher};

#[derive(Debug, Default)]
pub(super) struct Holding {
    pub held: Option<Held>,
    /// The tree's, at the last commit.
    pub revision: u64,
    /// The first in the list of its instances.
    pub first_instance: u32,
    /// The next in its bucket, or among the free ones.
    next: u32,
}

#[derive(Debug)]
pub(super) struct Holdings {
    allocator: Allocator,
    pub all: Pages<Holding>,
    pub len: u32,
    first_free: u32,
    /// A hash table by the trees' addresses.
    buckets: Array<u32>,
}

fn bucket_of(id: usize, buckets: &[u32]) -> usize {
    ((id as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & buckets.len().wrapping_sub(1)
}

impl Holdings {
    pub(super) fn new(allocator: Allocator) -> Self {
        Self { allocator, all: Pages::new(allocator), len: 0, first_free: UNUSED, buckets: Array::empty() }
    }

    #[inline]
    pub(super) fn holds(&self, number: u32, bvh: &Bvh) -> bool {
        self.all[number].held.as_ref().is_some_and(|held| held.id() == bvh.id())
    }

    /// The tree's holding, which has no instance if it is new.
    pub(super) fn hold(&mut self, bvh: &Bvh, watcher: &Watcher) -> Result<u32> {
        let mut number = self.buckets.get(bucket_of(bvh.id(), &self.buckets)).copied().unwrap_or(UNUSED);
        while number != UNUSED {
            if self.holds(number, bvh) {
                return Ok(number);
            }
            number = self.all[number].next;
        }
        if self.first_free == UNUSED {
            self.add_free()?;
        }
        let held = bvh.hold(watcher)?;
        let number = self.first_free;
        self.first_free = self.all[number].next;
        self.all[number] =
            Holding { revision: held.revision(), held: Some(held), first_instance: UNUSED, next: UNUSED };
        self.enter(number);
        Ok(number)
    }

    fn add_free(&mut self) -> Result<()> {
        self.all.grow(self.len as usize + 1)?;
        if self.len as usize == self.buckets.len() {
            self.buckets = Array::zeroed(self.allocator, (self.buckets.len() * 2).max(16))?;
            self.buckets.fill(UNUSED);
            (0..self.len).for_each(|number| self.enter(number));
        }
        self.all[self.len].next = UNUSED;
        self.first_free = self.len;
        self.len += 1;
        Ok(())
    }

    fn enter(&mut self, number: u32) {
        let holding = &mut self.all[number];
        if let Some(held) = &holding.held {
            let bucket = bucket_of(held.id(), &self.buckets);
            holding.next = std::mem::replace(&mut self.buckets[bucket], number);
        }
    }

    /// Lets go of a tree, if it has no instance.
    pub(super) fn release_if_unused(&mut self, number: u32) {
        let holding = &mut self.all[number];
        let is_unused = holding.first_instance == UNUSED;
        let Some(held) = holding.held.take_if(|_| is_unused) else { return };
        let next = std::mem::replace(&mut holding.next, self.first_free);
        self.first_free = number;
        let bucket = bucket_of(held.id(), &self.buckets);
        let mut before = self.buckets[bucket];
        if before == number {
            self.buckets[bucket] = next;
            return;
        }
        while self.all[before].next != number {
            before = self.all[before].next;
        }
        self.all[before].next = next;
    }
}
