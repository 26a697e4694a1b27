//! Rays and decals across a level and its characters.
