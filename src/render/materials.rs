//! Materials as the shaders read them: variant bits, rows of the table, and textures.

use std::sync::Arc;

use ash::vk;
use glam::{Vec2, Vec3, Vec4, vec4};

use super::aged::Map;
use super::binding::Contents;
use super::gpu::shaders::*;
use super::gpu::{Frames, Row, Variant};
use super::output::Readable;
use super::resources::Resources;
use super::textures::{Sampled, resolve, texture_set};
use crate::Result;
use crate::error::ensure;
use crate::geometry::Primitive;
use crate::math::Side;
use crate::scene::{Material, Mesh, Sampler, Shading, SpriteSpace, Texture, UvSet, UvTransform};

const SLOTS: usize = TEXTURE_SLOTS as usize;
const NORMAL_SLOT: usize = 4;
const LIGHT_SLOT: usize = 6;
/// Which slots hold colours, and not data.
const IS_SRGB: [bool; SLOTS] = [true, true, true, true, false, true, true, false, false];

pub(super) fn bit(condition: bool, bits: Variant) -> Variant {
    if condition { bits } else { 0 }
}

/// A material in one pass.
#[derive(Clone, Copy)]
pub(super) struct Look {
    /// Its first row in the table.
    pub row: u32,
    pub textures: vk::DescriptorSet,
    /// The variant bits that hold whatever the geometry.
    flags: Variant,
    /// The attributes that it reads, if the geometry has them.
    wanted: Variant,
}

fn textures_of(material: &Material) -> [Option<&Texture>; SLOTS] {
    let base = |at: usize| material.textures.get(at);
    let [normal, emissive, light, occlusion] =
        [&material.normal_map, &material.emissive_map, &material.light_map, &material.occlusion_map]
            .map(Option::as_ref);
    let finish = material.metallic_roughness_map.as_ref().filter(|_| material.shading == Shading::MetallicRoughness);
    [base(0), base(1), base(2), base(3), normal, emissive, light, finish, occlusion]
}

fn rows_of(material: &Material) -> [Vec4; ROW_UV_TRANSFORMS as usize] {
    let point_size = if material.point_attenuation { material.point_size } else { material.point_size.max(1.0) };
    let size = material.sprite.map_or(Vec2::splat(point_size), |sprite| sprite.size);
    let finish = match material.shading {
        Shading::MetallicRoughness => vec4(material.metallic, 0.0, 0.0, material.roughness),
        _ => Vec3::from(material.specular).extend(material.shininess.max(0.0)),
    };
    [
        Vec3::from(material.color).extend(material.opacity),
        Vec3::from(material.emissive).extend(material.alpha_cutoff.unwrap_or(0.0)),
        finish,
        (material.normal_scale, size).into(),
        vec4(material.occlusion_strength, material.polygon_offset.map_or(0.0, |offset| offset.units), 0.0, 0.0),
    ]
}

/// The materials of one pass.
pub(super) struct Looks<'a> {
    readable: Readable<'a>,
    /// A pick has no queue whose outputs it could read, so there they are white.
    reads_outputs: bool,
    last: Option<(*const Material, Look)>,
    known: Map<*const Material, Look>,
    untextured: Option<vk::DescriptorSet>,
    sets: Map<[Option<(vk::Image, Sampler)>; SLOTS], vk::DescriptorSet>,
}

impl<'a> Looks<'a> {
    pub fn new(readable: Readable<'a>, reads_outputs: bool) -> Self {
        Self { readable, reads_outputs, last: None, known: Map::default(), untextured: None, sets: Map::default() }
    }

    /// Adds the material's rows to the table the first time.
    #[inline]
    pub fn get(
        &mut self,
        frames: &mut Frames,
        resources: &mut Resources,
        material: &Arc<Material>,
        table: &mut Vec<Row>,
    ) -> Result<Look> {
        let key = Arc::as_ptr(material);
        if let Some((_, look)) = self.last.filter(|last| last.0 == key) {
            return Ok(look);
        }
        // A material with one owner will not come again.
        let is_shared = Arc::strong_count(material) > 1;
        let look = match is_shared.then(|| self.known.get(&key)).flatten() {
            Some(&look) => look,
            None => {
                let look = self.add(frames, resources, material, table)?;
                self.known.extend(is_shared.then_some((key, look)));
                look
            }
        };
        self.last = Some((key, look));
        Ok(look)
    }

    fn add(
        &mut self,
        frames: &mut Frames,
        resources: &mut Resources,
        material: &Material,
        table: &mut Vec<Row>,
    ) -> Result<Look> {
        let count = material.textures.len();
        let most = Material::MAX_TEXTURES;
        ensure!(count <= most, Limit, "material {:?} has {count} textures; the limit is {most}", material.name);
        let row = table.len() as u32;
        let textures = textures_of(material);
        table.extend(rows_of(material).map(bytemuck::cast::<Vec4, Row>));
        let mut flags = bit(material.alpha_cutoff.is_some(), ALPHA_CUTOFF) | bit(material.is_transparent(), BLENDED);
        let mut wanted = HAS_NORMAL
            | HAS_MATRIX
            | HAS_OFFSET
            | bit(material.vertex_colors, HAS_COLOR)
            | bit(material.shading == Shading::Uv, HAS_UV)
            | bit(material.shading == Shading::Tangents, HAS_UV | HAS_TANGENT);
        if textures.iter().all(Option::is_none) {
            let textures = self.untextured.map_or_else(|| texture_set(frames, resources, &[], &[]), Ok)?;
            self.untextured = Some(textures);
            return Ok(Look { row, textures, flags, wanted });
        }

        let maps = [NORMAL_MAP, EMISSIVE_MAP, LIGHT_MAP, METALLIC_ROUGHNESS_MAP, OCCLUSION_MAP];
        flags |= (count as Variant) << TEXTURE_COUNT_SHIFT;
        flags |= textures[NORMAL_SLOT..].iter().zip(maps).map(|(it, map)| bit(it.is_some(), map)).sum::<Variant>();
        let is_on_uv1 = |slot: usize| textures[slot].is_some_and(|it| slot == LIGHT_SLOT || it.uv_set == UvSet::Uv1);
        wanted |= bit(material.sprite.is_none(), HAS_UV) | bit((0..SLOTS).any(is_on_uv1), HAS_UV1);
        if textures.iter().flatten().any(|it| it.uv_set != UvSet::Uv || it.transform != UvTransform::default()) {
            flags |= UV_TRANSFORMS;
            for (slot, texture) in textures.iter().enumerate() {
                let matrix = glam::Mat3::from(texture.map(|it| it.transform).unwrap_or_default().matrix());
                let rows = [matrix.row(0).extend(is_on_uv1(slot).into()), matrix.row(1).extend(0.0)];
                table.extend(rows.map(bytemuck::cast::<Vec4, Row>));
            }
        }
        Ok(Look { row, textures: self.texture_set(frames, resources, textures)?, flags, wanted })
    }

    /// Materials with the same textures get the same set, so they can share a draw call.
    fn texture_set(
        &mut self,
        frames: &mut Frames,
        resources: &mut Resources,
        textures: [Option<&Texture>; SLOTS],
    ) -> Result<vk::DescriptorSet> {
        let mut sampled: [Sampled; SLOTS] = Default::default();
        for (slot, texture) in textures.into_iter().enumerate() {
            let Some(texture) = texture.filter(|it| self.reads_outputs || it.image().is_some()) else { continue };
            let image = resolve(frames, resources, texture, IS_SRGB[slot], self.readable)?;
            ensure!(!image.shape.is_cube, Mismatch, "a material cannot use a cube map");
            sampled[slot] = Some((image, texture.sampler));
        }
        let key = sampled.each_ref().map(|it| it.as_ref().map(|(image, sampler)| (image.raw, *sampler)));
        if let Some(&set) = self.sets.get(&key) {
            return Ok(set);
        }
        let set = texture_set(frames, resources, &[], &sampled)?;
        self.sets.insert(key, set);
        Ok(set)
    }
}

pub(super) fn draws_quads(mesh: &Mesh, material: &Material) -> bool {
    material.sprite.is_some() || mesh.geometry.primitive() == Primitive::Points
}

impl Look {
    /// The variant that draws a mesh with this material, but for formats and poses, and what it draws.
    #[inline]
    pub fn variant(
        &self,
        mesh: &Mesh,
        material: &Material,
        contents: Contents,
        has_mirrors: bool,
    ) -> Result<(Variant, vk::PrimitiveTopology)> {
        use vk::PrimitiveTopology as Topology;
        let geometry = &mesh.geometry;
        let offered = contents.attributes();
        let is_quads = draws_quads(mesh, material);
        let topology = match geometry.primitive() {
            _ if is_quads => Topology::TRIANGLE_LIST,
            Primitive::LineStrip => Topology::LINE_STRIP,
            Primitive::Triangles if !material.wireframe => Topology::TRIANGLE_LIST,
            Primitive::TriangleStrip if !material.wireframe => Topology::TRIANGLE_STRIP,
            _ => Topology::LINE_LIST,
        };
        let has_faces = !is_quads && matches!(topology, Topology::TRIANGLE_LIST | Topology::TRIANGLE_STRIP);
        let faces_somewhere = has_faces || offered & HAS_NORMAL != 0;
        let shading = match material.shading {
            Shading::Phong if faces_somewhere => SHADING_PHONG,
            Shading::MetallicRoughness if faces_somewhere => SHADING_METALLIC_ROUGHNESS,
            Shading::Basic => SHADING_BASIC,
            // As in glTF, lines and points that face nowhere take no light.
            Shading::Phong | Shading::MetallicRoughness | Shading::Unlit => SHADING_UNLIT,
            Shading::Normals => SHADING_NORMALS,
            Shading::Tangents => SHADING_TANGENTS,
            Shading::Uv => SHADING_UV,
        };
        let lacks_uv1 = self.flags & LIGHT_MAP != 0 && offered & HAS_UV1 == 0;
        ensure!(!lacks_uv1, Missing, "a light map needs a \"uv1\" attribute");

        let flags = self.flags & !bit(!has_faces || self.wanted & offered & (HAS_UV | HAS_UV1) == 0, NORMAL_MAP);
        let wanted = self.wanted | bit(flags & NORMAL_MAP != 0, HAS_TANGENT);
        let mut variant = flags
            | wanted & offered & !bit(offered & HAS_NORMAL == 0, HAS_TANGENT)
            | bit(!has_faces, FACELESS)
            | bit(contents.instances > 1, INSTANCED)
            | Variant::from(shading) << SHADING_SHIFT;
        if is_quads {
            variant |= QUADS
                | bit(geometry.index().is_some(), QUADS_INDEXED)
                | material.sprite.map_or(bit(material.point_attenuation, POINT_ATTENUATION), |sprite| {
                    bit(sprite.space == SpriteSpace::World, QUADS_IN_WORLD) | bit(sprite.circles, QUADS_ROUND)
                });
        } else if has_faces && has_mirrors {
            variant |=
                bit(material.side == Side::Back, DISCARD_FRONT) | bit(material.side == Side::Front, DISCARD_BACK);
        }
        Ok((variant, topology))
    }
}
