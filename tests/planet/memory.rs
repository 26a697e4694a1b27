//! What updates allocate.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use meshlane::glam::{DVec3, dvec3};
use meshlane::planet::*;

use crate::support::seen_from;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn an_update_that_changes_nothing_allocates_nothing() {
    let (camera, plain) = (dvec3(0.0, 0.0, 600.0), PlanetOptions::new().resolution(1));
    let full = plain.clone().culling(true).max_builds_per_update(Some(999)).release_after_updates(Some(2));
    for options in [plain, full] {
        let mut planet = seen_from(camera, options);
        let before = ALLOCATIONS.get();
        for step in 0..5 {
            assert_eq!(planet.update(&mut FixedCamera(camera + DVec3::Z * f64::from(step) * 1e-3)).unwrap().built, 0);
        }
        assert!(before > 0 && ALLOCATIONS.get() == before);
    }
}

#[test]
fn memory_is_flat_over_a_long_flight_only_with_release() {
    let growth = |release| {
        let start = LIVE_BYTES.get();
        let mut planet = seen_from(DVec3::Y * 520.0, PlanetOptions::new().resolution(1).release_after_updates(release));
        let held = Vec::from_iter((0..120).map(|step| {
            let (down, around) = (f64::from(step) * 0.026, f64::from(step) * 0.15);
            let camera = dvec3(down.sin() * around.cos(), down.cos(), down.sin() * around.sin()) * 520.0;
            planet.update(&mut FixedCamera(camera)).unwrap();
            LIVE_BYTES.get() - start
        }));
        *held.iter().max().unwrap() as f64 / held[5] as f64
    };
    let (released, kept) = (growth(Some(2)), growth(None));
    assert!(released < 1.8 && kept > 5.0, "{released} and {kept}");
}
