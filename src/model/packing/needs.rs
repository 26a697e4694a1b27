//! What a recipe may not take from a model, since a material, a clip or an extension depends on it.

use crate::Result;
use crate::animation::Property;
use crate::buffer::arrays::collected;
use crate::model::data::Model;
use crate::model::document::Needs;
use crate::model::part::Part;

impl Model {
    /// For each node, whether its parts must stay on it, and so cannot be joined with others.
    pub(crate) fn pinned_nodes(&self) -> Result<Vec<bool>> {
        // First those that also pin all below them.
        let mut pinned = collected(self.nodes.iter().map(|node| node.is_hidden || node.is_instance))?;
        let channels = self.clips.iter().flat_map(|clip| clip.channels.iter());
        channels.filter(|channel| channel.property != Property::MorphWeights).for_each(|it| pinned[it.node] = true);
        self.skeletons.iter().flat_map(|skeleton| skeleton.joints()).for_each(|joint| pinned[joint.node] = true);
        let ties = self.gltf.as_ref().map(|document| document.ties()).transpose()?.unwrap_or_default();
        pinned.iter_mut().zip(&ties).for_each(|(pinned, ties)| *pinned |= ties.of_subtree);
        for (number, node) in self.nodes.iter().enumerate() {
            pinned[number] |= node.parent.is_some_and(|parent| pinned[parent]);
        }
        for (number, node) in self.nodes.iter().enumerate() {
            let morphs = node.parts.iter().any(|&part| !self.parts[part].geometry.morph_targets().is_empty());
            pinned[number] |= morphs || node.skeleton.is_some() || ties.get(number).is_some_and(|ties| ties.of_mesh);
        }
        Ok(pinned)
    }

    /// What the materials of a part read of its vertices, with those of glTF's extensions and variants.
    pub(crate) fn material_needs(&self, part: &Part) -> Needs {
        let mut needs = self.gltf.as_ref().map(|document| document.needs(part)).unwrap_or_default();
        for surface in part.surfaces.iter().flatten().map(|&surface| &self.surfaces[surface]) {
            surface.maps().iter().flatten().for_each(|map| needs.add_uv_set(map.uv_set));
            needs.tangents |= surface.normal_map.is_some();
            // An MTL file's other maps read the first set.
            if surface.statements.iter().any(|statement| statement.picture.is_some()) {
                needs.add_uv_set(0);
            }
        }
        needs
    }
}
