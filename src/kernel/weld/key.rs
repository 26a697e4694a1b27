//! What makes two vertices the same: hashing a block of them, and comparing them in the caller's memory.

use crate::Result;
use crate::buffer::{Format, Layout, Stream};
use crate::context::List;
use crate::kernel::access::Source;
use crate::simd::{Lanes, MAX_LANES, Quad, Scalar, Vector, each, read_alone};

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

    #[inline(always)]
    fn agree<L: Lanes>(self, a: L, b: L) -> L {
        let equal = a.equal(b) | (a.equal(a) | b.equal(b)) ^ L::splat_bits(!0);
        let Self::Grid { scale, offset } = self else { return equal };
        let a = a.truncated_bits(scale, offset);
        let b = b.truncated_bits(scale, offset);
        // Past 2^31 cells from zero, each f32 has a cell of its own.
        a.equal_bits(L::splat_bits(i32::MIN as u32)).select(equal, a.equal_bits(b))
    }
}

/// Up to four components that one load can fetch, perhaps of several streams.
#[derive(Clone, Copy)]
pub(super) struct Span {
    layout: Layout,
    rounding: Rounding,
}

/// Adds a stream's components to the spans. With `merges`, they fill up the last stream's where they go on from it.
pub(super) fn add_spans(
    spans: &mut List<'_, Span>,
    stream: Stream<'_>,
    rounding: Rounding,
    merges: bool,
) -> Result<()> {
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
                    && (merges || component > 0)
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

    /// Words pass through the lanes as they are. Narrower integers are read as unsigned, which keeps all their bits
    /// apart: as fractions, -128 and -127 would be one number.
    #[inline(always)]
    fn source<const N: usize>(&self) -> Source<'_, N> {
        let format = match self.layout.format {
            format if format.size() == 4 => Format::F32,
            format if format.is_float() => format,
            format if format.size() == 2 => Format::U16,
            _ => Format::U8,
        };
        // SAFETY: the same components, as a format of the same size.
        Source::first_of(unsafe { Stream::from_layout(Layout { format, ..self.layout }) })
    }

    #[inline(always)]
    fn hash<L: Lanes, const N: usize>(&self, first: usize, hashes: &mut [u32; BLOCK]) {
        let source = self.source::<N>();
        let format = self.layout.format;
        let vectors = source.len().saturating_sub(first).div_ceil(L::LANES);
        for (vector, hashes) in hashes.chunks_exact_mut(L::LANES).enumerate().take(vectors) {
            let mut hash = L::load(hashes);
            for value in source.lanes::<L>(first + vector * L::LANES) {
                hash = mix(hash, if format.is_float() { self.rounding.word(value) } else { value });
            }
            hash.store(hashes);
        }
    }

    #[inline(always)]
    fn has_adjacent_words(&self) -> bool {
        self.layout.format.size() == 4 && self.layout.is_adjacent()
    }

    /// Whether the two are eight words in a row.
    #[inline(always)]
    fn pairs_with(&self, next: &Self) -> bool {
        [self, next].iter().all(|span| span.has_adjacent_words() && span.layout.components == 4)
            && (next.layout.stride, next.layout.first[0]) == (self.layout.stride, self.layout.first[0].wrapping_add(16))
    }

    /// Whether `read` gives the same bits at each vertex from `first` as at its candidate.
    #[inline(always)]
    fn rows_match<V: Vector>(&self, first: usize, candidates: &[u32], read: impl Fn(*const u8) -> V) -> bool {
        let start = self.layout.first[0];
        let stride = self.layout.stride;
        let mut own = start.wrapping_add(first * stride);
        let mut difference = V::zero();
        for &candidate in candidates {
            difference = difference | read(own) ^ read(start.wrapping_add(candidate as usize * stride));
            own = own.wrapping_add(stride);
        }
        difference.equal_bits(V::zero()).all()
    }

    /// True only if each vertex from `first` has the same bits as its candidate.
    ///
    /// # Safety
    /// The vertices must exist.
    #[inline(always)]
    unsafe fn bits_match<L: Lanes, const N: usize>(&self, first: usize, candidates: &[u32]) -> bool {
        let Layout { first: components, stride, format, .. } = self.layout;
        // SAFETY: the caller vouches for the vertices, and each branch checks their format and layout.
        unsafe {
            if self.has_adjacent_words() {
                return self.rows_match(
                    first,
                    candidates,
                    #[inline(always)]
                    |address| L::read_item::<N>(address),
                );
            }
            if format.size() != 4 || stride != 4 {
                return false;
            }
            let (quads, []) = candidates.as_chunks::<4>() else { return false };
            let mut difference = L::Quad::zero();
            for (quad, candidates) in quads.iter().enumerate() {
                for plane in &components[..N] {
                    let theirs = each(|lane| read_alone(plane.add(candidates[lane] as usize * 4)));
                    difference = difference | L::Quad::read(plane.add((first + quad * 4) * 4)) ^ L::Quad::new(theirs);
                }
            }
            difference.equal_bits(L::Quad::zero()).all()
        }
    }

    /// Sets bit `k` where vertex `first + k` and `candidates[k]` differ.
    #[inline(always)]
    fn mismatches<L: Lanes, const N: usize>(&self, first: usize, candidates: &[u32]) -> u64 {
        let source = self.source::<N>();
        let mut mismatches = 0;
        let mut items = [L::Quad::zero(); MAX_LANES];
        for (vector, candidates) in candidates.chunks(L::LANES).enumerate() {
            for (item, &candidate) in items.iter_mut().zip(candidates) {
                *item = source.quad::<L>(candidate as usize);
            }
            let theirs = L::from_items(
                #[inline(always)]
                |lane| items[lane],
            );
            let mut same = L::splat_bits(!0);
            for (own, theirs) in source.lanes::<L>(first + vector * L::LANES).into_iter().zip(theirs) {
                same = same
                    & if self.layout.format.is_float() {
                        self.rounding.agree(own, theirs)
                    } else {
                        own.equal_bits(theirs)
                    };
            }
            mismatches |= u64::from(!same.bitmask() & ((1 << candidates.len()) - 1)) << (vector * L::LANES);
        }
        mismatches
    }

    /// The usual way for two vertices to agree, which is quick to tell.
    #[inline(always)]
    fn has_same_words(&self, a: usize, b: usize) -> bool {
        let Layout { first, stride, len, components, format } = &self.layout;
        assert!(a.max(b) < *len);
        // SAFETY: both vertices exist, and their components have four bytes.
        let word = |first: *mut u8, vertex: usize| unsafe { first.add(vertex * stride).cast::<u32>().read_unaligned() };
        format.size() == 4 && first[..*components].iter().all(|&first| word(first, a) == word(first, b))
    }

    #[inline(never)]
    fn agrees(&self, a: usize, b: usize) -> bool {
        let stream = self.stream();
        (0..stream.components()).all(|c| {
            stream.bits(a, c) == stream.bits(b, c)
                || stream.format().is_float()
                    && self.rounding.agree(Scalar(stream.get(a, c)), Scalar(stream.get(b, c))).all()
        })
    }
}

/// Everything that is compared.
///
/// A load through one stream's pointer may take in its neighbours' components, which lie between its own items and so
/// inside its borrow. Past its last item they may not, so the last vertices are read a stream at a time.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    apart: &'a [Span],
    merged: &'a [Span],
}

impl<'a> Key<'a> {
    pub(super) fn new(apart: &'a [Span], merged: &'a [Span]) -> Self {
        Self { apart, merged }
    }

    #[inline(always)]
    pub(super) fn vertex_count(self) -> usize {
        self.apart[0].layout.len
    }

    /// The spans for the block from `first` and any vertices before it, and whether a load may cross from one stream to
    /// the next. The widest load is of eight words, and a stride is at least one.
    #[inline(always)]
    fn spans(self, first: usize) -> (&'a [Span], bool) {
        if first + BLOCK + 8 <= self.vertex_count() { (self.merged, true) } else { (self.apart, false) }
    }

    /// Hashes a block of vertices from `first`. Those past the end get any hash.
    #[inline(always)]
    pub(super) fn hash<L: Lanes>(self, first: usize, hashes: &mut [u32; BLOCK]) {
        *hashes = [1; BLOCK];
        for span in self.spans(first).0 {
            with_components!(span, N => span.hash::<L, N>(first, hashes));
        }
        for hashes in hashes.chunks_exact_mut(L::LANES) {
            L::load(hashes).multiply_bits(0x85eb_ca6b).store(hashes);
        }
    }

    /// Sets bit `k` where vertex `first + k` and `candidates[k]` differ.
    ///
    /// # Safety
    /// All those vertices must exist, and no candidate may come after the block.
    #[inline(always)]
    pub(super) unsafe fn mismatches<L: Lanes>(self, first: usize, candidates: &[u32]) -> u64 {
        let (mut spans, may_cross) = self.spans(first);
        let mut mismatches = 0;
        while let Some(span) = spans.split_off_first() {
            // SAFETY: the caller vouches for the vertices, and a pair's eight words lie side by side.
            unsafe {
                if spans.first().is_some_and(|next| may_cross && span.pairs_with(next))
                    && span.rows_match(
                        first,
                        candidates,
                        #[inline(always)]
                        |address| L::Pair::read(address),
                    )
                {
                    spans = &spans[1..];
                } else {
                    with_components!(span, N => if !span.bits_match::<L, N>(first, candidates) {
                        mismatches |= span.mismatches::<L, N>(first, candidates);
                    });
                }
            }
        }
        mismatches
    }

    pub(super) fn agrees(self, a: usize, b: usize) -> bool {
        self.apart.iter().all(|span| span.has_same_words(a, b) || span.agrees(a, b))
    }
}
