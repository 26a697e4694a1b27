//! The lane types of each instruction set, and the dispatch between them.

mod tier;

pub use tier::Tier;
