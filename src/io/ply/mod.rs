//! PLY, the format of scans.

mod body;
mod header;
mod read;
mod write;

pub(super) use read::{follow_references, read};
pub(super) use write::write;

use crate::buffer::Format;

/// Each type's two names, and its format. `None` is a double.
const TYPES: [(&str, &str, Option<Format>); 8] = [
    ("char", "int8", Some(Format::I8)),
    ("uchar", "uint8", Some(Format::U8)),
    ("short", "int16", Some(Format::I16)),
    ("ushort", "uint16", Some(Format::U16)),
    ("int", "int32", Some(Format::I32)),
    ("uint", "uint32", Some(Format::U32)),
    ("float", "float32", Some(Format::F32)),
    ("double", "float64", None),
];

/// The attributes that several properties make up, with the names that programs give those. The first is written.
const PROPERTIES: [(&str, &[&[&str]]); 4] = {
    use crate::geometry::{COLOR, NORMAL, POSITION, UV};
    [
        (POSITION, &[&["x", "y", "z"]]),
        (NORMAL, &[&["nx", "ny", "nz"], &["normal_x", "normal_y", "normal_z"]]),
        (UV, &[&["s", "t"], &["u", "v"], &["texture_u", "texture_v"], &["texture_s", "texture_t"]]),
        (
            COLOR,
            &[
                &["red", "green", "blue", "alpha"],
                &["red", "green", "blue"],
                &["r", "g", "b", "a"],
                &["r", "g", "b"],
                &["diffuse_red", "diffuse_green", "diffuse_blue"],
            ],
        ),
    ]
};
