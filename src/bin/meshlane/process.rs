//! `meshlane process`.

use meshlane::Result;

use crate::batch::Files;
use crate::steps::ProcessSteps;

/// Convert models, weld them, and give them normals and tangents
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    steps: ProcessSteps,
}

pub fn run(Arguments { files, steps }: Arguments) -> Result<()> {
    files.run(&steps.recipe(&files.inputs))
}
