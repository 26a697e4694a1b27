//! Bounding boxes and spheres.
//!
//! Each lane keeps a box of its own, and they are joined at the end. A sphere is centred on the box, and a second pass
//! finds its radius.

use glam::Vec3;

use super::access::{Direct, Source, check_input, prefetch_adjacent};
use crate::buffer::Stream;
use crate::math::{BoundingBox, BoundingSphere};
use crate::simd::{LARGE_BYTES, Lanes, Quad, Scalar, Tier, Vector, Xyz, with_eight_lanes};
use crate::{Context, Result};

/// The box around some positions. NaN coordinates are skipped; no positions give [`BoundingBox::EMPTY`].
#[inline(always)]
pub fn bounding_box(context: &Context, position: Stream<'_>) -> Result<BoundingBox> {
    check_input(&position, "position", position.len(), 3)?;
    Ok(box_around(context.tier(), &Source::first_of(position)))
}

#[inline(never)]
fn box_around(tier: Tier, positions: &Source<'_, 3>) -> BoundingBox {
    with_eight_lanes!(tier, L => box_of(reaches_of::<L>(positions)))
}

/// A sphere around some positions, centred on their box. No positions give a radius of zero.
pub fn bounding_sphere(context: &Context, position: Stream<'_>) -> Result<BoundingSphere> {
    let bounds = bounding_box(context, position)?;
    let center = bounds.center().map(|value| if value.is_nan() { 0.0 } else { value });
    // A power of two near the box's size keeps the squares in range, and changes no digit.
    let exponent = (bounds.size().max_element().to_bits() >> 23 & 0xff).clamp(27, 227);
    let unit = f32::from_bits(exponent << 23);
    let positions = Source::first_of(position);
    let squared = with_eight_lanes!(context.tier(), L => if positions.len() < L::LANES {
        greatest_square::<Scalar>(&positions, center, 1.0 / unit)
    } else {
        greatest_square::<L>(&positions, center, 1.0 / unit)
    });
    Ok(BoundingSphere { center, radius: squared.sqrt() * unit })
}

/// The box that reaches this far along -x, -y, -z, x, y and z.
#[inline(always)]
pub(super) fn box_of(reaches: [f32; 6]) -> BoundingBox {
    // Adding zero makes -0 into 0, whichever of them a tier met first.
    BoundingBox { min: Vec3::ZERO - Vec3::from_slice(&reaches), max: Vec3::ZERO + Vec3::from_slice(&reaches[3..]) }
}

/// A box in each lane. NaN leaves it as it is.
#[derive(Clone, Copy)]
pub(super) struct Extent<L> {
    min: Xyz<L>,
    max: Xyz<L>,
}

impl<L: Lanes> Extent<L> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { min: Xyz::splat([f32::INFINITY; 3]), max: Xyz::splat([f32::NEG_INFINITY; 3]) }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, Xyz { x, y, z }: Xyz<L>) {
        self.min = Xyz { x: x.min(self.min.x), y: y.min(self.min.y), z: z.min(self.min.z) };
        self.max = Xyz { x: x.max(self.max.x), y: y.max(self.max.y), z: z.max(self.max.z) };
    }

    #[inline(always)]
    pub(super) fn reaches(self) -> [L; 6] {
        [self.min.x.negated(), self.min.y.negated(), self.min.z.negated(), self.max.x, self.max.y, self.max.z]
    }
}

/// Where each vector of `len` items starts. The last one overlaps the one before, so there must be a whole one.
#[inline(always)]
fn overlapping_vectors<L: Lanes>(len: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(L::LANES).map(move |first| first.min(len - L::LANES))
}

#[inline(always)]
fn reaches_of<L: Lanes>(positions: &Source<'_, 3>) -> [f32; 6] {
    // Several boxes, so that one item does not wait for the last.
    let mut min = [L::Quad::splat(f32::INFINITY); 4];
    let mut max = [L::Quad::splat(f32::NEG_INFINITY); 4];
    if let (Direct::Adjacent(first, stride), whole @ 4..) = (positions.direct(), positions.len()) {
        let is_large = whole * stride > LARGE_BYTES;
        for start in (0..whole).step_by(4) {
            for at in 0..4 {
                let address = first.wrapping_add((start.min(whole - 4) + at) * stride);
                // SAFETY: the item exists.
                let item = unsafe { L::read_item::<3>(address) };
                if is_large {
                    prefetch_adjacent(address, stride);
                }
                (min[at], max[at]) = (item.min(min[at]), item.max(max[at]));
            }
        }
    } else if positions.len() < L::LANES {
        for item in 0..positions.len() {
            (min[0], max[0]) = (positions.quad::<L>(item).min(min[0]), positions.quad::<L>(item).max(max[0]));
        }
    } else {
        let mut extent = Extent::<L>::new();
        if let Direct::Planar(planes) = positions.direct() {
            for first in overlapping_vectors::<L>(positions.len()) {
                // SAFETY: the items exist.
                extent.add(unsafe { Xyz::read(planes, first) });
            }
        } else {
            for first in overlapping_vectors::<L>(positions.len()) {
                extent.add(Xyz::of(positions.lanes(first)));
            }
        }
        L::to_items(
            extent.min.with_w(L::zero()),
            #[inline(always)]
            |lane, item| min[lane % 4] = item.min(min[lane % 4]),
        );
        L::to_items(
            extent.max.with_w(L::zero()),
            #[inline(always)]
            |lane, item| max[lane % 4] = item.max(max[lane % 4]),
        );
    }
    let min = min[0].min(min[1]).min(min[2].min(min[3])).negated().to_array();
    let max = max[0].max(max[1]).max(max[2].max(max[3])).to_array();
    [min[0], min[1], min[2], max[0], max[1], max[2]]
}

/// The greatest squared distance from `center` that is not NaN, after scaling; at least zero.
#[inline(always)]
fn greatest_square<L: Lanes>(positions: &Source<'_, 3>, center: Vec3, scale: f32) -> f32 {
    let mut greatest = L::zero();
    let mut lanes = [0.0f32; 8];
    for first in overlapping_vectors::<L>(positions.len()) {
        let offset = (Xyz::of(positions.lanes::<L>(first)) - Xyz::splat(center.into())) * L::splat(scale);
        greatest = offset.dot(offset).max(greatest);
    }
    greatest.store(&mut lanes);
    lanes.into_iter().fold(0.0, f32::max)
}
