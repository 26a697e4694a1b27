//! Rings of decals.

use crate::support::*;

/// One texel of [`quarters`] on a square of side 1.
fn spot(x: f32, y: f32, uv: [f32; 2]) -> Geometry {
    let mut spot = with(square(1.0), UV, floats(&[uv; 4]));
    spot.transform(&mut Context::new(), &Mat4::from_translation(vec3(x, y, 0.0))).unwrap();
    spot
}

#[test]
fn a_ring_is_one_draw_in_which_the_oldest_give_way_and_the_newest_lie_on_top() {
    let renderer = &mut Validated::with(|options| options.force_staging = true);
    let mut scene = scene_of([Mesh::new(square(2.0), paint(BLACK))]);
    // Room for two and a half, so that a decal wraps around the end.
    let ring = scene.add(DecalRing::new(paint(WHITE).with_texture(quarters()), 5).unwrap());
    let [red, green, blue] = [[0.25, 0.75], [0.75, 0.75], [0.25, 0.25]];
    let steps = [
        (spot(-0.5, 0.5, red), [RED, BLACK, BLACK, BLACK]),
        (spot(0.5, 0.5, green), [RED, GREEN, BLACK, BLACK]),
        (spot(-0.5, -0.5, blue), [BLACK, GREEN, BLUE, BLACK]),
        (spot(-0.5, -0.5, red), [BLACK, BLACK, RED, BLACK]),
        (spot(0.5, -0.5, green), [BLACK, BLACK, RED, GREEN]),
    ];
    for (number, (decal, quarters)) in steps.iter().enumerate() {
        scene.decals_mut(ring).unwrap().push(decal).unwrap();
        let image = renderer.picture(&scene);
        assert_quarters(&image, *quarters);
        assert_eq!(count(&image, BLACK), quarters.iter().filter(|&&it| it == BLACK).count() * 1024);
        assert_eq!(renderer.stats().draws, 2);
        assert!(number == 0 || renderer.stats().uploaded_bytes == 6 * 36);
    }

    let decals = scene.decals_mut(ring).unwrap();
    let large = meshlane::builder::Plane::new().width_segments(3).build().unwrap();
    assert_fails(decals.push(&large), ErrorKind::Capacity, "6 triangles, but the ring holds 5");
    assert!(decals.len() == 2 && decals.pop() && decals.len() == 1);
    scene.node_mut(ring).unwrap().matrix = Mat4::from_scale(vec3(-1.0, 1.0, 1.0));
    assert_quarters(&renderer.picture(&scene), [BLACK, BLACK, BLACK, RED]);
}
