//! A frame's output streams, and the ways to fill them.

use std::ops::Range;

use super::skin::Outlet;
use super::sums::load_components;
use super::{DeformOutput, Record};
use crate::Result;
use crate::kernel::access::{Direct, check_output};
use crate::kernel::block::Writer;
use crate::kernel::deform::directions::Directions;
use crate::kernel::deform::linear::{Vectors, write};
use crate::kernel::deform::posed::{NORMAL, POSITION, TANGENT};
use crate::simd::{LARGE_BYTES, Lanes, Pair, Scalar, Tier, Vector, Xyz, prefetch, with_eight_lanes};

pub(super) struct Outputs<'a> {
    /// Takes a block of vertices in order, in any layout and format.
    pub writer: Writer<'a>,
    pub directions: Directions,
    /// Where the streams lie, if all take f32 as they are and may be written one after another. An absent position is
    /// `Other`.
    direct: Option<Vectors>,
    is_large: bool,
}

impl<'a> Outputs<'a> {
    pub(super) fn new(output: DeformOutput<'a>, len: usize) -> Result<Self> {
        let DeformOutput { position, normal, tangent, is_mapped, .. } = output;
        let mut writer = Writer::new(len);
        let mut add = |stream: Option<_>, name, planes: Range<usize>| {
            let Some(stream) = stream else { return Ok(None) };
            check_output(&stream, name, len, planes.len())?;
            let layout = *stream.layout();
            writer.add(stream, planes);
            Result::<_>::Ok(Some(layout))
        };
        let position = add(position, "output.position", POSITION)?.map(|layout| Direct::of(&layout));
        let normal = add(normal, "output.normal", NORMAL)?.map(|layout| Direct::of(&layout));
        let tangent = add(tangent, "output.tangent", TANGENT)?.map(|layout| Direct::of(&layout));
        let is_converted = matches!(position, Some(Direct::Other))
            || matches!(normal, Some(Direct::Other))
            || matches!(tangent, Some(Direct::Other));
        let vectors = Vectors { position: position.unwrap_or(Direct::Other), normal, tangent };
        Ok(Self {
            writer,
            directions: Directions { normal: normal.is_some(), tangent: tangent.is_some() },
            direct: (!is_converted && !is_mapped).then_some(vectors),
            is_large: len * size_of::<Record>() > LARGE_BYTES,
        })
    }

    /// The items from `first` of the positions, the normals and the tangents, if vertices can go straight to them in any
    /// order. The three must be written in turn.
    pub(super) fn outlets(&self, first: usize) -> Option<[Option<Outlet>; 3]> {
        fn outlet<const N: usize>(place: Option<Direct<N>>, first: usize, is_wide: bool) -> Option<Option<Outlet>> {
            match place {
                Some(Direct::Planar(_)) => None,
                Some(Direct::Adjacent(start, stride)) => {
                    Some(Some(Outlet { start: start.wrapping_add(first * stride), stride, is_wide }))
                }
                _ => Some(None),
            }
        }
        let Vectors { position, normal, tangent } = self.direct?;
        Some([
            outlet(Some(position), first, position.is_followed_by(normal))?,
            outlet(normal, first, normal.is_some_and(|normal| normal.is_followed_by(tangent)))?,
            outlet(tangent, first, true)?,
        ])
    }

    /// Asks for some items of a large mesh. The processor does not foresee scattered writes.
    #[inline(always)]
    pub(super) fn prefetch(&self, outlets: &[Option<Outlet>; 3], items: Range<usize>) {
        let mut done = std::ptr::null_mut::<u8>();
        for &Outlet { start, stride, .. } in outlets.iter().flatten().filter(|_| self.is_large) {
            if start.addr().abs_diff(done.addr()) >= stride {
                let bytes = (items.start * stride..items.end * stride).step_by(stride.max(64));
                bytes.for_each(|offset| prefetch(start.wrapping_add(offset)));
                done = start;
            }
        }
    }

    /// Writes the positions, normals and tangents that are wanted, if no writer is needed for it.
    ///
    /// # Safety
    /// The outputs must have these items.
    #[inline(never)]
    pub(super) unsafe fn write_records(&self, tier: Tier, records: [&[Record]; 3], items: Range<usize>) -> bool {
        let Some(Vectors { position, normal, tangent }) = self.direct else { return false };
        let [positions, normals, tangents] = records.map(|records| &records[..items.len().min(records.len())]);
        // SAFETY: the caller vouches for the items.
        unsafe {
            write_stream(tier, positions, position, items.start);
            normal.into_iter().for_each(|place| write_stream(tier, normals, place, items.start));
            tangent.into_iter().for_each(|place| write_stream(tier, tangents, place, items.start));
        }
        true
    }
}

#[inline(never)]
unsafe fn write_stream<const N: usize>(tier: Tier, records: &[Record], output: Direct<N>, first: usize) {
    // SAFETY: as for `write_records`.
    with_eight_lanes!(tier, L => unsafe {
        match output {
            Direct::Planar(_) => {
                let whole = records.len() / L::LANES * L::LANES;
                write_planes::<L, N>(&records[..whole], output, first);
                write_planes::<Scalar, N>(&records[whole..], output, first + whole);
            }
            Direct::Adjacent(start, stride) => write_items::<L, N>(records, start.add(first * stride), stride),
            Direct::Other => {}
        }
    });
}

#[inline(always)]
unsafe fn write_planes<L: Lanes, const N: usize>(records: &[Record], output: Direct<N>, first: usize) {
    for (vector, records) in records.chunks_exact(L::LANES).enumerate() {
        let components = load_components::<L>(records);
        let values = Xyz::of(components).with_one_nan().with_w(components[3]);
        // SAFETY: as for `write_records`.
        unsafe { write(values, output, first + vector * L::LANES, false) };
    }
}

#[inline(always)]
unsafe fn write_items<L: Lanes, const N: usize>(records: &[Record], start: *mut u8, stride: usize) {
    let pairs =
        if N == 3 && stride == 12 { records[..records.len().saturating_sub(1)].as_chunks::<2>().0 } else { &[] };
    // SAFETY: as for `write_records`. A packed item spills into the next, which is written after it.
    unsafe {
        for (at, pair) in pairs.iter().enumerate() {
            let [first, second] = L::Pair::load(pair).with_one_nan().halves();
            first.write(start.add(at * 24));
            second.write(start.add(at * 24 + 12));
        }
        for (at, record) in records.iter().enumerate().skip(pairs.len() * 2) {
            L::write_item::<N>(start.add(at * stride), L::Quad::load(record).with_one_nan());
        }
    }
}
