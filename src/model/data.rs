//! What a file holds.

use std::sync::Arc;

use glam::{DMat4, DVec3};

use super::document::Document;
use super::far::{Offset, TOLERANCE};
use super::format::FileFormat;
use super::influences;
use super::material::{Picture, SurfaceMaterial};
use super::origin::Origin;
use super::part::Part;
use crate::Result;
use crate::animation::{Clip, Skeleton, Transform};
use crate::buffer::arrays::{collected, or_abort, push, reserve};
use crate::error::ensure;
use crate::geometry::{Geometry, MaterialIndex};
use crate::scene::Material;
use crate::warning::{Warning, WarningKind, Warnings};

/// The most objects, solids or materials in a file, and the most parts that its nodes place.
pub(crate) const MAX_PARTS: usize = 250_000;

/// The geometries of a file, with the nodes that place them and the materials that they use.
///
/// A model that was read from glTF also keeps the document, so that writing it as glTF loses nothing.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(crate) parts: Vec<Part>,
    /// A parent comes before its children.
    pub(crate) nodes: Vec<ModelNode>,
    pub(crate) skeletons: Vec<Skeleton>,
    pub(crate) clips: Vec<Clip>,
    pub(crate) surfaces: Vec<SurfaceMaterial>,
    pub(crate) pictures: Vec<Picture>,
    pub(crate) format: Option<FileFormat>,
    pub(crate) warnings: Warnings,
    pub(crate) origin: Origin,
    /// What the file held that no other format will.
    pub(crate) source_only: Vec<String>,
    /// The MTL files that could not be read, each with the folder that it was named from.
    pub(crate) missing_libraries: Vec<(std::path::PathBuf, String)>,
    pub(crate) gltf: Option<Arc<dyn Document>>,
    /// How far the top nodes have moved since the file was read.
    pub(crate) root_offset: DVec3,
    /// How glTF is to hold it, once it has been cooked with more than the defaults.
    pub(crate) packing: Option<super::packing::Packing>,
    /// The `userData` of a three.js geometry.
    pub(crate) user_data: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ModelNode {
    pub name: String,
    pub parent: Option<usize>,
    pub matrix: DMat4,
    pub parts: Vec<usize>,
    pub morph_weights: Vec<f32>,
    /// The skeleton that its skinned parts follow. They ignore the node's own place.
    pub skeleton: Option<usize>,
    /// What its matrix was made from when the file was read. Every node that a clip moves has one.
    pub transform: Option<Box<Transform>>,
    /// Whether it is one of several copies of its parent's mesh, which share their morph weights.
    pub is_instance: bool,
    /// It and all below it are kept, but not drawn, flattened or measured.
    pub is_hidden: bool,
    /// What only glTF can hold of a node that came from another format.
    pub extras: Option<Box<NodeExtras>>,
}

/// A camera and a light look along the node's -z, and are objects as glTF and `KHR_lights_punctual` define them.
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeExtras {
    pub camera: Option<serde_json::Value>,
    pub light: Option<serde_json::Value>,
    pub user_properties: serde_json::Map<String, serde_json::Value>,
}

impl ModelNode {
    /// A part with no joints and weights is not skinned, whatever its node says.
    pub fn skeleton_of(&self, part: &Part) -> Option<usize> {
        self.skeleton.filter(|_| influences::sets(&part.geometry).next().is_some())
    }
}

impl Model {
    /// Every geometry, once, however many nodes place it.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Every geometry, for writing.
    pub fn parts_mut(&mut self) -> &mut [Part] {
        &mut self.parts
    }

    /// What the reader skipped or could not find, such as a missing texture.
    pub fn warnings(&self) -> &[Warning] {
        self.warnings.as_slice()
    }

    /// The format that it was read from.
    pub fn format(&self) -> Option<FileFormat> {
        self.format
    }

    /// The other files that it was read from: materials, images and buffers, in sorted order.
    pub fn dependencies(&self) -> &[std::path::PathBuf] {
        &self.origin.dependencies
    }

    /// Each place where the scene puts a part: its number, and the matrix from its space to the world. Hidden nodes
    /// place nothing.
    pub fn placed_parts(&self) -> Vec<(usize, DMat4)> {
        or_abort(self.try_placed_parts())
    }

    pub(crate) fn try_placed_parts(&self) -> Result<Vec<(usize, DMat4)>> {
        let shown = self.nodes.iter().zip(self.worlds()?).zip(self.shown_nodes()?).filter(|entry| entry.1);
        collected(shown.flat_map(|((node, world), _)| node.parts.iter().map(move |&part| (part, world))))
    }

    /// For each node, whether neither it nor any above it is hidden.
    pub(crate) fn shown_nodes(&self) -> Result<Vec<bool>> {
        let mut shown = collected(self.nodes.iter().map(|node| !node.is_hidden))?;
        for (number, node) in self.nodes.iter().enumerate() {
            shown[number] &= node.parent.is_none_or(|parent| shown[parent]);
        }
        Ok(shown)
    }

    /// The material of a part, and the files of its colour, normal, emissive, metallic-roughness and occlusion maps.
    pub(crate) fn material_of(&self, part: &Part, index: MaterialIndex) -> (Material, [Option<&[u8]>; 5]) {
        let Some(surface) = part.surface(index).map(|surface| &self.surfaces[surface]) else {
            return (SurfaceMaterial::plain("").material, [None; 5]);
        };
        let files = surface.maps().map(|map| self.pictures[map?.picture].file());
        (surface.material.clone(), files)
    }

    pub(crate) fn add_root(&mut self, name: &str, parts: Vec<Part>) {
        let numbers = (self.parts.len()..).take(parts.len()).collect();
        self.parts.extend(parts);
        self.nodes.push(ModelNode { name: name.to_owned(), parts: numbers, ..ModelNode::default() });
    }

    /// Adds what a reader made of one object, whose positions lack `offset`.
    pub(crate) fn add_object(&mut self, name: &str, parts: Vec<Part>, offset: Offset) -> Result<()> {
        ensure!(self.parts.len() + parts.len() <= MAX_PARTS, Limit, "there are more than {MAX_PARTS} objects or parts");
        let mut node = ModelNode { name: name.to_owned(), ..ModelNode::default() };
        node.parts = (self.parts.len()..).take(parts.len()).collect();
        if offset.point != DVec3::ZERO {
            node.matrix = DMat4::from_translation(offset.point);
            self.origin.has_offsets = true;
            if offset.error > TOLERANCE {
                let error = offset.error;
                let message = format!("a part is too wide for f32 to hold its detail: positions moved by {error:.1e}");
                self.warnings.add(WarningKind::Approximated, message);
                self.origin.lacks("the last digits of its positions");
            }
        }
        reserve(&mut self.parts, parts.len())?;
        self.parts.extend(parts);
        push(&mut self.nodes, node)
    }

    /// Refuses to write more parts or materials than a reader takes.
    pub(crate) fn check_readable(&self) -> Result<()> {
        let placed: usize = self.nodes.iter().map(|node| node.parts.len()).sum();
        let count = placed.max(self.surfaces.len());
        ensure!(count <= MAX_PARTS, Limit, "the model has {count} parts or materials; a file can have {MAX_PARTS}");
        Ok(())
    }

    /// Copies the geometries that others share, so that writing to them cannot run out of memory.
    pub(crate) fn unshare_parts(&mut self) -> Result<()> {
        self.parts.iter_mut().try_for_each(|part| Geometry::unshare(&mut part.geometry).map(drop))
    }

    /// From each node's space to the world.
    pub(crate) fn worlds(&self) -> Result<Vec<DMat4>> {
        Ok(self.worlds_of(collected(self.nodes.iter().map(|node| node.matrix))?))
    }

    /// The same, from any matrix for each node within its parent.
    pub(crate) fn worlds_of(&self, mut matrices: Vec<DMat4>) -> Vec<DMat4> {
        for (number, node) in self.nodes.iter().enumerate() {
            matrices[number] = node.parent.map_or(matrices[number], |parent| matrices[parent] * matrices[number]);
        }
        matrices
    }
}

impl From<Arc<Geometry>> for Model {
    fn from(geometry: Arc<Geometry>) -> Self {
        let mut model = Self::default();
        model.add_root("", vec![Part::new("", geometry)]);
        model
    }
}

impl From<Geometry> for Model {
    fn from(geometry: Geometry) -> Self {
        Arc::new(geometry).into()
    }
}
