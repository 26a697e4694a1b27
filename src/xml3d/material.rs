//! What uniforms do to a material.

use glam::Vec3;

use super::{Entries, MeshType};
use crate::Result;
use crate::error::{ensure, error};
use crate::scene::{Color, Material, Mesh, Shading, Texture};

/// XML3D's shininess is a fraction of this exponent.
const FULL_SHININESS: f32 = 128.0;

const PARAMETERS: [&str; 12] = [
    "ambientIntensity",
    "color",
    "diffuseColor",
    "diffuseTexture",
    "emissiveColor",
    "emissiveTexture",
    "opacity",
    "pointSize",
    "shininess",
    "specularColor",
    "transparency",
    "useVertexColor",
];

impl Entries {
    /// A mesh for a scene: [`to_geometry`](Self::to_geometry) with [`to_material`](Self::to_material).
    pub fn to_mesh(&self, mesh_type: MeshType, material: &Material) -> Result<Mesh> {
        Ok(Mesh::new(self.to_geometry(mesh_type)?, self.to_material(material)?))
    }

    /// A copy of a material, with the parameters that the [`uniforms`](Self::uniforms) override.
    ///
    /// They are `diffuseColor`, `emissiveColor`, `specularColor`, `diffuseTexture`, `emissiveTexture`, `opacity`,
    /// `transparency`, `shininess` (0 to 1), `ambientIntensity`, `pointSize` (pixels) and `useVertexColor`. A uniform
    /// `color` is the colour of every vertex. Colours are linear.
    pub fn to_material(&self, material: &Material) -> Result<Material> {
        let uniforms = self.uniforms();
        let mut material = material.clone();
        let number = |name| Ok::<_, crate::Error>(uniforms.first(name, &[1])?.map(|item| item.x));
        let color = |name, own: Color| Ok::<_, crate::Error>(uniforms.first(name, &[3, 4])?.unwrap_or(own.into()));

        material.vertex_colors = number("useVertexColor")?.map_or(material.vertex_colors, |on| on != 0.0);
        let tint = if material.vertex_colors { color("color", Color::WHITE)? } else { Vec3::ONE };
        let diffuse = color("diffuseColor", material.color)? * tint;
        let mut emissive = color("emissiveColor", material.emissive)?;
        material.specular = color("specularColor", material.specular)?.to_array().into();
        let opacity = number("opacity")?.or(number("transparency")?.map(|transparency| 1.0 - transparency));
        material.opacity = opacity.map_or(material.opacity, |opacity| opacity.clamp(0.0, 1.0));
        material.shininess =
            number("shininess")?.map_or(material.shininess, |part| part.clamp(0.0, 1e6) * FULL_SHININESS);
        if let Some(size) = number("pointSize")? {
            (material.point_size, material.point_attenuation) = (size.max(1.0), false);
        }
        if let Some(texture) = uniforms.texture("diffuseTexture")? {
            material.textures.splice(..material.textures.len().min(1), [texture]);
        }
        material.emissive_map = uniforms.texture("emissiveTexture")?.or(material.emissive_map);

        // Ambient light here is the surface's own colour, unlit, which a material can only give as emission.
        let ambient = number("ambientIntensity")?.filter(|&ambient| ambient > 0.0 && !material.vertex_colors);
        let can_emit = material.emissive_map.is_none() && (material.textures.is_empty() || emissive == Vec3::ZERO);
        if let Some(ambient) = ambient.filter(|_| can_emit && material.shading != Shading::Unlit) {
            emissive += diffuse * ambient.min(1.0);
            material.emissive_map = material.textures.first().cloned();
        }
        ensure!(diffuse.is_finite() && emissive.is_finite(), Argument, "the colours are too large");
        (material.color, material.emissive) = (diffuse.to_array().into(), emissive.to_array().into());
        Ok(material)
    }

    /// The uniforms that change nothing.
    pub(crate) fn unused_uniforms(&self) -> impl Iterator<Item = String> {
        let unused = self.iter().filter(|(name, _)| !PARAMETERS.contains(name) && *name != "type");
        unused.filter(|(name, entry)| !self.shapes_geometry(name, entry)).map(|(name, entry)| entry.describe(name))
    }

    /// Up to three numbers of an entry's first item.
    fn first(&self, name: &str, components: &[usize]) -> Result<Option<Vec3>> {
        self.read(name, |entry| {
            let numbers = entry.items_of(components)?;
            ensure!(!numbers.is_empty(), Mismatch, "it is empty");
            let item = Vec3::from_array([0, 1, 2].map(|component| numbers.component(0, component).unwrap_or(0.0)));
            ensure!(item.is_finite(), Argument, "it is not finite");
            Ok(item)
        })
    }

    fn texture(&self, name: &str) -> Result<Option<Texture>> {
        self.read(name, |entry| entry.as_texture().cloned().ok_or_else(|| error!(Mismatch, "it must be a texture")))
    }
}
