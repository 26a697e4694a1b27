//! The buffer views, end to end in the one buffer.

use std::borrow::Cow;
use std::io::Write;

use super::compress::compressed;
use super::items::{Items, Kind};
use crate::Result;
use crate::buffer::arrays::{check_room_at, push, repeated, with_capacity};
use crate::io::gltf::accessor::Stored;
use crate::io::gltf::container::{self, Form};
use crate::io::gltf::extensions::MESHOPT;
use crate::io::gltf::json::{Id, Size, to_value};
use crate::io::gltf::references::Role;
use crate::io::gltf::schema::{Buffer, BufferView, Meshopt, Root};

pub(super) enum Body<'a> {
    /// A view of the source that is not written.
    Gone,
    Bytes(Cow<'a, [u8]>),
    /// A view of the source with this length, as zeros but for these arrays.
    Masked(usize, Vec<Stored<'a>>),
    /// Arrays of one kind, and the bytes that they take.
    Joined(Vec<Items<'a>>, usize),
}

pub(super) struct View<'a> {
    pub described: BufferView,
    pub body: Body<'a>,
}

/// The bytes that an array takes in a view. Only indices may be followed by what is not on a multiple of four.
fn padded_len(items: &Items<'_>) -> usize {
    if items.kind.role == Role::Other { items.len().next_multiple_of(4) } else { items.len() }
}

impl<'a> View<'a> {
    /// An empty one for arrays of this kind.
    pub fn of(kind: Kind) -> Self {
        let (target, byte_stride) = match kind.role {
            Role::Vertices => (Some(BufferView::VERTICES), Some(Size(kind.stride))),
            Role::Triangles | Role::Indices => (Some(BufferView::INDICES), None),
            Role::Places | Role::Other => (None, None),
        };
        Self {
            described: BufferView { target, byte_stride, ..BufferView::default() },
            body: Body::Joined(Vec::with_capacity(1), 0),
        }
    }

    pub fn stays(&self) -> bool {
        !matches!(self.body, Body::Gone)
    }

    /// Returns where the array starts.
    pub fn append(&mut self, items: Items<'a>) -> Result<usize> {
        let Body::Joined(arrays, len) = &mut self.body else { return Ok(0) };
        let start = std::mem::replace(len, *len + padded_len(&items));
        push(arrays, items).map(|()| start)
    }
}

impl Body<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Gone => 0,
            Self::Bytes(bytes) => bytes.len(),
            Self::Masked(len, _) | Self::Joined(_, len) => *len,
        }
    }

    fn write(&self, output: &mut dyn Write) -> Result<()> {
        match self {
            Self::Gone => Ok(()),
            Self::Bytes(bytes) => Ok(output.write_all(bytes)?),
            Self::Masked(len, arrays) => {
                let mut bytes = repeated(0, *len)?;
                for array in arrays {
                    let place = &mut bytes[array.offset.min(*len)..];
                    if array.stride == array.item_bytes {
                        let len = array.count * array.stride;
                        place[..len].copy_from_slice(&array.bytes[..len]);
                    } else {
                        (0..array.count).for_each(|item| {
                            place[item * array.stride..][..array.item_bytes].copy_from_slice(array.item(item))
                        });
                    }
                }
                Ok(output.write_all(&bytes)?)
            }
            Self::Joined(arrays, _) => arrays.iter().try_for_each(|items| {
                items.write(output)?;
                Ok(output.write_all(&[0; 3][..padded_len(items) - items.len()])?)
            }),
        }
    }

    /// Compresses it, if it can be, and returns how that is described but for its place.
    fn compress(&mut self) -> Result<Option<Meshopt>> {
        let Self::Joined(arrays, len) = &*self else { return Ok(None) };
        let mut plain = with_capacity(*len)?;
        self.write(&mut plain)?;
        let Some((described, bytes)) = compressed(&plain, arrays[0].kind)? else { return Ok(None) };
        *self = Self::Bytes(bytes.into());
        Ok(Some(described))
    }
}

pub(super) fn write(
    mut root: Root,
    views: Vec<View<'_>>,
    compress: bool,
    form: Form,
    output: &mut dyn Write,
) -> Result<()> {
    let mut bodies = with_capacity(views.len())?;
    let mut entries = with_capacity(views.len())?;
    let mut end = 0;
    // Compressed views have their places in a second buffer, which holds nothing.
    let mut expanded_end = 0;
    for View { mut described, mut body } in views {
        check_room_at(bodies.len())?;
        let len = body.len();
        let meshopt = if compress { body.compress()? } else { None };
        let place = |buffer, start, len| (Some(Id(buffer)), Some(Size(start)), Some(Size(len)));
        (described.buffer, described.byte_offset, described.byte_length) = place(0, end, len);
        if let Some(mut meshopt) = meshopt {
            (meshopt.buffer, meshopt.byte_offset, meshopt.byte_length) = place(0, end, body.len());
            (described.buffer, described.byte_offset, described.byte_length) = place(1, expanded_end, len);
            described.rest.set_extension(MESHOPT, to_value(&meshopt));
            expanded_end += len.next_multiple_of(4);
        }
        end += body.len().next_multiple_of(4);
        entries.push(described);
        bodies.push(body);
    }
    root.buffer_views = entries.into();
    let first = root.buffers.take().into_iter().next().unwrap_or_default();
    if end > 0 {
        root.buffers.add(Buffer { byte_length: Some(Size(end)), ..first })?;
    }
    if expanded_end > 0 {
        let mut fallback = Buffer { byte_length: Some(Size(expanded_end)), ..Buffer::default() };
        fallback.rest.set_extension(MESHOPT, serde_json::json!({"fallback": true}));
        root.buffers.add(fallback)?;
        root.require(MESHOPT);
    }
    container::write(root, form, end, output, |output| {
        bodies.iter().try_for_each(|body| {
            body.write(output)?;
            Ok(output.write_all(&[0; 3][..body.len().wrapping_neg() % 4])?)
        })
    })
}
