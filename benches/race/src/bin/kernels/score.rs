//! One kernel's result on one mesh, and the checks that come before it.

use crate::meshes::share_within;
use crate::peers::{PLAIN, Plain};
use crate::timing::in_turns;

/// Seconds.
#[derive(Clone, Copy)]
pub struct Score {
    pub ours: f64,
    pub peer: f64,
    /// The peer built with `-march=native`, if it is plain C.
    pub native: Option<f64>,
}

impl Score {
    /// Runs both rivals, checks their results, and times them.
    pub fn against(mut ours: impl FnMut(), mut theirs: impl FnMut(), check: impl FnOnce()) -> Self {
        ours();
        theirs();
        check();
        let [ours, peer] = in_turns([&mut ours, &mut theirs]);
        Self { ours, peer, native: None }
    }

    /// The same, against both builds of the plain C.
    pub fn against_plain_c(mut ours: impl FnMut(), theirs: impl Fn(&Plain), check: impl Fn()) -> Self {
        ours();
        for plain in &PLAIN {
            theirs(plain);
            check();
        }
        let [ours, peer, native] = in_turns([&mut ours, &mut || theirs(&PLAIN[0]), &mut || theirs(&PLAIN[1])]);
        Self { ours, peer, native: Some(native) }
    }
}

/// Scans have slivers and sums that cancel, where f32 and f64 part.
#[track_caller]
pub fn assert_agree<const N: usize>(ours: &[[f32; N]], expected: &[[f32; N]], tolerance: f32) {
    let share = share_within(ours, expected, tolerance);
    assert!(share >= 0.998, "only {share} of the items agree");
}
