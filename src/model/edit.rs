//! Operations on a model's whole scene.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::flatten::is_flattening;
use super::summary::enclose;
use super::{Model, Part};
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, NORMAL, POSITION, UV};
use crate::kernel::{DecalOptions, Projector};
use crate::scene::Material;
use crate::{Context, Result};

impl Model {
    /// Adds a part at the origin, with a node of its own.
    pub fn add(&mut self, name: &str, geometry: impl Into<Arc<Geometry>>, material: Option<&Material>) {
        let surface = material.map(|material| self.add_surface(material, &mut HashMap::new()));
        self.add_root(name, vec![Part { surfaces: vec![surface], ..Part::new(name, geometry) }]);
    }

    /// Moves the scene so that its box is centred on the origin, and returns the offset that was added.
    ///
    /// Where the file has a node tree, its top nodes move and the vertices stay as they are. Coordinates that were too
    /// large for `f32` are centred before they are rounded.
    pub fn center(&mut self) -> Result<DVec3> {
        let restored = self.restore_detail()?;
        let mut bounds = None;
        self.for_each_posed(|geometry, world| enclose(&mut bounds, geometry, world))?;
        let offset = bounds.map_or(DVec3::ZERO, |[min, max]| DVec3::ZERO - min.midpoint(max));
        let has_tree = match &self.gltf {
            Some(source) => source.has_roots(),
            None => self
                .nodes
                .iter()
                .any(|node| node.matrix != DMat4::IDENTITY || node.transform.is_some() || node.skeleton.is_some()),
        };
        if !has_tree {
            self.unshare_parts()?;
            self.parts.iter_mut().try_for_each(|part| part.geometry_mut().translate(offset.as_vec3()))?;
            return Ok(restored + offset.as_vec3().as_dvec3());
        }
        for root in self.nodes.iter_mut().filter(|node| node.parent.is_none()) {
            root.matrix = DMat4::from_translation(offset) * root.matrix;
        }
        self.root_offset += offset;
        Ok(offset)
    }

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
