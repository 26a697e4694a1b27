//! Decoding accessors: strided, sparse and of any component type.

use serde_json::Value;

use super::container::Buffer;
use super::fields::Fields;
use super::semantics::{COMPONENT_TYPES, ITEM_TYPES};
use crate::Result;
use crate::buffer::{Attribute, Format, StreamMut};
use crate::error::{ensure, error};
use crate::model::arrays::{Budget, collected, reserve};

pub(super) struct Decoder<'a> {
    pub document: &'a Value,
    pub buffers: &'a [Buffer],
    pub budget: Budget,
}

/// The bytes of a buffer view.
pub(super) fn view_bytes<'a>(view: &Value, buffers: &'a [Buffer]) -> Result<&'a [u8]> {
    let (number, start, len) = (view.size("buffer")?, view.optional_size("byteOffset")?, view.size("byteLength")?);
    let buffer = buffers.get(number).ok_or_else(|| error!(Parse, "there is no buffer {number}"))?.bytes();
    let start = start.unwrap_or(0);
    let bytes = buffer.get(start..).and_then(|rest| rest.get(..len));
    bytes.ok_or_else(|| error!(Parse, "it takes {len} bytes from {start}, but buffer {number} has {}", buffer.len()))
}

/// Items that lie `stride` bytes apart, all inside `bytes`.
struct Stored<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl Stored<'_> {
    #[inline]
    fn bits(&self, item: usize, component: usize) -> u32 {
        match (self.size, &self.bytes[item * self.stride + component * self.size..]) {
            (4, &[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]),
            (2, &[a, b, ..]) => u16::from_le_bytes([a, b]).into(),
            (_, bytes) => bytes[0].into(),
        }
    }

    fn copy(&self, from: usize, output: &mut StreamMut<'_>, to: usize) {
        (0..output.components()).for_each(|component| output.set_bits(to, component, self.bits(from, component)));
    }
}

fn format_of(described: &Value) -> Result<Format> {
    let code = described.size("componentType")?;
    let entry = COMPONENT_TYPES.iter().find(|entry| entry.0 == code);
    let (_, plain, normalized) = entry.ok_or_else(|| error!(Parse, "{code} is no component type"))?;
    Ok(*if described["normalized"] == true { normalized } else { plain })
}

impl<'a> Decoder<'a> {
    fn stored(&self, described: &Value, count: usize, components: usize, format: Format) -> Result<Stored<'a>> {
        let number = described.size("bufferView")?;
        let (view, item) = (self.document.entry("bufferViews", number)?, components * format.size());
        let stride = view.optional_size("byteStride")?.filter(|&stride| stride > 0).unwrap_or(item);
        ensure!(
            stride >= item,
            Parse,
            "an item takes {item} bytes, but the stride of buffer view {number} is {stride}"
        );
        let bytes = view_bytes(view, self.buffers)?;
        let bytes = bytes.get(described.optional_size("byteOffset")?.unwrap_or(0)..).unwrap_or_default();
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(item));
        let held = bytes.len();
        ensure!(
            needed <= held,
            Parse,
            "{count} items take {needed} bytes, but buffer view {number} has {held} for them"
        );
        Ok(Stored { bytes, stride, size: format.size() })
    }

    /// A planar attribute in the accessor's own format.
    pub fn attribute(&mut self, number: usize) -> Result<Attribute> {
        let accessor = self.document.entry("accessors", number)?;
        self.decode(accessor).map_err(|error| error.within(format_args!("accessors[{number}]")))
    }

    fn decode(&mut self, accessor: &Value) -> Result<Attribute> {
        let (count, format, kind) = (accessor.size("count")?, format_of(accessor)?, accessor.text("type"));
        let entry = ITEM_TYPES.iter().find(|entry| entry.0 == kind);
        let components = entry.ok_or_else(|| error!(Parse, "{kind:?} is no accessor type"))?.1;
        let is_padded = kind == "MAT2" && format.size() == 1 || kind == "MAT3" && format.size() < 4;
        ensure!(!is_padded, Unsupported, "a {kind} of {format:?} is not supported");
        let dense = accessor.get("bufferView").map(|_| self.stored(accessor, count, components, format)).transpose()?;
        // Every plane is padded to a cache line.
        self.budget.spend(count.saturating_add(128), components * format.size())?;
        let mut attribute = Attribute::zeroed(count, components, format)?;
        attribute.write(|mut items| {
            if let Some(dense) = dense {
                (0..count).for_each(|item| dense.copy(item, &mut items, item));
            }
            let Some(sparse) = accessor.get("sparse") else { return Ok(()) };
            let changed = sparse.size("count")?;
            ensure!(changed <= count, Parse, "it has {count} items, but {changed} sparse ones");
            let places = self.stored(&sparse["indices"], changed, 1, format_of(&sparse["indices"])?)?;
            let values = self.stored(&sparse["values"], changed, components, format)?;
            for entry in 0..changed {
                let place = places.bits(entry, 0) as usize;
                ensure!(place < count, Parse, "a sparse entry names item {place}, but there are {count}");
                values.copy(entry, &mut items, place);
            }
            Ok(())
        })?;
        Ok(attribute)
    }

    /// Every value, item after item.
    pub fn floats(&mut self, number: usize) -> Result<Vec<f32>> {
        let attribute = self.attribute(number)?;
        let (view, components) = (attribute.view(), attribute.components());
        // The padded attribute is not kept.
        self.budget.refund(128 * components * attribute.format().size());
        self.budget.spend(attribute.len() * components, 4 - attribute.format().size())?;
        let items = view.stream();
        collected((0..items.len() * components).map(|at| items.get(at / components, at % components)))
    }

    /// The indices, and whether one is the value that graphics APIs reserve, which glTF forbids.
    pub fn indices(&mut self, number: usize) -> Result<(Vec<u32>, bool)> {
        let attribute = self.attribute(number)?;
        let (format, view) = (attribute.format(), attribute.view());
        let is_index = attribute.components() == 1 && matches!(format, Format::U8 | Format::U16 | Format::U32);
        ensure!(is_index, Parse, "accessors[{number}] is used for indices, but it is not unsigned scalars");
        let (items, mut indices) = (view.stream(), Vec::new());
        self.budget.spend(items.len(), 4 - format.size())?;
        reserve(&mut indices, items.len())?;
        indices.extend((0..items.len()).map(|item| items.bits(item, 0)));
        let has_reserved = indices.contains(&(u32::MAX >> (32 - 8 * format.size())));
        Ok((indices, has_reserved))
    }
}
