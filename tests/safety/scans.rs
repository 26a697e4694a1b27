//! PLY as scanners and their tools write it, in text and in both binary forms.

use meshlane::io::FileFormat::Ply;
use meshlane::io::Model;

use crate::studio::*;
use crate::support::*;

const UPRIGHT: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACES: &str = "property list uchar int vertex_indices\n";
/// sRGB's 0.5.
const GREY: f32 = 0.21404;

/// One file in each encoding. A row is the initial of each number's type, and the numbers.
fn encodings(header: &str, rows: &[(&str, &[f64])], line_end: &str) -> [Vec<u8>; 3] {
    ["ascii", "binary_little_endian", "binary_big_endian"].map(|encoding| {
        let mut bytes =
            format!("ply\nformat {encoding} 1.0\n{header}end_header\n").replace('\n', line_end).into_bytes();
        for (kinds, values) in rows {
            for (kind, &value) in kinds.chars().zip(*values) {
                let mut number = match kind {
                    _ if encoding == "ascii" => format!("{value} ").into_bytes(),
                    'f' => (value as f32).to_le_bytes().into(),
                    'i' => (value as i32).to_le_bytes().into(),
                    'l' => (value as i64).to_le_bytes().into(),
                    _ => vec![value as u8],
                };
                if encoding == "binary_big_endian" {
                    number.reverse();
                }
                bytes.extend(number);
            }
            bytes.extend(line_end.bytes().filter(|_| encoding == "ascii"));
        }
        bytes
    })
}

fn models(header: &str, rows: &[(&str, &[f64])]) -> [Model; 3] {
    encodings(header, rows, "\n").map(|bytes| parse(bytes, Ply))
}

fn properties(kind: &str, names: &str) -> String {
    names.split(' ').map(|name| format!("property {kind} {name}\n")).collect()
}

#[test]
fn after_a_header_whose_lines_end_in_cr_a_byte_10_is_data() {
    let header = format!("element vertex 1\nproperty uchar label\n{XYZ}");
    for line_end in ["\r", "\r\n", "\n"] {
        for bytes in encodings(&header, &[("bfff", &[10.0, 1.0, 2.0, 3.0])], line_end) {
            let model = parse(bytes, Ply);
            assert_eq!(
                [corners(first(&model), "label"), corners(first(&model), "position")].concat(),
                [10.0, 1.0, 2.0, 3.0]
            );
        }
    }
}

#[test]
fn each_colour_has_the_range_of_its_own_type() {
    let check = |types: [&str; 2], kinds: &str, values: [[f64; 4]; 2], expected: [f32; 8]| {
        let header = format!(
            "element vertex 2\n{XYZ}{}{}",
            properties(types[0], "red green blue"),
            properties(types[1], "alpha")
        );
        let rows = values.map(|color| [&[0.0; 3][..], &color].concat());
        for model in models(&header, &[(kinds, &rows[0]), (kinds, &rows[1])]) {
            assert_near(&corners(first(&model), "color"), &expected);
        }
    };
    let expected = [1.0, 0.0, 0.0, 1.0, GREY, GREY, GREY, 0.2];
    check(["float", "float"], "fffffff", [[1.02, 0.0, 0.0, 1.0], [0.5, 0.5, 0.5, 0.2]], expected);
    check(["float", "uchar"], "ffffffb", [[255.0, 0.0, 0.0, 255.0], [127.5, 127.5, 127.5, 51.0]], expected);
    check(
        ["uchar", "float"],
        "fffbbbf",
        [[255.0, 0.0, 0.0, 1.0], [0.0, 0.0, 255.0, 0.6]],
        [1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.6],
    );
}

fn square<'a>(faces: [(&'a str, &'a [f64]); 2]) -> Vec<(&'a str, &'a [f64])> {
    let corners: [&[f64]; 4] = [&[0.0, 0.0, 0.0], &[1.0, 0.0, 0.0], &[0.0, 1.0, 0.0], &[1.0, 1.0, 0.0]];
    corners.map(|corner| ("fff", corner)).into_iter().chain(faces).collect()
}

#[test]
fn a_faces_colour_goes_to_its_corners() {
    let header =
        format!("element vertex 4\n{XYZ}element face 2\n{FACES}{}", properties("uchar", "red green blue alpha"));
    let rows = square([
        ("biiibbbb", &[3.0, 0.0, 1.0, 2.0, 255.0, 0.0, 0.0, 255.0]),
        ("biiibbbb", &[3.0, 1.0, 3.0, 2.0, 0.0, 0.0, 255.0, 51.0]),
    ]);
    for model in models(&header, &rows) {
        assert_near(
            &corners(first(&model), "color"),
            &[[1.0, 0.0, 0.0, 1.0].repeat(3), [0.0, 0.0, 1.0, 0.2].repeat(3)].concat(),
        );
        assert_eq!(model.warnings(), [""; 0]);
    }
}

#[test]
fn each_face_has_the_texture_of_its_number() {
    let textures = "comment TextureFile one.png\ncomment TextureFile two.png\n";
    let header = format!(
        "{textures}element vertex 4\n{XYZ}element face 2\n{FACES}property list uchar float texcoord\nproperty int texnumber\n"
    );
    let rows = square([
        ("biiibffffffi", &[3.0, 0.0, 1.0, 2.0, 6.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0]),
        ("biiibffffffi", &[3.0, 1.0, 3.0, 2.0, 6.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0]),
    ]);
    let folder = Folder::new();
    folder.save("one.png", png(1));
    folder.save("two.png", png(2));
    for bytes in encodings(&header, &rows, "\n") {
        folder.save("a.ply", bytes);
        let model = folder.model("a.ply");
        let worn = first(&model).groups().iter().map(|group| {
            let [image, ..] = model.material(model.parts()[0].material(group.material).unwrap()).unwrap().1;
            (first(&model).corner(group.start / 3, 0).unwrap().x, image.unwrap().into_owned())
        });
        assert_eq!(Vec::from_iter(worn), [(1.0, png(1)), (0.0, png(2))]);
        assert_eq!(model.warnings(), [""; 0]);
    }
}

#[test]
fn integers_of_64_bits_are_read() {
    let header = format!(
        "element vertex 3\n{XYZ}property int64 id\nelement face 1\nproperty list uint64 int64 vertex_indices\n"
    );
    let rows: [(&str, &[f64]); 4] = [
        ("fffl", &[0.0, 0.0, 0.0, -7.0]),
        ("fffl", &[1.0, 0.0, 0.0, 8.0]),
        ("fffl", &[0.0, 1.0, 0.0, 5e9]),
        ("llll", &[3.0, 0.0, 1.0, 2.0]),
    ];
    for model in models(&header, &rows) {
        assert_eq!(
            (corners(first(&model), "position"), corners(first(&model), "id")),
            (UPRIGHT.into(), vec![-7.0, 8.0, 5e9])
        );
    }
}

#[test]
fn text_may_wrap_anywhere_but_a_short_line_is_still_a_mistake() {
    let with =
        |body: &str| format!("ply\nformat ascii 1.0\nelement vertex 3\n{XYZ}element face 1\n{FACES}end_header\n{body}");
    for body in ["0 0\n0\n1\n0 0\n0 1 0\n3\n0 1\n2\n", "0 0 0 1\n0 0 0 1\n0 3 0 1\n2\n", "0 0 0 1 0 0 0 1 0 3 0 1 2"] {
        let model = parse(with(body), Ply);
        assert_eq!((corners(first(&model), "position"), model.warnings().len()), (UPRIGHT.into(), 0), "{body}");
    }
    assert_refused(with("0 0\n1 0 0\n0 1 0\n3 0 1 2\n"), Ply, &["line 10 ends"]);
}
