//! Preparing a whole model.

use std::ffi::c_char;

use super::model::meshlane_model;
use crate::Result;
use crate::ffi::choice::choice;
use crate::ffi::context::{guard, meshlane_context};
use crate::ffi::geometry::meshlane_geometry_weld_options;
use crate::ffi::kernel::weight_from;
use crate::ffi::pointer::{borrow_mut, read_options, read_sized, slice, text, write_sized};
use crate::ffi::status::meshlane_status;
use crate::recipe::{Normals, Recipe, Report, Tangents, Textures};
use crate::units::{Length, meters, radians};

/// A mesh keeps its own normals. If it is cooked and has none, it gets creased ones, or flat ones if it came from glTF.
pub const MESHLANE_RECIPE_NORMALS_KEEP: u32 = 0;
/// Faces join wherever their positions are equal, and each side of a sheet has its own.
pub const MESHLANE_RECIPE_NORMALS_SEAMLESS: u32 = 1;
/// Faces join by index, so a texture seam shows: the normals of three.js.
pub const MESHLANE_RECIPE_NORMALS_SMOOTH: u32 = 2;
/// Each face has its own.
pub const MESHLANE_RECIPE_NORMALS_FLAT: u32 = 3;
/// Faces join by position, except across sharp edges.
pub const MESHLANE_RECIPE_NORMALS_CREASED: u32 = 4;

/// A mesh keeps its own tangents while it keeps its normals. If it is cooked, missing and broken ones are made.
pub const MESHLANE_RECIPE_TANGENTS_KEEP: u32 = 0;
/// They are made again, as normal-map bakers make them.
pub const MESHLANE_RECIPE_TANGENTS_MIKKTSPACE: u32 = 1;
/// They are made again, as three.js makes them.
pub const MESHLANE_RECIPE_TANGENTS_THREE: u32 = 2;

/// glTF holds its images, and so stands alone.
pub const MESHLANE_TEXTURES_EMBED: u32 = 0;
/// They go in files beside it, which the models of one folder share.
pub const MESHLANE_TEXTURES_BESIDE: u32 = 1;
/// It refers to the files that the input did, and holds those that were inside.
pub const MESHLANE_TEXTURES_KEEP: u32 = 2;

/// How far a recipe moved the surface, in metres: 0 for a step that was not asked for. Set `struct_size`.
#[repr(C)]
pub struct meshlane_cook_report {
    pub struct_size: u32,
    /// The largest distance that was measured between the simplified surface and the original, at rest.
    pub simplify_error: f32,
    /// The same for each level of detail against the full mesh, finest first.
    pub lod_errors: [f32; 16],
    /// The farthest that quantizing moved a vertex.
    pub quantization_error: f32,
}

/// A recipe: the steps that prepare a model. Every field is 0 or NULL by default.
#[repr(C)]
pub struct meshlane_model_cook_options {
    /// `sizeof` this struct, in bytes.
    pub struct_size: u32,
    /// In radians. Above 0: make normals even where the file has them, with a sharp edge where faces turn by this much.
    pub crease_angle: f32,
    /// Not 0: no part has tangents.
    pub no_tangents: u32,
    /// Above 0: leave at most this share of the model's triangles, up to 1. Meshes that met still meet, and none gets a hole.
    pub simplify: f32,
    /// For each level of detail to add, its largest share of the triangles. glTF holds them as MSFT_lod.
    pub lods: *const f32,
    /// The number of `lods`, up to 16.
    pub lod_count: usize,
    /// Not 0: round the positions, and have glTF hold vertices and keyframes by KHR_mesh_quantization.
    pub quantize: u32,
    /// Not 0: have glTF hold its data by EXT_meshopt_compression.
    pub compress: u32,
    /// Above 0: simplify for as long as the surface stays within so many metres, or until `simplify` is reached.
    pub simplify_error: f32,
    /// Not 0: join the parts that share a material and never move apart. Parts and placements are numbered again.
    pub merge: u32,
    /// Not 0: drop the attributes that no material reads.
    pub drop_unused: u32,
    /// A `MESHLANE_TEXTURES_` value.
    pub textures: u32,
    /// A `MESHLANE_RECIPE_NORMALS_` value.
    pub normals: u32,
    /// A `MESHLANE_WEIGHT_` value, for the normals that are made.
    pub normal_weight: u32,
    /// Above 0: make creased normals whose corners meet in cells of so many metres, in place of at equal positions.
    pub crease_cell: f32,
    /// A `MESHLANE_RECIPE_TANGENTS_` value.
    pub tangents: u32,
    /// Not NULL: weld first, as `meshlane_geometry_weld` does.
    pub weld: *const meshlane_geometry_weld_options,
    /// Not NULL: drop every attribute but the positions and these, which have commas between them.
    pub keep: *const c_char,
    /// Not 0: move the middle of the whole scene's box to the origin.
    pub center: u32,
    /// Not 0: run only the steps that are named, as `meshlane process` does. Merging, simplifying, levels of detail,
    /// quantizing and compressing need the cook, and bring it back.
    pub no_cook: u32,
    /// Not NULL: gets the errors.
    pub report: *mut meshlane_cook_report,
}

impl meshlane_model_cook_options {
    unsafe fn recipe(&self) -> Result<Recipe> {
        use Normals::{Creased, Flat, Keep, Seamless, Smooth};
        let normals =
            choice(&[Keep, Seamless, Smooth, Flat, Creased], self.normals, "options.normals", "RECIPE_NORMALS")?;
        let methods = [Tangents::Keep, Tangents::MikkTSpace, Tangents::Three];
        let tangents = choice(&methods, self.tangents, "options.tangents", "RECIPE_TANGENTS")?;
        let places = [Textures::Embed, Textures::Beside, Textures::Keep];
        let mut recipe = Recipe::empty()
            .drop_unused(self.drop_unused != 0)
            .tangents(if self.no_tangents == 0 { tangents } else { Tangents::Remove })
            .cook(self.no_cook == 0)
            .merge(self.merge != 0)
            .quantize(self.quantize != 0)
            .compress(self.compress != 0)
            .textures(choice(&places, self.textures, "options.textures", "TEXTURES")?)
            .center(self.center != 0);
        let given = |value: f32| Some(value).filter(|&value| value != 0.0).into_iter();
        recipe = given(self.crease_angle).map(radians).fold(recipe, Recipe::crease);
        recipe = given(self.crease_cell).map(meters).fold(recipe, Recipe::crease_cell);
        recipe = given(self.simplify).fold(recipe, Recipe::simplify);
        recipe = given(self.simplify_error).map(meters).fold(recipe, Recipe::simplify_error);
        if normals != Keep {
            recipe = recipe.normals(normals);
        }
        if self.normal_weight != 0 {
            recipe = recipe.normal_weight(weight_from(self.normal_weight)?);
        }
        // SAFETY: the caller vouches for the memory.
        unsafe {
            if !self.weld.is_null() {
                recipe = recipe.weld(meshlane_geometry_weld_options::read(self.weld)?);
            }
            if !self.keep.is_null() {
                recipe = recipe.keep(&Vec::from_iter(text(self.keep, "options.keep")?.split(',')));
            }
            Ok(recipe.lods(slice(self.lods, self.lod_count, "options.lods")?))
        }
    }
}

impl meshlane_cook_report {
    fn of(report: &Report) -> Self {
        let in_meters = |error: Option<Length>| error.map_or(0.0, Length::value);
        Self {
            struct_size: 0,
            simplify_error: in_meters(report.simplify_error),
            lod_errors: std::array::from_fn(|level| in_meters(report.lod_errors.get(level).copied())),
            quantization_error: in_meters(report.quantization_error),
        }
    }
}

/// Runs a recipe. By default it makes every part ready to draw, as `meshlane cook` does: the normals and MikkTSpace
/// tangents that it lacks, no triangles without area, and the fewest vertices, in the order that suits the GPU's caches.
/// The warnings then count what was dropped or repaired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn meshlane_model_cook(
    context: *mut meshlane_context,
    model: *mut meshlane_model,
    options: *const meshlane_model_cook_options,
) -> meshlane_status {
    // SAFETY: the caller vouches for the memory.
    unsafe {
        guard(context, "meshlane_model_cook", |working| {
            let handle = borrow_mut(model, "model")?;
            let options = read_options(options)?;
            if !options.report.is_null() {
                read_sized(options.report, "options.report")?;
            }
            let report = options.recipe()?.run(working, &mut handle.model);
            handle.forget_placements();
            let report = report?;
            if !options.report.is_null() {
                write_sized(options.report, &meshlane_cook_report::of(&report), "options.report")?;
            }
            handle.warn(context, report.warnings);
            Ok(())
        })
    }
}
