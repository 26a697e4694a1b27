//! Decoding accessors: strided, sparse and of any component type.

use super::container::Bytes;
use super::json::{Id, Size};
use super::numbers::given;
use super::schema::{Accessor, Root, Shape, Sparse};
use super::semantics::format_of;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format, StreamMut};
use crate::error::ensure;
use crate::model::budget::Budget;

pub(super) struct Decoder<'a> {
    pub root: &'a Root,
    /// The data of each buffer view.
    pub views: &'a [Bytes],
    pub budget: Budget,
}

/// Items that lie `stride` bytes apart, all inside `bytes`.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub view: Id,
    /// Where in the buffer view `bytes` start.
    pub offset: usize,
    pub bytes: &'a [u8],
    pub count: usize,
    pub stride: usize,
    pub item_bytes: usize,
    pub format: Format,
}

impl<'a> Stored<'a> {
    #[inline]
    pub fn item(&self, item: usize) -> &'a [u8] {
        &self.bytes[item * self.stride..][..self.item_bytes]
    }

    #[inline]
    fn bits(&self, item: usize, component: usize) -> u32 {
        let size = self.format.size();
        match (size, &self.bytes[item * self.stride + component * size..]) {
            (4, &[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]),
            (2, &[a, b, ..]) => u16::from_le_bytes([a, b]).into(),
            (_, bytes) => bytes[0].into(),
        }
    }

    fn copy(&self, from: usize, output: &mut StreamMut<'_>, to: usize) {
        (0..output.components()).for_each(|component| output.set_bits(to, component, self.bits(from, component)));
    }
}

/// An accessor's arrays, each checked against its buffer view.
pub(super) struct Arrays<'a> {
    pub count: usize,
    pub components: usize,
    pub format: Format,
    pub dense: Option<Stored<'a>>,
    /// The numbers of the items that are replaced, and their values.
    pub sparse: Option<[Stored<'a>; 2]>,
}

impl<'a> Decoder<'a> {
    pub fn arrays(&self, accessor: &Accessor) -> Result<Arrays<'a>> {
        let count = given(accessor.count, "count")?.0;
        let format = format_of(accessor.component_type, accessor.normalized == Some(true))?;
        let shape = given(accessor.shape, "type")?;
        let item_bytes = match shape {
            // Each column of a matrix starts on a multiple of four bytes.
            Shape::Mat2 => 2 * (2 * format.size()).next_multiple_of(4),
            Shape::Mat3 => 3 * (3 * format.size()).next_multiple_of(4),
            _ => shape.components() * format.size(),
        };
        let dense = accessor.buffer_view.map(|view| self.stored(view, accessor.byte_offset, count, item_bytes, format));
        let sparse = accessor.sparse.as_deref().map(|Sparse { count: changed, indices, values, .. }| {
            let changed = given(*changed, "count")?.0;
            ensure!(changed <= count, Parse, "it has {count} items, but {changed} sparse ones");
            let [places_view, values_view] = [indices, values].map(|array| given(array.buffer_view, "bufferView"));
            let narrow = format_of(indices.component_type, false)?;
            Ok([
                self.stored(places_view?, indices.byte_offset, changed, narrow.size(), narrow)?,
                self.stored(values_view?, values.byte_offset, changed, item_bytes, format)?,
            ])
        });
        Ok(Arrays {
            count,
            components: shape.components(),
            format,
            dense: dense.transpose()?,
            sparse: sparse.transpose()?,
        })
    }

    fn stored(
        &self,
        view: Id,
        offset: Option<Size>,
        count: usize,
        item_bytes: usize,
        format: Format,
    ) -> Result<Stored<'a>> {
        let stride = self.root.buffer_views.entry("bufferViews", view)?.byte_stride;
        let stride = stride.map(|stride| stride.0).filter(|&stride| stride > 0).unwrap_or(item_bytes);
        let number = view.0;
        ensure!(
            stride >= item_bytes,
            Parse,
            "an item takes {item_bytes} bytes, but the stride of buffer view {number} is {stride}"
        );
        let offset = offset.unwrap_or_default().0;
        let bytes = self.views[view.at()].get(offset..).unwrap_or_default();
        let needed = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(item_bytes));
        let held = bytes.len();
        ensure!(
            needed <= held,
            Parse,
            "{count} items take {needed} bytes, but buffer view {number} has {held} for them"
        );
        Ok(Stored { view, offset, bytes, count, stride, item_bytes, format })
    }

    /// Runs `decode` on an accessor's arrays. An error gains the accessor's place.
    fn decoding<T>(&mut self, id: Id, decode: impl FnOnce(&mut Budget, Arrays<'a>) -> Result<T>) -> Result<T> {
        let arrays = self.arrays(self.root.accessors.entry("accessors", id)?);
        arrays
            .and_then(|arrays| decode(&mut self.budget, arrays))
            .map_err(|error| error.within(format_args!("accessors[{}]", id.0)))
    }

    /// A planar attribute in the accessor's own format.
    pub fn attribute(&mut self, id: Id) -> Result<Attribute> {
        self.decoding(id, planar)
    }

    /// The same, but sparse if the accessor changes only some of an array of zeros.
    pub fn offsets(&mut self, id: Id) -> Result<Attribute> {
        self.decoding(
            id,
            |budget, arrays| if arrays.dense.is_some() { planar(budget, arrays) } else { sparse(budget, arrays) },
        )
    }

    /// Sparse zeros of three components.
    pub fn no_offsets(&mut self, count: usize) -> Result<Attribute> {
        sparse(&mut self.budget, Arrays { count, components: 3, format: Format::F32, dense: None, sparse: None })
    }

    /// Every value, item after item.
    pub fn floats(&mut self, id: Id) -> Result<Vec<f32>> {
        self.values(
            id,
            |format, bits| if format == Format::F32 { f32::from_bits(bits) } else { format.decode(bits) as f32 },
        )
    }

    /// The indices, and whether one is the value that graphics APIs reserve, which glTF forbids.
    pub fn indices(&mut self, id: Id) -> Result<(Vec<u32>, bool)> {
        let format = self.decoding(id, |_, Arrays { components, format, .. }| {
            let is_index = components == 1 && matches!(format, Format::U8 | Format::U16 | Format::U32);
            ensure!(is_index, Parse, "it is used for indices, but it is not unsigned scalars");
            Ok(format)
        })?;
        let indices = self.values(id, |_, bits| bits)?;
        let has_reserved = indices.contains(&(u32::MAX >> (32 - 8 * format.size())));
        Ok((indices, has_reserved))
    }

    fn values<T>(&mut self, id: Id, convert: impl Fn(Format, u32) -> T) -> Result<Vec<T>> {
        self.decoding(id, |budget, arrays| {
            let Arrays { count, components, format, .. } = arrays;
            budget.spend(count, components * size_of::<T>())?;
            let places = (0..count * components)
                .map(|at| if components == 1 { (at, 0) } else { (at / components, at % components) });
            if let (Some(dense), None) = (arrays.dense, arrays.sparse) {
                return collected(places.map(|(item, component)| convert(format, dense.bits(item, component))));
            }
            let attribute = planar(budget, arrays)?;
            let view = attribute.view();
            collected(places.map(|(item, component)| convert(format, view.stream().bits(item, component))))
        })
    }
}

fn zeroed(budget: &mut Budget, count: usize, arrays: &Arrays<'_>) -> Result<Attribute> {
    let item_bytes = arrays.components * arrays.format.size();
    let is_padded =
        arrays.dense.iter().chain(arrays.sparse.iter().map(|sparse| &sparse[1])).any(|it| it.item_bytes != item_bytes);
    ensure!(!is_padded, Unsupported, "a matrix of {:?} is not supported", arrays.format);
    // Every plane is padded to a cache line.
    budget.spend(count.saturating_add(128), item_bytes)?;
    Attribute::zeroed(count, arrays.components, arrays.format)
}

fn place_of(places: &Stored<'_>, entry: usize, count: usize) -> Result<u32> {
    let place = places.bits(entry, 0);
    ensure!((place as usize) < count, Parse, "a sparse entry names item {place}, but there are {count}");
    Ok(place)
}

fn planar(budget: &mut Budget, arrays: Arrays<'_>) -> Result<Attribute> {
    let mut attribute = zeroed(budget, arrays.count, &arrays)?;
    attribute.write(|mut items| {
        if let Some(dense) = arrays.dense {
            (0..dense.count).for_each(|item| dense.copy(item, &mut items, item));
        }
        let Some([places, values]) = arrays.sparse else { return Ok(()) };
        (0..places.count).try_for_each(|entry| {
            place_of(&places, entry, arrays.count).map(|place| values.copy(entry, &mut items, place as usize))
        })
    })?;
    Ok(attribute)
}

fn sparse(budget: &mut Budget, arrays: Arrays<'_>) -> Result<Attribute> {
    // Some steps pass over all its items, though it holds few.
    budget.spend(arrays.count / 8, 1)?;
    let Some([places, values]) = arrays.sparse else {
        return Attribute::sparse(arrays.count, Vec::new(), zeroed(budget, 0, &arrays)?);
    };
    budget.spend(places.count, 4)?;
    let entries =
        (0..places.count).map(|entry| Ok((place_of(&places, entry, arrays.count)?, std::cmp::Reverse(entry))));
    let mut entries = crate::buffer::arrays::try_collected(entries)?;
    // They must rise. Where they do not, the last for an item counts, as it does in a dense one.
    entries.sort_unstable();
    entries.dedup_by_key(|entry| entry.0);
    let mut held = zeroed(budget, entries.len(), &arrays)?;
    held.write(|mut items| entries.iter().enumerate().for_each(|(to, entry)| values.copy(entry.1.0, &mut items, to)));
    Attribute::sparse(arrays.count, collected(entries.iter().map(|entry| entry.0))?, held)
}
