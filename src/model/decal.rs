//! Decals on a model's whole scene.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::data::ModelNode;
use super::far::FAR;
use super::flatten::{Placement, STREAMED, is_flattening};
use super::influences::{set_names, sets};
use super::part::as_list;
use super::pose::{morphed, skinned};
use super::{Animator, Model, Part};
use crate::buffer::arrays::{collected, push};
use crate::buffer::{Attribute, Field, Format, Indices, Stream, StreamMut};
use crate::error::ensure;
use crate::geometry::{BARYCENTRIC, Geometry, MorphTarget, NORMAL, POSITION, SOURCE_TRIANGLE, UV};
use crate::kernel::{DecalOptions, DeformerOptions, Mesh, NormalOptions, Projector, SurfacePoints};
use crate::scene::Material;
use crate::{Context, Result};

const NAME: &str = "decal";

impl Model {
    /// The part of the scene inside a projector's box, as one geometry in world space. See [`Geometry::decal`].
    ///
    /// Each node's matrix takes the place of the projector's `mesh_to_world`. Parts are morphed and skinned as the file
    /// was saved.
    pub fn decal(&self, context: &mut Context, projector: &Projector, options: &DecalOptions<'_>) -> Result<Geometry> {
        self.decal_from(DVec3::ZERO, context, projector, options)
    }

    /// [`decal`](Self::decal) in an animator's pose, as a model of its own. Far from the origin, its node holds the
    /// distance, so that it keeps its detail.
    pub fn cut_decal(
        &self,
        context: &mut Context,
        pose: &Animator,
        projector: &Projector,
        options: &DecalOptions<'_>,
        material: Option<&Material>,
    ) -> Result<Self> {
        let posed = self.in_pose(pose)?;
        let origin = origin_near(projector.position);
        let decal = posed.decal_from(origin, context, projector, options)?;
        let mut alone = Self::default();
        alone.add_at(if material.is_some() { NAME } else { "" }, decal, material, origin);
        alone.origin.has_offsets = origin != DVec3::ZERO;
        Ok(alone)
    }

    /// Stamps a decal on the scene in an animator's pose, and returns how many triangles it has.
    ///
    /// Each part that the box touches gets a piece, which follows that part's node, joints and morph targets.
    pub fn add_decal(
        &mut self,
        context: &mut Context,
        pose: &Animator,
        projector: &Projector,
        options: &DecalOptions<'_>,
        material: &Material,
    ) -> Result<usize> {
        let options = options.mesh_space(true).indexed(false).detailed(false);
        let posed = self.in_pose(pose)?;
        let mut nodes = posed.nodes.iter().enumerate().peekable();
        let mut pieces = Vec::new();
        for placed in posed.surfaces_for(context, projector, &options)? {
            while nodes.next_if(|(_, node)| !std::ptr::eq(*node, placed.node)).is_some() {}
            let (piece, origin) = piece_of(context, &placed, projector, &options)?;
            if let Some(&(node, _)) = nodes.peek().filter(|_| piece.vertex_count() > 0) {
                push(&mut pieces, (node, with_unit_normals(piece)?, origin))?;
            }
        }
        let triangles = pieces.iter().map(|(_, piece, _)| piece.triangle_count()).sum();
        let surface = self.add_surface(material, &mut HashMap::new());
        for (node, piece, origin) in pieces {
            self.attach(node, origin, Part { surfaces: vec![Some(surface)], ..Part::new(NAME, piece) })?;
        }
        Ok(triangles)
    }

    /// The decal in world space, less `origin`.
    fn decal_from(
        &self,
        origin: DVec3,
        context: &mut Context,
        projector: &Projector,
        options: &DecalOptions<'_>,
    ) -> Result<Geometry> {
        let options = options.mesh_space(false);
        let near = Projector { position: projector.position - origin, ..*projector };
        let mut pieces = Vec::new();
        for placed in self.surfaces_for(context, projector, &options)? {
            let projector = near.mesh_to_world(DMat4::from_translation(-origin) * placed.world);
            let piece = placed.posed()?.decal(context, &projector, &options)?;
            if piece.vertex_count() > 0 {
                push(&mut pieces, piece)?;
            }
        }
        if pieces.iter().any(|piece| piece.has_attribute(NORMAL)) {
            for bare in pieces.iter_mut().filter(|piece| !piece.has_attribute(NORMAL)) {
                bare.compute_vertex_normals_with(context, &NormalOptions::default())?;
            }
        }
        if pieces.is_empty() { empty_decal() } else { with_unit_normals(Geometry::merge(&pieces, false)?) }
    }

    /// The placed parts that can take a decal.
    fn surfaces_for(
        &self,
        context: &mut Context,
        projector: &Projector,
        options: &DecalOptions<'_>,
    ) -> Result<Vec<Placement<'_>>> {
        // A bad projector is an error even where there are no triangles.
        empty_decal()?.decal(context, projector, options)?;
        self.parts.iter().try_for_each(|part| part.geometry.validate())?;
        self.check_placed_size(STREAMED)?;
        let mut placed = self.placed()?;
        placed.retain(|placed| placed.part.geometry.triangle_count() > 0 && !is_flattening(placed.world));
        Ok(placed)
    }

    /// The scene alone, as if it had been saved in this pose.
    fn in_pose(&self, pose: &Animator) -> Result<Self> {
        let is_its_own =
            pose.poses().map(|pose| pose.part).eq(self.nodes.iter().flat_map(|node| node.parts.iter().copied()))
                && pose.moved_nodes().all(|(node, _)| node < self.nodes.len());
        ensure!(is_its_own, Mismatch, "the animator was made for another model, or before this one changed");
        let mut posed = Self {
            parts: collected(self.parts.iter().cloned())?,
            nodes: collected(self.nodes.iter().cloned())?,
            skeletons: collected(self.skeletons.iter().cloned())?,
            ..Self::default()
        };
        posed.origin.has_offsets = self.origin.has_offsets;
        pose.moved_nodes().for_each(|(node, matrix)| posed.nodes[node].matrix = matrix);
        let mut poses = pose.poses();
        for node in &mut posed.nodes {
            let weights = poses.by_ref().take(node.parts.len()).map(|pose| pose.morph_weights);
            node.morph_weights =
                collected(weights.max_by_key(|weights| weights.len()).unwrap_or_default().iter().copied())?;
        }
        Ok(posed)
    }

    /// Adds a part that moves as a node's own do. Only a rigid one can have an `origin` in their space.
    fn attach(&mut self, number: usize, origin: DVec3, part: Part) -> Result<()> {
        let node = &self.nodes[number];
        let own = ModelNode { name: NAME.into(), parts: vec![self.parts.len()], ..ModelNode::default() };
        let is_in_a_tree = node.parent.is_some() || node.matrix != DMat4::IDENTITY || node.transform.is_some();
        let own = match node.skeleton_of(&part) {
            // Morph weights belong to a node, and pass to no other.
            _ if !part.geometry.morph_targets().is_empty() => {
                push(&mut self.nodes[number].parts, self.parts.len())?;
                return push(&mut self.parts, part);
            }
            Some(skeleton) => ModelNode { skeleton: Some(skeleton), ..own },
            // A file has no node for one of several instances.
            None if node.is_instance => ModelNode { parent: node.parent, matrix: node.matrix, ..own },
            None => ModelNode { parent: is_in_a_tree.then_some(number), ..own },
        };
        push(&mut self.parts, part)?;
        push(&mut self.nodes, ModelNode { matrix: own.matrix * DMat4::from_translation(origin), ..own })
    }
}

fn empty_decal() -> Result<Geometry> {
    let mut empty = Geometry::new();
    empty.set_attribute(POSITION, Attribute::zeroed(0, 3, Format::F32)?);
    empty.set_attribute(UV, Attribute::zeroed(0, 2, Format::F32)?);
    Ok(empty)
}

/// The cut blends normals, and files want them of unit length.
fn with_unit_normals(mut decal: Geometry) -> Result<Geometry> {
    if let Some(normals) = decal.attribute_mut(NORMAL) {
        normals.edit(|mut normals| {
            for vertex in 0..normals.len() {
                normals.set_item(vertex, &normals.as_stream().vec3(vertex).normalize_or_zero().to_array());
            }
            Ok(())
        })?;
    }
    Ok(decal)
}

/// What to take off a decal's positions around a point, so that f32 keeps their detail.
fn origin_near(point: DVec3) -> DVec3 {
    let origin = point.as_vec3().round();
    if origin.is_finite() && origin.abs().max_element() > FAR { origin.into() } else { DVec3::ZERO }
}

/// A part's piece, and the point of the part's space that its positions count from.
fn piece_of(
    context: &mut Context,
    placed: &Placement<'_>,
    projector: &Projector,
    options: &DecalOptions<'_>,
) -> Result<(Geometry, DVec3)> {
    if placed.joints.is_some() || has_own_weights(placed) {
        return Ok((piece_at_rest(context, placed, &projector.mesh_to_world(placed.world), options)?, DVec3::ZERO));
    }
    let origin = origin_near(placed.world.inverse().transform_point3(projector.position));
    let mut surface = placed.posed()?;
    if origin != DVec3::ZERO {
        Geometry::unshare(&mut surface)?.translate(-origin.as_vec3())?;
    }
    let projector = projector.mesh_to_world(placed.world * DMat4::from_translation(origin));
    Ok((surface.decal(context, &projector, options)?, origin))
}

/// Whether a piece can share the node's morph weights. One of several instances has no node in a file.
fn has_own_weights(placed: &Placement<'_>) -> bool {
    !placed.node.is_instance && !placed.part.geometry.morph_targets().is_empty()
}

/// Cuts a part in its pose, and gives the piece at rest, with what deforms the part.
fn piece_at_rest(
    context: &mut Context,
    placed: &Placement<'_>,
    projector: &Projector,
    options: &DecalOptions<'_>,
) -> Result<Geometry> {
    // With an index, posing keeps the vertices' numbers even where it turns mirrored triangles over.
    let mut indexed = as_list(&placed.part.geometry)?.try_clone()?;
    indexed.set_index(Indices::narrowest(indexed.stream_vertices()?));
    let indexed = Arc::new(indexed);
    let morphed = morphed(&indexed, &placed.node.morph_weights)?;
    let skinned = placed.joints.as_ref().map(|joints| skinned(&morphed, joints)).transpose()?;
    let posed = skinned.as_ref().unwrap_or(&morphed);
    let cut = posed.decal(context, projector, &options.detailed(true))?;
    if cut.vertex_count() == 0 {
        return Ok(cut);
    }
    let rest = if has_own_weights(placed) { &indexed } else { &morphed };
    let triangles = cut.required(SOURCE_TRIANGLE)?.view();
    let shares = cut.required(BARYCENTRIC)?.view();
    let points = SurfacePoints::new(triangles.stream(), shares.stream());
    let mut piece = posed.with_mesh(|mesh| {
        let carrier = Carrier { points, mesh, len: cut.vertex_count() };
        let mut piece = carrier.surface_of(rest)?;
        if placed.joints.is_some() {
            carrier.add_skin(rest, &mut piece)?;
        }
        if has_own_weights(placed) {
            carrier.add_morph_targets(rest, &mut piece)?;
        }
        Ok(piece)
    })?;
    piece.set_attribute(UV, cut.required(UV)?.to_planar()?);
    let second_corner = |geometry: &Geometry, vertex: u32| {
        geometry.index().map(|index| index.as_slice().at(triangles.stream().bits(vertex as usize, 0) as usize * 3 + 1))
    };
    let is_turned = |vertex: u32| second_corner(posed, vertex) != second_corner(rest, vertex);
    let as_at_rest = |vertex: u32| if is_turned(vertex) { vertex - vertex % 3 + (3 - vertex % 3) % 3 } else { vertex };
    piece.gather(&collected((0..cut.vertex_count() as u32).map(as_at_rest))?)
}

/// Carries a mesh's attributes to a piece's vertices.
struct Carrier<'a> {
    points: SurfacePoints<'a>,
    mesh: &'a Mesh<'a>,
    len: usize,
}

impl Carrier<'_> {
    fn carried(&self, attribute: &Attribute) -> Result<Attribute> {
        let values = attribute.try_view()?;
        let mut carried = Attribute::zeroed(self.len, attribute.components(), Format::F32)?;
        carried.edit(|output| self.points.carry(self.mesh, values.stream(), output))?;
        Ok(carried)
    }

    /// Offsets stay as sparse as they can.
    fn carried_target(&self, rest: &Geometry, attribute: &Attribute) -> Result<Attribute> {
        let carried = self.carried(attribute)?;
        if rest.morph_relative() { carried.into_smallest() } else { Ok(carried) }
    }

    fn surface_of(&self, rest: &Geometry) -> Result<Geometry> {
        let mut piece = Geometry::new();
        piece.set_attribute(POSITION, self.carried(rest.required(POSITION)?)?);
        if let Ok(normals) = rest.required(NORMAL) {
            piece.set_attribute(NORMAL, self.carried(normals)?);
        }
        Ok(piece)
    }

    /// The piece gets as many sets of four influences as the mesh has.
    fn add_skin(&self, rest: &Geometry, piece: &mut Geometry) -> Result<()> {
        let views: Vec<_> = sets(rest).take(2).map(|set| set.map(Attribute::view)).collect();
        let mut skin = DeformerOptions::default();
        for (set, [joints, weights]) in views.iter().enumerate() {
            let add = if set == 0 { DeformerOptions::skin } else { DeformerOptions::more_influences };
            skin = add(skin, joints.stream(), weights.stream());
        }
        let room = 4 * views.len();
        let mut joints = collected(std::iter::repeat_n([0u16; 8], self.len))?;
        let mut weights = collected(std::iter::repeat_n([0f32; 8], self.len))?;
        let [to_joints] = StreamMut::interleaved(&mut joints, [Field::new(0, room, Format::U16)])?;
        let [to_weights] = StreamMut::interleaved(&mut weights, [Field::new(0, room, Format::F32)])?;
        self.points.carry_skin(self.mesh, &skin, to_joints, to_weights)?;
        for set in 0..views.len() {
            let [of_joints, of_weights] = set_names(set);
            let joints = Stream::interleaved(&joints, Field::new(8 * set, 4, Format::U16))?;
            let weights = Stream::interleaved(&weights, Field::new(16 * set, 4, Format::F32))?;
            piece.set_attribute(&of_joints, Attribute::from_stream(joints)?);
            piece.set_attribute(&of_weights, Attribute::from_stream(weights)?);
        }
        Ok(())
    }

    fn add_morph_targets(&self, rest: &Geometry, piece: &mut Geometry) -> Result<()> {
        piece.set_morph_relative(rest.morph_relative());
        for target in rest.morph_targets() {
            let positions = match target.attributes.get(POSITION) {
                Some(positions) => self.carried_target(rest, positions)?,
                None if rest.morph_relative() => {
                    Attribute::sparse(self.len, Vec::new(), Attribute::zeroed(0, 3, Format::F32)?)?
                }
                None => piece.required(POSITION)?.to_planar()?,
            };
            let mut carried = MorphTarget::new(positions);
            carried.name.clone_from(&target.name);
            if let Some(normals) = target.attributes.get(NORMAL).filter(|_| piece.has_attribute(NORMAL)) {
                carried = carried.with(NORMAL, self.carried_target(rest, normals)?);
            }
            piece.add_morph_target(carried)?;
        }
        Ok(())
    }
}
