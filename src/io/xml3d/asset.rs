//! Assets, and the models that draw them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use glam::DMat4;

use super::Reader;
use super::data::words;
use super::document::Element;
use super::tree::{Setting, is_hidden};
use crate::Result;
use crate::error::{ensure, error};
use crate::io::text::quoted;
use crate::xml3d::Entries;

/// The children of an asset, each followed by those that override it.
#[derive(Default)]
struct Members<'a> {
    slots: Vec<Vec<&'a Element>>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> Members<'a> {
    fn add(&mut self, element: &'a Element) {
        let next = self.slots.len();
        let slot = element.get("name").map_or(next, |name| *self.by_name.entry(name).or_insert(next));
        self.slots.resize_with(next.max(slot + 1), Vec::new);
        self.slots[slot].push(element);
    }
}

/// Whether a list such as `wheel, .glass, door.left` names a member or its classes. `*` names all.
fn selects(selectors: &str, slot: &[&Element]) -> bool {
    let has_class =
        |class| slot.iter().filter_map(|element| element.get("class")).flat_map(words).any(|own| own == class);
    words(selectors).any(|selector| {
        let mut parts = selector.split('.');
        let named = parts.next().is_some_and(|name| ["", "*"].contains(&name) || slot[0].get("name") == Some(name));
        named && parts.all(has_class)
    })
}

impl Reader<'_, '_> {
    /// Draws a `<model>`, or an `<asset>` within another and those that override it.
    pub(super) fn draw_asset(&mut self, elements: &[&Element], around: &Setting) -> Result<()> {
        let bases = elements.iter().map(|element| self.bases(element)).collect::<Result<Vec<_>>>()?;
        let chains = bases.iter().zip(elements).map(|(bases, &own)| bases.iter().map(|base| &**base).chain([own]));
        let layers: Vec<_> = chains.flatten().collect();

        let mut members = Members::default();
        let mut nested = Members::default();
        let mut matrix = DMat4::IDENTITY;
        let mut material = None;
        for &layer in &layers {
            self.within(layer, |reader| {
                matrix = reader.matrix(layer)?.unwrap_or_default() * matrix;
                material = reader.material(layer)?.or(material.take());
                reader.add_members(layer, &mut members, &mut nested)
            })?;
        }
        let outermost = elements[elements.len() - 1];
        self.within(outermost, |reader| {
            let inside = reader.add_node(outermost, matrix, material, around)?;
            let mut known = HashMap::new();
            for (number, slot) in members.slots.iter().enumerate() {
                let mut picked = slot.iter().any(|element| element.is(&["assetmesh"]));
                for pick in layers.iter().map(|layer| layer.get("pick")) {
                    reader.spend_on_selection(pick.unwrap_or_default(), slot)?;
                    picked &= pick.is_none_or(|pick| selects(pick, slot));
                }
                if picked && !slot.iter().copied().any(is_hidden) {
                    let entries = reader.member_entries(&members, number, &mut known)?;
                    reader.draw_mesh(slot, &entries, &inside)?;
                }
            }
            let mut shown = nested.slots.iter().filter(|slot| !slot.iter().copied().any(is_hidden));
            shown.try_for_each(|slot| reader.draw_asset(slot, &inside))
        })
    }

    /// The assets that `src` leads through, furthest first.
    fn bases(&mut self, element: &Element) -> Result<Vec<Rc<Element>>> {
        self.within(element, |reader| match reader.documents.follow(element, "src", &["asset", "model"])? {
            Some(base) => Ok([reader.bases(&base)?, vec![base]].concat()),
            None => Ok(Vec::new()),
        })
    }

    fn add_members<'a>(
        &mut self,
        layer: &'a Element,
        members: &mut Members<'a>,
        nested: &mut Members<'a>,
    ) -> Result<()> {
        let mut names = HashSet::new();
        let mut matching = Vec::new();
        for child in layer.children.iter().map(|child| &**child) {
            self.spend(child.attribute_bytes / 16)?;
            match (child.tag.as_str(), child.get("name"), child.get("match")) {
                ("asset", ..) => nested.add(child),
                ("assetmesh" | "assetdata", None, Some(selectors)) => matching.push((child, selectors)),
                ("assetmesh" | "assetdata", name, _) => {
                    ensure!(
                        name.is_none_or(|name| names.insert(name)),
                        Parse,
                        "the name of {child} is not unique in it"
                    );
                    members.add(child);
                }
                _ => self.skip(child),
            }
        }
        for (child, selectors) in matching {
            for slot in &mut members.slots {
                self.spend_on_selection(selectors, slot)?;
                if slot[0].tag == child.tag && selects(selectors, slot) {
                    slot.push(child);
                }
            }
        }
        Ok(())
    }

    fn spend_on_selection(&mut self, selectors: &str, slot: &[&Element]) -> Result<()> {
        let searched: usize = slot.iter().map(|element| 1 + element.attribute_bytes / 64).sum();
        self.spend(searched.saturating_mul(1 + selectors.len() / 8))
    }

    /// For each of a member's elements in turn: what it `includes`, and then its own entries.
    fn member_entries(
        &mut self,
        members: &Members<'_>,
        slot: usize,
        known: &mut HashMap<usize, Rc<Entries>>,
    ) -> Result<Rc<Entries>> {
        if let Some(known) = known.get(&slot) {
            return Ok(known.clone());
        }
        let mut entries = Entries::new();
        for element in &members.slots[slot] {
            let own = self.entries(element)?;
            self.within(element, |reader| {
                for name in words(element.get("includes").unwrap_or_default()) {
                    let absent = || error!(Missing, "it includes {}, which its asset lacks", quoted(name.as_bytes()));
                    let included =
                        reader.member_entries(members, *members.by_name.get(name).ok_or_else(absent)?, known)?;
                    reader.merge(&mut entries, &included)?;
                }
                reader.merge(&mut entries, &own)
            })?;
        }
        Ok(known.entry(slot).or_insert(entries.into()).clone())
    }
}
