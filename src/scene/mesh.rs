//! A geometry with its materials.

use std::sync::Arc;

use glam::Mat4;

use super::Material;
use super::skin::{no_skin, skin_sets};
use crate::Result;
use crate::error::ensure;
use crate::geometry::{Geometry, MaterialIndex};

/// One material for a whole mesh, or one for each group.
#[derive(Clone, Debug)]
pub enum Materials {
    /// The groups are ignored.
    Single(Arc<Material>),
    /// Each group uses the entry that it names. A group that names none is not drawn, and nor are triangles outside
    /// every group.
    List(Vec<Arc<Material>>),
}

impl Materials {
    /// Every material.
    pub fn as_slice(&self) -> &[Arc<Material>] {
        match self {
            Self::Single(material) => std::slice::from_ref(material),
            Self::List(materials) => materials,
        }
    }

    /// Every material, for writing. One that another mesh shares is copied first.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Material> {
        let materials = match self {
            Self::Single(material) => std::slice::from_mut(material),
            Self::List(materials) => materials,
        };
        materials.iter_mut().map(Arc::make_mut)
    }

    /// The material of a group with this index.
    pub fn get(&self, index: MaterialIndex) -> Option<&Arc<Material>> {
        match self {
            Self::Single(material) => Some(material),
            Self::List(materials) => materials.get(index.0 as usize),
        }
    }
}

impl From<Material> for Materials {
    fn from(material: Material) -> Self {
        Self::Single(material.into())
    }
}

impl From<Arc<Material>> for Materials {
    fn from(material: Arc<Material>) -> Self {
        Self::Single(material)
    }
}

impl<M: Into<Arc<Material>>> From<Vec<M>> for Materials {
    fn from(materials: Vec<M>) -> Self {
        Self::List(materials.into_iter().map(Into::into).collect())
    }
}

/// A geometry, which other meshes can share, with this mesh's materials and pose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mesh {
    /// The triangles, lines or points.
    pub geometry: Arc<Geometry>,
    /// How they look.
    pub materials: Materials,
    /// Lower is drawn first, among the opaque meshes and among the transparent ones.
    pub render_order: i32,
    /// Whether it is skipped when its bounds are out of view.
    pub frustum_culled: bool,
    /// What a picker reports for it. Without one it cannot be picked, and hides nothing from the picker.
    pub pick_id: Option<u32>,
    /// Whether its opaque triangles block a light that casts a shadow, as they do by default. Turn it off for a wide
    /// floor: the shadow map spans all that casts, so it is then sharper.
    pub casts_shadow: bool,
    morph_weights: Vec<f32>,
    joint_matrices: Vec<Mat4>,
    /// Names the vertices in a renderer's memory that are drawn in place of the geometry's.
    #[cfg(feature = "render")]
    pub(crate) mapped: Option<Arc<()>>,
}

impl Mesh {
    /// A mesh with one material, or a `Vec` of them by group.
    pub fn new(geometry: impl Into<Arc<Geometry>>, materials: impl Into<Materials>) -> Self {
        Self {
            geometry: geometry.into(),
            materials: materials.into(),
            render_order: 0,
            frustum_culled: true,
            pick_id: None,
            casts_shadow: true,
            morph_weights: Vec::new(),
            joint_matrices: Vec::new(),
            #[cfg(feature = "render")]
            mapped: None,
        }
    }

    /// The mesh, pickable under this id.
    pub fn with_pick_id(self, id: u32) -> Self {
        Self { pick_id: Some(id), ..self }
    }

    /// The geometry, for writing. One that another mesh shares is copied first.
    pub fn geometry_mut(&mut self) -> &mut Geometry {
        Arc::make_mut(&mut self.geometry)
    }

    /// Draws the geometry's own vertices again, after [`Renderer::set_vertices`](crate::render::Renderer::set_vertices).
    #[cfg(feature = "render")]
    pub fn clear_mapped_vertices(&mut self) {
        self.mapped = None;
    }

    /// The weight of each morph target. Targets past the end have no weight.
    pub fn morph_weights(&self) -> &[f32] {
        &self.morph_weights[..self.morph_weights.len().min(self.geometry.morph_targets().len())]
    }

    /// Sets the weight of one of the geometry's morph targets.
    pub fn set_morph_weight(&mut self, target: usize, weight: f32) -> Result<()> {
        let count = self.geometry.morph_targets().len();
        ensure!(target < count, IndexRange, "morph target {target} was asked for, but the geometry has {count}");
        ensure!(weight.is_finite(), Argument, "the weight of morph target {target} is {weight}; it must be finite");
        self.morph_weights.resize(count, 0.0);
        self.morph_weights[target] = weight;
        Ok(())
    }

    /// Whether any morph target has a weight.
    pub fn is_morphed(&self) -> bool {
        self.morph_weights().iter().any(|&weight| weight != 0.0)
    }

    /// The matrices that skin it. There are none while it is at rest.
    pub fn joint_matrices(&self) -> &[Mat4] {
        &self.joint_matrices
    }

    /// Skins it, after its morph targets and before its node's matrix. Each joint's matrix goes from the rest pose to
    /// this one. With none it is at rest again.
    ///
    /// The geometry needs `skinIndex` and `skinWeight`, and may have `skinIndex1` and `skinWeight1`, with up to eight
    /// influences in all. It stays as it is: a renderer skins in its shader, and [`posed`](Self::posed) gives a copy.
    pub fn set_joint_matrices(&mut self, matrices: &[Mat4]) -> Result<()> {
        self.set_joint_columns(bytemuck::cast_slice(matrices))
    }

    /// For matrices that may not be aligned as glam's are.
    pub(crate) fn set_joint_columns(&mut self, matrices: &[[f32; 16]]) -> Result<()> {
        if !matrices.is_empty() && skin_sets(&self.geometry).next().is_none() {
            return Err(no_skin());
        }
        let matrices = matrices.iter().map(Mat4::from_cols_array);
        let bad = matrices.clone().position(|matrix| !matrix.is_finite());
        ensure!(bad.is_none(), Argument, "the matrix of joint {} is not finite", bad.unwrap_or(0));
        self.joint_matrices.clear();
        self.joint_matrices.extend(matrices);
        Ok(())
    }

    /// Whether morph weights or joint matrices move its vertices.
    #[inline]
    pub(crate) fn is_posed(&self) -> bool {
        !self.joint_matrices.is_empty() || self.is_morphed()
    }

    /// Each range of indices that is drawn, or of vertices where there is no index, with its material.
    pub fn runs(&self) -> impl Iterator<Item = (std::ops::Range<usize>, &Arc<Material>)> {
        let len = self.geometry.stream_len();
        let (whole, groups) = match &self.materials {
            Materials::Single(material) => (Some((0..len, material)), &[][..]),
            Materials::List(_) => (None, self.geometry.groups()),
        };
        whole.into_iter().chain(groups.iter().filter_map(move |group| {
            let slots = group.start.min(len)..group.start.saturating_add(group.count).min(len);
            Some((slots, self.materials.get(group.material)?))
        }))
    }
}
