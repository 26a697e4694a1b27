//! A part as its file's morph weights and joints hold it.

use std::sync::Arc;

use glam::{DMat4, Mat3, Mat4, Vec3};

use super::arrays::planar;
use super::influences::sets;
use super::part::as_list;
use crate::Result;
use crate::buffer::arrays::{collected, repeated};
use crate::buffer::{Attribute, Format, Indices, Stream};
use crate::error::ensure;
use crate::geometry::{Geometry, NORMAL, POSITION, TANGENT};

/// The geometry with these weights of its targets added in. The targets stay.
pub(crate) fn morphed(geometry: &Arc<Geometry>, weights: &[f32]) -> Result<Arc<Geometry>> {
    let weighted = || geometry.morph_targets().iter().zip(weights).filter(|(_, weight)| weight.abs() > 0.0);
    if weighted().next().is_none() {
        return Ok(geometry.clone());
    }
    let mut morphed = geometry.try_clone()?;
    for (name, base) in geometry.attributes().iter() {
        let changes = weighted().filter_map(|(target, &weight)| Some((target.attributes.get(name)?, weight)));
        if base.is_instanced() || changes.clone().next().is_none() {
            continue;
        }
        let rest = base.view();
        let rest = rest.stream();
        let mut sum = Attribute::zeroed(base.len(), base.components(), Format::F32)?;
        sum.edit(|mut sum| {
            sum.copy_from(rest)?;
            for (change, weight) in changes {
                let mut add = |vertex: usize, values: Stream<'_>, place: usize| {
                    for axis in 0..values.components().min(rest.components()) {
                        let from = if geometry.morph_relative() { 0.0 } else { rest.get(vertex, axis) };
                        let moved = sum.as_stream().get(vertex, axis) + weight * (values.get(place, axis) - from);
                        sum.set(vertex, axis, moved);
                    }
                };
                if geometry.morph_relative() {
                    change.for_each_nonzero(|vertex, values, place| {
                        add(vertex as usize, values, place);
                        Ok(())
                    })?;
                } else {
                    let values = change.try_view()?;
                    (0..change.len()).for_each(|vertex| add(vertex, values.stream(), vertex));
                }
            }
            if [NORMAL, TANGENT].contains(&name) && rest.components() >= 3 {
                for vertex in 0..sum.len() {
                    let unit = sum.as_stream().vec3(vertex).normalize_or_zero();
                    (0..3).for_each(|axis| sum.set(vertex, axis, unit[axis]));
                }
            }
            Ok(())
        })?;
        morphed.set_attribute(name, sum);
    }
    morphed.set_annotated_bounds(None);
    Ok(morphed.into())
}

/// A copy of a geometry that has joints and weights, posed by each joint's matrix. The triangles that are mirrored are
/// turned over, so that the outside stays outside.
pub(crate) fn skinned(geometry: &Arc<Geometry>, matrices: &[Mat4]) -> Result<Geometry> {
    let blends = blends(geometry, matrices)?;
    let is_mirrored = |vertex: u32| blends[vertex as usize].linear.determinant() < 0.0;
    let has_mirror = geometry.triangle_count() > 0 && (0..blends.len() as u32).any(is_mirrored);
    let mut posed = if has_mirror { as_list(geometry)?.try_clone()? } else { geometry.try_clone()? };
    for name in [POSITION, NORMAL, TANGENT] {
        if let Ok(rest) = geometry.required(name) {
            posed.set_attribute(name, moved(name, rest, &blends)?);
        }
    }
    for mut target in posed.take_morph_targets() {
        for (name, values) in
            target.attributes.iter_mut().filter(|entry| [POSITION, NORMAL, TANGENT].contains(&entry.0))
        {
            *values =
                if geometry.morph_relative() { turned(name, values, &blends)? } else { moved(name, values, &blends)? };
        }
        posed.add_morph_target(target)?;
    }
    posed.set_annotated_bounds(None);
    if has_mirror {
        let mut corners = posed.stream_vertices()?;
        // As in a scene, a triangle goes by its first vertex.
        let is_turned = |triangle: &&mut [u32; 3]| is_mirrored(triangle[0]);
        corners.as_chunks_mut::<3>().0.iter_mut().filter(is_turned).for_each(|triangle| triangle.swap(1, 2));
        match posed.index() {
            Some(_) => posed.set_index(Indices::narrowest(corners)),
            None => posed = posed.gather(&corners)?,
        }
    }
    Ok(posed)
}

/// One vertex's joints, weighted.
#[derive(Clone, Copy)]
struct Blend {
    linear: Mat3,
    translation: Vec3,
}

impl Blend {
    /// The inverse transpose, at the scale of the matrix's own columns, which a flattened joint also has.
    fn for_normals(&self) -> Mat3 {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = self.linear;
        Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * self.linear.determinant().signum()
    }
}

/// Only the proportions of weights count. A vertex with none follows its first joint, or joint 0 if that is no joint.
fn blends(geometry: &Geometry, matrices: &[Mat4]) -> Result<Vec<Blend>> {
    let views: Vec<_> = sets(geometry).map(|set| set.map(Attribute::view)).collect();
    let streams: Vec<_> = views.iter().map(|[joints, weights]| [joints.stream(), weights.stream()]).collect();
    let matrix_of = |joint: f32| matrices.get(joint.round() as usize).filter(|_| joint > -0.5);
    let mut blends = repeated(Blend { linear: Mat3::IDENTITY, translation: Vec3::ZERO }, geometry.vertex_count())?;
    for (vertex, blend) in blends.iter_mut().enumerate() {
        let influences = streams
            .iter()
            .flat_map(|[joints, weights]| joints.item::<4>(vertex).into_iter().zip(weights.item::<4>(vertex)));
        let mut sum = DMat4::ZERO;
        let mut total = 0.0;
        for (joint, weight) in influences.filter(|influence| influence.1 != 0.0) {
            let matrix = matrix_of(joint);
            ensure!(
                matrix.is_some(),
                IndexRange,
                "vertex {vertex} follows joint {joint}, but there are {}",
                matrices.len()
            );
            sum += matrix.unwrap_or(&Mat4::ZERO).as_dmat4() * f64::from(weight);
            total += f64::from(weight);
        }
        let first = || matrix_of(streams.first()?[0].get(vertex, 0)).or(matrices.first());
        let matrix = if total > 0.0 { (sum / total).as_mat4() } else { first().copied().unwrap_or_default() };
        *blend = Blend { linear: Mat3::from_mat4(matrix), translation: matrix.w_axis.truncate() };
    }
    Ok(blends)
}

fn moved(name: &str, attribute: &Attribute, blends: &[Blend]) -> Result<Attribute> {
    let view = attribute.try_view()?;
    let rest = view.stream();
    let vertices = blends.iter().enumerate();
    let tangent = |vertex, blend: &Blend| (blend.linear * rest.vec3(vertex)).normalize_or_zero();
    match name {
        POSITION => planar(vertices.map(|(at, blend)| (blend.linear * rest.vec3(at) + blend.translation).to_array())),
        NORMAL => {
            planar(vertices.map(|(at, blend)| (blend.for_normals() * rest.vec3(at)).normalize_or_zero().to_array()))
        }
        _ if rest.components() < 4 => planar(vertices.map(|(at, blend)| tangent(at, blend).to_array())),
        _ => planar(vertices.map(|(at, blend)| {
            tangent(at, blend).extend(rest.get(at, 3) * blend.linear.determinant().signum()).to_array()
        })),
    }
}

/// A target's offsets only turn, and stay as sparse as they are.
fn turned(name: &str, offsets: &Attribute, blends: &[Blend]) -> Result<Attribute> {
    let sparse = offsets.as_sparse();
    let view = sparse.map_or(offsets, |sparse| sparse.1).view();
    let values = planar((0..view.stream().len()).map(|place| {
        let blend = &blends[sparse.map_or(place, |sparse| sparse.0[place] as usize)];
        let matrix = if name == NORMAL { blend.for_normals() } else { blend.linear };
        let offset = view.stream().vec3(place);
        match name {
            POSITION => (matrix * offset).to_array(),
            _ => ((matrix * offset).normalize_or_zero() * offset.length()).to_array(),
        }
    }))?;
    match sparse {
        Some((items, _)) => Attribute::sparse(offsets.len(), collected(items.iter().copied())?, values),
        None => Ok(values),
    }
}
