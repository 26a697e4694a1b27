//! Every kernel gives the same bits on every tier, layout and thread count.

use meshlane::glam::{Mat4, Quat, Vec3};
use meshlane::kernel::{self, *};
use meshlane::units::{degrees, meters};
use meshlane::{Context, Tier};
use proptest::prelude::*;

use super::layouts::{LAYOUTS, Laid, LaidMesh, Layout};
use super::meshes::{Random, TestMesh};
use super::run::{decals_in, seeded, turned_projector, written};

#[derive(Default)]
struct Outputs(Vec<(&'static str, Vec<u32>)>);

impl Outputs {
    fn add<const N: usize>(&mut self, name: &'static str, items: Vec<[f32; N]>) {
        self.0.push((name, items.as_flattened().iter().map(|value| value.to_bits()).collect()));
    }

    fn add_sums(&mut self, context: &mut Context, laid: &LaidMesh) {
        let mesh = laid.mesh();
        let layout = laid.layout;
        let len = laid.mesh().vertex_count();
        for chosen in [false, true] {
            let options = NormalOptions::default().keep_unused(chosen);
            self.add::<3>("normals", written(layout, len, |to| vertex_normals(context, &mesh, &options, to)));
            let options = TangentOptions::default().keep_unused(chosen).never_zero(chosen).gltf_sign(chosen);
            self.add::<4>("tangents", written(layout, len, |to| vertex_tangents(context, &mesh, &options, to)));
        }
    }

    fn add_fans(&mut self, context: &mut Context, laid: &LaidMesh, cell: f32) {
        let mesh = laid.mesh();
        let layout = laid.layout;
        let len = laid.mesh().corner_count();
        self.add::<3>("flat", written(layout, len, |to| flat_normals(context, &mesh, to)));
        let options = CreaseOptions::default().angle(degrees(70.0)).cell(meters(cell));
        self.add::<3>("creased", written(layout, len, |to| creased_normals(context, &mesh, &options, to)));
        let options = TangentOptions::default().never_zero(cell > 0.0);
        self.add::<4>("MikkTSpace", written(layout, len, |to| mikktspace_tangents(context, &mesh, &options, to)));
        let weight = if cell > 0.0 { NormalWeight::Area } else { NormalWeight::Angle };
        let options = NormalOptions::default().join_by_position(true).weight(weight);
        self.add::<3>(
            "joined",
            written(layout, mesh.vertex_count(), |to| vertex_normals(context, &mesh, &options, to)),
        );
        let normals = if cell > 0.0 { CookNormals::Keep } else { CookNormals::Creased };
        let cooked = super::cook::cooked_in(context, &mesh, CookOptions::default().normals(normals).weight(weight));
        self.0.push(("cooked index", cooked.mesh.indices));
        self.add("cooked vertices", cooked.mesh.vertices);
        self.add("cooked tangents", cooked.tangents);
    }

    fn add_weld(&mut self, context: &mut Context, laid: &LaidMesh, rule: WeldRule, tolerance: f64) {
        let mut remap = vec![0; laid.mesh().vertex_count()];
        let count = weld(context, &laid.streams(), &WeldOptions::default().rule(rule).tolerance(tolerance), &mut remap)
            .unwrap();
        self.0.push(("weld", [remap, vec![count as u32]].concat()));
    }

    fn add_decal(&mut self, context: &mut Context, laid: &LaidMesh) {
        let bvh = Bvh::new(context, &laid.mesh()).unwrap();
        let projector = turned_projector([0.6, 0.3, 0.1], 0.9);
        for options in [DecalOptions::default(), DecalOptions::default().bvh(&bvh)] {
            let decal = decals_in(context, laid, &[projector], options);
            self.add("decal", [decal.position, decal.normal, decal.barycentric].concat());
            self.add("decal uv", decal.uv);
            self.add("decal tangent", decal.tangent);
        }
    }

    fn add_moves(&mut self, context: &mut Context, laid: &LaidMesh, mesh: &TestMesh) {
        let [position, normal, _] = laid.streams();
        let layout = laid.layout;
        let len = mesh.vertices.len();
        let bounds = bounding_box(context, position).unwrap();
        let sphere = bounding_sphere(context, position).unwrap();
        self.add(
            "bounds",
            [bounds.min, bounds.max, sphere.center, Vec3::splat(sphere.radius)].map(Into::<[f32; 3]>::into).to_vec(),
        );
        let turn = Quat::from_scaled_axis(Vec3::new(0.2, 0.4, -0.9));
        let matrix = Mat4::from_scale_rotation_translation(Vec3::new(-2.0, 0.5, 1.5), turn, Vec3::X);
        let tangent = Laid::<4>::new(layout, &mesh.items(3));
        let weights = Laid::<4>::new(layout, &mesh.items(4));
        self.add::<3>("points", written(layout, len, |to| transform_points(context, &matrix, position, to)));
        self.add::<3>("turned normals", written(layout, len, |to| transform_normals(context, &matrix, normal, to)));
        self.add::<4>(
            "turned tangents",
            written(layout, len, |to| transform_tangents(context, &matrix, tangent.stream(), to)),
        );
        let targets = [normal, tangent.stream()];
        self.add::<3>(
            "morph",
            written(layout, len, |to| blend_morphs(context, position, &targets, &[0.3, -1.2], MorphMode::Absolute, to)),
        );
        let joints: Vec<_> = (0..len * 4).map(|at| (at * at % 3) as u8).collect();
        let matrices = [matrix, Mat4::IDENTITY, matrix.inverse()];
        let skin = Skin::new(meshlane::buffer::Stream::packed(&joints, 4).unwrap(), weights.stream(), &matrices);
        let mut normals = Laid::<3>::blank(layout, len);
        self.add::<3>(
            "skin",
            written(layout, len, |to| {
                kernel::skin(context, &skin, SkinStreams::new(position, to).with_normal(normal, normals.stream_mut()))
            }),
        );
        self.add("skinned normals", normals.items());
    }

    fn of_all(context: &mut Context, layout: Layout, mesh: &TestMesh) -> Self {
        let mut outputs = Self::default();
        let laid = LaidMesh::new(layout, mesh);
        outputs.add_sums(context, &laid);
        outputs.add_fans(context, &laid, 0.0);
        outputs.add_fans(context, &laid, 0.4);
        for (rule, tolerance) in [(WeldRule::Grid, 0.0), (WeldRule::Grid, 0.7), (WeldRule::Distance, 0.9)] {
            outputs.add_weld(context, &laid, rule, tolerance);
        }
        outputs.add_decal(context, &laid);
        outputs.add_moves(context, &laid, mesh);
        outputs
    }

    fn assert_same(&self, expected: &Self, case: &str) {
        assert_eq!(self.0.len(), expected.0.len());
        for ((name, ours), (_, expected)) in self.0.iter().zip(&expected.0) {
            let first = ours.iter().zip(expected).position(|(ours, expected)| ours != expected);
            assert!(
                ours == expected,
                "{name} differs with {case}: {:x?}",
                first.map(|at| (at, ours[at], expected[at]))
            );
        }
    }
}

fn assert_same_everywhere(mesh: &TestMesh) {
    let expected = Outputs::of_all(&mut Context::new().with_max_tier(Tier::Scalar), Layout::Planar, mesh);
    for tier in Tier::available() {
        // One context for all layouts, so that stale scratch would show.
        let mut context = Context::new().with_max_tier(tier);
        assert_eq!(context.tier(), tier, "MESHLANE_SIMD hides a tier from this test");
        for layout in LAYOUTS {
            Outputs::of_all(&mut context, layout, mesh).assert_same(&expected, &format!("{tier}, {layout:?}"));
        }
    }
}

const AWKWARD: [f32; 10] = [0.0, -0.0, 1.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e-40, 3e38, -1e-20];

/// Random triangles on random vertices. Some vertices repeat, and about `awkward` values in 100 are.
pub fn tangle(seed: u64, vertex_count: usize, triangle_count: usize, awkward: usize) -> TestMesh {
    let mut random = Random(seed);
    let mut mesh = TestMesh::default();
    for vertex in 0..vertex_count {
        let fresh =
            [(); 8].map(|()| if random.below(100) < awkward { AWKWARD[random.below(10)] } else { random.signed() });
        mesh.vertices.push(if vertex > 0 && random.below(4) == 0 {
            mesh.vertices[random.below(vertex)]
        } else {
            fresh
        });
    }
    mesh.indices = (0..triangle_count.min(vertex_count * 99) * 3).map(|_| random.below(vertex_count) as u32).collect();
    mesh
}

#[test]
fn for_every_tail_length() {
    for count in 0..=33 {
        assert_same_everywhere(&tangle(count as u64, count, 33 - count, 0));
    }
}

#[test]
fn on_a_surface_of_several_blocks() {
    assert_same_everywhere(&TestMesh::ring(700));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn with_awkward_values(seed: u64, vertices in 1..90usize, triangles in 0..120usize, awkward in 1..40usize) {
        assert_same_everywhere(&tangle(seed, vertices, triangles, awkward));
    }
}

#[test]
fn with_and_without_an_index() {
    let laid = LaidMesh::new(Layout::Planar, &TestMesh::ring(600).unwelded());
    let context = &mut Context::new();
    let [indexed, loose] = [laid.mesh(), laid.unindexed()].map(|mesh| {
        let mut outputs = Outputs::default();
        let len = mesh.corner_count();
        let layout = Layout::Packed;
        outputs.add::<3>("normals", written(layout, len, |to| vertex_normals(context, &mesh, &Default::default(), to)));
        outputs
            .add::<3>("creased", written(layout, len, |to| creased_normals(context, &mesh, &Default::default(), to)));
        outputs.add::<4>(
            "MikkTSpace",
            written(layout, len, |to| mikktspace_tangents(context, &mesh, &Default::default(), to)),
        );
        outputs
    });
    loose.assert_same(&indexed, "no index");
}

#[cfg(feature = "rayon")]
#[test]
fn on_any_number_of_threads() {
    // Large enough for three jobs of each kernel that has jobs, and for six of a weld.
    let mut shared = TestMesh::ring(33_000);
    let loose = TestMesh::ring(33_000).shuffled().unwelded();
    shared.indices.extend_from_within(3000..3600);
    let shared = LaidMesh::new(Layout::Planar, &shared);
    let laid = LaidMesh::new(Layout::Interleaved, &loose);
    let run = |mut context: Context| {
        let mut outputs = Outputs::default();
        outputs.add_fans(&mut context, &shared, 0.0);
        outputs.add_weld(&mut context, &laid, WeldRule::Grid, 0.0);
        outputs.add_moves(&mut context, &laid, &loose);
        outputs
    };
    let expected = run(Context::new().single_threaded());
    for threads in [2, 6] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(Context::new())).assert_same(&expected, &format!("{threads} threads"));
    }
}
