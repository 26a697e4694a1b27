//! Boxes, spheres, rays and rotations, on [`glam`]. Vectors hold metres.

mod bounds;
mod exact;
mod frustum;
mod ray;
mod rotation;

pub use bounds::{BoundingBox, BoundingSphere};
pub use frustum::Frustum;
pub(crate) use ray::SeenTriangle;
pub use ray::{Ray, Side, TriangleHit};
pub use rotation::{euler_xyz, rotation_x, rotation_y, rotation_z};
