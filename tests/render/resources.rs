//! The cache of buffers and textures.

use std::sync::Arc;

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
    let (mut scene, mut renderers) = (textured_square(), [Validated::new(), Validated::new()]);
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
    let (renderer, scene) = (&mut Validated::new(), textured_square());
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

#[test]
fn memory_is_flat_over_rebuilds_with_frames_in_flight() {
    let renderer = &mut Validated::with(|options| (options.frames_in_flight, options.force_staging) = (3, true));
    let mut live_after = |rebuilds, collects: bool| {
        for _ in 0..rebuilds {
            renderer.age_resources();
            renderer.render(&textured_square(), &flat_camera()).unwrap();
            renderer.collect_resources(if collects { 2 } else { u32::MAX });
        }
        renderer.wait().unwrap();
        renderer.stats().live_bytes
    };
    let settled = live_after(3, true);
    assert_eq!(live_after(50, true), settled);
    assert!(live_after(3, false) > settled);
}
