//! Moving a geometry to the origin.

use glam::Vec3;

use super::{Geometry, POSITION};
use crate::Result;
use crate::buffer::{Attribute, Format};
use crate::error::ensure;
use crate::math::BoundingBox;

impl Geometry {
    /// Moves the positions so that their box is centred on the origin, and returns the offset that was added.
    ///
    /// Morph targets that hold finished positions move along, and so do annotated bounds. Positions that are not
    /// `f32` become a planar `f32` attribute, since the moved values may not fit their format.
    pub fn center(&mut self) -> Result<Vec3> {
        self.validate()?;
        let offset = {
            let view = self.required(POSITION)?.view();
            Vec3::ZERO - BoundingBox::from_points((0..self.vertex_count()).map(|at| view.stream().vec3(at))).center()
        };
        ensure!(offset.is_finite(), Argument, "a position is infinite, so the geometry has no centre");
        self.translate(offset).map(|()| offset)
    }

    /// Adds an offset to the positions, leaving every other attribute as it is.
    pub(crate) fn translate(&mut self, offset: Vec3) -> Result<()> {
        let targets = if self.morph_relative { &mut [][..] } else { &mut self.morph_targets[..] };
        let sets = std::iter::once(&mut self.attributes).chain(targets.iter_mut().map(|target| &mut target.attributes));
        let positions: Vec<_> = sets.filter_map(|set| set.get_mut(POSITION)).collect();
        // All are read before any is written, as two may be the same part of one interleaved buffer.
        let moved = positions.iter().map(|position| translated(position, offset)).collect::<Result<Vec<_>>>()?;
        for (position, moved) in positions.into_iter().zip(moved) {
            match position.format() {
                Format::F32 => position.copy_from(moved.view().stream())?,
                _ => *position = moved,
            }
        }
        if let Some(bounds) = &mut self.annotated_bounds {
            *bounds = BoundingBox { min: bounds.min + offset, max: bounds.max + offset };
        }
        Ok(())
    }
}

fn translated(position: &Attribute, offset: Vec3) -> Result<Attribute> {
    let mut moved = Attribute::zeroed(position.len(), 3, Format::F32)?;
    moved.set_dynamic(position.is_dynamic());
    moved.copy_from(position.view().stream())?;
    for (plane, offset) in moved.planes_mut::<f32, 3>()?.into_iter().zip(offset.to_array()) {
        plane.iter_mut().for_each(|value| *value += offset);
    }
    Ok(moved)
}
