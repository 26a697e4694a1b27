//! An ordered list of nodes from which any one can be removed in constant time, on average.

use std::sync::OnceLock;

use super::NodeId;

/// A removed node leaves a gap, until gaps are half of the list. Neither end of `ids[start..]` is a gap.
#[derive(Clone, Debug, Default)]
pub(super) struct Siblings {
    ids: Vec<NodeId>,
    start: u32,
    len: u32,
    /// The list without its gaps, made when somebody asks for a slice.
    closed: OnceLock<Box<[NodeId]>>,
}

impl Siblings {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// With [`NodeId::GAP`] among them.
    pub fn with_gaps(&self) -> &[NodeId] {
        &self.ids[self.start as usize..]
    }

    pub fn iter(&self) -> impl Iterator<Item = NodeId> {
        self.with_gaps().iter().copied().filter(|&id| id != NodeId::GAP)
    }

    pub fn as_slice(&self) -> &[NodeId] {
        let all = self.with_gaps();
        if all.len() == self.len as usize { all } else { self.closed.get_or_init(|| self.iter().collect()) }
    }

    /// Returns its place, which `remove` takes.
    pub fn push(&mut self, id: NodeId) -> u32 {
        self.closed.take();
        self.ids.push(id);
        self.len += 1;
        self.ids.len() as u32 - 1
    }

    /// Returns whether the others have moved, each to its place in `as_slice`.
    pub fn remove(&mut self, place: u32) -> bool {
        self.closed.take();
        self.ids[place as usize] = NodeId::GAP;
        self.len -= 1;
        if (self.len as usize) < self.ids.len().div_ceil(2) {
            self.ids.retain(|&id| id != NodeId::GAP);
            self.start = 0;
            return true;
        }
        while self.ids.last() == Some(&NodeId::GAP) {
            self.ids.pop();
        }
        while self.with_gaps().first() == Some(&NodeId::GAP) {
            self.start += 1;
        }
        false
    }
}
