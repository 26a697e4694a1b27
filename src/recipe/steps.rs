//! What a recipe can be asked for.

use crate::Result;
use crate::error::ensure;
use crate::geometry::GeometryWeldOptions;
use crate::kernel::NormalWeight;
use crate::model::FileFormat;
use crate::model::packing::{Packing, Textures};
use crate::units::{Angle, Length};

/// The most levels of detail beside the full mesh.
const MAX_LODS: usize = 16;

/// Where a [`Recipe`]'s normals come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Normals {
    /// A mesh keeps its own. When it is cooked and has none, it gets creased ones, or flat ones if it came from glTF.
    #[default]
    Keep,
    /// Faces join wherever their positions are equal, and each side of a sheet has its own.
    Seamless,
    /// Faces join by index, so a texture seam shows: the normals of three.js.
    Smooth,
    /// Each face has its own.
    Flat,
    /// Faces join by position, except across sharp edges.
    Creased,
}

/// Where a [`Recipe`]'s tangents come from. `true` is [`Keep`](Self::Keep), and `false` is [`Remove`](Self::Remove).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tangents {
    /// A mesh keeps its own while it keeps its normals. When it is cooked, missing and broken ones are made.
    #[default]
    Keep,
    /// There are none.
    Remove,
    /// They are made again, as normal-map bakers make them.
    MikkTSpace,
    /// They are made again, as three.js makes them: one for each vertex as it is.
    Three,
}

impl Tangents {
    /// Whether it names no method.
    pub(super) fn makes_none(self) -> bool {
        matches!(self, Self::Keep | Self::Remove)
    }
}

impl From<bool> for Tangents {
    fn from(has_any: bool) -> Self {
        if has_any { Self::Keep } else { Self::Remove }
    }
}

/// The steps that prepare a geometry or a model. They run in the order of the methods here, whatever the order of the calls.
///
/// The default is `meshlane cook`, and [`empty`](Self::empty) is `meshlane process`.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Recipe {
    pub(super) keep: Option<Vec<String>>,
    pub(super) drop_unused: bool,
    pub(super) weld: Option<GeometryWeldOptions>,
    pub(super) normals: Normals,
    pub(super) crease_angle: Option<Angle>,
    pub(super) crease_cell: Option<Length>,
    pub(super) normal_weight: Option<NormalWeight>,
    pub(super) tangents: Tangents,
    cook: bool,
    pub(super) merge: bool,
    pub(super) simplify: Option<f32>,
    pub(super) simplify_error: Option<Length>,
    pub(super) lods: Vec<f32>,
    pub(super) packing: Packing,
    pub(super) center: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self::empty().cook(true)
    }
}

impl Recipe {
    /// A recipe with no steps.
    pub fn empty() -> Self {
        Self {
            keep: None,
            drop_unused: false,
            weld: None,
            normals: Normals::Keep,
            crease_angle: None,
            crease_cell: None,
            normal_weight: None,
            tangents: Tangents::Keep,
            cook: false,
            merge: false,
            simplify: None,
            simplify_error: None,
            lods: Vec::new(),
            packing: Packing::default(),
            center: false,
        }
    }

    /// Drops every attribute but these, in any letter case, and the positions.
    pub fn keep(self, names: &[impl AsRef<str>]) -> Self {
        Self { keep: Some(names.iter().map(|name| name.as_ref().trim().to_owned()).collect()), ..self }
    }

    /// Drops the attributes that no material reads. A light map's layout is often one of them.
    pub fn drop_unused(self, drop_unused: bool) -> Self {
        Self { drop_unused, ..self }
    }

    /// Joins vertices, as [`Geometry::weld`](crate::geometry::Geometry::weld) does.
    pub fn weld(self, options: GeometryWeldOptions) -> Self {
        Self { weld: Some(options), ..self }
    }

    /// Where the normals come from. New ones bring new tangents, and new normals for every morph target.
    pub fn normals(self, normals: Normals) -> Self {
        Self { normals, ..self }
    }

    /// Makes creased normals: faces that turn by this much or more keep a sharp edge. 60 degrees by default.
    pub fn crease(self, angle: Angle) -> Self {
        Self { crease_angle: Some(angle), normals: Normals::Creased, ..self }
    }

    /// Makes creased normals whose corners meet in cells of this size, in place of at equal positions.
    pub fn crease_cell(self, cell: Length) -> Self {
        Self { crease_cell: Some(cell), normals: Normals::Creased, ..self }
    }

    /// How much each face counts in the normals that are made. If no other step makes any, it makes seamless ones.
    pub fn normal_weight(self, weight: NormalWeight) -> Self {
        Self { normal_weight: Some(weight), ..self }
    }

    /// Where the tangents come from. They follow the coordinates that the normal map reads.
    pub fn tangents(self, tangents: impl Into<Tangents>) -> Self {
        Self { tangents: tangents.into(), ..self }
    }

    /// Makes each mesh ready to draw: it gets the normals and tangents that it lacks, loses its triangles without area,
    /// and is indexed with the fewest vertices, in the order that suits the GPU's caches. Lines are only welded.
    ///
    /// Merging, simplifying, levels of detail, quantizing and compressing all imply it.
    pub fn cook(self, cook: bool) -> Self {
        Self { cook, ..self }
    }

    /// Joins the parts that share a material and never move apart, so that they take fewer draws.
    pub fn merge(self, merge: bool) -> Self {
        Self { merge, ..self }
    }

    /// Leaves at most this share of the triangles: above 0, and at most 1. They go where they cost the least error,
    /// over the whole model. Meshes that met still meet, and none gets a hole.
    pub fn simplify(self, ratio: f32) -> Self {
        Self { simplify: Some(ratio), ..self }
    }

    /// Simplifies for as long as the surface stays within this distance of where it was, or until the ratio is reached.
    pub fn simplify_error(self, error: Length) -> Self {
        Self { simplify_error: Some(error), ..self }
    }

    /// Adds up to 16 levels of detail, each with at most this share of the triangles. They share the full mesh's
    /// vertices, and glTF holds them as `MSFT_lod`.
    pub fn lods(self, ratios: &[f32]) -> Self {
        Self { lods: ratios.to_vec(), ..self }
    }

    /// Rounds the positions, and has glTF hold vertices and keyframes as small integers: `KHR_mesh_quantization`.
    pub fn quantize(mut self, quantize: bool) -> Self {
        self.packing.quantize = quantize;
        self
    }

    /// Has glTF compress its data: `EXT_meshopt_compression`. That loses nothing by itself.
    ///
    /// With [`quantize`](Self::quantize) too, a part whose material has no normal map is given no tangents, and no flat
    /// normals that a glTF loader would make, unless they are asked for.
    pub fn compress(mut self, compress: bool) -> Self {
        self.packing.compress = compress;
        self
    }

    /// Where glTF puts the images.
    pub fn textures(mut self, textures: Textures) -> Self {
        self.packing.textures = textures;
        self
    }

    /// Moves the middle of the whole scene's box to the origin.
    pub fn center(self, center: bool) -> Self {
        Self { center, ..self }
    }

    /// The same steps, for a model that will be written in this format. Tangents would only split vertices in a format
    /// that then drops them.
    pub fn for_format(self, format: FileFormat) -> Self {
        let holds_tangents = matches!(format, FileFormat::Gltf | FileFormat::Glb | FileFormat::Json);
        if self.cooks() && !holds_tangents { self.tangents(Tangents::Remove) } else { self }
    }

    /// Whether it cooks, because it was asked to or because a step implies it.
    pub fn cooks(&self) -> bool {
        let packs = self.packing.quantize || self.packing.compress;
        self.cook || self.merge || self.simplifies() || !self.lods.is_empty() || packs
    }

    pub(super) fn simplifies(&self) -> bool {
        self.simplify.is_some() || self.simplify_error.is_some()
    }

    /// Refuses values that no model could be prepared with. Running it does that too.
    pub fn check(&self) -> Result<()> {
        for &ratio in self.simplify.iter().chain(&self.lods) {
            ensure!(ratio > 0.0 && ratio <= 1.0, Argument, "a ratio is {ratio}; it must be above 0 and at most 1");
        }
        let count = self.lods.len();
        ensure!(count <= MAX_LODS, Limit, "there are {count} levels of detail; the limit is {MAX_LODS}");
        let sizes = [
            ("crease angle", self.crease_angle.map(Angle::value)),
            ("crease cell", self.crease_cell.map(Length::value)),
            ("error to simplify to", self.simplify_error.map(Length::value)),
        ];
        for (name, size) in sizes.into_iter().filter_map(|(name, size)| Some((name, size?))) {
            ensure!(
                size.is_finite() && size >= 0.0,
                Argument,
                "the {name} is {size}; it must be finite and not negative"
            );
        }
        let has_crease = self.crease_angle.is_some() || self.crease_cell.is_some();
        ensure!(!has_crease || self.normals == Normals::Creased, Argument, "a crease goes only with creased normals");
        let weighs_flat = self.normal_weight.is_some() && self.normals == Normals::Flat;
        ensure!(!weighs_flat, Argument, "a weight does not go with flat normals");
        self.weld.map_or(Ok(()), |weld| weld.check())
    }
}
