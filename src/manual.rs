//! The manual's pages, so that `cargo test` compiles and runs their Rust samples.

#[doc = include_str!("../README.md")]
struct Readme;
