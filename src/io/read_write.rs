//! From a path or bytes to the reader of a format, and from a model to its writer.

use std::io::{Read, Write};
use std::path::Path;

use super::disk::{Staged, open};
use super::obj::Companions;
use super::references::looking_up;
use super::{gltf, json, obj, stl};
use crate::Result;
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

impl Model {
    /// Reads a file in the format that its extension names, with the files that it refers to.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let opened = open(path).map_err(|error| error.within(path.display()))?;
        let format = FileFormat::from_path(path)?;
        looking_up(|| Self::read_from(opened.0, opened.1, format, path.parent()))
            .0
            .map_err(|error| error.within(path.display()))
    }

    /// Reads a file's bytes. The files that it refers to are looked for in `folder`; without one, no file is opened.
    pub fn from_bytes(bytes: &[u8], format: FileFormat, folder: Option<&Path>) -> Result<Self> {
        looking_up(|| Self::read_from(bytes, bytes.len() as u64, format, folder)).0
    }

    pub(super) fn read_from(mut input: impl Read, len: u64, format: FileFormat, folder: Option<&Path>) -> Result<Self> {
        let input: &mut dyn Read = &mut input;
        let mut model = match format {
            FileFormat::Obj => obj::read(input, folder),
            FileFormat::Stl | FileFormat::TextStl => stl::read(input, len),
            FileFormat::Gltf | FileFormat::Glb => gltf::read(input, len, folder),
            FileFormat::Json => json::read(input, len),
            FileFormat::Xml3d => super::xml3d::read(input, len, folder),
            FileFormat::Ply => super::ply::read(input, len, folder),
            #[cfg(feature = "fbx")]
            FileFormat::Fbx => super::fbx::read(input, len, folder),
            #[cfg(not(feature = "fbx"))]
            FileFormat::Fbx => Err(crate::error::error!(Unsupported, "this build lacks the fbx feature")),
        }?;
        model.format.get_or_insert(format);
        if model.parts().iter().all(|part| part.geometry().vertex_count() == 0) {
            model.warnings.add(WarningKind::Empty, "the file holds no vertices");
        }
        Ok(model)
    }

    /// Writes a file in the format that its extension names, and returns warnings that name whatever was dropped or
    /// repaired. The file appears whole or not at all.
    ///
    /// `NAME.obj` puts its materials beside itself, as `NAME.mtl` and `NAME.0.png` onward.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        self.write_as(&path, FileFormat::from_path(&path)?)
    }

    /// As [`write`](Self::write), whatever the extension.
    pub fn write_as(&self, path: impl AsRef<Path>, format: FileFormat) -> Result<Vec<Warning>> {
        self.write_sparing(path, format, |_| false)
    }

    /// As [`write_as`](Self::write_as), but the materials and images beside it take other names than those that
    /// `is_spared` holds for, such as the [`referenced_files`](super::referenced_files) of other models.
    pub fn write_sparing(
        &self,
        path: impl AsRef<Path>,
        format: FileFormat,
        is_spared: impl Fn(&Path) -> bool,
    ) -> Result<Vec<Warning>> {
        let mut companions = Companions::new(path.as_ref(), &is_spared);
        let mut warnings = Warnings::default();
        let main =
            Staged::new(path.as_ref(), |output| self.write_to(output, format, Some(&mut companions), &mut warnings))?;
        companions.commit_with(main)?;
        Ok(warnings.into_vec())
    }

    /// The bytes of one file, and the warnings. OBJ keeps only the names of its materials.
    pub fn to_bytes(&self, format: FileFormat) -> Result<(Vec<u8>, Vec<Warning>)> {
        let (mut bytes, mut warnings) = (InMemory(Vec::new()), Warnings::default());
        self.write_to(&mut bytes, format, None, &mut warnings)?;
        Ok((bytes.0, warnings.into_vec()))
    }

    fn write_to(
        &self,
        output: &mut dyn Write,
        format: FileFormat,
        companions: Option<&mut Companions<'_>>,
        warnings: &mut Warnings,
    ) -> Result<()> {
        self.parts.iter().try_for_each(|part| part.geometry.validate())?;
        if self.gltf.is_none() || !matches!(format, FileFormat::Gltf | FileFormat::Glb) {
            self.source_only.iter().for_each(|what| warnings.add(WarningKind::Dropped, format!("dropped {what}")));
        }
        if self.packing.is_some() && !matches!(format, FileFormat::Gltf | FileFormat::Glb) {
            warnings.add(WarningKind::Dropped, "only glTF holds quantized or compressed data and levels of detail");
        }
        if format != FileFormat::Json && !self.user_data.is_empty() {
            warnings.add(WarningKind::Dropped, "dropped the geometry's userData");
        }
        match format {
            FileFormat::Obj => obj::write(self, output, companions, warnings),
            FileFormat::Stl => stl::write_binary(self, output, warnings),
            FileFormat::TextStl => stl::write_text(self, output, warnings),
            FileFormat::Gltf | FileFormat::Glb => gltf::write(self, format == FileFormat::Glb, output, warnings),
            FileFormat::Json => json::write(self, output, warnings),
            FileFormat::Ply => super::ply::write(self, output, warnings),
            FileFormat::Fbx => Err(crate::error::error!(Unsupported, "FBX is read only; write another format")),
            FileFormat::Xml3d => Err(crate::error::error!(Unsupported, "XML3D is read only; write another format")),
        }
    }
}
