//! A model's materials, to and from the fields of Python's.

use meshlane::Result;
use meshlane::io::Model;
use meshlane::math::Side;
use meshlane::scene::{Color, Material, Shading};
use pyo3::prelude::*;

#[derive(FromPyObject, IntoPyObject)]
pub struct Fields {
    name: String,
    color: (f32, f32, f32, f32),
    metallic: f32,
    roughness: f32,
    emissive: (f32, f32, f32),
    blend: bool,
    alpha_cutoff: Option<f32>,
    double_sided: bool,
    unlit: bool,
    color_map: Option<Vec<u8>>,
    normal_map: Option<Vec<u8>>,
    emissive_map: Option<Vec<u8>>,
    metallic_roughness_map: Option<Vec<u8>>,
    occlusion_map: Option<Vec<u8>>,
}

impl Fields {
    pub fn of(model: &Model, number: usize) -> Result<Self> {
        let (material, images) = model.material(number)?;
        let [red, green, blue] = material.color.to_array();
        let [color_map, normal_map, emissive_map, metallic_roughness_map, occlusion_map] =
            images.map(|image| image.map(Into::into));
        Ok(Self {
            name: material.name.clone(),
            color: (red, green, blue, material.opacity),
            metallic: material.metallic,
            roughness: material.roughness,
            emissive: material.emissive.to_array().into(),
            blend: material.transparent,
            alpha_cutoff: material.alpha_cutoff,
            double_sided: material.side == Side::Both,
            unlit: material.shading == Shading::Unlit,
            color_map,
            normal_map,
            emissive_map,
            metallic_roughness_map,
            occlusion_map,
        })
    }

    /// What Python has no field for stays as it was.
    pub fn set_in(self, model: &mut Model, number: usize) -> Result<()> {
        let old = (number < model.material_count()).then(|| model.material(number)).transpose()?;
        let is_new = old.is_none();
        let mut material = old.map_or_else(Material::default, |old| old.0.clone());
        let is_physical = is_new || (material.metallic, material.roughness) != (self.metallic, self.roughness);
        if self.unlit {
            material.shading = Shading::Unlit;
        } else if is_physical || material.shading == Shading::Unlit {
            material.shading = Shading::MetallicRoughness;
        }
        material.name = self.name;
        material.color = Color::linear(self.color.0, self.color.1, self.color.2);
        material.opacity = self.color.3;
        material.metallic = self.metallic;
        material.roughness = self.roughness;
        material.emissive = Color::linear(self.emissive.0, self.emissive.1, self.emissive.2);
        material.transparent = self.blend;
        material.alpha_cutoff = self.alpha_cutoff;
        material.side = if self.double_sided { Side::Both } else { Side::Front };
        material.vertex_colors |= is_new;
        let images =
            [&self.color_map, &self.normal_map, &self.emissive_map, &self.metallic_roughness_map, &self.occlusion_map];
        model.set_material(number, &material, images.map(Option::as_deref))
    }
}
