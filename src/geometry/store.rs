//! Geometries by id, so that many meshes can share one.

use super::Geometry;
use crate::Result;
use crate::error::error;

/// Names a geometry in the [`GeometryStore`] that gave it. A store never gives an id twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryId {
    slot: u32,
    generation: u64,
}

#[derive(Clone, Debug)]
struct Slot {
    generation: u64,
    geometry: Option<Geometry>,
}

/// Owns geometries and lends them by id. Memory for a removed one is used again.
#[derive(Clone, Debug, Default)]
pub struct GeometryStore {
    slots: Vec<Slot>,
    free: Vec<u32>,
}

impl GeometryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores a geometry.
    pub fn add(&mut self, geometry: Geometry) -> GeometryId {
        // Counted over the whole process, so that one store refuses another's ids.
        static GENERATION: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        let generation = GENERATION.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let filled = Slot { generation, geometry: Some(geometry) };
        let slot = self.free.pop().unwrap_or(self.slots.len() as u32);
        match self.slots.get_mut(slot as usize) {
            Some(emptied) => *emptied = filled,
            None => self.slots.push(filled),
        }
        GeometryId { slot, generation }
    }

    /// The geometry, or an error if it was removed or is another store's.
    pub fn get(&self, id: GeometryId) -> Result<&Geometry> {
        let slot = self.slots.get(id.slot as usize).filter(|slot| slot.generation == id.generation);
        slot.and_then(|slot| slot.geometry.as_ref()).ok_or_else(|| unknown(id))
    }

    /// The geometry, for writing.
    pub fn get_mut(&mut self, id: GeometryId) -> Result<&mut Geometry> {
        self.place(id).and_then(Option::as_mut).ok_or_else(|| unknown(id))
    }

    /// Takes a geometry out.
    pub fn remove(&mut self, id: GeometryId) -> Result<Geometry> {
        let geometry = self.place(id).and_then(Option::take).ok_or_else(|| unknown(id))?;
        self.free.push(id.slot);
        Ok(geometry)
    }

    fn place(&mut self, id: GeometryId) -> Option<&mut Option<Geometry>> {
        let slot = self.slots.get_mut(id.slot as usize).filter(|slot| slot.generation == id.generation)?;
        Some(&mut slot.geometry)
    }

    /// The number of geometries.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every id and geometry.
    pub fn iter(&self) -> impl Iterator<Item = (GeometryId, &Geometry)> {
        (0..).zip(&self.slots).filter_map(|(slot, Slot { generation, geometry })| {
            Some((GeometryId { slot, generation: *generation }, geometry.as_ref()?))
        })
    }
}

fn unknown(id: GeometryId) -> crate::Error {
    error!(Missing, "geometry {} is not in the store: it was removed, or belongs to another", id.slot)
}
