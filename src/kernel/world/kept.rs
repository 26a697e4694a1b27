//! Characters that a batch has posed whole.
//!
//! Posing only what a ray visits is cheapest for a few rays. Once those at one character have cost as much as posing all
//! of it, that is done, and the rest of them go through tight boxes with nothing left to pose.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::extent::Extent;
use crate::kernel::UNUSED;
use crate::kernel::bvh::{Leaf, Tree, WIDTH, WideNode};
use crate::kernel::skinned::{LEAF_FLOATS, POSED_PART, Posture, Skin};
use crate::simd::{Lanes, Pair, Tier, each, with_eight_lanes};

/// A node or leaf that a ray poses for itself costs about as much as this many parts of a whole pose.
const PARTS_FOR_A_VISIT: usize = 4;

/// Instances whose numbers differ by a multiple of this displace each other.
const TALLIES: usize = 160;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Part([u32; POSED_PART / 4]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PosedLeaf {
    corners: [f32; LEAF_FLOATS],
    triangles: [u32; WIDTH],
}

impl PosedLeaf {
    #[inline(always)]
    pub(super) fn first(&self, len: usize) -> Leaf<'_> {
        Leaf::new(&self.corners, &self.triangles[..len])
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    instance: u32,
    visits: u32,
    /// Its first part, or `UNUSED`.
    start: u32,
}

/// The parts that the tallies take.
pub(super) const TALLY_PARTS: usize = TALLIES * size_of::<Tally>() / POSED_PART;

/// One job's.
#[derive(Default)]
pub(super) struct Kept<'a> {
    tallies: &'a mut [Tally],
    parts: &'a mut [Part],
    len: usize,
}

impl<'a> Kept<'a> {
    /// With too little room it keeps nothing.
    pub(super) fn new(room: &'a mut [Part]) -> Self {
        let Some((tallies, parts)) = room.split_at_mut_checked(TALLY_PARTS) else { return Self::default() };
        let mut kept = Self { tallies: cast_slice_mut(tallies), parts, len: 0 };
        kept.clear();
        kept
    }

    fn clear(&mut self) {
        self.tallies.fill(Tally { instance: UNUSED, visits: 0, start: UNUSED });
        self.len = 0;
    }

    /// The parts where an instance's nodes and its leaves start, if it is posed whole or is now worth it.
    /// Those that it gave before stay as they are, unless `may_forget`.
    #[inline(always)]
    pub(super) fn visit(
        &mut self,
        tier: Tier,
        instance: u32,
        tree: &Tree,
        posture: &Posture<'_>,
        may_forget: bool,
    ) -> Option<[u32; 2]> {
        let skin = tree.skin.as_ref()?;
        let tally = self.tallies.get_mut(instance as usize % TALLIES)?;
        if tally.instance != instance {
            *tally = Tally { instance, visits: 0, start: UNUSED };
        }
        let mut start = tally.start;
        if start == UNUSED {
            let count = skin.part_count();
            if (tally.visits as usize) < count / PARTS_FOR_A_VISIT || count > self.parts.len() {
                return None;
            }
            if self.len + count > self.parts.len() {
                may_forget.then(|| self.clear())?;
            }
            start = self.len as u32;
            pose_whole(tier, skin, tree.order(), posture, &mut self.parts[self.len..][..count]);
            self.tallies[instance as usize % TALLIES] = Tally { instance, visits: 0, start };
            self.len += count;
        }
        Some([start, start + tree.nodes().len() as u32])
    }

    /// Counts what a ray posed for itself, after [`visit`](Self::visit) gave nothing.
    #[inline(always)]
    pub(super) fn charge(&mut self, instance: u32, visits: u32) {
        if let Some(tally) = self.tallies.get_mut(instance as usize % TALLIES) {
            tally.visits = tally.visits.saturating_add(visits);
        }
    }

    /// The address of the nodes that start at a part.
    #[inline(always)]
    pub(super) fn nodes(&self, start: u32) -> usize {
        self.parts[start as usize..].as_ptr().expose_provenance()
    }

    #[inline(always)]
    pub(super) fn leaf(&self, part: u32) -> &PosedLeaf {
        &cast_slice(self.parts)[part as usize]
    }
}

#[inline(never)]
fn pose_whole(tier: Tier, skin: &Skin, order: &[u32], posture: &Posture<'_>, parts: &mut [Part]) {
    let [node_count, leaf_count, point_count] = skin.counts();
    let (nodes, rest) = parts.split_at_mut(node_count);
    let (leaves, points) = rest.split_at_mut(leaf_count);
    let nodes = &mut cast_slice_mut::<_, u32>(nodes)[..node_count * size_of::<WideNode>() / 4];
    let points = &mut cast_slice_mut(points)[..point_count];
    with_eight_lanes!(tier, L => {
        skin.pose_points::<<L as Lanes>::Pair>(posture, points);
        fit::<<L as Lanes>::Pair>(skin, order, points, cast_slice_mut(nodes), cast_slice_mut(leaves));
    });
}

#[inline(always)]
fn fit<V: Pair>(skin: &Skin, order: &[u32], points: &[[f32; 4]], nodes: &mut [WideNode], leaves: &mut [PosedLeaf]) {
    for number in (0..nodes.len()).rev() {
        let children = skin.children(number as u32);
        for (lane, (&child, &len)) in children.numbers.iter().zip(&children.lens).enumerate() {
            let extent = if len > 0 {
                let leaf = &mut leaves[child as usize];
                let (first, [min, max]) = skin.gather_leaf::<V>(points, child, &mut leaf.corners);
                let own = &order[first as usize..];
                leaf.triangles = own.first_chunk().copied().unwrap_or_else(|| each(|at| own[at.min(own.len() - 1)]));
                Extent { min, max }
            } else if child != 0 {
                Extent::around(&nodes[child as usize].planes)
            } else {
                Extent::empty()
            };
            extent.put(&mut nodes[number], lane);
            nodes[number].set_child(lane, child, len.into());
        }
    }
}
