//! Clipped triangles, and writing them to the caller's streams.

use std::ops::Range;

use glam::{DVec3, Mat3, Vec3};

use super::options::Counts;
use super::point::{NORMAL, POSITION, Part, Point, UV, Vertex, WEIGHTS};
use crate::Result;
use crate::buffer::{Format, StreamMut};
use crate::error::{ensure, error};
use crate::kernel::access::{Direct, Sink, check_output};
use crate::kernel::deform::triangle_skin::{NO_JOINT, SkinSink, TriangleSkin};
use crate::kernel::deform::vertex::VertexSkin;
use crate::kernel::tangent_options::any_tangent;
use crate::simd::{Lanes, Quad, Scalar, Tier, Vector, Xyz, each, with_eight_lanes};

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
    /// One component: the number of a triangle of the mesh that the vertex lies in.
    pub triangle: Option<StreamMut<'a>>,
    /// Three components: the weights of that triangle's corners, for blending any other attribute.
    pub barycentric: Option<StreamMut<'a>>,
    /// One component: the instance of a world that the vertex lies on; 0 on a mesh.
    pub instance: Option<StreamMut<'a>>,
    /// In a world only, and with `weights`: the joints that move the vertex, heaviest first, as
    /// [`carry_skin`](crate::kernel::SurfacePoints::carry_skin) gives them.
    pub joints: Option<StreamMut<'a>>,
    /// As many components as `joints`. They add up to 1, or are zeros on an instance that has no skin.
    pub weights: Option<StreamMut<'a>>,
}

/// The skins of a world's instances.
pub(crate) trait Skins {
    /// More than any joint's number.
    fn joint_count(&self) -> u32 {
        NO_JOINT
    }

    fn corners(&self, instance: u32, triangle: u32) -> Option<[VertexSkin; 3]>;

    /// How the instance's pose turns each corner.
    fn turns(&self, instance: u32, triangle: u32) -> [Mat3; 3];
}

impl std::fmt::Debug for dyn Skins + Sync + '_ {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Skins")
    }
}

/// Triangles, borrowed from a context's scratch.
#[derive(Clone, Copy, Debug)]
pub struct Decals<'a> {
    /// Past the room that the options gave, there is nothing but these.
    pub(crate) counts: Counts,
    pub(super) points: &'a [Point],
    pub(super) vertices: &'a [Vertex],
    pub(super) indices: Option<&'a [u32]>,
    pub(super) parts: &'a [Part],
    pub(super) has_normals: bool,
    pub(super) skins: Option<&'a (dyn Skins + Sync)>,
    pub(super) tier: Tier,
}

/// The streams that are copies of a point's numbers.
struct Copies<'a> {
    position: Option<Sink<'a, 3>>,
    normal: Option<Sink<'a, 3>>,
    uv: Option<Sink<'a, 2>>,
    barycentric: Option<Sink<'a, 3>>,
}

impl<'a> Decals<'a> {
    /// The vertices of all the decals.
    pub fn vertex_count(&self) -> usize {
        self.counts.vertices
    }

    /// The vertex at each corner, counted from the first decal's first. `None` unless the options asked for an index.
    pub fn indices(&self) -> Option<&'a [u32]> {
        self.indices
    }

    /// Each projector's vertices.
    pub fn vertex_ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let end = |part: usize| self.parts[part].end as usize;
        (0..self.parts.len()).map(move |part| part.checked_sub(1).map_or(0, end)..end(part))
    }

    /// Writes every vertex, or nothing if a stream has too little room.
    pub fn write(&self, output: DecalOutput<'_>) -> Result<()> {
        #[inline(always)]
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
        let copies = Copies {
            position: sink(output.position, "position", len)?,
            normal: sink(output.normal.filter(|_| self.has_normals), "normal", len)?,
            uv: sink(output.uv, "uv", len)?,
            barycentric: sink(output.barycentric, "barycentric", len)?,
        };
        let tangent = sink::<4>(output.tangent, "tangent", len)?;
        let triangles = self.vertices.iter().map(|vertex| vertex.triangle);
        let instances = self.parts_with_vertices().flat_map(|(part, vertices)| vertices.map(|_| part.instance));
        output.triangle.iter().try_for_each(|stream| check_numbers(stream, "triangle", len, triangles.clone()))?;
        let owners =
            self.parts_with_vertices().filter(|(_, vertices)| !vertices.is_empty()).map(|(part, _)| part.instance);
        output.instance.as_ref().map_or(Ok(()), |stream| check_numbers(stream, "instance", len, owners))?;
        match (output.joints, output.weights) {
            (None, None) => {}
            (Some(joints), Some(weights)) => self.write_skins(SkinSink::new(joints, weights, len)?)?,
            _ => return Err(error!(Argument, "joints and weights go together, but only one was asked for")),
        }

        if let Some(stream) = output.triangle {
            write_numbers(stream, triangles);
        }
        if let Some(stream) = output.instance {
            write_numbers(stream, instances);
        }
        with_eight_lanes!(self.tier, L => self.write_copies::<L>(&copies));
        if let Some(tangent) = tangent {
            self.write_tangents(tangent);
        }
        Ok(())
    }

    fn parts_with_vertices(&self) -> impl Iterator<Item = (&Part, Range<usize>)> {
        self.parts.iter().zip(self.vertex_ranges())
    }

    #[inline(always)]
    fn point(&self, vertex: &Vertex) -> &Point {
        &self.points[vertex.point as usize]
    }

    #[inline(always)]
    fn write_copies<L: Lanes>(&self, copies: &Copies<'_>) {
        if let Some((first, stride)) = copies.whole_vertices() {
            for (at, vertex) in self.vertices.iter().enumerate() {
                // SAFETY: the three streams have an item for each vertex, and those lie end to end.
                unsafe { L::Pair::load(&self.point(vertex).0).write(first.add(at * stride)) };
            }
        } else {
            self.write_copy::<L, 3>(&copies.position, POSITION);
            self.write_copy::<L, 3>(&copies.normal, NORMAL);
            self.write_copy::<L, 2>(&copies.uv, UV);
        }
        self.write_copy::<L, 3>(&copies.barycentric, WEIGHTS);
    }

    /// Writes `N` numbers of each vertex's point, from `from`.
    #[inline(always)]
    fn write_copy<L: Lanes, const N: usize>(&self, sink: &Option<Sink<'_, N>>, from: usize) {
        let Some(sink) = sink else { return };
        match sink.direct() {
            Direct::Adjacent(first, stride) => {
                for (at, vertex) in self.vertices.iter().enumerate() {
                    let values = &self.point(vertex).0[from..from + N];
                    // SAFETY: the stream has an item for each vertex.
                    unsafe { first.add(at * stride).copy_from_nonoverlapping(values.as_ptr().cast(), 4 * N) };
                }
            }
            _ => {
                // The quad that is read must end within the point.
                let start = from.min(8);
                for (vector, vertices) in self.vertices.chunks(L::LANES).enumerate() {
                    let components = L::from_items(
                        #[inline(always)]
                        |lane| L::Quad::load(&self.point(&vertices[lane.min(vertices.len() - 1)]).0[start..]),
                    );
                    sink.set_lanes::<L>(vector * L::LANES, each(|at| components[from - start + at]));
                }
            }
        }
    }

    #[inline(never)]
    fn write_skins(&self, mut sink: SkinSink<'_>) -> Result<()> {
        let skins = self
            .skins
            .ok_or_else(|| error!(Missing, "only a world's decal has joints; for a mesh's, use carry_skin"))?;
        if !sink.takes_joints_below(skins.joint_count()) {
            self.for_each_skin(skins, |_, skin| sink.check(skin))?;
        }
        self.for_each_skin(skins, |vertices, skin| {
            vertices.for_each(|at| sink.set(at, skin, self.point(&self.vertices[at]).three(WEIGHTS)));
            Ok(())
        })
    }

    /// Hands out the vertices of each of the mesh's triangles in turn, with its skin.
    fn for_each_skin(
        &self,
        skins: &dyn Skins,
        mut visit: impl FnMut(Range<usize>, &TriangleSkin) -> Result<()>,
    ) -> Result<()> {
        let mut skin = TriangleSkin::new();
        for (part, vertices) in self.parts_with_vertices() {
            let mut first = vertices.start;
            for run in self.vertices[vertices].chunk_by(|a, b| a.triangle == b.triangle) {
                skin.clear();
                for (side, corner) in skins.corners(part.instance, run[0].triangle).iter().flatten().enumerate() {
                    corner.iter().for_each(|(joint, weight)| skin.add(side, joint, weight));
                }
                visit(first..first + run.len(), &skin)?;
                first += run.len();
            }
        }
        Ok(())
    }

    fn write_tangents(&self, tangents: Sink<'_, 4>) {
        for (part, vertices) in self.parts_with_vertices() {
            let posed = directions(part.gradients.map(DVec3::from));
            let skins = self.skins.filter(|_| part.is_at_rest != 0);
            let mut at = vertices.start;
            for run in self.vertices[vertices].chunk_by(|a, b| a.triangle == b.triangle) {
                let turns = skins.map(|skins| skins.turns(part.instance, run[0].triangle));
                for point in run.iter().map(|vertex| self.point(vertex)) {
                    let gradients = turns.map_or(posed, |turns| at_rest(posed, turns, point.three(WEIGHTS)));
                    tangents.set_item::<Scalar>(at, tangent_at(point, gradients));
                    at += 1;
                }
            }
        }
    }
}

impl Copies<'_> {
    /// The first vertex and the stride, if position, normal and uv lie end to end as they do in a point.
    #[inline(always)]
    fn whole_vertices(&self) -> Option<(*mut u8, usize)> {
        let Direct::Adjacent(first, stride) = self.position.as_ref()?.direct() else { return None };
        let Direct::Adjacent(normal, normal_stride) = self.normal.as_ref()?.direct() else { return None };
        let Direct::Adjacent(uv, uv_stride) = self.uv.as_ref()?.direct() else { return None };
        let is_end_to_end = [normal, uv] == [NORMAL, UV].map(|at| first.wrapping_add(4 * at));
        (is_end_to_end && [normal_stride, uv_stride] == [stride; 2]).then_some((first, stride))
    }
}

fn check_numbers(stream: &StreamMut<'_>, name: &str, len: usize, numbers: impl Iterator<Item = u32>) -> Result<()> {
    check_output(stream, name, len, 1)?;
    let format = stream.format();
    if format == Format::U32 {
        return Ok(());
    }
    let lost = numbers.map(f64::from).find(|&number| format.decode(format.encode(number)) != number);
    ensure!(lost.is_none(), Argument, "{name} {} does not fit in {format:?}; use U32", lost.unwrap_or_default());
    Ok(())
}

fn write_numbers(mut stream: StreamMut<'_>, numbers: impl Iterator<Item = u32>) {
    match stream.format() {
        Format::U32 => numbers.enumerate().for_each(|(at, number)| stream.set_bits(at, 0, number)),
        _ => numbers.enumerate().for_each(|(at, number)| stream.set_f64(at, 0, number.into())),
    }
}

fn directions(gradients: [DVec3; 2]) -> [[f32; 3]; 2] {
    gradients.map(|gradient| gradient.normalize_or_zero().as_vec3().into())
}

/// Takes gradients back through the skin at a point of a triangle, so that the skin turns its tangent to the box's.
fn at_rest(gradients: [[f32; 3]; 2], [a, b, c]: [Mat3; 3], weights: [f32; 3]) -> [[f32; 3]; 2] {
    let back = (a * weights[0] + b * weights[1] + c * weights[2]).transpose();
    directions(gradients.map(|gradient| (back * Vec3::from(gradient)).as_dvec3()))
}

/// Along the surface, u grows in the direction in which v does not change.
fn tangent_at(point: &Point, gradients: [[f32; 3]; 2]) -> <Scalar as Lanes>::Quad {
    let normal = Xyz::of(point.three(NORMAL).map(Scalar)).normalized();
    let [across, up] = gradients.map(Xyz::splat);
    let level = up.cross(normal).normalized();
    let sign = Scalar::splat(if level.dot(across).0 < 0.0 { -1.0 } else { 1.0 });
    let tangent = (level * sign).replaced(level.is_zero(), any_tangent(normal));
    Quad::new(tangent.with_w(sign).map(|value| value.0))
}
