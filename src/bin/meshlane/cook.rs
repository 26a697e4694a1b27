//! `meshlane cook`.

use meshlane::Result;

use crate::batch::Files;
use crate::steps::CookSteps;

/// Make models ready for the GPU: indexed, with normals and tangents, in cache order
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    steps: CookSteps,
}

pub fn run(Arguments { mut files, steps }: Arguments) -> Result<()> {
    let recipe = steps.recipe(&files.inputs.clone(), |default| files.format_or(default));
    files.run(&recipe)
}
