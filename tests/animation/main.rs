//! Skinning's defaults, and poses that blend.

mod skinning;
