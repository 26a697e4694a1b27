//! `meshlane decal`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> meshlane::Result<()> {
    Err(meshlane::Error::new(meshlane::ErrorKind::Unsupported, "decal is not built yet"))
}
