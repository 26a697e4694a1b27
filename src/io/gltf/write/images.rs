//! Where the images go: inside the file, beside it, or nowhere new.

use std::borrow::Cow;
use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::draft::Draft;
use crate::io::gltf::json::{Id, Text};
use crate::io::gltf::schema::{Image, Root};
use crate::io::gltf::surface::slots;
use crate::io::output::Output;
use crate::model::budget::Budget;
use crate::model::data::Model;
use crate::model::images::{encode_png, image_extension};
use crate::model::packing::Textures;
use crate::model::picture::{Picture, decoding_budget};
use crate::warning::WarningKind;
use crate::{ErrorKind, Result, scene};

/// The files that glTF allows, and then those that its extensions do.
const MEDIA_TYPES: [(&str, &str); 6] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("webp", "image/webp"),
    ("avif", "image/avif"),
    ("ktx2", "image/ktx2"),
    ("dds", "image/vnd-ms.dds"),
];
const IN_THE_CORE: usize = 2;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone)]
enum Place {
    View(Id, &'static str),
    Uri(Text),
}

impl Place {
    fn give_to(self, image: &mut Image) {
        (image.buffer_view, image.mime_type, image.uri) = match self {
            Self::View(view, media_type) => (Some(view), Some(media_type.into()), None),
            Self::Uri(uri) => (None, None, Some(uri)),
        };
    }
}

pub(super) struct Images<'a, 'o, 'f> {
    model: &'a Model,
    output: &'o mut Output<'f>,
    budget: Budget,
    /// By picture, and by how many of the media types were allowed for it.
    places: HashMap<(usize, usize), Place>,
    /// The document's image for each picture that a new material uses, unless it had to be dropped.
    added: HashMap<usize, Option<Id>>,
}

impl<'a, 'o, 'f> Images<'a, 'o, 'f> {
    pub fn new(model: &'a Model, output: &'o mut Output<'f>) -> Self {
        Self { model, output, budget: decoding_budget(&model.pictures), places: HashMap::new(), added: HashMap::new() }
    }

    pub fn place_those_read(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        let source = draft.source;
        let mut stand_ins = None;
        for (number, (old, picture)) in source.root.images.iter().zip(&source.pictures).enumerate() {
            let placed = picture.map(|picture| self.place(draft, picture, MEDIA_TYPES.len(), old.buffer_view));
            let uri = old.uri.as_deref().filter(|uri| old.buffer_view.is_none() && !uri.starts_with("data:"));
            let is_remote = uri.is_some_and(|uri| uri.starts_with("https://") || uri.starts_with("http://"));
            let is_in_place = self.output.is_in_place();
            let place = match placed {
                Some(Ok(place)) => place,
                Some(Err(error)) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Io) => {
                    return Err(error);
                }
                _ if uri.is_some() && (is_remote || is_in_place || draft.packing.textures == Textures::Keep) => {
                    continue;
                }
                _ => {
                    let colors = stand_ins.get_or_insert_with(|| stand_in_colors(&source.root));
                    let pixel = colors.get(&number.into()).copied().unwrap_or([255; 4]);
                    let kind = if is_in_place { WarningKind::Dropped } else { WarningKind::MissingFile };
                    draft
                        .warnings
                        .add(kind, format!("images[{number}] could not be read, so one plain pixel stands in for it"));
                    if let Some(uri) = uri {
                        draft.root.images[number.into()].rest.set_within("extras", "missingUri", uri.into());
                    }
                    let png = encode_png(&scene::Image::new(1, 1, pixel.to_vec())?)?;
                    Place::View(draft.add_file(png.into())?, MEDIA_TYPES[0].1)
                }
            };
            place.give_to(&mut draft.root.images[number.into()]);
        }
        Ok(())
    }

    /// The image for a picture of a new material. One that cannot be a PNG or a JPEG is dropped with a warning.
    pub fn image_of(&mut self, draft: &mut Draft<'a>, picture: usize) -> Result<Option<Id>> {
        if let Some(&known) = self.added.get(&picture) {
            return Ok(known);
        }
        let name = self.model.pictures[picture].name();
        let added = match self.place(draft, picture, IN_THE_CORE, None) {
            Ok(place) => {
                let mut image = Image { name: Some(name.into()), ..Image::default() };
                place.give_to(&mut image);
                Some(draft.root.images.add(image)?)
            }
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Io) => return Err(error),
            Err(error) => {
                draft.warnings.add(WarningKind::Dropped, format!("dropped the texture {name:?}: {error}"));
                None
            }
        };
        self.added.try_reserve(1)?;
        self.added.insert(picture, added);
        Ok(added)
    }

    /// A file of one of the first `allowed` media types goes in as it is, and anything else as a PNG. `view` is the
    /// buffer view that it was read from.
    fn place(&mut self, draft: &mut Draft<'a>, number: usize, allowed: usize, view: Option<Id>) -> Result<Place> {
        let picture = &self.model.pictures[number];
        let file = matches!(picture, Picture::Encoded { .. }).then(|| picture.file()).flatten();
        let extension = file.map(image_extension).transpose()?.flatten();
        let media = MEDIA_TYPES[..allowed].iter().find(|entry| Some(entry.0) == extension);
        // A file that glTF itself allows has one place, whoever asks.
        let key =
            (number, if MEDIA_TYPES[..IN_THE_CORE].iter().any(|entry| Some(entry) == media) { 0 } else { allowed });
        if let Some(known) = self.places.get(&key) {
            return Ok(known.clone());
        }
        let (bytes, (extension, media_type)) = match file.zip(media) {
            Some((file, media)) => (Cow::Borrowed(file), *media),
            None => {
                // Only the PNG is kept, so the pixels of one picture do not count against the next.
                let png = picture.png(&mut self.budget.times(1))?;
                self.budget.spend(png.len(), 1)?;
                (Cow::Owned(png), MEDIA_TYPES[0])
            }
        };
        let path = self.model.origin.picture_files.get(&number);
        let name = match (draft.packing.textures, &mut self.output.side_files, path) {
            (Textures::Keep, Some(beside), Some(path)) if media.is_some() => beside.path_to(path),
            (Textures::Keep, Some(beside), Some(_)) | (Textures::Beside, Some(beside), _) => {
                let stem = picture.name().rsplit_once('.').map_or(picture.name(), |(stem, _)| stem);
                Some(beside.add_shared(stem, extension, &bytes)?)
            }
            _ => None,
        };
        let place = match (name, view.filter(|view| media.is_some() && !draft.source.views[view.at()].is_empty())) {
            (Some(name), _) => Place::Uri(utf8_percent_encode(&name, ESCAPED).to_string().into()),
            (None, Some(view)) => Place::View(view, media_type),
            (None, None) => Place::View(draft.add_file(bytes)?, media_type),
        };
        self.places.try_reserve(1)?;
        self.places.insert(key, place.clone());
        Ok(place)
    }
}

/// For the images where white is not the colour that changes nothing, the one that is.
fn stand_in_colors(root: &Root) -> HashMap<Id, [u8; 4]> {
    let colors = root.materials.iter().flat_map(slots).filter_map(|(key, slot)| {
        let image = root.textures.get(slot.index?.at())?.source?;
        let flat = key.to_lowercase().ends_with("normaltexture").then_some([128, 128, 255, 255]);
        Some((image, flat.or((key == "emissiveTexture").then_some([0, 0, 0, 255]))?))
    });
    colors.collect()
}
