//! A geometry's tangents: making them by three.js's method or MikkTSpace, and keeping those that it has.

use glam::{Vec2, Vec3, Vec4};

use super::mesh::release_growth;
use super::split::Split;
use super::{Geometry, NORMAL, Primitive, TANGENT, UV};
use crate::buffer::Attribute;
use crate::buffer::arrays::{collected, repeated};
use crate::kernel::{self, TangentOptions};
use crate::{Context, Result};

/// The cosine of the angle to its normal up to which a file's tangent is taken as it is. 8-bit components reach 0.02.
const SQUARE: f32 = 0.05;

/// What a tangent needs to be fit for use.
#[derive(Clone, Copy, PartialEq)]
enum Repair {
    Nothing,
    /// It has a direction across the surface and a handedness, which stay.
    Straightening(Vec4),
    Replacement,
}

/// Whether a direction is as near to unit length as glTF asks, which leaves room for 8-bit components.
pub(crate) fn is_unit(direction: Vec3) -> bool {
    (direction.as_dvec3().length() - 1.0).abs() <= 0.00674
}

impl Repair {
    fn of(tangent: Vec4, normal: Vec3) -> Self {
        let direction = tangent.truncate();
        let normal = normal.normalize_or_zero();
        let lean = direction.dot(normal);
        if is_unit(direction) && lean.abs() <= SQUARE && tangent.w.abs() == 1.0 {
            return Self::Nothing;
        }
        let across = direction - normal * lean;
        match across.try_normalize() {
            Some(unit) if across.length() > 0.1 * lean.abs() && tangent.w.abs() > 0.0 => {
                Self::Straightening(unit.extend(tangent.w.signum()))
            }
            _ => Self::Replacement,
        }
    }
}

impl Geometry {
    /// Sets `tangent` from positions, normals and texture coordinates, as three.js does.
    ///
    /// With groups, only their triangles are visited. Here and below, every morph target gets tangents too.
    pub fn compute_tangents(&mut self, context: &mut Context, options: &TangentOptions) -> Result<()> {
        self.check_tangent_inputs()?;
        self.compute_attribute(TANGENT, 4, |geometry, tangents| {
            geometry.with_mesh(|mesh| {
                let grouped = geometry.grouped_corners()?;
                let mesh = grouped.as_deref().map_or(*mesh, |corners| mesh.with_indices(corners));
                kernel::vertex_tangents(context, &mesh, options, tangents)
            })
        })?;
        self.vertex_tangent_options = Some(*options);
        self.follow_tangents(context)
    }

    /// Sets `tangent` as normal-map bakers expect it.
    ///
    /// The index is kept. Where a vertex's corners differ, as at a mirror seam, copies of it are added at the end. A
    /// strip becomes a list. If the context's scratch has to grow by more than 16 MiB, it is freed afterwards.
    pub fn compute_mikktspace_tangents(&mut self, context: &mut Context, options: &TangentOptions) -> Result<()> {
        self.check_tangent_inputs()?;
        let held = context.scratch_bytes();
        let mut split = Split::new(self.vertex_count(), [0.0; 4], f32::to_bits)?;
        self.for_each_corner_tangent(context, options, &mut |slot, vertex, tangent| split.add(slot, vertex, tangent))?;
        release_growth(context, held);
        if options.never_zero {
            let normals = self.required(NORMAL)?.view();
            split.fill_unused(|vertex| any_tangent(normals.stream().vec3(vertex)).to_array());
        }
        split.apply(self, TANGENT)?;
        self.vertex_tangent_options = None;
        self.follow_tangents(context)
    }

    fn for_each_corner_tangent(
        &self,
        context: &mut Context,
        options: &TangentOptions,
        visit: &mut dyn FnMut(usize, u32, [f32; 4]) -> Result<()>,
    ) -> Result<()> {
        self.with_mesh(|mesh| {
            let vertex_at = |slot| mesh.indices.map_or(slot as u32, |indices| indices.at(slot));
            kernel::with_corner_tangents(context, mesh, options, &mut |slot, tangent| {
                visit(slot, vertex_at(slot), tangent)
            })
        })
    }

    /// After new normals, makes the tangents again as they were made before. Without texture coordinates they only turn.
    pub(super) fn remake_tangents(&mut self, context: &mut Context) -> Result<()> {
        if self.required(TANGENT).is_err() {
            Ok(())
        } else if self.required(UV).is_err() {
            self.repair_tangents(context, true)
        } else if let Some(options) = self.vertex_tangent_options {
            self.compute_tangents(context, &options)
        } else {
            self.compute_mikktspace_tangents(context, &self.tangent_convention()?)
        }
    }

    /// The options that give the handedness which most of its tangents have. A normal map was baked against that.
    pub(super) fn tangent_convention(&self) -> Result<TangentOptions> {
        let (Ok(uvs), Ok(tangents)) = (self.required(UV), self.required(TANGENT)) else {
            return Ok(TangentOptions::default());
        };
        let uvs = uvs.try_view()?;
        let tangents = tangents.try_view()?;
        let vote = |triangle: [u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| Vec2::from(uvs.stream().item(vertex as usize)));
            let agreement = (b - a).perp_dot(c - a) * tangents.stream().item::<4>(triangle[0] as usize)[3];
            i32::from(agreement > 0.0) - i32::from(agreement < 0.0)
        };
        let votes: i32 = self.triangles().step_by(self.triangle_count() / 1024 + 1).map(vote).sum();
        Ok(TangentOptions::default().gltf_sign(votes < 0))
    }

    /// What each of its tangents needs, if it has tangents and normals.
    fn tangent_repairs(&self) -> Result<Vec<Repair>> {
        let (Ok(normals), Ok(tangents)) = (self.required(NORMAL), self.required(TANGENT)) else {
            return Ok(Vec::new());
        };
        let normals = normals.try_view()?;
        let tangents = tangents.try_view()?;
        let repair = |vertex| Repair::of(tangents.stream().item(vertex).into(), normals.stream().vec3(vertex));
        collected((0..self.vertex_count()).map(repair))
    }

    /// Whether any of its tangents are worth keeping, and how many are not fit for use as they are.
    pub(crate) fn tangent_health(&self) -> Result<(bool, usize)> {
        let repairs = self.tangent_repairs()?;
        let unfit = repairs.iter().filter(|&&repair| repair != Repair::Nothing).count();
        Ok((repairs.iter().any(|&repair| repair != Repair::Replacement), unfit))
    }

    /// Keeps the tangents that are fit for use, and mends the others. `exactly` leaves none leaning at all.
    pub(super) fn repair_tangents(&mut self, context: &mut Context, exactly: bool) -> Result<()> {
        let repairs = self.tangent_repairs()?;
        if !exactly && repairs.iter().all(|&repair| repair == Repair::Nothing) {
            return Ok(());
        }
        let mut made = repeated(None, repairs.len())?;
        if self.required(UV).is_ok() && repairs.contains(&Repair::Replacement) {
            self.for_each_corner_tangent(context, &self.tangent_convention()?, &mut |_, vertex, tangent| {
                made[vertex as usize].get_or_insert(Vec4::from(tangent));
                Ok(())
            })?;
        }
        let normals = self.required(NORMAL)?.try_view()?;
        let own = self.required(TANGENT)?.try_view()?;
        let repaired = collected(repairs.iter().enumerate().map(|(vertex, repair)| {
            let normal = normals.stream().vec3(vertex).normalize_or(Vec3::Z);
            let own = Vec4::from(own.stream().item(vertex));
            match *repair {
                Repair::Nothing if exactly => own.truncate().reject_from_normalized(normal).normalize().extend(own.w),
                Repair::Nothing => own,
                Repair::Straightening(tangent) => tangent,
                Repair::Replacement => made[vertex].unwrap_or_else(|| any_tangent(normal)),
            }
            .to_array()
        }))?;
        drop((normals, own));
        self.set_attribute(TANGENT, Attribute::from_packed(repaired.as_flattened(), 4)?);
        Ok(())
    }

    fn check_tangent_inputs(&self) -> Result<()> {
        self.required(NORMAL)
            .and(self.required(UV))
            .map(drop)
            .map_err(|error| error.within("tangents need normals and texture coordinates"))
    }

    /// The vertices of the groups' triangles, unless those are simply all of them.
    fn grouped_corners(&self) -> Result<Option<Vec<u32>>> {
        let runs = self
            .groups
            .iter()
            .map(|group| self.triangle_run(group.start, group.count))
            .map(|(start, count)| start..start + count * 3);
        let covered = runs.clone().try_fold(0, |end, run| (run.start == end).then_some(run.end));
        if self.groups.is_empty() || self.primitive != Primitive::Triangles || covered == Some(self.stream_len()) {
            return Ok(None);
        }
        let vertices = self.stream_vertices()?;
        collected(runs.flat_map(|run| vertices[run].iter().copied())).map(Some)
    }
}

fn any_tangent(normal: Vec3) -> Vec4 {
    normal.normalize_or(Vec3::Z).any_orthonormal_vector().extend(1.0)
}
