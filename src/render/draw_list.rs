//! From a scene to draws: cull, sort, then bind what each one reads.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::{Mat4, Vec2, Vec3};

use super::draw::{Batch, Constants, Draw, Raster};
use super::gpu::shaders::*;
use super::gpu::{Attachments, Descriptor, PipelineState, Set};
use super::output::Readable;
use super::painter::{Painter, Program};
use super::streams::{Contents, Streams, edge_buffer, index_buffer};
use super::view::{View, ViewBlock};
use crate::Result;
use crate::error::ensure;
use crate::geometry::Primitive;
use crate::math::Side;
use crate::scene::{Extent, Material, Mesh, Node, NodeId, Shading, SpriteSpace};

/// Which runs of a scene a pass draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Selection {
    All,
    Opaque,
    Transparent,
    Pickable,
}

/// How a pass draws a scene.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub view: View<'a>,
    pub program: Program,
    pub selection: Selection,
    pub attachments: Attachments,
    pub size: [u32; 2],
    /// Applies after the camera's projection.
    pub adjust: Mat4,
    pub encodes_srgb: bool,
    pub readable: Readable<'a>,
}

impl<'a> Job<'a> {
    /// The whole scene, lit, to one output.
    pub fn forward(view: View<'a>, attachments: Attachments, size: [u32; 2], readable: Readable<'a>) -> Self {
        let (program, selection, adjust) = (Program::Forward(1), Selection::All, Mat4::IDENTITY);
        Self { view, program, selection, attachments, size, adjust, encodes_srgb: false, readable }
    }
}

/// A mesh that is in view.
struct Seen<'a> {
    id: NodeId,
    node: &'a Node,
    mesh: &'a Mesh,
    /// To the world, measured from the eye.
    matrix: Mat4,
    contents: Contents,
    has_mirrors: bool,
}

/// A run of a mesh that wears one material.
struct Run<'a> {
    seen: usize,
    slots: Range<usize>,
    material: &'a Material,
    /// Transparent last, then by render order, then from far to near.
    order: (bool, i32, f32),
}

fn draws_quads(mesh: &Mesh, material: &Material) -> bool {
    material.sprite.is_some() || mesh.geometry.primitive() == Primitive::Points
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

impl Painter {
    /// The draws of a scene, and the node of each.
    pub(super) fn prepare(&mut self, job: &Job<'_>) -> Result<(Batch, Vec<NodeId>)> {
        let mut block = ViewBlock::new(&job.view.camera, job.size, job.adjust)?;
        let (seen, mut runs) = self.gather(job, &mut block)?;
        runs.sort_by(|Run { order: a, .. }, Run { order: b, .. }| {
            (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2))
        });

        let (streams, textures, pipelines) = Default::default();
        let mut binder = Binder { painter: self, job, is_mirrored: block.is_mirrored, streams, textures, pipelines };
        let mut draws = Vec::with_capacity(runs.len());
        for run in &runs {
            let seen = &seen[run.seen];
            draws.push(binder.draw(seen, run, draws.len() as u32).map_err(|error| seen.node.blame(error))?);
        }
        let streams = binder.streams;
        let buffers = [self.frames.scratch(&block.bytes())?, self.frames.scratch(streams.bytes())?];
        let view = self.frames.descriptor_set(Set::View, &buffers.map(Descriptor::Buffer))?;
        Ok((Batch { view, draws }, runs.iter().map(|run| seen[run.seen].id).collect()))
    }

    /// Collects the lights, and the runs that are in view.
    fn gather<'a>(&mut self, job: &Job<'a>, block: &mut ViewBlock) -> Result<(Vec<Seen<'a>>, Vec<Run<'a>>)> {
        let (mut seen, mut runs) = (Vec::new(), Vec::new());
        let mut geometries = HashMap::<_, (Contents, Option<Extent>)>::new();
        for placed in job.view.scene.walk().filter(|placed| placed.visible) {
            let matrix = Mat4 { w_axis: placed.world.w_axis - block.eye.extend(0.0), ..placed.world };
            if let Some(light) = &placed.node.light {
                block.add_light(light, &matrix);
            }
            let Some(mesh) = &placed.node.mesh else { continue };
            if job.selection == Selection::Pickable && mesh.pick_id.is_none() {
                continue;
            }
            let geometry = &mesh.geometry;
            let (contents, extent) = match geometries.entry(Arc::as_ptr(geometry)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unknown) => {
                    let measured = Contents::of(geometry).and_then(|it| Ok((it, self.extents.get(geometry)?)));
                    *unknown.insert(measured.map_err(|error| placed.node.blame(error))?)
                }
            };
            // Quads reach past their centres by an amount that bounds cannot know.
            let has_quads = || mesh.materials.as_slice().iter().any(|material| draws_quads(mesh, material));
            let is_bounded = !mesh.is_morphed() && (geometry.annotated_bounds().is_some() || !has_quads());
            let culled_by = extent.filter(|_| mesh.frustum_culled && is_bounded);
            if culled_by.is_some_and(|extent| !block.frustum.intersects(&extent.bounds, &matrix)) {
                self.stats.culled += 1;
                continue;
            }
            let center = matrix.transform_point3(extent.map_or(Vec3::ZERO, |extent| extent.bounds.center()));
            for (slots, material) in mesh.runs() {
                let (slots, is_transparent) = (whole_primitives(mesh, material, slots), material.is_transparent());
                let left_out = if is_transparent { Selection::Opaque } else { Selection::Transparent };
                if job.selection != left_out && !slots.is_empty() && contents.instances > 0 {
                    let nearness = if is_transparent { center.dot(block.back) } else { 0.0 };
                    let order = (is_transparent, mesh.render_order, nearness);
                    runs.push(Run { seen: seen.len(), slots, material, order });
                }
            }
            let has_mirrors = extent.map_or(contents.attributes & HAS_MATRIX != 0, |extent| extent.has_mirrors);
            seen.push(Seen { id: placed.id, node: placed.node, mesh, matrix, contents, has_mirrors });
        }
        Ok((seen, runs))
    }
}

fn bit(condition: bool, bit: u32) -> u32 {
    if condition { bit } else { 0 }
}

/// The variant of the shaders that draws a run, and what it draws.
fn variant_of(seen: &Seen<'_>, material: &Material) -> Result<(u32, vk::PrimitiveTopology)> {
    use vk::PrimitiveTopology as Topology;
    let (geometry, offered, is_quads) =
        (&seen.mesh.geometry, seen.contents.attributes, draws_quads(seen.mesh, material));
    let topology = match geometry.primitive() {
        _ if is_quads => Topology::TRIANGLE_LIST,
        Primitive::LineStrip => Topology::LINE_STRIP,
        Primitive::Triangles if !material.wireframe => Topology::TRIANGLE_LIST,
        Primitive::TriangleStrip if !material.wireframe => Topology::TRIANGLE_STRIP,
        _ => Topology::LINE_LIST,
    };
    let has_faces = !is_quads && matches!(topology, Topology::TRIANGLE_LIST | Topology::TRIANGLE_STRIP);
    let shading = match material.shading {
        Shading::Phong | Shading::MetallicRoughness if has_faces || offered & HAS_NORMAL != 0 => SHADING_PHONG,
        Shading::Phong | Shading::MetallicRoughness | Shading::Basic => SHADING_BASIC,
        Shading::Unlit => SHADING_UNLIT,
        Shading::Normals => SHADING_NORMALS,
    };
    let (count, most) = (material.textures.len(), Material::MAX_TEXTURES);
    ensure!(count <= most, Limit, "material {:?} has {count} textures; the limit is {most}", material.name);
    let has_light_map = material.light_map.is_some();
    ensure!(!has_light_map || offered & LIGHT_MAP != 0, Missing, "a light map needs a \"uv1\" attribute");

    let has_normal_map = material.normal_map.is_some() && has_faces && offered & HAS_UV != 0;
    let is_textured = count > 0 || has_normal_map || material.emissive_map.is_some();
    let wanted = HAS_NORMAL
        | HAS_MATRIX
        | HAS_OFFSET
        | bit(is_textured && material.sprite.is_none(), HAS_UV)
        | bit(has_light_map, LIGHT_MAP)
        | bit(material.vertex_colors, HAS_COLOR)
        | bit(has_normal_map && offered & HAS_NORMAL != 0, HAS_TANGENT);
    let morphs = MORPH_POSITION
        | bit(geometry.has_morph_normals(), MORPH_NORMAL)
        | bit(geometry.morph_relative(), MORPH_RELATIVE);
    let quads = QUADS
        | bit(geometry.index().is_some(), QUADS_INDEXED)
        | material.sprite.map_or(bit(material.point_attenuation, POINT_ATTENUATION), |sprite| {
            bit(sprite.space == SpriteSpace::World, QUADS_IN_WORLD) | bit(sprite.circles, QUADS_ROUND)
        });
    let sides = bit(material.side == Side::Back, DISCARD_FRONT) | bit(material.side == Side::Front, DISCARD_BACK);
    let variant = (wanted & offered)
        | bit(seen.mesh.is_morphed(), morphs)
        | bit(is_quads, quads)
        | bit(!has_faces, FACELESS)
        | bit(has_faces && seen.has_mirrors, sides)
        | bit(has_normal_map, NORMAL_MAP)
        | bit(material.emissive_map.is_some(), EMISSIVE_MAP)
        | bit(material.alpha_cutoff.is_some(), ALPHA_CUTOFF)
        | bit(material.is_transparent(), BLENDED)
        | ((count as u32) << TEXTURE_COUNT_SHIFT)
        | (shading << SHADING_SHIFT);
    Ok((variant, topology))
}

/// `tail` is the first stream, the first morph, the number of morphs, and the draw's own number.
fn constants(matrix: &Mat4, material: &Material, tail: [u32; 4]) -> Constants {
    let point_size = if material.point_attenuation { material.point_size } else { material.point_size.max(1.0) };
    let size = material.sprite.map_or(Vec2::splat(point_size), |sprite| sprite.size);
    let rows = [
        matrix.row(0),
        matrix.row(1),
        matrix.row(2),
        Vec3::from(material.color).extend(material.opacity),
        Vec3::from(material.emissive).extend(material.alpha_cutoff.unwrap_or(0.0)),
        Vec3::from(material.specular).extend(material.shininess.max(0.0)),
        (material.normal_scale, size).into(),
    ];
    let mut constants = [0; 32];
    constants[..28].copy_from_slice(bytemuck::cast_slice(&rows));
    constants[28..].copy_from_slice(&tail);
    constants
}

/// Makes draws, sharing within the pass what several of them need.
struct Binder<'a> {
    painter: &'a mut Painter,
    job: &'a Job<'a>,
    is_mirrored: bool,
    streams: Streams,
    /// Materials without textures are all under null.
    textures: HashMap<*const Material, vk::DescriptorSet>,
    pipelines: HashMap<(u32, vk::PrimitiveTopology), vk::Pipeline>,
}

impl Binder<'_> {
    fn draw(&mut self, seen: &Seen<'_>, run: &Run<'_>, number: u32) -> Result<Draw> {
        let (geometry, material) = (&*seen.mesh.geometry, run.material);
        let (variant, topology) = variant_of(seen, material)?;
        let binding = self.streams.bind(self.painter, geometry, variant)?;
        let [first_morph, morph_count] = self.streams.wear(&binding, seen.mesh.morph_weights());
        let variant = variant | bit(binding.any_format, ANY_FORMAT) | bit(self.job.encodes_srgb, ENCODE_SRGB);

        let (index, slots) = if variant & QUADS != 0 {
            let (end, most) = (run.slots.end, u32::MAX as usize / 6);
            ensure!(end <= most, Limit, "there are {end} points or sprites; the limit is {most}");
            (None, run.slots.start * 6..end * 6)
        } else if material.wireframe && geometry.triangle_count() > 0 {
            let edges = edge_buffer(self.painter, geometry, run.slots.clone())?;
            (Some(edges), 0..edges.0.range as usize / size_of::<u32>())
        } else {
            (geometry.index().map(|index| index_buffer(self.painter, index)).transpose()?, run.slots.clone())
        };
        let cull = match material.side {
            _ if variant & FACELESS != 0 || seen.has_mirrors => vk::CullModeFlags::NONE,
            Side::Front => vk::CullModeFlags::BACK,
            Side::Back => vk::CullModeFlags::FRONT,
            Side::Both => vk::CullModeFlags::NONE,
        };
        let is_mirrored = self.is_mirrored != (glam::Mat3::from_mat4(seen.matrix).as_dmat3().determinant() < 0.0);
        let (depth_test, depth_write) = (material.depth_test, material.depth_write);
        let offset = material.polygon_offset.unwrap_or_default();
        Ok(Draw {
            pipeline: self.pipeline(variant, topology)?,
            textures: self.textures(material)?,
            geometry: binding.set,
            index: index.map(|(buffer, kind)| (buffer.buffer, kind)),
            first: slots.start as u32,
            count: slots.len() as u32,
            instances: seen.contents.instances,
            raster: Raster { cull, is_mirrored, depth_test, depth_write, offset },
            constants: constants(&seen.matrix, material, [binding.first_stream, first_morph, morph_count, number]),
        })
    }

    fn pipeline(&mut self, variant: u32, topology: vk::PrimitiveTopology) -> Result<vk::Pipeline> {
        let Job { program, attachments, .. } = *self.job;
        let blends = variant & BLENDED != 0 && program != Program::Pick;
        Ok(match self.pipelines.entry((variant, topology)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => *unknown
                .insert(self.painter.pipeline(program, PipelineState { variant, topology, blends, attachments })?),
        })
    }

    fn textures(&mut self, material: &Material) -> Result<vk::DescriptorSet> {
        let base = |at: usize| (material.textures.get(at), true);
        let [emissive, light] = [&material.emissive_map, &material.light_map].map(|map| (map.as_ref(), true));
        let slots = [base(0), base(1), base(2), base(3), (material.normal_map.as_ref(), false), emissive, light];
        let key =
            if slots.iter().any(|slot| slot.0.is_some()) { std::ptr::from_ref(material) } else { std::ptr::null() };
        if let Some(&set) = self.textures.get(&key) {
            return Ok(set);
        }
        // A pick has no queue whose outputs it could read, so there they are white.
        let mut sampled = Vec::new();
        for (texture, is_srgb) in slots {
            sampled.push(match texture {
                Some(texture) if texture.image().is_some() || self.job.program != Program::Pick => {
                    let image = self.painter.resolve(texture, is_srgb, self.job.readable)?;
                    ensure!(!image.shape.is_cube, Mismatch, "a material cannot wear a cube map");
                    Some((image, texture.sampler))
                }
                _ => None,
            });
        }
        let set = self.painter.texture_set(&[], &sampled)?;
        self.textures.insert(key, set);
        Ok(set)
    }
}
