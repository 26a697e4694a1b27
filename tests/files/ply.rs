//! Reading and writing PLY.

use meshlane::geometry::Primitive;
use meshlane::io::FileFormat::Ply;

use super::compression::survives_damage;
use super::support::*;

const WALL: &str = include_str!("../fixtures/wall.ply");

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let model = parse(WALL, Ply);
    let geometry = first(&model);
    assert_eq!((geometry.triangle_count(), model.summary().unwrap().area, model.warnings().len()), (3, 2.5, 0));
    assert_near(&geometry.attribute("color").unwrap().to_packed()[..6], &[1.0, 0.0, 0.0, 0.21586, 0.21586, 0.21586]);
    assert_eq!(geometry.attribute("quality").unwrap().to_packed(), [1.0, 2.0, 3.0, 4.0, -5.0]);
    let expected = model.to_bytes(Ply).unwrap();
    for saved in
        as_saved(WALL).into_iter().chain([WALL.replace('\n', "\n\n \t\n").into(), format!("\n{}", WALL.trim()).into()])
    {
        assert_eq!(parse(saved, Ply).to_bytes(Ply).unwrap(), expected);
    }
    assert_eq!(parse(WALL.replace("end_header", "end_header\ncomment late"), Ply).to_bytes(Ply).unwrap(), expected);
    let again = parse(&expected.0, Ply);
    for name in ["position", "uv", "color", "quality"] {
        assert_eq!(corners(first(&again), name), corners(geometry, name));
    }
}

#[test]
fn big_endian_doubles_and_coordinates_for_each_corner_are_read() {
    let header = "ply\r\nformat binary_big_endian 1.0\r\nelement face 2\r\nproperty list uchar short vertex_index\r\n\
        property list uchar float texcoord\r\nelement vertex 3\r\nproperty double x\r\nproperty double y\r\n\
        property double z\r\nend_header\r\n";
    let mut bytes = header.as_bytes().to_vec();
    for (vertices, u) in [([0i16, 1, 2], 0.0f32), ([0, 2, 1], 0.5)] {
        bytes.extend(
            [&[3], vertices.map(i16::to_be_bytes).as_flattened(), &[6], [u; 6].map(f32::to_be_bytes).as_flattened()]
                .concat(),
        );
    }
    bytes.extend([5e6, 0.0, 0.0, 5e6 + 0.2, 0.0, 0.0, 5e6, 0.2, 0.0].map(f64::to_be_bytes).as_flattened());
    let mut model = parse(&bytes, Ply);
    assert_eq!(corners(first(&model), "uv"), [[0.0; 6], [0.5; 6]].concat());
    model.center().unwrap();
    assert!((model.summary().unwrap().area - 0.04).abs() < 1e-6);
    assert_refused(&bytes[..bytes.len() - 1], Ply, &["cut short"]);
    survives_damage(&bytes, 0, Ply);
}

#[test]
fn points_edges_and_strips_are_read_and_written() {
    let with = |element: &str, rows: &str| {
        let vertices =
            "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
        let model = parse(format!("{vertices}{element}end_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n{rows}"), Ply);
        let again = parse(model.to_bytes(Ply).unwrap().0, Ply);
        (first(&again).primitive(), first(&again).index().map(|index| index.to_vec()))
    };
    assert_eq!(with("", ""), (Primitive::Points, None));
    assert_eq!(
        with("element edge 1\nproperty int vertex1\nproperty int vertex2\n", "3 1"),
        (Primitive::Lines, Some(vec![3, 1]))
    );
    let strips = with("element tristrips 1\nproperty list int int vertex_indices\n", "5 0 1 2 3 -1");
    assert_eq!(strips, (Primitive::Triangles, Some(vec![0, 1, 2, 2, 1, 3])));
}

#[test]
fn mistakes_are_named() {
    let cases: [(&str, &str, &[&str]); 7] = [
        ("ply", "obj", &["not PLY"]),
        ("vertex 5", "vertex 2000000000", &["cut short", "2000000000"]),
        ("short quality", "quad quality", &["line 13", "quad"]),
        ("float z", "float w", &["x, y and z"]),
        ("5 0 1 2 3 4", "5 0 1 2 3 5", &["vertex 5"]),
        ("5 0 1 2 3 4", "5 0 1 2 3", &["line 22", "face 0"]),
        ("1 1.5 0", "1 1,5 0", &["decimal comma"]),
    ];
    for (old, new, words) in cases {
        assert_refused(WALL.replacen(old, new, 1), Ply, words);
    }
    survives_damage(WALL.as_bytes(), 0, Ply);
}
