//! A geometry's contents as arrays.

use meshlane::buffer::{Attribute, Element, Format};
use meshlane::geometry::{Attributes, Geometry, NORMAL, POSITION, TANGENT, UV};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::arrays::{Numbers, Output};
use crate::call::detached;

type Named = Vec<(String, Py<PyAny>)>;

/// Attributes, triangles, lines, each morph target's name and attributes, whether those are offsets, and each group's
/// first triangle, count and material index.
pub type Contents = (Named, Numbers, Numbers, Vec<(String, Named)>, bool, Vec<(usize, usize, u32)>);

pub fn contents(py: Python<'_>, geometry: &Geometry) -> PyResult<Contents> {
    let mut triangles = Numbers::new(py, &[geometry.triangle_count(), 3])?;
    let mut lines = Numbers::new(py, &[geometry.segment_count(), 2])?;
    py.detach(|| {
        triangles.unsigned().as_chunks_mut().0.iter_mut().zip(geometry.triangles()).for_each(|(to, from)| *to = from);
        lines.unsigned().as_chunks_mut().0.iter_mut().zip(geometry.segments()).for_each(|(to, from)| *to = from);
    });
    let targets =
        geometry.morph_targets().iter().map(|target| Ok((target.name.clone(), named(py, &target.attributes)?)));
    let groups = geometry.groups().iter().filter(|_| geometry.triangle_count() > 0).map(|group| {
        let (slot, count) = geometry.triangle_run(group.start, group.count);
        (slot / 3, count, group.material.0)
    });
    let attributes = named(py, geometry.attributes())?;
    let targets = targets.collect::<PyResult<_>>()?;
    Ok((attributes, triangles, lines, targets, geometry.morph_relative(), groups.collect()))
}

fn named(py: Python<'_>, attributes: &Attributes) -> PyResult<Named> {
    let each = attributes.iter().map(|(name, attribute)| {
        let format = attribute.format();
        let is_real = format.is_float() || format.is_normalized() || [POSITION, NORMAL, TANGENT, UV].contains(&name);
        let array = match format {
            _ if is_real => copy::<f32>(py, attribute),
            Format::U32 => copy::<u32>(py, attribute),
            _ => copy::<i32>(py, attribute),
        };
        Ok((name.to_owned(), array?))
    });
    each.collect()
}

fn copy<T: Element>(py: Python<'_>, attribute: &Attribute) -> PyResult<Py<PyAny>> {
    let mut array = Output::<T>::new(py, &[attribute.len(), attribute.components()])?;
    detached(py, || array.stream()?.copy_from(attribute.view().stream()))?;
    array.into_py_any(py)
}
