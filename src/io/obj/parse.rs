//! From the lines of an OBJ file to its lists of numbers.

use std::io::Read;
use std::sync::Arc;

use super::contents::{Contents, Corner, GroupStart, NONE, Object, SIGNATURE};
use crate::Result;
use crate::buffer::arrays::{push, reserve};
use crate::error::{ensure, error};
use crate::io::polygon::Cutter;
use crate::io::text::{MAX_LINE_BYTES, Words, at_line, for_each_line, quoted};
use crate::model::data::MAX_PARTS;
use crate::warning::WarningKind;

#[derive(Default)]
struct Parser {
    contents: Contents,
    object: Object,
    group: Arc<str>,
    material: Arc<str>,
    smoothing: u32,
    first_smoothing: Option<u32>,
    /// Whether each kind of element has been added to since the group or the material changed.
    in_run: [bool; 3],
    runs: usize,
    /// For each list, the greatest number that ran ahead of it, and on which line.
    ahead: [(usize, usize); 3],
    line: usize,
    face: Vec<Corner>,
    cutter: Cutter,
    first_unknown: Option<(String, usize)>,
    repairs: Repairs,
}

/// How many of each kind of odd line there were.
#[derive(Default)]
struct Repairs {
    short_elements: usize,
    zeros: usize,
    short_vectors: usize,
    extra_numbers: usize,
    alphas: usize,
    /// Third texture coordinates and weights of vertices, which no other format has.
    further_numbers: usize,
    polygons: usize,
    /// Corners that name a texture coordinate or a normal counted back from the end of an empty list.
    absent: usize,
}

const LISTS: [&str; 3] = ["position", "texture coordinate", "normal"];

pub(super) fn parse(input: impl Read) -> Result<Contents> {
    let mut parser = Parser::default();
    let mut joined = Vec::new();
    for_each_line(input, |line, number| {
        parser.line = number;
        let continued = line.trim_ascii_end().strip_suffix(b"\\").filter(|_| !joined.is_empty() || is_numeric(line));
        if continued.is_none() && joined.is_empty() {
            return parser.statement(Words(line));
        }
        reserve(&mut joined, line.len() + 1)?;
        joined.extend_from_slice(continued.unwrap_or(line));
        joined.push(b' ');
        ensure!(joined.len() <= MAX_LINE_BYTES, Limit, "continued lines pass the limit of {MAX_LINE_BYTES} bytes");
        if continued.is_some() { Ok(()) } else { parser.statement(Words(&std::mem::take(&mut joined))) }
    })?;
    ensure!(joined.is_empty(), Parse, "line {}: the file ends after a backslash", parser.line);
    parser.finish()
}

/// Only numbers are continued: a name or a comment can end with a backslash of its own.
fn is_numeric(line: &[u8]) -> bool {
    let keyword = Words(line).word().to_ascii_lowercase();
    matches!(&keyword[..], b"v" | b"vt" | b"vn" | b"f" | b"l" | b"p") && !line.contains(&b'#')
}

impl Parser {
    fn statement(&mut self, mut words: Words<'_>) -> Result<()> {
        if words.at_end() {
            return if matches!(words.0, b"" | SIGNATURE) { Ok(()) } else { self.contents.origin.add_comment(words.0) };
        }
        let keyword = words.word();
        self.dispatch(keyword, words)
    }

    #[inline]
    fn dispatch(&mut self, keyword: &[u8], words: Words<'_>) -> Result<()> {
        match keyword {
            b"v" => self.position(words),
            b"vt" => self.padded(words, 1).and_then(|uv| push(&mut self.contents.uvs, uv)),
            b"vn" => self.padded(words, 3).and_then(|normal| push(&mut self.contents.normals, normal)),
            b"f" => self.element(words, 3),
            b"l" => self.element(words, 2),
            b"p" => self.element(words, 1),
            _ => self.rare_statement(keyword, words),
        }
    }

    #[inline(never)]
    fn rare_statement(&mut self, keyword: &[u8], mut words: Words<'_>) -> Result<()> {
        // Files that were joined end to end have a byte order mark in the middle.
        let plain = keyword.strip_prefix("\u{feff}".as_bytes()).unwrap_or(keyword).to_ascii_lowercase();
        if matches!(&plain[..], b"usemtl" | b"mtllib") && str::from_utf8(words.0).is_err() {
            self.contents.origin.lacks("the encoding of its materials' names");
        }
        match &plain[..] {
            [] | [b'#', ..] => {}
            _ if plain != keyword => return self.dispatch(&plain, words),
            b"o" => self.start_object(words.name_before_comment())?,
            b"g" | b"usemtl" => {
                let name = if keyword == b"g" { words.name_before_comment() } else { words.required_name() };
                let current = if keyword == b"g" { &mut self.group } else { &mut self.material };
                if **current != name {
                    (*current, self.in_run) = (name.into(), [false; 3]);
                }
            }
            b"s" => {
                let word = String::from_utf8_lossy(words.word()).to_ascii_lowercase();
                self.smoothing = word.parse().unwrap_or(u32::from(!["", "off"].contains(&&*word)));
                if self.smoothing != 0 && *self.first_smoothing.get_or_insert(self.smoothing) != self.smoothing {
                    self.contents.origin.lacks("its smoothing groups");
                }
            }
            b"mtllib" => push(&mut self.contents.origin.libraries, words.required_name())?,
            [b'v' | b'f', rest @ ..] if rest.iter().any(|byte| !byte.is_ascii_alphabetic()) => {
                // Skipping a vertex would shift every number after it.
                return Err(error!(Parse, "{} is no statement; is a space missing?", quoted(keyword)));
            }
            _ => {
                self.contents.warnings.add(WarningKind::Ignored, format!("ignored the statement {}", quoted(keyword)));
                self.first_unknown.get_or_insert((quoted(keyword), self.line));
            }
        }
        Ok(())
    }

    /// Zeros stand for the numbers that are missing. Skipping the line would shift every number after it.
    #[inline]
    fn padded<const N: usize>(&mut self, mut words: Words<'_>, needed: usize) -> Result<[f32; N]> {
        let mut vector = [0.0; N];
        for (count, value) in vector.iter_mut().enumerate() {
            if words.at_end() {
                self.repairs.short_vectors += usize::from(count < needed);
                break;
            }
            *value = words.number()?;
        }
        while !words.at_end() {
            self.repairs.further_numbers += usize::from(words.number()? != 0.0);
        }
        Ok(vector)
    }

    fn position(&mut self, mut words: Words<'_>) -> Result<()> {
        let Contents { positions, colors, remainders, .. } = &mut self.contents;
        let start = words;
        let position = words.vector()?;
        remainders.add(positions.len(), position, || start.exact_vector())?;
        push(positions, position)?;
        let mut more = [0.0; 4];
        let mut count = 0;
        while !words.at_end() {
            more[count.min(3)] = words.number()?;
            count += 1;
        }
        match count {
            0 => {}
            // A fourth number is a weight, which only curves use.
            1 => self.repairs.further_numbers += usize::from(more[0] != 1.0),
            3 | 4 => {
                reserve(colors, positions.len() - colors.len())?;
                colors.resize(positions.len() - 1, None);
                colors.push(Some([more[0], more[1], more[2]]));
                self.repairs.alphas += usize::from(count == 4 && more[3] != 1.0 && more[3] != 255.0);
            }
            _ => self.repairs.extra_numbers += 1,
        }
        Ok(())
    }

    fn start_object(&mut self, name: String) -> Result<()> {
        let mut first_position = self.object.first_position;
        if self.in_use() {
            ensure!(self.contents.objects.len() < MAX_PARTS, Limit, "there are more than {MAX_PARTS} objects");
            push(&mut self.contents.objects, std::mem::take(&mut self.object))?;
            first_position = self.contents.positions.len();
            self.group = Arc::default();
        }
        (self.object.name, self.object.first_position, self.in_run) = (name, first_position, [false; 3]);
        Ok(())
    }

    /// One number of a corner, as a place from zero in the list `list`.
    #[inline]
    fn place(&mut self, text: &mut &[u8], list: usize, len: usize) -> Option<u32> {
        let negative = text.first() == Some(&b'-');
        let mut rest = &text[usize::from(negative || text.first() == Some(&b'+'))..];
        rest.first().filter(|first| first.is_ascii_digit())?;
        let mut number = 0_u64;
        while let [digit @ b'0'..=b'9', after @ ..] = rest {
            (number, rest) = ((number * 10 + u64::from(digit - b'0')).min(NONE.into()), after);
        }
        *text = rest;
        let number = number as usize;
        if list > 0 && (number == 0 || negative && len == 0) {
            *if number == 0 { &mut self.repairs.zeros } else { &mut self.repairs.absent } += 1;
            return Some(NONE);
        } else if negative {
            return len.checked_sub(number).filter(|_| number > 0).map(|place| place as u32);
        }
        if number > len {
            self.ahead[list] = self.ahead[list].max((number, self.line));
        }
        number.checked_sub(1).map(|place| place as u32)
    }

    #[inline]
    fn corner(&mut self, text: &mut &[u8]) -> Option<Corner> {
        let mut corner = [self.place(text, 0, self.contents.positions.len())?, NONE, NONE];
        for (list, len) in [(1, self.contents.uvs.len()), (2, self.contents.normals.len())] {
            let [b'/', rest @ ..] = *text else { break };
            *text = rest;
            if matches!(text.first(), Some(b'0'..=b'9' | b'-' | b'+')) {
                corner[list] = self.place(text, list, len)?;
            }
        }
        *text = text.strip_prefix(b"/").unwrap_or(text);
        matches!(text.first(), None | Some(..=b' ' | b'#')).then_some(corner)
    }

    /// A face, a line or a run of points, whose pieces have `size` corners.
    fn element(&mut self, mut words: Words<'_>, size: usize) -> Result<()> {
        self.face.clear();
        while !words.at_end() {
            let mut start = words;
            let Some(corner) = self.corner(&mut words.0) else {
                let word = quoted(start.word());
                return Err(error!(Parse, "the corner {word} names no vertex; they count up from 1, or back from -1"));
            };
            push(&mut self.face, corner)?;
        }
        let count = self.face.len();
        if count < size {
            self.repairs.short_elements += 1;
            return Ok(());
        }
        self.open_run(size)?;

        let face = &self.face;
        let contents = &self.contents;
        let elements = &mut self.object.elements[size - 1];
        if count == size || size == 1 {
            return face.iter().try_for_each(|&corner| elements.add(corner));
        } else if size == 2 {
            return face.windows(2).flatten().try_for_each(|&corner| elements.add(corner));
        }
        self.repairs.polygons += 1;
        let triangles = if face.iter().all(|corner| (corner[0] as usize) < contents.positions.len()) {
            self.cutter.cut(face.iter().map(|corner| contents.exact(corner[0])))?
        } else {
            self.contents
                .warnings
                .add(WarningKind::Approximated, "a face comes before its vertices, so it was taken to be convex");
            self.cutter.fan(count)?
        };
        triangles.iter().try_for_each(|&corner| elements.add(face[corner as usize]))
    }

    #[inline]
    fn open_run(&mut self, size: usize) -> Result<()> {
        let Object { elements, smoothing, .. } = &mut self.object;
        let elements = &mut elements[size - 1];
        let start = elements.positions.len();
        if !std::mem::replace(&mut self.in_run[size - 1], true) {
            self.runs += 1;
            ensure!(self.runs <= 16 * MAX_PARTS, Limit, "there are more than {} groups", 16 * MAX_PARTS);
            push(&mut elements.runs, GroupStart { start, group: self.group.clone(), material: self.material.clone() })?;
        }
        if size == 3 && smoothing.last().map_or(0, |last| last.1) != self.smoothing {
            push(smoothing, (start, self.smoothing))?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Contents> {
        let lens = [self.contents.positions.len(), self.contents.uvs.len(), self.contents.normals.len()];
        for (((number, line), len), list) in self.ahead.into_iter().zip(lens).zip(LISTS) {
            if number > len && (len > 0 || list == LISTS[0]) {
                return Err(at_line(error!(Parse, "a corner names {list} {number}, but the file has {len}"), line));
            }
        }
        if let (0, Some((word, line))) = (lens[0], &self.first_unknown) {
            return Err(error!(Parse, "this is not an OBJ file: it has no vertex, and line {line} starts with {word}"));
        }
        if self.contents.objects.is_empty() || self.in_use() {
            push(&mut self.contents.objects, self.object)?;
        }
        let Repairs { short_elements, zeros, short_vectors, extra_numbers, alphas, mut absent, .. } = self.repairs;
        if self.repairs.polygons > 0 {
            self.contents.origin.lacks("its faces of more than three corners, which would become triangles");
        }
        if self.repairs.further_numbers > 0 {
            self.contents.origin.lacks("its third texture coordinates or its vertices' weights");
        }
        for elements in self.contents.objects.iter_mut().flat_map(|object| &mut object.elements) {
            for (places, _) in
                [(&mut elements.uvs, lens[1]), (&mut elements.normals, lens[2])].into_iter().filter(|list| list.1 == 0)
            {
                absent += std::mem::take(places).into_iter().filter(|&place| place != NONE).count();
            }
        }
        let warnings = &mut self.contents.warnings;
        warnings.count(WarningKind::Ignored, short_elements, "skipped faces or lines with too few corners");
        warnings.count(
            WarningKind::Ignored,
            absent,
            "ignored corners' texture coordinates or normals, which the file has none of",
        );
        warnings.count(WarningKind::Repaired, zeros, "took a corner's texture coordinate or normal 0 to mean none");
        warnings.count(
            WarningKind::Repaired,
            short_vectors,
            "filled texture coordinates or normals that lack numbers with zeros",
        );
        warnings.count(
            WarningKind::Ignored,
            extra_numbers,
            "ignored the numbers after a vertex that are no weight and no colour",
        );
        warnings.count(WarningKind::Ignored, alphas, "ignored the alpha of vertex colours");
        Ok(self.contents)
    }

    fn in_use(&self) -> bool {
        self.object.elements.iter().any(|elements| !elements.positions.is_empty())
    }
}
