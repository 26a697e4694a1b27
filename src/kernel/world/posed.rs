//! A ray's way through a posed tree, of which it poses only what it visits.

use bytemuck::Zeroable;

use crate::kernel::bvh::{END, Hit, Leaf, Probe, RayOptions, Tree, WIDTH, Waiting, WideNode, leaf_len};
use crate::kernel::skinned::{LEAF_FLOATS, Posture, Skin};
use crate::math::Ray;
use crate::simd::{Lanes, Pair, Tier, each, with_eight_lanes};

/// The nearest hit, even where any would do, so that the answer is the same however much of the tree was posed.
/// It adds the nodes and leaves that it poses to `visits`.
#[inline(never)]
pub(super) fn cast_posed(
    tier: Tier,
    tree: &Tree,
    posture: &Posture<'_>,
    ray: Ray,
    options: &RayOptions,
    visits: &mut u32,
) -> Option<Hit> {
    with_eight_lanes!(tier, L => cast_in_lanes::<L>(tree, posture, ray, options, visits))
}

#[inline(always)]
fn cast_in_lanes<L: Lanes>(
    tree: &Tree,
    posture: &Posture<'_>,
    ray: Ray,
    options: &RayOptions,
    visits: &mut u32,
) -> Option<Hit> {
    let skin = tree.skin.as_ref()?;
    let mut probe = Probe::new::<L::Quad>(ray, options);
    let mut node = WideNode::zeroed();
    let mut corners = [0.0; LEAF_FLOATS];
    let mut waiting = Waiting::new();
    waiting.push(0, 0);
    loop {
        *visits += 1;
        match waiting.pop() {
            (END, _) => return probe.hit(),
            (key, child) if leaf_len(key) == 0 => {
                pose_node::<L::Pair>(skin, posture, child, &mut node);
                let (keys, met) = probe.sight.children::<L::Pair>(&node);
                waiting.push_sorted(&node, keys, met);
            }
            (key, child) => {
                let first = skin.pose_leaf::<L::Pair>(posture, child, &mut corners) as usize;
                let leaf = Leaf::new(&corners, &tree.order()[first..][..leaf_len(key)]);
                probe.decide::<L, _>(leaf, probe.candidates::<L::Pair>(&leaf), false, &mut waiting);
            }
        }
    }
}

/// A posed node, whose children are the skin's numbers for them.
#[inline(always)]
pub(super) fn pose_node<V: Pair>(skin: &Skin, posture: &Posture<'_>, number: u32, node: &mut WideNode) {
    for (planes, [least, greatest]) in node.planes.iter_mut().zip(skin.pose_node::<V>(posture, number)) {
        least.store(&mut planes[0]);
        greatest.store(&mut planes[1]);
    }
    let children = skin.children(number);
    node.children = children.numbers;
    node.tags = each(|lane| u32::from(children.lens[lane]) * WIDTH as u32 + lane as u32);
}
