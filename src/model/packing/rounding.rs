//! Rounding a model's positions, as coarsely as does no harm.
//!
//! The whole model has one step, so that surfaces which touch stay together. Small pieces, short edges and the vertices
//! where parts meet get finer ones. The writer finds the steps again in the values, and loses nothing more.

use glam::{DMat3, DVec3, Vec3};

use super::Packing;
use super::grid::{EXACT, Grid, exponent_within, rounded, step};
use super::reach::largest_scale;
use super::seams::{self, Placement};
use crate::buffer::arrays::{collected, repeated, try_collected};
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, POSITION};
use crate::model::data::Model;
use crate::model::influences;
use crate::warning::{WarningKind, Warnings};
use crate::{Context, Result};

/// The box of all the parts is at least this many steps across.
const STEPS_IN_THE_MODEL: f64 = 16_383.0;
/// A step is at most this share of the model's smallest piece, so that a prop stays on the ground of a large level,
const SHARE_OF_A_PIECE: f64 = 1.0 / 16.0;
/// but that alone makes it no finer than this, in metres.
const FINE_ENOUGH: f64 = 4e-3;
/// With fewer vertices than this, more bits cost next to nothing beside the JSON.
const FEW_VERTICES: usize = 256;
/// An edge this short may be lost, in metres.
const NEGLIGIBLE: f64 = 1e-4;
/// Without compression a mesh has one step or stays floats, so no detail asks for a finer one than this, in metres.
const FINEST_INTEGER: f64 = 2.5e-4;
/// What 16 bits hold, less the rounding at both ends.
const INTEGER_STEPS: f64 = 65_533.0;

impl Model {
    /// Rounds the positions and morph targets of every part, and returns the farthest that a vertex moved, in metres.
    pub(crate) fn round_positions(
        &mut self,
        context: &mut Context,
        packing: Packing,
        warnings: &mut Warnings,
    ) -> Result<f64> {
        let placements = self.placements()?;
        let scales = self.largest_scales()?;
        let mut grids = try_collected(self.parts.iter().map(|part| Grid::of(&part.geometry)))?;
        let sizes = model_sizes(&grids, &placements)?;
        let pieces = grids.iter().zip(&scales).filter(|(grid, _)| !grid.points.is_empty());
        let smallest = pieces.map(|(grid, scale)| grid.smallest_piece * scale).fold(f64::MAX, f64::min);
        let is_small = grids.iter().map(|grid| grid.points.len()).sum::<usize>() < FEW_VERTICES;
        let by_detail = if is_small { FINE_ENOUGH / 4.0 } else { (smallest * SHARE_OF_A_PIECE).max(FINE_ENOUGH) };
        for (((part, grid), scale), size) in self.parts.iter().zip(&mut grids).zip(&scales).zip(sizes) {
            let exponent = exponent_within((size / STEPS_IN_THE_MODEL).min(by_detail / scale));
            // A fine step must only not lose an edge. A coarse one must not distort it either.
            let least_steps = if step(exponent) * scale <= FINE_ENOUGH { 1.0 } else { 4.0 };
            grid.limit(&part.geometry, exponent, NEGLIGIBLE / scale..least_steps * step(exponent));
            if part.geometry.required(POSITION)?.format() != Format::F32 {
                grid.exponents.fill(EXACT);
            }
        }
        if !packing.compress {
            self.fit_integers(&mut grids, &scales)?;
        }
        seams::close(context, &self.parts, &mut grids, &placements, packing.compress)?;

        let mut error = 0.0_f64;
        let mut flattened = 0;
        for ((part, grid), scale) in self.parts.iter_mut().zip(grids).zip(scales) {
            let geometry = Geometry::unshare(&mut part.geometry)?;
            error = error.max(f64::from(round(geometry, &grid)?) * scale);
            flattened += flattened_triangles(geometry, &grid)?;
        }
        let what = "triangles that are thinner than a step of the quantized positions, and have no area left";
        warnings.count(WarningKind::Approximated, flattened, what);
        Ok(error)
    }

    /// Gives the parts of each node the one finest step that 16 bits span them with. Where that is too coarse, or the
    /// node cannot scale integers back, they stay as they are.
    fn fit_integers(&self, grids: &mut [Grid], scales: &[f64]) -> Result<()> {
        let mut fitted = repeated(None, grids.len())?;
        for node in &self.nodes {
            if node.parts.iter().all(|&part| fitted[part].is_some()) {
                continue;
            }
            let exponent = exponent_within(size(node.parts.iter().map(|&part| &grids[part])) / INTEGER_STEPS) + 1;
            let fits = node.parts.iter().all(|&part| {
                let geometry = &self.parts[part].geometry;
                let is_rigid = geometry.morph_targets().is_empty() && influences::sets(geometry).next().is_none();
                let is_fine = step(exponent) * scales[part] <= FINEST_INTEGER;
                is_rigid && grids[part].exponents.iter().all(|&own| own >= exponent || is_fine && own > EXACT)
            });
            node.parts.iter().for_each(|&part| fitted[part] = Some(if fits { exponent } else { EXACT }));
        }
        grids.iter_mut().zip(fitted).for_each(|(grid, exponent)| grid.exponents.fill(exponent.unwrap_or(EXACT)));
        Ok(())
    }
}

/// The model's size in each part's units: that of all the parts in their own spaces, unless the scene is smaller.
fn model_sizes(grids: &[Grid], placements: &[Placement]) -> Result<Vec<f64>> {
    let [mut min, mut max] = [DVec3::MAX, DVec3::MIN];
    for (part, world) in placements {
        let [least, greatest] = grids[*part].bounds;
        if least.cmple(greatest).all() {
            let center = world.transform_point3(least.midpoint(greatest));
            let reach = DMat3::from_mat4(*world).abs() * (greatest - least) / 2.0;
            min = min.min(center - reach);
            max = max.max(center + reach);
        }
    }
    let mut sizes = repeated(size(grids.iter()), grids.len())?;
    for (part, world) in placements {
        let of_scene = (max - min).max_element() / largest_scale(world);
        if of_scene > 0.0 {
            sizes[*part] = sizes[*part].min(of_scene);
        }
    }
    Ok(sizes)
}

/// The longest side of the box of some parts, each in its own space.
fn size<'a>(grids: impl Iterator<Item = &'a Grid>) -> f64 {
    let join = |[min, max]: [DVec3; 2], grid: &Grid| [min.min(grid.bounds[0]), max.max(grid.bounds[1])];
    let [min, max] = grids.fold([DVec3::MAX, DVec3::MIN], join);
    (max - min).max_element().max(0.0)
}

/// Returns the farthest that a vertex moved, with any one morph target.
fn round(geometry: &mut Geometry, grid: &Grid) -> Result<f32> {
    let at_rest = geometry.attribute_mut(POSITION).map_or(Ok(0.0), |positions| round_items(positions, grid))?;
    let mut in_targets = 0.0_f32;
    for mut target in geometry.take_morph_targets() {
        if let Some(positions) = target.attributes.get_mut(POSITION) {
            in_targets = in_targets.max(round_items(positions, grid)?);
        }
        geometry.add_morph_target(target)?;
    }
    Ok(at_rest + in_targets)
}

fn round_items(attribute: &mut Attribute, grid: &Grid) -> Result<f32> {
    if attribute.format() != Format::F32 {
        return Ok(0.0);
    }
    let sparse = attribute.as_sparse();
    let vertices = sparse.map(|sparse| collected(sparse.0.iter().copied())).transpose()?;
    let mut values = sparse.map_or(&*attribute, |sparse| sparse.1).to_planar()?;
    let [xs, ys, zs] = values.planes_mut::<f32, 3>()?;
    let mut squared_error = 0.0_f32;
    for (place, ((x, y), z)) in xs.iter_mut().zip(ys).zip(zs).enumerate() {
        let exponent = grid.exponent(vertices.as_ref().map_or(place as u32, |vertices| vertices[place]));
        let before = Vec3::new(*x, *y, *z);
        let after = before.map(|value| rounded(value, exponent));
        squared_error = squared_error.max(before.distance_squared(after));
        [*x, *y, *z] = after.to_array();
    }
    *attribute = match vertices {
        Some(vertices) => Attribute::sparse(attribute.len(), vertices, values)?,
        None => values,
    };
    Ok(squared_error.sqrt())
}

/// They stay, since the mesh would have a hole without them.
fn flattened_triangles(geometry: &Geometry, before: &Grid) -> Result<usize> {
    let Ok(planes) = geometry.required(POSITION)?.planes::<f32, 3>() else { return Ok(0) };
    let is_flat = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()) == DVec3::ZERO;
    let flattened = geometry.triangles().filter(|triangle| {
        let now = triangle.map(|vertex| Vec3::from(planes.map(|plane| plane[vertex as usize])));
        is_flat(now) && !is_flat(triangle.map(|vertex| before.positions[vertex as usize]))
    });
    Ok(flattened.count())
}
