//! The text of a document that is being written.

use std::io::Write;

use serde_json::Value;

use super::fields::Fields;
use crate::Result;
use crate::io::text::{check_json_size, json_value_count};
use crate::model::arrays::reserve;

/// The lists that grow with every part.
const LISTS: [&str; 3] = ["accessors", "bufferViews", "meshes"];

/// The first entries of some lists, as text, which takes a tenth of the memory of a tree. The tree has the rest.
#[derive(Default)]
pub(super) struct Sealed([(usize, Vec<u8>); 3]);

impl Sealed {
    pub fn count(&self, key: &str) -> usize {
        self.list(key).map_or(0, |list| list.0)
    }

    fn list(&self, key: &str) -> Option<&(usize, Vec<u8>)> {
        LISTS.iter().position(|&list| list == key).map(|place| &self.0[place]).filter(|list| list.0 > 0)
    }

    /// Moves the entries of those lists out of the tree.
    pub fn take_from(&mut self, document: &mut Value) -> Result<()> {
        for (key, (count, text)) in LISTS.iter().zip(&mut self.0) {
            for entry in document.get_mut(key).and_then(Value::as_array_mut).into_iter().flat_map(|list| list.drain(..))
            {
                let entry = entry.to_string();
                reserve(text, entry.len() + 1)?;
                text.extend(b",".iter().filter(|_| *count > 0).chain(entry.as_bytes()));
                *count += 1;
            }
        }
        Ok(())
    }

    /// Writes the document but for its closing brace.
    pub fn write_members(&self, document: &Value, pretty: bool, output: &mut dyn Write) -> Result<()> {
        let (line, space) = if pretty { ("\n  ", " ") } else { ("", "") };
        for (place, (key, value)) in document.members().enumerate() {
            write!(output, "{}{line}{}:{space}", if place == 0 { '{' } else { ',' }, Value::from(&**key))?;
            match self.list(key) {
                Some((_, text)) => {
                    output.write_all(b"[").and_then(|()| output.write_all(text))?;
                    document.list(key).iter().try_for_each(|entry| write!(output, ",{entry}"))?;
                    output.write_all(b"]")?;
                }
                None if pretty => output.write_all(format!("{value:#}").replace('\n', line).as_bytes())?,
                None => write!(output, "{value}")?,
            }
        }
        Ok(())
    }

    /// The bytes that `write_members` gives. A document that our reader would refuse is an error.
    pub fn checked_len(&self, document: &Value, pretty: bool) -> Result<usize> {
        let mut counter = Counter::default();
        self.write_members(document, pretty, &mut counter)?;
        check_json_size(counter.values, counter.bytes).map(|()| counter.bytes)
    }
}

#[derive(Default)]
struct Counter {
    bytes: usize,
    values: usize,
}

impl Write for Counter {
    fn write(&mut self, text: &[u8]) -> std::io::Result<usize> {
        (self.bytes, self.values) = (self.bytes + text.len(), self.values + json_value_count(text));
        Ok(text.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
