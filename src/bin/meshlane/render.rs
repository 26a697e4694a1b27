//! `meshlane render`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> meshlane::Result<()> {
    Err(meshlane::Error::new(meshlane::ErrorKind::Unsupported, "render is not built yet"))
}
