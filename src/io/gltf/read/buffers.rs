//! The data of each buffer view. A document that requires compression is made a plain one here.

use serde::Deserialize;

use super::room::Room;
use super::{files, meshopt};
use crate::Result;
use crate::error::{ensure, error};
use crate::io::gltf::container::{Bytes, embedded};
use crate::io::gltf::extensions::MESHOPTS;
use crate::io::gltf::json::{Id, Size};
use crate::io::gltf::numbers::given;
use crate::io::gltf::schema::{Meshopt, Root};
use crate::io::references::References;

/// Also returns how many bytes there are in all: of the file, of the other files, and decompressed.
pub(super) fn read_views(
    root: &mut Root,
    binary: Option<Bytes>,
    len: u64,
    references: &mut References<'_>,
) -> Result<(Vec<Bytes>, u64)> {
    let compressions: Vec<_> = MESHOPTS.into_iter().filter(|name| root.requires(name)).collect();
    let buffers = read_buffers(root, binary, &compressions, references)?;
    root.buffers.iter_mut().for_each(|buffer| buffer.uri = None);
    let input_bytes = len + references.data_bytes();
    let mut room = Room::new(input_bytes);
    #[cfg_attr(not(feature = "draco"), allow(unused_mut))]
    let mut views = root.buffer_views.each("bufferViews", |_, view| {
        let Some((name, described)) = compressions.iter().find_map(|name| Some((name, view.rest.extension(name)?)))
        else {
            return part(&buffers, view.buffer, view.byte_offset, view.byte_length);
        };
        let decoded = Meshopt::deserialize(described).map_err(|cause| error!(Parse, "{cause}")).and_then(|described| {
            let input = part(&buffers, described.buffer, described.byte_offset, described.byte_length)?;
            meshopt::decode(&described, &input, &mut room)
        });
        decoded.map(Bytes::from).map_err(|error| error.within(name))
    })?;
    for name in compressions {
        let owners = root.buffer_views.iter_mut().map(|view| &mut view.rest);
        owners
            .chain(root.buffers.iter_mut().map(|buffer| &mut buffer.rest))
            .for_each(|rest| drop(rest.remove_extension(name)));
        root.undeclare(name);
    }
    #[cfg(feature = "draco")]
    super::draco::decompress(root, &mut views, &mut room)?;
    Ok((views, input_bytes + room.spent()))
}

fn read_buffers(
    root: &Root,
    mut binary: Option<Bytes>,
    compressions: &[&str],
    references: &mut References<'_>,
) -> Result<Vec<Bytes>> {
    root.buffers.each("buffers", |_, described| {
        // A placeholder only gives places to the buffer views that are compressed.
        let is_marked = |name| described.rest.extension(name).is_some_and(|extension| extension["fallback"] == true);
        let has_no_data = described.uri.is_none() && binary.is_none();
        if compressions.iter().any(|name| has_no_data || is_marked(name)) {
            return Ok(Bytes::default());
        }
        let buffer = match described.uri.as_deref().map(|uri| embedded(uri).ok_or(uri)) {
            None => binary.take().ok_or_else(|| error!(Parse, "it has no \"uri\", and there is no binary chunk"))?,
            Some(Ok(bytes)) => bytes?.into(),
            Some(Err(uri)) => files::opening(uri, |name| references.data(name))?.bytes.into(),
        };
        let promised = given(described.byte_length, "byteLength")?.0;
        ensure!(
            promised <= buffer.len(),
            Parse,
            "it is cut short: it promises {promised} bytes, but has {}",
            buffer.len()
        );
        Ok(buffer)
    })
}

fn part(buffers: &[Bytes], buffer: Option<Id>, start: Option<Size>, len: Option<Size>) -> Result<Bytes> {
    let number = given(buffer, "buffer")?.at();
    let buffer = buffers.get(number).ok_or_else(|| error!(Parse, "there is no buffer {number}"))?;
    let start = start.unwrap_or_default().0;
    let len = given(len, "byteLength")?.0;
    buffer
        .part(start, len)
        .ok_or_else(|| error!(Parse, "it takes {len} bytes from {start}, but buffer {number} has {}", buffer.len()))
}
