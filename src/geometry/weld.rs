//! Welding a geometry's vertices.

use super::alike::{Owner, Tolerance, firsts};
use super::{COLOR, Geometry, NORMAL, POSITION, Primitive, SKIN_INDEX, SKIN_WEIGHT, TANGENT, UV};
use crate::buffer::arrays::{collected, repeated};
use crate::buffer::{Attribute, Indices};
use crate::error::ensure;
use crate::kernel::{UNUSED, WeldRule};
use crate::units::Length;
use crate::{Context, Result};

/// What an exporter's rounding comes to in normals, tangents, texture coordinates and colours.
const ROUNDING: f64 = 1e-4;

/// Options of [`Geometry::weld`].
///
/// By default vertices join when they differ only by an exporter's rounding: positions by 2e-5 of the mesh's size, and
/// normals, tangents, texture coordinates and colours by 1e-4. No triangle collapses, and the mesh's scale does not matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeometryWeldOptions {
    tolerance: Option<f64>,
    distance: Option<Length>,
    morph_targets: bool,
    exact_deformation: bool,
}

impl Default for GeometryWeldOptions {
    fn default() -> Self {
        Self { tolerance: None, distance: None, morph_targets: true, exact_deformation: true }
    }
}

impl GeometryWeldOptions {
    /// Joins vertices whose attributes all round to one point of a grid with this step, in each attribute's own unit.
    /// Zero joins only equal values, and 1e-4 is three.js's `mergeVertices`. Smaller triangles collapse.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Joins vertices whose positions are within this distance, and whose other attributes are within the tolerance.
    /// Smaller triangles collapse.
    pub fn distance(self, distance: Length) -> Self {
        Self { distance: Some(distance), ..self }
    }

    /// Keeps apart vertices whose morph targets differ, as by default. Otherwise the kept vertex's targets are kept.
    pub fn morph_targets(self, morph_targets: bool) -> Self {
        Self { morph_targets, ..self }
    }

    /// Keeps apart vertices whose joints, weights or morph offsets differ at all, as by default, so that an animation is
    /// unchanged. Otherwise the tolerance holds for those too.
    pub fn exact_deformation(self, exact_deformation: bool) -> Self {
        Self { exact_deformation, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (name, size) in [("tolerance", self.tolerance), ("distance", self.distance.map(|size| size.value().into()))]
        {
            let size = size.unwrap_or(0.0);
            ensure!(
                size.is_finite() && size >= 0.0,
                Argument,
                "the {name} is {size}; it must be finite and not negative"
            );
        }
        Ok(())
    }

    /// Whether it was given a size, below which triangles collapse.
    #[cfg(feature = "models")]
    pub(crate) fn can_collapse(&self) -> bool {
        self.tolerance.is_some_and(|tolerance| tolerance > 0.0) || self.distance.is_some()
    }

    /// How far apart items of an attribute may be, where positions may be `reach` apart.
    fn tolerance_of(&self, name: &str, owner: Owner, reach: f64) -> Option<f64> {
        let deforms = owner == Owner::Offsets || name.starts_with(SKIN_INDEX) || name.starts_with(SKIN_WEIGHT);
        let set = name.trim_end_matches(|each: char| each.is_ascii_digit());
        // Nothing is known of the unit of any other attribute.
        let is_of_unit_size = deforms || [NORMAL, TANGENT, UV, COLOR].contains(&set);
        match name {
            _ if owner != Owner::Base && !self.morph_targets => None,
            _ if deforms && self.exact_deformation => Some(0.0),
            POSITION => Some(reach),
            _ => self.tolerance.or(Some(if is_of_unit_size { ROUNDING } else { 0.0 })),
        }
    }
}

impl Geometry {
    /// An indexed copy in which vertices that agree on every attribute are one.
    ///
    /// Vertices are numbered by first use, unused ones go, and groups stay. An instanced geometry is refused.
    pub fn weld(&self, context: &mut Context, options: &GeometryWeldOptions) -> Result<Self> {
        options.check()?;
        self.validate()?;
        ensure!(!self.is_instanced(), Unsupported, "an instanced geometry cannot be welded");
        let len = self.stream_len();
        let is_whole = self.primitive != Primitive::Triangles || len.is_multiple_of(3);
        ensure!(is_whole, Argument, "the geometry has {len} corners; whole triangles need a multiple of 3");
        let (rule, reach) = match (options.distance, options.tolerance) {
            (Some(distance), _) => (WeldRule::Distance, distance.value().into()),
            (None, Some(tolerance)) => (WeldRule::Grid, tolerance),
            // Most copies of a vertex are equal, and the exact weld is several times faster than the one by distance.
            (None, None) => return self.weld(context, &options.tolerance(0.0))?.without_rounding(context, options),
        };
        let index = self.index.as_ref().map(Indices::as_slice);
        let (numbers, count) =
            self.numbered_by(context, rule, &|name, _, owner| options.tolerance_of(name, owner, reach), index)?;
        self.joined(&numbers, count)
    }

    fn numbered_by(
        &self,
        context: &mut Context,
        rule: WeldRule,
        tolerance: Tolerance<'_>,
        index: Option<crate::buffer::IndexSlice<'_>>,
    ) -> Result<(Vec<u32>, usize)> {
        Ok(self.numbered_alike(context, rule, tolerance, index)?.expect("positions are compared"))
    }

    /// An indexed copy with the first vertex to be used of each of `count` numbers, which count in order of first use.
    fn joined(&self, numbers: &[u32], count: usize) -> Result<Self> {
        let mut index = self.stream_vertices()?;
        let mut kept = repeated(0, count)?;
        for vertex in index.iter_mut().rev() {
            let number = numbers[*vertex as usize];
            kept[number as usize] = std::mem::replace(vertex, number);
        }
        let mut joined = self.gather(&kept)?;
        joined.set_index(Indices::narrowest(index));
        Ok(joined)
    }

    /// Joins what an exact weld left apart.
    fn without_rounding(mut self, context: &mut Context, options: &GeometryWeldOptions) -> Result<Self> {
        let points = self.points_within_rounding(context)?;
        if points.any_moved {
            // Every vertex of a point moves, whether it joins or not, so that a texture seam does not open.
            self.set_attribute(POSITION, self.required(POSITION)?.gather(&points.leaders)?);
        }
        let mut crowds = repeated(0_u8, self.vertex_count())?;
        points.leaders.iter().for_each(|&leader| crowds[leader as usize] = crowds[leader as usize].saturating_add(1));
        let crowded = (0..).zip(&points.leaders).filter(|entry| crowds[*entry.1 as usize] > 1);
        let crowded = collected(crowded.map(|entry| entry.0))?;
        let tolerance = |name: &str, _: &Attribute, owner| {
            options.tolerance_of(name, owner, if owner == Owner::Base { 0.0 } else { points.reach.into() })
        };
        let (alike, count) = self.gather(&crowded)?.numbered_by(context, WeldRule::Distance, &tolerance, None)?;
        if count == crowded.len() {
            return Ok(self);
        }
        let mut numbers = repeated(UNUSED, self.vertex_count())?;
        let earliest = firsts(&alike, count)?;
        for (&vertex, &number) in crowded.iter().zip(&alike) {
            numbers[vertex as usize] = crowded[earliest[number as usize] as usize];
        }
        // The vertices are already in order of first use.
        let mut count = 0;
        for vertex in 0..numbers.len() {
            numbers[vertex] = match numbers[vertex] as usize {
                earlier if earlier < vertex => numbers[earlier],
                _ => {
                    count += 1;
                    count - 1
                }
            };
        }
        self.joined(&numbers, count as usize)
    }
}
