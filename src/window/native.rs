//! The window.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;

use super::input::Input;
use super::pump::Pump;
use super::swapchain::{NativeSurface, Swapchain};
use super::{Event, Key};
use crate::Result;
use crate::error::ensure;
use crate::render::gpu::Device;
use crate::render::{Renderer, RendererOptions};
use crate::units::Timer;

/// X11 counts a window's pixels in 16 signed bits.
const MAX_SIDE: u32 = i16::MAX as u32;
/// Nothing is presented to a hidden window, so this takes the display's place in pacing a loop.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// A window with a [`Renderer`] whose screen follows its size.
///
/// Each frame, take its events, draw, and [`present`](Self::present). All of a program's windows belong to one thread,
/// which outside Linux must be the main one.
pub struct Window {
    // Dropped in this order.
    swapchain: Option<Swapchain>,
    renderer: Renderer,
    /// The one that was chosen for the surface. `renderer` can be replaced with one on another.
    device: Arc<Device>,
    surface: NativeSurface,
    pump: Rc<RefCell<Pump>>,
    frames_in_flight: u32,
    input: Input,
    timer: Timer,
    is_open: bool,
    is_covered: bool,
    is_hidden: bool,
    /// Wayland never says that a window is minimized: it just stops asking for frames, and presenting would block. So
    /// after each frame we wait to be asked, and until then the window counts as hidden.
    awaits_compositor: bool,
}

impl Window {
    /// Opens a window with this many pixels inside. With no display, the error says so.
    pub fn open(title: &str, width: u32, height: u32) -> Result<Self> {
        Self::with_options(title, width, height, &RendererOptions::default())
    }

    /// As [`open`](Self::open), with options for its renderer.
    pub fn with_options(title: &str, width: u32, height: u32, options: &RendererOptions) -> Result<Self> {
        options.check()?;
        let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        ensure!(fits, Argument, "the window is {width} x {height}; a side must be 1 to {MAX_SIDE}");
        let pump = Pump::shared()?;
        let attributes = winit::window::Window::default_attributes().with_inner_size(PhysicalSize::new(width, height));
        let surface = NativeSurface::new(pump.borrow_mut().open(attributes.with_title(printable(title)))?, options)?;
        // Presenting is a submission of its own.
        let frames_in_flight = options.frames_in_flight * 2;
        let options = RendererOptions { frames_in_flight, ..options.clone() };
        let device = surface.open_device(&options)?;
        Ok(Self {
            swapchain: None,
            renderer: Renderer::on(device.clone(), [width, height], &options)?,
            device,
            surface,
            pump,
            frames_in_flight,
            input: Input::default(),
            timer: Timer::new(),
            is_open: true,
            is_covered: false,
            is_hidden: false,
            awaits_compositor: false,
        })
    }

    /// Whether neither the user nor [`close`](Self::close) has asked to close it. It stays on show until dropped.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Makes [`is_open`](Self::is_open) false.
    pub fn close(&mut self) {
        self.is_open = false;
    }

    /// Whether it is minimized or wholly covered, so that drawing would be wasted.
    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    /// The width and height inside it, as of the last events.
    pub fn size(&self) -> [u32; 2] {
        self.renderer.size()
    }

    /// Sets the text of its title bar.
    pub fn set_title(&mut self, title: &str) {
        self.surface.window.set_title(&printable(title));
    }

    /// What draws its picture. If another is put in its place, [`present`](Self::present) fails.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// A timer that taking the events updates. It stands still while the window is hidden or waits for events.
    pub fn timer(&self) -> &Timer {
        &self.timer
    }

    /// Whether a key is held, as of the last events.
    pub fn is_key_down(&self, key: Key) -> bool {
        self.input.is_down(key)
    }

    /// What has happened since the last call, for a program that draws all the time. It returns at once, except that a
    /// hidden window waits up to a tenth of a second, and one on Wayland until the compositor wants a frame.
    pub fn poll_events(&mut self) -> Result<Vec<Event>> {
        let arrived = self.arrived(if self.is_hidden { LONGEST_PAUSE } else { Duration::ZERO })?;
        self.digest(&arrived)
    }

    /// As [`poll_events`](Self::poll_events), for a still picture: it sleeps until something happens. The list can be
    /// empty.
    pub fn wait_events(&mut self) -> Result<Vec<Event>> {
        let mut arrived = Vec::new();
        while arrived.is_empty() && self.is_open {
            // The driver shares the connection, so its thread could read an event and leave this one asleep.
            arrived = self.arrived(LONGEST_PAUSE)?;
        }
        self.timer.reset();
        self.digest(&arrived)
    }

    fn arrived(&mut self, timeout: Duration) -> Result<Vec<WindowEvent>> {
        let mut pump = self.pump.borrow_mut();
        let id = self.surface.window.id();
        let start = Instant::now();
        let mut arrived = pump.events(id, timeout)?;
        while self.awaits_compositor {
            if let Some(at) = arrived.iter().position(|it| *it == WindowEvent::RedrawRequested) {
                self.awaits_compositor = false;
                // It is news only to a program that was told that the window is hidden.
                if !self.is_hidden {
                    arrived.remove(at);
                }
            } else {
                let Some(rest) = LONGEST_PAUSE.checked_sub(start.elapsed()) else { break };
                arrived.extend(pump.events(id, rest)?);
            }
        }
        Ok(arrived)
    }

    fn digest(&mut self, arrived: &[WindowEvent]) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        self.is_open &= !arrived.iter().any(|it| matches!(it, WindowEvent::CloseRequested | WindowEvent::Destroyed));
        if !self.is_open {
            return Ok(events);
        }
        let size @ [width, height] = self.surface.window.inner_size().into();
        let is_empty = width == 0 || height == 0;
        if !is_empty && size != self.size() {
            self.renderer.set_size(width, height)?;
            self.swapchain = None;
            events.push(Event::Resize(size));
        }
        for event in arrived {
            if let WindowEvent::Occluded(is_covered) = *event {
                self.is_covered = is_covered;
            }
            self.input.translate(event, self.renderer.size(), &mut events);
        }
        let is_hidden =
            is_empty || self.is_covered || self.awaits_compositor || self.surface.window.is_minimized() == Some(true);
        if std::mem::replace(&mut self.is_hidden, is_hidden) != is_hidden {
            self.timer.set_hidden(is_hidden);
        }
        self.timer.update();
        Ok(events)
    }

    /// Shows what the renderer last drew to its screen, in step with the display. A hidden or closed window shows nothing.
    pub fn present(&mut self) -> Result<()> {
        let is_own = Arc::ptr_eq(&self.device, &self.renderer.painter.frames.device);
        ensure!(
            is_own,
            Argument,
            "the window's renderer was replaced; only the one that it was opened with can present"
        );
        let Some(screen) = self.renderer.screen.canvas.drawn().filter(|_| self.is_open && !self.is_hidden) else {
            return Ok(());
        };
        let frames = &mut self.renderer.painter.frames;
        if self.swapchain.is_none() {
            self.swapchain = Swapchain::new(&self.surface, &frames.device, screen.shape.size, self.frames_in_flight)?;
        }
        let Some(swapchain) = &mut self.swapchain else { return Ok(()) };
        self.surface.window.pre_present_notify();
        // After an error too, since an image may have been acquired and never shown.
        let suits = swapchain.present(frames, screen);
        if !matches!(suits, Ok(true)) {
            self.swapchain = None;
        }
        self.awaits_compositor = self.swapchain.is_some() && self.surface.is_on_wayland();
        if self.swapchain.is_none() || self.awaits_compositor {
            self.surface.window.request_redraw();
        }
        suits.map(drop)
    }
}

/// The window system takes no NUL.
fn printable(title: &str) -> String {
    title.replace(char::is_control, " ")
}

impl Drop for Window {
    fn drop(&mut self) {
        self.pump.borrow_mut().forget(self.surface.window.id());
    }
}
