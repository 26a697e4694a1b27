//! One kernel's result on one mesh, and the checks that come before it.

use meshlane_race::timing::in_turns;

use crate::peers::{PLAIN, Plain};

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

    /// The same, against both builds of the plain C. Both rivals run again before the second check, so it can
    /// [`take`](crate::buffer::Buffer::take) their outputs.
    pub fn against_plain_c(ours: impl FnMut(), theirs: impl Fn(&Plain), check: impl Fn()) -> Self {
        Self::against_builds(&PLAIN, ours, theirs, check)
    }

    /// The same, for any loops that `plain_loops!` declares.
    pub fn against_builds<T>(builds: &[T; 2], mut ours: impl FnMut(), theirs: impl Fn(&T), check: impl Fn()) -> Self {
        for build in builds {
            ours();
            theirs(build);
            check();
        }
        let [ours, peer, native] = in_turns([&mut ours, &mut || theirs(&builds[0]), &mut || theirs(&builds[1])]);
        Self { ours, peer, native: Some(native) }
    }
}
