//! Writing items from the lanes.

use std::cell::Cell;
use std::marker::PhantomData;

use super::items::{Arrangement, Direct, Items, check_output, padded};
use crate::Result;
use crate::buffer::{Format, Layout, StreamMut};
use crate::context::SharedWrites;
use crate::kernel::block::encode;
use crate::simd::{Lanes, MAX_LANES, Quad, each};

/// A stream to write `N` components to. Items past its end are dropped.
///
/// Like a slice of cells, it can be copied but stays on its thread. Jobs share one through a `Disjoint`.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Sink<'a, const N: usize>(Items<N>, PhantomData<&'a [Cell<u8>]>);

// SAFETY: it is only the address and the layout of plain numbers.
unsafe impl<const N: usize> SharedWrites for Sink<'_, N> {}

impl<'a, const N: usize> Sink<'a, N> {
    /// The first `len` items of a stream that must have that many.
    pub(in crate::kernel) fn new(stream: StreamMut<'a>, name: &str, len: usize) -> Result<Self> {
        check_output(&stream, name, len, N)?;
        Ok(Self(Items::first_of(&Layout { len, ..*stream.layout() }), PhantomData))
    }

    /// As [`Source::direct`](super::Source::direct).
    #[inline(always)]
    pub(in crate::kernel) fn direct(&self) -> Direct<N> {
        self.0.direct()
    }

    /// Writes a vector of items from `first`.
    #[inline(always)]
    pub(in crate::kernel) fn set_lanes<L: Lanes>(&self, first: usize, components: [L; N]) {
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
    pub(in crate::kernel) fn set_chosen_lanes<L: Lanes>(&self, first: usize, components: [L; N], chosen: u32) {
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

    /// Writes each lane to the item that `item` names for it.
    #[inline(always)]
    pub(in crate::kernel) fn scatter<L: Lanes>(&self, item: impl Fn(usize) -> usize, components: [L; N]) {
        if let Direct::Adjacent(first, stride) = self.direct() {
            return L::to_items(
                padded(components),
                #[inline(always)]
                |lane, value| {
                    let item = item(lane);
                    if item < self.0.layout.len {
                        // SAFETY: the item exists, and its components lie side by side.
                        unsafe { L::write_item::<N>(first.add(item * stride), value) };
                    }
                },
            );
        }
        let mut planes = [[0.0; MAX_LANES]; N];
        for (plane, lanes) in planes.iter_mut().zip(components) {
            lanes.store(plane);
        }
        let values = |lane: usize| each::<f32, N>(|component| planes[component][lane]);
        let Direct::Planar(to) = self.direct() else {
            return (0..L::LANES).for_each(|lane| self.convert_item(item(lane), values(lane)));
        };
        for (lane, item) in (0..L::LANES).map(|lane| (lane, item(lane))).filter(|entry| entry.1 < self.0.layout.len) {
            // SAFETY: the item exists, and its components are f32.
            to.into_iter()
                .zip(values(lane))
                .for_each(|(plane, value)| unsafe { plane.add(item).write_unaligned(value) });
        }
    }

    /// Writes one item.
    #[inline(always)]
    pub(in crate::kernel) fn set_item<L: Lanes>(&self, item: usize, value: L::Quad) {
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

#[inline(never)]
fn encode_lanes(format: Format, values: &[f32; MAX_LANES]) -> [u32; MAX_LANES] {
    let mut words = [0; MAX_LANES];
    encode(format, 0, values, &mut words);
    words
}
