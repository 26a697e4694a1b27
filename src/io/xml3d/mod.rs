//! XML3D documents: groups, meshes, materials and assets.

mod asset;
mod data;
mod document;
mod surface;
mod transform;
mod tree;

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::rc::Rc;
use std::sync::Arc;

use super::disk::read_all;
use super::references::References;
use crate::Result;
use crate::error::ensure;
use crate::geometry::Geometry;
use crate::model::Model;
use crate::model::budget::Budget;
use crate::warning::WarningKind;
use crate::xml3d::{Entries, MeshType};
use document::{Documents, Element, check_file_size};

/// How deep elements and references, together, may nest.
const MAX_DEPTH: usize = 100;

/// What visiting an element or passing on an entry counts for, in bytes of the budget. References let a few lines
/// stand for billions of either.
const STEP_BYTES: usize = 64;

pub(super) fn read(input: &mut dyn Read, len: u64, references: &mut References<'_>) -> Result<Model> {
    check_file_size(len)?;
    let folders = references.folders().clone();
    let mut reader = Reader {
        documents: Documents::new(references),
        model: Model::default(),
        budget: Budget::new(len, 32),
        open: Vec::new(),
        located: false,
        skipped_xflow: false,
        skipped: HashSet::new(),
        data: HashMap::new(),
        geometries: HashMap::new(),
        surfaces: HashMap::new(),
        parts: HashMap::new(),
    };
    let root = reader.documents.add(&read_all(input, len)?, None, folders)?;
    reader.draw_document(&root)?;
    Ok(reader.model)
}

/// Which entries, by identity. The reader keeps them all alive.
type Identities = Vec<usize>;

/// Whatever is reached more than once is made once.
struct Reader<'r, 'a> {
    documents: Documents<'r, 'a>,
    model: Model,
    budget: Budget,
    /// The elements that are being read, outermost first.
    open: Vec<usize>,
    /// Whether the error on its way out names an element yet.
    located: bool,
    skipped_xflow: bool,
    skipped: HashSet<usize>,
    data: HashMap<usize, Rc<Entries>>,
    geometries: HashMap<(MeshType, Identities), Arc<Geometry>>,
    surfaces: HashMap<(Option<usize>, Identities), usize>,
    parts: HashMap<(*const Geometry, usize), usize>,
}

impl Reader<'_, '_> {
    /// Reads an element, refusing a cycle and too deep a nesting. An error names the innermost element.
    fn within<T>(&mut self, element: &Element, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = self.enter(element).and_then(|()| {
            let result = read(self);
            self.open.pop();
            result
        });
        result.map_err(|error| if std::mem::replace(&mut self.located, true) { error } else { error.within(element) })
    }

    fn enter(&mut self, element: &Element) -> Result<()> {
        ensure!(!self.open.contains(&element.id), Parse, "it refers back to itself, in a cycle");
        ensure!(
            self.open.len() < MAX_DEPTH,
            Limit,
            "elements and references nest deeper than the limit of {MAX_DEPTH}"
        );
        self.spend(1 + element.children.len() + element.attribute_bytes / 16)?;
        self.open.push(element.id);
        Ok(())
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.budget.spend(steps, STEP_BYTES)
    }

    fn warn(&mut self, element: &Element, message: impl std::fmt::Display) {
        self.model.warnings.add(WarningKind::Approximated, format!("{element}: {message}"));
    }

    /// Warns of an element that is not read, once however often it is reached.
    fn skip(&mut self, element: &Element) {
        if self.skipped.try_reserve(1).is_err() || self.skipped.insert(element.id) {
            self.model
                .warnings
                .add(WarningKind::Ignored, format!("{element}: this element is not supported here, and is skipped"));
        }
    }
}
