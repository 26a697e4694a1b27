//! Reading what `BufferGeometry.toJSON` writes.

use std::collections::HashMap;
use std::io::{BufReader, Read};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::numbers::{List, Members, Numbers};
use super::{ARRAY_TYPES, DYNAMIC_DRAW_USAGE, PRIMITIVE_KEY, PRIMITIVES, materials};
use crate::Result;
use crate::buffer::arrays::push;
use crate::buffer::{Attribute, Format, Indices, InterleavedBuffer};
use crate::error::{ensure, error};
use crate::geometry::{Geometry, MaterialIndex, MorphTarget, POSITION};
use crate::io::text::{decoding, json_error};
use crate::model::budget::Budget;
use crate::model::far::Remainders;
use crate::model::{Model, Part};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a three.js BufferGeometry")]
struct Document {
    r#type: String,
    name: String,
    user_data: UserData,
    data: Option<Data>,
    is_instanced_buffer_geometry: bool,
    instance_count: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct UserData {
    #[serde(rename = "meshlaneMaterials")]
    materials: Option<List<Option<materials::Described>>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    attributes: Members<Described>,
    index: Option<Described>,
    morph_attributes: Members<List<Described>>,
    morph_targets_relative: bool,
    #[serde(alias = "drawcalls", alias = "offsets")]
    groups: List<Group>,
    interleaved_buffers: Members<Shared>,
    array_buffers: Members<Numbers>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Described {
    name: String,
    item_size: usize,
    r#type: String,
    array: Option<Numbers>,
    normalized: bool,
    usage: u32,
    is_instanced_buffer_attribute: bool,
    mesh_per_attribute: Option<u32>,
    data: Option<String>,
    offset: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Shared {
    buffer: String,
    r#type: String,
    stride: usize,
    #[serde(default)]
    is_instanced_interleaved_buffer: bool,
    mesh_per_attribute: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    start: usize,
    /// JavaScript writes `Infinity` as null.
    count: Option<usize>,
    material_index: Option<u32>,
}

pub(in crate::io) fn read(input: impl Read, len: u64) -> Result<Model> {
    let mut document: Document = serde_json::from_reader(BufReader::new(decoding(input))).map_err(json_error)?;
    let data = document.data.ok_or_else(|| match &document.r#type {
        kind if kind.ends_with("Geometry") && kind != "BufferGeometry" => {
            error!(Unsupported, "this {kind:?} has parameters and no vertices; copy it to a BufferGeometry first")
        }
        _ => error!(Parse, "this is not a three.js BufferGeometry: it has no \"data\""),
    })?;
    let mut model = Model::default();
    if data.attributes.0.iter().any(|(_, described)| described.r#type == "Float64Array") {
        model.origin.lacks("the last digits of its Float64Array");
    }
    let can_move = data.morph_targets_relative || data.morph_attributes.0.is_empty();
    let positions = data.attributes.0.iter().find(|entry| entry.0 == POSITION && entry.1.item_size == 3 && can_move);
    let remainders = positions.and_then(|entry| entry.1.array.as_ref()).map_or(&[][..], Numbers::remainders);
    let remainders = Remainders::of_values(remainders)?;
    let mut budget = Budget::new(len, 8);
    let buffers = shared_buffers(data.interleaved_buffers, data.array_buffers, &mut budget)?;
    let mut attribute = |name: &str, described| {
        attribute(described, &buffers, &mut budget).map_err(|error| error.within(format_args!("attribute {name:?}")))
    };

    let mut geometry = if document.is_instanced_buffer_geometry { Geometry::instanced() } else { Geometry::new() };
    if document.is_instanced_buffer_geometry {
        geometry.set_instance_count(document.instance_count)?;
    }
    for (name, described) in data.attributes.0 {
        geometry.set_attribute(&name, attribute(&name, described)?);
    }
    if geometry.attributes().iter().len() == 0 {
        geometry.set_attribute(POSITION, Attribute::zeroed(0, 3, Format::F32)?);
    }
    let positions = geometry.attribute_mut(POSITION).filter(|positions| positions.format() == Format::F32);
    let offset = positions.map(|positions| remainders.recentre(positions)).transpose()?.unwrap_or_default();
    geometry.set_morph_relative(data.morph_targets_relative);
    let targets = morph_targets(data.morph_attributes.0, attribute)?;
    add_targets(&mut geometry, targets, &mut budget)?;
    let groups = data.groups.whole()?;
    geometry.reserve_groups(groups.len())?;
    for Group { start, count, material_index } in groups {
        geometry.add_group(start, count.unwrap_or(usize::MAX), MaterialIndex(material_index.unwrap_or(0)));
    }
    if let Some(index) = data.index {
        set_index(&mut geometry, index)?;
    }
    let named = document.user_data.others.shift_remove(PRIMITIVE_KEY).unwrap_or_default();
    geometry.set_primitive(PRIMITIVES.iter().find(|entry| named == entry.0).map(|entry| entry.1).unwrap_or_default());
    geometry.validate()?;

    model.user_data = document.user_data.others;
    let surfaces = materials::read(document.user_data.materials.unwrap_or_default().whole()?, &mut model)?;
    model.add_object(&document.name, vec![Part { surfaces, ..Part::new(&document.name, geometry) }], offset)?;
    Ok(model)
}

/// three.js lists each attribute's targets, and a geometry each target's attributes.
fn morph_targets(
    lists: Vec<(String, List<Described>)>,
    mut attribute: impl FnMut(&str, Described) -> Result<Attribute>,
) -> Result<Vec<MorphTarget>> {
    let mut targets: Vec<MorphTarget> = Vec::new();
    for (name, list) in lists {
        for (number, described) in list.whole()?.into_iter().enumerate() {
            if number == targets.len() {
                push(&mut targets, MorphTarget { name: String::new(), attributes: Default::default() })?;
            }
            if targets[number].name.is_empty() {
                targets[number].name.clone_from(&described.name);
            }
            targets[number].attributes.set(&name, attribute(&name, described)?);
        }
    }
    Ok(targets)
}

/// One that has no positions gets those that move nothing.
fn add_targets(geometry: &mut Geometry, targets: Vec<MorphTarget>, budget: &mut Budget) -> Result<()> {
    for mut target in targets {
        if target.attributes.get(POSITION).is_none() {
            budget.spend(geometry.vertex_count(), 12)?;
            let unmoved = match geometry.morph_relative() {
                true => Attribute::zeroed(geometry.vertex_count(), 3, Format::F32)?,
                false => geometry.required(POSITION)?.to_planar()?,
            };
            target.attributes.set(POSITION, unmoved);
        }
        geometry.add_morph_target(target)?;
    }
    Ok(())
}

fn set_index(geometry: &mut Geometry, index: Described) -> Result<()> {
    let values = index.array.map(Numbers::whole).transpose()?.and_then(Numbers::into_unsigned);
    let values = values.ok_or_else(|| error!(Parse, "the index needs an \"array\" of whole numbers from 0 up"))?;
    if values.is_empty() {
        *geometry = geometry.gather(&[])?;
    }
    geometry.set_index(if index.r#type == "Uint32Array" { values.into() } else { Indices::narrowest(values) });
    Ok(())
}

/// The plain and the normalized format of a typed array.
fn formats(array_type: &str) -> Result<(Format, Option<Format>)> {
    let found = ARRAY_TYPES.iter().find(|entry| entry.0 == array_type).map(|entry| (entry.1, entry.2));
    found.ok_or_else(|| error!(Unsupported, "the array type {array_type:?} is not supported"))
}

fn shared_buffers(
    described: Members<Shared>,
    arrays: Members<Numbers>,
    budget: &mut Budget,
) -> Result<HashMap<String, (InterleavedBuffer, String)>> {
    let arrays = arrays.0.into_iter().map(|(name, words)| Ok((name, words.whole()?.into_unsigned())));
    let arrays = arrays.collect::<Result<HashMap<_, _>>>()?;
    let buffers = described.0.into_iter().map(|(name, shared)| {
        let words = arrays.get(&shared.buffer).and_then(Option::as_deref);
        let words =
            words.ok_or_else(|| error!(Parse, "there is no array buffer {:?} of 32-bit words", shared.buffer))?;
        budget.spend(words.len(), 4)?;
        let cast = bytemuck::cast_slice::<u32, u8>(words);
        let stride = shared.stride;
        let mut buffer = match formats(&shared.r#type)?.0 {
            Format::U8 => InterleavedBuffer::new(cast, stride),
            Format::I8 => InterleavedBuffer::new::<i8>(bytemuck::cast_slice(words), stride),
            Format::U16 => InterleavedBuffer::new::<u16>(bytemuck::cast_slice(words), stride),
            Format::I16 => InterleavedBuffer::new::<i16>(bytemuck::cast_slice(words), stride),
            Format::U32 => InterleavedBuffer::new(words, stride),
            Format::I32 => InterleavedBuffer::new::<i32>(bytemuck::cast_slice(words), stride),
            _ => InterleavedBuffer::new::<f32>(bytemuck::cast_slice(words), stride),
        }?;
        if shared.is_instanced_interleaved_buffer {
            buffer = buffer.per_instance(shared.mesh_per_attribute.unwrap_or(1))?;
        }
        Ok((name, (buffer, shared.r#type)))
    });
    buffers.collect()
}

fn attribute(
    described: Described,
    buffers: &HashMap<String, (InterleavedBuffer, String)>,
    budget: &mut Budget,
) -> Result<Attribute> {
    let size = described.item_size;
    let (mut attribute, array_type) = if let Some(name) = &described.data {
        let (buffer, array_type) =
            buffers.get(name).ok_or_else(|| error!(Parse, "there is no interleaved buffer {name:?}"))?;
        // It shares the buffer now, but most operations will copy it out.
        budget.spend(buffer.len(), size.saturating_mul(buffer.format().size()))?;
        (Attribute::interleaved(buffer, size, described.offset)?, array_type.as_str())
    } else {
        let numbers = described.array.ok_or_else(|| error!(Parse, "it has no \"array\""))?.whole()?;
        let array_type = if described.r#type == "Float64Array" { "Float32Array" } else { &described.r#type };
        budget.spend(size, 64)?;
        (planar(&numbers, size, array_type)?, array_type)
    };
    if described.normalized && attribute.format() != Format::F32 {
        let normalized = formats(array_type)?.1;
        let normalized = normalized.ok_or_else(|| error!(Unsupported, "a {array_type} cannot be normalized"))?;
        attribute = attribute.with_format(normalized)?;
    }
    if described.is_instanced_buffer_attribute {
        attribute = attribute.per_instance(described.mesh_per_attribute.unwrap_or(1))?;
    }
    attribute.set_dynamic(described.usage == DYNAMIC_DRAW_USAGE);
    Ok(attribute)
}

fn planar(numbers: &Numbers, size: usize, array_type: &str) -> Result<Attribute> {
    let format = formats(array_type)?.0;
    let len = numbers.len();
    ensure!(size > 0 && len.is_multiple_of(size), Parse, "{len} numbers are not whole items of itemSize {size}");
    let mut attribute = Attribute::zeroed(len / size, size, format)?;
    attribute.write(|mut items| {
        for (at, value) in numbers.iter().enumerate() {
            let bits = format.encode(value);
            ensure!(format.is_float() || format.decode(bits) == value, Parse, "{value} does not fit a {array_type}");
            items.set_bits(at / size, at % size, bits);
        }
        Ok(())
    })?;
    Ok(attribute)
}
