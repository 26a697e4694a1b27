//! Joining vertices that agree on every stream.
//!
//! The exact and the grid weld hash each vertex's key into an open table: `key` says what is compared, `table` probes,
//! and `parallel` shares that among jobs. The weld by distance searches cells of space instead.

mod distance;
mod key;
mod parallel;
mod remap;
mod table;

pub(crate) use remap::remapped_indices;
pub use remap::{remap_indices, remap_stream};

use super::mesh::check_indices;
use crate::buffer::{IndexSlice, Stream};
use crate::context::Workspace;
use crate::error::ensure;
use crate::{Context, Result};
use key::Key;
pub(super) use key::Rounding;
pub(super) use table::Expect;

/// In a remap, a vertex that the index does not use.
pub const UNUSED: u32 = u32::MAX;

/// When floats agree. Integers agree only when equal, -0 agrees with 0, and a NaN agrees only with a NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeldRule {
    /// When `trunc(value / tolerance + 0.5)` is the same, as in three.js. A tolerance of zero asks for equal values.
    #[default]
    Grid,
    /// When each stream's items are no further apart than its tolerance. A vertex joins the earliest kept vertex
    /// within reach, so chains do not creep. The first stream should be the position.
    Distance,
}

/// Options of [`weld`]. By default values must be equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct WeldOptions<'a> {
    rule: WeldRule,
    tolerance: f64,
    stream_tolerances: Option<&'a [f64]>,
    indices: Option<IndexSlice<'a>>,
}

impl<'a> WeldOptions<'a> {
    /// When two values count as one.
    pub fn rule(self, rule: WeldRule) -> Self {
        Self { rule, ..self }
    }

    /// The rule's tolerance for all streams, in each stream's own unit.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// A tolerance for each stream, in place of the common one.
    pub fn stream_tolerances(self, tolerances: &'a [f64]) -> Self {
        Self { stream_tolerances: Some(tolerances), ..self }
    }

    /// Numbers the vertices in order of first use by these indices. Those that are not used get [`UNUSED`].
    pub fn indices(self, indices: impl Into<IndexSlice<'a>>) -> Self {
        Self { indices: Some(indices.into()), ..self }
    }
}

/// Writes each vertex's number after the weld, in order of first appearance, and returns how many are left.
pub fn weld(
    context: &mut Context,
    streams: &[Stream<'_>],
    options: &WeldOptions<'_>,
    remap: &mut [u32],
) -> Result<usize> {
    weld_of(context, &mut streams.iter().copied().map(Ok), options, remap)
}

pub(crate) fn weld_of<'a>(
    context: &mut Context,
    streams: &mut dyn ExactSizeIterator<Item = Result<Stream<'a>>>,
    options: &WeldOptions<'_>,
    remap: &mut [u32],
) -> Result<usize> {
    let stream_count = streams.len();
    ensure!(stream_count > 0, Argument, "there are no streams; a weld needs at least one");
    let given = options.stream_tolerances.map_or(stream_count, <[f64]>::len);
    ensure!(given == stream_count, Mismatch, "there are {stream_count} streams but {given} tolerances");
    let mut workspace = context.workspace();
    let mut checked = workspace.scratch.list::<(Stream, f64)>()?;
    for (number, stream) in streams.enumerate() {
        let stream = stream?;
        let tolerance = options.stream_tolerances.map_or(options.tolerance, |each| each[number]);
        let valid = tolerance.is_finite() && tolerance >= 0.0;
        ensure!(valid, Argument, "the tolerance is {tolerance}; it must be finite and not negative");
        checked.push((stream, tolerance))?;
        let len = stream.len();
        let first_len = checked.as_mut_slice()[0].0.len();
        ensure!(len == first_len, Mismatch, "streams[{number}] has {len} items, but streams[0] has {first_len}");
    }
    let streams = checked.into_slice();
    let vertex_count = streams[0].0.len();
    ensure!(remap.len() >= vertex_count, Capacity, "remap has room for {} items; it needs {vertex_count}", remap.len());
    let remap = &mut remap[..vertex_count];
    if let Some(indices) = options.indices {
        check_indices(workspace.tier, indices, vertex_count)?;
    }

    if options.rule == WeldRule::Distance && streams.iter().any(|&(_, reach)| reach > 0.0) {
        return distance::weld(workspace, streams, options.indices, remap);
    }
    let rounded = streams.iter().map(|&(stream, tolerance)| (stream, Rounding::nearest(tolerance)));
    let Some(indices) = options.indices else { return number_equal_keys(workspace, rounded, Expect::Repeats, remap) };
    let classes = workspace.scratch.take(vertex_count)?;
    let numbers = workspace.scratch.take(vertex_count)?;
    number_equal_keys(workspace, rounded, Expect::Repeats, classes)?;
    Ok(number_by_first_use(indices, classes, numbers, remap))
}

/// Numbers the vertices so that those with equal keys share a number, and returns how many numbers there are.
pub(super) fn number_equal_keys<'a>(
    mut workspace: Workspace<'_>,
    streams: impl IntoIterator<Item = (Stream<'a>, Rounding)>,
    expect: Expect,
    remap: &mut [u32],
) -> Result<usize> {
    let mut apart = workspace.scratch.list()?;
    let mut merged = workspace.scratch.list()?;
    for (stream, rounding) in streams {
        key::add_spans(&mut apart, stream, rounding, false)?;
        key::add_spans(&mut merged, stream, rounding, true)?;
    }
    parallel::number_vertices(workspace, Key::new(apart.into_slice(), merged.into_slice()), expect, remap)
}

fn number_by_first_use(indices: IndexSlice<'_>, classes: &[u32], numbers: &mut [u32], remap: &mut [u32]) -> usize {
    numbers.fill(UNUSED);
    remap.fill(UNUSED);
    let mut count = 0;
    for vertex in indices.iter() {
        let number = &mut numbers[classes[vertex as usize] as usize];
        let known = *number;
        *number = known.min(count);
        count += u32::from(known == UNUSED);
        remap[vertex as usize] = *number;
    }
    count as usize
}
