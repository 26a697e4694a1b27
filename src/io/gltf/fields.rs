//! Checked reads of the document, and edits that cannot panic on one of the wrong shape.

use serde_json::{Map, Value};

use crate::Result;
use crate::error::{ensure, error};

pub(super) trait Fields {
    /// An array member; empty if there is none.
    fn list(&self, key: &str) -> &[Value];
    fn list_mut(&mut self, key: &str) -> &mut [Value];
    /// A string member; empty if there is none.
    fn text(&self, key: &str) -> &str;
    fn optional_size(&self, key: &str) -> Result<Option<usize>>;
    fn size(&self, key: &str) -> Result<usize>;
    fn optional_numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>>;
    /// The object at a place in one of the document's arrays.
    fn entry(&self, key: &str, number: usize) -> Result<&Value>;
    /// Adds to an array member, and returns the new entry's place.
    fn append(&mut self, key: &str, entry: Value) -> usize;
    fn remove(&mut self, key: &str) -> Option<Value>;
    fn members(&self) -> impl Iterator<Item = (&String, &Value)>;
    fn members_mut(&mut self) -> impl Iterator<Item = (&String, &mut Value)>;
}

/// A whole number from zero up, which some programs write as `3.0`.
pub(super) fn as_size(value: &Value) -> Option<usize> {
    let whole = value.as_f64().filter(|&number| number >= 0.0 && number.fract() == 0.0);
    whole.map(|number| number as usize)
}

/// The start of a value, for a message.
pub(super) fn shown(value: &Value) -> String {
    value.to_string().chars().take(40).collect()
}

impl Fields for Value {
    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn list_mut(&mut self, key: &str) -> &mut [Value] {
        self.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn optional_size(&self, key: &str) -> Result<Option<usize>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        as_size(value)
            .map(Some)
            .ok_or_else(|| error!(Parse, "{key:?} is {}; it must be a whole number from 0 up", shown(value)))
    }

    fn size(&self, key: &str) -> Result<usize> {
        self.optional_size(key)?.ok_or_else(|| error!(Parse, "{key:?} is missing"))
    }

    fn optional_numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let finite = |number: &Value| number.as_f64().filter(|&number| (number as f32).is_finite());
        let numbers = self.list(key).iter().map(finite).collect::<Option<Vec<_>>>();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.map(Some).ok_or_else(|| error!(Parse, "{key:?} is {}; it must be {N} numbers", shown(value)))
    }

    fn entry(&self, key: &str, number: usize) -> Result<&Value> {
        let list = self.list(key);
        ensure!(number < list.len(), Parse, "{key}[{number}] is named, but the file has {} {key}", list.len());
        Ok(&list[number])
    }

    fn append(&mut self, key: &str, entry: Value) -> usize {
        match &mut self[key] {
            Value::Array(list) => list.push(entry),
            other => *other = Value::Array(vec![entry]),
        }
        self.list(key).len() - 1
    }

    fn remove(&mut self, key: &str) -> Option<Value> {
        self.as_object_mut()?.shift_remove(key)
    }

    fn members(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn members_mut(&mut self) -> impl Iterator<Item = (&String, &mut Value)> {
        self.as_object_mut().into_iter().flat_map(Map::iter_mut)
    }
}

/// Runs `read` on each object of one of the document's arrays. An error gains the object's place.
pub(super) fn each<'a, T>(
    owner: &'a Value,
    key: &str,
    mut read: impl FnMut(usize, &'a Value) -> Result<T>,
) -> Result<Vec<T>> {
    ensure!(owner.get(key).is_none_or(Value::is_array), Parse, "{key:?} is not an array");
    let results = owner.list(key).iter().enumerate().map(|(number, entry)| {
        ensure!(entry.is_object(), Parse, "{key}[{number}] is not an object");
        read(number, entry).map_err(|error| error.within(format_args!("{key}[{number}]")))
    });
    results.collect()
}
