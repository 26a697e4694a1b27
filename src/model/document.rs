//! What a model keeps of a glTF file, which only its reader and writer can look into.

use std::any::Any;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use glam::DMat4;

use super::part::Part;
use crate::Result;

/// A model that has a document may gain, lose and reorder parts, and change which of them a node has. Its nodes,
/// surfaces, pictures, skeletons and clips keep their numbers, and new ones come after them.
pub(crate) trait Document: Any + Debug + Send + Sync + RefUnwindSafe + UnwindSafe {
    /// Whether it has nodes that can be moved in place of the vertices.
    fn has_roots(&self) -> bool;

    /// Lets go of the file's own copy of the vertices, when every part is to be written anew.
    fn release_geometry(&mut self) -> Result<()>;

    /// For each node that was read, what the document has that depends on it.
    fn ties(&self) -> Result<Vec<Ties>>;

    /// Where nodes outside the scene that is shown place these parts.
    fn unshown(&self, parts: &[Part]) -> Result<Vec<Unshown>>;

    /// What the document's materials for a part read.
    fn needs(&self, part: &Part) -> Needs;
}

/// A part's place in another scene, or in a coarser level of detail.
#[derive(Clone, Debug)]
pub(crate) struct Unshown {
    pub part: usize,
    pub world: DMat4,
    /// If only levels of detail draw it, the parts that it stands in for.
    pub level_of: Option<Arc<[usize]>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ties {
    /// An animation, an extension or another scene depends on what is at and below the node.
    pub of_subtree: bool,
    /// Its mesh says more than its parts hold, or is used outside the scene.
    pub of_mesh: bool,
}

/// What materials read of a part's vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    /// A bit for each set of texture coordinates, the lowest for `uv`.
    pub uv_sets: u32,
    pub tangents: bool,
}

impl Needs {
    pub fn add_uv_set(&mut self, set: usize) {
        self.uv_sets |= 1 << set.min(31);
    }
}
