//! Skinning a deformer's groups with a vertex in each lane, by the arithmetic of [`vertex`](crate::kernel::deform::vertex).

use std::slice::from_raw_parts;

use super::Record;
use super::groups::{Cursor, Group, Groups, Row};
use super::rings::GROUP;
use super::targets::Chunk;
use crate::kernel::block::{BLOCK, Plane, load_xyz, store_xyz, vectors};
use crate::kernel::deform::directions::{Directions, mirror_bits, unit_tangent};
use crate::kernel::deform::influences::Skinning;
use crate::kernel::deform::palette::{Entry, add_dual, columns_of_duals};
use crate::kernel::deform::posed::{NORMAL, POSITION, TANGENT};
use crate::kernel::deform::vertex::{blended, entry_of};
use crate::simd::{
    Aligned, LARGE_BYTES, Lanes, MAX_LANES, Pair, Tier, Vector, Xyz, each, in_one_register, prefetch, with_eight_lanes,
};

/// The groups of a block.
pub(super) const BLOCK_GROUPS: usize = BLOCK / GROUP;

/// A large mesh's rows are asked for this far ahead.
const ROWS_AHEAD: usize = 96;

/// The plane of the tangents' w. Without tangents, it has a sign bit where a vertex is mirrored, if any joint mirrors.
pub(super) const SIGN: usize = TANGENT.end - 1;

/// A frame's means of skinning.
#[derive(Clone, Copy)]
pub(super) struct Skinner<'a> {
    pub groups: &'a Groups,
    pub palette: &'a [Entry],
    /// What is turned.
    pub directions: Directions,
    pub mirrors: bool,
}

/// A chunk's positions and normals, where they are not those at rest.
#[derive(Clone, Copy)]
pub(super) struct Morphed<'a> {
    pub positions: Option<&'a Chunk>,
    pub normals: Option<&'a Chunk>,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// Linear, in groups that all share their joints.
    Shared,
    Any,
    /// A weight of zero does not cancel a matrix that is not finite, so each vertex reads only its own.
    OneByOne,
}

/// A block's morphed positions or normals, in the order of its groups.
type Gathered = [[Row; 3]; BLOCK_GROUPS];

/// What the hot loop reads besides its groups' own rows.
#[derive(Clone, Copy)]
struct Block<'a> {
    groups: &'a [Group],
    positions: Option<&'a Gathered>,
    normals: Option<&'a Gathered>,
}

impl Skinner<'_> {
    /// Fills the planes with the vertices of a block of groups, in their order. Directions are not yet of unit length.
    #[inline(never)]
    pub(super) fn skin(
        &self,
        tier: Tier,
        groups: &[Group],
        cursor: &mut Cursor,
        morphed: Morphed<'_>,
        planes: &mut [Plane; 10],
    ) {
        let (positions, normals);
        let mut block = Block { groups, positions: None, normals: None };
        if let Some(records) = morphed.positions {
            positions = gather(tier, groups, records);
            block.positions = Some(&positions.0);
        }
        if let Some(records) = morphed.normals {
            normals = gather(tier, groups, records);
            block.normals = Some(&normals.0);
        }
        let start = *cursor;
        let is_shared = self.groups.skinning == Skinning::Linear && groups.iter().all(|it| it.joints_per_row == 1);
        let is_plain = is_shared && !self.mirrors;
        let any = |way, planes: &mut [Plane; 10]| with_eight_lanes!(tier, L => self.skin_in_lanes::<L>(way, block, start, planes));
        macro_rules! shared {
            ($normal:literal, $tangent:literal) => {{
                with_eight_lanes!(tier, L => {
                    let directions = Directions { normal: $normal, tangent: $tangent };
                    Skinner { directions, mirrors: false, ..*self }.skin_in_lanes::<L>(Way::Shared, block, start, planes)
                })
            }};
        }
        let has_no_nan;
        (*cursor, has_no_nan) = match (is_plain, self.directions.normal, self.directions.tangent) {
            (true, false, false) => shared!(false, false),
            (true, true, false) => shared!(true, false),
            (true, true, true) => shared!(true, true),
            _ => any(Way::Any, planes),
        };
        if !has_no_nan {
            any(Way::OneByOne, planes);
        }
    }

    /// Returns where the next block starts, and whether no position is NaN.
    #[inline(always)]
    fn skin_in_lanes<L: Lanes>(
        self,
        way: Way,
        block: Block<'_>,
        start: Cursor,
        planes: &mut [Plane; 10],
    ) -> (Cursor, bool) {
        let rest_rows = self.groups.rest_rows;
        let needed = if self.directions.tangent { 10 } else { 3 + 3 * usize::from(self.directions.normal) };
        assert!(needed <= rest_rows && !self.palette.is_empty() && block.groups.len() <= BLOCK_GROUPS);
        let first_row = self.groups.rows.as_ptr();
        let first_joint = self.groups.joints.as_ptr();
        let is_large = self.groups.rows.bytes() > LARGE_BYTES * 4;
        let Cursor { mut row, mut joint } = start;
        for (number, group) in block.groups.iter().enumerate() {
            let count = usize::from(group.count);
            let joint_count = if way == Way::Shared { count } else { count * usize::from(group.joints_per_row) };
            // SAFETY: the cursor is at this group, which has these rows and joints, and at least one weight.
            let (rest, weights, joints) = unsafe {
                std::hint::assert_unchecked(count > 0);
                let rest = first_row.add(row);
                (rest, from_raw_parts(rest.add(rest_rows), count), from_raw_parts(first_joint.add(joint), joint_count))
            };
            row += rest_rows + count;
            joint += joint_count;
            if is_large {
                (0..needed + 6).step_by(2).for_each(|row| prefetch(rest.wrapping_add(ROWS_AHEAD + row)));
            }
            let positions = block.positions.map_or(rest, |gathered| gathered[number].as_ptr());
            let normals = block.normals.map_or(rest.wrapping_add(NORMAL.start), |gathered| gathered[number].as_ptr());
            for lane in (0..GROUP).step_by(L::LANES) {
                let at = number * GROUP + lane;
                let columns = match way {
                    Way::Shared => self.linear::<L>(joints, weights, lane),
                    _ => self.any::<L>(way, joints, weights, lane),
                };
                // SAFETY: the group has the rows that are needed.
                unsafe {
                    apply::<L, true>(columns, positions, lane, &mut planes[POSITION], at);
                    if self.directions.normal {
                        apply::<L, false>(columns, normals, lane, &mut planes[NORMAL], at);
                    }
                    let mut sign = L::zero();
                    if self.directions.tangent {
                        apply::<L, false>(columns, rest.add(TANGENT.start), lane, &mut planes[TANGENT], at);
                        sign = L::load(&(&*rest.add(SIGN))[lane..]);
                    }
                    if self.mirrors || self.directions.tangent {
                        (if self.mirrors { sign ^ mirror_bits(columns) } else { sign }).store(&mut planes[SIGN][at..]);
                    }
                }
            }
        }
        let mut numbers = L::splat_bits(!0);
        for at in vectors::<L>(block.groups.len() * GROUP) {
            let position @ Xyz { x, y, z } = load_xyz::<L>(&planes[POSITION], at);
            numbers = numbers & (x.equal(x) & y.equal(y) & z.equal(z));
            if way == Way::OneByOne {
                store_xyz(position.with_one_nan(), &mut planes[POSITION], at);
            }
        }
        (Cursor { row, joint }, numbers.all())
    }

    #[inline(always)]
    fn linear<L: Lanes>(&self, joints: &[u32], weights: &[Row], lane: usize) -> [Xyz<L>; 4] {
        let entry = entry_of(self.palette, joints[0]);
        let weight = L::load(&weights[0][lane..]);
        let mut columns: [Xyz<L>; 4] = each(
            #[inline(always)]
            |column| column_of(entry, column) * weight,
        );
        for row in 1..weights.len() {
            let entry = entry_of(self.palette, joints[row]);
            let weight = L::load(&weights[row][lane..]);
            for (column, sum) in columns.iter_mut().enumerate() {
                *sum = *sum + column_of(entry, column) * weight;
            }
        }
        columns
    }

    /// Where the vertices share few joints, each one's matrix is blended whole, and they are then transposed.
    #[inline(always)]
    fn each_its_own<L: Lanes>(&self, joints: &[[u32; GROUP]], weights: &[Row], first: usize) -> [[L; 4]; 4] {
        let palette = self.palette;
        let blended: [[L::Pair; 2]; GROUP] = each(
            #[inline(always)]
            |item| {
                let lane = (first + item) % GROUP;
                let mut sums = [L::Pair::zero(); 2];
                for (joints, weights) in joints.iter().zip(weights).filter(|_| item < L::LANES) {
                    let entry = entry_of(palette, joints[lane]);
                    let weight = L::Pair::splat(weights[lane]);
                    sums = [sums[0] + L::Pair::load(entry) * weight, sums[1] + L::Pair::load(&entry[8..]) * weight];
                }
                sums
            },
        );
        each(
            #[inline(always)]
            |column| {
                L::from_items(
                    #[inline(always)]
                    |item| blended[item % GROUP][column / 2].halves()[column % 2],
                )
            },
        )
    }

    #[inline(always)]
    fn any<L: Lanes>(&self, way: Way, joints: &[u32], weights: &[Row], lane: usize) -> [Xyz<L>; 4] {
        let is_linear = self.groups.skinning == Skinning::Linear;
        let mut sums = [[L::zero(); 4]; 4];
        if way == Way::Any && is_linear && joints.len() > weights.len() {
            sums = self.each_its_own::<L>(joints.as_chunks().0, weights, lane);
        } else if way == Way::OneByOne || joints.len() > weights.len() {
            let mut entries = [[0.0; 16]; MAX_LANES];
            for (lane, entry) in (lane..).zip(&mut entries[..L::LANES]) {
                let joint = |row: usize| joints[if joints.len() > weights.len() { row * GROUP + lane } else { row }];
                let influences = weights.iter().enumerate().map(|(row, weights)| (joint(row), weights[lane]));
                *entry = blended(self.palette, self.groups.skinning, influences.filter(|(_, weight)| *weight != 0.0));
            }
            sums = L::from_matrices(&entries);
        } else if is_linear {
            return self.linear(joints, weights, lane);
        } else {
            for (&joint, weights) in joints.iter().zip(weights) {
                add_dual(&mut sums, entry_of(self.palette, joint), L::load(&weights[lane..]));
            }
        }
        if is_linear { each(|column| Xyz::of(sums[column])) } else { columns_of_duals(sums) }
    }
}

#[inline(always)]
fn column_of<V: Vector>(entry: &Entry, column: usize) -> Xyz<V> {
    Xyz::splat([entry[column * 4], entry[column * 4 + 1], entry[column * 4 + 2]])
}

/// Turns three rows into three planes, or moves them as [`moved`](crate::kernel::deform::vertex::moved) does. The matrix
/// fills the registers, so this goes an axis at a time and reads the rows again for each.
///
/// # Safety
/// The rows must exist.
#[inline(always)]
unsafe fn apply<L: Lanes, const MOVES: bool>(
    columns: [Xyz<L>; 4],
    rows: *const Row,
    lane: usize,
    planes: &mut [Plane],
    at: usize,
) {
    for (axis, plane) in planes[..3].iter_mut().enumerate() {
        let rows = in_one_register(rows.wrapping_add(axis)).wrapping_sub(axis);
        // SAFETY: the caller vouches for them.
        let [x, y, z] = unsafe { &*rows.cast::<[Row; 3]>() };
        let turned = columns[0].to_array()[axis] * L::load(&x[lane..])
            + columns[1].to_array()[axis] * L::load(&y[lane..])
            + columns[2].to_array()[axis] * L::load(&z[lane..]);
        (if MOVES { turned + (columns[3].to_array()[axis] + L::zero()) } else { turned }).store(&mut plane[at..]);
    }
}

#[inline(never)]
fn gather(tier: Tier, groups: &[Group], records: &Chunk) -> Aligned<Gathered> {
    let mut gathered = Aligned([[[0.0; GROUP]; 3]; BLOCK_GROUPS]);
    with_eight_lanes!(tier, L => for (group, rows) in groups.iter().zip(&mut gathered.0) {
        for lane in (0..GROUP).step_by(L::LANES) {
            let components = L::from_items(
                #[inline(always)]
                |item| <L as Lanes>::Quad::load(&records[usize::from(group.vertices[lane + item]) % records.len()]),
            );
            for (row, lanes) in rows.iter_mut().zip(components) {
                lanes.store(&mut row[lane..]);
            }
        }
    });
    gathered
}

/// Where a chunk's items lie, each with its floats side by side.
#[derive(Clone, Copy)]
pub(super) struct Outlet {
    pub start: *mut u8,
    pub stride: usize,
    /// Whether four floats may be written to each, and not just three.
    pub is_wide: bool,
}

impl Outlet {
    pub(super) fn of(records: &mut Chunk) -> Self {
        Self { start: records.as_mut_ptr().cast(), stride: size_of::<Record>(), is_wide: true }
    }

    /// `offsets` are those of each lane's item from the first.
    #[inline(always)]
    unsafe fn write<L: Lanes>(self, offsets: &[usize; GROUP], components: [L; 4]) {
        let address = |lane: usize| self.start.wrapping_add(offsets[lane]);
        // SAFETY: as for `scatter`.
        unsafe {
            match self.is_wide {
                true => L::to_items(
                    components,
                    #[inline(always)]
                    |lane, quad| quad.write(address(lane)),
                ),
                false => L::to_items(
                    components,
                    #[inline(always)]
                    |lane, quad| L::write_item::<3>(address(lane), quad),
                ),
            }
        }
    }
}

/// Writes each vertex of a block of groups to its own item in each outlet: the position, the normal and the tangent, with
/// [`SIGN`] after each if there is room. The tangent is finished here, where the stores hide its division.
///
/// # Safety
/// The outlets must have an item for each vertex of the chunk.
#[inline(always)]
pub(super) unsafe fn scatter<L: Lanes>(block: &[Group], planes: &[Plane; 10], outlets: [Option<Outlet>; 3]) {
    // SAFETY: the caller vouches for the items.
    unsafe {
        match outlets {
            // Whole vertices, the commonest output, need each one's offset only once.
            [Some(a), Some(b), Some(c)] if a.is_wide && b.is_wide && [a.stride; 2] == [b.stride, c.stride] => {
                let outlets = [a, b, c].map(|outlet| Some(Outlet { stride: a.stride, is_wide: true, ..outlet }));
                scatter_to::<L>(block, planes, outlets);
            }
            _ => scatter_to::<L>(block, planes, outlets),
        }
    }
}

#[inline(always)]
unsafe fn scatter_to<L: Lanes>(block: &[Group], planes: &[Plane; 10], outlets: [Option<Outlet>; 3]) {
    for (number, group) in block.iter().enumerate().take(BLOCK_GROUPS) {
        for lane in (0..GROUP).step_by(L::LANES) {
            let at = number * GROUP + lane;
            let vertices: [usize; GROUP] = each(|item| group.vertices[(lane + item) % GROUP].into());
            let sign = L::load(&planes[SIGN][at..]);
            macro_rules! write_to {
                ($which:literal, $values:expr) => {
                    if let Some(outlet) = outlets[$which] {
                        // SAFETY: as for `scatter`.
                        unsafe { outlet.write(&each(|item| vertices[item] * outlet.stride), $values.with_w(sign)) };
                    }
                };
            }
            let normal = load_xyz::<L>(&planes[NORMAL], at);
            write_to!(0, load_xyz::<L>(&planes[POSITION], at));
            write_to!(1, normal);
            write_to!(2, unit_tangent(load_xyz::<L>(&planes[TANGENT], at), normal));
        }
    }
}
