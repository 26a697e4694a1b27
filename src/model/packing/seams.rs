//! Keeping together the vertices at which parts meet.

use glam::{DMat4, DVec3};

use super::grid::{Grid, exponent_within, first_equals};
use super::reach::largest_scale;
use crate::buffer::arrays::{collected, extend, push, repeated, try_collected};
use crate::geometry::sides::distinct_edges;
use crate::model::open_edges::{MOST_SEARCHED, OpenEdges};
use crate::model::part::Part;
use crate::{Context, Result};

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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Corner {
    placement: u32,
    vertex: u32,
}

/// A vertex, and the ends of an open edge that it lies within.
type Junction = [Corner; 3];

impl Corner {
    fn in_world(self, grids: &[Grid], placements: &[Placement]) -> DVec3 {
        let (part, world) = &placements[self.placement as usize];
        world.transform_point3(grids[*part].positions[self.vertex as usize].as_dvec3())
    }

    /// How rounding moves it, in the world.
    fn shift(self, grids: &[Grid], placements: &[Placement]) -> DVec3 {
        let (part, world) = &placements[self.placement as usize];
        let grid = &grids[*part];
        world.transform_vector3((grid.rounded(self.vertex) - grid.positions[self.vertex as usize]).as_dvec3())
    }
}

/// Changes the grids so that no gap opens. Vertices that share a space take one step: the finest of theirs, or else the
/// coarsest. Those that still part are rounded too finely to matter.
pub(super) fn close(
    context: &mut Context,
    parts: &[Part],
    grids: &mut [Grid],
    placements: &[Placement],
    takes_finest: bool,
) -> Result<()> {
    let rims = try_collected(parts.iter().zip(&*grids).map(|(part, grid)| {
        distinct_edges(&collected(part.geometry.triangles())?, &grid.points, |sides| sides.len() == 1)
    }))?;
    let junctions = junctions(context, parts, &rims, grids, placements)?;
    if junctions.is_none() {
        refine_rims(&rims, grids, placements)?;
    }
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
        for corners in
            pairs.iter().map(|pair| &pair[..]).chain(junctions.iter().flatten().map(|junction| &junction[..]))
        {
            if round == ROUNDS || opening(grids, placements, corners) > GAP {
                is_closed = false;
                for &corner in corners {
                    let (part, world) = place(corner);
                    grids[*part].refine(corner.vertex, closing_exponent(world));
                }
            }
        }
        if is_closed {
            break;
        }
    }
    Ok(())
}

/// How far rounding parts a pair of vertices, or a junction.
fn opening(grids: &[Grid], placements: &[Placement], corners: &[Corner]) -> f64 {
    let shift = |at: usize| corners[at].shift(grids, placements);
    let Ok(junction) = <Junction>::try_from(corners) else { return shift(0).distance(shift(1)) };
    let [point, from, to] = junction.map(|corner| corner.in_world(grids, placements));
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    // Sliding along the edge opens nothing.
    (shift(0) - shift(1).lerp(shift(2), share)).reject_from(to - from).length()
}

/// A step that is too fine to open a gap.
fn closing_exponent(world: &DMat4) -> i16 {
    exponent_within(GAP / 2.0 / largest_scale(world))
}

fn refine_rims(rims: &[Vec<[u32; 2]>], grids: &mut [Grid], placements: &[Placement]) -> Result<()> {
    let mut exponents = repeated(i16::MAX, grids.len())?;
    placements.iter().for_each(|(part, world)| exponents[*part] = closing_exponent(world).min(exponents[*part]));
    for ((rim, grid), exponent) in rims.iter().zip(grids).zip(exponents) {
        rim.as_flattened().iter().for_each(|&vertex| grid.refine(vertex, exponent));
    }
    Ok(())
}

/// Where a vertex of a rim touches an open edge between its ends. `None` if there are too many to tell.
fn junctions(
    context: &mut Context,
    parts: &[Part],
    rims: &[Vec<[u32; 2]>],
    grids: &[Grid],
    placements: &[Placement],
) -> Result<Option<Vec<Junction>>> {
    // Closing the junctions that were within one mesh would add a quarter to a CAD model's bytes.
    let was_several = |part: usize| parts[part].is_merged || parts[part].geometry.groups().len() > 1;
    if matches!(placements, [(only, _)] if !was_several(*only)) {
        return Ok(Some(Vec::new()));
    }
    let count = placements.iter().fold(0_usize, |sum, placement| sum.saturating_add(rims[placement.0].len()));
    if count == 0 || count > MOST_SEARCHED {
        return Ok(None);
    }
    let edges = collected((0..).zip(placements).flat_map(|(placement, &(part, _))| {
        rims[part].iter().map(move |ends| ends.map(|vertex| Corner { placement, vertex }))
    }))?;
    let in_world = |corner: Corner| corner.in_world(grids, placements);
    let mut search = OpenEdges::new(context, edges.iter().map(|ends| (ends[0].placement, ends.map(in_world))), NEAR)?;
    let distinct = collected(search.firsts.iter().map(|&first| edges[first as usize]))?;
    // Each vertex of a rim starts one of its edges, and copies at one place are kept together as pairs.
    let mut starts = collected(distinct.iter().map(|&[Corner { placement, vertex }, _]| Corner {
        placement,
        vertex: grids[placements[placement as usize].0].points[vertex as usize],
    }))?;
    starts.sort_unstable();
    starts.dedup();
    let mut junctions = Vec::new();
    for corner in starts {
        let point = in_world(corner);
        let with_own = was_several(placements[corner.placement as usize].0);
        let Some(found) = search.touching(point, corner.placement, with_own)? else { return Ok(None) };
        for [from, to] in found.map(|edge| distinct[edge]) {
            let along = in_world(to) - in_world(from);
            if (NEAR..along.length() - NEAR).contains(&(point - in_world(from)).dot(along.normalize())) {
                push(&mut junctions, [corner, from, to])?;
            }
        }
    }
    Ok(Some(junctions))
}

/// Each vertex that lies where one of another placement does, after the first that lies there.
fn meetings(grids: &[Grid], placements: &[Placement]) -> Result<Vec<[Corner; 2]>> {
    let mut pairs = Vec::new();
    if placements.len() < 2 {
        return Ok(pairs);
    }
    let corners = corners(grids, placements)?;
    let in_world = |corner: &Corner| corner.in_world(grids, placements);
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
