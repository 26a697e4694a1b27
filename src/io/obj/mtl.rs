//! Reading MTL. Nothing in it is fatal: the geometry is of use without its materials.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::ensure;
use crate::io::disk::{open, read_file, resolve_reference};
use crate::io::images::MAX_IMAGE_FILE_BYTES;
use crate::io::material::{Map, Picture, Surface};
use crate::io::model::MAX_PARTS;
use crate::io::text::{Words, at_line, for_each_line, quoted};
use crate::io::{Model, decode_image};
use crate::scene::{Color, PolygonOffset, Wrap};

const MAX_LIBRARIES: usize = 1024;
/// Far more than the format has keywords.
const MAX_STATEMENTS: usize = 64;

/// The materials that an OBJ file can name.
#[derive(Default)]
pub(super) struct Library {
    surfaces: HashMap<String, usize>,
    pictures: HashMap<PathBuf, usize>,
    current: Option<usize>,
    /// Whether every library was read, so that an unknown name is news.
    complete: bool,
}

impl Library {
    pub fn read(references: &[String], folder: Option<&Path>, model: &mut Model) -> Result<Self> {
        let mut library = Self { complete: true, ..Self::default() };
        let mut seen = HashSet::new();
        let references: Vec<_> = references.iter().filter(|&reference| seen.insert(reference)).collect();
        let count = references.len();
        ensure!(count <= MAX_LIBRARIES, Limit, "there are {count} material libraries; the limit is {MAX_LIBRARIES}");
        let mut done = HashSet::new();
        for reference in references {
            // The format lists several names on a line, but programs also write one name with spaces in it.
            let is_list = reference.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
            let names = if is_list { reference.split_whitespace().collect() } else { vec![unquoted(reference)] };
            for name in names.into_iter().take(MAX_LIBRARIES) {
                let outcome = resolve_reference(folder, name).and_then(|path| {
                    if done.insert(path.canonicalize()?) { library.read_file(&path, model) } else { Ok(()) }
                });
                if let Err(error) = outcome {
                    library.complete = false;
                    model.warnings.add(format!("a material library was not read: {error}"));
                }
            }
        }
        Ok(library)
    }

    fn read_file(&mut self, path: &Path, model: &mut Model) -> Result<()> {
        self.current = None;
        let name = path.file_name().unwrap_or_default().display();
        let outcome = for_each_line(open(path)?.0, |line, number| {
            ensure!(model.surfaces.len() <= MAX_PARTS, Limit, "there are more than {MAX_PARTS} materials");
            if let Err(error) = self.statement(Words(line), path.parent(), model) {
                model.warnings.add(at_line(error, number).within(&name).to_string());
            }
            Ok(())
        });
        outcome.map_err(|error| error.within(name))
    }

    /// The surface of this name. One that no library defines is plain, and keeps the name.
    pub fn surface(&mut self, name: &str, model: &mut Model) -> usize {
        *self.surfaces.entry(name.to_owned()).or_insert_with(|| {
            if self.complete {
                model.warnings.add(format!("the material {name:?} is not defined"));
            }
            model.surfaces.push(Surface::plain(name));
            model.surfaces.len() - 1
        })
    }

    fn statement(&mut self, mut words: Words<'_>, folder: Option<&Path>, model: &mut Model) -> Result<()> {
        if words.at_end() {
            return Ok(());
        }
        let (line, keyword) = (words, words.word().to_ascii_lowercase());
        if keyword == b"newmtl" {
            let name = words.name_before_comment();
            model.surfaces.push(Surface::plain(&name));
            self.current = Some(model.surfaces.len() - 1);
            self.surfaces.insert(name, model.surfaces.len() - 1);
            return Ok(());
        }
        let Some(current) = self.current else { return Ok(()) };
        // The writer replaces odd characters, which could turn a statement that is passed through into another.
        let is_plain = keyword.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        ensure!(is_plain, Parse, "{} is not a keyword", quoted(&keyword));
        if keyword.starts_with(b"map_") || matches!(&keyword[..], b"bump" | b"norm" | b"disp" | b"decal" | b"refl") {
            let options = MapOptions::read(&mut words);
            let picture = self.picture(&words.name_before_comment(), folder, model)?;
            let (map, surface) = (Some(Map::wrapped(picture, options.wrap)), &mut model.surfaces[current]);
            let is_normal_map = match &keyword[..] {
                b"norm" | b"map_kn" => true,
                // Blender puts normal maps here, and older programs put heights.
                b"bump" | b"map_bump" => is_blue(&model.pictures[picture]),
                _ => false,
            };
            match &keyword[..] {
                b"map_kd" => surface.color_map = map,
                b"map_ke" => surface.emissive_map = map,
                _ if is_normal_map => {
                    (surface.normal_map, surface.material.normal_scale) = (map, glam::Vec2::splat(options.strength));
                }
                _ => return keep(surface, Words(&line.0[..line.0.len() - words.0.len()]), Some(picture)),
            }
            if options.moves {
                model.warnings.add("ignored the offset or scale of a texture");
            }
            return Ok(());
        }
        let surface = &mut model.surfaces[current];
        let material = &mut surface.material;
        match &keyword[..] {
            b"kd" => material.color = color(words)?,
            b"ks" => material.specular = color(words)?,
            b"ke" => material.emissive = color(words)?,
            b"ns" => material.shininess = finite(&mut words)?.max(0.0),
            b"d" => material.opacity = finite(&mut words)?.clamp(0.0, 1.0),
            // Programs disagree on which way it runs, and none means a surface that cannot be seen.
            b"tr" => material.opacity = Some(1.0 - finite(&mut words)?).filter(|&d| d > 0.0).unwrap_or(1.0).min(1.0),
            b"polygon_offset" => {
                material.polygon_offset =
                    Some(PolygonOffset { factor: finite(&mut words)?, units: finite(&mut words)? });
            }
            _ => keep(surface, line, None)?,
        }
        Ok(())
    }

    fn picture(&mut self, reference: &str, folder: Option<&Path>, model: &mut Model) -> Result<usize> {
        let path = resolve_reference(folder, unquoted(reference))?;
        let key = path.canonicalize()?;
        if let Some(&picture) = self.pictures.get(&key) {
            return Ok(picture);
        }
        let bytes = read_file(&path, MAX_IMAGE_FILE_BYTES)?;
        // What is read here gets copied into outputs, so it must be an image. TGA has no signature.
        let is_tga = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tga"));
        ensure!(is_tga || image::guess_format(&bytes).is_ok(), Unsupported, "{reference:?} is not an image");
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        model.pictures.push(Picture::Encoded { name, bytes: bytes.into() });
        self.pictures.insert(key, model.pictures.len() - 1);
        Ok(model.pictures.len() - 1)
    }
}

fn keep(surface: &mut Surface, statement: Words<'_>, picture: Option<usize>) -> Result<()> {
    ensure!(surface.statements.len() < MAX_STATEMENTS, Limit, "a material has more than {MAX_STATEMENTS} statements");
    surface.statements.push((statement.name_before_comment(), picture));
    Ok(())
}

fn unquoted(name: &str) -> &str {
    name.trim_matches('"')
}

fn finite(words: &mut Words<'_>) -> Result<f32> {
    let value = words.number()?;
    ensure!(value.is_finite(), Parse, "{value} is not a finite number");
    Ok(value)
}

/// One number is a grey.
fn color(mut words: Words<'_>) -> Result<Color> {
    let red = finite(&mut words)?;
    let [green, blue] = if words.at_end() { [red; 2] } else { [finite(&mut words)?, finite(&mut words)?] };
    // Far more would overflow in linear light.
    ensure!([red, green, blue].iter().all(|value| value.abs() <= 1e9), Parse, "a colour is past the limit of 1e9");
    Ok(Color::srgb(red, green, blue))
}

/// Whether it looks like tangent-space normals, which point out of the surface.
fn is_blue(picture: &Picture) -> bool {
    picture.bytes().and_then(|bytes| decode_image(&bytes)).is_ok_and(|image| {
        let pixels = image.pixels().as_chunks::<4>().0;
        pixels.iter().filter(|pixel| pixel[2].saturating_sub(pixel[0].max(pixel[1])) > 16).count() > pixels.len() / 2
    })
}

struct MapOptions {
    wrap: Wrap,
    strength: f32,
    moves: bool,
}

impl MapOptions {
    /// Takes the options off the front of `words`, which leaves the file's name.
    fn read(words: &mut Words<'_>) -> Self {
        let mut options = Self { wrap: Wrap::Repeat, strength: 1.0, moves: false };
        loop {
            let mut rest = *words;
            match &rest.word().to_ascii_lowercase()[..] {
                b"-clamp" => options.wrap = if rest.word() == b"on" { Wrap::Clamp } else { Wrap::Repeat },
                b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" => drop(rest.word()),
                option @ (b"-bm" | b"-boost" | b"-mm" | b"-o" | b"-s" | b"-t" | b"-texres") => {
                    let mut after = rest;
                    while let (Ok(value), Some(_)) = (finite(&mut after), after.peek()) {
                        rest = after;
                        options.moves |= option == b"-o" && value != 0.0 || option == b"-s" && value != 1.0;
                        options.strength = if option == b"-bm" { value } else { options.strength };
                    }
                }
                _ => return options,
            }
            *words = rest;
        }
    }
}
