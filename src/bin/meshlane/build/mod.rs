//! `meshlane build`.

mod kinds;
mod settings;

use std::path::PathBuf;

use meshlane::Result;
use meshlane::io::FileFormat;

use kinds::KINDS;
use settings::Settings;

/// Make a shape, a solid, text, a hull or an outline, with three.js's names and defaults
#[derive(clap::Args)]
#[command(after_help = listing())]
pub struct Arguments {
    /// What to make
    #[arg(value_parser = KINDS.map(|(name, _)| name), hide_possible_values = true, ignore_case = true)]
    kind: String,
    /// Its parameters
    #[arg(value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// The file to write: .obj, .stl, .ply, .gltf, .glb or .json
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("a parameter is a name, = and a value, such as radius=2")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// Each kind with the parameters that it asks for, so the help cannot drift from the code.
fn listing() -> String {
    let rows = KINDS.map(|(name, read)| {
        let mut settings = Settings::default();
        drop(read(&mut settings));
        format!("  {name:<13} {}\n", settings.usage())
    });
    format!(
        "Kinds, with their defaults:\n{}\nA length is 2, 2m or 30cm, and an angle 90deg or 1.5rad. \
         A list has commas or spaces between its numbers.",
        rows.concat()
    )
}

pub fn run(Arguments { kind, settings, output }: Arguments) -> Result<()> {
    let (kind, read) = KINDS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&kind)).expect("clap checked it");
    let mut settings = Settings::new(settings);
    let build = read(&mut settings);
    if let Some(problem) = settings.problem() {
        let message = format!("{problem}\n\nUsage: meshlane build {kind} {} -o OUT\n", settings.usage());
        clap::Error::raw(clap::error::ErrorKind::InvalidValue, message).exit();
    }
    FileFormat::from_path(&output)?;
    let model = build().map_err(|error| error.within(kind))?;
    model.write(&output)?.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(())
}
