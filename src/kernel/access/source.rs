//! Reading items into the lanes.

use std::marker::PhantomData;
use std::ops::Range;

use super::items::{Arrangement, Direct, Items, check_input, padded};
use crate::Result;
use crate::buffer::{Format, Stream, vertex_span};
use crate::kernel::block::decode;
use crate::simd::{Lanes, MAX_LANES, Quad, Vector, each, read_alone};

/// A stream to read `N` components from. Items past its end read as zero.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Source<'a, const N: usize>(Items<N>, PhantomData<Stream<'a>>);

impl<'a, const N: usize> Source<'a, N> {
    /// A stream that must have `len` items.
    pub(in crate::kernel) fn new(stream: Stream<'a>, name: &str, len: usize) -> Result<Self> {
        check_input(&stream, name, len, N)?;
        Ok(Self::first_of(stream))
    }

    /// Panics if the stream has too few components.
    #[inline(always)]
    pub(in crate::kernel) fn first_of(stream: Stream<'a>) -> Self {
        Self(Items::first_of(stream.layout()), PhantomData)
    }

    #[inline(always)]
    pub(in crate::kernel) fn len(&self) -> usize {
        self.0.layout.len
    }

    /// For a loop so short that asking the arrangement in each turn would count.
    #[inline(always)]
    pub(in crate::kernel) fn direct(&self) -> Direct<N> {
        self.0.direct()
    }

    #[inline(always)]
    pub(in crate::kernel) fn stream(&self) -> Stream<'a> {
        // SAFETY: the layout is part of the stream that this borrows.
        unsafe { Stream::from_layout(self.0.layout) }
    }

    /// The components of a vector of items from `first`.
    #[inline(always)]
    pub(in crate::kernel) fn lanes<L: Lanes>(&self, first: usize) -> [L; N] {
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
    pub(in crate::kernel) fn each_item<L: Lanes>(&self, first: usize, item: impl FnMut(usize, L::Quad)) {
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
    pub(in crate::kernel) fn gather<L: Lanes>(&self, items: &[u32]) -> [L; N] {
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
    pub(in crate::kernel) fn quad<L: Lanes>(&self, item: usize) -> L::Quad {
        if self.0.arrangement == Arrangement::Adjacent && item < self.len() {
            // SAFETY: the item exists, and its components lie side by side.
            return unsafe { L::read_item::<N>(self.0.address(item, 0)) };
        }
        let values = self.item(item);
        Quad::new(each(|component| if component < N { values[component] } else { 0.0 }))
    }

    /// One item. Panics if there is none.
    #[inline(always)]
    pub(in crate::kernel) fn item(&self, item: usize) -> [f32; N] {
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
        let mut planes = [[0.0; MAX_LANES]; N];
        let mut words = [[0; MAX_LANES]; N];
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
fn convert_item<const N: usize>(stream: Stream<'_>, item: usize) -> [f32; N] {
    stream.item(item)
}
