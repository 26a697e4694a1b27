//! Vertices as small integers: `KHR_mesh_quantization`.

use std::borrow::Cow;

use glam::Vec3;
use optimesh::vertexfilter;
use serde_json::{Value, json};

use super::{INSTANCING, MESHOPT, Packing, animated_nodes, declare, own_node};
use crate::Result;
use crate::buffer::arrays::repeated;
use crate::buffer::{Attribute, Format, Stream};
use crate::io::gltf::fields::{Fields, as_size};
use crate::io::gltf::pack::{Data, Output, extremes};
use crate::io::gltf::semantics::{COMPONENT_TYPES, kind_and_set};
use crate::model::packing::position_step;

/// A position is `origin + step * integers`.
#[derive(Clone, Copy)]
struct Grid {
    origin: Vec3,
    step: f32,
}

/// Replaces the new attributes of f32. Those that the document was read with stay as they are.
pub(in crate::io::gltf) fn quantize(output: &mut Output<'_>, packing: Packing) -> Result<()> {
    let grids = grids(output, packing);
    let (mut attributes, mut changed) = (Vec::new(), false);
    for (mesh, &grid) in output.document.list("meshes").iter().zip(&grids) {
        for described in mesh.list("primitives").iter().map(|primitive| &primitive["attributes"]) {
            let has_one_set = described.get("WEIGHTS_1").is_none();
            let members = described.members().filter(|(semantic, _)| has_one_set || !semantic.starts_with("WEIGHTS"));
            attributes
                .extend(members.filter_map(|(semantic, number)| Some((semantic.clone(), as_size(number)?, grid))));
        }
    }
    for (semantic, accessor, grid) in attributes {
        let Some((view, floats)) = new_floats(output, accessor) else { continue };
        let held = floats.view();
        let items = held.stream();
        let (data, format, filter) = match (kind_and_set(&semantic).0, grid) {
            ("POSITION", Some(Grid { origin, step })) => {
                let steps = |value: f32, axis| (f64::from(value) - f64::from(origin[axis])) / f64::from(step);
                (converted(items, Format::U16, steps)?, Format::U16, None)
            }
            ("NORMAL" | "TANGENT", _) if packing.compress => (octahedral(items)?, Format::Snorm8, Some("OCTAHEDRAL")),
            ("NORMAL" | "TANGENT", _) => (directions(items)?, Format::Snorm8, None),
            ("TEXCOORD", _) if packing.compress => match fixed_point(items)? {
                Some(data) => (data, Format::F32, Some("EXPONENTIAL")),
                None => continue,
            },
            ("TEXCOORD", _) if values(items).all(|value| (0.0..=1.0).contains(&value)) => {
                (converted(items, Format::Unorm16, |value, _| value.into())?, Format::Unorm16, None)
            }
            ("COLOR", _) => (converted(items, Format::Unorm8, |value, _| value.into())?, Format::Unorm8, None),
            ("WEIGHTS", _) => (weights(items)?, Format::Unorm8, None),
            _ => continue,
        };
        let stride = (items.components() * format.size()).next_multiple_of(4);
        drop(held);
        let document = &mut output.document;
        let described = &mut document["accessors"][accessor];
        let code = COMPONENT_TYPES.iter().find(|entry| entry.1 == format || entry.2 == format).map(|entry| entry.0);
        described["componentType"] = code.into();
        if format.is_normalized() {
            described["normalized"] = true.into();
        }
        if let (Data::Vertices(positions), "POSITION") = (&data, semantic.as_str()) {
            [described["min"], described["max"]] = extremes(positions)?;
        }
        document["bufferViews"][view]["byteStride"] = stride.into();
        if let Some(filter) = filter {
            document["bufferViews"][view]["extensions"] = json!({MESHOPT: {"filter": filter}});
        }
        (output.views[view], changed) = (data, true);
    }
    let document = &mut output.document;
    let animated = animated_nodes(document);
    for node in 0..document.list("nodes").len() {
        if let Some(Grid { origin, step }) =
            as_size(&document["nodes"][node]["mesh"]).and_then(|mesh| *grids.get(mesh)?)
        {
            let node = own_node(document, node, animated.get(&node), true);
            document["nodes"][node]["translation"] = json!(origin.as_dvec3().to_array());
            document["nodes"][node]["scale"] = json!(([f64::from(step); 3]));
        }
    }
    if changed {
        declare(document, "KHR_mesh_quantization", true);
    }
    Ok(())
}

/// An accessor's buffer view and its values, if it is a new one of f32.
fn new_floats<'a>(output: &'a Output<'_>, accessor: usize) -> Option<(usize, &'a Attribute)> {
    let view = as_size(&output.document["accessors"][accessor]["bufferView"])?;
    match output.views.get(view)? {
        Data::Vertices(attribute) if attribute.format() == Format::F32 => Some((view, attribute)),
        _ => None,
    }
}

/// The grid of each mesh whose node can scale it back. Skins, morph targets and instances come before a node's scale,
/// and a volume's thickness would shrink with it, so their positions stay floats.
fn grids(output: &Output<'_>, packing: Packing) -> Vec<Option<Grid>> {
    let document = &output.document;
    let grid = |mesh: &Value| {
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for primitive in mesh.list("primitives") {
            let material = as_size(&primitive["material"]).map(|material| &document["materials"][material]);
            let has_volume = material.is_some_and(|it| it["extensions"].get("KHR_materials_volume").is_some());
            let accessor = as_size(&primitive["attributes"]["POSITION"])
                .filter(|_| primitive.get("targets").is_none() && !has_volume)?;
            new_floats(output, accessor)?;
            let end =
                |key| Some(glam::DVec3::from(document["accessors"][accessor].optional_numbers(key).ok()??).as_vec3());
            (min, max) = (min.min(end("min")?), max.max(end("max")?));
        }
        // The slack keeps the step that the positions were rounded to, which can have made the box a step larger.
        let step = position_step((max - min) * (1.0 - 1e-4), packing);
        let step = if ((max - min) / step).max_element() > 65_535.0 { 2.0 * step } else { step };
        let is_sound = (max - min).is_finite() && step > 1e-12;
        is_sound.then_some(Grid { origin: min, step })
    };
    let mut grids: Vec<_> = document.list("meshes").iter().map(grid).collect();
    let mut is_placed = vec![false; grids.len()];
    for node in document.list("nodes") {
        if let Some(mesh) = as_size(&node["mesh"]).filter(|&mesh| mesh < grids.len()) {
            is_placed[mesh] = true;
            grids[mesh].take_if(|_| node.get("skin").is_some() || node["extensions"].get(INSTANCING).is_some());
        }
    }
    grids.into_iter().zip(is_placed).map(|(grid, is_placed)| grid.filter(|_| is_placed)).collect()
}

fn values(items: Stream<'_>) -> impl Iterator<Item = f32> {
    (0..items.len()).flat_map(move |item| (0..items.components()).map(move |component| items.get(item, component)))
}

fn filled<'a>(items: Stream<'_>, format: Format, item: impl Fn(usize) -> [f64; 4]) -> Result<Data<'a>> {
    let mut attribute = Attribute::zeroed(items.len(), items.components(), format)?;
    attribute.write(|mut output| {
        for at in 0..items.len() {
            (0..items.components()).zip(item(at)).for_each(|(component, value)| output.set_f64(at, component, value));
        }
    });
    Ok(Data::Vertices(Cow::Owned(attribute)))
}

fn converted<'a>(items: Stream<'_>, format: Format, value: impl Fn(f32, usize) -> f64) -> Result<Data<'a>> {
    filled(items, format, |at| {
        let item = items.item::<4>(at);
        std::array::from_fn(
            |component| if component < items.components() { value(item[component], component) } else { 0.0 },
        )
    })
}

/// What glTF allows of a length leaves room for the rounding of only an exact unit vector.
fn directions<'a>(items: Stream<'_>) -> Result<Data<'a>> {
    filled(items, Format::Snorm8, |at| {
        items.vec3(at).as_dvec3().normalize().extend(items.item::<4>(at)[3].into()).into()
    })
}

/// They must add up to 255 exactly, so the heaviest takes up what rounding leaves.
fn weights<'a>(items: Stream<'_>) -> Result<Data<'a>> {
    filled(items, Format::Unorm8, |at| {
        let mut steps = (glam::Vec4::from(items.item(at)).as_dvec4() * 255.0).round();
        let (heaviest, rest) = (steps.max_position(), 255.0 - steps.element_sum());
        steps[heaviest] += rest;
        (steps / 255.0).into()
    })
}

fn octahedral<'a>(items: Stream<'_>) -> Result<Data<'a>> {
    let mut bytes = repeated(0u8, items.len() * 4)?;
    for (at, encoded) in bytes.chunks_exact_mut(4).enumerate() {
        vertexfilter::encode_filter_oct8(bytemuck::cast_slice_mut(encoded), 8, &items.item::<4>(at));
    }
    Ok(Data::Bytes(bytes.into()))
}

/// Multiples of 2^-12, or of less if they span less than the image, which the filter turns back into floats. That suits
/// tiled coordinates, and needs no change to the materials. `None` if they are too large for it.
fn fixed_point<'a>(items: Stream<'_>) -> Result<Option<Data<'a>>> {
    let (low, high) = values(items).fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let bits = 12 - libm::ceilf(libm::log2f((high - low).clamp(1e-3, 1.0))) as i32;
    let scale = (1 << bits) as f32;
    if high.max(-low) * scale >= 8e6 {
        return Ok(None);
    }
    let mut bytes = repeated(0u8, items.len() * items.components() * 4)?;
    for (word, value) in bytes.as_chunks_mut::<4>().0.iter_mut().zip(values(items)) {
        *word = ((value * scale).round() as i32 & 0xff_ffff | -bits << 24).to_le_bytes();
    }
    Ok(Some(Data::Bytes(bytes.into())))
}
