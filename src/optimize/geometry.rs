//! The same operations on a geometry, whose attributes, groups and morph targets come along.

use glam::Vec3;

use super::collapse::Goal;
use super::hints::{Roles, direction};
use super::order::order_runs;
use super::problem::Problem;
use super::runs::{Copies, Runs};
use super::{OrderOptions, Simplified, SimplifyOptions, collected};
use crate::buffer::arrays::{repeated, try_collected};
use crate::buffer::{Indices, Stream};
use crate::geometry::{
    COLOR, Geometry, GeometryWeldOptions, Group, NORMAL, POSITION, Primitive, SKIN_INDEX, SKIN_WEIGHT, UV,
};
use crate::{Context, Result};

/// A triangle list over a geometry's vertices.
pub(crate) struct Level {
    pub index: Vec<u32>,
    /// One for each of the geometry's, though it may be empty.
    pub groups: Vec<Group>,
    /// Each slot of the geometry's list where a group starts or ends, or the list does, and that slot in this one.
    pub cuts: Vec<[usize; 2]>,
}

impl Geometry {
    /// An indexed copy with the triangles of each group in an order that reuses the GPU's vertex cache, and the
    /// vertices in order of first use. Unused vertices go.
    ///
    /// Only triangles that share vertices gain, so weld first. Lines and points are refused.
    pub fn to_ordered(&self, options: &OrderOptions) -> Result<Self> {
        let (mut runs, groups) = self.runs()?;
        order_runs(&mut runs, self.vertex_count(), options)?;
        self.compacted(Level { index: runs.corners, groups, cuts: Vec::new() })
    }

    /// An indexed copy with fewer triangles, ordered as by [`to_ordered`](Self::to_ordered).
    ///
    /// Each vertex that is left is one of the original's, with all its attributes and morph targets. Groups still
    /// meet where they met, and seams stay, so the result may be above the ratio. Lines and points are refused.
    pub fn simplify(&self, context: &mut Context, options: &SimplifyOptions<'_>) -> Result<Simplified<Self>> {
        let goal = options.goal(self.triangle_count())?;
        // Copies of a vertex would be taken for a seam.
        let exact = GeometryWeldOptions::default().tolerance(0.0);
        let welded = (!self.is_instanced()).then(|| self.weld(context, &exact)).transpose()?;
        let source = welded.as_ref().unwrap_or(self);
        let Simplified { result, error, forced } = source.level(&source.problem(context, &[])?, &goal)?;
        Ok(Simplified { result: source.compacted(source.in_order(result, &OrderOptions::default())?)?, error, forced })
    }

    /// Its triangles as the simplifier takes them. The `locked` vertices will stay.
    pub(crate) fn problem(&self, context: &mut Context, locked: &[bool]) -> Result<Problem> {
        let runs = self.runs()?.0;
        let per_vertex = self.attributes().iter().filter(|(_, attribute)| !attribute.is_instanced());
        let views = try_collected(per_vertex.map(|(name, attribute)| Ok((name, attribute.try_view()?))))?;
        let stream = |name: &str| views.iter().find(|entry| entry.0 == name).map(|entry| entry.1.stream());
        let sets = std::iter::once(String::new()).chain((1..).map(|set: u32| set.to_string()));
        let skin = sets.map_while(|set| {
            let joints = stream(&format!("{SKIN_INDEX}{set}"))?;
            let weights = stream(&format!("{SKIN_WEIGHT}{set}"))?;
            (joints.components() == weights.components()).then_some([joints, weights])
        });
        let mut offsets = repeated(Vec3::ZERO, if self.morph_targets().is_empty() { 0 } else { self.vertex_count() })?;
        for target in 0..self.morph_targets().len() {
            let signs = direction(target as u32).signum();
            for (vertex, offset) in self.target_offsets(target, POSITION)? {
                offsets[vertex as usize] += offset * signs;
            }
        }
        let classes = self.numbered_apart_from_shape(context)?;
        let roles = Roles {
            normal: stream(NORMAL),
            uv: stream(UV),
            color: stream(COLOR),
            skin: skin.collect(),
            offsets: &offsets,
            locked,
            seams: try_collected(classes.iter().map(|classes| Stream::packed(classes, 1)))?,
        };
        Problem::new(context, runs, self.required(POSITION)?.try_view()?.stream(), &roles)
    }

    /// A simplified index over the vertices as they are, from its own [`problem`](Self::problem).
    pub(crate) fn level(&self, problem: &Problem, goal: &Goal) -> Result<Simplified<Level>> {
        let (old, mut groups) = self.runs()?;
        let solution = problem.solve(goal)?;
        let Runs { corners: index, ends } = solution.runs;
        let moved = |slot: usize| old.ends.binary_search(&slot).map_or(0, |run| ends[run]);
        for group in &mut groups {
            group.count = moved(group.start + group.count) - moved(group.start);
            group.start = moved(group.start);
        }
        let cuts = collected(old.ends.into_iter().zip(ends).map(<[usize; 2]>::from))?;
        Ok(Simplified { result: Level { index, groups, cuts }, error: solution.error, forced: solution.is_forced })
    }

    /// The same level, with its triangles in order between its cuts.
    pub(crate) fn in_order(&self, level: Level, options: &OrderOptions) -> Result<Level> {
        let mut runs = Runs { corners: level.index, ends: collected(level.cuts.iter().map(|cut| cut[1]))? };
        order_runs(&mut runs, self.vertex_count(), options)?;
        Ok(Level { index: runs.corners, ..level })
    }

    /// The triangles as a list that is cut wherever a group starts or ends, and the groups in that list.
    fn runs(&self) -> Result<(Runs, Vec<Group>)> {
        let mut runs = self.with_mesh(Runs::of)?;
        let len = runs.corners.len();
        let is_strip = self.primitive() == Primitive::TriangleStrip;
        let mut groups = collected(self.groups().iter().copied())?;
        for group in &mut groups {
            let (first, count) = match is_strip {
                true => (group.start, group.count.saturating_sub(2)),
                false => (group.start / 3, group.count / 3),
            };
            group.start = first.min(len / 3) * 3;
            group.count = count.min((len - group.start) / 3) * 3;
        }
        runs.ends.try_reserve(2 * groups.len()).map_err(|_| super::exhausted())?;
        runs.ends.extend(groups.iter().flat_map(|group| [group.start, group.start + group.count]));
        runs.ends.sort_unstable();
        runs.ends.dedup();
        Ok((runs, groups))
    }

    /// A geometry of these triangles, with only the vertices that they use, in order of first use.
    pub(crate) fn compacted(&self, Level { mut index, groups, .. }: Level) -> Result<Self> {
        let mut copies = Copies::new(self.vertex_count())?;
        copies.add_run(&mut index)?;
        let mut compact = self.gather(&copies.sources)?;
        compact.set_index(Indices::narrowest(index));
        compact.set_primitive(Primitive::Triangles);
        compact.clear_groups();
        groups.iter().for_each(|group| compact.add_group(group.start, group.count, group.material));
        Ok(compact)
    }
}
