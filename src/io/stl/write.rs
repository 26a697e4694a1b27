//! Writing STL.

use std::io::Write;
use std::ops::Range;

use glam::{DVec3, Vec3};

use super::{FACET_BYTES, HEADER_BYTES};
use crate::Result;
use crate::error::error;
use crate::geometry::{Geometry, POSITION, Primitive};
use crate::io::output::Output;
use crate::io::text::{one_line, push_position};
use crate::model::flatten::{Placement, warn_of_all_but, warn_of_rounding};
use crate::model::part::try_runs;
use crate::model::{FileFormat, Model};
use crate::warning::Warnings;

/// The placements that have triangles.
fn solids<'a>(model: &'a Model, warnings: &mut Warnings) -> Result<Vec<Placement<'a>>> {
    let mut placed = model.start_flattening("STL", warnings)?;
    if !model.surfaces.is_empty() {
        warnings.dropped("materials", "STL");
    }
    let has_triangles = |placement: &Placement<'_>| {
        let geometry = &placement.part.geometry;
        let has_triangles = matches!(geometry.primitive(), Primitive::Triangles | Primitive::TriangleStrip);
        if has_triangles {
            warn_of_all_but(geometry, &[POSITION], "STL", warnings);
        } else {
            warnings.dropped("lines and points", "STL");
        }
        has_triangles
    };
    placed.retain(has_triangles);
    Ok(placed)
}

/// Visits the normal and the corners of each triangle in `slots`.
fn for_each_facet(
    geometry: &Geometry,
    slots: Range<usize>,
    mut visit: impl FnMut([[f32; 3]; 4]) -> std::io::Result<()>,
) -> Result<()> {
    let view = geometry.required(POSITION)?.view();
    let index = geometry.index().map(|index| index.as_slice());
    let positions = view.stream();
    for first in slots.step_by(3) {
        let corner = |slot: usize| positions.vec3(index.map_or(slot, |index| index.at(slot) as usize));
        let [a, b, c] = [first, first + 1, first + 2].map(corner);
        let normal = (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3()).normalize_or_zero();
        visit([normal.as_vec3() + Vec3::ZERO, a, b, c].map(Vec3::into))?;
    }
    Ok(())
}

pub(in crate::io) fn write_binary(model: &Model, output: &mut Output<'_>, warnings: &mut Warnings) -> Result<()> {
    let solids = solids(model, warnings)?;
    if model.is_far(&solids) {
        warn_of_rounding("binary STL", warnings);
    }
    if solids.len() > 1 || solids.iter().any(|solid| solid.part.geometry.groups().len() > 1) {
        warnings.dropped("the division into objects and groups", "binary STL");
    }
    let count: u64 = solids.iter().map(|solid| solid.part.geometry.triangle_count() as u64).sum();
    let count = u32::try_from(count).map_err(|_| error!(Limit, "{count} triangles are more than STL can count"))?;
    let mut header = [0; HEADER_BYTES];
    let is_rewrite = output.is_in_place() && model.format == Some(FileFormat::Stl);
    let title = if is_rewrite { &model.origin.comments[..] } else { b"meshlane" };
    header[..title.len()].copy_from_slice(title);
    let output = &mut *output.bytes;
    header[HEADER_BYTES - 4..].copy_from_slice(&count.to_le_bytes());
    output.write_all(&header)?;
    for solid in solids {
        let geometry = solid.in_world(DVec3::ZERO)?;
        for_each_facet(&geometry, 0..geometry.triangle_count() * 3, |vectors| {
            let mut facet = [0; FACET_BYTES];
            let words = facet.as_chunks_mut::<4>().0.iter_mut();
            words.zip(vectors.as_flattened()).for_each(|(word, value)| *word = value.to_le_bytes());
            output.write_all(&facet)
        })?;
    }
    Ok(())
}

pub(in crate::io) fn write_text(model: &Model, output: &mut dyn Write, warnings: &mut Warnings) -> Result<()> {
    const LEADS: [&str; 4] = [" facet normal", "\n  outer loop\n   vertex", "\n   vertex", "\n   vertex"];
    let mut text = Vec::new();
    let mut is_empty = true;
    let solids = solids(model, warnings)?;
    let is_far = model.is_far(&solids);
    for solid in solids {
        let shift = solid.shift(is_far);
        let geometry = solid.in_world(shift)?;
        for run in try_runs(&geometry)? {
            let group = run.group.map(|group| solid.part.group_name(group.0)).filter(|name| !name.is_empty());
            let name = one_line(group.unwrap_or(solid.name()));
            writeln!(output, "solid {name}")?;
            for_each_facet(&geometry, run.slots, |vectors| {
                text.clear();
                for ((lead, vector), shift) in LEADS.iter().zip(vectors).zip([DVec3::ZERO, shift, shift, shift]) {
                    text.extend_from_slice(lead.as_bytes());
                    push_position(&mut text, shift, vector);
                }
                text.extend_from_slice(b"\n  endloop\n endfacet\n");
                output.write_all(&text)
            })?;
            writeln!(output, "endsolid {name}")?;
            is_empty = false;
        }
    }
    if is_empty {
        output.write_all(b"solid\nendsolid\n")?;
    }
    Ok(())
}
