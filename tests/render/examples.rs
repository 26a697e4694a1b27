//! The programs in `examples/`, each compiled into this test and drawn without a window.

#![allow(clippy::duplicate_mod, dead_code)]

#[path = "../../examples/basic_shapes.rs"]
mod basic_shapes;
#[path = "../../examples/crowd.rs"]
mod crowd;
#[path = "../../examples/instancing.rs"]
mod instancing;
#[path = "../../examples/lights.rs"]
mod lights;
#[path = "../../examples/multipass.rs"]
mod multipass;
#[path = "../../examples/picking.rs"]
mod picking;
#[path = "../../examples/sprites.rs"]
mod sprites;
#[path = "../../examples/textured_obj.rs"]
mod textured_obj;
#[path = "../../examples/triangle.rs"]
mod triangle;

use meshlane::Result;
use meshlane::window::{Button, Event, Key};

use crate::support::*;

/// Draws a frame of an example after these events, at this time.
fn player(
    example: Result<impl FnMut(&mut Renderer, &[Event], f32) -> Result<()>>,
    side: u32,
) -> impl FnMut(&[Event], f32) -> (Image, Stats) {
    let mut draw = example.unwrap();
    let mut renderer = Validated::new();
    renderer.set_size(side, side).unwrap();
    move |events, seconds| {
        draw(&mut renderer, events, seconds).unwrap();
        (renderer.read_screen().unwrap(), renderer.stats())
    }
}

#[test]
fn triangle() {
    let (image, _) = player(triangle::example(), 64)(&[], 0.0);
    assert_eq!([count(&image, [255, 0x88, 0, 255]), count(&image, BLACK)], [2048, 2048]);
    assert_at(&image, 0.9, 0.9, BLACK);
}

#[test]
fn basic_shapes() {
    // Ten pixels a metre.
    let (image, _) = player(basic_shapes::example(), 100)(&[], 0.0);
    let yellow = [255, 255, 0, 255];
    for (pixel, area) in [(RED, 24 * 24), (WHITE, 20), (GREEN, 200), (BLUE, 294), (yellow, 400)] {
        assert!(count(&image, pixel).abs_diff(area) <= 6, "{pixel:?} covers {}", count(&image, pixel));
    }
    let faces = pixels(&image).filter(|&[r, g, b, _]| r == b && r > 0 && g < 80).map(|pixel| pixel[0]);
    assert!(faces.collect::<std::collections::HashSet<_>>().len() >= 3);
}

#[test]
fn crowd() {
    let mut play = player(crowd::example(), 512);
    let (first, _) = play(&[], 0.0);
    let (second, stats) = play(&[], 0.5);
    assert!(stats.uploaded_bytes == 0 && stats.draws + stats.culled == 601, "{stats:?}");
    assert!(differing(&first, &second) > 5000);
    // Only the faces have white, and it shows wherever their bodies have moved.
    for image in [first, second] {
        let eyes = pixels(&image)
            .filter(|&[r, g, b, _]| r.min(g).min(b) > 175 && r.abs_diff(g) < 6 && r.abs_diff(b) < 3)
            .count();
        assert!(eyes > 50, "{eyes}");
    }
}

#[test]
fn textured_obj() {
    let mut play = player(textured_obj::example(), 96);
    let (image, _) = play(&[], 0.0);
    let roof = |image: &Image| pixels(image).filter(|&[r, g, _, _]| r / 2 > g).count();
    let door = |image: &Image| pixels(image).filter(|&[r, g, b, _]| g / 2 > r && g > b).count();
    assert!(roof(&image) > 400 && door(&image) > 50);
    assert!(at(&image, 0.3, 0.4)[0] / 2 > at(&image, 0.3, 0.4)[1], "the roof is on top");
    let half_turn = Event::Drag { button: Button::Left, delta: vec2(48.0, 0.0), modifiers: Default::default() };
    let (behind, _) = play(&[half_turn], 0.0);
    assert!(roof(&behind) > 400 && door(&behind) == 0);
}

#[test]
fn lights() {
    let mut play = player(lights::example(), 64);
    let mut floor_after = |keys: &str| {
        let (image, _) = play(&keys.chars().map(|key| Event::KeyDown(Key::Character(key))).collect::<Vec<_>>(), 0.0);
        [at(&image, 0.4, -0.1), at(&image, 0.9, -0.8)].map(|pixel| [0, 1, 2].map(|channel| pixel[channel] > 0))
    };
    assert_eq!(floor_after("234"), [[true; 3]; 2]);
    assert_eq!(floor_after("1"), [[false; 3]; 2]);
    assert_eq!(floor_after("2"), [[true, false, false]; 2]);
    assert_eq!(floor_after("23"), [[false, false, true]; 2]);
    assert_eq!(floor_after("34"), [[true; 3], [false; 3]]);
}

#[test]
fn multipass() {
    let mut play = player(multipass::example(), 64);
    let (image, _) = play(&[], 0.0);
    assert_at(&image, 0.95, 0.95, BLACK);
    assert!(count(&image, BLUE) > 500 && pixels(&image).filter(|&[r, _, b, _]| r > 150 && b < 80).count() > 150);
    assert!(differing(&play(&[], 1.0).0, &image) > 150);
}

#[test]
fn picking() {
    let mut play = player(picking::example(), 64);
    let click = |pixel| Event::Click { button: Button::Left, pixel, modifiers: Default::default() };
    let (image, _) = play(&[click([49, 14]), click([0, 0])], 0.0);
    let balls = (0..9).map(|ball| at(&image, (ball % 3 - 1) as f32 * 0.55, (1 - ball / 3) as f32 * 0.55));
    let painted: Vec<_> = balls.inspect(|pixel| assert!(pixel[0] > 200)).map(|pixel| pixel[1] < 100).collect();
    assert_eq!(painted, (0..9).map(|ball| ball == 2).collect::<Vec<_>>());
}

#[test]
fn instancing() {
    let mut play = player(instancing::example(), 96);
    let (first, _) = play(&[], 0.0);
    let (second, stats) = play(&[], 1.0);
    assert_eq!((stats.draws, stats.uploaded_bytes / (900 * 64)), (1, 1));
    assert!(differing(&first, &second) > 2000);
    let lean = |columns: std::ops::Range<usize>| {
        let half = pixels(&first).enumerate().filter(|(at, _)| columns.contains(&(at % 96)));
        half.map(|(_, [r, _, b, _])| i32::from(r) - i32::from(b)).sum::<i32>()
    };
    assert!(lean(0..48) < -50_000 && lean(48..96) > 50_000, "blue is on the left and red on the right");
}

#[test]
fn sprites() {
    let (image, stats) = player(sprites::example(), 720)(&[], 0.0);
    let discs = count(&image, [255, 0xcc, 0, 255]) as f32 / (std::f32::consts::PI * 16.0);
    assert!(stats.draws == 1 && (discs - 2000.0).abs() < 20.0, "{discs}");
}
