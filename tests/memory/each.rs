//! Fails each large allocation in turn, on models with many parts, groups, materials and nodes.
//!
//! At each one the process forks. The child is refused the memory and must report that, and the parent goes on.

use std::cell::Cell;

use meshlane::io::FileFormat::{self, *};
use meshlane::io::Model;
use meshlane::recipe::Recipe;
use meshlane::{Context, ErrorKind, Result};

/// Enough for a list of one word each to count as large.
const MANY: usize = 3000;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Idle,
    Parent { children: usize, failures: usize },
    Child,
}

thread_local! {
    static ROLE: Cell<Role> = const { Cell::new(Role::Idle) };
}

/// Whether this large allocation is to fail.
pub fn is_refused() -> bool {
    let Role::Parent { children, failures } = ROLE.get() else { return false };
    let mut status = 0;
    // SAFETY: the child runs only this thread's operation, which takes no lock but the system allocator's, and exits.
    unsafe {
        match libc::fork() {
            0 => ROLE.set(Role::Child),
            child => {
                let has_failed = child < 0 || libc::waitpid(child, &mut status, 0) < 0 || status != 0;
                ROLE.set(Role::Parent { children: children + 1, failures: failures + usize::from(has_failed) });
            }
        }
    }
    ROLE.get() == Role::Child
}

/// Returns a complaint if a refusal aborted the operation or went unreported. `RUST_BACKTRACE=1` shows where.
fn check<T>(name: &str, operation: impl FnOnce() -> Result<T>) -> Option<String> {
    ROLE.set(Role::Parent { children: 0, failures: 0 });
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| operation().map(drop)));
    let Role::Parent { children, failures } = ROLE.replace(Role::Idle) else {
        let is_reported =
            outcome.is_ok_and(|outcome| outcome.is_err_and(|error| error.kind() == ErrorKind::OutOfMemory));
        // SAFETY: it ends the child, and runs nothing of the parent's.
        unsafe { libc::_exit(i32::from(!is_reported)) }
    };
    outcome.unwrap().unwrap();
    assert!(children > 0, "{name} needs a larger input");
    (failures > 0).then(|| format!("{name}: {failures} of {children}"))
}

fn many(item: impl Fn(usize) -> String) -> String {
    (0..MANY).map(item).collect()
}

fn triangle(at: usize) -> String {
    format!("v {at} 0 0\nv {at} 1 0\nv {at} 0 1\nf -3 -2 -1\n")
}

/// Reads a text, and does everything with the model.
fn check_all(text: &str, format: FileFormat, folder: Option<&std::path::Path>, formats: &[FileFormat]) {
    let read = || Model::from_bytes(text.as_bytes(), format, folder);
    let mut complaints = vec![check("reading", read)];
    let mut model = read().unwrap();
    for &format in formats {
        let mut bytes = Vec::new();
        complaints
            .push(check(&format!("writing {format:?}"), || model.to_bytes(format).map(|written| bytes = written.0)));
        complaints.push(check(&format!("reading {format:?}"), || Model::from_bytes(&bytes, format, None)));
    }
    let mut context = Context::new().single_threaded();
    complaints.push(check("merging", || model.to_geometry()));
    complaints.push(check("measuring", || model.summary().and_then(|_| model.diagnose(&mut context))));
    complaints.push(check("cooking", || Recipe::default().center(true).run(&mut context, &mut model)));
    let smallest = Recipe::default().simplify(0.9).merge(true).quantize(true).compress(true);
    complaints
        .push(check("cooking small", || smallest.run(&mut context, &mut model).and_then(|_| model.to_bytes(Glb))));
    assert_eq!(Vec::from_iter(complaints.into_iter().flatten()), [""; 0]);
}

#[test]
#[ignore = "slow; `make verify` runs it"]
fn many_objects_with_materials() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.mtl"), many(|at| format!("newmtl m{at}\nKd 1 0 0\nillum 2\n"))).unwrap();
    let text = "mtllib a.mtl\n".to_owned() + &many(|at| format!("o part{at}\nusemtl m{at}\n{}", triangle(at)));
    check_all(&text, Obj, Some(folder.path()), &[Obj, Json, Glb]);
}

#[test]
fn many_groups() {
    let text = many(|at| format!("# group {at}\ng group{at}\nusemtl m{at}\n{}", triangle(at)));
    check_all(&text, Obj, None, &[Obj, TextStl, Stl, Ply, Glb]);
}

#[test]
#[ignore = "slow; `make verify` runs it"]
fn many_nodes() {
    let data = "<defs><data id='d'><float3 name='position'>0 0 0 1 0 0 0 1 0</float3></data></defs>";
    let groups = many(|at| format!("<group id='g{at}' style='transform: translateX({at}px)'><mesh src='#d'/></group>"));
    // The XML parser cannot report a refusal, so the nodes are read as glTF.
    let model = Model::from_bytes(format!("<xml3d>{data}{groups}</xml3d>").as_bytes(), Xml3d, None).unwrap();
    check_all(str::from_utf8(&model.to_bytes(Gltf).unwrap().0).unwrap(), Gltf, None, &[Stl, Glb]);
}
