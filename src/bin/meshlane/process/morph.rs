//! Morph targets' normals and tangents, made as the base's were.

use meshlane::Result;
use meshlane::buffer::{Attribute, Format};
use meshlane::geometry::{Geometry, MorphTarget, POSITION};

/// Replaces `name` in the targets that have it. `compute` gets the geometry with one target at full weight, and must
/// keep its triangles in order. It reads the positions and `inputs`.
pub fn remake_in_targets(
    geometry: &mut Geometry,
    name: &str,
    inputs: &[&str],
    mut compute: impl FnMut(&mut Geometry) -> Result<()>,
) -> Result<()> {
    let (Some(base), relative) = (geometry.attribute(name), geometry.morph_relative()) else { return Ok(()) };
    let remade = geometry.morph_targets().iter().map(|target| {
        let Some(old) = target.attributes.get(name) else { return Ok(None) };
        let mut morphed = morphed(geometry, target, inputs)?;
        compute(&mut morphed)?;
        let Some(values) = morphed.attribute(name).map(Attribute::view) else { return Ok(None) };
        let (base, mut remade) = (base.view(), Attribute::zeroed(old.len(), old.components(), Format::F32)?);
        remade.edit(|mut items| {
            let corners = geometry.triangles().flatten().zip(morphed.triangles().flatten());
            for (vertex, source) in corners.map(|(vertex, source)| (vertex as usize, source as usize)) {
                for component in 0..items.components().min(base.stream().components()) {
                    let start = if relative { base.stream().get(vertex, component) } else { 0.0 };
                    items.set(vertex, component, values.stream().get(source, component) - start);
                }
            }
            Ok(())
        })?;
        Ok(Some(remade))
    });
    let remade = remade.collect::<Result<Vec<_>>>()?;
    for (mut target, remade) in geometry.take_morph_targets().into_iter().zip(remade) {
        remade.into_iter().for_each(|remade| target.attributes.set(name, remade));
        geometry.add_morph_target(target)?;
    }
    Ok(())
}

fn morphed(geometry: &Geometry, target: &MorphTarget, inputs: &[&str]) -> Result<Geometry> {
    let mut morphed = Geometry::new();
    for (name, base) in geometry.attributes().iter().filter(|entry| entry.0 == POSITION || inputs.contains(&entry.0)) {
        let mut values = Attribute::zeroed(base.len(), base.components(), Format::F32)?;
        values.copy_from(base.view().stream())?;
        if let Some(change) = target.attributes.get(name).map(Attribute::view) {
            let (base, change) = (base.view(), change.stream());
            values.edit(|mut items| {
                for component in 0..items.components().min(change.components()) {
                    for vertex in 0..items.len().min(change.len()) {
                        let start = if geometry.morph_relative() { base.stream().get(vertex, component) } else { 0.0 };
                        items.set(vertex, component, start + change.get(vertex, component));
                    }
                }
                Ok(())
            })?;
        }
        morphed.set_attribute(name, values);
    }
    geometry.index().into_iter().for_each(|index| morphed.set_index(index.clone()));
    geometry.groups().iter().for_each(|group| morphed.add_group(group.start, group.count, group.material));
    morphed.set_primitive(geometry.primitive());
    Ok(morphed)
}
