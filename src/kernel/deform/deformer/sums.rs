//! Summing normals and tangents around the rings.

use super::Record;
use super::rings::{BlockRings, GROUP, Rings};
use crate::kernel::UNUSED;
use crate::kernel::block::{BLOCK, Plane, store_xyz};
use crate::kernel::deform::posed::{NORMAL, POSITION, TANGENT, Vertices};
use crate::simd::{Lanes, Quad, Tier, Vector, Xyz, prefetch, with_eight_lanes};

/// Posed records, and the shared normals of their seams.
#[derive(Clone, Copy)]
pub(super) struct Posed<'a> {
    pub records: &'a [Record],
    pub shared: &'a [Record],
}

/// Copies a block of records into three planes or four.
#[inline(always)]
pub(super) fn to_planes<L: Lanes>(records: &[Record], planes: &mut [Plane]) {
    let records = &records[..BLOCK];
    for at in (0..BLOCK).step_by(L::LANES) {
        for (plane, lanes) in planes.iter_mut().zip(load_components::<L>(&records[at..])) {
            lanes.store(&mut plane[at..]);
        }
    }
}

#[inline(always)]
pub(super) fn load_components<L: Lanes>(records: &[Record]) -> [L; 4] {
    let records = &records[..L::LANES];
    L::from_items(
        #[inline(always)]
        |lane| L::Quad::load(&records[lane]),
    )
}

#[inline(always)]
pub(super) fn load_records<L: Lanes>(records: &[Record]) -> Xyz<L> {
    Xyz::of(load_components(records))
}

impl Rings {
    /// Sums the shared normals from the one numbered `first`.
    #[inline(never)]
    pub(super) fn sum_shared(&self, tier: Tier, records: &[Record], first: usize, sums: &mut [Record]) {
        with_eight_lanes!(tier, L => self.sum_shared_with::<<L as Lanes>::Quad>(records, first, sums));
    }

    #[inline(always)]
    fn sum_shared_with<Q: Quad>(&self, records: &[Record], first: usize, sums: &mut [Record]) {
        const NEXT: [usize; 4] = [1, 2, 0, 3];
        let faces = &*self.faces;
        for (ends, output) in self.face_ends[first..].windows(2).zip(sums) {
            let mut sum = Q::zero();
            for &[a, b, c] in &faces[ends[0] as usize..ends[1] as usize] {
                let origin = Q::load(&records[a as usize]);
                let from = Q::load(&records[b as usize]) - origin;
                let to = Q::load(&records[c as usize]) - origin;
                sum = sum + (from * to.shuffled(NEXT) - from.shuffled(NEXT) * to);
            }
            sum.shuffled(NEXT).store(output);
        }
    }

    /// Fills a block's planes with its positions and the sums of its normals, and of its tangents if asked.
    #[inline(never)]
    pub(super) fn sum_block(
        &self,
        tier: Tier,
        block: usize,
        surface: Posed<'_>,
        tangents: bool,
        vertices: &mut Vertices,
    ) {
        let rings = &self.blocks[block];
        let planes = &mut vertices.values.0;
        assert!(rings.records_needed as usize <= surface.records.len() && (!tangents || self.has_weights()));
        // SAFETY: the rings name no record past those that they need, and have weights if those are read.
        with_eight_lanes!(tier, L => unsafe {
            match (rings.narrow_base != UNUSED, tangents) {
                (true, true) => self.gather::<L, u16, true>(rings, block, surface.records, planes),
                (true, false) => self.gather::<L, u16, false>(rings, block, surface.records, planes),
                (false, true) => self.gather::<L, u32, true>(rings, block, surface.records, planes),
                (false, false) => self.gather::<L, u32, false>(rings, block, surface.records, planes),
            }
        });
        if let Some(&BlockRings { cold_lines: [first, end], .. }) = self.blocks.get(block + 1) {
            let records = self.cold_lines[first as usize..end as usize].iter();
            records.for_each(|&record| prefetch(surface.records.as_ptr().wrapping_add(record as usize)));
        }
        for patch in &self.patches[rings.patches[0] as usize..rings.patches[1] as usize] {
            let lane = patch.vertex as usize % BLOCK;
            let normal = surface.shared[patch.shared as usize];
            (0..3).for_each(|axis| planes[NORMAL][axis][lane] = normal[axis]);
            for term in if tangents { &self.terms[patch.terms[0] as usize..patch.terms[1] as usize] } else { &[] } {
                let [own, neighbour] = [patch.vertex, term.neighbour].map(|vertex| surface.records[vertex as usize]);
                (0..3).for_each(|axis| planes[TANGENT][axis][lane] += (neighbour[axis] - own[axis]) * term.weight);
            }
        }
    }

    fn has_weights(&self) -> bool {
        !self.weights.is_empty() || self.entries.is_empty()
    }

    /// # Safety
    /// The records that the block needs must exist, its entries must be of type `E`, and `TANGENTS` needs weights.
    #[inline(always)]
    unsafe fn gather<L: Lanes, E: Into<u32>, const TANGENTS: bool>(
        &self,
        rings: &BlockRings,
        block: usize,
        records: &[Record],
        planes: &mut [Plane; 10],
    ) {
        let own = &records[block * BLOCK..][..BLOCK];
        let base = records.as_ptr().wrapping_add(if size_of::<E>() == 2 { rings.narrow_base as usize } else { 0 });
        let mut entries = self.entries.as_ptr().wrapping_add(rings.first_entry as usize).cast::<E>();
        let mut weights = self.weights.as_ptr().wrapping_add(rings.first_weight as usize).cast::<f32>();
        for (group, pairs) in rings.pairs.into_iter().enumerate() {
            if block * BLOCK + group * GROUP >= self.vertex_count {
                break;
            }
            let rows = usize::from(pairs) * 2;
            for lane in (0..GROUP).step_by(L::LANES) {
                let at = group * GROUP + lane;
                let center = load_records::<L>(&own[at..]);
                let mut normal = Xyz::<L>::splat([0.0; 3]);
                let mut tangent = Xyz::<L>::splat([0.0; 3]);
                macro_rules! offset {
                    ($row:expr) => {{
                        let entry = $row * GROUP + lane;
                        // SAFETY: the group has this row, and the caller vouches for its records and weights.
                        unsafe {
                            let neighbours = L::from_items(
                                #[inline(always)]
                                |lane| {
                                    L::Quad::read(
                                        base.cast::<u8>().add(entries.add(entry + lane).read().into() as usize * 8),
                                    )
                                },
                            );
                            let offset = Xyz::of(neighbours) - center;
                            if TANGENTS {
                                tangent = tangent + offset * L::read(weights.add(entry).cast());
                            }
                            offset
                        }
                    }};
                }
                if rows > 0 {
                    let first = offset!(0);
                    let mut before = first;
                    let mut row = 1;
                    while row + 1 < rows {
                        prefetch(entries.wrapping_add(row * GROUP).wrapping_byte_add(1024));
                        if TANGENTS {
                            prefetch(weights.wrapping_add(row * GROUP).wrapping_byte_add(2048));
                        }
                        let after = offset!(row + 1);
                        let across = after - before;
                        normal = normal + offset!(row).cross(across);
                        (before, row) = (after, row + 2);
                    }
                    normal = normal + offset!(row).cross(first - before);
                }
                store_xyz(center, &mut planes[POSITION], at);
                store_xyz(normal, &mut planes[NORMAL], at);
                if TANGENTS {
                    store_xyz(tangent, &mut planes[TANGENT], at);
                }
            }
            (entries, weights) = (entries.wrapping_add(rows * GROUP), weights.wrapping_add(rows * GROUP));
        }
    }
}
