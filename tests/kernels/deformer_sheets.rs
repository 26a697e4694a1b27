//! Where a deformer is not to agree with the plain sum of the faces.

use std::collections::HashMap;

use meshlane::glam::Vec3;

/// The vertices whose faces point opposite ways, alone or with those of their twins. They are taken for a sheet's.
pub fn on_sheets(vertices: &[[f32; 8]], indices: &[u32]) -> Vec<bool> {
    let mut fans = vec![(Vec3::ZERO, Vec3::ZERO, 0.0); vertices.len()];
    for (corners, side) in indices.chunks(3).flat_map(|corners| [0, 1, 2].map(|side| (corners, side))) {
        let [own, from, to] = [0, 1, 2].map(|step| Vec3::from_slice(&vertices[corners[(side + step) % 3] as usize]));
        let normal = (from - own).cross(to - own);
        let angle = normal.length().atan2((from - own).dot(to - own));
        let (by_area, by_angle, angles) = &mut fans[corners[side] as usize];
        *by_area += normal;
        *by_angle += normal.normalize_or_zero() * angle;
        *angles += angle;
    }
    let keys: Vec<_> = vertices.iter().map(|it| [0, 1, 2, 3, 4, 5].map(|at| it[at].to_bits())).collect();
    let mut classes = HashMap::<_, (Vec3, f32, bool)>::new();
    for (key, (by_area, by_angle, angles)) in keys.iter().zip(fans).filter(|(_, fan)| fan.2 > 0.0) {
        let (sum, count, cancels) = classes.entry(key).or_default();
        *sum += by_area.normalize_or_zero();
        *count += 1.0;
        *cancels |= by_angle.length() < 0.02 * angles;
    }
    keys.iter().map(|key| classes.get(key).is_some_and(|it| it.2 || it.0.length() < 0.1 * it.1)).collect()
}
