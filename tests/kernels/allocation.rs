//! A kernel called again on the same input allocates nothing.

use std::alloc::{GlobalAlloc, System};
use std::cell::Cell;

use meshlane::Context;
use meshlane::buffer::Stream;
use meshlane::glam::Mat4;
use meshlane::kernel::*;

use super::deformer::Character;
use super::layouts::{Laid, LaidMesh, Layout};
use super::meshes::TestMesh;
use super::run::turned_projector;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: it hands everything to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: std::alloc::Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: std::alloc::Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn only_the_first_call_allocates() {
    let mut source = TestMesh::ring(2000);
    // A large fan, and triangles with no area in the texture, take the kernels' rarer ways.
    source.indices.extend((1..400).flat_map(|vertex| [0, vertex, vertex + 1]));
    source.vertices[700..900].iter_mut().for_each(|vertex| vertex[6..].fill(0.5));
    let laid = LaidMesh::new(Layout::Planar, &source);
    let len = source.vertices.len();
    let mesh = laid.mesh();
    let streams = laid.streams();
    let matrices = [Mat4::IDENTITY];
    let mut output = Laid::<4>::blank(Layout::Packed, source.indices.len());
    let mut remap = vec![0; len];
    let joints = vec![0u8; len * 4];
    let weights = Laid::<4>::new(Layout::Packed, &source.items(0));
    let pose = Skin::new(Stream::packed(&joints, 4).unwrap(), weights.stream(), &matrices);
    let mut bvh = Bvh::new(&mut Context::new(), &mesh).unwrap();
    let character = Character::new(source.clone(), 4);
    let deformer = character.deformer(&mut Context::new(), &mesh, Default::default());
    let projector = turned_projector([1.0, 0.0, 0.0], 1.0);

    macro_rules! assert_each {
        ($context:ident: $($call:expr;)+) => {$(
            let $context = &mut Context::new();
            let counts = [(); 2].map(|()| {
                ALLOCATIONS.set(0);
                $call.unwrap();
                ALLOCATIONS.get()
            });
            assert!(counts[0] > 0 && counts[1] == 0, "{}: {counts:?} allocations", stringify!($call));
        )+};
    }
    assert_each! { context:
        vertex_normals(context, &mesh, &Default::default(), output.stream_mut());
        vertex_tangents(context, &mesh, &Default::default(), output.stream_mut());
        creased_normals(context, &mesh, &Default::default(), output.stream_mut());
        vertex_normals(context, &mesh, &NormalOptions::default().join_by_position(true), output.stream_mut());
        cook(context, &mesh, &CookOptions::default().normals(CookNormals::Creased));
        flat_normals(context, &mesh, output.stream_mut());
        mikktspace_tangents(context, &mesh, &Default::default(), output.stream_mut());
        weld(context, &streams, &WeldOptions::default().indices(&source.indices[..]), &mut remap);
        weld(context, &streams, &WeldOptions::default().rule(WeldRule::Distance).tolerance(0.01), &mut remap);
        decal(context, &mesh, &projector, &Default::default());
        decal(context, &mesh, &projector, &DecalOptions::default().bvh(&bvh));
        bvh.refit(context, &mesh);
        blend_morphs(context, streams[0], &streams[1..2], &[0.5], MorphMode::Relative, output.stream_mut());
        skin(context, &pose.skinning(Skinning::DualQuaternion), SkinStreams::new(streams[0], output.stream_mut()));
        deformer.run(context, &character.pose(), DeformOutput::default().with_tangent(output.stream_mut()));
        Deformer::run_batch(context, [DeformJob::new(&deformer, character.pose(), DeformOutput::default())]);
    }
}
