//! Which meshes hold the model's parts. A part that was read goes back into its own, and the parts of any node that
//! are not just those of one mesh get a new one.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::json;

use super::channels::retain_channels;
use super::draft::{Data, Draft, describe};
use super::primitives::PartWriter;
use crate::Result;
use crate::buffer::Format;
use crate::buffer::arrays::{check_room_at, collected, extend, push, repeated};
use crate::io::gltf::json::{Id, Member, Semantics};
use crate::io::gltf::schema::{Accessor, Mesh, Numbers, Primitive, Root};
use crate::model::data::Model;
use crate::model::part::Part;
use crate::warning::WarningKind;

pub(super) struct Meshes<'a> {
    model: &'a Model,
    writer: PartWriter,
    joint_counts: Vec<usize>,
    /// Where each part's primitives are, once they have been written.
    spots: Vec<Option<(Id, Range<usize>)>>,
    /// The parts of each of the source's meshes.
    own_parts: Vec<Vec<usize>>,
    added: HashMap<Vec<usize>, Id>,
}

impl<'a> Meshes<'a> {
    /// Rewrites the source's meshes.
    pub fn write(draft: &mut Draft<'a>, model: &'a Model) -> Result<Self> {
        let source = draft.source;
        let mut meshes = Self {
            model,
            writer: PartWriter::default(),
            joint_counts: joint_counts(model)?,
            spots: repeated(None, model.parts.len())?,
            own_parts: repeated(Vec::new(), source.root.meshes.len())?,
            added: HashMap::new(),
        };
        let mut heirs = repeated(None, source.origins.len())?;
        for (number, part) in model.parts.iter().enumerate().rev() {
            part.origin
                .and_then(|origin| heirs.get_mut(origin as usize))
                .into_iter()
                .for_each(|heir| *heir = Some(number));
        }
        let mut origins = source.origins.iter().zip(heirs).peekable();
        for (number, old) in source.root.meshes.iter().enumerate() {
            let id = Id::from(number);
            let mut primitives = Vec::new();
            let mut done = 0;
            while let Some((origin, heir)) = origins.next_if(|entry| entry.0.mesh == id) {
                // Those between the parts have no positions.
                extend(
                    &mut primitives,
                    (*draft.root.meshes[id].primitives)[done..origin.primitives.start].iter().cloned(),
                )?;
                done = origin.primitives.end;
                if let Some(part) = heir {
                    let added = meshes.add_part(draft, id, part, &mut primitives);
                    added.map_err(|error| error.within(format_args!("meshes[{number}]")))?;
                    push(&mut meshes.own_parts[number], part)?;
                }
            }
            extend(&mut primitives, (*draft.root.meshes[id].primitives)[done..].iter().cloned())?;
            let targets = even_targets(draft, &mut primitives)?;
            let mesh = &mut draft.root.meshes[id];
            mesh.primitives = primitives.into();
            if targets != target_count(old) {
                fit(&mut mesh.weights, targets);
                let names = target_names(meshes.own_parts[number].iter().map(|&part| &model.parts[part]), targets);
                if names.is_some() || mesh.rest.get("extras").get("targetNames").is_some() {
                    mesh.rest.set_within("extras", "targetNames", json!(names.unwrap_or_else(|| vec![""; targets])));
                }
            }
        }
        Ok(meshes)
    }

    fn add_part(
        &mut self,
        draft: &mut Draft<'a>,
        mesh: Id,
        part: usize,
        primitives: &mut Vec<Primitive>,
    ) -> Result<()> {
        check_room_at(part)?;
        let start = primitives.len();
        let written = match &self.spots[part] {
            Some((other, range)) => collected((*draft.root.meshes[*other].primitives)[range.clone()].iter().cloned())?,
            None => self.writer.primitives(draft, &self.model.parts[part], self.joint_counts[part])?,
        };
        if primitives.is_empty() {
            *primitives = written;
        } else {
            extend(primitives, written)?;
        }
        self.spots[part].get_or_insert((mesh, start..primitives.len()));
        Ok(())
    }

    pub fn is_own(&self, mesh: Id, parts: &[usize]) -> bool {
        self.own_parts.get(mesh.at()).is_some_and(|own| own == parts)
    }

    /// The mesh of just these parts, unless they draw nothing.
    pub fn of(&mut self, draft: &mut Draft<'a>, parts: &[usize]) -> Result<Option<Id>> {
        let Some(&first) = parts.first() else { return Ok(None) };
        let own = self.spots[first].as_ref().map(|spot| spot.0).filter(|&mesh| self.is_own(mesh, parts));
        let mesh = match own.or(self.added.get(parts).copied()) {
            Some(known) => known,
            None => self.add(draft, parts)?,
        };
        Ok(Some(mesh).filter(|&mesh| !draft.root.meshes[mesh].primitives.is_empty()))
    }

    fn add(&mut self, draft: &mut Draft<'a>, numbers: &[usize]) -> Result<Id> {
        let model = self.model;
        let id = draft.root.meshes.add(Mesh::default())?;
        let parts = || numbers.iter().map(|&part| &model.parts[part]);
        let mut primitives = Vec::new();
        for (&number, part) in numbers.iter().zip(parts()) {
            // A part that a node lists twice is not in the document until the mesh is whole.
            self.spots[number].take_if(|spot| spot.0 == id);
            self.add_part(draft, id, number, &mut primitives)?;
            if model.own_group_names(part).any(|name| name != part.name) {
                draft.warnings.dropped("the names of groups", "glTF");
            }
        }
        let targets = even_targets(draft, &mut primitives)?;
        let mesh = &mut draft.root.meshes[id];
        mesh.primitives = primitives.into();
        mesh.name = parts().next().filter(|first| !first.name.is_empty()).map(|first| first.name.as_str().into());
        target_names(parts(), targets)
            .into_iter()
            .for_each(|names| mesh.rest.set_within("extras", "targetNames", json!(names)));
        self.added.try_reserve(1)?;
        self.added.insert(collected(numbers.iter().copied())?, id);
        Ok(id)
    }

    /// Once the nodes have their meshes, drops what animates morph targets that are no longer there.
    pub fn finish(self, draft: &mut Draft<'_>) -> Result<()> {
        self.writer.dropped.undeclare(&mut draft.root)?;
        let old = &draft.source.root;
        let counts = |root: &Root| -> Result<[Vec<usize>; 2]> {
            let of_meshes = collected(root.meshes.iter().map(target_count))?;
            let of_nodes = root.nodes.iter().map(|node| node.mesh.and_then(|mesh| of_meshes.get(mesh.at()).copied()));
            Ok([collected(of_nodes.map(Option::unwrap_or_default))?, of_meshes])
        };
        let before = counts(old)?;
        let after = counts(&draft.root)?;
        let has_changed =
            |list: usize, entry: Id| before[list].get(entry.at()).is_some_and(|&had| had != after[list][entry.at()]);
        for (number, node) in draft.root.nodes.iter_mut().enumerate().filter(|entry| has_changed(0, entry.0.into())) {
            fit(&mut node.weights, after[0][number]);
        }
        let dropped = retain_channels(&mut draft.root, |channel| {
            let is_stale = |(list, name)| channel.weights_of(name).is_some_and(|(entry, _)| has_changed(list, entry));
            !["nodes", "meshes"].into_iter().enumerate().any(is_stale)
        })?;
        draft.warnings.count(
            WarningKind::Dropped,
            dropped,
            "dropped animated morph weights that do not match their mesh's targets",
        );
        Ok(())
    }
}

pub(super) fn target_count(mesh: &Mesh) -> usize {
    mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
}

fn fit(weights: &mut Numbers, targets: usize) {
    if !weights.is_empty() {
        weights.items().resize(targets, 0.into());
    }
}

fn target_names<'a>(parts: impl Iterator<Item = &'a Part>, count: usize) -> Option<Vec<&'a str>> {
    let targets = parts.map(|part| part.geometry.morph_targets()).find(|targets| targets.len() == count)?;
    let names: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
    names.iter().any(|name| !name.is_empty()).then_some(names)
}

/// The primitives of a mesh must have as many morph targets each, so those with fewer get ones that move nothing.
fn even_targets(draft: &mut Draft<'_>, primitives: &mut [Primitive]) -> Result<usize> {
    let most = primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
    for primitive in primitives.iter_mut().filter(|primitive| primitive.targets.len() < most) {
        let Some(positions) = primitive.attributes.get("POSITION") else { continue };
        let mut zeros =
            Accessor { min: vec![0.into(); 3].into(), max: vec![0.into(); 3].into(), ..Accessor::default() };
        describe(&mut zeros, draft.root.accessors[positions].count.unwrap_or_default().0, 3, Format::F32);
        let zeros = draft.add_described(zeros, Data::default())?;
        let has_normals = primitive.targets.iter().any(|target| target.get("NORMAL").is_some());
        let still = Semantics(
            ["POSITION", "NORMAL"][..1 + usize::from(has_normals)]
                .iter()
                .map(|&semantic| (semantic.into(), zeros))
                .collect(),
        );
        (primitive.targets.len()..most).try_for_each(|_| primitive.targets.add(still.try_clone()?).map(drop))?;
    }
    Ok(most)
}

/// For each part, the joints that every skeleton has which it follows.
fn joint_counts(model: &Model) -> Result<Vec<usize>> {
    let mut counts = repeated(usize::MAX, model.parts.len())?;
    for node in &model.nodes {
        let count = node.skeleton.map_or(usize::MAX, |skeleton| model.skeletons[skeleton].joints().len());
        node.parts.iter().for_each(|&part| counts[part] = counts[part].min(count.max(1)));
    }
    Ok(counts)
}
