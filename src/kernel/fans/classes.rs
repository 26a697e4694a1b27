//! Which corners of a fan can share a vertex.

use super::Corner;
use crate::simd::{Baseline, Lanes, Vector};

/// The components of unit vectors that are no further apart differ only by rounding.
pub(in crate::kernel) const ROUNDING: f32 = 4e-6;

/// A larger fan is sorted, so that the time does not grow with the square of its size.
const MAX_PAIRWISE: usize = 32;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(in crate::kernel) struct Entry {
    /// A direction, and a fourth component that is a sign or zero.
    pub direction: [f32; 4],
    /// What must be equal, with one zero and one NaN.
    values: [u32; 2],
    pub corner: Corner,
    /// The corner whose direction stands for its class.
    leader: Corner,
}

type Quad = <Baseline as Lanes>::Quad;

impl Entry {
    #[inline(always)]
    pub(in crate::kernel) fn new(corner: Corner, direction: [f32; 4], [u, v]: [f32; 2]) -> Self {
        let key = |value: f32| if value.is_nan() { f32::NAN.to_bits() } else { (value + 0.0).to_bits() };
        Self { direction, values: [key(u), key(v)], corner, leader: corner }
    }

    #[inline(always)]
    pub(in crate::kernel) fn values(&self) -> [f32; 2] {
        bytemuck::cast(self.values)
    }

    #[inline(always)]
    fn agrees(&self, other: &Self, tolerance: f32) -> bool {
        let own = Quad::load(&self.direction);
        let theirs = Quad::load(&other.direction);
        let is_near = (own - theirs).abs().less(Quad::splat(tolerance)) | own.equal(theirs) | own.equal_bits(theirs);
        is_near.all() & (bytemuck::cast::<_, u64>(self.values) == bytemuck::cast::<_, u64>(other.values))
    }
}

/// The entries that [`sort_into_classes`] needs for a fan of this size.
pub(in crate::kernel) fn room_to_sort(len: usize) -> usize {
    len.max(2 * MAX_PAIRWISE + 1)
}

/// Yields the classes of the first `len` entries. Each is in the order of its triangles, and has one direction.
#[inline]
pub(in crate::kernel) fn sort_into_classes(
    entries: &mut [Entry],
    len: usize,
    tolerance: f32,
) -> impl Iterator<Item = &[Entry]> {
    let sorted =
        if len > MAX_PAIRWISE { sort_many(&mut entries[..len], tolerance) } else { sort_few(entries, len, tolerance) };
    sorted.chunk_by(|one, other| one.leader == other.leader)
}

fn sort_few(entries: &mut [Entry], len: usize, tolerance: f32) -> &[Entry] {
    let (given, sorted) = entries.split_at_mut(len);
    let mut count = 0;
    let mut left = (1u64 << len) - 1;
    while left != 0 {
        let leader = given[left.trailing_zeros() as usize];
        let mut others = left & (left - 1);
        (sorted[count], count, left) = (leader, count + 1, others);
        while others != 0 {
            // It is written whether it joins or not, since a branch on that would be a guess.
            let place = others.trailing_zeros();
            let entry = &given[place as usize];
            let joins = given[place as usize].agrees(&leader, tolerance);
            sorted[count] = Entry { corner: entry.corner, ..leader };
            (count, left, others) =
                (count + usize::from(joins), left ^ u64::from(joins) << place, others & (others - 1));
        }
    }
    &sorted[..len]
}

fn sort_many(entries: &mut [Entry], tolerance: f32) -> &[Entry] {
    // Cells that are much wider than the tolerance bring near directions together.
    let cell = |value: f32| (value * 4093.0 + 8192.3) as u32;
    entries.sort_unstable_by_key(|entry| {
        (entry.values, entry.direction.map(cell), entry.direction.map(|value| (value + 0.0).to_bits()), entry.corner)
    });
    for at in 1..entries.len() {
        if entries[at - 1].agrees(&entries[at], tolerance) {
            entries[at] = Entry { corner: entries[at].corner, ..entries[at - 1] };
        }
    }
    entries.sort_unstable_by_key(|entry| (entry.leader, entry.corner));
    entries
}
