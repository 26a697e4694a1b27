//! Reading MTL. Nothing in it is fatal: the geometry is of use without its materials.

use std::collections::{HashMap, HashSet};

use super::map::MapStatement;
use crate::buffer::arrays::{push, reserve};
use crate::error::{ensure, error};
use crate::io::disk::resolved;
use crate::io::looks::Looks;
use crate::io::references::{DataFile, Folders, References, warn_of_unread};
use crate::io::text::{Words, at_line, for_each_line, quoted};
use crate::model::Model;
use crate::model::data::MAX_PARTS;
use crate::model::material::{Map, Picture, Statement, SurfaceMaterial, roughness_of, shininess_of};
use crate::model::picture::Channel;
use crate::scene::{Color, PolygonOffset, Shading};
use crate::warning::WarningKind;
use crate::{ErrorKind, Result};

const MAX_BYTES: u64 = 1 << 30;
const MAX_LIBRARIES: usize = 1024;
/// Far more than the format has keywords.
const MAX_STATEMENTS: usize = 64;

/// The materials that an OBJ file can name.
pub(super) struct Library<'r, 'a> {
    references: &'r mut References<'a>,
    surfaces: HashMap<String, usize>,
    current: Option<Draft>,
    /// The pictures that were packed from these channels.
    packed: HashMap<[Option<(usize, Channel)>; 4], usize>,
    looks: HashMap<usize, Looks>,
    /// Whether every library was read, so that an unknown name is news.
    complete: bool,
    is_full: bool,
}

/// What a material's statements say that depends on its others, which may come later.
#[derive(Default)]
struct Draft {
    surface: usize,
    has_dissolve: bool,
    has_shininess: bool,
    roughness: Scalar,
    metallic: Scalar,
    opacity_map: Option<ScalarMap>,
}

#[derive(Default)]
struct Scalar {
    factor: Option<f32>,
    map: Option<ScalarMap>,
}

/// A map, and the channel that its options name.
type ScalarMap = (Map, Option<Channel>);

impl Scalar {
    /// Programs write a factor of zero beside a map that is meant to stand alone.
    fn value(&self) -> Option<f32> {
        if self.map.is_some() { self.factor.filter(|&factor| factor > 0.0).or(Some(1.0)) } else { self.factor }
    }
}

impl<'r, 'a> Library<'r, 'a> {
    pub fn read(lines: &[String], references: &'r mut References<'a>, model: &mut Model) -> Result<Self> {
        let folders = references.folders().clone();
        let mut library = Self {
            references,
            surfaces: HashMap::new(),
            current: None,
            packed: HashMap::new(),
            looks: HashMap::new(),
            complete: true,
            is_full: false,
        };
        let mut seen = HashSet::new();
        let references: Vec<_> = lines.iter().filter(|&line| seen.insert(line)).take(MAX_LIBRARIES + 1).collect();
        ensure!(references.len() <= MAX_LIBRARIES, Limit, "there are more than {MAX_LIBRARIES} material libraries");
        let mut done = HashSet::new();
        for reference in references {
            // The format lists several names on a line, but programs also write one name with spaces in it.
            let is_list = reference.split_whitespace().all(|name| name.to_lowercase().ends_with(".mtl"));
            let names = if is_list { reference.split_whitespace().collect() } else { vec![unquoted(reference)] };
            for name in names.into_iter().take(MAX_LIBRARIES) {
                match library.references.data_from(&folders, name, MAX_BYTES) {
                    Ok(file) if done.insert(file.identity.clone()) => library.read_file(&file, model)?,
                    Ok(_) => {}
                    Err(error) => {
                        library.complete = false;
                        model.missing_libraries.extend(folders.first().map(|folder| (resolved(folder), name.into())));
                        warn_of_unread(&mut model.warnings, "a material library was not read", error)?;
                    }
                }
            }
        }
        Ok(library)
    }

    fn read_file(&mut self, file: &DataFile, model: &mut Model) -> Result<()> {
        let outcome = for_each_line(&file.bytes[..], |line, number| {
            let Err(error) = self.statement(Words(line), &file.folders, model) else { return Ok(()) };
            match error.kind() {
                ErrorKind::Io | ErrorKind::Unsupported | ErrorKind::OutOfMemory => {
                    warn_of_unread(&mut model.warnings, format_args!("{}: line {number}", file.name), error)
                }
                _ if self.is_full => Err(error),
                _ => {
                    model.warnings.add(WarningKind::Ignored, at_line(error, number).within(&file.name).to_string());
                    Ok(())
                }
            }
        });
        self.finish_material(model);
        outcome.map_err(|error| error.within(&file.name))
    }

    /// The surface of this name. One that no library defines is plain, and keeps the name.
    pub fn surface(&mut self, name: &str, model: &mut Model) -> Result<usize> {
        if let Some(&known) = self.surfaces.get(name) {
            return Ok(known);
        }
        if self.complete {
            model.warnings.add(WarningKind::Repaired, format!("the material {name:?} is not defined"));
        }
        self.add(SurfaceMaterial::plain(name), model)
    }

    fn add(&mut self, surface: SurfaceMaterial, model: &mut Model) -> Result<usize> {
        let number = model.surfaces.len();
        self.is_full = number == MAX_PARTS;
        ensure!(!self.is_full, Limit, "there are more than {MAX_PARTS} materials");
        self.surfaces.try_reserve(1)?;
        self.surfaces.insert(surface.material.name.clone(), number);
        push(&mut model.surfaces, surface).map(|()| number)
    }

    fn statement(&mut self, mut words: Words<'_>, folders: &Folders, model: &mut Model) -> Result<()> {
        if words.at_end() {
            return Ok(());
        }
        let line = words;
        let keyword = words.word().to_ascii_lowercase();
        if keyword == b"newmtl" {
            self.finish_material(model);
            let name = words.required_name();
            let surface = self.add(SurfaceMaterial { is_from_mtl: true, ..SurfaceMaterial::plain(&name) }, model)?;
            self.current = Some(Draft { surface, ..Draft::default() });
            return Ok(());
        }
        if self.current.is_none() {
            return Ok(());
        }
        // The writer replaces odd characters, which could turn a statement that is passed through into another.
        let is_plain = keyword.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        ensure!(is_plain, Parse, "{} is not a keyword", quoted(&keyword));
        if keyword.starts_with(b"map_") || matches!(&keyword[..], b"bump" | b"norm" | b"disp" | b"decal" | b"refl") {
            return self.map(line, folders, model);
        }
        let Some(draft) = &mut self.current else { return Ok(()) };
        let surface = &mut model.surfaces[draft.surface];
        let material = &mut surface.material;
        match &keyword[..] {
            b"kd" => material.color = color(words)?,
            b"ks" => material.specular = color(words)?,
            b"ke" => material.emissive = color(words)?,
            b"ns" => (material.shininess, draft.has_shininess) = (finite(&mut words)?.max(0.0), true),
            b"pr" => draft.roughness.factor = Some(finite(&mut words)?.clamp(0.0, 1.0)),
            b"pm" => draft.metallic.factor = Some(finite(&mut words)?.clamp(0.0, 1.0)),
            b"d" => (material.opacity, draft.has_dissolve) = (finite(&mut words)?.clamp(0.0, 1.0), true),
            b"tr" if draft.has_dissolve => {}
            // Programs disagree on which way it runs, and none means a surface that cannot be seen.
            b"tr" => material.opacity = Some(1.0 - finite(&mut words)?).filter(|&d| d > 0.0).unwrap_or(1.0).min(1.0),
            b"polygon_offset" => {
                material.polygon_offset =
                    Some(PolygonOffset { factor: finite(&mut words)?, units: finite(&mut words)? });
            }
            _ => keep(surface, Statement { text: line.name_before_comment(), ..Statement::default() })?,
        }
        Ok(())
    }

    fn map(&mut self, mut words: Words<'_>, folders: &Folders, model: &mut Model) -> Result<()> {
        let keyword = String::from_utf8_lossy(words.word()).into_owned();
        let text = words.required_name();
        let statement = MapStatement::new(&text);
        let mut picture = Err(error!(Parse, "the map names no image"));
        for (attempt, name) in statement.names().into_iter().enumerate() {
            let found = self.references.picture_from(folders, unquoted(name), model);
            if found.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfMemory) {
                return found.map(drop);
            } else if attempt == 0 || found.is_ok() {
                picture = found;
            }
            if picture.is_ok() {
                break;
            }
        }
        if let (Err(_), Some(draft), missing_from @ Some(_)) = (&picture, &self.current, folders.first().map(resolved))
        {
            let unread = Statement { text: format!("{keyword} {text}"), picture: None, is_mapped: true, missing_from };
            keep(&mut model.surfaces[draft.surface], unread)?;
        }
        let picture = picture?;
        let kind = keyword.to_ascii_lowercase();
        // For what the material's maps are packed into, when it is finished.
        reserve(&mut model.pictures, 2)?;
        self.packed.try_reserve(2)?;
        self.looks.try_reserve(2)?;
        let is_normal_map = match &*kind {
            "norm" | "map_kn" => true,
            // Blender puts normal maps here, and older programs put heights.
            "bump" | "map_bump" => self.looks(picture, model).is_blue,
            _ => false,
        };
        let Some(draft) = &mut self.current else { return Ok(()) };
        let map = statement.map(picture);
        let surface = &mut model.surfaces[draft.surface];
        let mut is_mapped = true;
        match &*kind {
            "map_kd" => surface.color_map = Some(map),
            "map_ke" => surface.emissive_map = Some(map),
            "map_d" => draft.opacity_map = Some((map, statement.channel)),
            "map_pr" => draft.roughness.map = Some((map, statement.channel)),
            "map_pm" => draft.metallic.map = Some((map, statement.channel)),
            _ if is_normal_map => {
                (surface.normal_map, surface.material.normal_scale) =
                    (Some(map), glam::Vec2::splat(statement.strength));
            }
            _ => is_mapped = false,
        }
        keep(
            surface,
            Statement { text: keyword + &statement.options, picture: Some(picture), is_mapped, missing_from: None },
        )
    }

    fn finish_material(&mut self, model: &mut Model) {
        let Some(draft) = self.current.take() else { return };
        let mut surface = std::mem::take(&mut model.surfaces[draft.surface]);
        // Programs write a black Kd beside a map that is meant to stand alone.
        if surface.color_map.is_some() && surface.material.color == Color::BLACK {
            surface.material.color = Color::WHITE;
        }
        if let Some(opacity) = draft.opacity_map {
            self.add_opacity(&mut surface, opacity, model);
        }
        let material = &mut surface.material;
        if surface.emissive_map.is_some() && material.emissive == Color::BLACK {
            material.emissive = Color::WHITE;
        }
        if let (roughness @ Some(_), metallic) | (roughness, metallic @ Some(_)) =
            (draft.roughness.value(), draft.metallic.value())
        {
            (material.shading, material.metallic) = (Shading::MetallicRoughness, metallic.unwrap_or(0.0));
            material.roughness = roughness.unwrap_or(roughness_of(material.shininess));
            if !draft.has_shininess {
                material.shininess = shininess_of(material.roughness);
            }
        }
        let maps = [None, draft.roughness.map, draft.metallic.map, None];
        let channels = maps.map(|map| map.map(|(map, channel)| (map, channel.unwrap_or(Channel::Gray))));
        surface.metallic_roughness_map = self.pack(channels, &surface.material.name, model);
        model.surfaces[draft.surface] = surface;
    }

    /// Makes `map_d` the alpha of the colour map.
    fn add_opacity(&mut self, surface: &mut SurfaceMaterial, (map, channel): ScalarMap, model: &mut Model) {
        let looks = self.looks(map.picture, model);
        let is_color_map = surface.color_map == Some(map);
        let channel = match channel {
            Some(channel) => channel,
            None if looks.has_alpha => Channel::Alpha,
            // Programs name the colour map here whether it has holes or not.
            None if is_color_map || !looks.is_decodable => return,
            None => Channel::Gray,
        };
        if !is_color_map || channel != Channel::Alpha {
            let color = |channel| surface.color_map.map(|map| (map, channel));
            let channels = [color(Channel::Red), color(Channel::Green), color(Channel::Blue), Some((map, channel))];
            surface.color_map = self.pack(channels, &surface.material.name, model);
        }
        match looks.is_cut_out[channel as usize] && surface.material.opacity == 1.0 {
            true => surface.material.alpha_cutoff = Some(0.5),
            false => surface.material.transparent = true,
        }
    }

    /// One map for these channels of others. It lies where the first of them does.
    fn pack(&mut self, channels: [Option<(Map, Channel)>; 4], material: &str, model: &mut Model) -> Option<Map> {
        let first = channels.iter().flatten().next()?.0;
        if channels.iter().flatten().any(|(map, _)| map.transform != first.transform) {
            model.warnings.add(
                WarningKind::Approximated,
                format!("two maps of {material:?} share one offset and scale in any format but MTL"),
            );
        }
        let sources = channels.map(|source| source.map(|(map, channel)| (map.picture, channel)));
        let picture = *self.packed.entry(sources).or_insert_with(|| {
            let sources =
                sources.map(|source| source.map(|(picture, channel)| (model.pictures[picture].clone(), channel)));
            model.pictures.push(Picture::Packed(sources.into()));
            model.pictures.len() - 1
        });
        Some(Map { picture, ..first })
    }

    fn looks(&mut self, picture: usize, model: &Model) -> Looks {
        *self.looks.entry(picture).or_insert_with(|| Looks::of(&model.pictures[picture]))
    }
}

/// Reads the materials that an OBJ file names, and nothing else of it.
pub(in crate::io) fn follow_references(input: impl std::io::Read, references: &mut References<'_>) -> Result<()> {
    let mut lines = Vec::new();
    let scanned = for_each_line(input, |line, _| {
        let mut words = Words(line);
        if words.word().eq_ignore_ascii_case(b"mtllib") { push(&mut lines, words.required_name()) } else { Ok(()) }
    });
    Library::read(&lines, references, &mut Model::default()).and(scanned)
}

fn keep(surface: &mut SurfaceMaterial, statement: Statement) -> Result<()> {
    ensure!(surface.statements.len() < MAX_STATEMENTS, Limit, "a material has more than {MAX_STATEMENTS} statements");
    surface.statements.push(statement);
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
