//! One pass over a mesh's triangles.
//!
//! Adding waits on its own stores, and staging and finishing wait on memory. They take short turns, so that the
//! processor overlaps them.

use std::ops::Range;

use super::plan::Plan;
use super::{BLOCK, PAGE, Summation};
use crate::buffer::IndexSlice;
use crate::error::ensure;
use crate::kernel::Mesh;
use crate::simd::{Aligned, Lanes, prefetch, scalar, with_lanes};
use crate::{Context, Result};

/// The triangles that are added in one turn. A closed mesh has this many for each page of vertices.
const TURN: usize = 2 * PAGE;

/// Records that take more room than this are prefetched, a turn before their use.
const CACHED_BYTES: usize = 1 << 20;

/// They are also prefetched this many pages before they are staged or finished.
const PAGES_AHEAD: usize = 3;

/// Where each corner's record is, in eights of bytes, which an instruction can scale for nothing.
type Offsets = Aligned<[[u32; 3]; TURN]>;

pub(super) fn sweep<S: Summation>(context: &mut Context, mesh: &Mesh<'_>, summation: S) -> Result<()> {
    let mut workspace = context.workspace();
    let plan = Plan::new(&mut workspace, mesh)?;
    let count = plan.capacity * PAGE;
    let most = u32::MAX as usize / (size_of::<S::Record>() / 8);
    ensure!(count <= most, Limit, "the triangles' order keeps {count} vertices in use at once; the limit is {most}");
    let pages = workspace.scratch.take::<S::Record>(count)?.as_chunks_mut().0;
    with_lanes!(workspace.tier, L => take_turns::<L, S>(plan, summation, pages));
    Ok(())
}

#[inline(always)]
fn take_turns<L: Lanes, S: Summation>(plan: Plan<'_>, summation: S, pages: &mut [[S::Record; PAGE]]) {
    let vertex_count = plan.mesh.vertex_count();
    let page_count = vertex_count.div_ceil(PAGE);
    let triangle_count = plan.mesh.triangle_count();
    let turn_from = |first: usize| first.min(triangle_count)..(first + TURN).min(triangle_count);
    let is_large = size_of_val(pages) > CACHED_BYTES;
    let mut current = &mut Aligned([[0; 3]; TURN]);
    let mut upcoming = &mut Aligned([[0; 3]; TURN]);
    find_records::<S>(plan, turn_from(0), upcoming);
    let [mut added, mut staged, mut finished] = [0; 3];
    while finished < page_count {
        let window = |later: usize| match plan.windows.get(added / BLOCK + later) {
            Some(window) if added < triangle_count => window.map(|page| page as usize),
            _ => [page_count; 2],
        };
        let [may_finish, must_stage] = window(0);
        let may_stage = window(1)[1];
        if staged >= must_stage && added < triangle_count {
            std::mem::swap(&mut current, &mut upcoming);
            find_records::<S>(plan, turn_from(added + TURN), upcoming);
            let count = turn_from(added).len();
            // SAFETY: a plan's corners name only its pages.
            unsafe { add::<L, S>(pages.as_mut_ptr().cast(), current, count, is_large.then_some(upcoming)) };
            added += count;
        }
        if finished < may_finish.min(staged) {
            let vectors = pages[plan.place(finished)].chunks_exact(L::LANES);
            for (first, records) in (finished * PAGE..vertex_count).step_by(L::LANES).zip(vectors) {
                summation.finish::<L>(first, records);
            }
            finished += 1;
            if is_large {
                prefetch_page(pages, plan.place(finished + PAGES_AHEAD));
            }
        }
        if staged < may_stage.min(finished + plan.capacity) {
            let vectors = pages[plan.place(staged)].chunks_exact_mut(L::LANES);
            for (first, records) in (staged * PAGE..vertex_count).step_by(L::LANES).zip(vectors) {
                summation.stage::<L>(first, records);
            }
            staged += 1;
            if is_large {
                prefetch_page(pages, plan.place(staged + PAGES_AHEAD));
            }
        }
    }
}

#[inline(always)]
fn prefetch_page<T>(pages: &[T], place: usize) {
    let start = pages.as_ptr().wrapping_add(place).cast::<[u8; 64]>();
    (0..size_of::<T>() / 64).for_each(|line| prefetch(start.wrapping_add(line)));
}

#[inline(always)]
fn find_records<S: Summation>(plan: Plan<'_>, triangles: Range<usize>, offsets: &mut Offsets) {
    let corners = 3 * triangles.start..3 * triangles.end;
    let offset = |vertex: u32| (vertex & plan.mask) * (size_of::<S::Record>() / 8) as u32;
    let offsets = offsets.0.as_flattened_mut().iter_mut();
    plan.mesh.prefetch_after(corners.start..corners.start + 3 * TURN);
    match plan.mesh.indices {
        Some(IndexSlice::U32(indices)) => offsets.zip(&indices[corners]).for_each(|(to, &index)| *to = offset(index)),
        Some(IndexSlice::U16(indices)) => {
            offsets.zip(&indices[corners]).for_each(|(to, &index)| *to = offset(index.into()))
        }
        None => offsets.zip(corners).for_each(|(to, corner)| *to = offset(corner as u32)),
    }
}

/// Adds the first `count` triangles, and prefetches the records of the `upcoming` ones.
///
/// Neighbours share vertices, and each would wait for the one before. So a whole turn is cut in four, and the parts
/// are added side by side.
///
/// # Safety
/// Their offsets must be those of records.
#[inline(always)]
unsafe fn add<L: Lanes, S: Summation>(
    records: *mut S::Record,
    offsets: &Offsets,
    count: usize,
    upcoming: Option<&Offsets>,
) {
    let corners = |offsets: &Offsets, triangle: usize| {
        let [a, b, c] = &offsets.0[triangle];
        // One load fetches two, since loads are what bounds the loop.
        // SAFETY: the two are side by side.
        let both = unsafe { std::ptr::from_ref(&offsets.0[triangle]).cast::<Unaligned>().read_volatile() }.0;
        let (a, b) = if cfg!(target_endian = "little") { (both as u32, (both >> 32) as u32) } else { (*a, *b) };
        [a, b, scalar(c)].map(|offset| records.wrapping_byte_add(8 * offset as usize))
    };
    if count < TURN {
        let mut spare = Aligned::<S::Record>(bytemuck::Zeroable::zeroed());
        for first in (0..count).step_by(2) {
            let second = if first + 1 < count { corners(offsets, first + 1) } else { [&raw mut spare.0; 3] };
            // SAFETY: the caller vouches for the records.
            unsafe { S::add::<L>([corners(offsets, first), second]) };
        }
        return;
    }
    for step in 0..TURN / 4 {
        if let Some(upcoming) = upcoming {
            upcoming.0[4 * step..][..4]
                .as_flattened()
                .iter()
                .for_each(|offset| prefetch(records.wrapping_byte_add(8 * scalar(offset) as usize)));
        }
        for first in [step, step + TURN / 4] {
            // SAFETY: as above.
            unsafe { S::add::<L>([corners(offsets, first), corners(offsets, first + TURN / 2)]) };
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned(u64);
