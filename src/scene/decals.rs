//! A ring of decals: a fixed number of triangles, in which the oldest give way.
//!
//! Each vertex is kept at rest, in the space of the mesh that it lies on, with that mesh's joints and weights and the
//! number of an anchor that names the mesh. A renderer hands the shader each anchor's matrix and pose, so one draw shows
//! decals on any number of moving things.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{Material, Mesh, NodeId, PolygonOffset};
use crate::Result;
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format};
use crate::error::ensure;
use crate::geometry::{Geometry, NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT, UV};
use crate::kernel::influences::MAX_INFLUENCES;
use crate::kernel::vertex::VertexSkin;
use crate::math::BoundingBox;

/// Every device can read a skin of this many, and an f32 numbers their anchors exactly.
const MAX_TRIANGLES: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub skin: VertexSkin,
}

/// How a morph target moves each corner of a piece: its position, then its normal.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "render"), allow(dead_code))]
pub(crate) struct TargetOffsets {
    pub target: usize,
    pub offsets: Vec<[Vec3; 2]>,
}

/// The part of a decal that lies on one thing.
#[derive(Default)]
pub(super) struct Piece {
    /// A node's mesh, and an instance of it. Without them it lies in the ring's own space.
    pub surface: Option<(NodeId, usize)>,
    pub corners: Vec<Corner>,
    pub is_skinned: bool,
    pub morphs: Vec<TargetOffsets>,
}

/// What some of a ring's vertices lie on.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "render"), allow(dead_code))]
pub(crate) struct Anchor {
    pub surface: Option<(NodeId, usize)>,
    /// A piece that morphs has an anchor of its own, with these and with the vertex that they start at.
    pub morphs: Vec<TargetOffsets>,
    pub first_vertex: usize,
    pub pieces: usize,
}

#[derive(Clone, Copy, Debug)]
struct Held {
    vertices: usize,
    anchor: usize,
    starts_a_decal: bool,
}

/// Decals of one material, in a fixed number of triangles. When it is full, the oldest give way to the new.
///
/// Put it on a [`Node`](super::Node). It is one draw, and adding a decal uploads only that decal. Newer decals cover
/// older ones. [`SceneWorld::stamp`](super::SceneWorld::stamp) adds one that follows what it lies on.
///
/// They cast no shadow, and picks, rays and bounds pass over them.
#[derive(Clone, Debug)]
pub struct DecalRing(Box<Ring>);

#[derive(Clone, Debug)]
struct Ring {
    mesh: Mesh,
    /// Oldest first.
    pieces: VecDeque<Held>,
    anchors: Vec<Anchor>,
    first_vertex: usize,
    vertex_count: usize,
}

impl DecalRing {
    /// An empty ring with room for this many triangles, up to 2^20.
    ///
    /// The material is blended by its alpha, before other transparent things, and gets [`PolygonOffset::DECAL`] unless
    /// it has an offset. Nothing is drawn where uv is outside 0 to 1.
    pub fn new(mut material: Material, triangles: usize) -> Result<Self> {
        ensure!(triangles > 0, Argument, "the ring has room for 0 triangles; it needs at least one");
        ensure!(triangles <= MAX_TRIANGLES, Limit, "the ring has {triangles} triangles; the limit is {MAX_TRIANGLES}");
        let is_faces = !material.wireframe && material.sprite.is_none();
        ensure!(is_faces, Unsupported, "a decal's material cannot be a wireframe or a sprite");
        material.transparent = true;
        material.depth_write = false;
        let own_offset = material.polygon_offset.filter(|offset| *offset != PolygonOffset::default());
        material.polygon_offset = own_offset.or(Some(PolygonOffset::DECAL));
        let mut geometry = Geometry::new();
        // The third component of uv numbers the anchor.
        for name in [POSITION, NORMAL, UV] {
            geometry.set_attribute(name, Attribute::zeroed(triangles * 3, 3, Format::F32)?);
        }
        // Its vertices are in many spaces, so nothing is to measure them.
        geometry.set_annotated_bounds(Some(BoundingBox::EMPTY));
        let mut mesh = Mesh::new(geometry, material);
        mesh.render_order = -1;
        let ring = Ring { mesh, pieces: VecDeque::new(), anchors: Vec::new(), first_vertex: 0, vertex_count: 0 };
        Ok(Self(Box::new(ring)))
    }

    /// The number of decals.
    pub fn len(&self) -> usize {
        self.0.pieces.iter().filter(|piece| piece.starts_a_decal).count()
    }

    /// Whether it has no decal.
    pub fn is_empty(&self) -> bool {
        self.0.pieces.is_empty()
    }

    /// Adds a copy of a decal that was cut already, as by [`Geometry::decal`], in the space of the ring's node. It
    /// needs `uv`. A decal with more triangles than the ring has room for is an error.
    pub fn push(&mut self, decal: &Geometry) -> Result<()> {
        decal.with_mesh(|_| Ok(()))?;
        let [position, uv] = [decal.required(POSITION)?, decal.required(UV)?].map(Attribute::view);
        let normal = decal.required(NORMAL).ok().map(Attribute::view);
        let corners = decal.triangles().flat_map(|triangle| {
            let vertices = triangle.map(|vertex| vertex as usize);
            let face = face_normal(vertices.map(|vertex| position.stream().vec3(vertex)));
            vertices.map(|vertex| Corner {
                position: position.stream().vec3(vertex),
                normal: normal.as_ref().map_or(face, |normal| normal.stream().vec3(vertex)),
                uv: uv.stream().item(vertex).into(),
                ..Corner::default()
            })
        });
        self.push_pieces(vec![Piece { corners: collected(corners)?, ..Piece::default() }])
    }

    /// Removes the newest decal, and says whether there was one.
    pub fn pop(&mut self) -> bool {
        while let Some(piece) = self.0.pieces.pop_back() {
            self.0.release(piece);
            if piece.starts_a_decal {
                return true;
            }
        }
        false
    }

    /// Adds one decal. After an error nothing has changed.
    pub(super) fn push_pieces(&mut self, mut pieces: Vec<Piece>) -> Result<()> {
        let ring = &mut *self.0;
        pieces.retain(|piece| !piece.corners.is_empty());
        let needed = pieces.iter().map(|piece| piece.corners.len()).sum::<usize>();
        let room = ring.mesh.geometry.vertex_count();
        ensure!(needed <= room, Capacity, "the decal has {} triangles, but the ring holds {}", needed / 3, room / 3);
        ring.prepare_geometry(pieces.iter().any(|piece| piece.is_skinned))?;
        while ring.vertex_count + needed > room || ring.pieces.front().is_some_and(|piece| !piece.starts_a_decal) {
            let oldest = ring.pieces.pop_front().expect("an empty ring has room");
            ring.first_vertex = (ring.first_vertex + oldest.vertices) % room;
            ring.release(oldest);
        }
        for (number, piece) in pieces.into_iter().enumerate() {
            let first_vertex = (ring.first_vertex + ring.vertex_count) % room;
            let anchor = ring.hold(Anchor { surface: piece.surface, morphs: piece.morphs, first_vertex, pieces: 1 });
            let (before_end, wrapped) = piece.corners.split_at(piece.corners.len().min(room - first_vertex));
            ring.write(first_vertex, before_end, anchor, piece.is_skinned)?;
            ring.write(0, wrapped, anchor, piece.is_skinned)?;
            ring.vertex_count += piece.corners.len();
            ring.pieces.push_back(Held { vertices: piece.corners.len(), anchor, starts_a_decal: number == 0 });
        }
        Ok(())
    }
}

#[cfg(feature = "render")]
impl DecalRing {
    pub(crate) fn mesh(&self) -> &Mesh {
        &self.0.mesh
    }

    /// From the oldest decal's first vertex. Past the end of the geometry it wraps around.
    pub(crate) fn vertices(&self) -> std::ops::Range<usize> {
        self.0.first_vertex..self.0.first_vertex + self.0.vertex_count
    }

    /// By number. Some hold no pieces.
    pub(crate) fn anchors(&self) -> &[Anchor] {
        &self.0.anchors
    }
}

pub(super) fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3()
}

impl Ring {
    /// Does all that can run out of memory.
    fn prepare_geometry(&mut self, needs_skin: bool) -> Result<()> {
        if Arc::strong_count(&self.mesh.geometry) > 1 {
            self.mesh.geometry = self.mesh.geometry.try_clone()?.into();
        }
        let geometry = self.mesh.geometry_mut();
        if needs_skin && !geometry.has_attribute(SKIN_INDEX) {
            let joints = Attribute::zeroed(geometry.vertex_count(), MAX_INFLUENCES, Format::U32)?;
            let weights = Attribute::zeroed(geometry.vertex_count(), MAX_INFLUENCES, Format::F32)?;
            geometry.set_attribute(SKIN_INDEX, joints);
            geometry.set_attribute(SKIN_WEIGHT, weights);
        }
        Ok(())
    }

    /// The number of an anchor like this one.
    fn hold(&mut self, anchor: Anchor) -> usize {
        let is_alike = |it: &Anchor| it.surface == anchor.surface && it.morphs.is_empty() && anchor.morphs.is_empty();
        if let Some(number) = self.anchors.iter().position(is_alike) {
            self.anchors[number].pieces += 1;
            return number;
        }
        let number = self.anchors.iter().position(|it| it.pieces == 0).unwrap_or(self.anchors.len());
        self.anchors.resize_with(self.anchors.len().max(number + 1), Anchor::default);
        self.anchors[number] = anchor;
        number
    }

    fn release(&mut self, piece: Held) {
        self.vertex_count -= piece.vertices;
        let anchor = &mut self.anchors[piece.anchor];
        anchor.pieces -= 1;
        if anchor.pieces == 0 {
            *anchor = Anchor::default();
        }
    }

    fn write(&mut self, first: usize, corners: &[Corner], anchor: usize, is_skinned: bool) -> Result<()> {
        self.write_attribute(POSITION, first, corners, |corner| corner.position.to_array())?;
        self.write_attribute(NORMAL, first, corners, |corner| corner.normal.to_array())?;
        self.write_attribute(UV, first, corners, |corner| corner.uv.extend(anchor as f32).to_array())?;
        if is_skinned {
            self.write_attribute(SKIN_INDEX, first, corners, |corner| corner.skin.joints.map(|joint| joint as f32))?;
            self.write_attribute(SKIN_WEIGHT, first, corners, |corner| corner.skin.weights)?;
        }
        Ok(())
    }

    fn write_attribute<const N: usize>(
        &mut self,
        name: &str,
        first: usize,
        corners: &[Corner],
        item: impl Fn(&Corner) -> [f32; N],
    ) -> Result<()> {
        if corners.is_empty() {
            return Ok(());
        }
        let attribute = self.mesh.geometry_mut().attribute_mut(name).expect("the ring made it");
        attribute.write_range(first..first + corners.len(), |mut items| {
            corners.iter().enumerate().for_each(|(at, corner)| items.set_item(at, &item(corner)));
        })
    }
}
