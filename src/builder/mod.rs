//! Builders of geometry.
//!
//! Each is a struct of parameters with three.js's names and defaults, a setter for each, and a `build` method that
//! checks them and writes planar `position`, `normal` and `uv` attributes.
//!
//! ```
//! use meshlane::builder::Sphere;
//! use meshlane::units::meters;
//!
//! let ball = Sphere::new().radius(meters(2.0)).width_segments(24).build()?;
//! assert_eq!(ball.triangle_count(), 720);
//! # Ok::<(), meshlane::Error>(())
//! ```

pub(crate) mod check;
pub(crate) mod parameters;
mod surface;
mod sweep;

#[cfg(feature = "shapes")]
mod extrude;
#[cfg(feature = "shapes")]
mod shape;
#[cfg(feature = "shapes")]
mod tube;

mod cuboid;
mod cylinder;
mod flat;
mod hull;
mod lathe;
mod parametric;
mod polyhedron;
mod rounded_box;
mod sphere;
pub mod surfaces;
mod torus;

#[cfg(feature = "shapes")]
pub use extrude::{Extrude, Text};
#[cfg(feature = "shapes")]
pub use shape::ShapeGeometry;
#[cfg(feature = "shapes")]
pub use tube::Tube;

pub use check::{MAX_LENGTH, MAX_VERTICES};
pub use cuboid::Cuboid;
pub use cylinder::{Cone, Cylinder};
pub use flat::{Circle, Plane, Ring};
pub use hull::ConvexHull;
pub use lathe::{Capsule, Lathe};
pub use parametric::Parametric;
pub use polyhedron::Polyhedron;
pub use rounded_box::RoundedBox;
pub use sphere::Sphere;
pub use torus::{Torus, TorusKnot};
