//! Blend shapes as morph targets.

use glam::{DMat3, DVec3};

use super::values::vector;
use crate::Result;
use crate::buffer::Attribute;
use crate::buffer::arrays::{collected, push};
use crate::geometry::{Geometry, MorphTarget, NORMAL};
use crate::model::arrays::planar;
use crate::model::budget::Budget;

/// A mesh's morph targets: first the last shape of each blend channel, and then their in-between shapes.
pub(super) struct Targets<'a>(Vec<Target<'a>>);

struct Target<'a> {
    channel: &'a ufbx::BlendChannel,
    /// Its place among the channel's shapes, if the channel has any.
    shape: Option<usize>,
}

pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

impl<'a> Targets<'a> {
    pub fn of(mesh: &'a ufbx::Mesh, budget: &mut Budget) -> Result<Self> {
        channels(mesh).try_for_each(|channel| budget.spend(channel.keyframes.len().pow(2) + 1, 64))?;
        let last = channels(mesh).map(|channel| Target { channel, shape: channel.keyframes.len().checked_sub(1) });
        let between = channels(mesh).flat_map(|channel| {
            (1..channel.keyframes.len()).map(move |next| Target { channel, shape: Some(next - 1) })
        });
        collected(last.chain(between)).map(Self)
    }

    /// The weight of each target, given that of each channel.
    pub fn weights(&self, of: impl Fn(&ufbx::BlendChannel) -> f64) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |target| target.weight(of(target.channel)))
    }

    /// `points` has each vertex's control point, and `linear` is what its position was moved by.
    pub fn add_to(&self, geometry: &mut Geometry, points: &[u32], linear: DMat3, budget: &mut Budget) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut by_point = collected(points.iter().copied().zip(0_u32..))?;
        by_point.sort_unstable();
        let turns = |shape: &ufbx::BlendShape| shape.normal_offsets.iter().any(|&offset| vector(offset) != DVec3::ZERO);
        let normals =
            geometry.attribute(NORMAL).filter(|_| self.0.iter().filter_map(Target::shape).any(turns)).cloned();
        let turn = linear.inverse().transpose();
        for target in &self.0 {
            let shape = target.shape();
            let moved = shape.map_or(Ok(Vec::new()), |shape| moved_vertices(shape, &by_point, budget))?;
            budget.spend(moved.len() + 128, 32)?;
            let spread = |of: fn(&ufbx::BlendShape) -> &[ufbx::Vec3], placed: &dyn Fn(u32, DVec3) -> DVec3| {
                let offsets = moved.iter().map(|&(vertex, at)| {
                    let offset = shape.and_then(|shape| {
                        Some(vector(*of(shape).get(at)?) * shape.offset_weights.get(at).unwrap_or(&1.0))
                    });
                    placed(vertex, offset.unwrap_or_default()).as_vec3().to_array()
                });
                let sparse =
                    Attribute::sparse(points.len(), collected(moved.iter().map(|entry| entry.0))?, planar(offsets)?)?;
                if moved.len() * 2 > points.len() { sparse.to_planar() } else { Ok(sparse) }
            };
            let mut added = MorphTarget::new(spread(|shape| &shape.position_offsets, &|_, offset| linear * offset)?);
            if let Some(normals) = &normals {
                // An offset is scaled by as much as its normal was to become unit length again.
                let scale = |vertex| {
                    (linear.transpose() * normals.vec3(vertex as usize).unwrap_or_default().as_dvec3()).length()
                };
                added = added.with(
                    NORMAL,
                    spread(|shape| &shape.normal_offsets, &|vertex, offset| turn * offset * scale(vertex))?,
                );
            }
            added.name = target.name();
            geometry.set_morph_relative(true);
            geometry.add_morph_target(added)?;
        }
        Ok(())
    }
}

/// The vertices that a shape moves, in order, each with the place of its offset.
fn moved_vertices(shape: &ufbx::BlendShape, by_point: &[(u32, u32)], budget: &mut Budget) -> Result<Vec<(u32, usize)>> {
    let mut moved = Vec::new();
    budget.spend(shape.offset_vertices.len(), 8)?;
    for (at, &point) in shape.offset_vertices.iter().enumerate() {
        let from = by_point.partition_point(|entry| entry.0 < point);
        for &(_, vertex) in by_point[from..].iter().take_while(|entry| entry.0 == point) {
            budget.spend(1, 16)?;
            push(&mut moved, (vertex, at))?;
        }
    }
    moved.sort_unstable();
    moved.dedup_by_key(|entry| entry.0);
    Ok(moved)
}

impl Target<'_> {
    fn shape(&self) -> Option<&ufbx::BlendShape> {
        Some(&self.channel.keyframes[self.shape?].shape)
    }

    fn name(&self) -> String {
        let whole = &*self.channel.element.name;
        // Maya puts the deformer's name in front.
        let name = whole.rsplit('.').next().filter(|last| last.parse::<u32>().is_err()).unwrap_or(whole);
        match self.shape.filter(|shape| shape + 1 < self.channel.keyframes.len()) {
            Some(shape) => format!("{name}_{}", (self.channel.keyframes[shape].target_weight * 100.0) as f32),
            None => name.to_owned(),
        }
    }

    /// As a channel's weight grows, the mesh goes straight from shape to shape, and on past the outermost. The mesh
    /// itself is the shape at zero.
    fn weight(&self, channel_weight: f64) -> f64 {
        let Some(own) = self.shape else { return channel_weight };
        let shapes = &self.channel.keyframes;
        let zero = shapes.iter().take_while(|shape| shape.target_weight < 0.0).count();
        let stop = |at: usize| if at == zero { 0.0 } else { shapes[at - usize::from(at > zero)].target_weight };
        let after = (1..shapes.len()).find(|&at| stop(at) > channel_weight).unwrap_or(shapes.len());
        let span = stop(after) - stop(after - 1);
        let share = if span == 0.0 { 0.0 } else { (channel_weight - stop(after - 1)) / span };
        match own + usize::from(own >= zero) {
            own if own == after => share,
            own if own + 1 == after => 1.0 - share,
            _ => 0.0,
        }
    }
}
