//! Sampling, blending and joint matrices. The peer and the oracle take their keyframes from the file, not from meshlane.

use meshlane::animation::{Animator, Layer};
use meshlane::glam::{DMat4, DQuat, DVec3, Mat4};
use meshlane::io::Model;
use meshlane::units::Duration;
use meshlane_race::timing::in_turns;
use serde_json::Value;

use crate::{Result, Row, check};

/// A translation, a rotation and a scale.
type Transform = [f32; 10];

/// The peer has room for this many.
const MAX_JOINTS: usize = 256;

const MOMENTS: usize = 64;

#[repr(C)]
struct PlainClip {
    key_count: usize,
    times: *const f32,
    keys: *const Transform,
}

#[repr(C)]
struct PlainSkeleton {
    joint_count: usize,
    parents: *const i32,
    inverse_binds: *const [f32; 12],
    root: [f32; 12],
}

type Peer = unsafe extern "C" fn(&PlainSkeleton, &[PlainClip; 2], &[f32; 2], f32, *mut f32);

unsafe extern "C" {
    fn portable_pose(skeleton: &PlainSkeleton, clips: &[PlainClip; 2], times: &[f32; 2], share: f32, out: *mut f32);
    fn native_pose(skeleton: &PlainSkeleton, clips: &[PlainClip; 2], times: &[f32; 2], share: f32, out: *mut f32);
}

struct Keys {
    times: Vec<f32>,
    /// Key after key, one for each joint.
    transforms: Vec<Transform>,
}

impl Keys {
    /// A clip of the first skin, whose joints are all animated linearly at the same times.
    fn read(file: &[u8], clip: usize) -> Option<Self> {
        let length = u32::from_le_bytes(*file.get(12..)?.first_chunk()?) as usize;
        let document: Value = serde_json::from_slice(file.get(20..20 + length)?).ok()?;
        let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        let floats = |accessor: &Value, width: usize| {
            let accessor = &document["accessors"][number(accessor)];
            let view = &document["bufferViews"][number(&accessor["bufferView"])];
            let start = 28 + length + number(&view["byteOffset"]) + number(&accessor["byteOffset"]);
            let bytes = file.get(start..)?.get(..number(&accessor["count"]) * width * 4)?;
            Some(Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word))))
        };
        let joints = document["skins"][0]["joints"].as_array()?;
        let animation = &document["animations"][clip];
        let times = floats(&animation["samplers"][0]["input"], 1).filter(|times| times.len() > 1)?;
        let mut transforms = vec![[f32::NAN; 10]; times.len() * joints.len()];
        for channel in animation["channels"].as_array()? {
            let joint = joints.iter().position(|node| *node == channel["target"]["node"])?;
            let sampler = &animation["samplers"][number(&channel["sampler"])];
            let places = [("translation", 0..3), ("rotation", 3..7), ("scale", 7..10)];
            let (_, place) = places.into_iter().find(|(path, _)| channel["target"]["path"] == *path)?;
            let is_linear = sampler["interpolation"].as_str().is_none_or(|kind| kind == "LINEAR");
            floats(&sampler["input"], 1).filter(|own| *own == times && is_linear)?;
            for (key, values) in floats(&sampler["output"], place.len())?.chunks(place.len()).enumerate() {
                transforms[key * joints.len() + joint][place.clone()].copy_from_slice(values);
            }
        }
        transforms.as_flattened().iter().all(|value| value.is_finite()).then_some(Self { times, transforms })
    }

    fn plain(&self) -> PlainClip {
        PlainClip { key_count: self.times.len(), times: self.times.as_ptr(), keys: self.transforms.as_ptr() }
    }

    fn exactly_at(&self, time: f32, joint: usize) -> (DVec3, DQuat, DVec3) {
        let next = self.times.partition_point(|&key| key <= time).clamp(1, self.times.len() - 1);
        let [start, end] = [next - 1, next].map(|key| f64::from(self.times[key]));
        let t = ((f64::from(time) - start) / (end - start)).clamp(0.0, 1.0);
        let [from, to] = [next - 1, next].map(|key| {
            let values = self.transforms[key * self.transforms.len() / self.times.len() + joint].map(f64::from);
            (DVec3::from_slice(&values), DQuat::from_slice(&values[3..]).normalize(), DVec3::from_slice(&values[7..]))
        });
        (from.0.lerp(to.0, t), from.1.slerp(to.1, t), from.2.lerp(to.2, t))
    }
}

fn affine(matrix: Mat4) -> [f32; 12] {
    std::array::from_fn(|at| matrix.col(at / 3)[at % 3])
}

pub fn race(model: &Model, file: &[u8], clips: [usize; 2]) -> Result<Vec<Row>> {
    let joints = model.skeletons().first().ok_or("the model has no skeleton")?.joints();
    let is_in_order = joints.iter().enumerate().all(|(number, joint)| joint.parent.is_none_or(|it| it < number));
    let ([Some(first), Some(second)], true) =
        (clips.map(|clip| Keys::read(file, clip)), is_in_order && joints.len() <= MAX_JOINTS)
    else {
        return Err("the peer needs parents before children, and clips that key every joint at the same times".into());
    };
    let mut animator = Animator::new(model)?;
    let placement = animator.poses().position(|pose| pose.skeleton == Some(0)).ok_or("no part is skinned")?;
    let local = animator.local_pose().joint(0)?;
    let local = Mat4::from_scale_rotation_translation(local.scale, local.rotation, local.translation);
    let root = animator.joint_to_world(0)? * local.as_dmat4().inverse();

    let parents: Vec<_> = joints.iter().map(|joint| joint.parent.map_or(-1, |parent| parent as i32)).collect();
    let inverse_binds: Vec<_> = joints.iter().map(|joint| affine(joint.inverse_bind_matrix)).collect();
    let skeleton = PlainSkeleton {
        joint_count: joints.len(),
        parents: parents.as_ptr(),
        inverse_binds: inverse_binds.as_ptr(),
        root: affine(root.as_mat4()),
    };
    let plain_clips = [first.plain(), second.plain()];
    // Each moment has its own times and its own share of the second clip.
    let moments: [_; MOMENTS] = std::array::from_fn(|moment| {
        let times = clips.map(|clip| model.clips()[clip].duration().value() * (moment as f32 * 0.618).fract());
        (times, (moment as f32 + 0.5) / MOMENTS as f32)
    });
    let ours = |animator: &mut Animator, (times, share): ([f32; 2], f32)| {
        let layer = |which: usize| Layer::clip(clips[which], Duration::from_value(times[which]));
        animator.blend(&[layer(0).weight(1.0 - share), layer(1).weight(share)])
    };
    // SAFETY: the skeleton's and the clips' arrays are live, and there is a matrix for each joint.
    let theirs = |peer: Peer, (times, share), out: &mut [f32]| unsafe {
        peer(&skeleton, &plain_clips, &times, share, out.as_mut_ptr())
    };

    for moment @ (times, share) in moments {
        let mut worlds = Vec::<DMat4>::new();
        let mut expected = Vec::new();
        for (number, joint) in joints.iter().enumerate() {
            let [a, b] = [first.exactly_at(times[0], number), second.exactly_at(times[1], number)];
            let t = f64::from(share);
            let local = DMat4::from_scale_rotation_translation(a.2.lerp(b.2, t), a.1.lerp(b.1, t), a.0.lerp(b.0, t));
            worlds.push(joint.parent.map_or(root, |parent| worlds[parent]) * local);
            expected.extend((worlds[number] * joint.inverse_bind_matrix.as_dmat4()).to_cols_array());
        }
        ours(&mut animator, moment)?;
        let found = Vec::from_iter(animator.pose(placement)?.joint_matrices.iter().flat_map(Mat4::to_cols_array));
        check("our matrices", &found, &expected, 1e-5)?;
        for peer in [portable_pose, native_pose] {
            let mut found = vec![f32::NAN; expected.len()];
            theirs(peer, moment, &mut found);
            check("the peer's matrices", &found, &expected, 2e-5)?;
        }
    }
    let [mut portable_out, mut native_out] = [(); 2].map(|()| vec![0.0; joints.len() * 16]);
    let [own, portable, native] = in_turns([
        &mut || moments.iter().for_each(|&moment| ours(&mut animator, moment).expect("it was checked")),
        &mut || moments.iter().for_each(|&moment| theirs(portable_pose, moment, &mut portable_out)),
        &mut || moments.iter().for_each(|&moment| theirs(native_pose, moment, &mut native_out)),
    ])
    .map(|seconds| seconds / MOMENTS as f64);
    let work = "sample two clips, blend, matrices";
    Ok(vec![(work, "plain C", [own, portable]), (work, "plain C, native", [own, native])])
}
