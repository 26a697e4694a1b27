//! The cache of buffers and textures.

use std::sync::Arc;

use meshlane::buffer::InterleavedBuffer;

use crate::support::*;

fn uploaded(renderer: &mut Validated, scene: &Scene) -> u64 {
    renderer.render(scene, &flat_camera()).unwrap();
    renderer.stats().uploaded_bytes
}

fn textured_square() -> Scene {
    scene_of([Mesh::new(square(2.0), paint(WHITE).with_texture(quarters()))])
}

#[test]
fn only_what_changed_is_uploaded_on_either_path() {
    for (is_staged, is_dynamic) in [(false, false), (true, false), (true, true)] {
        let renderer = &mut Validated::with(|options| options.force_staging = is_staged);
        let offsets = changed(per_instance(&[[-0.5, 0.5, 0.0]], 1), |it| it.set_dynamic(is_dynamic));
        let size = offsets.view().bytes().len() as u64;
        let mut scene = Scene::new();
        let id = scene.add(Mesh::new(with(square(0.5), OFFSET, offsets), paint(WHITE).with_texture(solid(RED))));
        let first = uploaded(renderer, &scene);
        assert!(first > size);
        let staged_buffers = if is_staged { first - 4 - size * u64::from(is_dynamic) } else { 0 };
        assert_eq!(renderer.stats().staged_bytes, staged_buffers + 4);
        assert_eq!(uploaded(renderer, &scene), 0);

        // No frame is waited for, so each write meets a buffer that the GPU may be reading.
        for x in [0.1, 0.2, 0.3, 0.4, 0.5] {
            let offsets = scene.mesh_mut(id).unwrap().geometry_mut().attribute_mut(OFFSET).unwrap();
            offsets.set_component(0, 0, x).unwrap();
            assert_eq!(uploaded(renderer, &scene), size);
            assert_eq!(renderer.stats().staged_bytes, if is_staged && !is_dynamic { size } else { 0 });
        }
        assert_quarters(&renderer.read_screen().unwrap(), [CLEAR, RED, CLEAR, CLEAR]);

        let material = scene.mesh_mut(id).unwrap().materials.iter_mut().next().unwrap();
        let TextureSource::Image(image) = &mut material.textures[0].source else { unreachable!() };
        Arc::get_mut(image).unwrap().pixels_mut().copy_from_slice(&BLUE);
        assert_eq!(uploaded(renderer, &scene), 4);
        assert_quarters(&renderer.read_screen().unwrap(), [CLEAR, BLUE, CLEAR, CLEAR]);
    }
}

#[test]
fn two_renderers_each_upload_a_shared_geometry_once() {
    let mut scene = textured_square();
    let mut renderers = [Validated::new(), Validated::new()];
    let [first, second] = renderers.each_mut().map(|renderer| uploaded(renderer, &scene));
    assert!(first > 0 && first == second);
    assert_eq!(renderers.each_mut().map(|renderer| uploaded(renderer, &scene)), [0, 0]);

    let uv = scene.mesh_mut(scene.roots()[0]).unwrap().geometry_mut().attribute_mut(UV).unwrap();
    uv.planes_mut::<f32, 2>().unwrap()[0].fill(0.0);
    for renderer in &mut renderers {
        assert_quarters(&renderer.picture(&scene), [RED, RED, BLUE, BLUE]);
    }
}

#[test]
fn collecting_drops_what_was_idle_for_that_many_cycles() {
    let renderer = &mut Validated::new();
    let scene = textured_square();
    let whole = uploaded(renderer, &scene);
    let out_of_view = flat_camera().looking_at(vec3(9.0, 0.0, 5.0), vec3(9.0, 0.0, 0.0));
    for (idle, cycles, is_kept) in [(1, 2, true), (2, 2, false), (0, 1, true), (1, 1, false), (0, 0, false)] {
        for _ in 0..idle {
            renderer.age_resources();
            renderer.render(&scene, &out_of_view).unwrap();
        }
        renderer.collect_resources(cycles);
        assert_eq!(uploaded(renderer, &scene), if is_kept { 0 } else { whole }, "idle {idle}, collect({cycles})");
    }
    renderer.collect_resources(0);
    assert_quarters(&renderer.read_screen().unwrap(), [RED, GREEN, BLUE, WHITE]);
}

/// Every kind of thing that a renderer keeps a copy of, made anew.
fn short_lived_scene() -> Scene {
    let mut mesh = crate::skinning::banner(1);
    mesh.geometry_mut().add_morph_target(MorphTarget::new(floats(&[[0.0; 3]; 4]))).unwrap();
    mesh.set_morph_weight(0, 0.1).and(mesh.set_joint_matrices(&[Mat4::IDENTITY; 2])).unwrap();
    mesh.materials = changed(paint(WHITE).with_texture(quarters()), |it| it.wireframe = true).into();
    scene_of([mesh])
}

fn live_after(renderer: &mut Renderer, frames: usize) -> u64 {
    (0..frames).for_each(|_| renderer.render(&short_lived_scene(), &flat_camera()).unwrap());
    renderer.wait().unwrap();
    renderer.stats().live_bytes
}

#[test]
fn what_is_destroyed_is_freed_with_frames_in_flight() {
    let renderer = &mut Validated::with(|options| (options.frames_in_flight, options.force_staging) = (3, true));
    renderer.render(&Scene::new(), &flat_camera()).unwrap();
    let settled = live_after(renderer, 1);
    assert_eq!(live_after(renderer, 50), settled);
    let kept = short_lived_scene();
    let whole = uploaded(renderer, &kept);
    assert!(live_after(renderer, 5) > settled);
    assert_eq!(uploaded(renderer, &kept), 2 * 48, "of {whole}, only the joint matrices go again");
    drop(kept);
    assert_eq!(live_after(renderer, 0), settled);
}

#[test]
fn memory_is_flat_over_ten_thousand_frames_of_churn() {
    // The limit also counts the room that is free within blocks, so it finds fragmentation.
    let options = RendererOptions::default().samples(1).force_staging(true).memory_limit(1 << 20);
    let renderer = &mut Renderer::with_options(1, 1, &options).unwrap();
    let settled = live_after(renderer, 10);
    assert_eq!(live_after(renderer, 10_000), settled);
}

#[test]
fn changing_a_range_uploads_that_range() {
    let corners = |x: f32| [[x, -1.0, 0.0], [x + 0.5, -1.0, 0.0], [x, 1.0, 0.0]];
    for (is_staged, is_interleaved) in [(false, false), (true, false), (true, true)] {
        let renderer = &mut Validated::with(|options| options.force_staging = is_staged);
        let position = match is_interleaved {
            true => Attribute::interleaved(&InterleavedBuffer::new(&[0.0_f32; 900], 3).unwrap(), 3, 0).unwrap(),
            false => floats(&[[0.0; 3]; 300]),
        };
        let mut scene = Scene::new();
        let id = scene.add(Mesh::new(with(Geometry::new(), POSITION, position), paint(RED)));
        let write = |scene: &mut Scene, first: usize, x| {
            let position = scene.mesh_mut(id).unwrap().geometry_mut().attribute_mut(POSITION).unwrap();
            position
                .edit_range(first..first + 3, |mut items| items.copy_from(floats(&corners(x)).view().stream()))
                .unwrap();
        };
        assert!(uploaded(renderer, &scene) >= 3600);
        // No frame is waited for, and ranges that touch those of earlier frames do not grow.
        for (first, x) in [(30, -1.0), (33, -0.5)] {
            write(&mut scene, first, x);
            assert_eq!(uploaded(renderer, &scene), 36);
        }
        // Changes add up while the mesh is not drawn, and bytes that are written twice go once.
        scene.node_mut(id).unwrap().visible = false;
        for (first, x) in [(297, 9.0), (0, 0.0), (297, 0.5)] {
            write(&mut scene, first, x);
            assert_eq!(uploaded(renderer, &scene), 0);
        }
        scene.node_mut(id).unwrap().visible = true;
        assert_eq!(uploaded(renderer, &scene), 72);
        let image = renderer.read_screen().unwrap();
        assert_eq!(count(&image, RED), 64 * 64 / 2);
        assert_eq!(differing(&image, &Validated::new().picture(&scene)), 0);
    }
}
