//! A cache whose entries last as long as what they were made from, and count the cycles since their last use.

use std::hash::Hash;

use crate::buffer::Watch;

pub(super) type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

struct Entry<V> {
    value: V,
    source: Watch,
    idle_cycles: u32,
}

pub(super) struct Aged<K, V>(Map<K, Entry<V>>);

impl<K, V> Default for Aged<K, V> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<K: Eq + Hash, V> Aged<K, V> {
    /// An entry, which now counts as used.
    pub fn fetch(&mut self, key: &K) -> Option<&mut V> {
        let entry = self.0.get_mut(key)?;
        entry.idle_cycles = 0;
        Some(&mut entry.value)
    }

    pub fn insert(&mut self, key: K, value: V, source: Watch) {
        self.0.insert(key, Entry { value, source, idle_cycles: 0 });
    }

    pub fn age(&mut self) {
        self.0.values_mut().for_each(|entry| entry.idle_cycles = entry.idle_cycles.saturating_add(1));
    }

    pub fn collect(&mut self, cycles: u32) {
        self.0.retain(|_, entry| entry.idle_cycles < cycles);
    }

    pub fn forget_destroyed(&mut self) {
        self.0.retain(|_, entry| entry.source.is_alive());
    }
}
