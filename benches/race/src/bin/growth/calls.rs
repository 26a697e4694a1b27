//! The work that only the library does, at any scale.

use std::ptr::{null, null_mut};

use meshlane::buffer::Stream;
use meshlane::ffi::*;
use meshlane::glam::Vec3;
use meshlane::kernel::{Bvh, Mesh};
use meshlane::math::Ray;
use meshlane::units::meters;
use meshlane_race::host::{Host, sized};

use crate::Result;

/// Points that fill a unit cube evenly.
fn spread(number: u32) -> Vec3 {
    Vec3::from(
        [0xd1b5_4a33_u32, 0xabc9_8389, 0x8cb9_2ba7].map(|step| number.wrapping_mul(step) as f32 / u32::MAX as f32),
    )
}

/// A tree of 25,000 slivers along a cube's diagonal, times `scale`, and 2,000 rays and closest points whatever the scale.
pub fn slivers(scale: u32) -> Result<()> {
    let sliver = |number: u32| {
        let start = spread(number);
        let end = start + Vec3::ONE + spread(number * 7 + 1) * 0.2;
        [start, end, end + spread(number * 3 + 2) * 1e-4]
    };
    let triangles = Vec::from_iter((0..25_000 * scale).map(sliver));
    let positions = Vec::from_iter(triangles.as_flattened().iter().flat_map(Vec3::to_array));
    let tree = Bvh::new(&mut meshlane::Context::new().single_threaded(), &Mesh::new(Stream::packed(&positions, 3)?))?;
    for (number, [a, b, c]) in (0..2_000).zip(triangles) {
        let target = (a + b + c) / 3.0;
        let origin = spread(number * 5 + 3) * 2.0;
        std::hint::black_box(tree.raycast(&Ray::new(origin, target - origin))?);
        assert!(tree.closest_point(target, meters(1e-3))?.is_some());
    }
    Ok(())
}

/// The room for 100 decals, times `scale`, that each cover 10,000 triangles.
pub fn counted_decals(scale: u32) -> Result<()> {
    const TRIANGLES: u32 = 10_000;
    let corners =
        Vec::from_iter((0..TRIANGLES).flat_map(|at| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|to| spread(at) + to)));
    let at = |axis: usize| corners.as_ptr().wrapping_byte_add(4 * axis).cast();
    let component = [at(0), at(1), at(2), null()];
    let position = meshlane_stream { component, stride: 12, format: MESHLANE_FORMAT_F32, component_count: 3 };
    let mesh = meshlane_mesh { vertex_count: corners.len(), position, ..sized() };
    let boxes = Vec::from_iter((0..100 * scale).map(|_| meshlane_projector { size: [8.0; 3], ..sized() }));
    let mut output: meshlane_decal_output = sized();
    let host = Host::new(1);
    // SAFETY: the mesh and the boxes are live, and nothing is written but the counts.
    let status =
        unsafe { meshlane_decal_batch(host.0, &mesh, boxes.as_ptr(), boxes.len(), null(), &mut output, null_mut()) };
    assert_eq!((status, output.vertex_count), (MESHLANE_ERROR_CAPACITY, corners.len() * boxes.len()));
    Ok(())
}
