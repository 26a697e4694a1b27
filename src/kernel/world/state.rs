//! A world's instances, and the changes to them.

use glam::{Mat3, Mat4};

use super::extent::Extent;
use super::holdings::Holdings;
use super::instance::Instance;
use super::pages::Pages;
use super::rebuild::item_of;
use super::slots::{Placed, Slot};
use super::top::Top;
use crate::context::{Allocator, Workspace};
use crate::error::ensure;
use crate::kernel::bvh::{Item, Reading, Tree, Watcher};
use crate::kernel::skinned::Skin;
use crate::kernel::{Pose, UNUSED};
use crate::simd::{Lanes, Pair, Tier, with_eight_lanes};
use crate::{Context, Result};

/// A place in the tree over them must fit 32 bits.
const MAX_INSTANCES: u32 = 1 << 28;

/// Instances of trees, which rays and decals meet all at once.
///
/// Changes take effect at [`commit`](Self::commit). Many threads can query a committed world, each with its own context.
///
/// ```
/// use meshlane::buffer::Stream;
/// use meshlane::glam::{Mat4, Vec3};
/// use meshlane::kernel::{Bvh, Instance, Mesh, World};
/// use meshlane::math::Ray;
///
/// let mut context = meshlane::Context::new();
/// let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
/// let bvh = Bvh::new(&mut context, &Mesh::new(Stream::packed(&corners, 3)?))?;
/// let mut world = World::new(&context)?;
/// let far = world.add(&Instance::new(&bvh).mesh_to_world(Mat4::from_translation(Vec3::Z * 5.0)))?;
/// world.commit(&mut context)?;
/// let hit = world.raycast(&Ray::new(Vec3::new(0.25, 0.25, 0.0), Vec3::Z))?.unwrap();
/// assert_eq!((hit.instance, hit.distance, hit.normal), (far, 5.0, Vec3::NEG_Z));
/// # Ok::<(), meshlane::Error>(())
/// ```
#[derive(Debug)]
pub struct World {
    allocator: Allocator,
    pub(super) tier: Tier,
    pub(super) placed: Pages<Placed>,
    pub(super) slots: Pages<Slot>,
    pub(super) top: Top,
    holdings: Holdings,
    watcher: Watcher,
    /// No instance has had this number or a greater one.
    pub(super) number_end: u32,
    first_free: u32,
    len: usize,
    first_changed: u32,
    changed_count: usize,
    /// Set while the tree over the instances is not whole.
    must_rebuild: bool,
    /// The most triangles that one of its trees has had.
    pub(super) triangle_limit: usize,
    /// More than any joint that one of them has had.
    pub(super) joint_limit: u32,
    /// The most parts that one of their skins has had.
    pub(super) part_limit: usize,
    /// The parts of all the posed instances.
    pub(super) posed_parts: u64,
}

impl World {
    /// An empty world, which takes its memory from this context's allocator. Calls that take no context run on its tier.
    pub fn new(context: &Context) -> Result<Self> {
        let allocator = context.allocator();
        Ok(Self {
            allocator,
            tier: context.tier(),
            placed: Pages::new(allocator),
            slots: Pages::new(allocator),
            top: Top::new(allocator)?,
            holdings: Holdings::new(allocator),
            watcher: Watcher::new(allocator)?,
            number_end: 0,
            first_free: UNUSED,
            len: 0,
            first_changed: UNUSED,
            changed_count: 0,
            must_rebuild: false,
            triangle_limit: 0,
            joint_limit: 0,
            part_limit: 0,
            posed_parts: 0,
        })
    }

    pub(crate) fn allocator(&self) -> Allocator {
        self.allocator
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no instance.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds an instance, and returns its number. A new world counts from 0, and a removed number may be given again.
    /// After a failure the world is as it was.
    pub fn add(&mut self, instance: &Instance<'_>) -> Result<u32> {
        let number = if self.first_free == UNUSED { self.number_end } else { self.first_free };
        ensure!(number < MAX_INSTANCES, Limit, "a world has at most {MAX_INSTANCES} instances");
        self.placed.grow(number as usize + 1)?;
        self.slots.grow(number as usize + 1)?;
        let next_free = self.slots[number].after;
        self.write(number, instance)?;
        self.placed[number].is_successor = number < self.number_end;
        self.first_free = next_free;
        self.number_end = self.number_end.max(number + 1);
        self.len += 1;
        Ok(number)
    }

    /// Replaces all of an instance. After a failure the world is as it was.
    #[inline]
    pub fn set(&mut self, number: u32, instance: &Instance<'_>) -> Result<()> {
        self.check_number(number)?;
        self.write(number, instance)
    }

    /// Removes an instance, and lets go of its tree if no other has it.
    pub fn remove(&mut self, number: u32) -> Result<()> {
        self.check_number(number)?;
        self.leave_holding(number);
        self.placed[number] = Placed::default();
        let slot = &mut self.slots[number];
        self.posed_parts -= u64::from(slot.pose.parts());
        slot.pose.release(self.allocator);
        slot.holding = UNUSED;
        slot.after = std::mem::replace(&mut self.first_free, number);
        self.len -= 1;
        self.mark(number);
        Ok(())
    }

    #[inline(always)]
    fn check_number(&self, number: u32) -> Result<()> {
        ensure!(number < self.number_end, IndexRange, "the world has never had an instance {number}");
        ensure!(self.slots[number].holding != UNUSED, IndexRange, "instance {number} was removed");
        Ok(())
    }

    #[inline(always)]
    fn write(&mut self, number: u32, instance: &Instance<'_>) -> Result<()> {
        let tree = instance.bvh.tree();
        let slot = &self.slots[number];
        let stays = slot.holding != UNUSED && self.holdings.holds(slot.holding, instance.bvh);
        let holding = if stays { slot.holding } else { self.holdings.hold(instance.bvh, &self.watcher)? };
        self.place(number, tree.skin.as_ref(), &instance.mesh_to_world, instance.layers, &instance.pose)
            .inspect_err(|_| self.holdings.release_if_unused(holding))?;
        if !stays {
            self.triangle_limit = self.triangle_limit.max(tree.triangle_count());
            self.joint_limit = self.joint_limit.max(tree.skin.as_ref().map_or(0, |skin| skin.points.joint_count()));
            self.part_limit = self.part_limit.max(tree.skin.as_ref().map_or(0, Skin::part_count));
            self.leave_holding(number);
            self.join_holding(number, holding);
        }
        Ok(())
    }

    /// Gives matrices and poses to the instances that first had the numbers from 0, all or none. Their trees and layers stay.
    #[cfg(feature = "models")]
    pub(crate) fn repose<'a, I: Iterator<Item = (Mat4, Pose<'a>)>>(
        &mut self,
        placements: impl Fn() -> I,
    ) -> Result<()> {
        for writes in [false, true] {
            for (number, (matrix, pose)) in (0..).zip(placements()) {
                let posed = self.repose_one(number, &matrix, &pose, writes);
                posed.map_err(|error| error.within(format_args!("placement {number}")))?;
            }
        }
        Ok(())
    }

    #[cfg(feature = "models")]
    fn repose_one(&mut self, number: u32, mesh_to_world: &Mat4, pose: &Pose<'_>, writes: bool) -> Result<()> {
        ensure!(number < self.number_end, Mismatch, "the world has never had an instance {number}");
        if self.slots[number].holding == UNUSED || self.placed[number].is_successor {
            return Ok(());
        }
        let reading = self.watcher.read()?;
        let held = self.holdings.all[self.slots[number].holding].held.as_ref().expect("an instance holds its tree");
        let tree = held.tree(&reading);
        // Skinned lines and points have nothing to pose.
        let pose = if tree.triangle_count() == 0 { &Pose::default() } else { pose };
        if !writes {
            return Placed::new(mesh_to_world, 0)
                .and(crate::kernel::skinned::StoredPose::check(tree.skin.as_ref(), pose));
        }
        let skin = tree.skin.as_ref().map(std::ptr::from_ref);
        drop(reading);
        // SAFETY: the instance keeps its tree alive, and a skinned tree is never refitted.
        self.place(number, skin.map(|skin| unsafe { &*skin }), mesh_to_world, self.placed[number].layers, pose)
    }

    #[inline(always)]
    fn place(&mut self, number: u32, skin: Option<&Skin>, matrix: &Mat4, layers: u32, pose: &Pose<'_>) -> Result<()> {
        let mut placed = Placed::new(matrix, layers)?;
        let slot = &mut self.slots[number];
        let parts_before = slot.pose.parts();
        slot.pose.set(self.tier, self.allocator, skin, pose)?;
        self.posed_parts = self.posed_parts - u64::from(parts_before) + u64::from(slot.pose.parts());
        slot.linear = Mat3::from_mat4(*matrix);
        placed.is_successor = self.placed[number].is_successor;
        placed.is_skinned = skin.is_some();
        placed.is_posed = slot.pose.parts() > 0;
        self.placed[number] = placed;
        self.mark(number);
        Ok(())
    }

    fn join_holding(&mut self, number: u32, holding: u32) {
        let after = std::mem::replace(&mut self.holdings.all[holding].first_instance, number);
        if after != UNUSED {
            self.slots[after].before = number;
        }
        let slot = &mut self.slots[number];
        slot.holding = holding;
        slot.before = UNUSED;
        slot.after = after;
    }

    fn leave_holding(&mut self, number: u32) {
        let Slot { holding, before, after, .. } = self.slots[number];
        if holding == UNUSED {
            return;
        }
        if after != UNUSED {
            self.slots[after].before = before;
        }
        if before != UNUSED {
            self.slots[before].after = after;
        } else {
            self.holdings.all[holding].first_instance = after;
            self.holdings.release_if_unused(holding);
        }
    }

    /// Lists an instance for the next commit.
    #[inline(always)]
    fn mark(&mut self, number: u32) {
        mark(&mut self.slots[number], number, &mut self.first_changed, &mut self.changed_count);
    }

    /// Makes the changes visible, and any refit of the world's trees, in a time that follows how many they are.
    ///
    /// If memory runs out, the changes stay pending, and it can be called again.
    pub fn commit(&mut self, context: &mut Context) -> Result<()> {
        let reading = self.watcher.read()?;
        if reading.take_stale() {
            for number in 0..self.holdings.len {
                let holding = &mut self.holdings.all[number];
                let revision = holding.held.as_ref().map_or(holding.revision, |held| held.revision());
                let is_refitted = std::mem::replace(&mut holding.revision, revision) != revision;
                let mut instance = if is_refitted { holding.first_instance } else { UNUSED };
                while instance != UNUSED {
                    mark(&mut self.slots[instance], instance, &mut self.first_changed, &mut self.changed_count);
                    instance = self.slots[instance].after;
                }
            }
        }
        let tier = context.tier();
        let mut boxes =
            Boxes { placed: &mut self.placed, slots: &mut self.slots, holdings: &self.holdings, reading: &reading };
        self.must_rebuild |= self.changed_count * 2 > self.len;
        with_eight_lanes!(tier, L => { while self.first_changed != UNUSED {
            let number = self.first_changed;
            if !self.must_rebuild {
                self.top.reserve(self.top.depth + 1, self.number_end as usize)?;
                let extent = boxes.extent::<<L as Lanes>::Pair>(number);
                self.top.update::<<L as Lanes>::Pair>(number, extent, &mut boxes.slots[number].travel);
                self.must_rebuild = self.top.is_too_deep();
            }
            let next = std::mem::replace(&mut boxes.slots[number].next_changed, UNUSED);
            self.first_changed = if next == number { UNUSED } else { next };
            self.changed_count -= 1;
        } Result::<()>::Ok(()) })?;
        self.must_rebuild |= self.top.is_worn();
        if self.must_rebuild {
            let items = boxes.items(context.workspace(), self.len, self.number_end)?;
            self.top.rebuild(tier, items, self.number_end as usize)?;
            self.must_rebuild = false;
        }
        Ok(())
    }

    /// Keeps refits waiting while a query runs, and refuses one that would give a stale answer.
    #[inline]
    pub(super) fn read(&self) -> Result<Reading<'_>> {
        let reading = self.watcher.read()?;
        let is_committed = self.first_changed == UNUSED && !self.must_rebuild;
        ensure!(is_committed, Argument, "the world has changed since its last commit; commit it before a query");
        ensure!(
            !reading.is_stale(),
            Argument,
            "one of the world's trees was refitted; commit the world before a query"
        );
        Ok(reading)
    }
}

#[inline(always)]
fn mark(slot: &mut Slot, number: u32, first_changed: &mut u32, changed_count: &mut usize) {
    if slot.next_changed == UNUSED {
        slot.next_changed = if *first_changed == UNUSED { number } else { *first_changed };
        *first_changed = number;
        *changed_count += 1;
    }
}

/// What a commit needs to find instances' boxes.
struct Boxes<'a> {
    placed: &'a mut Pages<Placed>,
    slots: &'a mut Pages<Slot>,
    holdings: &'a Holdings,
    reading: &'a Reading<'a>,
}

impl Boxes<'_> {
    /// An instance's box. It also notes where the instance's tree is, for queries.
    #[inline(always)]
    fn extent<V: Pair>(&mut self, number: u32) -> Extent {
        let slot = &self.slots[number];
        let held = if slot.holding == UNUSED { None } else { self.holdings.all[slot.holding].held.as_ref() };
        let Some(held) = held else { return Extent::empty() };
        let tree: &Tree = held.tree(self.reading);
        let placed = &mut self.placed[number];
        placed.tree = std::ptr::from_ref(tree).expose_provenance();
        placed.extent::<V>(slot, tree)
    }

    /// The instances that can be met, of which there are at most `len`.
    fn items<'a>(&mut self, mut workspace: Workspace<'a>, len: usize, number_end: u32) -> Result<&'a mut [Item]> {
        let items = workspace.scratch.take::<Item>(len)?;
        let mut count = 0;
        with_eight_lanes!(workspace.tier, L => for number in 0..number_end {
            let extent = self.extent::<<L as Lanes>::Pair>(number);
            self.slots[number].travel = 0.0;
            if !extent.is_empty() {
                items[count] = item_of(number, extent);
                count += 1;
            }
        });
        Ok(&mut items[..count])
    }
}

impl Drop for World {
    fn drop(&mut self) {
        (0..self.number_end).for_each(|number| self.slots[number].pose.release(self.allocator));
    }
}
