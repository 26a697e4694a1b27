//! Meshes from named entries, as XML3D defines them.
