//! What the commands that take model files print.

use std::io::{ErrorKind, Write};

use meshlane::Result;
use meshlane::io::Summary;

/// Prints a result. A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(()),
    }
}

pub fn warn(warnings: &[impl std::fmt::Display]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
}

/// Ends the command with status 2, as for any other bad usage.
pub fn bad_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

pub fn bounds(summary: &Summary) -> String {
    summary.bounds.map_or("none".into(), |[min, max]| format!("{} to {}", min.as_vec3(), max.as_vec3()))
}
