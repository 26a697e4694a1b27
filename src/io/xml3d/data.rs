//! The entries that an element holds or inherits.

use std::rc::Rc;

use super::Reader;
use super::document::Element;
use crate::Result;
use crate::buffer;
use crate::buffer::arrays::push;
use crate::error::{ensure, error};
use crate::io::text::quoted;
use crate::xml3d::{Entries, Entry};

const MAX_NAME_BYTES: usize = 256;

/// The elements that hold entries, which a `src` can lead to.
const HOLDERS: [&str; 6] = ["data", "mesh", "material", "shader", "assetdata", "assetmesh"];

impl Reader<'_, '_> {
    /// What an element's `src` gives, overridden by each of its children in turn. A value gives its one entry.
    pub(super) fn entries(&mut self, element: &Element) -> Result<Rc<Entries>> {
        if let Some(known) = self.data.get(&element.id) {
            return Ok(known.clone());
        }
        let entries = Rc::new(self.within(element, |reader| reader.collect(element))?);
        self.data.try_reserve(1)?;
        self.data.insert(element.id, entries.clone());
        Ok(entries)
    }

    fn collect(&mut self, element: &Element) -> Result<Entries> {
        let mut entries = Entries::new();
        if !element.is(&HOLDERS) {
            if let Some(entry) = self.value(element)? {
                let name = element.get("name").ok_or_else(|| error!(Missing, "it has no name"))?;
                ensure!(name.len() <= MAX_NAME_BYTES, Limit, "its name is over the limit of {MAX_NAME_BYTES} bytes");
                entries.set(name, entry.found_at(element.to_string()))?;
            }
            return Ok(entries);
        }
        for attribute in ["compute", "filter"].into_iter().filter(|attribute| element.get(attribute).is_some()) {
            self.warn(element, format_args!("Xflow's {attribute} is not supported, so the entries pass unchanged"));
            self.skipped_xflow = true;
        }
        let source = self.documents.follow(element, "src", &HOLDERS)?;
        for part in source.iter().chain(&element.children) {
            let nested = part.is(&HOLDERS[1..]) && source.as_ref().is_none_or(|source| source.id != part.id);
            ensure!(!nested, Parse, "it holds {part}, which cannot nest in it");
            let later = self.entries(part)?;
            self.merge(&mut entries, &later)?;
        }
        Ok(entries)
    }

    pub(super) fn merge(&mut self, entries: &mut Entries, later: &Entries) -> Result<()> {
        self.spend(1 + later.iter().len())?;
        entries.merge(later).map(drop)
    }

    fn value(&mut self, element: &Element) -> Result<Option<Entry>> {
        if element.get("key").is_some() {
            self.warn(element, "Xflow's sequences are not supported, so the last entry of a name is used");
        }
        let (kind, shape) = element.tag.split_at(element.tag.trim_end_matches(|c| "x234".contains(c)).len());
        let components = [("", 1), ("2", 2), ("3", 3), ("4", 4), ("3x3", 9), ("4x4", 16)];
        let components = components.iter().find(|known| known.0 == shape).map(|known| known.1);
        let text = &element.text;
        match (kind, components) {
            ("float", Some(components)) => items(&floats(text)?, components),
            ("int", Some(components)) => items(&list(text, "an integer", |word| word.parse::<i32>().ok())?, components),
            ("bool", Some(1)) => items(&list(text, "true or false", boolean)?, 1),
            ("string", Some(1)) => Ok(Some(text.trim().into())),
            ("texture", Some(1)) => self.texture(element),
            _ => {
                self.skip(element);
                Ok(None)
            }
        }
    }
}

fn items<T: buffer::Element>(values: &[T], components: usize) -> Result<Option<Entry>> {
    let len = values.len();
    ensure!(len.is_multiple_of(components), Parse, "its {len} numbers are not whole items of {components}");
    Entry::numbers(values, components).map(Some)
}

/// The parts of a list, which white space or commas separate.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| character == ',' || character.is_whitespace()).filter(|word| !word.is_empty())
}

pub(super) fn list<T>(text: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    for (at, word) in words(text).enumerate() {
        let unreadable = || error!(Parse, "value {at} is {}, which is not {expected}", quoted(word.as_bytes()));
        push(&mut values, parse(word).ok_or_else(unreadable)?)?;
    }
    Ok(values)
}

fn floats(text: &str) -> Result<Vec<f32>> {
    list(text, "a finite number", |word| fast_float2::parse(word).ok().filter(|value: &f32| value.is_finite()))
}

fn boolean(word: &str) -> Option<u8> {
    let spellings = [("false", 0), ("0", 0), ("true", 1), ("1", 1)];
    spellings.iter().find(|spelling| spelling.0.eq_ignore_ascii_case(word)).map(|spelling| spelling.1)
}
