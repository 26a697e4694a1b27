//! Moving items between a stream of any layout and the lanes, touching no byte outside the items.
//!
//! Planar floats move a vector at a time, and adjacent ones an item at a time with a transpose. Other formats, and the
//! last few items of any stream, go a component at a time through an array on the stack.

mod items;
mod sink;
mod source;

pub(super) use items::{Direct, check_input, check_output, prefetch_adjacent};
pub(super) use sink::Sink;
pub(super) use source::Source;
