//! Many meshes: sorting, shared buffers, and noticing what changed.

use std::sync::Arc;

use meshlane::buffer::{Format, InterleavedBuffer};

use crate::support::*;

#[test]
fn each_of_many_different_meshes_keeps_its_own_place_material_and_id() {
    let colors = [RED, GREEN, BLUE];
    let textured = colors.map(|it| Arc::new(paint(WHITE).with_texture(solid(it))));
    let center = |at: u32| [at % 32, at / 32].map(|cell| (cell as f32 + 0.5) / 16.0 - 1.0);
    let nodes = (0..1024).map(|at| {
        let mut geometry = square(1.0 / 16.0);
        let [x, y] = center(at);
        let color = at as usize % 3;
        match at % 5 {
            0 => geometry = geometry.to_non_indexed().unwrap(),
            1 => geometry.set_index(geometry.index().unwrap().to_vec()),
            2 => geometry = with(geometry, OFFSET, per_instance(&[[9.0; 3], [0.0; 3]], 1)),
            _ => {}
        }
        let material = if at % 2 == 0 { textured[color].clone() } else { paint(colors[color]).into() };
        let mirror = vec3(if at % 7 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        Node::from(Mesh::new(geometry, material).with_pick_id(at)).at(vec3(x, y, 0.0)).scaled(mirror)
    });
    let scene = scene_of(nodes);
    for is_staged in [false, true] {
        let renderer = &mut Validated::with(|options| options.force_staging = is_staged);
        let image = renderer.picture(&scene);
        (0..1024).for_each(|at| assert_at(&image, center(at)[0], center(at)[1], colors[at as usize % 3]));
        assert_eq!(renderer.picture(&scene).pixels(), image.pixels());
        assert_eq!((renderer.stats().draws, renderer.stats().uploaded_bytes), (1024, 0));
        let pick = renderer.pick(&scene, &flat_camera(), [4, 61]).unwrap().unwrap();
        assert_eq!(pick.id, 34);
    }
}

#[test]
fn nothing_is_sorted_past_a_mesh_that_ignores_depth() {
    let over = changed(paint(WHITE).with_texture(solid(GREEN)), |it| (it.depth_test, it.depth_write) = (false, false));
    let layers = [(paint(RED), 2.0, 0.0), (over, 2.0, -1.0), (paint(BLUE), 1.0, 1.0)];
    let image =
        Validated::new().picture(&scene_of(layers.map(|(it, side, z)| placed(square(side), it, [0.0, 0.0, z]))));
    assert_eq!([count(&image, BLUE), count(&image, GREEN)], [1024, 3072]);
}

#[test]
fn every_kind_of_change_to_a_geometry_shows_in_the_next_frame() {
    let renderer = &mut Validated::new();
    let mut scene = Scene::new();
    let id = scene.add(Mesh::new(square(2.0), paint(RED).with_side(Side::Both)));
    let mut area_after = |change: &dyn Fn(&mut Geometry)| {
        change(Arc::get_mut(&mut scene.mesh_mut(id).unwrap().geometry).expect("the renderer holds no reference"));
        count(&renderer.picture(&scene), RED)
    };
    assert_eq!(area_after(&|_| {}), 4096);
    assert_eq!(area_after(&|it| it.transform(&mut Context::new(), &Mat4::from_scale(Vec3::splat(0.5))).unwrap()), 1024);
    assert!(area_after(&|it| it.set_index(vec![0_u16, 1, 2])).abs_diff(512) <= 16);
    assert_eq!(
        area_after(&|it| it.set_annotated_bounds(Some(BoundingBox { min: Vec3::splat(8.0), max: Vec3::splat(9.0) }))),
        0
    );
    assert_eq!(area_after(&|it| *it = square(0.5)), 256);
    assert_eq!(area_after(&|it| it.set_attribute(OFFSET, per_instance(&[[0.0; 3], [0.5; 3]], 1))), 512);
    assert_eq!(area_after(&|it| it.set_instance_count(Some(1)).unwrap()), 256);

    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let shared = InterleavedBuffer::new(&corners, 3).unwrap();
    let strip = |it: &mut Geometry| {
        *it = with(drawing(Primitive::TriangleStrip, &[]), POSITION, Attribute::interleaved(&shared, 3, 0).unwrap());
    };
    assert_eq!(area_after(&strip), 1024);
    assert_eq!(area_after(&|_| [0, 6].into_iter().for_each(|at| shared.set_value(at, -1.0).unwrap())), 2048);
}

#[test]
fn packed_attributes_of_different_formats_draw_side_by_side() {
    let colors = InterleavedBuffer::new(&[[9_u8, 9, 9, 9, 0, 255, 0, 255]; 4].concat(), 8).unwrap();
    let colors = Attribute::interleaved(&colors, 4, 4).unwrap().with_format(Format::Unorm8).unwrap();
    let corners = InterleavedBuffer::new(&[-1_i16, 0, 0, 9, 0, 0, 0, 9, -1, 1, 0, 9, 0, 1, 0, 9], 4).unwrap();
    let geometry =
        with(drawing(Primitive::TriangleStrip, &[]), POSITION, Attribute::interleaved(&corners, 3, 0).unwrap());
    let material = changed(paint(WHITE), |it| it.vertex_colors = true);
    let image = Validated::new().picture_of(Mesh::new(with(geometry, COLOR, colors), material));
    assert_quarters(&image, [GREEN, CLEAR, CLEAR, CLEAR]);
}

#[test]
fn a_decal_stays_in_front_of_its_surface_at_any_distance() {
    let decal = changed(paint(GREEN), |it| it.polygon_offset = Some(PolygonOffset::DECAL));
    for distance in [0.5, 30.0, 4000.0] {
        // Rounding can leave a decal a few steps of a float behind its surface.
        let layers = [(decal.clone(), 1.0 + 4e-6), (paint(RED), 1.0)];
        let scene = scene_of(layers.map(|(it, far)| placed(square(distance * 3.0), it, [0.0, 0.0, -distance * far])));
        let camera = Camera::perspective(degrees(90.0), meters(0.1), meters(5000.0));
        assert_eq!(count(&Validated::new().picture_from(&scene, &camera), GREEN), 4096, "{distance}");
    }
}

#[test]
fn a_pipeline_cache_is_taken_back_even_when_damaged() {
    let first = &mut Validated::new();
    let scene = scene_of([Mesh::new(square(2.0), paint(RED))]);
    first.picture(&scene);
    let stored = first.pipeline_cache().unwrap();
    assert!(stored.len() >= 32);
    for bytes in [stored.clone(), stored[..20].to_vec(), changed(stored, |it| it[0] ^= 1)] {
        assert_eq!(count(&Validated::with(|options| options.pipeline_cache = bytes).picture(&scene), RED), 4096);
    }
}

#[test]
fn removing_siblings_in_any_order_keeps_the_rest_in_order() {
    let mut scene = Scene::new();
    let mut kept = Vec::from_iter((0..500).map(|_| scene.add(Node::default())));
    for step in 0..600 {
        scene.remove(kept.remove(step * 7919 % kept.len())).unwrap();
        if step % 4 == 0 {
            kept.push(scene.add(Node::default()));
        }
        assert!(scene.walk().map(|placed| placed.id).eq(kept.iter().copied()));
        assert_eq!(scene.roots(), kept);
    }
}
