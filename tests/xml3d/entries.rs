//! Meshes made in code.

use meshlane::ErrorKind::{Argument, IndexRange, Limit, Mismatch, Missing, Parse};
use meshlane::geometry::Primitive;
use meshlane::glam::vec3;
use meshlane::scene::{Color, Image, Material, Texture};
use meshlane::xml3d::{Entries, Entry, MAX_ENTRIES, MeshType};

use crate::assert_refused;

fn floats(values: &[f32], components: usize) -> Entry {
    Entry::numbers(values, components).unwrap()
}

/// A zigzag along x, with these integer entries.
fn zigzag(vertices: u8, integers: &[(&str, &[i32])]) -> Entries {
    let positions: Vec<_> = (0..vertices).flat_map(|at| [at / 2, 1 - at % 2, 0].map(f32::from)).collect();
    let mut entries = Entries::new();
    entries.set("position", floats(&positions, 3)).unwrap();
    for (name, values) in integers {
        entries.set(name, Entry::numbers(values, 1).unwrap()).unwrap();
    }
    entries
}

fn drawn(entries: &Entries, mesh_type: &str) -> (Primitive, Vec<u32>) {
    let geometry = entries.to_geometry(mesh_type.parse().unwrap()).unwrap();
    (geometry.primitive(), (0..geometry.stream_len()).map(|slot| geometry.vertex_at(slot).unwrap()).collect())
}

#[test]
fn vertex_count_limits_a_list() {
    let limited = zigzag(8, &[("vertexCount", &[5])]);
    assert_eq!(drawn(&limited, "triangles"), (Primitive::Triangles, vec![0, 1, 2]));
    assert_eq!(drawn(&limited, "Lines"), (Primitive::Lines, vec![0, 1, 2, 3]));
    let indexed = zigzag(8, &[("vertexCount", &[2]), ("index", &[7, 5, 3])]);
    assert_eq!(drawn(&indexed, "POINTS"), (Primitive::Points, vec![7, 5]));
    assert_eq!(drawn(&zigzag(3, &[("vertexCount", &[9])]), "triangle").1, [0, 1, 2]);
    for nothing in [zigzag(3, &[("vertexCount", &[0])]), zigzag(3, &[("index", &[])])] {
        assert!(drawn(&nothing, "triangles").1.is_empty());
    }
}

#[test]
fn vertex_count_lists_strips() {
    let strips = zigzag(9, &[("vertexCount", &[4, 1, 3])]);
    assert_eq!(drawn(&strips, "linestrips"), (Primitive::Lines, vec![0, 1, 1, 2, 2, 3, 5, 6, 6, 7]));
    assert_eq!(drawn(&strips, "tristrips"), (Primitive::Triangles, vec![0, 1, 2, 2, 1, 3, 5, 6, 7]));
    let one_strip = zigzag(7, &[]).to_geometry("trianglestrips".parse().unwrap()).unwrap();
    assert_eq!(one_strip.triangle_count(), 5);
    for triangle in 0..5 {
        let [a, b, c] = [0, 1, 2].map(|corner| one_strip.corner(triangle, corner).unwrap());
        assert_eq!((b - a).cross(c - a).z, 1.0);
    }
}

#[test]
fn a_derived_type_comes_from_an_entry() {
    let mut entries = zigzag(2, &[]);
    assert_refused(entries.to_geometry(MeshType::Derived), Missing, "derived");
    assert_eq!(drawn(entries.set("type", "lines").unwrap(), "derived").0, Primitive::Lines);
    assert_refused(entries.set("type", "quads").unwrap().to_geometry(MeshType::Derived), Parse, "\"quads\"");
}

#[test]
fn an_entry_is_an_attribute_or_a_uniform_by_its_count() {
    let names = |entries: &Entries| {
        let geometry = entries.to_geometry(MeshType::Points).unwrap();
        geometry.validate().unwrap();
        let attributes = geometry.attributes().iter().map(|pair| pair.0).collect::<Vec<_>>().join(" ");
        (attributes, entries.uniforms().iter().map(|pair| pair.0).collect::<Vec<_>>().join(" "))
    };
    let mut entries = zigzag(3, &[("index", &[0, 1, 2]), ("id", &[7, 8, 9, 10]), ("level", &[1, 2])]);
    entries.set("texcoord", floats(&[0.0; 6], 2)).unwrap().set("color", floats(&[1.0; 3], 3)).unwrap();
    assert_eq!(names(&entries), ("position id uv".into(), "color level".into()));

    let mut single = zigzag(1, &[]);
    single.set("color", floats(&[1.0; 3], 3)).unwrap().set("diffuseColor", floats(&[1.0; 3], 3)).unwrap();
    assert_eq!(names(&single), ("position color".into(), "diffuseColor".into()));
}

#[test]
fn uniforms_override_a_material() {
    let mut entries = zigzag(3, &[("useVertexColor", &[1])]);
    entries.set("diffuseColor", floats(&[0.0, 1.0, 0.5], 3)).unwrap().set("opacity", floats(&[0.5], 1)).unwrap();
    entries.set("shininess", floats(&[0.5], 1)).unwrap().set("specularColor", floats(&[1.0; 9], 3)).unwrap();
    entries.set("diffuseTexture", Texture::new(Image::new(1, 1, vec![0; 4]).unwrap())).unwrap();
    let base = Material::phong(Color::linear(1.0, 0.0, 0.0));
    let used = entries.to_mesh(MeshType::Triangles, &base).unwrap().materials.as_slice()[0].clone();
    assert_eq!((used.color, used.opacity, used.shininess), (Color::linear(0.0, 1.0, 0.5), 0.5, 64.0));
    assert_eq!((used.vertex_colors, used.textures.len()), (true, 1));
    assert_eq!(used.specular, base.specular, "with an item for each vertex it is an attribute");
    assert_refused(entries.set("opacity", "half").unwrap().to_material(&base), Mismatch, "entry \"opacity\"");
}

#[test]
fn a_bounding_box_stands_in_for_the_computed_one() {
    let mut entries = zigzag(8, &[("index", &[0, 1, 5]), ("vertexCount", &[1])]);
    assert_eq!(entries.bounding_box().unwrap().max, vec3(2.0, 1.0, 0.0));
    entries.set("boundingBox", floats(&[-9.0, -9.0, -9.0, 9.0, 8.0, 7.0], 3)).unwrap();
    assert_eq!(entries.bounding_box().unwrap().max, vec3(9.0, 8.0, 7.0));
    assert_eq!(entries.to_geometry(MeshType::Points).unwrap().annotated_bounds(), entries.bounding_box().ok());
    entries.set("boundingBox", floats(&[1.0, 0.0, 0.0, 0.0, 0.0, 0.0], 3)).unwrap();
    assert_refused(entries.to_geometry(MeshType::Points), Argument, "the least first");
}

#[test]
fn bad_entries_are_named() {
    let triangles = |entries: &Entries| entries.to_geometry(MeshType::Triangles);
    assert_refused(triangles(&Entries::new()), Missing, "\"position\"");
    assert_refused(triangles(&zigzag(3, &[("index", &[0, 1, 3])])), IndexRange, "\"index\": value 2 is 3");
    assert_refused(triangles(&zigzag(3, &[("index", &[0, -1, 2])])), IndexRange, "negative");
    assert_refused(triangles(&zigzag(3, &[("index", &[0, 1, 2, 0])])), Mismatch, "not whole primitives");
    assert_refused(triangles(&zigzag(3, &[("normal", &[0, 1, 2])])), Mismatch, "\"normal\": an item has 1");
    assert_refused(triangles(zigzag(3, &[]).set("index", floats(&[0.0; 3], 1)).unwrap()), Mismatch, "integers");
    let too_long = zigzag(3, &[("vertexCount", &[2, 2])]);
    assert_refused(too_long.to_geometry(MeshType::LineStrips), IndexRange, "the strips take 4");
    let mut many = Entries::new();
    assert_refused((0..=MAX_ENTRIES).try_for_each(|at| many.set(&at.to_string(), "").map(drop)), Limit, "entries");
}
