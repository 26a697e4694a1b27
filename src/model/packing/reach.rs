//! How much of a model each node moves, and so how finely its keyframes must be held.

use glam::{DMat4, Vec3};

use crate::Result;
use crate::animation::{Property, Transform};
use crate::buffer::arrays::{collected, extend, push, repeated};
use crate::geometry::POSITION;
use crate::model::data::Model;
use crate::model::document::Unshown;
use crate::model::influences;

/// Lengths are in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reach {
    /// No vertex that the node moves is farther from it.
    pub radius: f64,
    /// The radius of the topmost animated node at or above it: the size of the thing that it is a limb of.
    pub figure: f64,
    /// What a unit of its translation is.
    pub unit: f64,
}

pub(super) fn largest_scale(matrix: &DMat4) -> f64 {
    matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length())
}

impl Model {
    /// As [`worlds`](Self::worlds), with each node at the largest scale that a clip gives it. Errors grow with that.
    fn grown_worlds(&self) -> Result<Vec<DMat4>> {
        let mut locals = collected(self.nodes.iter().map(|node| node.matrix))?;
        let channels = self.clips.iter().flat_map(|clip| clip.channels.iter());
        for channel in channels.filter(|channel| channel.property == Property::Scale) {
            let node = &self.nodes[channel.node];
            let Some(rest) = node.transform.as_deref() else { continue };
            for scale in channel.times.iter().map(|&time| channel.at(time).vector()) {
                if scale.is_finite() && scale.abs().max_element() > largest_scale(&locals[channel.node]) {
                    locals[channel.node] =
                        DMat4 { w_axis: node.matrix.w_axis, ..Transform { scale, ..*rest }.matrix() };
                }
            }
        }
        Ok(self.worlds_of(locals))
    }

    /// Each place where a part stands, in any scene. A skinned part is where the first joint puts it.
    pub(super) fn placements(&self) -> Result<Vec<(usize, DMat4)>> {
        let worlds = self.worlds()?;
        let mut placements = Vec::new();
        for (node, world) in self.nodes.iter().zip(&worlds) {
            for &part in &node.parts {
                let joint = node.skeleton_of(&self.parts[part]).and_then(|at| self.skeletons[at].joints().first());
                let posed = joint.map(|joint| joint.skinning_matrix(&worlds));
                push(&mut placements, (part, posed.unwrap_or(*world)))?;
            }
        }
        extend(&mut placements, self.unshown()?.iter().map(|it| (it.part, it.world)))?;
        Ok(placements)
    }

    pub(crate) fn unshown(&self) -> Result<Vec<Unshown>> {
        self.gltf.as_ref().map_or(Ok(Vec::new()), |document| document.unshown(&self.parts))
    }

    /// For each part, the most that a node, a joint, a clip or a morph weight stretches an error; 1 if nothing places it.
    pub(crate) fn largest_scales(&self) -> Result<Vec<f64>> {
        let worlds = self.grown_worlds()?;
        let mut scales = repeated(0.0_f64, self.parts.len())?;
        let mut followed = collected(self.parts.iter().map(|_| None))?;
        for (node, world) in self.nodes.iter().zip(&worlds) {
            let heaviest = node.morph_weights.iter().fold(1.0, |most: f32, weight| most.max(weight.abs()));
            for &part in &node.parts {
                let mut scale = largest_scale(world);
                if let Some(skeleton) = node.skeleton_of(&self.parts[part]) {
                    let joints = self.skeletons[skeleton].joints();
                    let followed = match &mut followed[part] {
                        Some(known) => known,
                        none => none.insert(influences::weighted_joints(&self.parts[part].geometry)?),
                    };
                    let followed = followed.iter().filter_map(|&joint| joints.get(joint as usize));
                    scale = followed.map(|joint| largest_scale(&joint.skinning_matrix(&worlds))).fold(0.0, f64::max);
                }
                scales[part] = scales[part].max(scale * f64::from(heaviest));
            }
        }
        self.unshown()?.iter().for_each(|it| scales[it.part] = scales[it.part].max(largest_scale(&it.world)));
        scales.iter_mut().filter(|scale| !scale.is_normal()).for_each(|scale| *scale = 1.0);
        Ok(scales)
    }

    /// The reach of each node.
    pub(crate) fn reaches(&self) -> Result<Vec<Reach>> {
        let worlds = self.grown_worlds()?;
        let mut radii = self.own_radii()?;
        radii.iter_mut().zip(&worlds).for_each(|(radius, world)| *radius *= largest_scale(world));
        for (number, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|_| radii[number] > 0.0) {
                let bone = worlds[number].w_axis.distance(worlds[parent].w_axis);
                radii[parent] = radii[parent].max(bone + radii[number]);
            }
        }
        let mut reaches = collected(radii.iter().map(|&radius| Reach { radius, figure: 0.0, unit: 1.0 }))?;
        for channel in self.clips.iter().flat_map(|clip| clip.channels.iter()) {
            reaches[channel.node].figure = radii[channel.node];
        }
        for (number, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                reaches[number].figure = reaches[number].figure.max(reaches[parent].figure);
                reaches[number].unit = largest_scale(&worlds[parent]);
            }
        }
        Ok(reaches)
    }

    /// For each node, in its own space, how far the vertices lie that it holds or that follow it as a joint.
    fn own_radii(&self) -> Result<Vec<f64>> {
        let mut radii = repeated(0.0_f64, self.nodes.len())?;
        let mut part_radii = repeated(None, self.parts.len())?;
        let mut last_skeletons = repeated(None, self.parts.len())?;
        for (number, node) in self.nodes.iter().enumerate() {
            for &part in &node.parts {
                let geometry = &self.parts[part].geometry;
                let view = geometry.required(POSITION)?.view();
                let positions = view.stream();
                let length = |position: Vec3| if position.is_finite() { f64::from(position.length()) } else { 0.0 };
                let Some(skeleton) = node.skeleton_of(&self.parts[part]) else {
                    let farthest = || (0..positions.len()).map(|at| length(positions.vec3(at))).fold(0.0, f64::max);
                    radii[number] = radii[number].max(*part_radii[part].get_or_insert_with(farthest));
                    continue;
                };
                if last_skeletons[part].replace(skeleton) == Some(skeleton) {
                    continue;
                }
                for [joints, weights] in influences::sets(geometry).map(|set| set.map(|values| values.view())) {
                    for vertex in 0..positions.len() {
                        let pairs =
                            joints.stream().item::<4>(vertex).into_iter().zip(weights.stream().item::<4>(vertex));
                        for (joint, _) in pairs.filter(|pair| pair.1 > 0.0) {
                            let Some(joint) = self.skeletons[skeleton].joints().get(joint as usize) else { continue };
                            let offset = joint.inverse_bind_matrix.transform_point3(positions.vec3(vertex));
                            radii[joint.node] = radii[joint.node].max(length(offset));
                        }
                    }
                }
            }
        }
        Ok(radii)
    }
}
