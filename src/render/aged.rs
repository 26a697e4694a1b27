//! A cache whose entries count the cycles since their last use.

use std::collections::HashMap;
use std::hash::Hash;

pub(super) struct Aged<K, V>(HashMap<K, (V, u32)>);

impl<K, V> Default for Aged<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash, V> Aged<K, V> {
    /// An entry, which now counts as used.
    pub fn fetch(&mut self, key: &K) -> Option<&mut V> {
        let (value, idle) = self.0.get_mut(key)?;
        *idle = 0;
        Some(value)
    }

    pub fn take(&mut self, key: &K) -> Option<V> {
        self.0.remove(key).map(|(value, _)| value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.0.insert(key, (value, 0));
    }
}

/// What ageing needs of a cache, whatever it holds.
pub(super) trait Ageing {
    fn age(&mut self);
    fn collect(&mut self, cycles: u32);
}

impl<K, V> Ageing for Aged<K, V> {
    fn age(&mut self) {
        self.0.values_mut().for_each(|(_, idle)| *idle = idle.saturating_add(1));
    }

    fn collect(&mut self, cycles: u32) {
        self.0.retain(|_, (_, idle)| *idle < cycles);
    }
}
