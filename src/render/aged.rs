//! A cache whose entries count the cycles since their last use.

use std::hash::Hash;

pub(super) type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;

pub(super) struct Aged<K, V>(Map<K, (V, u32)>);

impl<K, V> Default for Aged<K, V> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<K: Eq + Hash, V> Aged<K, V> {
    /// An entry, which now counts as used.
    pub fn fetch(&mut self, key: &K) -> Option<&mut V> {
        let (value, idle) = self.0.get_mut(key)?;
        *idle = 0;
        Some(value)
    }

    pub fn remove(&mut self, key: &K) {
        self.0.remove(key);
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.0.insert(key, (value, 0));
    }

    pub fn age(&mut self) {
        self.0.values_mut().for_each(|(_, idle)| *idle = idle.saturating_add(1));
    }

    /// Drops the entries that have been idle for `cycles`, except those that are held elsewhere.
    pub fn collect(&mut self, cycles: u32, is_held: impl Fn(&V) -> bool) {
        self.0.retain(|_, (value, idle)| *idle < cycles || is_held(value));
    }
}
