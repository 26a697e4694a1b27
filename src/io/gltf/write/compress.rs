//! Writing `EXT_meshopt_compression`.

use optimesh::{indexcodec, vertexcodec};

use super::items::{Filter, Kind};
use crate::Result;
use crate::buffer::arrays::collected;
use crate::io::gltf::json::Size;
use crate::io::gltf::references::Role;
use crate::io::gltf::schema::Meshopt;
use crate::optimize::zeros;

/// The version of the vertex format that the extension allows.
const VERSION: i32 = 0;

/// Below this, keyframes and matrices gain less than their description takes.
const LEAST_BYTES: usize = 256;

/// The description, but for its place, and the data. `None` for what is better left, or has no codec.
pub(super) fn compressed(plain: &[u8], Kind { role, stride, filter }: Kind) -> Result<Option<(Meshopt, Vec<u8>)>> {
    let (mode, stride, bytes) = match (role, stride) {
        (Role::Other | Role::Places, _) if filter.is_none() && plain.len() < LEAST_BYTES => return Ok(None),
        (Role::Vertices | Role::Other, _) => {
            // Smaller items are padded to whole words as one array.
            let stride = if stride % 4 == 0 { stride } else { 4 };
            let count = plain.len() / stride;
            let room = vertexcodec::encode_vertex_buffer_bound(count, stride);
            let encode =
                |bytes: &mut [u8]| vertexcodec::encode_vertex_buffer_level(bytes, plain, count, stride, 2, VERSION);
            ("ATTRIBUTES", stride, encoded(room, encode)?)
        }
        (Role::Triangles, 2 | 4) => ("TRIANGLES", stride, encode_indices(plain, stride, true)?),
        (_, 2 | 4) => ("INDICES", stride, encode_indices(plain, stride, false)?),
        _ => return Ok(None),
    };
    let filter = filter.map(|filter| match filter {
        Filter::Octahedral => "OCTAHEDRAL".into(),
        Filter::Quaternion => "QUATERNION".into(),
        Filter::Exponential => "EXPONENTIAL".into(),
    });
    let count = Some(Size(plain.len() / stride));
    Ok(Some((
        Meshopt { byte_stride: Some(Size(stride)), count, mode: Some(mode.into()), filter, ..Meshopt::default() },
        bytes,
    )))
}

fn encode_indices(plain: &[u8], stride: usize, are_triangles: bool) -> Result<Vec<u8>> {
    let indices = match stride {
        2 => collected(plain.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into()))?,
        _ => collected(plain.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)))?,
    };
    let vertex_count = indices.iter().max().map_or(0, |&last| last as usize + 1);
    if are_triangles {
        let room = indexcodec::encode_index_buffer_bound(indices.len(), vertex_count);
        encoded(room, |bytes| indexcodec::encode_index_buffer(bytes, &indices))
    } else {
        let room = indexcodec::encode_index_sequence_bound(indices.len(), vertex_count);
        encoded(room, |bytes| indexcodec::encode_index_sequence(bytes, &indices))
    }
}

fn encoded(room: usize, encode: impl FnOnce(&mut [u8]) -> usize) -> Result<Vec<u8>> {
    let mut bytes = zeros(room)?;
    let len = encode(&mut bytes);
    collected(bytes.drain(..len))
}
