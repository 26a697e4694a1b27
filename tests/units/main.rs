//! Quantities and clocks.

mod clocks;
mod quantities;
mod rejected;
