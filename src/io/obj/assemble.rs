//! From OBJ's separately numbered lists to indexed geometries.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::Read;

use glam::DVec3;

use super::contents::{Contents, Elements, GroupStart, NONE};
use super::mtl::Library;
use super::parse::parse;
use crate::Result;
use crate::buffer::Indices;
use crate::buffer::arrays::{check_room_at, collected, push, repeated, reserve};
use crate::geometry::{COLOR, Geometry, MaterialIndex, NORMAL, POSITION, Primitive, UV};
use crate::io::references::References;
use crate::model::arrays::planar;
use crate::model::far::{Offset, TOLERANCE};
use crate::model::{Model, Part};
use crate::scene::Color;
use crate::warning::WarningKind;

pub(in crate::io) fn read(input: impl Read, references: &mut References<'_>) -> Result<Model> {
    let mut contents = parse(input)?;
    let mut model = Model { warnings: std::mem::take(&mut contents.warnings), ..Model::default() };
    model.origin = std::mem::take(&mut contents.origin);
    let libraries = std::mem::take(&mut model.origin.libraries);
    let mut library = Library::read(&libraries, references, &mut model)?;
    linearize(&mut contents.colors, &mut model);

    let mut objects = std::mem::take(&mut contents.objects);
    let mut used = repeated(false, contents.positions.len())?;
    for elements in objects.iter().flat_map(|object| &object.elements) {
        elements.positions.iter().for_each(|&position| used[position as usize] = true);
    }
    if !used.contains(&true) {
        // Vertices with nothing that names them are a point cloud.
        let points = &mut objects[0].elements[0];
        points.positions = collected(0..used.len() as u32)?;
        for (places, len) in [(&mut points.uvs, contents.uvs.len()), (&mut points.normals, contents.normals.len())] {
            if len == used.len() {
                *places = collected(0..len as u32)?;
            } else {
                model.warnings.count(WarningKind::Ignored, len, "ignored normals or texture coordinates of no vertex");
            }
        }
        used.fill(true);
    }
    let ends = collected(objects.iter().skip(1).map(|object| object.first_position).chain([used.len()]))?;
    let mut local = repeated(NONE, used.len())?;
    let shared = offset_of(0..used.len() as u32, &contents)?;
    for (object, end) in objects.into_iter().zip(ends) {
        check_room_at(model.nodes.len())?;
        // One offset keeps the objects' seams closed, but cannot serve sites that lie far apart.
        let corners = object.elements.iter().flat_map(|elements| elements.positions.iter().copied());
        let offset = if shared.error > TOLERANCE { offset_of(corners, &contents)? } else { shared };
        // A position that nothing names stays with the object that listed it.
        let mut unused = (object.first_position..end).filter(|&position| !used[position]).map(|at| at as u32);
        let mut parts = Vec::new();
        let kinds = object.elements.into_iter().zip([Primitive::Points, Primitive::Lines, Primitive::Triangles]);
        for (mut elements, primitive) in kinds.rev().filter(|(elements, _)| !elements.positions.is_empty()) {
            let sources = renumber(&mut elements.positions, &mut unused, &mut local)?;
            if primitive == Primitive::Triangles && !(elements.normals.is_empty() && object.smoothing.is_empty()) {
                fill_normals(&mut elements, &object.smoothing, &sources, &mut contents)?;
            }
            let runs = std::mem::take(&mut elements.runs);
            let len = elements.positions.len();
            let mut part = Part::new(&object.name, geometry(elements, &sources, &contents, offset)?);
            part.geometry_mut().set_primitive(primitive);
            add_groups(&mut part, &runs, len, |name| library.surface(name, &mut model))?;
            parts.push(part);
        }
        model.add_object(&object.name, parts, offset)?;
    }
    model.origin.libraries = libraries;
    model.origin.library_surfaces = model.surfaces.len();
    Ok(model)
}

fn offset_of(positions: impl Iterator<Item = u32> + Clone, contents: &Contents) -> Result<Offset> {
    if contents.remainders.is_empty() {
        Ok(Offset::default())
    } else {
        Offset::of(positions.map(|at| contents.exact(at)))
    }
}

fn linearize(colors: &mut [Option<[f32; 3]>], model: &mut Model) {
    let values = || colors.iter().flatten().flatten();
    let in_bytes = values().any(|&value| value > 1.0) && values().all(|value| value.fract() == 0.0);
    if in_bytes {
        model.warnings.add(
            WarningKind::Approximated,
            "the vertex colours are whole numbers above 1, so they were read as 0 to 255",
        );
    }
    let scale = if in_bytes { 255.0 } else { 1.0 };
    for color in colors.iter_mut().flatten() {
        *color = Color::srgb(color[0] / scale, color[1] / scale, color[2] / scale).to_array();
    }
}

/// Numbers the positions that `corners` and `extra` name from zero, in the file's order, and returns their places in
/// the file. `local` holds only `NONE`, before and after.
fn renumber(corners: &mut [u32], extra: impl Iterator<Item = u32>, local: &mut [u32]) -> Result<Vec<u32>> {
    let mut sources = Vec::new();
    for position in corners.iter().copied().chain(extra) {
        if std::mem::replace(&mut local[position as usize], 0) == NONE {
            push(&mut sources, position)?;
        }
    }
    if sources.len() == local.len() {
        sources.iter_mut().zip(0..).for_each(|(source, position)| *source = position);
    } else {
        sources.sort_unstable();
        sources.iter().zip(0..).for_each(|(&position, number)| local[position as usize] = number);
        corners.iter_mut().for_each(|corner| *corner = local[*corner as usize]);
    }
    sources.iter().for_each(|&position| local[position as usize] = NONE);
    Ok(sources)
}

/// Gives a number to each pair of a position and a key. A position's first key takes the position's own number.
struct Splitter<K> {
    entries: Vec<Entry<K>>,
    /// What does not fit in a short chain, so that the apex of a cone costs no more than any other corner.
    overflow: HashMap<(u32, K), u32>,
}

#[derive(Clone, Copy)]
struct Entry<K> {
    position: u32,
    key: Option<K>,
    next: u32,
}

impl<K: Copy + Eq + Hash> Splitter<K> {
    fn new(positions: usize) -> Result<Self> {
        let mut entries = Vec::new();
        reserve(&mut entries, positions)?;
        entries.extend((0..positions as u32).map(|position| Entry { position, key: None, next: NONE }));
        Ok(Self { entries, overflow: HashMap::new() })
    }

    #[inline]
    fn number(&mut self, position: u32, key: K) -> Result<u32> {
        const MAX_CHAIN: usize = 12;
        let fresh = self.entries.len() as u32;
        let mut at = position;
        for _ in 0..MAX_CHAIN {
            let entry = &mut self.entries[at as usize];
            if *entry.key.get_or_insert(key) == key {
                return Ok(at);
            } else if entry.next == NONE {
                entry.next = fresh;
                push(&mut self.entries, Entry { position, key: Some(key), next: NONE })?;
                return Ok(fresh);
            }
            at = entry.next;
        }
        self.overflow.try_reserve(1)?;
        let number = *self.overflow.entry((position, key)).or_insert(fresh);
        if number == fresh {
            push(&mut self.entries, Entry { position, key: Some(key), next: NONE })?;
        }
        Ok(number)
    }
}

/// Makes the normals that corners lack: smooth within a smoothing group, and flat outside one.
fn fill_normals(
    elements: &mut Elements,
    smoothing: &[(usize, u32)],
    sources: &[u32],
    contents: &mut Contents,
) -> Result<()> {
    let Elements { positions: corners, normals, .. } = elements;
    reserve(normals, corners.len() - normals.len())?;
    normals.resize(corners.len(), NONE);
    if !normals.contains(&NONE) {
        return Ok(());
    }
    let mut splitter = Splitter::new(sources.len())?;
    let mut sums = Vec::new();
    let mut smooth_corners = Vec::new();
    let mut changes = smoothing.iter().peekable();
    let mut group = 0;
    for (triangle, vertices) in corners.as_chunks::<3>().0.iter().enumerate() {
        group = changes.next_if(|change| change.0 == triangle * 3).map_or(group, |change| change.1);
        let point = |vertex: u32| contents.exact(sources[vertex as usize]);
        let [a, b, c] = vertices.map(point);
        let area = (b - a).cross(c - a);
        for (slot, &vertex) in (triangle * 3..).zip(vertices) {
            if normals[slot] != NONE {
                continue;
            } else if group == 0 {
                let flat = area.normalize_or_zero().as_vec3().to_array();
                if contents.normals.last() != Some(&flat) {
                    push(&mut contents.normals, flat)?;
                }
                normals[slot] = contents.normals.len() as u32 - 1;
            } else {
                normals[slot] = splitter.number(vertex, group)?;
                let missing = splitter.entries.len() - sums.len();
                reserve(&mut sums, missing)?;
                sums.resize(splitter.entries.len(), DVec3::ZERO);
                sums[normals[slot] as usize] += area;
                push(&mut smooth_corners, slot as u32)?;
            }
        }
    }
    let first = contents.normals.len() as u32;
    reserve(&mut contents.normals, sums.len())?;
    contents.normals.extend(sums.iter().map(|sum| sum.normalize_or_zero().as_vec3().to_array()));
    smooth_corners.iter().for_each(|&slot| normals[slot as usize] += first);
    Ok(())
}

fn geometry(elements: Elements, sources: &[u32], contents: &Contents, offset: Offset) -> Result<Geometry> {
    let Elements { positions: mut index, uvs, normals, .. } = elements;
    let has_uvs = !uvs.is_empty();
    let has_normals = !normals.is_empty();
    let mut splitter = Splitter::new(if has_uvs || has_normals { sources.len() } else { 0 })?;
    if has_uvs || has_normals {
        for (slot, vertex) in index.iter_mut().enumerate() {
            *vertex = splitter.number(*vertex, [&uvs, &normals].map(|list| list.get(slot).copied().unwrap_or(NONE)))?;
        }
    }
    drop((uvs, normals));
    let entries = &splitter.entries;
    let source = |vertex: usize| sources[entries.get(vertex).map_or(vertex, |entry| entry.position as usize)] as usize;
    let places = |list: usize| entries.iter().map(move |entry| entry.key.map_or(NONE, |key| key[list]) as usize);
    let vertices = 0..entries.len().max(sources.len());

    let mut geometry = Geometry::new();
    let positions = match offset.point == DVec3::ZERO {
        true => planar(vertices.clone().map(|vertex| contents.positions[source(vertex)]))?,
        false => planar(vertices.clone().map(|vertex| offset.subtracted_from(contents.exact(source(vertex) as u32))))?,
    };
    geometry.set_attribute(POSITION, positions);
    if has_normals {
        let normals = places(1).map(|place| contents.normals.get(place).copied().unwrap_or_default());
        geometry.set_attribute(NORMAL, planar(normals)?);
    }
    if has_uvs {
        geometry
            .set_attribute(UV, planar(places(0).map(|place| contents.uvs.get(place).copied().unwrap_or_default()))?);
    }
    let colors = vertices.map(|vertex| contents.colors.get(source(vertex)).copied().flatten());
    if !contents.colors.is_empty() && colors.clone().any(|color| color.is_some()) {
        geometry.set_attribute(COLOR, planar(colors.map(|color| color.unwrap_or([1.0; 3])))?);
    }
    index.shrink_to_fit();
    geometry.set_index(Indices::narrowest(index));
    Ok(geometry)
}

/// A group for each run. Runs share a place in the material list if they have one material, or none and one name.
fn add_groups(
    part: &mut Part,
    runs: &[GroupStart],
    len: usize,
    mut material: impl FnMut(&str) -> Result<usize>,
) -> Result<()> {
    if runs.iter().all(|run| run.group.is_empty() && run.material.is_empty()) {
        return Ok(());
    }
    part.geometry_mut().reserve_groups(runs.len())?;
    reserve(&mut part.group_names, runs.len())?;
    let mut slots = HashMap::new();
    let ends = runs.iter().skip(1).map(|run| run.start).chain([len]);
    for (run, end) in runs.iter().zip(ends) {
        let key = if run.material.is_empty() { ("", &*run.group) } else { (&*run.material, "") };
        slots.try_reserve(1)?;
        let slot = *slots.entry(key).or_insert(part.surfaces.len());
        if slot == part.surfaces.len() {
            push(&mut part.surfaces, (!run.material.is_empty()).then(|| material(&run.material)).transpose()?)?;
        }
        part.geometry_mut().add_group(run.start, end - run.start, MaterialIndex(slot as u32));
        part.group_names.push(if run.group.is_empty() { &run.material } else { &run.group }.clone());
    }
    Ok(())
}
