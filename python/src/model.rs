//! Model files. Matrices cross as lists of columns.

use std::path::PathBuf;

use meshlane::buffer::Attribute;
use meshlane::geometry::Geometry;
use meshlane::io::{self, Animator, CookOptions, FileFormat};
use meshlane::units::{Angle, Duration};
use meshlane::{Error, ErrorKind, Result};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Table, Triangles};
use crate::call::{Shared, detached, run};
use crate::geometry::{Contents, contents};

#[pyclass(frozen, module = "meshlane._native")]
pub struct Model(Shared<io::Model>);

type Warnings = Vec<String>;

fn messages(warnings: &[meshlane::Warning]) -> Warnings {
    warnings.iter().map(ToString::to_string).collect()
}

/// A joint's name, parent and inverse bind matrix.
type Joint = (String, Option<usize>, [f32; 16]);

/// A part's number, matrix, skeleton, joint matrices and morph weights.
type Placement = (usize, [f64; 16], Option<usize>, Vec<[f32; 16]>, Vec<f32>);

impl Model {
    fn loaded(model: io::Model) -> (Self, Warnings) {
        let warnings = messages(model.warnings());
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
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<(Self, Warnings)> {
        detached(py, || io::Model::read(path).map(Self::loaded))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8], format: &str, folder: Option<PathBuf>) -> PyResult<(Self, Warnings)> {
        detached(py, || {
            io::Model::from_bytes(data, FileFormat::from_extension(format)?, folder.as_deref()).map(Self::loaded)
        })
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<Warnings> {
        detached(py, || Ok(messages(&self.0.read().write(path)?)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>, format: &str) -> PyResult<(Bound<'py, PyBytes>, Warnings)> {
        let (bytes, warnings) = detached(py, || self.0.read().to_bytes(FileFormat::from_extension(format)?))?;
        let copy = PyBytes::new_with(py, bytes.len(), |copy| {
            copy.copy_from_slice(&bytes);
            Ok(())
        });
        Ok((copy?, messages(&warnings)))
    }

    /// Each part's name, contents and group names.
    fn parts(&self, py: Python<'_>) -> PyResult<Vec<(String, Contents, Vec<String>)>> {
        let parts = py.detach(|| self.0.read().parts().to_vec());
        let each = parts.iter().map(|part| {
            let groups = (0..part.geometry().groups().len()).map(|group| part.group_name(group).to_owned());
            Ok((part.name().to_owned(), contents(py, part.geometry())?, groups.collect()))
        });
        each.collect()
    }

    /// Its warnings would list what one geometry never holds, and the model loses nothing.
    fn merged(&self, py: Python<'_>) -> PyResult<Contents> {
        contents(py, &detached(py, || self.0.read().to_geometry())?.0)
    }

    fn add(
        &self,
        py: Python<'_>,
        name: &str,
        attributes: Vec<(String, Table)>,
        triangles: Option<Triangles>,
    ) -> PyResult<()> {
        detached(py, || {
            let mut geometry = Geometry::new();
            for (name, values) in &attributes {
                geometry.set_attribute(name, Attribute::from_stream(values.stream())?);
            }
            if let Some(triangles) = &triangles {
                let mut index = Vec::new();
                let reserved = index.try_reserve_exact(triangles.indices().len());
                reserved.map_err(|_| Error::new(ErrorKind::OutOfMemory, "no memory for the triangles"))?;
                index.extend(triangles.indices().iter());
                geometry.set_index(index);
            }
            geometry.validate()?;
            self.0.write().add(name, geometry, None);
            Ok(())
        })
    }

    fn cook(
        &self,
        py: Python<'_>,
        crease_angle: Option<f32>,
        tangents: bool,
        simplify: Option<f32>,
        lods: Vec<f32>,
        packing: (bool, bool),
    ) -> PyResult<Warnings> {
        let mut options = CookOptions::default().tangents(tangents).lods(&lods).quantize(packing.0).compress(packing.1);
        if let Some(angle) = crease_angle {
            options = options.crease(Angle::from_value(angle));
        }
        if let Some(ratio) = simplify {
            options = options.simplify(ratio);
        }
        run(py, |context| Ok(messages(&self.0.write().cook(context, &options)?)))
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
            let model = self.0.read();
            let mut animator = Animator::new(&model)?;
            if let Some(clip) = clip {
                animator.sample(clip.number(&model)?, Duration::from_value(time))?;
            }
            let placements = animator.poses().map(|pose| {
                let joints = pose.joint_matrices.iter().map(|matrix| matrix.to_cols_array()).collect();
                (pose.part, pose.matrix.to_cols_array(), pose.skeleton, joints, pose.morph_weights.to_vec())
            });
            Ok(placements.collect())
        })
    }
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
