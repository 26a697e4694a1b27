//! Reading STL. A facet's normal only restates its winding, and is often zero or wrong, so it is not read.

use std::io::Read;

use glam::{DVec3, Vec3};

use super::{FACET_BYTES, HEADER_BYTES};
use crate::Result;
use crate::buffer::arrays::{push, repeated, reserve};
use crate::buffer::{Attribute, Format};
use crate::error::{ensure, error};
use crate::geometry::{Geometry, MaterialIndex, POSITION};
use crate::io::polygon::Cutter;
use crate::io::text::{Words, decode_text, for_each_line, quoted};
use crate::model::arrays::planar;
use crate::model::data::MAX_PARTS;
use crate::model::far::{Offset, Remainders};
use crate::model::{FileFormat, Model, Part};
use crate::warning::WarningKind;

pub(in crate::io) fn read(mut input: impl Read, len: u64) -> Result<Model> {
    let mut head = Vec::new();
    input.by_ref().take(512).read_to_end(&mut head)?;
    let count =
        head.first_chunk::<HEADER_BYTES>().and_then(|header| header.last_chunk().copied().map(u32::from_le_bytes));
    let needed = count.map(|count| HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(count));
    // Binary headers often start with "solid" too, so the size and the bytes after the header decide.
    let is_text = needed != Some(len) && len > 0 && !decode_text(&head)?.contains('\0');
    let mut model = Model::default();
    let (part, offset) = if is_text {
        model.format = Some(FileFormat::TextStl);
        read_text(head.chain(input), &mut model)?
    } else {
        let (Some(count), Some(needed)) = (count, needed) else {
            return Err(error!(Parse, "the file has {len} bytes, but the header of a binary STL takes {HEADER_BYTES}"));
        };
        // A program that streams its output cannot go back to fill in the count.
        let held = (len - HEADER_BYTES as u64) / FACET_BYTES as u64;
        let rest = (len - HEADER_BYTES as u64) % FACET_BYTES as u64;
        let (count, needed) = if count == 0 && held > 0 && rest == 0 {
            model.warnings.count(
                WarningKind::Repaired,
                held as usize,
                "read facets that the header's count of 0 leaves out",
            );
            (held, len)
        } else {
            (count.into(), needed)
        };
        ensure!(
            needed <= len && (count > 0 || held == 0),
            Parse,
            "the header counts {count} triangles, which take {needed} bytes, but the file has {len}"
        );
        if needed < len {
            model.warnings.add(WarningKind::Ignored, format!("ignored {} bytes after the last triangle", len - needed));
        }
        model.format = Some(FileFormat::Stl);
        model.origin.comments = head[..HEADER_BYTES - 4].to_vec();
        (read_binary(head[HEADER_BYTES..].chain(input), count as usize, &mut model)?, Offset::default())
    };
    model.add_object(&part.name.clone(), vec![part], offset)?;
    Ok(model)
}

fn read_binary(mut input: impl Read, count: usize, model: &mut Model) -> Result<Part> {
    const BATCH: usize = 1024;
    let mut positions = Attribute::zeroed(count.saturating_mul(3), 3, Format::F32)?;
    let [xs, ys, zs] = positions.planes_mut::<f32, 3>()?.map(|plane| plane.as_chunks_mut::<3>().0.chunks_mut(BATCH));
    let mut facets = repeated([0_u8; FACET_BYTES], BATCH)?;
    let mut extra = 0;
    for ((xs, ys), zs) in xs.zip(ys).zip(zs) {
        let facets = &mut facets[..xs.len()];
        input.read_exact(facets.as_flattened_mut())?;
        for (((facet, x), y), z) in facets.iter().zip(xs).zip(ys).zip(zs) {
            let words = facet.as_chunks::<4>().0;
            let axis = |axis: usize| [3, 6, 9].map(|corner| f32::from_le_bytes(words[corner + axis]));
            (*x, *y, *z) = (axis(0), axis(1), axis(2));
            extra |= facet[48] | facet[49];
        }
    }
    if extra != 0 {
        model.source_only.push("the facets' attribute bytes (colours, in some programs)".into());
    }
    let mut geometry = Geometry::new();
    geometry.set_attribute(POSITION, positions);
    Ok(Part::new("", geometry))
}

#[derive(Default)]
struct TextParser {
    positions: Vec<[f32; 3]>,
    remainders: Remainders,
    /// Each solid's name and first vertex.
    solids: Vec<(String, usize)>,
    /// The corners of the facet that is open, rounded and exact.
    corners: Vec<([f32; 3], DVec3)>,
    in_facet: bool,
    closed: bool,
    has_colors: bool,
    cutter: Cutter,
    odd_keywords: usize,
    polygons: usize,
    short_facets: usize,
    stray_lines: usize,
}

impl TextParser {
    fn line(&mut self, mut words: Words<'_>) -> Result<()> {
        while !words.at_end() {
            let word = words.word();
            let mut after = words;
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            // Some programs write "end facet".
            let ended = if is("end") {
                after.word()
            } else {
                word.get(3..).filter(|_| word[..3].eq_ignore_ascii_case(b"end")).unwrap_or_default()
            };
            let ends = |keyword: &str| ended.eq_ignore_ascii_case(keyword.as_bytes());
            if is("end") && !ends("solid") {
                (words, self.odd_keywords) = (after, self.odd_keywords + 1);
            }
            if is("vertex") {
                ensure!(self.in_facet, Parse, "a vertex is outside any facet");
                let start = words;
                let rounded = words.vector()?;
                let exact = self.remainders.matters(rounded).then(|| start.exact_vector()).flatten();
                push(&mut self.corners, (rounded, exact.unwrap_or(Vec3::from(rounded).as_dvec3())))?;
            } else if is("facet") {
                self.close_unended_facet()?;
                (self.in_facet, self.closed) = (true, false);
            } else if is("normal") {
                // It is not used, so a part of it will do.
                for _ in 0..3 {
                    if words.at_end() {
                        self.odd_keywords += 1;
                        break;
                    }
                    words.number()?;
                }
            } else if ends("facet") {
                self.close_facet()?;
            } else if is("solid") {
                self.close_unended_facet()?;
                ensure!(self.solids.len() < MAX_PARTS, Limit, "there are more than {MAX_PARTS} solids");
                self.closed = false;
                return push(&mut self.solids, (words.name(), self.positions.len()));
            } else if ends("solid") {
                self.closed = true;
                return self.close_unended_facet();
            } else if is("color") {
                self.has_colors = true;
                return Ok(());
            } else if is("outerloop") {
                self.odd_keywords += 1;
            } else if !(is("outer") || is("loop") || ends("loop")) {
                // Between facets it is a comment or a trailer. Inside one it could be a vertex.
                ensure!(!self.in_facet && !self.solids.is_empty(), Parse, "{} is no word of STL", quoted(word));
                self.stray_lines += 1;
                return Ok(());
            }
        }
        Ok(())
    }

    fn close_unended_facet(&mut self) -> Result<()> {
        self.odd_keywords += usize::from(self.in_facet);
        self.close_facet()
    }

    fn close_facet(&mut self) -> Result<()> {
        let triangles = match self.corners.len() {
            _ if !std::mem::take(&mut self.in_facet) => return Ok(()),
            0..3 => &[][..],
            3 => &[0, 1, 2],
            _ => self.cutter.cut(self.corners.iter().map(|corner| corner.1))?,
        };
        self.short_facets += usize::from(triangles.is_empty());
        self.polygons += usize::from(triangles.len() > 3);
        for (rounded, exact) in triangles.iter().map(|&corner| self.corners[corner as usize]) {
            self.remainders.add(self.positions.len(), rounded, || Some(exact))?;
            push(&mut self.positions, rounded)?;
        }
        self.corners.clear();
        Ok(())
    }
}

fn read_text(input: impl Read, model: &mut Model) -> Result<(Part, Offset)> {
    let mut parser = TextParser::default();
    for_each_line(input, |line, _| parser.line(Words(line)))?;
    ensure!(!parser.in_facet, Parse, "a facet is cut short, before its \"endfacet\"");
    model.warnings.count(
        WarningKind::Repaired,
        parser.odd_keywords,
        "repaired keywords or normals that are misspelt or missing",
    );
    model.warnings.count(
        WarningKind::Approximated,
        parser.polygons,
        "cut facets with more than three vertices into triangles",
    );
    model.warnings.count(WarningKind::Ignored, parser.short_facets, "skipped facets with fewer than three vertices");
    model.warnings.count(WarningKind::Ignored, parser.stray_lines, "skipped lines between facets that are not STL");
    if parser.polygons > 0 {
        model.origin.lacks("its facets of more than three vertices, which would become triangles");
    }
    if parser.has_colors {
        model.source_only.push("the solids' colours".into());
    }
    let TextParser { positions, remainders, mut solids, closed, .. } = parser;
    ensure!(closed || !positions.is_empty(), Parse, "the file ends before any facet or \"endsolid\"");
    if !closed {
        model.warnings.add(WarningKind::Repaired, "the file has no \"endsolid\" line, so it may have been cut short");
    }
    if solids.first().is_none_or(|first| first.1 > 0) {
        reserve(&mut solids, 1)?;
        solids.insert(0, (String::new(), 0));
    }
    let mut part = Part::new(if let [(name, _)] = &solids[..] { name } else { "" }, Geometry::new());
    part.geometry_mut().reserve_groups(solids.len())?;
    reserve(&mut part.group_names, solids.len())?;
    let ends = solids.iter().skip(1).map(|solid| solid.1).chain([positions.len()]);
    for ((name, start), end) in solids.iter().zip(ends).filter(|((_, start), end)| start < end) {
        let material = MaterialIndex(part.group_names.len() as u32);
        part.geometry_mut().add_group(*start, end - start, material);
        push(&mut part.group_names, name.as_str().into())?;
    }
    let mut positions = planar(positions.into_iter())?;
    let offset = remainders.recentre(&mut positions)?;
    part.geometry_mut().set_attribute(POSITION, positions);
    Ok((part, offset))
}
