//! Welding a geometry's vertices.

use super::{Geometry, POSITION, Primitive, SKIN_INDEX, SKIN_WEIGHT};
use crate::buffer::arrays::repeated;
use crate::buffer::{AttributeView, Indices};
use crate::error::ensure;
use crate::kernel::{self, WeldRule};
use crate::units::Length;
use crate::{Context, Result};

/// Options of [`Geometry::weld`]. The default is three.js's `mergeVertices`: a grid of 1e-4. Unlike that, it
/// keeps apart vertices whose morph targets differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WeldOptions {
    tolerance: f64,
    distance: Option<Length>,
    morph_targets: bool,
    exact_deformation: bool,
}

impl Default for WeldOptions {
    fn default() -> Self {
        Self { tolerance: 1e-4, distance: None, morph_targets: true, exact_deformation: false }
    }
}

impl WeldOptions {
    /// The grid's step, in each attribute's own unit. Zero joins only equal values.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Joins vertices whose positions are within this distance and whose other attributes are within the tolerance,
    /// in place of those in one cell of the grid.
    pub fn distance(self, distance: Length) -> Self {
        Self { distance: Some(distance), ..self }
    }

    /// Keeps apart vertices whose morph targets differ, as by default. Otherwise the kept vertex's targets are kept.
    pub fn morph_targets(self, morph_targets: bool) -> Self {
        Self { morph_targets, ..self }
    }

    /// Keeps apart vertices whose joints, weights or morph offsets differ at all, however coarse the tolerance, so that
    /// an animation is unchanged. It implies [`morph_targets`](Self::morph_targets).
    pub fn exact_deformation(self, exact_deformation: bool) -> Self {
        Self { exact_deformation, ..self }
    }
}

impl Geometry {
    /// An indexed copy in which vertices that agree on every attribute are one.
    ///
    /// Vertices are numbered by first use, unused ones go, and groups stay. An instanced geometry is refused.
    pub fn weld(&self, context: &mut Context, options: &WeldOptions) -> Result<Self> {
        self.validate()?;
        ensure!(!self.is_instanced(), Unsupported, "an instanced geometry cannot be welded");
        let (len, whole) =
            (self.stream_len(), self.primitive != Primitive::Triangles || self.stream_len().is_multiple_of(3));
        ensure!(whole, Argument, "the geometry has {len} corners; whole triangles need a multiple of 3");
        let (rule, reach) = options
            .distance
            .map_or((WeldRule::Grid, options.tolerance), |distance| (WeldRule::Distance, distance.value().into()));

        let exact = options.exact_deformation;
        let tolerance = |name: &str, are_offsets| match name {
            _ if exact && (are_offsets || name.starts_with(SKIN_INDEX) || name.starts_with(SKIN_WEIGHT)) => 0.0,
            POSITION => reach,
            _ => options.tolerance,
        };
        let targets = self.morph_targets.iter().filter(|_| options.morph_targets || exact);
        let sets = std::iter::once((&self.attributes, false))
            .chain(targets.map(|target| (&target.attributes, self.morph_relative)));
        let mut compared: Vec<_> = sets
            .flat_map(|(set, are_offsets)| set.iter().map(move |(name, values)| (name, values, are_offsets)))
            .collect();
        let position = compared.iter().position(|&(name, ..)| name == POSITION);
        compared.swap(0, position.expect("it was validated"));
        let tolerances: Vec<_> = compared.iter().map(|&(name, _, are_offsets)| tolerance(name, are_offsets)).collect();
        let views: Vec<_> = compared.iter().map(|(_, values, _)| values.view()).collect();
        let streams: Vec<_> = views.iter().map(AttributeView::stream).collect();
        let kernel_options = kernel::WeldOptions::new(rule, 0.0).stream_tolerances(&tolerances);
        let kernel_options =
            self.index.as_ref().map_or(kernel_options, |index| kernel_options.indices(index.as_slice()));
        let mut remap = repeated(0, self.vertex_count())?;
        let count = kernel::weld(context, &streams, &kernel_options, &mut remap)?;

        let (mut index, mut kept) = (self.stream_vertices()?, repeated(0, count)?);
        // Backwards, so that the first use is the one that stays.
        for vertex in index.iter_mut().rev() {
            let number = remap[*vertex as usize];
            kept[number as usize] = std::mem::replace(vertex, number);
        }
        let mut welded = self.gather(&kept)?;
        welded.set_index(Indices::narrowest(index));
        Ok(welded)
    }
}
