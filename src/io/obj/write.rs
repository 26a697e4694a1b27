//! Writing OBJ and MTL.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;

use crate::Result;
use crate::buffer::Attribute;
use crate::geometry::{COLOR, Geometry, NORMAL, POSITION, UV};
use crate::io::disk::Staged;
use crate::io::flatten::warn_of_all_but;
use crate::io::material::{Map, Surface, rounded_srgb};
use crate::io::part::{corners_per_element, runs};
use crate::io::read_write::Companions;
use crate::io::text::{one_line, push_floats, push_integer};
use crate::io::{Model, Warnings};
use crate::scene::Wrap;

pub(in crate::io) fn write(
    model: &Model,
    output: &mut dyn Write,
    companions: Option<&mut Companions<'_>>,
    warnings: &mut Warnings,
) -> Result<()> {
    // OBJ cannot take a material off, so parts without one wear a plain one, which comes last.
    let plain = Surface::plain("default");
    let surfaces: Vec<_> = model.surfaces.iter().chain([&plain]).collect();
    let names = distinct_names(&surfaces);
    writeln!(output, "# meshlane")?;
    let library = companions.as_ref().map(|companions| companion_name(companions, "mtl"));
    match &library {
        _ if model.surfaces.is_empty() => {}
        Some(library) => writeln!(output, "mtllib {library}")?,
        None => warnings.dropped("the materials' colours and textures", "an OBJ file without its MTL"),
    }

    let (mut written, mut worn, mut wears_plain) = ([0; 3], None, false);
    let placed: Vec<_> = model.placements().collect();
    model.start_flattening("OBJ", warnings)?;
    for (number, placement) in placed.iter().enumerate() {
        let (part, geometry) = (placement.part, placement.in_world()?);
        warn_of_all_but(&geometry, &[POSITION, NORMAL, UV, COLOR], "OBJ", warnings);
        match one_line(placement.name()) {
            name if !name.is_empty() => writeln!(output, "o {name}")?,
            _ if placed.len() > 1 => writeln!(output, "o object_{number}")?,
            _ => {}
        }
        let firsts = write_vertices(&geometry, &mut written, output, warnings)?;
        let mut group = String::new();
        for run in runs(&geometry) {
            let surface = part.surface_of(&run).or(worn.map(|_| model.surfaces.len()));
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
                (worn, wears_plain) = (Some(surface), wears_plain || surface == model.surfaces.len());
            }
            write_elements(&geometry, run.slots, firsts, output)?;
        }
    }
    if let (Some(companions), false) = (companions, model.surfaces.is_empty()) {
        let count = model.surfaces.len() + usize::from(wears_plain);
        write_library(model, &surfaces[..count], &names, companions, warnings)?;
    }
    Ok(())
}

fn distinct_names(surfaces: &[&Surface]) -> Vec<String> {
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

/// The OBJ file's own name, with another ending.
fn companion_name(companions: &Companions<'_>, ending: &str) -> String {
    let stem = companions.path.file_stem().unwrap_or_default().to_string_lossy();
    // Escaped, not replaced, so that two outputs never share a companion.
    let escape = |character: char| match character {
        _ if character.is_control() || "#%\\:\"\u{2028}\u{2029}".contains(character) => {
            format!("%{:02X}", u32::from(character))
        }
        _ => character.into(),
    };
    format!("{}.{ending}", stem.chars().map(escape).collect::<String>())
}

/// Returns the number of the first position, texture coordinate and normal, for those that it has.
fn write_vertices(
    geometry: &Geometry,
    written: &mut [usize; 3],
    output: &mut dyn Write,
    warnings: &mut Warnings,
) -> Result<[Option<usize>; 3]> {
    let per_vertex = |name| geometry.attribute(name).filter(|attribute| !attribute.is_instanced()).map(Attribute::view);
    let colors = per_vertex(COLOR);
    if colors.as_ref().is_some_and(|colors| colors.stream().components() > 3) {
        warnings.dropped("the alpha of vertex colours", "OBJ");
    }
    let (mut firsts, mut line) = ([None; 3], Vec::new());
    for (list, (name, keyword, components)) in [(POSITION, "v", 3), (UV, "vt", 2), (NORMAL, "vn", 3)].iter().enumerate()
    {
        let Some(view) = per_vertex(name) else { continue };
        let (items, colors) = (view.stream(), colors.as_ref().filter(|_| list == 0).map(|colors| colors.stream()));
        for item in 0..items.len() {
            line.clear();
            line.extend_from_slice(keyword.as_bytes());
            push_floats(&mut line, &items.item::<3>(item)[..*components]);
            if let Some(colors) = colors {
                push_floats(&mut line, &rounded_srgb(colors.item::<3>(item).into()));
            }
            line.push(b'\n');
            output.write_all(&line)?;
        }
        firsts[list] = Some(written[list] + 1);
        written[list] += items.len();
    }
    Ok(firsts)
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

fn write_library(
    model: &Model,
    surfaces: &[&Surface],
    names: &[String],
    companions: &mut Companions<'_>,
    warnings: &mut Warnings,
) -> Result<()> {
    let in_maps = surfaces.iter().flat_map(|surface| surface.maps()).flatten().map(|map| map.picture);
    let in_statements = surfaces.iter().flat_map(|surface| &surface.statements).filter_map(|statement| statement.1);
    let mut files = vec![String::new(); model.pictures.len()];
    for (number, picture) in in_maps.chain(in_statements).collect::<BTreeSet<_>>().into_iter().enumerate() {
        let bytes = model.pictures[picture].bytes()?;
        let extension = image::guess_format(&bytes).map_or("tga", |format| format.extensions_str()[0]);
        files[picture] = companion_name(companions, &format!("{number}.{extension}"));
        let path = companions.path.with_file_name(&files[picture]);
        companions.staged.push(Staged::new(&path, |output| Ok(output.write_all(&bytes)?))?);
    }

    let mut text = Vec::new();
    for (surface, name) in surfaces.iter().zip(names) {
        surface.warn_of_renderer_settings("MTL", warnings);
        let material = &surface.material;
        writeln!(text, "newmtl {name}")?;
        let colors = [material.color, material.specular, material.emissive].map(rounded_srgb);
        let numbers = [&colors[0][..], &colors[1], &colors[2], &[material.shininess], &[material.opacity]];
        for (keyword, values) in ["Kd", "Ks", "Ke", "Ns", "d"].iter().zip(numbers) {
            text.extend_from_slice(keyword.as_bytes());
            push_floats(&mut text, values);
            text.push(b'\n');
        }
        // Our own statement, which other programs pass over. Without it a decal would flicker.
        if let Some(offset) = material.polygon_offset {
            writeln!(text, "polygon_offset {} {}", offset.factor, offset.units)?;
        }
        let strength = material.normal_scale.x;
        let normal = if strength == 1.0 { "norm".into() } else { format!("norm -bm {strength}") };
        for (keyword, map) in ["map_Kd", &normal, "map_Ke"].iter().zip(surface.maps()) {
            if let Some(Map { picture, sampler }) = map {
                let clamp = if sampler.wrap_u == Wrap::Clamp { " -clamp on" } else { "" };
                writeln!(text, "{keyword}{clamp} {}", files[picture])?;
            }
        }
        for (statement, picture) in &surface.statements {
            let statement = one_line(&statement.replace(char::is_control, " "));
            match picture {
                Some(picture) => writeln!(text, "{statement} {}", files[*picture])?,
                None => writeln!(text, "{statement}")?,
            }
        }
        text.push(b'\n');
    }
    let path = companions.path.with_file_name(companion_name(companions, "mtl"));
    companions.staged.push(Staged::new(&path, |output| Ok(output.write_all(&text)?))?);
    Ok(())
}
