//! Model files, and the commands that take them.

mod batch;
mod commands;
mod diagnostics;
mod gltf_read;
mod gltf_write;
mod hostile;
mod json;
mod obj;
mod stl;
mod support;
