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
