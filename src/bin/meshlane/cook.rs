//! `meshlane cook`.

use std::path::Path;

use meshlane::io::{CookOptions, FileFormat, Model};
use meshlane::units::Angle;
use meshlane::{Context, Result};

use crate::process::{Files, Log, Work};
use crate::{report, values};

/// Make models ready for the GPU: indexed, with normals and tangents, in cache order
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Make normals even where the file has them: faces that turn by this much keep a sharp edge [default: the file's
    /// own normals, or else 60deg]
    #[arg(long, value_name = "ANGLE", allow_hyphen_values = true, value_parser = values::angle)]
    crease: Option<Angle>,
    /// Write no tangents [default: MikkTSpace, wherever there are texture coordinates]
    #[arg(long)]
    no_tangents: bool,
    /// Replace each mesh with one of at most this share of its triangles, such as 0.25
    #[arg(long, value_name = "RATIO", allow_hyphen_values = true, value_parser = ratio)]
    simplify: Option<f32>,
    /// Keep each mesh, and add levels of detail with these shares of its triangles (glTF's MSFT_lod)
    #[arg(long, value_name = "RATIO,...", allow_hyphen_values = true, value_delimiter = ',', value_parser = ratio)]
    lods: Vec<f32>,
    /// Store vertices as small integers (glTF's KHR_mesh_quantization)
    #[arg(long)]
    quantize: bool,
    /// Compress the data (glTF's EXT_meshopt_compression)
    #[arg(long)]
    compress: bool,
}

fn ratio(text: &str) -> Result<f32, String> {
    let ratio = values::number(text).ok().map(|ratio| ratio as f32).filter(|&ratio| ratio > 0.0 && ratio <= 1.0);
    ratio.ok_or_else(|| format!("{text:?} is not a share above 0 and at most 1, such as 0.25"))
}

fn is_gltf(format: FileFormat) -> bool {
    matches!(format, FileFormat::Gltf | FileFormat::Glb)
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    if arguments.crease.is_some_and(|angle| !(0.0..f32::INFINITY).contains(&angle.value())) {
        report::bad_usage("--crease must be finite and not negative");
    }
    let asked = [
        ("--lods", !arguments.lods.is_empty()),
        ("--quantize", arguments.quantize),
        ("--compress", arguments.compress),
    ];
    if let Some((option, _)) = asked.into_iter().find(|option| option.1) {
        let format = arguments.files.format_or(FileFormat::Glb);
        if !is_gltf(format) {
            report::bad_usage(&format!("{option} needs .glb or .gltf, but the output is .{}", format.extension()));
        }
    }
    arguments.files.run(&arguments)
}

impl Work for Arguments {
    const COMPARES: bool = true;

    fn apply(&self, model: &mut Model, output: &Path, context: &mut Context, log: &mut Log) -> Result<()> {
        log.warnings.extend(model.warnings().iter().map(ToString::to_string));
        // Tangents would only split vertices in a format that then drops them.
        let format = FileFormat::from_path(output)?;
        let tangents = !self.no_tangents && (is_gltf(format) || format == FileFormat::Json);
        let options =
            CookOptions::default().tangents(tangents).lods(&self.lods).quantize(self.quantize).compress(self.compress);
        let options = self.crease.into_iter().fold(options, CookOptions::crease);
        let options = self.simplify.into_iter().fold(options, CookOptions::simplify);
        log.timed("cook", |warnings| {
            model.cook(context, &options).map(|more| warnings.extend(more.iter().map(ToString::to_string)))
        })
    }
}
