//! What `make demo` runs: `meshlane demo` without the file formats and the other commands, which are slow to compile.

#[path = "../../../src/bin/meshlane/demo"]
mod demo {
    mod field;
    mod paint;
    pub mod picture;
    mod sway;

    fn print(text: &str) -> meshlane::Result<()> {
        println!("{text}");
        Ok(())
    }
}

use std::process::ExitCode;

use meshlane::scene::Image;
use meshlane::{Error, ErrorKind};

const OUTPUT: &str = "demo.png";

fn write_png(image: &Image) -> Result<(), png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(image.pixels())?;
    Ok(std::fs::write(OUTPUT, bytes)?)
}

fn main() -> ExitCode {
    let unwritten = |cause| Error::new(ErrorKind::Io, format!("{OUTPUT}: {cause}"));
    match demo::picture::draw(OUTPUT.as_ref(), [1280, 560], |image| write_png(image).map_err(unwritten)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
