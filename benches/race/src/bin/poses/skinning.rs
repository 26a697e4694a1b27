//! Skinning the largest part with its own weights. As ozz-animation's importer does, the vertices are sorted by their
//! number of influences, and the peer runs one job for each number. Both rivals get that order.

use meshlane::Context;
use meshlane::animation::Animator;
use meshlane::buffer::{Field, Format, Stream, StreamMut};
use meshlane::glam::{DMat4, DVec3, Mat4, Vec3};
use meshlane::io::Model;
use meshlane::kernel::*;
use meshlane_race::timing::in_turns;

use crate::ozz::{SkinningJob, run_ozz_style};
use crate::{Result, Row, check};

/// A position, a normal and a tangent.
type Vertex = [f32; 10];

struct Skinned {
    vertex: Vertex,
    /// Only those that have a weight. They add up to 1.
    influences: Vec<(u16, f32)>,
}

fn fields() -> [Field; 3] {
    [(0, 3), (12, 3), (24, 4)].map(|(offset, components)| Field::new(offset, components, Format::F32))
}

fn sorted_vertices(model: &Model, part: usize) -> Result<Vec<Skinned>> {
    let values =
        |name| model.parts()[part].geometry().attribute(name).map(|it| it.to_packed()).ok_or(format!("no {name}"));
    let [positions, normals, joints, weights] =
        [values("position")?, values("normal")?, values("skinIndex")?, values("skinWeight")?];
    let mut vertices = Vec::from_iter((0..positions.len() / 3).map(|at| {
        let normal = Vec3::from_slice(&normals[at * 3..]).normalize_or(Vec3::Z);
        let mut vertex = [1.0; 10];
        vertex[..3].copy_from_slice(&positions[at * 3..][..3]);
        normal.write_to_slice(&mut vertex[3..]);
        normal.any_orthonormal_vector().write_to_slice(&mut vertex[6..]);
        let total: f32 = weights[at * 4..][..4].iter().sum();
        let influences = (at * 4..at * 4 + 4).map(|at| (joints[at] as u16, weights[at] / total));
        Skinned { vertex, influences: influences.filter(|(_, weight)| *weight > 0.0).collect() }
    }));
    vertices.sort_by_key(|vertex| vertex.influences.len());
    Ok(vertices)
}

/// The peer leaves its directions as they come, and the tangent's w alone.
fn exactly(vertices: &[Skinned], matrices: &[Mat4], is_finished: bool) -> Vec<f64> {
    let posed = |Skinned { vertex, influences }: &Skinned| {
        let matrix: DMat4 =
            influences.iter().map(|&(joint, weight)| matrices[usize::from(joint)].as_dmat4() * f64::from(weight)).sum();
        let [position, normal, tangent] = [0, 3, 6].map(|first| DVec3::from_slice(&vertex.map(f64::from)[first..]));
        let mut directions = [normal, tangent].map(|direction| matrix.transform_vector3(direction));
        if is_finished {
            directions = [directions[0].normalize(), directions[1].reject_from(directions[0]).normalize()];
        }
        [matrix.transform_point3(position), directions[0], directions[1]]
            .into_iter()
            .flat_map(<[f64; 3]>::from)
            .chain([1.0])
    };
    vertices.iter().flat_map(posed).collect()
}

pub fn race(model: &Model, clip: usize) -> Result<Vec<Row>> {
    let mut animator = Animator::new(model)?;
    animator.sample(clip, model.clips()[clip].duration() * 0.3)?;
    let skinned = animator.poses().filter(|pose| pose.skeleton.is_some());
    let part =
        skinned.max_by_key(|pose| model.parts()[pose.part].geometry().vertex_count()).ok_or("no part is skinned")?;
    let matrices = part.joint_matrices;
    let vertices = sorted_vertices(model, part.part)?;
    let rest: Vec<_> = vertices.iter().map(|it| it.vertex).collect();

    let padded = vertices.iter().flat_map(|it| (0..4).map(|at| it.influences.get(at).copied().unwrap_or_default()));
    let (joints, weights): (Vec<_>, Vec<_>) = padded.unzip();
    let [joints, weights] = [Stream::packed(&joints, 4)?, Stream::packed(&weights, 4)?];
    let [position, normal, tangent] = fields().map(|field| Stream::interleaved(&rest, field).expect("the fields fit"));
    let options = DeformerOptions::default().skin(joints, weights).normals(DeformerNormals::Skinned).tangent(tangent);
    let mesh = Mesh::new(position).with_normal(normal).with_indices(&[0u32; 0][..]);
    let mut context = Context::new().single_threaded();
    let deformer = Deformer::new(&mut context, &mesh, &options)?;
    let mut ours = |is_prepared: bool, posed: &mut [Vertex]| {
        let [to_position, to_normal, to_tangent] = StreamMut::interleaved(posed, fields())?;
        if is_prepared {
            let output =
                DeformOutput::default().with_position(to_position).with_normal(to_normal).with_tangent(to_tangent);
            return deformer.run(&mut context, &Pose::default().matrices(matrices), output);
        }
        let streams = SkinStreams::new(position, to_position).with_normal(normal, to_normal);
        skin(&mut context, &Skin::new(joints, weights, matrices), streams.with_tangent(tangent, to_tangent))
    };

    let parts = Vec::from_iter(vertices.chunk_by(|a, b| a.influences.len() == b.influences.len()).map(|part| {
        let joints = Vec::from_iter(part.iter().flat_map(|it| it.influences.iter().map(|influence| influence.0)));
        let all_but_last = part.iter().flat_map(|it| &it.influences[..it.influences.len() - 1]);
        (part.len(), joints, Vec::from_iter(all_but_last.map(|influence| influence.1)))
    }));
    let theirs = |posed: &mut [Vertex]| {
        let mut first = 0;
        for (vertex_count, joints, weights) in &parts {
            let from = rest[first..].as_ptr().cast::<f32>();
            let to = posed[first..].as_mut_ptr().cast::<f32>();
            let job = SkinningJob {
                vertex_count: *vertex_count,
                influences: joints.len() / vertex_count,
                matrices: matrices.as_ptr().cast(),
                joints: joints.as_ptr(),
                weights: weights.as_ptr(),
                from: [0, 3, 6].map(|offset| from.wrapping_add(offset)),
                to: [0, 3, 6].map(|offset| to.wrapping_add(offset)),
                step: 10,
            };
            // SAFETY: the arrays have an item for each vertex, and meshlane has checked the joints.
            unsafe { run_ozz_style(&job) };
            first += vertex_count;
        }
    };

    let mut rows = Vec::new();
    for (work, is_prepared) in [("skin", false), ("deformer: skinned normals", true)] {
        let mut our_output = vec![[f32::NAN; 10]; rest.len()];
        let mut their_output = our_output.clone();
        their_output.iter_mut().for_each(|vertex| vertex[9] = 1.0);
        ours(is_prepared, &mut our_output)?;
        theirs(&mut their_output);
        check("our vertices", our_output.as_flattened(), &exactly(&vertices, matrices, true), 1e-5)?;
        check("the peer's vertices", their_output.as_flattened(), &exactly(&vertices, matrices, false), 1e-5)?;
        let seconds = in_turns([&mut || ours(is_prepared, &mut our_output).expect("it was checked"), &mut || {
            theirs(&mut their_output)
        }]);
        rows.push((work, "ozz's method, not normalized", seconds));
    }
    Ok(rows)
}
