//! Which corners of a fan can share a vertex.

use super::Corner;

/// The components of unit vectors that are no further apart differ only by rounding.
pub(in crate::kernel) const ROUNDING: f32 = 4e-6;

/// A larger fan is sorted, so that the time does not grow with the square of its size.
const MAX_PAIRWISE: usize = 32;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(in crate::kernel) struct Entry {
    pub direction: [f32; 3],
    /// What must be equal.
    pub values: [f32; 2],
    pub corner: Corner,
    /// The corner whose direction stands for its class.
    leader: Corner,
}

impl Entry {
    #[inline(always)]
    pub(in crate::kernel) fn new(corner: Corner, direction: [f32; 3], values: [f32; 2]) -> Self {
        Self { direction, values, corner, leader: corner }
    }

    #[inline(always)]
    fn agrees(&self, other: &Self, tolerance: f32) -> bool {
        let near = |a: f32, b: f32, tolerance| (a - b).abs() <= tolerance || key(a) == key(b);
        (0..2).all(|at| near(self.values[at], other.values[at], 0.0))
            && (0..3).all(|at| near(self.direction[at], other.direction[at], tolerance))
    }
}

/// The same for 0 and -0, and for every NaN.
#[inline(always)]
fn key(value: f32) -> u32 {
    if value.is_nan() { !0 } else { (value + 0.0).to_bits() }
}

/// Sorts a fan's entries, and yields its classes. Each is in the order of its triangles, and has one direction.
pub(in crate::kernel) fn sort_into_classes(entries: &mut [Entry], tolerance: f32) -> impl Iterator<Item = &[Entry]> {
    let is_large = entries.len() > MAX_PAIRWISE;
    if is_large {
        // Cells that are much wider than the tolerance bring near directions together.
        let cell = |value: f32| (value * 4093.0 + 8192.3) as u32;
        entries.sort_unstable_by_key(|entry| {
            (entry.values.map(key), entry.direction.map(cell), entry.direction.map(key), entry.corner)
        });
    }
    for at in 1..entries.len() {
        let earlier = &entries[if is_large { at - 1 } else { 0 }..at];
        if let Some(&twin) = earlier.iter().find(|other| other.agrees(&entries[at], tolerance)) {
            entries[at] = Entry { corner: entries[at].corner, ..twin };
        }
    }
    entries.sort_unstable_by_key(|entry| (entry.leader, entry.corner));
    entries.chunk_by(|one, other| one.leader == other.leader)
}
