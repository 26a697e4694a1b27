//! One step of a render queue.

use super::{CubeFace, OutputFormat, Shader, TextureMap, View};
use crate::scene::Texture;

/// What a full-screen pass gives its shader.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ShaderInputs {
    /// Texture 0, 1 and so on. Images are read as sRGB.
    pub textures: Vec<Texture>,
    /// The bytes of its uniform buffer.
    pub parameters: Vec<u8>,
}

impl ShaderInputs {
    /// These textures, and no parameters.
    pub fn new(textures: impl IntoIterator<Item = Texture>) -> Self {
        Self { textures: textures.into_iter().collect(), parameters: Vec::new() }
    }

    /// The inputs, with these numbers as the uniform buffer.
    pub fn with_parameters<T: crate::buffer::Element>(self, parameters: &[T]) -> Self {
        Self { parameters: bytemuck::cast_slice(parameters).to_vec(), ..self }
    }
}

type Callback<S> = Box<dyn FnMut(&TextureMap, &mut S)>;
type ViewCallback<S> = Box<dyn for<'a> FnMut(&TextureMap, &'a mut S) -> Option<View<'a>>>;
type InputsCallback<S> = Box<dyn FnMut(&TextureMap, &mut S) -> Option<ShaderInputs>>;

/// What a scene pass makes of its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Technique {
    Forward,
    GBuffer,
    Lighting,
}

/// What a pass draws in one frame.
pub(crate) enum Subject<'a> {
    Scene(Technique, View<'a>),
    FullScreen(&'a Shader, ShaderInputs),
}

pub(super) enum Work<S> {
    Scene(Technique, ViewCallback<S>),
    FullScreen(Shader, InputsCallback<S>),
}

/// Where a pass draws.
#[derive(Clone, Debug, Default)]
pub(crate) struct Destination {
    /// None for the screen.
    pub outputs: Vec<(String, OutputFormat, Option<CubeFace>)>,
    pub depth: Option<String>,
    pub size: Option<[u32; 2]>,
    pub samples: Option<u32>,
    pub keeps_contents: bool,
}

/// The outputs of the G-buffer, in the order of fragment.wgsl.
pub(super) const G_BUFFER: [(&str, OutputFormat); 5] = [
    ("g_albedo", OutputFormat::Float16),
    ("g_normal", OutputFormat::Float16),
    ("g_position", OutputFormat::Float32),
    ("g_specular", OutputFormat::Float16),
    ("g_emissive", OutputFormat::Float16),
];
pub(super) const G_DEPTH: &str = "g_depth";

impl Destination {
    pub fn g_buffer() -> Self {
        let outputs = G_BUFFER.map(|(name, format)| (name.to_owned(), format, None)).into();
        Self { outputs, depth: Some(G_DEPTH.into()), ..Self::default() }
    }
}

/// One step of a [`RenderQueue`](super::RenderQueue), whose callbacks share a state `S`.
///
/// It draws to the screen unless it is given outputs. Its preprocess callback runs every frame and returns what to
/// draw; `None` skips the draw and the postprocess callback.
pub struct Pass<S> {
    pub(super) work: Work<S>,
    pub(super) destination: Destination,
    pub(super) initialize: Option<Callback<S>>,
    pub(super) postprocess: Option<Callback<S>>,
}

impl<S> Pass<S> {
    fn new(work: Work<S>) -> Self {
        Self { work, destination: Destination::default(), initialize: None, postprocess: None }
    }

    /// Draws a scene. A second output gets the world-space normal, and a third the position, measured from the eye.
    pub fn scene(preprocess: impl for<'a> FnMut(&TextureMap, &'a mut S) -> Option<View<'a>> + 'static) -> Self {
        Self::new(Work::Scene(Technique::Forward, Box::new(preprocess)))
    }

    /// Runs a shader on every pixel.
    pub fn full_screen(
        shader: Shader,
        preprocess: impl FnMut(&TextureMap, &mut S) -> Option<ShaderInputs> + 'static,
    ) -> Self {
        Self::new(Work::FullScreen(shader, Box::new(preprocess)))
    }

    /// Draws a scene's opaque surfaces, unlit, to `g_albedo`, `g_normal`, `g_position` (measured from the eye),
    /// `g_specular` (with the shininess in alpha; or else metallic in red and roughness in alpha), `g_emissive` (with
    /// the occlusion in alpha) and `g_depth`.
    pub fn g_buffer(preprocess: impl for<'a> FnMut(&TextureMap, &'a mut S) -> Option<View<'a>> + 'static) -> Self {
        Self {
            destination: Destination::g_buffer(),
            ..Self::new(Work::Scene(Technique::GBuffer, Box::new(preprocess)))
        }
    }

    /// Lights what [`g_buffer`](Self::g_buffer) drew of the same view, then draws the transparent surfaces over it.
    pub fn deferred_lighting(
        preprocess: impl for<'a> FnMut(&TextureMap, &'a mut S) -> Option<View<'a>> + 'static,
    ) -> Self {
        Self::new(Work::Scene(Technique::Lighting, Box::new(preprocess)))
    }

    /// Draws to one more named texture, in place of the screen.
    pub fn with_output(mut self, name: impl Into<String>, format: OutputFormat) -> Self {
        self.destination.outputs.push((name.into(), format, None));
        self
    }

    /// Draws to one face of a named cube map, in place of the screen. The pass needs a square size.
    pub fn with_cube_output(mut self, name: impl Into<String>, format: OutputFormat, face: CubeFace) -> Self {
        self.destination.outputs.push((name.into(), format, Some(face)));
        self
    }

    /// Keeps the depth as a named texture of one 32-bit float: 1 at the near plane and 0 at the far one.
    pub fn with_depth(mut self, name: impl Into<String>) -> Self {
        self.destination.depth = Some(name.into());
        self
    }

    /// Gives the outputs a size of their own; by default they follow the screen's. A pass to the screen ignores it.
    pub fn with_size(mut self, width: u32, height: u32) -> Self {
        self.destination.size = Some([width, height]);
        self
    }

    /// Antialiases the outputs; by default they have one sample a pixel. A pass to the screen ignores it.
    pub fn with_samples(mut self, samples: u32) -> Self {
        self.destination.samples = Some(samples);
        self
    }

    /// Draws over the colour and depth that an earlier pass with as many samples left, in place of clearing them. A
    /// full-screen shader then blends by its alpha.
    pub fn keeping_contents(mut self) -> Self {
        self.destination.keeps_contents = true;
        self
    }

    /// Calls this once, just before the pass first runs.
    pub fn on_initialize(self, initialize: impl FnMut(&TextureMap, &mut S) + 'static) -> Self {
        Self { initialize: Some(Box::new(initialize)), ..self }
    }

    /// Calls this each time that the pass has been recorded, before the next pass.
    pub fn on_postprocess(self, postprocess: impl FnMut(&TextureMap, &mut S) + 'static) -> Self {
        Self { postprocess: Some(Box::new(postprocess)), ..self }
    }
}
