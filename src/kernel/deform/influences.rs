//! Each vertex's joints and weights, in any layout and format.

use std::ops::Range;

use crate::Result;
use crate::buffer::{Format, Layout, Stream};
use crate::error::{ensure, error};
use crate::kernel::access::check_input;
use crate::kernel::block::{BLOCK, Planes, Reader};
use crate::simd::{Tier, with_lanes};

pub(super) const MAX_INFLUENCES: usize = 8;

/// How a vertex's joints are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skinning {
    /// The weighted sum of their matrices.
    #[default]
    Linear,
    /// As dual quaternions, so that a twisted limb keeps its volume. Scale and shear are blended linearly and applied
    /// first, and only the proportions of the weights count.
    DualQuaternion,
}

/// Joints and weights, in one pair of streams or two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Influences<'a> {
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

    pub(super) fn check_shape(&self, len: usize) -> Result<()> {
        for ([joints, weights], names) in self.pairs().zip([["joints", "weights"], ["more_joints", "more_weights"]]) {
            check_input(joints, names[0], len, 1)?;
            check_input(weights, names[1], len, 1)?;
            let (of_joints, of_weights, [joints, weights]) = (joints.components(), weights.components(), names);
            let matched = of_joints == of_weights || len == 0;
            ensure!(matched, Mismatch, "{joints} has {of_joints} components, but {weights} has {of_weights}");
        }
        let count = self.count();
        ensure!(count <= MAX_INFLUENCES, Limit, "each vertex has {count} influences; the limit is {MAX_INFLUENCES}");
        Ok(())
    }

    /// A vertex's joints, each with its weight.
    pub(super) fn of(&self, vertex: usize) -> impl Iterator<Item = (f64, f32)> {
        self.pairs().flat_map(move |[joints, weights]| {
            (0..joints.components()).map(move |at| (joints.get_f64(vertex, at), weights.get(vertex, at)))
        })
    }

    /// Checks that each joint names a matrix or has no weight.
    pub(super) fn table(&self, tier: Tier, matrix_count: usize) -> Result<Table<'a>> {
        let len = self.first[0].len();
        let greatest = self.pairs().map(|[joints, _]| greatest_joint(tier, joints)).max().unwrap_or(0);
        let all_exist = (greatest as usize) < matrix_count;
        for vertex in (0..len).take_while(|_| !all_exist) {
            for (at, (joint, weight)) in self.of(vertex).enumerate() {
                if weight != 0.0 && !(0.0..matrix_count as f64).contains(&joint) {
                    return Err(missing_joint(at, vertex, joint, matrix_count));
                }
            }
        }
        Ok(self.trusted_table(all_exist))
    }

    /// With `all_exist`, the table reads joints in place and must only meet enough matrices for all of them.
    pub(super) fn trusted_table(&self, all_exist: bool) -> Table<'a> {
        let len = self.first[0].len();
        let (mut readers, mut count) = ([Reader::new(len); 2], 0);
        let mut columns = [0, 1].map(|which| Some(Columns::like(self.first[which].layout())));
        for pair in self.pairs() {
            let influences = count..count + pair[0].components();
            for (which, stream) in pair.iter().enumerate() {
                readers[which].add(*stream, influences.clone());
                columns[which] = columns[which].and_then(|columns| columns.with(stream.layout(), influences.clone()));
            }
            count = influences.end;
        }
        let joints = columns[0].filter(|joints| all_exist && is_joint_format(joints.format));
        Table { count, readers, joints, weights: columns[1].filter(|weights| weights.format == Format::F32) }
    }
}

pub(super) fn missing_joint(at: usize, vertex: usize, joint: f64, matrix_count: usize) -> crate::Error {
    error!(IndexRange, "joint {at} of vertex {vertex} is {joint}, but there are {matrix_count} matrices")
}

fn is_joint_format(format: Format) -> bool {
    matches!(format, Format::U8 | Format::U16 | Format::U32)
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
    values.map(|joint| if joint >= 0.0 { joint as u32 } else { u32::MAX }).max().unwrap_or(0)
}

/// # Safety
/// The layout's components must be readable values of `T`.
#[inline(always)]
unsafe fn greatest_of<T: Copy + Ord + Default + Into<u32>>(layout: &Layout) -> u32 {
    let (Layout { len, stride, components, .. }, size) = (*layout, size_of::<T>());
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

/// Where each influence's joint or weight lies.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub first: [*const u8; MAX_INFLUENCES],
    pub stride: usize,
    pub format: Format,
}

// SAFETY: these are only addresses, of memory that a table borrows to read.
unsafe impl Sync for Columns {}

impl Columns {
    fn like(layout: &Layout) -> Self {
        Self { first: [std::ptr::null(); MAX_INFLUENCES], stride: layout.stride, format: layout.format }
    }

    fn with(mut self, layout: &Layout, influences: Range<usize>) -> Option<Self> {
        self.first[influences].iter_mut().enumerate().for_each(|(at, first)| *first = layout.address(0, at));
        ((layout.stride, layout.format) == (self.stride, self.format)).then_some(self)
    }

    #[inline(always)]
    fn from(self, vertex: usize) -> Self {
        Self { first: self.first.map(|first| first.wrapping_add(vertex * self.stride)), ..self }
    }

    fn of_planes(planes: &Planes<MAX_INFLUENCES>, format: Format) -> Self {
        Self { first: planes.values.0.each_ref().map(|plane| plane.as_ptr().cast()), stride: 4, format }
    }
}

/// Checked influences. Unsigned joints and f32 weights are read in place, and others are converted a block at a time.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub count: usize,
    readers: [Reader<'a>; 2],
    joints: Option<Columns>,
    weights: Option<Columns>,
}

/// Room for a block's converted joints and weights.
pub(super) type Converted = [Planes<MAX_INFLUENCES>; 2];

impl Table<'_> {
    /// A block's joints, all of which exist, and its weights.
    #[inline(never)]
    pub(super) fn block(
        &self,
        tier: Tier,
        vertices: Range<usize>,
        matrices: usize,
        room: &mut Converted,
    ) -> [Columns; 2] {
        let [joint_room, weight_room] = room;
        let joints = self.joints.map(|joints| joints.from(vertices.start)).unwrap_or_else(|| {
            let planes = joint_room;
            self.readers[0].read(tier, vertices.clone(), planes);
            // f32 counts no further.
            let end = matrices.min(1 << 24) as f32;
            for joint in planes.values.0[..self.count].as_flattened_mut() {
                // SAFETY: the number is in range.
                let number: i32 = unsafe { (if (0.0..end).contains(joint) { *joint } else { 0.0 }).to_int_unchecked() };
                *joint = f32::from_bits(number as u32);
            }
            Columns::of_planes(planes, Format::U32)
        });
        let weights = self.weights.map(|weights| weights.from(vertices.start)).unwrap_or_else(|| {
            let planes = weight_room;
            self.readers[1].read(tier, vertices.clone(), planes);
            Columns::of_planes(planes, Format::F32)
        });
        let later = vertices.start + super::posed::AHEAD;
        self.readers.iter().for_each(|reader| reader.prefetch(later..later + BLOCK));
        [joints, weights]
    }
}
