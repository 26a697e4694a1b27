//! Where a model came from, and what it does not hold of that file.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::Result;
use crate::buffer::arrays::reserve;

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
    /// The lines of comment or the header that are written again over the file.
    pub comments: Vec<u8>,
    /// An OBJ file's `mtllib` lines, and how many of the model's surfaces they account for.
    pub libraries: Vec<String>,
    pub library_surfaces: usize,
    /// Whether its nodes are there only to hold what a reader took off far positions.
    pub has_offsets: bool,
}

impl Origin {
    pub fn lacks(&mut self, what: &str) {
        if !self.unheld.iter().any(|known| known == what) {
            self.unheld.push(what.to_owned());
        }
    }

    pub fn add_comment(&mut self, line: &[u8]) -> Result<()> {
        reserve(&mut self.comments, line.len() + 1)?;
        self.comments.extend_from_slice(line);
        self.comments.push(b'\n');
        Ok(())
    }
}
