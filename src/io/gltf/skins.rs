//! Skins, both ways.

use std::borrow::Cow;
use std::collections::HashSet;

use glam::{Mat4, Vec4};
use serde_json::{Value, json};

use super::accessor::Decoder;
use super::fields::Fields;
use super::nodes::node_numbers;
use super::primitives::Writer;
use crate::Result;
use crate::error::ensure;
use crate::model::Model;
use crate::model::arrays::collected;

/// The document's node for each joint, and its inverse bind matrix.
pub(super) fn read_joints(decoder: &mut Decoder<'_>, skin: &Value) -> Result<Vec<(usize, Mat4)>> {
    let joints = node_numbers(decoder.document, skin, "joints")?;
    let inverses =
        skin.optional_size("inverseBindMatrices")?.map(|accessor| decoder.attribute(accessor)).transpose()?;
    let covers = inverses.as_ref().is_none_or(|matrices| matrices.components() == 16 && matrices.len() >= joints.len());
    ensure!(covers, Parse, "it has {} joints, and not an inverse bind matrix for each", joints.len());
    let view = inverses.as_ref().map(|matrices| matrices.view());
    let inverse = |at| view.as_ref().map_or(Mat4::IDENTITY, |view| Mat4::from_cols_array(&view.stream().item(at)));
    collected(joints.iter().enumerate().map(|(at, &joint)| (joint, inverse(at))))
}

impl<'a> Writer<'a, '_> {
    /// Adds the skeletons of a model that was not read from glTF. Its nodes have the same numbers in the document.
    pub fn add_skins(&mut self, model: &'a Model) -> Result<()> {
        for skeleton in &model.skeletons {
            let affine = |matrix: Mat4| {
                let mut rows = matrix.transpose();
                rows.w_axis = Vec4::W;
                rows.transpose().to_cols_array()
            };
            let inverses = collected(skeleton.joints().iter().map(|joint| affine(joint.inverse_bind_matrix)))?;
            let inverses = self.output.add_floats(Cow::Owned(inverses.into_flattened()), 16);
            let joints: Vec<_> = skeleton.joints().iter().map(|joint| joint.node).collect();
            let mut skin = json!({"joints": joints, "inverseBindMatrices": inverses});
            if !skeleton.name().is_empty() {
                skin["name"] = skeleton.name().into();
            }
            self.output.document.append("skins", skin);
        }
        for (node, described) in model.nodes.iter().zip(self.output.document.list_mut("nodes")) {
            if let Some(skeleton) = node.skeleton.filter(|_| described.get("mesh").is_some()) {
                described["skin"] = skeleton.into();
            }
        }
        Ok(())
    }
}

/// Whether a skeleton has joints in several trees of nodes. glTF needs them in one.
pub(super) fn lacks_common_root(model: &Model) -> bool {
    let mut roots: Vec<usize> = Vec::new();
    for (number, node) in model.nodes.iter().enumerate() {
        roots.push(node.parent.map_or(number, |parent| roots[parent]));
    }
    let trees = |joints: &[crate::io::Joint]| joints.iter().map(|joint| roots[joint.node]).collect::<HashSet<_>>();
    model.skeletons.iter().any(|skeleton| trees(skeleton.joints()).len() > 1)
}
