//! Model files. Matrices cross as lists of columns.

use std::path::{Path, PathBuf};

use meshlane::Result;
use meshlane::buffer::Attribute;
use meshlane::geometry::{Geometry, MaterialIndex};
use meshlane::glam::DVec3;
use meshlane::io::{self, Animator, FileFormat, ReadOptions};
use meshlane::units::Duration;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Table, Triangles, bytes_of, collected};
use crate::call::{Shared, detached, run};
use crate::geometry::{Contents, contents};
use crate::material::Fields;
use crate::recipe::{Report, Steps, Warnings, listed, report_of};
use crate::shapes::{Defects, defects_of};
use crate::world::World;

/// A model that a node places further out than this is brought to the origin, before it is rounded to f32.
const FAR: f64 = 1024.0;

#[pyclass(frozen, module = "meshlane._native")]
pub struct Model(Shared<io::Model>);

/// A joint's name, parent and inverse bind matrix.
type Joint = (String, Option<usize>, [f32; 16]);

/// A part's number, matrix, skeleton, joint matrices and morph weights.
type Placement = (usize, [f64; 16], Option<usize>, Vec<[f32; 16]>, Vec<f32>);

/// A part's name, contents, group names, and the material for each material index.
type Part = (String, Contents, Vec<String>, Vec<Option<usize>>);

/// The further folders that may be read from, and a function that reads files in place of the disk.
#[derive(FromPyObject)]
struct Access(Vec<PathBuf>, Option<Py<PyAny>>);

impl Access {
    fn options(self) -> ReadOptions {
        let options = self.0.into_iter().fold(ReadOptions::default(), ReadOptions::allow_path);
        let Some(read_file) = self.1 else { return options };
        options.file_system(move |path: &Path| {
            Ok(Python::attach(|py| read_file.call1(py, (path,))?.extract::<Vec<u8>>(py))?)
        })
    }
}

/// Named attributes, and the triangles.
#[derive(FromPyObject)]
struct Arrays(Vec<(String, Table)>, Option<Triangles>);

impl Arrays {
    fn set_in(&self, geometry: &mut Geometry) -> Result<()> {
        for (name, values) in &self.0 {
            geometry.set_attribute(name, Attribute::from_stream(values.stream())?);
        }
        if let Some(triangles) = &self.1 {
            geometry.set_index(collected(triangles.indices().iter())?);
            geometry.set_primitive(meshlane::geometry::Primitive::Triangles);
        }
        geometry.validate()
    }
}

/// A part's material and its skeleton, where they are to change.
type Bindings = (Option<usize>, Option<usize>);

fn bind(model: &mut io::Model, part: usize, (material, skeleton): Bindings) -> Result<()> {
    material.map_or(Ok(()), |material| model.set_part_materials(part, &[Some(material)]))?;
    skeleton.map_or(Ok(()), |skeleton| model.set_skeleton(part, skeleton))
}

/// Lends the model about the origin, and returns where that origin is.
fn near_origin<R>(model: &io::Model, use_model: impl FnOnce(&io::Model) -> Result<R>) -> Result<(R, Option<[f64; 3]>)> {
    if model.placed_parts().iter().all(|placed| placed.1.w_axis.abs().max_element() <= FAR) {
        return Ok((use_model(model)?, None));
    }
    let mut centered = model.clone();
    let offset = centered.center()?;
    Ok((use_model(&centered)?, Some((-offset).to_array())))
}

impl Model {
    fn loaded(model: io::Model) -> (Self, Warnings) {
        let warnings = listed(model.warnings());
        (Self(Shared::new(model)), warnings)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new() -> Self {
        Self(Shared::new(io::Model::default()))
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, access: Access) -> PyResult<(Self, Warnings)> {
        detached(py, || access.options().read(path).map(Self::loaded))
    }

    #[staticmethod]
    fn from_bytes(
        py: Python<'_>,
        data: &[u8],
        format: &str,
        folder: Option<PathBuf>,
        access: Access,
    ) -> PyResult<(Self, Warnings)> {
        detached(py, || {
            access.options().read_bytes(data, FileFormat::from_extension(format)?, folder.as_deref()).map(Self::loaded)
        })
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<Warnings> {
        detached(py, || Ok(listed(&self.0.read().write(path)?)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>, format: &str) -> PyResult<(Bound<'py, PyBytes>, Warnings)> {
        let (bytes, warnings) = detached(py, || self.0.read().to_bytes(FileFormat::from_extension(format)?))?;
        Ok((bytes_of(py, &bytes)?, listed(&warnings)))
    }

    fn dependencies(&self, py: Python<'_>) -> Vec<PathBuf> {
        py.detach(|| self.0.read().dependencies().to_vec())
    }

    /// How many parts, materials and skeletons there are.
    fn counts(&self, py: Python<'_>) -> [usize; 3] {
        py.detach(|| {
            let model = self.0.read();
            [model.parts().len(), model.material_count(), model.skeletons().len()]
        })
    }

    fn part(&self, py: Python<'_>, number: usize) -> PyResult<Option<Part>> {
        let Some(part) = py.detach(|| self.0.read().parts().get(number).cloned()) else { return Ok(None) };
        let groups = part.geometry().groups();
        let names = (0..groups.len()).map(|group| part.group_name(group).to_owned());
        let indices = 0..=groups.iter().map(|group| group.material.0).max().unwrap_or(0).min(1 << 20);
        let materials = indices.map(|index| part.material(MaterialIndex(index)));
        Ok(Some((part.name().to_owned(), contents(py, part.geometry())?, names.collect(), materials.collect())))
    }

    /// Its warnings would list what one geometry never holds, and the model loses nothing.
    fn merged(&self, py: Python<'_>) -> PyResult<(Contents, Option<[f64; 3]>)> {
        let ((geometry, _), origin) = detached(py, || near_origin(&self.0.read(), io::Model::to_geometry))?;
        Ok((contents(py, &geometry)?, origin))
    }

    /// With the origin that it works about, and the origin of its trees in the parts' space.
    fn world(&self, py: Python<'_>) -> PyResult<(World, Option<[f64; 3]>, [f64; 3])> {
        let first_place =
            |model: &io::Model| model.placed_parts().first().map_or(DVec3::ZERO, |it| it.1.w_axis.truncate());
        run(py, |context| {
            let model = self.0.read();
            let ((world, place), origin) = near_origin(&model, |near| Ok((near.world(context)?, first_place(near))))?;
            // A model with no node tree is centred by moving its vertices.
            let of_trees = origin.map_or(DVec3::ZERO, |origin| DVec3::from(origin) - first_place(&model) + place);
            Ok((World(Shared::new(world)), origin, of_trees.to_array()))
        })
    }

    fn pose_world(&self, py: Python<'_>, world: &World, clip: Option<Clip>, time: f32) -> PyResult<()> {
        let pose = |model: &io::Model| posed(model, clip, time)?.pose_world(&mut world.0.write());
        detached(py, || near_origin(&self.0.read(), pose).map(drop))
    }

    fn defects(&self, py: Python<'_>) -> PyResult<Defects> {
        run(py, |context| self.0.read().diagnose(context).map(defects_of))
    }

    fn add(&self, py: Python<'_>, name: &str, arrays: Arrays, origin: [f64; 3], bindings: Bindings) -> PyResult<usize> {
        detached(py, || {
            let mut geometry = Geometry::new();
            arrays.set_in(&mut geometry)?;
            let mut model = self.0.write();
            model.add_at(name, geometry, None, DVec3::from(origin));
            let part = model.parts().len() - 1;
            bind(&mut model, part, bindings).map(|()| part)
        })
    }

    /// The new vertices start as copies of the old ones in `source`, or as the old ones, less the `dropped` attributes.
    fn replace(
        &self,
        py: Python<'_>,
        part: usize,
        arrays: Arrays,
        start: (Option<Triangles>, Vec<String>, bool, bool),
        bindings: Bindings,
    ) -> PyResult<()> {
        let (source, dropped, keeps_targets, keeps_groups) = start;
        detached(py, || {
            let mut model = self.0.write();
            let old = model.parts()[part].geometry();
            let mut geometry = match &source {
                Some(source) => old.gather(&collected(source.indices().iter())?)?,
                None => old.try_clone()?,
            };
            geometry.retain_attributes(|name| dropped.iter().all(|other| other != name));
            if !keeps_targets {
                geometry.take_morph_targets();
            }
            if !keeps_groups {
                geometry.clear_groups();
            }
            arrays.set_in(&mut geometry)?;
            model.parts_mut()[part].set_geometry(geometry);
            bind(&mut model, part, bindings)
        })
    }

    fn materials(&self, py: Python<'_>) -> PyResult<Vec<Fields>> {
        detached(py, || {
            let model = self.0.read();
            (0..model.material_count()).map(|number| Fields::of(&model, number)).collect()
        })
    }

    /// Without a number it adds one. Returns the number.
    fn set_material(&self, py: Python<'_>, number: Option<usize>, material: Fields) -> PyResult<usize> {
        detached(py, || {
            let mut model = self.0.write();
            let number = number.unwrap_or(model.material_count());
            material.set_in(&mut model, number).map(|()| number)
        })
    }

    fn run(&self, py: Python<'_>, steps: Steps) -> PyResult<Report> {
        let recipe = steps.recipe()?;
        run(py, |context| recipe.run(context, &mut self.0.write()).map(report_of))
    }

    fn center(&self, py: Python<'_>) -> PyResult<[f64; 3]> {
        detached(py, || Ok(self.0.write().center()?.to_array()))
    }

    /// Each clip's name and seconds.
    fn clips(&self, py: Python<'_>) -> Vec<(String, f32)> {
        py.detach(|| {
            self.0.read().clips().iter().map(|clip| (clip.name().to_owned(), clip.duration().value())).collect()
        })
    }

    fn skeletons(&self, py: Python<'_>) -> Vec<(String, Vec<Joint>)> {
        let joint = |joint: &io::Joint| (joint.name.clone(), joint.parent, joint.inverse_bind_matrix.to_cols_array());
        let skeleton = |each: &io::Skeleton| (each.name().to_owned(), each.joints().iter().map(joint).collect());
        py.detach(|| self.0.read().skeletons().iter().map(skeleton).collect())
    }

    fn placements(&self, py: Python<'_>, clip: Option<Clip>, time: f32) -> PyResult<Vec<Placement>> {
        detached(py, || {
            let animator = posed(&self.0.read(), clip, time)?;
            let placements = animator.poses().map(|pose| {
                let joints = pose.joint_matrices.iter().map(|matrix| matrix.to_cols_array()).collect();
                (pose.part, pose.matrix.to_cols_array(), pose.skeleton, joints, pose.morph_weights.to_vec())
            });
            Ok(placements.collect())
        })
    }
}

fn posed(model: &io::Model, clip: Option<Clip>, time: f32) -> Result<Animator> {
    let mut animator = Animator::new(model)?;
    if let Some(clip) = clip {
        animator.sample(clip.number(model)?, Duration::from_value(time))?;
    }
    Ok(animator)
}

#[derive(FromPyObject)]
enum Clip {
    Named(String),
    Numbered(usize),
}

impl Clip {
    fn number(self, model: &io::Model) -> Result<usize> {
        match self {
            Self::Named(name) => model.find_clip(&name),
            Self::Numbered(number) => Ok(number),
        }
    }
}
