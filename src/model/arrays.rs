//! The arrays that readers fill.

use crate::Result;
use crate::buffer::{Attribute, Format};

impl From<std::collections::TryReserveError> for crate::Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        crate::buffer::arrays::exhausted()
    }
}

/// A planar attribute of these items.
pub(crate) fn planar<const N: usize>(items: impl ExactSizeIterator<Item = [f32; N]>) -> Result<Attribute> {
    let mut attribute = Attribute::zeroed(items.len(), N, Format::F32)?;
    let mut planes = attribute.planes_mut::<f32, N>()?;
    for (at, item) in items.enumerate() {
        planes.iter_mut().zip(item).for_each(|(plane, value)| plane[at] = value);
    }
    Ok(attribute)
}
