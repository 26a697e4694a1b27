//! Carrying a mesh's attributes and skin to points on its surface, such as a decal's vertices.

use std::ops::Range;

use super::DeformerOptions;
use super::influences::{Influences, MAX_INFLUENCES};
use super::triangle_skin::{NO_JOINT, SkinSink, TriangleSkin};
use crate::Result;
use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::error::{ensure, error};
use crate::kernel::access::{Sink, Source, check_input, check_output};
use crate::kernel::{Mesh, UNUSED};
use crate::simd::{Baseline, Vector};

/// Points on a mesh, as a decal or a batch of rays gives them.
#[derive(Clone, Copy, Debug)]
pub struct SurfacePoints<'a> {
    triangle: Stream<'a>,
    barycentric: Stream<'a>,
}

impl<'a> SurfacePoints<'a> {
    /// Each point's triangle, or [`UNUSED`] for a ray that missed, and the weights of that triangle's three corners.
    pub fn new(triangle: Stream<'a>, barycentric: Stream<'a>) -> Self {
        Self { triangle, barycentric }
    }

    fn len(&self) -> usize {
        self.triangle.len()
    }

    /// The vertices around a point; none for a miss.
    #[inline(always)]
    fn corners(&self, mesh: &Mesh<'_>, point: usize) -> Result<Option<[usize; 3]>> {
        let number = match self.triangle.format() {
            Format::U32 => self.triangle.bits(point, 0).into(),
            _ => self.triangle.get_f64(point, 0),
        };
        let count = mesh.triangle_count();
        if (0.0..count as f64).contains(&number) {
            return mesh.triangle(number as usize).map(Some);
        }
        let missed = number == self.triangle.format().decode(self.triangle.format().encode(UNUSED.into()));
        ensure!(missed, IndexRange, "triangle[{point}] is {number}, but the mesh has {count} triangles");
        Ok(None)
    }

    /// The points, in runs that lie in one triangle.
    #[inline(always)]
    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = Some(end).filter(|&start| start < self.len())?;
            let triangle = self.triangle.bits(start, 0);
            end = (start + 1..self.len()).find(|&point| self.triangle.bits(point, 0) != triangle).unwrap_or(self.len());
            Some(start..end)
        })
    }

    fn check(&self, mesh: &Mesh<'_>) -> Result<Source<'a, 3>> {
        mesh.positions()?;
        self.runs().try_for_each(|points| self.corners(mesh, points.start).map(drop))?;
        Source::new(self.barycentric, "barycentric", self.len())
    }

    /// Writes an attribute's value at each point, blended from the corners of its triangle; zero for a miss.
    ///
    /// Plain integers are labels, so a point takes those of its nearest corner. Of `mesh`, only the index is read.
    pub fn carry(&self, mesh: &Mesh<'_>, input: Stream<'_>, mut output: StreamMut<'_>) -> Result<()> {
        let weights = self.check(mesh)?;
        let components = input.components();
        check_input(&input, "input", mesh.vertex_count(), 1)?;
        check_output(&output, "output", self.len(), components)?;
        if !input.format().is_float() && !input.format().is_normalized() {
            return self.carry_labels(mesh, weights, input, &mut output);
        }
        for first in (0..components).step_by(4) {
            let from = |layout: &Layout| Layout {
                first: [0, 1, 2, 3].map(|at| layout.address(0, first + at)),
                components: 4.min(components - first),
                ..*layout
            };
            // SAFETY: these are some of the same components.
            let (input, output) =
                unsafe { (Stream::from_layout(from(input.layout())), StreamMut::from_layout(from(output.layout()))) };
            match input.components() {
                1 => self.blend::<1>(mesh, weights, input, output),
                2 => self.blend::<2>(mesh, weights, input, output),
                3 => self.blend::<3>(mesh, weights, input, output),
                _ => self.blend::<4>(mesh, weights, input, output),
            }?;
        }
        Ok(())
    }

    fn carry_labels(
        &self,
        mesh: &Mesh<'_>,
        weights: Source<'_, 3>,
        input: Stream<'_>,
        output: &mut StreamMut<'_>,
    ) -> Result<()> {
        let format = output.format();
        // The first pass only checks, so that an error writes nothing.
        for (writes, point) in
            [false, true].into_iter().flat_map(|writes| (0..self.len()).map(move |point| (writes, point)))
        {
            let nearest =
                self.corners(mesh, point)?.map(|corners| corners[glam::Vec3::from(weights.item(point)).max_position()]);
            for component in 0..input.components() {
                let label = nearest.map_or(0.0, |vertex| input.get_f64(vertex, component));
                ensure!(
                    format.decode(format.encode(label)) == label,
                    Argument,
                    "the label {label} does not fit in {format:?}"
                );
                if writes {
                    output.set_f64(point, component, label);
                }
            }
        }
        Ok(())
    }

    fn blend<const N: usize>(
        &self,
        mesh: &Mesh<'_>,
        weights: Source<'_, 3>,
        input: Stream<'_>,
        output: StreamMut<'_>,
    ) -> Result<()> {
        let input = Source::<N>::first_of(input);
        let output = Sink::<N>::new(output, "output", self.len())?;
        for point in 0..self.len() {
            let shares = self.corners(mesh, point)?.into_iter().flatten().zip(weights.item(point));
            let sum = shares.fold(Baseline::zero(), |sum, (vertex, weight)| {
                sum + input.quad::<Baseline>(vertex) * Baseline::splat(weight)
            });
            output.set_item::<Baseline>(point, sum.with_one_nan());
        }
        Ok(())
    }

    /// Writes each point's joints and weights, heaviest first, so that a decal can have a deformer of its own.
    ///
    /// The influences of a triangle's corners, from `skin`, are taken in proportion and merged by joint. Where there are
    /// more than the outputs have components, the heaviest are kept. The weights add up to 1, or are zeros for a miss.
    pub fn carry_skin(
        &self,
        mesh: &Mesh<'_>,
        skin: &DeformerOptions<'_>,
        joints: StreamMut<'_>,
        weights: StreamMut<'_>,
    ) -> Result<()> {
        let shares = self.check(mesh)?;
        let influences = skin.influences()?.ok_or_else(|| error!(Missing, "the skin has no joints"))?;
        influences.check_shape(mesh.vertex_count())?;
        let mut sink = SkinSink::new(joints, weights, self.len())?;
        let surely_fits = |[joints, _]: &[Stream<'_>; 2]| match joints.format() {
            Format::U8 => sink.takes_joints_below(1 << 8),
            Format::U16 => sink.takes_joints_below(1 << 16),
            _ => false,
        };
        if !(surely_fits(&influences.first) && influences.more.iter().all(surely_fits)) {
            self.for_each_skin(mesh, &influences, &mut |_, skin| sink.check(skin))?;
        }
        self.for_each_skin(mesh, &influences, &mut |points, skin| {
            points.for_each(|point| sink.set(point, skin, shares.item(point)));
            Ok(())
        })
    }

    fn for_each_skin(
        &self,
        mesh: &Mesh<'_>,
        influences: &Influences<'_>,
        visit: &mut dyn FnMut(Range<usize>, &TriangleSkin) -> Result<()>,
    ) -> Result<()> {
        let mut skin = TriangleSkin::new();
        for points in self.runs() {
            skin.clear();
            for (side, &vertex) in self.corners(mesh, points.start)?.iter().flatten().enumerate() {
                add_corner(&mut skin, side, influences, vertex)?;
            }
            visit(points, &skin)?;
        }
        Ok(())
    }
}

/// Only the proportions of a vertex's weights count, and with no weight it follows its first joint.
#[inline(always)]
fn add_corner(skin: &mut TriangleSkin, side: usize, influences: &Influences<'_>, vertex: usize) -> Result<()> {
    match read_plain(influences, vertex) {
        Some((joints, weights)) => add_in_proportion(skin, side, &joints, &weights),
        None => {
            let mut joints = [0; MAX_INFLUENCES];
            let mut weights = [0.0; MAX_INFLUENCES];
            for (at, (joint, weight)) in influences.of(vertex).enumerate() {
                let is_valid = (0.0..NO_JOINT.into()).contains(&joint);
                let last = NO_JOINT - 1;
                ensure!(
                    is_valid || weight == 0.0,
                    IndexRange,
                    "joint {at} of vertex {vertex} is {joint}; it must be from 0 to {last}"
                );
                joints[at] = if is_valid { joint as u32 } else { 0 };
                weights[at] = weight;
            }
            add_in_proportion(skin, side, &joints, &weights);
        }
    }
    Ok(())
}

#[inline(always)]
fn add_in_proportion<const N: usize>(skin: &mut TriangleSkin, side: usize, joints: &[u32; N], weights: &[f32; N]) {
    let sum = weights.iter().map(|&weight| f64::from(weight)).sum::<f64>() as f32;
    if !sum.is_normal() {
        return skin.add(side, joints[0], 1.0);
    }
    for (&joint, weight) in joints.iter().zip(weights.map(|weight| weight / sum)) {
        if weight != 0.0 {
            skin.add(side, joint, weight);
        }
    }
}

/// A vertex's influences, if they are in the usual form: four small joints side by side, and four weights.
#[inline(always)]
fn read_plain(influences: &Influences<'_>, vertex: usize) -> Option<([u32; 4], [f32; 4])> {
    let [joints, weights] = &influences.first;
    if influences.more.is_some() || joints.components() != 4 || !joints.layout().is_adjacent() || vertex >= joints.len()
    {
        return None;
    }
    let item = joints.layout().address(vertex, 0);
    // SAFETY: the item exists, and has four components side by side.
    let joints = unsafe {
        match joints.format() {
            Format::U8 => item.cast::<[u8; 4]>().read_unaligned().map(u32::from),
            Format::U16 => item.cast::<[u16; 4]>().read_unaligned().map(u32::from),
            _ => return None,
        }
    };
    Some((joints, Source::<4>::first_of(*weights).item(vertex)))
}
