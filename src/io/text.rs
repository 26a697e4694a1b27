//! Text files: their encoding, lines, words and numbers.

use std::borrow::Cow;
use std::io::Read;

use crate::buffer::arrays::{check_room, reserve};
use crate::error::{ensure, error};
use crate::model::far::shifted_back;
use crate::{Error, Result};

/// The longest line, or run of continued lines.
pub(super) const MAX_LINE_BYTES: usize = 16 << 20;

/// UTF-8, or what a byte order mark says. A malformed byte becomes U+FFFD.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text.strip_prefix('\u{feff}').unwrap_or(text).into());
    }
    // The most that the decoder holds while its string grows.
    check_room(bytes.len(), 5)?;
    Ok(encoding_rs::UTF_8.decode(bytes).0)
}

/// [`decode_text`] for a file that is too large to hold: it yields UTF-8.
pub(super) fn decoding(input: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(input)
}

/// Text in UTF-16 becomes UTF-8. Anything else may be binary, and stays.
pub(super) fn narrowed(bytes: Vec<u8>) -> Result<Vec<u8>> {
    let is_wide = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    Ok(if is_wide { decode_text(&bytes)?.into_owned().into() } else { bytes })
}

/// UTF-8, or else Windows-1252, which gives every byte a character of its own.
pub(super) fn decode_name(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}

/// Calls `visit` with each line and its number, whatever the encoding and the line ends. An error gains the number.
pub(super) fn for_each_line(input: impl Read, mut visit: impl FnMut(&[u8], usize) -> Result<()>) -> Result<()> {
    const CHUNK: u64 = 1 << 16;
    // Bytes that are not UTF-8 stay as they are, so that names in an older encoding stay distinct.
    let mut input = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut buffer = Vec::new();
    let mut number = 1;
    let mut after_return = false;
    let mut line = |text: &[u8], number| visit(text, number).map_err(|error| at_line(error, number));
    loop {
        let searched = buffer.len();
        ensure!(searched <= MAX_LINE_BYTES, Limit, "line {number} is longer than the limit of {MAX_LINE_BYTES} bytes");
        reserve(&mut buffer, CHUNK as usize + 32)?;
        if input.by_ref().take(CHUNK).read_to_end(&mut buffer)? == 0 {
            return line(&buffer, number);
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &buffer[searched..]).map(|end| searched + end) {
            let completes_crlf = after_return && end == start && buffer[end] == b'\n';
            if !completes_crlf {
                line(&buffer[start..end], number)?;
                number += 1;
            }
            (start, after_return) = (end + 1, buffer[end] == b'\r');
        }
        buffer.drain(..start);
    }
}

pub(super) fn at_line(error: Error, number: usize) -> Error {
    error.within(format_args!("line {number}"))
}

/// What is left of a line. Spaces, tabs and other control characters part its words.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    /// The first byte of the next word.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let [..=b' ', rest @ ..] = self.0 {
            self.0 = rest;
        }
        self.0.first().copied()
    }

    /// Whether only a comment is left, or nothing.
    #[inline]
    pub fn at_end(&mut self) -> bool {
        matches!(self.peek(), None | Some(b'#'))
    }

    /// The next word, which is empty at the end of the line.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        let (word, rest) = self.0.split_at(self.0.iter().position(|&byte| byte <= b' ').unwrap_or(self.0.len()));
        self.0 = rest;
        word
    }

    /// All the rest, as a name, which can hold spaces.
    pub fn name(self) -> String {
        decode_name(self.0).trim_matches(|character| character <= ' ').to_owned()
    }

    /// Three numbers with all their digits, if they are plainly written.
    pub fn exact_vector(mut self) -> Option<glam::DVec3> {
        let mut number = || fast_float2::parse_partial::<f64, _>(self.word()).ok().map(|parsed| parsed.0);
        Some(glam::DVec3::new(number()?, number()?, number()?))
    }

    /// The rest as a name, up to a comment that stands apart from it. Programs give names such as `Material #25` and
    /// `paint #ff0000`.
    pub fn name_before_comment(self) -> String {
        let is_comment = |&at: &usize| {
            let [..=b' ', b'#', after @ ..] = &self.0[at..] else { return false };
            let is_color = after.first_chunk::<6>().is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
            !is_color && after.first().is_some_and(|next| !next.is_ascii_digit())
        };
        Self(&self.0[..(0..self.0.len()).find(is_comment).unwrap_or(self.0.len())]).name()
    }

    /// A name that the statement cannot do without, so that a `#` at its start opens no comment.
    pub fn required_name(mut self) -> String {
        self.peek();
        self.name_before_comment()
    }

    #[inline]
    pub fn number(&mut self) -> Result<f32> {
        self.peek();
        match fast_float2::parse_partial::<f32, _>(self.0) {
            Ok((value, len)) if self.0.get(len).is_none_or(|&byte| byte <= b' ') => {
                self.0 = &self.0[len..];
                Ok(value)
            }
            _ => self.odd_number(),
        }
    }

    #[cold]
    fn odd_number(&mut self) -> Result<f32> {
        let start = self.0;
        let word = self.word().to_ascii_lowercase();
        let sign = if word.starts_with(b"-") { -1.0 } else { 1.0 };
        // As Microsoft's printf spells them.
        let has = |part: &[u8]| memchr::memmem::find(&word, part).is_some();
        if has(b"nan(") || has(b".#ind") || has(b".#qnan") {
            return Ok(f32::NAN);
        } else if has(b".#inf") {
            return Ok(sign * f32::INFINITY);
        }
        if let Ok((value, len)) = fast_float2::parse_partial::<f32, _>(start)
            && start[len] == b'#'
        {
            self.0 = &start[len..];
            return Ok(value);
        }
        ensure!(!word.is_empty(), Parse, "the line ends where a number should be");
        let word = quoted(&start[..word.len()]);
        ensure!(!has(b","), Parse, "{word} has a decimal comma; numbers need a decimal point, and spaces between them");
        Err(error!(Parse, "{word} is not a number"))
    }

    #[inline]
    pub fn vector(&mut self) -> Result<[f32; 3]> {
        Ok([self.number()?, self.number()?, self.number()?])
    }
}

/// A word of a file, short and escaped enough for a message.
pub(super) fn quoted(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)]))
}

/// A name that stays one piece of one line, whoever reads it: it cannot end the line, continue it or open a comment.
pub(super) fn one_line(name: &str) -> String {
    let breaks = |character: char| character.is_control() || ['\u{2028}', '\u{2029}', '#'].contains(&character);
    let name = name.trim().replace(breaks, "_");
    name.strip_suffix('\\').map_or_else(|| name.clone(), |start| format!("{start}_"))
}

/// Appends the shortest text that reads back as `value`.
pub(super) fn push_float(line: &mut Vec<u8>, value: f32) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(value);
    line.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}

/// Appends `shift + value`, with the digits that it takes.
pub(super) fn push_shifted(line: &mut Vec<u8>, shift: f64, value: f32) {
    if shift == 0.0 {
        return push_float(line, value);
    }
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(shifted_back(shift, value));
    line.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}

/// Appends each coordinate of `shift + position` after a space.
pub(super) fn push_position(line: &mut Vec<u8>, shift: glam::DVec3, position: [f32; 3]) {
    for (shift, value) in shift.to_array().into_iter().zip(position) {
        line.push(b' ');
        push_shifted(line, shift, value);
    }
}

pub(super) fn push_integer(line: &mut Vec<u8>, value: impl itoa::Integer) {
    line.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Appends each value after a space.
pub(super) fn push_floats(line: &mut Vec<u8>, values: &[f32]) {
    for &value in values {
        line.push(b' ');
        push_float(line, value);
    }
}

pub(super) fn json_error(cause: serde_json::Error) -> Error {
    match cause.classify() {
        serde_json::error::Category::Io => error!(Io, "{cause}"),
        serde_json::error::Category::Eof => error!(Parse, "the JSON is cut short: {cause}"),
        _ => error!(Parse, "the JSON is malformed: {cause}"),
    }
}

/// About how many values a JSON text has: every one but the first follows a comma or a bracket.
pub(super) fn json_value_count(text: &[u8]) -> usize {
    memchr::memchr3_iter(b',', b'[', b'{', text).count()
}

/// A tree takes many times the memory of its text, so only a large text can have many values.
pub(super) fn check_json_size(values: usize, bytes: usize) -> Result<()> {
    let limit = (bytes / 6).max(2_000_000);
    ensure!(values <= limit, Limit, "the JSON has about {values} values; the limit for its size is {limit}");
    Ok(())
}
