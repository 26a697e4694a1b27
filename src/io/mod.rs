//! Mesh, font and image files.
