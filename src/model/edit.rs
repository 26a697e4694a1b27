//! Operations on a model's whole scene.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::summary::enclose;
use super::{Model, Part};
use crate::Result;
use crate::geometry::Geometry;
use crate::scene::Material;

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
}
