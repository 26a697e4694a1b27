//! Moving items between a stream of any layout and the lanes, touching no byte outside the items.

use std::marker::PhantomData;

use crate::Result;
use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::error::ensure;
use crate::simd::{Lanes, MAX_LANES, Quad, each};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrangement {
    /// An array of f32 for each component.
    Planar,
    /// An item's f32 components side by side: packed or interleaved.
    Adjacent,
    /// Anything else, converted one value at a time.
    Other,
}

/// The first `N` components of a stream's items.
#[derive(Clone, Copy)]
struct Items<const N: usize> {
    layout: Layout,
    arrangement: Arrangement,
}

impl<const N: usize> Items<N> {
    fn new(layout: &Layout, name: &str) -> Result<Self> {
        let components = layout.components;
        ensure!(components >= N, Argument, "{name} has {components} components; it needs {N}");
        Ok(Self::first_of(layout))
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
        Self { layout, arrangement }
    }

    /// The arrangement of a whole vector of items from `first`. The last few items of a stream are `Other`.
    #[inline(always)]
    fn arrangement_at<L: Lanes>(&self, first: usize) -> Arrangement {
        if first < self.layout.len && self.layout.len - first >= L::LANES {
            self.arrangement
        } else {
            Arrangement::Other
        }
    }

    #[inline(always)]
    fn address(&self, item: usize, component: usize) -> *mut u8 {
        self.layout.first[component].wrapping_add(item * self.layout.stride)
    }
}

/// # Safety
/// `N` floats must be readable.
#[inline(always)]
unsafe fn read_adjacent<Q: Quad, const N: usize>(address: *const u8) -> Q {
    // SAFETY: the caller vouches for them.
    let values = unsafe { address.cast::<[f32; N]>().read_unaligned() };
    Q::new(each(|component| if component < N { values[component] } else { 0.0 }))
}

/// # Safety
/// `N` floats must be writable.
#[inline(always)]
unsafe fn write_adjacent<Q: Quad, const N: usize>(address: *mut u8, item: Q) {
    let values = item.to_array();
    // SAFETY: the caller vouches for them.
    unsafe { address.cast::<[f32; N]>().write_unaligned(each(|component| values[component])) };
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
        ensure!(stream.len() == len, Mismatch, "{name} has {} items, but there are {len} vertices", stream.len());
        Ok(Self(Items::new(stream.layout(), name)?, PhantomData))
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

    #[inline(always)]
    pub(super) fn stream(&self) -> Stream<'a> {
        // SAFETY: the layout is part of the stream that this borrows.
        unsafe { Stream::from_layout(self.0.layout) }
    }

    /// The components of a vector of items from `first`.
    #[inline(always)]
    pub(super) fn lanes<L: Lanes>(&self, first: usize) -> [L; N] {
        match self.0.arrangement_at::<L>(first) {
            Arrangement::Planar => each(
                // SAFETY: the items exist, and each component's lie end to end.
                #[inline(always)]
                |component| unsafe { L::read(self.0.layout.first[component].add(first * 4)) },
            ),
            Arrangement::Adjacent => {
                let components = L::from_items(
                    // SAFETY: the item exists, and its components lie side by side.
                    #[inline(always)]
                    |lane| unsafe { read_adjacent::<_, N>(self.0.address(first + lane, 0)) },
                );
                each(|component| components[component])
            }
            Arrangement::Other => {
                let planes = convert_from::<N>(self.stream(), first, L::LANES);
                each(
                    #[inline(always)]
                    |component| L::load(&planes[component]),
                )
            }
        }
    }

    /// Hands out a vector of items from `first`, each padded with zeros.
    #[inline(always)]
    pub(super) fn each_item<L: Lanes>(&self, first: usize, mut item: impl FnMut(usize, L::Quad)) {
        if self.0.arrangement_at::<L>(first) == Arrangement::Adjacent {
            for lane in 0..L::LANES {
                // SAFETY: the item exists, and its components lie side by side.
                item(lane, unsafe { read_adjacent::<_, N>(self.0.address(first + lane, 0)) });
            }
        } else {
            L::to_items(padded(self.lanes::<L>(first)), item);
        }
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
}

#[inline(never)]
fn convert_item<const N: usize>(stream: Stream<'_>, item: usize) -> [f32; N] {
    stream.item(item)
}

#[inline(never)]
fn convert_from<const N: usize>(stream: Stream<'_>, first: usize, lanes: usize) -> [[f32; MAX_LANES]; N] {
    let mut planes = [[0.0; MAX_LANES]; N];
    for (component, plane) in planes.iter_mut().enumerate() {
        for (value, item) in plane[..lanes].iter_mut().zip(first..stream.len()) {
            *value = stream.get(item, component);
        }
    }
    planes
}

/// A stream to write `N` components to. Items past its end are dropped.
///
/// Jobs share it by copying, and must write different items.
#[derive(Clone, Copy)]
pub(super) struct Sink<'a, const N: usize>(Items<N>, PhantomData<&'a mut [u8]>);

impl<'a, const N: usize> Sink<'a, N> {
    /// The first `len` items of a stream that must have that many.
    pub(super) fn new(stream: StreamMut<'a>, name: &str, len: usize) -> Result<Self> {
        ensure!(stream.len() >= len, Capacity, "{name} has room for {} items; it needs {len}", stream.len());
        Ok(Self(Items::new(stream.slice(0..len).layout(), name)?, PhantomData))
    }

    /// Writes a vector of items from `first`.
    #[inline(always)]
    pub(super) fn set_lanes<L: Lanes>(&self, first: usize, components: [L; N]) {
        match self.0.arrangement_at::<L>(first) {
            Arrangement::Planar => {
                for (plane, lanes) in self.0.layout.first.into_iter().zip(components) {
                    // SAFETY: the items exist, and each component's lie end to end.
                    unsafe { lanes.write(plane.add(first * 4)) };
                }
            }
            Arrangement::Adjacent => L::to_items(
                padded(components),
                // SAFETY: the item exists, and its components lie side by side.
                #[inline(always)]
                |lane, item| unsafe { write_adjacent::<_, N>(self.0.address(first + lane, 0), item) },
            ),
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
        self.convert_to(first, &planes, chosen);
    }

    #[inline(never)]
    fn convert_to(self, first: usize, planes: &[[f32; MAX_LANES]; N], chosen: u32) {
        for lane in (0..MAX_LANES).filter(|lane| chosen >> lane & 1 != 0) {
            self.convert_item(first + lane, each(|component| planes[component][lane]));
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
    pub(super) fn set_item<Q: Quad>(&self, item: usize, value: Q) {
        let values = value.to_array();
        match if item < self.0.layout.len { self.0.arrangement } else { Arrangement::Other } {
            // SAFETY: the item exists, and its components lie side by side.
            Arrangement::Adjacent => unsafe { write_adjacent::<_, N>(self.0.address(item, 0), value) },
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
