//! Joining the parts that share a material and never move apart.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DMat4, DVec3};

use crate::buffer::Indices;
use crate::buffer::arrays::{collected, exhausted, push, try_collected};
use crate::geometry::{Geometry, Primitive};
use crate::model::data::ModelNode;
use crate::model::flatten::is_flattening;
use crate::model::part::try_runs;
use crate::model::{Model, Part};
use crate::{Context, Result};

/// A part that is placed several times is copied to each place only if that adds at most so many vertices.
const MOST_COPIED: usize = 2048;

/// Parts join within a cube of this side, in which an f32 tells half a millimetre.
const CELL: f64 = 8192.0;

/// The space in which parts join.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Home<'a> {
    /// A new node, at the middle of this cell of the world.
    World([i64; 3]),
    /// These nodes, each of which places all of them.
    Nodes(&'a [usize]),
}

/// What pieces must agree on to be one draw.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key<'a> {
    home: Home<'a>,
    surface: Option<usize>,
    primitive: Primitive,
    /// Each attribute's name and components, and whether it is a 32-bit integer, which no float can stand for.
    attributes: Vec<(&'a str, usize, bool)>,
}

/// A run of one part, in its home's space.
struct Piece {
    part: usize,
    slots: Range<usize>,
    matrix: DMat4,
}

pub(super) fn merge(context: &mut Context, model: &mut Model) -> Result<()> {
    let mut nodes_of = collected(model.parts.iter().map(|_| Vec::new()))?;
    for (number, node) in model.nodes.iter().enumerate() {
        node.parts.iter().try_for_each(|&part| push(&mut nodes_of[part], number))?;
    }
    let draws = draws(model, &nodes_of)?;
    let mut is_joined = collected(model.parts.iter().map(|_| false))?;
    for (_, pieces) in draws.iter().filter(|draw| draw.1.len() > 1) {
        pieces.iter().for_each(|piece| is_joined[piece.part] = true);
    }
    let mut joined = Vec::new();
    for (key, pieces) in draws.iter().filter(|draw| is_joined[draw.1[0].part]) {
        let geometries = try_collected(pieces.iter().map(|piece| piece.geometry(context, model)))?;
        let first = &model.parts[pieces[0].part];
        let name = key.surface.map_or(&first.name, |surface| &model.surfaces[surface].material.name);
        let mut part = Part::new(name, Geometry::merge(&geometries, false)?);
        part.surfaces = vec![key.surface];
        part.normal_map_uv = first.normal_map_uv.clone();
        part.is_flat_without_normals = first.is_flat_without_normals;
        part.is_cooked = true;
        part.is_merged = true;
        let place = match key.home {
            Home::World(cell) => Err(middle_of(cell)),
            Home::Nodes(nodes) => Ok(nodes),
        };
        push(&mut joined, (part, place.map(<[usize]>::to_vec)))?;
    }
    drop(draws);

    let numbers = collected(is_joined.iter().scan(0, |kept, &is_joined| {
        *kept += usize::from(!is_joined);
        Some(*kept - usize::from(!is_joined))
    }))?;
    for node in &mut model.nodes {
        node.parts.retain(|&part| !is_joined[part]);
        node.parts.iter_mut().for_each(|part| *part = numbers[*part]);
    }
    let mut is_joined = is_joined.into_iter();
    model.parts.retain(|_| is_joined.next() == Some(false));
    let mut new_nodes = HashMap::new();
    for (part, place) in joined {
        let nodes = place.unwrap_or_else(|middle| {
            vec![*new_nodes.entry(middle.to_array().map(f64::to_bits)).or_insert_with(|| {
                model.nodes.push(ModelNode { matrix: DMat4::from_translation(middle), ..ModelNode::default() });
                model.nodes.len() - 1
            })]
        });
        nodes.iter().try_for_each(|&node| push(&mut model.nodes[node].parts, model.parts.len()))?;
        push(&mut model.parts, part)?;
    }
    Ok(())
}

fn middle_of(cell: [i64; 3]) -> DVec3 {
    DVec3::from(cell.map(|steps| steps as f64)) * CELL
}

/// The pieces that could be one draw, in order of first appearance.
fn draws<'a>(model: &'a Model, nodes_of: &'a [Vec<usize>]) -> Result<Vec<(Key<'a>, Vec<Piece>)>> {
    let pinned = model.pinned_nodes()?;
    let ties = model.gltf.as_ref().map(|document| document.ties()).transpose()?.unwrap_or_default();
    let worlds = model.worlds()?;
    let mut draws = Vec::<(Key<'a>, Vec<Piece>)>::new();
    let mut numbers = HashMap::new();
    for (number, (part, nodes)) in model.parts.iter().zip(nodes_of).enumerate() {
        let geometry = &part.geometry;
        let is_list = matches!(geometry.primitive(), Primitive::Triangles | Primitive::Lines);
        let is_tied = nodes.iter().any(|&node| ties.get(node).is_some_and(|ties| ties.of_mesh));
        if nodes.is_empty() || !is_list || is_tied || geometry.is_instanced() || !geometry.morph_targets().is_empty() {
            continue;
        }
        let is_free = nodes.iter().all(|&node| !pinned[node] && !is_flattening(worlds[node]));
        let homes = match is_free && (nodes.len() - 1) * geometry.vertex_count() <= MOST_COPIED {
            true => collected(nodes.iter().map(|&node| {
                let cell = (worlds[node].w_axis.truncate() / CELL).round().to_array().map(|steps| steps as i64);
                (Home::World(cell), DMat4::from_translation(-middle_of(cell)) * worlds[node])
            }))?,
            false => vec![(Home::Nodes(nodes), DMat4::IDENTITY)],
        };
        let is_wide = |format: crate::buffer::Format| format.size() == 4 && !format.is_float();
        let shapes =
            geometry.attributes().iter().map(|(name, values)| (name, values.components(), is_wide(values.format())));
        let mut attributes = collected(shapes)?;
        attributes.sort_unstable();
        for run in try_runs(geometry)? {
            for (home, matrix) in homes.iter().cloned() {
                let surface = part.surface_of(&run);
                let key = Key { home, surface, primitive: geometry.primitive(), attributes: attributes.clone() };
                numbers.try_reserve(1).map_err(|_| exhausted())?;
                let draw = *numbers.entry(key.clone()).or_insert(draws.len());
                if draw == draws.len() {
                    push(&mut draws, (key, Vec::new()))?;
                }
                push(&mut draws[draw].1, Piece { part: number, slots: run.slots.clone(), matrix })?;
            }
        }
    }
    Ok(draws)
}

impl Piece {
    /// Its triangles or segments, with only the vertices that they use.
    fn geometry(&self, context: &mut Context, model: &Model) -> Result<Geometry> {
        let whole = &model.parts[self.part].geometry;
        let mut index = try_collected(self.slots.clone().map(|slot| whole.vertex_at(slot)))?;
        let mut vertices = collected(index.iter().copied())?;
        vertices.sort_unstable();
        vertices.dedup();
        index.iter_mut().for_each(|vertex| *vertex = vertices.partition_point(|other| other < vertex) as u32);
        let mut geometry = Geometry::new();
        for (name, values) in whole.attributes().iter() {
            geometry.set_attribute(name, values.gather(&vertices)?);
        }
        geometry.set_primitive(whole.primitive());
        geometry.set_index(Indices::narrowest(index));
        if self.matrix != DMat4::IDENTITY {
            geometry.transform(context, &self.matrix.as_mat4())?;
        }
        Ok(geometry)
    }
}
