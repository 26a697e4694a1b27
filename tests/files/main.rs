//! Model files, and the commands that take them.

mod animation;
mod batch;
mod commands;
mod dependents;
mod diagnostics;
mod document;
mod gltf_read;
mod gltf_write;
mod hostile;
mod json;
mod materials;
mod obj;
mod outputs;
mod repairs;
mod stl;
mod support;
