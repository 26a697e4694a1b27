//! TrueType and OpenType fonts.

use std::fmt;
use std::sync::Arc;

use glam::vec2;
use ttf_parser::{CFFError, Face, GlyphId, OutlineBuilder, Tag, loca};

use crate::Result;
use crate::curve::{Font, Glyph, GlyphSource, MAX_GLYPH_RUNS, Path};
use crate::error::{ensure, error};

/// The most glyphs that one may be put together from, at any depth.
const MAX_COMPONENTS: usize = 256;

/// The bytes of a font that has outlines and a character map.
struct Sfnt(Vec<u8>);

fn face(bytes: &[u8]) -> Result<Face<'_>> {
    Face::parse(bytes, 0).map_err(|cause| error!(Parse, "the font is damaged or cut short: {cause}"))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Font> {
    let face = face(bytes)?;
    let tables = face.tables();
    let has_outlines = tables.glyf.is_some() || tables.cff.is_some() || tables.cff2.is_some();
    ensure!(has_outlines, Parse, "the font has no outlines: it is a bitmap font, damaged or cut short");
    ensure!(tables.cmap.is_some() && tables.hmtx.is_some(), Parse, "the font has no character map, or no advances");
    let line_height = f64::from(face.ascender()) - f64::from(face.descender()) + f64::from(face.line_gap());
    let mut font = Font::new(face.units_per_em().into(), line_height)?;
    font.source = Some(Arc::new(Sfnt(bytes.to_vec())));
    Ok(font)
}

impl GlyphSource for Sfnt {
    fn glyph(&self, character: char) -> Result<Option<Glyph>> {
        let face = face(&self.0)?;
        let Some(id) = face.glyph_index(character).filter(|id| id.0 != 0) else { return Ok(None) };
        let (tables, mut pen) = (face.tables(), Pen::default());
        let sound = match (tables.glyf, tables.cff, tables.cff2) {
            (Some(glyf), ..) => !has_contours(&face, id)? || glyf.outline(id, &mut pen).is_some(),
            (_, Some(cff), _) => matches!(cff.outline(id, &mut pen), Ok(_) | Err(CFFError::ZeroBBox)),
            (.., Some(cff2)) => {
                matches!(cff2.outline(face.variation_coordinates(), id, &mut pen), Ok(_) | Err(CFFError::ZeroBBox))
            }
            _ => false,
        };
        ensure!(sound, Parse, "its outline in the font is damaged");
        ensure!(pen.commands <= MAX_GLYPH_RUNS, Limit, "its outline has over the limit of {MAX_GLYPH_RUNS} commands");
        Ok(Some(Glyph::new(face.glyph_hor_advance(id).unwrap_or(0).into(), pen.contours)))
    }
}

/// Whether a TrueType glyph draws anything. It counts the components first, because the parser limits only their
/// depth, and a few glyphs that each use the next twice would keep it busy for years.
fn has_contours(face: &Face<'_>, id: GlyphId) -> Result<bool> {
    let (tables, table) = (face.tables(), |tag| face.raw_face().table(Tag::from_bytes(tag)).unwrap_or_default());
    let (count, format) = (tables.maxp.number_of_glyphs, tables.head.index_to_location_format);
    let places = loca::Table::parse(count, format, table(b"loca"));
    let (mut parts, mut next, mut draws) = (vec![id], 0, false);
    while let Some(&part) = parts.get(next) {
        next += 1;
        let Some(place) = places.and_then(|places| places.glyph_range(part)) else { continue };
        let word = |at: usize| {
            let bytes = table(b"glyf").get(place.clone()).and_then(|data| data.get(at * 2..)?.first_chunk());
            bytes.map(|&bytes| u16::from_be_bytes(bytes)).ok_or_else(|| error!(Parse, "its outline is cut short"))
        };
        let contours = word(0)? as i16;
        draws |= contours > 0;
        let mut component = (contours < 0).then_some(5);
        while let Some(at) = component {
            let flags = word(at)?;
            let [wide_offset, by_offset, scale, more, two_scales, matrix] =
                [0, 1, 3, 5, 6, 7].map(|bit| flags >> bit & 1 == 1);
            ensure!(by_offset, Unsupported, "its outline places a component by matching points");
            parts.push(GlyphId(word(at + 1)?));
            ensure!(parts.len() <= MAX_COMPONENTS, Limit, "it has more than the limit of {MAX_COMPONENTS} components");
            let transform =
                [(matrix, 4), (two_scales, 2), (scale, 1)].iter().find(|kind| kind.0).map_or(0, |kind| kind.1);
            component = more.then_some(at + 3 + usize::from(wide_offset) + transform);
        }
    }
    Ok(draws)
}

impl fmt::Debug for Sfnt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a font file of {} bytes", self.0.len())
    }
}

/// Keeps what the parser draws, up to the limit.
#[derive(Default)]
struct Pen {
    contours: Vec<Path>,
    commands: usize,
}

impl Pen {
    fn draw(&mut self, command: impl FnOnce(&mut Path) -> &mut Path) {
        self.commands += 1;
        if let Some(path) = self.contours.last_mut().filter(|_| self.commands <= MAX_GLYPH_RUNS) {
            command(path);
        }
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.contours.extend((self.commands < MAX_GLYPH_RUNS).then(Path::new));
        self.draw(|path| path.move_to(vec2(x, y)));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.draw(|path| path.line_to(vec2(x, y)));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.draw(|path| path.quadratic_to(vec2(x1, y1), vec2(x, y)));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.draw(|path| path.cubic_to(vec2(x1, y1), vec2(x2, y2), vec2(x, y)));
    }

    fn close(&mut self) {}
}
