//! Finding the triangles that may reach into a box.

use super::projector::Frame;
use crate::Result;
use crate::context::{List, Workspace};
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::kernel::mesh::{runs, vertex_span};
use crate::simd::{Lanes, MAX_LANES, Vector, Xyz, each};

/// Several times the relative error of an f32 transform, for magnitudes that are doubled.
const ROUNDING: f32 = 5e-7;

/// The map from the mesh's space to one in which the box spans -1 to 1, with a bound on its error in f32.
pub(in crate::kernel) struct UnitBox {
    rows: [[f32; 3]; 3],
    offsets: [f32; 3],
    /// The limit is `base_limit + ROUNDING * gain * (|x| + |y| + |z|)` in place of 1.
    base_limit: f32,
    gain: f32,
}

impl UnitBox {
    pub(super) fn new(frame: &Frame) -> Self {
        let scale = 2.0 / frame.size;
        let rows = [0, 1, 2].map(|axis| frame.to_box.matrix3.row(axis) * scale[axis]);
        let offsets = frame.to_box.translation * scale;
        let largest = rows.iter().fold(0.0, |largest: f64, row| largest.max(row.abs().max_element()));
        Self {
            rows: rows.map(|row| row.as_vec3().into()),
            offsets: offsets.as_vec3().into(),
            base_limit: 1.0 + (2.0 * (1.0 + offsets.abs().max_element())) as f32 * ROUNDING,
            gain: (2.0 * largest) as f32,
        }
    }

    #[inline(always)]
    fn limit<V: Vector>(&self, magnitude: V) -> V {
        // This overflows before the transform can, and a limit of infinity culls nothing.
        let reach = magnitude * V::splat(self.gain);
        reach.rough_mul_add(V::splat(ROUNDING), V::splat(self.base_limit))
    }

    /// A bit for each face of the box that a point is certainly outside.
    #[inline(always)]
    fn outside_bits<V: Vector>(&self, point: Xyz<V>) -> V {
        let limit = self.limit(point.x.abs() + point.y.abs() + point.z.abs());
        let mut bits = V::zero();
        for axis in 0..3 {
            let [x, y, z] = Xyz::<V>::splat(self.rows[axis]).to_array();
            let value = z.rough_mul_add(point.z, V::splat(self.offsets[axis]));
            let value = x.rough_mul_add(point.x, y.rough_mul_add(point.y, value));
            bits = limit.less(value).select(bits | V::splat_bits(1 << axis), bits);
            bits = value.less(limit.negated()).select(bits | V::splat_bits(8 << axis), bits);
        }
        bits
    }

    /// A mask of the axis-aligned boxes that are certainly outside one face.
    #[inline(always)]
    pub(in crate::kernel) fn misses<V: Vector>(&self, min: Xyz<V>, max: Xyz<V>) -> V {
        let (center, half) = ((min + max) * V::splat(0.5), (max - min) * V::splat(0.5));
        let limit = self.limit(center.x.abs() + center.y.abs() + center.z.abs() + half.x + half.y + half.z);
        let mut misses = V::zero();
        for axis in 0..3 {
            let value = Xyz::splat(self.rows[axis]).dot(center) + V::splat(self.offsets[axis]);
            misses = misses | (limit + Xyz::splat(self.rows[axis].map(f32::abs)).dot(half)).less(value.abs());
        }
        misses
    }
}

/// Vertices share a summary of their bits this many at a time.
const GROUP: usize = 64;

/// Triangles are tried against the summaries this many at a time.
const BLOCK: usize = 64;

/// A block that is not rejected is tried in runs of this many, before its triangles are tried one by one.
const RUN: usize = 8;

/// Reading more summaries than this would cost as much as the block's own vertices.
const MAX_GROUPS: usize = 128;

/// Checks the indices, and lists in order the triangles that are not wholly outside one face of the box.
#[inline(always)]
pub(super) fn triangles_near<L: Lanes>(
    mut workspace: Workspace<'_>,
    mesh: &Mesh<'_>,
    positions: Source<'_, 3>,
    unit_box: &UnitBox,
    candidates: &mut List<'_, u32>,
) -> Result<()> {
    let outside = workspace.scratch.take::<[u8; GROUP]>(positions.len().div_ceil(GROUP))?;
    let summaries = workspace.scratch.take::<u8>(outside.len())?;
    let (mut grouped, mut buffer, mut near) = (0, [0; BLOCK * 3], [0; BLOCK]);
    for block in runs(0..mesh.triangle_count(), BLOCK) {
        mesh.prefetch_after(block.start * 3..(block.start + BLOCK) * 3);
        let vertices = mesh.vertices_at(block.start * 3..block.end * 3, &mut buffer);
        let (least, greatest) = match <&[u32; BLOCK * 3]>::try_from(vertices) {
            Ok(whole) => vertex_span(whole),
            Err(_) => vertex_span(vertices),
        };
        if greatest as usize >= positions.len() {
            return Err(mesh.index_error());
        }
        // Classified only now, the vertices stream in beside the indices.
        while grouped <= greatest as usize / GROUP {
            summaries[grouped] = classify::<L>(positions, grouped * GROUP, unit_box, &mut outside[grouped]);
            grouped += 1;
        }
        // In a coherent mesh, a block's vertices are near each other in memory and in space.
        let nearby = &summaries[least as usize / GROUP..=greatest as usize / GROUP];
        if nearby.len() <= MAX_GROUPS && nearby.iter().fold(!0, |common, bits| common & bits) != 0 {
            continue;
        }
        // SAFETY: the vertices were just checked.
        let bits = |vertex: u32| unsafe { *outside.as_flattened().get_unchecked(vertex as usize) };
        let common = |&[a, b, c]: &[u32; 3]| bits(a) & bits(b) & bits(c);
        let mut count = 0;
        for (run, triangles) in vertices.as_chunks::<3>().0.chunks(RUN).enumerate() {
            let whole = <&[_; RUN]>::try_from(triangles);
            if whole.is_ok_and(|whole| whole.iter().fold(!0, |shared, triangle| shared & common(triangle)) != 0) {
                continue;
            }
            for (at, triangle) in triangles.iter().enumerate() {
                near[count % BLOCK] = (block.start + run * RUN + at) as u32;
                count += usize::from(common(triangle) == 0);
            }
        }
        near[..count].iter().try_for_each(|&triangle| candidates.push(triangle))?;
    }
    Ok(())
}

/// Writes the bits of a group of vertices from `first`, and returns those that they all have.
#[inline(always)]
fn classify<L: Lanes>(positions: Source<'_, 3>, first: usize, unit_box: &UnitBox, outside: &mut [u8; GROUP]) -> u8 {
    const { assert!(GROUP.is_multiple_of(MAX_LANES)) };
    let (mut common, mut words) = (L::splat_bits(!0), [0u32; MAX_LANES]);
    for (vector, outside) in outside.chunks_exact_mut(L::LANES).enumerate() {
        let bits = unit_box.outside_bits(Xyz::of(positions.lanes::<L>(first + vector * L::LANES)));
        common = common & bits;
        bits.store(&mut words);
        outside.copy_from_slice(&each::<_, MAX_LANES>(|lane| words[lane] as u8)[..L::LANES]);
    }
    common.store(&mut words);
    words[..L::LANES].iter().fold(!0, |common, word| common & word) as u8
}
