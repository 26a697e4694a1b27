//! Making a whole model ready for the GPU.

use std::sync::Arc;

use super::clean;
use crate::buffer::Indices;
use crate::error::ensure;
use crate::geometry::{Geometry, Primitive, UV, WeldOptions};
use crate::kernel::{self, CookNormals, NormalWeight, TangentOptions};
use crate::math::BoundingBox;
use crate::model::flatten::as_list;
use crate::model::lod::Lod;
use crate::model::packing::{Packing, position_step};
use crate::model::{Model, Part};
use crate::optimize::{OrderOptions, SimplifyOptions};
use crate::units::Angle;
use crate::warning::{Warning, WarningKind, Warnings};
use crate::{Context, Result};

/// The most levels of detail beside the full mesh.
const MAX_LODS: usize = 16;

/// Options of [`Model::cook`].
#[derive(Clone, Debug, PartialEq)]
pub struct CookOptions {
    crease: Option<Angle>,
    tangents: bool,
    simplify: Option<f32>,
    lods: Vec<f32>,
    packing: Packing,
}

impl Default for CookOptions {
    fn default() -> Self {
        Self { crease: None, tangents: true, simplify: None, lods: Vec::new(), packing: Packing::default() }
    }
}

impl CookOptions {
    /// Makes normals even where the file has them. Faces that turn by this much or more keep a sharp edge.
    pub fn crease(self, angle: Angle) -> Self {
        Self { crease: Some(angle), ..self }
    }

    /// Whether the parts that have texture coordinates get tangents, as by default. Otherwise none has any.
    pub fn tangents(self, tangents: bool) -> Self {
        Self { tangents, ..self }
    }

    /// Replaces each part with one of at most this share of its triangles: above 0, and at most 1.
    pub fn simplify(self, ratio: f32) -> Self {
        Self { simplify: Some(ratio), ..self }
    }

    /// Adds up to 16 levels of detail, each with at most this share of the triangles. They share the full mesh's
    /// vertices, and glTF holds them as `MSFT_lod`.
    pub fn lods(self, ratios: &[f32]) -> Self {
        Self { lods: ratios.to_vec(), ..self }
    }

    /// Rounds the positions, and has glTF hold the vertices as small integers: `KHR_mesh_quantization`.
    pub fn quantize(mut self, quantize: bool) -> Self {
        self.packing.quantize = quantize;
        self
    }

    /// Has glTF compress its data: `EXT_meshopt_compression`. That loses nothing by itself. With
    /// [`quantize`](Self::quantize), positions and texture coordinates keep fewer bits.
    pub fn compress(mut self, compress: bool) -> Self {
        self.packing.compress = compress;
        self
    }

    fn check(&self) -> Result<()> {
        for &ratio in self.simplify.iter().chain(&self.lods) {
            ensure!(ratio > 0.0 && ratio <= 1.0, Argument, "a ratio is {ratio}; it must be above 0 and at most 1");
        }
        let count = self.lods.len();
        ensure!(count <= MAX_LODS, Limit, "there are {count} levels of detail; the limit is {MAX_LODS}");
        Ok(())
    }

    fn of_meshes(&self) -> kernel::CookOptions {
        let tangents = self.tangents.then(|| TangentOptions::default().never_zero(true));
        kernel::CookOptions::default().weight(NormalWeight::Angle).tangents(tangents)
    }
}

/// What there is to tell of all the parts together.
#[derive(Default)]
struct Tally {
    without_area: usize,
    rounded_away: usize,
    bad_normals: usize,
    forced: usize,
    vanished: usize,
}

impl Model {
    /// Makes every part ready to draw, and returns warnings that count what was dropped or repaired.
    ///
    /// A part keeps its own normals, or else gets ones that are creased at 60 degrees and weighted by angle. It gets
    /// MikkTSpace tangents if it has texture coordinates, loses its triangles that have no area, and is indexed with
    /// the fewest vertices, in the order that suits the GPU's caches. Lines are only welded, and points stay.
    ///
    /// After a failure, some parts may be cooked and the others as they were.
    ///
    /// ```no_run
    /// use meshlane::io::{CookOptions, Model};
    ///
    /// let mut model = Model::read("hero.fbx")?;
    /// model.cook(&mut meshlane::Context::new(), &CookOptions::default().quantize(true).compress(true))?;
    /// model.write("hero.glb")?;
    /// # Ok::<(), meshlane::Error>(())
    /// ```
    pub fn cook(&mut self, context: &mut Context, options: &CookOptions) -> Result<Vec<Warning>> {
        options.check()?;
        let (mut tally, meshes) = (Tally::default(), self.meshes()?);
        self.gltf.as_mut().and_then(Arc::get_mut).map_or(Ok(()), |source| source.release_geometry())?;
        if options.packing != Packing::default() || !options.lods.is_empty() {
            self.packing = Some(options.packing);
        }
        for (part, (bounds, has_neighbors)) in self.parts.iter_mut().zip(meshes) {
            let step = options.packing.quantize.then(|| position_step(bounds.max - bounds.min, options.packing));
            let mut cook = Cook { context, options, has_neighbors, step, tally: &mut tally };
            cook.part(part).map_err(|error| match part.name() {
                "" => error,
                name => error.within(format_args!("{name:?}")),
            })?;
        }
        let mut warnings = Warnings::default();
        warnings.count(WarningKind::DegenerateTriangles, tally.without_area, "dropped triangles that have no area");
        warnings.count(
            WarningKind::DegenerateTriangles,
            tally.rounded_away,
            "dropped triangles that are smaller than a step of the quantized positions",
        );
        warnings.count(
            WarningKind::Repaired,
            tally.bad_normals,
            "repaired normals that are zero or not of unit length",
        );
        warnings.count(
            WarningKind::TargetMissed,
            tally.forced,
            "meshes whose texture seams or borders had to move to reach the ratio",
        );
        warnings.count(WarningKind::Empty, tally.vanished, "meshes that have no triangles left at this ratio");
        Ok(warnings.into_vec())
    }

    /// For each part, the box of all the parts of its node, and whether there are others.
    fn meshes(&self) -> Result<Vec<(BoundingBox, bool)>> {
        let own =
            self.parts.iter().map(|part| part.geometry.validate().and_then(|()| clean::finite_bounds(&part.geometry)));
        let mut meshes = own.map(|bounds| Ok((bounds?, false))).collect::<Result<Vec<_>>>()?;
        for node in self.nodes.iter().filter(|node| node.parts.len() > 1) {
            let join = |a: BoundingBox, b: BoundingBox| BoundingBox { min: a.min.min(b.min), max: a.max.max(b.max) };
            let bounds = node.parts.iter().map(|&part| meshes[part].0).fold(meshes[node.parts[0]].0, join);
            node.parts.iter().for_each(|&part| meshes[part] = (bounds, true));
        }
        Ok(meshes)
    }
}

struct Cook<'a> {
    context: &'a mut Context,
    options: &'a CookOptions,
    /// Whether its borders may meet another part's.
    has_neighbors: bool,
    /// What positions are rounded to.
    step: Option<f32>,
    tally: &'a mut Tally,
}

impl Cook<'_> {
    fn part(&mut self, part: &mut Part) -> Result<()> {
        (part.is_cooked, part.lods) = (true, Vec::new());
        if !matches!(part.geometry.primitive(), Primitive::Triangles | Primitive::TriangleStrip) {
            return self.lines_or_points(part);
        }
        part.geometry = as_list(&part.geometry)?;
        let geometry = Geometry::unshare(&mut part.geometry)?;
        self.tally.without_area += clean::drop_triangles_without_area(geometry)?;
        // The kernel reads `uv`, so another set takes that name meanwhile.
        swap_attributes(geometry, UV, &part.normal_map_uv);
        let shaded = self.shade(geometry);
        swap_attributes(geometry, UV, &part.normal_map_uv);
        shaded?;
        if let Some(step) = self.step {
            clean::round_positions(geometry, step)?;
            self.tally.rounded_away += clean::drop_triangles_without_area(geometry)?;
        }
        let order = OrderOptions::default().for_compression(self.options.packing.compress);
        *geometry = geometry.to_ordered(&order)?;
        let mut ratios = self.options.lods.clone();
        ratios.sort_by(|a, b| b.total_cmp(a));
        for ratio in ratios {
            let Some(of_index) = geometry.index().map(Indices::id) else { break };
            let level = geometry.level(self.context, &self.simplifying(ratio), &order)?;
            self.tally.forced += usize::from(level.forced);
            let (mut index, mut cuts) = (level.result.index, level.result.cuts);
            clean::retain_triangles_with_area(geometry, &mut index, &mut cuts)?;
            part.lods.push(Lod { index: Indices::narrowest(index), cuts, of_index });
        }
        Ok(())
    }

    /// Gives it normals and tangents, and simplifies it if that is asked for.
    fn shade(&mut self, geometry: &mut Geometry) -> Result<()> {
        let kept = self.options.of_meshes();
        let first = match self.options.crease {
            Some(angle) => kept.normals(CookNormals::Creased).crease_angle(angle),
            None => {
                self.tally.bad_normals += clean::repair_normals(self.context, geometry)?;
                kept
            }
        };
        // Tangents belong to the triangles that are left, unless a morph target's would be lost meanwhile.
        let waits = self.options.simplify.is_some() && geometry.morph_targets().is_empty();
        *geometry = geometry.cook(self.context, &if waits { first.tangents(None) } else { first })?;
        if let Some(ratio) = self.options.simplify.filter(|_| geometry.triangle_count() > 0) {
            let simplified = geometry.simplify(self.context, &self.simplifying(ratio))?;
            *geometry = simplified.result;
            clean::drop_triangles_without_area(geometry)?;
            self.tally.forced += usize::from(simplified.forced);
            self.tally.vanished += usize::from(geometry.triangle_count() == 0);
            *geometry = geometry.cook(self.context, &kept)?;
        }
        Ok(())
    }

    fn simplifying(&self, ratio: f32) -> SimplifyOptions<'static> {
        SimplifyOptions::default().ratio(ratio).lock_border(self.has_neighbors).force(true)
    }

    fn lines_or_points(&mut self, part: &mut Part) -> Result<()> {
        if part.geometry.primitive() != Primitive::Points && !part.geometry.is_instanced() {
            let exact = WeldOptions::default().tolerance(0.0).exact_deformation(true);
            part.geometry = Arc::new(part.geometry.weld(self.context, &exact)?);
        } else if self.step.is_some() {
            // A writer keeps the file's own accessor for an attribute that has not been replaced.
            part.geometry = Arc::new(part.geometry.try_clone()?);
        }
        self.step.map_or(Ok(()), |step| clean::round_positions(Geometry::unshare(&mut part.geometry)?, step))
    }
}

fn swap_attributes(geometry: &mut Geometry, one: &str, other: &str) {
    if one != other {
        for (name, attribute) in [(other, geometry.remove_attribute(one)), (one, geometry.remove_attribute(other))] {
            attribute.into_iter().for_each(|attribute| geometry.set_attribute(name, attribute));
        }
    }
}
