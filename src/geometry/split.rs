//! From a value at each corner to one at each vertex, with copies of the vertices whose corners differ.

use std::collections::HashMap;

use super::{Geometry, Primitive};
use crate::Result;
use crate::buffer::arrays::{collected, exhausted, push, repeated};
use crate::buffer::{Attribute, Indices};

/// Gives each vertex its first corner's value, and a copy for each other value.
pub(super) struct Split<const N: usize> {
    /// One for each vertex, then for each copy.
    values: Vec<[f32; N]>,
    is_used: Vec<bool>,
    /// Values with the same key are one.
    key: fn(f32) -> u32,
    copies: HashMap<(u32, [u32; N]), u32>,
    /// The slot of each corner that has a copy, and that copy.
    moves: Vec<[u32; 2]>,
}

impl<const N: usize> Split<N> {
    pub fn new(vertex_count: usize, unused: [f32; N], key: fn(f32) -> u32) -> Result<Self> {
        let values = repeated(unused, vertex_count)?;
        Ok(Self { values, is_used: repeated(false, vertex_count)?, key, copies: HashMap::new(), moves: Vec::new() })
    }

    pub fn add(&mut self, slot: usize, vertex: u32, value: [f32; N]) -> Result<()> {
        let own = &mut self.values[vertex as usize];
        if !std::mem::replace(&mut self.is_used[vertex as usize], true) {
            *own = value;
        }
        if *own == value || own.map(self.key) == value.map(self.key) {
            return Ok(());
        }
        self.copies.try_reserve(1).map_err(|_| exhausted())?;
        let next = self.values.len() as u32;
        let copy = *self.copies.entry((vertex, value.map(self.key))).or_insert(next);
        if copy == next {
            push(&mut self.values, value)?;
        }
        push(&mut self.moves, [slot as u32, copy])
    }

    /// Sets the values of the vertices that no corner uses.
    pub fn fill_unused(&mut self, value_of: impl Fn(usize) -> [f32; N]) {
        let unused = self.is_used.iter().enumerate().filter(|entry| !entry.1);
        unused.for_each(|(vertex, _)| self.values[vertex] = value_of(vertex));
    }

    /// Adds the copies at the end of the geometry, and sets its attribute of this name. A strip becomes a list.
    pub fn apply(self, geometry: &mut Geometry, name: &str) -> Result<()> {
        let Self { values, copies, moves, .. } = self;
        let attribute = Attribute::from_packed(values.as_flattened(), N)?;
        drop(values);
        if !copies.is_empty() || geometry.primitive == Primitive::TriangleStrip {
            let mut corners = geometry.corner_vertices()?;
            moves.into_iter().for_each(|[slot, copy]| corners[slot as usize] = copy);
            let mut sources = collected(0..attribute.len() as u32)?;
            copies.into_iter().for_each(|((source, _), copy)| sources[copy as usize] = source);
            *geometry = geometry.gather(&sources)?;
            geometry.index = Some(Indices::narrowest(corners));
            geometry.become_list();
        }
        if !geometry.has_attribute(name) {
            geometry.set_attribute(name, attribute);
            return Ok(());
        }
        geometry.compute_attribute(name, N, |_, mut output| output.copy_from(attribute.view().stream()))
    }
}
