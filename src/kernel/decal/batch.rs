//! Clipping for each of some projectors, on one thread or several.

use std::ops::Range;

use super::clip::{ClipRoom, Clipper};
use super::output::{DecalCorner, Part};
use super::projector::Frame;
use super::{DecalOptions, Decals, Projector, cull};
use crate::context::{List, Shared, Workspace};
use crate::kernel::access::Source;
use crate::kernel::unit_box::UnitBox;
use crate::kernel::{Bvh, Mesh};
use crate::simd::{Tier, with_eight_lanes, with_lanes};
use crate::{Context, Result};

/// Each job takes two of a context's scratch arrays.
const MAX_JOBS: usize = 12;

/// The least work in a job, in triangles culled. A decal with a tree counts as `TREE_WORK` of them.
const GRAIN: usize = 1 << 15;
const TREE_WORK: usize = 1 << 13;

struct Target<'a> {
    tier: Tier,
    mesh: &'a Mesh<'a>,
    streams: (Source<'a, 3>, Option<Source<'a, 3>>),
    bvh: Option<&'a Bvh>,
}

/// One job's projectors and memory.
struct Share<'a> {
    /// Those that are yet to be done.
    projectors: Range<usize>,
    pieces: List<'a, [DecalCorner; 3]>,
    candidates: List<'a, u32>,
    clip_room: &'a mut ClipRoom,
    cull_room: &'a mut [[u8; cull::GROUP]],
}

impl Share<'_> {
    /// Goes on until its projectors are done or one fails. Each part's end counts from the share's first corner.
    fn run(&mut self, target: &Target<'_>, frames: &[Frame], parts: &Shared<'_, Part>) -> Result<()> {
        for number in self.projectors.clone() {
            let (frame, before) = (&frames[number], self.pieces.len());
            self.clip(target, frame).inspect_err(|_| self.pieces.truncate(before))?;
            // SAFETY: the projector is this share's.
            unsafe { parts.set(number, Part { end: self.pieces.len() * 3, gradients: frame.gradients }) };
            self.projectors.start += 1;
        }
        Ok(())
    }

    fn clip(&mut self, &Target { tier, mesh, ref streams, bvh }: &Target<'_>, frame: &Frame) -> Result<()> {
        let (unit_box, candidates) = (UnitBox::new(&frame.to_box, frame.size), &mut self.candidates);
        candidates.clear();
        match bvh {
            Some(bvh) => bvh.triangles_near(tier, &unit_box, candidates),
            None => {
                with_lanes!(tier, L => cull::triangles_near::<L>(mesh, streams.0, &unit_box, self.cull_room, candidates))
            }
        }?;
        let triangles = candidates.as_mut_slice();
        with_eight_lanes!(tier, L => Clipper::<L>::new(frame, self.clip_room).clip_all(mesh, streams, triangles, &mut self.pieces))
    }

    fn set_frozen(&mut self, is_frozen: bool) {
        self.pieces.set_frozen(is_frozen);
        self.candidates.set_frozen(is_frozen);
    }
}

pub(crate) fn decals_of<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projectors: &mut dyn ExactSizeIterator<Item = Result<Projector>>,
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    let streams = (mesh.positions()?, mesh.normal.map(|_| mesh.normals()).transpose()?);
    options.bvh.map_or(Ok(()), |bvh| bvh.check_fits(mesh))?;
    let (Workspace { tier, jobs, mut scratch }, count, has_normals) =
        (context.workspace(), projectors.len(), streams.1.is_some());
    let mut frames = scratch.list()?;
    for (number, projector) in projectors.enumerate() {
        let frame = projector.and_then(|projector| projector.frame(options, has_normals));
        frames.push(
            frame.map_err(
                |error| {
                    if count > 1 { error.within(format_args!("projectors[{number}]")) } else { error }
                },
            )?,
        )?;
    }
    let (frames, target) = (frames.into_slice(), Target { tier, mesh, streams, bvh: options.bvh });
    let (work, cull_room) =
        if options.bvh.is_some() { (TREE_WORK, 0) } else { (mesh.triangle_count(), cull::room(mesh.vertex_count())) };
    let job_count = jobs.parts(work.saturating_mul(count), GRAIN).min(count.clamp(1, MAX_JOBS));
    let (parts, mut cull_rooms) = (scratch.take::<Part>(count)?, scratch.take(cull_room * job_count)?);
    let mut shares = [const { None }; MAX_JOBS];
    for (job, (share, clip_room)) in shares.iter_mut().zip(scratch.take(job_count)?).enumerate() {
        let (projectors, cull_room) =
            (count * job / job_count..count * (job + 1) / job_count, cull_rooms.split_off_mut(..cull_room));
        let (pieces, candidates, cull_room) = (scratch.list()?, scratch.list()?, cull_room.unwrap_or_default());
        *share = Some(Share { projectors, pieces, candidates, clip_room, cull_room });
    }
    let shared_parts = Shared::new(parts);
    if job_count > 1 {
        let shares = Shared::new(&mut shares);
        jobs.run(job_count, &|job| {
            // SAFETY: each job has its own share.
            for share in unsafe { shares.part(job..job + 1) }.iter_mut().flatten() {
                share.set_frozen(true);
                // What a job leaves undone, for lack of room or any other cause, is done again below.
                let _ = share.run(&target, frames, &shared_parts);
                share.set_frozen(false);
            }
        });
    }
    shares.iter_mut().flatten().try_for_each(|share| share.run(&target, frames, &shared_parts))?;
    let mut shares = shares.into_iter().flatten();
    let mut all = shares.next().expect("there is a job").pieces;
    for (job, share) in (1..).zip(shares) {
        parts[count * job / job_count..share.projectors.end].iter_mut().for_each(|part| part.end += all.len() * 3);
        share.pieces.into_slice().iter().try_for_each(|&piece| all.push(piece))?;
    }
    Ok(Decals { corners: all.into_slice().as_flattened(), parts, has_normals, tier })
}
