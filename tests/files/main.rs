//! Model files, and the commands that take them.

mod animation;
mod batch;
mod commands;
mod compression;
mod cook;
mod dependents;
mod diagnostics;
mod document;
mod fbx;
mod gltf_read;
mod gltf_write;
mod hostile;
mod json;
mod limits;
mod materials;
mod obj;
mod outputs;
mod ply;
mod repairs;
mod stl;
mod support;
