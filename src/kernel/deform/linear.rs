//! Linear blend skinning. A matrix is blended whole, in as few vectors as hold it, and moves its vertex without a
//! transpose.

use super::influences::{MAX_INFLUENCES, Rows};
use super::palette::Entry;
use super::posed::AHEAD;
use crate::buffer::Format;
use crate::kernel::access::Direct;
use crate::kernel::block::{BLOCK, Plane, vectors};
use crate::simd::{Lanes, Quads, Scalar, Xyz, each, in_one_register, prefetch};

/// For each influence of a block's vertices, where its matrix is in the palette, in units of eight bytes, which an
/// address mode can scale.
pub(super) type Places = [[u32; BLOCK]; MAX_INFLUENCES];

/// A joint's place is its number times this.
pub(super) const PLACE_SCALE: usize = size_of::<Entry>() / 8;

/// A mesh of more vertices is unlikely to be in the core's own cache.
const CACHED_VERTICES: usize = 1 << 13;

/// Where the positions and up to two directions are read, or written. Each is planar or adjacent.
#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub position: Direct<3>,
    pub directions: [Option<Direct<3>>; 2],
}

/// A block's moved positions and directions. Row r has a quad for each vertex whose number leaves r when divided by 4.
pub(super) type Moved = [[Plane; 4]; 3];

/// Each vector's place in a block, and its first item. The last overlaps the one before, unless it is whole.
#[inline(always)]
fn overlapping<L: Lanes>(len: usize) -> impl Iterator<Item = (usize, usize)> {
    vectors::<L>(len).map(move |at| (at, at.min(len - L::LANES)))
}

/// Some vertices' influences.
#[derive(Clone, Copy)]
pub(super) struct Blend<'a, P> {
    pub palette: &'a [Entry],
    pub count: usize,
    /// `count` for each vertex.
    pub places: *const P,
    pub weights: *const u8,
    pub weight_stride: usize,
}

impl<P: Copy + Into<u32>> Blend<'_, P> {
    /// The columns of the matrices of vertex `first` and of others `apart` from it, one in each quad.
    ///
    /// # Safety
    /// The vertices must have influences, whose places are in the palette.
    #[inline(always)]
    pub(super) unsafe fn columns<L: Quads>(&self, first: usize, apart: usize) -> [L; 4] {
        let (mut sums, parts) = ([L::zero(); 4], 16 / L::LANES);
        macro_rules! add {
            ($at:expr, |$sum:ident, $share:ident| $new:expr) => {
                for quad in 0..L::LANES / 4 {
                    // SAFETY: the caller vouches for them.
                    let (entry, weight) = unsafe { self.influence(first + quad * apart, $at) };
                    for (part, $sum) in sums[quad * parts..][..parts].iter_mut().enumerate() {
                        let $share = L::load(&entry[part * L::LANES..]) * L::splat(weight);
                        *$sum = $new;
                    }
                }
            };
        }
        add!(0, |sum, share| share);
        for at in 1..self.count {
            add!(at, |sum, share| *sum + share);
        }
        let [x, y, z, translation] = L::columns(sums);
        // Weights of zero can leave a -0.
        [x, y, z, translation + L::zero()]
    }

    #[inline(always)]
    unsafe fn influence(&self, vertex: usize, at: usize) -> (&Entry, f32) {
        // SAFETY: as for `columns`.
        unsafe {
            let place = self.places.add(vertex * self.count + at).read().into() as usize;
            let weight = self.weights.add(vertex * self.weight_stride).cast::<f32>().add(at).read_unaligned();
            (&*in_one_register(self.palette.as_ptr().byte_add(place * 8)), weight)
        }
    }

    #[inline(always)]
    pub(super) fn after(&self, vertex: usize) -> Self {
        let (places, weights) =
            (self.places.wrapping_add(vertex * self.count), self.weights.wrapping_add(vertex * self.weight_stride));
        Self { places, weights, ..*self }
    }

    /// Moves `len` vertices, which are the items of `from` from `first`, for [`write_all`] to finish.
    ///
    /// # Safety
    /// As for [`columns`](Self::columns). The items must exist, and be a vector at least.
    #[inline(always)]
    pub(super) unsafe fn move_all<L: Quads>(
        &self,
        [from, to]: &[Vectors; 2],
        first: usize,
        len: usize,
        moved: &mut Moved,
    ) {
        let ahead = if first >= CACHED_VERTICES { &[from.position, to.position][..] } else { &[] };
        for (vector, at) in overlapping::<L>(len) {
            let blend = self.after(at);
            ahead.iter().for_each(|&place| prefetch_items::<L>(place, first + at + AHEAD));
            // SAFETY: the caller vouches for the items.
            unsafe {
                let mut rest = [read::<L>(from.position, first + at); 3];
                for (rest, place) in rest[1..].iter_mut().zip(from.directions) {
                    if let Some(place) = place {
                        *rest = read(place, first + at);
                    }
                }
                macro_rules! step {
                    ($($lane:literal)+) => {$(
                        let [x, y, z, translation] = blend.columns::<L>($lane, 4);
                        for which in 0..3 {
                            if which == 0 || from.directions[which - 1].is_some() {
                                let turned = x * rest[which].x.spread::<{ $lane * 0x55 }>()
                                    + y * rest[which].y.spread::<{ $lane * 0x55 }>()
                                    + z * rest[which].z.spread::<{ $lane * 0x55 }>();
                                let row = &mut moved[which][$lane][vector..];
                                (if which == 0 { turned + translation } else { turned }).store(row);
                            }
                        }
                    )+};
                }
                step!(0 1 2 3);
            }
        }
    }

    /// The scalar twin of [`move_all`](Self::move_all) and [`write_all`], with their conditions.
    pub(super) unsafe fn move_each(&self, [from, to]: &[Vectors; 2], first: usize, len: usize) {
        for (vertex, item) in (first..first + len).enumerate() {
            // SAFETY: the caller vouches for the items.
            unsafe {
                let shares = (0..self.count).map(|at| self.influence(vertex, at));
                let shares = shares.map(|(entry, weight)| entry.map(|value| value * weight));
                let sum = shares.reduce(|sum, share| each(|at| sum[at] + share[at])).unwrap_or_default();
                let [x, y, z, translation] = each(|column| Xyz::<Scalar>::splat(each(|row| sum[column * 4 + row])));
                let turned = |rest: Xyz<Scalar>| x * rest.x + y * rest.y + z * rest.z;
                let moved = turned(read(from.position, item)) + (translation + Xyz::splat([0.0; 3]));
                write(moved.with_one_nan(), to.position, item);
                for (from, to) in from.directions.into_iter().flatten().zip(to.directions.into_iter().flatten()) {
                    write(turned(read(from, item)).normalized(), to, item);
                }
            }
        }
    }
}

/// Writes what [`Blend::move_all`] made, with unit directions. In one loop with the blend, a vector's square root and
/// divisions would not overlap the next one's.
///
/// # Safety
/// The items must exist, and be a vector at least.
#[inline(always)]
pub(super) unsafe fn write_all<L: Quads>(moved: &Moved, to: &Vectors, first: usize, len: usize) {
    for (which, place) in [Some(to.position), to.directions[0], to.directions[1]].into_iter().enumerate() {
        let Some(place) = place else { continue };
        for (vector, at) in overlapping::<L>(len) {
            let rows: [L; 4] = each(
                #[inline(always)]
                |row| L::load(&moved[which][row][vector..]),
            );
            let vectors = Xyz::of(L::transposed_quads(rows));
            // SAFETY: the caller vouches for the items.
            unsafe { write(if which == 0 { vectors.with_one_nan() } else { vectors.normalized() }, place, first + at) };
        }
    }
}

/// Asks for a vector of adjacent items. Outputs are written in bursts, which the processor does not foresee.
#[inline(always)]
fn prefetch_items<L: Lanes>(place: Direct<3>, first: usize) {
    if let Direct::Adjacent(start, stride) = place {
        (0..L::LANES).step_by(2).for_each(|lane| prefetch(start.wrapping_add((first + lane) * stride)));
    }
}

#[inline(always)]
unsafe fn read<L: Lanes>(place: Direct<3>, first: usize) -> Xyz<L> {
    // SAFETY: the caller vouches for a vector of items.
    unsafe {
        match place {
            Direct::Planar(planes) => Xyz::read(planes, first),
            Direct::Adjacent(start, stride) => Xyz::of(L::from_items(
                #[inline(always)]
                |lane| L::read_item::<3>(start.add(first * stride).add(lane * stride)),
            )),
            Direct::Other => Xyz::splat([0.0; 3]),
        }
    }
}

#[inline(always)]
unsafe fn write<L: Lanes>(vectors: Xyz<L>, place: Direct<3>, first: usize) {
    // SAFETY: the caller vouches for a vector of items.
    unsafe {
        match place {
            Direct::Planar(planes) => vectors.write(planes, first),
            Direct::Adjacent(start, stride) => {
                let mut address = start.add(first * stride);
                L::to_items(
                    vectors.with_w(L::zero()),
                    #[inline(always)]
                    |_, item| {
                        L::write_item::<3>(address, item);
                        address = address.wrapping_add(stride);
                    },
                )
            }
            Direct::Other => {}
        }
    }
}

/// Fills the places of `len` vertices, `count` for each.
///
/// # Safety
/// There must be a row of `count` joints for each.
#[inline(always)]
pub(super) unsafe fn find_places(joints: Rows, count: usize, len: usize, places: &mut Places) {
    let places = &mut places.as_flattened_mut()[..len * count];
    // SAFETY: the caller vouches for the rows, and the format gives their type.
    unsafe {
        match joints.format {
            Format::U8 => scale_joints::<u8>(joints, count, places),
            Format::U16 => scale_joints::<u16>(joints, count, places),
            _ => scale_joints::<u32>(joints, count, places),
        }
    }
}

#[inline(always)]
unsafe fn scale_joints<J: Copy + Into<u32>>(Rows { first, stride, .. }: Rows, count: usize, places: &mut [u32]) {
    let place = |joint: J| joint.into() * PLACE_SCALE as u32;
    // SAFETY: as for `find_places`.
    unsafe {
        if stride == count * size_of::<J>() {
            for (at, to) in places.iter_mut().enumerate() {
                *to = place(first.cast::<J>().add(at).read_unaligned());
            }
        } else if count == 4 {
            for (vertex, to) in places.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let joints = first.add(vertex * stride).cast::<[J; 4]>().read_unaligned();
                *to = each(|at| place(joints[at]));
            }
        } else {
            for (vertex, row) in places.chunks_exact_mut(count).enumerate() {
                for (at, to) in row.iter_mut().enumerate() {
                    std::ptr::write_volatile(
                        to,
                        place(first.add(vertex * stride).cast::<J>().add(at).read_unaligned()),
                    );
                }
            }
        }
    }
}
