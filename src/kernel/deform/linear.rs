//! Linear blend skinning of a block, where every vertex is ordinary. A matrix is blended whole, in as few vectors as hold
//! it, and moves its vertex without a transpose. Its bottom row sums the weights, by which the position is then divided.

use super::directions::{handedness, unit_tangent};
use super::influences::{MAX_INFLUENCES, Rows};
use super::palette::Entry;
use super::posed::AHEAD;
use crate::buffer::Format;
use crate::kernel::access::Direct;
use crate::kernel::block::{BLOCK, Plane, load_xyz, store_xyz, vectors};
use crate::simd::{Lanes, Quad, Quads, Vector, Xyz, each, in_one_register, prefetch};

/// For each influence of a block's vertices, where its matrix is in the palette, in units of eight bytes, which an
/// address mode can scale.
pub(super) type Places = [[u32; BLOCK]; MAX_INFLUENCES];

/// A joint's place is its number times this.
const PLACE_SCALE: usize = size_of::<Entry>() / 8;

/// A mesh of more vertices is unlikely to be in the core's own cache.
const CACHED_VERTICES: usize = 1 << 13;

/// Where vertices are read, or written. Each stream is planar or adjacent.
#[derive(Clone, Copy)]
pub(super) struct Vectors {
    pub position: Direct<3>,
    pub normal: Option<Direct<3>>,
    pub tangent: Option<Direct<4>>,
}

impl Vectors {
    fn are_adjacent(&self) -> bool {
        matches!(
            (self.position, self.normal, self.tangent),
            (Direct::Adjacent(..), None | Some(Direct::Adjacent(..)), None | Some(Direct::Adjacent(..)))
        )
    }
}

/// A block's moved positions, normals and tangents. Row r has a quad for each vertex whose number leaves r when divided
/// by 4.
pub(super) type Moved = [[Plane; 4]; 3];

/// The mask of the sums of weights that need no care.
#[inline(always)]
pub(super) fn is_ordinary<V: Vector>(sum: V) -> V {
    V::splat(1e-6).less(sum) & sum.less(V::splat(1e6))
}

/// Each vector's place in a block, and its first item. The last overlaps the one before, unless it is whole.
#[inline(always)]
fn overlapping<L: Lanes>(len: usize) -> impl Iterator<Item = (usize, usize)> {
    vectors::<L>(len).map(move |at| (at, at.min(len - L::LANES)))
}

/// Some vertices' influences.
#[derive(Clone, Copy)]
pub(super) struct Blend<'a> {
    pub palette: &'a [Entry],
    pub count: usize,
    /// `count` for each vertex.
    pub places: *const u32,
    pub weights: *const u8,
    pub weight_stride: usize,
}

impl Blend<'_> {
    /// The columns of the matrices of vertex `first` and of every fourth after it, one in each quad.
    ///
    /// # Safety
    /// The vertices must have influences, whose places are in the palette.
    #[inline(always)]
    unsafe fn columns<L: Quads>(&self, first: usize) -> [L; 4] {
        let mut sums = [L::zero(); 4];
        let parts = 16 / L::LANES;
        macro_rules! add {
            ($at:expr, |$sum:ident, $share:ident| $new:expr) => {
                for quad in 0..L::LANES / 4 {
                    // SAFETY: the caller vouches for them.
                    let (entry, weight) = unsafe { self.influence(first + quad * 4, $at) };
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
        L::columns(sums)
    }

    /// # Safety
    /// As for [`columns`](Self::columns).
    #[inline(always)]
    pub(super) unsafe fn influence(&self, vertex: usize, at: usize) -> (&Entry, f32) {
        // SAFETY: the caller vouches for them.
        unsafe {
            let place = self.places.add(vertex * self.count + at).read() as usize;
            let weight = self.weights.add(vertex * self.weight_stride).cast::<f32>().add(at).read_unaligned();
            (&*in_one_register(self.palette.as_ptr().byte_add(place * 8)), weight)
        }
    }

    #[inline(always)]
    fn after(&self, vertex: usize) -> Self {
        let places = self.places.wrapping_add(vertex * self.count);
        Self { places, weights: self.weights.wrapping_add(vertex * self.weight_stride), ..*self }
    }

    /// Moves `len` vertices, which are the items of `from` from `first`, for [`write_all`] to finish.
    ///
    /// # Safety
    /// As for [`columns`](Self::columns). The items must exist, and be a vector at least.
    #[inline(always)]
    pub(super) unsafe fn move_all<L: Quads>(
        &self,
        vectors: &[Vectors; 2],
        first: usize,
        len: usize,
        moved: &mut Moved,
    ) {
        // SAFETY: the caller vouches for them.
        unsafe {
            match (vectors[0].are_adjacent(), self.count) {
                (true, 4) => Blend { count: 4, ..*self }.move_from::<L, true>(vectors, first, len, moved),
                (false, 4) => Blend { count: 4, ..*self }.move_from::<L, false>(vectors, first, len, moved),
                _ => self.move_from::<L, false>(vectors, first, len, moved),
            }
        }
    }

    #[inline(always)]
    unsafe fn move_from<L: Quads, const ADJACENT: bool>(
        &self,
        &[from, to]: &[Vectors; 2],
        first: usize,
        len: usize,
        moved: &mut Moved,
    ) {
        let fourth = L::from_quads(
            #[inline(always)]
            |_| Quad::new([0.0, 0.0, 0.0, f32::from_bits(!0)]),
        );
        for (vector, at) in overlapping::<L>(len) {
            let blend = self.after(at);
            let item = first + at;
            if first >= CACHED_VERTICES {
                prefetch_items::<L>(from.position, item + AHEAD);
                prefetch_items::<L>(to.position, item + AHEAD);
            }
            // SAFETY: as for `move_all`.
            unsafe {
                let mut lanes = [[L::zero(); 4]; 3];
                if !ADJACENT {
                    lanes[0] = read(from.position, item);
                    lanes[1] = read(from.normal.unwrap_or(Direct::Other), item);
                    lanes[2] = read(from.tangent.unwrap_or(Direct::Other), item);
                }
                macro_rules! step {
                    ($($row:literal)+) => {$(
                        let [x, y, z, translation] = blend.columns::<L>($row);
                        let rest = spread::<L, 3, ADJACENT, { $row * 0x55 }>(from.position, item, lanes[0]);
                        (x * rest[0] + y * rest[1] + z * rest[2] + translation).store(&mut moved[0][$row][vector..]);
                        if let Some(normal) = from.normal {
                            let rest = spread::<L, 3, ADJACENT, { $row * 0x55 }>(normal, item, lanes[1]);
                            (x * rest[0] + y * rest[1] + z * rest[2]).store(&mut moved[1][$row][vector..]);
                        }
                        if let Some(tangent) = from.tangent {
                            let rest = spread::<L, 4, ADJACENT, { $row * 0x55 }>(tangent, item, lanes[2]);
                            let turned = x * rest[0] + y * rest[1] + z * rest[2];
                            fourth.select(rest[3], turned).store(&mut moved[2][$row][vector..]);
                        }
                    )+};
                }
                step!(0 1 2 3);
            }
        }
    }
}

/// For one row of a vector of items, x, y and z each filling its item's quad, and then quads that end in w. Unless the items
/// are `ADJACENT`, they come from `lanes`.
#[inline(always)]
unsafe fn spread<L: Quads, const N: usize, const ADJACENT: bool, const ORDER: i32>(
    place: Direct<N>,
    first: usize,
    [x, y, z, w]: [L; 4],
) -> [L; 4] {
    if !ADJACENT {
        return [x.spread::<ORDER>(), y.spread::<ORDER>(), z.spread::<ORDER>(), w.spread::<ORDER>()];
    }
    // SAFETY: the caller vouches for the arrangement, and for a vector of items.
    unsafe {
        let Direct::Adjacent(start, stride) = place else { std::hint::unreachable_unchecked() };
        let items = L::from_quads(
            #[inline(always)]
            |quad| L::read_item::<N>(start.add((first + ORDER as usize % 4 + quad * 4) * stride)),
        );
        [items.spread::<0>(), items.spread::<0x55>(), items.spread::<0xaa>(), items]
    }
}

/// Writes what [`Blend::move_all`] made. Returns false, having written anything, if a vertex is not ordinary.
///
/// In one loop with the blend, a vector's square roots and divisions would not overlap the next one's.
///
/// # Safety
/// The items must exist, and be a vector at least.
#[inline(always)]
pub(super) unsafe fn write_all<L: Quads>(moved: &mut Moved, to: Vectors, first: usize, len: usize) -> bool {
    let [positions, normals, tangents] = moved;
    let mut are_ordinary = L::splat_bits(!0);
    let spills = [to.position.is_followed_by(to.normal), to.normal.is_some_and(|it| it.is_followed_by(to.tangent))];
    // SAFETY: the caller vouches for the items, and what a store spills into is written after it.
    unsafe {
        for (vector, at) in overlapping::<L>(len) {
            let components = lanes_of::<L>(positions, vector);
            let position = Xyz::of(components) * (L::splat(1.0) / components[3]);
            let is_finite = (position.x + position.y + position.z).abs().less(L::splat(f32::INFINITY));
            are_ordinary = are_ordinary & is_ordinary(components[3]) & is_finite;
            write(position.with_w(position.z), to.position, first + at, spills[0]);
        }
        if let Some(place) = to.normal {
            for (vector, at) in overlapping::<L>(len) {
                let normal = Xyz::of(lanes_of::<L>(normals, vector)).direction();
                store_xyz(normal, normals, vector);
                write(normal.with_w(normal.z), place, first + at, spills[1]);
            }
        }
        if let Some(place) = to.tangent {
            for (vector, at) in overlapping::<L>(len) {
                let components = lanes_of::<L>(tangents, vector);
                let normal = if to.normal.is_some() { load_xyz(normals, vector) } else { Xyz::splat([0.0; 3]) };
                let tangent = unit_tangent(Xyz::of(components), normal);
                write(tangent.with_w(handedness(components[3])), place, first + at, false);
            }
        }
    }
    are_ordinary.all()
}

#[inline(always)]
fn lanes_of<L: Quads>(rows: &[Plane; 4], vector: usize) -> [L; 4] {
    L::transposed_quads(each(
        #[inline(always)]
        |row| L::load(&rows[row][vector..]),
    ))
}

impl Direct<3> {
    /// Whether the word after each item is the other's, so that an item can be written as four.
    #[inline(always)]
    pub(super) fn is_followed_by<const N: usize>(self, other: Option<Direct<N>>) -> bool {
        let (Self::Adjacent(start, stride), Some(Direct::Adjacent(next, next_stride))) = (self, other) else {
            return false;
        };
        start.wrapping_add(12) == next && stride == next_stride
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
unsafe fn read<L: Lanes, const N: usize>(place: Direct<N>, first: usize) -> [L; 4] {
    // SAFETY: the caller vouches for a vector of items.
    unsafe {
        match place {
            Direct::Planar(planes) => each(
                #[inline(always)]
                |component| L::read(planes[component.min(N - 1)].add(first).cast()),
            ),
            Direct::Adjacent(start, stride) => L::from_items(
                #[inline(always)]
                |lane| L::read_item::<N>(start.add(first * stride).add(lane * stride)),
            ),
            Direct::Other => [L::zero(); 4],
        }
    }
}

/// # Safety
/// There must be a vector of items from `first`, and with `spills` a writable word after each.
#[inline(always)]
pub(super) unsafe fn write<L: Lanes, const N: usize>(components: [L; 4], place: Direct<N>, first: usize, spills: bool) {
    // SAFETY: the caller vouches for them.
    unsafe {
        match place {
            Direct::Planar(planes) => {
                for (plane, lanes) in planes.into_iter().zip(components) {
                    lanes.write(plane.add(first).cast());
                }
            }
            Direct::Adjacent(start, stride) if spills || N == 4 => L::to_items(
                components,
                #[inline(always)]
                |lane, item| item.write(start.add(first * stride).add(lane * stride)),
            ),
            Direct::Adjacent(start, stride) => L::to_items(
                components,
                #[inline(always)]
                |lane, item| L::write_item::<N>(start.add(first * stride).add(lane * stride), item),
            ),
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
