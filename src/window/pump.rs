//! The system's event loop. A process gets only one, so all its windows share it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::panic::catch_unwind;
use std::rc::Rc;
use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::pump_events::{EventLoopExtPumpEvents, PumpStatus};
use winit::window::{Window, WindowAttributes, WindowId};

use crate::Result;
use crate::error::{ensure, error};

pub(super) struct Pump {
    event_loop: EventLoop<()>,
    mail: Mail,
}

#[derive(Default)]
struct Mail {
    inboxes: HashMap<WindowId, Vec<WindowEvent>>,
    /// Windows can be made only from inside the loop.
    wanted: Option<WindowAttributes>,
    made: Option<Result<Window>>,
}

impl ApplicationHandler for Mail {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        self.inboxes.entry(window).and_modify(|inbox| inbox.push(event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(attributes) = self.wanted.take() else { return };
        let made = event_loop.create_window(attributes);
        self.inboxes.extend(made.iter().map(|window| (window.id(), Vec::new())));
        self.made = Some(made.map_err(|cause| error!(Device, "the window could not be opened: {cause}")));
    }
}

/// Only macOS keeps windows to the main thread. Asking winit there would panic, and use up its one event loop.
#[cfg(target_os = "macos")]
fn may_open_windows() -> bool {
    unsafe extern "C" {
        safe fn pthread_main_np() -> std::ffi::c_int;
    }
    pthread_main_np() != 0
}

#[cfg(not(target_os = "macos"))]
fn may_open_windows() -> bool {
    true
}

fn connect() -> Result<EventLoop<()>> {
    ensure!(
        may_open_windows(),
        Unsupported,
        "this is not the main thread, and on this system only that can open a window"
    );
    // winit panics where a library that it loads is missing.
    let built = catch_unwind(|| {
        let mut builder = EventLoop::builder();
        #[cfg(windows)]
        winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
        #[cfg(all(unix, not(target_vendor = "apple"), not(target_os = "android")))]
        winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
        builder.build()
    });
    let cause = match built {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        Ok(Err(EventLoopError::RecreationAttempt)) => {
            return Err(error!(
                Unsupported,
                "every window must be opened by the thread that opened the first, such as the main thread"
            ));
        }
        // Its text starts with a place in winit's source.
        Ok(Err(cause)) => cause.to_string().split_once(": ").map_or(cause.to_string(), |(_, text)| text.to_owned()),
        Err(_) => "a library of the window system is missing".into(),
    };
    Err(error!(
        Device,
        "there is no display to open a window on ({cause}). On Debian or Ubuntu a window needs DISPLAY to name an X \
         server, and the packages libxkbcommon-x11-0, libxcursor1, libxi6 and libx11-xcb1"
    ))
}

impl Pump {
    pub fn shared() -> Result<Rc<RefCell<Self>>> {
        thread_local! {
            static PUMP: OnceCell<Result<Rc<RefCell<Pump>>>> = const { OnceCell::new() };
        }
        let new = || Ok(Rc::new(RefCell::new(Self { event_loop: connect()?, mail: Mail::default() })));
        PUMP.with(|pump| pump.get_or_init(new).clone())
    }

    /// Sorts what has arrived into the inboxes, after waiting up to `timeout` for something to.
    fn turn(&mut self, timeout: Duration) -> Result<()> {
        let status = self.event_loop.pump_app_events(Some(timeout), &mut self.mail);
        ensure!(matches!(status, PumpStatus::Continue), Device, "the connection to the display was lost");
        Ok(())
    }

    pub fn open(&mut self, attributes: WindowAttributes) -> Result<Window> {
        self.mail.wanted = Some(attributes);
        loop {
            self.turn(Duration::ZERO)?;
            if let Some(made) = self.mail.made.take() {
                return made;
            }
        }
    }

    /// A window's events. If it has none yet, it waits for at most `timeout`.
    pub fn events(&mut self, window: WindowId, timeout: Duration) -> Result<Vec<WindowEvent>> {
        let has_mail = self.mail.inboxes.get(&window).is_some_and(|inbox| !inbox.is_empty());
        self.turn(if has_mail { Duration::ZERO } else { timeout })?;
        Ok(self.mail.inboxes.get_mut(&window).map(std::mem::take).unwrap_or_default())
    }

    pub fn forget(&mut self, window: WindowId) {
        self.mail.inboxes.remove(&window);
    }
}
