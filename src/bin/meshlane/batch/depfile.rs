//! The files that each output was made from, in the syntax that Make and Ninja read.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use meshlane::{Error, ErrorKind, Result};

use super::outcome::Outcome;
use super::plan::key;

/// Only a model's own file is a target, since Ninja refuses one that its rule does not declare. If every input failed,
/// the file stays as it was.
pub fn write(path: &Path, outcomes: &[Outcome]) -> Result<()> {
    let own = key(path);
    let mut files = outcomes.iter().flat_map(|outcome| outcome.dependencies.iter().chain(&outcome.outputs));
    if files.any(|file| key(file) == own) {
        return Err(Error::new(ErrorKind::Io, "it belongs to a model, so it cannot be the depfile"));
    }
    let mut text = Vec::new();
    let mut dependencies = BTreeSet::new();
    for outcome in outcomes.iter().filter(|outcome| outcome.failure.is_none()) {
        text.extend(escaped(&outcome.outputs[0])?);
        text.push(b':');
        for file in [&outcome.input].into_iter().chain(&outcome.dependencies) {
            text.push(b' ');
            text.extend(escaped(file)?);
        }
        text.push(b'\n');
        dependencies.extend(&outcome.dependencies);
    }
    // With a rule of its own, a texture that has been deleted does not stop Make.
    for file in dependencies {
        text.extend(escaped(file)?);
        text.extend(b":\n");
    }
    let has_only_failures = text.is_empty() && !outcomes.is_empty();
    if has_only_failures || path.is_file() && std::fs::read(path)? == text {
        return Ok(());
    }
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    std::fs::create_dir_all(&folder)?;
    let mut file =
        tempfile::Builder::new().prefix(".meshlane").make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(&text)?;
    Ok(file.persist(path).map(drop).map_err(|cause| cause.error)?)
}

fn escaped(path: &Path) -> Result<Vec<u8>> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut text = Vec::new();
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'\\' if cfg!(windows) => text.push(b'/'),
            b':' if cfg!(windows) && at == 1 => text.push(byte),
            b' ' | b'#' | b':' => text.extend([b'\\', byte]),
            b'$' => text.extend(b"$$"),
            // Make would take what follows a semicolon for a command.
            ..b' ' | b';' | b'\\' => {
                return Err(Error::new(ErrorKind::Unsupported, format!("a depfile cannot hold the name {path:?}")));
            }
            _ => text.push(byte),
        }
    }
    Ok(text)
}
