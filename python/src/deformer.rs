//! Morphing and skinning.

use meshlane::Result;
use meshlane::buffer::Stream;
use meshlane::glam::Mat4;
use meshlane::kernel::{self, DeformOutput, DeformerNormals, DeformerOptions, MorphMode, Pose, Skinning};
use meshlane::math::BoundingBox;
use pyo3::prelude::*;

use crate::arrays::{Floats, MeshArrays, Packed, Table, collected};
use crate::call::{choice, run};

#[pyclass(frozen, module = "meshlane._native")]
pub struct Deformer(kernel::Deformer);

/// Positions, normals, tangents and bounds.
type Frame = (Floats, Option<Floats>, Option<Floats>, Floats);

/// Joints and weights, the targets' positions, whether those are offsets, and the kind of skinning.
#[derive(FromPyObject)]
pub struct Rig(Option<(Table, Table)>, Vec<Table>, bool, String);

impl Rig {
    pub fn targets(&self) -> Vec<Stream<'_>> {
        self.1.iter().map(Table::stream).collect()
    }

    pub fn options<'a>(&'a self, targets: &'a [Stream<'a>]) -> PyResult<DeformerOptions<'a>> {
        let skinnings = [("linear", Skinning::Linear), ("dual_quaternion", Skinning::DualQuaternion)];
        let options = DeformerOptions::default()
            .skinning(choice("skinning", &self.3, &skinnings)?)
            .morph_positions(targets, if self.2 { MorphMode::Relative } else { MorphMode::Absolute });
        Ok(self.0.as_ref().map_or(options, |(joints, weights)| options.skin(joints.stream(), weights.stream())))
    }
}

/// The joints' matrices, column after column, and the morph weights.
#[derive(FromPyObject)]
pub struct PoseArrays(Option<Packed<f32>>, Option<Packed<f32>>);

impl PoseArrays {
    pub fn lend<R>(&self, use_pose: impl FnOnce(Pose<'_>) -> Result<R>) -> Result<R> {
        let pose = Pose::default().morph_weights(self.1.as_ref().map_or(&[], Packed::values));
        let Some(columns) = &self.0 else { return use_pose(pose) };
        // NumPy does not promise a matrix's alignment.
        use_pose(pose.matrices(&collected(columns.values().as_chunks().0.iter().map(Mat4::from_cols_array))?))
    }
}

#[pymethods]
impl Deformer {
    #[new]
    fn new(
        py: Python<'_>,
        mesh: MeshArrays,
        tangents: Option<Table>,
        rig: Rig,
        morph_normals: Vec<Table>,
        normal_mode: &str,
    ) -> PyResult<Self> {
        use DeformerNormals::{Authored, Recomputed, Skinned};
        let modes = [("recomputed", Recomputed), ("skinned", Skinned), ("authored", Authored)];
        let targets = rig.targets();
        let normals = Vec::from_iter(morph_normals.iter().map(Table::stream));
        let mut options =
            rig.options(&targets)?.normals(choice("normal_mode", normal_mode, &modes)?).morph_normals(&normals);
        if let Some(tangents) = &tangents {
            options = options.tangent(tangents.stream());
        }
        run(py, |context| kernel::Deformer::new(context, &mesh.mesh(), &options).map(Self))
    }

    fn pose(
        &self,
        py: Python<'_>,
        pose: PoseArrays,
        positions: Option<Table>,
        normals: bool,
        tangents: bool,
    ) -> PyResult<Frame> {
        let len = self.0.vertex_count();
        let mut posed = Floats::new(py, &[len, 3])?;
        let mut corners = Floats::new(py, &[2, 3])?;
        let mut normals = Floats::when(normals, py, &[len, 3])?;
        let mut tangents = Floats::when(tangents, py, &[len, 4])?;
        run(py, |context| {
            let mut bounds = BoundingBox::EMPTY;
            let mut output = DeformOutput::default().with_position(posed.stream()?).with_bounds(&mut bounds);
            if let Some(normals) = &mut normals {
                output = output.with_normal(normals.stream()?);
            }
            if let Some(tangents) = &mut tangents {
                output = output.with_tangent(tangents.stream()?);
            }
            pose.lend(|pose| {
                let pose = positions.as_ref().map_or(pose, |positions| pose.position(positions.stream()));
                self.0.run(context, &pose, output)
            })?;
            corners.values().copy_from_slice(bytemuck::cast_slice(&[bounds.min, bounds.max]));
            Ok(())
        })?;
        Ok((posed, normals, tangents, corners))
    }
}
