//! Writing `EXT_meshopt_compression`.

use optimesh::{indexcodec, vertexcodec};
use serde_json::{Value, json};

use super::{MESHOPT, declare, remove_extension};
use crate::Result;
use crate::buffer::arrays::{collected, with_capacity};
use crate::io::gltf::fields::{Fields, as_size};
use crate::io::gltf::pack::{Data, Output};
use crate::io::gltf::semantics::{COMPONENT_TYPES, ITEM_TYPES};
use crate::optimize::zeros;

/// The version of the vertex format that the extension allows.
const VERSION: i32 = 0;

/// Below this, keyframes and matrices gain less than their description takes.
const LEAST_BYTES: usize = 256;

/// For each buffer view that was compressed, its description less its place, and the bytes that it expands to.
pub(in crate::io::gltf) struct Compressed(Vec<Option<(Value, usize)>>);

/// What a buffer view holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Unknown,
    Triangles,
    /// Items of this many bytes.
    Items(usize),
}

impl Compressed {
    /// Replaces the data of every buffer view that can be compressed.
    pub(in crate::io::gltf) fn new(output: &mut Output<'_>) -> Result<Self> {
        let contents = contents(&output.document);
        let views = output.document.list_mut("bufferViews").iter_mut().zip(&mut output.views).zip(contents);
        let compressed = views.map(|((view, data), content)| {
            let (len, stride) = (data.len(), as_size(&view["byteStride"]));
            let (mode, stride, encoded) = match (&*data, content) {
                (Data::Indices(index, slots, size @ (2 | 4)), _) => {
                    let index = index.as_ref().map(|index| index.as_slice());
                    let vertices =
                        collected(slots.clone().map(|slot| index.map_or(slot as u32, |index| index.at(slot))))?;
                    let mode = if content == Content::Triangles { "TRIANGLES" } else { "INDICES" };
                    (mode, *size, encode_indices(&vertices, content == Content::Triangles)?)
                }
                (_, Content::Items(size)) if stride.is_some() || len >= LEAST_BYTES => {
                    let stride = stride.unwrap_or(size);
                    if !(4..=256).contains(&stride) || stride % 4 != 0 || len % stride != 0 || len == 0 {
                        return Ok(None);
                    }
                    ("ATTRIBUTES", stride, encode_items(data, stride)?)
                }
                _ => return Ok(None),
            };
            let mut described = remove_extension(view, MESHOPT).unwrap_or_else(|| json!({}));
            (described["byteStride"], described["count"]) = (stride.into(), (len / stride).into());
            described["mode"] = mode.into();
            *data = Data::Bytes(encoded.into());
            Ok(Some((described, len)))
        });
        compressed.collect::<Result<_>>().map(Self)
    }

    /// Once the views have their places in the one buffer, moves them to a second that holds nothing.
    pub(in crate::io::gltf) fn describe(self, document: &mut Value) {
        let mut end = 0;
        for (view, compressed) in document.list_mut("bufferViews").iter_mut().zip(self.0) {
            let Some((mut described, len)) = compressed else { continue };
            for (key, expanded) in [("buffer", 1), ("byteOffset", end), ("byteLength", len)] {
                described[key] = std::mem::replace(&mut view[key], expanded.into());
            }
            if !view["extensions"].is_object() {
                view["extensions"] = json!({});
            }
            view["extensions"][MESHOPT] = described;
            end += len.next_multiple_of(4);
        }
        if end > 0 {
            document.append("buffers", json!({"byteLength": end, "extensions": {MESHOPT: {"fallback": true}}}));
            declare(document, MESHOPT, true);
        }
    }
}

fn contents(document: &Value) -> Vec<Content> {
    let mut contents = vec![Content::Unknown; document.list("bufferViews").len()];
    let mut set = |accessor: &Value, content| {
        as_size(&accessor["bufferView"])
            .and_then(|view| contents.get_mut(view))
            .into_iter()
            .for_each(|old| *old = content);
    };
    for accessor in document.list("accessors") {
        let size = COMPONENT_TYPES.iter().find(|entry| Some(entry.0) == as_size(&accessor["componentType"]));
        let components = ITEM_TYPES.iter().find(|entry| entry.0 == accessor.text("type"));
        set(
            accessor,
            size.zip(components).map_or(Content::Unknown, |(size, count)| Content::Items(size.1.size() * count.1)),
        );
    }
    for primitive in document.list("meshes").iter().flat_map(|mesh| mesh.list("primitives")) {
        if let Some(indices) = as_size(&primitive["indices"]).filter(|_| as_size(&primitive["mode"]).unwrap_or(4) == 4)
        {
            set(&document["accessors"][indices], Content::Triangles);
        }
    }
    contents
}

fn encode_indices(indices: &[u32], are_triangles: bool) -> Result<Vec<u8>> {
    let vertex_count = indices.iter().max().map_or(0, |&last| last as usize + 1);
    if are_triangles {
        let room = indexcodec::encode_index_buffer_bound(indices.len(), vertex_count);
        encoded(room, |bytes| indexcodec::encode_index_buffer(bytes, indices))
    } else {
        let room = indexcodec::encode_index_sequence_bound(indices.len(), vertex_count);
        encoded(room, |bytes| indexcodec::encode_index_sequence(bytes, indices))
    }
}

fn encode_items(data: &Data<'_>, stride: usize) -> Result<Vec<u8>> {
    let (mut plain, count) = (with_capacity(data.len())?, data.len() / stride);
    data.write(&mut plain)?;
    let room = vertexcodec::encode_vertex_buffer_bound(count, stride);
    encoded(room, |bytes| vertexcodec::encode_vertex_buffer_level(bytes, &plain, count, stride, 2, VERSION))
}

fn encoded(room: usize, encode: impl FnOnce(&mut [u8]) -> usize) -> Result<Vec<u8>> {
    let mut bytes = zeros(room)?;
    let len = encode(&mut bytes);
    bytes.truncate(len);
    bytes.shrink_to_fit();
    Ok(bytes)
}
