//! `meshlane view` on an X server of the test's own, with real input events and screenshots.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use meshlane::window::{Button, Event, Orbit, Window};

use crate::commands::{BACKGROUND, ended_with, folder_with_clips, folder_with_cube, meshlane};
use crate::support::*;

const PATIENCE: Duration = Duration::from_secs(60);

/// Ends with the test, however that ends.
struct Process(Option<Child>);

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            // Asked, not killed, so that Xvfb removes its socket.
            let _ = Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status();
            let _ = child.wait();
        }
    }
}

struct Display {
    name: String,
    framebuffer: PathBuf,
    _server: Process,
}

impl Display {
    fn new(folder: &std::path::Path) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "240x180x24", "-nolisten", "tcp", "-noreset", "-nocursor"]);
        let server = server.arg("-fbdir").arg(folder).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(Some(server.spawn().expect("this test needs Xvfb")));
        let mut number = String::new();
        BufReader::new(server.0.as_mut().unwrap().stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let name = format!(":{}", number.trim().parse::<u32>().expect("Xvfb names its display"));
        Self { name, framebuffer: folder.join("Xvfb_screen0"), _server: server }
    }

    /// Runs a chain of xdotool's commands, and returns what they print.
    fn act(&self, commands: &str) -> String {
        ended_with(0, Command::new("xdotool").env("DISPLAY", &self.name).args(commands.split(' ')).output())
    }

    fn screenshot(&self) -> Image {
        let file = std::fs::read(&self.framebuffer).unwrap();
        let pixels = file[file.len() - 240 * 180 * 4..].as_chunks().0.iter();
        Image::new(240, 180, pixels.flat_map(|&[b, g, r, _]| [r, g, b, 255]).collect()).unwrap()
    }

    /// Acts, then waits for a screen that stands still and passes a check.
    fn after(&self, commands: &str, check: impl Fn(&Image) -> bool) -> Image {
        self.act(commands);
        let start = Instant::now();
        let mut last = self.screenshot();
        loop {
            std::thread::sleep(Duration::from_millis(40));
            let image = self.screenshot();
            if image.pixels() == last.pixels() && check(&image) {
                return image;
            }
            if start.elapsed() > PATIENCE {
                let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/viewer.png");
                meshlane::io::write_png(path, &image).unwrap();
                panic!("after {commands:?} the screen stayed as in {path}");
            }
            last = image;
        }
    }
}

/// The pixels that are neither the window's background nor the server's.
fn model_area(image: &Image) -> usize {
    pixels(image).filter(|pixel| ![BACKGROUND, BLACK].contains(pixel)).count()
}

#[test]
fn the_viewer_follows_the_keyboard_the_mouse_and_its_window() {
    let folder = folder_with_cube();
    let display = Display::new(folder.path());
    let mut viewer = meshlane(folder.path(), "view cube.obj --size 160x120");
    let viewer = viewer.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
    let mut viewer = Process(Some(viewer.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()));
    let first = display.after("mousemove 80 60", |image| model_area(image) > 3000 && count(image, BLACK) == 24000);
    let area = model_area(&first);
    let middle = |image: &Image| image.pixel(80, 60).unwrap();
    let is_first = |image: &Image| image.pixels() == first.pixels();
    let window = display.act("search --name cube.obj").trim().to_owned();

    display.after(&format!("windowfocus --sync {window} key w"), |image| (200..area / 3).contains(&model_area(image)));
    display.after("key w n", |image| count(image, [128, 128, 255, 255]) > area / 4);
    display.after("key n l", |image| count(image, middle(image)) > area * 9 / 10 && middle(image) != BACKGROUND);
    display.after("key l", is_first);

    display.after("click 1", |image| middle(image)[0] / 4 * 3 > middle(image)[2]);
    display.after("mousemove 2 2 click 1", is_first);
    display.after("mousemove 65 70 keydown shift click 1 keyup shift", |image| {
        (60..600).contains(&differing(image, &first))
    });
    display.after("key BackSpace", is_first);

    let has_turned = |image: &Image| differing(image, &first) > area / 10 && model_area(image) > area / 2;
    display.after("mousedown 1 mousemove 75 70 mouseup 1", has_turned);
    display.after("key r", is_first);
    display.after("mousedown 3 mousemove 155 70 mouseup 3", |image| middle(image) == BACKGROUND);
    display.after("key r click --repeat 5 --delay 1 5", |image| (area / 20..area / 2).contains(&model_area(image)));
    display.after("key r", is_first);
    display.act("keydown Left");
    let start = Instant::now();
    while !has_turned(&display.screenshot()) {
        assert!(start.elapsed() < PATIENCE, "a held arrow does not turn the model");
        std::thread::sleep(Duration::from_millis(20));
    }
    display.after("keyup Left key r", is_first);

    let fills_screen = |image: &Image| count(image, BLACK) == 0 && model_area(image).abs_diff(area * 9 / 4) < area / 8;
    display.after(&format!("windowsize {window} 240 180"), fills_screen);
    display.after(&format!("windowsize {window} 1 1"), |image| count(image, BLACK) >= 240 * 180 - 1);
    display.after(&format!("windowunmap --sync {window} windowsize {window} 160 120"), |image| model_area(image) == 0);
    display.after(&format!("windowmap --sync {window}"), is_first);

    display.act(&format!("windowfocus --sync {window} key Escape"));
    let start = Instant::now();
    while viewer.0.as_mut().unwrap().try_wait().unwrap().is_none() {
        assert!(start.elapsed() < PATIENCE, "escape does not close the viewer");
        std::thread::sleep(Duration::from_millis(20));
    }
    let text = ended_with(0, viewer.0.take().unwrap().wait_with_output());
    for words in ["picked mesh 0", "instance 0, triangle", "picked nothing", "stamped a decal of"] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn the_viewer_plays_and_pauses_clips() {
    let folder = folder_with_clips();
    let display = Display::new(folder.path());
    let mut viewer = meshlane(folder.path(), "view slide.gltf --size 160x120 --clip Up");
    let viewer = viewer.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
    let mut viewer = Process(Some(viewer.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()));
    let start = Instant::now();
    let mut areas = std::collections::HashSet::new();
    while areas.len() < 4 {
        assert!(start.elapsed() < PATIENCE, "the model does not move");
        areas.insert(model_area(&display.screenshot()));
        std::thread::sleep(Duration::from_millis(20));
    }
    let window = display.act("search --name slide.gltf").trim().to_owned();
    display.after(&format!("windowfocus --sync {window} key c p"), |_| true);
    display.act("key q");
    let text = ended_with(0, viewer.0.take().unwrap().wait_with_output());
    assert_eq!(text, "playing \"Up\", clip 2 of 2\nplaying \"Across\", clip 1 of 2\n");
}

/// A window needs `DISPLAY`, so the test runs itself again with one.
#[test]
fn a_window_whose_renderer_was_replaced_refuses_to_present() {
    const IS_INNER: &str = "MESHLANE_TEST_HAS_DISPLAY";
    if std::env::var_os(IS_INNER).is_none() {
        let folder = tempfile::tempdir().unwrap();
        let display = Display::new(folder.path());
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["whose_renderer_was_replaced", "--nocapture"]).env(IS_INNER, "1").env("MESHLANE_VALIDATION", "1");
        let text = ended_with(0, again.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY").output());
        return assert!(text.contains("1 passed"), "{text}");
    }
    let mut window = Window::open("test", 32, 32).unwrap();
    let show =
        |window: &mut Window| window.renderer().render(&Scene::new(), &flat_camera()).and_then(|()| window.present());
    show(&mut window).unwrap();
    let own = std::mem::replace(window.renderer(), Renderer::new(32, 32).unwrap());
    assert_fails(show(&mut window), ErrorKind::Argument, "renderer was replaced");
    *window.renderer() = own;
    show(&mut window).unwrap();
}

#[test]
fn with_no_display_the_viewer_says_so() {
    let folder = folder_with_cube();
    let output = meshlane(folder.path(), "view cube.obj").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output();
    assert!(ended_with(1, output).contains("there is no display"));
}

#[test]
fn an_orbit_keeps_the_target_under_a_pan_and_never_passes_the_pole() {
    let size = [200, 100];
    let on_screen = |orbit: &Orbit| {
        let clip = orbit.camera().view_projection(2.0).unwrap().project_point3(Vec3::ZERO);
        vec2(clip.x * 100.0, clip.y * -50.0)
    };
    for camera in [flat_camera(), deep_camera()] {
        let camera = camera.looking_at(vec3(1.0, 2.0, 3.0), Vec3::ZERO);
        let mut orbit = Orbit::new(camera, Vec3::ZERO);
        assert!(orbit.camera().matrix.abs_diff_eq(camera.matrix, 1e-5));
        assert!(orbit.handle(&Event::Scroll(3.0), size) && !orbit.handle(&Event::Resize(size), size));
        let drag = Event::Drag { button: Button::Right, delta: vec2(30.0, -10.0), modifiers: Default::default() };
        orbit.handle(&drag, size);
        assert!(on_screen(&orbit).abs_diff_eq(vec2(30.0, -10.0), 1e-3), "{}", on_screen(&orbit));

        orbit.rotate(degrees(0.0), degrees(500.0));
        orbit.zoom(0.0);
        assert!(orbit.camera().matrix.y_axis.y > 0.0 && orbit.camera().view_projection(1.0).is_ok());
    }
}
