//! A planet: a cube-sphere of chunks that split in four as the camera comes near.
//!
//! A [`Planet`] decides what is shown and builds it. Its [`PlanetHost`] says where things are, and hears of each new
//! chunk and each change of visibility.

mod chunk;
mod heightmap;
mod host;
mod lattice;
mod mesher;
mod noise;
mod options;
mod quad;
mod release;
mod sphere_lanes;
mod tree;
mod update;

pub use chunk::{Chunk, ChunkId};
pub use heightmap::{HeightSample, Heightmap, MAX_HEIGHTMAP_RESOLUTION};
pub use host::{FixedCamera, PlanetHost};
pub use options::{MAX_LEVELS, MAX_RESOLUTION, MAX_VISIBLE_CHUNKS, PlanetOptions};
pub use tree::Planet;
pub use update::UpdateReport;
