//! Positions that are too far from the origin for an f32 to tell apart, as in a survey's coordinates.

use glam::{DVec3, Vec3};

use super::Model;
use super::arrays::push;
use crate::Result;
use crate::buffer::Attribute;
use crate::geometry::POSITION;
use crate::warning::WarningKind;

pub(crate) const WARNING: &str = "the coordinates are so far from the origin that f32 cannot hold their detail";

/// A reader's positions once more, less the first of them, for as long as they lie far out and close together.
#[derive(Default)]
pub(crate) struct FarPositions {
    origin: DVec3,
    /// The farthest that one is from the first, and the most that rounding moved one, along any axis.
    reach: f64,
    error: f64,
    offsets: Vec<[f32; 3]>,
    pub are_near: bool,
}

impl FarPositions {
    /// `exact` is called only while it matters.
    #[inline]
    pub fn add(&mut self, exact: impl FnOnce() -> Option<DVec3>) -> Result<()> {
        if self.are_near { Ok(()) } else { self.add_exact(exact()) }
    }

    fn add_exact(&mut self, exact: Option<DVec3>) -> Result<()> {
        let exact = exact.filter(|exact| exact.as_vec3().is_finite());
        if self.offsets.is_empty() {
            self.origin = exact.unwrap_or_default();
        }
        let Some(exact) = exact else { return push(&mut self.offsets, [f32::NAN; 3]) };
        self.reach = self.reach.max((exact - self.origin).abs().max_element());
        self.error = self.error.max((exact.as_vec3().as_dvec3() - exact).abs().max_element());
        if self.reach * 16.0 > self.origin.abs().max_element() {
            *self = Self { are_near: true, ..Self::default() };
            return Ok(());
        }
        push(&mut self.offsets, Vec3::to_array(&(exact - self.origin).as_vec3()))
    }

    /// The positions less the first, if rounding them as they are would show.
    pub fn offsets(&self) -> Option<&[[f32; 3]]> {
        let shows = self.reach > 0.0 && self.error > (1e-5 * self.reach).min(0.01);
        shows.then_some(&self.offsets)
    }

    /// Lets the model be centred on exact positions: `parts` has each part's, from `offsets`.
    pub fn keep(&self, parts: Vec<Attribute>, model: &mut Model) {
        if self.offsets().is_some() {
            let stamps = model.position_stamps();
            model.unrounded = Some(Unrounded { origin: self.origin, stamps, parts });
            model.warnings.add(
                WarningKind::Approximated,
                format!(
                    "{WARNING}: some moved by {:.2e}; centre the model to keep it (meshlane process --center)",
                    self.error
                ),
            );
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Unrounded {
    origin: DVec3,
    /// The id and version of each part's rounded positions, for which these can stand.
    stamps: Vec<Option<(u64, u64)>>,
    parts: Vec<Attribute>,
}

impl Model {
    /// Whether its file has coordinates that lost detail as `f32`, which [`center`](Self::center) brings back. Centre
    /// such a model before any other change to its positions.
    pub fn has_rounded_positions(&self) -> bool {
        self.unrounded.as_ref().is_some_and(|unrounded| unrounded.stamps == self.position_stamps())
    }

    fn position_stamps(&self) -> Vec<Option<(u64, u64)>> {
        let positions = self.parts.iter().map(|part| part.geometry.attribute(POSITION));
        positions.map(|positions| positions.map(|positions| (positions.id(), positions.version()))).collect()
    }

    /// Moves the model near the origin, with the file's own detail, and returns the offset that was added.
    pub(crate) fn restore_detail(&mut self) -> Result<DVec3> {
        if !self.has_rounded_positions() {
            return Ok(DVec3::ZERO);
        }
        self.unshare_parts()?;
        let Some(Unrounded { origin, parts, .. }) = self.unrounded.take() else { return Ok(DVec3::ZERO) };
        self.parts.iter_mut().zip(parts).for_each(|(part, exact)| part.geometry_mut().set_attribute(POSITION, exact));
        self.warnings.withdraw(WARNING);
        Ok(-origin)
    }
}
