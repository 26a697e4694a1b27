//! The lane types of each instruction set, and the dispatch between them.
//!
//! A kernel is written once over [`Lanes`], in `#[inline(always)]` functions, and entered through [`with_lanes`].
//! Every operation but `rough_mul_add` is a correctly rounded IEEE one, with no fusing, so all tiers give the same bits.

mod array;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod baseline;
mod doubles;
mod quads;
mod scalar;
#[cfg(test)]
mod tests;
mod tier;
mod traits;
mod traps;
mod xyz;

pub(crate) use baseline::Baseline;
pub(crate) use doubles::{Doubles, PlainDoubles};
pub(crate) use quads::{Quads, with_quads};
pub(crate) use scalar::Scalar;
pub use tier::Tier;
pub(crate) use traits::{Lanes, MAX_LANES, Pair, Quad, Vector, each};
pub(crate) use traps::MaskedTraps;
pub(crate) use xyz::Xyz;
#[cfg(target_arch = "x86_64")]
pub(crate) use {avx2::Avx2, avx512::Avx512};

/// `with_lanes!(tier, L => expression)` compiles the expression for each tier, with `L` as its lane type, and runs one.
///
/// The tier must come from a context. Whatever the expression calls must be `#[inline(always)]`, closures too, or it
/// is compiled without the tier's instructions.
macro_rules! with_lanes {
    ($tier:expr, $L:ident => $body:expr) => {
        match $tier {
            $crate::simd::Tier::Scalar => $crate::simd::with_lanes!(@enter Scalar, $L, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Tier::Avx2 => $crate::simd::with_lanes!(@enter Avx2, $L, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Tier::Avx512 => $crate::simd::with_lanes!(@enter Avx512, $L, $body),
            _ => $crate::simd::with_lanes!(@enter Baseline, $L, $body),
        }
    };
    (@enter Scalar, $L:ident, $body:expr) => { $crate::simd::with_lanes!(@plain scalar, Scalar, $L, $body) };
    (@enter Baseline, $L:ident, $body:expr) => { $crate::simd::with_lanes!(@plain baseline, Baseline, $L, $body) };
    (@enter Avx2, $L:ident, $body:expr) => {
        $crate::simd::with_lanes!(@wide avx2, Avx2, "avx2,fma,f16c,bmi1,bmi2,popcnt", $L, $body)
    };
    (@enter Avx512, $L:ident, $body:expr) => {
        $crate::simd::with_lanes!(
            @wide avx512, Avx512, "avx2,fma,f16c,bmi1,bmi2,popcnt,avx512f,avx512vl,avx512dq,avx512bw", $L, $body
        )
    };
    // Each use defines its own function, so a profiler names the kernel and the tier, and kernels compile apart.
    (@plain $name:ident, $Lanes:ident, $L:ident, $body:expr) => {{
        #[allow(dead_code)]
        type $L = $crate::simd::$Lanes;
        #[inline(never)]
        fn $name<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        $name(
            #[inline(always)]
            || $body,
        )
    }};
    (@wide $name:ident, $Lanes:ident, $features:literal, $L:ident, $body:expr) => {{
        #[allow(dead_code)]
        type $L = $crate::simd::$Lanes;
        #[inline(always)]
        #[allow(unsafe_code)]
        fn checked<R>(body: impl FnOnce() -> R) -> R {
            assert!($crate::simd::Tier::detect() >= $crate::simd::Tier::$Lanes);
            // SAFETY: the processor has the tier.
            unsafe { $name(body) }
        }
        #[target_feature(enable = $features)]
        fn $name<R>(body: impl FnOnce() -> R) -> R {
            $crate::simd::align_stack();
            body()
        }
        checked(
            #[inline(always)]
            || $body,
        )
    }};
}
pub(crate) use with_lanes;

/// As [`with_lanes`], with AVX2 in place of AVX-512, for work that is laid out in eights or bound by its loads.
macro_rules! with_eight_lanes {
    ($tier:expr, $L:ident => $body:expr) => {
        match $tier {
            $crate::simd::Tier::Scalar => $crate::simd::with_lanes!(@enter Scalar, $L, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Tier::Avx2 | $crate::simd::Tier::Avx512 => $crate::simd::with_lanes!(@enter Avx2, $L, $body),
            _ => $crate::simd::with_lanes!(@enter Baseline, $L, $body),
        }
    };
}
pub(crate) use with_eight_lanes;

/// Asks for a cache line. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

/// Memory of more bytes is unlikely to be in the core's own cache.
pub(crate) const LARGE_BYTES: usize = 1 << 18;

/// Asks for as many items of a large array as these, two pages on. The processor does not look past a page's end.
#[inline(always)]
pub(crate) fn prefetch_later<T>(array: &[T], items: std::ops::Range<usize>) {
    if size_of_val(array) > LARGE_BYTES {
        let start = array.as_ptr().wrapping_add(items.start).cast::<[u8; 64]>().wrapping_byte_add(8192);
        (0..(items.len() * size_of::<T>()).div_ceil(64)).for_each(|line| prefetch(start.wrapping_add(line)));
    }
}

/// A local array that vectors are stored to. A store across two cache lines costs several, and is not forwarded.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Aligned<T>(pub T);

/// Makes the calling function align its stack. Otherwise the compiler spills vectors unaligned, and in the few processes
/// where a spill then crosses a page, a frame takes a quarter longer.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn align_stack() {
    let anchor = std::mem::MaybeUninit::<Aligned<u8>>::uninit();
    // SAFETY: it does nothing.
    unsafe { std::arch::asm!("/* {} */", in(reg) anchor.as_ptr(), options(readonly, nostack, preserves_flags)) };
}

/// Reads a float in a way that the compiler cannot turn into a hardware gather, which takes twice as long.
///
/// # Safety
/// Four bytes must be readable, at any alignment.
#[inline(always)]
pub(crate) unsafe fn read_alone(address: *const u8) -> f32 {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Unaligned(f32);
    // SAFETY: the caller vouches for the bytes.
    unsafe { address.cast::<Unaligned>().read_volatile() }.0
}

/// Reads a value in a way that the compiler cannot turn into a vector load, whose lanes are slow to take out.
#[inline(always)]
pub(crate) fn scalar<T: Copy>(value: &T) -> T {
    // SAFETY: it is a reference.
    unsafe { std::ptr::read_volatile(value) }
}

/// The same address, which the compiler cannot fold into a base and an index. Intel splits an instruction that has both.
#[inline(always)]
pub(crate) fn in_one_register<T>(address: *const T) -> *const T {
    #[cfg(target_arch = "x86_64")]
    {
        let mut bits = address.expose_provenance();
        // SAFETY: it does nothing.
        unsafe { std::arch::asm!("/* {} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags)) };
        std::ptr::with_exposed_provenance(bits)
    }
    #[cfg(not(target_arch = "x86_64"))]
    address
}
