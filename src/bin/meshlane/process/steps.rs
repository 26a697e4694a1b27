//! What `process` does to a model.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use meshlane::geometry::{Geometry, NORMAL, TANGENT, UV, WeldOptions};
use meshlane::io::{Model, Part};
use meshlane::kernel::{CreaseOptions, NormalOptions, NormalWeight, TangentOptions};
use meshlane::units::{Angle, Length, meters};
use meshlane::{Context, Error, ErrorKind, Result};

use super::harm::{collapsed_triangles, seam_vertices};
use super::morph::remake_in_targets;
use crate::{report, values};

#[derive(clap::Args)]
#[command(next_help_heading = "Steps, in the order in which they run")]
pub struct Steps {
    /// Keep only these attributes, as `info` names them; positions always stay
    #[arg(long, value_name = "position,uv,...", value_delimiter = ',')]
    keep: Option<Vec<String>>,
    /// Join vertices whose attributes all round to one point of a grid; 0 joins only equal ones [default: 1e-4]
    #[arg(long, value_name = "TOLERANCE", num_args = 0..=1, require_equals = true, default_missing_value = "1e-4",
          value_parser = values::length_in_meters)]
    weld: Option<f64>,
    /// Weld positions that are this near each other, in place of those on one point of the grid
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = values::length)]
    weld_distance: Option<Length>,
    /// Compute normals [default: smooth]
    #[arg(long, value_name = "KIND", num_args = 0..=1, require_equals = true, default_missing_value = "smooth")]
    normals: Option<Normals>,
    /// How much each face counts in a normal [default: area, or all alike if creased]
    #[arg(long, value_name = "BY")]
    normal_weight: Option<Weight>,
    /// For creased normals: faces that turn by this much keep a sharp edge [default: 60deg]
    #[arg(long, value_name = "ANGLE", allow_hyphen_values = true, value_parser = values::angle)]
    crease: Option<Angle>,
    /// For creased normals: corners meet in cells of this size, or at 0 where they are equal [default: 0]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = values::length)]
    crease_cell: Option<Length>,
    /// Compute tangents from the normals and texture coordinates [default: mikktspace]
    #[arg(long, value_name = "METHOD", num_args = 0..=1, require_equals = true, default_missing_value = "mikktspace")]
    tangents: Option<Tangents>,
    /// Move the middle of the whole scene's box to the origin
    #[arg(long)]
    center: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Normals {
    /// Faces join by index, so a texture seam shows
    Smooth,
    /// Faces join by position
    Seamless,
    /// Each face has its own
    Flat,
    /// Faces join by position, except across sharp edges
    Creased,
}

#[derive(Clone, Copy, ValueEnum)]
enum Weight {
    Area,
    Angle,
}

#[derive(Clone, Copy, ValueEnum)]
enum Tangents {
    Mikktspace,
    Three,
}

/// What there is to tell about one file.
#[derive(Default)]
pub struct Log {
    pub warnings: Vec<String>,
    pub timings: Vec<(&'static str, Duration)>,
}

impl Log {
    pub fn timed<T>(&mut self, step: &'static str, work: impl FnOnce(&mut Vec<String>) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let result = work(&mut self.warnings);
        self.timings.push((step, start.elapsed()));
        result
    }
}

impl Steps {
    /// Refuses values that no file could be processed with, before any is read.
    pub fn checked(mut self) -> Self {
        let sizes = [
            ("--weld", self.weld.map(|tolerance| tolerance as f32)),
            ("--weld-distance", self.weld_distance.map(Length::value)),
            ("--crease", self.crease.map(Angle::value)),
            ("--crease-cell", self.crease_cell.map(Length::value)),
        ];
        for (option, size) in sizes {
            if let Some(size) = size.filter(|size| !(0.0..f32::INFINITY).contains(size)) {
                report::bad_usage(&format!("{option} must be finite and not negative, but it comes to {size}"));
            }
        }
        let has_crease = self.crease.is_some() || self.crease_cell.is_some();
        if has_crease && *self.normals.get_or_insert(Normals::Creased) != Normals::Creased {
            report::bad_usage("--crease and --crease-cell go with --normals=creased");
        }
        if self.normal_weight.is_some() && *self.normals.get_or_insert(Normals::Smooth) == Normals::Flat {
            report::bad_usage("--normal-weight does not go with --normals=flat");
        }
        self
    }

    /// An option whose value is optional takes it after `=`, so one that is typed after a space looks like an input.
    pub fn refuse_values_among(&self, inputs: &[PathBuf]) {
        for word in inputs.iter().filter(|input| !input.exists()).filter_map(|input| input.to_str()) {
            let options = [
                ("--weld", self.weld.is_some() && values::length_in_meters(word).is_ok()),
                ("--normals", self.normals.is_some() && Normals::from_str(word, true).is_ok()),
                ("--tangents", self.tangents.is_some() && Tangents::from_str(word, true).is_ok()),
            ];
            if let Some((option, _)) = options.iter().find(|option| option.1) {
                report::bad_usage(&format!(
                    "{word:?} is not a file; for the value of {option}, use `=`: {option}={word}"
                ));
            }
        }
    }

    /// Centres first a model that is too far out for f32, so that the other steps see all its detail.
    pub fn keep_detail(&self, model: &mut Model) -> Result<()> {
        if self.center && model.has_rounded_positions() { model.center().map(drop) } else { Ok(()) }
    }

    pub fn apply(&self, model: &mut Model, context: &mut Context, log: &mut Log) -> Result<()> {
        if let Some(names) = &self.keep {
            keep(model, names, &mut log.warnings);
        }
        if self.welds() {
            let options = self.weld.into_iter().fold(WeldOptions::default(), WeldOptions::tolerance);
            let options = self.weld_distance.into_iter().fold(options, WeldOptions::distance);
            log.timed("weld", |warnings| weld_all(model, options, context, warnings))?;
        }
        if let Some(kind) = self.normals {
            log.timed("normals", |warnings| self.set_all_normals(model, kind, context, warnings))?;
        }
        if let Some(method) = self.tangents {
            log.timed("tangents", |warnings| set_all_tangents(model, method, context, warnings))?;
        }
        if self.center {
            log.timed("center", |_| model.center())?;
        }
        Ok(())
    }

    fn welds(&self) -> bool {
        self.weld.is_some() || self.weld_distance.is_some()
    }

    fn set_all_normals(
        &self,
        model: &mut Model,
        kind: Normals,
        context: &mut Context,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let vertex_count =
            |model: &Model| model.parts().iter().map(|part| part.geometry().vertex_count()).sum::<usize>();
        let (before, mut seams, mut lost_tangents) = (vertex_count(model), 0, 0);
        for_each_surface(model, "normals", warnings, |part| {
            let (uv, geometry) = (part.normal_map_uv().to_owned(), part.geometry_mut());
            // The old tangents would keep vertices apart, and lean on the new normals.
            let had_tangents = geometry.remove_attribute(TANGENT).is_some();
            self.set_normals(geometry, kind, context)?;
            remake_in_targets(geometry, NORMAL, &[], |morphed| self.set_normals(morphed, kind, context))?;
            if kind == Normals::Smooth {
                seams += seam_vertices(geometry, context)?;
            } else if self.welds() && kind != Normals::Seamless {
                // Each corner now has its own vertex, which would undo the weld that was asked for.
                *geometry = geometry.weld(context, &WeldOptions::default().tolerance(0.0).exact_deformation(true))?;
            }
            if had_tangents && !geometry.has_attribute(&uv) {
                geometry.retain_attributes(|name| name != TANGENT);
                lost_tangents += 1;
            } else if had_tangents && self.tangents.is_none() {
                set_tangents(geometry, &uv, Tangents::Mikktspace, context)?;
            }
            Ok(())
        })?;
        let after = vertex_count(model);
        if kind == Normals::Creased && !self.welds() && after > before {
            warnings.push(format!(
                "creased normals give each corner its own vertex, so {before} vertices became {after}; \
                 add --weld=0 to join the equal ones, or use `meshlane cook`"
            ));
        }
        if seams > 0 {
            warnings.push(format!(
                "{seams} vertices got another normal than one at the same position, which shows as a seam; \
                 --normals=seamless closes those"
            ));
        }
        if lost_tangents > 0 {
            warnings.push(format!("{lost_tangents} of the parts lost their tangents: with no texture coordinates, they cannot follow the new normals"));
        }
        Ok(())
    }

    fn set_normals(&self, geometry: &mut Geometry, kind: Normals, context: &mut Context) -> Result<()> {
        let crease = CreaseOptions::default().cell(self.crease_cell.unwrap_or(meters(0.0)));
        let crease = self.crease.into_iter().fold(crease, CreaseOptions::angle);
        let weight = self.normal_weight.map(|weight| match weight {
            Weight::Area => NormalWeight::Area,
            Weight::Angle => NormalWeight::Angle,
        });
        let crease = weight.into_iter().fold(crease, CreaseOptions::weight);
        let smooth = weight.into_iter().fold(NormalOptions::default(), NormalOptions::weight);
        *geometry = match kind {
            Normals::Smooth => return geometry.compute_vertex_normals_with(context, &smooth),
            Normals::Seamless => return geometry.compute_vertex_normals_with(context, &smooth.join_by_position(true)),
            Normals::Flat => geometry.to_flat_normals(context)?,
            Normals::Creased => geometry.to_creased_normals(context, &crease)?,
        };
        Ok(())
    }
}

fn for_each_part(model: &mut Model, mut change: impl FnMut(&mut Part) -> Result<()>) -> Result<()> {
    model.parts_mut().iter_mut().try_for_each(|part| match change(part) {
        Err(error) if !part.name().is_empty() => Err(error.within(format_args!("{:?}", part.name()))),
        result => result,
    })
}

/// Changes the parts that have triangles.
fn for_each_surface(
    model: &mut Model,
    what: &str,
    warnings: &mut Vec<String>,
    mut change: impl FnMut(&mut Part) -> Result<()>,
) -> Result<()> {
    let is_loose = |part: &Part| part.geometry().triangle_count() == 0;
    if model.parts().iter().any(|part| is_loose(part) && part.geometry().vertex_count() > 0) {
        warnings.push(format!("lines and points get no {what}"));
    }
    for_each_part(model, |part| if is_loose(part) { Ok(()) } else { change(part) })
}

fn keep(model: &mut Model, names: &[String], warnings: &mut Vec<String>) {
    let is_named = |given: &String, name: &str| given.trim().eq_ignore_ascii_case(name);
    for given in names {
        let mut held = model.parts().iter().flat_map(|part| part.geometry().attributes().iter());
        if !held.any(|(name, _)| is_named(given, name)) {
            warnings.push(format!("there is no attribute {given:?} to keep"));
        }
    }
    for part in model.parts_mut() {
        part.geometry_mut().retain_attributes(|name| names.iter().any(|given| is_named(given, name)));
    }
}

fn weld_all(model: &mut Model, options: WeldOptions, context: &mut Context, warnings: &mut Vec<String>) -> Result<()> {
    let mut collapsed = 0;
    for_each_part(model, |part| {
        let welded = part.geometry().weld(context, &options.exact_deformation(true))?;
        collapsed += collapsed_triangles(part.geometry(), &welded);
        part.set_geometry(welded);
        Ok(())
    })?;
    if collapsed > 0 {
        warnings.push(format!(
            "the weld collapsed {collapsed} triangles that are smaller than its tolerance, in their part's own units; \
             --weld=0 joins only equal vertices"
        ));
    }
    Ok(())
}

/// A scene often has parts with no texture, so it is an error only when no part can have tangents.
fn set_all_tangents(
    model: &mut Model,
    method: Tangents,
    context: &mut Context,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let (mut done, mut without_uvs, mut without_normals) = (0, 0, 0);
    for_each_surface(model, "tangents", warnings, |part| {
        let uv = part.normal_map_uv().to_owned();
        if !part.geometry().has_attribute(&uv) {
            without_uvs += 1;
        } else if !part.geometry().has_attribute(NORMAL) {
            without_normals += 1;
        } else {
            done += 1;
            return set_tangents(part.geometry_mut(), &uv, method, context);
        }
        Ok(())
    })?;
    let lacks = [(without_normals, "normals (add --normals)"), (without_uvs, "texture coordinates (uv)")];
    for (count, what) in lacks.into_iter().filter(|lack| lack.0 > 0) {
        if done == 0 {
            return Err(Error::new(ErrorKind::Missing, format!("tangents need {what}, and the model has none")));
        }
        warnings.push(format!("{count} of the parts got no tangents, for lack of {what}"));
    }
    Ok(())
}

/// Texture coordinates are read with v upwards, and then the kernels' own handedness is the one that glTF wants.
fn set_tangents(geometry: &mut Geometry, uv: &str, method: Tangents, context: &mut Context) -> Result<()> {
    set_base_tangents(geometry, uv, method, context)?;
    remake_in_targets(geometry, TANGENT, &[NORMAL, uv], |morphed| set_base_tangents(morphed, uv, method, context))
}

fn set_base_tangents(geometry: &mut Geometry, uv: &str, method: Tangents, context: &mut Context) -> Result<()> {
    let options = TangentOptions::default().never_zero(true);
    geometry.remove_attribute(TANGENT);
    // The kernels read `uv`, so another set takes that name meanwhile.
    swap_attributes(geometry, UV, uv);
    match method {
        Tangents::Mikktspace => geometry.compute_mikktspace_tangents(context, &options)?,
        Tangents::Three => geometry.compute_tangents(context, &options)?,
    }
    swap_attributes(geometry, UV, uv);
    Ok(())
}

fn swap_attributes(geometry: &mut Geometry, one: &str, other: &str) {
    if one != other {
        let taken = [(other, geometry.remove_attribute(one)), (one, geometry.remove_attribute(other))];
        for (name, attribute) in taken {
            attribute.into_iter().for_each(|attribute| geometry.set_attribute(name, attribute));
        }
    }
}
