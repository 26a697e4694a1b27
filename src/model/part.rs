//! One geometry of a model.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::lod::Lod;
use crate::Result;
use crate::buffer::Indices;
use crate::buffer::arrays::{collected, push};
use crate::geometry::{Geometry, MaterialIndex, Primitive, UV};

/// One geometry of a [`Model`](super::Model), in its own space: an OBJ object, an STL file or a glTF primitive. glTF
/// primitives that share their vertices are the groups of one part.
#[derive(Clone, Debug)]
pub struct Part {
    pub(crate) name: String,
    pub(crate) geometry: Arc<Geometry>,
    pub(crate) group_names: Vec<Arc<str>>,
    /// The model's surface for each material index. A single entry serves them all.
    pub(crate) surfaces: Vec<Option<usize>>,
    pub(crate) normal_map_uv: Cow<'static, str>,
    /// Whether its indices are to be as narrow as a GPU takes them, whatever its file had.
    pub(crate) is_cooked: bool,
    /// Whether a recipe made it of several parts.
    pub(crate) is_merged: bool,
    /// Whether its format says that it is shaded flat while it has no normals, as glTF does.
    pub(crate) is_flat_without_normals: bool,
    pub(crate) lods: Vec<Lod>,
    /// Which part of its glTF file it was read as. The writer takes the names, extras and extensions of that one.
    pub(crate) origin: Option<u32>,
}

/// Whole triangles, segments or points that use one material.
pub(crate) struct MaterialRun {
    pub slots: Range<usize>,
    /// The group that it is, and that group's material index.
    pub group: Option<(usize, MaterialIndex)>,
}

impl Part {
    pub(crate) fn new(name: &str, geometry: impl Into<Arc<Geometry>>) -> Self {
        let name = name.to_owned();
        let geometry = geometry.into();
        Self {
            name,
            geometry,
            group_names: Vec::new(),
            surfaces: Vec::new(),
            normal_map_uv: UV.into(),
            is_cooked: false,
            is_merged: false,
            is_flat_without_normals: false,
            lods: Vec::new(),
            origin: None,
        }
    }

    /// What the file calls it. It may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its vertices and primitives.
    pub fn geometry(&self) -> &Arc<Geometry> {
        &self.geometry
    }

    /// The geometry, for writing. One that a scene shares is copied first.
    pub fn geometry_mut(&mut self) -> &mut Geometry {
        Arc::make_mut(&mut self.geometry)
    }

    /// Replaces the geometry. Its groups take the names and materials of the old one's.
    pub fn set_geometry(&mut self, geometry: impl Into<Arc<Geometry>>) {
        self.geometry = geometry.into();
    }

    /// What the file calls one of the geometry's groups: its OBJ group or material, or its STL solid. It may be empty.
    pub fn group_name(&self, group: usize) -> &str {
        self.group_names.get(group).map_or("", |name| name)
    }

    /// The attribute that its normal map reads, and so the one that its tangents must follow. Only glTF can name
    /// another than `uv`.
    pub fn normal_map_uv(&self) -> &str {
        &self.normal_map_uv
    }

    /// Its levels of detail, unless its triangles have changed since they were made.
    pub(crate) fn lods(&self) -> impl Iterator<Item = &Lod> {
        self.lods.iter().filter(|lod| Some(lod.of_index) == self.geometry.index().map(Indices::id))
    }

    pub(crate) fn surface(&self, index: MaterialIndex) -> Option<usize> {
        match self.surfaces[..] {
            [only] => only,
            _ => *self.surfaces.get(index.0 as usize)?,
        }
    }

    pub(crate) fn surface_of(&self, run: &MaterialRun) -> Option<usize> {
        self.surface(run.group.map_or_else(MaterialIndex::default, |group| group.1))
    }
}

/// The slots of each triangle, segment or point of a list.
pub(crate) fn corners_per_element(geometry: &Geometry) -> usize {
    use Primitive::*;
    match geometry.primitive() {
        Triangles | TriangleStrip => 3,
        Lines | LineStrip => 2,
        Points => 1,
    }
}

/// Runs that cover a list once, in order: its groups, less any overlap, and what lies between them.
pub(crate) fn try_runs(geometry: &Geometry) -> Result<Vec<MaterialRun>> {
    let size = corners_per_element(geometry);
    let whole = |slot: usize| slot.min(geometry.stream_len()) / size * size;
    let mut groups = collected(geometry.groups().iter().enumerate())?;
    groups.sort_unstable_by_key(|&(number, group)| (group.start, number));
    let mut runs = Vec::new();
    let mut add = |slots: Range<usize>, group| {
        if slots.is_empty() { Ok(()) } else { push(&mut runs, MaterialRun { slots, group }) }
    };
    let mut done = 0;
    for (number, group) in groups {
        let start = whole(group.start).max(done);
        let end = whole(group.start.saturating_add(group.count)).max(start);
        add(done..start, None)?;
        add(start..end, Some((number, group.material)))?;
        done = end;
    }
    add(done..whole(usize::MAX), None)?;
    Ok(runs)
}

/// The same triangles or segments, with a strip written out as a list.
pub(crate) fn as_list(geometry: &Arc<Geometry>) -> Result<Arc<Geometry>> {
    let (primitive, index): (_, Vec<u32>) = match geometry.primitive() {
        Primitive::TriangleStrip => (Primitive::Triangles, collected(geometry.triangles())?.into_flattened()),
        Primitive::LineStrip => (Primitive::Lines, collected(geometry.segments())?.into_flattened()),
        _ => return Ok(geometry.clone()),
    };
    let size = corners_per_element(geometry);
    let mut list = geometry.try_clone()?;
    list.set_primitive(primitive);
    list.set_index(Indices::narrowest(index));
    list.clear_groups();
    list.reserve_groups(geometry.groups().len())?;
    for group in geometry.groups() {
        let elements = group.count.saturating_sub(size - 1);
        list.add_group(group.start.saturating_mul(size), elements.saturating_mul(size), group.material);
    }
    Ok(list.into())
}
