//! The steps that work on each part by itself: the weld, normals, tangents and the cook.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::clean;
use super::steps::{Normals, Recipe, Tangents};
use crate::buffer::Attribute;
use crate::geometry::{Geometry, GeometryWeldOptions, NORMAL, Primitive, Shading, TANGENT, UV};
use crate::kernel::{CookNormals, CookOptions, CreaseOptions, NormalOptions, TangentOptions};
use crate::model::arrays::planar;
use crate::model::part::as_list;
use crate::model::{Model, Part};
use crate::units::Angle;
use crate::warning::{WarningKind, Warnings};
use crate::{Context, Result};

/// What `uv` is called while the normal map's coordinates have its name.
const OWN_UV: &str = "uv, set aside";

/// The parts that were asked for new tangents.
#[derive(Default)]
pub(super) struct TangentTally {
    pub made: usize,
    pub without_normals: usize,
    pub without_uvs: usize,
}

pub(super) struct Cook<'a> {
    pub recipe: &'a Recipe,
    pub context: &'a mut Context,
    pub warnings: Warnings,
    pub tangents: TangentTally,
    pub has_one_surface: bool,
}

/// What a part's file and materials mean for its shading.
#[derive(Clone, Copy)]
struct Look {
    is_flat_without_normals: bool,
    tangents: Tangents,
    /// Whether it goes without the normals and tangents that it lacks and that its material does not need.
    is_lean: bool,
}

impl Cook<'_> {
    /// Everything up to simplifying. If there is none, that is all but the order.
    pub fn begin(&mut self, model: &mut Model, number: usize) -> Result<()> {
        let part = &mut model.parts[number];
        if let Some(options) = &self.recipe.weld {
            let welded = part.geometry.weld(self.context, options)?;
            if options.can_collapse() {
                let collapsed = clean::collapsed_triangles(&part.geometry, &welded)?;
                let what = "triangles that the weld collapsed, being smaller than its tolerance in their part's units";
                self.warnings.count(WarningKind::DegenerateTriangles, collapsed, what);
            }
            part.geometry = welded.into();
        }
        if self.recipe.cooks() {
            part.is_cooked = true;
            part.lods.clear();
        }
        if !is_surface(part) {
            return self.lines_or_points(part);
        } else if self.recipe.cooks() {
            part.geometry = as_list(&part.geometry)?;
            let dropped = clean::drop_triangles_without_area(
                self.context,
                Geometry::unshare(&mut part.geometry)?,
                self.has_one_surface,
            )?;
            self.warnings.count(WarningKind::DegenerateTriangles, dropped, "dropped triangles that have no area");
        } else if (self.recipe.normals, self.recipe.tangents) == (Normals::Keep, Tangents::Keep) {
            return Ok(());
        }
        self.with_look(model, number, Self::shade)
    }

    /// What is left to do for a part that has been simplified.
    pub fn finish(&mut self, model: &mut Model, number: usize) -> Result<()> {
        self.with_look(model, number, |cook, geometry, look| {
            clean::drop_triangles_without_area(cook.context, geometry, cook.has_one_surface)?;
            cook.index(geometry, look, CookOptions::default())
        })
    }

    /// Lends a part's geometry with the coordinates that its normal map reads as its `uv`, which tangents follow.
    fn with_look(
        &mut self,
        model: &mut Model,
        number: usize,
        change: impl FnOnce(&mut Self, &mut Geometry, Look) -> Result<()>,
    ) -> Result<()> {
        let part = &model.parts[number];
        let Recipe { drop_unused, packing, tangents, .. } = *self.recipe;
        let is_smallest = packing.quantize && packing.compress;
        let is_unread = (drop_unused || is_smallest) && !model.material_needs(part).tangents;
        // A part with no material may get a normal map in the engine. In glTF it has the default one.
        let has_material = model.gltf.is_some() || part.surfaces.iter().any(Option::is_some);
        let is_lean = is_smallest && is_unread && tangents.makes_none() && has_material;
        let tangents = if is_unread && drop_unused { Tangents::Remove } else { tangents };
        let look = Look { is_flat_without_normals: part.is_flat_without_normals, tangents, is_lean };
        let mut maps = part.surfaces.iter().flatten().filter_map(|&surface| model.surfaces[surface].normal_map);
        // An offset and an even scale turn no tangent.
        let turn = maps.next().map(|map| map.transform.matrix()).filter(|matrix| {
            let scale = matrix.x_axis.x;
            scale <= 0.0 || matrix.x_axis != Vec2::X * scale || matrix.y_axis != Vec2::Y * scale
        });
        let part = &mut model.parts[number];
        let geometry = Geometry::unshare(&mut part.geometry)?;
        if turn.is_none() && part.normal_map_uv == UV {
            return change(self, geometry, look);
        }
        let read =
            geometry.attribute(&part.normal_map_uv).map(|uvs| turned(uvs, turn.unwrap_or_default())).transpose()?;
        geometry.rename_attribute(UV, OWN_UV);
        read.into_iter().for_each(|uvs| geometry.set_attribute(UV, uvs));
        let changed = change(self, geometry, look);
        geometry.remove_attribute(UV);
        geometry.rename_attribute(OWN_UV, UV);
        changed
    }

    fn shade(&mut self, geometry: &mut Geometry, look: Look) -> Result<()> {
        let recipe = self.recipe;
        if look.tangents != Tangents::Keep {
            geometry.retain_attributes(|name| name != TANGENT);
        }
        if recipe.simplifies() && recipe.weld.is_none() && !geometry.is_instanced() {
            // A crack of an exporter's rounding would open as the two sides were simplified.
            *geometry = geometry.weld(self.context, &GeometryWeldOptions::default())?;
        }
        let mut options = CookOptions::default();
        if recipe.cooks() && recipe.normals == Normals::Creased && recipe.crease_cell.is_none() {
            // The cook makes these in the same pass as the index.
            options =
                recipe.crease_angle.into_iter().fold(options.normals(CookNormals::Creased), CookOptions::crease_angle);
        } else if recipe.normals != Normals::Keep {
            self.make_normals(geometry)?;
        } else if recipe.cooks() {
            let repaired = clean::repair_normals(self.context, geometry)?;
            self.warnings.count(
                WarningKind::Repaired,
                repaired,
                "repaired normals that are zero or not of unit length",
            );
            let (has_own, unfit) = geometry.tangent_health()?;
            self.warnings.count(
                WarningKind::Repaired,
                unfit,
                "repaired tangents that are zero, askew or not of unit length",
            );
            if !has_own {
                geometry.retain_attributes(|name| name != TANGENT);
            }
        }
        if !recipe.cooks() {
            return self.make_tangents(geometry, look.tangents);
        } else if !recipe.simplifies() {
            return self.index(geometry, look, options);
        }
        // Flat normals and new tangents belong to the triangles that will be left.
        if self.is_flat(geometry, look) {
            options = options.normals(CookNormals::Omit);
        }
        if !geometry.has_attribute(TANGENT) {
            options = options.tangents(None);
        }
        *geometry =
            geometry.cook(self.context, &recipe.normal_weight.into_iter().fold(options, CookOptions::weight))?;
        Ok(())
    }

    fn is_flat(&self, geometry: &Geometry, look: Look) -> bool {
        look.is_flat_without_normals && self.recipe.normals == Normals::Keep && !geometry.has_attribute(NORMAL)
    }

    /// Gives it the normals and tangents that it lacks, and the fewest vertices.
    fn index(&mut self, geometry: &mut Geometry, look: Look, options: CookOptions) -> Result<()> {
        let mut options = self.recipe.normal_weight.into_iter().fold(options, CookOptions::weight);
        if self.is_flat(geometry, look) && look.is_lean {
            // Flat normals would triple its vertices, and a glTF loader makes them.
            options = options.normals(CookNormals::Omit);
        } else if self.is_flat(geometry, look) {
            options = options.crease_angle(Angle::ZERO);
            if !geometry.morph_targets().is_empty() {
                geometry.shade(self.context, Shading::Flat)?;
            }
        }
        if matches!(look.tangents, Tangents::Remove | Tangents::Three)
            || look.is_lean && !geometry.has_attribute(TANGENT)
        {
            options = options.tangents(None);
        }
        *geometry = geometry.cook(self.context, &options)?;
        if look.tangents == Tangents::Three && geometry.has_attribute(UV) {
            geometry.compute_tangents(self.context, &TangentOptions::default())?;
        }
        Ok(())
    }

    fn make_normals(&mut self, geometry: &mut Geometry) -> Result<()> {
        let recipe = self.recipe;
        let weight = recipe.normal_weight.unwrap_or_default();
        let was_split = geometry.has_attribute(NORMAL) || geometry.has_attribute(TANGENT);
        match recipe.normals {
            Normals::Keep => {}
            Normals::Smooth => {
                let options = recipe.normal_weight.into_iter().fold(NormalOptions::default(), NormalOptions::weight);
                geometry.compute_vertex_normals_with(self.context, &options)?;
            }
            Normals::Seamless => geometry.shade(self.context, Shading::seamless(weight))?,
            Normals::Flat => geometry.shade(self.context, Shading::Flat)?,
            Normals::Creased => {
                let options = recipe.crease_angle.into_iter().fold(CreaseOptions::default(), CreaseOptions::angle);
                let options = recipe.crease_cell.into_iter().fold(options, CreaseOptions::cell);
                geometry.shade(self.context, Shading::Creased(options.weight(weight)))?;
            }
        }
        if recipe.weld.is_some() && (was_split || geometry.index().is_none()) {
            // The old normals kept vertices apart that the weld was asked to join.
            *geometry = geometry.weld(self.context, &GeometryWeldOptions::default().tolerance(0.0))?;
        }
        Ok(())
    }

    fn make_tangents(&mut self, geometry: &mut Geometry, method: Tangents) -> Result<()> {
        let options = TangentOptions::default();
        match method {
            Tangents::Keep | Tangents::Remove => return Ok(()),
            _ if !geometry.has_attribute(UV) => self.tangents.without_uvs += 1,
            _ if !geometry.has_attribute(NORMAL) => self.tangents.without_normals += 1,
            Tangents::MikkTSpace => geometry.compute_mikktspace_tangents(self.context, &options)?,
            Tangents::Three => geometry.compute_tangents(self.context, &options)?,
        }
        self.tangents.made += usize::from(geometry.has_attribute(TANGENT));
        Ok(())
    }

    fn lines_or_points(&mut self, part: &mut Part) -> Result<()> {
        let asks_tangents = !self.recipe.tangents.makes_none();
        if !self.recipe.cooks() {
            let is_skipped =
                part.geometry.vertex_count() > 0 && (self.recipe.normals != Normals::Keep || asks_tangents);
            let what = "parts of lines or points, which get no normals or tangents";
            self.warnings.count(WarningKind::StepSkipped, usize::from(is_skipped), what);
        } else if part.geometry.primitive() != Primitive::Points && !part.geometry.is_instanced() {
            part.geometry = Arc::new(part.geometry.weld(self.context, &GeometryWeldOptions::default().tolerance(0.0))?);
        }
        Ok(())
    }
}

pub(super) fn is_surface(part: &Part) -> bool {
    matches!(part.geometry.primitive(), Primitive::Triangles | Primitive::TriangleStrip)
}

fn turned(uvs: &Attribute, matrix: Affine2) -> Result<Attribute> {
    let view = uvs.try_view()?;
    planar((0..uvs.len()).map(|vertex| matrix.transform_point2(view.stream().item(vertex).into()).to_array()))
}
