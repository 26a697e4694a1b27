//! Baking a matrix into a geometry.

use glam::{DMat3, Mat3, Mat4};

use super::mesh::filled;
use super::{Attributes, Geometry, NORMAL, POSITION, Primitive, TANGENT};
use crate::buffer::arrays::collected;
use crate::buffer::{Attribute, Format, Indices};
use crate::{Context, Result, kernel};

impl Geometry {
    /// Moves positions, normals, tangents, morph targets and annotated bounds by an affine matrix.
    ///
    /// A mirror reverses the triangles and the tangents' handedness, so the outside stays outside. What is moved
    /// becomes f32. After an error nothing has changed.
    pub fn transform(&mut self, context: &mut Context, matrix: &Mat4) -> Result<()> {
        self.validate()?;
        let mut moved = vec![self.moved(context, &self.attributes, matrix, false)?];
        for target in &self.morph_targets {
            moved.push(self.moved(context, &target.attributes, matrix, self.morph_relative)?);
        }
        let sets = std::iter::once(&mut self.attributes)
            .chain(self.morph_targets.iter_mut().map(|target| &mut target.attributes));
        for (set, moved) in sets.zip(moved) {
            for (name, new) in moved {
                match set
                    .get_mut(name)
                    .filter(|old| old.format() == Format::F32 && old.components() == new.components())
                    .filter(|old| old.as_sparse().is_none())
                {
                    Some(old) => old.copy_from(new.view().stream())?,
                    None => set.set(name, new),
                }
            }
        }
        self.annotated_bounds = self.annotated_bounds.map(|bounds| bounds.transformed(matrix));
        if DMat3::from_mat4(matrix.as_dmat4()).determinant() < 0.0 && self.triangle_count() > 0 {
            self.reverse_triangles()?;
        }
        Ok(())
    }

    fn moved(
        &self,
        context: &mut Context,
        set: &Attributes,
        matrix: &Mat4,
        are_offsets: bool,
    ) -> Result<Vec<(&'static str, Attribute)>> {
        let mut moved = Vec::new();
        for name in [POSITION, NORMAL, TANGENT] {
            let Some(whole) = set.get(name).filter(|attribute| !attribute.is_instanced()) else { continue };
            // An offset of zero stays zero.
            let sparse = whole.as_sparse().filter(|_| are_offsets);
            let view = sparse.map_or(whole, |sparse| sparse.1).try_view()?;
            let input = view.stream();
            let linear = Mat4::from_mat3(Mat3::from_mat4(*matrix));
            let components = if name == TANGENT && !are_offsets { input.components().clamp(3, 4) } else { 3 };
            let attribute = filled(input.len(), components, |mut output| match (name, are_offsets, components) {
                (POSITION, ..) => {
                    kernel::transform_points(context, if are_offsets { &linear } else { matrix }, input, output)
                }
                (NORMAL, false, _) => kernel::transform_normals(context, matrix, input, output),
                (_, false, 4) => kernel::transform_tangents(context, matrix, input, output),
                _ => {
                    // An offset is scaled by as much as its base was to become unit length again.
                    let linear = DMat3::from_mat4(matrix.as_dmat4());
                    let turn = if name == NORMAL { kernel::normal_matrix(linear, "matrix")? } else { linear };
                    let base = self.required(name).ok().filter(|_| are_offsets).map(Attribute::view);
                    for vertex in 0..input.len() {
                        let own = sparse.map_or(vertex, |sparse| sparse.0[vertex] as usize);
                        let base = base.as_ref().map_or_else(|| input.vec3(vertex), |base| base.stream().vec3(own));
                        let length = (turn * base.as_dvec3()).length();
                        let turned = turn * input.vec3(vertex).as_dvec3() / if length > 0.0 { length } else { 1.0 };
                        output.set_item(vertex, &turned.as_vec3().to_array());
                    }
                    Ok(())
                }
            });
            let attribute = attribute.map_err(|error| error.within(format_args!("attribute {name:?}")))?;
            moved.push(match sparse {
                Some((items, _)) => {
                    (name, Attribute::sparse(whole.len(), collected(items.iter().copied())?, attribute)?)
                }
                None => (name, attribute),
            });
        }
        Ok(moved)
    }

    fn reverse_triangles(&mut self) -> Result<()> {
        let is_loose = self.index.is_none() && self.primitive == Primitive::Triangles;
        let mut corners = if is_loose { self.stream_vertices()? } else { self.corner_vertices()? };
        corners.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        if is_loose {
            *self = self.gather(&corners)?;
        } else {
            self.index = Some(Indices::narrowest(corners));
        }
        self.become_list();
        Ok(())
    }
}
