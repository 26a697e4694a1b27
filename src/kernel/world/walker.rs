//! One of the rays that a world's batch has under way.

use glam::Vec3;

use super::kept::Kept;
use crate::kernel::UNUSED;
use crate::kernel::bvh::{END, Hit, Leaf, Probe, RayOptions, Room, Sight, Tree, Waiting, WideNode, leaf_len};
use crate::math::Ray;
use crate::simd::Lanes;

/// More would not fit a kernel's stack.
pub(super) const UNDER_WAY: usize = 16;

/// The children that can wait. Few rays need more, and those are cast again alone.
const ROOM: usize = 64;

pub(super) struct Walker<'a> {
    /// Those of the world, or of the instance that it is within.
    pub nodes: *const WideNode,
    /// Among the instances, only its sight is in use.
    pub probe: Probe,
    /// What it visits next is on top. An instance's children lie on an end of their own, over the world's.
    pub waiting: Waiting<Room<ROOM>, ROOM>,
    /// Its ray's number, if it has one.
    pub number: Option<usize>,
    pub ray: Ray,
    /// The greatest distance is that of the nearest hit so far.
    pub options: RayOptions,
    pub ignore: u32,
    pub nearest: (u32, Hit),
    pub ran_out_of_room: bool,
    world_sight: Sight,
    /// The instance that it is within, and its tree unless it is posed.
    instance: u32,
    pub tree: Option<&'a Tree>,
    /// The part where that instance's leaves start, if it is posed.
    pub posed_leaves: u32,
    /// The triangles of the leaf on top that are left to decide.
    pub candidates: u32,
}

impl<'a> Walker<'a> {
    #[inline(always)]
    pub(super) fn idle<L: Lanes>() -> Self {
        let ray = Ray::new(Vec3::ZERO, Vec3::X);
        let options = RayOptions::default();
        let probe = Probe::new::<L::Quad>(ray, &options);
        Self {
            nodes: std::ptr::null(),
            probe,
            waiting: Waiting::within(Room::new()),
            number: None,
            ray,
            options,
            ignore: UNUSED,
            nearest: (UNUSED, Hit::NONE),
            ran_out_of_room: false,
            world_sight: probe.sight,
            instance: UNUSED,
            tree: None,
            posed_leaves: UNUSED,
            candidates: 0,
        }
    }

    /// Puts it at the world's root. Nothing may be waiting.
    #[inline(always)]
    pub(super) fn start<L: Lanes>(&mut self, number: usize, ray: Ray, options: RayOptions, world: &[WideNode]) {
        self.number = Some(number);
        self.ray = ray;
        self.options = options;
        self.nearest.0 = UNUSED;
        self.ran_out_of_room = false;
        self.nodes = world.as_ptr();
        self.world_sight = Sight::padded::<L::Quad>(&ray, &options);
        self.probe.sight = self.world_sight;
        self.waiting.push(0, 0);
    }

    /// `ray` is in the instance's space.
    #[inline(always)]
    pub(super) fn go_into<L: Lanes>(&mut self, instance: u32, ray: Ray, root: u32) {
        self.instance = instance;
        self.probe = Probe::new::<L::Quad>(ray, &self.options);
        self.waiting.push(END, 0);
        self.waiting.push(0, root);
    }

    /// Goes back among the instances, from the end of one.
    #[inline(always)]
    pub(super) fn leave<L: Lanes>(&mut self, world: &[WideNode]) {
        self.waiting.pop();
        self.nodes = world.as_ptr();
        self.probe.sight = self.world_sight;
        self.take::<L>(self.instance, self.probe.hit());
    }

    /// Takes an instance's hit, if it is the nearest so far.
    #[inline(always)]
    pub(super) fn take<L: Lanes>(&mut self, instance: u32, hit: Option<Hit>) {
        let Some(hit) = hit.filter(|hit| (hit.distance, instance) < (self.options.max_distance, self.nearest.0)) else {
            return;
        };
        self.nearest = (instance, hit);
        self.options.max_distance = hit.distance;
        self.world_sight.shorten_to::<L::Quad>(hit.distance);
        self.probe.sight.reach = self.world_sight.reach;
        if self.options.any_hit {
            self.waiting.clear();
        }
    }

    /// Puts the children that it meets in the place of the node on top.
    ///
    /// # Safety
    /// One of its nodes must be on top.
    #[inline(always)]
    pub(super) unsafe fn open_node<L: Lanes>(&mut self) {
        if !self.waiting.has_room() {
            self.ran_out_of_room = true;
            return self.waiting.clear();
        }
        // SAFETY: the caller vouches for it.
        unsafe {
            let node = &*self.nodes.add(self.waiting.top().1 as usize);
            let (keys, met) = self.probe.sight.children::<L::Pair>(node);
            self.waiting.take_top_if(true);
            self.waiting.push_sorted(node, keys, met);
        }
    }

    /// # Safety
    /// It must be within an instance, with a leaf on top.
    #[inline(always)]
    pub(super) unsafe fn leaf<'b>(&self, kept: &'b Kept<'_>) -> Leaf<'b>
    where
        'a: 'b,
    {
        let (key, child) = self.waiting.top();
        match self.tree {
            // SAFETY: the tree named it.
            Some(tree) => unsafe { tree.view().leaf(child, key) },
            None => kept.leaf(self.posed_leaves + child).first(leaf_len(key)),
        }
    }
}

/// A bit for each walker, by what is on top of it.
#[derive(Default)]
pub(super) struct Turns {
    pub at_nodes: u32,
    /// Among the instances, a leaf is one of them.
    pub at_leaves: u32,
    pub at_ends: u32,
    /// Those that are within an instance.
    pub within: u32,
}

impl Turns {
    #[inline(always)]
    pub(super) fn add(&mut self, member: usize, walker: &Walker<'_>) {
        let (key, _) = walker.waiting.top();
        self.at_nodes |= u32::from(leaf_len(key) == 0) << member;
        self.at_leaves |= u32::from((leaf_len(key) > 0) & (key != END)) << member;
        self.at_ends |= u32::from(key == END) << member;
    }
}

/// The walkers whose bits are set.
#[inline(always)]
pub(super) fn members(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (bits != 0).then(|| (bits.trailing_zeros() as usize).min(UNDER_WAY - 1));
        bits &= bits.wrapping_sub(1);
        member
    })
}
