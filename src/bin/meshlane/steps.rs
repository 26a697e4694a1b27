//! The options of `process` and `cook` that fill in a recipe.

use std::path::PathBuf;

use clap::ValueEnum;
use meshlane::geometry::GeometryWeldOptions;
use meshlane::io::FileFormat;
use meshlane::kernel::NormalWeight;
use meshlane::recipe::{self, Recipe};
use meshlane::units::{Angle, Length};

use crate::{report, values};

#[derive(clap::Args)]
#[command(next_help_heading = "Steps, in the order in which they run")]
pub struct ProcessSteps {
    /// Keep only these attributes, as `info` names them; positions always stay
    #[arg(long, value_name = "position,uv,...", value_delimiter = ',')]
    keep: Option<Vec<String>>,
    /// Join vertices that differ only by an exporter's rounding; with a tolerance, those whose attributes all round to
    /// one point of that grid, or at 0 only equal ones
    #[arg(long, value_name = "TOLERANCE", num_args = 0..=1, require_equals = true, value_parser = values::length_in_meters)]
    weld: Option<Option<f64>>,
    /// Weld positions that are this near each other
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = values::length)]
    weld_distance: Option<Length>,
    /// Compute normals [default: seamless]
    #[arg(long, value_name = "KIND", num_args = 0..=1, require_equals = true, default_missing_value = "seamless")]
    normals: Option<Normals>,
    /// How much each face counts in a normal [default: area-angle, or area if smooth]
    #[arg(long, value_name = "BY")]
    normal_weight: Option<Weight>,
    /// For creased normals: faces that turn by this much keep a sharp edge [default: 60deg]
    #[arg(long, value_name = "ANGLE", allow_hyphen_values = true, value_parser = values::angle)]
    crease: Option<Angle>,
    /// For creased normals: corners meet in cells of this size [default: where they are equal]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = values::length)]
    crease_cell: Option<Length>,
    /// Compute tangents from the normals and texture coordinates [default: mikktspace]
    #[arg(long, value_name = "METHOD", num_args = 0..=1, require_equals = true, default_missing_value = "mikktspace")]
    tangents: Option<Tangents>,
    /// Move the middle of the whole scene's box to the origin
    #[arg(long)]
    center: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Steps, in the order in which they run")]
pub struct CookSteps {
    /// Remove the attributes that no material reads, such as a light map's layout
    #[arg(long)]
    drop_unused: bool,
    /// Make normals even where the file has them: faces that turn by this much keep a sharp edge [default: the file's
    /// own normals, or else 60deg]
    #[arg(long, value_name = "ANGLE", allow_hyphen_values = true, value_parser = values::angle)]
    crease: Option<Angle>,
    /// Make tangents even where the file has them [default: the file's own, or else mikktspace]
    #[arg(long, value_name = "METHOD", num_args = 0..=1, require_equals = true, default_missing_value = "mikktspace")]
    tangents: Option<Tangents>,
    /// Write no tangents
    #[arg(long, conflicts_with = "tangents")]
    no_tangents: bool,
    /// Join the parts that share a material and never move apart
    #[arg(long)]
    merge: bool,
    /// Leave at most this share of the model's triangles, such as 0.25
    #[arg(long, value_name = "RATIO", allow_hyphen_values = true, value_parser = ratio)]
    simplify: Option<f32>,
    /// Simplify for as long as the surface stays within this distance, such as 2mm
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = values::length)]
    simplify_error: Option<Length>,
    /// Keep each mesh, and add levels of detail with these shares of the triangles (glTF's MSFT_lod)
    #[arg(long, value_name = "RATIO,...", allow_hyphen_values = true, value_delimiter = ',', value_parser = ratio)]
    lods: Vec<f32>,
    /// Store vertices and keyframes as small integers (glTF's KHR_mesh_quantization)
    #[arg(long)]
    quantize: bool,
    /// Compress the data (glTF's EXT_meshopt_compression)
    #[arg(long)]
    compress: bool,
    /// Where glTF has its images [default: embed]
    #[arg(long, value_name = "WHERE")]
    textures: Option<Textures>,
}

/// Declares the words for an enum of the library's, with the same names.
macro_rules! words {
    ($name:ident for $target:ty { $($(#[$meta:meta])* $word:ident,)+ }) => {
        #[derive(Clone, Copy, ValueEnum)]
        enum $name {
            $($(#[$meta])* $word,)+
        }

        impl From<$name> for $target {
            fn from(word: $name) -> Self {
                match word {
                    $($name::$word => Self::$word,)+
                }
            }
        }
    };
}

words!(Normals for recipe::Normals {
    /// Faces join by position
    Seamless,
    /// Faces join by index, so a texture seam shows
    Smooth,
    /// Each face has its own
    Flat,
    /// Faces join by position, except across sharp edges
    Creased,
});

words!(Weight for NormalWeight {
    AreaAngle,
    Area,
    Angle,
    Equal,
});

words!(Tangents for recipe::Tangents {
    #[value(name = "mikktspace")]
    MikkTSpace,
    Three,
});

words!(Textures for recipe::Textures {
    /// Inside the model
    Embed,
    /// In files beside it, which the models of one folder share
    Beside,
    /// Where the input has them
    Keep,
});

fn ratio(text: &str) -> Result<f32, String> {
    let ratio = values::number(text).ok().map(|ratio| ratio as f32).filter(|&ratio| ratio > 0.0 && ratio <= 1.0);
    ratio.ok_or_else(|| format!("{text:?} is not a share above 0 and at most 1, such as 0.25"))
}

fn with<T>(recipe: Recipe, value: Option<impl Into<T>>, step: fn(Recipe, T) -> Recipe) -> Recipe {
    value.map(Into::into).into_iter().fold(recipe, step)
}

/// Refuses values that no file could be prepared with, before any is read.
fn checked(recipe: Recipe) -> Recipe {
    recipe.check().unwrap_or_else(|error| report::bad_usage(&error.to_string()));
    recipe
}

/// An option whose value is optional takes it after `=`, so one that is typed after a space looks like an input.
fn refuse_value_among(inputs: &[PathBuf], option: &str, is_value: impl Fn(&str) -> bool) {
    let mut words = inputs.iter().filter(|input| !input.exists()).filter_map(|input| input.to_str());
    if let Some(word) = words.find(|word| is_value(word)) {
        report::bad_usage(&format!("{word:?} is not a file; for the value of {option}, use `=`: {option}={word}"));
    }
}

impl ProcessSteps {
    pub fn recipe(&self, inputs: &[PathBuf]) -> Recipe {
        refuse_value_among(inputs, "--weld", |word| self.weld.is_some() && values::length_in_meters(word).is_ok());
        refuse_value_among(inputs, "--normals", |word| self.normals.is_some() && Normals::from_str(word, true).is_ok());
        refuse_value_among(inputs, "--tangents", |word| {
            self.tangents.is_some() && Tangents::from_str(word, true).is_ok()
        });
        let mut recipe = self.keep.iter().fold(Recipe::empty(), |recipe, names| recipe.keep(names));
        if self.weld.is_some() || self.weld_distance.is_some() {
            let options =
                self.weld.flatten().into_iter().fold(GeometryWeldOptions::default(), GeometryWeldOptions::tolerance);
            recipe = recipe.weld(self.weld_distance.into_iter().fold(options, GeometryWeldOptions::distance));
        }
        recipe = with(recipe, self.normal_weight, Recipe::normal_weight);
        recipe = with(recipe, self.crease, Recipe::crease);
        recipe = with(recipe, self.crease_cell, Recipe::crease_cell);
        recipe = with(recipe, self.normals, Recipe::normals);
        checked(with::<recipe::Tangents>(recipe, self.tangents, Recipe::tangents).center(self.center))
    }
}

impl CookSteps {
    /// `format` gives that of the outputs, given the one to use where each could keep its own.
    pub fn recipe(&self, inputs: &[PathBuf], format: impl FnOnce(FileFormat) -> FileFormat) -> Recipe {
        refuse_value_among(inputs, "--tangents", |word| {
            self.tangents.is_some() && Tangents::from_str(word, true).is_ok()
        });
        let for_gltf = [
            ("--lods", !self.lods.is_empty()),
            ("--quantize", self.quantize),
            ("--compress", self.compress),
            ("--textures", self.textures.is_some()),
        ];
        if let Some((option, _)) = for_gltf.into_iter().find(|option| option.1) {
            let format = format(FileFormat::Glb);
            if !matches!(format, FileFormat::Gltf | FileFormat::Glb) {
                report::bad_usage(&format!("{option} needs .glb or .gltf, but the output is .{}", format.extension()));
            }
        }
        let mut recipe = Recipe::default().drop_unused(self.drop_unused).tangents(!self.no_tangents).merge(self.merge);
        recipe = with(recipe, self.crease, Recipe::crease);
        recipe = with::<recipe::Tangents>(recipe, self.tangents, Recipe::tangents);
        recipe = with(recipe, self.simplify, Recipe::simplify);
        recipe = with(recipe, self.simplify_error, Recipe::simplify_error);
        recipe = with(recipe, self.textures, Recipe::textures);
        checked(recipe.lods(&self.lods).quantize(self.quantize).compress(self.compress))
    }
}
