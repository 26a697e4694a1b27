//! The header, which lists the elements and their properties.

use crate::Result;
use crate::buffer::arrays::{extend, push};
use crate::buffer::{Format, MAX_ITEMS};
use crate::error::{ensure, error};
use crate::io::text::{Words, at_line, quoted};

/// The most bytes of a header.
pub(super) const MAX_BYTES: usize = 1 << 20;
pub(super) const MAX_PROPERTIES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// The type of a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    /// One that an attribute can hold.
    Narrow(Format),
    F64,
    I64,
    U64,
}

impl Type {
    pub fn size(self) -> usize {
        if let Self::Narrow(format) = self { format.size() } else { 8 }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Narrow(Format::F32) | Self::F64)
    }
}

/// Each type's two names.
pub(super) const TYPES: [(&str, &str, Type); 10] = [
    ("char", "int8", Type::Narrow(Format::I8)),
    ("uchar", "uint8", Type::Narrow(Format::U8)),
    ("short", "int16", Type::Narrow(Format::I16)),
    ("ushort", "uint16", Type::Narrow(Format::U16)),
    ("int", "int32", Type::Narrow(Format::I32)),
    ("uint", "uint32", Type::Narrow(Format::U32)),
    ("float", "float32", Type::Narrow(Format::F32)),
    ("double", "float64", Type::F64),
    ("long", "int64", Type::I64),
    ("ulong", "uint64", Type::U64),
];

/// The attributes that several properties make up, with the names that programs give those. The first is written.
pub(super) const PROPERTIES: [(&str, &[&[&str]]); 4] = {
    use crate::geometry::{COLOR, NORMAL, POSITION, UV};
    [
        (POSITION, &[&["x", "y", "z"]]),
        (NORMAL, &[&["nx", "ny", "nz"], &["normal_x", "normal_y", "normal_z"]]),
        (UV, &[&["s", "t"], &["u", "v"], &["texture_u", "texture_v"], &["texture_s", "texture_t"]]),
        (
            COLOR,
            &[
                &["red", "green", "blue", "alpha"],
                &["red", "green", "blue"],
                &["r", "g", "b", "a"],
                &["r", "g", "b"],
                &["diffuse_red", "diffuse_green", "diffuse_blue"],
            ],
        ),
    ]
};

pub(super) struct Property {
    pub name: String,
    pub kind: Type,
    /// The type of its length, if it is a list.
    pub length: Option<Type>,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The place of the first property with one of these names.
    pub fn find(&self, names: &[&str], is_list: bool) -> Option<usize> {
        let is_named = |property: &Property| names.iter().any(|name| property.name.eq_ignore_ascii_case(name));
        self.properties.iter().position(|property| is_named(property) && property.length.is_some() == is_list)
    }

    /// The places of the properties that make up one of the attributes in [`PROPERTIES`].
    pub fn find_attribute(&self, name: &str) -> Option<Vec<usize>> {
        let spellings = PROPERTIES.iter().find(|entry| entry.0 == name)?.1;
        spellings.iter().find_map(|names| names.iter().map(|name| self.find(&[name], false)).collect())
    }
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The images that MeshLab names in comments.
    pub textures: Vec<String>,
    /// Every comment, as a line.
    pub comments: Vec<u8>,
    pub lines: usize,
}

/// Takes the first line off some text, whatever ends it.
pub(super) fn next_line<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
    *text = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
    line
}

impl Header {
    /// Takes the header off a file's bytes.
    pub fn parse(bytes: &mut &[u8]) -> Result<Self> {
        *bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let is_ply = Words(bytes).word().eq_ignore_ascii_case(b"ply");
        ensure!(is_ply, Parse, "this is not PLY: it does not start with \"ply\"");
        let len = bytes.len();
        let mut encoding = None;
        let mut header = Self {
            encoding: Encoding::Text,
            elements: Vec::new(),
            textures: Vec::new(),
            comments: Vec::new(),
            lines: 0,
        };
        let mut ends_with_return = false;
        loop {
            ensure!(!bytes.is_empty(), Parse, "the file is cut short: it ends before \"end_header\"");
            let start = *bytes;
            let line = next_line(bytes);
            let line_end = &start[line.len()..start.len() - bytes.len()];
            let mut words = Words(line);
            ensure!(len - bytes.len() <= MAX_BYTES, Limit, "the header is longer than the limit of {MAX_BYTES} bytes");
            header.lines += 1;
            let keyword = words.word().to_ascii_lowercase();
            if keyword == b"end_header" {
                header.encoding = encoding.ok_or_else(|| error!(Parse, "the header has no \"format\" line"))?;
                // Where lines end in CR alone, a byte 10 after the last is data.
                if ends_with_return && line_end == b"\r\n" {
                    *bytes = &start[line.len() + 1..];
                }
                return Ok(header);
            }
            ends_with_return = line_end == b"\r";
            if matches!(&keyword[..], b"comment" | b"obj_info") {
                extend(&mut header.comments, line.trim_ascii().iter().chain(b"\n").copied())?;
            }
            header.line(&keyword, words, &mut encoding).map_err(|error| at_line(error, header.lines))?;
        }
    }

    fn line(&mut self, keyword: &[u8], mut words: Words<'_>, encoding: &mut Option<Encoding>) -> Result<()> {
        let word = words.word();
        match (keyword, &word.to_ascii_lowercase()[..]) {
            (b"format", b"ascii") => *encoding = Some(Encoding::Text),
            (b"format", b"binary_little_endian") => *encoding = Some(Encoding::LittleEndian),
            (b"format", b"binary_big_endian") => *encoding = Some(Encoding::BigEndian),
            (b"format", _) => return Err(error!(Parse, "{} is no format of PLY", quoted(word))),
            (b"element", name) => {
                let word = words.word();
                let count = str::from_utf8(word).ok().and_then(|count| count.parse::<u64>().ok());
                let count = count.ok_or_else(|| error!(Parse, "{} is not a number of elements", quoted(word)))?;
                ensure!(count <= MAX_ITEMS as u64, Limit, "there are {count} elements; the limit is {MAX_ITEMS}");
                let name = String::from_utf8_lossy(name).into_owned();
                push(&mut self.elements, Element { name, count: count as usize, properties: Vec::new() })?;
            }
            (b"property", first) => {
                let element =
                    self.elements.last_mut().ok_or_else(|| error!(Parse, "a property is before any element"))?;
                let length = (first == b"list").then(|| type_of(words.word())).transpose()?;
                let kind = type_of(if length.is_some() { words.word() } else { word })?;
                ensure!(
                    element.properties.len() < MAX_PROPERTIES,
                    Limit,
                    "an element has more than {MAX_PROPERTIES} properties"
                );
                element.properties.push(Property { name: words.name(), kind, length });
            }
            (b"comment", b"texturefile") => push(&mut self.textures, words.name())?,
            (b"" | b"ply" | b"comment" | b"obj_info", _) => {}
            // Some programs sign the file without the word "comment".
            _ if self.elements.is_empty() => {}
            _ => return Err(error!(Parse, "{} is no word of a PLY header", quoted(keyword))),
        }
        Ok(())
    }
}

fn type_of(word: &[u8]) -> Result<Type> {
    let found =
        TYPES.iter().find(|(old, new, _)| [old, new].iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes())));
    found.map(|entry| entry.2).ok_or_else(|| error!(Parse, "{} is no type of PLY", quoted(word)))
}
