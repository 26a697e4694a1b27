//! What a model remembers of the glTF file that it came from.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::container::Buffer;
use crate::buffer::Attribute;
use crate::geometry::{Geometry, Group, Primitive};

#[derive(Clone, Debug, Default)]
pub(in crate::io) struct Source {
    pub(super) document: Value,
    pub(super) buffers: Vec<Buffer>,
    /// One for each part that was read. Parts after them, and nodes, surfaces and pictures after these counts, are new.
    pub(super) origins: Vec<Origin>,
    pub(super) nodes: usize,
    pub(super) surfaces: usize,
    /// The model's picture for each of the document's images that could be read.
    pub(super) pictures: Vec<Option<usize>>,
    /// The document's nodes at the top of the scene that is shown.
    pub(super) roots: Vec<usize>,
    /// The accessor that each attribute was decoded from, by its state then; `None` if it was made up.
    pub(super) accessors: HashMap<Stamp, Option<usize>>,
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
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub mesh: usize,
    pub primitives: Range<usize>,
    /// While the part still has this, the primitives keep their modes and indices.
    pub topology: Option<Topology>,
    /// If it has only some of the primitives' vertices, the stamps of its attributes: they are kept all or none.
    pub picked: Option<Vec<Stamp>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Topology {
    index: Option<u64>,
    vertices: usize,
    primitive: Primitive,
    groups: Vec<Group>,
}

impl Topology {
    pub fn of(geometry: &Geometry) -> Self {
        Self {
            index: geometry.index().map(|index| index.id()),
            vertices: geometry.vertex_count(),
            primitive: geometry.primitive(),
            groups: geometry.groups().to_vec(),
        }
    }
}
