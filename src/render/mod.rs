//! The Vulkan renderer. It draws a [`Scene`](crate::scene::Scene) straight from its attributes' bytes.
//!
//! A [`Renderer`] draws to its screen, which is an image in GPU memory: read it back, or show it in a window. A
//! [`RenderQueue`] of [`Pass`]es draws to named textures too. Vulkan is loaded when the first renderer is made, so a
//! program that never makes one needs no driver.

pub(crate) mod gpu;

mod aged;
mod binding;
mod buffers;
mod draw;
mod execute;
mod gather;
mod geometries;
mod host;
mod mapped;
mod materials;
mod morphs;
mod options;
mod output;
mod painter;
mod palettes;
mod pass;
mod pick;
mod prepare;
mod queue;
mod renderer;
mod rendering;
mod resources;
mod selection;
mod shader;
mod shadow;
mod sort;
mod target;
#[cfg(test)]
mod tests;
mod textures;
mod view;

pub use gpu::ValidationCallback;
pub(crate) use host::{HostDevice, HostTarget};
pub use mapped::{MappedVertices, VertexStreams};
pub use options::RendererOptions;
pub use output::{CubeFace, OutputFormat, TextureMap};
pub use painter::Stats;
pub(crate) use pass::{Destination, Subject, Technique};
pub use pass::{Pass, ShaderInputs};
pub use pick::Pick;
pub use queue::RenderQueue;
pub use renderer::Renderer;
pub use shader::Shader;
pub use view::View;
