//! A geometry's joints, weights and morph targets, as the kernels take them.

use crate::Result;
use crate::buffer::arrays::try_collected;
use crate::buffer::{Attribute, AttributeView};
use crate::error::error;
use crate::geometry::{Geometry, NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT};
use crate::kernel::influences::Influences;
use crate::kernel::{DeformerOptions, MorphMode};

pub(crate) const SKIN_SETS: [[&str; 2]; 2] = [[SKIN_INDEX, SKIN_WEIGHT], ["skinIndex1", "skinWeight1"]];

/// The joints and the weights of each set, up to the first that is missing.
pub(crate) fn skin_sets(geometry: &Geometry) -> impl Iterator<Item = [&Attribute; 2]> {
    let per_vertex = |name| geometry.attribute(name).filter(|attribute| !attribute.is_instanced());
    SKIN_SETS.into_iter().map_while(move |[joints, weights]| Some([per_vertex(joints)?, per_vertex(weights)?]))
}

pub(super) fn no_skin() -> crate::Error {
    error!(Missing, "joint matrices need the attributes {SKIN_INDEX:?} and {SKIN_WEIGHT:?}")
}

pub(super) struct SkinViews<'a>(Vec<[AttributeView<'a>; 2]>);

impl<'a> SkinViews<'a> {
    pub fn of(geometry: &'a Geometry) -> Self {
        Self(skin_sets(geometry).map(|set| set.map(Attribute::view)).collect())
    }

    /// `None` if the geometry has no skin.
    pub fn influences(&self) -> Option<Influences<'_>> {
        let mut sets = self.0.iter().map(|set| set.each_ref().map(AttributeView::stream));
        Some(Influences { first: sets.next()?, more: sets.next() })
    }
}

/// Lends the options that pose a valid geometry as the shader does: by its skin, if it has one, and by these of its
/// morph targets.
pub(super) fn with_pose_options<R>(
    geometry: &Geometry,
    targets: &[usize],
    moves_normals: bool,
    use_options: impl FnOnce(DeformerOptions<'_>) -> Result<R>,
) -> Result<R> {
    let skin = SkinViews::of(geometry);
    let mut options = DeformerOptions::default();
    if let Some(Influences { first: [joints, weights], more }) = skin.influences() {
        options = options.skin(joints, weights);
        options = more.map_or(options, |[joints, weights]| options.more_influences(joints, weights));
    }
    let views = |name| {
        let attributes = targets.iter().filter_map(|&target| geometry.morph_targets()[target].attributes.get(name));
        try_collected(attributes.map(Attribute::try_view))
    };
    let views = [views(POSITION)?, if moves_normals { views(NORMAL)? } else { Vec::new() }];
    let [positions, normals] = views.each_ref().map(|views| Vec::from_iter(views.iter().map(AttributeView::stream)));
    let mode = if geometry.morph_relative() { MorphMode::Relative } else { MorphMode::Absolute };
    use_options(options.morph_positions(&positions, mode).morph_normals(&normals))
}
