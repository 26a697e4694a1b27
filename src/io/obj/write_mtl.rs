//! Writing MTL, and the images beside it.

use std::collections::HashMap;
use std::io::Write;

use glam::{Affine2, Vec2, Vec3};

use crate::Result;
use crate::buffer::arrays::{collected, reserve};
use crate::io::output::SideFiles;
use crate::io::text::{one_line, push_floats};
use crate::model::Model;
use crate::model::budget::Budget;
use crate::model::images::{encode_png, image_extension};
use crate::model::material::{Map, SurfaceMaterial, rounded_srgb};
use crate::model::picture::{Channel, decoding_budget};
use crate::scene::{Image, Shading, Wrap};
use crate::warning::{WarningKind, Warnings};

/// The set of texture coordinates that is written for a surface, and what is applied to it on the way. Few programs
/// read MTL's `-o` and `-s`, and it has no rotation and no second set.
pub(super) fn baked_coordinates(surface: &SurfaceMaterial) -> (usize, Affine2) {
    let first = surface.maps().into_iter().flatten().next().filter(|_| !surface.is_from_mtl);
    first.map_or((0, Affine2::IDENTITY), |map| (map.uv_set, map.transform.matrix()))
}

/// One channel of a picture, and the bits of the cutoff that makes it black and white.
type Extract = (Channel, Option<u32>);

struct Library<'a, 'c> {
    model: &'a Model,
    side_files: &'a mut SideFiles<'c>,
    warnings: &'a mut Warnings,
    files: HashMap<(usize, Option<Extract>), Option<String>>,
    budget: Budget,
    text: Vec<u8>,
}

pub(super) fn write_library(
    model: &Model,
    surfaces: &[&SurfaceMaterial],
    names: &[String],
    side_files: &mut SideFiles<'_>,
    warnings: &mut Warnings,
) -> Result<String> {
    // One image is held at a time.
    let budget = decoding_budget(&model.pictures).times(16);
    let mut library = Library { model, side_files, warnings, files: HashMap::new(), budget, text: Vec::new() };
    surfaces.iter().zip(names).try_for_each(|(surface, name)| library.material(surface, name))?;
    let Library { side_files, text, .. } = library;
    side_files.add("mtl", &text)
}

impl Library<'_, '_> {
    fn material(&mut self, surface: &SurfaceMaterial, name: &str) -> Result<()> {
        surface.warn_of_renderer_settings("MTL", self.warnings);
        // Room for all that follows, with the names of its images.
        let statements = surface.statements.iter().map(|statement| statement.text.len() + 1024);
        reserve(&mut self.text, name.len() + statements.sum::<usize>() + 8192)?;
        self.files.try_reserve(surface.statements.len() + 6)?;
        let material = &surface.material;
        writeln!(self.text, "newmtl {name}")?;
        for (keyword, color) in [("Kd", material.color), ("Ks", material.specular), ("Ke", material.emissive)] {
            self.numbers(keyword, &rounded_srgb(color));
        }
        self.numbers("Ns", &[material.shininess]);
        self.numbers("d", &[material.opacity]);
        if material.shading == Shading::MetallicRoughness {
            self.numbers("Pr", &[material.roughness]);
            self.numbers("Pm", &[material.metallic]);
        }
        // Our own statement, which other programs ignore. Without it a decal would flicker.
        if let Some(offset) = material.polygon_offset {
            self.numbers("polygon_offset", &[offset.factor, offset.units]);
        }
        if !surface.is_from_mtl {
            self.maps(surface)?;
        }
        for statement in &surface.statements {
            if statement.missing_from.as_ref().is_some_and(|folder| self.side_files.folder() != *folder) {
                continue;
            }
            let text = one_line(&statement.text.replace(char::is_control, " "));
            match statement.picture.map(|picture| self.file(picture, None)).transpose()?.flatten() {
                Some(file) => writeln!(self.text, "{text} {file}")?,
                None => writeln!(self.text, "{text}")?,
            }
        }
        self.text.push(b'\n');
        Ok(())
    }

    fn numbers(&mut self, keyword: &str, values: &[f32]) {
        self.text.extend_from_slice(keyword.as_bytes());
        push_floats(&mut self.text, values);
        self.text.push(b'\n');
    }

    fn maps(&mut self, surface: &SurfaceMaterial) -> Result<()> {
        let material = &surface.material;
        let strength = material.normal_scale.x;
        let normal = if strength == 1.0 { "norm".into() } else { format!("norm -bm {strength}") };
        let has_alpha = material.is_transparent() || material.alpha_cutoff.is_some();
        let cutoff = material.alpha_cutoff.filter(|_| !material.is_transparent()).map(f32::to_bits);
        // Programs take a map with a factor of zero to mean the map alone.
        let maps = [
            ("map_Kd", surface.color_map, None),
            (&normal, surface.normal_map, None),
            ("map_Ke", surface.emissive_map.filter(|_| Vec3::from(material.emissive) != Vec3::ZERO), None),
            ("map_d", surface.color_map.filter(|_| has_alpha), Some((Channel::Alpha, cutoff))),
            (
                "map_Pr",
                surface.metallic_roughness_map.filter(|_| material.roughness > 0.0),
                Some((Channel::Green, None)),
            ),
            ("map_Pm", surface.metallic_roughness_map.filter(|_| material.metallic > 0.0), Some((Channel::Blue, None))),
        ];
        for (keyword, map, extract) in maps {
            let Some(map) = map else { continue };
            if let Some(file) = self.file(map.picture, extract)? {
                let options = self.options(map, baked_coordinates(surface));
                writeln!(self.text, "{keyword}{options} {file}")?;
            }
        }
        if surface.occlusion_map.is_some() {
            self.warnings.dropped("a material's occlusion map", "MTL");
        }
        Ok(())
    }

    fn options(&mut self, map: Map, (uv_set, baked): (usize, Affine2)) -> String {
        let mut options = String::new();
        match (map.sampler.wrap_u, map.sampler.wrap_v) {
            (Wrap::Repeat, Wrap::Repeat) => {}
            (Wrap::Clamp, Wrap::Clamp) => options += " -clamp on",
            _ => self.warnings.dropped("a texture's mirroring, or its clamp along one axis", "MTL"),
        }
        let own = map.transform.matrix();
        let rest = if own == baked { Affine2::IDENTITY } else { own * baked.inverse() };
        let [[across, shear_v], [shear_u, up]] = rest.matrix2.to_cols_array_2d();
        let is_upright = shear_u.abs().max(shear_v.abs()) <= 1e-6 * across.abs().max(up.abs());
        if map.uv_set != uv_set || !rest.is_finite() || !is_upright {
            self.warnings
                .dropped("the second set of coordinates or the rotation that one of a material's textures has", "MTL");
            return options;
        }
        if rest.translation != Vec2::ZERO {
            options += &format!(" -o {} {} 0", rest.translation.x, rest.translation.y);
        }
        if (across, up) != (1.0, 1.0) {
            options += &format!(" -s {across} {up} 1");
        }
        options
    }

    /// Writes a picture or one of its channels, once, and returns the file's name.
    fn file(&mut self, number: usize, extract: Option<Extract>) -> Result<Option<String>> {
        if let Some(known) = self.files.get(&(number, extract)) {
            return Ok(known.clone());
        }
        let picture = &self.model.pictures[number];
        let bytes = match extract {
            None => Some(picture.bytes()?),
            Some(extract) => match picture.decode(&mut self.budget) {
                Ok(image) => extracted(&image, extract)?.map(Into::into),
                Err(error) => {
                    self.warnings.add(
                        WarningKind::Dropped,
                        format!("dropped a channel of the texture {:?}: {error}", picture.name()),
                    );
                    None
                }
            },
        };
        let staged = bytes.map(|bytes| self.side_files.add_numbered(image_extension(&bytes)?.unwrap_or("bin"), &bytes));
        let name = staged.transpose()?;
        self.files.insert((number, extract), name.clone());
        Ok(name)
    }
}

/// A gray PNG, unless it is a blended alpha that hides nothing. A mask is always written, so that a cut-out material
/// stays one. Programs read opacity from its gray or its alpha, so it is in both.
fn extracted(image: &Image, (channel, cutoff): Extract) -> Result<Option<Vec<u8>>> {
    let pixels = collected(image.pixels().as_chunks::<4>().0.iter().map(|&pixel| {
        let value = match cutoff.map(f32::from_bits) {
            Some(cutoff) => 255 * u8::from(f32::from(channel.of(pixel)) / 255.0 >= cutoff),
            None => channel.of(pixel),
        };
        [value, value, value, if channel == Channel::Alpha { value } else { 255 }]
    }))?;
    if channel == Channel::Alpha && cutoff.is_none() && pixels.iter().all(|pixel| pixel[3] == 255) {
        return Ok(None);
    }
    encode_png(&Image::new(image.width(), image.height(), pixels.into_flattened())?).map(Some)
}
