//! Authored normals and tangents, kept along axes that follow the surface: its normal, an edge, and their cross.

use glam::DVec3;

use super::Record;
use super::fans::Fans;
use super::rings::Rings;
use super::sums::{Posed, load_components};
use crate::Result;
use crate::context::{Allocator, Array, Workspace};
use crate::kernel::block::{BLOCK, Plane, load_xyz, store_xyz, vectors};
use crate::kernel::deform::directions::rarely;
use crate::kernel::deform::posed::{NORMAL, POSITION, TANGENT, Vertices};
use crate::simd::{Aligned, Lanes, Scalar, Vector, Xyz, prefetch};

/// A normal that leans no more than this differs from the surface's only by rounding.
const ROUNDING: f32 = 3e-5;

/// Its arrays have an item for each block, or are empty if every direction is the surface's own.
#[derive(Debug)]
pub(super) struct Authored {
    /// For each vertex, the neighbour that its edge leads to.
    neighbours: Array<[u32; BLOCK]>,
    normals: Array<[Plane; 3]>,
    /// Empty unless they were given.
    tangents: Array<[Plane; 3]>,
    /// 1 where any direction is not the surface's own.
    leaning: Array<u8>,
}

impl Authored {
    pub(super) fn none() -> Self {
        Self { neighbours: Array::empty(), normals: Array::empty(), tangents: Array::empty(), leaning: Array::empty() }
    }

    /// Gives each vertex the edge of its class that is longest across the normal, and so the steadiest.
    pub(super) fn with_edges(
        mut workspace: Workspace<'_>,
        allocator: Allocator,
        fans: &Fans<'_>,
        positions: &[Record],
        classes: &[u32],
    ) -> Result<Self> {
        let mut blocks = Array::<[u32; BLOCK]>::zeroed(allocator, positions.len() / BLOCK)?;
        let neighbours = blocks.as_flattened_mut();
        (0..).zip(&mut *neighbours).for_each(|(vertex, neighbour)| *neighbour = vertex);
        let normals = workspace.scratch.take::<DVec3>(classes.len())?;
        let lengths = workspace.scratch.take::<f64>(classes.len())?;
        normals.fill(DVec3::ZERO);
        lengths.fill(0.0);
        let members = || classes.iter().map(|&class| class as usize).enumerate();
        members().for_each(|(vertex, class)| normals[class] += fans.area_normal(positions, vertex));
        for (vertex, class) in members() {
            for wedge in fans.of(vertex) {
                let length = wedge.edges(positions, vertex)[0].cross(normals[class]).length_squared();
                if length > lengths[class] {
                    lengths[class] = length;
                    neighbours[class] = wedge.from;
                }
            }
        }
        for (vertex, class) in members().filter(|&(_, class)| lengths[class] > 0.0) {
            neighbours[vertex] = neighbours[class];
        }
        Ok(Self { neighbours: blocks, ..Self::none() })
    }

    pub(super) fn neighbours(&self) -> &[[u32; BLOCK]] {
        &self.neighbours
    }

    /// Restates the normals and tangents at rest along their axes. Either may be empty.
    pub(super) fn learn(
        &mut self,
        mut workspace: Workspace<'_>,
        allocator: Allocator,
        rings: &Rings,
        [positions, normals, tangents]: [&[Record]; 3],
    ) -> Result<()> {
        let shared = workspace.scratch.take(rings.shared_count())?;
        let vertices = &mut workspace.scratch.take::<Vertices>(1)?[0];
        rings.sum_shared(workspace.tier, positions, 0, shared);
        self.normals = Array::zeroed(allocator, self.neighbours.len())?;
        self.tangents = Array::zeroed(allocator, tangents.len() / BLOCK)?;
        self.leaning = Array::zeroed(allocator, self.neighbours.len())?;
        for block in 0..self.neighbours.len() {
            rings.sum_block(workspace.tier, block, Posed { records: positions, shared }, false, vertices);
            let planes = &vertices.values.0;
            for (at, vertex) in (block * BLOCK..rings.vertex_count).take(BLOCK).enumerate() {
                let axes = axes::<Scalar>(planes, at, &self.neighbours[block], positions);
                let local = |records: &[Record]| {
                    let direction = Xyz::of(records.get(vertex).copied().unwrap_or_default().map(Scalar)).direction();
                    Xyz::of(axes.map(|axis| axis.dot(direction)))
                };
                let normal = local(normals);
                let is_upright = normal.x.0 >= 0.0 && normal.y.0.abs().max(normal.z.0.abs()) <= ROUNDING;
                store_xyz(if is_upright { Xyz::splat([1.0, 0.0, 0.0]) } else { normal }, &mut self.normals[block], at);
                self.leaning[block] |= u8::from(!is_upright || self.neighbours[block][at] as usize == vertex);
                if let Some(planes) = self.tangents.get_mut(block) {
                    store_xyz(local(tangents), planes, at);
                    self.leaning[block] = 1;
                }
            }
        }
        if !self.leaning.contains(&1) {
            *self = Self::none();
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        self.neighbours.bytes() + self.normals.bytes() + self.tangents.bytes() + self.leaning.bytes()
    }

    pub(super) fn has_tangents(&self) -> bool {
        !self.tangents.is_empty()
    }

    pub(super) fn leans(&self, block: usize) -> bool {
        self.leaning.get(block) == Some(&1)
    }

    /// Replaces the sums of a block's normals with its unit authored normals, and sets its tangents if asked.
    ///
    /// With `mirrors`, a record's w tells a mirrored vertex. Its normal comes out reversed, as its sum is.
    #[inline(always)]
    pub(super) fn follow<L: Lanes>(
        &self,
        block: usize,
        records: &[Record],
        len: usize,
        tangents: bool,
        mirrors: bool,
        planes: &mut [Plane; 10],
    ) {
        let neighbours = &self.neighbours[block];
        let normals = &self.normals[block];
        // The axes have a loop of their own, so that one vector's divisions overlap the next one's.
        let Aligned(crosses) = &mut Aligned([[0.0; BLOCK]; 3]);
        for at in vectors::<L>(len) {
            let [normal, _, across] = axes::<L>(planes, at, neighbours, records);
            store_xyz(normal, &mut planes[NORMAL], at);
            store_xyz(across, crosses, at);
            prefetch(normals.as_ptr().wrapping_add(3).wrapping_byte_add(at * 12));
            prefetch(normals.as_ptr().wrapping_add(3).wrapping_byte_add(at * 12 + 48));
        }
        for at in vectors::<L>(len) {
            let normal = load_xyz::<L>(&planes[NORMAL], at);
            let across = load_xyz::<L>(crosses, at);
            let along = across.cross(normal);
            let mut flips = L::zero();
            if mirrors {
                flips = load_components::<L>(&records[block * BLOCK + at..])[3] & L::splat(-0.0);
            }
            let local = load_xyz::<L>(normals, at);
            store_xyz(
                normal * local.x + along * (local.y ^ flips) + across * (local.z ^ flips),
                &mut planes[NORMAL],
                at,
            );
            if tangents {
                let local = load_xyz::<L>(&self.tangents[block], at);
                store_xyz(normal * (local.x ^ flips) + along * local.y + across * local.z, &mut planes[TANGENT], at);
            }
        }
    }
}

/// The axes of some vertices of a block, from their positions and the sums of their normals. Where the surface has no
/// area, they are the world's.
#[inline(always)]
fn axes<L: Lanes>(planes: &[Plane; 10], at: usize, neighbours: &[u32; BLOCK], records: &[Record]) -> [Xyz<L>; 3] {
    let ends = L::from_items(
        #[inline(always)]
        |lane| L::Quad::load(&records[neighbours[at + lane] as usize]),
    );
    let edge = Xyz::of(ends) - load_xyz(&planes[POSITION], at);
    let sum = load_xyz::<L>(&planes[NORMAL], at);
    let cross = sum.cross(edge);
    let squares = [sum.dot(sum), cross.dot(cross)];
    let is_plain = L::splat(1e-30).less(squares[0].min(squares[1])) & (squares[0] + squares[1]).less(L::splat(1e30));
    let mut normal = sum * (L::splat(1.0) / squares[0].sqrt());
    let mut across = cross * (L::splat(1.0) / squares[1].sqrt());
    if !is_plain.all() {
        rarely();
        normal = sum.direction().replaced(is_plain, normal);
        across = normal.cross(edge).direction().replaced(is_plain, across);
        let is_flat = across.is_zero();
        normal = normal.replaced(is_flat, Xyz::splat([1.0, 0.0, 0.0]));
        across = across.replaced(is_flat, Xyz::splat([0.0, 0.0, 1.0]));
    }
    [normal, across.cross(normal), across]
}
