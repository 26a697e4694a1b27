//! Arrays that grow with the input. `Vec`'s own methods abort the process when memory runs out; these return an error.

use super::check_size;
use crate::{Error, ErrorKind, Result};

pub(crate) fn exhausted() -> Error {
    Error::new(ErrorKind::OutOfMemory, "there is not enough memory for the mesh")
}

/// For the methods that cannot return an error, such as `clone`.
pub(crate) fn or_abort<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|_| std::alloc::handle_alloc_error(std::alloc::Layout::new::<T>()))
}

/// Makes room for `more` items.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() < more {
        check_size(items.len().saturating_add(more), 1)?;
        items.try_reserve(more).map_err(|_| exhausted())?;
    }
    Ok(())
}

pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity).map_err(|_| exhausted())?;
    Ok(items)
}

/// Items that own memory, such as parts, are made by many small allocations, which cannot report a failure. So a list of
/// them also checks, now and then, that there is room for the next ones.
#[inline]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if std::mem::needs_drop::<T>() {
        check_room_at(items.len())?;
    }
    reserve(items, 1)?;
    items.push(item);
    Ok(())
}

#[inline]
pub(crate) fn extend<T>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) -> Result<()> {
    let mut more = more.into_iter();
    let (least, most) = more.size_hint();
    reserve(items, least)?;
    if most != Some(least) || std::mem::needs_drop::<T>() {
        return more.try_for_each(|item| push(items, item));
    }
    items.extend(more);
    Ok(())
}

pub(crate) fn collected<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    extend(&mut list, items).map(|()| list)
}

pub(crate) fn repeated<T: Clone>(item: T, count: usize) -> Result<Vec<T>> {
    let mut list = with_capacity(count)?;
    list.resize(count, item);
    Ok(list)
}

/// The values of some results, or the first error.
pub(crate) fn try_collected<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut results = results.into_iter();
    let mut list = with_capacity(results.size_hint().0)?;
    results.try_for_each(|result| push(&mut list, result?)).map(|()| list)
}

/// Checks that there is memory for so many items, before code that cannot report the lack of it, such as another
/// crate's. Another thread can still take the memory first.
pub(crate) fn check_room(items: usize, item_bytes: usize) -> Result<()> {
    const SMALL: usize = 4096;
    match items.saturating_mul(item_bytes) {
        ..=SMALL => Ok(()),
        bytes => with_capacity::<u8>(bytes).map(|room| drop(std::hint::black_box(room))),
    }
}

/// The check that [`push`] makes, for a loop that fills in things that are there already.
pub(crate) fn check_room_at(step: usize) -> Result<()> {
    const STEPS: usize = 64;
    if step % STEPS == STEPS - 1 { check_room(STEPS, 32 << 10) } else { Ok(()) }
}
