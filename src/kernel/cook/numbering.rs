//! Numbering a cooked mesh's vertices by first use.
//!
//! A point's fan tells its first corner. With a bit set for each of those, its number is the count of the bits before.

use std::sync::atomic::Ordering::Relaxed;

use super::sources::Vertex;
use crate::Result;
use crate::context::{Jobs, Shared, Workspace, as_atomic};
use crate::error::ensure;
use crate::kernel::fans::{Fans, GRAIN};
use crate::kernel::{Mesh, UNUSED};

/// Replaces the point at each corner with its number, and returns the vertex of each number.
///
/// `moves` lists, in order, the slots that have left their fans for one of `extra` further points.
pub(super) fn number_by_first_use<'a>(
    workspace: &mut Workspace<'a>,
    mesh: &Mesh<'_>,
    fans: Fans<'_>,
    moves: &[[u32; 2]],
    extra: usize,
    points: &mut [u32],
) -> Result<&'a [Vertex]> {
    let jobs = workspace.jobs;
    let point_count = fans.spans.len() + extra;
    ensure!(point_count < UNUSED as usize, Limit, "the mesh needs {point_count} vertices, which is too many");
    let vertices = workspace.scratch.take::<Vertex>(point_count)?;
    let mut step = workspace.step();
    // Each point's first slot, and later its number.
    let numbers = step.scratch.take::<u32>(point_count)?;
    // For 32 slots: which are the first of a point, and how many earlier slots are.
    let firsts = step.scratch.take::<[u32; 2]>(points.len().div_ceil(32))?;

    firsts.fill([0; 2]);
    let (of_fans, of_moves) = numbers.split_at_mut(fans.spans.len());
    for &[slot, other] in moves.iter().rev() {
        points[slot as usize] = fans.spans.len() as u32 + other;
        of_moves[other as usize] = slot;
    }
    of_moves.iter().for_each(|&slot| firsts[slot as usize / 32][0] |= 1 << (slot % 32));
    mark_first_corners(jobs, fans, points, of_fans, firsts);
    let mut count = 0;
    for [bits, before] in firsts.iter_mut() {
        *before = count;
        count += bits.count_ones();
    }

    let shared = Shared::new(vertices);
    jobs.run_slices(numbers, GRAIN / 4, &|start, numbers| {
        for (point, number) in (start as u32..).zip(numbers).filter(|entry| *entry.1 != UNUSED) {
            let slot = *number as usize;
            let [bits, before] = firsts[slot / 32];
            *number = before + (bits & !(!0 << (slot % 32))).count_ones();
            // SAFETY: each point has its own first slot, and so its own number.
            unsafe { shared.set(*number as usize, [point, mesh.vertex_at(slot) as u32]) };
        }
    });
    jobs.run_slices(points, GRAIN, &|_, points| points.iter_mut().for_each(|point| *point = numbers[*point as usize]));
    Ok(&vertices[..count as usize])
}

/// Finds the first slot that each fan still has, and sets its bit.
fn mark_first_corners(jobs: Jobs, fans: Fans<'_>, points: &[u32], slots: &mut [u32], firsts: &mut [[u32; 2]]) {
    let firsts = as_atomic(firsts);
    jobs.run_slices(slots, GRAIN / 4, &|start, slots| {
        for (point, first) in (start..).zip(slots.iter_mut()) {
            let mut own =
                fans.fan(point).iter().map(|corner| corner.slot()).filter(|&slot| points[slot] as usize == point);
            *first = own.next().map_or(UNUSED, |slot| slot as u32);
        }
        let is_alone = slots.len() == fans.spans.len();
        for &slot in slots.iter().filter(|&&slot| slot != UNUSED) {
            let bits = &firsts[slot as usize / 32][0];
            if is_alone {
                bits.store(bits.load(Relaxed) | 1 << (slot % 32), Relaxed);
            } else {
                bits.fetch_or(1 << (slot % 32), Relaxed);
            }
        }
    });
}
