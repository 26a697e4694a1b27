//! Carrying a mesh's attributes and skin to points on its surface, such as a decal's vertices.

use super::DeformerOptions;
use super::influences::MAX_INFLUENCES;
use crate::Result;
use crate::buffer::{Format, Layout, Stream, StreamMut};
use crate::error::{ensure, error};
use crate::kernel::access::{Sink, Source, check_input, check_output};
use crate::kernel::{Mesh, UNUSED};
use crate::simd::{Baseline, Scalar, Vector};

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

    fn check(&self, mesh: &Mesh<'_>) -> Result<Source<'a, 3>> {
        mesh.positions()?;
        (0..self.len()).try_for_each(|point| self.corners(mesh, point).map(drop))?;
        Source::new(self.barycentric, "barycentric", self.len())
    }

    /// Writes an attribute's value at each point, blended from the corners of its triangle; zero for a miss.
    ///
    /// Plain integers are labels, so a point takes those of its nearest corner. Of `mesh`, only the index is read.
    pub fn carry(&self, mesh: &Mesh<'_>, input: Stream<'_>, mut output: StreamMut<'_>) -> Result<()> {
        let (weights, components) = (self.check(mesh)?, input.components());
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
        let (input, output) = (Source::<N>::first_of(input), Sink::<N>::new(output, "output", self.len())?);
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
    /// The influences of a triangle's corners, from `skin`, are merged by joint. Where there are more than the outputs
    /// have components, the heaviest are kept and scaled to the sum that all had.
    pub fn carry_skin(
        &self,
        mesh: &Mesh<'_>,
        skin: &DeformerOptions<'_>,
        mut joints: StreamMut<'_>,
        mut weights: StreamMut<'_>,
    ) -> Result<()> {
        let (corner_weights, room) = (self.check(mesh)?, joints.components());
        let influences = skin.influences()?.ok_or_else(|| error!(Missing, "the skin has no joints"))?;
        influences.check_shape(mesh.vertex_count())?;
        check_output(&joints, "joints", self.len(), 1)?;
        check_output(&weights, "weights", self.len(), room)?;
        // Which NaN comes out of two differs between processors, and would change the order too.
        let one_nan = |weight: f32| Scalar(weight).with_one_nan().0;
        let merged = |point: usize| -> Result<[(f64, f32); 3 * MAX_INFLUENCES]> {
            let (mut merged, mut count) = ([(0.0, 0.0); 3 * MAX_INFLUENCES], 0);
            for (vertex, share) in self.corners(mesh, point)?.into_iter().flatten().zip(corner_weights.item(point)) {
                for (joint, weight) in influences.of(vertex).filter(|(_, weight)| weight * share != 0.0) {
                    let at = merged[..count].iter().position(|known| known.0 == joint).unwrap_or(count);
                    (merged[at], count) = ((joint, one_nan(merged[at].1 + weight * share)), count.max(at + 1));
                }
            }
            merged[..count].sort_unstable_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.total_cmp(&b.0)));
            Ok(merged)
        };
        let format = joints.format();
        for point in 0..self.len() {
            for (joint, _) in merged(point)?.into_iter().take(room) {
                ensure!(
                    format.decode(format.encode(joint)) == joint,
                    Argument,
                    "joint {joint} does not fit in {format:?}"
                );
            }
        }
        for point in 0..self.len() {
            let merged = merged(point)?;
            let [all, kept] =
                [merged.len(), room].map(|count| merged.iter().take(count).map(|influence| influence.1).sum::<f32>());
            for at in 0..room {
                let (joint, weight) = merged.get(at).copied().unwrap_or_default();
                joints.set_f64(point, at, joint);
                weights.set(point, at, one_nan(if kept != 0.0 { weight * (all / kept) } else { weight }));
            }
        }
        Ok(())
    }
}
