//! Checked views of the caller's memory. Each refuses NULL, misalignment and overflow, and names the argument.
//!
//! # Safety
//! For every function here, a pointer that passes those checks must be valid for the use and lifetime asked for.

use std::alloc::Layout;
use std::ffi::{CStr, c_char};

use crate::Result;
use crate::error::{ensure, error};
use crate::math::BoundingBox;

/// No struct will grow this far, so a larger `struct_size` was never set.
const MAX_STRUCT_SIZE: usize = 4096;

#[inline(always)]
pub(super) fn check_array<T>(pointer: *const T, len: usize, name: &str) -> Result<()> {
    // One item cannot overflow, and most arguments are one struct.
    if len == 1 && !pointer.is_null() && pointer.is_aligned() && pointer.addr() <= usize::MAX - size_of::<T>() {
        return Ok(());
    }
    check_items(pointer.cast(), len, Layout::new::<T>(), name)
}

// This and the other untyped halves stay out of line, so the library holds one copy of each.
#[inline(never)]
fn check_items(pointer: *const u8, len: usize, item: Layout, name: &str) -> Result<()> {
    ensure!(!pointer.is_null(), Argument, "{name} is NULL");
    let aligned = pointer.addr() & (item.align() - 1) == 0;
    ensure!(aligned, Argument, "{name} is {pointer:p}, which is not aligned to {} bytes", item.align());
    let bytes = len.checked_mul(item.size()).filter(|&bytes| bytes <= isize::MAX as usize);
    let fits = bytes.and_then(|bytes| pointer.addr().checked_add(bytes)).is_some();
    ensure!(fits, Argument, "{name} has {len} items, which is more than memory can hold");
    Ok(())
}

pub(super) unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    check_array(pointer, 1, name)?;
    // SAFETY: checked above, and vouched for by the caller.
    Ok(unsafe { &*pointer })
}

pub(super) unsafe fn borrow_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    check_array(pointer, 1, name)?;
    // SAFETY: checked above, and vouched for by the caller.
    Ok(unsafe { &mut *pointer })
}

/// An empty array may be NULL.
pub(super) unsafe fn slice<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(pointer, len, name)?;
    // SAFETY: checked above, and vouched for by the caller.
    Ok(unsafe { std::slice::from_raw_parts(pointer, len) })
}

/// An empty array may be NULL.
pub(super) unsafe fn slice_mut<'a, T>(pointer: *mut T, len: usize, name: &str) -> Result<&'a mut [T]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_array(pointer, len, name)?;
    // SAFETY: checked above, and vouched for by the caller.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, len) })
}

/// NUL-terminated UTF-8.
#[inline(never)]
pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    check_array(pointer, 1, name)?;
    // SAFETY: checked above, and vouched for by the caller.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|cause| error!(Argument, "{name} is not UTF-8: {cause}"))
}

/// A copy of a struct that starts with `struct_size`, with zero for the fields that the caller's lacks.
///
/// Any bits must be a valid `T`: take flags and enums from C as integers.
#[inline(always)]
pub(super) unsafe fn read_sized<T>(pointer: *const T, name: &str) -> Result<T> {
    // SAFETY: all zeros is a valid `T`, and so is whatever is copied over them.
    unsafe {
        if is_whole(pointer) {
            return Ok(pointer.read());
        }
        let mut value = std::mem::zeroed::<T>();
        copy_known(pointer.cast(), (&raw mut value).cast(), size_of::<T>(), name)?;
        Ok(value)
    }
}

/// Whether the caller's struct is this library's, as it nearly always is.
#[inline(always)]
unsafe fn is_whole<T>(pointer: *const T) -> bool {
    // SAFETY: the struct starts with its size.
    !pointer.is_null() && pointer.is_aligned() && unsafe { pointer.cast::<u32>().read() } as usize == size_of::<T>()
}

#[inline(never)]
unsafe fn struct_size(pointer: *const u8, name: &str) -> Result<usize> {
    // SAFETY: the struct starts with its size.
    let size = *unsafe { borrow(pointer.cast::<u32>(), name) }? as usize;
    let plausible = (size_of::<u32>()..=MAX_STRUCT_SIZE).contains(&size);
    ensure!(plausible, Argument, "{name}.struct_size is {size}; set it to sizeof the struct");
    Ok(size)
}

#[inline(never)]
unsafe fn copy_known(from: *const u8, to: *mut u8, room: usize, name: &str) -> Result<()> {
    // SAFETY: `from` has as many bytes as it says, and `to` has `room`.
    unsafe {
        let size = struct_size(from, name)?;
        let known = size.min(room);
        let unused = std::slice::from_raw_parts(from.add(known), size - known).iter().all(|&byte| byte == 0);
        ensure!(
            unused,
            Argument,
            "{name}.struct_size is {size}, and it sets a field past the {known} bytes that this library knows"
        );
        std::ptr::copy_nonoverlapping(from, to, known);
    }
    Ok(())
}

/// As [`read_sized`], with NULL for all defaults.
pub(super) unsafe fn read_options<T>(pointer: *const T) -> Result<T> {
    // SAFETY: as for `read_sized`.
    unsafe { if pointer.is_null() { Ok(std::mem::zeroed()) } else { read_sized(pointer, "options") } }
}

/// Fills a struct that starts with `struct_size`, as far as the caller's reaches. The size itself stays.
pub(super) unsafe fn write_sized<T>(pointer: *mut T, value: &T, name: &str) -> Result<()> {
    const HEAD: usize = size_of::<u32>();
    // SAFETY: the struct starts with its size, and has that many bytes.
    unsafe {
        let fields = std::ptr::from_ref(value).cast::<u8>().add(HEAD);
        if is_whole(pointer) {
            std::ptr::copy_nonoverlapping(fields, pointer.cast::<u8>().add(HEAD), size_of::<T>() - HEAD);
            return Ok(());
        }
        let size = struct_size(pointer.cast(), name)?;
        std::ptr::copy_nonoverlapping(fields, pointer.cast::<u8>().add(HEAD), size.min(size_of::<T>()) - HEAD);
    }
    Ok(())
}

/// Checks where a new handle goes, makes it, and stores it there. After a failure the handle is NULL.
pub(super) unsafe fn create<T>(handle: *mut *mut T, name: &str, make: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: vouched for by the caller.
    let handle = unsafe { borrow_mut(handle, name) }?;
    let made = make().map(|value| Box::into_raw(Box::new(value)));
    *handle = made.as_ref().copied().unwrap_or(std::ptr::null_mut());
    made.map(drop)
}

/// Frees a handle from [`create`]. NULL is ignored.
pub(super) unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it came from `create`, and the caller gives it up.
        let owned = unsafe { Box::from_raw(handle) };
        // There is no status to report a defect with, and it must not end the host.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(owned)));
    }
}

/// Writes a box's corners, three floats each.
pub(super) unsafe fn write_box(bounds: BoundingBox, min: *mut f32, max: *mut f32) -> Result<()> {
    // SAFETY: vouched for by the caller.
    let (min, max) = unsafe { (borrow_mut(min.cast(), "min")?, borrow_mut(max.cast(), "max")?) };
    (*min, *max) = (bounds.min, bounds.max);
    Ok(())
}
