//! Normals that are smooth across gentle edges and sharp across creases.
//!
//! Positions are joined, and the corners sorted into a fan for each. Small fans are summed one in each lane, and most
//! turn out to have one normal. Large fans, and those with faces back to back or without area, are done one at a time.

mod any_fan;
mod rows;
mod tree;

pub(super) use any_fan::AnyFan;
pub(super) use rows::Rows;

use super::access::{Sink, Source};
use super::fans::{Bundles, Corner, Fans, corner_points, marked};
use super::flat::staged_positions;
use super::weights::Faces;
use super::weld::Rounding;
use super::{Mesh, NormalWeight};
use crate::buffer::StreamMut;
use crate::context::Disjoint;
use crate::error::ensure;
use crate::simd::{Baseline, Lanes, MAX_LANES, Quad, Vector, Xyz, scalar, with_lanes};
use crate::units::{Angle, Length, degrees, meters};
use crate::{Context, Result};

/// Faces are back to back when the cosine between their normals is less: they turn by 154 degrees or more. The two
/// sides of a bent quad that are cut along different diagonals are not exactly opposite.
const OPPOSED: f32 = -0.9;

/// A normal faces away from a face when their cosine is less. A right angle, give or take rounding, does not.
const FACING_AWAY: f32 = -0.01;

/// An f32 angle misses its cosine by less than this, so an edge that turns by the crease angle itself stays sharp.
pub(super) const COSINE_SLACK: f64 = 1e-6;

/// Options of [`creased_normals`]. By default the angle is 60 degrees, and corners meet at equal positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CreaseOptions {
    angle: Angle,
    cell: Length,
    weight: NormalWeight,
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
    mesh.check_indices(context.tier())?;
    let mut workspace = context.workspace();
    let staged = staged_positions(&mut workspace, positions)?;
    let faces = Faces::new(&mut workspace, mesh, staged, options.weight)?;
    let crease = Crease { mesh, positions, faces, least_cosine, has_sides: rounding == Rounding::Exact };
    let (points, point_count) = corner_points(&mut workspace, mesh, &[positions.stream()], rounding)?;
    let fans = Fans::new(&mut workspace, points, point_count)?;
    let mut any_fan = AnyFan::take(&mut workspace.scratch, crease, fans.largest)?;

    let tier = workspace.tier;
    // SAFETY: each corner is in one fan.
    let shared = unsafe { Disjoint::new(output) };
    let verdicts = fans
        .run_bundles(&mut workspace, &|bundles| with_lanes!(tier, L => smooth::<L>(crease, fans, bundles, *shared)))?;
    for fan in marked(verdicts, !0).map(|point| fans.fan(point)) {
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

/// Writes the normals of small fans, and marks those that must be done again.
#[inline(always)]
fn smooth<L: Lanes>(crease: Crease<'_>, fans: Fans<'_>, bundles: &mut Bundles<'_>, output: Sink<'_, 3>) {
    let mut faces = Rows::<L>::new(crease);
    while bundles.advance::<L>(fans) {
        let rows = bundles.current.rows();
        let (whole, is_whole) = faces.load(rows);
        if is_whole.all() {
            write_rows(output, rows, whole);
            continue;
        }
        for row in 0..rows.len() {
            write_rows(output, &rows[row..=row], faces.normal(row));
        }
        bundles.mark(faces.odd_fans(), 1);
    }
}

/// Gives each lane's corners its normal.
#[inline(always)]
fn write_rows<L: Lanes>(output: Sink<'_, 3>, rows: &[[Corner; MAX_LANES]], normals: Xyz<L>) {
    let mut items = [L::Quad::zero(); MAX_LANES];
    L::to_items(
        normals.with_w(L::zero()),
        #[inline(always)]
        |lane, normal| items[lane] = normal,
    );
    for corners in rows {
        for lane in 0..L::LANES {
            output.set_item::<L>(scalar(&corners[lane]).slot(), items[lane]);
        }
    }
}
