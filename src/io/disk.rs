//! Reading and writing whole files, and following one file's reference to another.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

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

/// The local file that a model in `folder` means by `reference`.
///
/// Backslashes separate folders, and letter case counts only where two names differ by it. An absolute path belongs
/// to the author's machine, so only its file name is used. A URL or a network share is refused, and so is every
/// reference when there is no folder.
pub(crate) fn resolve_reference(folder: Option<&Path>, reference: &str) -> Result<PathBuf> {
    let slashed = reference.replace('\\', "/");
    let scheme = slashed.split('/').next().and_then(|first| first.split_once(':')).map(|(scheme, _)| scheme);
    let is_drive = scheme.is_some_and(|scheme| scheme.len() == 1 || scheme.eq_ignore_ascii_case("file"));
    let is_remote = slashed.starts_with("//") || scheme.is_some() && !is_drive;
    ensure!(!is_remote, Unsupported, "{reference:?} is not a local file, and nothing is fetched from a network");
    let folder = folder.ok_or_else(|| error!(Io, "{reference:?} is another file, and no folder was given"))?;

    let file_name = slashed.rsplit(['/', ':']).next().unwrap_or_default();
    let is_relative = !is_drive && !slashed.starts_with('/');
    let as_written = is_relative.then(|| slashed.split('/').try_fold(folder.to_owned(), child)).flatten();
    let found = as_written.or_else(|| child(folder.to_owned(), file_name)).filter(|path| path.is_file());
    found.ok_or_else(|| error!(Io, "{reference:?} was not found"))
}

fn child(folder: PathBuf, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if name.is_empty() || exact.exists() {
        return Some(exact);
    }
    let wanted = name.to_lowercase();
    let names = std::fs::read_dir(Path::new(".").join(&folder)).ok()?.flatten().map(|entry| entry.file_name());
    // The least match, because the order of a listing differs from one file system to the next.
    names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min().map(|name| folder.join(name))
}

/// A file that is complete on disk, and takes its name on `commit`. Dropped, it leaves nothing.
pub(super) struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        Self::filled(path, fill).map_err(|error| error.within(path.display()))
    }

    fn filled(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        ensure!(folder.is_dir(), Io, "its folder does not exist");
        ensure!(!path.is_dir(), Io, "it is a folder");
        // Opened as any other file is, since a temporary one would be private to its owner.
        let file = tempfile::Builder::new().prefix(".meshlane").make_in(folder, |path| File::create_new(path))?;
        if let Ok(replaced) = std::fs::metadata(path) {
            file.as_file().set_permissions(replaced.permissions())?;
        }
        let mut output = BufWriter::with_capacity(1 << 16, file.as_file());
        fill(&mut output)?;
        output.flush()?;
        drop(output);
        Ok(Self { file, path: path.to_owned() })
    }

    pub fn commit(self) -> Result<()> {
        let renamed = self.file.persist(&self.path);
        renamed.map(drop).map_err(|cause| Error::from(cause.error).within(self.path.display()))
    }
}
