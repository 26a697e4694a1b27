//! What a writer is handed: the bytes of the model's own file, and the one way to add files beside it.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use super::disk::{folder_of, resolved};
use super::staged::Staged;
use crate::Result;
use crate::buffer::arrays::push;
use crate::error::error;
use crate::model::data::MAX_PARTS;

pub(super) struct Output<'a> {
    pub bytes: &'a mut dyn Write,
    /// There are none in memory.
    pub side_files: Option<SideFiles<'a>>,
}

impl Output<'_> {
    /// Whether it replaces the file that the model was read from. A warning of the kind `Dropped` then refuses it.
    pub fn is_in_place(&self) -> bool {
        self.side_files.as_ref().is_some_and(|beside| beside.is_in_place)
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        self.bytes.write_all(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.bytes.flush()
    }
}

/// Who else has a use for the files around an output.
pub(super) trait Claims {
    /// Whether the output may have this file hold these bytes. If so, no other output can give it others. A file that
    /// `is_shared` is named after its bytes, so whoever names it wants these.
    fn take(&self, file: &Path, bytes: &[u8], is_shared: bool) -> bool;
}

/// Files that appear with the output, or not at all. None replaces a file that is not the output's alone.
pub(super) struct SideFiles<'a> {
    /// The output's folder and then, if it is a link, that of its target. Each gets every file.
    folders: Vec<PathBuf>,
    stem: String,
    is_in_place: bool,
    claims: &'a dyn Claims,
    taken: HashSet<String>,
    /// The least number that the next image can have.
    next_image: usize,
    files: Vec<Staged>,
}

impl<'a> SideFiles<'a> {
    pub fn new(output: &Path, is_in_place: bool, claims: &'a dyn Claims) -> Self {
        let own = output.parent().unwrap_or(output).to_owned();
        let target = Some(folder_of(&resolved(output)).to_owned()).filter(|target| *target != resolved(&own));
        Self {
            folders: [own].into_iter().chain(target).collect(),
            stem: escaped(&output.file_stem().unwrap_or_default().to_string_lossy()),
            is_in_place,
            claims,
            taken: HashSet::new(),
            next_image: 0,
            files: Vec::new(),
        }
    }

    /// The output's folder, with links resolved.
    pub fn folder(&self) -> PathBuf {
        resolved(&self.folders[0])
    }

    /// How the output names a file that stays where it is: a relative path with slashes.
    pub fn path_to(&self, file: &Path) -> Option<String> {
        let folder = self.folder();
        let file = resolved(folder_of(file)).join(file.file_name()?);
        let (ups, base) = folder.ancestors().enumerate().find(|(_, base)| file.starts_with(base))?;
        let downs = file.strip_prefix(base).ok()?.components().map(Component::as_os_str).map(|name| name.to_str());
        Some(std::iter::repeat_n(Some(".."), ups).chain(downs).collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// Adds `NAME.EXTENSION`, or else `NAME.2.EXTENSION` onward, and returns the name.
    pub fn add(&mut self, extension: &str, bytes: &[u8]) -> Result<String> {
        self.add_as(&self.stem.clone(), extension, bytes, false)
    }

    /// Adds `NAME.0.EXTENSION`, then `NAME.1.EXTENSION` and so on, and returns the name.
    pub fn add_numbered(&mut self, extension: &str, bytes: &[u8]) -> Result<String> {
        for number in (self.next_image..).take(MAX_PARTS) {
            let name = format!("{}.{number}.{extension}", self.stem);
            if self.try_name(&name, bytes, false)? {
                self.next_image = number + 1;
                return Ok(name);
            }
        }
        Err(error!(Io, "every name for its images is in use"))
    }

    /// Adds a file that models share, and returns its name: `STEM.HASH.EXTENSION`. That depends on the bytes, and not on
    /// which model is written first. Calling it again with the same file adds nothing.
    pub fn add_shared(&mut self, stem: &str, extension: &str, bytes: &[u8]) -> Result<String> {
        let hash = format!("{:012x}", hash_of(bytes) >> 16);
        // A model that is cooked again has the hash in its images' names.
        let stem = stem.strip_suffix(&hash).and_then(|stem| stem.strip_suffix('.')).unwrap_or(stem);
        let is_plain = |each: char| each.is_alphanumeric() || "-_".contains(each);
        let plain: String = stem.chars().take(48).map(|each| if is_plain(each) { each } else { '_' }).collect();
        let stem = format!("{}.{hash}", if plain.is_empty() { "image" } else { &plain });
        let name = format!("{stem}.{extension}");
        if self.taken.contains(&name) { Ok(name) } else { self.add_as(&stem, extension, bytes, true) }
    }

    pub fn into_files(self) -> Vec<Staged> {
        self.files
    }

    fn add_as(&mut self, stem: &str, extension: &str, bytes: &[u8], is_shared: bool) -> Result<String> {
        let numbered = (2..MAX_PARTS).map(|number| format!("{stem}.{number}.{extension}"));
        for name in std::iter::once(format!("{stem}.{extension}")).chain(numbered) {
            if self.try_name(&name, bytes, is_shared)? {
                return Ok(name);
            }
        }
        Err(error!(Io, "every name for its .{extension} file is in use"))
    }

    fn try_name(&mut self, name: &str, bytes: &[u8], is_shared: bool) -> Result<bool> {
        let paths = || self.folders.iter().map(|folder| folder.join(name));
        if self.taken.contains(name) || !paths().all(|path| self.claims.take(&path, bytes, is_shared)) {
            return Ok(false);
        }
        for path in paths() {
            push(&mut self.files, Staged::with_bytes(&path, bytes)?)?;
        }
        self.taken.try_reserve(1)?;
        Ok(self.taken.insert(name.to_owned()))
    }
}

pub(super) fn hash_of(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// A name that a line of text can hold. It is escaped, not replaced, so that two outputs' names stay apart.
fn escaped(name: &str) -> String {
    let is_odd = |each: char| each.is_control() || "#%\\:\"\u{2028}\u{2029}".contains(each);
    name.chars().map(|each| if is_odd(each) { format!("%{:02X}", u32::from(each)) } else { each.into() }).collect()
}
