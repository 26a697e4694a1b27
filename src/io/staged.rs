//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::ensure;
use crate::{Error, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The temporary files of the process; `None` once writes have been cancelled.
static UNFINISHED: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(Some(BTreeSet::new()));

fn unfinished() -> MutexGuard<'static, Option<BTreeSet<PathBuf>>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a program that is about to exit, as on an interrupt: removes the temporary files of the writes in progress on
/// any thread, and makes those and all later ones fail. The files that they would have replaced stay as they were.
///
/// It takes a lock, so call it from a thread and not from a signal handler.
pub fn cancel_writes() {
    let mut unfinished = unfinished();
    unfinished.take().into_iter().flatten().for_each(|path| drop(std::fs::remove_file(path)));
}

fn cancelled() -> Error {
    Error::new(crate::ErrorKind::Io, "the write was cancelled")
}

/// A file that is complete on disk, and takes its name on `commit`. Dropped, it leaves nothing.
pub(super) struct Staged {
    temporary: PathBuf,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        through_links(path).and_then(|path| Self::filled(path, fill)).map_err(|error| error.within(path.display()))
    }

    fn filled(path: PathBuf, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let (folder, replaced) = (Path::new(".").join(path.parent().unwrap_or(&path)), std::fs::metadata(&path).ok());
        ensure!(folder.is_dir(), Io, "its folder does not exist");
        ensure!(!path.is_dir(), Io, "it is a folder");
        ensure!(replaced.as_ref().is_none_or(|replaced| replaced.is_file()), Io, "it is not a regular file");
        let (file, staged) = {
            let mut unfinished = unfinished();
            let unfinished = unfinished.as_mut().ok_or_else(cancelled)?;
            // Opened as any other file is, since a temporary one would be private to its owner.
            let made = tempfile::Builder::new().prefix(".meshlane").make_in(folder, |path| File::create_new(path))?;
            let (file, temporary) = made.keep().map_err(|cause| cause.error)?;
            unfinished.insert(temporary.clone());
            (file, Self { temporary, path })
        };
        if let Some(replaced) = &replaced {
            file.set_permissions(replaced.permissions())?;
        }
        let mut output = BufWriter::with_capacity(1 << 16, &file);
        fill(&mut output)?;
        output.flush()?;
        // Or else a power cut could leave neither the old file nor the new.
        if replaced.is_some() {
            file.sync_all()?;
        }
        Ok(staged)
    }

    /// Gives each its name, in order. Cancelling waits for all of them.
    pub fn commit(files: &[Self]) -> Result<()> {
        let mut unfinished = unfinished();
        let unfinished = unfinished.as_mut().ok_or_else(cancelled)?;
        for Self { temporary, path } in files {
            std::fs::rename(temporary, path).map_err(|cause| Error::from(cause).within(path.display()))?;
            unfinished.remove(temporary);
        }
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(unfinished) = unfinished().as_mut()
            && unfinished.remove(&self.temporary)
        {
            drop(std::fs::remove_file(&self.temporary));
        }
    }
}

/// The file that a symbolic link leads to, which need not exist yet.
fn through_links(path: &Path) -> Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let mut steps: Vec<_> = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 2).collect();
    ensure!(steps.len() <= MAX_LINKS + 1, Io, "its symbolic links go round in a loop");
    Ok(steps.pop().unwrap_or_default())
}
