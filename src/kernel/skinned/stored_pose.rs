//! An instance's copy of its pose.

use std::alloc::Layout;
use std::ptr::NonNull;

use glam::{Mat4, Vec3};

use super::posture::Posture;
use super::skin::Skin;
use crate::Result;
use crate::context::Allocator;
use crate::error::{ensure, error};
use crate::kernel::deform::palette::{self, Entry, columns_of_duals};
use crate::kernel::{Pose, Skinning};
use crate::simd::{Baseline, Quad, Scalar, Tier, Vector, Xyz, each};

/// One allocation: the palette, any matrices of its own, and the morph weights.
///
/// It has no room for the allocator, so its owner must call [`release`](Self::release).
#[derive(Debug, Default)]
pub(in crate::kernel) struct StoredPose {
    memory: Option<NonNull<f32>>,
    capacity: u32,
    parts: u32,
    gain: f32,
    stray: f32,
    joints: u16,
    /// As many, if the palette holds dual quaternions.
    own_matrices: u16,
    morph_weights: u16,
}

// SAFETY: it owns its memory, as a `Vec` does.
unsafe impl Send for StoredPose {}
// SAFETY: as above.
unsafe impl Sync for StoredPose {}

fn layout(floats: usize) -> Layout {
    Layout::from_size_align(floats * 4, 64).expect("a pose has at most 65,535 joints and targets")
}

const IDENTITY: [Entry; 1] = [Mat4::IDENTITY.to_cols_array()];

impl StoredPose {
    /// After a failure it is as it was. `allocator` must be the same in every call.
    #[inline(always)]
    pub fn set(&mut self, tier: Tier, allocator: Allocator, skin: Option<&Skin>, pose: &Pose<'_>) -> Result<()> {
        check_kind(skin, pose)?;
        match skin {
            Some(skin) => self.copy(tier, allocator, skin, pose),
            None => {
                self.release(allocator);
                Ok(())
            }
        }
    }

    /// Refuses what [`set`](Self::set) would.
    #[cfg(feature = "models")]
    pub fn check(skin: Option<&Skin>, pose: &Pose<'_>) -> Result<()> {
        check_kind(skin, pose)?;
        skin.map_or(Ok(()), |skin| checked(skin, pose).map(drop))
    }

    fn copy(&mut self, tier: Tier, allocator: Allocator, skin: &Skin, pose: &Pose<'_>) -> Result<()> {
        let points = &skin.points;
        let (matrices, morph_weights, gain) = checked(skin, pose)?;
        let own_matrices = if points.skinning == Skinning::DualQuaternion { matrices.len() } else { 0 };
        let entry_floats = (matrices.len() + own_matrices) * 16;
        if entry_floats + morph_weights.len() > self.capacity as usize {
            // With room for weights that are all zero for the moment, a later frame allocates nothing.
            let capacity = entry_floats + pose.morph_weights.len();
            let memory = allocator.allocate(layout(capacity))?;
            self.release(allocator);
            self.memory = Some(memory.cast());
            self.capacity = capacity as u32;
        }
        // SAFETY: the memory is ours and initialized, and has that many floats.
        let floats = unsafe { std::slice::from_raw_parts_mut(self.start(), self.capacity as usize) };
        floats[entry_floats..][..morph_weights.len()].copy_from_slice(morph_weights);
        let (entries, own) = floats[..entry_floats].as_chunks_mut().0.split_at_mut(matrices.len());
        palette::prepare(tier, matrices, points.skinning, entries);
        self.stray = 0.0;
        for (matrix, entry) in own.iter_mut().zip(&*entries) {
            *matrix = matrix_of_dual(entry);
            // The sum counts the entries off the diagonal once, and two joints may each be that far from the first.
            self.stray = self.stray.max(4.0 * (8..14).map(|at| (entry[at] - entries[0][at]).abs()).sum::<f32>());
        }
        self.gain = if matrices.is_empty() { 1.0 } else { gain };
        self.parts = if matrices.is_empty() && morph_weights.is_empty() { 0 } else { skin.part_count() as u32 };
        self.joints = matrices.len() as u16;
        self.own_matrices = own_matrices as u16;
        self.morph_weights = morph_weights.len() as u16;
        Ok(())
    }

    #[inline(always)]
    fn start(&self) -> *mut f32 {
        self.memory.unwrap_or(NonNull::dangling()).as_ptr()
    }

    /// Its skin's [`part_count`](Skin::part_count); zero at rest.
    #[inline(always)]
    pub fn parts(&self) -> u32 {
        self.parts
    }

    #[inline(always)]
    pub fn posture(&self) -> Posture<'_> {
        // SAFETY: the memory is ours and initialized, and has that many floats.
        let floats = unsafe { std::slice::from_raw_parts(self.start(), self.capacity as usize) };
        let (entries, rest) = floats.split_at((usize::from(self.joints) + usize::from(self.own_matrices)) * 16);
        let (palette, own) = entries.as_chunks().0.split_at(self.joints.into());
        let matrices = [own, palette].into_iter().find(|matrices| !matrices.is_empty()).unwrap_or(&IDENTITY);
        let morph_weights = &rest[..self.morph_weights.into()];
        Posture { palette, matrices, morph_weights, gain: self.gain, stray: self.stray }
    }

    /// Frees its memory, which leaves the rest pose. `allocator` must be the one that it was set with.
    #[inline]
    pub fn release(&mut self, allocator: Allocator) {
        if let Some(memory) = self.memory {
            // SAFETY: that allocator gave it, with this layout.
            unsafe { allocator.deallocate(memory.cast(), layout(self.capacity as usize)) };
            *self = Self::default();
        }
    }
}

#[inline(always)]
fn check_kind(skin: Option<&Skin>, pose: &Pose<'_>) -> Result<()> {
    ensure!(pose.position.is_none(), Unsupported, "the pose has positions; for cloth, refit a tree of its own");
    let is_rest = pose.matrices.is_none_or(<[_]>::is_empty) && pose.morph_weights.is_empty();
    ensure!(is_rest || skin.is_some(), Argument, "the instance has a pose, but its tree was not made with a skin");
    Ok(())
}

/// The matrices and the morph weights that the skin reads, and the greatest entry of the matrices' linear parts.
fn checked<'a>(skin: &Skin, pose: &Pose<'a>) -> Result<(&'a [Entry], &'a [f32], f32)> {
    let points = &skin.points;
    let matrices = pose.checked_matrices(points.has_joints().then_some(&points.joints))?.unwrap_or(&[]);
    let morph_weights = pose.checked_morph_weights(points.target_count)?;
    let gain = largest_linear_entry(pose.matrices.unwrap_or(&[]))?;
    Ok((matrices, morph_weights, gain))
}

/// Refuses a matrix that is not finite.
fn largest_linear_entry(matrices: &[Entry]) -> Result<f32> {
    let mut largest = Baseline::zero();
    // Times zero, what is not finite is NaN.
    let nothing = Baseline::zero();
    let mut zeros = nothing;
    for matrix in matrices {
        let [x, y, z, translation] = each(|at| Baseline::load(&matrix[at * 4..]));
        largest = largest.max(x.abs().max(y.abs()).max(z.abs()));
        zeros = zeros | (((x * nothing) | (y * nothing)) | ((z * nothing) | (translation * nothing)));
    }
    if !zeros.equal(Baseline::zero()).all() {
        let joint = matrices.iter().position(|matrix| !Mat4::from_cols_array(matrix).is_finite()).unwrap_or(0);
        return Err(error!(Argument, "the pose's matrices[{joint}] holds a number that is not finite"));
    }
    Ok(Vec3::from_slice(&largest.to_array()).max_element())
}

fn matrix_of_dual(entry: &Entry) -> Entry {
    let columns: [Xyz<Scalar>; 4] = columns_of_duals(each(|row| each(|at| Scalar(entry[row * 4 + at]))));
    bytemuck::cast(columns.map(|column| [column.x.0, column.y.0, column.z.0, 0.0]))
}
