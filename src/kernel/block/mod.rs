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
use crate::context::SharedWrites;
use crate::simd::{Aligned, LARGE_BYTES, Lanes, Tier, Xyz, prefetch, with_eight_lanes};

pub(super) const BLOCK: usize = 64;

/// One component of a block's items.
pub(super) type Plane = [f32; BLOCK];

/// A position, a normal and a tangent.
const MAX_WORDS: usize = 10;

/// The longest run.
const SPARE: usize = 4;

/// Up to four bytes of an item, holding whole components.
#[derive(Clone, Copy)]
struct Word {
    /// In the first item. Its provenance is exposed, since one load can cover words of several streams.
    address: usize,
    stride: usize,
    format: Format,
    components: u8,
    first_plane: u8,
    /// Where it is kept, counting the spare planes first: an f32 in its own plane, and any other in a spare one.
    home: u8,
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
    plane_count: usize,
    is_large: bool,
    has_packed: bool,
}

impl Words {
    fn new(len: usize) -> Self {
        let unused =
            Word { address: 0, stride: 0, format: Format::F32, components: 0, first_plane: 0, home: 0, run: 0 };
        Self {
            words: [unused; MAX_WORDS],
            count: 0,
            last_run: 0,
            len,
            plane_count: 0,
            is_large: false,
            has_packed: false,
        }
    }

    #[inline(never)]
    fn add(&mut self, layout: &Layout, planes: Range<usize>) {
        assert!(planes.len() <= layout.components && self.len <= layout.len);
        let format = layout.format;
        let stride = layout.stride;
        let mut component = 0;
        let most = if format.size() < 4 && layout.is_adjacent() { 4 >> (format.size() / 2) } else { 1 };
        self.plane_count = self.plane_count.max(planes.end);
        self.is_large |= self.len * stride > LARGE_BYTES;
        self.has_packed |= format != Format::F32;
        while component < planes.len() {
            // No load has three bytes.
            let components = Some(most.min(planes.len() - component)).filter(|&count| count != 3).unwrap_or(2);
            let address = layout.address(0, component).expose_provenance();
            let first_plane = (planes.start + component) as u8;
            let run = self.words[self.last_run];
            let goes_on = run.address + usize::from(run.run) * 4 == address && run.stride == stride;
            if !(goes_on && run.run < 4 && run.bytes() == 4 && components * format.size() == 4) {
                self.last_run = self.count;
            }
            let home =
                if format == Format::F32 { SPARE as u8 + first_plane } else { (self.count - self.last_run) as u8 };
            self.words[self.count] =
                Word { address, stride, format, components: components as u8, first_plane, home, run: 0 };
            self.words[self.last_run].run += 1;
            self.count += 1;
            component += components;
        }
    }

    /// Asks for some items' memory, if there is too much of it to be in cache.
    #[inline(always)]
    fn prefetch(&self, items: Range<usize>) {
        if self.is_large {
            self.prefetch_runs(items);
        }
    }

    #[inline(never)]
    fn prefetch_runs(&self, items: Range<usize>) {
        let mut done = 0usize;
        for word in &self.words[..self.count] {
            if word.address.wrapping_sub(done) >= word.stride.max(64) {
                let mut line = word.at(items.start);
                let end = word.at(items.end);
                while line < end {
                    prefetch(line);
                    line = line.wrapping_add(word.stride.max(64));
                }
                done = word.address;
            }
        }
    }
}

/// A block's components, and room to convert them.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Planes<const N: usize> {
    spare: Aligned<[Plane; SPARE]>,
    pub values: Aligned<[Plane; N]>,
}

// SAFETY: it is arrays of floats, each a whole number of cache lines.
unsafe impl<const N: usize> bytemuck::Zeroable for Planes<N> {}
// SAFETY: as above.
unsafe impl<const N: usize> bytemuck::Pod for Planes<N> {}

impl<const N: usize> Planes<N> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { values: Aligned([[0.0; BLOCK]; N]), spare: Aligned([[0.0; BLOCK]; SPARE]) }
    }

    #[inline(always)]
    fn all(&mut self) -> &mut [Plane] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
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
        read(tier, &self.0, items, planes.all());
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, items: Range<usize>) {
        self.0.prefetch(items);
    }
}

#[inline(always)]
fn read(tier: Tier, words: &Words, items: Range<usize>, planes: &mut [Plane]) {
    assert!(items.end <= words.len && items.len() <= BLOCK && SPARE + words.plane_count <= planes.len());
    with_eight_lanes!(tier, L => read_runs::<L>(words, items, planes));
}

#[inline(always)]
fn read_runs<L: Lanes>(words: &Words, items: Range<usize>, planes: &mut [Plane]) {
    let mut rest = &words.words[..words.count];
    while let Some(run) = rest.first().and_then(|first| rest.split_off(..usize::from(first.run))) {
        // SAFETY: the items exist, and so do the words' homes.
        unsafe { words::read::<L>(run, items.clone(), planes.as_mut_ptr()) };
        for word in if words.has_packed { run } else { &[] }.iter().filter(|word| word.format != Format::F32) {
            let (spare, values) = planes.split_at_mut(SPARE);
            let bits = bytemuck::cast_ref::<_, [u32; BLOCK]>(&spare[usize::from(word.home)]);
            for (component, plane) in values[word.first_plane.into()..][..word.components.into()].iter_mut().enumerate()
            {
                decode(word.format, component, bits, plane);
            }
        }
    }
}

/// Streams to write, with a plane for each component. Jobs share one through a `Disjoint`.
#[derive(Clone, Copy)]
pub(super) struct Writer<'a>(Words, PhantomData<&'a [Cell<u8>]>);

// SAFETY: it is only the addresses and the layouts of plain numbers.
unsafe impl SharedWrites for Writer<'_> {}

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
        write(tier, &self.0, items, planes.all());
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, items: Range<usize>) {
        self.0.prefetch(items);
    }
}

#[inline(always)]
fn write(tier: Tier, words: &Words, items: Range<usize>, planes: &mut [Plane]) {
    assert!(items.end <= words.len && items.len() <= BLOCK && SPARE + words.plane_count <= planes.len());
    with_eight_lanes!(tier, L => write_runs::<L>(words, items, planes));
}

#[inline(always)]
fn write_runs<L: Lanes>(words: &Words, items: Range<usize>, planes: &mut [Plane]) {
    let mut rest = &words.words[..words.count];
    while let Some(run) = rest.first().and_then(|first| rest.split_off(..usize::from(first.run))) {
        for word in if words.has_packed { run } else { &[] }.iter().filter(|word| word.format != Format::F32) {
            let (spare, values) = planes.split_at_mut(SPARE);
            let bits = bytemuck::cast_mut::<_, [u32; BLOCK]>(&mut spare[usize::from(word.home)]);
            *bits = [0; BLOCK];
            for (component, plane) in values[word.first_plane.into()..][..word.components.into()].iter().enumerate() {
                encode(word.format, component, plane, bits);
            }
        }
        // SAFETY: the items exist, and so do the words' homes.
        unsafe { words::write::<L>(run, items.clone(), planes.as_mut_ptr()) };
    }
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
