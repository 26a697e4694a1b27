//! A skinned part of a model, as a deformer.

use glam::Vec4;

use crate::buffer::{Attribute, AttributeView, Format};
use crate::geometry::{Geometry, NORMAL, POSITION, TANGENT};
use crate::kernel::{Deformer, DeformerNormals, DeformerOptions, Mesh, MorphMode};
use crate::model::arrays::planar;
use crate::model::influences::{sets, weight_totals};
use crate::{Context, Result};

/// Morphs and skins a geometry as glTF's vertex shader does.
pub(crate) fn deformer_of(context: &mut Context, geometry: &Geometry) -> Result<Deformer> {
    let position = geometry.required(POSITION)?.view();
    let [normal, tangent] = [NORMAL, TANGENT].map(|name| geometry.required(name).ok().map(Attribute::view));
    let totals = weight_totals(geometry)?;
    let shares = |(set, [_, weights]): (usize, [&Attribute; 2])| {
        // As in three.js, a vertex with no weight follows its first joint.
        let (weights, unweighted) = (weights.view(), if set == 0 { Vec4::X } else { Vec4::ZERO });
        let share = |vertex, total: f32| {
            if total > 0.0 { Vec4::from(weights.stream().item(vertex)) / total } else { unweighted }
        };
        planar(totals.iter().enumerate().map(|(vertex, &total)| share(vertex, total).to_array()))
    };
    let weights = sets(geometry).enumerate().map(shares).collect::<Result<Vec<_>>>()?;
    let influences: Vec<_> =
        sets(geometry).zip(&weights).map(|(set, weights)| [set[0].view(), weights.view()]).collect();
    let mut options = DeformerOptions::default();
    for (set, [joints, weights]) in influences.iter().enumerate() {
        let add = if set == 0 { DeformerOptions::skin } else { DeformerOptions::more_influences };
        options = add(options, joints.stream(), weights.stream());
    }

    let mode = if geometry.morph_relative() { MorphMode::Relative } else { MorphMode::Absolute };
    let no_offsets = Attribute::zeroed(geometry.vertex_count(), 3, Format::F32)?;
    let targets = |name: &str| {
        let unmoved = geometry.attribute(name).filter(|_| mode == MorphMode::Absolute).unwrap_or(&no_offsets);
        Vec::from_iter(
            geometry.morph_targets().iter().map(|target| target.attributes.get(name).unwrap_or(unmoved).view()),
        )
    };
    let targets =
        [targets(POSITION), if normal.is_some() && geometry.has_morph_normals() { targets(NORMAL) } else { vec![] }];
    let [morph_positions, morph_normals] =
        targets.each_ref().map(|views| Vec::from_iter(views.iter().map(AttributeView::stream)));
    options = options.morph_positions(&morph_positions, mode).morph_normals(&morph_normals);

    // No triangle is read, so points and lines are posed too.
    let mut rest = Mesh::new(position.stream()).with_indices(&[0u32; 0][..]);
    if let Some(normal) = &normal {
        (rest, options) = (rest.with_normal(normal.stream()), options.normals(DeformerNormals::Skinned));
        options = tangent.iter().fold(options, |options, tangent| options.tangent(tangent.stream()));
    }
    Deformer::new(context, &rest, &options)
}
