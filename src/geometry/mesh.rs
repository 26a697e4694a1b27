//! A geometry as the kernels see it.

use super::{Geometry, NORMAL, POSITION, Primitive, UV};
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format, StreamMut};
use crate::error::error;
use crate::kernel::{self, Mesh};
use crate::math::{BoundingBox, BoundingSphere};
use crate::{Context, Result};

impl Geometry {
    /// Lends its triangles to kernels, with no copy unless they are a strip. Lines and points are refused.
    pub fn with_mesh<R>(&self, use_mesh: impl FnOnce(&Mesh<'_>) -> Result<R>) -> Result<R> {
        let mut use_mesh = Some(use_mesh);
        let mut result = None;
        // Every caller shares one copy of the rest.
        self.lend_mesh(&mut |mesh| result = use_mesh.take().map(|use_mesh| use_mesh(mesh)))?;
        result.expect("the mesh was lent once")
    }

    fn lend_mesh(&self, use_mesh: &mut dyn FnMut(&Mesh<'_>)) -> Result<()> {
        self.validate()?;
        let position = self.required(POSITION)?.view();
        let [normal, uv] = [NORMAL, UV].map(|name| self.required(name).ok().map(Attribute::view));
        let mut mesh = Mesh::new(position.stream());
        mesh = normal.as_ref().map_or(mesh, |normal| mesh.with_normal(normal.stream()));
        mesh = uv.as_ref().map_or(mesh, |uv| mesh.with_uv(uv.stream()));
        match self.primitive {
            Primitive::Triangles => {
                use_mesh(&self.index.as_ref().map_or(mesh, |index| mesh.with_indices(index.as_slice())))
            }
            Primitive::TriangleStrip => use_mesh(&mesh.with_indices(&self.corner_vertices()?[..])),
            other => return Err(error!(Unsupported, "the geometry draws {other:?}; this needs triangles")),
        }
        Ok(())
    }

    /// The box around the positions. Morph targets and instances are not counted, and nothing is cached.
    pub fn bounding_box(&self) -> Result<BoundingBox> {
        kernel::bounding_box(&Context::new(), self.required(POSITION)?.view().stream())
    }

    /// A sphere around the positions, centred on their box.
    pub fn bounding_sphere(&self) -> Result<BoundingSphere> {
        kernel::bounding_sphere(&Context::new(), self.required(POSITION)?.view().stream())
    }

    /// Computes a per-vertex attribute of f32. One that fits is written in place, so its buffer and its hint stay.
    pub(super) fn compute_attribute(
        &mut self,
        name: &str,
        components: usize,
        compute: impl FnOnce(&Self, StreamMut<'_>) -> Result<()>,
    ) -> Result<()> {
        let len = self.vertex_count();
        let place = self.attributes.place_of(name).unwrap_or(self.attributes.iter().len());
        let mut attribute = self.attributes.remove(name);
        let shape = |old: &Attribute| (old.len(), old.components(), old.format(), old.divisor());
        let result = match attribute.as_mut().filter(|old| shape(old) == (len, components, Format::F32, 0)) {
            Some(old) => old.edit(|output| compute(self, output)),
            None => filled(len, components, |output| compute(self, output)).map(|new| attribute = Some(new)),
        };
        if let Some(attribute) = attribute {
            self.attributes.restore(place, name, attribute);
        }
        result
    }

    /// The vertex at each corner of a list or a strip.
    pub(super) fn corner_vertices(&self) -> Result<Vec<u32>> {
        collected(self.triangles()).map(Vec::into_flattened)
    }

    /// Marks a geometry whose stream has just become its [`corner_vertices`](Self::corner_vertices) as a list.
    pub(super) fn become_list(&mut self) {
        if std::mem::take(&mut self.primitive) == Primitive::TriangleStrip {
            for group in &mut self.groups {
                (group.start, group.count) =
                    (group.start.saturating_mul(3), group.count.saturating_sub(2).saturating_mul(3));
            }
        }
    }
}

/// A new attribute of f32, written by `fill`.
pub(super) fn filled(
    len: usize,
    components: usize,
    fill: impl FnOnce(StreamMut<'_>) -> Result<()>,
) -> Result<Attribute> {
    let mut attribute = Attribute::zeroed(len, components, Format::F32)?;
    attribute.edit(fill)?;
    Ok(attribute)
}

/// Frees the scratch if it has grown by much since it had `held` bytes, so that a large mesh's copy can take its place.
pub(super) fn release_growth(context: &mut Context, held: usize) {
    if context.scratch_bytes() > held + (16 << 20) {
        context.release_scratch();
    }
}
