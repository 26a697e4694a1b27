//! The CPU's time for a frame of 100 characters: skinned in the shader, against skinned on one thread and uploaded.
//!
//! Each side is given the same joint matrices, and is timed from there until the frame is recorded. Their pictures
//! must agree.

use std::sync::Arc;
use std::time::{Duration, Instant};

use meshlane::buffer::Attribute;
use meshlane::builder::Capsule;
use meshlane::geometry::{Geometry, POSITION, SKIN_INDEX, SKIN_WEIGHT};
use meshlane::glam::{Mat4, Quat, Vec3, vec3};
use meshlane::kernel::{DeformOutput, Deformer, DeformerNormals, DeformerOptions, Pose};
use meshlane::math::BoundingBox;
use meshlane::render::{Renderer, RendererOptions};
use meshlane::scene::{Camera, Color, Image, Light, Material, Mesh, Node, NodeId, Scene, Shading};
use meshlane::units::{degrees, meters};
use meshlane::{Context, Result};

const CHARACTERS: usize = 100;
const JOINTS: usize = 45;
const HEIGHT: f32 = 1.8;
const FRAMES: usize = 8;
const DRAWN_ONE_IN: usize = 17;
const SIDE: u32 = 160;

/// As large as a game's character. Each vertex blends the four joints around it.
fn character() -> Result<Geometry> {
    let body = Capsule::new().radius(meters(0.3)).height(meters(HEIGHT - 0.6));
    let mut body = body.cap_segments(16).radial_segments(63).height_segments(107).build()?;
    body.transform(&mut Context::new(), &Mat4::from_translation(Vec3::Y * HEIGHT / 2.0))?;
    let mut joints = Vec::new();
    let mut weights = Vec::new();
    for position in body.attribute(POSITION).expect("a capsule has positions").to_packed().chunks(3) {
        let along = (position[1] / HEIGHT).clamp(0.0, 0.999) * (JOINTS - 3) as f32;
        joints.extend([0, 1, 2, 3].map(|step| along as u8 + step));
        weights.extend([1.0 - along.fract(), 1.0, 1.0, along.fract()].map(|weight| weight / 3.0));
    }
    body.set_attribute(SKIN_INDEX, Attribute::from_packed(&joints, 4)?);
    body.set_attribute(SKIN_WEIGHT, Attribute::from_packed(&weights, 4)?);
    // No side's time depends on the triangles, and a software driver would take seconds over them all.
    body.set_index(Vec::from_iter(body.triangles().step_by(DRAWN_ONE_IN).flatten()));
    Ok(body)
}

fn joint_matrices(character: usize, frame: usize) -> [Mat4; JOINTS] {
    let mut matrix = Mat4::IDENTITY;
    std::array::from_fn(|joint| {
        let pivot = Vec3::Y * HEIGHT * joint as f32 / JOINTS as f32;
        let bend = Quat::from_rotation_z(((character * 7 + frame) as f32 - joint as f32 * 0.1).sin() * 0.03);
        matrix *= Mat4::from_rotation_translation(bend, pivot) * Mat4::from_translation(-pivot);
        matrix
    })
}

/// As a model has, each character has a node for each of its joints.
fn crowd(body: &Arc<Geometry>, has_shadow: bool) -> Result<(Scene, Vec<NodeId>)> {
    let mut scene = Scene::new();
    let material = Arc::new(Material::new(Shading::Normals, Color::WHITE));
    let mut meshes = Vec::new();
    for at in 0..CHARACTERS {
        let root = scene.add(Node::default().at(vec3((at % 10) as f32 - 4.5, 0.0, (at / 10) as f32 * -1.5)));
        (0..JOINTS).try_fold(root, |parent, joint| {
            scene.add_child(if joint % 9 == 0 { root } else { parent }, Node::default())
        })?;
        meshes.push(scene.add_child(root, Mesh::new(body.clone(), material.clone()))?);
    }
    let sun = Light::directional(Color::WHITE, 1.0);
    scene.add(if has_shadow { sun.with_shadow() } else { sun });
    Ok((scene, meshes))
}

struct Outcome {
    best: Duration,
    uploaded_bytes: u64,
    draws: u64,
    picture: Image,
}

type Poser<'a> = &'a mut dyn FnMut(&mut Renderer, &mut Mesh, &[Mat4]) -> Result<()>;

fn run(body: &Arc<Geometry>, has_shadow: bool, pose: Poser<'_>) -> Result<Outcome> {
    let (mut scene, meshes) = crowd(body, has_shadow)?;
    let mut renderer = Renderer::with_options(SIDE, SIDE, &RendererOptions::default().samples(1))?;
    let camera = Camera::perspective(degrees(50.0), meters(0.1), meters(100.0));
    let camera = camera.looking_at(vec3(0.0, 10.0, 9.0), vec3(0.0, 0.0, -5.0));
    let mut best = Duration::MAX;
    for frame in 0..FRAMES {
        let poses = Vec::from_iter((0..CHARACTERS).map(|character| joint_matrices(character, frame)));
        let start = Instant::now();
        for (&mesh, matrices) in meshes.iter().zip(&poses) {
            pose(&mut renderer, scene.mesh_mut(mesh)?, matrices)?;
        }
        let posing = start.elapsed();
        renderer.render(&scene, &camera)?;
        renderer.wait()?;
        best = best.min(posing + renderer.stats().record_time);
    }
    let stats = renderer.stats();
    assert_eq!(stats.culled, 0);
    Ok(Outcome { best, uploaded_bytes: stats.uploaded_bytes, draws: stats.draws, picture: renderer.read_screen()? })
}

fn check_alike(a: &Image, b: &Image) {
    let pairs = a.pixels().chunks(4).zip(b.pixels().chunks(4));
    let covered = pairs.clone().filter(|(a, _)| a[3] > 0).count();
    let differing = pairs.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2)).count();
    assert!(covered > 300 && differing * 200 < covered, "{differing} of {covered} pixels differ");
}

fn main() -> Result<()> {
    let body = Arc::new(character()?);
    let context = &mut Context::new().single_threaded();
    let [joints, weights] = [SKIN_INDEX, SKIN_WEIGHT].map(|name| body.attribute(name).expect("it has a skin").view());
    let skin = DeformerOptions::default().skin(joints.stream(), weights.stream()).normals(DeformerNormals::Skinned);
    let deformer = body.with_mesh(|rest| Deformer::new(context, rest, &skin))?;
    println!("{CHARACTERS} characters of {} vertices and {JOINTS} joints\n", body.vertex_count());
    println!("| Shadow | Skinned by | Time | Draws | Uploaded bytes | Against the shader |");
    println!("| --- | --- | ---: | ---: | ---: | ---: |");
    for has_shadow in [false, true] {
        let shader = run(&body, has_shadow, &mut |_, mesh, matrices| mesh.set_joint_matrices(matrices))?;
        let uploading = run(&body, has_shadow, &mut |_, mesh, matrices| {
            mesh.geometry_mut().deform(context, &deformer, &Pose::default().matrices(matrices))
        })?;
        let mapping = run(&body, has_shadow, &mut |renderer, mesh, matrices| {
            let mut vertices = renderer.map_vertices(&mesh.geometry)?;
            let mut bounds = BoundingBox::EMPTY;
            let streams = vertices.streams();
            let output = DeformOutput::default().mapped(true).with_position(streams.positions).with_bounds(&mut bounds);
            let output = streams.normals.into_iter().fold(output, DeformOutput::with_normal);
            deformer.run(context, &Pose::default().matrices(matrices), output)?;
            renderer.set_vertices(mesh, vertices, Some(bounds))
        })?;
        for (name, side) in
            [("the shader", &shader), ("a deformer, uploaded", &uploading), ("a deformer, mapped", &mapping)]
        {
            check_alike(&shader.picture, &side.picture);
            let Outcome { best, uploaded_bytes, draws, .. } = side;
            let ratio = best.div_duration_f64(shader.best);
            let shadow = if has_shadow { "yes" } else { "no" };
            println!("| {shadow} | {name} | {} us | {draws} | {uploaded_bytes} | {ratio:.1}x |", best.as_micros());
        }
    }
    Ok(())
}
