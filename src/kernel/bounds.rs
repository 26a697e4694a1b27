//! Bounding boxes and spheres.

use glam::Vec3;

use super::access::Source;
use crate::buffer::Stream;
use crate::math::{BoundingBox, BoundingSphere};
use crate::simd::{Lanes, MAX_LANES, Scalar, Xyz, each, with_lanes};
use crate::{Context, Result};

/// The box around some positions. NaN coordinates are passed over; no positions give [`BoundingBox::EMPTY`].
pub fn bounding_box(context: &Context, position: Stream<'_>) -> Result<BoundingBox> {
    let positions = Source::new(position, "position", position.len())?;
    let [min_x, min_y, min_z, max_x, max_y, max_z] =
        with_lanes!(context.tier(), L => greatest_of::<L, _, 6>(positions, Extent));
    // Adding zero makes -0 into 0, whichever of them a tier met first.
    Ok(BoundingBox {
        min: Vec3::ZERO - Vec3::new(min_x, min_y, min_z),
        max: Vec3::ZERO + Vec3::new(max_x, max_y, max_z),
    })
}

/// A sphere around some positions, centred on their box. No positions give a radius of zero.
pub fn bounding_sphere(context: &Context, position: Stream<'_>) -> Result<BoundingSphere> {
    let bounds = bounding_box(context, position)?;
    let center = bounds.center().map(|value| if value.is_nan() { 0.0 } else { value });
    // A power of two near the box's size keeps the squares in range, and changes no digit.
    let exponent = (bounds.size().max_element().to_bits() >> 23 & 0xff).clamp(27, 227);
    let unit = f32::from_bits(exponent << 23);
    let measure = SquaredDistance { center, scale: 1.0 / unit };
    let [squared] = with_lanes!(context.tier(), L => greatest_of::<L, _, 1>(Source::first_of(position), measure));
    Ok(BoundingSphere { center, radius: squared.max(0.0).sqrt() * unit })
}

trait Measure<const N: usize>: Copy {
    fn of<L: Lanes>(self, position: Xyz<L>) -> [L; N];
}

#[derive(Clone, Copy)]
struct Extent;

impl Measure<6> for Extent {
    #[inline(always)]
    fn of<L: Lanes>(self, Xyz { x, y, z }: Xyz<L>) -> [L; 6] {
        [x.negated(), y.negated(), z.negated(), x, y, z]
    }
}

#[derive(Clone, Copy)]
struct SquaredDistance {
    center: Vec3,
    scale: f32,
}

impl Measure<1> for SquaredDistance {
    #[inline(always)]
    fn of<L: Lanes>(self, position: Xyz<L>) -> [L; 1] {
        let offset = (position - Xyz::splat(self.center.into())) * L::splat(self.scale);
        [offset.dot(offset)]
    }
}

/// The greatest value of each measure that is not NaN.
#[inline(always)]
fn greatest_of<L: Lanes, M: Measure<N>, const N: usize>(positions: Source<'_, 3>, measure: M) -> [f32; N] {
    let whole = positions.len() - positions.len() % L::LANES;
    let mut lanes = [L::splat(f32::NEG_INFINITY); N];
    for first in (0..whole).step_by(L::LANES) {
        for (greatest, value) in lanes.iter_mut().zip(measure.of(Xyz::of(positions.lanes::<L>(first)))) {
            *greatest = value.max(*greatest);
        }
    }
    each(
        #[inline(always)]
        |which| {
            let mut values = [f32::NEG_INFINITY; MAX_LANES];
            lanes[which].store(&mut values);
            let tail =
                (whole..positions.len()).map(|item| measure.of(Xyz::<Scalar>::splat(positions.item(item)))[which].0);
            values
                .into_iter()
                .chain(tail)
                .fold(f32::NEG_INFINITY, |greatest, value| if value > greatest { value } else { greatest })
        },
    )
}
