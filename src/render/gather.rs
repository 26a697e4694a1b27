//! Walking a scene: cull each mesh, upload what is new, and note its draws.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::{Mat4, Vec3};

use super::aged::Map;
use super::binding::{Row, Uploader};
use super::draw::{Draw, Raster};
use super::geometries::{Geometries, Known};
use super::gpu::shaders::*;
use super::mapped::check_fits;
use super::mapped::{Pose, Poses};
use super::materials::{Looks, bit, draws_quads};
use super::sort::{Sorter, State};
use super::view::ViewBlock;
use crate::Result;
use crate::error::ensure;
use crate::geometry::Primitive;
use crate::math::{BoundingBox, Side};
use crate::scene::{Material, Mesh, NodeId, PolygonOffset, Scene};

/// Pushes what casts a shadow away from the light, so that it does not shadow itself.
const CASTER_OFFSET: PolygonOffset = PolygonOffset { factor: 1.5, units: 4.0 };

/// Which parts of a scene a pass draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Selection {
    All,
    Opaque,
    Transparent,
    Pickable,
    /// What casts a shadow, in view or not. The matrix turns the world into the light's space.
    Casters(Mat4),
}

/// What a walk leaves. It is kept between passes, for its memory.
#[derive(Default)]
pub(super) struct Gathered {
    /// Of materials and morph weights.
    pub table: Vec<Row>,
    pub objects: Vec<[Row; 4]>,
    /// Of each object, for a pick.
    pub nodes: Vec<NodeId>,
    pub sorter: Sorter,
    /// In the light's space.
    pub caster_bounds: Option<BoundingBox>,
    pub culled: u64,
}

pub(super) struct Gatherer<'a> {
    pub uploader: Uploader<'a>,
    pub looks: Looks<'a>,
    pub selection: Selection,
    pub view: &'a mut ViewBlock,
    pub gathered: &'a mut Gathered,
    /// By the number of their layout.
    pub geometry_sets: Map<u64, vk::DescriptorSet>,
}

/// A mesh that is in view.
struct Seen<'a> {
    id: NodeId,
    mesh: &'a Mesh,
    /// To the world, measured from the eye.
    matrix: Mat4,
    pose: Option<&'a Pose>,
    bounds: Option<BoundingBox>,
    is_morphed: bool,
}

/// The slots that make whole primitives.
fn whole_primitives(mesh: &Mesh, material: &Material, slots: Range<usize>) -> Range<usize> {
    let len = match mesh.geometry.primitive() {
        _ if draws_quads(mesh, material) => slots.len(),
        Primitive::Triangles => slots.len() / 3 * 3,
        Primitive::Lines => slots.len() / 2 * 2,
        Primitive::TriangleStrip if slots.len() < 3 => 0,
        Primitive::LineStrip if slots.len() < 2 => 0,
        _ => slots.len(),
    };
    slots.start..slots.start + len
}

impl Selection {
    fn takes_mesh(&self, mesh: &Mesh) -> bool {
        match self {
            Self::Pickable => mesh.pick_id.is_some(),
            Self::Casters(_) => mesh.casts_shadow && mesh.geometry.triangle_count() > 0,
            _ => true,
        }
    }

    fn takes_material(&self, material: &Material) -> bool {
        match self {
            Self::All | Self::Pickable => true,
            Self::Opaque => !material.is_transparent(),
            Self::Transparent => material.is_transparent(),
            Self::Casters(_) => !material.is_transparent() && !material.wireframe && material.sprite.is_none(),
        }
    }
}

impl Gatherer<'_> {
    pub fn walk(mut self, scene: &Scene, geometries: &mut Geometries, poses: &Poses) -> Result<()> {
        let Gathered { table, objects, nodes, sorter, caster_bounds, culled } = &mut *self.gathered;
        table.clear();
        objects.clear();
        nodes.clear();
        sorter.clear();
        (*caster_bounds, *culled) = (None, 0);
        let eye = self.view.eye.extend(0.0);
        for placed in scene.walk().filter(|placed| placed.visible) {
            let matrix = Mat4 { w_axis: placed.world.w_axis - eye, ..placed.world };
            if let Some(light) = &placed.node.light {
                self.view.add_light(light, &matrix);
            }
            if let Some(mesh) = placed.node.mesh.as_ref().filter(|mesh| self.selection.takes_mesh(mesh)) {
                self.add_mesh(placed.id, mesh, matrix, geometries, poses).map_err(|error| placed.node.blame(error))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add_mesh(
        &mut self,
        id: NodeId,
        mesh: &Mesh,
        matrix: Mat4,
        geometries: &mut Geometries,
        poses: &Poses,
    ) -> Result<()> {
        let (known, pose) = (geometries.get(id, &mesh.geometry)?, poses.of(mesh)?);
        let is_morphed = pose.is_none() && mesh.is_morphed();
        let bounds = match pose {
            None => known.extent.map(|extent| extent.bounds),
            Some(pose) => pose.bounds.filter(|_| known.contents.attributes() & (HAS_MATRIX | HAS_OFFSET) == 0),
        };
        let is_caster = matches!(self.selection, Selection::Casters(_));
        if mesh.frustum_culled && !is_morphed && !is_caster && self.is_out_of_view(mesh, bounds, &matrix) {
            self.gathered.culled += 1;
            return Ok(());
        }
        let (seen, objects) = (Seen { id, mesh, matrix, pose, bounds, is_morphed }, self.gathered.objects.len());
        for (slots, material) in mesh.runs() {
            let slots = whole_primitives(mesh, material, slots);
            if self.selection.takes_material(material) && !slots.is_empty() && known.contents.instances > 0 {
                self.add_draw(&seen, known, slots, material)?;
            }
        }
        if let Selection::Casters(to_light) = &self.selection
            && self.gathered.objects.len() > objects
        {
            let own = bounds.filter(|_| !is_morphed).map_or_else(|| known.bounds(mesh), Ok)?;
            let own = own.transformed(&(*to_light * matrix));
            if own.size().is_finite() {
                self.gathered.caster_bounds = Some(self.gathered.caster_bounds.map_or(own, |all| all.union(&own)));
            }
        }
        Ok(())
    }

    #[inline]
    fn is_out_of_view(&self, mesh: &Mesh, bounds: Option<BoundingBox>, matrix: &Mat4) -> bool {
        // Quads reach past their centres by an amount that bounds cannot know.
        let has_quads = || mesh.materials.as_slice().iter().any(|material| draws_quads(mesh, material));
        bounds.is_some_and(|bounds| !self.view.frustum.intersects(&bounds, matrix))
            && (mesh.geometry.annotated_bounds().is_some() || !has_quads())
    }

    #[inline]
    fn add_draw(
        &mut self,
        seen: &Seen<'_>,
        known: &mut Known,
        slots: Range<usize>,
        material: &Arc<Material>,
    ) -> Result<()> {
        let (uploader, gathered) = (&mut self.uploader, &mut *self.gathered);
        let (mesh, geometry, contents) = (seen.mesh, &*seen.mesh.geometry, known.contents);
        let has_mirrors = known.extent.map_or(contents.attributes() & HAS_MATRIX != 0, |extent| extent.has_mirrors);
        let look = self.looks.get(uploader.frames, uploader.resources, material, &mut gathered.table)?;
        let (mut variant, topology) = look.variant(mesh, material, contents, has_mirrors)?;
        if seen.is_morphed {
            variant |= MORPH_POSITION
                | bit(geometry.has_morph_normals(), MORPH_NORMAL)
                | bit(geometry.morph_relative(), MORPH_RELATIVE);
        }
        let mut raster = Raster {
            cull: match material.side {
                _ if variant & FACELESS != 0 || has_mirrors => vk::CullModeFlags::NONE,
                Side::Front => vk::CullModeFlags::BACK,
                Side::Back => vk::CullModeFlags::FRONT,
                Side::Both => vk::CullModeFlags::NONE,
            },
            is_mirrored: self.view.is_mirrored != (glam::Mat3::from_mat4(seen.matrix).as_dmat3().determinant() < 0.0),
            depth_test: material.depth_test,
            depth_write: material.depth_write,
            offset: material.polygon_offset.map_or([0; 2], |it| [it.factor, it.units].map(f32::to_bits)),
        };
        if let Selection::Casters(_) = self.selection {
            let offset = [CASTER_OFFSET.factor, CASTER_OFFSET.units].map(f32::to_bits);
            raster = Raster { depth_test: true, depth_write: true, offset, ..Raster::default() };
            let shape = HAS_MATRIX | HAS_OFFSET | INSTANCED | MORPH_POSITION | MORPH_RELATIVE;
            variant &= if variant & ALPHA_CUTOFF == 0 { shape } else { !(DISCARD_FRONT | DISCARD_BACK) };
        }

        known.undrawn = 0;
        let own = match &mut known.binding {
            Some(binding) if binding.serves(variant) => binding,
            earlier => {
                let binding = uploader.bind(geometry, variant, earlier.as_ref())?;
                earlier.insert(binding)
            }
        };
        let posed = seen.pose.map(|pose| uploader.substitute(own, &pose.vertices)).transpose()?;
        let binding = posed.as_ref().unwrap_or(own);
        let (index, slots) = if variant & QUADS != 0 {
            let (end, most) = (slots.end, u32::MAX as usize / 6);
            ensure!(end <= most, Limit, "there are {end} points or sprites; the limit is {most}");
            let index_bytes = geometry.index().map_or(0, |index| index.as_slice().bytes().len());
            check_fits(&uploader.frames.device, index_bytes, "the index")?;
            (None, slots.start * 6..end * 6)
        } else if material.wireframe && geometry.triangle_count() > 0 {
            uploader.edges(geometry, slots).map(|(edges, len)| (Some(edges), 0..len))?
        } else {
            (binding.index, slots)
        };

        let morphs = match seen.is_morphed {
            true => binding.push_morphs(mesh.morph_weights(), &mut gathered.table),
            false => [0; 2],
        };
        let (first, rows) = (index.map_or(0, |index| index.first as usize), seen.matrix.transpose());
        let slots = first + slots.start..first + slots.end;
        let draw = Draw::new(slots, index.is_some(), contents.instances, gathered.objects.len() as u32);
        let [x, y, z] = [rows.x_axis, rows.y_axis, rows.z_axis].map(bytemuck::cast);
        gathered.objects.push([x, y, z, [look.row, binding.first_stream, morphs[0], morphs[1]]]);
        if matches!(self.selection, Selection::Pickable) {
            gathered.nodes.push(seen.id);
        }

        let state = State {
            variant: variant as u64,
            layout_number: binding.layout_number,
            textures: look.textures,
            index: index.map(|index| (index.buffer, index.kind)),
            topology,
            raster,
            render_order: mesh.render_order,
        };
        let center = || seen.matrix.transform_point3(seen.bounds.map_or(Vec3::ZERO, |bounds| bounds.center()));
        let describe = || {
            let known = self.geometry_sets.get(&binding.layout_number).copied();
            let set = known.map_or_else(|| binding.layout().descriptor_set(uploader.frames), Ok)?;
            self.geometry_sets.insert(binding.layout_number, set);
            Ok((binding.layout().specialize(variant), set))
        };
        gathered.sorter.push(&state, draw, || center().dot(self.view.back), describe)
    }
}
