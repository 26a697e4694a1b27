//! One decal across triangles that the caller finds, in several instances.

use glam::{DAffine3, DVec3};

use super::cutter::Cutter;
use super::frame::{Aim, Frame};
use super::options::DecalOptions;
use super::output::{Decals, Skins};
use super::place::Surface;
use super::point::Part;
use super::projector::Projector;
use crate::Result;
use crate::buffer::{Field, Format, Stream};
use crate::context::{List, Scratch};
use crate::kernel::Mesh;
use crate::kernel::access::Source;
use crate::simd::Tier;

/// A vector at each corner of a triangle, padded so that it is moved whole.
pub(crate) type Corners = [[f32; 4]; 3];

/// Some of an instance's triangles, in its own space and in any order.
pub(crate) struct LooseTriangles<'a> {
    /// Each one's number in the mesh.
    pub numbers: &'a [u32],
    /// What the box cuts.
    pub posed: &'a [Corners],
    /// What the piece is made of, if that is the instance at rest.
    pub rest: Option<&'a [Corners]>,
    /// Of the surface that the piece is made of.
    pub normals: Option<&'a [Corners]>,
    /// From a triangle's number to its corners'. Corners with different numbers are never shared.
    pub vertices_of: &'a dyn Fn(u32) -> [u32; 3],
}

pub(crate) struct LooseDecal<'a> {
    aim: Aim,
    cutter: Cutter<'a>,
    parts: List<'a, Part>,
    has_normals: bool,
}

impl<'a> LooseDecal<'a> {
    /// Checks the projector and the options, and takes up to five scratch arrays.
    pub(crate) fn new(
        tier: Tier,
        scratch: &mut Scratch<'a>,
        projector: &Projector,
        options: &DecalOptions<'_>,
        has_normals: bool,
    ) -> Result<Self> {
        let aim = Aim::new(projector, options)?;
        let parts = scratch.list()?;
        Ok(Self { aim, cutter: Cutter::new(tier, scratch, options)?, parts, has_normals })
    }

    /// The least and the greatest corner of a box around the projector's.
    pub(crate) fn world_bounds(&self) -> [DVec3; 2] {
        let reach = self.aim.axes.abs() * self.aim.size * 0.500_01;
        [self.aim.position - reach, self.aim.position + reach]
    }

    /// `None` for an instance that is flattened.
    pub(crate) fn place(&self, instance_to_world: DAffine3) -> Option<Frame> {
        self.aim.frame(&instance_to_world.into(), true).ok()
    }

    /// Adds one instance's piece, from the triangles at these places and in their order.
    pub(crate) fn cut(
        &mut self,
        frame: &Frame,
        instance: u32,
        triangles: &LooseTriangles<'_>,
        places: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        fn source(corners: &[Corners]) -> Result<Source<'_, 3>> {
            Stream::interleaved(corners.as_flattened(), Field::new(0, 3, Format::F32)).map(Source::first_of)
        }
        let surface = Surface {
            positions: source(triangles.posed)?,
            normals: triangles.normals.map(source).transpose()?,
            rest: triangles.rest.map(source).transpose()?,
        };
        self.cutter.triangles.clear();
        self.cutter.triangles.extend(places)?;
        let before = self.cutter.counts().vertices;
        let number_at = |place: u32| triangles.numbers[place as usize];
        let corners_of = |place: u32| (triangles.vertices_of)(number_at(place));
        let (part, _) = self.cutter.cut(frame, &Mesh::new(surface.positions.stream()), &surface, &corners_of)?;
        self.cutter.renumber(part.end as usize - before, number_at);
        self.parts.push(Part { instance, is_at_rest: triangles.rest.is_some().into(), ..part })
    }

    pub(crate) fn finish(self, skins: &'a (dyn Skins + Sync)) -> Decals<'a> {
        Decals { skins: Some(skins), ..self.cutter.finish(self.parts.into_slice(), self.has_normals) }
    }
}
