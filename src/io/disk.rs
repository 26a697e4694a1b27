//! Reading whole files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(super) use super::references::resolve_reference;
pub(super) use super::staged::Staged;
use crate::error::{ensure, error};
use crate::{Error, ErrorKind, Result};

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        let kind = if cause.kind() == std::io::ErrorKind::OutOfMemory { ErrorKind::OutOfMemory } else { ErrorKind::Io };
        Self::new(kind, cause.to_string())
    }
}

/// A regular file and its length. A pipe or a device might never end.
pub(super) fn open(path: &Path) -> Result<(File, u64)> {
    let metadata = std::fs::metadata(path)?;
    ensure!(metadata.is_file(), Io, "it is not a regular file");
    Ok((File::open(path)?, metadata.len()))
}

/// The `len` bytes that `input` holds.
pub(super) fn read_all(input: impl Read, len: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let reserved = bytes.try_reserve_exact(usize::try_from(len).unwrap_or(usize::MAX));
    reserved.map_err(|_| error!(OutOfMemory, "there is not enough memory for {len} bytes"))?;
    input.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The bytes of a regular file of at most `limit` bytes. An error names the path.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let bytes = open(path).and_then(|(file, len)| {
        ensure!(len <= limit, Limit, "the file has {len} bytes; the limit is {limit}");
        read_all(file, len)
    });
    bytes.map_err(|error| error.within(path.display()))
}
