//! Memory for the kernels, from the host's allocator or the system's. Running out is an error, never an abort.

use std::alloc::Layout;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;

use bytemuck::Pod;

use crate::buffer::{HUGE_PAGE, advise_huge_pages};
use crate::{Error, ErrorKind, Result};

const CACHE_LINE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct HostAllocator {
    pub allocate: unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void,
    pub deallocate: unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize),
    pub user: *mut c_void,
}

// SAFETY: the C ABI says that the hooks are called on whichever thread uses the context or frees the object.
unsafe impl Send for HostAllocator {}
// SAFETY: nothing calls the hooks through a shared reference to a context or a block.
unsafe impl Sync for HostAllocator {}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Allocator {
    System,
    Host(HostAllocator),
}

fn out_of_memory() -> Error {
    Error::new(ErrorKind::OutOfMemory, "the allocator has no more memory for this call")
}

impl Allocator {
    /// Zeroed memory of a size above zero.
    pub(crate) fn allocate(self, layout: Layout) -> Result<NonNull<u8>> {
        // SAFETY: the size is not zero, and the host vouches for its hook.
        let memory = unsafe {
            match self {
                Self::System => std::alloc::alloc(layout),
                Self::Host(host) => (host.allocate)(host.user, layout.size(), layout.align()).cast(),
            }
        };
        let memory = NonNull::new(memory).ok_or_else(out_of_memory)?;
        if !memory.addr().get().is_multiple_of(layout.align()) {
            // SAFETY: it was just allocated with this layout.
            unsafe { self.deallocate(memory, layout) };
            return Err(Error::new(ErrorKind::Argument, "the allocate hook ignored the alignment that it was given"));
        }
        if layout.align() == HUGE_PAGE {
            advise_huge_pages(memory.as_ptr(), layout.size());
        }
        // SAFETY: it was just allocated with this size.
        unsafe { memory.write_bytes(0, layout.size()) };
        Ok(memory)
    }

    /// # Safety
    /// `memory` must come from this allocator with this layout, and not be used again.
    pub(crate) unsafe fn deallocate(self, memory: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            match self {
                Self::System => std::alloc::dealloc(memory.as_ptr(), layout),
                Self::Host(host) => (host.deallocate)(host.user, memory.as_ptr().cast(), layout.size(), layout.align()),
            }
        }
    }

    /// Moves a value into this allocator's memory.
    pub(crate) fn place<T>(self, value: T) -> Result<NonNull<T>> {
        let memory = self.allocate(Layout::new::<T>())?.cast();
        // SAFETY: the memory is fresh, and laid out for a `T`.
        unsafe { memory.write(value) };
        Ok(memory)
    }

    /// # Safety
    /// `placed` must come from this allocator's [`place`](Self::place), and not be used again.
    pub(crate) unsafe fn destroy<T>(self, placed: NonNull<T>) {
        // SAFETY: the caller vouches for the value.
        unsafe {
            placed.drop_in_place();
            self.deallocate(placed.cast(), Layout::new::<T>());
        }
    }
}

/// An untyped array that starts on a cache line.
#[derive(Debug)]
pub(crate) struct Block {
    allocator: Allocator,
    memory: Option<(NonNull<u8>, Layout)>,
    /// A [`List`] has used this many bytes, and its values' padding has left some of them uninitialized.
    listed_bytes: usize,
}

// SAFETY: a block owns its memory, as a `Vec` does.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    pub(crate) fn new(allocator: Allocator) -> Self {
        Self { allocator, memory: None, listed_bytes: 0 }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.memory.map_or(0, |(_, layout)| layout.size())
    }

    /// Room for `len` values, whose contents are unspecified. Growing loses what was there.
    pub(crate) fn reserve<T: Pod>(&mut self, len: usize) -> Result<&mut [T]> {
        let size = len.checked_mul(size_of::<T>()).ok_or_else(out_of_memory)?;
        if size > self.capacity() {
            self.replace(size)?;
        }
        if self.listed_bytes > 0 {
            // SAFETY: a list wrote that many bytes of the block.
            unsafe { self.parts::<u8>().0.write_bytes(0, std::mem::take(&mut self.listed_bytes)) };
        }
        Ok(&mut self.as_mut_slice()[..len])
    }

    #[cold]
    fn replace(&mut self, size: usize) -> Result<()> {
        *self = Self::new(self.allocator);
        let huge = cfg!(target_os = "linux") && matches!(self.allocator, Allocator::System) && size >= HUGE_PAGE;
        let layout = Layout::from_size_align(size, if huge { HUGE_PAGE } else { CACHE_LINE });
        let layout = layout.map_err(|_| out_of_memory())?;
        self.memory = Some((self.allocator.allocate(layout)?, layout));
        Ok(())
    }

    pub(crate) fn as_mut_slice<T: Pod>(&mut self) -> &mut [T] {
        let (start, len) = self.parts();
        // SAFETY: the memory is ours, aligned and initialized (a list's block is only reached through `reserve`), any
        // bytes are a `T`, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), len) }
    }

    fn parts<T>(&self) -> (NonNull<T>, usize) {
        const { assert!(align_of::<T>() <= CACHE_LINE) };
        (self.memory.map_or(NonNull::dangling(), |(memory, _)| memory.cast()), self.capacity() / size_of::<T>())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some((memory, layout)) = self.memory {
            // SAFETY: the block allocated it with this layout.
            unsafe { self.allocator.deallocate(memory, layout) };
        }
    }
}

/// An array that an object owns, in memory from a context's allocator.
#[derive(Debug)]
pub(crate) struct Array<T> {
    block: Block,
    len: usize,
    values: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    pub(crate) fn empty() -> Self {
        Self { block: Block::new(Allocator::System), len: 0, values: PhantomData }
    }

    pub(crate) fn zeroed(allocator: Allocator, len: usize) -> Result<Self> {
        let mut block = Block::new(allocator);
        block.reserve::<T>(len)?;
        Ok(Self { block, len, values: PhantomData })
    }

    pub(crate) fn copy_of(allocator: Allocator, values: &[T]) -> Result<Self> {
        let mut array = Self::zeroed(allocator, values.len())?;
        array.copy_from_slice(values);
        Ok(array)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.block.capacity()
    }

    #[inline(always)]
    fn start(&self) -> *mut T {
        // Even an empty array is aligned for any view of it.
        self.block.memory.map_or(std::ptr::without_provenance_mut(CACHE_LINE), |(memory, _)| memory.as_ptr().cast())
    }
}

impl<T: Pod> std::ops::Deref for Array<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the block was reserved for that many values.
        unsafe { std::slice::from_raw_parts(self.start(), self.len) }
    }
}

impl<T: Pod> std::ops::DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

/// Hands out a context's blocks in turn. The same requests in the same order find them large enough.
pub(crate) struct Scratch<'a>(&'a mut [Block]);

impl<'a> Scratch<'a> {
    pub(super) fn new(blocks: &'a mut [Block]) -> Self {
        Self(blocks)
    }

    /// An array whose contents are unspecified.
    pub(crate) fn take<T: Pod>(&mut self, len: usize) -> Result<&'a mut [T]> {
        self.next_block()?.reserve(len)
    }

    /// An empty list, for values whose number is not known ahead.
    pub(crate) fn list<T>(&mut self) -> Result<List<'a, T>> {
        const { assert!(!std::mem::needs_drop::<T>(), "a list never drops its values") };
        Ok(List { block: self.next_block()?, len: 0, is_frozen: false, values: PhantomData })
    }

    /// Sets a block aside, for an array that may be needed after a step.
    pub(crate) fn reserved(&mut self) -> Self {
        Self(self.next_block().map_or(&mut [], std::slice::from_mut))
    }

    /// Frees the blocks that have not been handed out, which earlier steps may have grown.
    pub(crate) fn release_rest(&mut self) {
        self.0.iter_mut().for_each(|block| *block = Block::new(block.allocator));
    }

    fn next_block(&mut self) -> Result<&'a mut Block> {
        let too_many = || Error::new(ErrorKind::Internal, "a kernel asked for more scratch arrays than a context has");
        self.0.split_off_first_mut().ok_or_else(too_many)
    }

    pub(super) fn step(&mut self) -> Scratch<'_> {
        Scratch(self.0)
    }
}

/// A growing array in a scratch block.
pub(crate) struct List<'a, T> {
    block: &'a mut Block,
    len: usize,
    is_frozen: bool,
    values: PhantomData<T>,
}

impl<'a, T> List<'a, T> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: T) -> Result<()> {
        if (self.len + 1) * size_of::<T>() > self.block.capacity() {
            self.grow()?;
        }
        // SAFETY: the block has room for one more.
        unsafe { self.block.parts::<T>().0.add(self.len).write(value) };
        self.len += 1;
        self.block.listed_bytes = self.block.listed_bytes.max(self.len * size_of::<T>());
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn extend(&mut self, values: impl ExactSizeIterator<Item = T>) -> Result<()> {
        let mut count = 0;
        for (place, value) in self.spare(values.len())?.iter_mut().zip(values) {
            place.write(value);
            count += 1;
        }
        self.len += count;
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        if self.is_frozen {
            return Err(out_of_memory());
        }
        let mut larger = Block::new(self.block.allocator);
        larger.reserve::<u8>(self.block.capacity().max(8 * size_of::<T>()).saturating_mul(2))?;
        // SAFETY: both blocks have room for the values so far.
        unsafe { self.block.parts::<T>().0.copy_to_nonoverlapping(larger.parts().0, self.len) };
        *self.block = larger;
        Ok(())
    }

    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// A frozen list fails rather than grow, so a job can use it: only the caller's thread may allocate.
    pub(crate) fn set_frozen(&mut self, is_frozen: bool) {
        self.is_frozen = is_frozen;
    }

    /// Room for at least `count` more values, which [`assume_pushed`](Self::assume_pushed) then adds.
    #[inline(always)]
    pub(crate) fn spare(&mut self, count: usize) -> Result<&mut [std::mem::MaybeUninit<T>]> {
        while (self.len + count) * size_of::<T>() > self.block.capacity() {
            self.grow()?;
        }
        self.block.listed_bytes = self.block.listed_bytes.max((self.len + count) * size_of::<T>());
        // SAFETY: the block has that room.
        Ok(unsafe {
            std::slice::from_raw_parts_mut(
                self.block.parts::<T>().0.as_ptr().cast::<std::mem::MaybeUninit<T>>().add(self.len),
                count,
            )
        })
    }

    /// # Safety
    /// That many values of [`spare`](Self::spare) must have been written.
    #[inline(always)]
    pub(crate) unsafe fn assume_pushed(&mut self, count: usize) {
        self.len += count;
    }

    #[inline(always)]
    pub(crate) fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: that many values were pushed.
        unsafe { std::slice::from_raw_parts_mut(self.block.parts().0.as_ptr(), self.len) }
    }

    pub(crate) fn into_slice(self) -> &'a [T] {
        // SAFETY: as above, and the block stays borrowed.
        unsafe { std::slice::from_raw_parts(self.block.parts().0.as_ptr(), self.len) }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Context, ErrorKind};

    #[test]
    fn asking_for_too_many_arrays_is_an_error() {
        let mut context = Context::new();
        let mut scratch = context.workspace().scratch;
        let refusal = (0..1000).find_map(|_| scratch.take::<u8>(1).err()).unwrap();
        assert_eq!(refusal.kind(), ErrorKind::Internal);
        assert!(scratch.list::<u8>().is_err() && scratch.reserved().take::<u8>(1).is_err());
    }

    #[test]
    fn a_lists_padding_is_cleared_before_it_is_read_as_numbers() {
        let mut context = Context::new();
        let mut list = context.workspace().scratch.list().unwrap();
        (0..20).for_each(|_| list.push((u8::MAX, u64::MAX)).unwrap());
        assert_eq!(context.workspace().scratch.take::<u64>(40).unwrap(), [0; 40]);
    }
}
