//! JSON arrays and objects, read without a tree of values, which would take 18 times the memory.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::buffer::arrays::{push, reserve};
use crate::model::far::FAR;

/// An array of numbers at four bytes each, exact whichever typed array it turns out to be.
#[derive(Default)]
pub(super) struct Numbers {
    words: Vec<u32>,
    kind: Kind,
    /// What rounding took from large numbers. It stops at the last that lost any.
    remainders: Vec<f32>,
    /// Whether memory ran out while it was read. An error of serde's could only say so as text.
    is_exhausted: bool,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Kind {
    #[default]
    Unsigned,
    Signed,
    Float,
}

impl Kind {
    fn encode(self, value: f64) -> u32 {
        match self {
            Self::Unsigned => value as u32,
            Self::Signed => value as i32 as u32,
            Self::Float => (value as f32).to_bits(),
        }
    }

    fn decode(self, word: u32) -> f64 {
        match self {
            Self::Unsigned => word.into(),
            Self::Signed => (word as i32).into(),
            Self::Float => f32::from_bits(word).into(),
        }
    }

    fn holds(self, value: f64) -> bool {
        self == Self::Float || self.decode(self.encode(value)).to_bits() == value.to_bits()
    }
}

impl Numbers {
    /// It must be called before the numbers are used.
    pub fn whole(self) -> crate::Result<Self> {
        if self.is_exhausted { Err(crate::buffer::arrays::exhausted()) } else { Ok(self) }
    }

    pub fn remainders(&self) -> &[f32] {
        &self.remainders
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        self.words.iter().map(|&word| self.kind.decode(word))
    }

    /// The numbers, if all are whole and fit 32 bits without a sign.
    pub fn into_unsigned(self) -> Option<Vec<u32>> {
        (self.kind == Kind::Unsigned).then_some(self.words)
    }

    fn push(&mut self, value: f64) -> crate::Result<()> {
        if !self.kind.holds(value) {
            let all_signed = Kind::Signed.holds(value) && self.iter().all(|value| Kind::Signed.holds(value));
            let wider = if all_signed { Kind::Signed } else { Kind::Float };
            self.words.iter_mut().for_each(|word| *word = wider.encode(self.kind.decode(*word)));
            self.kind = wider;
        }
        if self.kind == Kind::Float && value.abs() >= FAR.into() && f64::from(value as f32) != value {
            let missing = self.words.len() + 1 - self.remainders.len();
            reserve(&mut self.remainders, missing)?;
            self.remainders.resize(self.words.len(), 0.0);
            self.remainders.push((value - f64::from(value as f32)) as f32);
        }
        push(&mut self.words, self.kind.encode(value))
    }
}

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Numbers {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        // JavaScript writes NaN as null.
        while let Some(value) = items.next_element::<Option<f64>>()? {
            if !self.is_exhausted && self.push(value.unwrap_or(f64::NAN)).is_err() {
                self = Self { is_exhausted: true, ..Self::default() };
            }
        }
        Ok(self)
    }
}

/// An array whose length the file decides.
pub(super) struct List<T>(Option<Vec<T>>);

impl<T> List<T> {
    pub fn whole(self) -> crate::Result<Vec<T>> {
        self.0.ok_or_else(crate::buffer::arrays::exhausted)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Some(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0 = self.0.take().and_then(|mut list| push(&mut list, item).ok().map(|()| list));
        }
        Ok(self)
    }
}

/// An object's members, in the file's order.
pub(super) struct Members<T>(pub Vec<(String, T)>);

/// Looking one up by name is a search, so there are not many.
const MAX_MEMBERS: usize = 1024;

impl<T> Default for Members<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

struct MembersVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Members<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for MembersVisitor<T> {
    type Value = Members<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Members<T>, A::Error> {
        let mut members = Vec::new();
        while let Some(entry) = entries.next_entry()? {
            if members.len() == MAX_MEMBERS {
                return Err(A::Error::custom(format_args!(
                    "more than the limit of {MAX_MEMBERS} attributes or buffers"
                )));
            }
            members.push(entry);
        }
        Ok(Members(members))
    }
}
