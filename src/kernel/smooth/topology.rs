//! A mesh's triangles, checked and scheduled once for the normals and tangents of every later frame.

use super::normals::Normals;
use super::tangents::Tangents;
use super::{BLOCK, NormalOptions, PAGE, Summation, take_records, with_lookahead};
use crate::buffer::StreamMut;
use crate::context::{Block, Workspace};
use crate::kernel::access::Source;
use crate::kernel::{Mesh, TangentOptions};
use crate::simd::{Lanes, with_lanes};
use crate::{Context, Result};

const NONE: u32 = u32::MAX;

/// A page of vertices, and the page of records that it uses.
type Placement = [u32; 2];

/// The triangles of a mesh that deforms, prepared once.
///
/// Its normals and tangents have the same bits as [`vertex_normals`](super::vertex_normals) and
/// [`vertex_tangents`](super::vertex_tangents). They come sooner because the index is not read again and the triangles
/// are put in an order that keeps their vertices in cache, whatever order they came in.
#[derive(Debug)]
pub struct Topology {
    vertex_count: usize,
    corner_count: usize,
    record_count: usize,
    /// Each corner's record: 16 bits each when there are few enough records.
    slots: Block,
    /// For each block of triangles and once more, where its runs of `finishes` and `stages` end. Both come before it.
    steps: Block,
    stages: Block,
    finishes: Block,
}

impl Topology {
    /// Prepares a mesh's triangles. Only its index and its vertex count are read.
    pub fn new(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        mesh.positions()?;
        mesh.check_indices(context.tier())?;
        let [slots, steps, stages, finishes] = [(); 4].map(|()| Block::new(context.allocator()));
        let (vertex_count, corner_count) = (mesh.vertex_count(), mesh.corner_count());
        let mut topology = Self { vertex_count, corner_count, record_count: 0, slots, steps, stages, finishes };
        let mut workspace = context.workspace();
        let corners = workspace.scratch.take::<u32>(corner_count)?;
        order_triangles(workspace.step(), mesh, corners.as_chunks_mut().0)?;
        topology.place_pages(workspace, corners)?;
        if topology.has_short_slots() {
            topology
                .slots
                .reserve::<u16>(corner_count)?
                .iter_mut()
                .zip(corners)
                .for_each(|(short, slot)| *short = *slot as u16);
        } else {
            topology.slots.reserve(corner_count)?.copy_from_slice(corners);
        }
        Ok(topology)
    }

    /// The number of vertices that it was prepared for.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// [`vertex_normals`](super::vertex_normals) for this frame's positions. The mesh's index is not read.
    pub fn vertex_normals(
        &self,
        context: &mut Context,
        mesh: &Mesh<'_>,
        options: &NormalOptions,
        normals: StreamMut<'_>,
    ) -> Result<()> {
        let summation = Normals::new(Source::new(mesh.position, "position", self.vertex_count)?, options, normals)?;
        let workspace = context.workspace();
        with_lanes!(workspace.tier, L => self.run::<L, _>(workspace, summation))
    }

    /// [`vertex_tangents`](super::vertex_tangents) for this frame's streams. The mesh's index is not read.
    pub fn vertex_tangents(
        &self,
        context: &mut Context,
        mesh: &Mesh<'_>,
        options: &TangentOptions,
        tangents: StreamMut<'_>,
    ) -> Result<()> {
        let summation =
            Tangents::new(Source::new(mesh.position, "position", self.vertex_count)?, mesh, options, tangents)?;
        let workspace = context.workspace();
        with_lanes!(workspace.tier, L => self.run::<L, _>(workspace, summation))
    }

    fn has_short_slots(&self) -> bool {
        self.record_count <= 1 << 16
    }

    fn step_count(&self) -> usize {
        self.corner_count.div_ceil(BLOCK * 3) + 1
    }

    /// Gives each page of vertices a page of records from its first block to its last, and turns `corners` into records.
    fn place_pages(&mut self, mut workspace: Workspace<'_>, corners: &mut [u32]) -> Result<()> {
        let (page_count, step_count) = (self.vertex_count.div_ceil(PAGE), self.step_count());
        let [last_block, place_of, free] = [(); 3].map(|()| workspace.scratch.take::<u32>(page_count));
        let (last_block, place_of, free) = (last_block?, place_of?, free?);
        let (stages, finishes) =
            (self.stages.reserve::<Placement>(page_count)?, self.finishes.reserve::<Placement>(page_count)?);
        let steps = self.steps.reserve::<[u32; 2]>(step_count)?;

        last_block.fill(NONE);
        place_of.fill(NONE);
        for (corner, &vertex) in corners.iter().enumerate() {
            last_block[vertex as usize / PAGE] = (corner / (BLOCK * 3)) as u32;
        }
        let (mut staged, mut finished, mut free_count, mut place_count) = (0, 0, 0, 0);
        for (block, corners) in corners.chunks_mut(BLOCK * 3).enumerate() {
            let (earlier_staged, earlier_finished) = (staged, finished);
            for slot in corners {
                let page = *slot as usize / PAGE;
                if place_of[page] == NONE {
                    place_of[page] = if free_count > 0 { free[free_count - 1] } else { place_count };
                    place_count += u32::from(free_count == 0);
                    free_count = free_count.saturating_sub(1);
                    stages[staged] = [page as u32, place_of[page]];
                    staged += 1;
                }
                if last_block[page] == block as u32 {
                    last_block[page] = NONE;
                    finishes[finished] = [page as u32, place_of[page]];
                    finished += 1;
                }
                *slot = place_of[page] * PAGE as u32 + *slot % PAGE as u32;
            }
            steps[block] = [earlier_finished as u32, staged as u32];
            // In the order of memory, the processor prefetches the streams.
            stages[earlier_staged..staged].sort_unstable();
            finishes[earlier_finished..finished].sort_unstable();
            for &[_, place] in &finishes[earlier_finished..finished] {
                free[free_count] = place;
                free_count += 1;
            }
        }
        steps[step_count - 1] = [finished as u32, staged as u32];
        // Pages that no triangle uses follow the last step.
        for (entry, page) in stages[staged..].iter_mut().zip((0..page_count).filter(|&page| place_of[page] == NONE)) {
            *entry = [page as u32, 0];
        }
        self.record_count = place_count.max(1) as usize * PAGE;
        Ok(())
    }

    #[inline(always)]
    fn run<L: Lanes, S: Summation>(&self, mut workspace: Workspace<'_>, summation: S) -> Result<()> {
        let pages = take_records::<S>(&mut workspace.scratch, self.record_count)?.as_chunks_mut::<PAGE>().0;
        let (stages, finishes) = (self.stages.as_slice::<Placement>(), self.finishes.as_slice::<Placement>());
        let (mut staged, mut finished) = (0, 0);
        for (block, step) in self.steps.as_slice::<[u32; 2]>().iter().enumerate() {
            for &[page, place] in &finishes[finished..step[0] as usize] {
                summation.finish_pages::<L>(page as usize * PAGE, &pages[place as usize]);
            }
            for &[page, place] in &stages[staged..step[1] as usize] {
                summation.stage_pages::<L>(page as usize * PAGE, &mut pages[place as usize]);
            }
            (finished, staged) = (step[0] as usize, step[1] as usize);
            let corners = self.corner_count.min(block * BLOCK * 3)..self.corner_count.min((block + 1) * BLOCK * 3);
            let (slots, records) = (with_lookahead(&corners, self.corner_count), pages.as_flattened_mut());
            // SAFETY: `place_pages` made every slot one of `record_count` records.
            unsafe {
                if self.has_short_slots() {
                    S::add_block::<L, u16>(records, &self.slots.as_slice()[slots], corners.len(), !0);
                } else {
                    S::add_block::<L, u32>(records, &self.slots.as_slice()[slots], corners.len(), !0);
                }
            }
        }
        for &[page, _] in &stages[staged..] {
            summation.stage_pages::<L>(page as usize * PAGE, &mut pages[0]);
            summation.finish_pages::<L>(page as usize * PAGE, &pages[0]);
        }
        Ok(())
    }
}

/// Lists the triangles in the order of their vertices, except that each vertex meets its own in their first order, so
/// that its sum is rounded the same way.
fn order_triangles(mut workspace: Workspace<'_>, mesh: &Mesh<'_>, ordered: &mut [[u32; 3]]) -> Result<()> {
    let latest = workspace.scratch.take::<u32>(mesh.vertex_count())?;
    // The triangle before this one at each of its vertices.
    let earlier = workspace.scratch.take::<[u32; 3]>(ordered.len())?;
    let reached = workspace.scratch.take::<u8>(ordered.len())?;
    let waiting = workspace.scratch.take::<u32>(ordered.len())?;
    latest.fill(NONE);
    reached.fill(0);
    for (triangle, earlier) in earlier.iter_mut().enumerate() {
        let vertices = mesh.triangle(triangle)?;
        *earlier = vertices.map(|vertex| latest[vertex]);
        vertices.iter().for_each(|&vertex| latest[vertex] = triangle as u32);
    }
    let (mut listed, mut depth) = (0, 0);
    for &last in latest.iter() {
        let mut next = [last; 3];
        loop {
            // What waits is later than what it waits for, so a triangle that was reached is already listed.
            if let Some(triangle) =
                next.into_iter().find(|&triangle| triangle != NONE && reached[triangle as usize] == 0)
            {
                reached[triangle as usize] = 1;
                waiting[depth] = triangle;
                depth += 1;
            } else if depth > 0 {
                depth -= 1;
                ordered[listed] = mesh.triangle(waiting[depth] as usize)?.map(|vertex| vertex as u32);
                listed += 1;
            }
            let Some(&top) = waiting[..depth].last() else { break };
            next = earlier[top as usize];
        }
    }
    Ok(())
}
