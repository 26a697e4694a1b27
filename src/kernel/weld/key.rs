//! What makes two vertices the same: hashing a block of them, and comparing them in the caller's memory.

use crate::Result;
use crate::buffer::{Format, Layout, Stream};
use crate::context::List;
use crate::kernel::access::Source;
use crate::simd::{Lanes, Scalar};

/// Vertices are hashed and compared this many at a time.
pub(super) const BLOCK: usize = 64;

/// How a float becomes a key.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::kernel) enum Rounding {
    Exact,
    /// `trunc(value * scale + offset)`, in f64.
    Grid {
        scale: f64,
        offset: f64,
    },
}

impl Rounding {
    pub(super) fn nearest(tolerance: f64) -> Self {
        if tolerance == 0.0 { Self::Exact } else { Self::Grid { scale: 1.0 / tolerance, offset: 0.5 } }
    }

    /// Equal for values that agree, and almost always different for the rest.
    #[inline(always)]
    fn word<L: Lanes>(self, value: L) -> L {
        // The sum makes -0 into 0, and the maximum makes every NaN the same.
        let exact = (value + L::zero()).max(L::splat(f32::NEG_INFINITY));
        let Self::Grid { scale, offset } = self else { return exact };
        let cell = value.truncated_bits(scale, offset);
        cell.equal_bits(L::splat_bits(i32::MIN as u32)).select(exact, cell)
    }

    fn agree(self, a: f32, b: f32) -> bool {
        let same_cell = |scale, offset| {
            let [a, b] = [a, b].map(|value| Scalar(value).truncated_bits(scale, offset).bits());
            // Past 2^31 cells from zero, each f32 has a cell of its own.
            a == b && a != i32::MIN as u32
        };
        a == b || a.is_nan() && b.is_nan() || matches!(self, Self::Grid { scale, offset } if same_cell(scale, offset))
    }
}

/// Up to four components that one load can fetch, perhaps of several streams.
#[derive(Clone, Copy)]
pub(super) struct Span {
    layout: Layout,
    rounding: Rounding,
}

/// Adds a stream's components to the spans, filling up the last one where they go on from it.
pub(super) fn add_spans(spans: &mut List<'_, Span>, stream: Stream<'_>, rounding: Rounding) -> Result<()> {
    let mut layout = *stream.layout();
    let bytes = layout.components * layout.format.size();
    if !layout.format.is_float() && layout.is_adjacent() && bytes.is_multiple_of(4) {
        // Only the bits of integers count, so four bytes of them are one word.
        let first = [0, 4, 8, 12].map(|offset| layout.first[0].wrapping_add(offset));
        layout = Layout { first, components: bytes / 4, format: Format::U32, ..layout };
    }
    for component in 0..layout.components {
        let address = layout.address(0, component);
        match spans.as_mut_slice().last_mut() {
            Some(Span { layout: last, rounding: same })
                if (last.format, last.stride, *same) == (layout.format, layout.stride, rounding)
                    && last.components < 4
                    && (last.stride == last.format.size()
                        || address == last.first[last.components - 1].wrapping_add(last.format.size())) =>
            {
                last.first[last.components] = address;
                last.components += 1;
            }
            _ => spans.push(Span { layout: Layout { first: [address; 4], components: 1, ..layout }, rounding })?,
        }
    }
    Ok(())
}

#[inline(always)]
fn mix<L: Lanes>(hash: L, word: L) -> L {
    let product = (hash ^ word).multiply_bits(0x9e37_79b1);
    product ^ product.high_half_bits()
}

/// Runs `$body` with `$N` as a span's number of components.
macro_rules! with_components {
    ($span:expr, $N:ident => $body:expr) => {
        match $span.layout.components {
            1 => {
                const $N: usize = 1;
                $body
            }
            2 => {
                const $N: usize = 2;
                $body
            }
            3 => {
                const $N: usize = 3;
                $body
            }
            _ => {
                const $N: usize = 4;
                $body
            }
        }
    };
}

impl Span {
    #[inline(always)]
    fn stream(&self) -> Stream<'_> {
        // SAFETY: a span is made of components of streams that the weld borrows.
        unsafe { Stream::from_layout(self.layout) }
    }

    #[inline(always)]
    fn hash<L: Lanes, const N: usize>(&self, first: usize, hashes: &mut [u32; BLOCK]) {
        let Layout { format, .. } = self.layout;
        // Words pass through the lanes as they are. Narrower formats are converted, which keeps them apart.
        let as_floats = if format.size() == 4 { Format::F32 } else { format };
        // SAFETY: the same components, as a format of the same size.
        let source = Source::<N>::first_of(unsafe { Stream::from_layout(Layout { format: as_floats, ..self.layout }) });
        for (vector, hashes) in hashes.chunks_exact_mut(L::LANES).enumerate() {
            let mut hash = L::load(hashes);
            for value in source.lanes::<L>(first + vector * L::LANES) {
                hash = mix(hash, if format.is_float() { self.rounding.word(value) } else { value });
            }
            hash.store(hashes);
        }
    }

    /// Sets bit `k` where vertex `first + k` and `candidates[k]` differ.
    #[inline(always)]
    fn mismatches<const N: usize>(&self, first: usize, candidates: &[u32]) -> u64 {
        let Layout { first: components, stride, format, .. } = self.layout;
        let mut mismatches = 0;
        macro_rules! compare {
            (|$a:ident, $b:ident| $same_bits:expr) => {
                for (k, &candidate) in candidates.iter().enumerate() {
                    let ($a, $b) = ((first + k) * stride, candidate as usize * stride);
                    // SAFETY: both vertices exist, and the branch that this is in checked their format and layout.
                    if !unsafe { $same_bits } && !self.agrees(first + k, candidate as usize) {
                        mismatches |= 1 << k;
                    }
                }
            };
        }
        if format.size() != 4 {
            compare!(
                |a, b| (0..N).all(|c| self.layout.read_bits(a / stride, c) == self.layout.read_bits(b / stride, c))
            );
        } else if self.layout.is_adjacent() {
            compare!(|a, b| components[0].add(a).cast::<[u32; N]>().read_unaligned()
                == components[0].add(b).cast::<[u32; N]>().read_unaligned());
        } else {
            compare!(|a, b| {
                let mut difference = 0;
                for component in &components[..N] {
                    difference |= component.add(a).cast::<u32>().read_unaligned()
                        ^ component.add(b).cast::<u32>().read_unaligned();
                }
                difference == 0
            });
        }
        mismatches
    }

    #[inline(never)]
    fn agrees(&self, a: usize, b: usize) -> bool {
        let stream = self.stream();
        (0..stream.components()).all(|c| {
            stream.bits(a, c) == stream.bits(b, c)
                || stream.format().is_float() && self.rounding.agree(stream.get(a, c), stream.get(b, c))
        })
    }
}

/// Everything that is compared.
#[derive(Clone, Copy)]
pub(super) struct Key<'a>(&'a [Span]);

impl<'a> Key<'a> {
    pub(super) fn new(spans: &'a [Span]) -> Self {
        Self(spans)
    }

    #[inline(always)]
    pub(super) fn vertex_count(self) -> usize {
        self.0[0].layout.len
    }

    /// Hashes a block of vertices from `first`. Those past the end get any hash.
    #[inline(always)]
    pub(super) fn hash<L: Lanes>(self, first: usize, hashes: &mut [u32; BLOCK]) {
        *hashes = [1; BLOCK];
        for span in self.0 {
            with_components!(span, N => span.hash::<L, N>(first, hashes));
        }
        for hashes in hashes.chunks_exact_mut(L::LANES) {
            L::load(hashes).multiply_bits(0x85eb_ca6b).store(hashes);
        }
    }

    /// Sets bit `k` where vertex `first + k` and `candidates[k]` differ.
    ///
    /// # Safety
    /// All those vertices must exist.
    #[inline(always)]
    pub(super) unsafe fn mismatches(self, first: usize, candidates: &[u32]) -> u64 {
        let mut mismatches = 0;
        for span in self.0 {
            mismatches |= with_components!(span, N => span.mismatches::<N>(first, candidates));
        }
        mismatches
    }

    pub(super) fn agrees(self, a: usize, b: usize) -> bool {
        self.0.iter().all(|span| span.agrees(a, b))
    }
}
