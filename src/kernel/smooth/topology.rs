//! A mesh's triangles, checked and scheduled once for the normals and tangents of every later frame.

use super::normals::Normals;
use super::plan::{Placement, Plan, Window, capacity_for};
use super::sweep::sweep;
use super::tangents::Tangents;
use super::{BLOCK, NormalOptions, PAGE};
use crate::buffer::StreamMut;
use crate::context::{Block, Workspace};
use crate::kernel::access::Source;
use crate::kernel::{Mesh, TangentOptions};
use crate::{Context, Result};

const NONE: u32 = u32::MAX;

/// The triangles of a mesh that deforms, prepared once.
///
/// Its normals and tangents have the same bits as [`vertex_normals`](super::vertex_normals) and
/// [`vertex_tangents`](super::vertex_tangents). They come sooner because the index is not read again and the triangles
/// are put in an order that keeps their vertices in cache, whatever order they came in.
#[derive(Debug)]
pub struct Topology {
    vertex_count: usize,
    capacity: usize,
    /// Each corner's record: 16 bits each when there are few enough records.
    slots: Block,
    windows: Block,
    stages: Block,
    finishes: Block,
}

impl Topology {
    /// Prepares a mesh's triangles. Only its index and its vertex count are read.
    pub fn new(context: &mut Context, mesh: &Mesh<'_>) -> Result<Self> {
        mesh.positions()?;
        mesh.check_indices(context.tier())?;
        let [slots, windows, stages, finishes] = [(); 4].map(|()| Block::new(context.allocator()));
        let (vertex_count, corner_count) = (mesh.vertex_count(), mesh.corner_count());
        let mut topology = Self { vertex_count, capacity: 0, slots, windows, stages, finishes };
        let mut workspace = context.workspace();
        let corners = workspace.scratch.take::<u32>(corner_count)?;
        order_triangles(workspace.step(), mesh, corners.as_chunks_mut().0)?;
        keep_the_better_order(workspace.step(), mesh, corners.as_chunks_mut().0)?;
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
        sweep(context.workspace(), self.plan(mesh), summation)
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
        sweep(context.workspace(), self.plan(mesh), summation)
    }

    fn has_short_slots(&self) -> bool {
        self.capacity * PAGE <= 1 << 16
    }

    fn plan<'a>(&'a self, mesh: &Mesh<'a>) -> Plan<'a> {
        let mesh = if self.has_short_slots() {
            mesh.with_indices(self.slots.as_slice::<u16>())
        } else {
            mesh.with_indices(self.slots.as_slice::<u32>())
        };
        let orders = Some([self.stages.as_slice(), self.finishes.as_slice()]);
        Plan { mesh, mask: !0, windows: self.windows.as_slice(), capacity: self.capacity, orders }
    }

    /// Gives each page of vertices a page of records from its first block to its last, and turns `corners` into records.
    fn place_pages(&mut self, mut workspace: Workspace<'_>, corners: &mut [u32]) -> Result<()> {
        let page_count = self.vertex_count.div_ceil(PAGE);
        let windows = self.windows.reserve::<Window>(corners.len().div_ceil(BLOCK * 3))?;
        let stages = self.stages.reserve::<Placement>(page_count)?;
        let finishes = self.finishes.reserve::<Placement>(page_count)?;
        // The first block that uses each page and the last, counted from 1. Unused pages come before them all.
        let lives = workspace.scratch.take::<[u32; 2]>(page_count)?;
        lives.fill([0; 2]);
        for (corner, &vertex) in corners.iter().enumerate() {
            let (life, block) = (&mut lives[vertex as usize / PAGE], (corner / (BLOCK * 3)) as u32 + 1);
            *life = [if life[0] == 0 { block } else { life[0] }, block];
        }
        for (end, order) in [&mut *stages, &mut *finishes].into_iter().enumerate() {
            (0..).zip(order.iter_mut()).for_each(|(page, entry)| *entry = [lives[page as usize][end], page]);
            // Within a block, the order of memory lets the processor prefetch the streams.
            order.sort_unstable();
        }
        for (block, window) in (1..).zip(windows.iter_mut()) {
            let finished = finishes.partition_point(|&[last, _]| last < block);
            *window = [finished as u32, stages.partition_point(|&[first, _]| first <= block) as u32];
        }

        self.capacity = capacity_for(windows).min(page_count);
        let places = workspace.scratch.take::<u32>(page_count)?;
        for (number, [place, page]) in stages.iter_mut().enumerate() {
            let freed = number.checked_sub(self.capacity).map(|earlier| places[finishes[earlier][1] as usize]);
            *place = freed.unwrap_or(number as u32);
            places[*page as usize] = *place;
        }
        finishes.iter_mut().for_each(|[place, page]| *place = places[*page as usize]);
        corners.iter_mut().for_each(|slot| *slot = places[*slot as usize / PAGE] * PAGE as u32 + *slot % PAGE as u32);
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

/// Restores the mesh's own order if that misses a small cache less often, as it does for some scans: following their
/// vertices pulls triangles away from their neighbours.
fn keep_the_better_order(mut workspace: Workspace<'_>, mesh: &Mesh<'_>, ordered: &mut [[u32; 3]]) -> Result<()> {
    const LINES: usize = 4096;
    const RECORDS_IN_A_LINE: u32 = 4;
    let own = workspace.scratch.take::<[u32; 3]>(ordered.len())?;
    for (triangle, vertices) in own.iter_mut().enumerate() {
        *vertices = mesh.triangle(triangle)?.map(|vertex| vertex as u32);
    }
    let cache = workspace.scratch.take::<u32>(LINES)?;
    let mut misses = |triangles: &[[u32; 3]]| {
        cache.fill(NONE);
        let lines = triangles.as_flattened().iter().map(|vertex| vertex / RECORDS_IN_A_LINE);
        lines.filter(|&line| std::mem::replace(&mut cache[line as usize % LINES], line) != line).count()
    };
    if misses(own) < misses(ordered) {
        ordered.copy_from_slice(own);
    }
    Ok(())
}
