//! Font files. DejaVu Sans comes from Debian's fonts-dejavu-core, or from the path in MESHLANE_TEST_FONT.

use meshlane::ErrorKind::{Io, Parse, Unsupported};
use meshlane::builder::{ShapeGeometry, Text};
use meshlane::curve::Font;
use meshlane::geometry::Geometry;
use meshlane::io::{parse_font, read_font};
use meshlane::units::meters;

use crate::measure::*;

fn dejavu_path() -> String {
    std::env::var("MESHLANE_TEST_FONT").unwrap_or("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf".into())
}

fn dejavu() -> Font {
    read_font(dejavu_path()).expect("install fonts-dejavu-core, or set MESHLANE_TEST_FONT to DejaVuSans.ttf")
}

fn one_em() -> Text {
    Text::new().size(meters(1.0)).depth(meters(1.0))
}

#[test]
fn every_printable_ascii_glyph_of_dejavu_sans_is_a_closed_solid() {
    let font = dejavu();
    let inset = one_em().bevel_enabled(true).bevel_thickness(meters(0.01)).bevel_size(meters(0.01));
    let inset = inset.bevel_offset(meters(-0.01)).bevel_segments(1);
    // The accented letters are made of components, and the cedilla overlaps its letter.
    for text in ('!'..='~').chain(['é', 'Ç', 'Å']).map(String::from) {
        let solid = one_em().build(&text, &font).unwrap();
        assert_eq!(assert_closed(&solid), 2, "{text}");
        assert!(volume(&solid) > 0.005, "{text}");
        assert_near(volume(&solid), area(&one_em().build_flat(&text, &font).unwrap()));
        let bevelled = inset.build(&text, &font).unwrap();
        assert_eq!(assert_closed(&bevelled), 2, "{text}");
        assert!((0.5..1.0).contains(&(cap_area(&bevelled) / cap_area(&solid))), "{text}");
    }
}

#[test]
#[ignore = "slow: make verify"]
fn every_glyph_of_dejavu_sans_is_closed() {
    let font = dejavu();
    for character in ('!'..='\u{1ffff}').filter(|&character| font.glyph(character).unwrap().is_some()) {
        let solid = one_em().build(&character.to_string(), &font).unwrap();
        if solid.vertex_count() > 0 {
            assert_closed(&solid);
        }
    }
}

#[test]
fn size_is_one_em_and_lines_follow_the_font() {
    // In units of 2048 an em: I is [201, 403] x [0, 1493] and 604 wide, a space 651, and a line 2384 high.
    let flat = Text::new().size(meters(2048.0)).build_flat("I I\nI", &dejavu()).unwrap();
    let corners = triangles(&flat).concat();
    let (low, high) = corners.iter().fold((corners[0], corners[0]), |(low, high), &p| (low.min(p), high.max(p)));
    assert_eq!([low.x, low.y, high.x, high.y], [201.0, -2384.0, 604.0 + 651.0 + 403.0, 1493.0]);
}

#[test]
fn generated_shapes_fill_as_the_text_does() {
    let font = dejavu();
    let text = String::from_iter(' '..='~');
    let shapes = font.generate_shapes(&text, meters(1.0), 4).unwrap();
    let flat = one_em().curve_segments(4).build_flat(&text, &font).unwrap();
    assert_near(area(&ShapeGeometry::new().build(shapes).unwrap()), area(&flat));
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

/// A font of 16 units an em whose glyph 1 is `x`, with these outline tables.
fn sfnt(signature: &[u8; 4], glyphs: u16, outlines: Vec<(&[u8; 4], Vec<u8>)>) -> Vec<u8> {
    let mut tables = outlines;
    tables.extend([
        (b"cmap", words(&[0, 1, 0, 4, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 0, b'x'.into(), 0, b'x'.into(), 0, 1])),
        (b"head", words(&[&[0; 9][..], &[16], &[0; 17]].concat())),
        (b"hhea", words(&[&[1, 0, 16][..], &[0; 14], &[1]].concat())),
        (b"hmtx", words(&[20, 0])),
        (b"maxp", words(&[0, 0x5000, glyphs])),
    ]);
    tables.sort();
    let mut file = [signature.to_vec(), words(&[tables.len() as u16, 0, 0, 0])].concat();
    let mut offset = 12 + 16 * tables.len() as u16;
    for (tag, table) in &tables {
        file.extend([tag.to_vec(), words(&[0, 0, 0, offset, 0, table.len() as u16])].concat());
        offset += table.len() as u16;
    }
    file.extend(tables.into_iter().flat_map(|table| table.1));
    file
}

fn cff_index(items: &[Vec<u8>]) -> Vec<u8> {
    let ends = (0..=items.len()).map(|count| 1 + items[..count].concat().len() as u16);
    let body = [vec![2], words(&ends.collect::<Vec<_>>()), items.concat()].concat();
    [words(&[items.len() as u16]), if items.is_empty() { Vec::new() } else { body }].concat()
}

/// An OpenType font whose `x` is this charstring, which may call these global subroutines.
fn open_type(charstring: &[u8], subroutines: &[Vec<u8>]) -> Vec<u8> {
    let head = |charstrings_at: usize| {
        let top = [vec![28], words(&[charstrings_at as u16]), vec![17]].concat();
        [vec![1, 0, 4, 2], cff_index(&[b"x".to_vec()]), cff_index(&[top]), cff_index(&[]), cff_index(subroutines)]
            .concat()
    };
    let table = [head(head(0).len()), cff_index(&[vec![14], charstring.to_vec()])].concat();
    sfnt(b"OTTO", 2, vec![(b"CFF ", table)])
}

fn set_x(file: &[u8]) -> meshlane::Result<Geometry> {
    Text::new().size(meters(16.0)).curve_segments(600).build_flat("x", &parse_font(file)?)
}

#[test]
fn an_open_type_font_has_cubic_outlines() {
    // Move to the origin, and curve by (0, 10), (10, 0) and (0, -10): an arch whose area is 60.
    let arch = set_x(&open_type(&[139, 139, 21, 139, 149, 149, 139, 139, 129, 8, 14], &[])).unwrap();
    assert_near(area(&arch), 60.0);
    assert_refused(set_x(&open_type(&[139, 29], &[])), Parse, "character 'x': its outline in the font is damaged");
}

#[test]
fn components_that_double_at_every_level_are_refused() {
    let doubling = (1..=30).flat_map(|glyph| words(&[u16::MAX, 0, 0, 0, 0, 0x22, glyph + 1, 0, 2, glyph + 1, 0]));
    let places: Vec<_> = (0..=32u16).map(|glyph| glyph.clamp(1, 31) * 11 - 11).collect();
    let file = sfnt(b"\0\x01\0\0", 32, vec![(b"glyf", doubling.collect()), (b"loca", words(&places))]);
    assert_refused(set_x(&file), Parse, "too intricate");
}

#[test]
fn subroutines_that_multiply_at_every_level_are_refused() {
    // Subroutine n is called by pushing n - 107, which is the byte n + 32.
    let calls = |next: u8| [[next + 32, 29].repeat(100), vec![11]].concat();
    let subroutines: Vec<_> = (1..8).map(calls).chain([vec![11]]).collect();
    assert_refused(set_x(&open_type(&[32, 29, 14], &subroutines)), Parse, "too intricate");
}

fn typeface(outline: &str) -> String {
    format!(
        r#"{{"resolution": 16, "boundingBox": {{"yMin": 0, "yMax": 9}}, "glyphs": {{"x": {{"ha": 9, "o": "{outline}"}}}}}}"#
    )
}

#[test]
fn a_typeface_is_read_in_any_unicode_encoding() {
    let text = format!("\u{feff}{}\r\n", typeface("m 0 0 l 4 0  l 0 4"));
    for bytes in [text.as_bytes().to_vec(), words(&text.encode_utf16().collect::<Vec<_>>())] {
        assert_near(area(&set_x(&bytes).unwrap()), 8.0);
    }
}

#[test]
fn a_bad_font_gets_an_error_that_names_the_cause() {
    let outlines =
        [("l 1 1", "start with"), ("m 0 0 q 1 1 2", "ends within"), ("m 0 0 k", "\"k\""), ("m 0 NaN", "NaN")];
    for (outline, words) in outlines {
        assert_refused(set_x(typeface(outline).as_bytes()), Parse, words);
    }
    assert_refused(parse_font(b"[1]"), Parse, "glyphs");
    assert_refused(parse_font(br#"{"glyphs": {}}"#), Parse, "resolution");
    assert_refused(parse_font(b""), Parse, "not a TrueType");
    assert_refused(parse_font(b"wOF2...."), Unsupported, "WOFF");
    assert_refused(parse_font(&std::fs::read(dejavu_path()).unwrap()[..100_000]), Parse, "cut short");
    assert_refused(read_font("absent.ttf"), Io, "absent.ttf");
}
