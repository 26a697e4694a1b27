//! The `meshlane` command.

/// As the standard one, which panics when stderr is closed and lets a name steer the terminal.
macro_rules! eprintln {
    ($($text:tt)*) => {
        drop(std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("{}\n", $crate::report::harmless(&format!($($text)*)))))
    };
}

mod batch;
mod build;
mod cook;
mod decal;
mod demo;
mod framing;
mod info;
#[cfg(unix)]
mod interrupt;
mod planet;
mod process;
mod reading;
mod render;
mod report;
mod stage;
mod steps;
mod values;
#[cfg(feature = "window")]
mod view;

use std::process::ExitCode;

use clap::Parser;

/// A SIMD geometry kernel and a Vulkan renderer.
#[derive(Parser)]
#[command(name = "meshlane", version)]
enum Command {
    Demo(demo::Arguments),
    Info(info::Arguments),
    Process(process::Arguments),
    Cook(cook::Arguments),
    Decal(decal::Arguments),
    Build(build::Arguments),
    Planet(planet::Arguments),
    Render(render::Arguments),
    #[cfg(feature = "window")]
    View(view::Arguments),
}

fn run(command: Command) -> meshlane::Result<()> {
    // The library ignores a misspelt MESHLANE_SIMD; here there is someone to tell.
    meshlane::Tier::from_environment()?;
    #[cfg(unix)]
    interrupt::watch()?;
    match command {
        Command::Demo(arguments) => demo::run(arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Process(arguments) => process::run(arguments),
        Command::Cook(arguments) => cook::run(arguments),
        Command::Decal(arguments) => decal::run(arguments),
        Command::Build(arguments) => build::run(arguments),
        Command::Planet(arguments) => planet::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        #[cfg(feature = "window")]
        Command::View(arguments) => view::run(arguments),
    }
}

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| {
        // It would repeat the argument, which a shell's pattern may have made of any file's name.
        if std::env::args_os().any(|argument| argument.to_string_lossy().contains(char::is_control)) {
            eprintln!("{}", error.render());
            std::process::exit(error.exit_code());
        }
        error.exit()
    });
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
