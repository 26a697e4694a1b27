//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::disk::{has_contents, holds, through_links};
use crate::error::ensure;
use crate::{Error, Result};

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
    /// There is none if the file has these bytes already.
    temporary: Option<PathBuf>,
    /// Where the path's links lead.
    target: PathBuf,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        Self::filled(path, fill).map_err(|error| error.within(path.display()))
    }

    pub fn with_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        if holds(path, bytes) {
            return Ok(Self { temporary: None, target: path.to_owned(), path: path.to_owned() });
        }
        Self::new(path, |output| Ok(output.write_all(bytes)?))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_unchanged(&self) -> bool {
        self.temporary.is_none()
    }

    fn filled(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let target = through_links(path)?;
        let folder = Path::new(".").join(target.parent().unwrap_or(&target));
        let replaced = std::fs::metadata(&target).ok();
        ensure!(folder.is_dir(), Io, "its folder does not exist");
        ensure!(!path.is_dir(), Io, "it is a folder");
        ensure!(replaced.as_ref().is_none_or(|replaced| replaced.is_file()), Io, "it is not a regular file");
        let (file, mut staged) = {
            let mut unfinished = unfinished();
            let unfinished = unfinished.as_mut().ok_or_else(cancelled)?;
            // Opened as any other file is, since a temporary one would be private to its owner.
            let made = tempfile::Builder::new().prefix(".meshlane").make_in(folder, |path| File::create_new(path))?;
            let (file, temporary) = made.keep().map_err(|cause| cause.error)?;
            unfinished.insert(temporary.clone());
            (file, Self { temporary: Some(temporary), target, path: path.to_owned() })
        };
        if let Some(replaced) = &replaced {
            file.set_permissions(replaced.permissions())?;
        }
        let mut output = BufWriter::with_capacity(1 << 16, &file);
        fill(&mut output)?;
        output.flush()?;
        if replaced.is_some() {
            (&file).rewind()?;
            match has_contents(&staged.target, &file, file.metadata()?.len()) {
                Ok(true) => staged.discard(),
                // Or else a power cut could leave neither the old file nor the new.
                _ => file.sync_all()?,
            }
        }
        Ok(staged)
    }

    /// Gives each its name, in order. Cancelling waits for all of them.
    pub fn commit(files: &[Self]) -> Result<()> {
        let mut unfinished = unfinished();
        let unfinished = unfinished.as_mut().ok_or_else(cancelled)?;
        for Self { temporary, target, path } in files {
            let Some(temporary) = temporary else { continue };
            std::fs::rename(temporary, target).map_err(|cause| Error::from(cause).within(path.display()))?;
            unfinished.remove(temporary);
        }
        Ok(())
    }

    fn discard(&mut self) {
        if let Some(temporary) = self.temporary.take()
            && let Some(unfinished) = unfinished().as_mut()
            && unfinished.remove(&temporary)
        {
            drop(std::fs::remove_file(&temporary));
        }
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        self.discard();
    }
}
