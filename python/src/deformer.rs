//! Morphing and skinning.

use meshlane::Error;
use meshlane::ErrorKind::OutOfMemory;
use meshlane::glam::Mat4;
use meshlane::kernel::{self, DeformOutput, DeformerNormals, DeformerOptions, MorphMode, Pose, Skinning};
use meshlane::math::BoundingBox;
use pyo3::prelude::*;

use crate::arrays::{Floats, MeshArrays, Packed, Table};
use crate::call::{choice, run};

#[pyclass(frozen, module = "meshlane._native")]
pub struct Deformer(kernel::Deformer);

/// Positions, normals, tangents and bounds.
type Frame = (Floats, Option<Floats>, Option<Floats>, Floats);

#[pymethods]
impl Deformer {
    #[new]
    fn new(
        py: Python<'_>,
        mesh: MeshArrays,
        tangents: Option<Table>,
        skin: Option<(Table, Table)>,
        morphs: (Vec<Table>, Vec<Table>, bool),
        skinning: &str,
        normal_mode: &str,
    ) -> PyResult<Self> {
        use DeformerNormals::{Authored, Recomputed, Skinned};
        let skinnings = [("linear", Skinning::Linear), ("dual_quaternion", Skinning::DualQuaternion)];
        let modes = [("recomputed", Recomputed), ("skinned", Skinned), ("authored", Authored)];
        let [positions, normals] = [&morphs.0, &morphs.1].map(|all| all.iter().map(Table::stream).collect::<Vec<_>>());
        let mut options = DeformerOptions::default()
            .skinning(choice("skinning", skinning, &skinnings)?)
            .normals(choice("normal_mode", normal_mode, &modes)?)
            .morph_positions(&positions, if morphs.2 { MorphMode::Relative } else { MorphMode::Absolute })
            .morph_normals(&normals);
        if let Some(tangents) = &tangents {
            options = options.tangent(tangents.stream());
        }
        if let Some((joints, weights)) = &skin {
            options = options.skin(joints.stream(), weights.stream());
        }
        run(py, |context| kernel::Deformer::new(context, &mesh.mesh(), &options).map(Self))
    }

    fn pose(
        &self,
        py: Python<'_>,
        columns: Option<Packed<f32>>,
        morph_weights: Option<Packed<f32>>,
        positions: Option<Table>,
        normals: bool,
        tangents: bool,
    ) -> PyResult<Frame> {
        let len = self.0.vertex_count();
        let (mut posed, mut corners) = (Floats::new(py, &[len, 3])?, Floats::new(py, &[2, 3])?);
        let (mut normals, mut tangents) =
            (Floats::when(normals, py, &[len, 3])?, Floats::when(tangents, py, &[len, 4])?);
        run(py, |context| {
            let mut pose = Pose::default().morph_weights(morph_weights.as_ref().map_or(&[], Packed::values));
            // NumPy does not promise a matrix's alignment.
            let mut matrices = Vec::new();
            if let Some(columns) = &columns {
                let columns = columns.values().as_chunks().0;
                matrices
                    .try_reserve(columns.len())
                    .map_err(|_| Error::new(OutOfMemory, "no memory for the matrices"))?;
                matrices.extend(columns.iter().map(Mat4::from_cols_array));
                pose = pose.matrices(&matrices);
            }
            if let Some(positions) = &positions {
                pose = pose.position(positions.stream());
            }
            let mut bounds = BoundingBox::EMPTY;
            let mut output = DeformOutput::default().with_position(posed.stream()?).with_bounds(&mut bounds);
            if let Some(normals) = &mut normals {
                output = output.with_normal(normals.stream()?);
            }
            if let Some(tangents) = &mut tangents {
                output = output.with_tangent(tangents.stream()?);
            }
            self.0.run(context, &pose, output)?;
            corners.values().copy_from_slice(bytemuck::cast_slice(&[bounds.min, bounds.max]));
            Ok(())
        })?;
        Ok((posed, normals, tangents, corners))
    }
}
