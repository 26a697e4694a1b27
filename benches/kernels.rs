//! Each kernel on each tier, on one thread: `cargo bench`, or `cargo bench -- normals/avx2`.

#[expect(dead_code, reason = "shared with the tests")]
#[path = "../tests/kernels/layouts.rs"]
mod layouts;
#[expect(dead_code, reason = "shared with the tests")]
#[path = "../tests/kernels/meshes.rs"]
mod meshes;

use criterion::{Criterion, Throughput};
use meshlane::buffer::Stream;
use meshlane::glam::{DVec3, Mat4};
use meshlane::kernel::*;
use meshlane::units::meters;
use meshlane::{Context, Tier};

use layouts::{Laid, LaidMesh, Layout};

fn main() -> meshlane::Result<()> {
    let mut criterion = Criterion::default().warm_up_time(std::time::Duration::from_millis(300)).sample_size(20);
    criterion = criterion.measurement_time(std::time::Duration::from_secs(1)).configure_from_args();
    let source = meshes::TestMesh::ring(100_000);
    let [laid, loose] = [&source, &source.unwelded()].map(|mesh| LaidMesh::new(Layout::Planar, mesh));
    let mesh = laid.mesh();
    let [position, normal, _] = laid.streams();
    let loose = loose.streams();
    let mut output = Laid::<4>::blank(Layout::Planar, mesh.corner_count());
    let mut remap = vec![0; mesh.corner_count()];
    let mut bvh = Bvh::new(&mut Context::new(), &mesh)?;
    let projector = Projector::new(DVec3::new(1.0, 0.0, 0.4), meters(0.4), meters(0.4), meters(0.4));
    let joints: Vec<_> = (0..mesh.vertex_count() * 4).map(|at| (at / 999 % 16 + at % 4) as u8).collect();
    let weights = vec![0.25f32; joints.len()];
    let matrices = [Mat4::IDENTITY; 20];
    let pose = Skin::new(Stream::packed(&joints, 4)?, Stream::packed(&weights, 4)?, &matrices);

    macro_rules! benchmarks {
        ($context:ident: $($name:literal => $call:expr;)+) => {$(
            let mut group = criterion.benchmark_group($name);
            group.throughput(Throughput::Elements(mesh.triangle_count() as u64));
            for tier in Tier::available() {
                let $context = &mut Context::new().with_max_tier(tier).single_threaded();
                group.bench_function(tier.name(), |bencher| bencher.iter(|| _ = std::hint::black_box($call.unwrap())));
            }
            group.finish();
        )+};
    }
    benchmarks! { context:
        "normals" => vertex_normals(context, &mesh, &Default::default(), output.stream_mut());
        "flat_normals" => flat_normals(context, &mesh, output.stream_mut());
        "creased_normals" => creased_normals(context, &mesh, &CreaseOptions::default().cell(meters(0.0)), output.stream_mut());
        "tangents" => vertex_tangents(context, &mesh, &Default::default(), output.stream_mut());
        "mikktspace" => mikktspace_tangents(context, &mesh, &Default::default(), output.stream_mut());
        "exact_weld" => weld(context, &loose, &WeldOptions::default(), &mut remap);
        "grid_weld" => weld(context, &loose, &WeldOptions::default().rule(WeldRule::Grid).tolerance(1e-4), &mut remap);
        "distance_weld" => weld(context, &loose, &WeldOptions::default().rule(WeldRule::Distance).tolerance(1e-4), &mut remap);
        "decal" => decal(context, &mesh, &projector, &Default::default());
        "bvh_decal" => decal(context, &mesh, &projector, &DecalOptions::default().bvh(&bvh));
        "bvh_refit" => bvh.refit(context, &mesh);
        "bounds" => bounding_box(context, position);
        "transform" => transform_points(context, &matrices[0], position, output.stream_mut());
        "morph" => blend_morphs(context, position, &[normal; 4], &[0.25; 4], MorphMode::Relative, output.stream_mut());
        "skin" => skin(context, &pose, SkinStreams::new(position, output.stream_mut()));
    }
    criterion.final_summary();
    Ok(())
}
