//! `meshlane info`.

use std::path::PathBuf;

use meshlane::geometry::Diagnostics;
use meshlane::glam::DVec3;
use meshlane::io::{Model, Summary};
use meshlane::{Context, Result};
use serde_json::{Map, Value, json};

use crate::report;

/// Count and measure a model, and report what is wrong with it
#[derive(clap::Args)]
pub struct Arguments {
    /// The model: .obj, .stl, .ply, .gltf, .glb, .fbx, .json or .xml
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { file, json }: Arguments) -> Result<()> {
    let model = Model::read(&file)?;
    report::warn(model.warnings());
    let measured = model.summary().and_then(|summary| Ok((summary, model.diagnose(&mut Context::new())?)));
    let (summary, defects) = measured.map_err(|error| error.within(file.display()))?;
    report::print(&if json { as_json(&model, &summary, &defects) } else { as_text(&summary, &defects) })
}

fn counts(summary: &Summary) -> [(&'static str, usize); 9] {
    [
        ("vertices", summary.vertices),
        ("triangles", summary.triangles),
        ("lines", summary.lines),
        ("points", summary.points),
        ("groups", summary.groups),
        ("parts", summary.parts),
        ("materials", summary.materials),
        ("textures", summary.textures),
        ("morph targets", summary.morph_targets),
    ]
}

fn defect_counts(defects: &Diagnostics) -> [(&'static str, usize); 7] {
    [
        ("degenerate triangles", defects.degenerate_triangles),
        ("open edges", defects.open_edges),
        ("non-manifold edges", defects.non_manifold_edges),
        ("miswound edges", defects.miswound_edges),
        ("duplicate vertices", defects.duplicate_vertices),
        ("unused vertices", defects.unused_vertices),
        ("non-finite vertices", defects.non_finite_vertices),
    ]
}

/// A coordinate that is an f32 keeps the digits that its file gave it.
fn coordinates(point: DVec3) -> [f64; 3] {
    let shortest = |value: f64| (value as f32).to_string().parse().ok().filter(|_| f64::from(value as f32) == value);
    point.to_array().map(|value| shortest(value).unwrap_or(value) + 0.0)
}

fn as_json(model: &Model, summary: &Summary, defects: &Diagnostics) -> String {
    let member = |(label, count): (&str, usize)| (label.replace([' ', '-'], "_"), Value::from(count));
    let mut object: Value = counts(summary).into_iter().map(member).collect::<Map<_, _>>().into();
    object["attributes"] = json!(summary.attributes);
    object["area"] = summary.area.into();
    object["bounds"] =
        summary.bounds.map(|[min, max]| json!({"min": coordinates(min), "max": coordinates(max)})).into();
    for (key, count) in defect_counts(defects).map(member) {
        object[key] = count;
    }
    object["warnings"] = model.warnings().iter().map(|warning| warning.message()).collect();
    object.to_string()
}

fn as_text(summary: &Summary, defects: &Diagnostics) -> String {
    let row = |label: &str, value: &dyn std::fmt::Display| format!("{label:<22}{value}");
    let held = counts(summary).into_iter().enumerate().filter(|&(place, (_, count))| place < 2 || count > 0);
    let mut rows: Vec<_> = held.map(|(_, (label, count))| row(label, &count)).collect();
    let names: Vec<_> = summary.attributes.iter().map(|name| name.escape_debug().to_string()).collect();
    rows.push(row("attributes", &names.join(", ")));
    rows.push(row("area", &(summary.area as f32)));
    rows.push(row("bounds", &report::bounds(summary)));
    rows.push(String::new());
    rows.extend(defect_counts(defects).map(|(label, count)| match label {
        "non-finite vertices" if count > 0 => row(label, &format_args!("{count} (NaN or infinity)")),
        _ => row(label, &count),
    }));
    rows.join("\n")
}
