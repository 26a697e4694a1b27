//! Blending morph targets.

use crate::buffer::{Stream, StreamMut};
use crate::context::{Disjoint, Workspace};
use crate::error::ensure;
use crate::kernel::access::{Sink, Source, check_input, check_output};
use crate::kernel::mesh::runs;
use crate::simd::{Aligned, Lanes, each, with_eight_lanes};
use crate::{Context, Result};

/// What a morph target holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MorphMode {
    /// Finished values, which the blend moves toward.
    #[default]
    Absolute,
    /// Offsets to add.
    Relative,
}

/// Vertices are blended this many at a time, so that few streams are read at once however many targets there are.
const BLOCK: usize = 256;

/// The fewest items that a job reads, of the base and the targets together.
const GRAIN: usize = 1 << 16;

/// Writes `base`, moved by each target times its weight.
///
/// Every target is measured from the base. One with a weight of zero is not read. Blended normals are not made unit
/// length again. Three components are blended, and a fourth too if the base, the output and the targets all have one.
pub fn blend_morphs(
    context: &mut Context,
    base: Stream<'_>,
    targets: &[Stream<'_>],
    weights: &[f32],
    mode: MorphMode,
    output: StreamMut<'_>,
) -> Result<()> {
    blend_morphs_of(context, base, &mut targets.iter().copied().map(Ok), weights, mode, output)
}

pub(crate) fn blend_morphs_of<'a>(
    context: &mut Context,
    base: Stream<'a>,
    targets: &mut dyn ExactSizeIterator<Item = Result<Stream<'a>>>,
    weights: &[f32],
    mode: MorphMode,
    output: StreamMut<'_>,
) -> Result<()> {
    ensure!(
        targets.len() == weights.len(),
        Mismatch,
        "there are {} targets but {} weights",
        targets.len(),
        weights.len()
    );
    let len = base.len();
    check_input(&base, "base", len, 3)?;
    check_output(&output, "output", len, 3)?;
    let mut workspace = context.workspace();
    let mut active = workspace.scratch.list()?;
    let mut components = base.components().min(output.components());
    for (number, (target, &weight)) in targets.zip(weights).enumerate() {
        ensure!(weight.is_finite(), Argument, "weights[{number}] is {weight}; it must be finite");
        let target = target?;
        check_input(&target, "it", len, 3).map_err(|error| error.within(format_args!("targets[{number}]")))?;
        components = components.min(target.components());
        if weight != 0.0 {
            active.push((target, weight))?;
        }
    }
    ensure!(components <= 4, Limit, "the streams have {components} components; at most 4 can be blended");
    let active = active.into_slice();
    match components {
        3 => blend_in_jobs::<3>(workspace, base, active, mode, Sink::new(output, "output", len)?),
        _ => blend_in_jobs::<4>(workspace, base, active, mode, Sink::new(output, "output", len)?),
    }
    Ok(())
}

fn blend_in_jobs<const N: usize>(
    Workspace { tier, jobs, .. }: Workspace<'_>,
    base: Stream<'_>,
    active: &[(Stream<'_>, f32)],
    mode: MorphMode,
    output: Sink<'_, N>,
) {
    // SAFETY: each job writes its own vertices.
    let output = unsafe { Disjoint::new(output) };
    jobs.run_ranges(base.len(), (GRAIN / (active.len() + 1)).max(BLOCK), &|range| {
        with_eight_lanes!(tier, L => blend::<L, N>(Source::first_of(base), active, mode, range, *output));
    });
}

#[inline(always)]
fn blend<L: Lanes, const N: usize>(
    base: Source<'_, N>,
    active: &[(Stream<'_>, f32)],
    mode: MorphMode,
    range: std::ops::Range<usize>,
    output: Sink<'_, N>,
) {
    let Aligned([origins, sums]) = &mut Aligned([[[0.0f32; BLOCK]; N]; 2]);
    for block in runs(range, BLOCK) {
        let vectors = (0..block.len()).step_by(L::LANES);
        for at in vectors.clone() {
            for (component, value) in base.lanes::<L>(block.start + at).into_iter().enumerate() {
                value.store(&mut sums[component][at..]);
                if mode == MorphMode::Absolute {
                    value.store(&mut origins[component][at..]);
                }
            }
        }
        for &(target, weight) in active {
            let target = Source::<N>::first_of(target);
            for at in vectors.clone() {
                for (component, value) in target.lanes::<L>(block.start + at).into_iter().enumerate() {
                    let offset = (value - L::load(&origins[component][at..])) * L::splat(weight);
                    (L::load(&sums[component][at..]) + offset).store(&mut sums[component][at..]);
                }
            }
        }
        for at in vectors {
            let blended = each(
                #[inline(always)]
                |component| L::load(&sums[component][at..]).with_one_nan(),
            );
            output.set_lanes(block.start + at, blended);
        }
    }
}
