//! Each node's boxes for each joint, and the bounds of its children in a pose.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::leaves::{Leaves, WIDTH};
use super::points::{Points, Record};
use super::posture::Posture;
use crate::Result;
use crate::context::{Allocator, Array, List, Scratch};
use crate::kernel::Skinning;
use crate::kernel::deform::vertex::entry_of;
use crate::simd::{Baseline, Pair, Quad, Vector, Xyz, each};

/// The steps of the grid that joints' boxes are kept on.
const STEPS: f32 = u16::MAX as f32;

/// Several times the relative error of skinning a point, or of moving a box.
const ROUNDING: f32 = 4e-6;

/// For each child, the rest box of its points that one joint moves. It is inside out if there are none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct JointBoxes {
    planes: [[[u16; WIDTH]; 2]; 3],
    joint: u32,
}

/// For each child, the furthest that one morph target moves a point along an axis.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct TargetReach {
    reach: [f32; WIDTH],
    target: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Node {
    boxes: [u32; 2],
    reaches: [u32; 2],
    /// The greatest [`spread`] of a point under it.
    spread: f32,
}

#[derive(Debug)]
pub(super) struct Hulls {
    nodes: Array<Node>,
    boxes: Array<JointBoxes>,
    reaches: Array<TargetReach>,
    origin: [f32; 3],
    step: f32,
    /// No point's coordinates add up to more, whatever their signs.
    magnitude: f32,
}

/// How far a point can leave its hull.
///
/// In a linear blend that is the sum of its negative weights, in widths of the hull. A blend of dual quaternions is at
/// most `1 / |q|` radii from any centre, and `|q|` is at least the root of the squared weights, since each quaternion
/// takes the sign that is nearer the sum so far.
fn spread(skinning: Skinning, record: Record<'_>) -> f32 {
    let negative: f32 = record.influences().map(|(_, weight)| (-weight).max(0.0)).sum();
    match skinning {
        Skinning::DualQuaternion if negative > 0.0 => f32::MAX,
        Skinning::DualQuaternion => 1.001 / record.influences().map(|(_, weight)| weight * weight).sum::<f32>().sqrt(),
        _ => negative * 1.001,
    }
}

/// Minus a box's least corner, and its greatest, so that one maximum joins two.
type Extent = [Baseline; 2];

fn joined(a: Extent, b: Extent) -> Extent {
    [a[0].max(b[0]), a[1].max(b[1])]
}

/// Gathers an extent for each lane of a node and each key, which is a joint or a target.
struct Gatherer<'a> {
    /// Where each key is in `open`, if it is.
    places: &'a mut [u32],
    open: List<'a, (u32, [Extent; WIDTH])>,
    /// Each finished node's extent for each of its keys.
    finished: List<'a, (u32, Extent)>,
}

impl<'a> Gatherer<'a> {
    fn new(scratch: &mut Scratch<'a>, keys: usize) -> Result<Self> {
        Ok(Self { places: scratch.take(keys)?, open: scratch.list()?, finished: scratch.list()? })
    }

    #[inline(always)]
    fn add(&mut self, key: u32, lane: usize, extent: Extent) -> Result<()> {
        let place = &mut self.places[key as usize];
        if self.open.as_mut_slice().get(*place as usize).is_none_or(|found| found.0 != key) {
            *place = self.open.len() as u32;
            self.open.push((key, [[Baseline::splat(f32::NEG_INFINITY); 2]; WIDTH]))?;
        }
        let own = &mut self.open.as_mut_slice()[*place as usize].1[lane];
        *own = joined(extent, *own);
        Ok(())
    }

    fn add_finished(&mut self, lane: usize, [start, end]: [u32; 2]) -> Result<()> {
        (start as usize..end as usize).try_for_each(|at| {
            let (key, extent) = self.finished.as_mut_slice()[at];
            self.add(key, lane, extent)
        })
    }

    /// Hands out each key's lanes, and returns the node's range among all that were handed out.
    fn finish(&mut self, mut keep: impl FnMut(u32, &[Extent; WIDTH]) -> Result<()>) -> Result<[u32; 2]> {
        let start = self.finished.len() as u32;
        for (key, lanes) in self.open.as_mut_slice() {
            keep(*key, lanes)?;
            self.finished.push((*key, lanes.iter().copied().fold(lanes[0], joined)))?;
        }
        self.open.clear();
        Ok([start, self.finished.len() as u32])
    }
}

impl Hulls {
    pub(super) fn new(
        mut scratch: Scratch<'_>,
        allocator: Allocator,
        leaves: &Leaves,
        points: &Points,
    ) -> Result<Self> {
        let positions = (0..points.len() as u32).map(|point| Vec3::from(points.at_rest(point)));
        let [least, greatest] = positions
            .filter(|position| position.is_finite())
            .fold([Vec3::MAX, Vec3::MIN], |[least, greatest], position| [least.min(position), greatest.max(position)]);
        let step = ((greatest / STEPS - least / STEPS).max_element() * 1.001).max(1e-30);
        let mut nodes = Array::<Node>::zeroed(allocator, leaves.nodes.len())?;
        // Joints past those that a pose is read for all follow joint 0.
        let named = points.joints.named.max(1) as u32;
        let mut by_joint = Gatherer::new(&mut scratch, named as usize)?;
        let mut by_target = Gatherer::new(&mut scratch, points.target_count)?;
        let mut boxes = scratch.list()?;
        let mut reaches = scratch.list()?;
        for (number, children) in leaves.nodes.iter().enumerate().rev() {
            let mut greatest_spread = 0f32;
            for (lane, (&child, &len)) in children.numbers.iter().zip(&children.lens).enumerate() {
                if len == 0 && child != 0 {
                    let child = nodes[child as usize];
                    by_joint.add_finished(lane, child.boxes)?;
                    by_target.add_finished(lane, child.reaches)?;
                    greatest_spread = greatest_spread.max(child.spread);
                }
                for &point in if len == 0 { &[] } else { leaves.points_of(child) } {
                    let record = points.record(point);
                    let position = Vec3::from(record.position());
                    // No query meets a triangle that is not finite.
                    if !position.is_finite() {
                        continue;
                    }
                    let position = Baseline::new(position.extend(0.0).into());
                    let extent = [position.negated(), position];
                    if !points.has_joints() {
                        by_joint.add(0, lane, extent)?;
                    }
                    for (joint, _) in record.influences() {
                        by_joint.add(if joint < named { joint } else { 0 }, lane, extent)?;
                    }
                    for found in points.moves_of(point).iter().filter(|it| Vec3::from(it.offset).is_finite()) {
                        let reach = Baseline::splat(Vec3::from(found.offset).abs().max_element());
                        by_target.add(found.target, lane, [reach; 2])?;
                    }
                    greatest_spread = greatest_spread.max(spread(points.skinning, record));
                }
            }
            nodes[number] = Node {
                boxes: by_joint.finish(|joint, lanes| boxes.push(JointBoxes::new(joint, lanes, least, step)))?,
                reaches: by_target.finish(|target, lanes| {
                    reaches.push(TargetReach { reach: lanes.map(|extent| extent[0].to_array()[0].max(0.0)), target })
                })?,
                spread: greatest_spread,
            };
        }
        Ok(Self {
            nodes,
            boxes: Array::copy_of(allocator, boxes.into_slice())?,
            reaches: Array::copy_of(allocator, reaches.into_slice())?,
            origin: least.into(),
            step,
            magnitude: least.abs().max(greatest.abs()).element_sum(),
        })
    }

    /// The least and greatest corners of a node's children, with the same bits on every tier. They are finite, except
    /// that a child with no points is inside out.
    #[inline(always)]
    pub(super) fn pose<V: Pair>(&self, number: u32, skinning: Skinning, posture: &Posture<'_>) -> [[V; 2]; 3] {
        let node = &self.nodes[number as usize];
        let mut widening = V::zero();
        if !posture.morph_weights.is_empty() {
            for found in &self.reaches[node.reaches[0] as usize..node.reaches[1] as usize] {
                widening =
                    widening + V::load(&found.reach) * V::splat(posture.morph_weights[found.target as usize].abs());
            }
            widening = widening * V::splat(1.001);
        }
        let half_step = V::splat(self.step * 0.5);
        // A corner is on the grid line nearest to it.
        let margin = widening + V::splat(self.step * 0.51);
        let mut bounds = [[V::splat(f32::INFINITY), V::splat(f32::NEG_INFINITY)]; 3];
        let mut all_absent = V::splat_bits(!0);
        for boxes in &self.boxes[node.boxes[0] as usize..node.boxes[1] as usize] {
            let planes: [[V; 2]; 3] = each(
                #[inline(always)]
                |axis| [widened(&boxes.planes[axis][0]), widened(&boxes.planes[axis][1])],
            );
            let mut center = Xyz::splat(self.origin)
                + Xyz::of([planes[0][0] + planes[0][1], planes[1][0] + planes[1][1], planes[2][0] + planes[2][1]])
                    * half_step;
            let half = Xyz::of([margin; 3])
                + Xyz::of([planes[0][1] - planes[0][0], planes[1][1] - planes[1][0], planes[2][1] - planes[2][0]])
                    * half_step;
            // A mask is NaN, which spreads to each axis and is then skipped.
            let absent = planes[0][1].less(planes[0][0]);
            center.x = center.x | absent;
            all_absent = all_absent & absent;
            let matrix = entry_of(posture.matrices, boxes.joint);
            for (axis, [least, greatest]) in bounds.iter_mut().enumerate() {
                let row = Xyz::<V>::splat([matrix[axis], matrix[4 + axis], matrix[8 + axis]]);
                let middle = row.dot(center) + V::splat(matrix[12 + axis]);
                let reach = Xyz::of([row.x.abs(), row.y.abs(), row.z.abs()]).dot(half);
                *least = (middle - reach).min(*least);
                *greatest = (middle + reach).max(*greatest);
            }
        }
        let magnitude = V::splat(self.magnitude) + widening * V::splat(3.0);
        let rounding = magnitude * V::splat(posture.gain * ROUNDING) + V::splat(f32::MIN_POSITIVE);
        let mut widths = [V::zero(); 3];
        for ([least, greatest], width) in bounds.iter_mut().zip(&mut widths) {
            let pad = least.abs().max(greatest.abs()) * V::splat(ROUNDING) + rounding;
            *least = *least - pad;
            *greatest = *greatest + pad;
            *width = *greatest - *least;
        }
        let is_dual = skinning == Skinning::DualQuaternion && !posture.palette.is_empty();
        let radius = Xyz::of(widths).dot(Xyz::of(widths)).sqrt() * V::splat(0.5) + magnitude * V::splat(posture.stray);
        for ([least, greatest], width) in bounds.iter_mut().zip(widths) {
            let growth = match (is_dual, posture.palette.is_empty()) {
                (true, _) => (radius + rounding * V::splat(8.0)) * V::splat(node.spread) - width * V::splat(0.5),
                (false, false) => width * V::splat(node.spread),
                (false, true) => V::zero(),
            };
            *least = all_absent.select(V::splat(f32::INFINITY), (*least - growth).max(V::splat(f32::MIN)));
            *greatest = all_absent.select(V::splat(f32::NEG_INFINITY), (*greatest + growth).min(V::splat(f32::MAX)));
        }
        bounds
    }
}

#[inline(always)]
fn widened<V: Pair>(steps: &[u16; WIDTH]) -> V {
    V::load(&each::<f32, WIDTH>(
        #[inline(always)]
        |lane| steps[lane].into(),
    ))
}

impl JointBoxes {
    fn new(joint: u32, lanes: &[Extent; WIDTH], origin: Vec3, step: f32) -> Self {
        /// Added to a number of steps, this leaves the nearest integer in the low bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        let origin = Baseline::new(origin.extend(0.0).into());
        let mut planes = [[[0; WIDTH]; 2]; 3];
        for (lane, extent) in lanes.iter().enumerate() {
            for (end, corner) in [extent[0].negated(), extent[1]].into_iter().enumerate() {
                let steps =
                    ((corner - origin) / Baseline::splat(step)).max(Baseline::zero()).min(Baseline::splat(STEPS));
                let rounded = (steps + Baseline::splat(ROUNDER)).to_array();
                (0..3).for_each(|axis| planes[axis][end][lane] = rounded[axis].to_bits() as u16);
            }
        }
        Self { planes, joint }
    }
}
