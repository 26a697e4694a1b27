//! What documents draw.

use std::sync::Arc;

use meshlane::glam::{Mat4, Vec3, vec3};
use meshlane::io::{FileFormat, Model, write_png};
use meshlane::scene::{Filter, Image, Material, Mesh, Shading, Wrap};

pub const TRIANGLE: &str = r#"<float3 name="position">0 0 0  1 0 0  0 1 0</float3>"#;
pub const STRIPS: &str = include_str!("../fixtures/strips.xml");

pub fn parse(xml: &str) -> meshlane::Result<Model> {
    Model::from_bytes(xml.as_bytes(), FileFormat::Xml3d, None)
}

/// A document that defines `#triangle`, `#red` and `#green` on its first line.
pub fn document(body: &str) -> String {
    let material =
        |id, color| format!(r#"<material id="{id}"><float3 name="diffuseColor">{color}</float3></material>"#);
    let red = material("red", "1 0 0");
    let green = material("green", "0 1 0");
    format!("<xml3d><defs><data id=\"triangle\">{TRIANGLE}</data>{red}{green}</defs>\n{body}</xml3d>")
}

fn meshes(model: &Model) -> Vec<(Mat4, Mesh)> {
    let scene = model.to_scene().unwrap().0;
    scene.walk().filter_map(|placed| Some((placed.world, placed.node.mesh.clone()?))).collect()
}

fn material_of(mesh: &Mesh) -> &Material {
    &mesh.materials.as_slice()[0]
}

fn colors(body: &str) -> Vec<[f32; 3]> {
    meshes(&parse(&document(body)).unwrap()).iter().map(|(_, mesh)| material_of(mesh).color.to_array()).collect()
}

/// Where each mesh has the triangle's corner (1, 0, 0).
fn assert_corners(body: &str, expected: &[Vec3]) {
    let drawn = meshes(&parse(&document(body)).unwrap());
    let corners: Vec<_> = drawn.iter().map(|(world, _)| world.transform_point3(Vec3::X)).collect();
    assert_eq!(corners.len(), expected.len());
    assert!(corners.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(*b, 1e-5)), "{corners:?}");
}

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

#[test]
fn a_bare_mesh_of_six_strips_has_twelve_coloured_segments() {
    let utf16: Vec<_> = format!("\u{feff}{STRIPS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        STRIPS.to_owned(),
        format!("\u{feff}\r\n<?xml version=\"1.0\"?>\r\n{}", STRIPS.replace('\n', "\r\n\r\n")),
        STRIPS.replace("mesh", "MESH").replace("float3", "Float3").replace("name=", "NAME=").replace("lines", "LINES"),
        STRIPS.replace("5 5 2", "5 <!-- a loop --> <![CDATA[5]]>\t2"),
        format!(
            r#"<!DOCTYPE html><html><body><xml3d xmlns="http://www.xml3d.org/2009/xml3d">{STRIPS}</xml3d></body></html>"#
        ),
    ];
    for bytes in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        let model = Model::from_bytes(&bytes, FileFormat::Xml3d, None).unwrap();
        let [(_, mesh)] = &meshes(&model)[..] else { panic!("there is one mesh") };
        assert_eq!((mesh.geometry.segment_count(), mesh.geometry.segments().last()), (12, Some([3, 7])));
        assert_eq!(mesh.geometry.attribute("color").unwrap().vec3(7).unwrap(), Vec3::Z);
        assert!(material_of(mesh).vertex_colors && model.warnings().is_empty());
    }
}

#[test]
fn groups_compose_their_transforms() {
    let body = r##"
        <transform id="turn" translation="0 0 5" rotation="0 0 2 1.5707963" scale="2 1 1" center="-1 0 0"/>
        <transform id="slant" scale="1 3 1" scaleOrientation="0 0 1 1.5707963"/>
        <data id="matrix"><float4x4 name="transform">1 0 0 0 0 1 0 0 0 0 1 0 4 5 6 1</float4x4></data>
        <group transform="#turn"><mesh src="#triangle"/></group>
        <group transform="#matrix"><group><mesh src="#triangle" transform="#slant"/></group></group>
        <group transform="#turn" style="color: red; transform: translate3d(1px, 2px, 3px) rotateZ(90deg) scale(2)">
            <mesh src="#triangle"/>
            <mesh src="#triangle" style="display: none"/>
        </group>"##;
    assert_corners(body, &[vec3(-1.0, 4.0, 5.0), vec3(7.0, 5.0, 6.0), vec3(1.0, 4.0, 3.0)]);
}

#[test]
fn a_material_is_inherited_and_uniforms_override_it() {
    let body = r##"<group material="#red">
        <mesh src="#triangle"/>
        <mesh src="#triangle" material="#green"/>
        <mesh src="#triangle"><float3 name="diffuseColor">0 0 1</float3></mesh>
        <mesh src="#triangle"/>
    </group>"##;
    assert_eq!(colors(body), [RED, GREEN, BLUE, RED]);
    let model = parse(&document(body)).unwrap();
    assert_eq!(model.parts().len(), 3);
    assert!(model.parts().iter().all(|part| Arc::ptr_eq(part.geometry(), model.parts()[0].geometry())));
}

#[test]
fn the_later_entry_wins_and_src_comes_first() {
    let body = r##"
        <data id="blue" src="#triangle"><float3 name="diffuseColor">0 0 1</float3><string name="type">points</string></data>
        <mesh type="derived" src="#blue"/>
        <mesh src="#blue"><float3 name="diffuseColor">1 0 0</float3></mesh>
        <mesh><float3 name="diffuseColor">1 0 0</float3><data><data src="#blue"/></data></mesh>"##;
    assert_eq!(colors(body), [BLUE, RED, BLUE]);
    assert_eq!(meshes(&parse(&document(body)).unwrap())[0].1.geometry.triangle_count(), 0);
}

const ASSET: &str = r##"<asset id="pair">
    <assetdata name="base" src="#triangle"/><assetdata name="extra"/>
    <assetmesh name="left" includes="base, extra" class="glass" material="#green"/>
    <assetmesh name="right" includes="extra base" style="transform: translateY(1px)"/>
</asset>"##;

#[test]
fn a_model_draws_an_asset_and_overrides_its_members() {
    let model = |attributes: &str, children: &str| {
        format!(r##"{ASSET}<model src="#pair" material="#red" {attributes}>{children}</model>"##)
    };
    let blue = r#"<float3 name="diffuseColor">0 0 1</float3>"#;
    assert_eq!(colors(&model("", "")), [GREEN, RED]);
    assert_eq!(colors(&model("", &format!(r#"<assetmesh name="right">{blue}</assetmesh>"#))), [GREEN, BLUE]);
    assert_eq!(colors(&model("", &format!(r#"<assetdata name="extra">{blue}</assetdata>"#))), [BLUE, BLUE]);
    assert_eq!(colors(&model("", r##"<assetmesh match=".glass" material="#red"/>"##)), [RED, RED]);
    assert_eq!(colors(&model(r#"pick="right""#, "")), [RED]);
    let nested = model(r#"style="transform: scaleY(2)""#, r##"<asset src="#pair" pick="left"/>"##);
    assert_corners(&nested, &[Vec3::X, vec3(1.0, 2.0, 0.0), Vec3::X]);
}

#[test]
fn references_lead_to_local_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::create_dir(path("my parts")).unwrap();
    write_png(path("my parts/dot.png"), &Image::new(1, 1, vec![1, 2, 3, 255]).unwrap()).unwrap();
    let library = document(
        r#"<material id="dotted" model="urn:xml3d:material:matte">
            <texture name="diffuseTexture" wrap="repeat clamp" filter="nearest linear"><img src="dot.png"/></texture>
        </material>"#,
    );
    std::fs::write(path("my parts/library.xml"), library).unwrap();
    let scene = r#"<mesh src="my%20parts/library.xml#triangle" material="my parts/library.xml#dotted"/>"#;
    std::fs::write(path("scene.XML"), scene).unwrap();

    let [(_, mesh)] = &meshes(&Model::read(path("scene.XML")).unwrap())[..] else { panic!("there is one mesh") };
    let material = material_of(mesh);
    let sampler = material_of(mesh).textures[0].sampler;
    assert_eq!(
        (material.shading, material.textures[0].image().unwrap().pixels()),
        (Shading::Unlit, &[1, 2, 3, 255][..])
    );
    assert_eq!((sampler.wrap_u, sampler.wrap_v), (Wrap::Repeat, Wrap::Clamp));
    assert_eq!((sampler.minify, sampler.mipmap, sampler.magnify), (Filter::Nearest, None, Filter::Linear));
}

#[test]
fn what_is_not_supported_is_named_in_a_warning() {
    let body = r##"<mesh src="#triangle" compute="position = xflow.morph(position, offset, weight)">
        <texture name="diffuseTexture"><img src="absent.png"/></texture>
        <float3 name="normal">0 0 1</float3><int name="vertexCount">4</int>
        </mesh><light/>"##;
    let warnings = parse(&document(body)).unwrap().warnings().join("\n");
    let expected = [
        "line 2: <mesh>: Xflow's compute",
        "line 3: <texture name=\"diffuseTexture\">: the texture is not used",
        "line 4: <float3 name=\"normal\"> is not used",
        "3 vertices are drawn, not 4",
        "line 5: <light>",
    ];
    assert!(expected.iter().all(|words| warnings.contains(words)), "{warnings}");
    assert!(parse(&document("")).unwrap().warnings()[0].contains("nothing is drawn"));
}
