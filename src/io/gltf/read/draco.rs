//! Reading `KHR_draco_mesh_compression`.

use std::collections::HashMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute, PointIndex};
use serde::Deserialize;
use serde_json::Value;

use super::room::Room;
use crate::Result;
use crate::buffer::Format;
use crate::buffer::arrays::{check_room, collected, push};
use crate::error::{ensure, error};
use crate::io::gltf::container::Bytes;
use crate::io::gltf::extensions::{DRACO, Named};
use crate::io::gltf::json::{Id, Semantics, Size};
use crate::io::gltf::numbers::given;
use crate::io::gltf::schema::{Accessor, BufferView, Primitive, Root, Shape};
use crate::io::gltf::semantics::component_type;
use crate::optimize::zeros;

/// About what the decoder holds for each face, which is more than it gives.
const FACE_BYTES: u64 = 64;

/// Gives each accessor of a compressed primitive a buffer view. The document's own views keep their numbers.
pub(super) fn decompress(root: &mut Root, views: &mut Vec<Bytes>, room: &mut Room) -> Result<()> {
    if !root.requires(DRACO) {
        return Ok(());
    }
    let mut meshes = std::mem::take(&mut root.meshes);
    let mut expansion = Expansion { root, views, room, filled: HashMap::new() };
    for (number, mesh) in meshes.iter_mut().enumerate() {
        for (place, primitive) in mesh.primitives.iter_mut().enumerate() {
            let Some(described) = primitive.rest.remove_extension(DRACO) else { continue };
            let place = format_args!("meshes[{number}]: primitives[{place}]: {DRACO}");
            expansion.run(primitive, &described).map_err(|error| error.within(place))?;
        }
    }
    let filled = expansion.filled;
    root.meshes = meshes;
    root.undeclare(DRACO);
    let named = Named::by(root)?;
    for (view, ..) in filled.into_keys().filter(|key| !named.views.contains(&key.0)) {
        views[view.at()] = Bytes::default();
    }
    Ok(())
}

/// The compressed view, an attribute's id in it or else none for the indices, and the accessor that the document gave.
type Array = (Id, Option<Id>, Option<Id>);

struct Expansion<'a> {
    root: &'a mut Root,
    views: &'a mut Vec<Bytes>,
    room: &'a mut Room,
    filled: HashMap<Array, Id>,
}

impl Expansion<'_> {
    fn run(&mut self, primitive: &mut Primitive, described: &Value) -> Result<()> {
        let view = given(Id::of(&described["bufferView"]), "bufferView")?;
        let ids =
            Semantics::deserialize(&described["attributes"]).map_err(|cause| error!(Parse, "attributes: {cause}"))?;
        let mut mesh = None;
        for (semantic, accessor) in &mut primitive.attributes.0 {
            if let Some(id) = ids.get(semantic) {
                *accessor = self.accessor((view, Some(id), Some(*accessor)), &mut mesh)?;
            }
        }
        primitive.indices = Some(self.accessor((view, None, primitive.indices), &mut mesh)?);
        primitive.mode = Some(Primitive::TRIANGLES);
        Ok(())
    }

    /// `mesh` is decoded only if an earlier primitive has not asked for the same.
    fn accessor(&mut self, array: Array, mesh: &mut Option<Mesh>) -> Result<Id> {
        if let Some(&known) = self.filled.get(&array) {
            return Ok(known);
        }
        let (view, id, given) = array;
        let mesh = match mesh {
            Some(mesh) => mesh,
            None => mesh.insert(self.decode(view)?),
        };
        let old = given.map(|given| self.root.accessors.entry("accessors", given)).transpose()?;
        // Primitives can share an accessor that describes the different data of each.
        let vacant = given.filter(|_| old.is_some_and(|old| old.buffer_view.is_none()));
        let mut accessor = old.cloned().unwrap_or_default();
        match id {
            Some(id) => {
                let attribute = mesh
                    .attribute_by_unique_id(id.0)
                    .ok_or_else(|| error!(Parse, "the data has no attribute {}", id.0))?;
                self.fill_vertices(&mut accessor, attribute, mesh.num_points())?;
            }
            None => self.fill_indices(&mut accessor, mesh)?,
        }
        let number = match vacant {
            Some(number) => {
                self.root.accessors[number] = accessor;
                number
            }
            None => self.root.accessors.add(accessor)?,
        };
        self.filled.try_reserve(1)?;
        self.filled.insert(array, number);
        Ok(number)
    }

    /// The decoder aborts when memory runs out, but it obeys limits. So they rise for as long as there is room for them.
    fn decode(&mut self, view: Id) -> Result<Mesh> {
        self.root.buffer_views.entry("bufferViews", view)?;
        let bytes = &self.views[view.at()];
        let mut most = bytes.len() as u64 * 32 + (1 << 16);
        loop {
            // Many primitives can name one view.
            self.room.spend(bytes.len(), 1)?;
            most = most.min(self.room.left);
            check_room(most as usize, 5)?;
            let limits = DecodeLimits::default().with_max_points(most / 16).with_max_faces(most / FACE_BYTES);
            let mut input = DecoderBuffer::new(bytes).with_limits(limits.with_max_decoded_bytes(most));
            let mut mesh = Mesh::new();
            match MeshDecoder::new().decode(&mut input, &mut mesh) {
                Ok(()) => return Ok(mesh),
                Err(cause) if cause.kind() != ErrorKind::LimitExceeded => {
                    return Err(error!(Parse, "the compressed data is damaged: {cause}"));
                }
                Err(_) if most == self.room.left => return Err(self.room.exceeded()),
                Err(_) => most = most.saturating_mul(2),
            }
        }
    }

    fn fill_vertices(&mut self, accessor: &mut Accessor, attribute: &PointAttribute, count: usize) -> Result<()> {
        let format = match attribute.data_type() {
            DataType::Int8 => Format::I8,
            DataType::Uint8 => Format::U8,
            DataType::Int16 => Format::I16,
            DataType::Uint16 => Format::U16,
            DataType::Uint32 => Format::U32,
            DataType::Float32 => Format::F32,
            other => return Err(error!(Unsupported, "an attribute is {other:?}, which glTF does not hold")),
        };
        let components = usize::from(attribute.num_components());
        ensure!((1..=4).contains(&components), Unsupported, "an attribute has {components} components");
        let item = components * format.size();
        let stride = item.next_multiple_of(4);
        let mut bytes = zeros(self.room.spend(count, stride)?)?;
        for (point, output) in bytes.chunks_exact_mut(stride).enumerate() {
            let start = (attribute.mapped_index(PointIndex(point as u32)).0 as usize)
                .saturating_mul(attribute.byte_stride() as usize);
            ensure!(attribute.buffer().try_read(start, &mut output[..item]), Parse, "vertex {point} has no value");
        }
        let view =
            BufferView { byte_stride: Some(Size(stride)), target: Some(BufferView::VERTICES), ..Default::default() };
        self.fill(accessor, bytes, view, (count, components, format))
    }

    fn fill_indices(&mut self, accessor: &mut Accessor, mesh: &Mesh) -> Result<()> {
        let format = if mesh.num_points() < u16::MAX.into() { Format::U16 } else { Format::U32 };
        self.room.spend(mesh.num_faces(), FACE_BYTES as usize)?;
        let corners = mesh.faces().as_flattened();
        let bytes = collected(corners.iter().flat_map(|point| point.0.to_le_bytes().into_iter().take(format.size())))?;
        let view = BufferView { target: Some(BufferView::INDICES), ..Default::default() };
        self.fill(accessor, bytes, view, (corners.len(), 1, format))
    }

    /// The data decides the accessor's shape, whatever the document said.
    fn fill(
        &mut self,
        accessor: &mut Accessor,
        bytes: Vec<u8>,
        view: BufferView,
        (count, components, format): (usize, usize, Format),
    ) -> Result<()> {
        push(self.views, bytes.into())?;
        accessor.buffer_view = Some(self.root.buffer_views.add(view)?);
        accessor.byte_offset = None;
        accessor.component_type = component_type(format);
        accessor.count = Some(Size(count));
        accessor.shape = Shape::of(components);
        accessor.normalized.take_if(|_| format == Format::F32);
        if components != 3 {
            (accessor.min, accessor.max) = Default::default();
        }
        Ok(())
    }
}
