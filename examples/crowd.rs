//! 200 skinned characters, each in its own pose, with a face that is a decal. The deformer writes straight into the
//! memory that is drawn. Every second it prints where a frame's time goes; the first frame's includes compiling shaders.

mod support;

use std::sync::Arc;
use std::time::Instant;

use meshlane::buffer::{Stream, StreamMut};
use meshlane::builder::{Capsule, Circle};
use meshlane::geometry::{BARYCENTRIC, Geometry, POSITION, SOURCE_TRIANGLE};
use meshlane::glam::{Mat4, Quat, Vec2, Vec3, dvec3, vec2, vec3};
use meshlane::kernel::*;
use meshlane::math::BoundingBox;
use meshlane::render::Renderer;
use meshlane::scene::{
    Camera, Color, Image, Light, Material, Mesh, Node, NodeId, PolygonOffset, Scene, Texture, ToneMapping,
};
use meshlane::units::{degrees, meters};
use meshlane::{Context, Result};

const COUNT: usize = 200;
const COLUMNS: usize = 14;
/// A chain from the ground up.
const JOINTS: usize = 6;
const BONE: f32 = 0.3;

/// A mesh at rest, and what poses it. All the characters share them.
struct Part {
    geometry: Arc<Geometry>,
    deformer: Deformer,
}

impl Part {
    fn new(context: &mut Context, geometry: Geometry, options: &DeformerOptions<'_>) -> Result<Self> {
        let deformer = geometry.with_mesh(|rest| Deformer::new(context, rest, options))?;
        Ok(Self { geometry: geometry.into(), deformer })
    }
}

/// The body and the face.
fn parts(context: &mut Context) -> Result<[Part; 2]> {
    let body = Capsule::new().radius(meters(0.3)).height(meters(1.1));
    let mut body = body.cap_segments(6).radial_segments(24).height_segments(18).build()?;
    body.transform(context, &Mat4::from_translation(Vec3::Y * 0.8))?;
    // Each vertex blends the two joints that it lies between.
    let mut joints = Vec::new();
    let mut weights = Vec::new();
    for position in body.attribute(POSITION).expect("a capsule has positions").to_packed().chunks(3) {
        let along = (position[1] / BONE).clamp(0.0, JOINTS as f32 - 1.001);
        joints.extend([along as u8, along as u8 + 1]);
        weights.extend([1.0 - along.fract(), along.fract()]);
    }
    let skin = DeformerOptions::default().skin(Stream::packed(&joints, 2)?, Stream::packed(&weights, 2)?);

    // The face is cut from the body once, and takes the skin of the triangles that it lies on.
    let projector = Projector::new(dvec3(0.0, 1.2, 0.3), meters(0.45), meters(0.45), meters(0.4));
    let face = body.decal(context, &projector, &DecalOptions::default().detailed(true))?;
    let mut face_joints = vec![0_u8; face.vertex_count() * 4];
    let mut face_weights = vec![0.0_f32; face.vertex_count() * 4];
    let [triangle, barycentric] =
        [SOURCE_TRIANGLE, BARYCENTRIC].map(|name| face.attribute(name).expect("a detailed decal has it").view());
    body.with_mesh(|mesh| {
        let joints = StreamMut::packed(&mut face_joints, 4)?;
        let weights = StreamMut::packed(&mut face_weights, 4)?;
        SurfacePoints::new(triangle.stream(), barycentric.stream()).carry_skin(mesh, &skin, joints, weights)
    })?;
    let face_skin =
        DeformerOptions::default().skin(Stream::packed(&face_joints, 4)?, Stream::packed(&face_weights, 4)?);
    // A decal is a patch, whose own normals would not match the body's along its border.
    let face_skin = face_skin.normals(DeformerNormals::Skinned);
    Ok([Part::new(context, body, &skin)?, Part::new(context, face, &face_skin)?])
}

fn face_material() -> Result<Material> {
    let image = Image::from_fn(128, 128, |x, y| {
        let place = (vec2(x as f32, y as f32) + 0.5) / 64.0 - Vec2::ONE;
        let from_eye = vec2(place.x.abs(), place.y).distance(vec2(0.4, -0.35));
        let is_mouth = place.y > 0.3 && (place.length() - 0.6).abs() < 0.08;
        let shade = if (0.14..0.32).contains(&from_eye) { 255 } else { 20 };
        [shade, shade, shade, if from_eye < 0.32 || is_mouth { 255 } else { 0 }]
    })?;
    let mut material = Material::metallic_roughness(Color::WHITE, 0.0, 0.4).with_texture(Texture::new(image));
    (material.transparent, material.depth_write, material.polygon_offset) = (true, false, Some(PolygonOffset::DECAL));
    Ok(material)
}

/// Each character sways at its own pace.
fn joint_matrices(character: usize, seconds: f32) -> [Mat4; JOINTS] {
    let phase = character as f32 * 2.4 + seconds * (2.0 + (character % 7) as f32 * 0.3);
    let mut matrix = Mat4::IDENTITY;
    std::array::from_fn(|joint| {
        let pivot = Vec3::Y * BONE * joint as f32;
        let wave = phase - joint as f32 * 0.7;
        let bend = Mat4::from_rotation_translation(Quat::from_rotation_z(wave.sin() * 0.16), pivot);
        matrix *= bend * Mat4::from_translation(-pivot);
        matrix
    })
}

/// The scene, and each character's node for each part.
fn crowd(parts: &[Part; 2]) -> Result<(Scene, Vec<NodeId>)> {
    let mut scene = Scene::new();
    let mut nodes = Vec::new();
    let face = Arc::new(face_material()?);
    for at in 0..COUNT {
        let [r, g, b] = [0.0, 2.1, 4.2].map(|shift| (0.55 + 0.42 * (at as f32 * 0.9 + shift).sin()).powi(2));
        let skin = Material::metallic_roughness(Color::linear(r, g, b), f32::from(at % 5 == 0), 0.35);
        let column = (at % COLUMNS) as f32;
        let row = (at / COLUMNS) as f32;
        let place = vec3((column - 6.75 + row % 2.0 * 0.5) * 1.2, 0.0, row * -1.8);
        nodes.push(scene.add(Node::from(Mesh::new(parts[0].geometry.clone(), skin)).at(place)));
        nodes.push(scene.add(Node::from(Mesh::new(parts[1].geometry.clone(), face.clone())).at(place)));
    }
    let ground = Material::metallic_roughness(Color::linear(0.3, 0.3, 0.33), 0.0, 0.9);
    let mut ground = Mesh::new(Circle::new().radius(meters(200.0)).build()?, ground);
    ground.casts_shadow = false;
    scene.add(Node::from(ground).rotated(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)));
    scene.add(Light::environment(Color::WHITE, 0.6));
    scene.add(
        Node::from(Light::directional(Color::WHITE, 0.8).with_shadow()).looking_at(vec3(-1.0, 1.4, 0.8), Vec3::ZERO),
    );
    (scene.background, scene.tone_mapping) = (Some(Color::BLACK), ToneMapping::Neutral);
    Ok((scene, nodes))
}

pub(crate) fn example() -> Result<impl support::Draw> {
    let mut context = Context::new();
    let parts = parts(&mut context)?;
    let (mut scene, nodes) = crowd(&parts)?;
    let camera = Camera::perspective(degrees(50.0), meters(0.1), meters(300.0));
    let camera = camera.looking_at(vec3(0.0, 11.0, 7.0), vec3(0.0, 0.0, -6.5));
    let mut next_report = 0.0;

    Ok(move |renderer: &mut Renderer, _: &[_], seconds: f32| {
        let mut start = Instant::now();
        let mut lap = || std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64() * 1e3;
        let poses = Vec::from_iter((0..COUNT).map(|character| joint_matrices(character, seconds)));
        let joints = lap();

        let mapped =
            (0..nodes.len()).map(|at| Ok((renderer.map_vertices(&parts[at % 2].geometry)?, BoundingBox::EMPTY)));
        let mut mapped = mapped.collect::<Result<Vec<_>>>()?;
        let mut mapping = lap();
        let jobs = mapped.iter_mut().enumerate().map(|(at, (vertices, bounds))| {
            let streams = vertices.streams();
            let output = DeformOutput::default().mapped(true).with_position(streams.positions).with_bounds(bounds);
            let output = streams.normals.into_iter().fold(output, DeformOutput::with_normal);
            let output = streams.tangents.into_iter().fold(output, DeformOutput::with_tangent);
            DeformJob::new(&parts[at % 2].deformer, Pose::default().matrices(&poses[at / 2]), output)
        });
        Deformer::run_batch(&mut context, jobs)?;
        let deforming = lap();
        for (&node, (vertices, bounds)) in nodes.iter().zip(mapped) {
            renderer.set_vertices(scene.mesh_mut(node)?, vertices, Some(bounds))?;
        }
        mapping += lap();

        renderer.render(&scene, &camera)?;
        if seconds >= next_report {
            // Only to time the GPU: a frame need not wait.
            renderer.wait()?;
            let stats = renderer.stats();
            let triangles = parts.iter().map(|it| it.geometry.triangle_count()).sum::<usize>();
            let recording = stats.record_time.as_secs_f64() * 1e3;
            println!(
                "{COUNT} characters of {triangles} triangles, in ms: joints {joints:.2}, map {mapping:.2}, deform \
                 {deforming:.2}, record {recording:.2}, GPU {:.2}; {} bytes uploaded",
                lap() - recording,
                stats.uploaded_bytes
            );
            next_report = seconds + 1.0;
        }
        Ok(())
    })
}

fn main() -> std::process::ExitCode {
    support::show("Crowd", example())
}
