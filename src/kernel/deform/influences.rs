//! Each vertex's joints and weights, in any layout and format.

use std::ops::Range;

use crate::Result;
use crate::buffer::{Format, Layout, Stream};
use crate::error::{ensure, error};
use crate::kernel::access::check_input;
use crate::kernel::block::{BLOCK, Plane, Planes, Reader, decode};
use crate::simd::{Lanes, Tier, Vector, with_eight_lanes, with_lanes};

pub(crate) const MAX_INFLUENCES: usize = 8;

/// Adding this and truncating rounds a joint number that is not negative to the nearest.
const BELOW_HALF: f32 = 0.5f32.next_down();

/// How a vertex's joints are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skinning {
    /// The weighted sum of their matrices.
    #[default]
    Linear,
    /// As dual quaternions, so that a twisted limb keeps its volume. Scale and shear are blended linearly and applied
    /// first.
    DualQuaternion,
}

/// Joints and weights, in one pair of streams or two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Influences<'a> {
    pub first: [Stream<'a>; 2],
    pub more: Option<[Stream<'a>; 2]>,
}

impl<'a> Influences<'a> {
    fn pairs(&self) -> impl Iterator<Item = &[Stream<'a>; 2]> {
        std::iter::once(&self.first).chain(&self.more)
    }

    pub(super) fn count(&self) -> usize {
        self.pairs().map(|[joints, _]| joints.components()).sum()
    }

    pub(crate) fn check_shape(&self, len: usize) -> Result<()> {
        for ([joints, weights], names) in self.pairs().zip([["joints", "weights"], ["more_joints", "more_weights"]]) {
            check_input(joints, names[0], len, 1)?;
            check_input(weights, names[1], len, 1)?;
            let format = joints.format();
            ensure!(
                !format.is_normalized(),
                Argument,
                "{} is {format:?}, which holds fractions; use U8 or U16",
                names[0]
            );
            let of_joints = joints.components();
            let of_weights = weights.components();
            let [joints, weights] = names;
            let matched = of_joints == of_weights || len == 0;
            ensure!(matched, Mismatch, "{joints} has {of_joints} components, but {weights} has {of_weights}");
        }
        let count = self.count();
        ensure!(count <= MAX_INFLUENCES, Limit, "each vertex has {count} influences; the limit is {MAX_INFLUENCES}");
        Ok(())
    }

    /// A vertex's joints, each rounded to the nearest and with its weight as given.
    pub(crate) fn of(&self, vertex: usize) -> impl Iterator<Item = (f64, f32)> {
        self.pairs().flat_map(move |[joints, weights]| {
            (0..joints.components()).map(move |at| (joints.get_f64(vertex, at).round() + 0.0, weights.get(vertex, at)))
        })
    }

    /// Checks that each joint names a matrix or has no weight.
    pub(super) fn table(&self, tier: Tier, matrix_count: usize) -> Result<Table<'a>> {
        let greatest = self.pairs().map(|[joints, _]| greatest_joint(tier, joints)).max().unwrap_or(0) as usize;
        let all_exist = greatest < matrix_count;
        for vertex in 0..if all_exist { 0 } else { self.first[0].len() } {
            for (at, (joint, weight)) in self.of(vertex).enumerate() {
                if weight != 0.0 && !(0.0..matrix_count as f64).contains(&joint) {
                    return Err(missing_joint(at, vertex, joint, matrix_count));
                }
            }
        }
        let joint_count = matrix_count.min(greatest.saturating_add(1));
        let [joints, weights] =
            self.first.each_ref().map(|stream| self.more.is_none() && stream.layout().is_adjacent());
        let in_place = [
            joints && all_exist && matches!(self.first[0].format(), Format::U8 | Format::U16 | Format::U32),
            weights && self.first[1].format() == Format::F32,
        ];
        Ok(Table { influences: *self, count: self.count(), joint_count, in_place })
    }
}

pub(super) fn missing_joint(at: usize, vertex: usize, joint: f64, matrix_count: usize) -> crate::Error {
    error!(IndexRange, "joint {at} of vertex {vertex} is {joint}, but there are {matrix_count} matrices")
}

/// `u32::MAX` if a joint is negative or NaN.
fn greatest_joint(tier: Tier, joints: &Stream<'_>) -> u32 {
    let layout = joints.layout();
    // SAFETY: the stream borrows its items, and the format gives their type.
    with_lanes!(tier, L => unsafe {
        match layout.format {
            Format::U8 => greatest_of::<u8>(layout),
            Format::U16 => greatest_of::<u16>(layout),
            Format::U32 => greatest_of::<u32>(layout),
            _ => greatest_converted(joints),
        }
    })
}

#[inline(never)]
fn greatest_converted(joints: &Stream<'_>) -> u32 {
    let values = (0..joints.len()).flat_map(|vertex| (0..joints.components()).map(move |at| joints.get(vertex, at)));
    values.map(|joint| if joint > -0.5 { (joint + BELOW_HALF) as u32 } else { u32::MAX }).max().unwrap_or(0)
}

/// # Safety
/// The layout's components must be readable values of `T`.
#[inline(always)]
unsafe fn greatest_of<T: Copy + Ord + Default + Into<u32>>(layout: &Layout) -> u32 {
    let Layout { len, stride, components, .. } = *layout;
    let size = size_of::<T>();
    let mut greatest = T::default();
    // SAFETY: the caller vouches for the components.
    unsafe {
        if layout.is_adjacent() && stride == components * size {
            for at in 0..len * components {
                greatest = greatest.max(layout.first[0].cast::<T>().add(at).read_unaligned());
            }
        } else if layout.is_adjacent() && components == 4 {
            let mut each = [greatest; 4];
            for vertex in 0..len {
                let joints = layout.first[0].add(vertex * stride).cast::<[T; 4]>().read_unaligned();
                each = std::array::from_fn(|at| each[at].max(joints[at]));
            }
            greatest = each.into_iter().fold(greatest, T::max);
        } else {
            for first in (0..components).map(|component| layout.address(0, component)) {
                for vertex in 0..len {
                    let joint = if stride == size { first.add(vertex * size) } else { first.add(vertex * stride) };
                    greatest = greatest.max(joint.cast::<T>().read_unaligned());
                }
            }
        }
    }
    greatest.into()
}

/// Where each vertex's joints or weights lie, side by side.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub first: *const u8,
    pub stride: usize,
    pub format: Format,
}

/// Checked influences. Unsigned joints and f32 weights are read in place, and others are converted a block at a time.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub influences: Influences<'a>,
    pub count: usize,
    /// How many matrices it uses.
    pub joint_count: usize,
    in_place: [bool; 2],
}

/// Room for a block's converted joints and weights.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Converted {
    planes: Planes<MAX_INFLUENCES>,
    rows: [[Plane; MAX_INFLUENCES]; 2],
}

impl Table<'_> {
    /// A block's joints, all of which exist, and its weights.
    #[inline(always)]
    pub(super) fn block(&self, tier: Tier, vertices: Range<usize>, room: &mut Converted) -> [Rows; 2] {
        let [joints, weights] = &mut room.rows;
        [
            self.rows(tier, 0, &vertices, &mut room.planes, joints),
            self.rows(tier, 1, &vertices, &mut room.planes, weights),
        ]
    }

    #[inline(always)]
    fn rows(
        &self,
        tier: Tier,
        which: usize,
        vertices: &Range<usize>,
        planes: &mut Planes<MAX_INFLUENCES>,
        rows: &mut [Plane],
    ) -> Rows {
        let Layout { first, stride, format, .. } = *self.influences.first[which].layout();
        match self.in_place[which] {
            true => Rows { first: first[0].wrapping_add(vertices.start * stride), stride, format },
            false => self.converted(tier, which, vertices.clone(), planes, rows.as_flattened_mut()),
        }
    }

    #[inline(never)]
    fn converted(
        &self,
        tier: Tier,
        which: usize,
        vertices: Range<usize>,
        planes: &mut Planes<MAX_INFLUENCES>,
        rows: &mut [f32],
    ) -> Rows {
        let layout = self.influences.first[which].layout();
        let mut width = self.count;
        let is_packed =
            self.influences.more.is_none() && layout.is_adjacent() && layout.stride == width * layout.format.size();
        if is_packed && layout.format.size() < 4 {
            let mut start = layout.address(vertices.start, 0);
            let values = vertices.len() * width;
            let rows = &mut rows.as_chunks_mut::<BLOCK>().0[..values.div_ceil(BLOCK)];
            if !values.is_multiple_of(BLOCK) {
                let copy = planes.values.0.as_mut_ptr().cast::<u8>();
                // SAFETY: the values lie end to end, and the planes have room for a block's.
                unsafe { copy.copy_from(start, values * layout.format.size()) };
                start = copy;
            }
            // SAFETY: there are whole rows of values, end to end.
            with_lanes!(tier, L => unsafe {
                match layout.format {
                    Format::Unorm8 => decode_packed::<u8>(Format::Unorm8, start, rows),
                    format if format.size() == 1 => decode_packed::<u8>(format, start, rows),
                    format => decode_packed::<u16>(format, start, rows),
                }
            });
        } else {
            let mut reader = Reader::new(layout.len);
            let mut count = 0;
            for stream in self.influences.pairs().map(|pair| pair[which]) {
                reader.add(stream, count..count + stream.components());
                count += stream.components();
            }
            reader.read(tier, vertices, planes);
            width = width.next_multiple_of(4);
            with_eight_lanes!(tier, L => interleave::<L>(&planes.values.0[..width], rows));
        }
        if which == 0 {
            // f32 counts no further.
            let end = self.joint_count.min(1 << 24) as f32;
            with_eight_lanes!(tier, L => for joint in &mut rows[..width * BLOCK] {
                let nearest = *joint + BELOW_HALF;
                // SAFETY: the number is in range.
                let number: i32 = unsafe { (if 0.0 <= nearest && nearest < end { nearest } else { 0.0 }).to_int_unchecked() };
                *joint = f32::from_bits(number as u32);
            });
        }
        Rows { first: rows.as_ptr().cast(), stride: width * 4, format: [Format::U32, Format::F32][which] }
    }
}

/// # Safety
/// As many values of `T` as `values` holds must be readable.
#[inline(always)]
unsafe fn decode_packed<T: Copy + Into<u32>>(format: Format, start: *const u8, values: &mut [Plane]) {
    for (number, values) in values.iter_mut().enumerate() {
        // SAFETY: the caller vouches for them.
        let stored = unsafe { start.cast::<[T; BLOCK]>().add(number).read_unaligned() };
        let mut words = [0; BLOCK];
        words.iter_mut().zip(&stored).for_each(|(word, &stored)| *word = stored.into());
        decode(format, 0, &words, values);
    }
}

/// Makes four planes or eight into rows.
#[inline(always)]
fn interleave<L: Lanes>(planes: &[Plane], rows: &mut [f32]) {
    let quads = planes.as_chunks::<4>().0;
    let rows = rows.as_chunks_mut::<4>().0;
    for (number, [x, y, z, w]) in quads.iter().enumerate() {
        for at in (0..BLOCK).step_by(L::LANES) {
            L::to_items(
                [L::load(&x[at..]), L::load(&y[at..]), L::load(&z[at..]), L::load(&w[at..])],
                #[inline(always)]
                |lane, item| item.store(&mut rows[(at + lane) * quads.len() + number]),
            );
        }
    }
}
