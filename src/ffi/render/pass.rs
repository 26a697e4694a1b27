//! Passes, the named outputs that they draw to, and full-screen shaders.

use std::ffi::{c_char, c_void};

use super::camera::meshlane_camera;
use super::choice;
use super::renderer::{copy_out, meshlane_renderer};
use super::scene::meshlane_scene;
use super::texture::meshlane_texture;
use crate::Result;
use crate::error::ensure;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow, borrow_mut, create, destroy, read_sized, slice, text};
use crate::ffi::status::meshlane_status;
use crate::render::{CubeFace, Destination, OutputFormat, Shader, ShaderInputs, Subject, Technique, View};

/// The fragment stage of a full-screen pass. It never changes, and belongs to no renderer.
///
/// Its only input is uv, two floats at location 0, with (0, 0) at the top left. Set 0 has its parameters at binding 0,
/// a uniform buffer of up to 16 KiB. Texture i, from 0 to 7, is at binding 1 + 2 i, and its separate sampler at
/// 2 + 2 i. Output i is four floats at location i.
pub struct meshlane_shader(Shader);

/// Makes a shader from `size` bytes of SPIR-V or of WGSL text, with one fragment entry point. It is validated first, so
/// a bad one gives MESHLANE_ERROR_PARSE or MESHLANE_ERROR_ARGUMENT and never reaches the driver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_shader_create(
    context: *mut meshlane_context,
    code: *const c_void,
    size: usize,
    shader: *mut *mut meshlane_shader,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_shader_create", |_| {
            create(shader, "shader", || {
                let code = slice::<u8>(code.cast(), size, "code")?;
                // `sizeof` a string counts its NUL. SPIR-V has more of them.
                let source =
                    str::from_utf8(code.strip_suffix(&[0]).unwrap_or(code)).ok().filter(|it| !it.contains('\0'));
                source.map_or_else(|| Shader::from_spirv(code), Shader::from_wgsl).map(meshlane_shader)
            })
        })
    }
}

/// Frees a shader, even while frames that use it are in flight. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_shader_destroy(shader: *mut meshlane_shader) {
    // SAFETY: the caller gives it up.
    unsafe { destroy(shader) }
}

/// Four bytes a pixel, with the colour in sRGB. Shaders write and read linear values. The default.
pub const MESHLANE_OUTPUT_SRGB8: u32 = 0;
/// Four bytes a pixel, as they are, for data.
pub const MESHLANE_OUTPUT_UNORM8: u32 = 1;
/// Four 16-bit floats a pixel.
pub const MESHLANE_OUTPUT_FLOAT16: u32 = 2;
/// Four 32-bit floats a pixel.
pub const MESHLANE_OUTPUT_FLOAT32: u32 = 3;

/// A render target. The renderer makes it when a pass first draws to it, and keeps it from frame to frame.
#[repr(C)]
pub struct meshlane_pass_output {
    /// What later passes and `meshlane_texture_create_from_output` call it.
    pub name: *const c_char,
    /// A `MESHLANE_OUTPUT_` value.
    pub format: u32,
    /// 1 to 6 draw the face +x, -x, +y, -y, +z or -z of a square cube map. By default it is a flat image.
    pub cube_face: u32,
}

/// Draws a scene. A second output gets the world-space normal, and a third the position, measured from the eye.
pub const MESHLANE_PASS_SCENE: u32 = 0;
/// Runs a shader on every pixel.
pub const MESHLANE_PASS_FULL_SCREEN: u32 = 1;
/// Draws a scene's opaque surfaces, unlit, to the outputs "g_albedo", "g_normal", "g_position", "g_specular",
/// "g_emissive" and "g_depth". It takes no others.
pub const MESHLANE_PASS_G_BUFFER: u32 = 2;
/// Lights what a G-buffer pass drew of the same view, then draws the transparent surfaces over it.
pub const MESHLANE_PASS_DEFERRED_LIGHTING: u32 = 3;

/// One step of a frame. Zero in a field means its default.
#[repr(C)]
pub struct meshlane_pass {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// A `MESHLANE_PASS_` value. A scene by default.
    pub kind: u32,
    /// What every pass but a full-screen one draws.
    pub scene: *mut meshlane_scene,
    /// Where it is seen from.
    pub camera: *const meshlane_camera,
    /// What a full-screen pass runs.
    pub shader: *const meshlane_shader,
    /// The shader's textures 0, 1 and so on.
    pub textures: *const *const meshlane_texture,
    /// Up to 8.
    pub texture_count: usize,
    /// The shader's uniform buffer.
    pub parameters: *const c_void,
    /// In bytes.
    pub parameter_size: usize,
    /// Where it draws. By default it draws to the screen.
    pub outputs: *const meshlane_pass_output,
    /// Up to 8, and up to 3 for a scene.
    pub output_count: usize,
    /// Keeps the depth as an output of this name: one 32-bit float, 1 at the near plane and 0 at the far one.
    pub depth_output: *const c_char,
    /// Of the outputs, in pixels. By default they follow the screen's size.
    pub width: u32,
    /// Likewise.
    pub height: u32,
    /// Samples a pixel of the outputs. 1 by default.
    pub samples: u32,
    /// 1 draws over the colour and depth that an earlier pass left, in place of clearing them. A full-screen shader then
    /// blends by its alpha.
    pub keep_contents: u32,
}

impl meshlane_pass {
    unsafe fn destination(&self) -> Result<Destination> {
        let formats = [OutputFormat::Srgb8, OutputFormat::Unorm8, OutputFormat::Float16, OutputFormat::Float32];
        // SAFETY: the caller vouches for the memory.
        let mut destination = unsafe {
            let output = |it: &meshlane_pass_output| {
                let face = it.cube_face as usize;
                ensure!(face <= 6, Argument, "an output's cube_face is {face}; it must be 0 to 6");
                let name = text(it.name, "an output's name")?;
                let face = face.checked_sub(1).map(|at| CubeFace::ALL[at]);
                Ok((name.to_owned(), choice(&formats, it.format, "an output's format", "OUTPUT")?, face))
            };
            let depth = (!self.depth_output.is_null()).then(|| text(self.depth_output, "depth_output"));
            Destination {
                outputs: slice(self.outputs, self.output_count, "outputs")?
                    .iter()
                    .map(output)
                    .collect::<Result<_>>()?,
                depth: depth.transpose()?.map(Into::into),
                size: Some([self.width, self.height]).filter(|&size| size != [0; 2]),
                samples: Some(self.samples).filter(|&samples| samples > 0),
                keeps_contents: self.keep_contents != 0,
            }
        };
        if self.kind == MESHLANE_PASS_G_BUFFER {
            let is_plain = destination.outputs.is_empty() && destination.depth.is_none();
            ensure!(is_plain, Argument, "a G-buffer pass has its own outputs, and takes no others");
            Destination { outputs: destination.outputs, depth: destination.depth, .. } = Destination::g_buffer();
        }
        Ok(destination)
    }

    unsafe fn run(&self, draw: &mut dyn FnMut(&Destination, Subject<'_>) -> Result<()>) -> Result<()> {
        let techniques = [Some(Technique::Forward), None, Some(Technique::GBuffer), Some(Technique::Lighting)];
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let technique = choice(&techniques, self.kind, "kind", "PASS")?;
            let destination = self.destination()?;
            if let Some(technique) = technique {
                let scene = borrow_mut(self.scene, "scene")?;
                let camera = meshlane_camera::read(self.camera)?;
                return scene.lend(|scene| draw(&destination, Subject::Scene(technique, View::new(scene, &camera))));
            }
            let textures = slice(self.textures, self.texture_count, "textures")?.iter();
            let textures = textures.map(|&it| Ok(borrow(it, "a texture")?.0.clone())).collect::<Result<Vec<_>>>()?;
            let parameters = slice::<u8>(self.parameters.cast(), self.parameter_size, "parameters")?;
            let inputs = ShaderInputs::new(textures).with_parameters(parameters);
            draw(&destination, Subject::FullScreen(&borrow(self.shader, "shader")?.0, inputs))
        }
    }
}

/// Runs an array of `count` passes in order, as one frame, and returns once it is submitted. A pass can read any output
/// but those that it draws to. After an error, whose message names the pass, those before it have been drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_run_passes(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    passes: *const meshlane_pass,
    count: usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory. The array's stride is the caller's size of the struct.
    unsafe {
        meshlane_renderer::using_handle(context, "meshlane_renderer_run_passes", renderer, |handle| {
            let mut all = Vec::new();
            let mut next = passes;
            for number in 0..count {
                let pass = read_sized(next, &format!("passes[{number}]"))?;
                next = next.wrapping_byte_add(pass.struct_size as usize);
                all.push(pass);
            }
            handle.renderer.run_with(&mut handle.outputs, all.iter().any(|pass| pass.keep_contents != 0), |draw| {
                let mut numbered = all.iter().enumerate();
                numbered
                    .try_for_each(|(at, pass)| pass.run(draw).map_err(|error| error.within(format_args!("pass {at}"))))
            })
        })
    }
}

/// Waits for the last frame, and copies an output as it is stored: top row first, and a cube map face after face.
///
/// `*size` gets its size in bytes. With NULL for `bytes` that is all; too small a `capacity` gives
/// MESHLANE_ERROR_CAPACITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_read_output(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    name: *const c_char,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using_handle(context, "meshlane_renderer_read_output", renderer, |handle| {
            copy_out(&handle.renderer.read(handle.outputs.image(text(name, "name")?)?)?, bytes, capacity, size)
        })
    }
}

/// Frees an output, once the frames that use it have finished. A name that no output has is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_renderer_remove_output(
    context: *mut meshlane_context,
    renderer: *mut meshlane_renderer,
    name: *const c_char,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        meshlane_renderer::using_handle(context, "meshlane_renderer_remove_output", renderer, |handle| {
            text(name, "name").map(|name| handle.outputs.remove(name))
        })
    }
}
