//! The loop that the renderer's examples run in: a window, or with `OUT.png` as the argument, one frame to that file.

use std::process::ExitCode;

use meshlane::Result;
use meshlane::render::Renderer;
use meshlane::window::{Event, Key, Window};

/// Draws one frame, given the events since the last one and the seconds since the first.
pub trait Draw: FnMut(&mut Renderer, &[Event], f32) -> Result<()> {}

impl<F: FnMut(&mut Renderer, &[Event], f32) -> Result<()>> Draw for F {}

pub fn show(title: &str, draw: Result<impl Draw>) -> ExitCode {
    let outcome = draw.and_then(|draw| match std::env::args_os().nth(1) {
        Some(path) => to_file(path.as_ref(), draw),
        None => in_window(title, draw),
    });
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn in_window(title: &str, mut draw: impl Draw) -> Result<()> {
    let mut window = Window::open(title, 720, 720)?;
    while window.is_open() {
        let events = window.poll_events()?;
        let seconds = window.timer().elapsed().value();
        draw(window.renderer(), &events, seconds)?;
        window.present()?;
        if events.contains(&Event::KeyDown(Key::Escape)) {
            window.close();
        }
    }
    Ok(())
}

fn to_file(path: &std::path::Path, mut draw: impl Draw) -> Result<()> {
    let mut renderer = Renderer::new(720, 720)?;
    draw(&mut renderer, &[], 0.0)?;
    meshlane::io::write_png(path, &renderer.read_screen()?)
}
