//! Scenes and the renderer.
