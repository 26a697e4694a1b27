//! Clipped triangles, and writing them to the caller's streams.

use std::ops::Range;

use crate::Result;
use crate::buffer::StreamMut;
use crate::error::ensure;
use crate::kernel::access::{Direct, Sink};
use crate::kernel::tangent_options::any_tangent;
use crate::simd::{Lanes, MAX_LANES, Quad, Scalar, Tier, Vector, Xyz, with_lanes};

/// The position and u, the normal and v, and the barycentric weights and the bits of the source triangle's number.
pub(super) type DecalCorner = [[f32; 4]; 3];

/// One projector's corners.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Part {
    pub end: usize,
    pub gradients: [[f32; 3]; 2],
}

/// Where [`Decals::write`] puts each vertex. What is `None` is not written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct DecalOutput<'a> {
    /// Three components.
    pub position: Option<StreamMut<'a>>,
    /// Three components, blended along cut edges and not made unit length again. Not written if the mesh has none.
    pub normal: Option<StreamMut<'a>>,
    /// Two components.
    pub uv: Option<StreamMut<'a>>,
    /// Four components, for the decal's own texture coordinates. They need the mesh's normals.
    pub tangent: Option<StreamMut<'a>>,
    /// One component: the number of the mesh's triangle that the vertex lies in.
    pub triangle: Option<StreamMut<'a>>,
    /// Three components: the weights of that triangle's corners, for blending any other attribute.
    pub barycentric: Option<StreamMut<'a>>,
}

/// Triangles without an index, borrowed from a context's scratch.
#[derive(Clone, Copy, Debug)]
pub struct Decals<'a> {
    pub(super) corners: &'a [DecalCorner],
    pub(super) parts: &'a [Part],
    pub(super) has_normals: bool,
    pub(super) tier: Tier,
}

impl Decals<'_> {
    /// The vertices of all the decals.
    pub fn vertex_count(&self) -> usize {
        self.corners.len()
    }

    /// Each projector's vertices.
    pub fn vertex_ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        (0..self.parts.len())
            .map(|part| part.checked_sub(1).map_or(0, |before| self.parts[before].end)..self.parts[part].end)
    }

    /// Writes every vertex, or nothing if a stream has too little room.
    pub fn write(&self, output: DecalOutput<'_>) -> Result<()> {
        fn sink<'a, const N: usize>(
            stream: Option<StreamMut<'a>>,
            name: &str,
            len: usize,
        ) -> Result<Option<Sink<'a, N>>> {
            stream.map(|stream| Sink::new(stream, name, len)).transpose()
        }
        let len = self.vertex_count();
        ensure!(
            self.has_normals || output.tangent.is_none(),
            Missing,
            "tangents were asked for, but the mesh has no normal stream"
        );
        let position = sink::<3>(output.position, "position", len)?;
        let normal = sink::<3>(output.normal.filter(|_| self.has_normals), "normal", len)?;
        let uv = sink::<2>(output.uv, "uv", len)?;
        let tangent = sink::<4>(output.tangent, "tangent", len)?;
        let barycentric = sink::<3>(output.barycentric, "barycentric", len)?;
        if let Some(mut triangles) = output.triangle {
            self.write_triangles(&mut triangles)?;
        }
        with_lanes!(self.tier, L => self.write_vectors::<L>([position, normal, barycentric], uv));
        if let Some(tangent) = tangent {
            for (part, vertices) in self.parts.iter().zip(self.vertex_ranges()) {
                vertices.for_each(|vertex| {
                    tangent.set_item::<Scalar>(vertex, tangent_at(&self.corners[vertex], part.gradients))
                });
            }
        }
        Ok(())
    }

    fn write_triangles(&self, output: &mut StreamMut<'_>) -> Result<()> {
        let (len, format) = (self.vertex_count(), output.format());
        ensure!(output.len() >= len, Capacity, "triangle has room for {} items; it needs {len}", output.len());
        let numbers = self.corners.iter().map(|corner| f64::from(corner[2][3].to_bits()));
        let lost = numbers.clone().find(|&number| format.decode(format.encode(number)) != number);
        ensure!(lost.is_none(), Argument, "triangle {} does not fit in {format:?}; use U32", lost.unwrap_or_default());
        numbers.enumerate().for_each(|(vertex, number)| output.set_f64(vertex, 0, number));
        Ok(())
    }

    /// Corners are whole items already, so these need no lanes.
    ///
    /// # Safety
    /// Each place must have an item for each corner.
    #[inline(always)]
    unsafe fn write_adjacent(&self, vectors: [Option<Direct<3>>; 3], uv: Option<Direct<2>>) {
        for (number, corners) in self.corners.chunks(64).enumerate() {
            for (which, place) in vectors.into_iter().enumerate() {
                let Some(Direct::Adjacent(first, stride)) = place else { continue };
                for (vertex, corner) in (number * 64..).zip(corners) {
                    // SAFETY: the caller vouches for the items.
                    unsafe { first.add(vertex * stride).copy_from_nonoverlapping(corner[which].as_ptr().cast(), 12) };
                }
            }
            let Some(Direct::Adjacent(first, stride)) = uv else { continue };
            for (vertex, corner) in (number * 64..).zip(corners) {
                // SAFETY: as above.
                unsafe { first.add(vertex * stride).cast::<[f32; 2]>().write_unaligned([corner[0][3], corner[1][3]]) };
            }
        }
    }

    #[inline(always)]
    fn write_vectors<L: Lanes>(&self, vectors: [Option<Sink<'_, 3>>; 3], uv: Option<Sink<'_, 2>>) {
        let places = vectors.each_ref().map(|sink| sink.as_ref().map(Sink::direct));
        let uv_place = uv.as_ref().map(Sink::direct);
        if places.iter().flatten().all(|place| matches!(place, Direct::Adjacent(..)))
            && matches!(uv_place, None | Some(Direct::Adjacent(..)))
        {
            // SAFETY: the streams have an item for each corner.
            return unsafe { self.write_adjacent(places, uv_place) };
        }
        let mut last = [[[0.0; 4]; 3]; MAX_LANES];
        for (vector, mut corners) in self.corners.chunks(L::LANES).enumerate() {
            if corners.len() < L::LANES {
                last[..corners.len()].copy_from_slice(corners);
                corners = &last[..L::LANES];
            }
            let mut fourth = [L::zero(); 3];
            for (which, sink) in vectors.iter().enumerate().filter(|(which, sink)| *which < 2 || sink.is_some()) {
                let [x, y, z, w] = L::from_items(
                    #[inline(always)]
                    |lane| L::Quad::load(&corners[lane][which]),
                );
                fourth[which] = w;
                if let Some(sink) = sink {
                    sink.set_lanes(vector * L::LANES, [x, y, z]);
                }
            }
            if let Some(uv) = &uv {
                uv.set_lanes(vector * L::LANES, [fourth[0], fourth[1]]);
            }
        }
    }
}

/// Along the surface, u grows in the direction in which v does not change.
fn tangent_at(corner: &DecalCorner, gradients: [[f32; 3]; 2]) -> <Scalar as Lanes>::Quad {
    let normal = Xyz::of(corner[1].map(Scalar)).normalized();
    let [across, up] = gradients.map(Xyz::splat);
    let level = up.cross(normal).normalized();
    let sign = Scalar::splat(if level.dot(across).0 < 0.0 { -1.0 } else { 1.0 });
    let tangent = (level * sign).replaced(level.is_zero(), any_tangent(normal));
    Quad::new(tangent.with_w(sign).map(|value| value.0))
}
