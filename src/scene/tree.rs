//! The tree of nodes. It is stored flat, so no depth of nesting can overflow the stack.

use glam::Mat4;

use super::siblings::Siblings;
use super::{Camera, Color, DecalRing, Mesh, Node, NodeId, ToneMapping};
use crate::error::{ensure, error};
use crate::{Error, Result};

#[derive(Clone, Debug)]
struct Entry {
    node: Node,
    parent: Option<NodeId>,
    /// Among its siblings.
    place: u32,
    children: Siblings,
}

#[derive(Clone, Debug, Default)]
struct Slot {
    generation: u32,
    entry: Option<Entry>,
}

/// A node, with what it inherits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Placed<'a> {
    /// Its name in the scene.
    pub id: NodeId,
    /// The node.
    pub node: &'a Node,
    /// From its own space to the world.
    pub world: Mat4,
    /// Whether it and all above it are visible.
    pub visible: bool,
}

/// Trees of nodes. A clone shares its geometries, materials and images.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// What shows where nothing is drawn; `None` is transparent black.
    pub background: Option<Color>,
    /// How light that is too bright for the screen is shown. By default it is clipped.
    pub tone_mapping: ToneMapping,
    slots: Vec<Slot>,
    free: Vec<u32>,
    roots: Siblings,
    #[cfg(feature = "models")]
    pub(crate) decoded: super::decoded::DecodedImages,
}

impl Scene {
    /// A scene with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node with no parent.
    pub fn add(&mut self, node: impl Into<Node>) -> NodeId {
        self.insert(None, node.into())
    }

    /// Adds a node as the last child of `parent`.
    pub fn add_child(&mut self, parent: NodeId, node: impl Into<Node>) -> Result<NodeId> {
        self.entry(parent)?;
        Ok(self.insert(Some(parent), node.into()))
    }

    fn insert(&mut self, parent: Option<NodeId>, node: Node) -> NodeId {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        let id = NodeId { slot, generation: self.slots[slot as usize].generation };
        let place = self.siblings(parent).push(id);
        self.slots[slot as usize].entry = Some(Entry { node, parent, place, children: Siblings::default() });
        id
    }

    /// Removes a node and all below it, and returns the node. The time does not depend on how many siblings it has.
    pub fn remove(&mut self, id: NodeId) -> Result<Node> {
        self.unlink(id)?;
        let Entry { node, children, .. } = self.vacate(id);
        let mut pending = Vec::from_iter(children.iter());
        while let Some(below) = pending.pop() {
            pending.extend(self.vacate(below).children.iter());
        }
        #[cfg(feature = "models")]
        self.decoded.forget_unused();
        Ok(node)
    }

    /// Takes a node out of its parent's list.
    fn unlink(&mut self, id: NodeId) -> Result<()> {
        let &Entry { parent, place, .. } = self.entry(id)?;
        if self.siblings(parent).remove(place) {
            let siblings = std::mem::take(self.siblings(parent));
            for (place, sibling) in (0..).zip(siblings.iter()) {
                self.entry_mut(sibling).expect("the tree links only to nodes that exist").place = place;
            }
            *self.siblings(parent) = siblings;
        }
        Ok(())
    }

    fn vacate(&mut self, id: NodeId) -> Entry {
        let slot = &mut self.slots[id.slot as usize];
        slot.generation = slot.generation.wrapping_add(1);
        self.free.push(id.slot);
        slot.entry.take().expect("the tree links only to nodes that exist")
    }

    /// Moves a node under `parent`, or to the top. Its own matrix stays. A node cannot go below itself.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        self.entry(id)?;
        if let Some(parent) = parent {
            self.entry(parent)?;
            let cycles = self.ancestry(parent).any(|above| above == id);
            ensure!(!cycles, Argument, "{} cannot be its own ancestor", self.label(id));
        }
        self.unlink(id)?;
        let place = self.siblings(parent).push(id);
        let entry = self.entry_mut(id)?;
        (entry.parent, entry.place) = (parent, place);
        Ok(())
    }

    fn siblings(&mut self, parent: Option<NodeId>) -> &mut Siblings {
        match parent {
            None => &mut self.roots,
            Some(parent) => &mut self.entry_mut(parent).expect("the parent was checked").children,
        }
    }

    fn entry(&self, id: NodeId) -> Result<&Entry> {
        let slot = self.slots.get(id.slot as usize).filter(|slot| slot.generation == id.generation);
        slot.and_then(|slot| slot.entry.as_ref()).ok_or_else(absent)
    }

    fn entry_mut(&mut self, id: NodeId) -> Result<&mut Entry> {
        let slot = self.slots.get_mut(id.slot as usize).filter(|slot| slot.generation == id.generation);
        slot.and_then(|slot| slot.entry.as_mut()).ok_or_else(absent)
    }

    /// The node, then its parent, and so on up.
    fn ancestry(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    /// A node.
    pub fn node(&self, id: NodeId) -> Result<&Node> {
        Ok(&self.entry(id)?.node)
    }

    /// A node, for writing.
    pub fn node_mut(&mut self, id: NodeId) -> Result<&mut Node> {
        Ok(&mut self.entry_mut(id)?.node)
    }

    /// A node's mesh, for writing.
    pub fn mesh_mut(&mut self, id: NodeId) -> Result<&mut Mesh> {
        ensure!(self.node(id)?.mesh.is_some(), Missing, "{} has no mesh", self.label(id));
        Ok(self.node_mut(id)?.mesh.as_mut().expect("it was just seen"))
    }

    /// A node's ring of decals, for writing.
    pub fn decals_mut(&mut self, id: NodeId) -> Result<&mut DecalRing> {
        ensure!(self.node(id)?.decals.is_some(), Missing, "{} has no ring of decals", self.label(id));
        Ok(self.node_mut(id)?.decals.as_mut().expect("it was just seen"))
    }

    /// How messages name a node: by its name or that of the nearest above it, and by its number, as names repeat.
    #[cold]
    fn label(&self, id: NodeId) -> String {
        let mut names = self.ancestry(id).filter_map(|above| Some((above, &self.node(above).ok()?.name)));
        match names.find(|(_, name)| !name.is_empty()) {
            Some((named, name)) if named == id => format!("node {name:?} ({id})"),
            Some((_, name)) => format!("node {id}, below {name:?}"),
            None => format!("node {id}"),
        }
    }

    /// An error about what a node carries, with the node in front.
    pub(crate) fn blame(&self, id: NodeId, error: Error) -> Error {
        error.within(self.label(id))
    }

    /// Whether the node exists, and it and all above it are visible.
    #[cfg(feature = "render")]
    pub(crate) fn is_shown(&self, id: NodeId) -> bool {
        self.ancestry(id).all(|above| self.node(above).is_ok_and(|node| node.visible))
    }

    /// Every node, for writing, in no stated order.
    pub fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.slots.iter_mut().filter_map(|slot| Some(&mut slot.entry.as_mut()?.node))
    }

    /// The nodes without a parent, in the order added.
    pub fn roots(&self) -> &[NodeId] {
        self.roots.as_slice()
    }

    /// The nodes right below one, in the order added.
    pub fn children(&self, id: NodeId) -> &[NodeId] {
        self.entry(id).map_or(&[], |entry| entry.children.as_slice())
    }

    /// The node right above one.
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        self.entry(id).ok()?.parent
    }

    /// The first node of this name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.walk().find(|placed| placed.node.name == name).map(|placed| placed.id)
    }

    /// From a node's space to the world. To have every node's, [`walk`](Self::walk).
    pub fn world_matrix(&self, id: NodeId) -> Result<Mat4> {
        // Multiplied from the top, to round as a walk does.
        let ancestry: Vec<NodeId> = self.ancestry(id).collect();
        ancestry.into_iter().rev().try_fold(Mat4::IDENTITY, |world, id| Ok(world * self.node(id)?.matrix))
    }

    /// The camera that a node carries, where the node now is.
    pub fn camera(&self, id: NodeId) -> Result<Camera> {
        let node = self.node(id)?;
        let projection = node.camera.ok_or_else(|| error!(Missing, "{} has no camera", self.label(id)))?;
        Ok(Camera::new(projection, self.world_matrix(id)?))
    }

    /// Every node, hidden ones too, depth first: a parent comes before its children.
    pub fn walk(&self) -> impl Iterator<Item = Placed<'_>> {
        let mut levels = vec![(self.roots.with_gaps().iter(), Mat4::IDENTITY, true)];
        std::iter::from_fn(move || {
            loop {
                let (rest, above, shown) = levels.last_mut()?;
                let Some(&id) = rest.find(|&&id| id != NodeId::GAP) else {
                    levels.pop();
                    continue;
                };
                let Entry { node, children, .. } = self.entry(id).ok()?;
                let world = *above * node.matrix;
                let visible = *shown && node.visible;
                if !children.is_empty() {
                    levels.push((children.with_gaps().iter(), world, visible));
                }
                return Some(Placed { id, node, world, visible });
            }
        })
    }

    /// Every mesh with its place in the world, in the order of [`walk`](Self::walk).
    pub fn meshes(&self) -> impl Iterator<Item = (Placed<'_>, &Mesh)> {
        self.walk().filter_map(|placed| Some((placed, placed.node.mesh.as_ref()?)))
    }
}

fn absent() -> Error {
    error!(IndexRange, "the scene has no node with that id; it was removed, or belongs to another scene")
}
