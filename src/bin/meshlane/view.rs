//! `meshlane view`.

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> meshlane::Result<()> {
    Err(meshlane::Error::new(meshlane::ErrorKind::Unsupported, "view is not built yet"))
}
