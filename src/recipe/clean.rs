//! What a geometry loses or has repaired as it is cooked.

use glam::Vec3;

use crate::buffer::arrays::{collected, reserve};
use crate::buffer::{Attribute, Format, Indices};
use crate::geometry::{Geometry, NORMAL, POSITION};
use crate::kernel::{self, NormalOptions, NormalWeight};
use crate::math::BoundingBox;
use crate::model::influences;
use crate::{Context, Result};

/// The box around the positions that are finite.
pub(super) fn finite_bounds(geometry: &Geometry) -> Result<BoundingBox> {
    let (bounds, view) = (geometry.bounding_box()?, geometry.required(POSITION)?.view());
    if bounds.min.is_finite() && bounds.max.is_finite() {
        return Ok(bounds);
    }
    let finite = (0..geometry.vertex_count()).map(|vertex| view.stream().vec3(vertex)).filter(|at| at.is_finite());
    let (min, max) = finite.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    Ok(BoundingBox { min, max })
}

/// Removes the triangles of a list that have no area in any pose, and returns how many there were.
pub(super) fn drop_triangles_without_area(geometry: &mut Geometry) -> Result<usize> {
    let (len, mut groups) = (geometry.triangle_count() * 3, collected(geometry.groups().iter().copied())?);
    let mut cuts = Vec::new();
    reserve(&mut cuts, 2 * groups.len())?;
    for group in &mut groups {
        let (start, triangles) = geometry.triangle_run(group.start / 3 * 3, group.count);
        (group.start, group.count) = (start, triangles * 3);
        cuts.extend([[start; 2], [start + triangles * 3; 2]]);
    }
    cuts.sort_unstable();
    let mut index = match geometry.index() {
        Some(index) => collected(index.as_slice().iter().take(len))?,
        None => collected(0..len as u32)?,
    };
    retain_triangles_with_area(geometry, &mut index, &mut cuts)?;
    let dropped = (len - index.len()) / 3;
    if index.len() == geometry.stream_len() {
        return Ok(0);
    } else if index.is_empty() {
        *geometry = geometry.gather(&[])?;
    }
    geometry.set_index(Indices::from(index));
    geometry.clear_groups();
    let moved = |slot: usize| cuts[cuts.partition_point(|cut| cut[0] < slot)][1];
    for group in groups {
        geometry.add_group(moved(group.start), moved(group.start + group.count) - moved(group.start), group.material);
    }
    Ok(dropped)
}

/// Does the same to a list over the geometry's vertices. The second of each of `cuts` is a slot of it, and follows.
pub(super) fn retain_triangles_with_area(
    geometry: &Geometry,
    index: &mut Vec<u32>,
    cuts: &mut [[usize; 2]],
) -> Result<()> {
    let view = geometry.required(POSITION)?.view();
    let targets = geometry.morph_targets().iter().filter_map(|target| target.attributes.get(POSITION));
    let movers: Vec<_> = targets.chain(influences::sets(geometry).flatten()).map(Attribute::view).collect();
    let positions = view.stream();
    let moves_apart = |[a, b, c]: [usize; 3]| {
        let differs = |values: crate::buffer::Stream<'_>| {
            let [a, b, c] = [a, b, c].map(|vertex| values.item::<4>(vertex));
            a != b || b != c
        };
        a != b && b != c && c != a && movers.iter().any(|view| differs(view.stream()))
    };
    let (mut kept, mut cuts) = (0, cuts.iter_mut().peekable());
    for slot in (0..index.len()).step_by(3) {
        while let Some(cut) = cuts.next_if(|cut| cut[1] <= slot) {
            cut[1] = kept;
        }
        let vertices = [0, 1, 2].map(|side| index[slot + side] as usize);
        let [a, b, c] = vertices.map(|vertex| positions.vec3(vertex).as_dvec3());
        let squared = (b - a).cross(c - a).length_squared();
        if squared.is_finite() && (squared > 0.0 || moves_apart(vertices)) {
            index.copy_within(slot..slot + 3, kept);
            kept += 3;
        }
    }
    cuts.for_each(|cut| cut[1] = kept);
    index.truncate(kept);
    Ok(())
}

/// Gives every normal unit length, and the surface's direction where it has none. Returns how many needed it.
pub(super) fn repair_normals(context: &mut Context, geometry: &mut Geometry) -> Result<usize> {
    let Some(normals) = geometry.required(NORMAL).ok().filter(|normals| normals.components() == 3) else {
        return Ok(0);
    };
    let (view, len) = (normals.view(), normals.len());
    // As much as glTF allows, which leaves room for 8-bit components.
    let is_unit = |normal: Vec3| (0.987..1.013).contains(&normal.length_squared());
    let count = (0..len).filter(|&vertex| !is_unit(view.stream().vec3(vertex))).count();
    if count == 0 {
        return Ok(0);
    } else if (0..len).all(|vertex| view.stream().vec3(vertex).try_normalize().is_none()) {
        drop(view);
        geometry.remove_attribute(NORMAL);
        return Ok(count);
    }
    let options = NormalOptions::default().join_by_position(true).weight(NormalWeight::Angle);
    let mut repaired = Attribute::zeroed(len, 3, Format::F32)?;
    repaired.edit(|mut output| {
        geometry.with_mesh(|mesh| kernel::vertex_normals(context, mesh, &options, output.reborrow()))?;
        for (vertex, own) in (0..len).map(|vertex| (vertex, view.stream().vec3(vertex))) {
            let unit = if is_unit(own) { Some(own) } else { own.try_normalize() };
            unit.into_iter().for_each(|unit| output.set_item(vertex, &unit.to_array()));
        }
        Ok(())
    })?;
    drop(view);
    geometry.set_attribute(NORMAL, repaired);
    Ok(count)
}

/// Rounds positions of f32 to multiples of a power of two.
pub(super) fn round_positions(geometry: &mut Geometry, step: f32) -> Result<()> {
    let positions = geometry.attribute_mut(POSITION).filter(|positions| positions.format() == Format::F32);
    for plane in positions.map(Attribute::planes_mut::<f32, 3>).transpose()?.into_iter().flatten() {
        let step = f64::from(step);
        plane.iter_mut().for_each(|value| *value = ((f64::from(*value) / step).round() * step) as f32);
    }
    Ok(())
}
