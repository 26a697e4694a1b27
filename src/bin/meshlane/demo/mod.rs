//! `meshlane demo`.

mod field;
pub mod paint;
mod picture;
mod sway;

use std::path::PathBuf;

use meshlane::Result;

use crate::report::print;
use crate::stage;

/// Time the kernels and the whole jobs on a built-in mesh, and draw a field of the results
#[derive(clap::Args)]
pub struct Arguments {
    /// The picture
    #[arg(short, long, value_name = "OUT.png", default_value = "demo.png")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x560", value_parser = stage::size)]
    size: [u32; 2],
}

pub fn run(Arguments { output, size }: Arguments) -> Result<()> {
    stage::check_png(&output)?;
    picture::draw(&output, size, |image| meshlane::io::write_png(&output, image))
}
