//! The lanes on the sweep line, from the bottom up.

use std::ops::Range;

use super::NONE;

const BLOCK: usize = 512;

/// A list in blocks, so that a change moves few entries however long it grows. No block is empty.
#[derive(Default)]
pub(super) struct Order(Vec<Vec<u32>>);

/// A gap between lanes. It is at the end of a block only when that is the last.
#[derive(Clone, Copy)]
pub(super) struct Place {
    block: usize,
    at: usize,
}

impl Order {
    /// The gap above the lanes that are below a point.
    pub fn search(&self, is_below: impl Fn(u32) -> bool) -> Place {
        let all_but_last = &self.0[..self.0.len().saturating_sub(1)];
        let block = all_but_last.partition_point(|lanes| is_below(lanes[lanes.len() - 1]));
        Place { block, at: self.0.get(block).map_or(0, |lanes| lanes.partition_point(|&lane| is_below(lane))) }
    }

    /// The lanes below and above a gap.
    pub fn around(&self, Place { block, at }: Place) -> (u32, u32) {
        let below = match (block, at) {
            (0, 0) => None,
            (_, 0) => self.0[block - 1].last(),
            _ => self.0[block].get(at - 1),
        };
        (*below.unwrap_or(&NONE), *self.0.get(block).and_then(|lanes| lanes.get(at)).unwrap_or(&NONE))
    }

    /// Puts new lanes in place of the `removed` above a gap.
    pub fn replace(&mut self, Place { block, at }: Place, removed: usize, added: Range<u32>) {
        if self.0.is_empty() {
            self.0.push(Vec::new());
        }
        while self.0[block].len() < at + removed {
            let next = self.0.remove(block + 1);
            self.0[block].extend(next);
        }
        let lanes = &mut self.0[block];
        lanes.splice(at..at + removed, added);
        if lanes.is_empty() {
            self.0.remove(block);
        } else if lanes.len() > 2 * BLOCK {
            let parts: Vec<_> = lanes.chunks(BLOCK).map(<[u32]>::to_vec).collect();
            self.0.splice(block..=block, parts);
        }
    }
}
