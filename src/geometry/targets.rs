//! The normals and tangents of morph targets: the base's, turned as far as each target turns the surface.
//!
//! Only the triangles around the vertices that a target changes are looked at, so a sparse target stays cheap and sparse.

use glam::{Quat, Vec3, Vec4};

use super::alike::numbered;
use super::{Geometry, NORMAL, POSITION, TANGENT, UV};
use crate::buffer::arrays::{collected, extend, push, repeated, try_collected};
use crate::buffer::{Attribute, AttributeView, Destinations, Format, Stream, StreamMut};
use crate::kernel::{self, Mesh, NormalOptions, NormalWeight, TangentOptions, UNUSED};
use crate::{Context, Result};

/// A smaller change of a unit vector is rounding, as when a target only slides a patch along.
const ROUNDING: f32 = 1e-5;

impl Geometry {
    /// Gives each target normals. With `joins`, vertices that share a position and a normal still do, unless they part.
    pub(super) fn follow_normals(&mut self, context: &mut Context, weight: NormalWeight, joins: bool) -> Result<()> {
        if self.morph_targets.is_empty() {
            return Ok(());
        }
        let mut surface = Surface::new(context, self, if joins { &[POSITION, NORMAL] } else { &[] })?;
        let options = NormalOptions::default().weight(weight);
        for target in 0..self.morph_targets.len() {
            let patch = surface.patch(context, self, target, &[POSITION])?;
            let [rest, moved] = patch.rest_and_moved(self, POSITION, 0)?;
            let mut normals_at = |positions: &[Vec3]| {
                let mut normals = repeated(Vec3::ZERO, positions.len())?;
                let mesh = Mesh::new(stream_of(positions)?).with_indices(&patch.corners[..]);
                let output = StreamMut::packed::<f32>(bytemuck::cast_slice_mut(&mut normals), 3)?;
                kernel::vertex_normals(context, &mesh, &options, output).map(|()| normals)
            };
            let before = normals_at(&rest)?;
            let after = normals_at(&moved)?;
            self.set_in_target(target, NORMAL, &patch, |node, normal| match (before[node], after[node]) {
                (Vec3::ZERO, _) | (_, Vec3::ZERO) => normal,
                (before, after) => turn(before, after) * normal,
            })?;
        }
        Ok(())
    }

    /// Gives each target tangents, square to its own normals.
    pub(super) fn follow_tangents(&mut self, context: &mut Context) -> Result<()> {
        if self.morph_targets.is_empty() {
            return Ok(());
        }
        let mut surface = Surface::new(context, self, &[POSITION, NORMAL, UV, TANGENT])?;
        for target in 0..self.morph_targets.len() {
            let patch = surface.patch(context, self, target, &[POSITION, NORMAL])?;
            let positions = patch.rest_and_moved(self, POSITION, 0)?;
            let mut normals = patch.rest_and_moved(self, NORMAL, 1)?;
            normals.iter_mut().flatten().for_each(|normal| *normal = normal.normalize_or(Vec3::Z));
            let uvs = self.required(UV)?.gather(&patch.nodes)?;
            let uvs = uvs.view();
            let mut tangents_at = |pose: usize| {
                let mut tangents = repeated([0.0; 4], patch.nodes.len())?;
                let mesh = Mesh::new(stream_of(&positions[pose])?).with_indices(&patch.corners[..]);
                let mesh = mesh.with_normal(stream_of(&normals[pose])?).with_uv(uvs.stream());
                let output = StreamMut::packed::<f32>(tangents.as_flattened_mut(), 4)?;
                kernel::vertex_tangents(context, &mesh, &TangentOptions::default(), output).map(|()| tangents)
            };
            let along_u = [tangents_at(0)?, tangents_at(1)?];
            self.set_in_target(target, TANGENT, &patch, |node, tangent| {
                let [before, after] = [0, 1].map(|pose| {
                    let along = Vec4::from(along_u[pose][node]).truncate();
                    [along, normals[pose][node].cross(along)]
                });
                (after[0] * tangent.dot(before[0]) + after[1] * tangent.dot(before[1])).normalize_or(tangent)
            })?;
        }
        Ok(())
    }

    /// Sets a target's `name` to the base's, changed by `turned` at each of the patch's inner vertices.
    fn set_in_target(
        &mut self,
        target: usize,
        name: &str,
        patch: &Patch,
        turned: impl Fn(usize, Vec3) -> Vec3,
    ) -> Result<()> {
        let base = self.required(name)?;
        let view = base.try_view()?;
        let changes = patch.inner.iter().filter_map(|&[vertex, node]| {
            let own = view.stream().vec3(vertex as usize);
            let new = turned(node as usize, own);
            (new.distance(own) > ROUNDING).then_some((vertex, new, new - own))
        });
        let changes = collected(changes)?;
        let attribute = if self.morph_relative {
            let offsets = collected(changes.iter().map(|change| change.2))?;
            let items = collected(changes.iter().map(|change| change.0))?;
            Attribute::sparse(base.len(), items, Attribute::from_stream(stream_of(&offsets)?)?)?.into_smallest()?
        } else {
            let mut finished = Attribute::zeroed(base.len(), base.components(), Format::F32)?;
            finished.edit(|mut items| {
                items.copy_from(view.stream())?;
                changes.iter().for_each(|&(vertex, new, _)| items.set_item(vertex as usize, &new.to_array()));
                Ok(())
            })?;
            finished
        };
        drop(view);
        self.morph_targets[target].attributes.set(name, attribute);
        Ok(())
    }

    /// Each vertex at which a target changes `name`, and by how much.
    pub(crate) fn target_offsets(&self, target: usize, name: &str) -> Result<Vec<(u32, Vec3)>> {
        let mut offsets = Vec::new();
        match self.morph_targets[target].attributes.get(name) {
            None => {}
            Some(own) if self.morph_relative => {
                own.for_each_nonzero(|vertex, values, place| push(&mut offsets, (vertex, values.vec3(place))))?;
            }
            Some(own) => {
                let own = own.try_view()?;
                let base = self.required(name)?.try_view()?;
                let offset = |vertex| own.stream().vec3(vertex) - base.stream().vec3(vertex);
                let all = (0..self.vertex_count()).map(|vertex| (vertex as u32, offset(vertex)));
                extend(&mut offsets, all.filter(|entry| entry.1 != Vec3::ZERO))?;
            }
        }
        Ok(offsets)
    }
}

/// The least rotation from one unit vector to another. glam's own takes small ones for none.
fn turn(from: Vec3, to: Vec3) -> Quat {
    let halfway = (from + to).try_normalize().unwrap_or_else(|| from.any_orthonormal_vector());
    Quat::from_vec4(from.cross(halfway).extend(from.dot(halfway)))
}

fn stream_of(vectors: &[Vec3]) -> Result<Stream<'_>> {
    Stream::packed::<f32>(bytemuck::cast_slice(vectors), 3)
}

/// A geometry's triangles, and the corners around each class of vertices that are shaded as one.
struct Surface {
    corners: Vec<u32>,
    classes: Vec<u32>,
    corners_of_class: Destinations,
    /// Each vertex's place in the patch at hand, and otherwise [`UNUSED`].
    places: Vec<u32>,
}

/// The triangles around what one target changes, as a mesh whose nodes are the classes, less those that it parts.
struct Patch {
    corners: Vec<u32>,
    /// A vertex for each node.
    nodes: Vec<u32>,
    /// For each attribute that was asked for, each node's offset.
    offsets: Vec<Vec<Vec3>>,
    /// Each vertex that has all its triangles here, with its node. They rise.
    inner: Vec<[u32; 2]>,
}

impl Surface {
    /// Vertices that agree on `names` are one class. With no names, each is its own.
    fn new(context: &mut Context, geometry: &Geometry, names: &[&str]) -> Result<Self> {
        let count = geometry.vertex_count();
        let views = try_collected(names.iter().map(|name| geometry.required(name)?.try_view()))?;
        let streams: Vec<_> = views.iter().map(AttributeView::stream).collect();
        let classes = if names.is_empty() { collected(0..count as u32)? } else { numbered(context, &streams)?.0 };
        let corners = geometry.corner_vertices()?;
        let corner_classes = collected(corners.iter().map(|&vertex| classes[vertex as usize]))?;
        let corners_of_class = Destinations::new(&corner_classes, count)?;
        Ok(Self { corners, classes, corners_of_class, places: repeated(UNUSED, count)? })
    }

    /// The corners of the triangles that have a vertex of one of these classes.
    fn around(&self, classes: &[u32]) -> Result<Vec<u32>> {
        let slots = classes.iter().flat_map(|&class| self.corners_of_class.of(class));
        let triangles = distinct(slots.map(|slot| slot / 3))?;
        let corners = self.corners.as_chunks::<3>().0;
        collected(triangles.iter().map(|&triangle| corners[triangle as usize])).map(Vec::into_flattened)
    }

    fn patch(&mut self, context: &mut Context, geometry: &Geometry, target: usize, names: &[&str]) -> Result<Patch> {
        let changes = try_collected(names.iter().map(|name| geometry.target_offsets(target, name)))?;
        let class_of = |&vertex: &u32| self.classes[vertex as usize];
        let changed = distinct(changes.iter().flatten().map(|change| class_of(&change.0)))?;
        let affected = distinct(self.around(&changed)?.iter().map(class_of))?;
        let mut corners = self.around(&affected)?;
        let vertices = distinct(corners.iter().copied())?;
        let classes = collected(vertices.iter().map(class_of))?;

        (0..).zip(&vertices).for_each(|(place, &vertex)| self.places[vertex as usize] = place);
        let offsets = try_collected(changes.iter().map(|changes| {
            let mut offsets = repeated(Vec3::ZERO, vertices.len())?;
            for &(vertex, offset) in changes.iter().filter(|change| self.places[change.0 as usize] != UNUSED) {
                offsets[self.places[vertex as usize] as usize] = offset;
            }
            Ok(offsets)
        }))?;
        let mut streams = try_collected(offsets.iter().map(|offsets| stream_of(offsets)))?;
        streams.push(Stream::packed(&classes, 1)?);
        let (node_of, node_count) = numbered(context, &streams)?;
        corners.iter_mut().for_each(|vertex| *vertex = node_of[self.places[*vertex as usize] as usize]);
        vertices.iter().for_each(|&vertex| self.places[vertex as usize] = UNUSED);

        let mut places = repeated(0, node_count)?;
        node_of.iter().enumerate().for_each(|(place, &node)| places[node as usize] = place);
        let inner = (0..vertices.len()).filter(|&place| affected.binary_search(&classes[place]).is_ok());
        Ok(Patch {
            corners,
            nodes: collected(places.iter().map(|&place| vertices[place]))?,
            offsets: try_collected(offsets.iter().map(|all| collected(places.iter().map(|&place| all[place]))))?,
            inner: collected(inner.map(|place| [vertices[place], node_of[place]]))?,
        })
    }
}

impl Patch {
    /// Each node's `name`, which was the `nth` asked for, at rest and with the target at full weight.
    fn rest_and_moved(&self, geometry: &Geometry, name: &str, nth: usize) -> Result<[Vec<Vec3>; 2]> {
        let view = geometry.required(name)?.try_view()?;
        let rest = collected(self.nodes.iter().map(|&vertex| view.stream().vec3(vertex as usize)))?;
        let moved = collected(rest.iter().zip(&self.offsets[nth]).map(|(rest, offset)| rest + offset))?;
        Ok([rest, moved])
    }
}

/// Each number once, rising.
fn distinct(numbers: impl Iterator<Item = u32>) -> Result<Vec<u32>> {
    let mut numbers = collected(numbers)?;
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}
