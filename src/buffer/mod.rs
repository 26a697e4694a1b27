//! Attribute storage, and borrowed streams over any layout.

pub(crate) mod arrays;
mod attribute;
#[cfg(feature = "render")]
mod changes;
mod destinations;
mod format;
mod indices;
mod interleaved;
#[cfg(feature = "render")]
mod life;
mod pages;
mod storage;
mod stream;

pub use attribute::{Attribute, AttributeView};
pub(crate) use destinations::Destinations;
pub use format::{Element, Format};
pub(crate) use indices::vertex_span;
pub use indices::{IndexSlice, Indices};
pub use interleaved::InterleavedBuffer;
#[cfg(feature = "render")]
pub(crate) use life::{Life, Watch};
pub(crate) use pages::{HUGE_PAGE, advise_huge_pages};
pub(crate) use stream::Layout;
pub use stream::{Field, Stream, StreamMut};

/// The most items that a stream, an attribute or an index can have.
pub const MAX_ITEMS: usize = i32::MAX as usize;

/// The most components that an item can have.
pub const MAX_COMPONENTS: usize = 256;

pub(crate) fn check_size(len: usize, components: usize) -> crate::Result<()> {
    use crate::error::ensure;
    ensure!(components > 0, Argument, "an item has 0 components; it needs at least one");
    ensure!(components <= MAX_COMPONENTS, Limit, "an item has {components} components; the limit is {MAX_COMPONENTS}");
    ensure!(len <= MAX_ITEMS, Limit, "there are {len} items; the limit is {MAX_ITEMS}");
    Ok(())
}

/// How many items of `components` values there are in `values`.
fn whole_items(values: usize, components: usize) -> crate::Result<usize> {
    check_size(values / components.max(1), components)?;
    crate::error::ensure!(
        values.is_multiple_of(components),
        Argument,
        "{values} values are not whole items of {components}"
    );
    Ok(values / components)
}
