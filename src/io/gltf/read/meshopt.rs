//! Reading `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::room::Room;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::error::{ensure, error};
use crate::io::gltf::numbers::given;
use crate::io::gltf::schema::Meshopt;
use crate::optimize::zeros;

pub(super) fn decode(described: &Meshopt, input: &[u8], room: &mut Room) -> Result<Vec<u8>> {
    let count = given(described.count, "count")?.0;
    let stride = given(described.byte_stride, "byteStride")?.0;
    let mode = described.mode.as_deref().unwrap_or_default();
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
    match (described.filter.as_deref().unwrap_or_default(), stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(bytemuck::cast_slice_mut(bytes)),
        ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(bytemuck::cast_slice_mut(bytes)),
        ("QUATERNION", 8) => vertexfilter::decode_filter_quat(bytemuck::cast_slice_mut(bytes)),
        ("EXPONENTIAL", 4..) => vertexfilter::decode_filter_exp(bytemuck::cast_slice_mut(bytes)),
        ("COLOR", 4) => vertexfilter::decode_filter_color8(bytes),
        ("COLOR", 8) => vertexfilter::decode_filter_color16(bytemuck::cast_slice_mut(bytes)),
        (filter, _) => return Err(error!(Parse, "{filter:?} is no filter for a stride of {stride}")),
    }
    collected(bytes.iter().copied())
}
