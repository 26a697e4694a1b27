//! Passes in order, with the textures that they share.

use std::sync::Weak;

use super::gpu::Device;
use super::{Pass, TextureMap, View};

/// Passes that run in order, and the named textures that they draw and read. Their callbacks share a state `S`.
pub struct RenderQueue<S> {
    pub(super) passes: Vec<Pass<S>>,
    pub(super) textures: TextureMap,
    /// The device that the textures are on.
    pub(super) device: Weak<Device>,
}

impl<S> Default for RenderQueue<S> {
    fn default() -> Self {
        Self { passes: Vec::new(), textures: TextureMap::default(), device: Weak::new() }
    }
}

impl<S> RenderQueue<S> {
    /// A queue with no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Deferred shading to the screen: [`Pass::g_buffer`], then [`Pass::deferred_lighting`].
    pub fn deferred(
        preprocess: impl for<'a> FnMut(&TextureMap, &'a mut S) -> Option<View<'a>> + Clone + 'static,
    ) -> Self {
        let mut queue = Self::new();
        queue.push(Pass::g_buffer(preprocess.clone())).push(Pass::deferred_lighting(preprocess));
        queue
    }

    /// Appends a pass.
    pub fn push(&mut self, pass: Pass<S>) -> &mut Self {
        self.passes.push(pass);
        self
    }

    /// Appends another queue's passes, which from now on share this one's textures.
    pub fn push_queue(&mut self, queue: Self) -> &mut Self {
        self.passes.extend(queue.passes);
        self
    }

    /// The outputs that its passes have drawn.
    pub fn textures(&self) -> &TextureMap {
        &self.textures
    }
}
