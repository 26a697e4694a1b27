//! Writing OBJ.

use std::collections::{HashMap, HashSet};
use std::io::Write;

use glam::{Affine2, Vec2};

use super::write_mtl::{baked_coordinates, write_library};
use crate::Result;
use crate::buffer::Attribute;
use crate::geometry::{COLOR, Geometry, NORMAL, POSITION, UV};
use crate::io::output::Output;
use crate::io::text::{one_line, push_floats, push_integer};
use crate::model::Model;
use crate::model::arrays::Budget;
use crate::model::flatten::{STREAMED, warn_of_all_but};
use crate::model::material::{SurfaceMaterial, rounded_srgb};
use crate::model::part::{MaterialRun, corners_per_element, runs};
use crate::warning::Warnings;

pub(in crate::io) fn write(model: &Model, output: &mut Output<'_>, warnings: &mut Warnings) -> Result<()> {
    // OBJ cannot unset a material, so parts without one use a plain one, which comes last.
    let plain = SurfaceMaterial::plain("default");
    let surfaces: Vec<_> = model.surfaces.iter().chain([&plain]).collect();
    let names = distinct_names(&surfaces);
    model.start_flattening("OBJ", warnings)?;
    model.check_readable()?;
    let placed: Vec<_> = model.placements().collect();
    let used = placed.iter().flat_map(|at| runs(&at.part.geometry).into_iter().map(|run| at.part.surface_of(&run)));
    let uses_plain = used.skip_while(Option::is_none).any(|surface| surface.is_none());
    let count = model.surfaces.len() + usize::from(uses_plain);
    let Output { bytes: output, side_files } = output;
    let beside = side_files.as_mut().filter(|_| count > 0);
    let library =
        beside.map(|beside| write_library(model, &surfaces[..count], &names, beside, warnings)).transpose()?;
    writeln!(output, "# meshlane")?;
    match &library {
        _ if model.surfaces.is_empty() => {}
        Some(library) => writeln!(output, "mtllib {library}")?,
        None => warnings.dropped("the materials' colours and textures", "an OBJ file without its MTL"),
    }
    // After ours, so that the real materials take the place of the plain ones once the file is back.
    for (folder, name) in &model.missing_libraries {
        if side_files.as_ref().is_some_and(|beside| beside.folder() == *folder) && library.as_ref() != Some(name) {
            writeln!(output, "mtllib {}", one_line(name))?;
        }
    }

    let mut written = [0; 3];
    let mut current = None;
    let mut budget = Budget::new(0, 0).times(STREAMED);
    for (number, placement) in placed.iter().enumerate() {
        let (part, geometry) = (placement.part, placement.in_world()?);
        match one_line(placement.name()) {
            name if !name.is_empty() => writeln!(output, "o {name}")?,
            _ if placed.len() > 1 => writeln!(output, "o object_{number}")?,
            _ => {}
        }
        let runs = runs(&geometry);
        let coordinates = |run: &MaterialRun| {
            let (set, matrix) = baked_coordinates(part.surface_of(run).map_or(&plain, |surface| surfaces[surface]));
            (if set == 0 { UV.to_owned() } else { format!("{UV}{set}") }, matrix)
        };
        let mut lists = Lists { geometry: &geometry, written: &mut written, output };
        let position = lists.positions(warnings)?;
        let (mut uv_lists, mut kept) = (HashMap::new(), [POSITION, NORMAL, COLOR].map(String::from).to_vec());
        let mut firsts = Vec::new();
        for (name, matrix) in
            runs.iter().map(coordinates).chain(runs.is_empty().then(|| (UV.into(), Affine2::IDENTITY)))
        {
            let key = (name.clone(), matrix.to_cols_array().map(f32::to_bits));
            if !uv_lists.contains_key(&key) {
                // Each is a copy of all the part's coordinates.
                budget.spend(geometry.vertex_count() * usize::from(!uv_lists.is_empty()), 8)?;
                uv_lists.insert(key.clone(), lists.uvs(&name, matrix)?);
                kept.push(name);
            }
            firsts.push(uv_lists[&key]);
        }
        let normal = lists.normals()?;
        warn_of_all_but(&geometry, &kept.iter().map(String::as_str).collect::<Vec<_>>(), "OBJ", warnings);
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

fn distinct_names(surfaces: &[&SurfaceMaterial]) -> Vec<String> {
    let mut taken = HashSet::new();
    let names = surfaces.iter().enumerate().map(|(number, surface)| {
        let mut name = one_line(&surface.material.name);
        if name.is_empty() {
            name = format!("material_{number}");
        }
        while !taken.insert(name.clone()) {
            name = format!("{name}_{number}");
        }
        name
    });
    names.collect()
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

    fn positions(&mut self, warnings: &mut Warnings) -> Result<Option<usize>> {
        let colors = self.per_vertex(COLOR).map(Attribute::view);
        let colors = colors.as_ref().map(|colors| colors.stream());
        if colors.is_some_and(|colors| colors.components() > 3) {
            warnings.dropped("the alpha of vertex colours", "OBJ");
        }
        self.list(POSITION, 0, |line, position, item| {
            push_floats(line, &position);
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
        let (items, mut line) = (view.stream(), Vec::new());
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
    let (index, mut line) = (geometry.index().map(|index| index.as_slice()), Vec::new());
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
