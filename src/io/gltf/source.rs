//! What a model remembers of the glTF file that it came from.

use std::collections::HashMap;
use std::ops::Range;

use super::container::Bytes;
use super::extensions::{LOD, Named};
use super::json::Id;
use super::schema::{Mesh, Node, Primitive, Root};
use super::surface::slots;
use super::unshown::{self, levels_of};
use crate::Result;
use crate::buffer::Attribute;
use crate::buffer::arrays::{collected, push, repeated, try_collected};
use crate::geometry::{self, Geometry, Group};
use crate::model::document::{Document, Needs, Ties, Unshown};
use crate::model::part::Part;

#[derive(Debug, Default)]
pub(super) struct Source {
    pub root: Root,
    /// The data of each buffer view. One that has been let go is empty.
    pub views: Vec<Bytes>,
    /// One for each part that was read.
    pub origins: Vec<Origin>,
    /// The document's node for each of the model's that was read. Instances have none, nor has a bare mesh.
    pub nodes: Vec<Option<Id>>,
    /// The document's skin for each skeleton that was read.
    pub skins: Vec<Id>,
    /// The model's picture for each of the document's images that could be read.
    pub pictures: Vec<Option<usize>>,
    /// The document's nodes at the top of the scene that is shown.
    pub roots: Vec<Id>,
    /// The accessor that each attribute was decoded from, by its state then; `None` if it was made up.
    pub accessors: HashMap<Stamp, Option<Id>>,
}

/// Equal stamps mean equal values.
pub(super) type Stamp = (u64, u64);

pub(super) fn stamp(attribute: &Attribute) -> Stamp {
    (attribute.id(), attribute.version())
}

pub(super) fn stamps(geometry: &Geometry) -> Vec<Stamp> {
    let in_targets = geometry.morph_targets().iter().flat_map(|target| target.attributes.iter());
    geometry.attributes().iter().chain(in_targets).map(|entry| stamp(entry.1)).collect()
}

/// The primitives that a part stands for. If there are several, material index `i` is the `i`th.
#[derive(Debug)]
pub(super) struct Origin {
    pub mesh: Id,
    pub primitives: Range<usize>,
    /// While the part still has this, the primitives keep their modes and indices.
    pub topology: Option<Topology>,
    /// If it has only some of the primitives' vertices, the stamps of its attributes: they are kept all or none.
    pub picked: Option<Vec<Stamp>>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Topology {
    index: Option<u64>,
    vertices: usize,
    primitive: geometry::Primitive,
    groups: Vec<Group>,
}

impl Topology {
    pub fn of(geometry: &Geometry) -> Result<Self> {
        Ok(Self {
            index: geometry.index().map(|index| index.id()),
            vertices: geometry.vertex_count(),
            primitive: geometry.primitive(),
            groups: collected(geometry.groups().iter().copied())?,
        })
    }
}

/// Sets the flag of an entry, if there is such an entry.
pub(super) fn mark(flags: &mut [bool], id: Id) {
    flags.get_mut(id.at()).into_iter().for_each(|flag| *flag = true);
}

impl Source {
    pub fn origin_of(&self, part: &Part) -> Option<&Origin> {
        self.origins.get(part.origin? as usize)
    }

    pub fn primitives(&self, origin: &Origin) -> &[Primitive] {
        &(*self.root.meshes[origin.mesh].primitives)[origin.primitives.clone()]
    }

    /// For each buffer view, whether it holds anything but the parts and the pictures, which the model has itself.
    fn needed_views(&mut self) -> Result<Vec<bool>> {
        let named = Named::by(&self.root)?;
        let root = &mut self.root;
        let mut needed = collected((0..root.accessors.len()).map(|accessor| named.numbers.contains(&accessor.into())))?;
        root.visit_accessors_outside_meshes(&mut |accessor| mark(&mut needed, *accessor));
        for primitive in root.primitives_mut().filter(|primitive| primitive.attributes.get("POSITION").is_none()) {
            primitive.visit_accessors(&mut |accessor, _| mark(&mut needed, *accessor));
        }
        let mut views = collected((0..self.views.len()).map(|view| named.numbers.contains(&view.into())))?;
        for (accessor, _) in root.accessors.iter().zip(needed).filter(|entry| entry.1) {
            accessor.views().for_each(|view| mark(&mut views, view));
        }
        Ok(views)
    }
}

impl Document for Source {
    fn has_roots(&self) -> bool {
        !self.roots.is_empty()
    }

    fn release_geometry(&mut self) -> Result<()> {
        let needed = self.needed_views()?;
        let views = || self.views.iter().zip(&needed);
        let held: usize = self.views.iter().map(|bytes| bytes.len()).sum();
        // What stays is copied, since it shares the file's bytes with the rest.
        if views().filter(|view| *view.1).map(|view| view.0.len()).sum::<usize>() <= held / 2 {
            self.views = try_collected(
                views().map(|(bytes, &stays)| if stays { bytes.detached() } else { Ok(Bytes::default()) }),
            )?;
            self.accessors = HashMap::new();
            self.origins.iter_mut().for_each(|origin| origin.topology = None);
        }
        Ok(())
    }

    fn ties(&self) -> Result<Vec<Ties>> {
        let root = &self.root;
        let mut tied = collected(root.nodes.iter().map(|node| node.rest.has_extensions()))?;
        Named::by(root)?.nodes.into_iter().for_each(|node| mark(&mut tied, node));
        let channels = root.animations.iter().flat_map(|animation| animation.channels.iter());
        channels.filter_map(|channel| channel.subject("nodes")).for_each(|(node, _)| mark(&mut tied, node));
        let others = root.scenes.iter().enumerate().filter(|scene| scene.0 != root.scene.unwrap_or_default().at());
        others.flat_map(|scene| scene.1.nodes.iter()).for_each(|&node| mark(&mut tied, node));
        root.nodes.iter().flat_map(levels_of).for_each(|node| mark(&mut tied, node));

        let says_more = |mesh: &Mesh| !mesh.rest.is_empty() || mesh.primitives.iter().any(|it| !it.rest.is_empty());
        let mut meshes = collected(root.meshes.iter().map(says_more))?;
        let mut is_shown = repeated(false, root.nodes.len())?;
        self.nodes.iter().flatten().for_each(|&node| mark(&mut is_shown, node));
        let outside = root.nodes.iter().zip(is_shown).filter(|entry| !entry.1);
        outside.filter_map(|entry| entry.0.mesh).for_each(|mesh| mark(&mut meshes, mesh));
        collected(self.nodes.iter().map(|node| {
            let Some(node) = *node else { return Ties::default() };
            let Node { mesh, rest, .. } = &root.nodes[node];
            let of_mesh = !rest.is_empty() || mesh.is_some_and(|mesh| meshes.get(mesh.at()) == Some(&true));
            Ties { of_subtree: tied[node.at()], of_mesh }
        }))
    }

    fn unshown(&self, parts: &[Part]) -> Result<Vec<Unshown>> {
        if self.root.scenes.len() < 2 && !self.root.uses(LOD) {
            return Ok(Vec::new());
        }
        let mut parts_of = repeated(Vec::new(), self.root.meshes.len())?;
        for (number, part) in parts.iter().enumerate() {
            self.origin_of(part).map_or(Ok(()), |origin| push(&mut parts_of[origin.mesh.at()], number))?;
        }
        unshown::find(&self.root, &self.roots, &parts_of)
    }

    fn needs(&self, part: &Part) -> Needs {
        let mut materials: Vec<_> = part.surfaces.iter().flatten().map(|&surface| Id::from(surface)).collect();
        for primitive in self.origin_of(part).map_or(&[][..], |origin| self.primitives(origin)) {
            if primitive.rest.has_extensions() {
                primitive.clone().visit_materials(|material| materials.push(*material));
            }
        }
        let mut needs = Needs::default();
        for material in materials.into_iter().filter_map(|material| self.root.materials.get(material.at())) {
            needs.tangents |= material.rest.extension("KHR_materials_anisotropy").is_some();
            for (key, slot) in slots(material) {
                needs.add_uv_set(slot.uv_set());
                needs.tangents |= key.to_lowercase().ends_with("normaltexture");
            }
        }
        needs
    }
}
