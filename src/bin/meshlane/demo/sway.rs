//! The skeleton that bends the demo's vase, and its decal with it.

use meshlane::buffer::{Stream, StreamMut};
use meshlane::geometry::{BARYCENTRIC, Geometry, POSITION, SOURCE_TRIANGLE};
use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::kernel::{Deformer, DeformerNormals, DeformerOptions, SurfacePoints};
use meshlane::{Context, Result};

/// A chain from the foot up.
const JOINTS: usize = 7;
const BONE: f32 = 0.2;

/// The deformers of the vase and of a detailed decal on it.
pub fn deformers(context: &mut Context, vase: &Geometry, decal: &Geometry) -> Result<[Deformer; 2]> {
    let mut joints = Vec::new();
    let mut weights = Vec::new();
    for position in vase.attribute(POSITION).expect("a lathe has positions").to_packed().chunks(3) {
        // A cubic B-spline over four joints, so that the bend has no kink.
        let along = (position[1] / BONE).clamp(0.0, JOINTS as f32 - 1.0);
        let t = along.fract();
        let s = 1.0 - along.fract();
        joints.extend([0, 1, 2, 3].map(|at| (along as usize + at).saturating_sub(2).min(JOINTS - 1) as u8));
        let middle = |t: f32| 2.0 / 3.0 - t * t * (1.0 - t / 2.0);
        weights.extend([s.powi(3) / 6.0, middle(t), middle(s), t.powi(3) / 6.0]);
    }
    let skin = DeformerOptions::default().skin(Stream::packed(&joints, 4)?, Stream::packed(&weights, 4)?);

    let len = decal.vertex_count() * 5;
    let mut decal_joints = vec![0_u8; len];
    let mut decal_weights = vec![0.0_f32; len];
    let [triangle, barycentric] =
        [SOURCE_TRIANGLE, BARYCENTRIC].map(|name| decal.attribute(name).expect("a detailed decal has it").view());
    vase.with_mesh(|mesh| {
        let joints = StreamMut::packed(&mut decal_joints, 5)?;
        let weights = StreamMut::packed(&mut decal_weights, 5)?;
        SurfacePoints::new(triangle.stream(), barycentric.stream()).carry_skin(mesh, &skin, joints, weights)
    })?;
    let decal_skin = DeformerOptions::default()
        .skin(Stream::packed(&decal_joints, 5)?, Stream::packed(&decal_weights, 5)?)
        .normals(DeformerNormals::Skinned);
    Ok([
        vase.with_mesh(|rest| Deformer::new(context, rest, &skin))?,
        decal.with_mesh(|rest| Deformer::new(context, rest, &decal_skin))?,
    ])
}

/// The belly leans one way, and the neck back the other.
pub fn joint_matrices() -> [Mat4; JOINTS] {
    let bends = [0.0, 0.2, -0.1, -0.3, -0.28, -0.1, 0.0];
    let mut matrix = Mat4::IDENTITY;
    std::array::from_fn(|joint| {
        let pivot = Vec3::Y * BONE * joint as f32;
        matrix *= Mat4::from_rotation_translation(Quat::from_rotation_z(bends[joint]), pivot);
        matrix *= Mat4::from_translation(-pivot);
        matrix
    })
}
