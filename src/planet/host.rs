//! What a planet asks of the program that shows it.

use glam::DVec3;

use super::{Chunk, ChunkId};

/// Supplies positions, all in one world space and in metres, and hears of changes.
pub trait PlanetHost {
    /// Where the camera is. It is asked once an update.
    fn camera_position(&mut self) -> DVec3;

    /// Where the planet's centre is. The origin by default.
    fn planet_position(&mut self) -> DVec3 {
        DVec3::ZERO
    }

    /// Where a chunk's `center`, given from the planet's centre, is now. By default the planet does not turn.
    ///
    /// Only chunks that are shown are built, so this is also asked of chunks that the host has not heard of.
    fn chunk_position(&mut self, id: ChunkId, center: DVec3) -> DVec3 {
        let _ = id;
        self.planet_position() + center
    }

    /// A chunk has been built. It is hidden until [`visibility_changed`](Self::visibility_changed) shows it.
    fn chunk_created(&mut self, chunk: &Chunk) {
        let _ = chunk;
    }

    /// A chunk is to be shown or hidden. What it replaces is hidden first.
    fn visibility_changed(&mut self, chunk: &Chunk, visible: bool) {
        let _ = (chunk, visible);
    }

    /// The planet is letting go of a hidden chunk. It will build a new one if it needs that square again.
    fn chunk_released(&mut self, chunk: &Chunk) {
        let _ = chunk;
    }
}

/// A host that is only a camera position, from the planet's centre. Read the result from
/// [`Planet::visible_chunks`](super::Planet::visible_chunks).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FixedCamera(pub DVec3);

impl PlanetHost for FixedCamera {
    fn camera_position(&mut self) -> DVec3 {
        self.0
    }
}
