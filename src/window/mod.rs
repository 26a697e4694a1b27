//! A window that shows a renderer's screen, its keyboard and mouse events, and orbit controls.
//!
//! ```no_run
//! use meshlane::glam::Vec3;
//! use meshlane::scene::{Camera, Scene};
//! use meshlane::units::{degrees, meters};
//! use meshlane::window::{Orbit, Window};
//!
//! let scene = Scene::new();
//! let camera = Camera::perspective(degrees(50.0), meters(0.1), meters(100.0));
//! let mut orbit = Orbit::new(camera.looking_at(Vec3::splat(3.0), Vec3::ZERO), Vec3::ZERO);
//! let mut window = Window::open("Title", 1280, 720)?;
//! while window.is_open() {
//!     for event in window.poll_events()? {
//!         orbit.handle(&event, window.size());
//!     }
//!     window.renderer().render(&scene, &orbit.camera())?;
//!     window.present()?;
//! }
//! # Ok::<(), meshlane::Error>(())
//! ```

mod event;
mod input;
mod native;
mod orbit;
mod pump;
mod swapchain;

pub use event::{Button, Event, Key, Modifiers};
pub use native::Window;
pub use orbit::Orbit;
