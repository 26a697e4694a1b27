//! Running a recipe's steps in order.

use std::sync::Arc;

use super::budget::Budget;
use super::part::{Cook, TangentTally, is_surface};
use super::report::Report;
use super::steps::{Normals, Recipe};
use super::{attributes, clean, merge};
use crate::buffer::Indices;
use crate::buffer::arrays::check_room_at;
use crate::error::ensure;
use crate::geometry::Geometry;
use crate::model::Model;
use crate::model::lod::Lod;
use crate::model::packing::Packing;
use crate::optimize::{Level, OrderOptions};
use crate::units::{Length, meters};
use crate::warning::{Warning, WarningKind, Warnings};
use crate::{Context, Result};

impl Recipe {
    /// Runs the steps on every part. After a failure, some parts may be changed and the others as they were.
    pub fn run(&self, context: &mut Context, model: &mut Model) -> Result<Report> {
        self.check()?;
        if self.normal_weight.is_some() && self.normals == Normals::Keep && !self.cooks() {
            return self.clone().normals(Normals::Seamless).run(context, model);
        }
        each_part(model, |model, number| model.parts[number].geometry.validate())?;
        // The levels of an earlier run are made again, over the new vertices.
        let earlier = model.parts.iter().map(|part| &part.lods).max_by_key(|lods| lods.len());
        let ratios = match self.lods.is_empty() {
            true => earlier.into_iter().flatten().map(|lod| lod.ratio).collect(),
            false => self.lods.clone(),
        };
        let has_one_surface = model.parts.iter().filter(|part| is_surface(part)).count() == 1;
        let mut cook = Cook {
            recipe: self,
            context,
            warnings: Warnings::default(),
            tangents: TangentTally::default(),
            has_one_surface,
        };
        if let Some(names) = &self.keep {
            attributes::keep(model, names, &mut cook.warnings)?;
        }
        if self.drop_unused {
            attributes::drop_unused(model)?;
        }
        if let Some(document) = model.gltf.as_mut().and_then(Arc::get_mut).filter(|_| self.cooks()) {
            document.release_geometry()?;
        }
        each_part(model, |model, number| cook.begin(model, number))?;
        cook.tell_of_tangents()?;
        let mut report = Report::default();
        if self.merge {
            merge::merge(cook.context, model)?;
        }
        if self.simplifies() {
            report.simplify_error = Some(cook.simplify(model)?);
        }
        if self.packing != Packing::default() || !self.lods.is_empty() {
            model.packing = Some(self.packing);
        }
        if self.packing.quantize {
            report.quantization_error =
                Some(meters(model.round_positions(cook.context, self.packing, &mut cook.warnings)? as f32));
        }
        if self.cooks() {
            let order = OrderOptions::default().for_compression(self.packing.compress);
            each_part(model, |model, number| {
                let part = &mut model.parts[number];
                if is_surface(part) {
                    part.geometry = part.geometry.to_ordered(&order)?.into();
                }
                Ok(())
            })?;
            report.lod_errors = cook.add_lods(model, ratios, &order)?;
        }
        if self.center {
            model.center()?;
        }
        Ok(Report { warnings: cook.warnings.into_vec(), ..report })
    }

    /// Runs the steps on one geometry, which stays as it was if they fail. It has no place for levels of detail.
    pub fn run_on_geometry(&self, context: &mut Context, geometry: &mut Geometry) -> Result<Report> {
        ensure!(self.lods.is_empty(), Unsupported, "a geometry cannot hold levels of detail; put it in a model");
        let mut model = Model::from(geometry.try_clone()?);
        // Without materials, nothing says which attributes are read or which groups belong together.
        let report = self.clone().drop_unused(false).merge(false).cook(self.cooks()).run(context, &mut model)?;
        *geometry = Arc::unwrap_or_clone(model.parts.swap_remove(0).geometry);
        Ok(report)
    }
}

impl Model {
    /// [Runs](Recipe::run) a recipe, and returns its warnings.
    ///
    /// ```no_run
    /// use meshlane::io::Model;
    /// use meshlane::recipe::Recipe;
    ///
    /// let mut model = Model::read("hero.fbx")?;
    /// model.cook(&mut meshlane::Context::new(), &Recipe::default().quantize(true).compress(true))?;
    /// model.write("hero.glb")?;
    /// # Ok::<(), meshlane::Error>(())
    /// ```
    pub fn cook(&mut self, context: &mut Context, recipe: &Recipe) -> Result<Vec<Warning>> {
        recipe.run(context, self).map(|report| report.warnings)
    }
}

/// An error names the part.
fn each_part(model: &mut Model, mut step: impl FnMut(&mut Model, usize) -> Result<()>) -> Result<()> {
    (0..model.parts.len()).try_for_each(|number| {
        check_room_at(number).and_then(|()| step(model, number)).map_err(|error| match model.parts[number].name() {
            "" => error,
            name => error.within(format_args!("{name:?}")),
        })
    })
}

impl Cook<'_> {
    /// A scene often has parts with no texture, so it is an error only when no part can have the tangents asked for.
    fn tell_of_tangents(&mut self) -> Result<()> {
        let TangentTally { made, without_normals, without_uvs } = self.tangents;
        for (count, what) in [(without_normals, "normals (add --normals)"), (without_uvs, "texture coordinates (uv)")] {
            ensure!(made > 0 || count == 0, Missing, "tangents need {what}, and the model has none");
            self.warnings.count(
                WarningKind::StepSkipped,
                count,
                &format!("parts that got no tangents, for lack of {what}"),
            );
        }
        Ok(())
    }

    fn simplify(&mut self, model: &mut Model) -> Result<Length> {
        let ratio = self.recipe.simplify;
        let limit = self.recipe.simplify_error;
        let [mut budget, coarse] = Budget::new(self.context, model)?;
        let (mut levels, error) = budget.spend(self.context, model, ratio, limit, &mut self.warnings)?;
        coarse.follow(model, &mut levels)?;
        drop([budget, coarse]);
        each_part(model, |model, number| {
            let part = &mut model.parts[number];
            if let Some(level) = levels[number].take() {
                part.geometry = part.geometry.compacted(level)?.into();
            }
            if is_surface(part) { self.finish(model, number) } else { Ok(()) }
        })?;
        Ok(error)
    }

    fn add_lods(&mut self, model: &mut Model, mut ratios: Vec<f32>, order: &OrderOptions) -> Result<Vec<Length>> {
        if ratios.is_empty() {
            return Ok(Vec::new());
        }
        ratios.sort_by(|a, b| b.total_cmp(a));
        let [mut budget, _] = Budget::new(self.context, model)?;
        let mut errors = Vec::new();
        for ratio in ratios {
            let (levels, error) = budget.spend(self.context, model, Some(ratio), None, &mut self.warnings)?;
            for (part, level) in model.parts.iter_mut().zip(levels) {
                let (Some(level), Some(of_index)) = (level, part.geometry.index().map(Indices::id)) else { continue };
                let Level { mut index, mut cuts, .. } = part.geometry.in_order(level, order)?;
                clean::retain_triangles_with_area(
                    self.context,
                    &part.geometry,
                    &mut index,
                    &mut cuts,
                    self.has_one_surface,
                )?;
                part.lods.push(Lod { ratio, index: Indices::narrowest(index), cuts, of_index });
            }
            errors.push(error);
        }
        Ok(errors)
    }
}
