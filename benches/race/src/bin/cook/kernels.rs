//! `cook` and MikkTSpace against meshoptimizer's calls for the same work.

use std::ptr::null;

use meshlane::buffer::{Field, Format, Stream, StreamMut};
use meshlane::glam::Vec3;
use meshlane::kernel::{self, CookOptions, CookOutput, Mesh};
use meshlane::{Context, Result, Tier};
use meshopt::ffi;

use crate::meshes::TestMesh;
use crate::turns::in_turns;

const COMPATIBLE: u32 = 1;

/// The position, the texture coordinates, the normal and the tangent.
type Cooked = [f32; 12];

const fn field(first: usize, components: usize) -> Field {
    Field::new(first * 4, components, Format::F32)
}

pub fn print(meshes: &[(String, TestMesh)]) -> Result<()> {
    let best = Context::new().tier();
    for tier in [Tier::Avx2.min(best)].into_iter().chain((best > Tier::Avx2).then_some(best)) {
        print_tier(&mut Context::new().single_threaded().with_max_tier(tier), meshes)?;
    }
    Ok(())
}

fn print_tier(context: &mut Context, meshes: &[(String, TestMesh)]) -> Result<()> {
    println!("\nNanoseconds a triangle on {}, ours / meshoptimizer's:\n", context.tier());
    println!("| Mesh | Triangles | Cook | Vertices | MikkTSpace |\n| --- |{}", " ---: |".repeat(4));
    for (name, mesh) in meshes {
        let triangles = mesh.indices.len() / 3;
        let score = |seconds: [f64; 2]| {
            let [ours, theirs] = seconds.map(|seconds| seconds * 1e9 / triangles as f64);
            format!("{ours:.1} / {theirs:.1} = {:.2}x", theirs / ours)
        };
        let (seconds, [ours, theirs]) = cook(context, mesh)?;
        println!(
            "| {name} | {triangles} | {} | {ours} / {theirs} | {} |",
            score(seconds),
            score(tangents(context, mesh)?)
        );
    }
    Ok(())
}

/// meshoptimizer weighs faces and treats non-manifold edges differently, but most corners point the same way.
fn assert_alike(pairs: impl ExactSizeIterator<Item = [Vec3; 2]>) {
    let (len, alike) = (pairs.len(), pairs.filter(|[ours, theirs]| ours.dot(*theirs) > 0.98).count());
    assert!(alike * 10 > len * 7, "only {alike} of {len} corners are alike");
}

/// From loose positions and texture coordinates to an interleaved buffer and an index.
fn cook(context: &mut Context, mesh: &TestMesh) -> Result<([f64; 2], [usize; 2])> {
    let loose: Vec<_> = mesh.unwelded().vertices.iter().map(|at| [at[0], at[1], at[2], at[6], at[7]]).collect();
    let (len, angle) = (loose.len(), 60f32.to_radians());
    let input = Mesh::new(Stream::interleaved(&loose, field(0, 3))?).with_uv(Stream::interleaved(&loose, field(3, 2))?);
    let [mut ours, mut theirs] = [(); 2].map(|()| (vec![Cooked::default(); len], vec![0u32; len], 0));
    let (mut welded, mut index, mut corners) = (loose.clone(), vec![0; len], vec![[0.0f32; 8]; len]);
    let (mut normals, mut tangents) = (vec![[0.0f32; 3]; len], vec![[0.0f32; 4]; len]);
    let seconds = in_turns([
        &mut || {
            let cooked = kernel::cook(context, &input, &CookOptions::default()).unwrap();
            let (mut output, fields) = (CookOutput::default(), [field(0, 3), field(3, 2), field(5, 3), field(8, 4)]);
            [output.position, output.uv, output.normal, output.tangent] =
                StreamMut::interleaved(&mut ours.0, fields).unwrap().map(Some);
            cooked.write(output).unwrap();
            ours.1.copy_from_slice(cooked.indices());
            ours.2 = cooked.vertex_count();
        },
        // SAFETY: every array has an item for each corner, of the size that is given.
        &mut || unsafe {
            let count =
                ffi::meshopt_generateVertexRemap(index.as_mut_ptr(), null(), len, loose.as_ptr().cast(), len, 20);
            ffi::meshopt_remapVertexBuffer(welded.as_mut_ptr().cast(), loose.as_ptr().cast(), len, 20, index.as_ptr());
            let (normals, tangents) = (normals.as_mut_ptr().cast::<f32>(), tangents.as_mut_ptr().cast::<f32>());
            ffi::meshopt_generateNormals(normals, index.as_ptr(), len, welded.as_ptr().cast(), count, 20, angle, 0.0);
            let first = loose.as_ptr().cast::<f32>();
            ffi::meshopt_generateTangents(
                tangents,
                null(),
                len,
                first,
                len,
                20,
                normals,
                12,
                first.add(3),
                20,
                COMPATIBLE,
            );
            // A corner's welded number stands for its position and texture coordinates, which is the least to hash.
            for (at, corner) in corners.iter_mut().enumerate() {
                corner[0] = f32::from_bits(index[at]);
                corner[1..4].copy_from_slice(&*normals.cast::<[f32; 3]>().add(at));
                corner[4..].copy_from_slice(&*tangents.cast::<[f32; 4]>().add(at));
            }
            theirs.2 =
                ffi::meshopt_generateVertexRemap(theirs.1.as_mut_ptr(), null(), len, corners.as_ptr().cast(), len, 32);
            let mut written = 0;
            for (at, &vertex) in theirs.1.iter().enumerate() {
                if vertex as usize == written {
                    theirs.0[written][..5].copy_from_slice(&loose[at]);
                    theirs.0[written][5..].copy_from_slice(&corners[at][1..]);
                    written += 1;
                }
            }
        },
    ]);
    let corner = |at: usize| [&ours, &theirs].map(|(vertices, index, _)| vertices[index[at] as usize]);
    assert!((0..len).all(|at| corner(at).iter().all(|vertex| vertex[..5] == loose[at])));
    for first in [5, 8] {
        assert_alike((0..len).map(|at| corner(at).map(|vertex| Vec3::from_slice(&vertex[first..]))));
    }
    Ok((seconds, [ours.2, theirs.2]))
}

fn tangents(context: &mut Context, mesh: &TestMesh) -> Result<[f64; 2]> {
    let [position, normal, uv] =
        [field(0, 3), field(3, 3), field(6, 2)].map(|field| Stream::interleaved(&mesh.vertices, field));
    let input = Mesh::new(position?).with_normal(normal?).with_uv(uv?).with_indices(&mesh.indices[..]);
    let (len, count, first) = (mesh.indices.len(), mesh.vertices.len(), mesh.vertices.as_ptr().cast::<f32>());
    let [mut ours, mut theirs] = [(); 2].map(|()| vec![[0.0f32; 4]; len]);
    let seconds = in_turns([
        &mut || {
            let output = StreamMut::packed(ours.as_flattened_mut(), 4).unwrap();
            kernel::mikktspace_tangents(context, &input, &Default::default(), output).unwrap();
        },
        // SAFETY: the arrays have these sizes.
        &mut || unsafe {
            let (output, indices) = (theirs.as_mut_ptr().cast(), mesh.indices.as_ptr());
            ffi::meshopt_generateTangents(
                output,
                indices,
                len,
                first,
                count,
                32,
                first.add(3),
                32,
                first.add(6),
                32,
                COMPATIBLE,
            );
        },
    ]);
    assert_alike(
        ours.iter().zip(&theirs).map(|(ours, theirs)| [ours, theirs].map(|tangent| Vec3::from_slice(tangent))),
    );
    Ok(seconds)
}
