//! Writing a geometry's vertices. An attribute that has not changed since it was read keeps its accessor.

use std::borrow::Cow;

use super::draft::{Data, Draft, describe};
use super::items::Items;
use super::repair::{Prepared, Rules, complete_sets};
use super::uvs::StoredUvs;
use super::{encode, influences};
use crate::Result;
use crate::buffer::arrays::{collected, push};
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, MorphTarget};
use crate::io::gltf::extensions::QUANTIZATION;
use crate::io::gltf::json::{Id, Semantics};
use crate::io::gltf::numbers::real;
use crate::io::gltf::references::Role;
use crate::io::gltf::schema::{Accessor, Numbers};
use crate::io::gltf::semantics::{flipped, floats, kind_and_set, semantic_of};
use crate::io::gltf::source::stamp;
use crate::warning::WarningKind;

pub(super) struct Vertices<'a, 'w> {
    pub draft: &'w mut Draft<'a>,
    pub uvs: &'w mut StoredUvs,
    pub geometry: &'a Geometry,
    /// Whether they were read from accessors that other parts share.
    pub is_pool: bool,
    /// The joints that every skeleton has which the part follows.
    pub joint_count: usize,
    /// The most times that its materials repeat a texture across a unit of uv.
    pub tiling: f32,
}

impl<'a> Vertices<'a, '_> {
    fn rules(&self, in_target: bool) -> Rules<'a> {
        Rules { geometry: self.geometry, quantized: self.draft.root.uses(QUANTIZATION), in_target }
    }

    /// The accessor that it was read from, or else none if the reader made it up.
    fn origin(&self, attribute: &Attribute) -> Option<Option<Id>> {
        self.draft.source.accessors.get(&stamp(attribute)).copied().filter(|_| !self.draft.packing.quantize)
    }

    /// `old` are those of the primitive that it was read from.
    pub fn attributes(&mut self, old: &Semantics) -> Result<Semantics> {
        let rules = self.rules(false);
        let mut prepared = Prepared::new();
        for (name, attribute) in self.geometry.attributes().iter().filter(|entry| !entry.1.is_instanced()) {
            let semantic = semantic_of(name);
            let kind = kind_and_set(&semantic).0;
            if prepared.iter().any(|entry| entry.0 == semantic)
                || !rules.allows_components(kind, attribute.components())
            {
                self.warn_of_dropping(name, attribute);
                continue;
            }
            let mut fitted = Cow::Borrowed(attribute);
            rules.repair(&semantic, &mut fitted, self.draft.warnings)?;
            if kind == "TEXCOORD" && self.origin(&fitted).is_none() {
                fitted = Cow::Owned(self.uvs.of(self.draft, &fitted, old.get(&semantic), self.is_pool)?);
                rules.repair(&semantic, &mut fitted, self.draft.warnings)?;
            }
            prepared.push((semantic, fitted));
        }
        let packing = self.draft.packing;
        complete_sets(&mut prepared, self.geometry.vertex_count(), self.draft.warnings)?;
        influences::settle(&mut prepared, self.joint_count, packing.quantize, self.draft.warnings)?;

        let mut written = Vec::with_capacity(prepared.len());
        for (semantic, attribute) in prepared {
            let accessor = match self.origin(&attribute).flatten() {
                Some(kept) => self.keep(kept, &semantic, &attribute, false)?,
                None => {
                    let accessor = self.new_accessor(&semantic, &attribute, false, old)?;
                    let items = encode::vertices(kind_and_set(&semantic).0, attribute, packing, self.tiling)?;
                    self.require_format(&semantic, &items);
                    self.draft.add(accessor, items)?
                }
            };
            written.push((semantic.into(), accessor));
        }
        Ok(Semantics(written))
    }

    /// `base` are the primitive's attributes, and `old` the target that this was read from.
    pub fn target(&mut self, target: &'a MorphTarget, base: &Semantics, old: &Semantics) -> Result<Semantics> {
        let rules = self.rules(true);
        // Zeros that the reader made up are left out again, unless nothing else is left.
        let is_all_made_up = target.attributes.iter().all(|entry| self.origin(entry.1) == Some(None));
        let mut written = Semantics::default();
        for (name, attribute) in target.attributes.iter().filter(|entry| !entry.1.is_instanced()) {
            let semantic = semantic_of(name);
            if self.origin(attribute) == Some(None) && !is_all_made_up {
                continue;
            } else if base.get(&semantic).is_none() {
                let message = format!("dropped the morph targets of {semantic:?}, which the mesh does not have");
                self.draft.warnings.add(WarningKind::Dropped, message);
                continue;
            } else if written.get(&semantic).is_some()
                || !rules.allows_components(kind_and_set(&semantic).0, attribute.components())
            {
                self.warn_of_dropping(name, attribute);
                continue;
            }
            let absolute_base = self.geometry.attribute(name).filter(|_| !self.geometry.morph_relative());
            let (places, mut values) = match (absolute_base, attribute.as_sparse()) {
                (Some(base), _) => (None, Cow::Owned(differences(attribute, base)?)),
                (None, Some((places, values))) => (Some(places), Cow::Borrowed(values)),
                (None, None) => (None, Cow::Borrowed(attribute)),
            };
            rules.repair(&semantic, &mut values, self.draft.warnings)?;
            let accessor = match self.origin(attribute).flatten().filter(|_| matches!(values, Cow::Borrowed(_))) {
                Some(kept) => self.keep(kept, &semantic, &values, values.len() < attribute.len())?,
                None => self.add_offsets(&semantic, places, values, old)?,
            };
            written.0.push((semantic.into(), accessor));
        }
        Ok(written)
    }

    /// `places` are the vertices of the values, if they are sparse.
    fn add_offsets(
        &mut self,
        semantic: &str,
        places: Option<&[u32]>,
        mut values: Cow<'a, Attribute>,
        old: &Semantics,
    ) -> Result<Id> {
        let kind = kind_and_set(semantic).0;
        let len = self.geometry.vertex_count();
        let packing = self.draft.packing;
        if kind == "TEXCOORD" {
            values = Cow::Owned(flipped(&values, true)?);
        }
        let mut accessor = self.new_accessor(semantic, &values, values.len() < len, old)?;
        let mut entries = Vec::new();
        let may_be_sparse = places.is_some() || self.draft.is_packed();
        if may_be_sparse {
            values.for_each_nonzero(|entry, _, _| push(&mut entries, entry))?;
        }
        if may_be_sparse && entries.is_empty() {
            describe(&mut accessor, len, values.components(), Format::F32);
            return self.draft.add_described(accessor, Data::default());
        } else if may_be_sparse && is_smaller_sparse(entries.len(), len, places.is_some(), packing.compress) {
            let vertex = |entry: usize| places.map_or(entries[entry], |places| places[entries[entry] as usize]);
            let narrow = if len <= 1 << 16 { Format::U16 } else { Format::U32 };
            let places = Items::from_fn(entries.len(), Role::Places, 1, narrow, |entry| [vertex(entry); 4])?;
            let values = encode::offsets(kind, Cow::Owned(values.gather(&entries)?), Role::Other, packing)?;
            describe(&mut accessor, len, values.components.into(), values.format);
            return self.draft.add_described(accessor, Data { dense: None, sparse: Some([places, values].into()) });
        }
        if let Some(places) = places {
            values = Cow::Owned(Attribute::sparse(len, collected(places.iter().copied())?, values.try_clone()?)?);
        }
        let items = encode::offsets(kind, values, Role::Vertices, packing)?;
        self.require_format(semantic, &items);
        self.draft.add(accessor, items)
    }

    fn new_accessor(&self, semantic: &str, values: &Attribute, with_zero: bool, old: &Semantics) -> Result<Accessor> {
        let mut accessor = self.draft.heir_of(old.get(semantic));
        if semantic == "POSITION" {
            [accessor.min, accessor.max] = self.draft.extremes(values, with_zero)?;
        }
        Ok(accessor)
    }

    /// Files state an accessor's extremes loosely, and they must be exact.
    fn keep(&mut self, kept: Id, semantic: &str, values: &Attribute, with_zero: bool) -> Result<Id> {
        // Texture coordinates here are not the stored ones.
        let is_stated = !self.draft.root.accessors[kept].min.is_empty() && kind_and_set(semantic).0 != "TEXCOORD";
        if is_stated || semantic == "POSITION" {
            let extremes = self.draft.extremes(values, with_zero)?;
            let Accessor { min, max, .. } = &mut self.draft.root.accessors[kept];
            let rounded = |numbers: &Numbers| numbers.iter().map(|number| real(number) as f32).collect::<Vec<_>>();
            for (stated, exact) in
                [min, max].into_iter().zip(extremes).filter(|ends| rounded(ends.0) != rounded(&ends.1))
            {
                *stated = exact;
            }
        }
        Ok(kept)
    }

    fn require_format(&mut self, semantic: &str, items: &Items<'_>) {
        if items.format != Format::F32 && ["NORMAL", "TANGENT"].contains(&semantic) {
            self.draft.root.require(QUANTIZATION);
        }
    }

    fn warn_of_dropping(&mut self, name: &str, attribute: &Attribute) {
        let components = attribute.components();
        self.draft.warnings.dropped(format_args!("the attribute {name:?} of {components} components"), "glTF");
    }
}

/// Whether a target that moves `moved` of `len` vertices is better held as a sparse accessor.
fn is_smaller_sparse(moved: usize, len: usize, was_sparse: bool, compress: bool) -> bool {
    /// The bytes of JSON that it takes more.
    const DESCRIPTION: usize = 140;
    match compress {
        // The codec spends about a fifth of a byte on a vertex that stays, but a loader still expands it.
        true => moved + DESCRIPTION < (len - moved) / 5 || was_sparse && moved * 10 <= len,
        false => moved * 2 <= len && (was_sparse || moved * 4 + DESCRIPTION < (len - moved) * 4),
    }
}

/// glTF's morph targets hold what to add.
fn differences(finished: &Attribute, base: &Attribute) -> Result<Attribute> {
    let views = [finished.try_view()?, base.try_view()?];
    let [finished, base] = views.each_ref().map(|view| view.stream());
    floats(finished.len(), finished.components(), |item, component| {
        finished.get(item, component) - if component < base.components() { base.get(item, component) } else { 0.0 }
    })
}
