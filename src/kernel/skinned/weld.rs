//! Making a mesh's points.

use bytemuck::cast_slice;

use super::points::{MAX_MOVERS, Move, Points, record_len};
use crate::buffer::Stream;
use crate::context::{Array, Scratch};
use crate::error::ensure;
use crate::kernel::access::{Source, check_input};
use crate::kernel::deform::vertex::{JointsUsed, VertexSkin, morph_offset};
use crate::kernel::{DeformerOptions, Mesh, MorphMode, UNUSED};
use crate::{Context, Result};

/// Each morph target's positions.
pub(in crate::kernel) type Targets<'a, 'b> = &'a mut dyn ExactSizeIterator<Item = Result<Stream<'b>>>;

/// All that decides where each vertex goes.
struct Vertices<'a> {
    record_len: usize,
    records: &'a [u32],
    move_ends: &'a [u32],
    moves: &'a [Move],
}

impl Vertices<'_> {
    fn record(&self, vertex: u32) -> &[u32] {
        &self.records[vertex as usize * self.record_len..][..self.record_len]
    }

    fn moves(&self, vertex: u32) -> &[Move] {
        &self.moves[self.move_ends[vertex as usize] as usize..self.move_ends[vertex as usize + 1] as usize]
    }

    fn key(&self, vertex: u32) -> [&[u32]; 2] {
        [self.record(vertex), cast_slice(self.moves(vertex))]
    }

    fn hash(&self, vertex: u32) -> usize {
        let mix = |hash: u64, &word: &u32| (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (self.key(vertex).into_iter().flatten().fold(0, mix) >> 32) as usize
    }
}

impl Points {
    /// The mesh must have been checked. Points are numbered as the triangles in `order` come to them.
    pub fn new(
        context: &mut Context,
        rest: &Mesh<'_>,
        options: &DeformerOptions<'_>,
        targets: Targets<'_, '_>,
        order: &[u32],
    ) -> Result<Self> {
        let len = rest.vertex_count();
        let positions = rest.positions()?;
        let given = options.influences()?;
        let mut joints = given.as_ref().map(|given| JointsUsed::of(given, len)).transpose()?.unwrap_or_default();
        let target_count = targets.len();
        let last = MAX_MOVERS - 1;
        ensure!(joints.required <= last, Limit, "the skin has {} joints; a tree takes {last}", joints.required);
        ensure!(target_count <= last, Limit, "there are {target_count} morph targets; a tree takes {last}");
        joints.named = joints.named.min(last);

        let allocator = context.allocator();
        let mut scratch = context.workspace().scratch;
        let skins = scratch.take::<VertexSkin>(len)?;
        for (vertex, skin) in skins.iter_mut().enumerate() {
            *skin = given.as_ref().map(|given| VertexSkin::of(given, vertex)).unwrap_or_default();
        }
        let influences = skins.iter().map(|skin| skin.count as usize).max().unwrap_or(0);
        let influences = influences.max(given.is_some().into());
        let record_len = record_len(influences);
        let records = scratch.take::<u32>(len.saturating_mul(record_len))?;
        records.fill(0);
        for (vertex, record) in records.chunks_exact_mut(record_len).enumerate() {
            record[..3].copy_from_slice(&positions.item(vertex).map(f32::to_bits));
            for (at, (joint, weight)) in skins[vertex].iter().enumerate() {
                record[3 + at] = weight.to_bits();
                record[3 + influences + at / 2] |= joint.min(last as u32) << (at % 2 * 16);
            }
        }
        let (move_ends, moves) = moves_by_vertex(&mut scratch, &positions, targets, options.morph_mode)?;
        let vertices = Vertices { record_len, records, move_ends, moves };

        let mut corners = Array::zeroed(allocator, order.len())?;
        let firsts = number_points(&mut scratch, &vertices, rest, order, &mut corners)?;
        let mut points = Self {
            skinning: options.skinning,
            joints,
            influences,
            target_count,
            records: Array::zeroed(allocator, firsts.len() * record_len)?,
            corners,
            move_ends: Array::zeroed(allocator, if target_count == 0 { 0 } else { firsts.len() + 1 })?,
            moves: Array::zeroed(allocator, firsts.iter().map(|&vertex| vertices.moves(vertex).len()).sum())?,
        };
        let mut end = 0;
        for (point, &vertex) in firsts.iter().enumerate() {
            points.records[point * record_len..][..record_len].copy_from_slice(vertices.record(vertex));
            if target_count > 0 {
                let moves = vertices.moves(vertex);
                points.moves[end..][..moves.len()].copy_from_slice(moves);
                end += moves.len();
                points.move_ends[point + 1] = end as u32;
            }
        }
        Ok(points)
    }
}

/// Where each vertex's moves end, after a leading zero, and the moves, each vertex's in the targets' order.
fn moves_by_vertex<'a>(
    scratch: &mut Scratch<'a>,
    positions: &Source<'_, 3>,
    targets: Targets<'_, '_>,
    mode: MorphMode,
) -> Result<(&'a [u32], &'a [Move])> {
    let len = positions.len();
    let ends = scratch.take::<u32>(len + 2)?;
    ends.fill(0);
    let mut found = scratch.list::<(u32, Move)>()?;
    for (target, stream) in (0..).zip(targets) {
        let stream = stream?;
        check_input(&stream, "it", len, 3).map_err(|error| error.within(format_args!("morph_positions[{target}]")))?;
        let source = Source::<3>::first_of(stream);
        for vertex in 0..len {
            if let Some(offset) = morph_offset(source.item(vertex), positions.item(vertex), mode) {
                found.push((vertex as u32, Move { offset, target }))?;
                ends[vertex + 2] += 1;
            }
        }
        ensure!(found.len() <= i32::MAX as usize, Limit, "the morph targets move over {} vertices in all", i32::MAX);
    }
    (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
    let moves = scratch.take::<Move>(found.len())?;
    for &(vertex, found) in found.into_slice() {
        let end = &mut ends[vertex as usize + 1];
        moves[*end as usize] = found;
        *end += 1;
    }
    Ok((ends, moves))
}

/// Fills each triangle's points, and returns a vertex for each point.
fn number_points<'a>(
    scratch: &mut Scratch<'a>,
    vertices: &Vertices<'_>,
    rest: &Mesh<'_>,
    order: &[u32],
    corners: &mut [[u32; 3]],
) -> Result<&'a [u32]> {
    let point_of = scratch.take::<u32>(rest.vertex_count())?;
    let table = scratch.take::<u32>((rest.vertex_count() * 2).next_power_of_two())?;
    let firsts = scratch.take::<u32>(rest.vertex_count())?;
    point_of.fill(UNUSED);
    table.fill(UNUSED);
    let mask = table.len() - 1;
    let mut count = 0;
    for &triangle in order {
        for (side, corner) in corners[triangle as usize].iter_mut().enumerate() {
            let vertex = rest.vertex_at(triangle as usize * 3 + side) as u32;
            if point_of[vertex as usize] == UNUSED {
                let mut slot = vertices.hash(vertex) & mask;
                while table[slot] != UNUSED && vertices.key(firsts[table[slot] as usize]) != vertices.key(vertex) {
                    slot = (slot + 1) & mask;
                }
                if table[slot] == UNUSED {
                    table[slot] = count as u32;
                    firsts[count] = vertex;
                    count += 1;
                }
                point_of[vertex as usize] = table[slot];
            }
            *corner = point_of[vertex as usize];
        }
    }
    Ok(&firsts[..count])
}
