//! Attributes by name.

use super::tracked::Tracked;
use crate::buffer::Attribute;

/// Three components, in metres.
pub const POSITION: &str = "position";
/// Three components.
pub const NORMAL: &str = "normal";
/// Texture coordinates: two components, with v running up the image.
pub const UV: &str = "uv";
/// A second set of texture coordinates, for a light map.
pub const UV1: &str = "uv1";
/// Three or four linear components.
pub const COLOR: &str = "color";
/// Four components: the direction in which u grows, and the handedness.
pub const TANGENT: &str = "tangent";
/// Four joint numbers.
pub const SKIN_INDEX: &str = "skinIndex";
/// Four joint weights.
pub const SKIN_WEIGHT: &str = "skinWeight";

/// Named attributes, in the order in which they were first set.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Tracked<Vec<(String, Attribute)>>);

impl Attributes {
    /// The attribute of this name.
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The attribute of this name, for writing.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Attribute> {
        self.iter_mut().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Adds or replaces an attribute.
    pub fn set(&mut self, name: &str, attribute: Attribute) {
        match self.get_mut(name) {
            Some(existing) => *existing = attribute,
            None => {
                // A model can have many thousands of sets, each of a few attributes.
                if self.0.len() < 16 {
                    self.0.reserve_exact(1);
                }
                self.0.push((name.to_owned(), attribute));
            }
        }
    }

    /// Takes an attribute out.
    pub fn remove(&mut self, name: &str) -> Option<Attribute> {
        self.place_of(name).map(|place| self.0.remove(place).1)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|entry| keep(&entry.0));
    }

    pub(super) fn place_of(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|entry| entry.0 == name)
    }

    /// Puts back an attribute that was removed from `place`.
    pub(super) fn restore(&mut self, place: usize, name: &str, attribute: Attribute) {
        self.0.insert(place, (name.to_owned(), attribute));
    }

    /// Every name and attribute.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Attribute)> + Clone {
        self.0.iter().map(|(name, attribute)| (name.as_str(), attribute))
    }

    /// Every name and attribute, for writing.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&str, &mut Attribute)> {
        self.0.iter_mut().map(|(name, attribute)| (name.as_str(), attribute))
    }

    pub(crate) fn try_map(&self, mut map: impl FnMut(&Attribute) -> crate::Result<Attribute>) -> crate::Result<Self> {
        let mapped = self.iter().map(|(name, attribute)| {
            Ok((name.to_owned(), map(attribute).map_err(|error| error.within(format_args!("attribute {name:?}")))?))
        });
        mapped.collect::<crate::Result<_>>().map(|entries| Self(Tracked::new(entries)))
    }

    #[cfg(feature = "render")]
    pub(super) fn revision(&self) -> [u64; 2] {
        self.0.revision()
    }
}
