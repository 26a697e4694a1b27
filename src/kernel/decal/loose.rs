//! One decal across triangles that the caller finds, in several instances.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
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

/// A corner of a triangle, in its instance's space.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LooseCorner {
    /// What the box cuts.
    pub posed: [f32; 3],
    /// What a posed instance's piece is made of, in mesh space.
    pub rest: [f32; 3],
    /// Of the surface that the piece is made of.
    pub normal: [f32; 3],
    /// Corners with different numbers are never shared.
    pub vertex: u32,
    pub triangle: u32,
}

pub(crate) struct LooseDecal<'a> {
    aim: Aim,
    cutter: Cutter<'a>,
    parts: List<'a, Part>,
    has_normals: bool,
    mesh_space: bool,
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
        Ok(Self {
            aim,
            cutter: Cutter::new(tier, scratch, options)?,
            parts,
            has_normals,
            mesh_space: options.mesh_space,
        })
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

    /// Adds one instance's piece, with its triangles in their order.
    pub(crate) fn cut(
        &mut self,
        frame: &Frame,
        instance: u32,
        triangles: &[[LooseCorner; 3]],
        is_posed: bool,
    ) -> Result<()> {
        let corners = triangles.as_flattened();
        let source = |offset| Stream::interleaved(corners, Field::new(offset, 3, Format::F32)).map(Source::first_of);
        let is_at_rest = is_posed && self.mesh_space;
        let surface = Surface {
            positions: source(offset_of!(LooseCorner, posed))?,
            normals: self.has_normals.then(|| source(offset_of!(LooseCorner, normal))).transpose()?,
            rest: is_at_rest.then(|| source(offset_of!(LooseCorner, rest))).transpose()?,
        };
        self.cutter.triangles.clear();
        (0..triangles.len() as u32).try_for_each(|triangle| self.cutter.triangles.push(triangle))?;
        let before = self.cutter.counts().vertices;
        let corners_of = |triangle: u32| triangles[triangle as usize].map(|corner| corner.vertex);
        let (part, _) = self.cutter.cut(frame, &Mesh::new(surface.positions.stream()), &surface, &corners_of)?;
        self.cutter.renumber(part.end as usize - before, |triangle| triangles[triangle as usize][0].triangle);
        self.parts.push(Part { instance, is_at_rest: is_at_rest.into(), ..part })
    }

    pub(crate) fn finish(self, skins: &'a (dyn Skins + Sync)) -> Decals<'a> {
        Decals { skins: Some(skins), ..self.cutter.finish(self.parts.into_slice(), self.has_normals) }
    }
}
