//! One pass over a mesh's triangles.
//!
//! Adding waits on its own stores, and staging and finishing wait on memory. They take short turns, so that the
//! processor overlaps them.

use super::plan::Plan;
use super::{BLOCK, PAGE, Summation};
use crate::Result;
use crate::context::Workspace;
use crate::simd::{Lanes, prefetch, with_lanes};

/// The corners that are added in one turn. A closed mesh has this many for each page of vertices.
const TURN: usize = PAGE * 6;

/// Records that take more room than this are prefetched, a turn before their use.
const CACHED_BYTES: usize = 1 << 20;

/// They are also prefetched this many pages before they are staged or finished.
const PAGES_AHEAD: usize = 6;

pub(super) fn sweep<S: Summation>(mut workspace: Workspace<'_>, plan: Plan<'_>, summation: S) -> Result<()> {
    let pages = workspace.scratch.take::<S::Record>(plan.capacity * PAGE)?.as_chunks_mut().0;
    with_lanes!(workspace.tier, L => take_turns::<L, S>(plan, summation, pages));
    Ok(())
}

#[inline(always)]
fn take_turns<L: Lanes, S: Summation>(plan: Plan<'_>, summation: S, pages: &mut [[S::Record; PAGE]]) {
    let (page_count, corner_count) = (plan.mesh.vertex_count().div_ceil(PAGE), plan.mesh.corner_count());
    let (mut added, mut staged, mut finished, mut buffer) = (0, 0, 0, [0; 2 * TURN]);
    let lookahead = if size_of_val(pages) > CACHED_BYTES { TURN } else { 0 };
    while finished < page_count {
        let window = |later: usize| match plan.windows.get(added / (BLOCK * 3) + later) {
            Some(&[start, end]) if added < corner_count => (start as usize, end as usize),
            _ => (page_count, page_count),
        };
        let ((may_finish, must_stage), (_, may_stage)) = (window(0), window(1));
        if staged >= must_stage && added < corner_count {
            let end = corner_count.min(added + TURN);
            plan.mesh.prefetch_after(added..added + TURN);
            let slots = plan.mesh.vertices_at(added..corner_count.min(end + lookahead), &mut buffer);
            // SAFETY: a plan's corners name only its pages.
            unsafe { add::<L, S>(pages.as_flattened_mut(), slots, end - added, plan.mask) };
            added = end;
        }
        if finished < may_finish.min(staged) {
            let (first, place) = plan.placement(1, finished);
            for (vector, records) in pages[place].chunks_exact(L::LANES).enumerate() {
                summation.finish::<L>(first + vector * L::LANES, records);
            }
            finished += 1;
            if lookahead > 0 {
                prefetch_page(pages, plan.placement(1, (finished + PAGES_AHEAD).min(page_count - 1)).1);
            }
        }
        if staged < may_stage.min(finished + plan.capacity) {
            let (first, place) = plan.placement(0, staged);
            for (vector, records) in pages[place].chunks_exact_mut(L::LANES).enumerate() {
                summation.stage::<L>(first + vector * L::LANES, records);
            }
            staged += 1;
            if lookahead > 0 {
                prefetch_page(pages, plan.placement(0, (staged + PAGES_AHEAD).min(page_count - 1)).1);
            }
        }
    }
}

#[inline(always)]
fn prefetch_page<T>(pages: &[T], place: usize) {
    let start = pages.as_ptr().wrapping_add(place).cast::<[u8; 64]>();
    (0..size_of::<T>() / 64).for_each(|line| prefetch(start.wrapping_add(line)));
}

/// Adds the triangles of the first `count` slots. The records of any further slots are prefetched.
///
/// # Safety
/// Each slot `& mask` must be a record.
#[inline(always)]
unsafe fn add<L: Lanes, S: Summation>(records: &mut [S::Record], slots: &[u32], count: usize, mask: u32) {
    let start = records.as_mut_ptr();
    let record = |slot: u32| start.wrapping_add((slot & mask) as usize);
    let triangles = slots[..count].as_chunks::<3>().0;
    if slots.len() == count {
        for &[a, b, c] in triangles {
            // SAFETY: the caller vouches for the records.
            unsafe { S::add::<L>([record(a), record(b), record(c)]) };
        }
    } else {
        for (&[a, b, c], later) in triangles.iter().zip(slots[slots.len() - count..].as_chunks::<3>().0) {
            later.iter().for_each(|&slot| prefetch(record(slot)));
            // SAFETY: as above.
            unsafe { S::add::<L>([record(a), record(b), record(c)]) };
        }
    }
}
