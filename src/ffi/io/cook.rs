//! Making a whole model ready for the GPU.

use super::model::meshlane_model;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::pointer::{borrow_mut, read_options, slice};
use crate::ffi::status::meshlane_status;
use crate::io::CookOptions;
use crate::units::radians;

/// What a cooked model gets beyond the defaults.
#[repr(C)]
pub struct meshlane_model_cook_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// In radians. Above 0: make normals even where the file has them, with a sharp edge where faces turn by this much.
    /// By default a part keeps its own, or else gets ones that are creased at 60 degrees.
    pub crease_angle: f32,
    /// Not 0: no part has tangents. By default those with texture coordinates do.
    pub no_tangents: u32,
    /// Above 0: replace each part with one of at most this share of its triangles, up to 1. 0 by default.
    pub simplify: f32,
    /// For each level of detail to add, its largest share of the triangles. glTF holds them as MSFT_lod. NULL by default.
    pub lods: *const f32,
    /// The number of `lods`, up to 16. 0 by default.
    pub lod_count: usize,
    /// Not 0: round the positions, and have glTF hold the vertices by KHR_mesh_quantization. 0 by default.
    pub quantize: u32,
    /// Not 0: have glTF hold its data by EXT_meshopt_compression. 0 by default.
    pub compress: u32,
}

/// Makes every part ready to draw, as `meshlane cook` does: normals weighted by angle where it has none, MikkTSpace
/// tangents where it has texture coordinates, no triangles without area, and the fewest vertices, in the order that
/// suits the GPU's caches. The model's warnings then count what was dropped or repaired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_cook(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
    options: *const meshlane_model_cook_options,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_model_cook", |context| {
            let (handle, raw) = (borrow_mut(model, "model")?, read_options(options)?);
            let mut options = CookOptions::default()
                .tangents(raw.no_tangents == 0)
                .lods(slice(raw.lods, raw.lod_count, "options.lods")?)
                .quantize(raw.quantize != 0)
                .compress(raw.compress != 0);
            options = if raw.crease_angle == 0.0 { options } else { options.crease(radians(raw.crease_angle)) };
            options = if raw.simplify == 0.0 { options } else { options.simplify(raw.simplify) };
            handle.warnings = handle.model.cook(context, &options)?;
            Ok(())
        })
    }
}
