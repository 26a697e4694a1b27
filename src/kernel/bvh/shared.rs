//! A tree with one owner, who may refit it, and any number of holders, who keep it alive and read it.
//!
//! Holders read through a [`Watcher`], of which a world has one for all its trees. A refit shuts each watcher of the
//! tree and waits for the readings under way, so a query costs one atomic addition however many trees it meets.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::tree::Tree;
use crate::Result;
use crate::context::Allocator;
use crate::error::ensure;

/// An `Arc` in a context's allocator, which fails with an error.
#[derive(Debug)]
struct Counted<T>(NonNull<Allocation<T>>);

struct Allocation<T> {
    value: T,
    count: AtomicUsize,
    allocator: Allocator,
}

// SAFETY: as for `Arc`: any thread may use the value, and any may drop it.
unsafe impl<T: Send + Sync> Send for Counted<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Counted<T> {}

impl<T> Counted<T> {
    fn new(allocator: Allocator, value: T) -> Result<Self> {
        allocator.place(Allocation { value, count: 1.into(), allocator }).map(Self)
    }

    #[inline(always)]
    fn allocation(&self) -> &Allocation<T> {
        // SAFETY: it lives until the last count is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Deref for Counted<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.allocation().value
    }
}

impl<T> Clone for Counted<T> {
    fn clone(&self) -> Self {
        self.allocation().count.fetch_add(1, SeqCst);
        Self(self.0)
    }
}

impl<T> Drop for Counted<T> {
    fn drop(&mut self) {
        let allocator = self.allocation().allocator;
        if self.allocation().count.fetch_sub(1, SeqCst) == 1 {
            // SAFETY: that allocator placed it, and this was the last count.
            unsafe { allocator.destroy(self.0) };
        }
    }
}

#[derive(Debug, Default)]
struct Gate {
    readings: AtomicUsize,
    refits: AtomicUsize,
    is_stale: AtomicBool,
}

/// One watcher of one tree. Its fields change only under the tree's lock.
#[derive(Debug)]
struct Link {
    gate: Counted<Gate>,
    holds: AtomicUsize,
    has_shut_gate: AtomicBool,
    next: Mutex<Option<Counted<Link>>>,
}

impl Link {
    fn open_gate(&self) {
        if self.has_shut_gate.swap(false, SeqCst) {
            self.gate.refits.fetch_sub(1, SeqCst);
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn links(first: &Option<Counted<Link>>) -> impl Iterator<Item = Counted<Link>> {
    std::iter::successors(first.clone(), |link| locked(&link.next).clone())
}

#[derive(Debug)]
struct Cell {
    tree: UnsafeCell<Tree>,
    revision: AtomicU64,
    links: Mutex<Option<Counted<Link>>>,
}

// SAFETY: the tree is written only by `Owner::change`, which keeps out the owner's readers and the holders'.
unsafe impl Sync for Cell where Tree: Send + Sync {}

#[derive(Debug)]
pub(super) struct Owner(Counted<Cell>);

impl Owner {
    pub(super) fn new(allocator: Allocator, tree: Tree) -> Result<Self> {
        Counted::new(allocator, Cell { tree: tree.into(), revision: 0.into(), links: None.into() }).map(Self)
    }

    #[inline(always)]
    pub(super) fn tree(&self) -> &Tree {
        // SAFETY: a change needs the one owner exclusively.
        unsafe { &*self.0.tree.get() }
    }

    pub(super) fn id(&self) -> usize {
        self.0.0.addr().get()
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut Tree)) {
        for link in links(&locked(&self.0.links)) {
            if !link.has_shut_gate.swap(true, SeqCst) {
                link.gate.refits.fetch_add(1, SeqCst);
            }
        }
        // The lock is free between looks, since a reader may let go of the tree before it ends.
        while links(&locked(&self.0.links)).any(|link| link.gate.readings.load(SeqCst) > 0) {
            std::thread::yield_now();
        }
        // SAFETY: the owner is borrowed, so no watcher is added; each is shut, and no reading is left.
        change(unsafe { &mut *self.0.tree.get() });
        self.0.revision.fetch_add(1, SeqCst);
        for link in links(&locked(&self.0.links)) {
            link.gate.is_stale.store(true, SeqCst);
            link.open_gate();
        }
    }

    pub(super) fn hold(&self, watcher: &Watcher) -> Result<Held> {
        let mut first = locked(&self.0.links);
        let known = links(&first).find(|link| link.gate.0 == watcher.0.0);
        let link = match known {
            Some(link) => link,
            None => {
                let gate = watcher.0.clone();
                let link = Link { gate, holds: 0.into(), has_shut_gate: false.into(), next: first.clone().into() };
                first.insert(Counted::new(watcher.0.allocation().allocator, link)?).clone()
            }
        };
        link.holds.fetch_add(1, SeqCst);
        Ok(Held { cell: self.0.clone(), link })
    }
}

/// Learns of the refits of the trees that are held for it.
#[derive(Debug)]
pub(in crate::kernel) struct Watcher(Counted<Gate>);

impl Watcher {
    pub fn new(allocator: Allocator) -> Result<Self> {
        Counted::new(allocator, Gate::default()).map(Self)
    }

    /// Keeps refits waiting for as long as the result lives.
    #[inline]
    pub fn read(&self) -> Result<Reading<'_>> {
        self.0.readings.fetch_add(1, SeqCst);
        let reading = Reading(&self.0);
        ensure!(self.0.refits.load(SeqCst) == 0, Argument, "one of the world's trees is being refitted");
        Ok(reading)
    }
}

pub(in crate::kernel) struct Reading<'a>(&'a Gate);

impl Reading<'_> {
    /// Whether a tree was refitted since [`take_stale`](Self::take_stale).
    #[inline]
    pub fn is_stale(&self) -> bool {
        self.0.is_stale.load(SeqCst)
    }

    pub fn take_stale(&self) -> bool {
        self.0.is_stale.swap(false, SeqCst)
    }
}

impl Drop for Reading<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.readings.fetch_sub(1, SeqCst);
    }
}

/// A tree that is kept alive for one watcher.
#[derive(Debug)]
pub(in crate::kernel) struct Held {
    cell: Counted<Cell>,
    link: Counted<Link>,
}

impl Held {
    /// The reading must be from the watcher that it is held for.
    #[inline(always)]
    pub fn tree<'a>(&'a self, reading: &'a Reading<'_>) -> &'a Tree {
        assert!(std::ptr::eq(reading.0, &*self.link.gate));
        // SAFETY: a refit waits for the reading, which began when none was under way.
        unsafe { &*self.cell.tree.get() }
    }

    /// The same for all that hold one tree.
    pub fn id(&self) -> usize {
        self.cell.0.addr().get()
    }

    /// How many times the tree was refitted.
    pub fn revision(&self) -> u64 {
        self.cell.revision.load(SeqCst)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut first = locked(&self.cell.links);
        if self.link.holds.fetch_sub(1, SeqCst) == 1 {
            self.link.open_gate();
            let rest = locked(&self.link.next).take();
            let is_this = |link: &Option<Counted<Link>>| link.as_ref().is_some_and(|link| link.0 == self.link.0);
            let before = links(&first).find(|link| is_this(&locked(&link.next)));
            match before {
                Some(before) => *locked(&before.next) = rest,
                None => *first = rest,
            }
        }
    }
}
