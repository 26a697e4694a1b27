//! Where a stream's items lie, and the checks of its size.

use crate::Result;
use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::error::ensure;
use crate::simd::{LARGE_BYTES, Lanes, each, prefetch};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrangement {
    /// An array of f32 for each component.
    Planar,
    /// An item's f32 components side by side: packed or interleaved.
    Adjacent,
    /// Anything else, read a component at a time and converted in lanes.
    Other,
}

/// The first `N` components of a stream's items.
#[derive(Clone, Copy)]
pub(super) struct Items<const N: usize> {
    pub(super) layout: Layout,
    pub(super) arrangement: Arrangement,
    is_large: bool,
}

/// How many items ahead a large stream is prefetched. Kernels read in bursts, which the processor does not foresee.
const LOOKAHEAD: usize = 256;

/// Asks for a later item of adjacent ones. Some processors do not foresee masked loads, which read them.
#[inline(always)]
pub(in crate::kernel) fn prefetch_adjacent(item: *const u8, stride: usize) {
    prefetch(item.wrapping_add(stride.wrapping_mul(LOOKAHEAD)));
}

/// Refuses a stream that does not have `len` items of at least `needed` components.
#[inline(always)]
pub(in crate::kernel) fn check_input(stream: &Stream<'_>, name: &str, len: usize, needed: usize) -> Result<()> {
    ensure!(stream.len() == len, Mismatch, "{name} has {} items, but there are {len} vertices", stream.len());
    check_components(stream.components(), name, needed)
}

/// Refuses a stream that has no room for `len` items of `needed` components.
#[inline(always)]
pub(in crate::kernel) fn check_output(stream: &StreamMut<'_>, name: &str, len: usize, needed: usize) -> Result<()> {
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
pub(in crate::kernel) enum Direct<const N: usize> {
    Planar([*mut f32; N]),
    /// The first item, and the stride.
    Adjacent(*mut u8, usize),
    Other,
}

impl<const N: usize> Direct<N> {
    /// Panics if the layout has too few components.
    #[inline(always)]
    pub(in crate::kernel) fn of(layout: &Layout) -> Self {
        Items::<N>::first_of(layout).direct()
    }
}

impl<const N: usize> Items<N> {
    #[inline(always)]
    pub(super) fn direct(&self) -> Direct<N> {
        match self.arrangement {
            Arrangement::Planar => Direct::Planar(each(|component| self.layout.first[component].cast())),
            Arrangement::Adjacent => Direct::Adjacent(self.layout.first[0], self.layout.stride),
            Arrangement::Other => Direct::Other,
        }
    }

    #[inline(always)]
    pub(super) fn first_of(layout: &Layout) -> Self {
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
    pub(super) fn arrangement_at<L: Lanes>(&self, first: usize) -> Arrangement {
        if L::LANES > 1 && first < self.layout.len && self.layout.len - first >= L::LANES {
            self.arrangement
        } else {
            Arrangement::Other
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_after<L: Lanes>(&self, first: usize) {
        if L::LANES == 1 || !self.is_large {
            return;
        }
        if self.arrangement == Arrangement::Planar {
            (0..N).for_each(|component| prefetch(self.layout.first[component].wrapping_add((first + LOOKAHEAD) * 4)));
        } else {
            let step = self.layout.stride.max(64);
            let bytes = L::LANES.wrapping_mul(self.layout.stride);
            let ahead = self.layout.first[0].wrapping_add((first + LOOKAHEAD).wrapping_mul(self.layout.stride));
            let mut offset = 0;
            while offset < bytes {
                prefetch(ahead.wrapping_add(offset));
                offset = offset.saturating_add(step);
            }
        }
    }

    #[inline(always)]
    pub(super) fn address(&self, item: usize, component: usize) -> *mut u8 {
        self.layout.first[component].wrapping_add(item * self.layout.stride)
    }
}

#[inline(always)]
pub(super) fn padded<L: Lanes, const N: usize>(components: [L; N]) -> [L; 4] {
    each(
        #[inline(always)]
        |component| if component < N { components[component] } else { L::zero() },
    )
}
