//! Vertices that are written straight into the renderer's memory.

use meshlane::Result;

use crate::support::*;

/// Poses a mesh as its geometry, moved, and with its normals along x.
fn pose(renderer: &mut Renderer, mesh: &mut Mesh, shift: Vec3, bounds: Option<BoundingBox>) -> Result<()> {
    let mut vertices = renderer.map_vertices(&mesh.geometry)?;
    let VertexStreams { mut positions, normals: Some(mut normals), tangents: None, .. } = vertices.streams() else {
        panic!("a square has normals and no tangents")
    };
    for at in 0..positions.len() {
        positions.set_item(at, &(mesh.geometry.attribute(POSITION).unwrap().vec3(at)? + shift).to_array());
        normals.set_item(at, &[1.0, 0.0, 0.0]);
    }
    renderer.set_vertices(mesh, vertices, bounds)
}

#[test]
fn meshes_that_share_a_geometry_draw_their_own_poses_with_no_upload() {
    let renderer = &mut Validated::with(|options| options.force_staging = true);
    let mesh = Mesh::new(square(0.5), Material::new(Shading::Normals, Color::WHITE));
    let mut scene = scene_of([mesh.clone(), mesh.clone(), mesh]);
    let ids = scene.roots().to_vec();
    let along_x = [255, 128, 128, 255];
    let mut live = Vec::new();
    for frame in 0..40 {
        for (id, x) in [(ids[0], -0.5), (ids[1], 0.5)] {
            pose(renderer, scene.mesh_mut(id).unwrap(), vec3(x, x * (frame as f32 / 39.0), 0.0), None).unwrap();
        }
        renderer.render(&scene, &flat_camera()).unwrap();
        assert_eq!(renderer.stats().uploaded_bytes > 0, frame == 0);
        if frame % 10 == 9 {
            renderer.wait().unwrap();
            live.push(renderer.stats().live_bytes);
        }
    }
    assert_eq!(live, [live[0]; 4]);
    renderer.collect_resources(0);
    let image = renderer.picture(&scene);
    assert_quarters(&image, [CLEAR, along_x, along_x, CLEAR]);
    assert_at(&image, 0.0, 0.0, [128, 128, 255, 255]);
    scene.mesh_mut(ids[0]).unwrap().clear_mapped_vertices();
    assert_quarters(&renderer.picture(&scene), [CLEAR, along_x, CLEAR, CLEAR]);
}

#[test]
fn a_pose_is_culled_by_its_own_box() {
    let renderer = &mut Validated::new();
    let mut scene = scene_of([placed(square(1.0), paint(RED), [9.0, 0.0, 0.0])]);
    let around = |x: f32| Some(BoundingBox { min: vec3(x - 1.0, -1.0, 0.0), max: vec3(x + 1.0, 1.0, 0.0) });
    for (x, bounds, outcome) in [(-9.0, None, (1024, 0)), (-9.0, around(-9.0), (1024, 0)), (5.0, around(5.0), (0, 1))] {
        pose(renderer, scene.mesh_mut(scene.roots()[0]).unwrap(), Vec3::X * x, bounds).unwrap();
        assert_eq!((count(&renderer.picture(&scene), RED), renderer.stats().culled), outcome);
    }
}

#[test]
fn a_pose_must_suit_its_mesh_and_its_renderer() {
    let renderer = &mut Validated::new();
    let other = &mut Validated::new();
    let mut mesh = Mesh::new(square(1.0), paint(RED));
    let larger = square(1.0).to_non_indexed().unwrap();
    let vertices = renderer.map_vertices(&larger).unwrap();
    assert_fails(renderer.set_vertices(&mut mesh, vertices, None), ErrorKind::Mismatch, "6 vertices were mapped");
    let vertices = other.map_vertices(&mesh.geometry).unwrap();
    assert_fails(renderer.set_vertices(&mut mesh, vertices, None), ErrorKind::Argument, "another renderer");

    pose(renderer, &mut mesh, Vec3::ZERO, None).unwrap();
    assert_fails(other.render(&scene_of([mesh.clone()]), &flat_camera()), ErrorKind::Argument, "another renderer");
    mesh.geometry = larger.into();
    assert_fails(renderer.render(&scene_of([mesh]), &flat_camera()), ErrorKind::Mismatch, "the geometry has 6");
}
