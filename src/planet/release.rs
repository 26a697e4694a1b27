//! Letting go of hidden chunks: those past their age, and then the oldest until the rest fit the budget.

use super::quad::{Cover, QuadNode};
use super::{PlanetHost, PlanetOptions};

struct Releaser<'a> {
    host: &'a mut dyn PlanetHost,
    /// Chunks that were last used before this update go, and `of_that_update` of those last used in it.
    cutoff: u64,
    of_that_update: usize,
    released: usize,
}

/// Notes when each hidden chunk below a node was last used.
fn note_hidden(node: &QuadNode, last_uses: &mut Vec<u64>) {
    for child in node.children.iter().flat_map(|children| children.iter()) {
        last_uses.extend((child.chunk.is_some() && child.shown != Cover::Itself).then_some(child.last_used));
        note_hidden(child, last_uses);
    }
}

/// Returns how many it released. `hidden` counts the built chunks that are not visible. The six sides always stay.
pub(super) fn release(
    roots: &mut [QuadNode; 6],
    host: &mut dyn PlanetHost,
    options: &PlanetOptions,
    update: u64,
    hidden: usize,
) -> usize {
    let most = options.most_hidden_chunks();
    let hidden = hidden - roots.iter().filter(|root| root.shown != Cover::Itself).count();
    let cutoff = options.release_after_updates.map_or(0, |age| (update + 1).saturating_sub(age.into()));
    let mut releaser = Releaser { host, cutoff, of_that_update: 0, released: 0 };
    if hidden > most {
        let mut last_uses = Vec::with_capacity(hidden);
        roots.iter().for_each(|root| note_hidden(root, &mut last_uses));
        last_uses.sort_unstable();
        let oldest = &last_uses[..hidden - most];
        let newest = oldest[oldest.len() - 1];
        if newest >= cutoff {
            releaser.cutoff = newest;
            // Under a cap on building, a chunk that this update used may be waiting for its siblings.
            let may_wait = newest == update && options.max_builds_per_update.is_some();
            releaser.of_that_update = if may_wait { 0 } else { oldest.iter().filter(|&&it| it == newest).count() };
        }
    } else if cutoff == 0 {
        return 0;
    }
    roots.iter_mut().for_each(|root| releaser.release_below(root, true));
    releaser.released
}

impl Releaser<'_> {
    /// `planned` says that the plan reached the node.
    fn release_below(&mut self, node: &mut QuadNode, planned: bool) {
        let children_planned = planned && node.wanted == Cover::Children;
        let mut needed = children_planned || node.shown == Cover::Children;
        for child in node.children_mut() {
            self.release_below(child, children_planned);
            let is_at_cutoff = child.last_used == self.cutoff && self.of_that_update > 0;
            let is_stale = child.shown != Cover::Itself && (child.last_used < self.cutoff || is_at_cutoff);
            if let Some(chunk) = child.chunk.take_if(|_| is_stale) {
                self.of_that_update -= usize::from(is_at_cutoff);
                self.released += 1;
                self.host.chunk_released(&chunk);
            }
            needed |= child.chunk.is_some() || child.children.is_some();
        }
        if !needed {
            node.children = None;
        }
    }
}
