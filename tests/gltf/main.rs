//! glTF: what is read, what is written, and what packing it may change.

mod build;
#[allow(dead_code)]
#[path = "../files/document.rs"]
mod document;
mod edits;
mod growth;
mod images;
mod keyframes;
mod leftovers;
mod levels;
mod looks;
mod placing;
mod quantizing;
#[allow(dead_code)]
#[path = "../files/support.rs"]
mod support;
