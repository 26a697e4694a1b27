//! Reading `KHR_draco_mesh_compression`.

use std::collections::HashSet;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex};
use serde_json::{Value, json};

use super::decompress::{DRACO, Room};
use super::remove_extension;
use crate::Result;
use crate::buffer::arrays::collected;
use crate::error::{ensure, error};
use crate::io::gltf::accessor::view_bytes;
use crate::io::gltf::container::Buffer;
use crate::io::gltf::fields::{Fields, as_size};
use crate::io::gltf::pack::{VIEW_REFERENCES, remove_entries};
use crate::optimize::zeros;

/// About what the decoder holds for each face, which is more than it gives.
const FACE_BYTES: u64 = 64;

/// Gives each accessor of a compressed primitive a buffer view, and removes those of the compressed data.
pub(super) fn decompress(document: &mut Value, buffers: &mut Vec<Buffer>, room: &mut Room) -> Result<()> {
    let mut spent = HashSet::new();
    for mesh in 0..document.list("meshes").len() {
        for number in 0..document["meshes"][mesh].list("primitives").len() {
            let primitive = &mut document["meshes"][mesh]["primitives"][number];
            let Some(described) = remove_extension(primitive, DRACO) else { continue };
            let mut expansion = Expansion { primitive: primitive.clone(), document, buffers, room };
            let place = format_args!("meshes[{mesh}]: primitives[{number}]: {DRACO}");
            spent.insert(expansion.run(&described).map_err(|error| error.within(place))?);
            let primitive = expansion.primitive;
            document["meshes"][mesh]["primitives"][number] = primitive;
        }
    }
    let kept: Vec<_> = (0..document.list("bufferViews").len()).map(|view| !spent.contains(&view)).collect();
    remove_entries(document, "bufferViews", &kept, VIEW_REFERENCES);
    Ok(())
}

struct Expansion<'a> {
    document: &'a mut Value,
    buffers: &'a mut Vec<Buffer>,
    room: &'a mut Room,
    primitive: Value,
}

impl Expansion<'_> {
    /// Returns the buffer view that it decoded.
    fn run(&mut self, described: &Value) -> Result<usize> {
        let view = described.size("bufferView")?;
        let mesh = self.decode(view)?;
        for (semantic, _) in described["attributes"].members() {
            let Some(accessor) = as_size(&self.primitive["attributes"][semantic]) else { continue };
            let id = described["attributes"].size(semantic)?;
            let attribute = u32::try_from(id).ok().and_then(|id| mesh.attribute_by_unique_id(id));
            let attribute =
                attribute.ok_or_else(|| error!(Parse, "the data has no attribute {id} for {semantic:?}"))?;
            self.add_attribute(accessor, attribute, mesh.num_points())?;
        }
        let accessor =
            as_size(&self.primitive["indices"]).unwrap_or_else(|| self.document.append("accessors", json!({})));
        let size = if mesh.num_points() < u16::MAX.into() { 2 } else { 4 };
        self.room.spend(mesh.num_faces(), FACE_BYTES as usize)?;
        let indices = mesh.faces().as_flattened().iter().flat_map(|point| point.0.to_le_bytes().into_iter().take(size));
        let described = json!({"componentType": 5121 + size, "type": "SCALAR", "count": mesh.num_faces() * 3});
        self.fill(accessor, collected(indices)?, json!({"target": 34963}), described)?;
        (self.primitive["indices"], self.primitive["mode"]) = (accessor.into(), 4.into());
        Ok(view)
    }

    fn decode(&mut self, view: usize) -> Result<Mesh> {
        let bytes = view_bytes(self.document.entry("bufferViews", view)?, self.buffers)?;
        // Many primitives can name one view.
        self.room.spend(bytes.len(), 1)?;
        let left = self.room.left;
        let limits = DecodeLimits::default().with_max_points(left / 16).with_max_faces(left / FACE_BYTES);
        let (mut input, mut mesh) =
            (DecoderBuffer::new(bytes).with_limits(limits.with_max_decoded_bytes(left)), Mesh::new());
        MeshDecoder::new().decode(&mut input, &mut mesh).map_err(|cause| match cause.kind() {
            ErrorKind::LimitExceeded => self.room.exceeded(),
            _ => error!(Parse, "the compressed data is damaged: {cause}"),
        })?;
        Ok(mesh)
    }

    fn add_attribute(&mut self, accessor: usize, attribute: &PointAttribute, count: usize) -> Result<()> {
        let (code, size) = match attribute.data_type() {
            DataType::Int8 => (5120, 1),
            DataType::Uint8 => (5121, 1),
            DataType::Int16 => (5122, 2),
            DataType::Uint16 => (5123, 2),
            DataType::Uint32 => (5125, 4),
            DataType::Float32 => (5126, 4),
            other => return Err(error!(Unsupported, "an attribute is {other:?}, which glTF does not hold")),
        };
        let components = usize::from(attribute.num_components());
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(components.wrapping_sub(1));
        let kind = kind.ok_or_else(|| error!(Unsupported, "an attribute has {components} components"))?;
        let (item, stride) = (components * size, (components * size).next_multiple_of(4));
        let mut bytes = zeros(self.room.spend(count, stride)?)?;
        for (point, output) in bytes.chunks_exact_mut(stride).enumerate() {
            let start = (attribute.mapped_index(PointIndex(point as u32)).0 as usize)
                .saturating_mul(attribute.byte_stride() as usize);
            ensure!(attribute.buffer().try_read(start, &mut output[..item]), Parse, "vertex {point} has no value");
        }
        let described = json!({"componentType": code, "type": kind, "count": count});
        self.fill(accessor, bytes, json!({"byteStride": stride, "target": 34962}), described)
    }

    /// Makes an accessor one of these bytes. The data decides its shape, whatever the document said.
    fn fill(&mut self, accessor: usize, bytes: Vec<u8>, mut view: Value, mut described: Value) -> Result<()> {
        ensure!(
            self.document.entry("accessors", accessor)?.is_object(),
            Parse,
            "accessors[{accessor}] is not an object"
        );
        (view["buffer"], view["byteLength"]) = (self.buffers.len().into(), bytes.len().into());
        self.buffers.push(bytes.into());
        described["bufferView"] = self.document.append("bufferViews", view).into();
        let old = &mut self.document["accessors"][accessor];
        described.members().for_each(|(key, value)| old[key] = value.clone());
        old.remove("byteOffset");
        if described["componentType"] == 5126 {
            old.remove("normalized");
        }
        if old.get("min").is_some() && described["type"] != "VEC3" {
            ["min", "max"].iter().for_each(|key| drop(old.remove(key)));
        }
        Ok(())
    }
}
