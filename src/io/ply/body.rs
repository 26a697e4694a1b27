//! The numbers after the header, in any encoding.

use std::ops::Range;

use super::header::{Element, Encoding, Header, Type, next_line};
use crate::Result;
use crate::buffer::Format;
use crate::buffer::arrays::push;
use crate::error::{ensure, error};
use crate::io::text::{Words, at_line};

pub(super) struct Body<'a> {
    encoding: Encoding,
    rest: &'a [u8],
    /// For text, what is left of the current line, and its number.
    words: Words<'a>,
    line: usize,
    /// How many lines had more numbers than the header gives them.
    pub long_lines: usize,
    /// Whether an item may start where the last one ended. Otherwise each starts a line, and the rest of one is ignored.
    ignores_lines: bool,
}

/// The numbers of one item of an element.
#[derive(Default)]
pub(super) struct Row {
    values: Vec<f64>,
    /// Where each property's are.
    places: Vec<Range<usize>>,
}

impl Row {
    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        &self.values[self.places[property].clone()]
    }

    #[inline]
    pub fn scalar(&self, property: usize) -> f64 {
        self.values[self.places[property].start]
    }
}

impl<'a> Body<'a> {
    pub fn new(header: &Header, bytes: &'a [u8], ignores_lines: bool) -> Self {
        Self {
            encoding: header.encoding,
            rest: bytes,
            words: Words(&[]),
            line: header.lines,
            long_lines: 0,
            ignores_lines,
        }
    }

    /// Refuses an element that the rest of the file cannot hold, before any memory is taken for it.
    pub fn check_length(&self, element: &Element) -> Result<()> {
        let sizes = element.properties.iter().map(|property| match self.encoding {
            Encoding::Text => 2,
            _ => property.length.unwrap_or(property.kind).size(),
        });
        let name = &element.name;
        let count = element.count;
        let left = self.rest.len() + self.words.0.len() + usize::from(!self.words.0.is_empty());
        let fits = sizes.sum::<usize>().saturating_mul(count) <= left + usize::from(self.encoding == Encoding::Text);
        ensure!(fits, Parse, "the file is cut short: it promises {count} of {name:?}, but has {left} bytes for them");
        Ok(())
    }

    /// The bytes after the last element, unless they are blank.
    pub fn excess(&self) -> usize {
        [self.words.0, self.rest].into_iter().filter(|rest| !Words(rest).at_end()).map(<[u8]>::len).sum()
    }

    /// Calls `visit` with each item of the next element, and its number.
    pub fn for_each(&mut self, element: &Element, mut visit: impl FnMut(usize, &Row) -> Result<()>) -> Result<()> {
        self.check_length(element)?;
        let mut row = Row::default();
        for item in 0..if element.properties.is_empty() { 0 } else { element.count } {
            self.read(element, &mut row).and_then(|()| visit(item, &row)).map_err(|error| {
                let error = error.within(format_args!("{} {item}", element.name.escape_debug()));
                if self.encoding == Encoding::Text { at_line(error, self.line) } else { error }
            })?;
        }
        Ok(())
    }

    /// In text, goes on to a line that has a word left.
    #[inline]
    fn find_word(&mut self) -> Result<()> {
        while self.encoding == Encoding::Text && self.words.at_end() {
            ensure!(!self.rest.is_empty(), Parse, "the file is cut short");
            (self.words, self.line) = (Words(next_line(&mut self.rest)), self.line + 1);
            if { self.words }.word().eq_ignore_ascii_case(b"comment") {
                self.words = Words(&[]);
            }
        }
        Ok(())
    }

    fn read(&mut self, element: &Element, row: &mut Row) -> Result<()> {
        self.find_word()?;
        let first_line = self.line;
        row.values.clear();
        row.places.clear();
        for property in &element.properties {
            let start = row.values.len();
            let len = property.length.map_or(Ok(1.0), |kind| self.number(kind))?;
            ensure!(len >= 0.0 && len as usize as f64 == len, Parse, "a list has a length of {len}");
            for _ in 0..len as usize {
                push(&mut row.values, self.number(property.kind)?)?;
            }
            row.places.push(start..row.values.len());
        }
        if !self.ignores_lines && !std::mem::replace(&mut self.words, Words(&[])).at_end() {
            self.long_lines += 1;
            ensure!(self.line == first_line, Parse, "line {first_line} ends where a number should be");
        }
        Ok(())
    }

    #[inline]
    fn number(&mut self, kind: Type) -> Result<f64> {
        if self.encoding == Encoding::Text {
            self.find_word()?;
            let mut after = self.words;
            return match fast_float2::parse(after.word()) {
                Ok(value) => {
                    self.words = after;
                    Ok(value)
                }
                Err(_) => self.words.number().map(f64::from),
            };
        }
        Ok(match kind {
            Type::Narrow(Format::F32) => f32::from_le_bytes(self.bytes()?).into(),
            Type::Narrow(Format::I32) => i32::from_le_bytes(self.bytes()?).into(),
            Type::Narrow(Format::U32) => u32::from_le_bytes(self.bytes()?).into(),
            Type::Narrow(Format::I16) => i16::from_le_bytes(self.bytes()?).into(),
            Type::Narrow(Format::U16) => u16::from_le_bytes(self.bytes()?).into(),
            Type::Narrow(Format::I8) => i8::from_le_bytes(self.bytes()?).into(),
            Type::Narrow(_) => u8::from_le_bytes(self.bytes()?).into(),
            Type::F64 => f64::from_le_bytes(self.bytes()?),
            Type::I64 => i64::from_le_bytes(self.bytes()?) as f64,
            Type::U64 => u64::from_le_bytes(self.bytes()?) as f64,
        })
    }

    /// The next number's bytes, least significant first.
    #[inline]
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (&(mut bytes), rest) =
            self.rest.split_first_chunk().ok_or_else(|| error!(Parse, "the file is cut short"))?;
        self.rest = rest;
        if self.encoding == Encoding::BigEndian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}
