//! An array that is to be written. Most are packed only as they go out, so that the output is never held in memory.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use crate::Result;
use crate::buffer::arrays::{repeated, with_capacity};
use crate::buffer::{Attribute, Format, Indices};
use crate::io::gltf::accessor::Stored;
use crate::io::gltf::references::Role;

/// How `EXT_meshopt_compression` turns the stored bytes into the accessor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Filter {
    Octahedral,
    Quaternion,
    Exponential,
}

/// What arrays must have in common to share a buffer view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub role: Role,
    /// The bytes from one record to the next. For morph weights that is a whole keyframe.
    pub stride: usize,
    pub filter: Option<Filter>,
}

enum Content<'a> {
    Bytes(Cow<'a, [u8]>),
    Attribute(&'a Attribute),
    /// Slots of an index, or of the count 0, 1, 2 and so on.
    Indices(Option<Indices>, Range<usize>),
    Stored(Box<Stored<'a>>),
}

pub(super) struct Items<'a> {
    content: Content<'a>,
    pub kind: Kind,
    pub count: usize,
    pub components: u8,
    pub format: Format,
}

/// Vertices start on multiples of four bytes.
fn kind_of(role: Role, item_bytes: usize) -> Kind {
    Kind {
        role,
        stride: if role == Role::Vertices { item_bytes.next_multiple_of(4) } else { item_bytes },
        filter: None,
    }
}

impl<'a> Items<'a> {
    /// From bytes that are already laid out.
    pub fn packed(bytes: Vec<u8>, role: Role, components: usize, format: Format) -> Self {
        let kind = kind_of(role, components * format.size());
        Self {
            count: bytes.len() / kind.stride,
            content: Content::Bytes(bytes.into()),
            kind,
            components: components as u8,
            format,
        }
    }

    /// Items of at most four components, each as `bits` gives it.
    pub fn from_fn(
        count: usize,
        role: Role,
        components: usize,
        format: Format,
        mut bits: impl FnMut(usize) -> [u32; 4],
    ) -> Result<Self> {
        let stride = kind_of(role, components * format.size()).stride;
        let mut bytes = repeated(0, count * stride)?;
        for (item, record) in bytes.chunks_exact_mut(stride).enumerate() {
            record
                .chunks_exact_mut(format.size())
                .take(components)
                .zip(bits(item))
                .for_each(|(bytes, bits)| store(bytes, bits));
        }
        Ok(Self::packed(bytes, role, components, format))
    }

    pub fn attribute(attribute: Cow<'a, Attribute>, role: Role) -> Result<Self> {
        fn borrowed(attribute: &Attribute, role: Role) -> Items<'_> {
            let kind = kind_of(role, attribute.components() * attribute.format().size());
            let components = attribute.components() as u8;
            Items {
                content: Content::Attribute(attribute),
                kind,
                count: attribute.len(),
                components,
                format: attribute.format(),
            }
        }
        match attribute {
            Cow::Borrowed(attribute) => Ok(borrowed(attribute, role)),
            Cow::Owned(attribute) => {
                let bytes = borrowed(&attribute, role).bytes()?.into_owned();
                Ok(Self::packed(bytes, role, attribute.components(), attribute.format()))
            }
        }
    }

    /// Keyframes or matrices.
    pub fn floats(values: &[f32], components: usize) -> Result<Self> {
        let mut bytes = with_capacity(values.len() * 4)?;
        values.iter().for_each(|value| bytes.extend(value.to_le_bytes()));
        Ok(Self::packed(bytes, Role::Other, components, Format::F32))
    }

    /// `least` is the narrowest format to use.
    pub fn indices(index: Option<&Indices>, slots: Range<usize>, role: Role, least: Format) -> Self {
        let slice = index.map(Indices::as_slice);
        let largest = slots.clone().map(|slot| slice.map_or(slot as u32, |index| index.at(slot))).max().unwrap_or(0);
        let fits = |format: &Format| format.size() >= least.size() && largest < u32::MAX >> (32 - 8 * format.size());
        let format = [Format::U8, Format::U16].into_iter().find(fits).unwrap_or(Format::U32);
        Self {
            count: slots.len(),
            content: Content::Indices(index.cloned(), slots),
            kind: kind_of(role, format.size()),
            components: 1,
            format,
        }
    }

    /// An array of the file that was read, without whatever lay between its items.
    pub fn stored(stored: Stored<'a>, role: Role) -> Self {
        let components = (stored.item_bytes / stored.format.size()) as u8;
        let kind = kind_of(role, stored.item_bytes);
        Self { count: stored.count, format: stored.format, content: Content::Stored(stored.into()), kind, components }
    }

    pub fn filtered(mut self, filter: Filter) -> Self {
        self.kind.filter = Some(filter);
        self
    }

    fn record_bytes(&self) -> usize {
        kind_of(self.kind.role, usize::from(self.components) * self.format.size()).stride
    }

    pub fn len(&self) -> usize {
        self.count * self.record_bytes()
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        if let Content::Bytes(bytes) = &self.content {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut bytes = with_capacity(self.len())?;
        self.write(&mut bytes).map(|()| bytes.into())
    }

    /// Packs it now, for those who will look at its bytes more than once.
    pub fn pack(&mut self) -> Result<()> {
        if let Cow::Owned(bytes) = self.bytes()? {
            self.content = Content::Bytes(bytes.into());
        }
        Ok(())
    }

    pub fn write(&self, output: &mut dyn Write) -> Result<()> {
        match &self.content {
            Content::Bytes(bytes) => Ok(output.write_all(bytes)?),
            Content::Attribute(attribute) => {
                let view = attribute.try_view()?;
                let items = view.stream();
                self.write_records(output, |item, record| {
                    for (component, bytes) in
                        record.chunks_exact_mut(self.format.size()).take(items.components()).enumerate()
                    {
                        store(bytes, items.bits(item, component));
                    }
                })
            }
            Content::Indices(index, slots) => {
                let index = index.as_ref().map(Indices::as_slice);
                let vertex = |slot| index.map_or(slot as u32, |index| index.at(slot));
                self.write_records(output, |item, record| store(record, vertex(slots.start + item)))
            }
            Content::Stored(stored) => self
                .write_records(output, |item, record| record[..stored.item_bytes].copy_from_slice(stored.item(item))),
        }
    }

    fn write_records(&self, output: &mut dyn Write, fill: impl Fn(usize, &mut [u8])) -> Result<()> {
        const BATCH: usize = 8192;
        let size = self.record_bytes();
        let mut batch = repeated(0, size * BATCH.min(self.count))?;
        for first in (0..self.count).step_by(BATCH) {
            let batch = &mut batch[..size * BATCH.min(self.count - first)];
            batch.chunks_exact_mut(size).zip(first..).for_each(|(record, item)| fill(item, record));
            output.write_all(batch)?;
        }
        Ok(())
    }
}

#[inline]
fn store(bytes: &mut [u8], bits: u32) {
    match bytes {
        [a, b, c, d] => [*a, *b, *c, *d] = bits.to_le_bytes(),
        [a, b] => [*a, *b] = (bits as u16).to_le_bytes(),
        _ => bytes[0] = bits as u8,
    }
}
