//! Which instruction sets this processor has.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::error::error;
use crate::{Error, Result};

/// An instruction set for the kernels. Every tier gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
// A whole word has no padding. Where the compiler adds to a byte and its padding at once, valgrind calls the byte undefined.
#[repr(usize)]
pub enum Tier {
    /// One number at a time.
    Scalar,
    /// Four lanes: SSE2, NEON or SIMD128.
    Baseline,
    /// Eight lanes.
    Avx2,
    /// Sixteen lanes: AVX-512 F, VL, DQ and BW.
    Avx512,
}

impl Tier {
    const ALL: [Self; 4] = [Self::Scalar, Self::Baseline, Self::Avx2, Self::Avx512];

    /// The best tier that this processor runs.
    #[inline]
    pub fn detect() -> Self {
        // Every entry into a tier asks, so the answer is kept.
        static BEST: LazyLock<Tier> = LazyLock::new(Tier::of_processor);
        *BEST
    }

    fn of_processor() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;
            if has!("avx2") && has!("fma") && has!("f16c") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
                let wide = has!("avx512f") && has!("avx512vl") && has!("avx512dq") && has!("avx512bw");
                return if wide { Self::Avx512 } else { Self::Avx2 };
            }
        }
        Self::Baseline
    }

    /// Every tier that this processor runs, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&tier| tier <= Self::detect())
    }

    /// The cap that `MESHLANE_SIMD` sets, or an error if it names no tier.
    pub fn from_environment() -> Result<Option<Self>> {
        let value = std::env::var("MESHLANE_SIMD").ok().filter(|value| !value.is_empty());
        value.map(|value| value.parse().map_err(|error: Error| error.within("MESHLANE_SIMD"))).transpose()
    }

    /// The floats in its widest vector.
    pub(crate) fn lanes(self) -> usize {
        [1, 4, 8, 16][self as usize]
    }

    /// The name, as `MESHLANE_SIMD` spells it.
    pub fn name(self) -> &'static str {
        ["scalar", "baseline", "avx2", "avx512"][self as usize]
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Tier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|tier| tier.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| error!(Argument, "{name:?} is not a tier; use scalar, baseline, avx2 or avx512"))
    }
}
