//! Skinning's defaults, and poses that blend.

#[cfg(feature = "models")]
#[path = "../files/document.rs"]
#[allow(dead_code)]
mod document;
#[cfg(feature = "models")]
mod poses;
mod skinning;
