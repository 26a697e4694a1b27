//! What the commands that take model files print.

use std::io::{ErrorKind, Write};

use meshlane::Result;
use meshlane::glam::DVec3;
use meshlane::io::Summary;

fn escaped(text: &str, is_kept: impl Fn(char) -> bool) -> String {
    // The second kind reorder the text around them.
    let is_control =
        |each: char| each.is_control() || matches!(each, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escape = |each: char| format!("\\u{:04x}", u32::from(each));
    text.chars().map(|each| if is_control(each) && !is_kept(each) { escape(each) } else { each.into() }).collect()
}

/// Lines that a terminal shows and does not obey. The escapes are JSON's, so JSON keeps its meaning.
pub fn harmless(lines: &str) -> String {
    escaped(lines, |each| each == '\n')
}

/// A name or a path that stays on its line.
pub fn name(name: impl std::fmt::Display) -> String {
    escaped(&name.to_string(), |_| false)
}

/// Prints a result. A reader that stops early, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", harmless(text)) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cause.into()),
        _ => Ok(()),
    }
}

pub fn warn(warnings: &[impl std::fmt::Display]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
}

/// Ends the command with status 2, as for any other bad usage.
pub fn bad_usage(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, harmless(message) + "\n").exit()
}

pub fn bounds(summary: &Summary) -> String {
    summary.bounds.map_or("none".into(), |[min, max]| format!("{} to {}", point(min), point(max)))
}

/// As f32, unless that would move it by a millimetre.
fn point(point: DVec3) -> String {
    let is_coarse = point.as_vec3().as_dvec3().distance(point) > 1e-3;
    if is_coarse { format!("{point:.3}") } else { point.as_vec3().to_string() }
}
