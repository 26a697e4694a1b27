//! Reading whole files, and telling paths apart.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use crate::error::{ensure, error};
use crate::{Error, Result};

pub(super) const MAX_IMAGE_FILE_BYTES: u64 = 512 << 20;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::of_system(&cause)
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

/// Whether a regular file has just these bytes.
pub(super) fn holds(path: &Path, bytes: &[u8]) -> bool {
    has_contents(path, bytes, bytes.len() as u64).unwrap_or(false)
}

/// Whether a regular file has just the `len` bytes that `expected` gives.
pub(super) fn has_contents(path: &Path, mut expected: impl Read, len: u64) -> Result<bool> {
    const CHUNK: usize = 1 << 16;
    let (mut file, own_len) = open(path)?;
    if own_len != len {
        return Ok(false);
    }
    let mut buffer = crate::buffer::arrays::repeated(0, 2 * CHUNK)?;
    for start in (0..len).step_by(CHUNK) {
        let size = (len - start).min(CHUNK as u64) as usize;
        let (own, other) = buffer[..2 * size].split_at_mut(size);
        file.read_exact(own)?;
        expected.read_exact(other)?;
        if own != other {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The file that a symbolic link leads to, which need not exist yet.
pub(super) fn through_links(path: &Path) -> Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let mut steps: Vec<_> = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 2).collect();
    ensure!(steps.len() <= MAX_LINKS + 1, Io, "its symbolic links go round in a loop");
    Ok(steps.pop().unwrap_or_default())
}

/// One spelling of a path, with links resolved. It need not exist yet.
pub(super) fn resolved(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| {
        let path = through_links(path).unwrap_or_else(|_| path.to_owned());
        let folder = Path::new(".").join(folder_of(&path)).canonicalize().ok();
        folder.zip(path.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(path)
    })
}

/// Equal for two names of one file. Letter case is ignored, since references and some file systems ignore it.
pub(super) fn file_key(path: &Path) -> String {
    resolved(path).to_string_lossy().to_lowercase()
}

/// A path without `.`, and with `..` only at its start. The disk is not asked.
pub(super) fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            step => tidy.push(step),
        }
    }
    tidy
}
