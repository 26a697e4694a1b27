//! `meshlane info`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> meshlane::Result<()> {
    Err(meshlane::Error::new(meshlane::ErrorKind::Unsupported, "info is not built yet"))
}
