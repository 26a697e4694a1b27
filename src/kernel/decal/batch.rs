//! A decal on one mesh for each of some projectors, on one thread or several.

use std::ops::Range;

use super::cutter::Cutter;
use super::frame::Aim;
use super::options::DecalOptions;
use super::output::Decals;
use super::place::Surface;
use super::point::Part;
use super::projector::Projector;
use super::{cull, search};
use crate::context::{Jobs, Scratch, Shared, Workspace};
use crate::kernel::Mesh;
use crate::simd::{Tier, each, with_eight_lanes, with_lanes};
use crate::{Context, Result};

/// The scratch arrays that the jobs' cutters may take between them.
const JOB_ARRAYS: usize = 28;
const MAX_JOBS: usize = JOB_ARRAYS / 3;

/// The least work in a job, in triangles culled. A decal with a tree counts as `TREE_WORK` of them.
const GRAIN: usize = 1 << 15;
const TREE_WORK: usize = 1 << 13;

/// Clips a mesh to a projector's box. The result is in the context's scratch, ready to be written to streams.
///
/// Its triangles are in the mesh's order, by default loose and in world space. Those that face away from the
/// projector are left out, and so is one with a coordinate that is not finite.
pub fn decal<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projector: &Projector,
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    decal_batch(context, mesh, std::slice::from_ref(projector), options)
}

/// [`decal`] for each projector, one after another in one list. The context's threads share the projectors.
pub fn decal_batch<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projectors: &[Projector],
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    decals_of(context, mesh, &mut projectors.iter().copied().map(Ok), options)
}

pub(crate) fn decals_of<'c>(
    context: &'c mut Context,
    mesh: &Mesh<'_>,
    projectors: &mut dyn ExactSizeIterator<Item = Result<Projector>>,
    options: &DecalOptions<'_>,
) -> Result<Decals<'c>> {
    let surface =
        Surface { positions: mesh.positions()?, normals: mesh.normal.map(|_| mesh.normals()).transpose()?, rest: None };
    let count = projectors.len();
    let mut options = *options;
    options.bvh = options.bvh.map_or(Ok(None), |bvh| search::checked(bvh, mesh, count))?;
    let options = &options;
    let Workspace { tier, jobs, mut scratch } = context.workspace();
    let mut read = scratch.list()?;
    for (number, projector) in projectors.enumerate() {
        read.push(projector.map_err(|error| named(error, number, count))?)?;
    }
    let parts = scratch.take::<Part>(count)?;
    let batch =
        Batch { tier, mesh, surface: &surface, options, projectors: read.into_slice(), parts: Shared::new(parts) };
    let work = if options.bvh.is_some() { TREE_WORK } else { mesh.triangle_count() };
    let job_count = jobs.parts(work.saturating_mul(count), GRAIN).min(count).min(JOB_ARRAYS / Cutter::arrays(options));
    let cutter =
        if job_count > 1 { batch.run_jobs(jobs, job_count, &mut scratch)? } else { batch.run_alone(&mut scratch)? };
    let decals = cutter.finish(parts, surface.normals.is_some());
    if let Some(bvh) = options.bvh.filter(|_| decals.vertex_ranges().any(|vertices| vertices.is_empty())) {
        bvh.check_sample(mesh, search::SAMPLE_AFTER_A_MISS)?;
    }
    Ok(decals)
}

#[cold]
fn named(error: crate::Error, number: usize, count: usize) -> crate::Error {
    if count > 1 { error.within(format_args!("projectors[{number}]")) } else { error }
}

struct Batch<'a> {
    tier: Tier,
    mesh: &'a Mesh<'a>,
    surface: &'a Surface<'a>,
    options: &'a DecalOptions<'a>,
    projectors: &'a [Projector],
    parts: Shared<'a, Part>,
}

/// One job's projectors and memory.
struct Share<'a> {
    /// Those that are yet to be done.
    projectors: Range<usize>,
    cutter: Cutter<'a>,
    cull_room: &'a mut [[u8; cull::GROUP]],
}

impl Batch<'_> {
    fn cull_room(&self) -> usize {
        if self.options.bvh.is_some() { 0 } else { cull::room(self.mesh.vertex_count()) }
    }

    /// Goes on until the share's projectors are done or one fails. Each part's end counts from the share's start.
    fn run(&self, share: &mut Share<'_>) -> Result<()> {
        for number in share.projectors.clone() {
            let part = self.cut(number, share)?;
            // SAFETY: the projector is this share's.
            unsafe { self.parts.set(number, part) };
            share.projectors.start += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn cut(&self, number: usize, share: &mut Share<'_>) -> Result<Part> {
        let Self { tier, mesh, surface, options, projectors, .. } = *self;
        let projector = &projectors[number];
        let frame = Aim::new(projector, options)
            .and_then(|aim| aim.frame(&projector.mesh_to_world, surface.normals.is_some()))
            .map_err(|error| named(error, number, projectors.len()))?;
        let triangles = &mut share.cutter.triangles;
        triangles.clear();
        let in_tree = match options.bvh {
            Some(bvh) => with_eight_lanes!(tier, L => search::triangles_near::<L>(bvh, mesh, &frame, triangles))?,
            None => {
                let unit_box = frame.unit_box();
                with_lanes!(tier, L => cull::triangles_near::<L>(mesh, &surface.positions, &unit_box, share.cull_room, triangles))?;
                0
            }
        };
        let corners_of = |triangle: u32| each(|side| mesh.vertex_at(triangle as usize * 3 + side) as u32);
        let (part, in_mesh) = share.cutter.cut(&frame, mesh, surface, &corners_of)?;
        if let Some(bvh) = options.bvh.filter(|_| in_mesh != in_tree) {
            search::check_near(bvh, mesh, &frame)?;
        }
        Ok(part)
    }

    #[inline(always)]
    fn run_alone<'c>(&self, scratch: &mut Scratch<'c>) -> Result<Cutter<'c>> {
        let cull_room = scratch.take(self.cull_room())?;
        let cutter = Cutter::new(self.tier, scratch, self.options)?;
        let mut share = Share { projectors: 0..self.projectors.len(), cutter, cull_room };
        self.run(&mut share)?;
        Ok(share.cutter)
    }

    #[inline(never)]
    fn run_jobs<'c>(&self, jobs: Jobs, job_count: usize, scratch: &mut Scratch<'c>) -> Result<Cutter<'c>> {
        let projectors_of =
            |job: usize| self.projectors.len() * job / job_count..self.projectors.len() * (job + 1) / job_count;
        let mut cull_rooms = scratch.take(self.cull_room() * job_count)?;
        let mut shares = [const { None }; MAX_JOBS];
        for (job, share) in shares[..job_count].iter_mut().enumerate() {
            let cull_room = cull_rooms.split_off_mut(..self.cull_room()).unwrap_or_default();
            let cutter = Cutter::new(self.tier, scratch, self.options)?;
            *share = Some(Share { projectors: projectors_of(job), cutter, cull_room });
        }
        let shared = Shared::new(&mut shares);
        jobs.run(job_count, &|job| {
            // SAFETY: each job has its own share.
            for share in unsafe { shared.part(job..job + 1) }.iter_mut().flatten() {
                share.cutter.set_frozen(true);
                // What a job leaves undone, for lack of room or any other cause, is done again below.
                let _ = self.run(share);
                share.cutter.set_frozen(false);
            }
        });
        shares.iter_mut().flatten().try_for_each(|share| self.run(share))?;
        let mut cutters = shares.into_iter().flatten().map(|share| share.cutter);
        let mut all = cutters.next().expect("there is a job");
        for (job, cutter) in (1..).zip(cutters) {
            // SAFETY: the jobs are over.
            let parts = unsafe { self.parts.part(projectors_of(job)) };
            parts.iter_mut().for_each(|part| part.end += all.counts().vertices as u64);
            all.append(cutter)?;
        }
        Ok(all)
    }
}
