//! Fonts, and setting text in them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use super::point::{check_runs, finite};
use super::{Glyph, MAX_RUNS, Path, Shape, Triangulation};
use crate::Result;
use crate::buffer::arrays::push;
use crate::error::{ensure, error};
use crate::units::Length;

/// A font file, whose glyphs are read when they are used.
pub(crate) trait GlyphSource: fmt::Debug + Send + Sync {
    fn glyph(&self, character: char) -> Result<Option<Glyph>>;
}

/// Glyphs by character. Read one from a file with `io::read_font`, or draw one.
#[derive(Clone, Debug)]
pub struct Font {
    units_per_em: f64,
    line_height: f64,
    glyphs: HashMap<char, Glyph>,
    pub(crate) source: Option<Arc<dyn GlyphSource>>,
}

/// A text whose distinct glyphs are each filled once.
pub(crate) struct Layout {
    /// A character, and the pieces of its glyph at the origin.
    pub glyphs: Vec<(char, Vec<Triangulation>)>,
    /// Which of those stands where, in reading order.
    pub places: Vec<(usize, DVec2)>,
}

impl Font {
    /// A font with no glyphs. `line_height` is from one baseline to the next, in the font's units.
    pub fn new(units_per_em: f64, line_height: f64) -> Result<Self> {
        let sized = units_per_em > 0.0 && units_per_em.is_finite();
        ensure!(sized, Argument, "the font has {units_per_em} units an em; that must be positive and finite");
        ensure!(line_height.is_finite(), Argument, "the font's line height is {line_height}; it must be finite");
        Ok(Self { units_per_em, line_height, glyphs: HashMap::new(), source: None })
    }

    /// The font's units in one em.
    pub fn units_per_em(&self) -> f64 {
        self.units_per_em
    }

    /// The font's units from one baseline to the next.
    pub fn line_height(&self) -> f64 {
        self.line_height
    }

    /// Adds or replaces a character's glyph.
    pub fn set_glyph(&mut self, character: char, glyph: Glyph) {
        self.glyphs.insert(character, glyph);
    }

    /// A character's own glyph. It is an error only for the font's file to be damaged there.
    pub fn glyph(&self, character: char) -> Result<Option<Glyph>> {
        match (self.glyphs.get(&character), &self.source) {
            (None, Some(source)) => source.glyph(character),
            (glyph, _) => Ok(glyph.cloned()),
        }
    }

    /// The text as polygons with holes, none crossing another of its glyph. `size` is one em.
    ///
    /// The first baseline starts at the origin. LF, CRLF and CR each start a line, and a character without a glyph is
    /// drawn as `?`.
    pub fn generate_shapes(&self, text: &str, size: Length, curve_segments: u32) -> Result<Vec<Shape>> {
        let layout = self.lay_out(text, size, curve_segments)?;
        let runs = layout.total(|pieces| pieces.iter().map(|piece| piece.points().len()).sum());
        ensure!(runs <= MAX_RUNS, Limit, "the text has {runs} corners; the limit is {MAX_RUNS}");
        let shapes = layout.pieces().map(|(piece, offset)| {
            let polygon = |corners| Path::polygon(<[_]>::iter(corners).map(|&point: &DVec2| point + offset));
            let mut paths = piece.contours.ranges().map(|range| polygon(&piece.points()[range]));
            Shape { outline: paths.next().unwrap_or_default(), holes: paths.collect() }
        });
        Ok(shapes.collect())
    }

    pub(crate) fn lay_out(&self, text: &str, size: Length, curve_segments: u32) -> Result<Layout> {
        let size = size.value();
        ensure!(size > 0.0 && size.is_finite(), Argument, "size is {size}; it must be positive and finite");
        check_runs("curve_segments", curve_segments as usize)?;
        ensure!(text.len() <= MAX_RUNS, Limit, "the text has {} bytes; the limit is {MAX_RUNS}", text.len());
        let scale = f64::from(size) / self.units_per_em;
        let mut layout = Layout { glyphs: Vec::new(), places: Vec::new() };
        let mut known = HashMap::new();
        let mut corners = 0;
        let lines = text.strip_prefix('\u{feff}').unwrap_or(text).lines().flat_map(|line| line.split('\r'));
        for (row, line) in lines.enumerate() {
            let mut pen = DVec2::new(0.0, 0.0 - row as f64 * self.line_height * scale);
            for character in line.chars() {
                let (glyph, advance) = match known.entry(character) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => {
                        let (pieces, advance) = self
                            .fill(character, curve_segments, scale)
                            .map_err(|error| error.within(format_args!("character {character:?}")))?;
                        corners += pieces.iter().map(|piece| piece.points().len()).sum::<usize>();
                        ensure!(corners <= MAX_RUNS, Limit, "the text has more than the limit of {MAX_RUNS} corners");
                        layout.glyphs.push((character, pieces));
                        *entry.insert((layout.glyphs.len() - 1, advance))
                    }
                };
                push(&mut layout.places, (glyph, finite(pen)?))?;
                pen.x += advance * scale;
            }
        }
        Ok(layout)
    }

    fn fill(&self, character: char, curve_segments: u32, scale: f64) -> Result<(Vec<Triangulation>, f64)> {
        let glyph = match self.glyph(character)? {
            Some(glyph) => glyph,
            None => {
                self.glyph('?')?.ok_or_else(|| error!(Missing, "the font has no glyph for it, and none for '?'"))?
            }
        };
        ensure!(glyph.advance.is_finite(), Argument, "its advance is {}; it must be finite", glyph.advance);
        let pieces = glyph.pieces(curve_segments, scale)?;
        pieces.iter().flat_map(Triangulation::points).try_for_each(|&point| finite(point).map(drop))?;
        Ok((pieces, glyph.advance))
    }
}

impl Layout {
    /// Each piece of each character, and where it stands.
    pub fn pieces(&self) -> impl Iterator<Item = (&Triangulation, DVec2)> + Clone {
        self.places.iter().flat_map(|&(glyph, offset)| self.glyphs[glyph].1.iter().map(move |piece| (piece, offset)))
    }

    /// A count that is known for each glyph, summed over the text.
    pub fn total(&self, count: impl Fn(&[Triangulation]) -> usize) -> usize {
        let counts: Vec<_> = self.glyphs.iter().map(|(_, pieces)| count(pieces)).collect();
        self.places.iter().fold(0, |total, &(glyph, _)| counts[glyph].saturating_add(total))
    }
}
