//! What a reader, a recipe or a writer has to tell, short of failing.

use std::fmt;

use crate::error::printable;

/// A file can earn a warning on every line, and nobody reads more than this many.
const MAX_WARNINGS: usize = 100;

macro_rules! warning_kinds {
    ($($(#[$comment:meta])* $kind:ident = $name:literal,)+) => {
        /// What a [`Warning`] is about, for code to branch on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum WarningKind {
            $($(#[$comment])* $kind,)+
        }

        impl WarningKind {
            /// What `--json`, C and Python call it, such as `missing_file`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)+
                }
            }
        }
    };
}

warning_kinds! {
    /// A reader left out something that the file holds.
    Ignored = "ignored",
    /// Something was malformed or out of its range, and was mended.
    Repaired = "repaired",
    /// A file that the model names could not be read.
    MissingFile = "missing_file",
    /// A file that the model names lies outside the folders that it may read from.
    RefusedFile = "refused_file",
    /// The output has no place for something that the model holds.
    Dropped = "dropped",
    /// Something is kept, but only roughly or in another form.
    Approximated = "approximated",
    /// Something is carried, but meshlane does not draw or play it.
    Undrawn = "undrawn",
    /// There are no vertices, or none are left.
    Empty = "empty",
    /// Triangles without area were removed.
    DegenerateTriangles = "degenerate_triangles",
    /// A step of a recipe did not apply to some parts.
    StepSkipped = "step_skipped",
    /// Simplifying could not reach its ratio without harm.
    TargetMissed = "target_missed",
    /// The mesh has a flaw that no step mends.
    Defect = "defect",
    /// There were more warnings than are listed.
    Unlisted = "unlisted",
}

/// Something that was skipped, repaired or lost. It prints as its message, and dereferences to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    count: usize,
    message: String,
    /// The length of the message without the count that may end it.
    subject_len: usize,
}

impl Warning {
    /// What it is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// How often it came up: at least once.
    pub fn count(&self) -> usize {
        self.count
    }

    /// A line for people to read. Control characters from a file are escaped.
    pub fn message(&self) -> &str {
        &self.message
    }

    fn subject(&self) -> &str {
        &self.message[..self.subject_len]
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.message)
    }
}

impl std::ops::Deref for Warning {
    type Target = str;

    fn deref(&self) -> &str {
        &self.message
    }
}

impl std::borrow::Borrow<str> for Warning {
    fn borrow(&self) -> &str {
        &self.message
    }
}

impl PartialEq<&str> for Warning {
    fn eq(&self, message: &&str) -> bool {
        self.message == *message
    }
}

/// Distinct warnings, in the order in which they came up. Repeats add to a count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(Vec<Warning>);

impl Warnings {
    pub fn add(&mut self, kind: WarningKind, message: impl AsRef<str>) {
        self.tally(kind, 1, message.as_ref(), false);
    }

    /// Says how often something was met, if at all.
    pub fn count(&mut self, kind: WarningKind, count: usize, what: &str) {
        if count > 0 {
            self.tally(kind, count, what, true);
        }
    }

    /// Says that `what` does not survive in `format`.
    pub fn dropped(&mut self, what: impl fmt::Display, format: &str) {
        self.add(WarningKind::Dropped, format!("dropped {what}, which {format} does not hold"));
    }

    fn tally(&mut self, kind: WarningKind, count: usize, subject: &str, shows_count: bool) {
        let subject = printable(subject);
        let known = self.0.iter().position(|warning| warning.kind == kind && warning.subject() == subject);
        // The first of each kind is always listed, since callers branch on kinds.
        let has_room = || self.0.len() < MAX_WARNINGS || self.0.iter().all(|warning| warning.kind != kind);
        if known.is_none() && !has_room() {
            return self.add(WarningKind::Unlisted, format!("only the first {MAX_WARNINGS} warnings are shown"));
        }
        let at = known.unwrap_or_else(|| {
            self.0.push(Warning { kind, count: 0, message: subject.to_string(), subject_len: subject.len() });
            self.0.len() - 1
        });
        let warning = &mut self.0[at];
        warning.count = warning.count.saturating_add(count);
        if shows_count {
            warning.message = format!("{subject}: {}", warning.count);
        }
    }

    pub fn as_slice(&self) -> &[Warning] {
        &self.0
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.0
    }
}
