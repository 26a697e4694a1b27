//! An OBJ file's lists of numbers, and the elements that name them.

use std::sync::Arc;

use glam::DVec3;

use crate::Result;
use crate::buffer::arrays::{push, reserve};
use crate::model::far::Remainders;
use crate::model::origin::Origin;
use crate::warning::Warnings;

/// A corner that has no texture coordinate or no normal.
pub(super) const NONE: u32 = u32::MAX;

/// The first line of our own files.
pub(super) const SIGNATURE: &[u8] = b"# meshlane";

/// The places, from zero, of a corner's position, texture coordinate and normal.
pub(super) type Corner = [u32; 3];

/// The corners of one object's triangles, segments or points.
#[derive(Default)]
pub(super) struct Elements {
    pub positions: Vec<u32>,
    /// These two stop at the last corner that has one.
    pub uvs: Vec<u32>,
    pub normals: Vec<u32>,
    pub runs: Vec<GroupStart>,
}

/// The corners from `start` on are in one group and use one material.
pub(super) struct GroupStart {
    pub start: usize,
    pub group: Arc<str>,
    pub material: Arc<str>,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    /// How many positions came before it.
    pub first_position: usize,
    /// Points, segments and triangles: the kind with `n` corners is at `n - 1`.
    pub elements: [Elements; 3],
    /// The triangle corner at which each smoothing group starts, and its number; 0 is off.
    pub smoothing: Vec<(usize, u32)>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub positions: Vec<[f32; 3]>,
    pub remainders: Remainders,
    /// In sRGB. It stops at the last position that has one.
    pub colors: Vec<Option<[f32; 3]>>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    pub objects: Vec<Object>,
    pub origin: Origin,
    pub warnings: Warnings,
}

impl Contents {
    /// A position with all the digits that matter.
    #[inline]
    pub fn exact(&self, position: u32) -> DVec3 {
        self.remainders.exact(position as usize, self.positions[position as usize])
    }
}

impl Elements {
    #[inline]
    pub fn add(&mut self, [position, uv, normal]: Corner) -> Result<()> {
        let slot = self.positions.len();
        for (list, place) in [(&mut self.uvs, uv), (&mut self.normals, normal)] {
            if place != NONE {
                reserve(list, slot + 1 - list.len())?;
                if list.len() < slot {
                    list.resize(slot, NONE);
                }
                list.push(place);
            }
        }
        push(&mut self.positions, position)
    }
}
