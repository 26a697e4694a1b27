//! What a camera can see.

use glam::{Mat4, Vec4};

use super::BoundingBox;

/// The six planes around a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// A point is inside a plane where its dot product with it is not negative.
    planes: [Vec4; 6],
}

impl Frustum {
    /// The points that `to_clip` takes to x and y in -1 to 1, and to depth in 0 to 1.
    pub fn new(to_clip: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        Self { planes: [w + x, w - x, w + y, w - y, z, w - z] }
    }

    /// Whether a box, after an affine transform, may be in view. It is false only if the box is wholly outside a plane.
    pub fn intersects(&self, bounds: &BoundingBox, matrix: &Mat4) -> bool {
        let center = *matrix * bounds.center().extend(1.0);
        let half = bounds.size() * 0.5;
        let axes = [matrix.x_axis * half.x, matrix.y_axis * half.y, matrix.z_axis * half.z];
        let outside = |plane: &Vec4| plane.dot(center) + axes.iter().map(|a| plane.dot(*a).abs()).sum::<f32>() < 0.0;
        !bounds.is_empty() && !self.planes.iter().any(outside)
    }
}
