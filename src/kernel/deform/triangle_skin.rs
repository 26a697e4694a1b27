//! The joints and weights of a point within a triangle.
//!
//! The corners' joints are merged once for each triangle. A point then blends three rows of weights and ranks them,
//! with no branch on their values.

use crate::Result;
use crate::buffer::{Format, StreamMut};
use crate::error::ensure;
use crate::kernel::access::check_output;
use crate::simd::each;

/// Three corners of eight influences.
const SLOTS: usize = 24;

/// More than any joint's number.
pub(crate) const NO_JOINT: u32 = 1 << 24;

/// The joints that move a triangle, and each corner's weight for each.
pub(crate) struct TriangleSkin {
    count: usize,
    /// All differ, the unused too.
    joints: [u32; SLOTS],
    weights: [[f32; SLOTS]; 3],
}

impl TriangleSkin {
    /// One that nothing moves.
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { count: 0, joints: each(|slot| NO_JOINT + slot as u32), weights: [[0.0; SLOTS]; 3] }
    }

    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        if self.count > 8 {
            *self = Self::new();
        }
        self.count = 0;
        self.joints[..8].copy_from_slice(&each::<_, 8>(|slot| NO_JOINT + slot as u32));
        self.weights.iter_mut().for_each(|row| row[..8].fill(0.0));
    }

    /// Adds one of a corner's influences, of which there are at most eight.
    #[inline(always)]
    pub(crate) fn add(&mut self, side: usize, joint: u32, weight: f32) {
        let slot = self.joints[..self.count].iter().position(|&known| known == joint).unwrap_or(self.count);
        self.joints[slot] = joint;
        self.weights[side][slot] += weight;
        self.count = self.count.max(slot + 1);
    }

    pub(crate) fn joints(&self) -> &[u32] {
        &self.joints[..self.count]
    }

    /// The joints and weights at a point, heaviest first and then by joint. Those of no weight are joint 0.
    #[inline(always)]
    fn ranked<const N: usize>(&self, shares: [f32; 3]) -> ([u32; N], [f32; N]) {
        let [a, b, c] = &self.weights;
        let weights: [f32; N] = each(|slot| a[slot] * shares[0] + b[slot] * shares[1] + c[slot] * shares[2]);
        // Processors differ in the bits of a NaN, which must not change the order.
        let weights: [f32; N] = each(|slot| if weights[slot].is_nan() { f32::NAN } else { weights[slot] });
        let keys: [u64; N] =
            each(|slot| u64::from(weights[slot].abs().to_bits()) << 32 | u64::from(!self.joints[slot]));
        let mut ranked = ([0; N], [0.0; N]);
        for slot in 0..N {
            let rank = keys.iter().map(|&key| usize::from(key > keys[slot])).sum::<usize>() % N;
            let is_used = weights[slot] != 0.0 && self.joints[slot] < NO_JOINT;
            ranked.0[rank] = if is_used { self.joints[slot] } else { 0 };
            ranked.1[rank] = if is_used { weights[slot] } else { 0.0 };
        }
        ranked
    }
}

/// The streams that take points' joints and weights.
pub(crate) struct SkinSink<'a> {
    joints: StreamMut<'a>,
    weights: StreamMut<'a>,
    /// Whether an item is four unsigned joints side by side, and four f32.
    is_plain: bool,
}

impl<'a> SkinSink<'a> {
    pub(crate) fn new(joints: StreamMut<'a>, weights: StreamMut<'a>, len: usize) -> Result<Self> {
        check_output(&joints, "joints", len, 1)?;
        check_output(&weights, "weights", len, joints.components())?;
        let is_plain = joints.components() == 4
            && matches!(joints.format(), Format::U8 | Format::U16 | Format::U32)
            && weights.format() == Format::F32
            && joints.layout().is_adjacent()
            && weights.layout().is_adjacent();
        Ok(Self { joints, weights, is_plain })
    }

    pub(crate) fn takes_joints_below(&self, count: u32) -> bool {
        match self.joints.format() {
            Format::U8 => count <= 1 << 8,
            Format::U16 => count <= 1 << 16,
            Format::U32 | Format::F32 => true,
            _ => false,
        }
    }

    pub(crate) fn check(&self, skin: &TriangleSkin) -> Result<()> {
        let format = self.joints.format();
        let joint = skin
            .joints()
            .iter()
            .map(|&joint| f64::from(joint))
            .find(|&joint| format.decode(format.encode(joint)) != joint);
        ensure!(joint.is_none(), Argument, "joint {} does not fit in {format:?}", joint.unwrap_or_default());
        Ok(())
    }

    /// Writes the influences of the point that has these weights of the triangle's corners.
    #[inline(always)]
    pub(crate) fn set(&mut self, point: usize, skin: &TriangleSkin, shares: [f32; 3]) {
        match skin.count {
            0..=4 => self.set_ranked(point, skin.ranked::<4>(shares)),
            5..=8 => self.set_ranked(point, skin.ranked::<8>(shares)),
            _ => self.set_many(point, skin, shares),
        }
    }

    #[inline(never)]
    fn set_many(&mut self, point: usize, skin: &TriangleSkin, shares: [f32; 3]) {
        self.set_ranked(point, skin.ranked::<SLOTS>(shares));
    }

    #[inline(always)]
    fn set_ranked<const N: usize>(&mut self, point: usize, (joints, mut weights): ([u32; N], [f32; N])) {
        let room = self.joints.components();
        if weights.get(room).is_some_and(|&lost| lost != 0.0) {
            let kept: f32 = weights[..room].iter().sum();
            weights = if kept.is_normal() { weights.map(|weight| weight / kept) } else { weights };
        }
        if !self.is_plain {
            return self.convert(point, &joints, &weights);
        }
        assert!(point < self.joints.len().min(self.weights.len()));
        let [to_joints, to_weights] = [&self.joints, &self.weights].map(|stream| stream.layout().address(point, 0));
        // SAFETY: the items exist, and have four components side by side.
        unsafe {
            match self.joints.format() {
                Format::U8 => to_joints.cast::<[u8; 4]>().write_unaligned(each(|at| joints[at] as u8)),
                Format::U16 => to_joints.cast::<[u16; 4]>().write_unaligned(each(|at| joints[at] as u16)),
                _ => to_joints.cast::<[u32; 4]>().write_unaligned(each(|at| joints[at])),
            }
            to_weights.cast::<[f32; 4]>().write_unaligned(each(|at| weights[at]));
        }
    }

    #[inline(never)]
    fn convert(&mut self, point: usize, joints: &[u32], weights: &[f32]) {
        for at in 0..self.joints.components() {
            self.joints.set_f64(point, at, joints.get(at).copied().unwrap_or(0).into());
            self.weights.set(point, at, weights.get(at).copied().unwrap_or(0.0));
        }
        // The heaviest takes up what rounding lost, or a shader would pull the vertex toward the origin.
        if self.weights.format().is_normalized() && weights[0] != 0.0 {
            let written = self.weights.as_stream();
            let others: f64 = (1..self.joints.components()).map(|at| written.get_f64(point, at)).sum();
            let total: f32 = weights.iter().take(self.joints.components()).sum();
            self.weights.set_f64(point, 0, f64::from(total) - others);
        }
    }
}
