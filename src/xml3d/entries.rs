//! Named, typed values.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::buffer::{Attribute, Element};
use crate::error::{ensure, error};
use crate::geometry::POSITION;
use crate::scene::Texture;
use crate::{Error, Result};

/// The most entries that a mesh or a material can have.
pub const MAX_ENTRIES: usize = 256;

pub(super) const INDEX: &str = "index";
pub(super) const VERTEX_COUNT: &str = "vertexCount";
pub(super) const BOUNDING_BOX: &str = "boundingBox";

/// A list of numbers, a string or a texture. Clones share the values.
#[derive(Clone, Debug)]
pub struct Entry(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    value: Value,
    /// Where a file gave it, for messages.
    place: Option<String>,
}

#[derive(Clone, Debug)]
enum Value {
    Numbers(Attribute),
    Text(String),
    Texture(Texture),
}

impl Entry {
    fn new(value: Value) -> Self {
        Self(Arc::new(Inner { value, place: None }))
    }

    /// Items of `components` numbers each, given end to end. XML3D's `float3` is `f32` with 3, and `int` is `i32` with 1.
    pub fn numbers<T: Element>(values: &[T], components: usize) -> Result<Self> {
        Attribute::from_packed(values, components).map(Self::from)
    }

    /// The numbers, if that is what it holds.
    pub fn as_numbers(&self) -> Option<&Attribute> {
        if let Value::Numbers(numbers) = &self.0.value { Some(numbers) } else { None }
    }

    /// The string, if that is what it holds.
    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.0.value { Some(text) } else { None }
    }

    /// The texture, if that is what it holds.
    pub fn as_texture(&self) -> Option<&Texture> {
        if let Value::Texture(texture) = &self.0.value { Some(texture) } else { None }
    }

    #[cfg(feature = "models")]
    pub(crate) fn found_at(self, place: String) -> Self {
        let value = Arc::try_unwrap(self.0).map_or_else(|shared| shared.value.clone(), |own| own.value);
        Self(Arc::new(Inner { value, place: Some(place) }))
    }

    /// The same for clones, and for no other entry that is alive.
    #[cfg(feature = "models")]
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn describe(&self, name: &str) -> String {
        self.0.place.clone().unwrap_or_else(|| format!("entry {name:?}"))
    }

    pub(super) fn items_of(&self, allowed: &[usize]) -> Result<&Attribute> {
        let numbers = self.as_numbers().ok_or_else(|| error!(Mismatch, "it must hold numbers"))?;
        let components = numbers.components();
        let wanted = || allowed.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ");
        ensure!(allowed.contains(&components), Mismatch, "an item has {components} numbers; it needs {}", wanted());
        Ok(numbers)
    }
}

impl From<Attribute> for Entry {
    fn from(numbers: Attribute) -> Self {
        Self::new(Value::Numbers(numbers))
    }
}

impl From<&str> for Entry {
    fn from(text: &str) -> Self {
        Self::new(Value::Text(text.to_owned()))
    }
}

impl From<Texture> for Entry {
    fn from(texture: Texture) -> Self {
        Self::new(Value::Texture(texture))
    }
}

/// The entries of a mesh, by name. Names are case-sensitive.
#[derive(Clone, Debug, Default)]
pub struct Entries(BTreeMap<Arc<str>, Entry>);

impl Entries {
    /// No entries.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces an entry. Entries are checked against each other when they are used.
    pub fn set(&mut self, name: &str, entry: impl Into<Entry>) -> Result<&mut Self> {
        self.insert(name.into(), entry.into()).map(|()| self)
    }

    /// Adds or replaces every entry of `later`, sharing the values.
    pub fn merge(&mut self, later: &Self) -> Result<&mut Self> {
        later.0.iter().try_for_each(|(name, entry)| self.insert(name.clone(), entry.clone())).map(|()| self)
    }

    fn insert(&mut self, name: Arc<str>, entry: Entry) -> Result<()> {
        let fits = self.0.len() < MAX_ENTRIES || self.0.contains_key(&name);
        ensure!(fits, Limit, "there are more than the limit of {MAX_ENTRIES} entries");
        self.0.insert(name, entry);
        Ok(())
    }

    /// The entry of this name.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.0.get(name)
    }

    /// Takes an entry out.
    pub fn remove(&mut self, name: &str) -> Option<Entry> {
        self.0.remove(name)
    }

    /// Every name and entry, sorted by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Entry)> + Clone {
        self.0.iter().map(|(name, entry)| (&**name, entry))
    }

    /// The entries that are neither vertex attributes nor `index`, `vertexCount` or `boundingBox`.
    pub fn uniforms(&self) -> Self {
        let uniforms = self.0.iter().filter(|(name, entry)| !self.shapes_geometry(name, entry));
        Self(uniforms.map(|(name, entry)| (name.clone(), entry.clone())).collect())
    }

    pub(crate) fn shapes_geometry(&self, name: &str, entry: &Entry) -> bool {
        [INDEX, VERTEX_COUNT, BOUNDING_BOX].contains(&name) || self.is_attribute(name, entry)
    }

    pub(super) fn is_attribute(&self, name: &str, entry: &Entry) -> bool {
        let len = |entry: &Entry| entry.as_numbers().map(Attribute::len);
        match (self.get(POSITION).and_then(len), len(entry)) {
            _ if [INDEX, VERTEX_COUNT, BOUNDING_BOX].contains(&name) => false,
            // With one vertex a uniform has as many items as an attribute, so the name decides.
            (Some(vertices @ ..=1), Some(len)) => {
                len >= vertices && [POSITION, "normal", "texcoord", "color"].contains(&name)
            }
            (Some(vertices), Some(len)) => len >= vertices,
            _ => false,
        }
    }

    /// Reads an entry if it is there. An error names the entry.
    pub(super) fn read<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Entry) -> Result<T>) -> Result<Option<T>> {
        self.get(name).map(|entry| read(entry).map_err(|error: Error| error.within(entry.describe(name)))).transpose()
    }
}
