//! A scene as a world: many rays at once, and decals that stay on what they hit.

use glam::{Mat3, Vec2, Vec3};

use super::decals::{Corner, Piece, TargetOffsets, face_normal};
use super::instances::{RIGID_LAYER, SKINNED_LAYER, SceneInstances, Surface};
use super::skin::SkinViews;
use super::{NodeId, Scene};
use crate::buffer::arrays::{collected, repeated, try_collected};
use crate::buffer::{Attribute, StreamMut};
use crate::geometry::{Geometry, MorphTarget, NORMAL, POSITION};
use crate::kernel::vertex::VertexSkin;
use crate::kernel::{DecalOptions, DecalOutput, Decals, Projector, World};
use crate::{Context, Result};

/// A [`World`] that follows a scene: the triangles of its visible meshes, with their instances and poses.
///
/// Meshes with a skin are on layer 2, and the others on layer 1. A geometry gets its tree when it is first seen, and a
/// new one whenever its positions change.
#[derive(Debug)]
pub struct SceneWorld {
    world: World,
    instances: SceneInstances,
}

impl SceneWorld {
    /// One that has not seen a scene yet. It takes its memory from this context's allocator.
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self { world: World::new(context)?, instances: SceneInstances::default() })
    }

    /// The world of the scene as it is now, to cast rays at.
    pub fn update(&mut self, context: &mut Context, scene: &Scene) -> Result<&World> {
        self.instances.update(context, &mut self.world, scene).map(|()| &self.world)
    }

    /// The node that an instance of the world stands for, and which of its geometry's instances that is.
    pub fn node(&self, instance: u32) -> Option<(NodeId, usize)> {
        self.instances.surface(instance)
    }

    /// For each projector, cuts a decal from all that its box touches in the scene as it is now, and adds it to the ring
    /// on a node. It returns the number of triangles in all. Each call updates the world, so pass a frame's together.
    ///
    /// Each piece follows its mesh from then on, through its node's matrix, its skin and its morph targets, and is
    /// hidden with it. Of the options, the angle and the layers count. After an error, the decals before it stay.
    pub fn stamp(
        &mut self,
        context: &mut Context,
        scene: &mut Scene,
        ring: NodeId,
        projectors: &[Projector],
        options: &DecalOptions<'_>,
    ) -> Result<usize> {
        self.instances.stamp(context, &mut self.world, scene, ring, projectors, options)
    }
}

impl SceneInstances {
    pub fn stamp(
        &mut self,
        context: &mut Context,
        world: &mut World,
        scene: &mut Scene,
        ring: NodeId,
        projectors: &[Projector],
        options: &DecalOptions<'_>,
    ) -> Result<usize> {
        scene.decals_mut(ring)?;
        self.update(context, world, scene)?;
        let mut triangles = 0;
        for projector in projectors {
            let pieces = self.cut(context, world, scene, projector, options)?;
            triangles += pieces.iter().map(|piece| piece.corners.len() / 3).sum::<usize>();
            scene.decals_mut(ring)?.push_pieces(pieces)?;
        }
        Ok(triangles)
    }

    fn cut(
        &self,
        context: &mut Context,
        world: &World,
        scene: &Scene,
        projector: &Projector,
        options: &DecalOptions<'_>,
    ) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        for layer in [RIGID_LAYER, SKINNED_LAYER].into_iter().filter(|layer| options.layer_mask() & layer != 0) {
            // A vertex in the middle of a skinned triangle would leave it as the joints move.
            let options = options.layers(layer).whole_triangles(layer == SKINNED_LAYER).mesh_space(true).indexed(false);
            let triangles = cut_triangles(&world.decal(context, projector, &options)?)?;
            for on_one in triangles.chunk_by(|a, b| a.instance == b.instance) {
                let surface = self.surface(on_one[0].instance).expect("the world has only the scene's instances");
                let mesh = scene.node(surface.0)?.mesh.as_ref().expect("the world is up to date");
                pieces.push(piece_of(&mesh.geometry, surface, on_one)?);
            }
        }
        Ok(pieces)
    }
}

/// A triangle of a decal.
struct Cut {
    instance: u32,
    /// The mesh's triangle that it lies in, and for each corner the weights of that one's corners, and its uv.
    triangle: u32,
    corners: [(Vec3, Vec2); 3],
}

fn cut_triangles(decal: &Decals<'_>) -> Result<Vec<Cut>> {
    let len = decal.vertex_count();
    let mut uv = repeated(Vec2::ZERO, len)?;
    let mut weights = repeated(Vec3::ZERO, len)?;
    let mut triangles = repeated(0_u32, len)?;
    let mut instances = repeated(0_u32, len)?;
    decal.write(DecalOutput {
        uv: Some(StreamMut::packed::<f32>(bytemuck::cast_slice_mut(&mut uv), 2)?),
        barycentric: Some(StreamMut::packed::<f32>(bytemuck::cast_slice_mut(&mut weights), 3)?),
        triangle: Some(StreamMut::packed(&mut triangles, 1)?),
        instance: Some(StreamMut::packed(&mut instances, 1)?),
        ..DecalOutput::default()
    })?;
    collected((0..len).step_by(3).map(|first| {
        let [a, b, c] = [0, 1, 2].map(|corner| (weights[first + corner], uv[first + corner]));
        // It is wound as the mesh is, whatever mirrors the two.
        let is_reversed = Mat3::from_cols(a.0, b.0, c.0).as_dmat3().determinant() < 0.0;
        Cut {
            instance: instances[first],
            triangle: triangles[first],
            corners: if is_reversed { [a, c, b] } else { [a, b, c] },
        }
    }))
}

/// A corner of a decal, among three of a mesh's vertices.
#[derive(Clone, Copy)]
struct Between {
    vertices: [usize; 3],
    weights: Vec3,
}

impl Between {
    fn blend(&self, value: impl Fn(usize) -> Vec3) -> Vec3 {
        let [a, b, c] = self.vertices.map(value);
        Mat3::from_cols(a, b, c) * self.weights
    }
}

/// The triangles at rest, with all that moves them.
fn piece_of(geometry: &Geometry, surface: Surface, triangles: &[Cut]) -> Result<Piece> {
    let corners = triangles.iter().flat_map(|cut| cut.corners.map(|corner| (cut.triangle as usize, corner)));
    let places = try_collected(corners.clone().map(|(triangle, (weights, _))| {
        let [a, b, c] = [0, 1, 2].map(|corner| geometry.corner_index(triangle, corner));
        Ok(Between { vertices: [a?, b?, c?].map(|vertex| vertex as usize), weights })
    }))?;
    let position = geometry.required(POSITION)?.view();
    let position = |vertex| position.stream().vec3(vertex);
    let normal = geometry.required(NORMAL).ok().map(Attribute::view);
    let skin = SkinViews::of(geometry);
    let influences = skin.influences();
    let corners = places.iter().zip(corners).map(|(place, (_, (_, uv)))| Corner {
        position: place.blend(position),
        normal: match &normal {
            Some(normal) => place.blend(|vertex| normal.stream().vec3(vertex)),
            None => face_normal(place.vertices.map(position)),
        },
        uv,
        skin: influences
            .map(|all| VertexSkin::of(&all, place.vertices[place.weights.max_position()]))
            .unwrap_or_default(),
    });

    let mut morphs = Vec::new();
    for (number, target) in geometry.morph_targets().iter().enumerate() {
        let positions = offsets_at(geometry, target, POSITION, &places)?;
        let normals = offsets_at(geometry, target, NORMAL, &places)?;
        if positions.iter().chain(&normals).any(|&offset| offset != Vec3::ZERO) {
            let offsets = collected(positions.into_iter().zip(normals).map(Into::into))?;
            morphs.push(TargetOffsets { target: number, offsets });
        }
    }
    Ok(Piece { surface: Some(surface), corners: collected(corners)?, is_skinned: influences.is_some(), morphs })
}

/// What a target adds to an attribute at each place.
fn offsets_at(geometry: &Geometry, target: &MorphTarget, name: &str, places: &[Between]) -> Result<Vec<Vec3>> {
    let Some((moved, rest)) = target.attributes.get(name).zip(geometry.required(name).ok()) else {
        return repeated(Vec3::ZERO, places.len());
    };
    let sparse = moved.as_sparse();
    let [values, rest] = [sparse.map_or(moved, |(_, values)| values), rest].map(Attribute::view);
    let offset = |vertex: usize| {
        let item = sparse.map_or(Ok(vertex), |(vertices, _)| vertices.binary_search(&(vertex as u32)));
        let value = item.map_or(Vec3::ZERO, |item| values.stream().vec3(item));
        if geometry.morph_relative() { value } else { value - rest.stream().vec3(vertex) }
    };
    collected(places.iter().map(|place| place.blend(offset)))
}
