//! The names of nodes.

use std::fmt;

/// Names a node of one scene, and of its clones. After the node is removed, it names nothing.
///
/// It prints as the number by which errors name the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub(super) slot: u32,
    pub(super) generation: u32,
}

impl NodeId {
    /// Names no node in any scene.
    pub(super) const GAP: Self = Self { slot: u32::MAX, generation: 0 };

    /// As C holds it, where 0 is no node.
    pub(crate) fn to_bits(self) -> u64 {
        (u64::from(self.generation) << 32) | u64::from(self.slot.wrapping_add(1))
    }

    #[cfg(feature = "render")]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self { slot: (bits as u32).wrapping_sub(1), generation: (bits >> 32) as u32 }
    }

    /// A small number that no other node of the scene has while this one exists.
    #[cfg(feature = "render")]
    pub(crate) fn slot(self) -> usize {
        self.slot as usize
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_bits().fmt(formatter)
    }
}
