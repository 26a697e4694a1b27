//! TrueType and OpenType fonts.

use std::fmt;
use std::sync::Arc;

use glam::vec2;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::PathElement;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::Result;
use crate::curve::{Font, Glyph, GlyphSource, MAX_GLYPH_RUNS, Path};
use crate::error::{ensure, error};

/// The bytes of a font that has outlines and a character map.
struct Sfnt(Vec<u8>);

fn first_font(bytes: &[u8]) -> Result<FontRef<'_>> {
    FontRef::from_index(bytes, 0).map_err(|cause| error!(Parse, "the font is damaged or cut short: {cause}"))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Font> {
    let file = first_font(bytes)?;
    let has_outlines = file.outline_glyphs().format().is_some();
    ensure!(has_outlines, Parse, "the font has no outlines: it is a bitmap font, damaged or cut short");
    ensure!(file.charmap().has_map(), Parse, "the font has no Unicode character map");
    let metrics = file.metrics(Size::unscaled(), LocationRef::default());
    let mut font = Font::new(metrics.units_per_em.into(), (metrics.ascent - metrics.descent + metrics.leading).into())?;
    font.source = Some(Arc::new(Sfnt(bytes.to_vec())));
    Ok(font)
}

impl GlyphSource for Sfnt {
    fn glyph(&self, character: char) -> Result<Option<Glyph>> {
        let file = first_font(&self.0)?;
        let Some(id) = file.charmap().map(character).filter(|&id| id != GlyphId::NOTDEF) else { return Ok(None) };
        let damaged = || error!(Parse, "its outline in the font is damaged, or too intricate");
        let mut commands = Vec::new();
        let outline = file.outline_glyphs().get(id).ok_or_else(damaged)?;
        outline.draw(Size::unscaled(), &mut commands).map_err(|_| damaged())?;
        ensure!(commands.len() <= MAX_GLYPH_RUNS, Limit, "its outline has over the limit of {MAX_GLYPH_RUNS} commands");
        let advance = file.glyph_metrics(Size::unscaled(), LocationRef::default()).advance_width(id);
        Ok(Some(Glyph::new(advance.unwrap_or(0.0).into(), contours(&commands))))
    }
}

fn contours(commands: &[PathElement]) -> impl Iterator<Item = Path> {
    commands.chunk_by(|_, next| !matches!(next, PathElement::MoveTo { .. })).map(|contour| {
        let mut path = Path::new();
        for &command in contour {
            match command {
                PathElement::MoveTo { x, y } => path.move_to(vec2(x, y)),
                PathElement::LineTo { x, y } => path.line_to(vec2(x, y)),
                PathElement::QuadTo { cx0, cy0, x, y } => path.quadratic_to(vec2(cx0, cy0), vec2(x, y)),
                PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                    path.cubic_to(vec2(cx0, cy0), vec2(cx1, cy1), vec2(x, y))
                }
                PathElement::Close => path.close(),
            };
        }
        path
    })
}

impl fmt::Debug for Sfnt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a font file of {} bytes", self.0.len())
    }
}
