//! The one way in which a reader opens the files that a model names.
//!
//! What is read ends up in outputs, and models come from strangers. So data is read only from the model's own folder
//! tree and from those that the caller allows, and from anywhere else only what proves to be an image.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use super::disk::{MAX_IMAGE_FILE_BYTES, folder_of, read_file, resolved, tidied};
use super::text::decode_name;
use crate::buffer::arrays::push;
use crate::error::{ensure, error};
use crate::model::Model;
use crate::model::picture::Picture;
use crate::warning::{WarningKind, Warnings};
use crate::{Error, ErrorKind, Result};

/// A host's own file system: the bytes of the file at a path.
pub(super) type ReadFile = dyn Fn(&Path) -> std::io::Result<Vec<u8>> + Send + Sync;

/// Where a file's references are looked for: its folder and then, if it is a link, that of its target.
#[derive(Clone, Debug, Default)]
pub(super) struct Folders(Vec<PathBuf>);

impl Folders {
    pub fn of_file(path: &Path) -> Self {
        let target = path.is_symlink().then(|| folder_of(&resolved(path)).to_owned());
        Self([path.parent().unwrap_or(path).to_owned()].into_iter().chain(target).collect())
    }

    pub fn only(folder: Option<&Path>) -> Self {
        Self(Vec::from_iter(folder.map(Path::to_owned)))
    }

    pub fn first(&self) -> Option<&Path> {
        self.0.first().map(PathBuf::as_path)
    }
}

/// A buffer, a material library or another document.
pub(super) struct DataFile {
    pub name: String,
    /// The same for every name of one file.
    pub identity: PathBuf,
    /// For the references in it.
    pub folders: Folders,
    /// A file that is named again while these are held is not read again.
    pub bytes: Arc<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct References<'a> {
    host: Option<&'a ReadFile>,
    folders: Folders,
    /// The trees that data may come from, with links resolved.
    roots: Vec<PathBuf>,
    /// Whether only the names of files are wanted. No image is then read, and nothing is refused.
    is_survey: bool,
    /// The names in each folder, by their lower case.
    listings: HashMap<PathBuf, HashMap<String, OsString>>,
    data: HashMap<PathBuf, Weak<Vec<u8>>>,
    data_bytes: u64,
    pictures: HashMap<PathBuf, usize>,
    found: BTreeSet<PathBuf>,
    /// In a survey: where a file would be read if it were there.
    absent: Vec<PathBuf>,
}

/// A file that a reference leads to.
struct Found {
    path: PathBuf,
    identity: PathBuf,
}

impl<'a> References<'a> {
    pub fn new(folders: Folders, allowed: &[PathBuf], host: Option<&'a ReadFile>) -> Self {
        let roots = folders.0.iter().chain(allowed);
        let roots = roots.map(|root| if host.is_some() { tidied(root) } else { resolved(root) }).collect();
        Self { host, folders, roots, ..Self::default() }
    }

    pub fn survey(model: &Path) -> Self {
        Self { folders: Folders::of_file(model), is_survey: true, ..Self::default() }
    }

    /// The model's own.
    pub fn folders(&self) -> &Folders {
        &self.folders
    }

    /// The size of the data files so far, each counted once.
    pub fn data_bytes(&self) -> u64 {
        self.data_bytes
    }

    /// Reads data that the model names.
    pub fn data(&mut self, reference: &str) -> Result<DataFile> {
        self.data_from(&self.folders.clone(), reference, u64::MAX)
    }

    /// Reads at most `limit` bytes of data that a file in `folders` names.
    pub fn data_from(&mut self, folders: &Folders, reference: &str, limit: u64) -> Result<DataFile> {
        let found = self.find(folders, reference)?;
        let is_within = |root: &PathBuf| found.identity.strip_prefix(root).is_ok_and(is_below);
        ensure!(
            self.is_survey || self.roots.iter().any(is_within),
            Unsupported,
            "{reference:?} is {:?}, outside the model's folder; to read it, allow its folder (--allow-path)",
            found.identity
        );
        let bytes = match self.data.get(&found.identity).and_then(Weak::upgrade) {
            Some(bytes) => bytes,
            None => Arc::new(self.read(&found, limit)?),
        };
        if self.data.insert(found.identity.clone(), Arc::downgrade(&bytes)).is_none() {
            self.data_bytes += bytes.len() as u64;
        }
        let folders =
            if self.host.is_some() { Folders::only(found.path.parent()) } else { Folders::of_file(&found.path) };
        Ok(DataFile { name: file_name(&found.path), identity: found.identity, folders, bytes })
    }

    /// Adds an image that the model names to its pictures, once, and returns its place there.
    pub fn picture(&mut self, reference: &str, model: &mut Model) -> Result<usize> {
        self.picture_from(&self.folders.clone(), reference, model)
    }

    /// As [`picture`](Self::picture), for one that a file in `folders` names.
    pub fn picture_from(&mut self, folders: &Folders, reference: &str, model: &mut Model) -> Result<usize> {
        let found = self.find(folders, reference)?;
        ensure!(!self.is_survey, Unsupported, "images are not read");
        if let Some(&known) = self.pictures.get(&found.identity) {
            return Ok(known);
        }
        let picture = Picture::from_file(&file_name(&found.path), self.read(&found, MAX_IMAGE_FILE_BYTES)?)?;
        let number = model.pictures.len();
        push(&mut model.pictures, picture)?;
        self.pictures.try_reserve(1)?;
        self.pictures.insert(found.identity, number);
        if self.host.is_none() {
            model.origin.picture_files.try_reserve(1)?;
            model.origin.picture_files.insert(number, std::path::absolute(found.path)?);
        }
        Ok(number)
    }

    /// Records that the model names a file, and does not read it.
    pub fn note(&mut self, reference: &str) -> Result<()> {
        self.find(&self.folders.clone(), reference).map(drop)
    }

    /// The files that were named and are there, in sorted order, and those that a survey did not find.
    pub fn into_files(self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        (Vec::from_iter(self.found), self.absent)
    }

    fn read(&mut self, found: &Found, limit: u64) -> Result<Vec<u8>> {
        let Some(host) = self.host else { return read_file(&found.identity, limit) };
        let bytes = host(&found.path).map_err(|cause| Error::from(cause).within(found.path.display()))?;
        ensure!(bytes.len() as u64 <= limit, Limit, "{:?} has {} bytes; the limit is {limit}", found.path, bytes.len());
        self.found.insert(found.path.clone());
        Ok(bytes)
    }

    /// Backslashes separate folders, and letter case counts only where two names differ by it. An absolute path
    /// belongs to the author's machine, so only its file name is used. A URL or a network share is refused.
    fn find(&mut self, folders: &Folders, reference: &str) -> Result<Found> {
        let slashed = reference.replace('\\', "/");
        let scheme = slashed.split('/').next().and_then(|first| first.split_once(':')).map(|(scheme, _)| scheme);
        let is_drive = scheme.is_some_and(|scheme| scheme.len() == 1 || scheme.eq_ignore_ascii_case("file"));
        let is_remote = slashed.starts_with("//") || scheme.is_some() && !is_drive;
        ensure!(!is_remote, Unsupported, "{reference:?} is not a local file, and nothing is fetched from a network");
        let first =
            folders.first().ok_or_else(|| error!(Io, "{reference:?} is another file, and no folder was given"))?;

        let file_name = slashed.rsplit(['/', ':']).next().unwrap_or_default();
        let relative = if is_drive || slashed.starts_with('/') { file_name } else { &slashed };
        if self.host.is_some() {
            let path = tidied(&first.join(relative));
            return Ok(Found { identity: path.clone(), path });
        }
        let spellings = std::iter::once(relative).chain((relative != file_name).then_some(file_name));
        for (spelling, folder) in spellings.flat_map(|spelling| folders.0.iter().map(move |folder| (spelling, folder)))
        {
            let path = spelling.split('/').try_fold(folder.clone(), |folder, name| self.child(folder, name));
            if let Some(path) = path.filter(|path| path.is_file()) {
                self.found.insert(path.clone());
                return Ok(Found { identity: path.canonicalize()?, path });
            } else if self.is_survey {
                push(&mut self.absent, folder.join(spelling))?;
            }
        }
        Err(error!(Io, "{reference:?} was not found"))
    }

    fn child(&mut self, folder: PathBuf, name: &str) -> Option<PathBuf> {
        let exact = folder.join(name);
        if name.is_empty() || exact.exists() {
            return Some(exact);
        }
        let listing = self.listings.entry(folder.clone()).or_insert_with(|| list(&folder));
        listing.get(&name.to_lowercase()).map(|name| folder.join(name))
    }
}

/// Turns the failure to read a file that a model can do without into a warning. A lack of memory stays an error.
pub(super) fn warn_of_unread(warnings: &mut Warnings, what: impl std::fmt::Display, cause: Error) -> Result<()> {
    let kind = match cause.kind() {
        ErrorKind::OutOfMemory => return Err(cause),
        ErrorKind::Unsupported => WarningKind::RefusedFile,
        _ => WarningKind::MissingFile,
    };
    warnings.add(kind, format!("{what}: {cause}"));
    Ok(())
}

fn is_below(path: &Path) -> bool {
    path.components().all(|step| matches!(step, std::path::Component::Normal(_)))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn list(folder: &Path) -> HashMap<String, OsString> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    // The least match wins, because the order of a listing differs from one file system to the next.
    names.sort_unstable();
    names.into_iter().rev().map(|name| (decode_name(name.as_encoded_bytes()).to_lowercase(), name)).collect()
}
