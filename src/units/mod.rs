//! Quantities that carry their dimension in their type, and the clocks of an animation loop.
//!
//! ```
//! use meshlane::units::{FOOT, Length, METER};
//!
//! let height = Length::new(1.0, METER) + Length::new(1.0, FOOT);
//! let side = (height * height).sqrt();
//! assert!((side.to(METER) - 1.3048).abs() < 1e-6);
//! ```

mod clock;
mod quantity;
mod si;
mod timer;

pub use clock::Clock;
pub use quantity::{Quantity, Unit};
pub use si::*;
pub use timer::Timer;
