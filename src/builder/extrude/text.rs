//! Text in a font.

use super::solid::Solid;
use super::{Extrude, add_groups, check_walls, corner_count};
use crate::Result;
use crate::buffer::arrays::reserve;
use crate::builder::check;
use crate::builder::parameters::parameters;
use crate::builder::shape::flat;
use crate::builder::surface::surface;
use crate::curve::{Font, Layout};
use crate::geometry::Geometry;
use crate::units::{Length, meters};

parameters! {
    /// Text set in a font and given thickness: three.js's `TextGeometry`.
    ///
    /// Each separate piece of each glyph is a solid as [`Extrude`] makes it. [`Font::generate_shapes`] says how the
    /// text is laid out.
    pub struct Text {
        /// One em. 100 m by default.
        size: Length = meters(100.0),
        /// How far it reaches along z from zero. 50 m by default.
        depth: Length = meters(50.0),
        /// Cells along the walls. 1 by default.
        steps: u32 = 1,
        /// Segments that a curve of a glyph is cut into. 12 by default.
        curve_segments: u32 = 12,
        /// Whether the front and back are rounded off. False by default.
        bevel_enabled: bool = false,
        /// How far a bevel reaches along z, past each end. 10 m by default.
        bevel_thickness: Length = meters(10.0),
        /// How far the body stands out from the caps. 8 m by default.
        bevel_size: Length = meters(8.0),
        /// How far the caps stand out from the glyph; it may be negative. Zero by default.
        bevel_offset: Length = Length::ZERO,
        /// Bands in each bevel. 3 by default.
        bevel_segments: u32 = 3,
    }
}

/// `to`, with the parameters that an extrusion and a text share taken from `from`.
macro_rules! with_body {
    ($to:expr, $from:expr) => {
        $to.depth($from.depth)
            .curve_segments($from.curve_segments)
            .bevel_enabled($from.bevel_enabled)
            .bevel_thickness($from.bevel_thickness)
            .bevel_size($from.bevel_size)
            .bevel_offset($from.bevel_offset)
            .bevel_segments($from.bevel_segments)
    };
}

impl Text {
    pub(crate) fn with_body(size: Length, body: Extrude) -> Self {
        with_body!(Self::new().size(size).steps(body.steps.unwrap_or(1)), body)
    }

    /// Makes the solids. A text with nothing to draw gives empty attributes.
    pub fn build(&self, text: &str, font: &Font) -> Result<Geometry> {
        let extrude = with_body!(Extrude::new().steps(self.steps), self);
        let bands = extrude.bands()?;
        let layout = self.layout(text, font)?;
        check_walls(layout.total(corner_count), bands)?;
        let layers = extrude.layers()?;
        let solids = layout.glyphs.iter().map(|(character, pieces)| {
            let solids: Result<Vec<_>> = pieces.iter().map(|piece| Solid::new(piece, &layers)).collect();
            solids.map_err(|error| error.within(format_args!("character {character:?}")))
        });
        let solids = solids.collect::<Result<Vec<_>>>()?;
        let placed = || layout.places.iter().flat_map(|&(glyph, _)| &solids[glyph]);

        let mut geometry = surface(placed().map(Solid::vertex_count).sum::<usize>() as f64, |vertices| {
            // Each glyph is built once, and copied to every place where it stands.
            let mut built = vec![Vec::new(); solids.len()];
            for &(glyph, offset) in &layout.places {
                let corners = &mut built[glyph];
                if corners.is_empty() {
                    reserve(corners, solids[glyph].iter().map(Solid::vertex_count).sum())?;
                    solids[glyph]
                        .iter()
                        .for_each(|solid| solid.for_each_batch(|batch| corners.extend_from_slice(batch)));
                }
                vertices.push(corners, |corner| corner.moved(offset));
            }
            Ok(())
        })?;
        add_groups(&mut geometry, placed())?;
        Ok(geometry)
    }

    /// Makes the text as one flat, indexed surface facing +z. Only `size` and `curve_segments` are used.
    pub fn build_flat(&self, text: &str, font: &Font) -> Result<Geometry> {
        let layout = self.layout(text, font)?;
        flat(layout.pieces(), layout.total(corner_count))
    }

    fn layout(&self, text: &str, font: &Font) -> Result<Layout> {
        check::positive("size", self.size)?;
        font.lay_out(text, self.size, self.curve_segments)
    }
}
