//! Operations on a model's whole scene.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::data::{Model, ModelNode};
use super::part::Part;
use super::summary::enclose;
use crate::Result;
use crate::geometry::Geometry;
use crate::scene::Material;

impl Model {
    /// Adds a part at the origin, with a node of its own.
    pub fn add(&mut self, name: &str, geometry: impl Into<Arc<Geometry>>, material: Option<&Material>) {
        let surface = material.map(|material| self.add_surface(material, &mut HashMap::new()));
        self.add_root(name, vec![Part { surfaces: vec![surface], ..Part::new(name, geometry) }]);
    }

    /// As [`add`](Self::add), with the part's origin at a point of the world. Give survey coordinates less that point.
    pub fn add_at(
        &mut self,
        name: &str,
        geometry: impl Into<Arc<Geometry>>,
        material: Option<&Material>,
        origin: DVec3,
    ) {
        let is_placed = |node: &ModelNode| node.parent.is_some() || node.matrix != DMat4::IDENTITY;
        self.origin.has_offsets = self.origin.has_offsets || !self.nodes.iter().any(is_placed);
        self.add(name, geometry, material);
        self.nodes.last_mut().into_iter().for_each(|node| node.matrix = DMat4::from_translation(origin));
    }

    /// Moves the scene so that its box is centred on the origin, and returns the offset that was added.
    ///
    /// Where the file has a node tree, its top nodes move and the vertices stay as they are.
    pub fn center(&mut self) -> Result<DVec3> {
        let mut bounds = None;
        self.for_each_posed(|geometry, world| enclose(&mut bounds, geometry, world))?;
        let offset = bounds.map_or(DVec3::ZERO, |[min, max]| DVec3::ZERO - min.midpoint(max));
        // A node that only holds a survey's offset is no tree.
        let common = self.nodes.first().filter(|_| self.origin.has_offsets).map_or(DMat4::IDENTITY, |node| node.matrix);
        let has_tree = match &self.gltf {
            Some(source) => source.has_roots(),
            None => self
                .nodes
                .iter()
                .any(|node| node.matrix != common || node.transform.is_some() || node.skeleton.is_some()),
        };
        if !has_tree && bounds.is_some() {
            let held = common.w_axis.truncate();
            let rest = (offset + held).as_vec3();
            self.unshare_parts()?;
            self.parts.iter_mut().try_for_each(|part| part.geometry_mut().translate(rest))?;
            if std::mem::take(&mut self.origin.has_offsets) {
                self.nodes.iter_mut().for_each(|node| node.matrix = DMat4::IDENTITY);
            }
            return Ok(rest.as_dvec3() - held);
        }
        for root in self.nodes.iter_mut().filter(|node| node.parent.is_none()) {
            root.matrix = DMat4::from_translation(offset) * root.matrix;
        }
        self.origin.has_offsets = false;
        self.root_offset += offset;
        Ok(offset)
    }
}
