//! The joint matrices of a pass. They are uploaded once, for the meshes, their shadows and the decals on them.

use ash::vk;
use glam::{Mat4, Vec3A};

use super::aged::Map;
use super::buffers::Traffic;
use super::gpu::{Frames, Purpose, Row};
use crate::Result;
use crate::scene::NodeId;

/// Where one mesh's matrices lie.
#[derive(Clone, Copy, Default)]
pub(super) struct Palette {
    pub first_row: u32,
    pub joints: u32,
    pub has_mirrors: bool,
}

/// It is kept between passes, for its memory.
#[derive(Default)]
pub(super) struct Palettes {
    rows: Vec<[Row; 3]>,
    by_node: Map<NodeId, Palette>,
    uploaded: Option<vk::DescriptorBufferInfo>,
}

/// The first three rows, which are all that an affine matrix needs.
#[inline]
pub(super) fn rows_of(matrix: &Mat4) -> [Row; 3] {
    let rows = matrix.transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis].map(bytemuck::cast)
}

fn is_mirror(matrix: &Mat4) -> bool {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::from_vec4);
    x.cross(y).dot(z) < 0.0
}

impl Palettes {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.by_node.clear();
        self.uploaded = None;
    }

    /// `last` is what the walk's last call gave. A character's parts follow each other, and so share their matrices.
    pub fn of<'a>(&mut self, node: NodeId, matrices: &'a [Mat4], last: &mut (&'a [Mat4], Palette)) -> Palette {
        let palette = *self.by_node.entry(node).or_insert_with(|| {
            if matrices == last.0 {
                return last.1;
            }
            let first_row = self.rows.len() as u32 * 3;
            self.rows.extend(matrices.iter().map(rows_of));
            Palette { first_row, joints: matrices.len() as u32, has_mirrors: matrices.iter().any(is_mirror) }
        });
        *last = (matrices, palette);
        palette
    }

    /// `None` if there are none. No more can be added afterwards.
    pub fn upload(&mut self, frames: &Frames, traffic: &mut Traffic) -> Result<Option<vk::DescriptorBufferInfo>> {
        if self.uploaded.is_none() && !self.rows.is_empty() {
            let bytes = bytemuck::cast_slice(&self.rows);
            frames.device.check_fits(bytes.len(), "the set of the scene's joint matrices")?;
            self.uploaded = Some(frames.copy_of(Purpose::Scratch, bytes)?.range());
            traffic.add(bytes.len(), false);
        }
        Ok(self.uploaded)
    }
}
