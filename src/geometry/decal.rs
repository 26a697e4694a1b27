//! Decals as geometries.

use super::mesh::filled;
use super::{Geometry, NORMAL, POSITION, TANGENT, UV};
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format, Indices, StreamMut};
use crate::kernel::{self, DecalOptions, DecalOutput, Decals, Projector};
use crate::{Context, Result};

/// On a detailed decal: the number of the mesh's triangle that a vertex lies in.
pub const SOURCE_TRIANGLE: &str = "sourceTriangle";
/// On a detailed decal: the weights of that triangle's three corners.
pub const BARYCENTRIC: &str = "barycentric";

impl Geometry {
    /// The part of the geometry that lies inside a projector's box and faces it, with `uv` from the box.
    ///
    /// It has `normal` when the geometry has and something is inside. Draw it with a polygon offset.
    pub fn decal(&self, context: &mut Context, projector: &Projector, options: &DecalOptions<'_>) -> Result<Self> {
        let decals = &self.with_mesh(|mesh| kernel::decal(context, mesh, projector, options))?;
        let has_normals = self.required(NORMAL).is_ok() && decals.vertex_count() > 0;
        let mut decal = Self::new();
        decal.set_attribute(POSITION, written(decals, 3, |position| DecalOutput { position, ..Default::default() })?);
        decal.set_attribute(UV, written(decals, 2, |uv| DecalOutput { uv, ..Default::default() })?);
        if has_normals {
            decal.set_attribute(NORMAL, written(decals, 3, |normal| DecalOutput { normal, ..Default::default() })?);
        }
        if has_normals && options.detailed {
            decal.set_attribute(TANGENT, written(decals, 4, |tangent| DecalOutput { tangent, ..Default::default() })?);
        }
        if options.detailed {
            let mut triangles = Attribute::zeroed(decals.vertex_count(), 1, Format::U32)?;
            triangles.edit(|triangle| decals.write(DecalOutput { triangle: Some(triangle), ..Default::default() }))?;
            decal.set_attribute(SOURCE_TRIANGLE, triangles);
            let weights = written(decals, 3, |barycentric| DecalOutput { barycentric, ..Default::default() })?;
            decal.set_attribute(BARYCENTRIC, weights);
        }
        if let Some(indices) = decals.indices() {
            decal.set_index(Indices::narrowest(collected(indices.iter().copied())?));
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
