//! The arithmetic of one posed position. Whatever follows it has the deformer's bits.
//!
//! Each morph target that has a weight adds its offset times that weight, in the targets' order. The joints' palette
//! entries are then blended from the lowest joint to the highest, so a joint of no weight can be put anywhere among them
//! and changes nothing, as long as its entry is finite.

use super::MorphMode;
use super::influences::{Influences, MAX_INFLUENCES, Skinning, missing_joint};
use super::palette::{Entry, add_dual_entry, columns_of_duals};
use crate::Result;
use crate::error::ensure;
use crate::simd::{Baseline, Quad, Scalar, Vector, Xyz, each};

/// No skeleton has more joints, and f32 counts no further.
const MAX_JOINTS: f64 = (1 << 24) as f64;

/// How a target moves a vertex that is at `rest`, if it does.
#[inline(always)]
pub(crate) fn morph_offset(target: [f32; 3], rest: [f32; 3], mode: MorphMode) -> Option<[f32; 3]> {
    let offset = if mode == MorphMode::Absolute { each(|axis| target[axis] - rest[axis]) } else { target };
    (offset != [0.0; 3]).then_some(offset)
}

/// What the joint numbers of a mesh ask of a pose.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JointsUsed {
    /// A pose needs this many matrices.
    pub required: usize,
    /// This many are read if the pose has them, since a vertex with no weight may name any joint.
    pub named: usize,
    /// For an error: an influence, and its vertex, that has the greatest required joint.
    pub witness: [usize; 2],
}

impl JointsUsed {
    /// Checks the influences of `len` vertices.
    pub(crate) fn of(influences: &Influences<'_>, len: usize) -> Result<Self> {
        influences.check_shape(len)?;
        let mut used = Self { required: len.min(1), ..Self::default() };
        for vertex in 0..len {
            for (at, (joint, _)) in influences.of(vertex).enumerate().filter(|(_, (_, weight))| *weight != 0.0) {
                let last = MAX_JOINTS - 1.0;
                let valid = (0.0..=last).contains(&joint);
                ensure!(valid, IndexRange, "joint {at} of vertex {vertex} is {joint}; it must be from 0 to {last}");
                if joint as usize >= used.required {
                    used.required = joint as usize + 1;
                    used.witness = [at, vertex];
                }
            }
            used.named = used.named.max(used.required).max(first_joint(influences, vertex) as usize + 1);
        }
        Ok(used)
    }

    /// The matrices to make a palette of.
    pub(crate) fn among<'a>(&self, matrices: &'a [Entry]) -> Result<&'a [Entry]> {
        if matrices.len() < self.required {
            let [at, vertex] = self.witness;
            return Err(missing_joint(at, vertex, (self.required - 1) as f64, matrices.len()));
        }
        Ok(&matrices[..self.named.min(matrices.len())])
    }
}

fn first_joint(influences: &Influences<'_>, vertex: usize) -> u32 {
    let first = influences.of(vertex).next().map(|(joint, _)| joint);
    first.filter(|joint| (0.0..MAX_JOINTS).contains(joint)).unwrap_or(0.0) as u32
}

/// A joint's entry. Only a vertex with no weight can name a joint past the palette, and it follows joint 0.
#[inline(always)]
pub(crate) fn entry_of(palette: &[Entry], joint: u32) -> &Entry {
    palette.get(joint as usize).unwrap_or(&palette[0])
}

/// A vertex's one to eight joints, in rising order, with weights that add up to 1. The rest are zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct VertexSkin {
    pub count: u32,
    pub joints: [u32; MAX_INFLUENCES],
    pub weights: [f32; MAX_INFLUENCES],
}

impl VertexSkin {
    /// The influences must have passed [`JointsUsed::of`].
    pub(crate) fn of(influences: &Influences<'_>, vertex: usize) -> Self {
        let mut listed = [(0u32, 0.0f32); MAX_INFLUENCES];
        let weighted = influences.of(vertex).filter(|(_, weight)| *weight != 0.0);
        let count = weighted.zip(&mut listed).map(|((joint, weight), to)| *to = (joint as u32, weight)).count();
        let listed = &mut listed[..count];
        listed.sort_unstable_by_key(|&(joint, weight)| (joint, weight.to_bits()));
        let total = |influences: &[(u32, f32)]| influences.iter().map(|&(_, weight)| f64::from(weight)).sum::<f64>();
        let sum = total(listed);
        let mut skin = Self::default();
        if !(sum as f32).is_normal() {
            skin.push(first_joint(influences, vertex), 1.0);
            return skin;
        }
        for same_joint in listed.chunk_by(|a, b| a.0 == b.0) {
            skin.push(same_joint[0].0, (total(same_joint) / sum) as f32);
        }
        // With a sum of exactly 1, a skeleton at rest leaves the vertex exactly where it is.
        if let [others @ .., last] = &mut skin.weights[..skin.count as usize] {
            let remainder = 1.0 - others.iter().sum::<f32>();
            if remainder * *last > 0.0 {
                *last = remainder;
            }
        }
        skin
    }

    fn push(&mut self, joint: u32, weight: f32) {
        if weight != 0.0 {
            self.joints[self.count as usize] = joint;
            self.weights[self.count as usize] = weight;
            self.count += 1;
        }
    }

    /// Each joint, with its weight.
    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, f32)> + Clone {
        self.joints.into_iter().zip(self.weights).take(self.count as usize)
    }
}

/// The weighted sum of a vertex's entries. `influences` are those of a [`VertexSkin`], and the palette is not empty.
#[inline(always)]
pub(super) fn blended(palette: &[Entry], skinning: Skinning, influences: impl Iterator<Item = (u32, f32)>) -> Entry {
    let mut sums = [Baseline::zero(); 4];
    for (joint, weight) in influences {
        let entry = entry_of(palette, joint);
        match skinning {
            Skinning::Linear => {
                for (part, sum) in sums.iter_mut().enumerate() {
                    *sum = *sum + Baseline::load(&entry[part * 4..]) * Baseline::splat(weight);
                }
            }
            Skinning::DualQuaternion => add_dual_entry(&mut sums, entry, weight),
        }
    }
    bytemuck::cast(each::<_, 4>(|part| sums[part].to_array()))
}

/// The columns of a vertex's matrix, with the arguments of [`blended`].
#[inline(always)]
pub(crate) fn blended_columns(
    palette: &[Entry],
    skinning: Skinning,
    influences: impl Iterator<Item = (u32, f32)>,
) -> [Xyz<Scalar>; 4] {
    let sum = blended(palette, skinning, influences);
    let parts: [[Scalar; 4]; 4] = each(|part| each(|at| Scalar(sum[part * 4 + at])));
    if skinning == Skinning::Linear { parts.map(Xyz::of) } else { columns_of_duals(parts) }
}

/// Where a morphed position goes, with the arguments of [`blended`].
#[inline(always)]
pub(crate) fn skinned_position(
    palette: &[Entry],
    skinning: Skinning,
    influences: impl Iterator<Item = (u32, f32)>,
    position: [f32; 3],
) -> [f32; 3] {
    let columns = blended_columns(palette, skinning, influences);
    moved(columns, Xyz::splat(position)).with_one_nan().to_array().map(|axis| axis.0)
}

/// A position moved by a blended matrix. Weights of zero can change the sign of a zero, so the result has no -0.
#[inline(always)]
pub(crate) fn moved<V: Vector>([x, y, z, translation]: [Xyz<V>; 4], position: Xyz<V>) -> Xyz<V> {
    x * position.x + y * position.y + z * position.z + (translation + Xyz::splat([0.0; 3]))
}
