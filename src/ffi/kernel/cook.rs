//! An import in one call.

use std::ffi::c_void;

use super::convert::encoding_from;
use super::normals::weight_from;
use super::{MESHLANE_RAW_TANGENTS, largest_index, meshlane_mesh, write_indices};
use crate::Result;
use crate::error::ensure;
use crate::ffi::choice::choice;
use crate::ffi::pointer::{check_array, read_options, read_sized, slice};
use crate::ffi::{guard, meshlane_context, meshlane_status, meshlane_stream, meshlane_stream_mut};
use crate::kernel::{self, CookNormals, CookOptions, CookOutput, TangentOptions};
use crate::units::radians;

/// The mesh's own normals, or creased ones if it has none.
pub const MESHLANE_COOK_KEEP_NORMALS: u32 = 0;
/// Those of `meshlane_creased_normals`, whether the mesh has normals or not.
pub const MESHLANE_COOK_CREASED_NORMALS: u32 = 1;

/// The most attributes that one call takes. Their views are kept on the stack.
const MAX_ATTRIBUTES: usize = 32;

/// What a cooked mesh gets.
#[repr(C)]
pub struct meshlane_cook_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// A `MESHLANE_COOK_` value. By default the mesh's own are kept.
    pub normals: u32,
    /// In radians. In creased normals, faces that turn by this much keep a sharp edge. 0 is the default, 60 degrees;
    /// 1e-6 gives flat normals.
    pub crease_angle: f32,
    /// A `MESHLANE_WEIGHT_` value, for creased normals. Area times angle by default.
    pub weight: u32,
    /// As in `meshlane_tangent_options`. 0 by default.
    pub gltf_sign: u32,
    /// As in `meshlane_tangent_options`. 0 by default.
    pub never_zero: u32,
    /// Not 0: a geometry gets no tangents. By default it does if it has texture coordinates.
    pub no_tangents: u32,
}

impl meshlane_cook_options {
    pub(in crate::ffi) unsafe fn read(options: *const Self) -> Result<CookOptions> {
        // SAFETY: the caller vouches for the memory.
        let Self { normals, crease_angle, weight, gltf_sign, never_zero, no_tangents, .. } =
            unsafe { read_options(options) }?;
        let tangents =
            TangentOptions::default().gltf_sign(gltf_sign != 0).never_zero(never_zero != MESHLANE_RAW_TANGENTS);
        let options = CookOptions::default()
            .normals(choice(&[CookNormals::Keep, CookNormals::Creased], normals, "options.normals", "COOK")?)
            .weight(weight_from(weight)?)
            .tangents((no_tangents == 0).then_some(tangents));
        Ok(if crease_angle == 0.0 { options } else { options.crease_angle(radians(crease_angle)) })
    }
}

/// Where a cooked mesh goes. A stream that is absent, as by default, is not written and splits no vertices, except that
/// tangents depend on the normals and texture coordinates.
#[repr(C)]
pub struct meshlane_cook_output {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// The items that each stream has room for. One for each corner of the mesh is always enough.
    pub vertex_capacity: usize,
    /// Out: the vertices written, or those needed on `MESHLANE_ERROR_CAPACITY`.
    pub vertex_count: usize,
    /// Room for one index for each corner of the mesh.
    pub indices: *mut c_void,
    /// 2 or 4 bytes.
    pub index_size: u32,
    /// Three components, in the mesh's unit.
    pub position: meshlane_stream_mut,
    /// Three components.
    pub normal: meshlane_stream_mut,
    /// Two components.
    pub uv: meshlane_stream_mut,
    /// Four components, by MikkTSpace. They need the mesh's texture coordinates. Absent: none are computed.
    pub tangent: meshlane_stream_mut,
    /// One component, best `MESHLANE_FORMAT_U32`: a vertex of the mesh that this one is a copy of. Copy other attributes
    /// by it, and list them in `attributes`. Without that list the mesh's vertices may differ in anything, so none of them
    /// are joined.
    pub source: meshlane_stream_mut,
    /// A `MESHLANE_ENCODING_` value for `normal`, which then has that one's components. Plain by default.
    pub normal_encoding: u32,
    /// The same for `tangent`.
    pub tangent_encoding: u32,
    /// NULL, or the streams of the mesh that you will copy by `source`, such as colours and skin weights. Vertices join
    /// only when they are equal in these too.
    pub attributes: *const meshlane_stream,
    /// At most 32. With 0, an `attributes` that is not NULL says that there are none.
    pub attribute_count: usize,
}

/// From any triangles, indexed or loose, to the fewest vertices that hold what was asked for. Positions and texture
/// coordinates join when they are equal, and normals and tangents when they differ only by rounding: by at most 4e-6 in
/// each component. Triangles and their corners keep their order, and vertices are numbered by first use.
///
/// With too little room it returns `MESHLANE_ERROR_CAPACITY` and writes only `output->vertex_count`, so a capacity of 0
/// asks for the size; with no streams either, the size that all but `source` would need, or with `attributes`, all.
/// The output may overwrite the mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_cook(
    context: *mut meshlane_context,
    mesh: *const meshlane_mesh,
    options: *const meshlane_cook_options,
    output: *mut meshlane_cook_output,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory, and the output's size is checked before its count is written.
    unsafe {
        guard(context, "meshlane_cook", |context| {
            let mut mesh = meshlane_mesh::view(mesh)?;
            let raw = read_sized(output, "output")?;
            let has_count = raw.struct_size as usize >= std::mem::offset_of!(meshlane_cook_output, indices);
            ensure!(has_count, Argument, "output.struct_size is {}, which leaves out vertex_count", raw.struct_size);
            let index_size = if raw.vertex_capacity == 0 && raw.index_size == 0 { 4 } else { raw.index_size };
            let largest = largest_index(index_size, "output.index_size")?;
            let streams = |len| {
                Result::<_>::Ok(CookOutput {
                    position: raw.position.optional("output.position", len)?,
                    normal: raw.normal.optional("output.normal", len)?,
                    uv: raw.uv.optional("output.uv", len)?,
                    tangent: raw.tangent.optional("output.tangent", len)?,
                    source: raw.source.optional("output.source", len)?,
                    normal_encoding: encoding_from(raw.normal_encoding, "output.normal_encoding")?,
                    tangent_encoding: encoding_from(raw.tangent_encoding, "output.tangent_encoding")?,
                })
            };
            let asked = streams(0)?;
            let mut options = meshlane_cook_options::read(options)?;
            // Empty vectors are all NULL in C++, and whoever passes them asks for the size of everything.
            let is_query = raw.vertex_capacity == 0
                && [&asked.position, &asked.normal, &asked.uv, &asked.tangent, &asked.source]
                    .iter()
                    .all(|stream| stream.is_none());
            let has_uvs = mesh.uv.is_some() || mesh.triangle_count() == 0;
            ensure!(has_uvs || asked.tangent.is_none(), Missing, "the mesh has no tangents: it has no uv stream");
            ensure!(has_uvs || asked.uv.is_none(), Missing, "the mesh has no uv stream");
            if asked.tangent.is_none() && !is_query {
                options = options.tangents(None);
                options = if asked.normal.is_none() { options.normals(CookNormals::Omit) } else { options };
                mesh.uv = mesh.uv.filter(|_| asked.uv.is_some());
            }
            let given = raw.attribute_count;
            ensure!(given <= MAX_ATTRIBUTES, Limit, "output.attribute_count is {given}; the limit is {MAX_ATTRIBUTES}");
            let mut attributes = [mesh.position; MAX_ATTRIBUTES];
            for (number, stream) in slice(raw.attributes, given, "output.attributes")?.iter().enumerate() {
                attributes[number] =
                    stream.required(format_args!("output.attributes[{number}]"), mesh.vertex_count(), 1)?;
            }
            if !raw.attributes.is_null() || asked.source.is_none() {
                mesh = mesh.with_attributes(&attributes[..given]);
            }
            let cooked = kernel::cook(context, &mesh, &options.source(asked.source.is_some()))?;
            let count = cooked.vertex_count();
            let capacity = raw.vertex_capacity;
            (&raw mut (*output).vertex_count).write_unaligned(count);
            ensure!(
                count <= capacity,
                Capacity,
                "the mesh needs {count} vertices, but output.vertex_capacity is {capacity}"
            );
            let fits = count <= largest as usize + 1;
            ensure!(fits, Capacity, "the mesh needs {count} vertices, but output.index_size is 2; use 4 bytes");
            if count > 0 {
                check_array(raw.indices.cast::<u8>(), cooked.indices().len(), "output.indices")?;
            }
            cooked.write(streams(count)?)?;
            write_indices(cooked.indices(), raw.indices, index_size, "output.indices")
        })
    }
}
