//! Decals: what they cover, the forms of their output, and how they follow a skin.

#[cfg(feature = "cli")]
mod command;
mod facing;
mod fixtures;
mod output;
mod skin;
mod surface;
mod tree;
