//! Judging a result item by item. No share of them may be wrong: each needs a reason of its own.

use crate::meshes::gap;

/// Panics unless each item is within `tolerance` of the oracle's, or `is_excused` shows for that item why it is not.
/// An item that is not finite, as one that was never written, has no excuse.
#[track_caller]
pub fn assert_each<const N: usize>(
    what: &str,
    items: &[[f32; N]],
    expected: &[[f32; N]],
    tolerance: f32,
    mut is_excused: impl FnMut(usize) -> bool,
) {
    assert_eq!(items.len(), expected.len(), "{what}: the number of items");
    for (at, (item, expected)) in items.iter().zip(expected).enumerate() {
        let is_finite = item.iter().all(|value| value.is_finite());
        let passes = gap(item, expected) <= tolerance || is_finite && is_excused(at);
        assert!(passes, "{what}: item {at} is {item:?}, not {expected:?}");
    }
}

/// Whether a check panics.
#[cfg(test)]
pub fn rejects(check: impl FnOnce()) -> bool {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_err()
}

#[cfg(test)]
thread_local! {
    /// How many results have been read, the number of the one to spoil, and what to add to it.
    static SPOILING: std::cell::Cell<(usize, usize, f32)> = const { std::cell::Cell::new((0, usize::MAX, 0.0)) };
}

/// A result as it is, or with one number changed if it is the one that [`assert_can_fail`] is at.
#[cfg(test)]
pub fn perhaps_spoiled<const N: usize>(mut items: Vec<[f32; N]>) -> Vec<[f32; N]> {
    let (read, chosen, error) = SPOILING.get();
    SPOILING.set((read + 1, chosen, error));
    if read == chosen {
        let at = items.len() / 3;
        items[at][0] += error;
    }
    items
}

/// Runs a contest as it is, and then with one wrong number in each of the results that it reads.
#[cfg(test)]
pub fn assert_can_fail(name: &str, contest: impl Fn()) {
    SPOILING.set((0, usize::MAX, 0.0));
    contest();
    let results = SPOILING.get().0;
    assert!(results >= 2, "{name} does not check both rivals");
    for (chosen, error) in (0..results).flat_map(|chosen| [(chosen, 0.02), (chosen, f32::NAN)]) {
        SPOILING.set((0, chosen, error));
        assert!(rejects(&contest), "{name} passes with {error} added to result {chosen}");
    }
}
