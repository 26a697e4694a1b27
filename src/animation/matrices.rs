//! From a local pose to the world.
//!
//! Local matrices are made with a joint in each lane. Nodes are then placed level by level, so that none waits for the one
//! before it, with a column in each vector. That is in f64, which keeps a model far from the origin steady.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, Mat4};

use super::pose::{LocalPose, ROTATION, Row, SCALE, TRANSLATION, WIDTH};
use super::skeleton::Skeleton;
use crate::Result;
use crate::buffer::arrays::{collected, push, repeated};
use crate::simd::{Doubles, Lanes, Vector, Xyz, each};

/// The upper three rows of a block's matrices, column after column.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
struct Locals([[f64; WIDTH]; 12]);

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
struct Columns([[f64; 4]; 4]);

impl Columns {
    fn of(matrix: DMat4) -> Self {
        Self(matrix.to_cols_array_2d())
    }

    /// This times an affine matrix, of which `other` gives a column's row.
    #[inline(always)]
    fn times<D: Doubles>(&self, other: impl Fn(usize, usize) -> f64) -> [D; 4] {
        let [x, y, z, translation] = [D::new(self.0[0]), D::new(self.0[1]), D::new(self.0[2]), D::new(self.0[3])];
        let [a, b, c, d] = each(
            #[inline(always)]
            |column| x * D::splat(other(column, 0)) + y * D::splat(other(column, 1)) + z * D::splat(other(column, 2)),
        );
        [a, b, c, d + translation]
    }
}

/// Where a node's matrix to its parent's space comes from.
pub(super) enum Place {
    Fixed(DMat4),
    /// With an offset to add to its translation.
    Joint(usize, DVec3),
}

/// A node that a joint moves, or one under it.
#[derive(Clone, Copy, Debug)]
struct Step {
    depth: u32,
    node: usize,
    /// One past the nodes, for a root.
    parent: usize,
    /// Its joint, or a number past the joints' blocks.
    local: usize,
}

#[derive(Debug)]
pub(super) struct Hierarchy {
    steps: Vec<Step>,
    /// For each block of joints, what is added to x, y and z.
    offsets: Vec<[[f64; WIDTH]; 3]>,
    /// The node and the inverse bind matrix of each skeleton's joints, end to end.
    bindings: Vec<(usize, Columns)>,
    /// Right for whatever no joint moves.
    unposed: Matrices,
}

/// What a pose comes to.
#[derive(Clone, Debug)]
pub(super) struct Matrices {
    locals: Vec<Locals>,
    /// For each node, and then the identity.
    worlds: Vec<Columns>,
    /// Each skeleton's, end to end.
    pub joints: Vec<Mat4>,
}

impl Matrices {
    pub(super) fn world(&self, node: usize) -> DMat4 {
        DMat4::from_cols_array_2d(&self.worlds[node].0)
    }

    #[inline]
    pub(super) fn local(&self, joint: usize) -> DMat4 {
        let Locals(rows) = &self.locals[joint / WIDTH];
        let element = |column: usize, row: usize| rows[column * 3 + row][joint % WIDTH];
        DMat4::from_cols_array_2d(&each(|at| [element(at, 0), element(at, 1), element(at, 2), f64::from(at == 3)]))
    }
}

impl Hierarchy {
    pub(super) fn new(
        parents: &[Option<usize>],
        places: &[Place],
        blocks: usize,
        skeletons: &[Skeleton],
    ) -> Result<Self> {
        let mut steps = Vec::new();
        let mut offsets = repeated([[0.0; WIDTH]; 3], blocks)?;
        let mut locals = repeated(Locals::zeroed(), blocks)?;
        let mut worlds = repeated(Columns::of(DMat4::IDENTITY), parents.len() + 1)?;
        // How many steps lead to each node, its own included.
        let mut depths = repeated(0, parents.len() + 1)?;
        let mut next_fixed = blocks * WIDTH;
        for (node, (parent, place)) in parents.iter().zip(places).enumerate() {
            let parent = parent.unwrap_or(parents.len());
            let local = match *place {
                Place::Joint(joint, offset) => {
                    (0..3).for_each(|axis| offsets[joint / WIDTH][axis][joint % WIDTH] = offset[axis]);
                    joint
                }
                Place::Fixed(matrix) if depths[parent] == 0 => {
                    worlds[node] = Columns::of(DMat4::from_cols_array_2d(&worlds[parent].0) * matrix);
                    continue;
                }
                Place::Fixed(matrix) => {
                    if next_fixed.is_multiple_of(WIDTH) {
                        push(&mut locals, Locals::zeroed())?;
                    }
                    for (at, row) in locals[next_fixed / WIDTH].0.iter_mut().enumerate() {
                        row[next_fixed % WIDTH] = matrix.col(at / 3)[at % 3];
                    }
                    next_fixed += 1;
                    next_fixed - 1
                }
            };
            depths[node] = depths[parent] + 1;
            push(&mut steps, Step { depth: depths[node], node, parent, local })?;
        }
        steps.sort_unstable_by_key(|step| (step.depth, step.node));
        let mut bindings = Vec::new();
        for joint in skeletons.iter().flat_map(|skeleton| skeleton.joints.iter()) {
            push(&mut bindings, (joint.node, Columns::of(joint.inverse_bind_matrix.as_dmat4())))?;
        }
        let unposed = Matrices { locals, worlds, joints: repeated(Mat4::IDENTITY, bindings.len())? };
        Ok(Self { steps, offsets, bindings, unposed })
    }

    /// Room for [`place`](Self::place).
    pub(super) fn matrices(&self) -> Result<Matrices> {
        let Matrices { locals, worlds, joints } = &self.unposed;
        Ok(Matrices {
            locals: collected(locals.iter().copied())?,
            worlds: collected(worlds.iter().copied())?,
            joints: collected(joints.iter().copied())?,
        })
    }

    #[inline(always)]
    pub(super) fn place<L: Lanes>(&self, pose: &LocalPose, Matrices { locals, worlds, joints }: &mut Matrices) {
        let locals = &mut locals[..];
        let worlds = &mut worlds[..];
        for (block, (Locals(rows), offsets)) in locals.iter_mut().zip(&self.offsets).enumerate() {
            let columns = local_columns::<L::Pair>(pose, block);
            for (column, lanes) in columns.into_iter().enumerate() {
                for (axis, lanes) in lanes.to_array().into_iter().enumerate() {
                    widen::<L>(lanes, (column == 3).then_some(&offsets[axis]), &mut rows[column * 3 + axis]);
                }
            }
        }
        for &Step { node, parent, local, .. } in &self.steps {
            let Locals(rows) = &locals[local / WIDTH];
            let [x, y, z, w] = worlds[parent].times::<L::Doubles>(|column, row| rows[column * 3 + row][local % WIDTH]);
            worlds[node].0 = [x.to_array(), y.to_array(), z.to_array(), w.to_array()];
        }
        for (matrix, (node, Columns(inverse))) in joints.iter_mut().zip(&self.bindings) {
            let [x, y, z, w] = worlds[*node].times::<L::Doubles>(|column, row| inverse[column][row]);
            *matrix = bytemuck::cast([x.narrowed(), y.narrowed(), z.narrowed(), w.narrowed()]);
        }
    }
}

#[inline(always)]
fn widen<L: Lanes>(lanes: L::Pair, offsets: Option<&[f64; WIDTH]>, to: &mut [f64; WIDTH]) {
    let mut row = Row::default();
    row.set(lanes);
    for (half, to) in to.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut wide = L::Doubles::widened(row.0.as_chunks().0[half]);
        if let Some(offsets) = offsets {
            wide = wide + L::Doubles::new(offsets.as_chunks().0[half]);
        }
        *to = wide.to_array();
    }
}

#[inline(always)]
fn local_columns<V: Vector>(pose: &LocalPose, block: usize) -> [Xyz<V>; 4] {
    let [x, y, z, w] = pose.lanes::<V, 4>(ROTATION.start, block);
    let squared = (x * x + y * y) + (z * z + w * w);
    let twice = Xyz { x, y, z } * ((V::splat(2.0) / squared) & V::splat(1e-30).less(squared));
    let [xx, yy, zz] = [x * twice.x, y * twice.y, z * twice.z];
    let [xy, xz, yz] = [x * twice.y, x * twice.z, y * twice.z];
    let turn = twice * w;
    let one = V::splat(1.0);
    let scale = pose.lanes::<V, 3>(SCALE.start, block);
    [
        Xyz::of([one - (yy + zz), xy + turn.z, xz - turn.y]) * scale[0],
        Xyz::of([xy - turn.z, one - (xx + zz), yz + turn.x]) * scale[1],
        Xyz::of([xz + turn.y, yz - turn.x, one - (xx + yy)]) * scale[2],
        Xyz::of(pose.lanes::<V, 3>(TRANSLATION.start, block)),
    ]
}
