//! Reading images and materials.

use super::files::{is_embedded, opening};
use crate::Result;
use crate::buffer::arrays::{collected, push};
use crate::error::error;
use crate::io::gltf::accessor::Decoder;
use crate::io::gltf::container::embedded;
use crate::io::gltf::extensions::WEBP;
use crate::io::gltf::schema::{Image, Root};
use crate::io::gltf::surface;
use crate::io::references::{References, warn_of_unread};
use crate::model::data::Model;
use crate::model::picture::Picture;
use crate::warning::WarningKind;

/// Adds the pictures, and returns which one each image became. An image that cannot be read is only a warning.
pub(super) fn read_images(
    decoder: &mut Decoder<'_>,
    references: &mut References<'_>,
    model: &mut Model,
) -> Result<Vec<Option<usize>>> {
    decoder.root.images.each("images", |number, image| match read_image(decoder, image, references, model) {
        Ok(picture) => Ok(Some(picture)),
        Err(cause) => {
            let what = format_args!("the texture in images[{number}] was not read");
            warn_of_unread(&mut model.warnings, what, cause).map(|()| None)
        }
    })
}

fn read_image(
    decoder: &mut Decoder<'_>,
    image: &Image,
    references: &mut References<'_>,
    model: &mut Model,
) -> Result<usize> {
    let bytes = match (image.buffer_view, image.uri.as_deref()) {
        (Some(view), _) => {
            decoder.root.buffer_views.entry("bufferViews", view)?;
            let bytes = &decoder.views[view.at()];
            decoder.budget.spend(bytes.len(), 1)?;
            collected(bytes.iter().copied())?
        }
        (None, Some(uri)) if !is_embedded(uri) => return opening(uri, |name| references.picture(name, model)),
        (None, uri) => {
            uri.and_then(embedded).ok_or_else(|| error!(Parse, "it has no \"uri\" and no \"bufferView\""))??
        }
    };
    push(&mut model.pictures, Picture::from_file(image.name.as_deref().unwrap_or_default(), bytes)?)?;
    Ok(model.pictures.len() - 1)
}

pub(super) fn read(root: &Root, pictures: &[Option<usize>], model: &mut Model) -> Result<()> {
    model.surfaces = root.materials.each("materials", |number, described| {
        if let Some(mode) = described.alpha_mode.as_deref().filter(|mode| !["OPAQUE", "MASK", "BLEND"].contains(mode)) {
            let cause = format!("its alphaMode is {mode:?}, and not OPAQUE, MASK or BLEND");
            model.warnings.add(WarningKind::Approximated, format!("materials[{number}] is read as opaque: {cause}"));
        }
        surface::read(root, pictures, described)
    })?;
    let undrawn = [("KHR_texture_basisu", "KTX2"), ("MSFT_texture_dds", "DDS"), ("EXT_texture_avif", "AVIF")];
    for (extension, format) in undrawn {
        let bare =
            root.textures.iter().filter(|texture| texture.source.is_none() && texture.rest.extension(WEBP).is_none());
        let count = bare.filter(|texture| texture.rest.extension(extension).is_some()).count();
        model.warnings.count(
            WarningKind::Undrawn,
            count,
            &format!("{format} textures, which glTF outputs carry but meshlane does not draw"),
        );
    }
    Ok(())
}
