//! Geometries by id, so that many meshes can share one.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Geometry;
use crate::Result;
use crate::error::error;

/// What Rust's store and C's both are. C's holds handles.
#[derive(Clone, Debug)]
pub(crate) struct Store<T>(BTreeMap<u64, T>);

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Store<T> {
    pub fn add(&mut self, geometry: T) -> u64 {
        // Counted over the whole process, so that one store refuses another's ids.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        self.0.insert(id, geometry);
        id
    }

    pub fn get(&self, id: u64) -> Result<&T> {
        self.0.get(&id).ok_or_else(|| unknown(id))
    }

    pub fn remove(&mut self, id: u64) -> Result<T> {
        self.0.remove(&id).ok_or_else(|| unknown(id))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

fn unknown(id: u64) -> crate::Error {
    error!(Missing, "geometry {id} is not in the store: it was removed, or belongs to another")
}

/// Names a geometry in the [`GeometryStore`] that gave it. A store never gives an id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryId(u64);

/// Owns geometries and lends them by id.
#[derive(Clone, Debug, Default)]
pub struct GeometryStore(Store<Geometry>);

impl GeometryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores a geometry.
    pub fn add(&mut self, geometry: Geometry) -> GeometryId {
        GeometryId(self.0.add(geometry))
    }

    /// The geometry, or an error if it was removed or is another store's.
    pub fn get(&self, id: GeometryId) -> Result<&Geometry> {
        self.0.get(id.0)
    }

    /// The geometry, for writing.
    pub fn get_mut(&mut self, id: GeometryId) -> Result<&mut Geometry> {
        self.0.0.get_mut(&id.0).ok_or_else(|| unknown(id.0))
    }

    /// Takes a geometry out.
    pub fn remove(&mut self, id: GeometryId) -> Result<Geometry> {
        self.0.remove(id.0)
    }

    /// The number of geometries.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every id and geometry.
    pub fn iter(&self) -> impl Iterator<Item = (GeometryId, &Geometry)> {
        self.0.0.iter().map(|(id, geometry)| (GeometryId(*id), geometry))
    }
}
