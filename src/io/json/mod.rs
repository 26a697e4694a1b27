//! The JSON of three.js's `BufferGeometry`.

mod materials;
mod numbers;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use crate::buffer::Format;
use crate::geometry::Primitive;

/// Each typed array, with its format when plain and when normalized.
const ARRAY_TYPES: [(&str, Format, Option<Format>); 8] = [
    ("Float32Array", Format::F32, None),
    ("Uint8Array", Format::U8, Some(Format::Unorm8)),
    ("Int8Array", Format::I8, Some(Format::Snorm8)),
    ("Uint16Array", Format::U16, Some(Format::Unorm16)),
    ("Int16Array", Format::I16, Some(Format::Snorm16)),
    ("Uint32Array", Format::U32, None),
    ("Int32Array", Format::I32, None),
    ("Uint8ClampedArray", Format::U8, Some(Format::Unorm8)),
];

/// three.js says what a geometry draws on the object that holds it, so this key of `userData` says it here.
const PRIMITIVE_KEY: &str = "meshlanePrimitive";
const PRIMITIVES: [(&str, Primitive); 4] = [
    ("triangleStrip", Primitive::TriangleStrip),
    ("lines", Primitive::Lines),
    ("lineStrip", Primitive::LineStrip),
    ("points", Primitive::Points),
];

const DYNAMIC_DRAW_USAGE: u32 = 35048;
