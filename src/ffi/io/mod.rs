//! Model files.

mod files;
mod model;
mod parts;

mod animation;

mod cook;
