//! Vertices in fewer bits. Positions are not rounded here: the model's are, and this finds their steps again.

use std::borrow::Cow;

use glam::Vec3;
use optimesh::vertexfilter;

use super::items::{Filter, Items};
use crate::Result;
use crate::buffer::arrays::{collected, repeated, with_capacity};
use crate::buffer::{Attribute, Format, Stream};
use crate::io::gltf::references::Role;
use crate::model::packing::Packing;
use crate::scene::Color;

/// What the exponential filter holds of a number, without its sign.
const MANTISSA_LIMIT: i64 = 1 << 23;
/// The exponents of steps that the filter is used with.
const EXPONENTS: std::ops::RangeInclusive<i32> = -100..=27;
/// The codec packs this many items at a time.
const BLOCK: usize = 16;

/// `kind` is the attribute's semantic without its number. Textures repeat up to `tiling` times across a unit of uv.
pub(super) fn vertices<'a>(kind: &str, values: Cow<'a, Attribute>, packing: Packing, tiling: f32) -> Result<Items<'a>> {
    let view = values.try_view()?;
    let items = view.stream();
    let is_float = items.format() == Format::F32;
    let smaller = match kind {
        _ if !packing.quantize => None,
        "NORMAL" | "TANGENT" if packing.compress => Some(octahedral(items)?),
        "NORMAL" | "TANGENT" => Some(directions(items)?),
        "POSITION" if packing.compress && is_float => on_grid(items, None, Role::Vertices)?,
        "TEXCOORD" if packing.compress && is_float => on_grid(items, Some(uv_exponent(items, tiling)), Role::Vertices)?,
        "TEXCOORD" if is_float && tiling <= 64.0 && all(items).all(|value| (0.0..=1.0).contains(&value)) => {
            Some(converted(items, Format::Unorm16, Role::Vertices)?)
        }
        "COLOR" => colors(items, packing.compress)?,
        _ => None,
    };
    drop(view);
    smaller.map_or_else(|| Items::attribute(values, Role::Vertices), Ok)
}

/// The same for a morph target's. The values of a sparse accessor have no padding, so they stay floats.
pub(super) fn offsets<'a>(kind: &str, values: Cow<'a, Attribute>, role: Role, packing: Packing) -> Result<Items<'a>> {
    let view = values.try_view()?;
    let items = view.stream();
    let smaller = match kind {
        _ if !packing.quantize || items.format() != Format::F32 => None,
        "NORMAL" | "TANGENT" if role == Role::Vertices && all(items).all(|value| value.abs() <= 1.0) => {
            Some(converted(items, Format::Snorm8, role)?)
        }
        _ if !packing.compress => None,
        "NORMAL" | "TANGENT" => fixed_point(items, -7, role)?,
        "POSITION" => on_grid(items, None, role)?,
        _ => None,
    };
    drop(view);
    smaller.map_or_else(|| Items::attribute(values, role), Ok)
}

fn all(items: Stream<'_>) -> impl Iterator<Item = f32> {
    (0..items.len()).flat_map(move |item| (0..items.components()).map(move |component| items.get(item, component)))
}

pub(super) fn converted(items: Stream<'_>, format: Format, role: Role) -> Result<Items<'static>> {
    Items::from_fn(items.len(), role, items.components(), format, |at| {
        items.item(at).map(|value: f32| format.encode(value.into()))
    })
}

/// What glTF allows of a length leaves room for the rounding of only an exact unit vector.
fn directions(items: Stream<'_>) -> Result<Items<'static>> {
    Items::from_fn(items.len(), Role::Vertices, items.components(), Format::Snorm8, |at| {
        let unit = items.vec3(at).as_dvec3().normalize().extend(items.item::<4>(at)[3].into());
        unit.to_array().map(|value| Format::Snorm8.encode(value))
    })
}

fn octahedral(items: Stream<'_>) -> Result<Items<'static>> {
    let mut bytes = repeated(0_u8, items.len() * 4)?;
    for (at, encoded) in bytes.chunks_exact_mut(4).enumerate() {
        vertexfilter::encode_filter_oct8(bytemuck::cast_slice_mut(encoded), 8, &items.item::<4>(at));
    }
    Ok(Items::packed(bytes, Role::Vertices, items.components(), Format::Snorm8).filtered(Filter::Octahedral))
}

/// Colours are linear, so dark ones need more than 8 bits to stay within a level of sRGB.
fn colors(items: Stream<'_>, compress: bool) -> Result<Option<Items<'static>>> {
    // From here up, half a step of 8 bits is less than half a level.
    const BRIGHT: f32 = 0.25;
    const MOST_ERROR: f32 = 0.75 / 255.0;
    let suffice = |steps: f32| {
        let level = |value: f32| Color::linear(value, 0.0, 0.0).to_srgb()[0];
        let is_near = |value: f32| {
            let rounded = (value * steps).round() / steps;
            value >= BRIGHT || (rounded - value).abs() < 1e-4 || (level(rounded) - level(value)).abs() <= MOST_ERROR
        };
        (0..items.len()).all(|at| items.vec3(at).to_array().into_iter().all(is_near))
    };
    if suffice(255.0) {
        converted(items, Format::Unorm8, Role::Vertices).map(Some)
    } else if compress {
        let bits = (9..12).find(|bits| suffice((1 << bits) as f32)).unwrap_or(12);
        fixed_point(items, -bits, Role::Vertices)
    } else {
        converted(items, Format::Unorm16, Role::Vertices).map(Some)
    }
}

/// 4,096 steps across the coordinates, and at least 1,024 across the image however often it repeats. They stay floats,
/// so the materials need no change.
fn uv_exponent(items: Stream<'_>, tiling: f32) -> i32 {
    let [low, high] = all(items).fold([f32::MAX, f32::MIN], |[low, high], value| [low.min(value), high.max(value)]);
    let span = libm::log2f((high - low).clamp(1e-3, 4.0));
    let of_span = (if span < 0.0 { libm::ceilf(span) } else { libm::floorf(span) }) as i32 - 12;
    of_span.min(-10 - libm::ceilf(libm::log2f(tiling)) as i32)
}

/// A value in steps of two to this power.
fn steps(value: f32, exponent: i16) -> i64 {
    let steps = f64::from(value) * f64::from_bits(((1023 - exponent) as u64) << 52);
    (steps + 0.5_f64.copysign(steps)) as i64
}

/// Each item in steps of two to its own power, which the filter turns back into floats. `None` if one is too large.
fn exponential(items: Stream<'_>, exponents: &[i16], role: Role) -> Result<Option<Items<'static>>> {
    let mut bytes = with_capacity(items.len() * items.components() * 4)?;
    let mut first = 0;
    for run in exponents.chunk_by(|one, other| one == other) {
        let values = items.slice(first..first + run.len());
        let largest = steps(all(values).fold(0.0, |largest, value| value.abs().max(largest)), run[0]);
        // The codec works on bytes, and a change of sign changes all above the number's. So those are left below it.
        let shift = match largest {
            ..0x80 => 16,
            0x80..0x8000 => 8,
            0x8000..MANTISSA_LIMIT => 0,
            _ => return Ok(None),
        };
        let exponent = i32::from(run[0] - shift) << 24;
        all(values).for_each(|value| {
            bytes.extend(((steps(value, run[0]) as i32) << shift & 0xff_ffff | exponent).to_le_bytes())
        });
        first += run.len();
    }
    Ok(Some(Items::packed(bytes, role, items.components(), Format::F32).filtered(Filter::Exponential)))
}

pub(super) fn fixed_point(items: Stream<'_>, exponent: i32, role: Role) -> Result<Option<Items<'static>>> {
    exponential(items, &repeated(exponent.clamp(*EXPONENTS.start(), *EXPONENTS.end()) as i16, items.len())?, role)
}

/// The exponent of the largest power of two that all three are multiples of.
pub(super) fn grid_exponent(position: Vec3) -> i32 {
    let lowest_bit = |value: f32| match value.to_bits() << 1 {
        0 => *EXPONENTS.end(),
        bits => (bits >> 24) as i32 - 150 + (value.to_bits() | 1 << 23).trailing_zeros() as i32,
    };
    position.to_array().map(lowest_bit).into_iter().fold(*EXPONENTS.end(), i32::min)
}

/// Loses nothing, or only what is finer than `finest`. Neighbours share an exponent.
fn on_grid(items: Stream<'_>, finest: Option<i32>, role: Role) -> Result<Option<Items<'static>>> {
    let scale = finest.map(|exponent| libm::exp2f(-exponent as f32));
    let rounded = |values: Vec3| scale.map_or(values, |scale| (values * scale).round() / scale);
    let own = collected((0..items.len()).map(|at| grid_exponent(rounded(items.item(at).into())) as i16))?;
    if own.iter().any(|&exponent| i32::from(exponent) < *EXPONENTS.start()) {
        return Ok(None);
    }
    let shared = shared_exponents(&own)?;
    let exponents = collected(own.into_iter().enumerate().map(|(at, own)| {
        let fits = steps(Vec3::from(items.item(at)).abs().max_element(), shared[at / BLOCK]) < MANTISSA_LIMIT;
        if fits { shared[at / BLOCK] } else { own }
    }))?;
    exponential(items, &exponents, role)
}

/// The exponent for each block of items that costs the fewest bits in all, by Viterbi's method. In each component
/// a finer one costs a bit, and a change spoils the differences that the codec stores.
fn shared_exponents(own: &[i16]) -> Result<Vec<i16>> {
    const LEVELS: usize = 24;
    const CHANGE_BITS: i64 = 64;
    let finest = own.iter().copied().min().unwrap_or_default();
    let mut costs = [0; LEVELS];
    let cheapest = |costs: &[i64; LEVELS]| (0..LEVELS).min_by_key(|&level| costs[level]).unwrap_or_default();
    // For each block, the cheapest level before it, and a bit for each level that is better come to from that one.
    let steps = collected(own.chunks(BLOCK).map(|block| {
        let coarsest = block.iter().map(|exponent| (exponent - finest) as usize).min().unwrap_or_default();
        let before = cheapest(&costs);
        let changed = costs[before] + CHANGE_BITS;
        let mut changes = 0_u32;
        for (level, cost) in costs.iter_mut().enumerate() {
            changes |= u32::from(changed < *cost) << level;
            *cost = if level > coarsest { i64::MAX } else { changed.min(*cost) - (level * block.len()) as i64 };
        }
        (before, changes)
    }))?;
    let mut level = cheapest(&costs);
    let mut shared = collected(steps.iter().rev().map(|&(before, changes)| {
        let exponent = finest + level as i16;
        level = if changes >> level & 1 == 1 { before } else { level };
        exponent
    }))?;
    shared.reverse();
    Ok(shared)
}
