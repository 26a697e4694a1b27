//! Curves, paths, shapes and frames.
