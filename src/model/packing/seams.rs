//! Keeping together the vertices at which parts meet.

use glam::{DMat4, DVec3};

use super::grid::{Grid, exponent_within, first_equals};
use super::reach::largest_scale;
use crate::Result;
use crate::buffer::arrays::{collected, extend, push, repeated};

/// How much farther apart rounding may leave two vertices that met, in metres.
const GAP: f64 = 4e-5;
/// Vertices meet when they are about this near, in metres.
const NEAR: f64 = 1.2e-4;
/// Copies of a part meet their neighbours alike, so beyond this many placed vertices only its first copies are compared.
const PLACED_VERTICES: usize = 4 << 20;
const LEAST_COPIES: usize = 4;
const ROUNDS: usize = 8;

/// A part, and the matrix from its space to the world.
pub(super) type Placement = (usize, DMat4);

#[derive(Clone, Copy)]
struct Corner {
    placement: u32,
    vertex: u32,
}

/// Changes the grids so that no gap opens. Vertices that share a space take one step: the finest of theirs, or else the
/// coarsest. Those that still part are rounded too finely to matter.
pub(super) fn close(grids: &mut [Grid], placements: &[Placement], takes_finest: bool) -> Result<()> {
    let pairs = meetings(grids, placements)?;
    let place = |corner: Corner| &placements[corner.placement as usize];
    // The first sweep brings each point's step to its first vertex, and the second takes it to the others.
    for pair in pairs.iter().chain(&pairs).filter(|pair| place(pair[0]).1 == place(pair[1]).1) {
        let [one, other] = pair.map(|corner| grids[place(corner).0].exponent(corner.vertex));
        let shared = if takes_finest { one.min(other) } else { one.max(other) };
        pair.iter().for_each(|&corner| grids[place(corner).0].set_exponent(corner.vertex, shared));
    }
    // A vertex that moves can part from a third, and so on. The last round ends that by refining them all.
    for round in 1..=ROUNDS {
        let mut is_closed = true;
        for pair in &pairs {
            let [one, other] = pair.map(|corner| {
                let (part, world) = place(corner);
                let shift = grids[*part].rounded(corner.vertex) - grids[*part].positions[corner.vertex as usize];
                world.transform_vector3(shift.as_dvec3())
            });
            if round == ROUNDS || one.distance(other) > GAP {
                is_closed = false;
                for &corner in pair {
                    let (part, world) = place(corner);
                    grids[*part].refine(corner.vertex, exponent_within(GAP / 2.0 / largest_scale(world)));
                }
            }
        }
        if is_closed {
            break;
        }
    }
    Ok(())
}

/// Each vertex that lies where one of another placement does, after the first that lies there.
fn meetings(grids: &[Grid], placements: &[Placement]) -> Result<Vec<[Corner; 2]>> {
    let mut pairs = Vec::new();
    if placements.len() < 2 {
        return Ok(pairs);
    }
    let corners = corners(grids, placements)?;
    let in_world = |corner: &Corner| {
        let (part, world) = &placements[corner.placement as usize];
        world.transform_point3(grids[*part].positions[corner.vertex as usize].as_dvec3())
    };
    let finite = corners.iter().map(in_world).filter(|point| point.is_finite());
    let [min, max] = finite.fold([DVec3::MAX, DVec3::MIN], |[min, max], point| [min.min(point), max.max(point)]);
    let size = (max - min).max_element();
    // Small enough to tell a tiny model's vertices apart, and larger than the error of a large one's transforms.
    let cell = NEAR.min(size / 65_536.0).max(size / 2e6);
    // Transforms can put two vertices on either side of a cell's wall, but hardly of both of these.
    let shares_one_space = placements.iter().all(|placement| placement.1 == placements[0].1);
    for shift in &[0.309, 0.809][..2 - usize::from(shares_one_space)] {
        let key = |corner| ((in_world(corner) - min) / cell + shift).as_uvec3().to_array();
        let firsts = first_equals(&collected(corners.iter().map(key))?)?;
        for (&corner, first) in corners.iter().zip(firsts) {
            let first = corners[first as usize];
            if first.placement != corner.placement {
                push(&mut pairs, [first, corner])?;
            }
        }
    }
    Ok(pairs)
}

/// One vertex for each position of each placement.
fn corners(grids: &[Grid], placements: &[Placement]) -> Result<Vec<Corner>> {
    let vertices: usize = grids.iter().map(|grid| grid.points.len()).sum();
    let placed = placements.iter().fold(0_usize, |sum, placement| sum.saturating_add(grids[placement.0].points.len()));
    let most_copies = match placed {
        ..=PLACED_VERTICES => usize::MAX,
        _ => LEAST_COPIES.max(PLACED_VERTICES / vertices),
    };
    let mut copies = repeated(0, grids.len())?;
    let mut corners = Vec::new();
    for (placement, &(part, _)) in (0..).zip(placements) {
        copies[part] += 1;
        if copies[part] <= most_copies {
            let own = (0..).zip(&grids[part].points).filter(|(vertex, point)| vertex == *point);
            extend(&mut corners, own.map(|(vertex, _)| Corner { placement, vertex }))?;
        }
    }
    Ok(corners)
}
