//! Extensions that depend on a primitive's vertices.

use serde_json::Value;

use crate::Result;
use crate::io::gltf::extensions::{DRACO, MESHOPTS, members};
use crate::io::gltf::json::{Member, Rest};
use crate::io::gltf::schema::Root;
use crate::warning::{WarningKind, Warnings};

/// What a primitive has lost since it was read.
#[derive(Clone, Copy)]
pub(super) struct Losses {
    pub vertex_order: bool,
    pub attributes: bool,
}

/// Whether an object has, at any depth, a member whose name has one of these words.
fn mentions(value: &Value, words: &[&str]) -> bool {
    let is_named = |key: &str| words.iter().any(|word| key.to_lowercase().contains(word));
    match value {
        Value::Array(values) => values.iter().any(|value| mentions(value, words)),
        _ => members(value).any(|(key, value)| key != "extras" && (is_named(key) || mentions(value, words))),
    }
}

/// Vendors add extensions freely, so they are told by the members that they have.
fn is_stale(name: &str, described: &Value, losses: Losses) -> bool {
    // A feature with no attribute and no texture is the number of the vertex.
    let mut features = described["featureIds"].as_array().into_iter().flatten();
    let names_vertices = features.any(|feature| !mentions(feature, &["attribute", "texture"]))
        || name.ends_with("_ngon_encoding")
        || mentions(described, &["indices", "accessor", "vertex", "vertices", "visibility", "silhouette"]);
    losses.vertex_order && names_vertices
        || losses.attributes && mentions(described, &["attribute", "texcoord", "texture"])
}

/// The names of the extensions that were dropped from something.
#[derive(Default)]
pub(super) struct Dropped(std::collections::BTreeSet<String>);

impl Dropped {
    /// Removes the extensions of a mesh or a primitive that would now name the wrong data.
    pub fn prune(&mut self, owner: &mut Rest, losses: Losses, warnings: &mut Warnings) {
        let stale = owner.extensions().filter(|(name, described)| is_stale(name, described, losses));
        for name in stale.map(|entry| entry.0.clone()).collect::<Vec<_>>() {
            owner.remove_extension(&name);
            let message =
                format!("dropped the extension {name:?} from a mesh, since the vertices that it names changed");
            warnings.add(WarningKind::Dropped, message);
            self.0.insert(name);
        }
    }

    /// Stops declaring those that nothing has any more.
    pub fn undeclare(mut self, root: &mut Root) -> Result<()> {
        if !self.0.is_empty() {
            root.walk(&mut |rest| self.0.retain(|name| rest.extension(name).is_none()))?;
            root.extensions_used.items().retain(|name| !self.0.contains(&**name));
        }
        Ok(())
    }
}

/// Removes the compressed copies of geometry that is also there plainly. The two might no longer match.
pub(super) fn remove_compressed_copies(root: &mut Root, warnings: &mut Warnings) {
    for name in MESHOPTS.into_iter().chain([DRACO]) {
        if root.uses(name) {
            warnings.add(WarningKind::Dropped, format!("dropped the compressed copy of the geometry ({name})"));
            root.undeclare(name);
        }
        root.primitives_mut().for_each(|primitive| drop(primitive.rest.remove_extension(name)));
        root.buffer_views.iter_mut().for_each(|view| drop(view.rest.remove_extension(name)));
        root.buffers.iter_mut().for_each(|buffer| drop(buffer.rest.remove_extension(name)));
    }
}
