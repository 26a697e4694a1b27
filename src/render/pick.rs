//! What is under a pixel.

use ash::vk;
use glam::{Mat4, vec3};

use super::gpu::ImageShape;
use super::output::Readable;
use super::painter::Program;
use super::prepare::Job;
use super::selection::Selection;
use super::{Renderer, TextureMap, View};
use crate::Result;
use crate::error::ensure;
use crate::scene::{Camera, NodeId, Scene};

/// The mesh under a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pick {
    /// Its `pick_id`.
    pub id: u32,
    /// The node that carries it.
    pub node: NodeId,
    /// Which instance; 0 if the geometry is not instanced.
    pub instance: u32,
}

impl Renderer {
    /// The mesh with a `pick_id` that shows at the middle of a pixel of the screen, where (0, 0) is the top left.
    /// It sees poses and sides as they are drawn, and meshes without an id hide nothing.
    ///
    /// It draws that one pixel, leaves the screen as it is, and waits for the GPU.
    pub fn pick(&mut self, scene: &Scene, camera: &Camera, pixel: [u32; 2]) -> Result<Option<Pick>> {
        let [x, y] = pixel;
        let size @ [width, height] = self.size();
        ensure!(x < width && y < height, IndexRange, "pixel ({x}, {y}) is outside the screen of {width} x {height}");
        // Stretches the pixel over the whole of clip space, which also culls all that is not near it.
        let [x, y, width, height] = [x, y, width, height].map(|value| value as f32);
        let shift = vec3(width - 2.0 * x - 1.0, 2.0 * y + 1.0 - height, 0.0);
        let adjust = Mat4::from_translation(shift) * Mat4::from_scale(vec3(width, height, 1.0));

        let buffer = self.painter.paint(|painter| {
            let target = self.picks.alone(&painter.frames.device, ImageShape::flat([1, 1], vk::Format::R32G32_UINT))?;
            let readable = Readable { textures: &TextureMap::default(), written: &[] };
            let job = Job::forward(View::new(scene, camera), target.attachments(), size, readable);
            let job = Job { program: Program::Pick, selection: Selection::Pickable, adjust, ..job };
            let (list, _) = painter.prepare(&job)?;
            painter.draw(&target, Some(vk::ClearColorValue { uint32: [u32::MAX; 4] }), &list)?;
            let image = self.picks.drawn().expect("it has just been drawn");
            image.download(&mut painter.frames, size_of::<[u32; 2]>())
        })?;
        let [object, instance]: [u32; 2] = bytemuck::pod_read_unaligned(&self.finish_reading(&buffer)?);
        let Some(&node) = self.painter.gathered.sorter.nodes.get(object as usize) else { return Ok(None) };
        Ok(scene.node(node)?.mesh.as_ref().and_then(|mesh| mesh.pick_id).map(|id| Pick { id, node, instance }))
    }
}
