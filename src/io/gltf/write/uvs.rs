//! Turning texture coordinates back to glTF's way up, with the bits and the format that the file had.
//!
//! Turning them over rounds, and makes floats of integers. This undoes both for vertices that were only moved or
//! repeated.

use std::collections::HashMap;

use super::draft::Draft;
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format};
use crate::io::gltf::json::Id;
use crate::io::gltf::semantics::{flipped, format_of};
use crate::{ErrorKind, Result};

#[derive(Default)]
pub(super) struct StoredUvs {
    /// For the accessors that are pools, each v as it was read and as it is stored, where turning does not give that.
    pools: HashMap<Id, HashMap<u32, f32>>,
}

impl StoredUvs {
    /// `old` is the accessor that they were read from, and `is_pool` whether other parts may have been too.
    pub fn of(&mut self, draft: &Draft<'_>, uvs: &Attribute, old: Option<Id>, is_pool: bool) -> Result<Attribute> {
        let mut stored = flipped(uvs, false)?;
        let Some(old) = old else { return Ok(stored) };
        let described = &draft.source.root.accessors[old];
        let format = format_of(described.component_type, described.normalized == Some(true))?;
        if format != Format::F32 {
            let mut integers = Attribute::zeroed(uvs.len(), 2, format)?;
            integers.copy_from(stored.view().stream())?;
            let again = flipped(&integers, false)?;
            let views = [uvs, &again].map(Attribute::view);
            let is_same = (0..uvs.len()).all(|at| views[0].stream().item::<2>(at) == views[1].stream().item(at));
            return Ok(if is_same { integers } else { stored });
        } else if draft.packing.quantize {
            return Ok(stored);
        }
        let exceptions = self.pools.remove(&old).map_or_else(|| exceptions(draft, old), Ok)?;
        if !exceptions.is_empty() {
            let view = uvs.view();
            for (at, v) in stored.planes_mut::<f32, 2>()?[1].iter_mut().enumerate() {
                *v = exceptions.get(&view.stream().get(at, 1).to_bits()).copied().unwrap_or(*v);
            }
        }
        if is_pool {
            self.pools.try_reserve(1)?;
            self.pools.insert(old, exceptions);
        }
        Ok(stored)
    }
}

fn exceptions(draft: &Draft<'_>, accessor: Id) -> Result<HashMap<u32, f32>> {
    let values = match draft.decoder().floats(accessor) {
        // The file's own vertices have been let go.
        Err(error) if error.kind() != ErrorKind::OutOfMemory => Vec::new(),
        values => values?,
    };
    let changed = collected(values.into_iter().skip(1).step_by(2).filter(|&v| 1.0 - (1.0 - v) != v))?;
    let mut exceptions = HashMap::new();
    exceptions.try_reserve(changed.len())?;
    // Zero is common, and must not take the value of a neighbour that was rounded to it.
    exceptions.extend(changed.into_iter().rev().filter(|&v| 1.0 - v != 1.0).map(|v| ((1.0 - v).to_bits(), v)));
    Ok(exceptions)
}
