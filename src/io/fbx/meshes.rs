//! Meshes, with their skins and blend shapes.

use std::collections::HashMap;

use glam::{Mat4, Vec3};

use super::{channels, matrix, number, vector};
use crate::buffer::{Attribute, Format};
use crate::error::ensure;
use crate::geometry::{COLOR, Geometry, MaterialIndex, MorphTarget, NORMAL, POSITION, UV, WeldOptions};
use crate::model::arrays::{Budget, collected, planar, repeated, reserve};
use crate::model::influences::{MAX_SETS, set_names};
use crate::model::{Model, Part};
use crate::warning::{WarningKind, Warnings};
use crate::{Context, Result};

/// While a mesh is welded, the attribute with each corner's control point, which skins and shapes name.
const POINT: &str = "point";

const MAX_SETS_OF_A_KIND: usize = 8;

/// The part for a mesh that uses these materials.
pub(super) type Parts = HashMap<(usize, Vec<Option<usize>>), usize>;

/// Gives the model's node its part and its skeleton, if the file's has a mesh.
pub(super) fn add(node: &ufbx::Node, parts: &mut Parts, budget: &mut Budget, model: &mut Model) -> Result<()> {
    let Some(mesh) = node.mesh.as_deref() else { return Ok(()) };
    let own = number(&node.element);
    let surfaces: Vec<_> = node.materials.iter().map(|material| Some(number(&material.element))).collect();
    let skin = mesh.skin_deformers.first().map(|skin| Skin::new(skin, mesh, own, budget)).transpose()?;
    let key = (number(&mesh.element), surfaces.clone());
    if !parts.contains_key(&key) {
        let mut geometry = geometry(mesh, budget, &mut model.warnings)?;
        let points = geometry
            .remove_attribute(POINT)
            .map_or(Ok(Vec::new()), |points| collected(points.planes::<u32, 1>()?[0].iter().copied()))?;
        skin.iter().try_for_each(|skin| skin.add_weights(&mut geometry, &points, &mut model.warnings))?;
        add_targets(mesh, &mut geometry, &points, budget, &mut model.warnings)?;
        model.warnings.count(
            WarningKind::Ignored,
            mesh.skin_deformers.len().saturating_sub(1),
            "ignored a mesh's skins after the first",
        );
        let name = if mesh.element.name.is_empty() { &node.element.name } else { &mesh.element.name };
        parts.insert(key.clone(), model.parts.len());
        model.parts.push(Part { surfaces, ..Part::new(name, geometry) });
    }
    model.nodes[own].parts = vec![parts[&key]];
    model.nodes[own].morph_weights = channels(mesh).map(|channel| channel.weight as f32).map(finite).collect();
    model.nodes[own].skeleton = skin.map(|skin| model.add_skeleton(&skin.deformer.element.name, &skin.joints));
    Ok(())
}

fn finite(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

/// The triangles, by material, with the attributes that corners have.
fn geometry(mesh: &ufbx::Mesh, budget: &mut Budget, warnings: &mut Warnings) -> Result<Geometry> {
    let (uv_sets, color_sets) =
        (mesh.uv_sets.iter().take(MAX_SETS_OF_A_KIND), mesh.color_sets.iter().take(MAX_SETS_OF_A_KIND));
    budget.spend(mesh.num_triangles, 3 * (32 + 8 * uv_sets.len() + 16 * color_sets.len()))?;
    let (mut loose, mut corners, mut cut) = (Geometry::new(), Vec::new(), repeated(0, mesh.max_face_triangles * 3)?);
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
    warnings.count(
        WarningKind::Ignored,
        mesh.num_point_faces + mesh.num_line_faces,
        "skipped faces with fewer than three corners",
    );
    warnings.count(
        WarningKind::Ignored,
        mesh.uv_sets.len() + mesh.color_sets.len() - uv_sets.len() - color_sets.len(),
        "ignored sets of coordinates or colours after the eighth",
    );

    let slots = || corners.iter().map(|&corner| corner as usize);
    for (name, values) in [(POSITION, &mesh.vertex_position), (NORMAL, &mesh.vertex_normal)] {
        if values.exists || name == POSITION {
            loose.set_attribute(name, planar(slots().map(|slot| vector(values[slot]).as_vec3().to_array()))?);
        }
    }
    let numbered = |name: &str, set: usize| if set == 0 { name.to_owned() } else { format!("{name}{set}") };
    for (set, uvs) in uv_sets.map(|set| &set.vertex_uv).enumerate().filter(|entry| entry.1.exists) {
        loose.set_attribute(&numbered(UV, set), planar(slots().map(|slot| [uvs[slot].x as f32, uvs[slot].y as f32]))?);
    }
    for (set, colors) in color_sets.map(|set| &set.vertex_color).enumerate().filter(|entry| entry.1.exists) {
        let linear = slots().map(|slot| colors[slot]).map(|ufbx::Vec4 { x, y, z, w }| {
            let [red, green, blue] = crate::scene::Color::srgb(x as f32, y as f32, z as f32).to_array();
            [red, green, blue, w as f32]
        });
        loose.set_attribute(&numbered(COLOR, set), planar(linear)?);
    }
    loose.set_attribute(POINT, Attribute::from_packed(&collected(slots().map(|slot| mesh.vertex_indices[slot]))?, 1)?);
    loose.weld(&mut Context::new().single_threaded(), &WeldOptions::default().tolerance(0.0))
}

struct Skin<'a> {
    deformer: &'a ufbx::SkinDeformer,
    /// Each joint's node and inverse bind matrix.
    joints: Vec<(usize, Mat4)>,
    /// The joint of each of the file's clusters, and last that of the vertices that have none.
    of_clusters: Vec<u16>,
}

impl<'a> Skin<'a> {
    /// A vertex that no bone moves follows the mesh's own node.
    fn new(deformer: &'a ufbx::SkinDeformer, mesh: &ufbx::Mesh, own_node: usize, budget: &mut Budget) -> Result<Self> {
        let count = deformer.clusters.len();
        ensure!(count < u16::MAX.into(), Limit, "a skin has {count} bones; the limit is {}", u16::MAX - 1);
        budget.spend(count * 32 + mesh.num_vertices, 8)?;
        let own = (own_node, Mat4::IDENTITY);
        let bones = deformer.clusters.iter().map(|cluster| {
            let bone = cluster
                .bone_node
                .as_ref()
                .map(|bone| (number(&bone.element), matrix(&cluster.geometry_to_bone).as_mat4()));
            bone.filter(|bone| bone.1.is_finite()).unwrap_or(own)
        });
        let has_loose = (0..mesh.num_vertices).any(|point| weights_of(deformer, point).is_empty());
        let (mut joints, mut numbers) = (Vec::new(), HashMap::new());
        let of_clusters = bones.chain((has_loose || count == 0).then_some(own)).map(|joint| {
            *numbers.entry(joint.0).or_insert_with(|| {
                joints.push(joint);
                joints.len() as u16 - 1
            })
        });
        let of_clusters = of_clusters.collect();
        Ok(Self { deformer, joints, of_clusters })
    }

    fn add_weights(&self, geometry: &mut Geometry, points: &[u32], warnings: &mut Warnings) -> Result<()> {
        let sets = self.deformer.max_weights_per_vertex.div_ceil(4).clamp(1, MAX_SETS);
        let all = |point: &u32| weights_of(self.deformer, *point as usize);
        let reduced = points.iter().filter(|point| all(point).len() > 4 * sets).count();
        warnings.count(WarningKind::Approximated, reduced, "kept the 8 heaviest joints of vertices that follow more");
        if !matches!(self.deformer.skinning_method, ufbx::SkinningMethod::Linear | ufbx::SkinningMethod::Rigid) {
            warnings.add(WarningKind::Approximated, "a skin blends dual quaternions, and is read as a linear one");
        }
        for set in 0..sets {
            let (mut joints, mut weights) = (repeated([0; 4], points.len())?, repeated([0.0; 4], points.len())?);
            for ((point, joints), weights) in points.iter().zip(&mut joints).zip(&mut weights) {
                // The heaviest come first.
                let kept = &all(point)[..all(point).len().min(4 * sets)];
                let sum: f64 = kept.iter().map(|influence| influence.weight).sum();
                for (at, influence) in kept.iter().skip(4 * set).take(4).enumerate() {
                    joints[at] = self.of_clusters[influence.cluster_index as usize];
                    weights[at] = finite((influence.weight / sum) as f32);
                }
                if kept.is_empty() && set == 0 {
                    (joints[0], weights[0]) = (self.of_clusters[self.of_clusters.len() - 1], 1.0);
                }
            }
            let names = set_names(set);
            geometry.set_attribute(&names[0], Attribute::from_packed::<u16>(joints.as_flattened(), 4)?);
            geometry.set_attribute(&names[1], Attribute::from_packed::<f32>(weights.as_flattened(), 4)?);
        }
        Ok(())
    }
}

fn weights_of(skin: &ufbx::SkinDeformer, point: usize) -> &[ufbx::SkinWeight] {
    let weights = skin
        .vertices
        .get(point)
        .and_then(|own| skin.weights.get(own.weight_begin as usize..)?.get(..own.num_weights as usize));
    weights.unwrap_or_default()
}

fn add_targets(
    mesh: &ufbx::Mesh,
    geometry: &mut Geometry,
    points: &[u32],
    budget: &mut Budget,
    warnings: &mut Warnings,
) -> Result<()> {
    let shapes = || channels(mesh).map(|channel| channel.target_shape.as_deref());
    let turns =
        |shape: &ufbx::BlendShape| shape.normal_offsets.iter().any(|&offset| vector(offset) != glam::DVec3::ZERO);
    let has_normals = geometry.has_attribute(NORMAL) && shapes().flatten().any(turns);
    for (channel, shape) in channels(mesh).zip(shapes()) {
        budget.spend(points.len() + mesh.num_vertices + 128, 24)?;
        let spread = |of: fn(&ufbx::BlendShape) -> &[ufbx::Vec3]| {
            let Some(shape) = shape else { return Attribute::zeroed(points.len(), 3, Format::F32) };
            let mut offsets = repeated(Vec3::ZERO, mesh.num_vertices)?;
            for (at, (&point, &offset)) in shape.offset_vertices.iter().zip(of(shape)).enumerate() {
                let offset = vector(offset) * shape.offset_weights.get(at).copied().unwrap_or(1.0);
                offsets.get_mut(point as usize).into_iter().for_each(|own| *own = offset.as_vec3());
            }
            planar(points.iter().map(|&point| offsets[point as usize].to_array()))
        };
        let mut target = MorphTarget::new(spread(|shape| &shape.position_offsets)?);
        if has_normals {
            target = target.with(NORMAL, spread(|shape| &shape.normal_offsets)?);
        }
        // Maya puts the deformer's name in front.
        target.name = channel
            .element
            .name
            .rsplit('.')
            .next()
            .filter(|last| last.parse::<u32>().is_err())
            .unwrap_or(&channel.element.name)
            .to_owned();
        if channel.keyframes.len() > 1 {
            warnings.add(WarningKind::Approximated, "a blend shape has in-between shapes, and only its last is read");
        }
        geometry.set_morph_relative(true);
        geometry.add_morph_target(target)?;
    }
    Ok(())
}
