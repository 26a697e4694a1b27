//! Many meshes in one call.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::frame::{Frame, GRAIN};
use super::{DeformOutput, Deformer, Pose};
use crate::context::{Disjoint, Jobs, Shared, Workspace};
use crate::{Context, Result};

/// One mesh's frame, in a [batch](Deformer::run_batch).
#[derive(Debug)]
pub struct DeformJob<'a> {
    deformer: &'a Deformer,
    pose: Pose<'a>,
    output: DeformOutput<'a>,
}

impl<'a> DeformJob<'a> {
    /// The arguments of one [`Deformer::run`].
    pub fn new(deformer: &'a Deformer, pose: Pose<'a>, output: DeformOutput<'a>) -> Self {
        Self { deformer, pose, output }
    }
}

impl Deformer {
    /// Runs many frames, with whole meshes shared out among the context's threads. Jobs may share a deformer.
    ///
    /// All are checked first, so nothing is written if one is wrong.
    pub fn run_batch<'a>(context: &mut Context, jobs: impl IntoIterator<Item = DeformJob<'a>>) -> Result<()> {
        Self::run_batch_of(context, &mut jobs.into_iter().map(Ok))
    }

    pub(crate) fn run_batch_of(
        context: &mut Context,
        batch: &mut dyn Iterator<Item = Result<DeformJob<'_>>>,
    ) -> Result<()> {
        let Workspace { tier, jobs, mut scratch } = context.workspace();
        let mut frames = scratch.list()?;
        for (number, job) in batch.enumerate() {
            let frame = job.and_then(|job| Frame::new(job.deformer, &job.pose, job.output));
            frames.push(frame.map_err(|error| error.within(format_args!("jobs[{number}]")))?)?;
        }
        let frames = frames.into_slice();
        let total = frames.iter().map(Frame::vertex_count).sum();
        let parts = jobs.parts(total, GRAIN);
        // A mesh that would keep one thread busy after the others finish is cut up among all of them.
        let is_large = |frame: &Frame<'_>| parts > 1 && frame.vertex_count() > (total / parts / 2).max(2 * GRAIN);
        let most_room = |large: bool, parts: usize| {
            frames.iter().filter(|frame| is_large(frame) == large).map(|frame| frame.room(parts)).max().unwrap_or(0)
        };
        let each = most_room(false, 1);
        let room = scratch.take((each * parts).max(most_room(true, parts)))?;
        frames.iter().filter(|frame| is_large(frame)).for_each(|frame| frame.run_in(tier, jobs, room));
        // SAFETY: one job claims each frame, and frames have outputs of their own.
        let frames = unsafe { Disjoint::new(frames) };
        let rooms = Shared::new(room);
        let next = AtomicUsize::new(0);
        jobs.run(parts, &|part| {
            // SAFETY: each job has its own room.
            let room = unsafe { rooms.part(part * each..(part + 1) * each) };
            while let Some(frame) = frames.get(next.fetch_add(1, Ordering::Relaxed)) {
                if !is_large(frame) {
                    frame.run_in(tier, Jobs::Caller, room);
                }
            }
        });
        Ok(())
    }
}
