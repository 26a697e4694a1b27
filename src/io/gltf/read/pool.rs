//! Arrays of vertices that several meshes share, each drawing its own part of them.

use std::collections::hash_map::{Entry, HashMap};

use crate::Result;
use crate::buffer::Attribute;
use crate::buffer::arrays::{extend, repeated};
use crate::io::gltf::accessor::Decoder;
use crate::io::gltf::json::Id;
use crate::io::gltf::schema::{Primitive, Root};
use crate::io::gltf::semantics::kind_of;

#[derive(Default)]
pub(super) struct Pools {
    /// How many parts take their positions from each accessor, up to 255.
    users: Vec<u8>,
    /// By accessor, and whether it is a morph target's.
    decoded: HashMap<(Id, bool), Attribute>,
}

impl Pools {
    pub fn of(root: &Root) -> Result<Self> {
        let mut users = repeated(0_u8, root.accessors.len())?;
        for part in root.meshes.iter().flat_map(|mesh| mesh.primitives.chunk_by(share_vertices)) {
            let count = part[0].attributes.get("POSITION").and_then(|positions| users.get_mut(positions.at()));
            count.into_iter().for_each(|count| *count = count.saturating_add(1));
        }
        Ok(Self { users, decoded: HashMap::new() })
    }

    /// The vertices that these primitives draw, in order, if they are a part of a pool.
    pub fn picks(&self, decoder: &mut Decoder<'_>, primitives: &[Primitive]) -> Result<Option<Vec<u32>>> {
        let is_shared = |positions: &Id| self.users.get(positions.at()).is_some_and(|&users| users > 1);
        let Some(pool) = primitives[0].attributes.get("POSITION").filter(is_shared) else { return Ok(None) };
        let mut picks = Vec::new();
        for primitive in primitives {
            let Some(indices) = primitive.indices else { return Ok(None) };
            extend(&mut picks, decoder.indices(indices)?.0)?;
        }
        picks.sort_unstable();
        picks.dedup();
        let count = decoder.root.accessors[pool].count.unwrap_or_default().0;
        Ok((picks.len() < count && picks.last().is_some_and(|&last| (last as usize) < count)).then_some(picks))
    }

    pub fn gather(
        &mut self,
        decoder: &mut Decoder<'_>,
        accessor: Id,
        are_offsets: bool,
        picks: &[u32],
    ) -> Result<Attribute> {
        self.decoded.try_reserve(1)?;
        let whole = match self.decoded.entry((accessor, are_offsets)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) if are_offsets => entry.insert(decoder.offsets(accessor)?),
            Entry::Vacant(entry) => entry.insert(decoder.attribute(accessor)?),
        };
        decoder.budget.spend(picks.len() + 128, whole.components() * whole.format().size())?;
        whole.gather(picks)
    }
}

/// Whether two primitives are groups of one geometry, which is how programs write one with several materials.
pub(super) fn share_vertices(one: &Primitive, other: &Primitive) -> bool {
    let both_indexed = one.indices.is_some() && other.indices.is_some();
    let [ours, theirs] = [one, other].map(|primitive| &primitive.attributes.0);
    let same_attributes = ours.len() == theirs.len() && ours.iter().all(|entry| theirs.contains(entry));
    both_indexed && kind_of(one.mode()) == kind_of(other.mode()) && same_attributes && one.targets == other.targets
}
