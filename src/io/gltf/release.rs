//! Letting go of a file's own copy of its vertices, once every part is to be written anew.

use super::Source;
use super::accessor::view_bytes;
use super::fields::Fields;
use super::pack::{MESH_REFERENCES, OTHER_REFERENCES, VIEW_REFERENCES, remove_entries, used};
use super::read::is_understood;
use crate::Result;
use crate::buffer::arrays::{collected, try_collected};
use crate::model::document::Document;

impl Document for Source {
    fn has_roots(&self) -> bool {
        !self.roots.is_empty()
    }

    /// Frees the buffer views that only the parts' accessors read, if they are most of the data. Those accessors stay
    /// for their names and extras, with no data.
    fn release_geometry(&mut self) -> Result<()> {
        let primitives: usize = self.document.list("meshes").iter().map(|mesh| mesh.list("primitives").len()).sum();
        let are_parts = primitives == self.origins.iter().map(|origin| origin.primitives.len()).sum::<usize>();
        if !are_parts || !self.document.list("extensionsUsed").iter().all(is_understood) {
            return Ok(());
        }
        let mut document = self.document.clone();
        let [in_meshes, elsewhere] = [MESH_REFERENCES, OTHER_REFERENCES].map(|by| used(&mut document, "accessors", by));
        let before = used(&mut document, "bufferViews", VIEW_REFERENCES);
        for (at, accessor) in document.list_mut("accessors").iter_mut().enumerate() {
            // The writer looks at integer texture coordinates again, to give them their format back.
            let is_looked_at = accessor["type"] == "VEC2" && accessor["componentType"] != 5126;
            if in_meshes[at] && !elsewhere[at] && !is_looked_at {
                ["bufferView", "byteOffset", "sparse", "min", "max"].iter().for_each(|key| drop(accessor.remove(key)));
            }
        }
        let after = used(&mut document, "bufferViews", VIEW_REFERENCES);
        let kept = collected(before.into_iter().zip(after).map(|(before, after)| after || !before))?;
        remove_entries(&mut document, "bufferViews", &kept, VIEW_REFERENCES);
        let views = try_collected(document.list("bufferViews").iter().map(|view| view_bytes(view, &self.buffers)))?;
        let held: usize = self.buffers.iter().map(|buffer| buffer.bytes().len()).sum();
        if views.iter().map(|bytes| bytes.len()).sum::<usize>() > held / 2 {
            return Ok(());
        }
        self.buffers = try_collected(views.into_iter().map(|bytes| collected(bytes.iter().copied()).map(Into::into)))?;
        for (number, view) in document.list_mut("bufferViews").iter_mut().enumerate() {
            (view["buffer"], view["byteOffset"]) = (number.into(), 0.into());
        }
        self.document = document;
        self.accessors.retain(|_, accessor| accessor.is_none());
        self.origins.iter_mut().for_each(|origin| origin.topology = None);
        Ok(())
    }
}
