//! Moving items between a stream of any layout and the lanes, touching no byte outside the items.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use super::block::{decode, encode};
use crate::Result;
use crate::buffer::{Format, Layout, Stream, StreamMut, vertex_span};
use crate::context::SharedWrites;
use crate::error::ensure;
use crate::simd::{LARGE_BYTES, Lanes, MAX_LANES, Quad, Vector, each, prefetch, read_alone};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrangement {
    /// An array of f32 for each component.
    Planar,
    /// An item's f32 components side by side: packed or interleaved.
    Adjacent,
    /// Anything else, read a component at a time and converted in lanes.
    Other,
}

/// The first `N` components of a stream's items.
#[derive(Clone, Copy)]
struct Items<const N: usize> {
    layout: Layout,
    arrangement: Arrangement,
    is_large: bool,
}

/// How many items ahead a large stream is prefetched. Kernels read in bursts, which the processor does not foresee.
const LOOKAHEAD: usize = 256;

/// Asks for a later item of adjacent ones. Some processors do not foresee masked loads, which read them.
#[inline(always)]
pub(super) fn prefetch_adjacent(item: *const u8, stride: usize) {
    prefetch(item.wrapping_add(stride.wrapping_mul(LOOKAHEAD)));
}

/// Refuses a stream that does not have `len` items of at least `needed` components.
#[inline]
pub(super) fn check_input(stream: &Stream<'_>, name: &str, len: usize, needed: usize) -> Result<()> {
    ensure!(stream.len() == len, Mismatch, "{name} has {} items, but there are {len} vertices", stream.len());
    check_components(stream.components(), name, needed)
}

/// Refuses a stream that has no room for `len` items of `needed` components.
#[inline]
pub(super) fn check_output(stream: &StreamMut<'_>, name: &str, len: usize, needed: usize) -> Result<()> {
    ensure!(stream.len() >= len, Capacity, "{name} has room for {} items; it needs {len}", stream.len());
    check_components(stream.components(), name, needed)
}

#[inline(always)]
fn check_components(components: usize, name: &str, needed: usize) -> Result<()> {
    ensure!(components >= needed, Argument, "{name} has {components} components; it needs {needed}");
    Ok(())
}

/// Where a stream's floats lie.
#[derive(Clone, Copy)]
pub(super) enum Direct<const N: usize> {
    Planar([*mut f32; N]),
    /// The first item, and the stride.
    Adjacent(*mut u8, usize),
    Other,
}

impl<const N: usize> Direct<N> {
    /// Panics if the layout has too few components.
    #[inline(always)]
    pub(super) fn of(layout: &Layout) -> Self {
        Items::<N>::first_of(layout).direct()
    }
}

impl<const N: usize> Items<N> {
    #[inline(always)]
    fn direct(&self) -> Direct<N> {
        match self.arrangement {
            Arrangement::Planar => Direct::Planar(each(|component| self.layout.first[component].cast())),
            Arrangement::Adjacent => Direct::Adjacent(self.layout.first[0], self.layout.stride),
            Arrangement::Other => Direct::Other,
        }
    }

    #[inline(always)]
    fn first_of(layout: &Layout) -> Self {
        assert!(layout.components >= N);
        let layout = Layout { components: N, ..*layout };
        let arrangement = match layout.format {
            Format::F32 if layout.stride == size_of::<f32>() => Arrangement::Planar,
            Format::F32 if layout.is_adjacent() => Arrangement::Adjacent,
            _ => Arrangement::Other,
        };
        Self { layout, arrangement, is_large: layout.len.saturating_mul(layout.stride) > LARGE_BYTES }
    }

    /// The arrangement of a whole vector of items from `first`. The last few items of a stream are `Other`, and
    /// so is everything on the scalar tier, which is a reference for the rest.
    #[inline(always)]
    fn arrangement_at<L: Lanes>(&self, first: usize) -> Arrangement {
        if L::LANES > 1 && first < self.layout.len && self.layout.len - first >= L::LANES {
            self.arrangement
        } else {
            Arrangement::Other
        }
    }

    #[inline(always)]
    fn prefetch_after<L: Lanes>(&self, first: usize) {
        if L::LANES == 1 || !self.is_large {
            return;
        }
        if self.arrangement == Arrangement::Planar {
            (0..N).for_each(|component| prefetch(self.layout.first[component].wrapping_add((first + LOOKAHEAD) * 4)));
        } else {
            let (step, bytes) = (self.layout.stride.max(64), L::LANES.wrapping_mul(self.layout.stride));
            let (ahead, mut offset) =
                (self.layout.first[0].wrapping_add((first + LOOKAHEAD).wrapping_mul(self.layout.stride)), 0);
            while offset < bytes {
                prefetch(ahead.wrapping_add(offset));
                offset = offset.saturating_add(step);
            }
        }
    }

    #[inline(always)]
    fn address(&self, item: usize, component: usize) -> *mut u8 {
        self.layout.first[component].wrapping_add(item * self.layout.stride)
    }
}

#[inline(always)]
fn padded<L: Lanes, const N: usize>(components: [L; N]) -> [L; 4] {
    each(
        #[inline(always)]
        |component| if component < N { components[component] } else { L::zero() },
    )
}

/// A stream to read `N` components from. Items past its end read as zero.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, const N: usize>(Items<N>, PhantomData<Stream<'a>>);

impl<'a, const N: usize> Source<'a, N> {
    /// A stream that must have `len` items.
    pub(super) fn new(stream: Stream<'a>, name: &str, len: usize) -> Result<Self> {
        check_input(&stream, name, len, N)?;
        Ok(Self::first_of(stream))
    }

    /// Panics if the stream has too few components.
    #[inline(always)]
    pub(super) fn first_of(stream: Stream<'a>) -> Self {
        Self(Items::first_of(stream.layout()), PhantomData)
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.0.layout.len
    }

    /// For a loop so short that asking the arrangement in each turn would count.
    #[inline(always)]
    pub(super) fn direct(&self) -> Direct<N> {
        self.0.direct()
    }

    #[inline(always)]
    pub(super) fn stream(&self) -> Stream<'a> {
        // SAFETY: the layout is part of the stream that this borrows.
        unsafe { Stream::from_layout(self.0.layout) }
    }

    /// The components of a vector of items from `first`.
    #[inline(always)]
    pub(super) fn lanes<L: Lanes>(&self, first: usize) -> [L; N] {
        self.0.prefetch_after::<L>(first);
        match self.0.arrangement_at::<L>(first) {
            Arrangement::Planar => each(
                // SAFETY: the items exist, and each component's lie end to end.
                #[inline(always)]
                |component| unsafe { L::read(self.0.layout.first[component].add(first * 4)) },
            ),
            Arrangement::Adjacent => {
                let mut items = [L::Quad::zero(); MAX_LANES];
                // SAFETY: the items exist, and their components lie side by side.
                unsafe {
                    self.read_adjacent::<L>(
                        first,
                        #[inline(always)]
                        |lane, item| items[lane] = item,
                    )
                };
                let components = L::from_items(
                    #[inline(always)]
                    |lane| items[lane],
                );
                each(|component| components[component])
            }
            Arrangement::Other => {
                let planes = self.planes_from(first..self.len().min(first + L::LANES));
                each(
                    #[inline(always)]
                    |component| L::load(&planes[component]),
                )
            }
        }
    }

    /// Hands out a vector of items from `first`, each padded with zeros.
    #[inline(always)]
    pub(super) fn each_item<L: Lanes>(&self, first: usize, item: impl FnMut(usize, L::Quad)) {
        if self.0.arrangement_at::<L>(first) == Arrangement::Adjacent {
            self.0.prefetch_after::<L>(first);
            // SAFETY: the items exist, and their components lie side by side.
            unsafe { self.read_adjacent::<L>(first, item) };
        } else {
            L::to_items(padded(self.lanes::<L>(first)), item);
        }
    }

    /// # Safety
    /// The vector of items from `first` must be `Adjacent`.
    #[inline(always)]
    unsafe fn read_adjacent<L: Lanes>(&self, first: usize, mut item: impl FnMut(usize, L::Quad)) {
        let mut address = self.0.address(first, 0);
        for lane in 0..L::LANES {
            // SAFETY: the caller vouches for the items.
            item(lane, unsafe { L::read_item::<N>(address) });
            address = address.wrapping_add(self.0.layout.stride);
        }
    }

    /// The components of the items that the first lanes of `items` name. Panics if one does not exist.
    #[inline(always)]
    pub(super) fn gather<L: Lanes>(&self, items: &[u32]) -> [L; N] {
        let items = &items[..L::LANES];
        assert!((vertex_span(items).1 as usize) < self.len());
        let address = |lane: usize| self.0.address(items[lane] as usize, 0);
        // SAFETY: the items exist, and the arrangement says how their f32 components lie.
        let components = unsafe {
            match self.0.arrangement {
                Arrangement::Adjacent => L::from_items(
                    #[inline(always)]
                    |lane| L::read_item::<N>(address(lane)),
                ),
                Arrangement::Planar => L::from_items(
                    #[inline(always)]
                    |lane| {
                        let word = |component: usize| self.0.layout.first[component].add(items[lane] as usize * 4);
                        Quad::new(each(|component| if component < N { read_alone(word(component)) } else { 0.0 }))
                    },
                ),
                Arrangement::Other => {
                    let planes = self.planes_of(&mut items.iter().map(|&item| item as usize));
                    padded(each::<_, N>(
                        #[inline(always)]
                        |component| L::load(&planes[component]),
                    ))
                }
            }
        };
        each(|component| components[component])
    }

    /// One item, padded with zeros. Panics if there is none.
    #[inline(always)]
    pub(super) fn quad<L: Lanes>(&self, item: usize) -> L::Quad {
        if self.0.arrangement == Arrangement::Adjacent && item < self.len() {
            // SAFETY: the item exists, and its components lie side by side.
            return unsafe { L::read_item::<N>(self.0.address(item, 0)) };
        }
        let values = self.item(item);
        Quad::new(each(|component| if component < N { values[component] } else { 0.0 }))
    }

    /// One item. Panics if there is none.
    #[inline(always)]
    pub(super) fn item(&self, item: usize) -> [f32; N] {
        if self.0.arrangement == Arrangement::Other || item >= self.len() {
            return convert_item(self.stream(), item);
        }
        // SAFETY: the item exists, and its components are f32.
        each(|component| unsafe { self.0.address(item, component).cast::<f32>().read_unaligned() })
    }

    /// Every mesh ends in less than a vector, so on a small one this is much of the time.
    #[inline(never)]
    fn planes_from(self, mut items: Range<usize>) -> [[f32; MAX_LANES]; N] {
        if self.0.layout.format != Format::F32 {
            return self.planes_of(&mut items);
        }
        assert!(items.end <= self.len());
        let mut planes = [[0.0; MAX_LANES]; N];
        for (lane, item) in (0..MAX_LANES).zip(items) {
            for (component, plane) in planes.iter_mut().enumerate() {
                // SAFETY: the component exists.
                plane[lane] = unsafe { read_alone(self.0.address(item, component)) };
            }
        }
        planes
    }

    #[inline(never)]
    fn planes_of(self, items: &mut dyn Iterator<Item = usize>) -> [[f32; MAX_LANES]; N] {
        let (mut planes, mut words) = ([[0.0; MAX_LANES]; N], [[0; MAX_LANES]; N]);
        for (lane, item) in items.enumerate() {
            assert!(item < self.len());
            for (component, words) in words.iter_mut().enumerate() {
                // SAFETY: the component exists.
                words[lane] = unsafe { self.0.layout.read_bits(item, component) };
            }
        }
        words.iter().zip(&mut planes).for_each(|(words, plane)| decode_lanes(self.0.layout.format, words, plane));
        planes
    }
}

#[inline(never)]
fn decode_lanes(format: Format, words: &[u32; MAX_LANES], values: &mut [f32; MAX_LANES]) {
    decode(format, 0, words, values);
}

#[inline(never)]
fn encode_lanes(format: Format, values: &[f32; MAX_LANES]) -> [u32; MAX_LANES] {
    let mut words = [0; MAX_LANES];
    encode(format, 0, values, &mut words);
    words
}

#[inline(never)]
fn convert_item<const N: usize>(stream: Stream<'_>, item: usize) -> [f32; N] {
    stream.item(item)
}

/// A stream to write `N` components to. Items past its end are dropped.
///
/// Like a slice of cells, it can be copied but stays on its thread. Jobs share one through a `Disjoint`.
#[derive(Clone, Copy)]
pub(super) struct Sink<'a, const N: usize>(Items<N>, PhantomData<&'a [Cell<u8>]>);

// SAFETY: it is only the address and the layout of plain numbers.
unsafe impl<const N: usize> SharedWrites for Sink<'_, N> {}

impl<'a, const N: usize> Sink<'a, N> {
    /// The first `len` items of a stream that must have that many.
    pub(super) fn new(stream: StreamMut<'a>, name: &str, len: usize) -> Result<Self> {
        check_output(&stream, name, len, N)?;
        Ok(Self(Items::first_of(&Layout { len, ..*stream.layout() }), PhantomData))
    }

    /// As [`Source::direct`].
    #[inline(always)]
    pub(super) fn direct(&self) -> Direct<N> {
        self.0.direct()
    }

    /// Writes a vector of items from `first`.
    #[inline(always)]
    pub(super) fn set_lanes<L: Lanes>(&self, first: usize, components: [L; N]) {
        self.0.prefetch_after::<L>(first);
        match self.0.arrangement_at::<L>(first) {
            Arrangement::Planar => {
                for (plane, lanes) in self.0.layout.first.into_iter().zip(components) {
                    // SAFETY: the items exist, and each component's lie end to end.
                    unsafe { lanes.write(plane.add(first * 4)) };
                }
            }
            Arrangement::Adjacent => {
                let mut address = self.0.address(first, 0);
                L::to_items(
                    padded(components),
                    #[inline(always)]
                    |_, item| {
                        // SAFETY: the item exists, and its components lie side by side.
                        unsafe { L::write_item::<N>(address, item) };
                        address = address.wrapping_add(self.0.layout.stride);
                    },
                );
            }
            Arrangement::Other => self.set_some_lanes(first, components, (1 << L::LANES) - 1),
        }
    }

    /// Writes the items from `first` whose bits are set in `chosen`.
    #[inline(always)]
    pub(super) fn set_chosen_lanes<L: Lanes>(&self, first: usize, components: [L; N], chosen: u32) {
        if chosen == (1 << L::LANES) - 1 {
            self.set_lanes(first, components);
        } else if chosen != 0 {
            self.set_some_lanes(first, components, chosen);
        }
    }

    #[inline(always)]
    fn set_some_lanes<L: Lanes>(&self, first: usize, components: [L; N], chosen: u32) {
        let mut planes = [[0.0; MAX_LANES]; N];
        for (plane, lanes) in planes.iter_mut().zip(components) {
            lanes.store(plane);
        }
        self.set_planes(first, &planes, chosen);
    }

    #[inline(never)]
    fn set_planes(self, first: usize, planes: &[[f32; MAX_LANES]; N], chosen: u32) {
        let Layout { len, format, .. } = self.0.layout;
        let mut lanes = chosen & ((1 << MAX_LANES.min(len.saturating_sub(first))) - 1);
        let encoded = (format != Format::F32).then(|| planes.each_ref().map(|plane| encode_lanes(format, plane)));
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % MAX_LANES;
            for component in 0..N {
                // SAFETY: the component exists.
                unsafe {
                    match &encoded {
                        Some(words) => self.0.layout.write_bits(first + lane, component, words[component][lane]),
                        None => self
                            .0
                            .address(first + lane, component)
                            .cast::<f32>()
                            .write_unaligned(planes[component][lane]),
                    }
                }
            }
            lanes &= lanes - 1;
        }
    }

    #[inline(never)]
    fn convert_item(self, item: usize, values: [f32; N]) {
        if item < self.0.layout.len {
            // SAFETY: the layout is part of the stream that this borrows.
            unsafe { StreamMut::from_layout(self.0.layout) }.set_item(item, &values);
        }
    }

    /// Writes one item.
    #[inline(always)]
    pub(super) fn set_item<L: Lanes>(&self, item: usize, value: L::Quad) {
        let values = value.to_array();
        match if item < self.0.layout.len { self.0.arrangement } else { Arrangement::Other } {
            // SAFETY: the item exists, and its components lie side by side.
            Arrangement::Adjacent => unsafe { L::write_item::<N>(self.0.address(item, 0), value) },
            Arrangement::Planar => {
                for (plane, value) in self.0.layout.first[..N].iter().zip(values) {
                    // SAFETY: the item exists, and its components are f32.
                    unsafe { plane.cast::<f32>().add(item).write_unaligned(value) };
                }
            }
            Arrangement::Other => self.convert_item(item, each(|component| values[component])),
        }
    }
}
