//! Runs of the stream that use one material.

use super::{Geometry, Group, MaterialIndex};

impl Geometry {
    /// Makes room for groups, so that adding them cannot abort.
    #[cfg(any(feature = "models", feature = "shapes"))]
    pub(crate) fn reserve_groups(&mut self, more: usize) -> crate::Result<()> {
        crate::buffer::arrays::reserve(&mut self.groups, more)
    }

    /// The groups, in the order added.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Adds a run of `count` slots from `start` that uses one material.
    pub fn add_group(&mut self, start: usize, count: usize, material: MaterialIndex) {
        self.groups.push(Group { start, count, material });
    }

    /// Removes every group.
    pub fn clear_groups(&mut self) {
        self.groups.clear();
    }

    /// The first slot of a run of a triangle list, and the whole triangles in it before the stream ends.
    pub fn triangle_run(&self, start: usize, count: usize) -> (usize, usize) {
        let start = start.min(self.stream_len());
        (start, count.min(self.stream_len() - start) / 3)
    }
}
