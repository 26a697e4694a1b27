//! Materials and their textures.

use super::Reader;
use super::data::words;
use super::document::Element;
use crate::Result;
use crate::buffer::arrays::push;
use crate::error::error;
use crate::io::references::warn_of_unread;
use crate::io::text::quoted;
use crate::model::material::{Map, SurfaceMaterial};
use crate::scene::{Color, Filter, Material, Sampler, Shading, Texture, TextureSource, Wrap};
use crate::warning::WarningKind;
use crate::xml3d::{Entries, Entry};

impl Reader<'_, '_> {
    /// The model's surface for a `<material>`, or for none, with a mesh's uniforms over it.
    pub(super) fn surface(&mut self, material: Option<&Element>, uniforms: &Entries) -> Result<usize> {
        let key = (material.map(|material| material.id), uniforms.iter().map(|(_, entry)| entry.identity()).collect());
        if let Some(&known) = self.surfaces.get(&key) {
            return Ok(known);
        }
        let mut base = SurfaceMaterial::plain("").material;
        let mut parameters = Entries::new();
        if let Some(element) = material {
            base = self.shading_model(element, base);
            let own = self.entries(element)?;
            self.merge(&mut parameters, &own.uniforms())?;
        }
        self.merge(&mut parameters, uniforms)?;
        for unused in parameters.unused_uniforms() {
            let why = "it has too few items to be a vertex attribute, and no material has such a parameter";
            self.model.warnings.add(WarningKind::Ignored, format!("{unused} is not used: {why}"));
        }
        self.budget.spend(1, size_of::<SurfaceMaterial>())?;
        let mut surface = SurfaceMaterial::new(parameters.to_material(&base)?);
        surface.color_map = surface.material.textures.pop().and_then(encoded);
        surface.emissive_map = surface.material.emissive_map.take().and_then(encoded);
        push(&mut self.model.surfaces, surface)?;
        self.surfaces.try_reserve(1)?;
        Ok(*self.surfaces.entry(key).or_insert(self.model.surfaces.len() - 1))
    }

    /// XML3D's defaults for the model that a material names.
    fn shading_model(&mut self, element: &Element, plain: Material) -> Material {
        let model = element.get("model").or(element.get("script")).unwrap_or("urn:xml3d:material:phong");
        let built_in = ["urn:xml3d:material:", "urn:xml3d:shader:"].iter().find_map(|start| model.strip_prefix(start));
        let shading = match built_in {
            Some("phong" | "diffuse") => Shading::Phong,
            Some("matte" | "flat" | "point") => Shading::Unlit,
            _ => {
                let model = quoted(model.as_bytes());
                self.warn(element, format_args!("the model {model} is not supported, and is drawn as phong"));
                Shading::Phong
            }
        };
        let name = format!("{:.256}", element.get("id").unwrap_or_default());
        Material { name, shading, specular: Color::BLACK, shininess: 0.2 * 128.0, vertex_colors: false, ..plain }
    }

    /// A texture that stands for one of the model's pictures, which stay encoded until a scene needs them.
    pub(super) fn texture(&mut self, element: &Element) -> Result<Option<Entry>> {
        let sampler = sampler(element)?;
        match self.picture(element) {
            Ok(picture) => Ok(Some(Texture { sampler, ..Texture::from_output(picture.to_string()) }.into())),
            Err(error) => {
                let what = format_args!("{element}: the texture is not used");
                warn_of_unread(&mut self.model.warnings, what, error).map(|()| None)
            }
        }
    }

    fn picture(&mut self, texture: &Element) -> Result<usize> {
        let url = texture.children.iter().find(|child| child.is(&["img"])).and_then(|image| image.get("src"));
        let url = url.ok_or_else(|| error!(Unsupported, "it holds no <img src>, and video is not supported"))?;
        let reference = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
        self.documents.references.picture_from(texture.folders(), &reference, &mut self.model)
    }
}

fn encoded(texture: Texture) -> Option<Map> {
    let TextureSource::Output(picture) = texture.source else { return None };
    Some(Map::new(picture.parse().ok()?, texture.sampler))
}

fn sampler(texture: &Element) -> Result<Sampler> {
    // One word stands for both.
    let pair = |attribute, default| {
        let mut words = words(texture.get(attribute).unwrap_or(default)).map(str::to_ascii_lowercase);
        let first = words.next().unwrap_or_default();
        [first.clone(), words.next().unwrap_or(first)]
    };
    let unknown = |attribute, word: &str| error!(Parse, "its {attribute} {} is unknown", quoted(word.as_bytes()));
    let [wrap_u, wrap_v] = pair("wrap", "clamp").map(|word| match word.as_str() {
        "clamp" => Ok(Wrap::Clamp),
        "repeat" => Ok(Wrap::Repeat),
        _ => Err(unknown("wrap", &word)),
    });
    let filter = |word: &str| match word {
        "linear" => Ok(Filter::Linear),
        "nearest" => Ok(Filter::Nearest),
        _ => Err(unknown("filter", word)),
    };
    let [minify, magnify] = pair("filter", "linear-mipmap-linear").map(|word| match word.split_once("-mipmap-") {
        Some((within, between)) => Ok((filter(within)?, Some(filter(between)?))),
        None => filter(&word).map(|filter| (filter, None)),
    });
    let (minify, mipmap) = minify?;
    Ok(Sampler { wrap_u: wrap_u?, wrap_v: wrap_v?, magnify: magnify?.0, minify, mipmap })
}
