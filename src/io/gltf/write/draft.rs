//! The document being written, with the data of its accessors. It has buffer views of its own only once it is laid out.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use super::items::Items;
use crate::Result;
use crate::buffer::arrays::{collected, push, repeated};
use crate::buffer::{Attribute, Format};
use crate::io::gltf::accessor::Decoder;
use crate::io::gltf::json::{Id, Member, Size};
use crate::io::gltf::numbers::{number, shortest};
use crate::io::gltf::schema::{Accessor, Numbers, Root, Shape};
use crate::io::gltf::semantics::{component_type, format_of};
use crate::io::gltf::source::{Source, mark};
use crate::model::budget::Budget;
use crate::model::packing::Packing;
use crate::warning::Warnings;

/// The arrays of an accessor. With neither, it is zeros.
#[derive(Default)]
pub(super) struct Data<'a> {
    pub dense: Option<Items<'a>>,
    /// The numbers of the items that are replaced, and their values.
    pub sparse: Option<Box<[Items<'a>; 2]>>,
}

impl<'a> Data<'a> {
    pub fn arrays(&self) -> impl Iterator<Item = &Items<'a>> {
        self.dense.iter().chain(self.sparse.iter().flat_map(|sparse| sparse.iter()))
    }
}

pub(super) struct Draft<'a> {
    pub root: Root,
    pub source: &'a Source,
    pub packing: Packing,
    pub warnings: &'a mut Warnings,
    /// For each accessor after the source's.
    pub data: Vec<Data<'a>>,
    /// The files of images. They count as the buffer views after the source's.
    pub files: Vec<Cow<'a, [u8]>>,
    /// For each of the source's accessors, whether its document used it.
    pub was_used: Vec<bool>,
    /// New accessors by the hash of their data, if equal ones are to be shared.
    known: HashMap<u64, Id>,
    hasher: RandomState,
}

impl<'a> Draft<'a> {
    pub fn new(source: &'a Source, packing: Packing, warnings: &'a mut Warnings) -> Result<Self> {
        let mut root = source.root.try_clone()?;
        let mut was_used = repeated(false, root.accessors.len())?;
        // One that names nothing must not come to name a new accessor.
        root.visit_accessors(&mut |accessor, _| match accessor.at() < was_used.len() {
            true => mark(&mut was_used, *accessor),
            false => *accessor = Id(u32::MAX),
        });
        let known = HashMap::new();
        Ok(Self {
            root,
            source,
            packing,
            warnings,
            data: Vec::new(),
            files: Vec::new(),
            was_used,
            known,
            hasher: RandomState::new(),
        })
    }

    /// Whether the file is to be small, at the price of its own layout.
    pub fn is_packed(&self) -> bool {
        self.packing.quantize || self.packing.compress
    }

    /// The reader has already held the source's accessors to its budget.
    pub fn decoder(&self) -> Decoder<'a> {
        Decoder { root: &self.source.root, views: &self.source.views, budget: Budget::new(u64::MAX, 1) }
    }

    pub fn data_of(&self, accessor: Id) -> Option<&Data<'a>> {
        self.data.get(accessor.at().checked_sub(self.was_used.len())?)
    }

    /// The values of a new accessor of plain floats.
    pub fn new_floats(&self, accessor: Id) -> Result<Option<Vec<f32>>> {
        let items = self.data_of(accessor).and_then(|data| data.dense.as_ref());
        let Some(items) = items.filter(|items| items.format == Format::F32 && items.kind.filter.is_none()) else {
            return Ok(None);
        };
        collected(items.bytes()?.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word))).map(Some)
    }

    /// An accessor with the name and the extras of the one that it replaces.
    pub fn heir_of(&self, old: Option<Id>) -> Accessor {
        let Some(old) = old.and_then(|old| self.source.root.accessors.get(old.at())) else {
            return Accessor::default();
        };
        let is_smallest = self.packing.quantize && self.packing.compress;
        Accessor { name: old.name.clone().filter(|_| !is_smallest), rest: old.rest.clone(), ..Accessor::default() }
    }

    /// Completes an accessor with these items, and adds it.
    pub fn add(&mut self, mut accessor: Accessor, items: Items<'a>) -> Result<Id> {
        describe(&mut accessor, items.count, items.components.into(), items.format);
        self.add_described(accessor, Data { dense: Some(items), sparse: None })
    }

    pub fn add_described(&mut self, accessor: Accessor, mut data: Data<'a>) -> Result<Id> {
        if self.is_packed() {
            data.dense
                .iter_mut()
                .chain(data.sparse.iter_mut().flat_map(|sparse| sparse.iter_mut()))
                .try_for_each(Items::pack)?;
            let key =
                self.hasher.hash_one((accessor.count.map(|count| count.0), accessor.component_type, contents(&data)?));
            if let Some(&twin) = self.known.get(&key)
                && self.root.accessors[twin] == accessor
                && self.data_of(twin).map(contents).transpose()? == Some(contents(&data)?)
            {
                return Ok(twin);
            }
            self.known.try_reserve(1)?;
            self.known.insert(key, self.root.accessors.len().into());
        }
        push(&mut self.data, data)?;
        self.root.accessors.add(accessor)
    }

    /// Adds keyframes' times, which are in order.
    pub fn add_times(&mut self, times: &[f32]) -> Result<Id> {
        let [min, max] = [times.first(), times.last()].map(|end| end.iter().map(|&&time| self.extreme(time)).collect());
        self.add(Accessor { min, max, ..Accessor::default() }, Items::floats(times, 1)?)
    }

    /// Adds an image's file, and returns its buffer view.
    pub fn add_file(&mut self, bytes: Cow<'a, [u8]>) -> Result<Id> {
        push(&mut self.files, bytes).map(|()| Id::from(self.source.views.len() + self.files.len() - 1))
    }

    fn extreme(&self, value: f32) -> serde_json::Number {
        // Adding zero makes -0 into 0, which `min` and `max` may pick between.
        if self.is_packed() { shortest(value) } else { number(f64::from(value) + 0.0) }
    }

    /// The least and greatest stored value of each component, with zero if the accessor has more items than these.
    pub fn extremes(&self, values: &Attribute, with_zero: bool) -> Result<[Numbers; 2]> {
        let plain = format_of(component_type(values.format()), false)?;
        let view = values.try_view()?;
        let items = view.stream().with_format(plain)?;
        let start = if with_zero { [0.0; 2] } else { [f32::MAX, f32::MIN] };
        let range = |component| {
            let values = (0..items.len()).map(|item| items.get(item, component));
            values.fold(start, |[low, high], value| [low.min(value), high.max(value)])
        };
        let ranges: Vec<_> = (0..items.components()).map(range).collect();
        let written = |value: f32| if plain == Format::F32 { self.extreme(value) } else { (value as i64).into() };
        Ok([0, 1].map(|end| ranges.iter().map(|range| written(range[end])).collect()))
    }
}

pub(super) fn describe(accessor: &mut Accessor, count: usize, components: usize, format: Format) {
    accessor.count = Some(Size(count));
    accessor.shape = Shape::of(components);
    accessor.component_type = component_type(format);
    accessor.normalized = format.is_normalized().then_some(true);
}

fn contents<'d>(data: &'d Data<'_>) -> Result<Vec<(super::items::Kind, Cow<'d, [u8]>)>> {
    data.arrays().map(|items| Ok((items.kind, items.bytes()?))).collect()
}
