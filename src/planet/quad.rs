//! One square of a side's quadtree.

use glam::DVec3;

use super::{Chunk, ChunkId};

/// What covers a node's square.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cover {
    Nothing,
    Itself,
    Children,
}

pub(super) struct QuadNode {
    pub id: ChunkId,
    pub center: DVec3,
    /// Half the chord of its edge at low v.
    pub reach: f64,
    /// From the camera, when it was last planned.
    pub distance: f64,
    /// What should cover it. It is stale below a node that does not want its children.
    pub wanted: Cover,
    /// What covers it now. It is `Nothing` below a node that does not show its children.
    pub shown: Cover,
    pub chunk: Option<Chunk>,
    /// The last update in which its chunk was visible, or was waiting for its siblings.
    pub last_used: u64,
    pub children: Option<Box<[QuadNode; 4]>>,
}

impl QuadNode {
    pub(super) fn new(id: ChunkId, radius: f64) -> Self {
        Self {
            id,
            center: id.direction(1, 1) * radius,
            reach: id.direction(0, 0).distance(id.direction(2, 0)) * radius / 2.0,
            distance: 0.0,
            wanted: Cover::Itself,
            shown: Cover::Nothing,
            chunk: None,
            last_used: 0,
            children: None,
        }
    }

    pub(super) fn children_mut(&mut self) -> impl Iterator<Item = &mut QuadNode> {
        self.children.iter_mut().flat_map(|children| children.iter_mut())
    }
}
