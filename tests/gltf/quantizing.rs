//! Quantizing harms nothing.

use meshlane::Context;
use meshlane::geometry::COLOR;
use meshlane::glam::{DVec3, Mat4, Quat, Vec3, dvec3, vec3};
use meshlane::io::FileFormat::{Gltf, Obj};
use meshlane::io::Model;
use meshlane::recipe::Recipe;
use meshlane::scene::Color;
use serde_json::json;

use crate::build::*;
use crate::document::Document;
use crate::support::*;

/// How far the points of one model are from the nearest of another's.
fn strays(model: &Model, from: &Model) -> f64 {
    let others = points(from).concat();
    points(model).concat().into_iter().map(|point| point.distance(nearest(&others, point))).fold(0.0, f64::max)
}

#[test]
fn meshes_that_met_still_do_whatever_their_sizes_and_transforms() {
    let seam = [vec3(0.113, 1.3, 0.0), vec3(0.113, 1.4775, -10.135), vec3(0.113, 2.01, -20.27)];
    let turned =
        Mat4::from_scale_rotation_translation(Vec3::splat(0.7), Quat::from_rotation_y(0.4), vec3(3.3, 0.21, 1.7));
    for (far, matrix) in [(-1500.0, Mat4::IDENTITY), (-50.0, Mat4::IDENTITY), (-1500.0, turned), (-50.0, turned)] {
        let mut file = Document::default();
        let meshes = [(far, Mat4::IDENTITY), (20.0, matrix.inverse())].map(|(x, inverse)| {
            let rows = seam.map(|point| [point, point.with_x(x)].map(|point| inverse.transform_point3(point).to_array()));
            let indices = file.shorts(&[0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4], 1);
            json!({"primitives": [{"attributes": {"POSITION": file.floats(rows.as_flattened().as_flattened(), 3)}, "indices": indices}]})
        });
        let nodes = json!([{"mesh": 0}, {"mesh": 1, "matrix": matrix.to_cols_array()}]);
        let model = parse(file.finish(json!({"meshes": meshes, "nodes": nodes, "scenes": [{"nodes": [0, 1]}]})), Gltf);
        for compress in [false, true] {
            let (small, reported) = quantized(&model, compress);
            let [field, yard] = &points(&small)[..] else { panic!("there are two meshes") };
            for point in seam.map(DVec3::from) {
                let gap = nearest(field, point).distance(nearest(yard, point));
                assert!(gap < 1e-4, "{gap} with {far}, {compress}");
            }
            let error = strays(&small, &model);
            assert!(
                error < 1e-3 && (error > 0.0 || !compress) && (error - reported).abs() < 1e-5 + 1e-3 * error,
                "{error} was reported as {reported}"
            );
        }
    }
}

#[test]
fn a_small_prop_keeps_its_shape_and_stays_on_the_ground_of_a_large_level() {
    let ground = "v -1000 0.03 1000\nv 1000 0.03 1000\nv 0 0.03 -1000\nf 1 2 3\n";
    let prop = "v 10.02 0.03 5.02\nv 10.04 0.03 5.02\nv 10.02 0.05 5.02\nv 10.02 0.03 5.04\nf 4 6 5\nf 4 5 7\nf 4 7 6\nf 5 6 7\n";
    // In the ground's mesh, in one of its own, and welded to the ground.
    for (text, height) in [
        (format!("{ground}{prop}"), 2e-3),
        (format!("{ground}o prop\n{prop}"), 2e-3),
        (format!("{ground}{prop}f 1 4 5"), 0.04),
    ] {
        // Enough vertices that a coarse grid is worth having.
        let hills: String =
            (0..100).map(|at| format!("v {at} 9 500\nv {at} 90 500\nv {at} 9 600\nf -3 -2 -1\n")).collect();
        let model = parse(format!("{text}\n{hills}"), Obj);
        for compress in [false, true] {
            let small = quantized(&model, compress).0;
            assert_eq!(small.summary().unwrap().triangles, model.summary().unwrap().triangles);
            let moved = points(&small).concat();
            for point in points(&model).concat() {
                let shift = nearest(&moved, point) - point;
                assert!(
                    if point.z.abs() < 6.0 { shift.length() < 1e-3 } else { shift.y.abs() < height },
                    "{point} by {shift}"
                );
            }
        }
    }
}

#[test]
fn dark_colours_are_not_banded_and_bright_ones_take_a_byte() {
    for (first_level, size) in [(0, 2), (200, 1)] {
        let levels: Vec<_> = (0..9).map(|step| (first_level + 3 * step) as f32).collect();
        let vertex = |(at, level): (usize, &f32)| format!("v {at} {} 0 {1} {1} {1}\n", at % 2, level / 255.0);
        let model = parse(levels.iter().enumerate().map(vertex).collect::<String>() + "f 1 2 3\nf 4 5 6\nf 7 8 9", Obj);
        for compress in [false, true] {
            let small = quantized(&model, compress).0;
            let colors = first(&small).attribute(COLOR).unwrap();
            assert!(compress || colors.format().size() == size);
            let mut read: Vec<_> =
                (0..9).map(|at| Color::from(colors.vec3(at).unwrap().to_array()).to_srgb()[0] * 255.0).collect();
            read.sort_by(f32::total_cmp);
            assert!(read.iter().zip(&levels).all(|(read, level)| (read - level).abs() < 1.0), "{read:?}");
        }
    }
}

#[test]
fn a_named_node_keeps_its_origin_and_its_scale() {
    let mut file = Document::default();
    let primitive = sheet(&mut file, 5);
    let nodes = json!([{"name": "frame", "translation": [3, 0, 0], "children": [1]}, {"name": "door", "mesh": 0}]);
    let model = parse(file.finish(json!({"meshes": [{"primitives": [primitive]}], "nodes": nodes})), Gltf);
    for (compress, position_type) in [(false, 5123), (true, 5126)] {
        let small = quantized(&model, compress).0;
        let document = written(&small);
        assert_eq!(document["nodes"][0], nodes[0]);
        assert!(["translation", "scale", "matrix"].iter().all(|key| document["nodes"][1].get(key).is_none()));
        let positions = number(&document["meshes"][0]["primitives"][0]["attributes"]["POSITION"]);
        assert_eq!(document["accessors"][positions]["componentType"], position_type);
        assert!(
            strays(&small, &model) < 6e-5
                && nearest(&points(&small)[0], DVec3::ZERO).distance(dvec3(3.0, 0.0, 0.0)) < 6e-5
        );
    }
}

#[test]
fn equal_meshes_are_stored_once_and_arrays_of_a_kind_share_a_view() {
    let mut file = Document::default();
    let meshes: Vec<_> = [6, 6, 6, 7, 8].map(|side| json!({"primitives": [sheet(&mut file, side)]})).into();
    let nodes: Vec<_> = (0..5).map(|mesh| json!({"mesh": mesh, "translation": [2 * mesh, 0, 0]})).collect();
    let folder = Folder::new();
    folder
        .save("a.gltf", file.finish(json!({"meshes": meshes, "nodes": nodes, "scenes": [{"nodes": [0, 1, 2, 3, 4]}]})));
    folder.run("cook a.gltf -o b.gltf --quantize --compress");
    let document = folder.json("b.gltf");
    assert_eq!(["meshes", "accessors", "bufferViews"].map(|list| count(&document[list])), [3, 9, 3]);
    assert!(strays(&folder.model("b.gltf"), &folder.model("a.gltf")) < 6e-5);
}

#[test]
fn a_rim_that_lay_along_another_meshs_edge_still_does() {
    let [from, to] = [vec3(0.3, 1.1, -49.7), vec3(7.7, 9.3, 50.1)];
    let rim = Vec::from_iter((0..=200).map(|step| from.lerp(to, step as f32 / 200.0)));
    let vertex = |at: Vec3| format!("v {} {} {}\n", at.x, at.y, at.z);
    let mut text = format!("o slab\n{}f 1 2 3\no strip\n", [from, to, from + Vec3::X * 90.0].map(vertex).concat());
    for ends in rim.windows(2) {
        text += &([ends[1], ends[0], ends[0] - Vec3::X * 30.0].map(vertex).concat() + "f -3 -2 -1\n");
    }
    let model = Model::from_bytes(text.as_bytes(), Obj, None).unwrap();
    for compress in [false, true] {
        let [slab, strip] = &points(&quantized(&model, compress).0)[..] else { panic!("there are two meshes") };
        let [from, to] = [from, to].map(|end| nearest(slab, end.into()));
        for &point in &rim {
            let gap = (nearest(strip, point.into()) - from).reject_from(to - from).length();
            assert!(gap < 1e-4, "{gap} at {point}, {compress}");
        }
    }
}

#[test]
fn normals_as_short_as_eight_bits_leave_them_need_no_repair() {
    for (length, warnings) in [(0.9933, 0), (0.9930, 1)] {
        let mut file = Document::default();
        let mut primitive = square(&mut file);
        primitive["attributes"]["NORMAL"] = file.floats(&[0.0, 0.0, length].repeat(4), 3).into();
        let mut model = parse(file.finish(json!({"meshes": [{"primitives": [primitive]}]})), Gltf);
        assert_eq!(model.cook(&mut Context::new(), &Recipe::default()).unwrap().len(), warnings);
    }
}

#[test]
fn coordinates_are_finer_where_a_material_repeats_its_texture() {
    let uvs = [0.0, 0.123_456, 0.987_654, 1.0, 0.333_333, 0.0, 0.456_789, 0.777_777];
    let mut file = Document::default();
    let mut primitive = square(&mut file);
    primitive["attributes"]["TEXCOORD_0"] = file.floats(&uvs, 2).into();
    primitive["material"] = 0.into();
    let slot = json!({"index": 0, "extensions": {"KHR_texture_transform": {"scale": [200, 1]}}});
    let members = json!({
        "meshes": [{"primitives": [primitive]}], "materials": [{"emissiveTexture": slot}], "textures": [{"source": 0}],
        "images": [{"uri": data_uri(&png([255; 4]))}], "extensionsUsed": ["KHR_texture_transform"],
    });
    let model = parse(file.finish(members), Gltf);
    for compress in [false, true] {
        let kept = first(&quantized(&model, compress).0).attribute("uv").unwrap().to_packed();
        let error = |u: f32| kept.iter().map(|other| (other - u).abs()).fold(1.0, f32::min);
        assert!(uvs.into_iter().step_by(2).all(|u| error(u) * 200.0 < 0.5 / 1024.0), "{kept:?}");
    }
}
