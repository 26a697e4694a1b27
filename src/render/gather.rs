//! Walking a scene: cull each mesh, upload what is new, and note its draws.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::{Mat4, Vec3};

use super::aged::Map;
use super::binding::{Binding, IndexRange, Uploader};
use super::draw::{Draw, Raster};
use super::geometries::{Geometries, Known};
use super::gpu::shaders::*;
use super::gpu::{Row, Variant};
use super::mapped::{Pose, Poses};
use super::materials::{Look, Looks, bit, draws_quads};
use super::palettes::{Palette, Palettes, rows_of};
use super::selection::Selection;
use super::sort::{Object, Sorter, State};
use super::view::ViewBlock;
use crate::error::ensure;
use crate::geometry::Primitive;
use crate::math::{BoundingBox, Side};
use crate::scene::{Anchor, DecalRing, Material, Mesh, NodeId, PolygonOffset, Scene};
use crate::{Context, Result};

/// Pushes what casts a shadow away from the light, so that it does not shadow itself.
const CASTER_OFFSET: PolygonOffset = PolygonOffset { factor: 1.5, units: 4.0 };

/// The bits of a variant that decide where its vertices go.
const SHAPE: Variant = HAS_MATRIX | HAS_OFFSET | INSTANCED | MORPH_POSITION | MORPH_RELATIVE | SKINNED;

/// What a walk leaves. It is kept between passes, for its memory.
#[derive(Default)]
pub(super) struct Gathered {
    /// Of materials, poses and anchors.
    pub table: Vec<Row>,
    pub sorter: Sorter,
    /// In the light's space.
    pub caster_bounds: Option<BoundingBox>,
    pub culled: u64,
}

pub(super) struct Gatherer<'a> {
    pub scene: &'a Scene,
    pub context: &'a Context,
    pub uploader: Uploader<'a>,
    pub looks: Looks<'a>,
    pub selection: Selection,
    pub view: &'a mut ViewBlock,
    pub gathered: &'a mut Gathered,
    pub palettes: &'a mut Palettes,
    pub last_palette: (&'a [Mat4], Palette),
    /// By the number of their layout.
    pub geometry_sets: Map<u64, vk::DescriptorSet>,
}

/// What moves a mesh's vertices.
#[derive(Clone, Copy)]
enum Motion<'a> {
    Rigid,
    Mapped(&'a Pose),
    /// Its morph weights, and the joints of this palette if it has any.
    Posed(Palette),
    /// It is a ring of decals, whose anchors start at this row of the table.
    Anchored(u32),
}

/// A mesh that is in view.
struct Seen<'a> {
    id: NodeId,
    mesh: &'a Mesh,
    /// To the world, measured from the eye.
    matrix: Mat4,
    motion: Motion<'a>,
    bounds: Option<BoundingBox>,
}

impl Seen<'_> {
    #[inline]
    fn motion_bits(&self, known: &Known) -> Variant {
        match self.motion {
            Motion::Rigid | Motion::Mapped(_) => 0,
            Motion::Posed(palette) => {
                let geometry = &self.mesh.geometry;
                // Whatever the weights, so that a crowd stays one draw while some of its faces rest.
                let morphs = || {
                    MORPH_POSITION
                        | bit(geometry.has_morph_normals(), MORPH_NORMAL)
                        | bit(geometry.morph_relative(), MORPH_RELATIVE)
                };
                let skin = bit(palette.joints > 0, SKINNED) | bit(palette.has_mirrors, MIRRORS);
                if self.mesh.morph_weights().is_empty() { skin } else { skin | morphs() }
            }
            Motion::Anchored(_) => ANCHORED | MIRRORS | HAS_UV | known.contents.attributes() & SKINNED,
        }
    }

    /// The last two words of its object. A pose adds rows to the table.
    #[inline]
    fn motion_links(&self, binding: &Binding, table: &mut Vec<Row>) -> [u32; 2] {
        match self.motion {
            Motion::Rigid | Motion::Mapped(_) => [0; 2],
            Motion::Posed(palette) => {
                let [first_target, targets] = binding.morphs().push_weighted(self.mesh.morph_weights(), table);
                table.push([palette.first_row, palette.joints, first_target, targets]);
                [table.len() as u32 - 1, 0]
            }
            Motion::Anchored(first_row) => [first_row, self.mesh.geometry.vertex_count() as u32],
        }
    }
}

/// How one run of a mesh is drawn.
struct Style {
    look: Look,
    /// Without the formats.
    variant: Variant,
    topology: vk::PrimitiveTopology,
    raster: Raster,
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

fn offset_bits(offset: PolygonOffset) -> [u32; 2] {
    [offset.factor, offset.units].map(f32::to_bits)
}

impl<'a> Gatherer<'a> {
    pub fn walk(mut self, geometries: &mut Geometries, poses: &Poses) -> Result<()> {
        self.gathered.table.clear();
        self.gathered.sorter.clear(self.selection == Selection::Pickable);
        self.gathered.caster_bounds = None;
        self.gathered.culled = 0;
        let scene = self.scene;
        for placed in scene.walk().filter(|placed| placed.visible) {
            let blame = |error| scene.blame(placed.id, error);
            if let Some(light) = &placed.node.light {
                self.view.add_light(light, &self.view.relative(placed.world));
            }
            if let Some(mesh) = placed.node.mesh.as_ref().filter(|mesh| self.selection.takes_mesh(mesh)) {
                self.add_mesh(placed.id, mesh, self.view.relative(placed.world), geometries, poses).map_err(blame)?;
            }
            if let Some(ring) =
                placed.node.decals.as_ref().filter(|ring| self.selection.takes_decals() && !ring.is_empty())
            {
                self.add_decals(placed.id, ring, placed.world, geometries).map_err(blame)?;
            }
        }
        self.gathered.sorter.close_crowds();
        Ok(())
    }

    #[inline]
    fn add_mesh(
        &mut self,
        id: NodeId,
        mesh: &'a Mesh,
        matrix: Mat4,
        geometries: &mut Geometries,
        poses: &Poses,
    ) -> Result<()> {
        let known = geometries.get(id, &mesh.geometry)?;
        let mapped = poses.of(mesh)?;
        let is_posed = mesh.is_posed();
        let bounds = match mapped {
            Some(pose) => pose.bounds.filter(|_| known.contents.attributes() & (HAS_MATRIX | HAS_OFFSET) == 0),
            None if is_posed => known.posed_bounds(self.context, mesh)?,
            None => known.extent.map(|extent| extent.bounds),
        };
        if mesh.frustum_culled && !self.selection.is_casters() && self.is_out_of_view(mesh, bounds, &matrix) {
            self.gathered.culled += 1;
            return Ok(());
        }
        let motion = match mapped {
            Some(pose) => Motion::Mapped(pose),
            None if is_posed => Motion::Posed(self.palette(id, mesh)),
            None => Motion::Rigid,
        };
        let seen = Seen { id, mesh, matrix, motion, bounds };
        let mut is_drawn = false;
        for (slots, material) in mesh.runs() {
            let slots = whole_primitives(mesh, material, slots);
            if self.selection.takes_material(material) && !slots.is_empty() && known.contents.instances > 0 {
                self.add_draw(&seen, known, slots, material)?;
                is_drawn = true;
            }
        }
        if let (Selection::Casters(to_light), true) = (&self.selection, is_drawn) {
            let own = bounds.map_or_else(|| known.measure(self.context, mesh), Ok)?.transformed(&(*to_light * matrix));
            if own.size().is_finite() {
                self.gathered.caster_bounds = Some(self.gathered.caster_bounds.map_or(own, |all| all.union(&own)));
            }
        }
        Ok(())
    }

    fn palette(&mut self, id: NodeId, mesh: &'a Mesh) -> Palette {
        self.palettes.of(id, mesh.joint_matrices(), &mut self.last_palette)
    }

    #[inline]
    fn is_out_of_view(&self, mesh: &Mesh, bounds: Option<BoundingBox>, matrix: &Mat4) -> bool {
        // Quads reach past their centres by an amount that bounds cannot know.
        let has_quads = || mesh.materials.as_slice().iter().any(|material| draws_quads(mesh, material));
        bounds.is_some_and(|bounds| !self.view.frustum.intersects(&bounds, matrix))
            && (mesh.geometry.annotated_bounds().is_some() || !has_quads())
    }

    #[inline(never)]
    fn add_decals(&mut self, id: NodeId, ring: &DecalRing, world: Mat4, geometries: &mut Geometries) -> Result<()> {
        let anchors =
            Vec::from_iter(ring.anchors().iter().map(|anchor| self.anchor(anchor, world).unwrap_or_default()));
        let motion = Motion::Anchored(self.gathered.table.len() as u32);
        self.gathered.table.extend(anchors.as_flattened());
        let mesh = ring.mesh();
        // Each anchor has its own matrix, so this one only gives the ring a place among transparent things.
        let seen = Seen { id, mesh, matrix: self.view.relative(Mat4::IDENTITY), motion, bounds: None };
        self.add_draw(&seen, geometries.get(id, &mesh.geometry)?, ring.vertices(), &mesh.materials.as_slice()[0])
    }

    /// An anchor's rows, as `decal_placing` of vertex.wgsl reads them. `None` if what it names is hidden or gone.
    fn anchor(&mut self, anchor: &Anchor, ring_to_world: Mat4) -> Option<Object> {
        let Some((node, instance)) = anchor.surface else {
            let [x, y, z] = rows_of(&self.view.relative(ring_to_world));
            return Some([x, y, z, [0; 4]]);
        };
        let scene = self.scene;
        let mesh = scene.node(node).ok()?.mesh.as_ref().filter(|_| scene.is_shown(node))?;
        let matrix = self.view.relative(scene.world_matrix(node).ok()?) * mesh.instance_matrix(instance).ok()?;
        let palette = self.palette(node, mesh);
        let table = &mut self.gathered.table;
        let mut first_offset = 0;
        for morph in &anchor.morphs {
            let Some(&weight) = mesh.morph_weights().get(morph.target).filter(|weight| **weight != 0.0) else {
                continue;
            };
            if first_offset == 0 {
                // Row 0 stands for no offsets.
                first_offset = table.len().max(1);
                table.resize(first_offset + morph.offsets.len() * 2, [0; 4]);
            }
            for (sum, offset) in table[first_offset..].iter_mut().zip(morph.offsets.as_flattened()) {
                *sum = bytemuck::cast(bytemuck::cast::<Row, glam::Vec4>(*sum) + offset.extend(0.0) * weight);
            }
        }
        let [x, y, z] = rows_of(&matrix);
        Some([x, y, z, [palette.first_row, palette.joints, first_offset as u32, anchor.first_vertex as u32]])
    }

    #[inline(always)]
    fn add_draw(
        &mut self,
        seen: &Seen<'_>,
        known: &mut Known,
        slots: Range<usize>,
        material: &Arc<Material>,
    ) -> Result<()> {
        let style = self.style(seen, known, material)?;
        let instances = known.contents.instances;
        let own = self.bind(seen.mesh, known, style.variant)?;
        let (index, slots) = self.entries(seen.mesh, own, material, style.variant, slots)?;
        let substitute = match seen.motion {
            Motion::Mapped(pose) => Some(self.uploader.substitute(own, &pose.vertices)?),
            _ => None,
        };
        let draw = Draw::new(slots, index.is_some(), instances);
        self.enqueue(seen, &style, substitute.as_ref().unwrap_or(own), index, draw)
    }

    #[inline(always)]
    fn style(&mut self, seen: &Seen<'_>, known: &Known, material: &Arc<Material>) -> Result<Style> {
        let Uploader { frames, resources, .. } = &mut self.uploader;
        let look = self.looks.get(frames, resources, material, &mut self.gathered.table)?;
        let motion = seen.motion_bits(known);
        let mirrors_instances = known.extent.map_or(known.contents.attributes() & HAS_MATRIX != 0, |it| it.has_mirrors);
        let has_mirrors = mirrors_instances || motion & MIRRORS != 0;
        let (variant, topology) = look.variant(seen.mesh, material, known.contents, has_mirrors)?;
        let variant = variant | motion;
        if self.selection.is_casters() {
            let kept = if variant & ALPHA_CUTOFF == 0 { SHAPE } else { !(DISCARD_FRONT | DISCARD_BACK) };
            let offset = offset_bits(CASTER_OFFSET);
            let raster = Raster { depth_test: true, depth_write: true, offset, ..Raster::default() };
            return Ok(Style { look, variant: variant & kept, topology, raster });
        }
        let raster = Raster {
            cull: match material.side {
                _ if variant & FACELESS != 0 || has_mirrors => vk::CullModeFlags::NONE,
                Side::Front => vk::CullModeFlags::BACK,
                Side::Back => vk::CullModeFlags::FRONT,
                Side::Both => vk::CullModeFlags::NONE,
            },
            is_mirrored: self.view.is_mirrored != (glam::Mat3::from_mat4(seen.matrix).as_dmat3().determinant() < 0.0),
            depth_test: material.depth_test,
            depth_write: material.depth_write,
            offset: material.polygon_offset.map_or([0; 2], offset_bits),
        };
        Ok(Style { look, variant, topology, raster })
    }

    /// The geometry on the GPU, with all that a variant reads.
    #[inline(always)]
    fn bind<'k>(&mut self, mesh: &Mesh, known: &'k mut Known, variant: Variant) -> Result<&'k mut Binding> {
        known.undrawn = 0;
        if !known.binding.as_ref().is_some_and(|binding| binding.serves(variant)) {
            known.binding =
                Some(self.uploader.bind(&mesh.geometry, known.contents, variant, known.binding.as_ref())?);
        }
        Ok(known.binding.as_mut().expect("it was just bound"))
    }

    /// The index that a run of slots is drawn through, and the entries to draw: of its buffer, or else vertices.
    #[inline(always)]
    fn entries(
        &mut self,
        mesh: &Mesh,
        binding: &mut Binding,
        material: &Material,
        variant: Variant,
        slots: Range<usize>,
    ) -> Result<(Option<IndexRange>, Range<usize>)> {
        let geometry = &*mesh.geometry;
        let (index, slots) = if variant & QUADS != 0 {
            const MOST: usize = u32::MAX as usize / 6;
            ensure!(slots.end <= MOST, Limit, "there are {} points or sprites; the limit is {MOST}", slots.end);
            let index_bytes = geometry.index().map_or(0, |index| index.as_slice().bytes().len());
            self.uploader.frames.device.check_fits(index_bytes, "the index")?;
            (None, slots.start * 6..slots.end * 6)
        } else if material.wireframe && geometry.triangle_count() > 0 {
            self.uploader.edges(binding, geometry, slots).map(|(edges, len)| (Some(edges), 0..len))?
        } else {
            (binding.index, slots)
        };
        let first = index.map_or(0, |index| index.first as usize);
        Ok((index, first + slots.start..first + slots.end))
    }

    #[inline(always)]
    fn enqueue(
        &mut self,
        seen: &Seen<'_>,
        style: &Style,
        binding: &Binding,
        index: Option<IndexRange>,
        draw: Draw,
    ) -> Result<()> {
        let [x, y, z] = rows_of(&seen.matrix);
        let [pose, ring_len] = seen.motion_links(binding, &mut self.gathered.table);
        let object = [x, y, z, [style.look.row, binding.first_stream, pose, ring_len]];
        let state = State {
            variant: style.variant as u64,
            layout_number: binding.layout_number,
            textures: style.look.textures,
            index: index.map(|index| (index.buffer, index.kind)),
            topology: style.topology,
            raster: style.raster,
            render_order: seen.mesh.render_order,
        };
        let describe = || {
            let known = self.geometry_sets.get(&binding.layout_number).copied();
            let set = known.map_or_else(|| binding.layout().descriptor_set(self.uploader.frames), Ok)?;
            self.geometry_sets.insert(binding.layout_number, set);
            Ok((binding.layout().specialize(style.variant), set))
        };
        let sorter = &mut self.gathered.sorter;
        if matches!(seen.motion, Motion::Posed(_)) && state.can_crowd() {
            return sorter.join_crowd(&state, draw, (object, seen.id), describe);
        }
        let center = || seen.matrix.transform_point3(seen.bounds.map_or(Vec3::ZERO, |bounds| bounds.center()));
        sorter.push(&state, draw, (object, seen.id), || center().dot(self.view.back), describe)
    }
}
