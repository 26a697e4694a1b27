//! Reading meshes into parts.

use std::collections::HashMap;
use std::ops::Range;

use super::pool::{Pools, share_vertices};
use crate::Result;
use crate::buffer::arrays::{extend, push, reserve, with_capacity};
use crate::buffer::{Attribute, Indices};
use crate::error::{ensure, error};
use crate::geometry::{Attributes, Geometry, MaterialIndex, MorphTarget, NORMAL, POSITION};
use crate::io::gltf::accessor::Decoder;
use crate::io::gltf::json::{Id, Semantics};
use crate::io::gltf::schema::{Mesh, Primitive};
use crate::io::gltf::semantics::{flipped, kind_and_set, kind_of, name_of};
use crate::io::gltf::source::{Origin, Stamp, Topology, stamp, stamps};
use crate::io::gltf::surface::tangent_uv_set;
use crate::model::data::{MAX_PARTS, Model};
use crate::model::influences::keep_heaviest;
use crate::model::part::Part;
use crate::warning::WarningKind;

#[derive(Default)]
pub(super) struct Meshes {
    /// The model's parts for each mesh.
    pub parts: Vec<Range<usize>>,
    pub origins: Vec<Origin>,
    pub accessors: HashMap<Stamp, Option<Id>>,
    pools: Pools,
    /// The vertices of a pool that the part being read has.
    picks: Option<Vec<u32>>,
}

impl Meshes {
    pub fn read(decoder: &mut Decoder<'_>, model: &mut Model) -> Result<Self> {
        let mut meshes = Self { pools: Pools::of(decoder.root)?, ..Self::default() };
        meshes.parts = decoder.root.meshes.each("meshes", |number, mesh| {
            let first_part = model.parts.len();
            let mut first = 0;
            for primitives in mesh.primitives.chunk_by(share_vertices) {
                let range = first..first + primitives.len();
                if primitives[0].attributes.get("POSITION").is_some() {
                    let added = meshes.add_part(decoder, number.into(), range.clone(), model);
                    added.map_err(|error| error.within(format_args!("primitives[{first}]")))?;
                } else {
                    model.warnings.add(WarningKind::Undrawn, "a primitive has no positions, so it draws nothing");
                }
                first = range.end;
            }
            Ok(first_part..model.parts.len())
        })?;
        meshes.pools = Pools::default();
        Ok(meshes)
    }

    fn add_part(
        &mut self,
        decoder: &mut Decoder<'_>,
        number: Id,
        range: Range<usize>,
        model: &mut Model,
    ) -> Result<()> {
        ensure!(model.parts.len() < MAX_PARTS, Limit, "the meshes have more than {MAX_PARTS} primitives");
        let root = decoder.root;
        let mesh = &root.meshes[number];
        let primitives = &(*mesh.primitives)[range.clone()];
        self.picks = self.pools.picks(decoder, primitives)?;
        let mut geometry = self.vertices(decoder, mesh, &primitives[0])?;
        let keeps_indices = self.add_index(decoder, primitives, &mut geometry)?;
        geometry.validate()?;
        let reduced = keep_heaviest(&mut geometry)?;
        if reduced > 0 {
            let message = format!("{reduced} vertices of meshes[{}] follow more than 8 joints", number.0);
            model.warnings.add(WarningKind::Ignored, message + ", so each keeps its 8 heaviest");
        }
        let topology = keeps_indices.then(|| Topology::of(&geometry)).transpose()?;
        let picked = self.picks.take().map(|_| stamps(&geometry));

        let name = mesh.name.as_deref().unwrap_or_default();
        decoder.budget.spend(name.len(), 1)?;
        let mut part = Part::new(name, geometry);
        part.origin = Some(self.origins.len() as u32);
        part.is_flat_without_normals = true;
        part.surfaces = with_capacity(primitives.len())?;
        let mut uv_set = None;
        for primitive in primitives {
            let material =
                primitive.material.map(|material| root.materials.entry("materials", material)).transpose()?;
            uv_set = uv_set.or_else(|| tangent_uv_set(material?));
            part.surfaces.push(primitive.material.map(Id::at));
        }
        for with_variants in primitives.iter().filter(|primitive| primitive.rest.has_extensions()) {
            let of_variant = |material: Id| tangent_uv_set(root.materials.get(material.at())?);
            with_variants.clone().visit_materials(|material| uv_set = uv_set.or_else(|| of_variant(*material)));
        }
        if let Some(set) = uv_set.filter(|&set| set > 0) {
            part.normal_map_uv = name_of(&format!("TEXCOORD_{set}")).into();
        }
        push(&mut self.origins, Origin { mesh: number, primitives: range, topology, picked })?;
        push(&mut model.parts, part)
    }

    fn vertices(&mut self, decoder: &mut Decoder<'_>, mesh: &Mesh, primitive: &Primitive) -> Result<Geometry> {
        let mut geometry = Geometry::new();
        for (semantic, accessor) in &primitive.attributes.0 {
            geometry.set_attribute(&name_of(semantic), self.attribute(decoder, semantic, *accessor, false)?);
        }
        // In a geometry every target has positions, and all have normals or none does.
        let any_normals = primitive.targets.iter().any(|target| target.get("NORMAL").is_some());
        let needed = &[POSITION, NORMAL][..1 + usize::from(any_normals)];
        primitive.targets.each("targets", |number, Semantics(target)| {
            let mut attributes = Attributes::default();
            for (semantic, accessor) in target {
                attributes.set(&name_of(semantic), self.attribute(decoder, semantic, *accessor, true)?);
            }
            for name in needed {
                if attributes.get(name).is_none() {
                    let zeros = decoder.no_offsets(geometry.vertex_count())?;
                    self.remember(&zeros, None)?;
                    attributes.set(name, zeros);
                }
            }
            let name = mesh.rest.get("extras")["targetNames"][number].as_str().unwrap_or_default();
            decoder.budget.spend(name.len(), 1)?;
            geometry.set_morph_relative(true);
            geometry.add_morph_target(MorphTarget { name: name.to_owned(), attributes })
        })?;
        Ok(geometry)
    }

    fn attribute(
        &mut self,
        decoder: &mut Decoder<'_>,
        semantic: &str,
        accessor: Id,
        are_offsets: bool,
    ) -> Result<Attribute> {
        let mut attribute = match &self.picks {
            Some(picks) => self.pools.gather(decoder, accessor, are_offsets, picks)?,
            None if are_offsets => decoder.offsets(accessor)?,
            None => decoder.attribute(accessor)?,
        };
        if kind_and_set(semantic).0 == "TEXCOORD" {
            decoder.budget.spend(attribute.len(), attribute.components() * (4 - attribute.format().size()))?;
            attribute = flipped(&attribute, are_offsets)?;
        }
        if self.picks.is_none() {
            self.remember(&attribute, Some(accessor))?;
        }
        Ok(attribute)
    }

    fn remember(&mut self, attribute: &Attribute, accessor: Option<Id>) -> Result<()> {
        self.accessors.try_reserve(1)?;
        self.accessors.insert(stamp(attribute), accessor);
        Ok(())
    }

    /// Returns whether the primitives' indices can be written as they are.
    fn add_index(&self, decoder: &mut Decoder<'_>, primitives: &[Primitive], geometry: &mut Geometry) -> Result<bool> {
        let mut index = Vec::new();
        let mut keeps = true;
        if primitives.len() > 1 {
            geometry.reserve_groups(primitives.len())?;
        }
        for (slot, primitive) in primitives.iter().enumerate() {
            let mode = primitive.mode();
            geometry.set_primitive(kind_of(mode).ok_or_else(|| error!(Parse, "{} is no primitive mode", mode.0))?);
            let stream = match primitive.indices {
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
                None if matches!(mode.0, 0 | 1 | 4) => return Ok(true),
                None => {
                    decoder.budget.spend(geometry.vertex_count(), 4)?;
                    geometry.stream_vertices()?
                }
            };
            let start = index.len();
            let list = as_list(stream, mode.at(), decoder)?;
            keeps &= !list.is_empty();
            match start {
                0 => index = list,
                _ => extend(&mut index, list)?,
            }
            if primitives.len() > 1 {
                geometry.add_group(start, index.len() - start, MaterialIndex(slot as u32));
            }
        }
        if index.is_empty() {
            *geometry = geometry.gather(&[])?;
        }
        geometry.set_index(Indices::narrowest(index));
        Ok(keeps)
    }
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
