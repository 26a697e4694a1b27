//! Skinning in f64, and the check of a frame's normals and tangents.

use std::collections::HashMap;

use meshlane::glam::{DMat4, DVec3, Mat4, Vec3};

use super::sheets::on_sheets;
use crate::check::assert_each;
use crate::meshes::TestMesh;
use crate::{oracle, reference};

/// Each vertex's blended matrix.
pub struct Blended(Vec<DMat4>);

fn vector(values: &[f32]) -> DVec3 {
    Vec3::from_slice(values).as_dvec3()
}

impl Blended {
    pub fn new(matrices: &[[f32; 16]], joints: &[u16], weights: &[f32]) -> Self {
        let matrix = |(joints, weights): (&[u16], &[f32])| {
            let total: f64 = weights.iter().map(|&weight| f64::from(weight)).sum();
            let matrices = joints.iter().map(|&joint| Mat4::from_cols_array(&matrices[usize::from(joint)]).as_dmat4());
            matrices.zip(weights).map(|(matrix, &weight)| matrix * (f64::from(weight) / total)).sum()
        };
        Self(joints.chunks(4).zip(weights.chunks(4)).map(matrix).collect())
    }

    #[track_caller]
    pub fn check_positions(&self, who: &str, found: &[[f32; 3]], rest: &[[f32; 3]]) {
        let moved =
            self.0.iter().zip(rest).map(|(matrix, rest)| matrix.transform_point3(vector(rest)).as_vec3().into());
        let size = rest.as_flattened().iter().fold(0.01f32, |size, value| size.max(value.abs()));
        assert_each(who, found, &moved.collect::<Vec<_>>(), 2e-6 * size, |_| false);
    }

    /// `finish` makes a vertex's turned direction what the rival is to give.
    #[track_caller]
    pub fn check_directions(
        &self,
        who: &str,
        found: &[[f32; 3]],
        rest: &[[f32; 3]],
        finish: impl Fn(usize, DVec3) -> DVec3,
    ) {
        let expected =
            (0..rest.len()).map(|vertex| finish(vertex, self.turned(vertex, &rest[vertex])).as_vec3().into());
        assert_each(who, found, &expected.collect::<Vec<_>>(), 1e-5, |_| false);
    }

    pub fn turned(&self, vertex: usize, direction: &[f32]) -> DVec3 {
        self.0[vertex].transform_vector3(vector(direction))
    }
}

/// `posed` has a rival's own positions and normals, since small triangles magnify a skin's rounding.
#[track_caller]
pub fn check_peers_frame(posed: &TestMesh, tangents: &[[f32; 4]]) {
    oracle::vertex_normals(posed).check("the peer's normals", &posed.items(3));
    // The handedness of an unused vertex is a convention.
    let mut of_used = reference::vertex_tangents(posed);
    posed.indices.iter().for_each(|&vertex| of_used[vertex as usize] = tangents[vertex as usize]);
    oracle::vertex_tangents(posed).check("the peer's tangents", &of_used);
}

/// Ours joins the faces of vertices that are equal at rest, keeps one side of a sheet, and keeps the rest's handedness.
#[track_caller]
pub fn check_our_frame(rest: &TestMesh, posed: &TestMesh, tangents: &[[f32; 4]]) {
    let mut firsts = HashMap::new();
    let keys = rest.items::<6>(0).into_iter().map(|key| key.map(f32::to_bits));
    let classes: Vec<u32> = keys.zip(0..).map(|(key, vertex)| *firsts.entry(key).or_insert(vertex)).collect();
    let joined = TestMesh { indices: posed.indices.iter().map(|&it| classes[it as usize]).collect(), ..posed.clone() };
    let normals = posed.items::<3>(3);
    oracle::assert_usable(tangents, &normals);

    let mut of_classes = reference::vertex_normals(&joined);
    let mut directions = reference::vertex_tangents(posed);
    let mut hands = reference::vertex_tangents(rest);
    for (vertex, is_on_sheet) in on_sheets(&rest.vertices, &rest.indices).into_iter().enumerate() {
        let class = classes[vertex] as usize;
        hands[vertex][3] = tangents[vertex][3];
        if is_on_sheet {
            assert!(Vec3::from(normals[vertex]).is_normalized(), "normal {vertex} is {:?}", normals[vertex]);
            continue;
        }
        assert_eq!(normals[vertex], normals[class], "vertices {vertex} and {class} are on one seam");
        of_classes[class] = normals[class];
        directions[vertex][..3].copy_from_slice(&tangents[vertex][..3]);
    }
    oracle::vertex_normals(&joined).check("our normals", &of_classes);
    oracle::vertex_tangents(posed).check("our tangents", &directions);
    oracle::vertex_tangents(rest).check("our handedness", &hands);
}
