//! Floating-point traps, which debug builds of engines unmask.
//!
//! Lanes compute values that a mask then discards, such as 0 / 0, and Rust assumes that no operation traps.

/// Masks this thread's floating-point traps while it lives, and then puts the host's control word back.
pub(crate) struct MaskedTraps(Option<control::Word>);

impl MaskedTraps {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        let hosts = control::read();
        let masked = control::masked(hosts);
        Self((masked != hosts).then(|| {
            control::write(masked);
            hosts
        }))
    }
}

impl Drop for MaskedTraps {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(hosts) = self.0 {
            control::write(hosts);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod control {
    use std::arch::asm;

    pub(super) type Word = u32;

    #[inline(always)]
    pub(super) fn read() -> Word {
        let mut word = 0;
        // SAFETY: it stores MXCSR to a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word
    }

    pub(super) fn write(word: Word) {
        // SAFETY: the word differs from the thread's own only in its masks and flags.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }

    #[inline(always)]
    pub(super) fn masked(word: Word) -> Word {
        word | 0x1f80
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub(super) type Word = u64;

    #[inline(always)]
    pub(super) fn read() -> Word {
        let word;
        // SAFETY: it only reads FPCR.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    pub(super) fn write(word: Word) {
        // SAFETY: the word differs from the thread's own only in the bits that enable traps.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack)) };
    }

    #[inline(always)]
    pub(super) fn masked(word: Word) -> Word {
        word & !0x9f00
    }
}

/// WebAssembly has no traps, and other processors are left as they are.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub(super) type Word = u8;

    pub(super) fn read() -> Word {
        0
    }

    pub(super) fn write(_: Word) {}

    pub(super) fn masked(word: Word) -> Word {
        word
    }
}
