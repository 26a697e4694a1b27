//! The vertices that simplifying must leave alone: where meshes meet, and shells that have no triangle to spare.

use std::sync::Arc;

use glam::{DMat4, Vec3};

use crate::animation::Skeleton;
use crate::buffer::arrays::{collected, push, repeated, try_collected};
use crate::geometry::alike::{firsts, numbered};
use crate::geometry::sides::{distinct_edges, shells};
use crate::geometry::{Geometry, POSITION};
use crate::model::Model;
use crate::model::open_edges::{MOST_SEARCHED, OpenEdges};
use crate::model::pose::{morphed, skinned};
use crate::optimize::SMALL_SHELL;
use crate::{Context, Result};

/// How a part stands in its model.
pub(super) struct Anchors {
    /// For each vertex, whether it must stay.
    pub locked: Vec<bool>,
    /// No more than about so many must stay.
    pub fixed_triangles: usize,
    pub placements: usize,
    /// The most that a placement or a clip stretches it.
    pub scale: f64,
}

/// A part's distinct positions.
struct Outline {
    point_of: Vec<u32>,
    positions: Vec<Vec3>,
    open_edges: Vec<[u32; 2]>,
    is_locked: Vec<bool>,
    shell_count: usize,
}

impl Outline {
    fn of(context: &mut Context, geometry: &Geometry) -> Result<Self> {
        let view = geometry.required(POSITION)?.try_view()?;
        let (point_of, count) = numbered(context, &[view.stream()])?;
        let positions = collected(firsts(&point_of, count)?.iter().map(|&vertex| view.stream().vec3(vertex as usize)))?;
        let triangles =
            collected(geometry.triangles().map(|triangle| triangle.map(|vertex| point_of[vertex as usize])))?;
        let shell_of = shells(triangles.iter().copied(), count)?;
        let mut sizes = repeated(0, count)?;
        triangles.iter().for_each(|triangle| sizes[shell_of[triangle[0] as usize] as usize] += 1);
        let open_edges = distinct_edges(&triangles, &collected(0..count as u32)?, |sides| sides.len() == 1)?;
        Ok(Self {
            point_of,
            positions,
            open_edges,
            is_locked: collected(shell_of.iter().map(|&shell| sizes[shell as usize] <= SMALL_SHELL))?,
            shell_count: sizes.iter().filter(|&&size| size > 0).count(),
        })
    }

    fn lock_open_edges(&mut self) {
        self.open_edges.as_flattened().iter().for_each(|&point| self.is_locked[point as usize] = true);
    }
}

struct Placement<'a> {
    part: usize,
    world: DMat4,
    morph_weights: &'a [f32],
    skeleton: Option<&'a Skeleton>,
}

impl Placement<'_> {
    /// Where the file's morph weights put the part's points, if they move. With each node's matrix, the joints do too.
    fn moved_points(&self, model: &Model, outline: &Outline, worlds: Option<&[DMat4]>) -> Result<Option<Vec<Vec3>>> {
        let rest = &model.parts[self.part].geometry;
        let mut shown = morphed(rest, self.morph_weights)?;
        // With an index, skinning keeps the vertices in order.
        if let Some((skeleton, worlds)) = self.skeleton.zip(worlds).filter(|_| rest.index().is_some()) {
            let matrices = collected(skeleton.joints().iter().map(|joint| joint.skinning_matrix(worlds).as_mat4()))?;
            shown = skinned(&shown, &matrices)?.into();
        }
        if Arc::ptr_eq(rest, &shown) {
            return Ok(None);
        }
        let view = shown.required(POSITION)?.try_view()?;
        let vertices = firsts(&outline.point_of, outline.positions.len())?;
        collected(vertices.iter().map(|&vertex| view.stream().vec3(vertex as usize))).map(Some)
    }
}

/// One for each part.
pub(super) fn anchors(context: &mut Context, model: &Model) -> Result<Vec<Anchors>> {
    let worlds = model.worlds()?;
    let mut placed = Vec::new();
    let scales = model.largest_scales()?.into_iter();
    let mut anchors =
        collected(scales.map(|scale| Anchors { locked: Vec::new(), fixed_triangles: 0, placements: 0, scale }))?;
    for (node, &world) in model.nodes.iter().zip(&worlds) {
        for &part in node.parts.iter().filter(|&&part| model.parts[part].geometry.triangle_count() > 0) {
            anchors[part].placements += 1;
            let skeleton = node.skeleton_of(&model.parts[part]).map(|skeleton| &model.skeletons[skeleton]);
            let world = if skeleton.is_some() { DMat4::IDENTITY } else { world };
            push(&mut placed, Placement { part, world, morph_weights: &node.morph_weights, skeleton })?;
        }
    }
    let outlines = model.parts.iter().map(|part| Outline::of(context, &part.geometry));
    let mut outlines = try_collected(outlines)?;
    // Skinned meshes meet each other as they were bound, and the rest as the file's joints put them.
    lock_contacts(context, model, &mut outlines, &placed, None)?;
    if placed.len() > 1 && placed.iter().any(|placement| placement.skeleton.is_some()) {
        lock_contacts(context, model, &mut outlines, &placed, Some(&worlds))?;
    }
    for (anchors, mut outline) in anchors.iter_mut().zip(outlines) {
        // Nothing tells what the meshes of other scenes and of coarser levels meet.
        if anchors.placements == 0 {
            outline.lock_open_edges();
        }
        anchors.locked = collected(outline.point_of.iter().map(|&point| outline.is_locked[point as usize]))?;
        anchors.fixed_triangles =
            2 * (SMALL_SHELL * outline.shell_count + outline.is_locked.iter().filter(|&&is| is).count());
    }
    Ok(anchors)
}

/// Locks each vertex that touches an open edge, and that edge's ends.
fn lock_contacts(
    context: &mut Context,
    model: &Model,
    outlines: &mut [Outline],
    placed: &[Placement<'_>],
    joints: Option<&[DMat4]>,
) -> Result<()> {
    let Some(touched) = touched_edges(context, model, outlines, placed, joints)? else {
        outlines.iter_mut().for_each(Outline::lock_open_edges);
        return Ok(());
    };
    let mut touched = touched.into_iter();
    for &Placement { part, .. } in placed {
        let Outline { open_edges, is_locked, .. } = &mut outlines[part];
        for (ends, _) in open_edges.iter().zip(&mut touched).filter(|entry| entry.1) {
            ends.iter().for_each(|&point| is_locked[point as usize] = true);
        }
    }
    Ok(())
}

/// Whether a vertex touches each open edge of each placement, or `None` if there are too many to tell. It locks those
/// vertices.
fn touched_edges(
    context: &mut Context,
    model: &Model,
    outlines: &mut [Outline],
    placed: &[Placement<'_>],
    joints: Option<&[DMat4]>,
) -> Result<Option<Vec<bool>>> {
    let count = |of: fn(&Outline) -> usize| placed.iter().map(|placement| of(&outlines[placement.part])).sum::<usize>();
    let edge_count = count(|outline| outline.open_edges.len());
    if edge_count == 0 || edge_count.max(count(|outline| outline.positions.len())) > MOST_SEARCHED {
        return Ok(None);
    }
    let moved = try_collected(placed.iter().map(|it| it.moved_points(model, &outlines[it.part], joints)))?;
    let placements = (0..).zip(placed).zip(&moved);
    let ends = placements.clone().flat_map(|((number, placement), moved)| {
        let Outline { open_edges, positions, .. } = &outlines[placement.part];
        let positions = moved.as_ref().unwrap_or(positions);
        let in_world = move |point: u32| placement.world.transform_point3(positions[point as usize].as_dvec3());
        open_edges.iter().map(move |ends| (number, ends.map(in_world)))
    });
    let mut edges = OpenEdges::new(context, ends, f64::INFINITY)?;
    let mut is_touched = repeated(false, edges.firsts.len())?;
    for ((number, placement), moved) in placements {
        let Outline { positions, is_locked, .. } = &mut outlines[placement.part];
        for (position, is_locked) in moved.as_ref().unwrap_or(positions).iter().zip(is_locked) {
            let in_world = placement.world.transform_point3(position.as_dvec3());
            let Some(found) = edges.touching(in_world, number, true)? else { return Ok(None) };
            for edge in found {
                is_touched[edge] = true;
                *is_locked = true;
            }
        }
    }
    collected(edges.numbers.iter().map(|&edge| is_touched[edge as usize])).map(Some)
}
