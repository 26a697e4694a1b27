//! Blending morph targets.

use crate::buffer::{Stream, StreamMut};
use crate::context::Disjoint;
use crate::error::ensure;
use crate::kernel::access::{Sink, Source};
use crate::kernel::mesh::runs;
use crate::simd::{Lanes, with_lanes};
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
const GRAIN: usize = 1 << 16;

/// Writes three components of `base`, moved by each target times its weight.
///
/// Every target is measured from the base. One with a weight of zero is not read. Blended normals are not made unit
/// length again.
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
    let (base, output) = (Source::new(base, "base", base.len())?, Sink::new(output, "output", base.len())?);
    let mut workspace = context.workspace();
    let mut worn = workspace.scratch.list()?;
    for (number, (target, &weight)) in targets.zip(weights).enumerate() {
        ensure!(weight.is_finite(), Argument, "weights[{number}] is {weight}; it must be finite");
        let target =
            Source::new(target?, "it", base.len()).map_err(|error| error.within(format_args!("targets[{number}]")))?;
        if weight != 0.0 {
            worn.push((target, weight))?;
        }
    }
    let (tier, worn) = (workspace.tier, worn.into_slice());
    // SAFETY: each job writes its own vertices.
    let output = unsafe { Disjoint::new(output) };
    workspace.jobs.run_ranges(
        base.len(),
        GRAIN,
        &|range| with_lanes!(tier, L => blend::<L>(base, worn, mode, range, *output)),
    );
    Ok(())
}

#[inline(always)]
fn blend<L: Lanes>(
    base: Source<'_, 3>,
    worn: &[(Source<'_, 3>, f32)],
    mode: MorphMode,
    range: std::ops::Range<usize>,
    output: Sink<'_, 3>,
) {
    let (mut origins, mut sums) = ([[0.0f32; BLOCK]; 3], [[0.0f32; BLOCK]; 3]);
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
        for &(target, weight) in worn {
            for at in vectors.clone() {
                for (component, value) in target.lanes::<L>(block.start + at).into_iter().enumerate() {
                    let offset = (value - L::load(&origins[component][at..])) * L::splat(weight);
                    (L::load(&sums[component][at..]) + offset).store(&mut sums[component][at..]);
                }
            }
        }
        for at in vectors {
            let [x, y, z] = [L::load(&sums[0][at..]), L::load(&sums[1][at..]), L::load(&sums[2][at..])];
            output.set_lanes(block.start + at, [x.with_one_nan(), y.with_one_nan(), z.with_one_nan()]);
        }
    }
}
