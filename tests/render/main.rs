//! The renderer, by its pixels. Every test runs under the validation layer, and any message fails it.

mod commands;
mod errors;
mod examples;
mod instancing;
mod lights;
mod materials;
mod passes;
mod picking;
mod primitives;
mod resources;
mod support;
mod viewer;
