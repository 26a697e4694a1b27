//! Normals that are smooth across gentle edges and sharp across creases.
//!
//! Positions are joined, and the corners sorted into a fan for each. Small fans are summed one in each lane, and most
//! turn out to have one normal. The rest are summed again for each corner. Large fans, and those with faces that have
//! no area, are done one at a time.

mod any_fan;
mod rows;
mod tree;

pub(super) use any_fan::AnyFan;
pub(super) use rows::Rows;

use super::access::{Sink, Source};
use super::fans::{Bundles, Fans, Verdict, corner_points, marked, rerun_bundles, write_corners};
use super::flat::staged_positions;
use super::weights::Faces;
use super::weld::Rounding;
use super::{Mesh, NormalWeight};
use crate::buffer::StreamMut;
use crate::context::{Disjoint, Shared, Workspace};
use crate::error::ensure;
use crate::simd::{Baseline, Lanes, Quad, scalar, with_eight_lanes, with_lanes};
use crate::units::{Angle, Length, degrees, meters};
use crate::{Context, Result};

/// Faces are back to back when the cosine between their normals is less: they turn by 154 degrees or more. The two
/// sides of a bent quad that are cut along different diagonals are not exactly opposite.
const OPPOSED: f32 = -0.9;

/// A normal faces away from a face when their cosine is less. A right angle, give or take rounding, does not.
const FACING_AWAY: f32 = -0.01;

/// A sum that is shorter than this share of its weights has cancelled, and what is left of it is rounding.
const CANCELLED: f32 = 1e-4;

/// In so small a mesh most fans have a crease, so it does not pay to look for those that have none.
const FEW_POINTS: usize = 600;

/// A fan's corners may not all have one normal.
pub(super) const SPLIT: Verdict = 1;
/// Its normals cannot be made in lanes.
pub(super) const ODD: Verdict = 2;

/// An f32 angle misses its cosine by less than this, so an edge that turns by the crease angle itself stays sharp.
pub(super) const COSINE_SLACK: f64 = 1e-6;

/// Options of [`creased_normals`]. By default the angle is 60 degrees, and corners meet at equal positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CreaseOptions {
    angle: Angle,
    cell: Length,
    pub(crate) weight: NormalWeight,
}

impl Default for CreaseOptions {
    fn default() -> Self {
        Self { angle: degrees(60.0), cell: meters(0.0), weight: NormalWeight::default() }
    }
}

impl CreaseOptions {
    /// Faces that turn by this much or more keep a sharp edge. Zero gives flat normals.
    pub fn angle(self, angle: Angle) -> Self {
        Self { angle, ..self }
    }

    /// Corners meet when `trunc(position / cell)` is the same, whichever side of a sheet they are on. One centimetre with
    /// equal weights is the rule of three.js. With zero, the default, they meet when their positions are equal.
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
///
/// At any angle, each side of a two-sided sheet has its own normal, and no normal faces away from its triangle. A
/// triangle with no area takes a neighbour's normal, or zero if it has no neighbour.
pub fn creased_normals(
    context: &mut Context,
    mesh: &Mesh<'_>,
    options: &CreaseOptions,
    corner_normals: StreamMut<'_>,
) -> Result<()> {
    let least_cosine = options.least_cosine()?;
    let rounding = options.rounding()?;
    let positions = mesh.positions()?;
    let output = Sink::<3>::new(corner_normals, "corner_normals", mesh.corner_count())?;
    let mut workspace = context.workspace();
    mesh.check_indices_in(&workspace)?;
    let staged = staged_positions(&mut workspace, positions)?;
    let faces = Faces::new(&mut workspace, mesh, staged, options.weight)?;
    let crease = Crease { mesh, positions, faces, least_cosine, has_sides: rounding == Rounding::Exact };
    let (points, point_count) = corner_points(&mut workspace, mesh, &[positions.stream()], rounding)?;
    let fans = Fans::new(&mut workspace, points, point_count)?;
    let mut any_fan = AnyFan::take(&mut workspace.scratch, crease, fans.largest)?;

    let Workspace { tier, jobs, .. } = workspace;
    let verdicts = if point_count <= FEW_POINTS {
        let verdicts = workspace.scratch.take(point_count)?;
        verdicts.fill(SPLIT);
        verdicts
    } else {
        let by_point = workspace.scratch.take(point_count)?;
        let shared = Shared::new(by_point);
        let verdicts = fans.run_bundles(
            &mut workspace,
            &|bundles| with_lanes!(tier, L => smooth_whole::<L>(crease, fans, bundles, &shared)),
        )?;
        write_corners(tier, jobs, points, by_point, output);
        verdicts
    };
    // SAFETY: each corner is in one fan.
    let shared = unsafe { Disjoint::new(output) };
    rerun_bundles(
        jobs,
        verdicts,
        SPLIT,
        &|bundles| with_eight_lanes!(tier, L => smooth_split::<L>(crease, fans, bundles, *shared)),
    );
    for fan in marked(verdicts, ODD).map(|point| fans.fan(point)) {
        for (corner, &normal) in fan.iter().zip(any_fan.smooth(fan)) {
            output.set_item::<Baseline>(corner.slot(), Quad::new(normal));
        }
    }
    Ok(())
}

/// Which faces add to a corner's normal, and what they add.
#[derive(Clone, Copy)]
pub(super) struct Crease<'a> {
    pub mesh: &'a Mesh<'a>,
    pub positions: Source<'a, 3>,
    pub faces: Faces<'a>,
    pub least_cosine: f32,
    /// Whether a fan is of one position, so that its faces' edges tell the sides of a sheet apart.
    pub has_sides: bool,
}

/// Finishes the fans that have one normal, and marks the rest.
#[inline(always)]
fn smooth_whole<L: Lanes>(
    crease: Crease<'_>,
    fans: Fans<'_>,
    bundles: &mut Bundles<'_>,
    by_point: &Shared<'_, [f32; 4]>,
) {
    let mut faces = Rows::<L>::new(crease);
    while bundles.advance::<L>(fans) {
        let (normals, is_whole) = faces.load(bundles.current.rows());
        L::to_items(
            normals.with_w(L::zero()),
            // SAFETY: the point is this job's.
            #[inline(always)]
            |lane, normal| unsafe { by_point.set(bundles.current.points[lane] as usize, normal.to_array()) },
        );
        bundles.mark(!is_whole.bitmask() & ((1 << L::LANES) - 1), SPLIT);
    }
}

/// Writes a normal for each corner of the fans that have a crease.
#[inline(always)]
fn smooth_split<L: Lanes>(crease: Crease<'_>, fans: Fans<'_>, bundles: &mut Bundles<'_>, output: Sink<'_, 3>) {
    let mut faces = Rows::<L>::new(crease);
    while bundles.advance::<L>(fans) {
        let rows = bundles.current.rows();
        let odd = faces.split(
            rows,
            #[inline(always)]
            |row, normals| {
                output.scatter::<L>(
                    #[inline(always)]
                    |lane| scalar(&rows[row][lane]).slot(),
                    normals.to_array(),
                )
            },
        );
        bundles.mark(odd, ODD);
    }
}
