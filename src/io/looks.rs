//! What an image is for, where its material does not say.

use super::decode_image;
use crate::model::picture::{Channel, Picture};

#[derive(Clone, Copy, Default)]
pub(super) struct Looks {
    pub is_decodable: bool,
    /// Like tangent-space normals, which point out of the surface.
    pub is_blue: bool,
    pub has_alpha: bool,
    /// For each channel, whether it is black and white but for its edges.
    pub is_cut_out: [bool; 5],
}

impl Looks {
    pub fn of(picture: &Picture) -> Self {
        let Ok(image) = picture.bytes().and_then(|bytes| decode_image(&bytes)) else { return Self::default() };
        let pixels = image.pixels().as_chunks::<4>().0;
        let count = |holds: &dyn Fn([u8; 4]) -> bool| pixels.iter().filter(|&&pixel| holds(pixel)).count();
        let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha, Channel::Gray];
        let is_cut_out = |channel: Channel| {
            let between = count(&|pixel| (16..240).contains(&channel.of(pixel)));
            between <= pixels.len() / 10 && between <= count(&|pixel| channel.of(pixel) < 16)
        };
        Self {
            is_decodable: true,
            is_blue: count(&|[red, green, blue, _]| blue.saturating_sub(red.max(green)) > 16) > pixels.len() / 2,
            has_alpha: pixels.iter().any(|pixel| pixel[3] < 255),
            is_cut_out: channels.map(is_cut_out),
        }
    }
}
