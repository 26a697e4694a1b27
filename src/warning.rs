//! What a reader or a writer has to tell, short of failing.

/// A file can earn a warning on every line, and nobody reads more than this many.
const MAX_WARNINGS: usize = 100;

/// Distinct messages, in the order in which they came up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(Vec<String>);

impl Warnings {
    pub fn add(&mut self, message: impl Into<String>) {
        if self.0.len() < MAX_WARNINGS {
            let message = message.into();
            if !self.0.contains(&message) {
                self.0.push(message);
            }
        } else if self.0.len() == MAX_WARNINGS {
            self.0.push(format!("only the first {MAX_WARNINGS} warnings are shown"));
        }
    }

    /// Says that `what` does not survive in `format`.
    pub fn dropped(&mut self, what: impl std::fmt::Display, format: &str) {
        self.add(format!("dropped {what}, which {format} does not hold"));
    }

    /// Says how often something was met, if at all.
    pub fn count(&mut self, count: usize, what: &str) {
        if count > 0 {
            self.add(format!("{what}: {count}"));
        }
    }

    /// Takes back those that start with these words.
    pub fn withdraw(&mut self, start: &str) {
        self.0.retain(|message| !message.starts_with(start));
    }

    pub fn as_slice(&self) -> &[String] {
        &self.0
    }

    pub fn into_vec(self) -> Vec<String> {
        self.0
    }
}
