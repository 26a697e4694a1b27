//! Cooking a geometry, whose other attributes, groups and morph targets come along.

use super::alike::{Owner, numbered};
use super::mesh::{filled, release_growth};
use super::{Geometry, NORMAL, POSITION, TANGENT, UV};
use crate::buffer::arrays::{collected, repeated};
use crate::buffer::{Attribute, Indices, Stream};
use crate::kernel::{self, CookNormals, CookOptions, CookOutput, WeldRule};
use crate::{Context, Result};

impl Geometry {
    /// An indexed copy with the fewest vertices that hold the normals and tangents of [`kernel::cook`], and every other
    /// attribute and morph target exactly as it was.
    ///
    /// Triangles keep their order and their groups, and a strip becomes a list. Where its normals stay, so do its own
    /// tangents, against which a normal map was baked: only broken ones are made again. Morph targets get normals and
    /// tangents when the geometry does. Lines and points are refused.
    ///
    /// If the context's scratch has to grow by more than 16 MiB, it is freed afterwards.
    pub fn cook(&self, context: &mut Context, options: &CookOptions) -> Result<Self> {
        self.validate()?;
        let keeps_normals = options.normals == CookNormals::Keep && self.required(NORMAL).is_ok();
        let keeps_tangents = keeps_normals && options.tangents.is_some() && self.tangent_health()?.0;
        let options = match options.tangents {
            _ if keeps_tangents => options.tangents(None),
            Some(asked) if !asked.gltf_sign => {
                options.tangents(Some(asked.gltf_sign(self.tangent_convention()?.gltf_sign)))
            }
            _ => *options,
        };
        let held = context.scratch_bytes();
        let mut index = repeated(0, self.triangle_count() * 3)?;
        let makes_normals = !keeps_normals && options.normals != CookNormals::Omit;
        let cook = |mesh: &kernel::Mesh<'_>| {
            let cooked = kernel::cook_into(context, mesh, &options, Some(&mut index))?;
            let len = cooked.vertex_count();
            let normals = makes_normals.then(|| {
                filled(len, 3, |normal| cooked.write(CookOutput { normal: Some(normal), ..Default::default() }))
            });
            let tangents = (cooked.has_tangents()).then(|| {
                filled(len, 4, |tangent| cooked.write(CookOutput { tangent: Some(tangent), ..Default::default() }))
            });
            let made = [normals.transpose()?, tangents.transpose()?];
            Ok((collected(cooked.sources())?, made))
        };
        let (mut sources, mut made) = if makes_normals { self.with_meeting_mesh(cook) } else { self.with_mesh(cook) }?;
        release_growth(context, held);
        let is_replaced = |name: &str| name == TANGENT && !keeps_tangents || name == NORMAL && !keeps_normals;
        if let Some(copied) = self.split_by_the_rest(context, &is_replaced, &mut index, &mut sources)? {
            made.iter_mut().flatten().try_for_each(|made| made.gather(&copied).map(|split| *made = split))?;
        }
        let mut cooked = self.gather(&sources)?;
        cooked.set_index(Indices::narrowest(index));
        cooked.become_list();
        let [normals, tangents] = made;
        match normals {
            Some(normals) => {
                cooked.set_attribute(NORMAL, normals);
                cooked.follow_normals(context, options.weight, true)?;
            }
            None => cooked.retain_attributes(|name| name != NORMAL || keeps_normals),
        }
        match tangents {
            Some(tangents) => {
                cooked.set_attribute(TANGENT, tangents);
                cooked.vertex_tangent_options = None;
                cooked.follow_tangents(context)?;
            }
            None if keeps_tangents => cooked.repair_tangents(context, false)?,
            None => cooked.retain_attributes(|name| name != TANGENT),
        }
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
        let unseen = |name: &str, values: &Attribute, owner| {
            let is_seen = [(POSITION, 3), (NORMAL, 3), (UV, 2)].contains(&(name, values.components()));
            (!is_replaced(name) && (!is_seen || owner != Owner::Base)).then_some(0.0)
        };
        let Some((classes, _)) = self.numbered_alike(context, WeldRule::Grid, &unseen, None)? else { return Ok(None) };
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
}
