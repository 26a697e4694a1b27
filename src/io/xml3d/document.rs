//! XML files as trees of elements, and references from one element to another.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use percent_encoding::percent_decode_str;

use super::MAX_DEPTH;
use crate::Result;
use crate::buffer::arrays::{check_room, check_room_at, collected, push};
use crate::error::{ensure, error};
use crate::io::references::{Folders, References};
use crate::io::text::{decode_text, quoted};

/// For a document and all that it refers to, together.
const MAX_BYTES: u64 = 1 << 30;
const MAX_ELEMENTS: usize = 1 << 20;
const MAX_FILES: usize = 4096;

pub(super) fn check_file_size(len: u64) -> Result<()> {
    ensure!(len <= MAX_BYTES, Limit, "there are {len} bytes of XML; the limit is {MAX_BYTES}");
    Ok(())
}

pub(super) struct File {
    number: usize,
    /// How another file named it.
    name: Option<String>,
    folders: Folders,
}

/// An element. Its tag and attribute names are in lower case and without a namespace, as a browser has them.
pub(super) struct Element {
    /// No other element of any file has the same.
    pub id: usize,
    pub tag: String,
    pub text: String,
    pub children: Vec<Rc<Element>>,
    pub attribute_bytes: usize,
    attributes: Vec<(String, String)>,
    line: usize,
    file: Rc<File>,
}

impl Element {
    /// An attribute that is there and not blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|pair| pair.0 == name).map(|pair| pair.1.as_str()).filter(|value| !value.is_empty())
    }

    /// The last value that its `style` gives a property.
    pub fn style(&self, property: &str) -> Option<&str> {
        let declarations = self.get("style")?.rsplit(';').filter_map(|declaration| declaration.split_once(':'));
        declarations.filter(|pair| pair.0.trim().eq_ignore_ascii_case(property)).map(|pair| pair.1.trim()).next()
    }

    pub fn is(&self, tags: &[&str]) -> bool {
        tags.contains(&self.tag.as_str())
    }

    /// Where the files that it names are looked for.
    pub fn folders(&self) -> &Folders {
        &self.file.folders
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.file.name {
            write!(formatter, "{name}, ")?;
        }
        write!(formatter, "line {}: <{:.40}", self.line, self.tag)?;
        if let Some((key, value)) = ["name", "id"].iter().find_map(|key| Some((key, self.get(key)?))) {
            write!(formatter, " {key}={}", quoted(value.as_bytes()))?;
        }
        formatter.write_str(">")
    }
}

pub(super) struct Documents<'r, 'a> {
    pub references: &'r mut References<'a>,
    /// Each file's elements by id. Its root is under the empty one.
    files: Vec<HashMap<String, Rc<Element>>>,
    by_path: HashMap<PathBuf, usize>,
    /// What a file means by the path in a URL, so that the disk is asked once.
    by_url: HashMap<(usize, String), usize>,
    bytes: u64,
    elements: usize,
}

impl<'r, 'a> Documents<'r, 'a> {
    pub fn new(references: &'r mut References<'a>) -> Self {
        Self { references, files: Vec::new(), by_path: HashMap::new(), by_url: HashMap::new(), bytes: 0, elements: 0 }
    }

    /// Parses a file, and returns its root.
    pub fn add(&mut self, bytes: &[u8], name: Option<String>, folders: Folders) -> Result<Rc<Element>> {
        self.bytes += bytes.len() as u64;
        check_file_size(self.bytes)?;
        ensure!(self.files.len() < MAX_FILES, Limit, "there are more than the limit of {MAX_FILES} files");
        let text = decode_text(bytes)?;
        ensure!(!text.contains("<!ENTITY"), Unsupported, "it declares an entity, which could expand without limit");
        // A declaration must come first, but editors put blank lines before it.
        let xml = text.trim_start();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        let line_ends = collected(breaks.filter(|&at| !text[at..].starts_with("\r\n")))?;
        let line_at = |offset: usize| 1 + line_ends.partition_point(|&end| end < offset + text.len() - xml.len());
        let options =
            roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: 4 * MAX_ELEMENTS as u32, ..Default::default() };
        // The parser cannot report a lack of memory.
        check_room(memchr::memchr_iter(b'<', bytes).count().min(4 * MAX_ELEMENTS) + bytes.len() / 64, 256)?;
        let parsed = roxmltree::Document::parse_with_options(xml, options).map_err(|cause| match cause {
            roxmltree::Error::NodesLimitReached => error!(Limit, "there are over the limit of {MAX_ELEMENTS} elements"),
            _ => error!(Parse, "it is not well-formed XML: {:.200}", cause.to_string()),
        })?;

        let file = Rc::new(File { number: self.files.len(), name, folders });
        self.files.push(HashMap::new());
        let root = self.convert(parsed.root_element(), &file, &line_at, 1)?;
        self.files[file.number].insert(String::new(), root.clone());
        Ok(root)
    }

    fn convert(
        &mut self,
        node: roxmltree::Node<'_, '_>,
        file: &Rc<File>,
        line_at: &dyn Fn(usize) -> usize,
        depth: usize,
    ) -> Result<Rc<Element>> {
        let id = self.elements;
        let line = line_at(node.range().start);
        self.elements += 1;
        ensure!(id < MAX_ELEMENTS, Limit, "there are over the limit of {MAX_ELEMENTS} elements");
        ensure!(depth <= MAX_DEPTH, Limit, "line {line}: elements nest deeper than the limit of {MAX_DEPTH}");
        check_room_at(id)?;
        let mut text = String::new();
        for piece in node.children().filter(roxmltree::Node::is_text).filter_map(|text| text.text()) {
            text.try_reserve(piece.len())?;
            text.push_str(piece);
        }
        let mut children = Vec::new();
        for child in node.children().filter(roxmltree::Node::is_element) {
            push(&mut children, self.convert(child, file, line_at, depth + 1)?)?;
        }
        let attributes =
            node.attributes().map(|pair| (pair.name().to_ascii_lowercase(), pair.value().trim().to_owned()));
        let element = Rc::new(Element {
            id,
            tag: node.tag_name().name().to_ascii_lowercase(),
            text,
            children,
            attribute_bytes: node.attributes().map(|pair| pair.range().len()).sum(),
            attributes: attributes.collect(),
            line,
            file: file.clone(),
        });
        if let Some(name) = element.get("id") {
            self.files[file.number].try_reserve(1)?;
            self.files[file.number].entry(name.to_owned()).or_insert_with(|| element.clone());
        }
        Ok(element)
    }

    /// The element that an attribute refers to, if the attribute is there. It must have one of these tags.
    pub fn follow(&mut self, from: &Element, attribute: &str, tags: &[&str]) -> Result<Option<Rc<Element>>> {
        let Some(url) = from.get(attribute) else { return Ok(None) };
        let (path, id) = url.split_once('#').unwrap_or((url, ""));
        let found = self.file(from, path).and_then(|file| {
            let found = self.files[file].get(&*percent_decode_str(id).decode_utf8_lossy());
            let found = found.ok_or_else(|| error!(Missing, "no element has that id"))?;
            ensure!(found.is(tags), Mismatch, "it leads to {found}, where a <{}> is needed", tags[0]);
            Ok(Some(found.clone()))
        });
        found.map_err(|error| error.within(format_args!("{attribute}={}", quoted(url.as_bytes()))))
    }

    fn file(&mut self, from: &Element, url: &str) -> Result<usize> {
        let key = (from.file.number, url.to_owned());
        if let Some(number) = if url.is_empty() { Some(key.0) } else { self.by_url.get(&key).copied() } {
            return Ok(number);
        }
        let file =
            self.references.data_from(from.folders(), &percent_decode_str(url).decode_utf8_lossy(), MAX_BYTES)?;
        let number = match self.by_path.get(&file.identity) {
            Some(&number) => number,
            None => self.add(&file.bytes, Some(file.name), file.folders)?.file.number,
        };
        self.by_path.insert(file.identity, number);
        self.by_url.insert(key, number);
        Ok(number)
    }
}
