//! Vertices that a kernel writes straight into the memory that is drawn.

use std::ops::Range;
use std::sync::{Arc, Weak};

use super::aged::Map;
use super::gpu::{Frames, Purpose, Slice};
use crate::Result;
use crate::buffer::StreamMut;
use crate::error::{ensure, error};
use crate::geometry::{Geometry, NORMAL, TANGENT};
use crate::math::BoundingBox;
use crate::scene::Mesh;

/// Room in a renderer's memory for one pose of a geometry. [`Renderer::map_vertices`](super::Renderer::map_vertices)
/// gives it.
///
/// It starts with unspecified values, so write all of it. Do not read it: on a discrete GPU that is very slow.
pub struct MappedVertices {
    pub(super) slice: Slice,
    vertex_count: usize,
    has_normals: bool,
    has_tangents: bool,
}

/// The packed `f32` arrays of [`MappedVertices`].
#[non_exhaustive]
pub struct VertexStreams<'a> {
    /// Three components.
    pub positions: StreamMut<'a>,
    /// Three components, if the geometry has normals.
    pub normals: Option<StreamMut<'a>>,
    /// Four components, if the geometry has tangents.
    pub tangents: Option<StreamMut<'a>>,
}

/// The bytes and the components of the positions, normals and tangents. Each starts on a cache line.
fn parts(count: usize, has_normals: bool, has_tangents: bool) -> [Option<(Range<usize>, usize)>; 3] {
    let mut end = 0_usize;
    [(true, 3), (has_normals, 3), (has_tangents, 4)].map(|(is_there, components)| {
        is_there.then(|| {
            let start = end.next_multiple_of(64);
            end = start + count * components * size_of::<f32>();
            (start..end, components)
        })
    })
}

impl MappedVertices {
    pub(super) fn new(frames: &Frames, geometry: &Geometry) -> Result<Self> {
        geometry.validate()?;
        let [has_normals, has_tangents] = [NORMAL, TANGENT].map(|name| geometry.attribute(name).is_some());
        let vertex_count = geometry.vertex_count();
        let len = parts(vertex_count, has_normals, has_tangents).into_iter().flatten().fold(0, |_, it| it.0.end);
        frames.device.check_fits(len, "a pose of the geometry")?;
        Ok(Self { slice: frames.slice(Purpose::Mapped, len)?, vertex_count, has_normals, has_tangents })
    }

    pub(super) fn parts(&self) -> [Option<(Range<usize>, usize)>; 3] {
        parts(self.vertex_count, self.has_normals, self.has_tangents)
    }

    /// The positions, normals and tangents, each with its number of components.
    pub(crate) fn arrays(&mut self) -> [Option<(&mut [f32], usize)>; 3] {
        let parts = self.parts();
        let mut rest = self.slice.bytes_mut();
        let mut taken = 0;
        parts.map(|part| {
            let (bytes, components) = part?;
            let (own, after) = std::mem::take(&mut rest)[bytes.start - taken..].split_at_mut(bytes.len());
            (rest, taken) = (after, bytes.end);
            Some((bytemuck::cast_slice_mut(own), components))
        })
    }

    /// Where to write.
    pub fn streams(&mut self) -> VertexStreams<'_> {
        let [positions, normals, tangents] = self.arrays().map(|array| {
            array.map(|(values, components)| StreamMut::packed(values, components).expect("it holds whole items"))
        });
        VertexStreams { positions: positions.expect("there are always positions"), normals, tangents }
    }

    fn check_suits(&self, geometry: &Geometry) -> Result<()> {
        let found = self.vertex_count;
        let needed = geometry.vertex_count();
        ensure!(found == needed, Mismatch, "{found} vertices were mapped, but the geometry has {needed}");
        Ok(())
    }
}

/// Mapped vertices that a mesh draws.
pub(super) struct Pose {
    pub vertices: MappedVertices,
    pub bounds: Option<BoundingBox>,
    token: Weak<()>,
}

/// By the address of the token that their meshes hold. A scene thus owns no GPU memory, and can outlive the device.
#[derive(Default)]
pub(super) struct Poses(Map<usize, Pose>);

impl Poses {
    pub fn set(
        &mut self,
        frames: &Frames,
        mesh: &mut Mesh,
        vertices: MappedVertices,
        bounds: Option<BoundingBox>,
    ) -> Result<()> {
        ensure!(vertices.slice.is_from(&frames.arena), Argument, "the vertices were mapped by another renderer");
        vertices.check_suits(&mesh.geometry)?;
        vertices.slice.flush()?;
        let token = Arc::new(());
        self.0.insert(Arc::as_ptr(&token).addr(), Pose { vertices, bounds, token: Arc::downgrade(&token) });
        if let Some(earlier) = mesh.mapped.replace(token).filter(|earlier| Arc::strong_count(earlier) == 1) {
            self.0.remove(&Arc::as_ptr(&earlier).addr());
        }
        Ok(())
    }

    #[inline]
    pub fn of(&self, mesh: &Mesh) -> Result<Option<&Pose>> {
        let Some(token) = &mesh.mapped else { return Ok(None) };
        let pose = self.0.get(&Arc::as_ptr(token).addr());
        let pose = pose.ok_or_else(|| error!(Argument, "the mesh's vertices were mapped by another renderer"))?;
        pose.vertices.check_suits(&mesh.geometry).map(|()| Some(pose))
    }

    /// Frees those whose meshes are gone.
    pub fn sweep(&mut self) {
        self.0.retain(|_, pose| pose.token.strong_count() > 0);
    }
}
