//! Making a tree that answers for any pose.

use crate::kernel::bvh::{Bvh, Tree};
use crate::kernel::skinned::{Points, Skin, Targets};
use crate::kernel::{DeformerOptions, Mesh};
use crate::{Context, Result};

impl Bvh {
    /// A tree that a [`World`](crate::kernel::World) can ask in any pose, with nothing skinned or refitted beforehand.
    /// All the characters of one mesh share it. Alone, it answers for the mesh at rest.
    ///
    /// Of the options it reads the influences, the kind of skinning and the morph targets' positions.
    pub fn new_skinned(context: &mut Context, rest: &Mesh<'_>, skin: &DeformerOptions<'_>) -> Result<Self> {
        Self::with_targets(context, rest, skin, &mut skin.morph_positions.iter().copied().map(Ok))
    }

    pub(crate) fn with_targets(
        context: &mut Context,
        rest: &Mesh<'_>,
        options: &DeformerOptions<'_>,
        targets: Targets<'_, '_>,
    ) -> Result<Self> {
        let mut tree = Tree::new_whole(context, rest)?;
        let points = Points::new(context, rest, options, targets, tree.order())?;
        tree.skin = Some(tree.with_shape(|shape| Skin::new(context, shape, points))?);
        Self::of(context, tree)
    }
}
