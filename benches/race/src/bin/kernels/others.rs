//! The slower peers, on one layout and order: three.js and mikktspace.c.

use meshlane::Context;
use meshlane::buffer::{Stream, StreamMut};
use meshlane::glam::DQuat;
use meshlane::kernel::{
    self, CreaseOptions, DecalOutput, Mesh, NormalWeight, Projector, TangentOptions, WeldOptions, WeldRule,
};
use meshlane::units::meters;
use meshlane_race::timing::in_turns;
use meshlane_race::{best_seconds, run_node};

use crate::contests::GRID_TOLERANCE;
use crate::decals::projector_over;
use crate::meshes::TestMesh;
use crate::oracle::{self, Rival};
use crate::reference;

/// The mean magnitude, which js/kernels.js gives for its own results.
fn digest(values: &[f32]) -> f64 {
    values.iter().map(|&value| f64::from(value.abs())).sum::<f64>() / values.len() as f64
}

fn three_js(source: &TestMesh, projector: &meshlane::ffi::meshlane_projector) -> serde_json::Value {
    let file = std::env::temp_dir().join(format!("meshlane-race-kernels-{}.json", std::process::id()));
    let inputs = serde_json::json!({
        "vertices": source.vertices.as_flattened(),
        "indices": source.indices,
        "position": projector.position,
        "orientation": projector.orientation,
        "size": projector.size,
    });
    std::fs::write(&file, inputs.to_string()).unwrap();
    let results = run_node("kernels.js", &[file.to_str().unwrap()]);
    std::fs::remove_file(file).unwrap();
    results
}

pub fn print(source: &TestMesh) -> meshlane::Result<()> {
    let triangles = source.indices.len() / 3;
    let loose = source.unwelded().vertices;
    let placed = projector_over(source, triangles / 100);
    let three = three_js(source, &placed);
    let side = meters(placed.size[0] as f32);
    let projector =
        Projector::new(placed.position.into(), side, side, side).orientation(DQuat::from_array(placed.orientation));
    let position = source.items::<3>(0);
    let normal = source.items::<3>(3);
    let uv = source.items::<2>(6);
    let mesh = Mesh::new(Stream::packed(position.as_flattened(), 3)?)
        .with_normal(Stream::packed(normal.as_flattened(), 3)?)
        .with_uv(Stream::packed(uv.as_flattened(), 2)?)
        .with_indices(&source.indices[..]);
    let context = &mut Context::new().single_threaded();
    let mut remap = vec![0; loose.len()];
    let mut values = vec![0.0f32; loose.len().max(position.len()) * 8];
    let raw = TangentOptions::default().never_zero(false);
    let mut run = |kernel: &str, values: &mut [f32]| -> meshlane::Result<usize> {
        let vertices = position.len();
        let corners = loose.len();
        match kernel {
            "normals" => kernel::vertex_normals(
                context,
                &mesh,
                &Default::default(),
                StreamMut::packed(&mut values[..vertices * 3], 3)?,
            )
            .map(|()| vertices * 3),
            "tangents" => {
                kernel::vertex_tangents(context, &mesh, &raw, StreamMut::packed(values, 4)?).map(|()| vertices * 4)
            }
            "creased normals" => kernel::creased_normals(
                context,
                &mesh,
                &CreaseOptions::default().cell(meters(0.01)).weight(NormalWeight::Equal),
                StreamMut::packed(&mut values[..corners * 3], 3)?,
            )
            .map(|()| corners * 3),
            "MikkTSpace" => {
                kernel::mikktspace_tangents(context, &mesh, &raw, StreamMut::packed(values, 4)?).map(|()| corners * 4)
            }
            "grid weld" => {
                let input = Stream::packed(loose.as_flattened(), 8)?;
                let count = kernel::weld(
                    context,
                    &[input],
                    &WeldOptions::default().rule(WeldRule::Grid).tolerance(GRID_TOLERANCE),
                    &mut remap,
                )?;
                kernel::remap_stream(context, &remap, input, StreamMut::packed(&mut values[..count * 8], 8)?)
                    .map(|()| count * 8)
            }
            _ => {
                let decal = kernel::decal(context, &mesh, &projector, &Default::default())?;
                let mut output = DecalOutput::default();
                let (position, rest) = values.split_at_mut(decal.vertex_count() * 3);
                let (normal, uv) = rest.split_at_mut(position.len());
                (output.position, output.normal) =
                    (Some(StreamMut::packed(position, 3)?), Some(StreamMut::packed(normal, 3)?));
                output.uv = Some(StreamMut::packed(uv, 2)?);
                decal.write(output).map(|()| decal.vertex_count() * 8)
            }
        }
    };

    println!("\nSlower peers, on {triangles} packed triangles, in nanoseconds a triangle:\n");
    println!("| Kernel | Peer | Ours | The peer's | Ratio |\n| --- | --- |{}", " ---: |".repeat(3));
    let print_row = |kernel: &str, peer: &str, seconds: [f64; 2]| {
        let [ours, theirs] = seconds.map(|seconds| seconds * 1e9 / triangles as f64);
        println!("| {kernel} | {peer} | {ours:.2} | {theirs:.0} | {:.0}x |", theirs / ours);
    };
    for (kernel, theirs) in three.as_object().unwrap() {
        values.fill(f32::NAN);
        let len = run(kernel, &mut values)?;
        let ours = digest(&values[..len]);
        let expected = theirs["digest"].as_f64().unwrap();
        assert!(
            theirs["length"] == len && (ours / expected - 1.0).abs() < 1e-4,
            "{kernel}: {len} and {ours}, against {theirs}"
        );
        let [ours] = in_turns([&mut || _ = run(kernel, &mut values)]);
        print_row(kernel, "three.js", [ours, theirs["seconds"].as_f64().unwrap()]);
    }
    values.fill(f32::NAN);
    let [ours] = in_turns([&mut || _ = run("MikkTSpace", &mut values)]);
    print_row("MikkTSpace", "mikktspace.c", [ours, best_seconds(3, || reference::mikktspace_tangents(source))]);
    oracle::mikktspace_tangents(source, Rival::Meshlane).check("MikkTSpace", &values.as_chunks().0[..loose.len()]);
    Ok(())
}
