//! The same operations on a geometry, whose attributes, groups and morph targets come along.

use super::hints::Roles;
use super::order::order_runs;
use super::runs::{Copies, Runs};
use super::simplify::simplify_runs;
use super::{OrderOptions, Simplified, SimplifyOptions, collected};
use crate::buffer::{AttributeView, Indices};
use crate::geometry::{COLOR, Geometry, Group, NORMAL, POSITION, Primitive, SKIN_INDEX, SKIN_WEIGHT, TANGENT, UV};
use crate::{Context, Result};

/// A triangle list over a geometry's vertices.
pub(crate) struct Level {
    pub index: Vec<u32>,
    /// One for each of the geometry's, though it may be empty.
    pub groups: Vec<Group>,
    /// Each slot of the geometry's list where a group starts or ends, or the list does, and that slot in this one.
    #[cfg_attr(not(feature = "models"), allow(dead_code))]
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
        // Copies of a vertex would be taken for a seam.
        let exact = crate::geometry::WeldOptions::default().tolerance(0.0).exact_deformation(true);
        let welded = (!self.is_instanced()).then(|| self.weld(context, &exact)).transpose()?;
        let source = welded.as_ref().unwrap_or(self);
        let Simplified { result, error, forced } = source.level(context, options, &OrderOptions::default())?;
        Ok(Simplified { result: source.compacted(result)?, error, forced })
    }

    /// A simplified and ordered index over the vertices as they are.
    pub(crate) fn level(
        &self,
        context: &mut Context,
        options: &SimplifyOptions<'_>,
        order: &OrderOptions,
    ) -> Result<Simplified<Level>> {
        let (runs, mut groups) = self.runs()?;
        let per_vertex = self.attributes().iter().filter(|(_, attribute)| !attribute.is_instanced());
        let views: Vec<_> = per_vertex.map(|(name, attribute)| (name, attribute.view())).collect();
        let stream = |name: &str| views.iter().find(|entry| entry.0 == name).map(|entry| entry.1.stream());
        let sets = std::iter::once(String::new()).chain((1..).map(|set: u32| set.to_string()));
        let skin = sets.map_while(|set| {
            let (joints, weights) = (stream(&format!("{SKIN_INDEX}{set}"))?, stream(&format!("{SKIN_WEIGHT}{set}"))?);
            (joints.components() == weights.components()).then_some([joints, weights])
        });
        let targets = self.morph_targets().iter().filter_map(|target| target.attributes.get(POSITION));
        let targets: Vec<_> = targets.map(|positions| positions.view()).collect();
        let seams = views.iter().filter(|entry| ![POSITION, NORMAL, TANGENT].contains(&entry.0)).map(|entry| &entry.1);
        let roles = Roles {
            normal: stream(NORMAL),
            uv: stream(UV),
            color: stream(COLOR),
            skin: skin.collect(),
            targets: (targets.iter().map(AttributeView::stream).collect(), self.morph_relative()),
            seams: seams.chain(&targets).map(AttributeView::stream).collect(),
        };
        let (old_ends, position) = (collected(runs.ends.iter().copied())?, self.required(POSITION)?.view());
        let Simplified { mut result, error, forced } =
            simplify_runs(context, runs, position.stream(), &roles, options)?;
        order_runs(&mut result, self.vertex_count(), order)?;
        let moved = |slot: usize| old_ends.binary_search(&slot).map_or(0, |run| result.ends[run]);
        for group in &mut groups {
            (group.start, group.count) = (moved(group.start), moved(group.start + group.count) - moved(group.start));
        }
        let cuts = collected(old_ends.into_iter().zip(result.ends).map(<[usize; 2]>::from))?;
        Ok(Simplified { result: Level { index: result.corners, groups, cuts }, error, forced })
    }

    /// The triangles as a list that is cut wherever a group starts or ends, and the groups in that list.
    fn runs(&self) -> Result<(Runs, Vec<Group>)> {
        let mut runs = self.with_mesh(Runs::of)?;
        let (len, is_strip) = (runs.corners.len(), self.primitive() == Primitive::TriangleStrip);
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
    fn compacted(&self, Level { mut index, groups, .. }: Level) -> Result<Self> {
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
