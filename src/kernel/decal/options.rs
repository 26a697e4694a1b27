//! Which triangles a decal takes, and the form of its result.

use crate::kernel::Bvh;
use crate::units::Angle;

/// Options of [`decal`](super::decal).
#[derive(Clone, Copy, Debug, Default)]
pub struct DecalOptions<'a> {
    pub(super) max_angle: Option<Angle>,
    pub(super) bvh: Option<&'a Bvh>,
    pub(crate) mesh_space: bool,
    pub(super) whole_triangles: bool,
    pub(crate) indexed: bool,
    pub(crate) detailed: bool,
    layers: u32,
    /// The vertices and indices that the caller can take. A larger result is only counted.
    pub(crate) room: Option<Counts>,
}

/// The size of a result.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub vertices: usize,
    pub indices: usize,
}

impl Counts {
    #[inline(always)]
    pub(crate) fn exceeds(self, room: Option<Self>) -> bool {
        room.is_some_and(|room| self.vertices > room.vertices || self.indices > room.indices)
    }

    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            vertices: self.vertices.saturating_add(other.vertices),
            indices: self.indices.saturating_add(other.indices),
        }
    }
}

impl<'a> DecalOptions<'a> {
    /// Leaves out triangles that turn further than this from the projector's +z. The default is a right angle; up to
    /// that, those that are edge-on go too. Half a turn keeps all, and more is an error.
    pub fn max_angle(self, max_angle: Angle) -> Self {
        Self { max_angle: Some(max_angle), ..self }
    }

    /// Gives the result in the mesh's own space, so that it can move with the mesh and keeps its precision far from
    /// the world's origin.
    pub fn mesh_space(self, mesh_space: bool) -> Self {
        Self { mesh_space, ..self }
    }

    /// Visits only the triangles near the box; the result is the same. A tree that is found not to fit the mesh as it
    /// is now is an error.
    pub fn bvh(self, bvh: &'a Bvh) -> Self {
        Self { bvh: Some(bvh), ..self }
    }

    /// Does not cut the triangles that the box touches, so their uv runs past 0 to 1. Their vertices are the mesh's
    /// own, and are skinned and morphed exactly as the surface is.
    pub fn whole_triangles(self, whole_triangles: bool) -> Self {
        Self { whole_triangles, ..self }
    }

    /// Shares vertices between triangles, wherever the mesh does.
    pub fn indexed(self, indexed: bool) -> Self {
        Self { indexed, ..self }
    }

    /// For a decal that is a geometry: adds the attributes `sourceTriangle` and `barycentric`, so that skin weights
    /// and other attributes can follow, and `tangent` where it has `normal`.
    pub fn detailed(self, detailed: bool) -> Self {
        Self { detailed, ..self }
    }

    /// In a world, takes only the instances that share a bit with these layers. 0 is every layer.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    pub(crate) fn layer_mask(&self) -> u32 {
        if self.layers == 0 { !0 } else { self.layers }
    }

    pub(crate) fn is_mesh_space(&self) -> bool {
        self.mesh_space
    }
}
