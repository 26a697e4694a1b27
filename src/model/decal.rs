//! Decals on a model's whole scene.

use super::Model;
use super::flatten::is_flattening;
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, NORMAL, POSITION, UV};
use crate::kernel::{DecalOptions, Projector};
use crate::{Context, Result};

impl Model {
    /// The part of the scene inside a projector's box, as one geometry in world space. See [`Geometry::decal`].
    ///
    /// Each node's matrix takes the place of the projector's `mesh_to_world`, and skinned parts are posed.
    pub fn decal(&self, context: &mut Context, projector: &Projector, options: &DecalOptions<'_>) -> Result<Geometry> {
        let mut empty = Geometry::new();
        empty.set_attribute(POSITION, Attribute::zeroed(0, 3, Format::F32)?);
        empty.set_attribute(UV, Attribute::zeroed(0, 2, Format::F32)?);
        // A bad projector is an error even where there are no triangles.
        empty.decal(context, projector, options)?;
        let (options, mut pieces) = (options.mesh_space(false), Vec::new());
        self.for_each_posed(|geometry, world| {
            if geometry.triangle_count() > 0 && !is_flattening(world) {
                let piece = geometry.decal(context, &projector.mesh_to_world(world), &options)?;
                pieces.extend((piece.vertex_count() > 0).then_some(piece));
            }
            Ok(())
        })?;
        if pieces.iter().any(|piece| piece.has_attribute(NORMAL)) {
            let mut bare = pieces.iter_mut().filter(|piece| !piece.has_attribute(NORMAL));
            bare.try_for_each(|piece| piece.compute_vertex_normals(context))?;
        }
        if pieces.is_empty() { Ok(empty) } else { Geometry::merge(&pieces, false) }
    }
}
