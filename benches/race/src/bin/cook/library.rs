//! meshoptimizer against `optimesh`, the Rust port of it that meshlane uses.

use meshopt::ffi;
use optimesh::simplifier::{SimplifyTarget, VertexData};
use optimesh::{simplifier, vcacheoptimizer, vertexcodec};

use crate::meshes::TestMesh;
use crate::turns::in_turns;

pub fn print(meshes: &[(String, TestMesh)]) {
    println!("\nNanoseconds a triangle, optimesh / meshoptimizer:\n");
    println!(
        "| Mesh | Triangles | Order | Simplify to 10% | Its error | Encode | Decode |\n| --- |{}",
        " ---: |".repeat(6)
    );
    for (name, TestMesh { vertices, indices }) in meshes {
        let len = indices.len();
        let count = vertices.len();
        let flat = vertices.as_flattened();
        let score =
            |seconds: [f64; 2]| format!("{:.1} / {:.1}", seconds[0] * 3e9 / len as f64, seconds[1] * 3e9 / len as f64);
        let mut ours = vec![0; len];
        let mut theirs = vec![0; len];
        let order = in_turns([
            &mut || vcacheoptimizer::optimize_vertex_cache(&mut ours, indices, count),
            // SAFETY: here and below, the arrays have the sizes that are given.
            &mut || unsafe { ffi::meshopt_optimizeVertexCache(theirs.as_mut_ptr(), indices.as_ptr(), len, count) },
        ]);
        assert!(ours == theirs, "the orders differ");

        let data = VertexData { positions: flat, count, stride: 32 };
        let wanted = len / 30 * 3;
        let target = SimplifyTarget { target_index_count: wanted, target_error: 1.0, options: 0 };
        let mut errors = [0.0; 2];
        let [our_error, their_error] = &mut errors;
        let simplify = in_turns([
            &mut || *our_error = simplifier::simplify(&mut ours, indices, &data, &target).1,
            // SAFETY: as above.
            &mut || unsafe {
                let output = theirs.as_mut_ptr();
                let input = indices.as_ptr();
                ffi::meshopt_simplify(output, input, len, flat.as_ptr(), count, 32, wanted, 1.0, 0, their_error);
            },
        ]);

        let bytes: Vec<_> = flat.iter().flat_map(|value| value.to_le_bytes()).collect();
        let room = vertexcodec::encode_vertex_buffer_bound(count, 32);
        let mut ours = vec![0; room];
        let mut theirs = vec![0; room];
        let mut size = 0;
        let encode = in_turns([
            &mut || size = vertexcodec::encode_vertex_buffer_level(&mut ours, &bytes, count, 32, 2, 0),
            // SAFETY: as above.
            &mut || unsafe {
                ffi::meshopt_encodeVertexBufferLevel(theirs.as_mut_ptr(), room, bytes.as_ptr().cast(), count, 32, 2, 0);
            },
        ]);
        assert!(ours[..size] == theirs[..size], "the encodings differ");
        let encoded = &ours[..size];
        let mut ours = vec![0; bytes.len()];
        let mut theirs = vec![0u8; bytes.len()];
        let decode = in_turns([
            &mut || vertexcodec::decode_vertex_buffer(&mut ours, count, 32, encoded).unwrap(),
            // SAFETY: as above.
            &mut || unsafe {
                _ = ffi::meshopt_decodeVertexBuffer(theirs.as_mut_ptr().cast(), count, 32, encoded.as_ptr(), size)
            },
        ]);
        assert!(ours == bytes && theirs == bytes);
        let [order, simplify, encode, decode] = [order, simplify, encode, decode].map(score);
        println!(
            "| {name} | {} | {order} | {simplify} | {:.5} / {:.5} | {encode} | {decode} |",
            len / 3,
            errors[0],
            errors[1]
        );
    }
}
