//! Where the document refers to accessors, buffer views, materials and what animations move.

use serde_json::Value;

use super::extensions::{INSTANCING, POINTER, VARIANTS};
use super::json::Id;
use super::schema::{Accessor, Channel, Primitive, Root};
use crate::animation::{Interpolation, Property};

pub(super) const PROPERTIES: [(&str, Property); 4] = [
    ("translation", Property::Translation),
    ("rotation", Property::Rotation),
    ("scale", Property::Scale),
    ("weights", Property::MorphWeights),
];

pub(super) const INTERPOLATIONS: [(&str, Interpolation); 3] =
    [("LINEAR", Interpolation::Linear), ("STEP", Interpolation::Step), ("CUBICSPLINE", Interpolation::Cubic)];

/// What an array is for. A buffer view holds arrays of one role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Vertices,
    /// The indices of a list of triangles.
    Triangles,
    Indices,
    /// The numbers of the items of a sparse accessor.
    Places,
    Other,
}

fn visit_value(value: &mut Value, visit: impl FnOnce(&mut Id)) {
    if let Some(mut id) = Id::of(value) {
        visit(&mut id);
        *value = id.0.into();
    }
}

impl Primitive {
    pub fn visit_accessors(&mut self, visit: &mut impl FnMut(&mut Id, Role)) {
        let attributes = self.targets.iter_mut().chain([&mut self.attributes]).flat_map(|semantics| &mut semantics.0);
        attributes.for_each(|entry| visit(&mut entry.1, Role::Vertices));
        self.indices.iter_mut().for_each(|indices| visit(indices, Role::Indices));
    }

    /// Visits each material that it can use.
    pub fn visit_materials(&mut self, mut visit: impl FnMut(&mut Id)) {
        self.material.iter_mut().for_each(&mut visit);
        let mappings =
            self.rest.extension_mut(VARIANTS).and_then(|variants| variants.get_mut("mappings")?.as_array_mut());
        for material in mappings.into_iter().flatten().filter_map(|mapping| mapping.get_mut("material")) {
            visit_value(material, &mut visit);
        }
    }
}

impl Root {
    pub fn visit_accessors(&mut self, visit: &mut impl FnMut(&mut Id, Role)) {
        self.primitives_mut().for_each(|primitive| primitive.visit_accessors(visit));
        self.visit_accessors_outside_meshes(&mut |accessor| visit(accessor, Role::Other));
    }

    pub fn visit_accessors_outside_meshes(&mut self, visit: &mut impl FnMut(&mut Id)) {
        self.skins.iter_mut().flat_map(|skin| &mut skin.inverse_bind_matrices).for_each(&mut *visit);
        for keyframes in self.animations.iter_mut().flat_map(|animation| animation.samplers.iter_mut()) {
            keyframes.input.iter_mut().chain(&mut keyframes.output).for_each(&mut *visit);
        }
        for node in self.nodes.iter_mut() {
            let attributes =
                node.rest.extension_mut(INSTANCING).and_then(|it| it.get_mut("attributes")?.as_object_mut());
            attributes.into_iter().flatten().for_each(|(_, accessor)| visit_value(accessor, &mut *visit));
        }
    }
}

impl Accessor {
    pub fn views(&self) -> impl Iterator<Item = Id> {
        let sparse = self.sparse.iter().flat_map(|sparse| [sparse.indices.buffer_view, sparse.values.buffer_view]);
        sparse.chain([self.buffer_view]).flatten()
    }

    pub fn views_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        let sparse = self.sparse.iter_mut().flat_map(|sparse| [&mut sparse.indices, &mut sparse.values]);
        self.buffer_view.iter_mut().chain(sparse.flat_map(|array| &mut array.buffer_view))
    }
}

impl Channel {
    /// What `KHR_animation_pointer` says that it animates.
    pub fn pointer(&self) -> Option<&str> {
        self.target.rest.extension(POINTER)?["pointer"]
            .as_str()
            .filter(|_| self.target.path.as_deref() == Some("pointer"))
    }

    pub fn set_pointer(&mut self, pointer: String) {
        if let Some(Value::Object(extension)) = self.target.rest.extension_mut(POINTER) {
            extension.insert("pointer".into(), pointer.into());
        }
    }

    /// The entry of one of the document's lists that it animates, and the path within that.
    pub fn subject(&self, list: &str) -> Option<(Id, &str)> {
        let Some(pointer) = self.pointer() else {
            return Some((self.target.node.filter(|_| list == "nodes")?, self.target.path.as_deref()?));
        };
        let (number, path) = pointer.strip_prefix('/')?.strip_prefix(list)?.strip_prefix('/')?.split_once('/')?;
        Some((Id(number.parse().ok()?), path))
    }

    /// The node and the whole property of it that it animates.
    pub fn property(&self) -> Option<(Id, Property)> {
        let (node, path) = self.subject("nodes")?;
        PROPERTIES.iter().find(|entry| entry.0 == path).map(|entry| (node, entry.1))
    }

    /// The node or mesh whose morph weights it animates, all of them or one.
    pub fn weights_of(&self, list: &str) -> Option<(Id, Option<usize>)> {
        let (owner, path) = self.subject(list)?;
        match path.strip_prefix("weights")? {
            "" => Some((owner, None)),
            one => Some((owner, Some(one.strip_prefix('/')?.parse().ok()?))),
        }
    }

    /// Makes it animate the same of another entry of the list.
    pub fn retarget(&mut self, list: &str, entry: Id) {
        match (self.pointer(), self.subject(list)) {
            (Some(_), Some((_, path))) => self.set_pointer(format!("/{list}/{}/{path}", entry.0)),
            _ => self.target.node = Some(entry),
        }
    }
}

pub(super) fn interpolation_of(name: Option<&str>) -> Option<Interpolation> {
    INTERPOLATIONS.iter().find(|entry| entry.0 == name.unwrap_or("LINEAR")).map(|entry| entry.1)
}
