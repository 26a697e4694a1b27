//! Meshes as parts.

use std::collections::HashMap;

use glam::{DMat3, DMat4, DVec3};

use super::frames::Frames;
use super::materials::Materials;
use super::shapes::Targets;
use super::skins::Skin;
use super::values::{finite_or_zero, matrix, number, vector};
use crate::buffer::Attribute;
use crate::buffer::arrays::{collected, push, repeated, reserve};
use crate::error::ensure;
use crate::geometry::{COLOR, Geometry, GeometryWeldOptions, MaterialIndex, NORMAL, POSITION, UV};
use crate::model::arrays::planar;
use crate::model::budget::Budget;
use crate::model::{Model, Part};
use crate::scene::Color;
use crate::warning::{WarningKind, Warnings};
use crate::{Context, Result};

/// While a mesh is welded, the attribute with each corner's control point, which skins and shapes name.
const POINT: &str = "point";

const MAX_SETS_OF_A_KIND: usize = 8;

/// Nodes share a part if they agree on all this.
#[derive(PartialEq, Eq, Hash)]
struct Use {
    mesh: usize,
    surfaces: Vec<Option<usize>>,
    placement: [u64; 16],
}

pub(super) struct Meshes<'a> {
    frames: &'a Frames,
    materials: Materials<'a>,
    parts: HashMap<Use, usize>,
}

impl<'a> Meshes<'a> {
    pub fn new(frames: &'a Frames, materials: Materials<'a>) -> Self {
        Self { frames, materials, parts: HashMap::new() }
    }

    /// Gives the model's node `holder` its part and its skeleton, if the file's node has a mesh.
    pub fn add(&mut self, node: &ufbx::Node, holder: usize, budget: &mut Budget, model: &mut Model) -> Result<()> {
        let Some(mesh) = node.mesh.as_deref() else { return Ok(()) };
        let uv_sets = &(*mesh.uv_sets)[..mesh.uv_sets.len().min(MAX_SETS_OF_A_KIND)];
        let surfaces = node.materials.iter().map(|material| self.materials.surface(material, uv_sets, model).map(Some));
        let surfaces = surfaces.collect::<Result<Vec<_>>>()?;
        let skin = mesh.skin_deformers.first().map(|skin| Skin::new(skin, node, self.frames, budget)).transpose()?;
        let targets = Targets::of(mesh, budget)?;
        let placement = self.frames.matrix(node) * matrix(&node.geometry_to_node);
        ensure!(placement.is_finite(), Parse, "its geometric transform is not finite");
        let key = Use { mesh: number(&mesh.element), surfaces, placement: placement.to_cols_array().map(f64::to_bits) };
        let number = self.parts.get(&key).copied().unwrap_or(model.parts.len());
        if number == model.parts.len() {
            let mut geometry = geometry(mesh, placement, budget, &mut model.warnings)?;
            let points = geometry
                .remove_attribute(POINT)
                .map_or(Ok(Vec::new()), |points| collected(points.planes::<u32, 1>()?[0].iter().copied()))?;
            skin.iter().try_for_each(|skin| skin.add_weights(&mut geometry, &points, &mut model.warnings))?;
            targets.add_to(&mut geometry, &points, DMat3::from_mat4(placement), budget)?;
            let name = if mesh.element.name.is_empty() { &node.element.name } else { &mesh.element.name };
            let mut part = Part { surfaces: key.surfaces.clone(), ..Part::new(name, geometry) };
            if let Some(map) = key.surfaces.iter().flatten().find_map(|&surface| model.surfaces[surface].normal_map) {
                part.normal_map_uv = numbered(UV, map.uv_set).into();
            }
            push(&mut model.parts, part)?;
            self.parts.insert(key, number);
        }
        model.nodes[holder].parts = vec![number];
        model.nodes[holder].morph_weights = collected(targets.weights(|channel| channel.weight).map(finite_or_zero))?;
        model.nodes[holder].skeleton = skin.map(|skin| model.add_skeleton(&skin.deformer.element.name, &skin.joints));
        Ok(())
    }
}

fn numbered(name: &str, set: usize) -> String {
    if set == 0 { name.to_owned() } else { format!("{name}{set}") }
}

/// The triangles, by material, with the attributes that corners have.
fn geometry(mesh: &ufbx::Mesh, placement: DMat4, budget: &mut Budget, warnings: &mut Warnings) -> Result<Geometry> {
    let points = mesh.num_vertices;
    let is_sound = mesh.vertex_indices.iter().all(|&point| (point as usize) < points);
    ensure!(is_sound, Parse, "the mesh is damaged: a face names a vertex past its {points}");
    let uv_sets = mesh.uv_sets.iter().take(MAX_SETS_OF_A_KIND);
    let color_sets = mesh.color_sets.iter().take(MAX_SETS_OF_A_KIND);
    budget.spend(mesh.num_triangles, 3 * (32 + 8 * uv_sets.len() + 16 * color_sets.len()))?;
    for (count, message) in [
        (mesh.num_point_faces + mesh.num_line_faces, "skipped faces with fewer than three corners"),
        (mesh.uv_sets.len() - uv_sets.len(), "ignored sets of coordinates after the eighth"),
        (mesh.color_sets.len() - color_sets.len(), "ignored sets of colours after the eighth"),
        (mesh.skin_deformers.len().saturating_sub(1), "ignored a mesh's skins after the first"),
    ] {
        warnings.count(WarningKind::Ignored, count, message);
    }

    let mut loose = Geometry::new();
    let mut corners = triangulate(mesh, &mut loose)?;
    if placement.determinant() < 0.0 {
        corners.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    let slots = || corners.iter().map(|&corner| corner as usize);
    let positions = slots().map(|slot| placement.transform_point3(vector(mesh.vertex_position[slot])));
    loose.set_attribute(POSITION, planar(positions.map(|position| position.as_vec3().to_array()))?);
    let normals = &mesh.vertex_normal;
    let normal = |slot| at_corner(&normals.values, &normals.indices, slot).map(vector);
    let turn = DMat3::from_mat4(placement).inverse().transpose();
    if normals.exists && turn.is_finite() && slots().all(|slot| normal(slot).is_some()) {
        let turned = slots().map(|slot| (turn * normal(slot).unwrap_or(DVec3::ZERO)).normalize_or_zero());
        loose.set_attribute(NORMAL, planar(turned.map(|normal| normal.as_vec3().to_array()))?);
    } else if normals.exists {
        warnings
            .add(WarningKind::Ignored, "ignored the normals of a mesh that is flattened, or has none at some corners");
    }
    for (set, uvs) in uv_sets.map(|set| &set.vertex_uv).enumerate().filter(|entry| entry.1.exists) {
        let pairs = slots().map(|slot| at_corner(&uvs.values, &uvs.indices, slot).unwrap_or_default());
        loose.set_attribute(&numbered(UV, set), planar(pairs.map(|uv| [uv.x as f32, uv.y as f32]))?);
    }
    for (set, colors) in color_sets.map(|set| &set.vertex_color).enumerate().filter(|entry| entry.1.exists) {
        let linear = slots().map(|slot| at_corner(&colors.values, &colors.indices, slot).map_or([1.0; 4], linear));
        loose.set_attribute(&numbered(COLOR, set), planar(linear)?);
    }
    loose.set_attribute(POINT, Attribute::from_packed(&collected(slots().map(|slot| mesh.vertex_indices[slot]))?, 1)?);
    loose.weld(&mut Context::new().single_threaded(), &GeometryWeldOptions::default().tolerance(0.0))
}

/// The corners of the triangles. Each material's become a group of `loose`.
fn triangulate(mesh: &ufbx::Mesh, loose: &mut Geometry) -> Result<Vec<u32>> {
    let mut corners = Vec::new();
    let mut cut = repeated(0, mesh.max_face_triangles * 3)?;
    reserve(&mut corners, mesh.num_triangles * 3)?;
    for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let start = corners.len();
        for face in part.face_indices.iter().map(|&face| mesh.faces[face as usize]).filter(|face| face.num_indices > 2)
        {
            let triangles = ufbx::triangulate_face(&mut cut, mesh, face) as usize;
            corners.extend_from_slice(&cut[..3 * triangles]);
        }
        if mesh.material_parts.len() > 1 {
            loose.add_group(start, corners.len() - start, MaterialIndex(part.index));
        }
    }
    Ok(corners)
}

/// An index of -1 means that the corner has no value.
fn at_corner<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn linear(ufbx::Vec4 { x, y, z, w }: ufbx::Vec4) -> [f32; 4] {
    let [red, green, blue] = Color::srgb(x as f32, y as f32, z as f32).to_array();
    [red, green, blue, w as f32]
}
