//! FBX, by way of `ufbx`. A model comes out in metres, with y up.

mod clips;
mod materials;
mod meshes;

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use glam::{DMat4, DVec3, DVec4};
use ufbx::ErrorType;

use super::disk::read_all;
use super::text::narrowed;
use crate::animation::Transform;
use crate::error::{ensure, error};
use crate::model::Model;
use crate::model::arrays::Budget;
use crate::model::data::{MAX_PARTS, ModelNode};
use crate::warning::WarningKind;
use crate::{Error, Result};

const MAX_DEPTH: u32 = 1024;

/// What `ufbx` may hold for a file: 256 MiB, and this many bytes for each of the file's.
const MEMORY_RATIO: usize = 256;

pub(super) fn read(input: impl Read, len: u64, folder: Option<&Path>) -> Result<Model> {
    let bytes = narrowed(read_all(input, len)?)?;
    let memory_limit = bytes.len().saturating_mul(MEMORY_RATIO).saturating_add(256 << 20);
    let options = ufbx::LoadOpts {
        temp_allocator: limited(memory_limit),
        result_allocator: limited(memory_limit),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: MAX_DEPTH,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        normalize_normals: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // With these, a node is a translation, a rotation and a scale within its parent, as in every other format.
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        ..Default::default()
    };
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let scene = ufbx::load_memory(text, options).map_err(refusal)?;
    drop(bytes);
    let count = scene.nodes.len().max(scene.materials.len());
    ensure!(count <= MAX_PARTS, Limit, "there are {count} nodes or materials; the limit is {MAX_PARTS}");

    let (mut model, mut budget) = (Model::default(), Budget::new(len, MEMORY_RATIO as u64));
    scene.metadata.warnings.iter().for_each(|warning| {
        model.warnings.add(WarningKind::Approximated, warning.description.escape_debug().to_string())
    });
    materials::read(&scene, folder, &mut model);
    // The model's nodes have the file's numbers, and the file's parents come first.
    for node in &scene.nodes {
        let ufbx::Transform { translation, rotation, scale } = node.local_transform;
        let rotation = DVec4::new(rotation.x, rotation.y, rotation.z, rotation.w);
        let transform = Transform::new(vector(translation), rotation, vector(scale));
        let (name, parent) =
            (node.element.name.to_string(), node.parent.as_ref().map(|parent| number(&parent.element)));
        ensure!(transform.matrix().as_mat4().is_finite(), Parse, "the transform of node {name:?} is not finite");
        ensure!(parent.is_none_or(|parent| parent < model.nodes.len()), Parse, "node {name:?} is its own ancestor");
        model.nodes.push(ModelNode {
            name,
            parent,
            matrix: transform.matrix(),
            transform: Some(transform.into()),
            ..ModelNode::default()
        });
    }
    let mut parts = HashMap::new();
    for node in &scene.nodes {
        let added = meshes::add(node, &mut parts, &mut budget, &mut model);
        added.map_err(|error| error.within(format_args!("node {:?}", &*node.element.name)))?;
    }
    clips::read(&scene, memory_limit, &mut budget, &mut model)?;
    let curves = scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len();
    model.warnings.count(WarningKind::Ignored, curves, "skipped curves and NURBS surfaces");
    let hidden = scene.nodes.iter().filter(|node| !node.visible && node.mesh.is_some());
    model.warnings.count(WarningKind::Approximated, hidden.count(), "hidden meshes are read as visible");
    for (count, what) in [(scene.cameras.len(), "FBX's cameras"), (scene.lights.len(), "FBX's lights")] {
        model.source_only.extend((count > 0).then(|| what.to_owned()));
    }
    Ok(model)
}

fn limited(memory_limit: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit, ..Default::default() }
}

fn refusal(cause: ufbx::Error) -> Error {
    match cause.type_ {
        ErrorType::OutOfMemory => error!(OutOfMemory, "there is not enough memory for the file"),
        ErrorType::MemoryLimit | ErrorType::AllocationLimit => {
            error!(Limit, "the data expands to more than the limit for a file of this size")
        }
        ErrorType::NodeDepthLimit => error!(Limit, "nodes are nested deeper than the limit of {MAX_DEPTH}"),
        ErrorType::TruncatedFile => error!(Parse, "the file is cut short"),
        _ => error!(Parse, "the file is not FBX, or is damaged: {}", cause.description),
    }
}

/// Its place among the elements of its kind.
fn number(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn matrix(m: &ufbx::Matrix) -> DMat4 {
    DMat4::from_cols_array_2d(&[
        [m.m00, m.m10, m.m20, 0.0],
        [m.m01, m.m11, m.m21, 0.0],
        [m.m02, m.m12, m.m22, 0.0],
        [m.m03, m.m13, m.m23, 1.0],
    ])
}

/// A mesh's blend channels, which are its morph targets.
fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}
