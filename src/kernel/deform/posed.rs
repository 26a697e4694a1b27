//! A block of posed vertices on its way out.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::kernel::block::{BLOCK, Planes, load_xyz};
use crate::kernel::bounds::Extent;
use crate::math::BoundingBox;
use crate::simd::{Lanes, Tier, with_eight_lanes};

pub(super) type Vertices = Planes<10>;

pub(super) const POSITION: Range<usize> = 0..3;
pub(super) const NORMAL: Range<usize> = 3..6;
pub(super) const TANGENT: Range<usize> = 6..10;

/// Large streams are prefetched this many vertices ahead.
pub(super) const AHEAD: usize = 2 * BLOCK;

/// Grows `extent` around a block's first `count` positions.
#[inline(never)]
pub(super) fn enclose(tier: Tier, extent: &mut [[f32; 8]; 6], vertices: &mut Vertices, count: usize) {
    vertices.values.0[POSITION].iter_mut().for_each(|plane| plane[count..].fill(f32::NAN));
    with_eight_lanes!(tier, L => enclose_in_lanes::<L>(extent, vertices));
}

#[inline(always)]
fn enclose_in_lanes<L: Lanes>(extent: &mut [[f32; 8]; 6], vertices: &Vertices) {
    let mut lanes = Extent::<L>::new();
    for at in (0..BLOCK).step_by(L::LANES) {
        lanes.add(load_xyz(&vertices.values.0[POSITION], at));
    }
    for (new, so_far) in lanes.reaches().into_iter().zip(extent) {
        new.max(L::load(so_far)).store(so_far);
    }
}

/// How far some positions reach along -x, -y, -z, x, y and z, in each of eight lanes.
pub(super) const NO_EXTENT: [[f32; 8]; 6] = [[f32::NEG_INFINITY; 8]; 6];

/// A box that jobs grow together.
pub(super) struct SharedBounds([AtomicU32; 6]);

impl SharedBounds {
    pub(super) fn new() -> Self {
        Self([(); 6].map(|()| f32::NEG_INFINITY.to_bits().into()))
    }

    pub(super) fn add(&self, extent: &[[f32; 8]; 6]) {
        for (shared, lanes) in self.0.iter().zip(extent) {
            let reach = lanes.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            // An error only says that the box was large enough.
            let _ = shared.fetch_update(Relaxed, Relaxed, |old| (reach > f32::from_bits(old)).then(|| reach.to_bits()));
        }
    }

    pub(super) fn into_box(self) -> BoundingBox {
        crate::kernel::bounds::box_of(self.0.map(|reach| f32::from_bits(reach.into_inner())))
    }
}
