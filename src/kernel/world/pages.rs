//! Arrays that grow with little room to spare.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::Result;
use crate::context::{Allocator, Array};

const PAGE: usize = 16;

/// Lengthens an array to at least `len`, with zeros.
pub(super) fn grow<T: Pod>(array: &mut Array<T>, allocator: Allocator, len: usize) -> Result<()> {
    if len > array.len() {
        let mut longer = Array::zeroed(allocator, len.saturating_add(len / 8))?;
        longer[..array.len()].copy_from_slice(array);
        *array = longer;
    }
    Ok(())
}

/// An array whose values never move.
#[derive(Debug)]
pub(super) struct Pages<T> {
    allocator: Allocator,
    addresses: Array<usize>,
    page_count: usize,
    values: PhantomData<T>,
}

impl<T: Default> Pages<T> {
    pub(super) fn new(allocator: Allocator) -> Self {
        Self { allocator, addresses: Array::empty(), page_count: 0, values: PhantomData }
    }

    /// Lengthens it to at least `len`, with default values.
    pub(super) fn grow(&mut self, len: usize) -> Result<()> {
        while self.page_count * PAGE < len {
            grow(&mut self.addresses, self.allocator, self.page_count + 1)?;
            let page = self.allocator.place::<[T; PAGE]>(Default::default())?;
            self.addresses[self.page_count] = page.as_ptr().expose_provenance();
            self.page_count += 1;
        }
        Ok(())
    }
}

impl<T> Pages<T> {
    #[inline(always)]
    fn address(&self, at: u32) -> *mut T {
        let page = self.addresses[..self.page_count][at as usize / PAGE];
        std::ptr::with_exposed_provenance_mut::<T>(page).wrapping_add(at as usize % PAGE)
    }
}

impl<T> Index<u32> for Pages<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: u32) -> &T {
        // SAFETY: it is in one of our pages.
        unsafe { &*self.address(at) }
    }
}

impl<T> IndexMut<u32> for Pages<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: u32) -> &mut T {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { &mut *self.address(at) }
    }
}

impl<T> Drop for Pages<T> {
    fn drop(&mut self) {
        for page in 0..self.page_count {
            let page = self.address((page * PAGE) as u32).cast::<[T; PAGE]>();
            // SAFETY: the allocator placed it.
            unsafe { self.allocator.destroy(NonNull::new_unchecked(page)) };
        }
    }
}
