//! Telling models from the other files that share their extensions.

use std::io::Read;
use std::path::Path;

use super::disk::{open, read_all};
use super::text::decoding;
use crate::Result;
use crate::model::FileFormat;

/// Whether a file is meant as a model, sound or broken, for a program that looks through folders.
///
/// Its extension must name a format. A `.json` must also look like a three.js geometry, an `.xml` like XML3D, and an
/// `.obj` unlike a compiler's output. A file that cannot be opened counts as a model, so that reading it says why.
pub fn is_model_file(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    let outcome = match FileFormat::from_path(path) {
        Ok(FileFormat::Json) => mentions(path, &["\"itemsize\"", "buffergeometry\""]),
        Ok(FileFormat::Xml3d) => mentions(path, &["<xml3d", ":xml3d", "<float3", "<mesh src=", "<model src="]),
        Ok(FileFormat::Obj) => open(path).and_then(|(file, _)| read_all(file, 4)).map(|start| !is_object_code(&start)),
        other => Ok(other.is_ok()),
    };
    outcome.unwrap_or(true)
}

/// COFF for x86, x64 and ARM64, its large form, ELF and LLVM's bitcode.
fn is_object_code(start: &[u8]) -> bool {
    matches!(start, [0x4c, 1, ..] | [0x64, 0x86 | 0xaa, ..] | [0, 0, 0xff, 0xff] | b"\x7fELF" | b"BC\xc0\xde")
}

/// Whether a text has one of these short words, in any letter case.
fn mentions(path: &Path, words: &[&str]) -> Result<bool> {
    const OVERLAP: usize = 32;
    let mut input = decoding(open(path)?.0);
    let mut text = Vec::new();
    while input.by_ref().take(1 << 14).read_to_end(&mut text)? > 0 {
        text.make_ascii_lowercase();
        if words.iter().any(|word| memchr::memmem::find(&text, word.as_bytes()).is_some()) {
            return Ok(true);
        }
        text.drain(..text.len().saturating_sub(OVERLAP));
    }
    Ok(false)
}
