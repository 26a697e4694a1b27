//! Joining geometries end to end.

use super::{Attributes, Geometry, MaterialIndex, MorphTarget, Primitive};
use crate::Result;
use crate::buffer::arrays::{collected, extend, reserve, try_collected, with_capacity};
use crate::buffer::{Attribute, Format, Indices, MAX_ITEMS};
use crate::error::{ensure, error};

impl Geometry {
    /// Joins parts into one planar geometry, with the attributes in the first part's order.
    ///
    /// All parts must be indexed or none, draw the same kind of list, and carry the same attributes and morph targets.
    /// An attribute whose format differs between parts becomes `f32`. With `use_groups`, part `i` becomes a group
    /// that uses material `i`. The parts' own groups are not kept.
    pub fn merge<'a>(parts: impl IntoIterator<Item = &'a Geometry>, use_groups: bool) -> Result<Self> {
        let parts = collected(parts)?;
        let first = *parts.first().ok_or_else(|| error!(Argument, "a merge needs at least one geometry"))?;
        // An empty index is no index, so a part with nothing in it goes with either kind.
        let indexed = parts.iter().find(|part| part.stream_len() > 0).is_some_and(|part| part.index.is_some());
        for (number, part) in parts.iter().enumerate() {
            let is_last = number + 1 == parts.len();
            part.check_joins(first, indexed, is_last).map_err(|error| error.within(format_args!("part {number}")))?;
        }
        let slots: usize = parts.iter().map(|part| part.stream_len()).sum();
        ensure!(slots <= MAX_ITEMS, Limit, "the merged stream would have {slots} entries; the limit is {MAX_ITEMS}");

        let mut merged = Self { primitive: first.primitive, morph_relative: first.morph_relative, ..Self::new() };
        merged.attributes = join(&parts, |part| &part.attributes)?;
        for (number, target) in first.morph_targets.iter().enumerate() {
            let attributes = join(&parts, |part| &part.morph_targets[number].attributes)
                .map_err(|error| error.within(format_args!("morph target {number}")))?;
            merged.morph_targets.push(MorphTarget { name: target.name.clone(), attributes });
        }
        if indexed {
            let mut indices = with_capacity(slots)?;
            let mut vertices_before = 0;
            for part in &parts {
                if let Some(index) = &part.index {
                    indices.extend(index.as_slice().iter().map(|vertex| vertex + vertices_before));
                }
                vertices_before += part.vertex_count() as u32;
            }
            merged.set_index(Indices::narrowest(indices));
        }
        if use_groups {
            reserve(&mut merged.groups, parts.len())?;
            let mut start = 0;
            for (material, part) in (0..).zip(&parts) {
                merged.add_group(start, part.stream_len(), MaterialIndex(material));
                start += part.stream_len();
            }
        }
        let mut boxes = parts.iter().map(|part| part.annotated_bounds);
        merged.annotated_bounds =
            first.annotated_bounds.and_then(|bounds| boxes.try_fold(bounds, |all, next| Some(all.union(&next?))));
        Ok(merged)
    }

    fn check_joins(&self, first: &Self, indexed: bool, is_last: bool) -> Result<()> {
        ensure!(!self.is_instanced(), Unsupported, "it is instanced; a merge cannot join instances");
        self.validate()?;
        let primitive = self.primitive;
        let len = self.stream_len();
        ensure!(
            primitive == first.primitive,
            Mismatch,
            "it draws {primitive:?}, but part 0 draws {:?}",
            first.primitive
        );
        let entries = match primitive {
            Primitive::Triangles => 3,
            Primitive::Lines => 2,
            Primitive::Points => 1,
            Primitive::TriangleStrip | Primitive::LineStrip => {
                ensure!(is_last, Unsupported, "it is a {primitive:?}, which would run on into the next part");
                1
            }
        };
        ensure!(
            is_last || len.is_multiple_of(entries),
            Mismatch,
            "its {len} entries are not whole {primitive:?}, so the next part's would be misread"
        );
        ensure!(len == 0 || self.index.is_some() == indexed, Mismatch, "either every part has an index or none does");
        let targets = self.morph_targets.len();
        let expected = first.morph_targets.len();
        ensure!(targets == expected, Mismatch, "it has {targets} morph targets, but part 0 has {expected}");
        ensure!(
            targets == 0 || self.morph_relative == first.morph_relative,
            Mismatch,
            "either every part's morph targets are relative or none's are"
        );
        Ok(())
    }
}

/// Joins one set of attributes of each part, name by name.
fn join<'a>(parts: &[&'a Geometry], set_of: impl Fn(&'a Geometry) -> &'a Attributes) -> Result<Attributes> {
    let first = set_of(parts[0]);
    for (number, &part) in parts.iter().enumerate() {
        if let Some((name, _)) = set_of(part).iter().find(|(name, _)| first.get(name).is_none()) {
            return Err(error!(Mismatch, "part {number} has attribute {name:?}, but part 0 does not"));
        }
    }
    let mut joined = Attributes::default();
    for (name, model) in first.iter() {
        let pieces = parts.iter().enumerate().map(|(number, &part)| {
            let lacks = || error!(Mismatch, "part 0 has attribute {name:?}, but part {number} does not");
            let piece = set_of(part).get(name).ok_or_else(lacks)?;
            let components = piece.components();
            let expected = model.components();
            ensure!(
                components == expected,
                Mismatch,
                "attribute {name:?} has {components} components in part {number}, but {expected} in part 0"
            );
            Ok(piece)
        });
        let attribute = concatenate(&try_collected(pieces)?);
        joined.set(name, attribute.map_err(|error| error.within(format_args!("attribute {name:?}")))?);
    }
    Ok(joined)
}

fn concatenate(pieces: &[&Attribute]) -> Result<Attribute> {
    if pieces.iter().any(|piece| piece.as_sparse().is_some()) {
        return concatenate_sparsely(pieces);
    }
    let mut format = pieces[0].format();
    if pieces.iter().any(|piece| piece.format() != format) {
        let fits_f32 = pieces.iter().all(|piece| !matches!(piece.format(), Format::U32 | Format::I32));
        ensure!(fits_f32, Mismatch, "it is a 32-bit integer in some parts and another format in others");
        format = Format::F32;
    }
    let mut joined = Attribute::zeroed(pieces.iter().map(|piece| piece.len()).sum(), pieces[0].components(), format)?;
    joined.set_dynamic(pieces.iter().any(|piece| piece.is_dynamic()));
    joined.edit(|mut items| {
        let mut start = 0;
        for piece in pieces {
            items.reborrow().slice(start..start + piece.len()).copy_from(piece.view().stream())?;
            start += piece.len();
        }
        Ok(())
    })?;
    Ok(joined)
}

fn concatenate_sparsely(pieces: &[&Attribute]) -> Result<Attribute> {
    let len = pieces.iter().map(|piece| piece.len()).sum();
    crate::buffer::check_size(len, 1)?;
    let mut items = Vec::new();
    let mut start = 0;
    for piece in pieces {
        match piece.as_sparse() {
            Some((own, _)) => extend(&mut items, own.iter().map(|item| start + item))?,
            None => extend(&mut items, start..start + piece.len() as u32)?,
        }
        start += piece.len() as u32;
    }
    let values = collected(pieces.iter().map(|&piece| piece.as_sparse().map_or(piece, |sparse| sparse.1)))?;
    Attribute::sparse(len, items, concatenate(&values)?)
}
