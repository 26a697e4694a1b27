//! Arrays of vertices that several meshes share, each drawing its own part of them.

use std::collections::HashMap;

use serde_json::Value;

use super::accessor::Decoder;
use super::fields::{Fields, as_size};
use super::semantics::kind_of;
use crate::Result;
use crate::buffer::Attribute;
use crate::model::arrays::reserve;

#[derive(Default)]
pub(super) struct Pools {
    /// How many parts take their positions from each accessor.
    users: HashMap<usize, usize>,
    decoded: HashMap<usize, Attribute>,
}

fn positions(primitive: &Value) -> Option<usize> {
    as_size(&primitive["attributes"]["POSITION"])
}

impl Pools {
    pub fn of(document: &Value) -> Self {
        let parts = document.list("meshes").iter().flat_map(|mesh| mesh.list("primitives").chunk_by(share_vertices));
        let mut pools = Self::default();
        parts.filter_map(|part| positions(&part[0])).for_each(|pool| *pools.users.entry(pool).or_default() += 1);
        pools
    }

    /// The vertices that these primitives draw, in order, if they are a part of a pool.
    pub fn picks(&self, decoder: &mut Decoder<'_>, primitives: &[Value]) -> Result<Option<Vec<u32>>> {
        let Some(pool) = positions(&primitives[0]).filter(|pool| self.users[pool] > 1) else { return Ok(None) };
        let mut picks = Vec::new();
        for primitive in primitives {
            let Some(accessor) = primitive.optional_size("indices")? else { return Ok(None) };
            let indices = decoder.indices(accessor)?.0;
            reserve(&mut picks, indices.len())?;
            picks.extend(indices);
        }
        picks.sort_unstable();
        picks.dedup();
        let count = decoder.document.entry("accessors", pool)?.size("count")?;
        Ok((picks.len() < count && picks.last().is_some_and(|&last| (last as usize) < count)).then_some(picks))
    }

    pub fn gather(&mut self, decoder: &mut Decoder<'_>, accessor: usize, picks: &[u32]) -> Result<Attribute> {
        let whole = match self.decoded.entry(accessor) {
            std::collections::hash_map::Entry::Occupied(entry) => entry.into_mut(),
            std::collections::hash_map::Entry::Vacant(entry) => entry.insert(decoder.attribute(accessor)?),
        };
        decoder.budget.spend(picks.len() + 128, whole.components() * whole.format().size())?;
        whole.gather(picks)
    }
}

/// Whether two primitives are groups of one geometry, which is how programs write one with several materials.
pub(super) fn share_vertices(one: &Value, other: &Value) -> bool {
    let kind = |primitive: &Value| kind_of(primitive.optional_size("mode").ok().flatten().unwrap_or(4));
    let both_indexed = one.get("indices").is_some() && other.get("indices").is_some();
    both_indexed && kind(one) == kind(other) && ["attributes", "targets"].iter().all(|key| one[key] == other[key])
}
