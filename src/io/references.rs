//! Following one file's reference to another.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::disk::open;
use super::text::decode_name;
use super::{gltf, obj};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{FileFormat, Model};

/// What has been looked up while one model is read.
#[derive(Default)]
struct Lookups {
    /// The names in each folder, by their lower case.
    listings: HashMap<PathBuf, HashMap<String, OsString>>,
    found: HashSet<PathBuf>,
}

thread_local! {
    static LOOKUPS: RefCell<Option<Lookups>> = const { RefCell::new(None) };
}

/// Runs a reader, during which each folder is listed once. Also returns the files that it was referred to.
pub(super) fn looking_up<T>(read: impl FnOnce() -> T) -> (T, HashSet<PathBuf>) {
    struct Forget;
    impl Drop for Forget {
        fn drop(&mut self) {
            LOOKUPS.set(None);
        }
    }
    let _forget = Forget;
    LOOKUPS.set(Some(Lookups::default()));
    (read(), LOOKUPS.take().map(|lookups| lookups.found).unwrap_or_default())
}

/// The other files that a model's file refers to and that exist: materials, images and buffers, in sorted order.
///
/// A file that is malformed gives those that could be made out.
pub fn referenced_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let (path, folder) = (path.as_ref(), path.as_ref().parent());
    let (_, found) = looking_up(|| {
        let (file, len) = open(path)?;
        match FileFormat::from_path(path)? {
            FileFormat::Obj => obj::follow_references(file, folder),
            FileFormat::Gltf | FileFormat::Glb => gltf::follow_references(file, len, folder),
            FileFormat::Stl | FileFormat::TextStl | FileFormat::Json => Ok(()),
            FileFormat::Ply => super::ply::follow_references(file, folder),
            format => Model::read_from(file, len, format, folder).map(drop),
        }
    });
    let mut found = Vec::from_iter(found);
    found.sort();
    found
}

/// The local file that a model in `folder` means by `reference`.
///
/// Backslashes separate folders, and letter case counts only where two names differ by it. An absolute path belongs
/// to the author's machine, so only its file name is used. A URL or a network share is refused, and so is every
/// reference when there is no folder.
pub(super) fn resolve_reference(folder: Option<&Path>, reference: &str) -> Result<PathBuf> {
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
    let found = found.ok_or_else(|| error!(Io, "{reference:?} was not found"))?;
    LOOKUPS.with_borrow_mut(|lookups| lookups.as_mut().map(|lookups| lookups.found.insert(found.clone())));
    Ok(found)
}

fn child(folder: PathBuf, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if name.is_empty() || exact.exists() {
        return Some(exact);
    }
    LOOKUPS.with_borrow_mut(|lookups| {
        let mut unkept = Lookups::default();
        let listing = lookups.as_mut().unwrap_or(&mut unkept).listings.entry(folder.clone());
        listing.or_insert_with(|| list(&folder)).get(&name.to_lowercase()).map(|name| folder.join(name))
    })
}

fn list(folder: &Path) -> HashMap<String, OsString> {
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    // The least match wins, because the order of a listing differs from one file system to the next.
    names.sort_unstable();
    names.into_iter().rev().map(|name| (decode_name(name.as_encoded_bytes()).to_lowercase(), name)).collect()
}
