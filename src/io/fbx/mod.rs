//! FBX, by way of `ufbx`. A model and each of its parts come out in metres, with y up.

mod clips;
mod extras;
mod frames;
mod keys;
mod materials;
mod meshes;
mod moments;
mod nodes;
mod shapes;
mod skins;
mod values;

use std::io::Read;

use ufbx::ErrorType;

use self::frames::Frames;
use self::materials::Materials;
use self::meshes::Meshes;
use super::disk::read_all;
use super::references::References;
use super::text::narrowed;
use crate::error::{ensure, error};
use crate::model::Model;
use crate::model::budget::Budget;
use crate::model::data::MAX_PARTS;
use crate::warning::{WarningKind, Warnings};
use crate::{Error, Result};

const MAX_DEPTH: u32 = 1024;

/// What `ufbx` may hold for a file: 256 MiB, and this many bytes for each of the file's.
const MEMORY_RATIO: usize = 256;

pub(super) fn read(input: impl Read, len: u64, references: &mut References<'_>) -> Result<Model> {
    let scene = load(narrowed(read_all(input, len)?)?)?;
    let count = scene.nodes.len().max(scene.materials.len());
    ensure!(count <= MAX_PARTS, Limit, "there are {count} nodes or materials; the limit is {MAX_PARTS}");

    let mut model = Model::default();
    let mut budget = Budget::new(len, MEMORY_RATIO as u64);
    warn_of_losses(&scene, &mut model.warnings);
    let materials = Materials::read(&scene, references, &mut model)?;
    let frames = Frames::of(&scene)?;
    let holders = nodes::add(&scene, &frames, &mut model)?;
    let mut meshes = Meshes::new(&frames, materials);
    for (node, &holder) in scene.nodes.iter().zip(&holders) {
        let added = meshes.add(node, holder, &mut budget, &mut model);
        added.map_err(|error| error.within(format_args!("node {:?}", &*node.element.name)))?;
    }
    clips::read(&scene, &frames, &holders, &mut budget, &mut model)?;
    Ok(model)
}

fn load(mut bytes: Vec<u8>) -> Result<ufbx::SceneRoot> {
    if !bytes.starts_with(b"Kaydara FBX Binary") && !bytes.contains(&b'\n') {
        // Where lines end in CR alone, the first comment would run to the end of the file.
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    let memory_limit = bytes.len().saturating_mul(MEMORY_RATIO).saturating_add(256 << 20);
    let limited = || ufbx::AllocatorOpts { memory_limit, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: limited(),
        result_allocator: limited(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: MAX_DEPTH,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Cameras look along x and lights along y, so z is the axis that a mirror leaves both alone on.
        handedness_conversion_axis: ufbx::MirrorAxis::Z,
        // With these, a node is a translation, a rotation and a scale within its parent, as in every other format.
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        // Its own way to apply them passes over blend shapes and winding.
        geometry_transform_handling: ufbx::GeometryTransformHandling::Preserve,
        ..Default::default()
    };
    ufbx::load_memory(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes), options).map_err(refusal)
}

fn warn_of_losses(scene: &ufbx::Scene, warnings: &mut Warnings) {
    for warning in &scene.metadata.warnings {
        warnings.add(WarningKind::Approximated, warning.description.escape_debug().to_string());
    }
    let curves = scene.nurbs_surfaces.len() + scene.nurbs_curves.len() + scene.line_curves.len();
    warnings.count(WarningKind::Ignored, curves, "skipped curves and NURBS surfaces");
    warnings.count(
        WarningKind::Ignored,
        scene.cache_deformers.len(),
        "a point cache is not played, so its mesh is still",
    );
    let constraints = scene.constraints.iter().filter(|constraint| constraint.active && !scene.anim_curves.is_empty());
    warnings.count(
        WarningKind::Ignored,
        constraints.count(),
        "a constraint is not played, unless it was baked to keys",
    );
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
