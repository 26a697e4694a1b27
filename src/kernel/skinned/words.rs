//! Saved arrays of little-endian 32-bit words.

use bytemuck::Pod;

use crate::Result;
use crate::context::{Allocator, Array};
use crate::error::{ensure, error};

/// Writes the arrays one after another. They must fill `bytes`.
pub(super) fn write_words(arrays: &[&[u32]], mut bytes: &mut [u8]) {
    for array in arrays {
        let (own, rest) = bytes.split_at_mut(array.len() * 4);
        own.as_chunks_mut().0.iter_mut().zip(*array).for_each(|(to, word)| *to = word.to_le_bytes());
        bytes = rest;
    }
}

pub(super) struct WordReader<'a> {
    pub section: &'static str,
    pub bytes: &'a [u8],
}

impl<'a> WordReader<'a> {
    fn take(&mut self, count: usize, size: usize) -> Result<&'a [[u8; 4]]> {
        let taken = self.bytes.split_off(..count.saturating_mul(size));
        Ok(taken.ok_or_else(|| error!(Parse, "the saved {} is cut short", self.section))?.as_chunks().0)
    }

    pub(super) fn counts<const N: usize>(&mut self) -> Result<[usize; N]> {
        let words = self.take(N, 4)?;
        Ok(std::array::from_fn(|at| u32::from_le_bytes(words[at]) as usize))
    }

    /// `T` is made of 32-bit numbers.
    pub(super) fn array<T: Pod>(&mut self, allocator: Allocator, len: usize) -> Result<Array<T>> {
        let words = self.take(len, size_of::<T>())?;
        let mut array = Array::<T>::zeroed(allocator, len)?;
        let to: &mut [u32] = bytemuck::cast_slice_mut(&mut array);
        to.iter_mut().zip(words).for_each(|(to, word)| *to = u32::from_le_bytes(*word));
        Ok(array)
    }

    pub(super) fn check(&self, is_valid: bool, what: &str) -> Result<()> {
        ensure!(is_valid, Parse, "the saved {} is damaged: {what}", self.section);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.check(self.bytes.is_empty(), "it is longer than its counts say")
    }
}

pub(super) fn all_below(numbers: &[[u32; 3]], count: usize) -> bool {
    numbers.as_flattened().iter().copied().max().is_none_or(|greatest| (greatest as usize) < count)
}
