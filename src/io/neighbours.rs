//! Which models around an output name which files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::disk::{file_key, folder_of, resolved};
use super::read::survey;
use crate::model::FileFormat;

/// The most entries that are looked at in a tree, before a file is replaced.
const MAX_ENTRIES: usize = 100_000;
/// A free name harms only a model that misses a file of that name, or spells one in another case. So that a write does
/// not cost more the fuller its folder is, that is looked for only in a small folder, and at the start of each model.
const SMALL_FOLDER: usize = 128;
const START_BYTES: u64 = 64 << 10;

/// Each folder and each model is looked at once.
#[derive(Default)]
pub(super) struct Neighbours {
    /// The models that name each file, all by their [`file_key`].
    readers: HashMap<String, Vec<String>>,
    /// Folders with the depth, and models with the number of bytes, that have been looked at.
    seen: HashSet<(PathBuf, u64)>,
}

impl Neighbours {
    /// Whether no other model than `output` is known to want a file that is not there.
    pub fn is_free(&mut self, file: &Path, output: &Path) -> bool {
        let folder = folder_of(file);
        if self.seen.insert((folder.to_owned(), 1)) {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let paths: Vec<_> = entries.take(SMALL_FOLDER + 1).map(|entry| entry.path()).collect();
            if paths.len() <= SMALL_FOLDER {
                paths.iter().for_each(|path| self.look_at(path, START_BYTES));
            }
        }
        !self.has_other_reader(file, output)
    }

    /// Whether `output` names a file, and no other model does in its folder's tree, the folder above, or those beside it.
    pub fn is_owned_alone(&mut self, file: &Path, output: &Path) -> bool {
        // By each name of a link, it finds the files that are beside that name.
        self.look_at(output, u64::MAX);
        self.look_at(&resolved(output), u64::MAX);
        if !self.readers.get(&file_key(file)).is_some_and(|readers| readers.contains(&file_key(output))) {
            return false;
        }
        self.look_in(folder_of(file), usize::MAX, u64::MAX);
        self.look_in(folder_of(folder_of(file)), 2, START_BYTES);
        !self.has_other_reader(file, output)
    }

    fn add_reader(&mut self, file: &Path, model: &Path) {
        self.readers.entry(file_key(file)).or_default().push(file_key(model));
    }

    fn has_other_reader(&self, file: &Path, output: &Path) -> bool {
        let output = file_key(output);
        self.readers.get(&file_key(file)).is_some_and(|readers| readers.iter().any(|reader| *reader != output))
    }

    /// `limit` is for the formats that name their files first. glTF can do so anywhere in its JSON.
    fn look_in(&mut self, folder: &Path, depth: usize, limit: u64) {
        if self.seen.insert((folder.to_owned(), depth as u64)) {
            let tree = WalkDir::new(folder).max_depth(depth).same_file_system(true).into_iter().flatten();
            // Its own entries come first, however large the tree is.
            let entries = WalkDir::new(folder).max_depth(1).into_iter().flatten().chain(tree.take(MAX_ENTRIES));
            for entry in entries {
                let is_gltf = matches!(FileFormat::from_path(entry.path()), Ok(FileFormat::Gltf | FileFormat::Glb));
                self.look_at(entry.path(), if is_gltf { u64::MAX } else { limit });
            }
        }
    }

    fn look_at(&mut self, model: &Path, limit: u64) {
        if FileFormat::from_path(model).is_ok() && self.seen.insert((model.to_owned(), limit)) {
            let (found, absent) = survey(model, limit);
            found.iter().chain(&absent).for_each(|file| self.add_reader(file, model));
        }
    }
}
