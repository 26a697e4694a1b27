//! A cooked mesh, and writing it to the caller's streams.

use std::ops::Range;

use crate::Result;
use crate::buffer::{Format, StreamMut};
use crate::context::{Disjoint, Jobs, SharedWrites};
use crate::error::ensure;
use crate::kernel::Encoding;
use crate::kernel::access::{Direct, Sink, check_output};
use crate::kernel::block::{BLOCK, Planes};
use crate::kernel::convert::Encoder;
use crate::kernel::fans::GRAIN;
use crate::kernel::mesh::runs;
use crate::kernel::mikktspace::{OtherTangent, Record};
use crate::simd::{Baseline, Lanes, Quad, Tier, Vector};

/// Where [`Cooked::write`] puts each vertex. What is `None` is not written.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CookOutput<'a> {
    /// Three components.
    pub position: Option<StreamMut<'a>>,
    /// Three components.
    pub normal: Option<StreamMut<'a>>,
    /// Two components.
    pub uv: Option<StreamMut<'a>>,
    /// Four components.
    pub tangent: Option<StreamMut<'a>>,
    /// One component: a vertex of the mesh that this one is a copy of, for any other attribute. Cook for it with
    /// [`Mesh::with_attributes`](crate::kernel::Mesh::with_attributes) or [`CookOptions::source`](super::CookOptions::source).
    pub source: Option<StreamMut<'a>>,
    /// How `normal` is stored. One that is not plain has its own number of components.
    pub normal_encoding: Encoding,
    /// The same for `tangent`.
    pub tangent_encoding: Encoding,
}

/// Indexed triangles, borrowed from a context's scratch.
#[derive(Clone, Copy, Debug)]
pub struct Cooked<'a> {
    pub(super) indices: &'a [u32],
    /// Each vertex's point, or past those its other tangent, and its source.
    pub(super) vertices: &'a [[u32; 2]],
    pub(super) records: &'a [Record],
    pub(super) tangents: Option<(&'a [[f32; 4]], &'a [OtherTangent])>,
    pub(super) has_normals: bool,
    pub(super) has_uvs: bool,
    /// No vertices were joined that may differ in an attribute.
    pub(super) has_sources: bool,
    pub(super) tier: Tier,
    pub(super) jobs: Jobs,
}

impl<'a> Cooked<'a> {
    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    /// The vertex at each corner.
    pub fn indices(&self) -> &'a [u32] {
        self.indices
    }

    pub(crate) fn sources(&self) -> impl ExactSizeIterator<Item = u32> + 'a {
        self.vertices.iter().map(|vertex| vertex[1])
    }

    pub(crate) fn has_tangents(&self) -> bool {
        self.tangents.is_some()
    }

    /// Writes the vertices. Each stream needs room for them all, and after a failure none is touched.
    pub fn write(&self, output: CookOutput<'_>) -> Result<()> {
        let CookOutput { position, normal, uv, tangent, mut source, normal_encoding, tangent_encoding } = output;
        let len = self.vertex_count();
        let is_empty = self.indices.is_empty();
        ensure!(uv.is_none() || self.has_uvs || is_empty, Missing, "the mesh has no uv stream");
        ensure!(normal.is_none() || self.has_normals, Missing, "the mesh was cooked without normals");
        let lack = if self.has_uvs { "it was cooked without them" } else { "it has no uv stream" };
        ensure!(tangent.is_none() || self.has_tangents() || is_empty, Missing, "the mesh has no tangents: {lack}");
        let position = Outlet::<3>::new(position, "output.position", len, Encoding::Plain)?;
        let normal = Outlet::<3>::new(normal, "output.normal", len, normal_encoding)?;
        let uv = Outlet::<2>::new(uv, "output.uv", len, Encoding::Plain)?;
        let tangent = Outlet::<4>::new(tangent, "output.tangent", len, tangent_encoding)?;
        if let Some(source) = &mut source {
            check_output(source, "output.source", len, 1)?;
            let format = source.format();
            let last = f64::from(self.sources().max().unwrap_or(0));
            let holds = |number: f64| format.decode(format.encode(number)) == number;
            let fits = holds(last) && holds((last - 1.0).max(0.0));
            ensure!(fits, Argument, "output.source is {format:?}, which cannot hold the vertex number {last}");
            ensure!(
                self.has_sources,
                Argument,
                "output.source would be wrong across a seam in another attribute, since vertices were joined; \
                 give Mesh::with_attributes, or set CookOptions::source"
            );
            self.sources().enumerate().for_each(|(vertex, number)| source.set_f64(vertex, 0, number.into()));
        }
        // SAFETY: each job writes its own vertices.
        let outlets = unsafe { Disjoint::new(Outlets { position, normal, uv, tangent }) };
        self.jobs.run_ranges(len, GRAIN / 8, &|vertices| self.write_some(vertices, &outlets));
        Ok(())
    }

    fn write_some(&self, vertices: Range<usize>, outlets: &Outlets<'_>) {
        let (first, others) = self.tangents.unwrap_or_default();
        let [positions, normals, uvs, tangents] = &mut [[[0.0; 4]; BLOCK]; 4];
        let mut planes = Planes::new();
        for block in runs(vertices, BLOCK) {
            for (at, &[point, _]) in (0..BLOCK).zip(&self.vertices[block.clone()]) {
                let other = (point as usize).checked_sub(self.records.len()).map(|other| &others[other]);
                [positions[at], normals[at]] = self.records[other.map_or(point, |other| other.point) as usize];
                uvs[at][..2].copy_from_slice(&[positions[at][3], normals[at][3]]);
                normals[at][3] = 0.0;
                tangents[at] = *other.map(|other| &other.tangent).or(first.get(point as usize)).unwrap_or(&[0.0; 4]);
            }
            outlets.position.write(self.tier, block.clone(), positions, &mut planes);
            outlets.normal.write(self.tier, block.clone(), normals, &mut planes);
            outlets.uv.write(self.tier, block.clone(), uvs, &mut planes);
            outlets.tangent.write(self.tier, block, tangents, &mut planes);
        }
    }
}

struct Outlets<'a> {
    position: Outlet<'a, 3>,
    normal: Outlet<'a, 3>,
    uv: Outlet<'a, 2>,
    tangent: Outlet<'a, 4>,
}

// SAFETY: each is a sink or a writer, with the settings of its encoding.
unsafe impl SharedWrites for Outlets<'_> {}

/// One stream of the output. Floats go straight to it, and anything else by way of planes.
#[allow(clippy::large_enum_variant, reason = "a kernel cannot allocate a box")]
enum Outlet<'a, const N: usize> {
    Absent,
    Floats(Sink<'a, N>),
    Encoded(Encoder<'a>),
}

impl<'a, const N: usize> Outlet<'a, N> {
    fn new(stream: Option<StreamMut<'a>>, name: &str, len: usize, encoding: Encoding) -> Result<Self> {
        Ok(match stream {
            None => Self::Absent,
            Some(stream) if stream.format() == Format::F32 && encoding == Encoding::Plain => {
                Self::Floats(Sink::new(stream, name, len)?)
            }
            Some(stream) => Self::Encoded(Encoder::new(stream, name, len, N, encoding)?),
        })
    }

    fn write(&self, tier: Tier, written: Range<usize>, items: &[[f32; 4]; BLOCK], planes: &mut Planes<4>) {
        match self {
            Self::Absent => {}
            Self::Floats(sink) => match sink.direct() {
                Direct::Adjacent(first, stride) => written.zip(items).for_each(|(vertex, item)| {
                    // SAFETY: the stream has an item for each vertex.
                    unsafe { first.add(vertex * stride).copy_from_nonoverlapping(item.as_ptr().cast(), N * 4) }
                }),
                _ => written.zip(items).for_each(|(vertex, &item)| sink.set_item::<Baseline>(vertex, Quad::new(item))),
            },
            Self::Encoded(encoder) => {
                for first in (0..BLOCK).step_by(Baseline::LANES) {
                    let components = Baseline::from_items(|lane| Quad::new(items[first + lane]));
                    planes
                        .values
                        .0
                        .iter_mut()
                        .zip(components)
                        .for_each(|(plane, lanes)| lanes.store(&mut plane[first..]));
                }
                encoder.write(tier, written, planes);
            }
        }
    }
}
