//! The materials and images that go beside an OBJ file, and are named after it.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::error;
use crate::io::disk::Staged;
use crate::model::data::MAX_PARTS;

pub(super) fn absolute(folder: &Path) -> Option<PathBuf> {
    Path::new(".").join(folder).canonicalize().ok()
}

pub(in crate::io) struct Companions<'a> {
    path: &'a Path,
    staged: Vec<Staged>,
    /// Whether a file must not be replaced.
    is_spared: &'a dyn Fn(&Path) -> bool,
    /// The least number that the next image can have.
    next_image: usize,
}

impl<'a> Companions<'a> {
    pub fn new(path: &'a Path, is_spared: &'a dyn Fn(&Path) -> bool) -> Self {
        Self { path, staged: Vec::new(), is_spared, next_image: 0 }
    }

    /// Gives every file its name, the model's own last.
    pub fn commit_with(mut self, model: Staged) -> Result<()> {
        self.staged.push(model);
        Staged::commit(&self.staged)
    }

    pub(super) fn stage(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.with_file_name(name);
        self.staged.push(Staged::new(&path, |output| Ok(output.write_all(bytes)?))?);
        Ok(())
    }

    /// Whether they go to this [`absolute`] folder.
    pub(super) fn are_in(&self, folder: &Path) -> bool {
        self.path.parent().and_then(absolute).is_some_and(|own| own == folder)
    }

    pub(super) fn library_name(&self) -> Result<String> {
        self.free_name(1, |number| if number == 1 { "mtl".into() } else { format!("{number}.mtl") }).map(|free| free.1)
    }

    pub(super) fn next_image_name(&mut self, extension: &str) -> Result<String> {
        let (number, name) = self.free_name(self.next_image, |number| format!("{number}.{extension}"))?;
        self.next_image = number + 1;
        Ok(name)
    }

    /// The first number from `first` whose ending gives a name that may be written, and that name.
    fn free_name(&self, first: usize, ending: impl Fn(usize) -> String) -> Result<(usize, String)> {
        let mut names = (first..).take(MAX_PARTS).map(|number| (number, self.name(&ending(number))));
        let free = names.find(|(_, name)| !(self.is_spared)(&self.path.with_file_name(name)));
        free.ok_or_else(|| error!(Io, "every name for its materials or images is in use"))
    }

    /// The OBJ file's own name, with another ending.
    fn name(&self, ending: &str) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        // Escaped, not replaced, so that two outputs never share a companion.
        let escape = |character: char| match character {
            _ if character.is_control() || "#%\\:\"\u{2028}\u{2029}".contains(character) => {
                format!("%{:02X}", u32::from(character))
            }
            _ => character.into(),
        };
        format!("{}.{ending}", stem.chars().map(escape).collect::<String>())
    }
}
