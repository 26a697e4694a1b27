//! The renderer.

use std::sync::Arc;

use ash::vk;

use super::execute::Screen;
use super::gpu::{Buffer, Device, GpuImage, ImageShape, Instance};
use super::painter::Painter;
use super::pass::{Destination, Subject, Technique};
use super::target::{Canvas, check_size};
use super::{MappedVertices, OutputFormat, RenderQueue, RendererOptions, Stats, TextureMap, View};
use crate::Result;
use crate::error::{ensure, error};
use crate::geometry::Geometry;
use crate::math::BoundingBox;
use crate::scene::{Camera, Color, Image, Mesh, Scene};

/// A Vulkan device with a screen to draw to, and its own cache of the buffers and textures that it has drawn.
/// What is destroyed leaves the cache once the GPU is done with it.
///
/// Drawing returns once the frame is submitted; reading pixels waits for it. After any error but a lost device, the
/// renderer still works.
pub struct Renderer {
    pub(crate) painter: Painter,
    pub(crate) screen: Screen,
    pub(super) picks: Canvas,
}

impl Renderer {
    /// A renderer on the best device, with a screen of this size.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Self::with_options(width, height, &RendererOptions::default())
    }

    /// As [`new`](Self::new), with options.
    pub fn with_options(width: u32, height: u32, options: &RendererOptions) -> Result<Self> {
        options.check()?;
        let instance = Arc::new(Instance::new(options.validation.clone(), &[])?);
        Self::on(Device::open(instance, &options.for_device(), None)?, [width, height], options)
    }

    pub(crate) fn on(device: Arc<Device>, size: [u32; 2], options: &RendererOptions) -> Result<Self> {
        check_size(&device, size)?;
        let samples = device.supported_samples(options.samples);
        let shape = ImageShape { samples, ..ImageShape::flat(size, OutputFormat::Srgb8.raw()) };
        let screen = Screen { canvas: Canvas::default(), shape };
        Ok(Self { painter: Painter::new(device, options.frames_in_flight), screen, picks: Canvas::default() })
    }

    /// What the driver calls the device.
    pub fn device_name(&self) -> &str {
        &self.painter.frames.device.name
    }

    /// Why each device that would have been preferred is unsuitable, as "name: reason". Show it to the user: a program
    /// that falls back to drawing in software is very slow.
    pub fn skipped_devices(&self) -> &[String] {
        &self.painter.frames.device.skipped
    }

    /// The shaders that the driver has compiled so far, to store and give to [`RendererOptions::pipeline_cache`].
    pub fn pipeline_cache(&self) -> Result<Vec<u8>> {
        self.painter.frames.device.stored_pipelines()
    }

    /// The screen's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.screen.shape.size
    }

    /// Sets the screen's size, from the next frame on.
    pub fn set_size(&mut self, width: u32, height: u32) -> Result<()> {
        check_size(&self.painter.frames.device, [width, height])?;
        self.screen.shape.size = [width, height];
        Ok(())
    }

    /// Draws a scene to the screen.
    pub fn render(&mut self, scene: &Scene, camera: &Camera) -> Result<()> {
        let screen = &mut self.screen;
        let view = View::new(scene, camera);
        let textures = &mut TextureMap::default();
        let destination = &Destination::default();
        self.painter.paint(|painter| painter.draw_scene(screen, textures, destination, Technique::Forward, view))
    }

    /// Room for a pose of a geometry, in memory that the GPU reads. Let a deformer write to it, then pass it to
    /// [`set_vertices`](Self::set_vertices): nothing is copied. Map again for each new pose.
    pub fn map_vertices(&mut self, geometry: &Geometry) -> Result<MappedVertices> {
        MappedVertices::new(&self.painter.frames, geometry)
    }

    /// Makes this renderer draw a mesh with these positions, normals and tangents in place of its geometry's, and
    /// without its pose. `bounds` must hold the positions; without it the mesh is never culled.
    pub fn set_vertices(
        &mut self,
        mesh: &mut Mesh,
        vertices: MappedVertices,
        bounds: Option<BoundingBox>,
    ) -> Result<()> {
        self.painter.poses.set(&self.painter.frames, mesh, vertices, bounds)
    }

    /// Runs a queue's passes as one frame. If another renderer ran the queue last, its textures start afresh.
    pub fn run<S>(&mut self, queue: &mut RenderQueue<S>, state: &mut S) -> Result<()> {
        if !self.holds_textures_of(queue) {
            (queue.textures, queue.device) = (TextureMap::default(), Arc::downgrade(&self.painter.frames.device));
        }
        self.painter.stores_samples |= queue.passes.iter().any(|pass| pass.destination.keeps_contents);
        self.painter.paint(|painter| {
            queue.passes.iter_mut().enumerate().try_for_each(|(number, pass)| {
                let outcome = painter.run_pass(&mut self.screen, &mut queue.textures, pass, state);
                outcome.map_err(|error| error.within(format_args!("pass {number}")))
            })
        })
    }

    /// Runs passes without callbacks as one frame. `textures` must be this renderer's.
    pub(crate) fn run_with(
        &mut self,
        textures: &mut TextureMap,
        keeps_contents: bool,
        passes: impl FnOnce(&mut dyn FnMut(&Destination, Subject<'_>) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        self.painter.stores_samples |= keeps_contents;
        self.painter.paint(|painter| passes(&mut |to, it| painter.draw_subject(&mut self.screen, textures, to, it)))
    }

    fn holds_textures_of<S>(&self, queue: &RenderQueue<S>) -> bool {
        std::ptr::eq(queue.device.as_ptr(), Arc::as_ptr(&self.painter.frames.device))
    }

    /// What was last drawn to the screen, in sRGB.
    pub fn read_screen(&mut self) -> Result<Image> {
        let image = self.screen.canvas.drawn().cloned();
        let image = image.ok_or_else(|| error!(Missing, "nothing has been drawn to the screen"))?;
        let mut pixels = self.read(&image)?;
        pixels
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .filter(|pixel| !matches!(pixel, [.., 0 | 255]))
            .for_each(unpremultiply);
        Image::new(image.shape.size[0], image.shape.size[1], pixels)
    }

    /// The bytes of one of a queue's outputs as it stores them, top row first, and for a cube map face after face.
    pub fn read_output<S>(&mut self, queue: &RenderQueue<S>, name: &str) -> Result<Vec<u8>> {
        let image = queue.textures.image(name)?;
        ensure!(self.holds_textures_of(queue), Argument, "output {name:?} was drawn by another renderer");
        self.read(image)
    }

    pub(crate) fn read(&mut self, image: &Arc<GpuImage>) -> Result<Vec<u8>> {
        let texel_size = match image.shape.format {
            vk::Format::R32G32B32A32_SFLOAT => 16,
            vk::Format::R16G16B16A16_SFLOAT => 8,
            _ => 4,
        };
        let frames = &mut self.painter.frames;
        frames.begin()?;
        let buffer = image.download(frames, texel_size);
        frames.submit(&[], &[])?;
        self.finish_reading(&*buffer?)
    }

    pub(super) fn finish_reading(&mut self, buffer: &Buffer) -> Result<Vec<u8>> {
        self.wait()?;
        let mut bytes = Vec::new();
        let size = buffer.size;
        bytes
            .try_reserve_exact(size)
            .map_err(|_| error!(OutOfMemory, "there is no memory for {size} bytes of pixels"))?;
        bytes.extend_from_slice(buffer.read()?);
        Ok(bytes)
    }

    /// Waits until the GPU has finished every frame, and frees the copies of what has been destroyed.
    pub fn wait(&mut self) -> Result<()> {
        self.painter.forget_destroyed();
        self.painter.frames.retire(0)
    }

    /// Counts one more idle cycle for every cached buffer and texture. Drawing one sets its count back to zero.
    ///
    /// This and [`collect_resources`](Self::collect_resources) are for data that you keep but no longer draw.
    pub fn age_resources(&mut self) {
        self.painter.age();
    }

    /// Drops the cached buffers and textures that have been idle for at least `cycles`: 2 gives a cycle of grace, and 0
    /// drops all. The memory is freed when the frames that use it have finished. One that is drawn again is uploaded
    /// again.
    pub fn collect_resources(&mut self, cycles: u32) {
        self.painter.collect(cycles);
    }

    /// What the last frame or pick cost, and what the renderer holds now.
    pub fn stats(&self) -> Stats {
        let frames = &self.painter.frames;
        Stats {
            live_bytes: frames.device.heap.live_bytes().saturating_sub(frames.arena.spare_bytes()),
            ..self.painter.stats
        }
    }
}

/// Blending over transparent black leaves the colour multiplied by alpha, which an image's is not.
fn unpremultiply(pixel: &mut [u8; 4]) {
    let [r, g, b, alpha] = pixel.map(|byte| f32::from(byte) / 255.0);
    let straight = Color::from(Color::srgb(r, g, b).to_array().map(|linear| linear / alpha));
    pixel[..3].copy_from_slice(&straight.to_srgb().map(|value| (value * 255.0).round() as u8));
}
