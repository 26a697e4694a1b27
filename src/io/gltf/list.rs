//! The document's arrays, which grow without aborting when memory runs out.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::json::{Id, Member, Rest, within};
use crate::Result;
use crate::buffer::arrays::{exhausted, push, with_capacity};
use crate::error::error;

/// An array. glTF allows no empty one, so that is the same as none.
///
/// serde's errors are text, so a list that memory could not hold is parsed as `None`, which `walk` then reports.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct List<T>(Option<Vec<T>>);

impl<T> List<T> {
    pub fn items(&mut self) -> &mut Vec<T> {
        self.0.get_or_insert_default()
    }

    pub fn take(&mut self) -> Vec<T> {
        std::mem::take(self.items())
    }

    /// Returns the new entry's place.
    pub fn add(&mut self, entry: T) -> Result<Id> {
        push(self.items(), entry).map(|()| Id::from(self.len() - 1))
    }

    /// `name` is the list's, for the error.
    pub fn entry(&self, name: &str, id: Id) -> Result<&T> {
        self.get(id.at())
            .ok_or_else(|| error!(Parse, "{name}[{}] is named, but the file has {} {name}", id.0, self.len()))
    }

    /// Runs `read` on each entry. An error gains the entry's place.
    pub fn each<'a, R>(&'a self, name: &str, mut read: impl FnMut(usize, &'a T) -> Result<R>) -> Result<Vec<R>> {
        let mut results = with_capacity(self.len())?;
        for (place, entry) in self.iter().enumerate() {
            push(&mut results, read(place, entry).map_err(|error| error.within(format_args!("{name}[{place}]")))?)?;
        }
        Ok(results)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Some(items))
    }
}

impl<T> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.items()
    }
}

impl<T> Index<Id> for List<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.deref()[id.at()]
    }
}

impl<T> IndexMut<Id> for List<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.items()[id.at()]
    }
}

impl<T: Member> Member for List<T> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }

    fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::from(with_capacity(self.len())?);
        self.iter().try_for_each(|entry| copy.add(entry.try_clone()?).map(drop))?;
        Ok(copy)
    }

    fn walk(&self, visit: &mut dyn FnMut(&Rest)) -> Result<()> {
        self.0.as_ref().ok_or_else(exhausted)?.iter().try_for_each(|entry| entry.walk(visit))
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Entries(PhantomData))
    }
}

struct Entries<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = List<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_unit<E>(self) -> Result<List<T>, E> {
        Ok(List::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<List<T>, A::Error> {
        const SHORT: usize = 32;
        let mut list = List::default();
        while let Some(entry) =
            entries.next_element().map_err(|cause| within(&format_args!("[{}]", list.len()), cause))?
        {
            if list.add(entry).is_err() {
                drop(list);
                return IgnoredAny.visit_seq(entries).map(|_| List(None));
            }
        }
        if list.len() < SHORT {
            list.items().shrink_to_fit();
        }
        Ok(list)
    }
}
