//! A model as a world for rays and decals.

use glam::DVec3;

use super::data::Model;
use super::influences::sets;
use super::part::Part;
use super::playing::{Animator, PartPose};
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, AttributeView, Format, Stream};
use crate::error::ensure;
use crate::geometry::POSITION;
use crate::kernel::{Bvh, DeformerOptions, Instance, Mesh, MorphMode, Pose, World};
use crate::{Context, Result};

impl Part {
    /// A tree over its triangles, skinned if it has joints or morph targets. Lines and points give an empty one.
    pub fn bvh(&self, context: &mut Context) -> Result<Bvh> {
        let geometry = &*self.geometry;
        if geometry.triangle_count() == 0 {
            return Bvh::new(context, &Mesh::new(Stream::packed::<f32>(&[], 3)?));
        }
        let influences: Vec<_> = sets(geometry).map(|set| set.map(Attribute::view)).collect();
        if influences.is_empty() && geometry.morph_targets().is_empty() {
            return geometry.with_mesh(|mesh| Bvh::new(context, mesh));
        }
        let mut options = DeformerOptions::default();
        for (set, [joints, weights]) in influences.iter().enumerate() {
            let add = if set == 0 { DeformerOptions::skin } else { DeformerOptions::more_influences };
            options = add(options, joints.stream(), weights.stream());
        }
        let no_offsets = Attribute::zeroed(geometry.vertex_count(), 3, Format::F32)?;
        let (mode, unmoved) = match geometry.morph_relative() {
            true => (MorphMode::Relative, &no_offsets),
            false => (MorphMode::Absolute, geometry.required(POSITION)?),
        };
        let targets = geometry.morph_targets().iter().map(|target| target.attributes.get(POSITION).unwrap_or(unmoved));
        let targets = targets.map(Attribute::try_view).collect::<Result<Vec<_>>>()?;
        let targets = Vec::from_iter(targets.iter().map(AttributeView::stream));
        geometry.with_mesh(|mesh| Bvh::new_skinned(context, mesh, &options.morph_positions(&targets, mode)))
    }
}

impl Model {
    /// A committed world of the scene as it was saved. Its instances are the entries of
    /// [`placed_parts`](Self::placed_parts), in order, and those of one part share a tree.
    ///
    /// A world is f32, so a model that stands far from the origin, as a survey does, must be [centred](Self::center) first.
    pub fn world(&self, context: &mut Context) -> Result<World> {
        self.check_near_origin()?;
        let animator = Animator::new(self)?;
        let mut trees = Vec::from_iter(self.parts.iter().map(|_| None));
        let mut world = World::new(context)?;
        for PartPose { part, .. } in animator.poses() {
            let bvh = match &mut trees[part] {
                Some(bvh) => bvh,
                none => none
                    .insert(self.parts[part].bvh(context).map_err(|error| error.within(format_args!("part {part}")))?),
            };
            world.add(&Instance::new(bvh))?;
        }
        animator.pose_world(&mut world)?;
        world.commit(context)?;
        Ok(world)
    }

    /// Refuses a model whose nodes an f32 would move by more than a millimetre, if centring would mend that.
    fn check_near_origin(&self) -> Result<()> {
        let places = collected(self.try_placed_parts()?.iter().map(|placed| placed.1.w_axis.truncate()))?;
        let error = places.iter().map(|place| place.distance(place.as_vec3().into())).fold(0.0, f64::max);
        let [min, max] = places.iter().fold([DVec3::MAX, DVec3::MIN], |[min, max], at| [min.min(*at), max.max(*at)]);
        let is_far = min.midpoint(max).length() > 2.0 * min.distance(max);
        ensure!(
            error <= 1e-3 || !is_far,
            Limit,
            "the model is so far from the origin that a world would move it by {error:.3} m; centre it first"
        );
        Ok(())
    }
}

impl Animator {
    /// Gives its pose to the instances of a world from [`Model::world`], which must then be committed. Instances that
    /// were removed stay so, and those that were added later stay as they are.
    pub fn pose_world(&self, world: &mut World) -> Result<()> {
        world.repose(|| {
            self.poses().map(|placed| {
                let pose = Pose::default().morph_weights(placed.morph_weights);
                (
                    placed.matrix.as_mat4(),
                    if placed.skeleton.is_some() { pose.matrices(placed.joint_matrices) } else { pose },
                )
            })
        })
    }
}
