//! Positions that are too far from the origin for an f32 to tell apart, as in a survey's coordinates.
//!
//! A reader gives a part its positions less a point among them, and puts that point in the part's node, as f64. Every
//! kernel then works on small numbers, and a writer of a format without nodes adds the point back.

use glam::{DVec3, Vec3};

use crate::Result;
use crate::buffer::Attribute;
use crate::buffer::arrays::{collected, push, reserve};

/// From here on, rounding to f32 can move a point by most of a millimetre.
pub(crate) const FAR: f32 = 8192.0;
/// The most that a vertex should move.
pub(crate) const TOLERANCE: f64 = 1e-3;

/// What rounding took from a reader's positions, for those where it can matter.
#[derive(Default)]
pub(crate) struct Remainders {
    /// It stops at the last position that has one.
    values: Vec<[f32; 3]>,
    first: Option<Vec3>,
    /// Whether the positions are too spread out to be a speck that is far from the origin for its size.
    is_spread: bool,
    has_far: bool,
}

impl Remainders {
    /// From each coordinate's, end to end.
    pub fn of_values(values: &[f32]) -> Result<Self> {
        let padded = values.chunks(3).map(|some| [0, 1, 2].map(|axis| some.get(axis).copied().unwrap_or(0.0)));
        Ok(Self { values: collected(padded)?, ..Self::default() })
    }

    /// Takes note of the position with this number. `exact` is called only where it matters.
    #[inline]
    pub fn add(&mut self, number: usize, rounded: [f32; 3], exact: impl FnOnce() -> Option<DVec3>) -> Result<()> {
        if self.matters(rounded) { self.add_exact(number, rounded.into(), exact()) } else { Ok(()) }
    }

    #[inline]
    pub fn matters(&self, rounded: [f32; 3]) -> bool {
        !self.is_spread || rounded.iter().any(|value| value.abs() >= FAR)
    }

    fn add_exact(&mut self, number: usize, rounded: Vec3, exact: Option<DVec3>) -> Result<()> {
        let Some(exact) = exact.filter(|_| rounded.is_finite()) else { return Ok(()) };
        let first = *self.first.get_or_insert(rounded);
        self.has_far |= rounded.abs().max_element() >= FAR;
        self.is_spread |= (rounded - first).abs().max_element() * 1024.0 >= first.abs().max_element();
        let remainder = (exact - rounded.as_dvec3()).as_vec3();
        if self.is_spread && !self.has_far {
            self.values = Vec::new();
        } else if remainder != Vec3::ZERO {
            let missing = number - self.values.len();
            reserve(&mut self.values, missing)?;
            self.values.resize(number, [0.0; 3]);
            push(&mut self.values, remainder.into())?;
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    #[inline]
    pub fn exact(&self, number: usize, rounded: [f32; 3]) -> DVec3 {
        let remainder = self.values.get(number).copied().unwrap_or_default();
        Vec3::from(rounded).as_dvec3() + Vec3::from(remainder).as_dvec3()
    }

    /// Takes an offset off the rounded positions, if they need one.
    pub fn recentre(&self, positions: &mut Attribute) -> Result<Offset> {
        if self.is_empty() {
            return Ok(Offset::default());
        }
        positions.edit(|mut items| {
            let rounded = items.as_stream();
            let offset = Offset::of((0..rounded.len()).map(|at| self.exact(at, rounded.item(at))))?;
            for at in (0..items.len()).filter(|_| offset.point != DVec3::ZERO) {
                let exact = self.exact(at, items.as_stream().item(at));
                items.set_item(at, &offset.subtracted_from(exact));
            }
            Ok(offset)
        })
    }
}

/// A point to subtract from positions before they are rounded, and the most that rounding then moves one along an axis.
#[derive(Clone, Copy, Default)]
pub(crate) struct Offset {
    pub point: DVec3,
    pub error: f64,
}

impl Offset {
    /// It is zero unless rounding the points as they are would show, and a point among them does far better.
    pub fn of(points: impl Iterator<Item = DVec3> + Clone) -> Result<Self> {
        let points = points.filter(|point| point.is_finite());
        let with = |point: DVec3| {
            let errors = points.clone().map(|each| each - point).map(|rest| rest - rest.as_vec3().as_dvec3());
            Self { point, error: errors.map(|error| error.abs().max_element()).fold(0.0, f64::max) }
        };
        let plain = with(DVec3::ZERO);
        let widen = |[min, max]: [DVec3; 2], point: DVec3| [min.min(point), max.max(point)];
        let [min, max] = points.clone().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], widen);
        let size = (max - min).max_element();
        if size <= 0.0 || plain.error <= (1e-4 * size).min(TOLERANCE / 2.0) {
            return Ok(plain);
        }
        // A stray vertex at the origin takes the box's centre far from the others, but not their median.
        let mut sample = collected(points.clone().step_by(points.clone().count() / 256 + 1))?;
        sample.sort_unstable_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        // A whole number leaves a file's decimals as they are, and other programs hold a node's translation as f32.
        let tidy = |point: DVec3| if size >= 0.01 { point.round() } else { point }.as_vec3().as_dvec3();
        let [centre, median] = [min.midpoint(max), sample[sample.len() / 2]].map(tidy).map(with);
        let best = if median.error < centre.error { median } else { centre };
        Ok(if best.error * 6.0 <= plain.error { best } else { plain })
    }

    #[inline]
    pub fn subtracted_from(&self, exact: DVec3) -> [f32; 3] {
        (exact - self.point).as_vec3().into()
    }
}

/// `shift + value`, where the value counts as its shortest decimal. A file's own digits so come back.
pub(crate) fn shifted_back(shift: f64, value: f32) -> f64 {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(value);
    let sum = shift + fast_float2::parse(text).unwrap_or(f64::from(value));
    // Where the two nearly cancel, the sum shows that f64 does not hold the decimal either.
    let decimals =
        text.split_once('.').map(|parts| parts.1.len()).filter(|_| !text.contains('e') && shift.fract() == 0.0);
    let scale = decimals.and_then(|decimals| 10_u64.checked_pow(decimals as u32)).map(|scale| scale as f64);
    scale.filter(|scale| (sum * scale).abs() < 1e14).map_or(sum, |scale| (sum * scale).round() / scale)
}
