//! The two forms of the file, and the buffers that a document names.

use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Write};
use std::ops::{Deref, Range};
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::json::Member;
use super::schema::Root;
use crate::Result;
use crate::buffer::arrays::{check_room, collected, exhausted, with_capacity};
use crate::error::{ensure, error};
use crate::io::disk::read_all;
use crate::io::text::{check_json_size, decode_text, json_error, json_value_count};

const MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A part of a file's bytes.
#[derive(Clone, Debug, Default)]
pub(super) struct Bytes {
    whole: Option<Arc<Vec<u8>>>,
    range: Range<usize>,
}

impl Bytes {
    /// The part of these that starts at `start`, if they have it.
    pub fn part(&self, start: usize, len: usize) -> Option<Self> {
        self.get(start..)?.get(..len)?;
        let start = self.range.start + start;
        Some(Self { whole: self.whole.clone(), range: start..start + len })
    }

    /// A copy that does not keep the rest of the file.
    pub fn detached(&self) -> Result<Self> {
        collected(self.iter().copied()).map(Self::from)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.whole.as_ref().map_or(&[], |whole| &whole[self.range.clone()])
    }
}

impl From<Arc<Vec<u8>>> for Bytes {
    fn from(bytes: Arc<Vec<u8>>) -> Self {
        Self { range: 0..bytes.len(), whole: Some(bytes) }
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Arc::new(bytes).into()
    }
}

fn parse(bytes: &[u8]) -> Result<Root> {
    let text = decode_text(bytes)?;
    check_json_size(json_value_count(text.as_bytes()), text.len())?;
    // serde copies strings without asking, and data URIs can be nearly all of the text.
    check_room(text.len(), 1)?;
    let root: Root = serde_json::from_str(text.trim_end_matches('\0')).map_err(json_error)?;
    root.walk(&mut |_| ()).map(|()| root)
}

/// The document, and the binary chunk if there is one. The first bytes say which form it is, whatever its name.
pub(super) fn unpack(bytes: Vec<u8>) -> Result<(Root, Option<Bytes>)> {
    if !bytes.starts_with(MAGIC) {
        return Ok((parse(&bytes)?, None));
    }
    let len = bytes.len();
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word) as usize);
        word.ok_or_else(|| error!(Parse, "the file is cut short: it ends inside a header, after {len} bytes"))
    };
    let version = word(4)?;
    let promised = word(8)?;
    ensure!(version == 2, Unsupported, "this is version {version} of binary glTF; only 2 is supported");
    ensure!(promised <= len, Parse, "the file is cut short: its header promises {promised} bytes, but it has {len}");
    let chunk = |at: usize| {
        let size = word(at)?;
        let room = word(at + 4).map(|_| len - at - 8)?;
        ensure!(size <= room, Parse, "a chunk promises {size} bytes, but the file has {room} left");
        Ok((&bytes[at + 4..at + 8], at + 8..at + 8 + size))
    };
    let (kind, text) = chunk(12)?;
    ensure!(kind == JSON_CHUNK, Parse, "the first chunk is not JSON");
    let root = parse(&bytes[text.clone()])?;
    let binary = (text.end + 8 <= promised).then(|| chunk(text.end)).transpose()?;
    let range = binary.filter(|chunk| chunk.0 == BINARY_CHUNK).map(|chunk| chunk.1);
    let binary = range.map(|range| Bytes { whole: Some(bytes.into()), range });
    // The text has been parsed, so it is let go if it is much of the file.
    let binary = binary.map(|binary| if text.len() > binary.len() / 2 { binary.detached() } else { Ok(binary) });
    Ok((root, binary.transpose()?))
}

/// The document alone. A binary chunk is not read.
pub(super) fn document(mut input: impl Read, len: u64) -> Result<Root> {
    const HEADERS: u64 = 20;
    let start = read_all(&mut input, len.min(HEADERS))?;
    match start.get(12..16).and_then(<[u8]>::first_chunk).filter(|_| start.starts_with(MAGIC)) {
        Some(&text_len) => parse(&read_all(input, len.min(u32::from_le_bytes(text_len).into()))?),
        None => parse(&read_all(start.chain(input), len)?),
    }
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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Binary,
    Text,
    IndentedText,
}

/// A `Vec` would abort when memory ran out.
struct Growing(Vec<u8>);

impl Write for Growing {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A document that our reader would refuse is an error.
fn text_of(root: Root, form: Form) -> Result<Vec<u8>> {
    let mut text = Growing(Vec::new());
    let written = match form {
        Form::IndentedText => serde_json::to_writer_pretty(&mut text, &root),
        _ => serde_json::to_writer(&mut text, &root),
    };
    written.map_err(|_| exhausted())?;
    check_json_size(json_value_count(&text.0), text.0.len()).map(|()| text.0)
}

/// Writes a document whose first buffer is `len` bytes, a multiple of four, that `fill` gives.
pub(super) fn write(
    mut root: Root,
    form: Form,
    len: usize,
    output: &mut dyn Write,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if form == Form::Binary {
        let text = text_of(root, form)?;
        let text_len = text.len().next_multiple_of(4);
        let total = 20 + text_len as u64 + if len > 0 { 8 + len as u64 } else { 0 };
        ensure!(total <= u32::MAX.into(), Limit, "the model takes {total} bytes, and a .glb holds 4 GiB; use .gltf");
        let [version, total, text_word, len_word] =
            [2, total as u32, text_len as u32, len as u32].map(u32::to_le_bytes);
        for bytes in [MAGIC, &version, &total, &text_word, JSON_CHUNK, &text, &b"   "[..text_len - text.len()]] {
            output.write_all(bytes)?;
        }
        if len > 0 {
            output.write_all(&[&len_word, BINARY_CHUNK].concat())?;
        }
        return fill(output);
    }
    // The data is streamed into the text, in place of a mark that no name in the document can be made to match.
    let mark = format!("{:x}", RandomState::new().hash_one(len) | 1 << 63);
    if let Some(buffer) = root.buffers.first_mut() {
        buffer.uri = Some(format!("data:application/octet-stream;base64,{mark}").into());
    }
    let text = text_of(root, form)?;
    let place = memchr::memmem::rfind(&text, mark.as_bytes());
    output.write_all(&text[..place.unwrap_or(text.len())])?;
    if let Some(place) = place {
        let mut encoder = base64::write::EncoderWriter::new(&mut *output, &BASE64);
        fill(&mut encoder)?;
        encoder.finish()?.write_all(&text[place + mark.len()..])?;
    }
    Ok(output.write_all(b"\n")?)
}
