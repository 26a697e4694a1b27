//! From a path or bytes to the reader of a format.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::{open, resolved};
use super::references::{Folders, ReadFile, References};
use super::{gltf, json, obj, ply, stl, xml3d};
use crate::model::{FileFormat, Model};
use crate::warning::WarningKind;
use crate::{Error, Result};

/// Where a model's files may come from. [`Model::read`] uses the defaults.
///
/// Buffers, material libraries and other documents are read only from the model's folder and those below it, once links
/// are resolved. An image can be anywhere, but must be one.
#[derive(Clone, Default)]
pub struct ReadOptions {
    allowed: Vec<PathBuf>,
    host: Option<Arc<ReadFile>>,
}

impl std::fmt::Debug for ReadOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("ReadOptions").field("allowed", &self.allowed).finish_non_exhaustive()
    }
}

impl ReadOptions {
    /// Adds a folder that a model may read from, with those below it.
    #[must_use]
    pub fn allow_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.allowed.push(folder.into());
        self
    }

    /// Takes every file from `read`, and none from the disk.
    ///
    /// A reference reaches it joined to the folder of the file that holds it, with `.` and `..` worked out. The rule on
    /// folders holds for those paths; links and letter case are for `read` to deal with.
    #[must_use]
    pub fn file_system(mut self, read: impl Fn(&Path) -> std::io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        self.host = Some(Arc::new(read));
        self
    }

    /// Reads a file in the format that its extension names, with the files that it refers to.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Model> {
        let path = path.as_ref();
        let named = |error: Error| error.within(path.display());
        if let Some(host) = &self.host {
            let format = FileFormat::from_path(path)?;
            let bytes = host(path).map_err(|cause| named(cause.into()))?;
            return self.read_bytes(&bytes, format, path.parent()).map_err(named);
        }
        let (mut file, len) = open(path).map_err(named)?;
        let format = FileFormat::from_path(path)?;
        let mut model = self.read_from(&mut file, len, format, Folders::of_file(path)).map_err(named)?;
        model.origin.file = Some(resolved(path));
        Ok(model)
    }

    /// Reads a file's bytes. The files that it refers to are looked for in `folder`; without one, no file is opened.
    pub fn read_bytes(&self, mut bytes: &[u8], format: FileFormat, folder: Option<&Path>) -> Result<Model> {
        let len = bytes.len() as u64;
        self.read_from(&mut bytes, len, format, Folders::only(folder))
    }

    fn read_from(&self, input: &mut dyn Read, len: u64, format: FileFormat, folders: Folders) -> Result<Model> {
        let mut references = References::new(folders, &self.allowed, self.host.as_deref());
        let mut model = parse(input, len, format, &mut references)?;
        model.origin.dependencies = references.into_files().0;
        model.format.get_or_insert(format);
        if model.parts().iter().all(|part| part.geometry().vertex_count() == 0) {
            model.warnings.add(WarningKind::Empty, "the file holds no vertices");
        }
        Ok(model)
    }
}

fn parse(input: &mut dyn Read, len: u64, format: FileFormat, references: &mut References<'_>) -> Result<Model> {
    match format {
        FileFormat::Obj => obj::read(input, references),
        FileFormat::Stl | FileFormat::TextStl => stl::read(input, len),
        FileFormat::Gltf | FileFormat::Glb => gltf::read(input, len, references),
        FileFormat::Json => json::read(input, len),
        FileFormat::Xml3d => xml3d::read(input, len, references),
        FileFormat::Ply => ply::read(input, len, references),
        #[cfg(feature = "fbx")]
        FileFormat::Fbx => super::fbx::read(input, len, references),
        #[cfg(not(feature = "fbx"))]
        FileFormat::Fbx => Err(crate::error::error!(Unsupported, "this build lacks the fbx feature")),
    }
}

impl Model {
    /// Reads a file in the format that its extension names, with the files that it refers to. [`ReadOptions`] says
    /// where those may be.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::default().read(path)
    }

    /// Reads a file's bytes. The files that it refers to are looked for in `folder`; without one, no file is opened.
    pub fn from_bytes(bytes: &[u8], format: FileFormat, folder: Option<&Path>) -> Result<Self> {
        ReadOptions::default().read_bytes(bytes, format, folder)
    }
}

/// The other files that a model's file refers to and that exist: materials, images and buffers, in sorted order.
///
/// A file that is malformed gives those that could be made out.
pub fn referenced_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
    survey(path.as_ref(), u64::MAX).0
}

/// The files that the first `limit` bytes of a model name: those that are there, and those that are not.
pub(super) fn survey(path: &Path, limit: u64) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let mut references = References::survey(path);
    let follow = |references: &mut References<'_>| {
        let format = FileFormat::from_path(path)?;
        let (file, len) = open(path)?;
        let mut input = file.take(limit);
        match format {
            FileFormat::Obj => obj::follow_references(input, references),
            FileFormat::Gltf | FileFormat::Glb => gltf::follow_references(input, len.min(limit), references),
            FileFormat::Stl | FileFormat::TextStl | FileFormat::Json => Ok(()),
            FileFormat::Ply => ply::follow_references(input, references),
            format => parse(&mut input, len.min(limit), format, references).map(drop),
        }
    };
    drop(follow(&mut references));
    references.into_files()
}
