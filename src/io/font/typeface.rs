//! The typeface.json format of three.js.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;
use serde_json::Value;

use crate::Result;
use crate::curve::{Font, Glyph, GlyphSource, MAX_GLYPH_RUNS, Path};
use crate::error::{ensure, error};
use crate::io::text::{decode_text, quoted};

const MAX_JSON_BYTES: usize = 64 << 20;

#[derive(Debug)]
struct Typeface(HashMap<char, Value>);

pub(super) fn parse(bytes: &[u8]) -> Result<Font> {
    ensure!(bytes.len() <= MAX_JSON_BYTES, Limit, "the font has {} bytes; the limit is {MAX_JSON_BYTES}", bytes.len());
    let mut document: Value = serde_json::from_str(&decode_text(bytes)?)
        .map_err(|cause| error!(Parse, "it is not a TrueType or OpenType font, nor typeface.json: {cause}"))?;
    let Some(Value::Object(glyphs)) = document.get_mut("glyphs").map(Value::take) else {
        return Err(error!(Parse, "it has no \"glyphs\" object, so it is not typeface.json"));
    };
    let bounds = &document["boundingBox"];
    let underline =
        if document["underlineThickness"].is_null() { 0.0 } else { number(&document, "underlineThickness")? };
    let mut font =
        Font::new(number(&document, "resolution")?, number(bounds, "yMax")? - number(bounds, "yMin")? + underline)?;
    // A key of several characters, a ligature, can never be asked for.
    let by_character = glyphs.into_iter().filter_map(|(key, glyph)| Some((key.parse().ok()?, glyph)));
    font.source = Some(Arc::new(Typeface(by_character.collect())));
    Ok(font)
}

fn number(object: &Value, key: &str) -> Result<f64> {
    object[key].as_f64().ok_or_else(|| error!(Parse, "{key:?} is missing or not a number"))
}

impl GlyphSource for Typeface {
    fn glyph(&self, character: char) -> Result<Option<Glyph>> {
        let Some(glyph) = self.0.get(&character) else { return Ok(None) };
        let contours = match &glyph["o"] {
            Value::Null => Vec::new(),
            Value::String(outline) => contours(outline)?,
            _ => return Err(error!(Parse, "its outline \"o\" is not a string")),
        };
        Ok(Some(Glyph::new(number(glyph, "ha")?, contours)))
    }
}

fn contours(outline: &str) -> Result<Vec<Path>> {
    let mut contours = Vec::new();
    let mut words = outline.split_ascii_whitespace();
    let mut commands = 0;
    while let Some(command) = words.next() {
        commands += 1;
        ensure!(commands <= MAX_GLYPH_RUNS, Limit, "its outline has more than the limit of {MAX_GLYPH_RUNS} commands");
        let mut coordinate = || {
            let word = words.next().ok_or_else(|| error!(Parse, "its outline ends within command {command:?}"))?;
            let value = word.parse::<f64>().ok().filter(|value| value.is_finite());
            value.ok_or_else(|| error!(Parse, "its outline has {} where a number should be", quoted(word.as_bytes())))
        };
        let mut point = || -> Result<DVec2> { Ok(DVec2::new(coordinate()?, coordinate()?)) };
        if command == "m" {
            contours.push(Path::new());
        }
        let path = contours.last_mut().ok_or_else(|| error!(Parse, "its outline does not start with \"m\""))?;
        match command {
            "m" => path.move_to(point()?),
            "l" => path.line_to(point()?),
            // A curve gives its end before its control points.
            "q" => point().and_then(|end| Ok(path.quadratic_to(point()?, end)))?,
            "b" => point().and_then(|end| Ok(path.cubic_to(point()?, point()?, end)))?,
            "z" => path.close(),
            _ => return Err(error!(Parse, "its outline has {} where a command should be", quoted(command.as_bytes()))),
        };
    }
    Ok(contours)
}
