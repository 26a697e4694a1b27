//! A chunk's grid on the sphere, a vertex in each lane.

use super::lattice::Side;
use crate::simd::{Lanes, MAX_LANES, Xyz};

/// Three arrays, each with room for a whole vector past the last vertex.
pub(super) type Planes = [Vec<f32>; 3];

/// A square of vertices, u fastest: a chunk's own, and around them a rim if normals need neighbours.
pub(super) struct Grid {
    /// Vertices along a row.
    pub width: usize,
    /// Each vertex's lattice steps from the chunk's middle, along u and along v.
    steps: [Vec<f32>; 2],
    pub samples: Vec<f32>,
    pub normals: Planes,
    /// From the planet's centre.
    pub positions: Planes,
    /// From the chunk's centre.
    pub offsets: Planes,
}

/// Where a chunk lies, in lattice units (see [`lattice`](super::lattice)).
pub(super) struct Placement {
    pub side: Side,
    pub middle: [f32; 3],
    /// For u and for v, the steps from the middle to the side's low edge and to its high edge.
    pub edges: [[f32; 2]; 2],
    pub radius: f32,
    pub height: f32,
}

#[inline(always)]
fn load<L: Lanes>(planes: &Planes, at: usize) -> Xyz<L> {
    Xyz { x: L::load(&planes[0][at..]), y: L::load(&planes[1][at..]), z: L::load(&planes[2][at..]) }
}

#[inline(always)]
fn store<L: Lanes>(vector: Xyz<L>, planes: &mut Planes, at: usize) {
    vector.x.store(&mut planes[0][at..]);
    vector.y.store(&mut planes[1][at..]);
    vector.z.store(&mut planes[2][at..]);
}

impl Grid {
    pub(super) fn new(width: usize) -> Self {
        let plane = || vec![0.0; width * width + MAX_LANES];
        let step = |vertex: usize| 2.0 * vertex as f32 - (width - 1) as f32;
        let [mut across, mut down] = [plane(), plane()];
        for (vertex, (across, down)) in across.iter_mut().zip(&mut down).take(width * width).enumerate() {
            (*across, *down) = (step(vertex % width), step(vertex / width));
        }
        let steps = [across, down];
        let planes = || [plane(), plane(), plane()];
        Self { width, steps, samples: plane(), normals: planes(), positions: planes(), offsets: planes() }
    }

    /// Fills the radial normals and the positions from the samples, and the offsets if they are wanted.
    #[inline(always)]
    pub(super) fn place<L: Lanes>(&mut self, placement: &Placement, with_offsets: bool) {
        let Placement { side, middle, edges: [u_edges, v_edges], radius, height } = *placement;
        let outward = Xyz::<L>::splat(side.outward.as_vec3().to_array());
        let along_u = Xyz::<L>::splat(side.along_u.as_vec3().to_array());
        let along_v = Xyz::<L>::splat(side.along_v.as_vec3().to_array());
        let middle = Xyz::<L>::splat(middle);
        let radius = L::splat(radius);
        let height = L::splat(height);
        let middle_length = middle.dot(middle).sqrt();
        let middle_direction = middle * (L::splat(1.0) / middle_length);
        for at in (0..self.width * self.width).step_by(L::LANES) {
            let u = L::load(&self.steps[0][at..]);
            let v = L::load(&self.steps[1][at..]);
            let on_u = u.max(L::splat(u_edges[0])).min(L::splat(u_edges[1]));
            let on_v = v.max(L::splat(v_edges[0])).min(L::splat(v_edges[1]));
            let step = along_u * on_u + along_v * on_v - outward * ((u - on_u).abs() + (v - on_v).abs());
            let point = middle + step;
            let length = point.dot(point).sqrt();
            let direction = Xyz { x: point.x / length, y: point.y / length, z: point.z / length };
            let altitude = L::load(&self.samples[at..]) * height;
            store(direction, &mut self.normals, at);
            store(direction * (radius + altitude), &mut self.positions, at);
            if with_offsets {
                // The difference of two nearly equal directions, written so that no digits cancel.
                let longer_by = (middle + point).dot(step) / (length + middle_length);
                let turn = (step - middle_direction * longer_by) * (radius / length);
                let offset = turn + direction * altitude - middle_direction * (height * L::splat(0.5));
                store(offset, &mut self.offsets, at);
            }
        }
    }

    /// Replaces the normals inside the rim with those of the terrain, from each vertex's four neighbours.
    #[inline(always)]
    pub(super) fn tilt_normals<L: Lanes>(&mut self) {
        let width = self.width;
        for at in (width..width * (width - 1)).step_by(L::LANES) {
            // Unit tangents keep the cross product in range on a planet of any size.
            let along_u = (load::<L>(&self.offsets, at + 1) - load(&self.offsets, at - 1)).normalized();
            let along_v = (load::<L>(&self.offsets, at + width) - load(&self.offsets, at - width)).normalized();
            let normal = along_u.cross(along_v).normalized();
            store(normal.replaced(normal.is_zero(), load(&self.normals, at)), &mut self.normals, at);
        }
    }
}
