//! The two forms of the file, and the buffers that a document names.

use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

use super::document::Sealed;
use super::fields::Fields;
use crate::Result;
use crate::buffer::arrays::with_capacity;
use crate::error::{ensure, error};
use crate::io::disk::resolve_reference;
use crate::io::text::{decode_text, json_tree};

const MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A part of a file's bytes.
#[derive(Clone, Debug, Default)]
pub(super) struct Buffer {
    whole: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Buffer {
    pub fn bytes(&self) -> &[u8] {
        &self.whole[self.range.clone()]
    }
}

impl From<Vec<u8>> for Buffer {
    fn from(bytes: Vec<u8>) -> Self {
        Self { range: 0..bytes.len(), whole: bytes.into() }
    }
}

/// The document, and the binary chunk if there is one. The first bytes say which form it is, whatever its name.
pub(super) fn unpack(bytes: Vec<u8>) -> Result<(Value, Option<Buffer>)> {
    if !bytes.starts_with(MAGIC) {
        return Ok((json_tree(&decode_text(&bytes)?)?, None));
    }
    let len = bytes.len();
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word) as usize);
        word.ok_or_else(|| error!(Parse, "the file is cut short: it ends inside a header, after {len} bytes"))
    };
    let (version, promised) = (word(4)?, word(8)?);
    ensure!(version == 2, Unsupported, "this is version {version} of binary glTF; only 2 is supported");
    ensure!(promised <= len, Parse, "the file is cut short: its header promises {promised} bytes, but it has {len}");
    let chunk = |at: usize| {
        let (size, room) = (word(at)?, word(at + 4).map(|_| len - at - 8)?);
        ensure!(size <= room, Parse, "a chunk promises {size} bytes, but the file has {room} left");
        Ok((&bytes[at + 4..at + 8], at + 8..at + 8 + size))
    };
    let (kind, text) = chunk(12)?;
    ensure!(kind == JSON_CHUNK, Parse, "the first chunk is not JSON");
    let document = json_tree(decode_text(&bytes[text.clone()])?.trim_end_matches('\0'))?;
    let binary = (text.end + 8 <= promised).then(|| chunk(text.end)).transpose()?;
    let range = binary.filter(|chunk| chunk.0 == BINARY_CHUNK).map(|chunk| chunk.1);
    Ok((document, range.map(|range| Buffer { whole: bytes.into(), range })))
}

/// The bytes in a `data:` URI; `None` for any other kind.
pub(super) fn embedded(uri: &str) -> Option<Result<Vec<u8>>> {
    uri.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("data:"))?;
    let (kind, data) = uri.split_once(',').unwrap_or_default();
    Some(with_capacity(if kind.ends_with(";base64") { data.len() / 4 * 3 + 3 } else { data.len() }).and_then(
        |mut bytes| {
            match kind.ends_with(";base64") {
                true => BASE64
                    .decode_vec(data, &mut bytes)
                    .map_err(|cause| error!(Parse, "its data URI is not base64: {cause}"))?,
                false => bytes.extend(percent_encoding::percent_decode_str(data)),
            }
            Ok(bytes)
        },
    ))
}

/// The file that a URI names. Programs do not all escape theirs, so one with a `%` is also tried as it is.
pub(super) fn locate(uri: &str, folder: Option<&Path>) -> Result<std::path::PathBuf> {
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    resolve_reference(folder, &decoded).or_else(|error| resolve_reference(folder, uri).map_err(|_| error))
}

/// Writes a document whose one buffer is `len` bytes, a multiple of four, that `fill` gives.
pub(super) fn write(
    mut document: Value,
    sealed: &Sealed,
    binary: bool,
    len: usize,
    output: &mut dyn Write,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if binary {
        let members = sealed.checked_len(&document, false)?;
        let text_len = (members + 1).next_multiple_of(4);
        let end = &b"}   "[..text_len - members];
        let total = 20 + text_len as u64 + if len > 0 { 8 + len as u64 } else { 0 };
        ensure!(total <= u32::MAX.into(), Limit, "the model takes {total} bytes, and a .glb holds 4 GiB; use .gltf");
        let [version, total, text_len, len_word] = [2, total as u32, text_len as u32, len as u32].map(u32::to_le_bytes);
        output.write_all(&[MAGIC, &version, &total, &text_len, JSON_CHUNK].concat())?;
        sealed.write_members(&document, false, output)?;
        output.write_all(end)?;
        if len > 0 {
            output.write_all(&[&len_word, BINARY_CHUNK].concat())?;
        }
        return fill(output);
    }
    // The buffers go last, so that the data can be streamed into the text.
    const START: &str = "data:application/octet-stream;base64,";
    sealed.checked_len(&document, true)?;
    let buffers = document.remove("buffers");
    sealed.write_members(&document, true, output)?;
    let Some(mut buffers) = buffers else { return Ok(output.write_all(b"\n}\n")?) };
    buffers[0]["uri"] = START.into();
    let text = format!(",\n\"buffers\": {buffers:#}").replace('\n', "\n  ") + "\n}\n";
    let (before, after) = text.split_at(text.rfind(START).unwrap_or_default() + START.len());
    output.write_all(before.as_bytes())?;
    let mut encoder = base64::write::EncoderWriter::new(output, &BASE64);
    fill(&mut encoder)?;
    Ok(encoder.finish()?.write_all(after.as_bytes())?)
}
