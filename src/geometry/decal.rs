//! Decals as geometries.

use super::mesh::filled;
use super::{Geometry, NORMAL, POSITION, TANGENT, UV};
use crate::buffer::{Attribute, Format, StreamMut};
use crate::kernel::{self, DecalOptions, DecalOutput, Decals, Projector};
use crate::{Context, Result};

/// On a decal: the number of the mesh's triangle that a vertex lies in.
pub const SOURCE_TRIANGLE: &str = "sourceTriangle";
/// On a decal: the weights of that triangle's three corners.
pub const BARYCENTRIC: &str = "barycentric";

impl Geometry {
    /// The part of the geometry inside a projector's box, without an index, with `uv` from the box.
    ///
    /// It has `normal` when the geometry has and something is inside. Draw it with a polygon offset.
    pub fn decal(&self, context: &mut Context, projector: &Projector, options: &DecalOptions<'_>) -> Result<Self> {
        self.decal_surface(&self.with_mesh(|mesh| kernel::decal(context, mesh, projector, options))?)
    }

    /// [`decal`](Self::decal), with [`SOURCE_TRIANGLE`] and [`BARYCENTRIC`] so that skin weights and other attributes
    /// can follow, and with `tangent` where it has `normal`.
    pub fn detailed_decal(
        &self,
        context: &mut Context,
        projector: &Projector,
        options: &DecalOptions<'_>,
    ) -> Result<Self> {
        let decals = self.with_mesh(|mesh| kernel::decal(context, mesh, projector, options))?;
        let mut decal = self.decal_surface(&decals)?;
        if decal.has_attribute(NORMAL) {
            decal.set_attribute(TANGENT, written(&decals, 4, |tangent| DecalOutput { tangent, ..Default::default() })?);
        }
        let mut triangles = Attribute::zeroed(decals.vertex_count(), 1, Format::U32)?;
        triangles.edit(|triangle| decals.write(DecalOutput { triangle: Some(triangle), ..Default::default() }))?;
        decal.set_attribute(SOURCE_TRIANGLE, triangles);
        decal.set_attribute(
            BARYCENTRIC,
            written(&decals, 3, |barycentric| DecalOutput { barycentric, ..Default::default() })?,
        );
        Ok(decal)
    }

    fn decal_surface(&self, decals: &Decals<'_>) -> Result<Self> {
        let mut decal = Self::new();
        decal.set_attribute(POSITION, written(decals, 3, |position| DecalOutput { position, ..Default::default() })?);
        decal.set_attribute(UV, written(decals, 2, |uv| DecalOutput { uv, ..Default::default() })?);
        if self.required(NORMAL).is_ok() && decals.vertex_count() > 0 {
            decal.set_attribute(NORMAL, written(decals, 3, |normal| DecalOutput { normal, ..Default::default() })?);
        }
        Ok(decal)
    }
}

fn written(
    decals: &Decals<'_>,
    components: usize,
    output: fn(Option<StreamMut<'_>>) -> DecalOutput<'_>,
) -> Result<Attribute> {
    filled(decals.vertex_count(), components, |stream| decals.write(output(Some(stream))))
}
