//! Normals that are smooth across gentle edges and sharp across creases.

mod tree;

use super::access::Sink;
use super::fans::{BATCH, Batch, Fans, corner_points};
use super::flat::staged_positions;
use super::weights::Faces;
use super::weld::Rounding;
use super::{Mesh, NormalWeight};
use crate::buffer::StreamMut;
use crate::context::Disjoint;
use crate::error::ensure;
use crate::simd::{Lanes, MAX_LANES, Quad, Scalar, Vector, Xyz, with_lanes};
use crate::units::{Angle, Length, degrees, meters};
use crate::{Context, Result};
pub(super) use tree::NormalTree;

/// An f32 angle misses its cosine by less than this, so an edge that turns by the crease angle itself stays sharp.
pub(super) const COSINE_SLACK: f64 = 1e-6;

/// Options of [`creased_normals`]. The default is three.js's: 60 degrees, a cell of one centimetre and equal
/// weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CreaseOptions {
    angle: Angle,
    cell: Length,
    weight: NormalWeight,
}

impl Default for CreaseOptions {
    fn default() -> Self {
        Self { angle: degrees(60.0), cell: meters(0.01), weight: NormalWeight::Equal }
    }
}

impl CreaseOptions {
    /// Faces that turn by this much or more keep a sharp edge. Zero gives flat normals.
    pub fn angle(self, angle: Angle) -> Self {
        Self { angle, ..self }
    }

    /// Corners meet when `trunc(position / cell)` is the same. With zero they meet when their positions are equal,
    /// which suits a mesh of any scale.
    pub fn cell(self, cell: Length) -> Self {
        Self { cell, ..self }
    }

    /// How much each face counts.
    pub fn weight(self, weight: NormalWeight) -> Self {
        Self { weight, ..self }
    }

    pub(super) fn least_cosine(&self) -> Result<f32> {
        let angle = self.angle.value();
        ensure!(
            angle.is_finite() && angle >= 0.0,
            Argument,
            "the crease angle is {angle} rad; it must be finite and not negative"
        );
        Ok((libm::cos(f64::from(angle).min(std::f64::consts::PI)) + COSINE_SLACK) as f32)
    }

    fn rounding(&self) -> Result<Rounding> {
        let cell = self.cell.value();
        ensure!(cell.is_finite() && cell >= 0.0, Argument, "the cell is {cell} m; it must be finite and not negative");
        // three.js nudges its scale, so that a coordinate on a cell's boundary is not rounded into the cell below.
        Ok(if cell == 0.0 {
            Rounding::Exact
        } else {
            Rounding::Grid { scale: (1.0 + 1e-10) / as_typed(cell), offset: 0.0 }
        })
    }
}

/// The decimal of six digits that an f32 stands for, if there is one: 0.01 and not 0.009999999776.
fn as_typed(value: f32) -> f64 {
    let scale = libm::pow(10.0, 5.0 - libm::floor(libm::log10(value.into())));
    Some((f64::from(value) * scale).round() / scale).filter(|&decimal| decimal as f32 == value).unwrap_or(value.into())
}

/// Writes one unit normal for each corner: the weighted sum of the unit normals of the triangles that meet there and
/// turn from the corner's own by less than the crease angle.
pub fn creased_normals(
    context: &mut Context,
    mesh: &Mesh<'_>,
    options: &CreaseOptions,
    corner_normals: StreamMut<'_>,
) -> Result<()> {
    let (least_cosine, rounding, positions) = (options.least_cosine()?, options.rounding()?, mesh.positions()?);
    let output = Sink::<3>::new(corner_normals, "corner_normals", mesh.corner_count())?;
    mesh.check_indices(context.tier())?;
    let mut workspace = context.workspace();
    let staged = staged_positions(&mut workspace, positions)?;
    let crease = Crease { faces: Faces::new(&mut workspace, mesh, staged, options.weight)?, least_cosine };
    let (points, point_count) = corner_points(&mut workspace, mesh, &[positions.stream()], rounding)?;
    let fans = Fans::new(&mut workspace, points, point_count)?;
    let mut tree = NormalTree::new(&mut workspace.scratch, if fans.largest > BATCH { fans.largest } else { 0 })?;

    let tier = workspace.tier;
    // SAFETY: each corner is in one fan.
    let shared = unsafe { Disjoint::new(output) };
    fans.run_batches(workspace.jobs, &|batches| {
        let mut smoother = Smoother::new(crease);
        let output = *shared;
        with_lanes!(tier, L => for batch in batches {
            smoother.smooth::<L>(
                batch,
                #[inline(always)]
                |place, normal| output.set_item::<L>(batch.corners[place].slot(), normal),
            );
        });
    });
    for fan in fans.oversized() {
        tree.smooth(fan, crease, &mut |place, normal| output.set_item::<Scalar>(fan[place].slot(), Quad::new(normal)));
    }
    Ok(())
}

/// Which faces add to a corner's normal, and what they add.
#[derive(Clone, Copy)]
pub(super) struct Crease<'a> {
    pub faces: Faces<'a>,
    pub least_cosine: f32,
}

/// A batch's vectors by component, with room for a vector that starts at its last corner.
struct Planes([[f32; BATCH + MAX_LANES]; 3]);

impl Planes {
    #[inline(always)]
    fn load<L: Lanes>(&self, at: usize) -> Xyz<L> {
        Xyz { x: L::load(&self.0[0][at..]), y: L::load(&self.0[1][at..]), z: L::load(&self.0[2][at..]) }
    }

    #[inline(always)]
    fn store<L: Lanes>(&mut self, at: usize, Xyz { x, y, z }: Xyz<L>) {
        x.store(&mut self.0[0][at..]);
        y.store(&mut self.0[1][at..]);
        z.store(&mut self.0[2][at..]);
    }
}

/// Room to smooth one batch.
pub(super) struct Smoother<'a> {
    crease: Crease<'a>,
    own: Planes,
    sums: Planes,
    weights: [f32; BATCH],
}

impl<'a> Smoother<'a> {
    #[inline(always)]
    pub(super) fn new(crease: Crease<'a>) -> Self {
        const ZEROS: Planes = Planes([[0.0; BATCH + MAX_LANES]; 3]);
        Self { crease, own: ZEROS, sums: ZEROS, weights: [1.0; BATCH] }
    }

    /// Hands out each corner's place in the batch, and its normal.
    #[inline(always)]
    pub(super) fn smooth<L: Lanes>(&mut self, batch: Batch<'_>, mut output: impl FnMut(usize, L::Quad)) {
        let (faces, corners, last) = (self.crease.faces, batch.corners, batch.corners.len() - 1);
        for at in (0..corners.len()).step_by(L::LANES) {
            let normals = L::from_items(
                #[inline(always)]
                |lane| L::Quad::load(&faces.normals[corners[last.min(at + lane)].triangle()]),
            );
            self.own.store(at, Xyz::of(normals));
        }
        if faces.are_weighted() {
            self.weights.iter_mut().zip(corners).for_each(|(weight, &corner)| *weight = faces.weight(corner));
            self.sum::<L, true>(batch);
        } else {
            self.sum::<L, false>(batch);
        }
        for at in (0..corners.len()).step_by(L::LANES) {
            L::to_items(
                finished(self.sums.load::<L>(at), self.own.load(at)),
                #[inline(always)]
                |lane, normal| {
                    if at + lane < corners.len() {
                        output(at + lane, normal);
                    }
                },
            );
        }
    }

    /// Each lane is a corner. Lanes past the end of a fan are overwritten by the next fan.
    #[inline(always)]
    fn sum<L: Lanes, const WEIGHTED: bool>(&mut self, batch: Batch<'_>) {
        let (own, least_cosine) = (&self.own, L::splat(self.crease.least_cosine));
        for fan in batch.fans() {
            let [xs, ys, zs] = [&own.0[0][fan.clone()], &own.0[1][fan.clone()], &own.0[2][fan.clone()]];
            let weights = &self.weights[fan.clone()];
            for at in fan.step_by(L::LANES) {
                let (normal, mut sum) = (own.load::<L>(at), Xyz::splat([0.0; 3]));
                for (((&x, &y), &z), &weight) in xs.iter().zip(ys).zip(zs).zip(weights) {
                    let other = Xyz::splat([x, y, z]);
                    let share = if WEIGHTED { other * L::splat(weight) } else { other };
                    sum = sum + share.masked(least_cosine.less(normal.dot(other)));
                }
                self.sums.store(at, sum);
            }
        }
    }
}

/// At an angle so small that a face fails its own test, a corner keeps its face's normal.
#[inline(always)]
fn finished<L: Lanes>(sum: Xyz<L>, own: Xyz<L>) -> [L; 4] {
    sum.replaced(sum.is_zero(), own).normalized().with_w(L::zero())
}
