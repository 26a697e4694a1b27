//! The tree over the instances, which takes one change at a time.
//!
//! A box that moves a little is refitted where it is. One that has come far is taken out and put in again, and a full
//! node splits, as in Guttman's R-trees (1984). That wears the tree slowly, so it is built afresh once the changes
//! have cost several times as much as a build.

use super::extent::Extent;
use super::pages::grow;
use crate::Result;
use crate::context::{Allocator, Array};
use crate::kernel::UNUSED;
use crate::kernel::bvh::{MAX_DEPTH, WIDTH, WideNode, leaf_len, set_lanes};
use crate::simd::{Baseline, Lanes, Pair, Quad, Xyz, each};

/// The tree is built again after this many insertions for each instance that it was built with.
const LIFE: usize = 8;

/// A node or an instance, on its way to a lane.
#[derive(Clone, Copy)]
pub(super) struct Child {
    pub extent: Extent,
    pub number: u32,
    pub is_instance: bool,
}

#[derive(Debug)]
pub(super) struct Top {
    allocator: Allocator,
    /// The root is first. An instance is a leaf of length one. Each other node has at least two children.
    pub nodes: Array<WideNode>,
    /// For each node, its parent's number times eight plus its lane; for a free one, the next that is free.
    parents: Array<u32>,
    /// The nodes from this one on have not been used.
    node_end: u32,
    first_free: u32,
    node_count: usize,
    /// For each instance, one more than its place; zero if it is not in the tree.
    places: Array<u32>,
    instance_count: usize,
    /// No path from the root has more nodes.
    pub depth: usize,
    built_with: usize,
    wear: usize,
}

#[inline(always)]
fn used_lanes<V: Pair>(node: &WideNode) -> u32 {
    V::load(&node.planes[0][0]).at_most(V::load(&node.planes[0][1])).bitmask()
}

#[inline(always)]
fn areas<V: Pair>(sides: Xyz<V>) -> V {
    sides.x * sides.y + (sides.x + sides.y) * sides.z
}

impl Top {
    pub(super) fn new(allocator: Allocator) -> Result<Self> {
        let mut top = Self {
            allocator,
            nodes: Array::empty(),
            parents: Array::empty(),
            node_end: 0,
            first_free: UNUSED,
            node_count: 0,
            places: Array::empty(),
            instance_count: 0,
            depth: 1,
            built_with: 0,
            wear: 0,
        };
        top.clear(0, 0)?;
        Ok(top)
    }

    /// Leaves an empty root, for a build of `count` instances whose numbers are below `number_end`.
    pub(super) fn clear(&mut self, count: usize, number_end: usize) -> Result<()> {
        self.node_end = 0;
        self.first_free = UNUSED;
        self.node_count = 0;
        self.instance_count = count;
        self.depth = 1;
        self.built_with = count;
        self.wear = 0;
        self.reserve(count / 6 + 1, number_end)?;
        self.places.fill(0);
        self.add_node();
        Ok(())
    }

    /// Makes room for more nodes, and for instances whose numbers are below `number_end`.
    #[inline(always)]
    pub(super) fn reserve(&mut self, nodes: usize, number_end: usize) -> Result<()> {
        if self.node_count + nodes > self.nodes.len().min(self.parents.len()) || number_end > self.places.len() {
            grow(&mut self.nodes, self.allocator, self.node_count + nodes)?;
            grow(&mut self.parents, self.allocator, self.node_count + nodes)?;
            grow(&mut self.places, self.allocator, number_end)?;
        }
        Ok(())
    }

    pub(super) fn is_too_deep(&self) -> bool {
        self.depth >= MAX_DEPTH
    }

    pub(super) fn is_worn(&self) -> bool {
        let is_sparse = self.node_count * 4 > self.instance_count + 64 && self.wear * 2 > self.built_with;
        is_sparse || self.is_too_deep() || self.wear > self.built_with * LIFE + 64
    }

    /// Room must have been reserved.
    pub(super) fn add_node(&mut self) -> u32 {
        let number = if self.first_free == UNUSED { self.node_end } else { self.first_free };
        if self.first_free == UNUSED {
            self.node_end += 1;
        } else {
            self.first_free = self.parents[number as usize];
        }
        self.node_count += 1;
        self.nodes[number as usize] = WideNode::EMPTY;
        number
    }

    #[inline(always)]
    fn child(&self, node: u32, lane: usize) -> Child {
        let node = &self.nodes[node as usize];
        Child {
            extent: Extent::of_lane(node, lane),
            number: node.children[lane],
            is_instance: leaf_len(node.tags[lane]) > 0,
        }
    }

    #[inline(always)]
    pub(super) fn set_child(&mut self, node: u32, lane: usize, child: Child) {
        let place = node * WIDTH as u32 + lane as u32;
        let node = &mut self.nodes[node as usize];
        child.extent.put(node, lane);
        node.set_child(lane, child.number, child.is_instance.into());
        if child.is_instance {
            self.places[child.number as usize] = place + 1;
        } else {
            self.parents[child.number as usize] = place;
        }
    }

    #[inline(always)]
    pub(super) fn as_child(&self, number: u32) -> Child {
        Child { extent: Extent::around(&self.nodes[number as usize].planes), number, is_instance: false }
    }

    #[inline(always)]
    fn parent(&self, node: u32) -> (u32, usize) {
        let place = self.parents[node as usize];
        (place / WIDTH as u32, place as usize % WIDTH)
    }

    /// Gives an instance a box, or takes it out if the box is empty. `travel` is how far it has come since it was put in.
    ///
    /// Room must have been reserved for one more node than the depth.
    #[inline(always)]
    pub(super) fn update<V: Pair>(&mut self, number: u32, extent: Extent, travel: &mut f32) {
        let Some(place) = self.places[number as usize].checked_sub(1) else {
            if !extent.is_empty() {
                // A new instance has had no say in the last build.
                self.wear += LIFE;
                *travel = 0.0;
                self.insert::<V>(number, extent);
            }
            return;
        };
        let node = place / WIDTH as u32;
        let lane = place as usize % WIDTH;
        *travel += extent.distance(Extent::of_lane(&self.nodes[node as usize], lane));
        let leash = if node == 0 {
            extent.longest_side() * 4.0
        } else {
            let (parent, lane) = self.parent(node);
            Extent::of_lane(&self.nodes[parent as usize], lane).longest_side() * 0.2
        };
        if *travel <= leash && !extent.is_empty() {
            extent.put(&mut self.nodes[node as usize], lane);
            return self.tighten(node);
        }
        self.wear += 1;
        self.places[number as usize] = 0;
        self.remove::<V>(node, lane);
        if !extent.is_empty() {
            *travel = 0.0;
            self.insert::<V>(number, extent);
        }
    }

    /// Fits the boxes above a node to it.
    #[inline(always)]
    fn tighten(&mut self, mut node: u32) {
        while node != 0 {
            let extent = Extent::around(&self.nodes[node as usize].planes);
            let (parent, lane) = self.parent(node);
            if extent.equals(Extent::of_lane(&self.nodes[parent as usize], lane)) {
                return;
            }
            extent.put(&mut self.nodes[parent as usize], lane);
            node = parent;
        }
    }

    #[inline(always)]
    fn remove<V: Pair>(&mut self, mut node: u32, lane: usize) {
        let own = &mut self.nodes[node as usize];
        let others = used_lanes::<V>(own) & !(1 << lane);
        Extent::empty().put(own, lane);
        own.set_child(lane, 0, 0);
        self.instance_count -= 1;
        if node != 0 && others.is_power_of_two() {
            let (parent, lane) = self.parent(node);
            self.set_child(parent, lane, self.child(node, others.trailing_zeros() as usize));
            self.parents[node as usize] = std::mem::replace(&mut self.first_free, node);
            self.node_count -= 1;
            node = parent;
        }
        self.tighten(node);
    }

    /// Goes down through the children that grow least, and stops beside an instance or above what is smaller.
    #[inline(always)]
    fn insert<V: Pair>(&mut self, number: u32, extent: Extent) {
        let [new_min, new_max] =
            [Xyz::of(extent.min.to_array().map(V::splat)), Xyz::of(extent.max.to_array().map(V::splat))];
        let mut at = 0;
        self.instance_count += 1;
        loop {
            let node = &mut self.nodes[at as usize];
            let [min, max] = node.boxes::<V>();
            let least = Xyz { x: min.x.min(new_min.x), y: min.y.min(new_min.y), z: min.z.min(new_min.z) };
            let greatest = Xyz { x: max.x.max(new_max.x), y: max.y.max(new_max.y), z: max.z.max(new_max.z) };
            let tags = V::load(&node.tags);
            let is_node = (tags & V::splat_bits(!7)).equal_bits(V::zero());
            let area = areas(max - min);
            // Of children that do not grow, the smallest wins.
            let cost = (areas(greatest - least) - ((area * V::splat(0.95)) & is_node)).abs().min(V::splat(f32::MAX));
            let is_used = min.x.at_most(max.x);
            let mut keys = [0u32; WIDTH];
            is_used.select(cost & V::splat_bits(!7) | tags & V::splat_bits(7), V::splat_bits(!0)).store(&mut keys);
            let lane = keys.into_iter().fold(!0, u32::min) as usize % WIDTH;
            if (is_used & is_node & V::splat(extent.area()).less(area)).bitmask() >> lane & 1 == 0 {
                let child = Child { extent, number, is_instance: true };
                return match set_lanes(!is_used.bitmask() & 0xff).next() {
                    Some(free) => self.set_child(at, free, child),
                    None => self.split(at, child),
                };
            }
            Extent::of_lane(node, lane).joined(extent).put(node, lane);
            at = node.children[lane];
        }
    }

    /// Shares a full node's children and one more between it and a new node. The boxes above hold them all already.
    #[inline(never)]
    fn split(&mut self, node: u32, extra: Child) {
        let mut children: [Child; WIDTH + 1] = each(|lane| if lane < WIDTH { self.child(node, lane) } else { extra });
        let middle = part(&mut children);
        self.nodes[node as usize] = WideNode::EMPTY;
        let halves = [if node == 0 { self.add_node() } else { node }, self.add_node()];
        let mut extents = [Extent::empty(); 2];
        for (side, children) in [&children[..middle], &children[middle..]].into_iter().enumerate() {
            for (lane, &child) in children.iter().enumerate() {
                self.set_child(halves[side], lane, child);
                extents[side] = extents[side].joined(child.extent);
            }
        }
        let [low, high] = each(|side| Child { extent: extents[side], number: halves[side], is_instance: false });
        if node == 0 {
            self.set_child(0, 0, low);
            self.set_child(0, 1, high);
            self.depth += 1;
            return;
        }
        let (parent, lane) = self.parent(node);
        self.set_child(parent, lane, low);
        match set_lanes(!used_lanes::<<Baseline as Lanes>::Pair>(&self.nodes[parent as usize]) & 0xff).next() {
            Some(free) => self.set_child(parent, free, high),
            None => self.split(parent, high),
        }
    }
}

/// Sorts children along the axis on which they are most spread, and returns where to cut them.
fn part(children: &mut [Child; WIDTH + 1]) -> usize {
    let centers = children.map(|child| child.extent.min + child.extent.max);
    let spread = centers.iter().fold(Extent::empty(), |all, &center| all.joined(Extent { min: center, max: center }));
    let axis = glam::Vec3::from_slice(&(spread.max - spread.min).to_array()).max_position();
    // Ranks by counting, which has no branch to mispredict. As integers, even NaN is in order.
    let keys = centers.map(|center| center.to_array()[axis].to_bits() as i32);
    let keys: [i32; WIDTH + 1] = each(|at| (keys[at] ^ (keys[at] >> 31 & i32::MAX)) & !15 | at as i32);
    for (child, key) in (*children).into_iter().zip(keys) {
        children[keys.iter().filter(|&&other| other < key).count()] = child;
    }
    let mut costs = [0.0; WIDTH + 1];
    let mut sides = [Extent::empty(); 2];
    for at in 0..WIDTH {
        sides = [sides[0].joined(children[at].extent), sides[1].joined(children[WIDTH - at].extent)];
        costs[at + 1] += sides[0].area() * (at + 1) as f32;
        costs[WIDTH - at] += sides[1].area() * (at + 1) as f32;
    }
    [5, 3, 6].into_iter().fold(4, |best, middle| if costs[middle] < costs[best] { middle } else { best })
}
