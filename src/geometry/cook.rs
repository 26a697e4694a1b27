//! Cooking a geometry, whose other attributes, groups and morph targets come along.

use glam::Vec3;

use super::mesh::filled;
use super::{Geometry, NORMAL, POSITION, TANGENT, UV};
use crate::buffer::arrays::{collected, repeated};
use crate::buffer::{Attribute, AttributeView, Format, Indices, Stream, StreamMut};
use crate::kernel::{self, CookNormals, CookOptions, CookOutput, Mesh, NormalOptions, TangentOptions};
use crate::{Context, Result};

impl Geometry {
    /// An indexed copy with the fewest vertices that hold the normals and tangents of [`kernel::cook`], and every other
    /// attribute and morph target exactly as it was.
    ///
    /// Triangles keep their order and their groups, and a strip becomes a list. Tangents that it had are replaced, or
    /// dropped if none are made. Morph targets that have normals or tangents get new ones along with the geometry's.
    /// Lines and points are refused.
    ///
    /// If the context's scratch has to grow by more than 16 MiB, it is freed afterwards.
    pub fn cook(&self, context: &mut Context, options: &CookOptions) -> Result<Self> {
        let keeps_normals = options.normals == CookNormals::Keep && self.required(NORMAL).is_ok();
        let (mut index, held) = (repeated(0, self.triangle_count() * 3)?, context.scratch_bytes());
        let (mut sources, mut made) = self.with_mesh(|mesh| {
            let cooked = kernel::cook_into(context, mesh, options, Some(&mut index))?;
            let len = cooked.vertex_count();
            let normals = (!keeps_normals && options.normals != CookNormals::Omit).then(|| {
                filled(len, 3, |normal| cooked.write(CookOutput { normal: Some(normal), ..Default::default() }))
            });
            let tangents = (cooked.has_tangents()).then(|| {
                filled(len, 4, |tangent| cooked.write(CookOutput { tangent: Some(tangent), ..Default::default() }))
            });
            let made = [normals.transpose()?, tangents.transpose()?];
            Ok((collected(cooked.sources())?, made))
        })?;
        release_growth(context, held);
        let is_replaced = |name: &str| name == TANGENT || name == NORMAL && !keeps_normals;
        if let Some(copied) = self.split_by_the_rest(context, &is_replaced, &mut index, &mut sources)? {
            made.iter_mut().flatten().try_for_each(|made| made.gather(&copied).map(|split| *made = split))?;
        }
        let mut cooked = self.gather(&sources)?;
        cooked.set_index(Indices::narrowest(index));
        cooked.become_list();
        for (name, made) in [NORMAL, TANGENT].into_iter().zip(made).filter(|entry| is_replaced(entry.0)) {
            match made {
                Some(made) => cooked.set_attribute(name, made),
                None => cooked.retain_attributes(|other| other != name),
            }
        }
        cooked.follow_targets(context, !keeps_normals, options)?;
        Ok(cooked)
    }

    /// Splits the cooked vertices whose corners differ in what the kernel does not see. If any do, it changes `index` and
    /// `sources`, and returns the cooked vertex that each is now a copy of.
    fn split_by_the_rest(
        &self,
        context: &mut Context,
        is_replaced: &dyn Fn(&str) -> bool,
        index: &mut Vec<u32>,
        sources: &mut Vec<u32>,
    ) -> Result<Option<Vec<u32>>> {
        let is_seen = |name: &str, values: &Attribute| {
            let width = [(POSITION, 3), (NORMAL, 3), (UV, 2)].into_iter().find(|entry| entry.0 == name);
            width.is_some_and(|width| width.1 == values.components())
        };
        let own = self.attributes.iter().filter(|&(name, values)| !is_seen(name, values));
        let rest = own.chain(self.morph_targets.iter().flat_map(|target| target.attributes.iter()));
        let rest = rest.filter(|&(name, values)| !is_replaced(name) && !values.is_instanced());
        let views: Vec<_> = rest.map(|entry| entry.1.view()).collect();
        if views.is_empty() {
            return Ok(None);
        }
        let streams: Vec<_> = views.iter().map(AttributeView::stream).collect();
        let classes = numbered(context, &streams)?.0;
        let corners = self.corner_vertices()?;
        let class_of = |&vertex: &u32| classes[vertex as usize];
        if corners.iter().zip(&*index).all(|(vertex, &copy)| class_of(vertex) == class_of(&sources[copy as usize])) {
            return Ok(None);
        }
        let corner_classes = collected(corners.iter().map(class_of))?;
        let (split, count) = numbered(context, &[Stream::planar([&index[..], &corner_classes])?])?;
        let mut copied = repeated(0, count)?;
        *sources = repeated(0, count)?;
        for (slot, &vertex) in split.iter().enumerate().rev() {
            (copied[vertex as usize], sources[vertex as usize]) = (index[slot], corners[slot]);
        }
        *index = split;
        Ok(Some(copied))
    }

    /// Turns the targets' tangents, and perhaps their normals, as far as each target turns the surface.
    fn follow_targets(&mut self, context: &mut Context, normals_too: bool, options: &CookOptions) -> Result<()> {
        for number in 0..self.morph_targets.len() {
            let attributes = &self.morph_targets[number].attributes;
            let new_normals = normals_too && attributes.get(NORMAL).is_some();
            let tangent_width = attributes.get(TANGENT).map(Attribute::components);
            if !new_normals && tangent_width.is_none() {
                continue;
            }
            let positions = self.morphed(number, POSITION)?;
            if new_normals {
                let turn = self.normals_turn(context, &positions, NormalOptions::default().weight(options.weight))?;
                self.set_turned(number, NORMAL, 3, &turn)?;
            }
            if let Some(width) = tangent_width {
                let turn = self.tangents_turn(context, &positions, &self.morphed(number, NORMAL)?)?;
                self.set_turned(number, TANGENT, width, &turn)?;
            }
        }
        Ok(())
    }

    /// The values of an attribute of three components, with one target at full weight.
    fn morphed(&self, target: usize, name: &str) -> Result<Vec<Vec3>> {
        let (base, own) =
            (self.required(name)?.view(), self.morph_targets[target].attributes.get(name).map(Attribute::view));
        collected((0..self.vertex_count()).map(|vertex| match &own {
            Some(own) if self.morph_relative => base.stream().vec3(vertex) + own.stream().vec3(vertex),
            own => own.as_ref().unwrap_or(&base).stream().vec3(vertex),
        }))
    }

    /// What moving to `positions` adds to each normal. Vertices that share a normal still do, unless they move apart.
    fn normals_turn(&self, context: &mut Context, positions: &[Vec3], options: NormalOptions) -> Result<Vec<Vec3>> {
        let (rest, normals, moved) =
            (self.required(POSITION)?.view(), self.required(NORMAL)?.view(), stream_of(positions)?);
        let (mut firsts, count) = numbered(context, &[rest.stream(), normals.stream(), moved])?;
        let mut vertices = repeated(0, count)?;
        firsts.iter().enumerate().rev().for_each(|(vertex, &class)| vertices[class as usize] = vertex as u32);
        firsts.iter_mut().for_each(|first| *first = vertices[*first as usize]);
        let mut index = self.corner_vertices()?;
        index.iter_mut().for_each(|vertex| *vertex = firsts[*vertex as usize]);
        let mut normals_at = |positions| {
            let (mesh, mut normals) =
                (Mesh::new(positions).with_indices(&index[..]), repeated(Vec3::ZERO, firsts.len())?);
            let output = StreamMut::packed::<f32>(bytemuck::cast_slice_mut(&mut normals), 3)?;
            kernel::vertex_normals(context, &mesh, &options, output).map(|()| normals)
        };
        let (before, after) = (normals_at(rest.stream())?, normals_at(moved)?);
        collected(firsts.iter().map(|&first| after[first as usize] - before[first as usize]))
    }

    /// What moving to `positions` and `normals` adds to each tangent.
    fn tangents_turn(&self, context: &mut Context, positions: &[Vec3], normals: &[Vec3]) -> Result<Vec<Vec3>> {
        self.with_mesh(|mesh| {
            let moved = Mesh { position: stream_of(positions)?, normal: Some(stream_of(normals)?), ..*mesh };
            let [before, after] = [mesh, &moved].map(|mesh| {
                filled(positions.len(), 4, |to| kernel::vertex_tangents(context, mesh, &TangentOptions::default(), to))
            });
            let (before, after) = (before?, after?);
            let (before, after) = (before.view(), after.view());
            collected((0..positions.len()).map(|vertex| after.stream().vec3(vertex) - before.stream().vec3(vertex)))
        })
    }

    fn set_turned(&mut self, target: usize, name: &str, components: usize, turn: &[Vec3]) -> Result<()> {
        let (view, mut turned) = (self.required(name)?.view(), Attribute::zeroed(turn.len(), components, Format::F32)?);
        turned.write(|mut output| {
            for (vertex, &turn) in turn.iter().enumerate() {
                let base = glam::Vec4::from(view.stream().item(vertex));
                let unit = (base.truncate() + turn).try_normalize().filter(|_| turn != Vec3::ZERO);
                let finished = unit.map_or(base, |unit| unit.extend(base.w));
                let value = if self.morph_relative { finished - base } else { finished };
                output.set_item(vertex, &value.to_array()[..components.min(4)]);
            }
        });
        drop(view);
        self.morph_targets[target].attributes.set(name, turned);
        Ok(())
    }
}

/// Frees the scratch if it has grown by much since it had `held` bytes, so that a large mesh's copy can take its place.
pub(super) fn release_growth(context: &mut Context, held: usize) {
    if context.scratch_bytes() > held + (16 << 20) {
        context.release_scratch();
    }
}

fn stream_of(vectors: &[Vec3]) -> Result<Stream<'_>> {
    Stream::packed::<f32>(bytemuck::cast_slice(vectors), 3)
}

/// A number for each item, which equal items share, and how many numbers there are.
fn numbered(context: &mut Context, streams: &[Stream<'_>]) -> Result<(Vec<u32>, usize)> {
    let mut numbers = repeated(0, streams[0].len())?;
    kernel::weld(context, streams, &kernel::WeldOptions::default(), &mut numbers).map(|count| (numbers, count))
}
