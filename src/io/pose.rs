//! A skinned part as its joints hold it.

use std::sync::Arc;

use glam::{Mat3, Mat4, Vec4};

use super::arrays::planar;
use super::model::Node;
use crate::buffer::{Attribute, Format};
use crate::geometry::{Geometry, NORMAL, POSITION, SKIN_INDEX, SKIN_WEIGHT, TANGENT};
use crate::kernel::{Skin, SkinStreams, skin};
use crate::{Context, Result};

impl Node {
    /// A copy in world space, if the node skins the geometry. A vertex follows its first four joints.
    pub fn posed(&self, geometry: &Geometry) -> Result<Option<Arc<Geometry>>> {
        let (Some(matrices), Ok(joints), Ok(weights)) =
            (&self.joints, geometry.required(SKIN_INDEX), geometry.required(SKIN_WEIGHT))
        else {
            return Ok(None);
        };
        let (joints, given) = (joints.view(), weights.view());
        let weights = planar((0..weights.len()).map(|vertex| {
            let weights = Vec4::from(given.stream().item(vertex));
            Some(weights / weights.element_sum()).filter(|whole| whole.is_finite()).unwrap_or(Vec4::X).into()
        }))?;
        let (weights, mut context) = (weights.view(), Context::new());
        let turns: Vec<_> = matrices.iter().map(|&matrix| Mat4::from_mat3(Mat3::from_mat4(matrix))).collect();
        let [whole, turning] = [&matrices[..], &turns].map(|list| Skin::new(joints.stream(), weights.stream(), list));

        let mut posed = geometry.clone();
        for name in [POSITION, NORMAL, TANGENT] {
            if let Some(attribute) = posed.attribute_mut(name).filter(|attribute| attribute.components() >= 3) {
                *attribute = moved(&mut context, if name == POSITION { &whole } else { &turning }, attribute)?;
                if name != POSITION {
                    normalize(attribute);
                }
            }
        }
        // glTF's targets hold offsets, which only turn.
        for mut target in posed.take_morph_targets() {
            for (name, offsets) in target.attributes.iter_mut() {
                if [POSITION, NORMAL, TANGENT].contains(&name) && offsets.components() == 3 {
                    *offsets = moved(&mut context, &turning, offsets)?;
                }
            }
            posed.add_morph_target(target)?;
        }
        Ok(Some(posed.into()))
    }
}

/// A copy as f32 whose first three components have been skinned as points.
fn moved(context: &mut Context, how: &Skin<'_>, attribute: &Attribute) -> Result<Attribute> {
    let view = attribute.view();
    let rest = planar((0..attribute.len()).map(|item| view.stream().item::<3>(item)))?;
    let mut points = Attribute::zeroed(attribute.len(), 3, Format::F32)?;
    let rest = rest.view();
    points.edit(|output| skin(context, how, SkinStreams::new(rest.stream(), output.slice(0..rest.stream().len()))))?;
    if attribute.components() == 3 {
        return Ok(points);
    }
    let points = points.view();
    planar((0..attribute.len()).map(|item| points.stream().vec3(item).extend(view.stream().get(item, 3)).to_array()))
}

fn normalize(directions: &mut Attribute) {
    directions.write(|mut items| {
        for item in 0..items.len() {
            let unit = items.as_stream().vec3(item).normalize_or_zero();
            items.set_item(item, &unit.to_array());
        }
    });
}
