//! Where a model came from, and what it does not hold of that file.

use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// Its file on this machine's disk, with links resolved.
    pub file: Option<PathBuf>,
    /// The other files that were read, in sorted order.
    pub dependencies: Vec<PathBuf>,
    /// The file of each picture that has one on this machine's disk.
    pub picture_files: HashMap<usize, PathBuf>,
    /// What writing over the file would lose, beyond what warnings of the kind `Ignored` name.
    pub unheld: Vec<String>,
}
