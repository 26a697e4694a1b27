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
    let camera = dvec3(0.0, 0.0, 600.0);
    let plain = PlanetOptions::new().resolution(1);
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
fn memory_is_flat_over_a_long_flight_by_age_or_by_budget() {
    let growth = |options: PlanetOptions| {
        let start = LIVE_BYTES.get();
        let mut planet = seen_from(DVec3::Y * 520.0, options.resolution(1));
        let held = Vec::from_iter((0..120).map(|step| {
            let down = f64::from(step) * 0.026;
            let around = f64::from(step) * 0.15;
            let camera = dvec3(down.sin() * around.cos(), down.cos(), down.sin() * around.sin()) * 520.0;
            planet.update(&mut FixedCamera(camera)).unwrap();
            LIVE_BYTES.get() - start
        }));
        *held.iter().max().unwrap() as f64 / held[5] as f64
    };
    let by_age = growth(PlanetOptions::new().release_after_updates(Some(2)));
    let by_budget = growth(PlanetOptions::new().max_hidden_bytes(20_000));
    let kept = growth(PlanetOptions::new().max_hidden_bytes(usize::MAX));
    assert!(by_age < 1.8 && by_budget < 1.8 && kept > 5.0, "{by_age}, {by_budget} and {kept}");
}

#[test]
fn by_default_hidden_chunks_keep_to_16_mib_and_the_oldest_go_first() {
    let thresholds = [1300.0, 500.0, 200.0].map(meshlane::units::meters).to_vec();
    let mut planet = seen_from(DVec3::Y * 520.0, PlanetOptions::new().resolution(100).thresholds(thresholds));
    let hidden = |planet: &Planet| {
        planet.chunks().filter(|it| it.id.level > 0).count()
            - planet.visible_chunks().filter(|it| it.id.level > 0).count()
    };
    let mut visit = |direction: DVec3| planet.update(&mut FixedCamera(direction * 520.0)).unwrap();
    let released = [DVec3::NEG_Y, DVec3::X, DVec3::X * 1.2].map(|direction| visit(direction).released);
    assert!(released.iter().sum::<usize>() > 0 && visit(DVec3::X).built == 0);
    assert_eq!(hidden(&planet), (16 << 20) / (101 * 105 * 32));
}
