//! A file's whole scene as one mesh, with its first skeleton's clips if it has any.

use meshlane::glam::Vec3;
use meshlane::io::{Animator, Model};

use crate::subjects::{POSES, Subject};

pub fn read(path: &str) -> crate::Result<Subject> {
    let model = Model::read(path)?;
    let mut animator = Animator::new(&model)?;
    let name = std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into();
    let mut subject = Subject { name, ..Subject::default() };
    let skinned = animator.poses().position(|pose| pose.skeleton == Some(0)).filter(|_| !model.clips().is_empty());
    for pose in animator.poses().filter(|pose| skinned.is_none() || pose.skeleton == Some(0)) {
        let geometry = model.parts()[pose.part].geometry();
        let first = subject.positions.len() as u32;
        subject.indices.extend(geometry.triangles().flatten().map(|vertex| first + vertex));
        let items = |name: &str| {
            let view = geometry.attribute(name).map(|attribute| attribute.view());
            let item = |stream: meshlane::buffer::Stream<'_>, vertex| {
                std::array::from_fn(|at| if at < stream.components() { stream.get(vertex, at) } else { 0.0 })
            };
            let all = (0..geometry.vertex_count()).filter_map(|vertex| Some(item(view.as_ref()?.stream(), vertex)));
            Vec::<[f32; 4]>::from_iter(all)
        };
        let matrix = pose.matrix.as_mat4();
        subject.positions.extend(items("position").iter().map(|item| matrix.transform_point3(Vec3::from_slice(item))));
        if skinned.is_some() {
            subject.joints.extend(items("skinIndex").iter().map(|item| item.map(|joint| joint as u16)));
            subject.weights.extend(items("skinWeight"));
        }
    }
    for pose in skinned.map_or(0..0, |_| 0..POSES) {
        let clip = pose % model.clips().len();
        animator.sample(clip, model.clips()[clip].duration() * (pose as f32 / POSES as f32))?;
        subject.poses.push(animator.pose(skinned.unwrap_or(0))?.joint_matrices.to_vec());
    }
    Ok(subject.finished())
}
