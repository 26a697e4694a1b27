//! Curves, paths, shapes, frames and glyph outlines. Points hold metres, in double precision.
//!
//! ```
//! use meshlane::curve::{Path, Shape};
//!
//! let outline = Path::polygon([[0.0, 0.0], [6.0, 0.0], [6.0, 6.0], [0.0, 6.0]]);
//! let hole = Path::polygon([[2.0, 2.0], [4.0, 2.0], [4.0, 4.0], [2.0, 4.0]]);
//! let filled = Shape::new(outline).with_hole(hole).triangulate(12)?;
//! assert_eq!(filled.triangles().len(), 8);
//! # Ok::<(), meshlane::Error>(())
//! ```

mod arc_length;
mod bezier;
mod contour;
mod curve_path;
mod ellipse;
mod evaluate;
mod fill;
mod font;
mod frames;
mod glyph;
mod path;
mod point;
mod shape;
mod spline;

pub use arc_length::ArcLengths;
pub use bezier::{CubicBezier, LineCurve, QuadraticBezier};
pub(crate) use contour::Contours;
pub use curve_path::CurvePath;
pub(crate) use curve_path::SharedCurve;
pub use ellipse::Ellipse;
pub use evaluate::Curve;
pub(crate) use evaluate::segments_that_follow;
pub use font::Font;
#[cfg(feature = "io")]
pub(crate) use font::GlyphSource;
pub(crate) use font::Layout;
pub use frames::Frame;
pub use glyph::Glyph;
pub use path::Path;
pub use point::Point;
pub(crate) use point::finite;
pub use shape::{Shape, Triangulation};
pub use spline::{CatmullRom, Knots, Spline};

/// The most segments that a curve, a shape or a text's shapes can be cut into.
pub const MAX_RUNS: usize = 1 << 24;

/// The most segments that one glyph can be cut into.
pub const MAX_GLYPH_RUNS: usize = 1 << 16;
