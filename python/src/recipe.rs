//! A recipe from the fields of Python's, and its report.

use meshlane::Warning;
use meshlane::geometry::GeometryWeldOptions;
use meshlane::recipe::{self, Normals, Recipe, Tangents, Textures};
use meshlane::units::{Angle, Length, meters};
use pyo3::prelude::*;

use crate::call::choice;
use crate::kernels::normal_weight;

/// Each one's message, kind and count.
pub type Warnings = Vec<(String, &'static str, usize)>;

pub fn listed(warnings: &[Warning]) -> Warnings {
    warnings.iter().map(|warning| (warning.to_string(), warning.kind().name(), warning.count())).collect()
}

/// The warnings, and the errors of simplifying, of each level and of quantizing.
pub type Report = (Warnings, Option<f32>, Vec<f32>, Option<f32>);

pub fn report_of(report: recipe::Report) -> Report {
    let levels = report.lod_errors.into_iter().map(Length::value).collect();
    (
        listed(&report.warnings),
        report.simplify_error.map(Length::value),
        levels,
        report.quantization_error.map(Length::value),
    )
}

#[derive(FromPyObject)]
enum TangentChoice {
    Any(bool),
    Method(String),
}

#[derive(FromPyObject)]
pub struct Steps {
    keep: Option<Vec<String>>,
    drop_unused: bool,
    weld: bool,
    weld_tolerance: Option<f64>,
    weld_distance: Option<f32>,
    normals: Option<String>,
    crease_angle: Option<f32>,
    crease_cell: Option<f32>,
    weight: Option<String>,
    tangents: TangentChoice,
    cook: bool,
    merge: bool,
    simplify: Option<f32>,
    simplify_error: Option<f32>,
    lods: Vec<f32>,
    quantize: bool,
    compress: bool,
    textures: String,
    center: bool,
}

impl Steps {
    pub fn recipe(self) -> PyResult<Recipe> {
        let tangents = match self.tangents {
            TangentChoice::Any(has_any) => has_any.into(),
            TangentChoice::Method(name) => {
                choice("tangents", &name, &[("mikktspace", Tangents::MikkTSpace), ("three", Tangents::Three)])?
            }
        };
        let places = [("embed", Textures::Embed), ("beside", Textures::Beside), ("keep", Textures::Keep)];
        let mut recipe = Recipe::empty()
            .drop_unused(self.drop_unused)
            .tangents(tangents)
            .cook(self.cook)
            .merge(self.merge)
            .lods(&self.lods)
            .quantize(self.quantize)
            .compress(self.compress)
            .textures(choice("textures", &self.textures, &places)?)
            .center(self.center);
        recipe = self.keep.iter().fold(recipe, |recipe, names| recipe.keep(names));
        if self.weld || self.weld_tolerance.is_some() || self.weld_distance.is_some() {
            let options =
                self.weld_tolerance.into_iter().fold(GeometryWeldOptions::default(), GeometryWeldOptions::tolerance);
            recipe =
                recipe.weld(self.weld_distance.map(meters).into_iter().fold(options, GeometryWeldOptions::distance));
        }
        recipe = self.crease_angle.map(Angle::from_value).into_iter().fold(recipe, Recipe::crease);
        recipe = self.crease_cell.map(meters).into_iter().fold(recipe, Recipe::crease_cell);
        if let Some(name) = &self.normals {
            use Normals::{Creased, Flat, Seamless, Smooth};
            let kinds = [("seamless", Seamless), ("smooth", Smooth), ("flat", Flat), ("creased", Creased)];
            recipe = recipe.normals(choice("normals", name, &kinds)?);
        }
        recipe = self.weight.as_deref().map(normal_weight).transpose()?.into_iter().fold(recipe, Recipe::normal_weight);
        recipe = self.simplify.into_iter().fold(recipe, Recipe::simplify);
        Ok(self.simplify_error.map(meters).into_iter().fold(recipe, Recipe::simplify_error))
    }
}
