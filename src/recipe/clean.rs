//! What a geometry loses or has repaired as it is cooked.

use crate::buffer::arrays::{collected, repeated, reserve, try_collected};
use crate::buffer::{Attribute, AttributeView, Format, Indices, Stream};
use crate::geometry::alike::numbered;
use crate::geometry::sides::for_each_edge;
use crate::geometry::tangents::is_unit;
use crate::geometry::{Geometry, NORMAL, POSITION};
use crate::kernel::{self, NormalOptions};
use crate::model::influences;
use crate::{Context, Result};

/// Removes the triangles of a list that have no area in any pose and close no gap, and returns how many there were.
/// `is_alone` says that no other surface can be a triangle's neighbour.
pub(super) fn drop_triangles_without_area(
    context: &mut Context,
    geometry: &mut Geometry,
    is_alone: bool,
) -> Result<usize> {
    let len = geometry.triangle_count() * 3;
    let mut groups = collected(geometry.groups().iter().copied())?;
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
    retain_triangles_with_area(context, geometry, &mut index, &mut cuts, is_alone)?;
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
    context: &mut Context,
    geometry: &Geometry,
    index: &mut Vec<u32>,
    cuts: &mut [[usize; 2]],
    is_alone: bool,
) -> Result<()> {
    let view = geometry.required(POSITION)?.try_view()?;
    let positions = view.stream();
    let triangles = index.as_chunks::<3>().0;
    if triangles.iter().all(|&triangle| (f64::MIN_POSITIVE..f64::INFINITY).contains(&squared_area(positions, triangle)))
    {
        return Ok(());
    }
    let (points, _) = numbered(context, &[positions])?;
    let mut shared_sides = repeated(0_u8, triangles.len())?;
    for_each_edge(triangles, &points, |sides| {
        sides.iter().for_each(|side| shared_sides[side.triangle()] += u8::from(sides.len() > 1));
        Ok(())
    })?;
    let movements = movements(context, geometry)?;
    let are_distinct = |[a, b, c]: [u32; 3]| a != b && b != c && c != a;
    let stays = |triangle: [u32; 3], shared_sides: u8| {
        let squared = squared_area(positions, triangle);
        // A sliver of three points on a line mends the crack where a vertex lies on its neighbour's edge.
        let closes_a_gap =
            shared_sides > u8::from(is_alone) && are_distinct(triangle.map(|vertex| points[vertex as usize]));
        let opens = || {
            let [a, b, c] = triangle.map(|vertex| (points[vertex as usize], movements[vertex as usize]));
            a != b && b != c && c != a && (a.1 != b.1 || b.1 != c.1)
        };
        squared.is_finite() && (squared > 0.0 || closes_a_gap || !movements.is_empty() && opens())
    };
    let mut kept = 0;
    let mut cuts = cuts.iter_mut().peekable();
    for (slot, shared_sides) in (0..).step_by(3).zip(shared_sides) {
        while let Some(cut) = cuts.next_if(|cut| cut[1] <= slot) {
            cut[1] = kept;
        }
        if stays([0, 1, 2].map(|side| index[slot + side]), shared_sides) {
            index.copy_within(slot..slot + 3, kept);
            kept += 3;
        }
    }
    cuts.for_each(|cut| cut[1] = kept);
    index.truncate(kept);
    Ok(())
}

/// Four times the square of a triangle's area.
fn squared_area(positions: Stream<'_>, triangle: [u32; 3]) -> f64 {
    let [a, b, c] = triangle.map(|vertex| positions.vec3(vertex as usize).as_dvec3());
    (b - a).cross(c - a).length_squared()
}

/// A number for each vertex, which those share that move alike in every pose. Empty if nothing moves.
fn movements(context: &mut Context, geometry: &Geometry) -> Result<Vec<u32>> {
    let mut signatures =
        repeated(0_u32, if geometry.morph_targets().is_empty() { 0 } else { geometry.vertex_count() })?;
    for target in 0..geometry.morph_targets().len() {
        for (vertex, offset) in geometry.target_offsets(target, POSITION)? {
            let mut hasher = crc32fast::Hasher::new_with_initial(signatures[vertex as usize] ^ target as u32);
            hasher.update(bytemuck::bytes_of(&offset.to_array().map(f32::to_le_bytes)));
            signatures[vertex as usize] = hasher.finalize();
        }
    }
    let views = try_collected(influences::sets(geometry).flatten().map(Attribute::try_view))?;
    let mut streams: Vec<_> = views.iter().map(AttributeView::stream).collect();
    if !signatures.is_empty() {
        streams.push(Stream::packed(&signatures, 1)?);
    }
    if streams.is_empty() { Ok(Vec::new()) } else { Ok(numbered(context, &streams)?.0) }
}

/// The triangles that had an area, and have two corners at one position after a weld.
pub(super) fn collapsed_triangles(before: &Geometry, after: &Geometry) -> Result<usize> {
    let old = before.required(POSITION)?.try_view()?;
    let new = after.required(POSITION)?.try_view()?;
    let has_collapsed = |&(was, is): &([u32; 3], [u32; 3])| {
        let [a, b, c] = is.map(|vertex| new.stream().vec3(vertex as usize));
        (a == b || b == c || c == a) && squared_area(old.stream(), was) > 0.0
    };
    Ok(before.triangles().zip(after.triangles()).filter(has_collapsed).count())
}

/// Gives every normal unit length, and the surface's direction where it has none. Returns how many needed it.
pub(super) fn repair_normals(context: &mut Context, geometry: &mut Geometry) -> Result<usize> {
    let Some(normals) = geometry.required(NORMAL).ok().filter(|normals| normals.components() == 3) else {
        return Ok(0);
    };
    let view = normals.view();
    let len = normals.len();
    let count = (0..len).filter(|&vertex| !is_unit(view.stream().vec3(vertex))).count();
    if count == 0 {
        return Ok(0);
    } else if (0..len).all(|vertex| view.stream().vec3(vertex).try_normalize().is_none()) {
        drop(view);
        geometry.remove_attribute(NORMAL);
        return Ok(count);
    }
    let options = NormalOptions::default().join_by_position(true);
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
