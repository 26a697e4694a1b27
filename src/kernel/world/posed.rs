//! A ray's way through a posed tree. In a large batch, the nodes and leaves that one ray poses are kept for the next.

use bytemuck::{Pod, Zeroable};

use crate::kernel::UNUSED;
use crate::kernel::bvh::{END, Leaf, Probe, Tree, WIDTH, Waiting, WideNode, leaf_len};
use crate::kernel::skinned::{LEAF_FLOATS, Posture, Skin};
use crate::simd::{Lanes, Pair, each};

/// Set in a waiting child that is the skin's own number. Without it, the child is a lane of a kept node.
const NOT_KEPT: u32 = 1 << 31;

/// Instances whose numbers differ by a multiple of this displace each other.
const ROOTS: usize = 160;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct KeptNode {
    /// Each child is this node's place times eight, plus its lane.
    node: WideNode,
    /// The place of each child, or with `NOT_KEPT` its number in the skin.
    children: [u32; WIDTH],
    unused: [u32; WIDTH],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct KeptLeaf {
    corners: [f32; LEAF_FLOATS],
    triangles: [u32; WIDTH],
}

/// Room for a posed node or leaf.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Place([u32; 80]);

/// The places that the table of roots takes.
pub(super) const ROOT_PLACES: usize = ROOTS * 8 / size_of::<Place>();

/// One job's posed nodes and leaves.
#[derive(Default)]
pub(super) struct Kept<'a> {
    /// An instance, and the place of its root.
    roots: &'a mut [[u32; 2]],
    places: &'a mut [Place],
    len: usize,
}

impl<'a> Kept<'a> {
    /// With too little room it keeps nothing.
    pub(super) fn new(room: &'a mut [Place]) -> Self {
        let Some((roots, places)) = room.split_at_mut_checked(ROOT_PLACES) else { return Self::default() };
        let mut kept = Self { roots: bytemuck::cast_slice_mut(roots), places, len: 0 };
        kept.clear();
        kept
    }

    fn clear(&mut self) {
        self.roots.fill([UNUSED; 2]);
        self.len = 0;
    }

    /// The nearest hit on a posed instance, which goes into the probe.
    #[inline(always)]
    pub(super) fn cast<L: Lanes>(&mut self, instance: u32, tree: &Tree, posture: &Posture<'_>, probe: &mut Probe) {
        let Some(skin) = &tree.skin else { return };
        let root = instance as usize % ROOTS;
        let is_known = self.roots.get(root).is_some_and(|root| root[0] == instance);
        if !is_known && self.len > 0 && self.len == self.places.len() {
            self.clear();
        }
        let mut spare = Place::zeroed();
        let mut waiting = Waiting::new();
        let mut key = 0;
        let mut child = if is_known { self.roots[root][1] } else { NOT_KEPT };
        // The lane that names the child, if it is in a kept node.
        let mut lane = UNUSED;
        if !is_known && self.len < self.places.len() {
            self.roots[root] = [instance, self.len as u32];
        }
        while key != END {
            let len = leaf_len(key);
            let place = if child & NOT_KEPT == 0 {
                &self.places[child as usize]
            } else {
                let keeps = self.len < self.places.len();
                let at = if keeps { self.len as u32 } else { UNUSED };
                if keeps && lane != UNUSED {
                    self.node_at(lane).children[lane as usize % WIDTH] = at;
                }
                self.len += usize::from(keeps);
                let place = self.places.get_mut(at as usize).unwrap_or(&mut spare);
                if len == 0 {
                    keep_node::<L::Pair>(skin, posture, child & !NOT_KEPT, at, bytemuck::cast_mut(place));
                } else {
                    let leaf: &mut KeptLeaf = bytemuck::cast_mut(place);
                    let first = skin.pose_leaf::<L::Pair>(posture, child & !NOT_KEPT, &mut leaf.corners) as usize;
                    leaf.triangles[..len].copy_from_slice(&tree.order()[first..][..len]);
                }
                place
            };
            if len == 0 {
                let node = &bytemuck::cast_ref::<_, KeptNode>(place).node;
                let (keys, met) = probe.children::<L::Pair>(node);
                waiting.push_sorted(node, keys, met);
            } else {
                let kept: &KeptLeaf = bytemuck::cast_ref(place);
                let leaf = Leaf::new(&kept.corners, &kept.triangles[..len]);
                // Any hit would do, but the nearest does not depend on the order of the visits.
                probe.decide::<L>(leaf, probe.candidates::<L::Pair>(&leaf), false, &mut waiting);
            }
            (key, child) = waiting.pop();
            lane = UNUSED;
            if child & NOT_KEPT == 0 && key != END {
                lane = child;
                child = self.node_at(lane).children[lane as usize % WIDTH];
            }
        }
    }

    #[inline(always)]
    fn node_at(&mut self, lane: u32) -> &mut KeptNode {
        bytemuck::cast_mut(&mut self.places[lane as usize / WIDTH])
    }
}

/// Poses a node for place `at`, or for none if that is `UNUSED`.
#[inline(always)]
fn keep_node<V: Pair>(skin: &Skin, posture: &Posture<'_>, number: u32, at: u32, kept: &mut KeptNode) {
    pose_node::<V>(skin, posture, number, &mut kept.node);
    (V::load(&kept.node.children) | V::splat_bits(NOT_KEPT)).store(&mut kept.children);
    kept.node.children = if at == UNUSED { kept.children } else { each(|lane| at * WIDTH as u32 + lane as u32) };
}

/// A posed node, whose children are the skin's numbers for them.
#[inline(always)]
pub(super) fn pose_node<V: Pair>(skin: &Skin, posture: &Posture<'_>, number: u32, node: &mut WideNode) {
    for (planes, [least, greatest]) in node.planes.iter_mut().zip(skin.pose_node::<V>(posture, number)) {
        least.store(&mut planes[0]);
        greatest.store(&mut planes[1]);
    }
    let children = skin.children(number);
    (0..WIDTH).for_each(|lane| node.set_child(lane, children.numbers[lane], children.lens[lane].into()));
}
