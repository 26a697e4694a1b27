//! `cook` and MikkTSpace against meshoptimizer's calls for the same work.

#[path = "../kernels/check.rs"]
mod check;
#[allow(dead_code)]
#[path = "../kernels/oracle.rs"]
mod oracle;

use std::collections::HashSet;
use std::ptr::null;

use meshlane::buffer::{Field, Format, Stream, StreamMut};
use meshlane::kernel::{self, CookOptions, CookOutput, Mesh};
use meshlane::{Context, Result, Tier};
use meshopt::ffi;

use crate::meshes::TestMesh;
use crate::turns::in_turns;
use oracle::Rival;

const COMPATIBLE: u32 = 1;
const CREASE_DEGREES: f32 = 60.0;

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

/// Each rival's seconds. A test only wants their results.
fn timed<const N: usize>(rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    if cfg!(test) { rivals.map(|rival| meshlane_race::best_seconds(1, rival)) } else { in_turns(rivals) }
}

/// A rival's vertices, its index, and how many of the vertices it wrote.
type Output = (Vec<Cooked>, Vec<u32>, usize);

/// Checks every corner against the oracles, and that no vertex is there twice.
fn check_cooked(mesh: &TestMesh, (vertices, index, count): &Output, rival: Rival) {
    let vertices = &vertices[..*count];
    let corners = || index.iter().map(|&vertex| &vertices[vertex as usize]);
    let loose = mesh.unwelded();
    let given = loose.vertices.iter().map(|at| [at[0], at[1], at[2], at[6], at[7]]);
    assert!(read::<5>(corners(), 0).into_iter().eq(given), "a position or a texture coordinate has changed");
    let normals = read(corners(), 5);
    let tangents = read(corners(), 8);
    oracle::creased_normals(mesh, CREASE_DEGREES, rival).check("cooked normals", &normals);
    let mut shaded = loose;
    shaded.vertices.iter_mut().zip(&normals).for_each(|(vertex, normal)| vertex[3..6].copy_from_slice(normal));
    oracle::mikktspace_tangents(&shaded, rival).check("cooked tangents", &tangents);
    if rival == Rival::Meshlane {
        oracle::assert_usable(&tangents, &normals);
    }
    let distinct: HashSet<_> = vertices.iter().map(|vertex| vertex.map(f32::to_bits)).collect();
    assert_eq!(distinct.len(), *count, "some vertices are equal");
}

/// `N` floats of each item, from the one numbered `first`.
fn read<'a, const N: usize>(items: impl Iterator<Item = &'a (impl AsRef<[f32]> + 'a)>, first: usize) -> Vec<[f32; N]> {
    let items = items.map(|item| std::array::from_fn(|at| item.as_ref()[first + at])).collect();
    #[cfg(test)]
    let items = check::perhaps_spoiled(items);
    items
}

/// From loose positions and texture coordinates to an interleaved buffer and an index.
fn cook(context: &mut Context, mesh: &TestMesh) -> Result<([f64; 2], [usize; 2])> {
    let loose: Vec<_> = mesh.unwelded().vertices.iter().map(|at| [at[0], at[1], at[2], at[6], at[7]]).collect();
    let len = loose.len();
    let angle = CREASE_DEGREES.to_radians();
    let input = Mesh::new(Stream::interleaved(&loose, field(0, 3))?).with_uv(Stream::interleaved(&loose, field(3, 2))?);
    let [mut ours, mut theirs] = [(); 2].map(|()| (vec![[f32::NAN; 12]; len], vec![u32::MAX; len], 0));
    let mut welded = loose.clone();
    let mut index = vec![0; len];
    let mut corners = vec![[0.0f32; 8]; len];
    let mut normals = vec![[0.0f32; 3]; len];
    let mut tangents = vec![[0.0f32; 4]; len];
    let seconds = timed([
        &mut || {
            let cooked = kernel::cook(context, &input, &CookOptions::default()).unwrap();
            let mut output = CookOutput::default();
            let fields = [field(0, 3), field(3, 2), field(5, 3), field(8, 4)];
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
            let normals = normals.as_mut_ptr().cast::<f32>();
            let tangents = tangents.as_mut_ptr().cast::<f32>();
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
    check_cooked(mesh, &ours, Rival::Meshlane);
    check_cooked(mesh, &theirs, Rival::Meshoptimizer);
    Ok((seconds, [ours.2, theirs.2]))
}

fn tangents(context: &mut Context, mesh: &TestMesh) -> Result<[f64; 2]> {
    let [position, normal, uv] =
        [field(0, 3), field(3, 3), field(6, 2)].map(|field| Stream::interleaved(&mesh.vertices, field));
    let input = Mesh::new(position?).with_normal(normal?).with_uv(uv?).with_indices(&mesh.indices[..]);
    let len = mesh.indices.len();
    let count = mesh.vertices.len();
    let first = mesh.vertices.as_ptr().cast::<f32>();
    let [mut ours, mut theirs] = [(); 2].map(|()| vec![[f32::NAN; 4]; len]);
    let seconds = timed([
        &mut || {
            let output = StreamMut::packed(ours.as_flattened_mut(), 4).unwrap();
            kernel::mikktspace_tangents(context, &input, &Default::default(), output).unwrap();
        },
        // SAFETY: the arrays have these sizes.
        &mut || unsafe {
            let output = theirs.as_mut_ptr().cast();
            let indices = mesh.indices.as_ptr();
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
    oracle::mikktspace_tangents(mesh, Rival::Meshlane).check("our MikkTSpace", &read(ours.iter(), 0));
    oracle::mikktspace_tangents(mesh, Rival::Meshoptimizer)
        .check("meshoptimizer's MikkTSpace", &read(theirs.iter(), 0));
    Ok(seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_contest_rejects_one_wrong_number_from_either_rival() {
        let mesh = TestMesh::ring(100);
        check::assert_can_fail("cook", || _ = cook(&mut Context::new(), &mesh).unwrap());
        check::assert_can_fail("MikkTSpace", || _ = tangents(&mut Context::new(), &mesh).unwrap());
    }
}
