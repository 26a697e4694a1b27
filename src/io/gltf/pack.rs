//! The document being written, with the data of its buffer views, and their layout in one buffer.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use serde_json::{Value, json};

use super::compact::Compressed;
use super::container;
use super::document::Sealed;
use super::fields::{Fields, as_size};
use super::read::is_understood;
use super::semantics::{COMPONENT_TYPES, ITEM_TYPES};
use crate::Result;
use crate::buffer::arrays::repeated;
use crate::buffer::{Attribute, Format, IndexSlice, Indices};

const VERTEX_TARGET: u32 = 34962;
const INDEX_TARGET: u32 = 34963;

/// A buffer view's data. Arrays are packed as they are written, so the output is never held in memory.
pub(super) enum Data<'a> {
    Bytes(Cow<'a, [u8]>),
    Vertices(Cow<'a, Attribute>),
    Floats(Cow<'a, [f32]>),
    /// Slots of an index, or of the count 0, 1, 2 and so on, at this many bytes each.
    Indices(Option<Indices>, Range<usize>, usize),
}

/// Vertices start on multiples of four bytes.
fn stride(attribute: &Attribute) -> usize {
    (attribute.components() * attribute.format().size()).next_multiple_of(4)
}

impl Data<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Vertices(attribute) => attribute.len() * stride(attribute),
            Self::Floats(values) => values.len() * 4,
            Self::Indices(_, slots, size) => slots.len() * size,
        }
    }

    pub fn write(&self, output: &mut dyn Write) -> Result<()> {
        match self {
            Self::Bytes(bytes) => output.write_all(bytes)?,
            Self::Vertices(attribute) => {
                let (view, size) = (attribute.view(), attribute.format().size());
                let items = view.stream();
                write_records(0..items.len(), stride(attribute), output, |item, record| {
                    for (component, bytes) in record.chunks_exact_mut(size).take(items.components()).enumerate() {
                        store(bytes, items.bits(item, component));
                    }
                })?;
            }
            Self::Floats(values) => {
                write_records(0..values.len(), 4, output, |at, record| store(record, values[at].to_bits()))?
            }
            Self::Indices(index, slots, size) => {
                let index = index.as_ref().map(Indices::as_slice);
                write_records(slots.clone(), *size, output, |slot, record| store(record, vertex(index, slot)))?;
            }
        }
        Ok(output.write_all(&[0; 3][..self.len().wrapping_neg() % 4])?)
    }
}

#[inline]
fn vertex(index: Option<IndexSlice<'_>>, slot: usize) -> u32 {
    index.map_or(slot as u32, |index| index.at(slot))
}

#[inline]
fn store(bytes: &mut [u8], bits: u32) {
    match bytes {
        [a, b, c, d] => [*a, *b, *c, *d] = bits.to_le_bytes(),
        [a, b] => [*a, *b] = (bits as u16).to_le_bytes(),
        _ => bytes[0] = bits as u8,
    }
}

fn write_records(
    items: Range<usize>,
    size: usize,
    output: &mut dyn Write,
    fill: impl Fn(usize, &mut [u8]),
) -> Result<()> {
    const BATCH: usize = 8192;
    let mut batch = repeated(0, size * BATCH.min(items.len()))?;
    for first in items.clone().step_by(BATCH) {
        let batch = &mut batch[..size * BATCH.min(items.end - first)];
        batch.chunks_exact_mut(size).zip(first..).for_each(|(record, item)| fill(item, record));
        output.write_all(batch)?;
    }
    Ok(())
}

/// The least and greatest stored value of each component.
pub(super) fn extremes(attribute: &Attribute) -> Result<[Value; 2]> {
    let (format, view) = (attribute.format(), attribute.view());
    let plain = COMPONENT_TYPES.iter().find(|entry| entry.2 == format).map_or(format, |entry| entry.1);
    let items = view.stream().with_format(plain)?;
    let ranges = (0..items.components()).map(|component| {
        let values = (0..items.len()).map(|item| items.get_f64(item, component));
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        // Adding zero makes -0 into 0, which `min` and `max` may pick between.
        [low, high].map(|end| if format == Format::F32 { json!(end + 0.0) } else { json!(end as i64) })
    });
    let (min, max): (Vec<_>, Vec<_>) = ranges.map(|[low, high]| (low, high)).unzip();
    Ok([min.into(), max.into()])
}

pub(super) struct Output<'a> {
    pub document: Value,
    /// One for each of the document's buffer views.
    pub views: Vec<Data<'a>>,
    /// Which accessors and buffer views the document used before it was changed.
    used_before: [Vec<bool>; 2],
    sealed: Sealed,
    /// The bytes of the buffer views that are sealed.
    sealed_len: usize,
}

impl<'a> Output<'a> {
    pub fn new(mut document: Value, views: Vec<Data<'a>>) -> Self {
        let used_before = LISTS.map(|(key, references)| used(&mut document, key, references));
        Self { document, views, used_before, sealed: Sealed::default(), sealed_len: 0 }
    }

    /// Adds a mesh, an accessor or a buffer view, and returns its number.
    pub fn append(&mut self, key: &str, entry: Value) -> usize {
        self.sealed.count(key) + self.document.append(key, entry)
    }

    /// An accessor that has not been sealed.
    pub fn accessor_mut(&mut self, number: usize) -> &mut Value {
        &mut self.document["accessors"][number - self.sealed.count("accessors")]
    }

    /// Takes the meshes, accessors and buffer views so far out of `document`. They can no longer change or go.
    pub fn seal(&mut self) -> Result<()> {
        self.sealed_len = self.place_views();
        self.sealed.take_from(&mut self.document)
    }

    /// Lays the buffer views end to end, and returns where the last one ends.
    fn place_views(&mut self) -> usize {
        let (mut len, data) = (self.sealed_len, &self.views[self.sealed.count("bufferViews")..]);
        for (view, data) in self.document.list_mut("bufferViews").iter_mut().zip(data) {
            (view["buffer"], view["byteOffset"], view["byteLength"]) = (0.into(), len.into(), data.len().into());
            len += data.len().next_multiple_of(4);
        }
        len
    }

    pub fn add_view(&mut self, data: Data<'a>) -> usize {
        let mut view = json!({"buffer": 0});
        match &data {
            Data::Bytes(_) | Data::Floats(_) => {}
            Data::Indices(..) => view["target"] = INDEX_TARGET.into(),
            Data::Vertices(attribute) => {
                view["byteStride"] = stride(attribute).into();
                view["target"] = VERTEX_TARGET.into();
            }
        }
        self.views.push(data);
        self.append("bufferViews", view)
    }

    fn add_accessor(&mut self, data: Data<'a>, count: usize, components: usize, format: Format) -> usize {
        let code = COMPONENT_TYPES.iter().find(|entry| entry.1 == format || entry.2 == format).map(|entry| entry.0);
        let kind = ITEM_TYPES.iter().find(|entry| entry.1 == components).map(|entry| entry.0);
        let mut accessor =
            json!({"bufferView": self.add_view(data), "componentType": code, "count": count, "type": kind});
        if format.is_normalized() {
            accessor["normalized"] = true.into();
        }
        self.append("accessors", accessor)
    }

    pub fn add_vertices(&mut self, attribute: Cow<'a, Attribute>) -> usize {
        let (count, components, format) = (attribute.len(), attribute.components(), attribute.format());
        self.add_accessor(Data::Vertices(attribute), count, components, format)
    }

    /// An accessor that is not for vertices: keyframes or matrices.
    pub fn add_floats(&mut self, values: Cow<'a, [f32]>, components: usize) -> usize {
        let count = values.len() / components;
        self.add_accessor(Data::Floats(values), count, components, Format::F32)
    }

    /// `least` is the narrowest format to use.
    pub fn add_indices(&mut self, index: Option<&Indices>, slots: Range<usize>, least: Format) -> usize {
        let largest = slots.clone().map(|slot| vertex(index.map(Indices::as_slice), slot)).max().unwrap_or(0);
        let fits = |format: &Format| format.size() >= least.size() && largest < u32::MAX >> (32 - 8 * format.size());
        let format = [Format::U8, Format::U16].into_iter().find(fits).unwrap_or(Format::U32);
        self.add_accessor(Data::Indices(index.cloned(), slots.clone(), format.size()), slots.len(), 1, format)
    }

    /// Removes the accessors and buffer views that fell out of use, unless an extension might name one by number.
    fn collect_garbage(&mut self) {
        if self.sealed_len > 0 || !self.document.list("extensionsUsed").iter().all(is_understood) {
            return;
        }
        for ((key, references), before) in LISTS.into_iter().zip(&self.used_before) {
            let now = used(&mut self.document, key, references);
            let kept: Vec<_> = (0..now.len()).map(|at| now[at] || before.get(at) == Some(&false)).collect();
            remove_entries(&mut self.document, key, &kept, references);
            if key == "bufferViews" {
                let mut kept = kept.iter();
                self.views.retain(|_| kept.next() == Some(&true));
            }
        }
    }

    pub fn write(mut self, binary: bool, compress: bool, output: &mut dyn Write) -> Result<()> {
        self.collect_garbage();
        let compressed = compress.then(|| Compressed::new(&mut self)).transpose()?;
        let len = self.place_views();
        let mut buffer = self.document.list("buffers").first().cloned().unwrap_or_else(|| json!({}));
        buffer["byteLength"] = len.into();
        self.document["buffers"] = if len > 0 { json!([buffer]) } else { json!([]) };
        compressed.into_iter().for_each(|compressed| compressed.describe(&mut self.document));
        // glTF allows no empty array.
        let is_empty = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
        if let Some(members) = self.document.as_object_mut() {
            members.retain(|key, value| key == "extras" || !is_empty(value) || self.sealed.count(key) > 0);
        }
        container::write(self.document, &self.sealed, binary, len, output, |output| {
            self.views.iter().try_for_each(|data| data.write(output))
        })
    }
}

/// Where a document names entries of one list. `*` stands for every member or element.
pub(super) type References = &'static [&'static [&'static str]];

const LISTS: [(&str, References); 2] = [("accessors", ACCESSOR_REFERENCES), ("bufferViews", VIEW_REFERENCES)];

const ACCESSOR_REFERENCES: References = &[
    &["meshes", "*", "primitives", "*", "attributes", "*"],
    &["meshes", "*", "primitives", "*", "indices"],
    &["meshes", "*", "primitives", "*", "targets", "*", "*"],
    &["skins", "*", "inverseBindMatrices"],
    &["animations", "*", "samplers", "*", "input"],
    &["animations", "*", "samplers", "*", "output"],
    &["nodes", "*", "extensions", "EXT_mesh_gpu_instancing", "attributes", "*"],
];
pub(super) const MESH_REFERENCES: References = ACCESSOR_REFERENCES.split_at(3).0;
pub(super) const OTHER_REFERENCES: References = ACCESSOR_REFERENCES.split_at(3).1;

pub(super) const VIEW_REFERENCES: References = &[
    &["accessors", "*", "bufferView"],
    &["accessors", "*", "sparse", "indices", "bufferView"],
    &["accessors", "*", "sparse", "values", "bufferView"],
    &["images", "*", "bufferView"],
];

/// Calls `visit` with each value at the end of `path`.
pub(super) fn visit_path(value: &mut Value, path: &[&str], visit: &mut impl FnMut(&mut Value)) {
    match (path, value) {
        ([], value) => visit(value),
        (["*", rest @ ..], Value::Array(values)) => values.iter_mut().for_each(|value| visit_path(value, rest, visit)),
        (["*", rest @ ..], value) => value.members_mut().for_each(|(_, value)| visit_path(value, rest, visit)),
        ([key, rest @ ..], value) => value.get_mut(key).into_iter().for_each(|value| visit_path(value, rest, visit)),
    }
}

pub(super) fn used(document: &mut Value, key: &str, references: References) -> Vec<bool> {
    let mut used = vec![false; document.list(key).len()];
    for path in references {
        visit_path(document, path, &mut |number| {
            as_size(number).and_then(|number| used.get_mut(number)).into_iter().for_each(|used| *used = true);
        });
    }
    used
}

/// Removes the entries of a list that are not `kept`, and renumbers the references to the rest.
pub(super) fn remove_entries(document: &mut Value, key: &str, kept: &[bool], references: References) {
    let numbers: Vec<_> =
        kept.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + usize::from(kept)))).collect();
    for path in references {
        visit_path(document, path, &mut |number| {
            as_size(number).and_then(|old| numbers.get(old)).into_iter().for_each(|&new| *number = new.into());
        });
    }
    if let Some(entries) = document.get_mut(key).and_then(Value::as_array_mut) {
        let mut kept = kept.iter();
        entries.retain(|_| kept.next() == Some(&true));
    }
}
