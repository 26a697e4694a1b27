//! Moving 64 items at a time between streams of any layout and format, and arrays of f32.
//!
//! An item is moved as 32-bit words, whatever they hold, and packed formats are converted in lanes afterwards. Words
//! that lie side by side move together, even those of different streams. No byte outside the items is touched.

mod convert;
mod words;

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

pub(super) use convert::{decode, encode};

use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::simd::{Aligned, LARGE_BYTES, Lanes, Tier, Xyz, prefetch, with_eight_lanes};

pub(super) const BLOCK: usize = 64;

/// One component of a block's items.
pub(super) type Plane = [f32; BLOCK];

/// A position, a normal and a tangent.
const MAX_WORDS: usize = 10;

/// Up to four bytes of an item, holding whole components.
#[derive(Clone, Copy)]
struct Word {
    /// In the first item. Its provenance is exposed, since one load can cover words of several streams.
    address: usize,
    stride: usize,
    format: Format,
    components: u8,
    first_plane: u8,
    /// How many words move together, starting with this one.
    run: u8,
}

impl Word {
    #[inline(always)]
    fn bytes(&self) -> usize {
        usize::from(self.components) * self.format.size()
    }

    #[inline(always)]
    fn at(&self, item: usize) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.address + item * self.stride)
    }
}

#[derive(Clone, Copy)]
struct Words {
    words: [Word; MAX_WORDS],
    count: usize,
    last_run: usize,
    len: usize,
}

impl Words {
    fn new(len: usize) -> Self {
        let unused = Word { address: 0, stride: 0, format: Format::F32, components: 0, first_plane: 0, run: 0 };
        Self { words: [unused; MAX_WORDS], count: 0, last_run: 0, len }
    }

    #[inline(never)]
    fn add(&mut self, layout: &Layout, planes: Range<usize>) {
        assert!(planes.len() <= layout.components && self.len <= layout.len);
        let (format, stride, mut component) = (layout.format, layout.stride, 0);
        let most = if format.size() < 4 && layout.is_adjacent() { 4 / format.size() } else { 1 };
        while component < planes.len() {
            // No load has three bytes.
            let components = Some(most.min(planes.len() - component)).filter(|&count| count != 3).unwrap_or(2);
            let (address, first_plane) = (layout.address(0, component).expose_provenance(), planes.start + component);
            let word =
                Word { address, stride, format, components: components as u8, first_plane: first_plane as u8, run: 0 };
            let run = self.words[self.last_run];
            let goes_on = run.address + usize::from(run.run) * 4 == address && run.stride == stride;
            if !(goes_on && run.run < 4 && run.bytes() == 4 && word.bytes() == 4) {
                self.last_run = self.count;
            }
            self.words[self.count] = word;
            self.words[self.last_run].run += 1;
            self.count += 1;
            component += components;
        }
    }

    #[inline(always)]
    fn runs(&self) -> impl Iterator<Item = &[Word]> {
        let mut rest = &self.words[..self.count];
        std::iter::from_fn(move || rest.split_off(..usize::from(rest.first()?.run)))
    }

    /// Asks for some items' memory, if there is too much of it to be in cache.
    #[inline(always)]
    fn prefetch(&self, items: Range<usize>) {
        let mut done = 0usize;
        for word in self.runs().map(|run| &run[0]) {
            if self.len * word.stride > LARGE_BYTES && word.address.wrapping_sub(done) >= 64 {
                let (start, bytes) = (word.at(items.start), items.len() * word.stride);
                (0..bytes).step_by(word.stride.max(64)).for_each(|offset| prefetch(start.wrapping_add(offset)));
                done = word.address;
            }
        }
    }
}

/// Where each word of a run is kept: an f32 in its own plane, and any other in a spare one.
#[inline(always)]
fn homes(run: &[Word], planes: &mut [Plane], spare: &mut [Plane; 4]) -> [*mut f32; 4] {
    let (len, planes, spare) = (planes.len(), planes.as_mut_ptr(), spare.as_mut_ptr());
    std::array::from_fn(|at| match run.get(at) {
        Some(word) if word.format == Format::F32 => {
            assert!(usize::from(word.first_plane) < len);
            planes.wrapping_add(word.first_plane.into()).cast()
        }
        _ => spare.wrapping_add(at).cast(),
    })
}

/// A block's components, and room to convert them.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Planes<const N: usize> {
    pub values: Aligned<[Plane; N]>,
    spare: Aligned<[Plane; 4]>,
}

// SAFETY: it is arrays of floats, each a whole number of cache lines.
unsafe impl<const N: usize> bytemuck::Zeroable for Planes<N> {}
// SAFETY: as above.
unsafe impl<const N: usize> bytemuck::Pod for Planes<N> {}

impl<const N: usize> Planes<N> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { values: Aligned([[0.0; BLOCK]; N]), spare: Aligned([[0.0; BLOCK]; 4]) }
    }
}

/// Streams to read, with a plane for each component.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(Words, PhantomData<Stream<'a>>);

impl<'a> Reader<'a> {
    pub(super) fn new(len: usize) -> Self {
        Self(Words::new(len), PhantomData)
    }

    /// Reads a stream's first components into `planes`. Panics if it has too few items or components.
    pub(super) fn add(&mut self, stream: Stream<'a>, planes: Range<usize>) {
        self.0.add(stream.layout(), planes);
    }

    /// Reads up to a block of items. The planes keep what they held past the last.
    #[inline(always)]
    pub(super) fn read<const N: usize>(&self, tier: Tier, items: Range<usize>, planes: &mut Planes<N>) {
        read(tier, &self.0, items, &mut planes.values.0, &mut planes.spare.0);
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, items: Range<usize>) {
        self.0.prefetch(items);
    }
}

#[inline(never)]
fn read(tier: Tier, words: &Words, items: Range<usize>, planes: &mut [Plane], spare: &mut [Plane; 4]) {
    assert!(items.end <= words.len && items.len() <= BLOCK);
    with_eight_lanes!(tier, L => for run in words.runs() {
        // SAFETY: the items exist, and the planes have room for them.
        unsafe { words::read::<L>(run, items.clone(), homes(run, planes, spare)) };
        for (word, bits) in run.iter().zip(&*spare).filter(|(word, _)| word.format != Format::F32) {
            for (component, plane) in planes[word.first_plane.into()..][..word.components.into()].iter_mut().enumerate() {
                decode(word.format, component, bytemuck::cast_ref::<_, [u32; BLOCK]>(bits), plane);
            }
        }
    });
}

/// Streams to write, with a plane for each component. Jobs share one through a `Disjoint`.
#[derive(Clone, Copy)]
pub(super) struct Writer<'a>(Words, PhantomData<&'a [Cell<u8>]>);

impl<'a> Writer<'a> {
    pub(super) fn new(len: usize) -> Self {
        Self(Words::new(len), PhantomData)
    }

    /// Writes `planes` to a stream's first components. Panics if it has too few items or components.
    pub(super) fn add(&mut self, stream: StreamMut<'a>, planes: Range<usize>) {
        self.0.add(stream.layout(), planes);
    }

    /// Writes up to a block of items.
    #[inline(always)]
    pub(super) fn write<const N: usize>(&self, tier: Tier, items: Range<usize>, planes: &mut Planes<N>) {
        write(tier, &self.0, items, &mut planes.values.0, &mut planes.spare.0);
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, items: Range<usize>) {
        self.0.prefetch(items);
    }
}

#[inline(never)]
fn write(tier: Tier, words: &Words, items: Range<usize>, planes: &mut [Plane], spare: &mut [Plane; 4]) {
    assert!(items.end <= words.len && items.len() <= BLOCK);
    with_eight_lanes!(tier, L => for run in words.runs() {
        for (word, bits) in run.iter().zip(&mut *spare).filter(|(word, _)| word.format != Format::F32) {
            *bits = [0.0; BLOCK];
            for (component, plane) in planes[word.first_plane.into()..][..word.components.into()].iter().enumerate() {
                encode(word.format, component, plane, bytemuck::cast_mut::<_, [u32; BLOCK]>(bits));
            }
        }
        // SAFETY: the items exist, and the planes hold as many.
        unsafe { words::write::<L>(run, items.clone(), homes(run, planes, spare)) };
    });
}

/// Where each vector of a block's first `len` items starts, in a form that spares the planes their bounds checks.
#[inline(always)]
pub(super) fn vectors<L: Lanes>(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(L::LANES).min(BLOCK / L::LANES)).map(|vector| vector * L::LANES % BLOCK)
}

/// Three planes' values from `at`.
#[inline(always)]
pub(super) fn load_xyz<L: Lanes>(planes: &[Plane], at: usize) -> Xyz<L> {
    Xyz { x: L::load(&planes[0][at..]), y: L::load(&planes[1][at..]), z: L::load(&planes[2][at..]) }
}

#[inline(always)]
pub(super) fn store_xyz<L: Lanes>(value: Xyz<L>, planes: &mut [Plane], at: usize) {
    value.x.store(&mut planes[0][at..]);
    value.y.store(&mut planes[1][at..]);
    value.z.store(&mut planes[2][at..]);
}
