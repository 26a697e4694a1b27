//! Reading meshes into parts.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::accessor::Decoder;
use super::fields::{Fields, each};
use super::materials::uv_set;
use super::pool::{Pools, share_vertices};
use super::semantics::{flipped, kind_and_set, kind_of, name_of};
use super::source::{Origin, Stamp, Topology, stamp, stamps};
use crate::Result;
use crate::buffer::{Attribute, Format, Indices};
use crate::error::{ensure, error};
use crate::geometry::{Attributes, Geometry, MaterialIndex, MorphTarget, NORMAL, POSITION};
use crate::model::arrays::{check_room_at, push, reserve};
use crate::model::influences::keep_heaviest;
use crate::model::{Model, Part};
use crate::warning::WarningKind;

const MAX_ATTRIBUTES: usize = 256;

#[derive(Default)]
pub(super) struct Meshes {
    /// The model's parts for each mesh.
    pub parts: Vec<Range<usize>>,
    pub origins: Vec<Origin>,
    pub accessors: HashMap<Stamp, Option<usize>>,
    pools: Pools,
    /// The vertices of a pool that the part being read has.
    picks: Option<Vec<u32>>,
}

impl Meshes {
    pub fn read(decoder: &mut Decoder<'_>, model: &mut Model) -> Result<Self> {
        let mut meshes = Self { pools: Pools::of(decoder.document), ..Self::default() };
        each(decoder.document, "meshes", |number, mesh| {
            let (first_part, mut first) = (model.parts.len(), 0);
            each(mesh, "primitives", |_, primitive| primitive.optional_size("mode"))?;
            for primitives in mesh.list("primitives").chunk_by(share_vertices) {
                let range = first..first + primitives.len();
                if primitives[0]["attributes"].get("POSITION").is_some() {
                    let part = meshes.part(decoder, mesh, primitives);
                    let (mut part, keeps) = part.map_err(|error| error.within(format_args!("primitives[{first}]")))?;
                    let reduced = keep_heaviest(part.geometry_mut())?;
                    if reduced > 0 {
                        model.warnings.add(WarningKind::Approximated, format!("{reduced} vertices of meshes[{number}] follow more than 8 joints, so each keeps its 8 heaviest"));
                    }
                    if let Some(material) = part.surfaces[0] {
                        let set = uv_set(&decoder.document["materials"][material]["normalTexture"]);
                        part.normal_map_uv = name_of(&format!("TEXCOORD_{set}")).into();
                    }
                    let topology = keeps.then(|| Topology::of(&part.geometry));
                    let picked = meshes.picks.take().map(|_| stamps(&part.geometry));
                    push(&mut meshes.origins, Origin { mesh: number, primitives: range.clone(), topology, picked })?;
                    check_room_at(model.parts.len())?;
                    push(&mut model.parts, part)?;
                } else {
                    model.warnings.add(WarningKind::Approximated, "a primitive has no positions, so it draws nothing");
                }
                first = range.end;
            }
            meshes.parts.push(first_part..model.parts.len());
            Ok(())
        })?;
        Ok(meshes)
    }

    /// The part, and whether the primitives' indices can be written as they are.
    fn part(&mut self, decoder: &mut Decoder<'_>, mesh: &Value, primitives: &[Value]) -> Result<(Part, bool)> {
        let mut geometry = Geometry::new();
        self.picks = self.pools.picks(decoder, primitives)?;
        let mut attributes = self.attributes(decoder, &primitives[0]["attributes"], false)?;
        let names: Vec<_> = attributes.iter().map(|entry| entry.0.to_owned()).collect();
        for name in names {
            attributes.remove(&name).into_iter().for_each(|attribute| geometry.set_attribute(&name, attribute));
        }
        self.morph_targets(decoder, mesh, &primitives[0], &mut geometry)?;

        let (mut index, mut keeps, mut surfaces) = (Vec::new(), true, Vec::new());
        for (slot, primitive) in primitives.iter().enumerate() {
            let material = primitive.optional_size("material")?;
            material.map(|material| decoder.document.entry("materials", material)).transpose()?;
            surfaces.push(material);
            let mode = primitive.optional_size("mode")?.unwrap_or(4);
            geometry.set_primitive(kind_of(mode).ok_or_else(|| error!(Parse, "{mode} is no primitive mode"))?);
            let stream = match primitive.optional_size("indices")? {
                Some(accessor) => {
                    let (mut indices, has_reserved) = decoder.indices(accessor)?;
                    if let Some(picks) = &self.picks {
                        indices
                            .iter_mut()
                            .for_each(|vertex| *vertex = picks.partition_point(|pick| pick < vertex) as u32);
                    }
                    keeps &= !has_reserved;
                    indices
                }
                None if matches!(mode, 0 | 1 | 4) => return Ok((finish(mesh, geometry, surfaces)?, true)),
                None => {
                    decoder.budget.spend(geometry.vertex_count(), 4)?;
                    geometry.stream_vertices()?
                }
            };
            let (start, list) = (index.len(), as_list(stream, mode, decoder)?);
            keeps &= !list.is_empty();
            if start == 0 {
                index = list;
            } else {
                reserve(&mut index, list.len())?;
                index.extend(list);
            }
            if primitives.len() > 1 {
                geometry.add_group(start, index.len() - start, MaterialIndex(slot as u32));
            }
        }
        if index.is_empty() {
            geometry = geometry.gather(&[])?;
        }
        geometry.set_index(Indices::narrowest(index));
        Ok((finish(mesh, geometry, surfaces)?, keeps))
    }

    fn attributes(&mut self, decoder: &mut Decoder<'_>, described: &Value, are_offsets: bool) -> Result<Attributes> {
        let count = described.members().count();
        ensure!(count <= MAX_ATTRIBUTES, Limit, "there are {count} attributes; the limit is {MAX_ATTRIBUTES}");
        let mut attributes = Attributes::default();
        for (semantic, _) in described.members() {
            let accessor = described.size(semantic)?;
            let mut attribute = match &self.picks {
                Some(picks) => self.pools.gather(decoder, accessor, picks)?,
                None => decoder.attribute(accessor)?,
            };
            if kind_and_set(semantic).0 == "TEXCOORD" {
                decoder.budget.spend(attribute.len(), attribute.components() * (4 - attribute.format().size()))?;
                attribute = flipped(&attribute, are_offsets)?;
            }
            if self.picks.is_none() {
                self.accessors.insert(stamp(&attribute), Some(accessor));
            }
            attributes.set(&name_of(semantic), attribute);
        }
        Ok(attributes)
    }

    fn morph_targets(
        &mut self,
        decoder: &mut Decoder<'_>,
        mesh: &Value,
        primitive: &Value,
        geometry: &mut Geometry,
    ) -> Result<()> {
        // In a geometry every target has positions, and all have normals or none does.
        let any_normals = primitive.list("targets").iter().any(|target| target.get("NORMAL").is_some());
        let needed = &[POSITION, NORMAL][..1 + usize::from(any_normals)];
        each(primitive, "targets", |number, target| {
            let mut attributes = self.attributes(decoder, target, true)?;
            for name in needed {
                if attributes.get(name).is_none() {
                    decoder.budget.spend(geometry.vertex_count() + 128, 12)?;
                    let zeros = Attribute::zeroed(geometry.vertex_count(), 3, Format::F32)?;
                    self.accessors.insert(stamp(&zeros), None);
                    attributes.set(name, zeros);
                }
            }
            let name = mesh["extras"]["targetNames"][number].as_str().unwrap_or_default();
            decoder.budget.spend(name.len(), 1)?;
            geometry.set_morph_relative(true);
            geometry.add_morph_target(MorphTarget { name: name.to_owned(), attributes })
        })?;
        decoder.budget.spend(mesh.text("name").len(), 1)
    }
}

fn finish(mesh: &Value, geometry: Geometry, surfaces: Vec<Option<usize>>) -> Result<Part> {
    geometry.validate()?;
    Ok(Part { surfaces, ..Part::new(mesh.text("name"), geometry) })
}

/// Whole points, segments or triangles.
fn as_list(mut stream: Vec<u32>, mode: usize, decoder: &mut Decoder<'_>) -> Result<Vec<u32>> {
    let len = stream.len();
    if let Some(size) = [Some(1), Some(2), None, None, Some(3), None, None][mode] {
        stream.truncate(len - len % size);
        return Ok(stream);
    }
    decoder.budget.spend(len, 12)?;
    let mut list = Vec::new();
    reserve(&mut list, len * 3)?;
    match mode {
        2 if len > 1 => list.extend((0..len).flat_map(|at| [stream[at], stream[(at + 1) % len]])),
        3 => list.extend(stream.windows(2).flatten()),
        5 => list.extend((2..len).flat_map(|at| [stream[at - 2], stream[at - 1 + at % 2], stream[at - at % 2]])),
        6 => list.extend((2..len).flat_map(|at| [stream[at - 1], stream[at], stream[0]])),
        _ => {}
    }
    Ok(list)
}
