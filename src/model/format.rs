//! The formats, and how a file name picks one.

use std::path::Path;

use crate::Result;
use crate::error::error;

/// A kind of model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileFormat {
    /// Wavefront OBJ, with its MTL file and textures.
    Obj,
    /// STL. It is read in either form, and written as binary.
    Stl,
    /// STL, written as text with a solid for each group.
    TextStl,
    /// glTF 2.0 as JSON. It is written as one file, with its data inside.
    Gltf,
    /// Binary glTF 2.0.
    Glb,
    /// One geometry in the JSON of three.js's `BufferGeometry`.
    Json,
    /// XML3D. It is read only.
    Xml3d,
    /// PLY. It is read in any form, and written as binary.
    Ply,
    /// FBX. It is read only, and needs the `fbx` feature.
    Fbx,
}

impl FileFormat {
    const ALL: &[Self] =
        &[Self::Obj, Self::Stl, Self::TextStl, Self::Gltf, Self::Glb, Self::Json, Self::Xml3d, Self::Ply, Self::Fbx];

    /// The format that a file's extension names, in any letter case.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_extension(&path.extension().unwrap_or_default().to_string_lossy())
            .map_err(|error| error.within(path.display()))
    }

    /// The format that an extension names, in any letter case, with or without its dot.
    pub fn from_extension(extension: &str) -> Result<Self> {
        let extension = extension.strip_prefix('.').unwrap_or(extension);
        Self::ALL.iter().copied().find(|format| format.extension().eq_ignore_ascii_case(extension)).ok_or_else(|| {
            let mut known: Vec<_> = Self::ALL.iter().map(|format| format.extension()).collect();
            known.dedup();
            error!(Unsupported, "the extension {extension:?} names no model format; use one of .{}", known.join(" ."))
        })
    }

    /// Whether models can be written in it, as well as read.
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Xml3d | Self::Fbx)
    }

    /// Its extension, in lower case and without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Obj => "obj",
            Self::Stl | Self::TextStl => "stl",
            Self::Gltf => "gltf",
            Self::Glb => "glb",
            Self::Json => "json",
            Self::Xml3d => "xml",
            Self::Ply => "ply",
            Self::Fbx => "fbx",
        }
    }
}
