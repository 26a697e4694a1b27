//! Rays and decals across many instances of trees.
