//! Writing OBJ.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use glam::{Affine2, DVec3, Vec2};

use super::contents::SIGNATURE;
use super::write_mtl::{baked_coordinates, write_library};
use crate::Result;
use crate::buffer::Attribute;
use crate::buffer::arrays::{collected, push, try_collected};
use crate::geometry::{COLOR, Geometry, NORMAL, POSITION, UV};
use crate::io::output::Output;
use crate::io::text::{Words, one_line, push_floats, push_integer, push_position};
use crate::model::budget::Budget;
use crate::model::flatten::{Placement, STREAMED, warn_of_all_but};
use crate::model::material::{SurfaceMaterial, rounded_srgb};
use crate::model::part::{MaterialRun, as_list, corners_per_element, try_runs};
use crate::model::{FileFormat, Model};
use crate::warning::Warnings;

pub(in crate::io) fn write(model: &Model, output: &mut Output<'_>, warnings: &mut Warnings) -> Result<()> {
    let placed = model.start_flattening("OBJ", warnings)?;
    model.check_readable()?;
    let is_rewrite = is_rewrite(model, output);
    // OBJ cannot unset a material, so parts without one use a plain one, which comes last.
    let plain = SurfaceMaterial::plain("default");
    let surfaces = collected(model.surfaces.iter().chain(needs_plain(&placed)?.then_some(&plain)))?;
    // A file that is written over itself keeps its libraries as they are, with all that we do not understand of them.
    let own = &model.surfaces[..model.origin.library_surfaces.min(model.surfaces.len())];
    let keeps_libraries = is_rewrite && !own.iter().any(|surface| surface.is_edited);
    let kept = if keeps_libraries { own.len() } else { 0 };
    let names = distinct_names(&surfaces, kept)?;
    write_header(model, &surfaces[kept..], &names[kept..], keeps_libraries, output, warnings)?;
    let output = &mut output.bytes;

    let is_own = |name: &str| {
        is_rewrite && !name.contains(char::is_control) && Words(name.as_bytes()).name_before_comment() == name
    };
    let one_line = |name: &str| if is_own(name) { name.to_owned() } else { one_line(name) };
    let is_far = model.is_far(&placed);
    let mut written = [0; 3];
    let mut current = None;
    let mut budget = Budget::new(0, 0).times(STREAMED);
    for (number, placement) in placed.iter().enumerate() {
        let part = placement.part;
        let shift = placement.shift(is_far);
        let geometry = placement.in_world(shift)?;
        match one_line(placement.name()) {
            name if !name.is_empty() => writeln!(output, "o {name}")?,
            _ if placed.len() > 1 => writeln!(output, "o object_{number}")?,
            _ => {}
        }
        let runs = try_runs(&geometry)?;
        let coordinates = |run: &MaterialRun| {
            let (set, matrix) = baked_coordinates(part.surface_of(run).map_or(&plain, |surface| surfaces[surface]));
            (if set == 0 { UV.to_owned() } else { format!("{UV}{set}") }, matrix)
        };
        let mut lists = Lists { geometry: &geometry, written: &mut written, output };
        let position = lists.positions(shift, warnings)?;
        let wanted = runs.iter().map(coordinates).chain(runs.is_empty().then(|| (UV.into(), Affine2::IDENTITY)));
        let (firsts, sets) = write_uv_lists(&mut lists, wanted, &mut budget)?;
        let normal = lists.normals()?;
        let held = Vec::from_iter([POSITION, NORMAL, COLOR].into_iter().chain(sets.iter().map(String::as_str)));
        warn_of_all_but(&geometry, &held, "OBJ", warnings);
        let mut group = String::new();
        for (run, uv) in runs.into_iter().zip(firsts) {
            let surface = part.surface_of(&run).or(current.map(|_| model.surfaces.len()));
            let name = match run.group {
                Some((number, _)) if !part.group_name(number).is_empty() => one_line(part.group_name(number)),
                Some((_, index)) => format!("group_{}", index.0),
                None if group.is_empty() => String::new(),
                None => "default".into(),
            };
            if name != group {
                writeln!(output, "g {name}")?;
                group = name;
            }
            if let Some(surface) = surface {
                writeln!(output, "usemtl {}", names[surface])?;
                current = Some(surface);
            }
            write_elements(&geometry, run.slots, [position, uv, normal], output)?;
        }
    }
    Ok(())
}

fn is_rewrite(model: &Model, output: &Output<'_>) -> bool {
    output.is_in_place() && model.format == Some(FileFormat::Obj)
}

/// The comments and the names of the libraries. It writes a new library of `surfaces`.
fn write_header(
    model: &Model,
    surfaces: &[&SurfaceMaterial],
    names: &[String],
    keeps_libraries: bool,
    output: &mut Output<'_>,
    warnings: &mut Warnings,
) -> Result<()> {
    let is_rewrite = is_rewrite(model, output);
    let Output { bytes: output, side_files } = output;
    output.write_all(SIGNATURE)?;
    writeln!(output)?;
    let library = match side_files {
        _ if surfaces.is_empty() => None,
        Some(beside) => Some(write_library(model, surfaces, names, beside, warnings)?),
        None => {
            warnings.dropped("the materials' colours and textures", "an OBJ file without its MTL");
            None
        }
    };
    library.iter().try_for_each(|name| writeln!(output, "mtllib {name}"))?;
    if is_rewrite {
        output.write_all(&model.origin.comments)?;
    }
    if keeps_libraries {
        model.origin.libraries.iter().try_for_each(|line| writeln!(output, "mtllib {line}"))?;
    } else if let Some(beside) = side_files {
        // After ours, so that the real materials take the place of the plain ones once the file is back.
        let missing = model
            .missing_libraries
            .iter()
            .filter(|(folder, name)| beside.folder() == *folder && library.as_ref() != Some(name));
        missing.into_iter().try_for_each(|(_, name)| writeln!(output, "mtllib {}", one_line(name)))?;
    }
    Ok(())
}

/// Writes each distinct set of coordinates under each matrix. It returns where each run's list starts, and the sets' names.
fn write_uv_lists(
    lists: &mut Lists<'_>,
    wanted: impl Iterator<Item = (String, Affine2)>,
    budget: &mut Budget,
) -> Result<(Vec<Option<usize>>, Vec<String>)> {
    let mut written = HashMap::new();
    let mut sets = Vec::new();
    let mut firsts = Vec::new();
    for (name, matrix) in wanted {
        let key = (name.clone(), matrix.to_cols_array().map(f32::to_bits));
        if !written.contains_key(&key) {
            // Each is a copy of all the part's coordinates.
            budget.spend(lists.geometry.vertex_count() * usize::from(!written.is_empty()), 8)?;
            written.try_reserve(1)?;
            written.insert(key.clone(), lists.uvs(&name, matrix)?);
            if !sets.contains(&name) {
                sets.push(name);
            }
        }
        push(&mut firsts, written[&key])?;
    }
    Ok((firsts, sets))
}

/// Whether something without a material comes after something with one.
fn needs_plain(placed: &[Placement<'_>]) -> Result<bool> {
    let mut has_material = false;
    for Placement { part, .. } in placed {
        for run in try_runs(&*as_list(&part.geometry)?)? {
            if has_material && part.surface_of(&run).is_none() {
                return Ok(true);
            }
            has_material = part.surface_of(&run).is_some();
        }
    }
    Ok(false)
}

/// The first `kept` have their names in libraries that stay.
fn distinct_names(surfaces: &[&SurfaceMaterial], kept: usize) -> Result<Vec<String>> {
    let mut taken = HashSet::new();
    taken.try_reserve(surfaces.len())?;
    try_collected(surfaces.iter().enumerate().map(|(number, surface)| {
        let mut name = if number < kept { surface.material.name.clone() } else { one_line(&surface.material.name) };
        if name.is_empty() && number >= kept {
            name = format!("material_{number}");
        }
        while !taken.insert(name.clone()) && number >= kept {
            name = format!("{name}_{number}");
        }
        Ok(name)
    }))
}

/// Writes a geometry's lists. Each method returns the number of the first item, if the geometry has that attribute.
struct Lists<'a> {
    geometry: &'a Geometry,
    /// How many positions, texture coordinates and normals the file has so far.
    written: &'a mut [usize; 3],
    output: &'a mut dyn Write,
}

impl<'a> Lists<'a> {
    fn per_vertex(&self, name: &str) -> Option<&'a Attribute> {
        self.geometry.attribute(name).filter(|attribute| !attribute.is_instanced())
    }

    fn positions(&mut self, shift: DVec3, warnings: &mut Warnings) -> Result<Option<usize>> {
        let colors = self.per_vertex(COLOR).map(Attribute::view);
        let colors = colors.as_ref().map(|colors| colors.stream());
        if colors.is_some_and(|colors| colors.components() > 3) {
            warnings.dropped("the alpha of vertex colours", "OBJ");
        }
        self.list(POSITION, 0, |line, position, item| {
            push_position(line, shift, position);
            if let Some(colors) = colors {
                push_floats(line, &rounded_srgb(colors.item::<3>(item).into()));
            }
        })
    }

    fn uvs(&mut self, name: &str, matrix: Affine2) -> Result<Option<usize>> {
        self.list(name, 1, |line, [u, v, _], _| match matrix == Affine2::IDENTITY {
            true => push_floats(line, &[u, v]),
            false => push_floats(line, &matrix.transform_point2(Vec2::new(u, v)).to_array()),
        })
    }

    fn normals(&mut self) -> Result<Option<usize>> {
        self.list(NORMAL, 2, |line, normal, _| push_floats(line, &normal))
    }

    fn list(&mut self, name: &str, list: usize, push: impl Fn(&mut Vec<u8>, [f32; 3], usize)) -> Result<Option<usize>> {
        let Some(view) = self.per_vertex(name).map(Attribute::view) else { return Ok(None) };
        let items = view.stream();
        let mut line = Vec::new();
        for item in 0..items.len() {
            line.clear();
            line.extend_from_slice(["v", "vt", "vn"][list].as_bytes());
            push(&mut line, items.item(item), item);
            line.push(b'\n');
            self.output.write_all(&line)?;
        }
        self.written[list] += items.len();
        Ok(Some(self.written[list] - items.len() + 1))
    }
}

fn write_elements(
    geometry: &Geometry,
    slots: std::ops::Range<usize>,
    firsts: [Option<usize>; 3],
    output: &mut dyn Write,
) -> Result<()> {
    let size = corners_per_element(geometry);
    let lists = &firsts[..1 + firsts.iter().rposition(Option::is_some).unwrap_or(0)];
    let index = geometry.index().map(|index| index.as_slice());
    let mut line = Vec::new();
    for first_slot in slots.step_by(size) {
        line.clear();
        line.push(b"plf"[size - 1]);
        for slot in first_slot..first_slot + size {
            let vertex = index.map_or(slot, |index| index.at(slot) as usize);
            for (list, first) in lists.iter().enumerate() {
                line.push(if list == 0 { b' ' } else { b'/' });
                first.iter().for_each(|first| push_integer(&mut line, first + vertex));
            }
        }
        line.push(b'\n');
        output.write_all(&line)?;
    }
    Ok(())
}
