//! Writing a model as glTF: the document that it was read from, or an empty one, with the model's changes.

mod animations;
mod attributes;
mod channels;
mod compress;
mod draft;
mod encode;
mod images;
mod influences;
mod integers;
mod items;
mod keyframes;
mod layout;
mod lods;
mod materials;
mod meshes;
mod nodes;
mod primitives;
mod repair;
mod stale;
#[cfg(test)]
mod tests;
mod tidy;
mod track;
mod uvs;
mod views;

use std::any::Any;

use self::draft::Draft;
use super::container::Form;
use super::schema::{Asset, Root};
use super::source::Source;
use crate::Result;
use crate::io::output::Output;
use crate::model::data::Model;
use crate::warning::Warnings;

/// A text with more accessors than this is for no person to read.
const MOST_INDENTED: usize = 2000;

pub(in crate::io) fn write(
    model: &Model,
    binary: bool,
    output: &mut Output<'_>,
    warnings: &mut Warnings,
) -> Result<()> {
    model.check_readable()?;
    let asset = Asset { version: Some("2.0".into()), generator: Some("meshlane".into()), ..Asset::default() };
    let empty = Source { root: Root { asset, ..Root::default() }, ..Source::default() };
    let source = model.gltf.as_deref().and_then(|document| (document as &dyn Any).downcast_ref()).unwrap_or(&empty);
    let mut draft = Draft::new(source, model.packing.unwrap_or_default(), warnings)?;
    stale::remove_compressed_copies(&mut draft.root, draft.warnings);

    let mut images = images::Images::new(model, output);
    images.place_those_read(&mut draft)?;
    materials::write(&mut draft, model, &mut images)?;
    let mut meshes = meshes::Meshes::write(&mut draft, model)?;
    let ids = nodes::write(&mut draft, model, &mut meshes)?;
    animations::add_clips(&mut draft, model, &ids)?;
    meshes.finish(&mut draft)?;
    nodes::move_roots(&mut draft, model, &ids)?;
    if draft.packing.quantize {
        keyframes::reduce(&mut draft, model, &ids)?;
    }
    if draft.packing.quantize && !draft.packing.compress {
        integers::store_positions(&mut draft)?;
    }
    lods::add(&mut draft)?;
    tidy::remove_meshes(&mut draft)?;
    if draft.is_packed() {
        tidy::shorten(&mut draft.root);
    }

    let is_indented = !draft.is_packed() && draft.root.accessors.len() <= MOST_INDENTED;
    let text = if is_indented { Form::IndentedText } else { Form::Text };
    let compress = draft.packing.compress;
    let (root, views) = layout::lay_out(draft)?;
    views::write(root, views, compress, if binary { Form::Binary } else { text }, output)
}
