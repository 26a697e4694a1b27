//! The option of every command that reads a model.

use std::path::{Path, PathBuf};

use meshlane::Result;
use meshlane::io::{Model, ReadOptions};

// Not a doc comment, which clap would take for the command's.
#[derive(clap::Args)]
pub struct Reading {
    /// A further folder that a model's buffers and material files may be in
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    allow_path: Vec<PathBuf>,
}

fn folder(path: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(path)).filter(|path| path.is_dir()).ok_or("it is not a folder")
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        self.allow_path.iter().fold(ReadOptions::default(), ReadOptions::allow_path)
    }

    pub fn read(&self, path: &Path) -> Result<Model> {
        self.options().read(path)
    }
}
