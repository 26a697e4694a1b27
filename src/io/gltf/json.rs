//! What the document's types are made of: objects, whole numbers, and the members that we do not know.

use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Number, Value};

use crate::Result;

/// What an object of the document can have as a member.
pub(super) trait Member: Sized {
    /// Whether it is left out of the text.
    fn is_unset(&self) -> bool {
        false
    }

    fn try_clone(&self) -> Result<Self>;

    /// Visits the unknown members of every object in it. It fails if memory ran out while it was parsed.
    fn walk(&self, _visit: &mut dyn FnMut(&Rest)) -> Result<()> {
        Ok(())
    }
}

macro_rules! leaves {
    ($($leaf:ty),+) => {$(
        impl $crate::io::gltf::json::Member for $leaf {
            fn try_clone(&self) -> $crate::Result<Self> {
                Ok(Clone::clone(self))
            }
        }
    )+};
}

leaves!(Id, Size, Text, Number, Value, bool);

/// Defines an object: its members that must be well formed, and then those that count as absent when they are not.
/// It keeps every other member in `rest`.
macro_rules! object {
    ($(#[$comment:meta])* $name:ident { $($field:ident: $kind:ty = $key:literal,)* }
        $(lenient { $($loose:ident: $loose_kind:ty = $loose_key:literal,)* })?) => {
        $(#[$comment])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(super) struct $name {
            $(pub $field: $kind,)*
            $($(pub $loose: $loose_kind,)*)?
            pub rest: Rest,
        }

        impl Member for $name {
            fn try_clone(&self) -> $crate::Result<Self> {
                Ok(Self {
                    $($field: self.$field.try_clone()?,)*
                    $($($loose: self.$loose.try_clone()?,)*)?
                    rest: self.rest.clone(),
                })
            }

            fn walk(&self, visit: &mut dyn FnMut(&Rest)) -> $crate::Result<()> {
                $(self.$field.walk(visit)?;)*
                $($(self.$loose.walk(visit)?;)*)?
                visit(&self.rest);
                Ok(())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let mut map = serializer.serialize_map(None)?;
                $($(if !self.$loose.is_unset() {
                    map.serialize_entry($loose_key, &self.$loose)?;
                })*)?
                $(if !self.$field.is_unset() {
                    map.serialize_entry($key, &self.$field)?;
                })*
                self.rest.members().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
                map.end()
            }
        }

        impl $crate::io::gltf::json::Object for $name {
            fn read<'de, A: serde::de::MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
                match key {
                    $($key => self.$field = map.next_value()?,)*
                    $($($loose_key => self.$loose = $crate::io::gltf::json::parsed(&map.next_value()?),)*)?
                    _ => self.rest.set(key, map.next_value()?),
                }
                Ok(())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any($crate::io::gltf::json::Members(Self::default()))
            }
        }
    };
}

pub(super) use {leaves, object};

pub(super) trait Object {
    fn read<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error>;
}

/// Fills an object. An error gains the name of the member.
pub(super) struct Members<T>(pub T);

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] std::borrow::Cow<'a, str>);

impl<'de, T: Object> Visitor<'de> for Members<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<T, A::Error> {
        while let Some(Key(key)) = map.next_key()? {
            self.0.read(&key, &mut map).map_err(|cause| within(&key.escape_debug(), cause))?;
        }
        Ok(self.0)
    }

    /// Languages with one type for both write an empty object as an empty array.
    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<T, A::Error> {
        match entries.next_element::<Value>()? {
            None => Ok(self.0),
            Some(_) => Err(de::Error::invalid_type(Unexpected::Seq, &self)),
        }
    }
}

#[cold]
pub(super) fn within<E: de::Error>(place: &dyn fmt::Display, cause: E) -> E {
    let cause = cause.to_string();
    E::custom(format_args!("{place}{}{cause}", if cause.starts_with('[') { "" } else { ": " }))
}

/// A value as one of our types, or else that type's default.
pub(super) fn parsed<T: DeserializeOwned + Default>(value: &Value) -> T {
    T::deserialize(value).unwrap_or_default()
}

pub(super) fn to_value(object: &impl Serialize) -> Value {
    serde_json::to_value(object).unwrap_or_default()
}

pub(super) type Text = Box<str>;

/// The place of an entry in one of the document's lists, or a code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Id(pub u32);

impl Id {
    pub fn at(self) -> usize {
        self.0 as usize
    }

    pub fn of(value: &Value) -> Option<Self> {
        value.is_number().then(|| Self::deserialize(value).ok())?
    }
}

impl From<usize> for Id {
    fn from(place: usize) -> Self {
        Self(place as u32)
    }
}

/// A count, a length or an offset. Without alignment, an optional one takes nine bytes in place of sixteen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[repr(C, packed)]
pub(super) struct Size(pub usize);

/// Some programs write a whole number as `3.0`.
fn whole<'de, D: Deserializer<'de>>(deserializer: D, most: f64) -> Result<f64, D::Error> {
    let number = f64::deserialize(deserializer)?;
    match (0.0..=most).contains(&number) && number.fract() == 0.0 {
        true => Ok(number),
        false => Err(de::Error::invalid_value(Unexpected::Other(&number.to_string()), &"a whole number from 0 up")),
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole(deserializer, u32::MAX.into()).map(|number| Self(number as u32))
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole(deserializer, f64::MAX).map(|number| Self(number as usize))
    }
}

impl<T: Member> Member for Option<T> {
    fn is_unset(&self) -> bool {
        self.is_none()
    }

    fn try_clone(&self) -> Result<Self> {
        self.as_ref().map(T::try_clone).transpose()
    }

    fn walk(&self, visit: &mut dyn FnMut(&Rest)) -> Result<()> {
        self.as_ref().map_or(Ok(()), |member| member.walk(visit))
    }
}

impl<T: Member> Member for Box<T> {
    fn try_clone(&self) -> Result<Self> {
        T::try_clone(self).map(Box::new)
    }

    fn walk(&self, visit: &mut dyn FnMut(&Rest)) -> Result<()> {
        T::walk(self, visit)
    }
}

/// Accessors by the names of their attributes, in the file's order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Semantics(pub Vec<(Text, Id)>);

leaves!(Semantics);

impl Semantics {
    pub fn get(&self, semantic: &str) -> Option<Id> {
        self.0.iter().find(|entry| &*entry.0 == semantic).map(|entry| entry.1)
    }
}

impl Object for Semantics {
    fn read<'de, A: MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
        const MOST: usize = 256;
        self.0.retain(|entry| &*entry.0 != key);
        if self.0.len() == MOST {
            return Err(de::Error::custom(format_args!("there are more attributes than the limit of {MOST}")));
        }
        self.0.reserve_exact(1);
        self.0.push((key.into(), map.next_value()?));
        Ok(())
    }
}

impl Serialize for Semantics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(semantic, accessor)| (semantic, accessor)))
    }
}

impl<'de> Deserialize<'de> for Semantics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Members(Self::default()))
    }
}

/// An object's extensions, its extras and whatever else it has. Most have none, and then this takes one word.
#[derive(Clone, Debug, Default)]
pub(super) struct Rest(Option<Box<Map<String, Value>>>);

impl PartialEq for Rest {
    fn eq(&self, other: &Self) -> bool {
        self.members().eq(other.members())
    }
}

impl Rest {
    pub fn members(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.iter().flat_map(|members| members.iter())
    }

    pub fn is_empty(&self) -> bool {
        self.members().next().is_none()
    }

    /// Null if there is none.
    pub fn get(&self, key: &str) -> &Value {
        self.0.as_ref().and_then(|members| members.get(key)).unwrap_or(&Value::Null)
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.0.get_or_insert_default().insert(key.into(), value);
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.0.as_mut()?.shift_remove(key)
    }

    /// Sets a member of the extensions or the extras, unless those are something else than an object.
    pub fn set_within(&mut self, owner: &str, key: &str, value: Value) {
        let owner = self.0.get_or_insert_default().entry(owner).or_insert(Value::Null);
        if owner.is_null() || owner.is_object() {
            owner[key] = value;
        }
    }

    pub fn extensions(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.get("extensions").as_object().into_iter().flatten()
    }

    pub fn has_extensions(&self) -> bool {
        self.extensions().next().is_some()
    }

    pub fn extension(&self, name: &str) -> Option<&Value> {
        self.get("extensions").get(name)
    }

    pub fn extension_mut(&mut self, name: &str) -> Option<&mut Value> {
        self.0.as_mut()?.get_mut("extensions")?.get_mut(name)
    }

    pub fn set_extension(&mut self, name: &str, value: Value) {
        self.set_within("extensions", name, value);
    }

    pub fn remove_extension(&mut self, name: &str) -> Option<Value> {
        let removed = self.0.as_mut()?.get_mut("extensions")?.as_object_mut()?.shift_remove(name)?;
        if !self.has_extensions() {
            self.remove("extensions");
        }
        Some(removed)
    }
}
