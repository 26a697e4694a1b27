//! The renderer, by its pixels. Every test runs under the validation layer, and any message fails it.

mod batching;
mod commands;
mod decals;
mod errors;
mod examples;
mod instancing;
mod lights;
mod mapped;
mod materials;
mod models;
mod passes;
mod physical;
mod picking;
mod primitives;
mod resources;
mod skinning;
mod support;
mod viewer;
