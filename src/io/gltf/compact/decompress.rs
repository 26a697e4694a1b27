//! Turning a document that requires compression into a plain one, before the rest of the reader sees it.

use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::{MESHOPT, remove_extension};
use crate::Result;
use crate::error::{ensure, error};
use crate::io::gltf::accessor::view_bytes;
use crate::io::gltf::container::Buffer;
use crate::io::gltf::fields::Fields;
use crate::optimize::zeros;

const MESHOPTS: [&str; 2] = [MESHOPT, "KHR_meshopt_compression"];
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

/// Whether it names a compression that this build can read.
pub(in crate::io::gltf) fn is_readable(extension: &Value) -> bool {
    MESHOPTS.iter().any(|name| extension == name) || cfg!(feature = "draco") && extension == DRACO
}

fn requires(document: &Value, extension: &str) -> bool {
    document.list("extensionsRequired").iter().any(|name| name == extension)
}

/// Whether a buffer only gives places to the buffer views that are compressed, and need not be read.
pub(in crate::io::gltf) fn is_placeholder(document: &Value, number: usize) -> bool {
    let buffer = &document["buffers"][number];
    let is_marked = |name| buffer["extensions"][name]["fallback"] == true;
    MESHOPTS
        .iter()
        .any(|name| requires(document, name) && (is_marked(name) || number > 0 && buffer.get("uri").is_none()))
}

/// How many more bytes may come out.
pub(super) struct Room {
    pub left: u64,
    total: u64,
}

impl Room {
    pub fn spend(&mut self, items: usize, item_bytes: usize) -> Result<usize> {
        let bytes = (items as u64).saturating_mul(item_bytes as u64);
        self.left = self.left.checked_sub(bytes).ok_or_else(|| self.exceeded())?;
        Ok(bytes as usize)
    }

    pub fn exceeded(&self) -> crate::Error {
        error!(Limit, "the data decompresses to more than {} MiB, the limit for a file of this size", self.total >> 20)
    }
}

/// Adds a buffer for each piece of compressed data, and points the document at it. Returns how many bytes they have,
/// which is at most 256 MiB and 64 for each of `input_bytes`.
pub(in crate::io::gltf) fn decompress(
    document: &mut Value,
    buffers: &mut Vec<Buffer>,
    input_bytes: u64,
) -> Result<u64> {
    let total = input_bytes.saturating_mul(64).saturating_add(256 << 20).min(isize::MAX as u64);
    let mut room = Room { left: total, total };
    for extension in MESHOPTS {
        if !requires(document, extension) {
            continue;
        }
        let held = buffers.len();
        for (number, view) in document.list_mut("bufferViews").iter_mut().enumerate() {
            let Some(described) = remove_extension(view, extension) else { continue };
            let bytes = decode(&described, &buffers[..held], &mut room);
            let bytes = bytes.map_err(|error| error.within(format_args!("bufferViews[{number}]: {extension}")))?;
            (view["buffer"], view["byteOffset"]) = (buffers.len().into(), 0.into());
            buffers.push(bytes.into());
        }
        document.list_mut("buffers").iter_mut().for_each(|buffer| drop(remove_extension(buffer, extension)));
        undeclare(document, extension);
    }
    #[cfg(feature = "draco")]
    if requires(document, DRACO) {
        super::draco::decompress(document, buffers, &mut room)?;
        undeclare(document, DRACO);
    }
    Ok(total - room.left)
}

fn undeclare(document: &mut Value, extension: &str) {
    for key in ["extensionsUsed", "extensionsRequired"] {
        if let Some(names) = document.get_mut(key).and_then(Value::as_array_mut) {
            names.retain(|name| name != extension);
        }
    }
}

fn decode(described: &Value, buffers: &[Buffer], room: &mut Room) -> Result<Vec<u8>> {
    let (input, count, stride) =
        (view_bytes(described, buffers)?, described.size("count")?, described.size("byteStride")?);
    let mode = described.text("mode");
    let fits = match mode {
        "ATTRIBUTES" => (4..=256).contains(&stride) && stride % 4 == 0,
        "TRIANGLES" | "INDICES" => matches!(stride, 2 | 4),
        _ => return Err(error!(Parse, "{mode:?} is no mode")),
    };
    ensure!(fits, Parse, "the mode {mode} cannot have a stride of {stride}");
    ensure!(mode != "TRIANGLES" || count % 3 == 0, Parse, "{count} indices are not whole triangles");
    let len = room.spend(count, stride)?;
    // Words, so that every filter finds its items aligned.
    let mut words = zeros::<u32>(len.div_ceil(4))?;
    let bytes = &mut bytemuck::cast_slice_mut::<_, u8>(&mut words)[..len];
    let is_sound = match (mode, stride) {
        ("ATTRIBUTES", _) => vertexcodec::decode_vertex_buffer(bytes, count, stride, input).is_ok(),
        ("TRIANGLES", 2) => indexcodec::decode_index_buffer::<u16>(bytemuck::cast_slice_mut(bytes), input).is_ok(),
        ("TRIANGLES", _) => indexcodec::decode_index_buffer::<u32>(bytemuck::cast_slice_mut(bytes), input).is_ok(),
        (_, 2) => indexcodec::decode_index_sequence::<u16>(bytemuck::cast_slice_mut(bytes), input).is_ok(),
        _ => indexcodec::decode_index_sequence::<u32>(bytemuck::cast_slice_mut(bytes), input).is_ok(),
    };
    ensure!(is_sound, Parse, "the compressed data is damaged");
    match (described.text("filter"), stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(bytemuck::cast_slice_mut(bytes)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(bytemuck::cast_slice_mut(bytes)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(bytemuck::cast_slice_mut(bytes)),
        ("EXPONENTIAL", 4..) => vertexfilter::decode_filter_exp(bytemuck::cast_slice_mut(bytes)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(bytes),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(bytemuck::cast_slice_mut(bytes)),
        (filter, _) => return Err(error!(Parse, "{filter:?} is no filter for a stride of {stride}")),
    }
    crate::buffer::arrays::collected(bytes.iter().copied())
}
