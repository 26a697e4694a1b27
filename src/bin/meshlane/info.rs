//! `meshlane info`.

use std::collections::HashSet;
use std::path::PathBuf;

use meshlane::geometry::Diagnostics;
use meshlane::glam::DVec3;
use meshlane::io::{Model, Summary};
use meshlane::{Context, Error, ErrorKind, Result};
use serde_json::{Map, Value, json};

use crate::reading::Reading;
use crate::report;

/// Count and measure a model, and report what is wrong with it
#[derive(clap::Args)]
pub struct Arguments {
    /// The model: .obj, .stl, .ply, .gltf, .glb, .fbx, .json or .xml
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Fail on a warning, or on a defect other than open and non-manifold edges and spare vertices
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    reading: Reading,
}

/// What sound assets have: a sheet has open edges, and a seam repeats its vertices.
const HARMLESS: [&str; 4] = ["open edges", "non-manifold edges", "duplicate vertices", "unused vertices"];

pub fn run(Arguments { file, json, strict, reading }: Arguments) -> Result<()> {
    let model = reading.read(&file)?;
    report::warn(model.warnings());
    let measured = model.summary().and_then(|summary| Ok((summary, model.diagnose(&mut Context::new())?)));
    let (summary, defects) = measured.map_err(|error| error.within(file.display()))?;
    report::print(&if json { as_json(&model, &summary, &defects) } else { as_text(&model, &summary, &defects) })?;
    let faults = defect_counts(&summary, &defects).into_iter().filter(|(label, _)| !HARMLESS.contains(label));
    let faults = faults.chain([("warnings", model.warnings().len())]).filter(|&(_, count)| count > 0);
    let faults = faults.map(|(label, count)| format!("{label}: {count}")).collect::<Vec<_>>().join(", ");
    if strict && !faults.is_empty() {
        return Err(Error::new(ErrorKind::Degenerate, format!("it fails --strict; {faults}")).within(file.display()));
    }
    Ok(())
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

fn defect_counts(summary: &Summary, defects: &Diagnostics) -> [(&'static str, usize); 9] {
    [
        ("degenerate triangles", defects.degenerate_triangles),
        ("open edges", defects.open_edges),
        ("non-manifold edges", defects.non_manifold_edges),
        ("miswound edges", defects.miswound_edges),
        ("duplicate vertices", defects.duplicate_vertices),
        ("unused vertices", defects.unused_vertices),
        ("non-finite vertices", defects.non_finite_vertices),
        ("unweighted vertices", summary.unweighted_vertices),
        ("inside-out shells", defects.inside_out_shells),
    ]
}

/// A joint that several skeletons have is listed once.
fn names<'a>(model: &'a Model, summary: &'a Summary) -> [(&'static str, Vec<&'a str>); 3] {
    let mut seen = HashSet::new();
    let joints = model.skeletons().iter().flat_map(|skeleton| skeleton.joints()).map(|joint| joint.name.as_str());
    [
        ("clips", model.clips().iter().map(|clip| clip.name()).collect()),
        ("joints", joints.filter(|name| name.is_empty() || seen.insert(*name)).collect()),
        ("morph target names", summary.morph_target_names.iter().map(String::as_str).collect()),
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
    for (key, count) in defect_counts(summary, defects).map(member) {
        object[key] = count;
    }
    for (label, names) in names(model, summary) {
        object[label.replace(' ', "_")] = json!(names);
    }
    object["dependencies"] = model.dependencies().iter().map(|file| file.to_string_lossy()).collect();
    object["warnings"] = model.warnings().iter().map(|warning| warning.message()).collect();
    object.to_string()
}

fn as_text(model: &Model, summary: &Summary, defects: &Diagnostics) -> String {
    let row = |label: &str, value: &dyn std::fmt::Display| format!("{label:<22}{value}");
    let held = counts(summary).into_iter().enumerate().filter(|&(place, (_, count))| place < 2 || count > 0);
    let mut rows: Vec<_> = held.map(|(_, (label, count))| row(label, &count)).collect();
    let attributes = ("attributes", summary.attributes.iter().map(String::as_str).collect());
    for (label, names) in names(model, summary).into_iter().filter(|list| !list.1.is_empty()).chain([attributes]) {
        let names: Vec<_> = names.into_iter().map(|name| if name.is_empty() { "(unnamed)" } else { name }).collect();
        rows.push(row(label, &report::name(names.join(", "))));
    }
    rows.push(row("area", &(summary.area as f32)));
    rows.push(row("bounds", &report::bounds(summary)));
    rows.push(String::new());
    rows.extend(defect_counts(summary, defects).map(|(label, count)| match label {
        "non-finite vertices" if count > 0 => row(label, &format_args!("{count} (NaN or infinity)")),
        _ => row(label, &count),
    }));
    rows.join("\n")
}
