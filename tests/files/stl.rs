//! STL, as text and binary.

use meshlane::geometry::POSITION;
use meshlane::io::FileFormat::{Stl, TextStl};

use crate::support::*;

const FACET: &str = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";

fn binary() -> Vec<u8> {
    std::fs::read(fixture("binary.stl")).unwrap()
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let plain = format!("solid one\n{FACET}endsolid one\n");
    let odd = [
        format!("solid\n{FACET}endsolid").into_bytes(),
        plain.to_uppercase().into_bytes(),
        [b"solid caf\xe9\n", FACET.as_bytes(), b"endsolid caf\xe9"].concat(),
        plain.replace("0 0 1", "nan -NaN -1.#IND").into_bytes(),
        format!("solid one\n{FACET}").into_bytes(),
    ];
    for saved in as_saved(&plain).into_iter().chain(odd) {
        assert_eq!(corners(first(&parse(saved, Stl)), POSITION), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    }
}

#[test]
fn each_solid_is_a_group_and_text_keeps_them() {
    let model = parse(fixture_text("solids.stl"), Stl);
    for model in [&model, &parse(model.to_bytes(TextStl).unwrap().0, Stl)] {
        let groups: Vec<_> = first(model).groups().iter().map(|group| (group.start, group.count)).collect();
        assert_eq!(groups, [(0, 3), (3, 3)]);
        assert_eq!([0, 1].map(|group| model.parts()[0].group_name(group)), ["left", "right"]);
    }
    assert_has(&model.to_bytes(Stl).unwrap().1.concat(), &["groups"]);
    assert_eq!(parse("solid a\nendsolid a\n", Stl).summary().unwrap().bounds, None);
}

#[test]
fn binary_has_the_standard_layout_even_after_a_header_that_says_solid() {
    let mut bytes = binary();
    let floats: Vec<_> = bytes[84..132].as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
    assert_eq!((bytes.len(), &bytes[80..84]), (184, &[2, 0, 0, 0][..]));
    assert_eq!(floats, [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.5, 0.0, 0.0, 0.0, 2.0, 0.0]);
    assert_eq!(parse(fixture_text("solids.stl"), Stl).to_bytes(Stl).unwrap().0, bytes);
    bytes[..80].copy_from_slice(format!("{:80}", "solid part").as_bytes());
    assert_eq!(parse(bytes, Stl).summary().unwrap().area, 3.0);
}

#[test]
fn mistakes_are_named() {
    let mut short = binary()[..120].to_vec();
    short[80] = 1;
    assert_refused(short, Stl, &["134", "120"]);
    assert_refused("", Stl, &["0 bytes"]);
    assert_refused(
        format!("solid\n{}", FACET.replace("1 0 0", "1,5 0 0")),
        Stl,
        &["line 5", "\"1,5\"", "decimal comma"],
    );
    assert_refused(format!("solid\n{}", &FACET[..43]), Stl, &["cut short"]);
    assert_refused(format!("solid\n{}", FACET.replace("vertex", "vertx")), Stl, &["line 4", "\"vertx\""]);
    assert_refused("<html>", Stl, &["line 1", "no word of STL"]);
}
