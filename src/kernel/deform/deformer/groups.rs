//! A deformer's vertices, in groups of eight that follow nearly the same joints.
//!
//! A group has one list of joints, and a weight of zero where a vertex does not follow one. A frame then has a vertex in
//! each lane, and blends with no shuffle. Vertices are sorted within their chunk, whose output stays in cache.

use bytemuck::{Pod, Zeroable};

use super::rings::GROUP;
use super::targets::CHUNK;
use super::{DeformerOptions, Record};
use crate::Result;
use crate::context::{Allocator, Array, List, Workspace};
use crate::kernel::deform::influences::{MAX_INFLUENCES, Skinning};
use crate::kernel::deform::vertex::{JointsUsed, VertexSkin};
use crate::kernel::mesh::runs;

/// One number for each vertex of a group.
pub(super) type Row = [f32; GROUP];

/// With more joints than this, it costs less to blend each vertex's own.
const MAX_SHARED_JOINTS: usize = 10;

/// How many sets of joints are tried for the next place in a group.
const CANDIDATES: usize = 48;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Group {
    /// Within the chunk. The last group repeats a vertex.
    pub vertices: [u16; GROUP],
    /// Its rows of weights.
    pub count: u16,
    /// 1 if each row has one joint, or else `GROUP`: one for each vertex.
    pub joints_per_row: u16,
}

/// Where a group's rows and joints start.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cursor {
    pub row: usize,
    pub joint: usize,
}

#[derive(Debug)]
pub(super) struct Groups {
    pub skinning: Skinning,
    pub used: JointsUsed,
    pub groups: Array<Group>,
    /// One for each chunk.
    pub starts: Array<Cursor>,
    /// For each group, `rest_rows` of its vertices at rest, and then its weights.
    pub rows: Array<Row>,
    /// 3 for positions, 6 with normals, 10 with tangents.
    pub rest_rows: usize,
    pub joints: Array<u32>,
}

impl Groups {
    /// `rest` has the positions, and perhaps the normals and the tangents to be turned.
    pub(super) fn new(
        mut workspace: Workspace<'_>,
        allocator: Allocator,
        options: &DeformerOptions<'_>,
        len: usize,
        rest: [&[Record]; 3],
    ) -> Result<Option<Self>> {
        let Some(influences) = options.influences()? else { return Ok(None) };
        let used = JointsUsed::of(&influences, len)?;
        let scratch = &mut workspace.scratch;
        let skins = scratch.take::<VertexSkin>(CHUNK)?;
        let mut sorter = Sorter { sorted: scratch.list()?, leftovers: scratch.list()?, groups: scratch.list()? };
        let mut rows = scratch.list()?;
        let mut joints = scratch.list()?;
        let mut groups = Array::<Group>::zeroed(allocator, len.div_ceil(GROUP))?;
        let mut starts = Array::zeroed(allocator, len.div_ceil(CHUNK))?;
        let rest_rows =
            [3, 3, 4].into_iter().zip(rest).map(|(rows, records)| if records.is_empty() { 0 } else { rows });
        for ((chunk, groups), start) in runs(0..len, CHUNK).zip(groups.chunks_mut(CHUNK / GROUP)).zip(&mut *starts) {
            *start = Cursor { row: rows.len(), joint: joints.len() };
            let skins = &mut skins[..chunk.len()];
            chunk.clone().zip(&mut *skins).for_each(|(vertex, skin)| *skin = VertexSkin::of(&influences, vertex));
            for (group, &(_, vertices)) in groups.iter_mut().zip(sorter.group(skins)?) {
                for (records, count) in rest.into_iter().zip(rest_rows.clone()) {
                    let row = |axis: usize| vertices.map(|vertex| records[chunk.start + usize::from(vertex)][axis]);
                    (0..count).try_for_each(|axis| rows.push(row(axis)))?;
                }
                *group = push_influences(vertices, skins, &mut rows, &mut joints)?;
            }
        }
        Ok(Some(Self {
            skinning: options.skinning,
            used,
            groups,
            starts,
            rows: Array::copy_of(allocator, rows.into_slice())?,
            rest_rows: rest_rows.sum(),
            joints: Array::copy_of(allocator, joints.into_slice())?,
        }))
    }

    pub(super) fn bytes(&self) -> usize {
        self.groups.bytes() + self.starts.bytes() + self.rows.bytes() + self.joints.bytes()
    }
}

/// Vertices that have one set of joints, and are too few for a group: the set's bits, and where they are in the sort.
type Leftover = (u64, [usize; 2]);

/// A set of joints is a bit for each. Joints that share a bit only make for a worse choice.
struct Sorter<'a> {
    sorted: List<'a, (u64, u16)>,
    leftovers: List<'a, Leftover>,
    groups: List<'a, (u32, [u16; GROUP])>,
}

impl Sorter<'_> {
    /// A chunk's groups, each after its number of joints. Those rise, so that a frame's branches are foreseen.
    fn group(&mut self, skins: &[VertexSkin]) -> Result<&[(u32, [u16; GROUP])]> {
        self.sorted.clear();
        self.leftovers.clear();
        self.groups.clear();
        for (vertex, skin) in (0..).zip(skins) {
            self.sorted.push((skin.iter().fold(0, |set, (joint, _)| set | 1 << (joint % 64)), vertex))?;
        }
        self.sorted.as_mut_slice().sort_unstable();
        self.take_whole_groups()?;
        self.join_leftovers()?;
        self.groups.as_mut_slice().sort_unstable();
        Ok(self.groups.as_mut_slice())
    }

    fn take_whole_groups(&mut self) -> Result<()> {
        let mut end = 0;
        for alike in self.sorted.as_mut_slice().chunk_by(|a, b| a.0 == b.0) {
            let set = alike[0].0;
            let (whole, left) = alike.as_chunks::<GROUP>();
            whole.iter().try_for_each(|group| self.groups.push((set.count_ones(), group.map(|member| member.1))))?;
            end += alike.len();
            if !left.is_empty() {
                self.leftovers.push((set, [end - left.len(), end]))?;
            }
        }
        Ok(())
    }

    /// Fills each group with whichever leftovers add the fewest joints to it, and of those have the most.
    fn join_leftovers(&mut self) -> Result<()> {
        let sorted = self.sorted.as_mut_slice();
        let mut leftovers = self.leftovers.as_mut_slice();
        while let Some(&(mut joints, [first, _])) = leftovers.first() {
            let mut vertices = [sorted[first].1; GROUP];
            let mut filled = 0;
            while filled < GROUP && !leftovers.is_empty() {
                let cost = |&at: &usize| ((leftovers[at].0 & !joints).count_ones(), !leftovers[at].0.count_ones());
                let best = (0..leftovers.len().min(CANDIDATES)).min_by_key(cost).unwrap_or(0);
                let (set, [start, end]) = &mut leftovers[best];
                joints |= *set;
                while filled < GROUP && start < end {
                    vertices[filled] = sorted[*start].1;
                    filled += 1;
                    *start += 1;
                }
                if start == end {
                    leftovers[..=best].rotate_right(1);
                    leftovers = &mut leftovers[1..];
                }
            }
            self.groups.push((joints.count_ones(), vertices))?;
        }
        Ok(())
    }
}

fn push_influences(
    vertices: [u16; GROUP],
    skins: &[VertexSkin],
    rows: &mut List<'_, Row>,
    joints: &mut List<'_, u32>,
) -> Result<Group> {
    let skins = vertices.map(|vertex| &skins[usize::from(vertex)]);
    // Each vertex's joints rise, so this merges them.
    let mut next = [0; GROUP];
    let mut shared = [(0, [0.0; GROUP]); GROUP * MAX_INFLUENCES];
    let mut count = 0;
    let joint_at = |lane: usize, at: usize| (at < skins[lane].count as usize).then(|| skins[lane].joints[at]);
    while let Some(joint) = (0..GROUP).filter_map(|lane| joint_at(lane, next[lane])).min() {
        shared[count].0 = joint;
        for (lane, next) in next.iter_mut().enumerate().filter(|(lane, next)| joint_at(*lane, **next) == Some(joint)) {
            shared[count].1[lane] = skins[lane].weights[*next];
            *next += 1;
        }
        count += 1;
    }
    if count <= MAX_SHARED_JOINTS {
        for &(joint, weights) in &shared[..count] {
            joints.push(joint)?;
            rows.push(weights)?;
        }
        return Ok(Group { vertices, count: count as u16, joints_per_row: 1 });
    }
    let count = next.into_iter().fold(0, usize::max);
    for at in 0..count {
        skins.iter().try_for_each(|skin| joints.push(skin.joints[at]))?;
        rows.push(skins.map(|skin| skin.weights[at]))?;
    }
    Ok(Group { vertices, count: count as u16, joints_per_row: GROUP as u16 })
}
