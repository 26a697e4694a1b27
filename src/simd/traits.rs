//! What a tier provides.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

/// The lanes of the widest tier. Buffers and blocks are multiples of it.
pub(crate) const MAX_LANES: usize = 16;

/// `std::array::from_fn`, certain to be inlined.
#[inline(always)]
pub(crate) fn each<T: Copy, const N: usize>(mut item: impl FnMut(usize) -> T) -> [T; N] {
    let mut items = [item(0); N];
    let mut at = 1;
    while at < N {
        items[at] = item(at);
        at += 1;
    }
    items
}

/// Some 32-bit lanes. They are floats, except to the `_bits` methods; a mask has all of a lane's bits set or none.
pub(crate) trait Vector:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    const LANES: usize;

    fn splat(value: f32) -> Self;
    fn sqrt(self) -> Self;
    fn less(self, other: Self) -> Self;
    fn equal(self, other: Self) -> Self;
    fn equal_bits(self, other: Self) -> Self;
    /// `yes` where this mask is set, and `no` elsewhere.
    fn select(self, yes: Self, no: Self) -> Self;
    /// One bit for each lane of a mask.
    fn bitmask(self) -> u32;

    #[inline(always)]
    fn splat_bits(bits: u32) -> Self {
        Self::splat(f32::from_bits(bits))
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self & Self::splat_bits(!0 >> 1)
    }

    /// The mask of `self <= other`.
    #[inline(always)]
    fn at_most(self, other: Self) -> Self {
        self.less(other) | self.equal(other)
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self ^ Self::splat(-0.0)
    }

    /// `other` if either is NaN, or they are equal.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.less(other).select(self, other)
    }

    /// `other` if either is NaN, or they are equal.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        other.less(self).select(self, other)
    }

    /// `self * factor + addend`, rounded once or twice as the tier prefers. Only for tests that allow for either.
    #[inline(always)]
    fn rough_mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }

    #[inline(always)]
    fn all(self) -> bool {
        self.bitmask() == (1 << Self::LANES) - 1
    }

    /// Processors differ in the sign and payload of a NaN that they compute.
    #[inline(always)]
    fn with_one_nan(self) -> Self {
        self.equal(self).select(self, Self::splat_bits(0x7fc0_0000))
    }

    /// # Safety
    /// `LANES` words must be readable, at any alignment.
    #[inline(always)]
    unsafe fn read(address: *const u8) -> Self {
        // SAFETY: a vector is its lanes and nothing else.
        unsafe { address.cast::<Self>().read_unaligned() }
    }

    /// # Safety
    /// `LANES` words must be writable, at any alignment.
    #[inline(always)]
    unsafe fn write(self, address: *mut u8) {
        // SAFETY: as for `read`.
        unsafe { address.cast::<Self>().write_unaligned(self) }
    }

    /// The first lanes of a slice. Panics if it is too short.
    #[inline(always)]
    fn load<T: bytemuck::Pod>(values: &[T]) -> Self {
        assert!(size_of_val(values) >= size_of::<Self>());
        // SAFETY: checked above.
        unsafe { Self::read(values.as_ptr().cast()) }
    }

    /// Writes the first lanes of a slice. Panics if it is too short.
    #[inline(always)]
    fn store<T: bytemuck::Pod>(self, values: &mut [T]) {
        assert!(size_of_val(values) >= size_of::<Self>());
        // SAFETY: checked above.
        unsafe { self.write(values.as_mut_ptr().cast()) }
    }
}

/// The four components of one item.
pub(crate) trait Quad: Vector {
    fn new(components: [f32; 4]) -> Self;
    fn to_array(self) -> [f32; 4];

    #[inline(always)]
    fn shuffled(self, order: [usize; 4]) -> Self {
        let from = self.to_array();
        Self::new([from[order[0]], from[order[1]], from[order[2]], from[order[3]]])
    }

    #[inline(always)]
    fn with_w(self, w: f32) -> Self {
        let [x, y, z, _] = self.to_array();
        Self::new([x, y, z, w])
    }
}

/// Two quads side by side.
pub(crate) trait Pair: Vector {
    type Quad: Quad;

    fn new(first: Self::Quad, second: Self::Quad) -> Self;
    /// Each quad's own components, in an order that has two bits for each.
    fn own<const ORDER: i32>(self) -> Self;

    /// Each quad filled with its own fourth component.
    #[inline(always)]
    fn own_w(self) -> Self {
        self.own::<0xff>()
    }

    #[inline(always)]
    fn halves(self) -> [Self::Quad; 2] {
        // SAFETY: a pair is two quads and nothing else.
        unsafe { std::mem::transmute_copy(&self) }
    }

    /// Writes the keys whose bits are set in `chosen`, greatest first as integers, and their values in the same order.
    /// A key's low three bits must be its lane, and the other keys must be zero. What follows them is unspecified.
    #[inline(always)]
    fn store_sorted(self, values: Self, mut chosen: u32, to_keys: &mut [u32; 8], to_values: &mut [u32; 8]) {
        let mut keys = [0u32; 8];
        let mut by_lane = [0u32; 8];
        let mut count = 0;
        self.store(&mut keys);
        values.store(&mut by_lane);
        while chosen != 0 {
            let lane = chosen.trailing_zeros() as usize % 8;
            let mut at = count % 8;
            while at > 0 && to_keys[at - 1] < keys[lane] {
                (to_keys[at], to_values[at], at) = (to_keys[at - 1], to_values[at - 1], at - 1);
            }
            (to_keys[at], to_values[at], count, chosen) = (keys[lane], by_lane[lane], count + 1, chosen & (chosen - 1));
        }
    }

    /// Each quad filled with the other's fourth component.
    fn other_w(self) -> Self;
}

/// A tier's widest vector: one component of `LANES` items.
pub(crate) trait Lanes: Vector {
    type Quad: Quad;
    type Pair: Pair<Quad = Self::Quad>;
    type Doubles: super::Doubles;

    /// The components of one item for each lane.
    fn from_items(item: impl FnMut(usize) -> Self::Quad) -> [Self; 4];
    /// Hands out each lane's item, in order.
    fn to_items(components: [Self; 4], item: impl FnMut(usize, Self::Quad));
    fn multiply_bits(self, factor: u32) -> Self;
    fn high_half_bits(self) -> Self;
    /// `value * scale + offset` in f64, truncated to an i32; `i32::MIN` when that does not fit.
    fn truncated_bits(self, scale: f64, offset: f64) -> Self;

    /// Writes the low byte of each lane, none of which may be above 127. Panics if the slice is too short.
    #[inline(always)]
    fn store_low_bytes(self, bytes: &mut [u8]) {
        let mut words = [0u32; MAX_LANES];
        self.store(&mut words);
        bytes[..Self::LANES].iter_mut().zip(words).for_each(|(byte, word)| *byte = word as u8);
    }

    /// The four columns of one 4 x 4 matrix for each lane.
    #[inline(always)]
    fn from_matrices(matrices: &[[f32; 16]; MAX_LANES]) -> [[Self; 4]; 4] {
        each(
            #[inline(always)]
            |column| {
                Self::from_items(
                    #[inline(always)]
                    |lane| Self::Quad::load(&matrices[lane][column * 4..]),
                )
            },
        )
    }

    /// An item of `N` components, padded with zeros.
    ///
    /// # Safety
    /// `N` floats must be readable, at any alignment.
    #[inline(always)]
    unsafe fn read_item<const N: usize>(address: *const u8) -> Self::Quad {
        // SAFETY: the caller vouches for them.
        unsafe {
            // Read as floats, they would be loaded and inserted one by one.
            let half = |first: usize| match N.saturating_sub(first) {
                0 => 0,
                1 => bytemuck::cast([address.add(first * 4).cast::<u32>().read_unaligned(), 0]),
                _ => address.add(first * 4).cast::<u64>().read_unaligned(),
            };
            if N == 4 { Self::Quad::read(address) } else { Self::Quad::load(&[half(0), half(2)]) }
        }
    }

    /// # Safety
    /// `N` floats must be writable, at any alignment.
    #[inline(always)]
    unsafe fn write_item<const N: usize>(address: *mut u8, item: Self::Quad) {
        // SAFETY: the caller vouches for them.
        unsafe { address.copy_from_nonoverlapping((&raw const item).cast(), N.min(4) * 4) }
    }
}

/// Implements the operators of [`Vector`] from one expression each.
macro_rules! operators {
    ($generics:tt $Type:ty, |$a:ident, $b:ident| { $($Operator:ident $method:ident => $body:expr,)+ }) => {
        $(operators!(@one $generics $Type, $Operator $method $a $b $body);)+
    };
    (@one [$($generics:tt)*] $Type:ty, $Operator:ident $method:ident $a:ident $b:ident $body:expr) => {
        impl<$($generics)*> std::ops::$Operator for $Type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    };
}
pub(super) use operators;
