//! From a model to the writer of a format, and what a write may replace.

use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::disk::{file_key, holds, resolved};
use super::neighbours::Neighbours;
use super::output::{Claims, Output, SideFiles, hash_of};
use super::staged::Staged;
use super::{gltf, json, obj, ply, stl};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{FileFormat, Model};
use crate::warning::{Warning, WarningKind, Warnings};

/// A `Vec` would abort when memory ran out.
struct InMemory(Vec<u8>);

impl Write for InMemory {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Writes models in two steps, so that the caller sees the warnings before any file changes.
///
/// It keeps what it learns of the models around its outputs. Use one for a batch, from any threads, and then drop it.
#[derive(Default)]
pub struct Writer {
    folders: Mutex<Folders>,
}

#[derive(Default)]
struct Folders {
    neighbours: Neighbours,
    /// The hash of the bytes that each side file so far is to have, by the file's key.
    promised: HashMap<String, u64>,
}

/// A model's files, complete on disk but without their names. Dropped, it leaves nothing.
#[must_use = "nothing is written until it is committed"]
pub struct PendingWrite {
    /// The model's own is last.
    files: Vec<Staged>,
    warnings: Vec<Warning>,
}

impl PendingWrite {
    /// What was dropped or repaired.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The model's file, and then those beside it.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let (beside, own) = self.files.split_at(self.files.len() - 1);
        own.iter().chain(beside).map(Staged::path)
    }

    /// Whether every file is there already, with the same bytes. Such a file is not touched.
    pub fn is_unchanged(&self) -> bool {
        self.files.iter().all(Staged::is_unchanged)
    }

    /// Gives the files their names, and returns the warnings.
    pub fn commit(self) -> Result<Vec<Warning>> {
        Staged::commit(&self.files).map(|()| self.warnings)
    }
}

impl Writer {
    /// As [`Model::write_sparing`], short of changing any file.
    pub fn stage(
        &self,
        model: &Model,
        path: impl AsRef<Path>,
        format: FileFormat,
        is_spared: impl Fn(&Path) -> bool,
    ) -> Result<PendingWrite> {
        let path = path.as_ref();
        let output = resolved(path);
        let is_in_place = model.origin.file.as_ref() == Some(&output);
        let sources = model.origin.dependencies.iter().map(|file| file_key(file)).collect();
        let claims = OutputClaims { writer: self, output: path, sources, is_spared: &is_spared };
        let mut warnings = Warnings::default();
        let mut files = Vec::new();
        let own = Staged::new(path, |bytes| {
            let is_source = model.origin.dependencies.iter().any(|file| resolved(file) == output);
            ensure!(!is_source || is_in_place, Io, "it is not written, because the model reads it");
            let mut output = Output { bytes, side_files: Some(SideFiles::new(path, is_in_place, &claims)) };
            if is_in_place {
                refuse_losses(model.losses_in_reading())?;
            }
            model.write_to(&mut output, format, &mut warnings)?;
            if is_in_place && model.writer_knows_losses(format) {
                refuse_losses(messages_of(warnings.as_slice(), WarningKind::Dropped))?;
            }
            files = output.side_files.map(SideFiles::into_files).unwrap_or_default();
            Ok(())
        })?;
        files.push(own);
        Ok(PendingWrite { files, warnings: warnings.into_vec() })
    }
}

fn messages_of(warnings: &[Warning], kind: WarningKind) -> impl Iterator<Item = &str> {
    warnings.iter().filter(move |warning| warning.kind() == kind).map(Warning::message)
}

fn refuse_losses<'a>(losses: impl Iterator<Item = &'a str>) -> Result<()> {
    let list = Vec::from_iter(losses.take(8)).join("; ");
    ensure!(
        list.is_empty(),
        Unsupported,
        "it is the input, and writing over it would lose data: {list}. Name another output"
    );
    Ok(())
}

struct OutputClaims<'a> {
    writer: &'a Writer,
    output: &'a Path,
    /// The keys of the files that the model was read from.
    sources: HashSet<String>,
    is_spared: &'a dyn Fn(&Path) -> bool,
}

impl Claims for OutputClaims<'_> {
    fn take(&self, file: &Path, bytes: &[u8], is_shared: bool) -> bool {
        let key = file_key(file);
        let hash = hash_of(bytes);
        let is_there = holds(file, bytes);
        let is_off_limits = || self.sources.contains(&key) || file.is_symlink() || !is_shared && (self.is_spared)(file);
        if !is_there && is_off_limits() {
            return false;
        }
        let Folders { neighbours, promised } = &mut *self.writer.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let is_ours = match promised.get(&key) {
            Some(&promised) => promised == hash,
            None if is_there => true,
            None if file.exists() => neighbours.is_owned_alone(&resolved(file), self.output),
            None => is_shared || neighbours.is_free(&resolved(file), self.output),
        };
        if is_ours {
            promised.insert(key, hash);
        }
        is_ours
    }
}

impl Model {
    /// Writes a file in the format that its extension names, and returns warnings that name whatever was dropped or
    /// repaired. The file appears whole or not at all, and is not touched if its bytes would be the same.
    ///
    /// `NAME.obj` puts its materials beside itself, as `NAME.mtl` and `NAME.0.png` onward. They take other names where
    /// those belong to something else. Writing over the file that the model was read from is refused if that would lose
    /// any of it.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        self.write_as(&path, self.format_for(&path)?)
    }

    /// The format in which [`write`](Self::write) writes it to a path: the one that the extension names. STL is text
    /// where it replaces the model's own text, and for a model that is too far from the origin for binary STL's `f32`.
    pub fn format_for(&self, path: impl AsRef<Path>) -> Result<FileFormat> {
        let is_own_text =
            || self.format == Some(FileFormat::TextStl) && self.origin.file == Some(resolved(path.as_ref()));
        Ok(match FileFormat::from_path(&path)? {
            FileFormat::Stl if is_own_text() || self.has_rounded_positions() => FileFormat::TextStl,
            format => format,
        })
    }

    /// As [`write`](Self::write), whatever the extension.
    pub fn write_as(&self, path: impl AsRef<Path>, format: FileFormat) -> Result<Vec<Warning>> {
        self.write_sparing(path, format, |_| false)
    }

    /// As [`write_as`](Self::write_as), but the materials and images beside it also avoid the names that `is_spared`
    /// holds for, such as the [`referenced_files`](super::referenced_files) of models in distant folders.
    pub fn write_sparing(
        &self,
        path: impl AsRef<Path>,
        format: FileFormat,
        is_spared: impl Fn(&Path) -> bool,
    ) -> Result<Vec<Warning>> {
        Writer::default().stage(self, path, format, is_spared)?.commit()
    }

    /// The bytes of one file, and the warnings. OBJ keeps only the names of its materials.
    pub fn to_bytes(&self, format: FileFormat) -> Result<(Vec<u8>, Vec<Warning>)> {
        let mut bytes = InMemory(Vec::new());
        let mut warnings = Warnings::default();
        self.write_to(&mut Output { bytes: &mut bytes, side_files: None }, format, &mut warnings)?;
        Ok((bytes.0, warnings.into_vec()))
    }

    /// What its file has that it does not.
    fn losses_in_reading(&self) -> impl Iterator<Item = &str> {
        let source_only = self.source_only.iter().filter(|_| self.gltf.is_none());
        let named = self.origin.unheld.iter().chain(source_only).map(String::as_str);
        named.chain(messages_of(self.warnings(), WarningKind::Ignored))
    }

    /// Whether what the writer drops may be the file's own. The plain formats write all that their readers take, so what
    /// they drop was added since, as normals are to an STL.
    fn writer_knows_losses(&self, format: FileFormat) -> bool {
        self.format != Some(format) || matches!(format, FileFormat::Gltf | FileFormat::Glb)
    }

    fn write_to(&self, output: &mut Output<'_>, format: FileFormat, warnings: &mut Warnings) -> Result<()> {
        self.parts.iter().try_for_each(|part| part.geometry.validate())?;
        if self.gltf.is_none() || !matches!(format, FileFormat::Gltf | FileFormat::Glb) {
            self.source_only.iter().for_each(|what| warnings.add(WarningKind::Dropped, format!("dropped {what}")));
        }
        if self.packing.is_some() && !matches!(format, FileFormat::Gltf | FileFormat::Glb) {
            warnings.add(WarningKind::Dropped, "only glTF holds quantized or compressed data and levels of detail");
        }
        if self.gltf.is_none() && !matches!(format, FileFormat::Gltf | FileFormat::Glb) {
            let extras = || self.nodes.iter().filter_map(|node| node.extras.as_deref());
            warnings.count(WarningKind::Dropped, extras().filter(|it| it.camera.is_some()).count(), "dropped cameras");
            warnings.count(WarningKind::Dropped, extras().filter(|it| it.light.is_some()).count(), "dropped lights");
        }
        if format != FileFormat::Json && !self.user_data.is_empty() {
            warnings.add(WarningKind::Dropped, "dropped the geometry's userData");
        }
        match format {
            FileFormat::Obj => obj::write(self, output, warnings),
            FileFormat::Stl => stl::write_binary(self, output, warnings),
            FileFormat::TextStl => stl::write_text(self, output.bytes, warnings),
            FileFormat::Gltf | FileFormat::Glb => gltf::write(self, format == FileFormat::Glb, output, warnings),
            FileFormat::Json => json::write(self, output.bytes, warnings),
            FileFormat::Ply => ply::write(self, output, warnings),
            FileFormat::Fbx => Err(error!(Unsupported, "FBX is read only; write another format")),
            FileFormat::Xml3d => Err(error!(Unsupported, "XML3D is read only; write another format")),
        }
    }
}
