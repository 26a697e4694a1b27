//! Sorting corners by their points, with a counting sort.
//!
//! Each job counts and later places a run of the triangles, with a cursor for each point in the range that the run
//! reaches. In between, jobs take ranges of the points, and turn the counts into places.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Corner, GRAIN, PADDING, Span};
use crate::Result;
use crate::context::{Jobs, Shared, Workspace, part_range};
use crate::kernel::mesh::vertex_span;
use crate::simd::with_lanes;

/// In a mesh in no order every run reaches every point, so more would cost more memory than they save time.
const MAX_RUNS: usize = 16;

/// Triangles are placed this many at a time.
const BLOCK: usize = 64;

/// One job's triangles.
#[derive(Default)]
struct Run {
    triangles: Range<usize>,
    points: Range<usize>,
    first_cursor: usize,
}

impl Run {
    /// Those of some points that it reaches, and where their cursors are.
    fn cursors(&self, points: &Range<usize>) -> (Range<usize>, Range<usize>) {
        let [start, end] = [points.start, points.end].map(|point| point.clamp(self.points.start, self.points.end));
        let cursor = |point: usize| self.first_cursor + point - self.points.start;
        (start..end, cursor(start)..cursor(end))
    }
}

/// Fills a span for each point, and returns the corners and the size of the largest fan. Each of `points` must have a
/// span.
pub(in crate::kernel) fn sort_corners<'a>(
    workspace: &mut Workspace<'a>,
    points: &[u32],
    spans: &mut [Span],
) -> Result<(&'a mut [Corner], usize)> {
    let jobs = workspace.jobs;
    let triangles = points.as_chunks::<3>().0;
    let runs = &mut <[Run; MAX_RUNS]>::default()[..jobs.parts(points.len(), GRAIN / 2).min(MAX_RUNS)];
    let cursor_count = plan_runs(workspace, triangles, spans.len(), runs);
    let corners = workspace.scratch.take::<Corner>(points.len() + PADDING)?;
    let cursors = Shared::new(workspace.step().scratch.take::<u32>(cursor_count)?);

    jobs.run(runs.len(), &|number| {
        let run = &runs[number];
        // SAFETY: each run has its own cursors.
        let counts = unsafe { cursors.part(run.cursors(&run.points).1) };
        counts.fill(0);
        let first = run.points.start;
        triangles[run.triangles.clone()].as_flattened().iter().for_each(|&point| counts[point as usize - first] += 1);
    });
    let largest = counts_to_places(jobs, runs, &cursors, spans);
    let sorted = Shared::new(corners);
    // SAFETY: each run has its own cursors, which go over places that were counted for it alone.
    jobs.run(runs.len(), &|number| unsafe {
        let run = &runs[number];
        place(run, triangles, cursors.part(run.cursors(&run.points).1), &sorted);
    });
    Ok((corners, largest))
}

/// Returns how many cursors they have in all.
fn plan_runs(workspace: &Workspace<'_>, triangles: &[[u32; 3]], point_count: usize, runs: &mut [Run]) -> usize {
    let Workspace { tier, jobs, .. } = *workspace;
    let count = runs.len();
    let shared = Shared::new(runs);
    // Two runs save too little memory to be worth waking the workers to find what they reach.
    let is_narrowed = count > 2;
    (if is_narrowed { jobs } else { Jobs::Caller }).run(count, &|number| {
        let own = part_range(triangles.len(), count, number);
        let mut points = 0..point_count;
        if is_narrowed {
            let (least, greatest) = with_lanes!(tier, L => vertex_span(triangles[own.clone()].as_flattened()));
            points = least.min(greatest) as usize..greatest as usize + 1;
        }
        // SAFETY: each job has its own run.
        unsafe { shared.set(number, Run { triangles: own, points, first_cursor: 0 }) };
    });
    runs.iter_mut().fold(0, |first, run| {
        run.first_cursor = first;
        first + run.points.len()
    })
}

/// Fills the spans, points each cursor at its run's first place in the fan, and returns the size of the largest fan.
fn counts_to_places(jobs: Jobs, runs: &[Run], cursors: &Shared<'_, u32>, spans: &mut [Span]) -> usize {
    let point_count = spans.len();
    let spans = Shared::new(spans);
    // Hands out the span and the cursor of each of a job's points, for one run after another.
    let each_cursor = |own: &Range<usize>, visit: fn(&mut [Span], &mut [u32])| {
        for (points, places) in runs.iter().map(|run| run.cursors(own)).filter(|(points, _)| !points.is_empty()) {
            // SAFETY: each job has its own points.
            unsafe { visit(spans.part(points), cursors.part(places)) };
        }
    };
    let totals = [const { AtomicUsize::new(0) }; MAX_RUNS];
    jobs.run(runs.len(), &|number| {
        let own = part_range(point_count, runs.len(), number);
        // SAFETY: as above.
        unsafe { spans.part(own.clone()) }.fill([0; 2]);
        each_cursor(&own, |spans, counts| spans.iter_mut().zip(counts).for_each(|(span, count)| span[1] += *count));
        // SAFETY: as above.
        totals[number].store(unsafe { spans.part(own) }.iter().map(|span| span[1]).sum::<u32>() as usize, Relaxed);
    });
    let largest = AtomicUsize::new(0);
    jobs.run(runs.len(), &|number| {
        let own = part_range(point_count, runs.len(), number);
        let mut next = totals[..number].iter().map(|total| total.load(Relaxed) as u32).sum();
        let mut own_largest = 0;
        // SAFETY: as above.
        for span in unsafe { spans.part(own.clone()) } {
            let size = std::mem::replace(span, [next; 2])[1];
            next += size;
            own_largest = own_largest.max(size);
        }
        largest.fetch_max(own_largest as usize, Relaxed);
        each_cursor(&own, |spans, counts| {
            spans.iter_mut().zip(counts).for_each(|([_, end], count)| *end += std::mem::replace(count, *end));
        });
    });
    largest.into_inner()
}

/// # Safety
/// No other job may touch the places that the cursors go over.
unsafe fn place(run: &Run, triangles: &[[u32; 3]], cursors: &mut [u32], sorted: &Shared<'_, Corner>) {
    let first_point = run.points.start;
    let mut places = [[0; 3]; BLOCK];
    for (number, block) in triangles[run.triangles.clone()].chunks(BLOCK).enumerate() {
        // In one loop, each store's address would wait for a cursor, and the next cursor for that address.
        for (place, &point) in places.as_flattened_mut().iter_mut().zip(block.as_flattened()) {
            let cursor = &mut cursors[point as usize - first_point];
            *place = std::mem::replace(cursor, *cursor + 1);
        }
        for (triangle, places) in (run.triangles.start + number * BLOCK..).zip(&places[..block.len()]) {
            for (side, &place) in places.iter().enumerate() {
                // SAFETY: the caller vouches for the place.
                unsafe { sorted.set(place as usize, Corner((triangle << 2 | side) as u32)) };
            }
        }
    }
}
