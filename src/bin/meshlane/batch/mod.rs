//! Running a recipe on files and folders, as `process` and `cook` do.

mod depfile;
mod outcome;
mod plan;
mod worker;

use std::path::PathBuf;

use globset::Glob;
use indicatif::{ProgressBar, ProgressStyle};
use meshlane::io::{FileFormat, Writer};
use meshlane::recipe::Recipe;
use meshlane::{Context, Error, ErrorKind, Result};
use rayon::prelude::*;

use crate::reading::Reading;
use crate::report;
use outcome::Outcome;
use plan::{Job, Plan, Spared};
use worker::{StlForm, Worker};

// What is read, and where it goes. Not a doc comment, which clap would take for the command's.
#[derive(clap::Args)]
pub struct Files {
    /// Models (.obj, .stl, .ply, .gltf, .glb, .fbx, .json, .xml), or folders of them
    #[arg(required = true, value_name = "IN")]
    pub inputs: Vec<PathBuf>,
    /// A file, whose extension picks the format, or a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format for a folder: obj, stl, ply, gltf, glb or json [default: each input's own, or else glb]
    #[arg(long, value_name = "EXTENSION", value_parser = writable_format)]
    format: Option<FileFormat>,
    /// The form of STL to write [default: text if the input is text STL or far from the origin, or else binary]
    #[arg(long, value_name = "FORM")]
    stl: Option<StlForm>,
    /// Skip the files and folders whose name or path matches, such as '*_old.*' or 'props/wip'
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    exclude: Vec<Glob>,
    #[command(flatten)]
    reading: Reading,
    /// Fail an input that has a warning, and write nothing for it
    #[arg(long)]
    strict: bool,
    /// Print one JSON object a line, for each input
    #[arg(long)]
    json: bool,
    /// Write the files that each output was made from, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

fn writable_format(extension: &str) -> Result<FileFormat, String> {
    let format = FileFormat::from_extension(extension).ok().filter(|format| format.is_writable());
    format.ok_or_else(|| "the formats that can be written are obj, stl, ply, gltf, glb and json".into())
}

fn pattern(text: &str) -> Result<Glob, globset::Error> {
    Glob::new(text.trim_start_matches("./").trim_end_matches('/'))
}

impl Files {
    fn go_to_folder(&self) -> bool {
        let Self { inputs, output, format, .. } = self;
        let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        is_folder
            || FileFormat::from_path(output).is_err() && (inputs.len() > 1 || inputs[0].is_dir() || format.is_some())
    }

    /// The one format of all the outputs. For a folder, it becomes `default` if none was given.
    pub fn format_or(&mut self, default: FileFormat) -> FileFormat {
        if self.go_to_folder() {
            *self.format.get_or_insert(default)
        } else {
            FileFormat::from_path(&self.output).unwrap_or(default)
        }
    }

    pub fn run(&self, recipe: &Recipe) -> Result<()> {
        if self.depfile.as_ref().is_some_and(|depfile| FileFormat::from_path(depfile).is_ok()) {
            report::bad_usage("--depfile has the name of a model; it takes a name such as OUT.d");
        }
        if self.go_to_folder() { self.run_into_folder(recipe) } else { self.run_into_file(recipe) }
    }

    fn worker<'a>(&self, recipe: &'a Recipe, jobs: &[Job]) -> Worker<'a> {
        let folders = self.inputs.iter().filter(|input| input.is_dir());
        Worker {
            recipe,
            reading: folders.fold(self.reading.options(), |options, folder| options.allow_path(folder)),
            writer: Writer::default(),
            spared: Spared::new(jobs),
            stl: self.stl,
            is_strict: self.strict,
            makes_folders: self.go_to_folder(),
        }
    }

    fn run_into_file(&self, recipe: &Recipe) -> Result<()> {
        let Self { inputs, output, format, .. } = self;
        let named = FileFormat::from_path(output);
        if inputs.len() > 1 || inputs[0].is_dir() {
            report::bad_usage(&format!(
                "with several inputs -o must be a folder, but {output:?} is the name of a model"
            ));
        } else if format.is_some_and(|format| named.as_ref() != Ok(&format)) {
            report::bad_usage(&format!("--format is not the format that the extension of {output:?} names"));
        }
        named?;
        let jobs = [Job { input: inputs[0].clone(), output: output.clone() }];
        let outcome = self.worker(recipe, &jobs).run(&jobs[0], Context::new());
        report::warn(&outcome.warnings);
        self.finish(std::slice::from_ref(&outcome), recipe)?;
        if outcome.failure.is_none() && !self.json {
            eprintln!("{}", outcome.timings_line());
        }
        outcome.failure.map_or(Ok(()), Err)
    }

    fn run_into_folder(&self, recipe: &Recipe) -> Result<()> {
        if self.output.exists() && !self.output.is_dir() {
            return Err(
                Error::new(ErrorKind::Io, "it is a file, and -o must be a folder").within(self.output.display())
            );
        }
        let Plan { jobs, failures, warnings } = Plan::new(&self.inputs, &self.output, self.format, &self.exclude);
        report::warn(&warnings);
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
        let bar =
            ProgressBar::new(jobs.len() as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let worker = self.worker(recipe, &jobs);
        let outcomes = jobs.par_iter().with_max_len(1).map(|job| {
            let name = report::name(job.input.display());
            bar.set_message(name.clone());
            // A thread that waited inside a kernel would take up another file, and hold both in memory.
            let outcome =
                worker.run(job, if jobs.len() > 1 { Context::new().single_threaded() } else { Context::new() });
            let warnings: Vec<_> = outcome.warnings.iter().map(|warning| format!("{name}: {warning}")).collect();
            bar.suspend(|| report::warn(&warnings));
            bar.inc(1);
            outcome
        });
        let unread = failures.into_iter().map(|(input, failure)| Outcome {
            input,
            failure: Some(failure),
            ..Outcome::default()
        });
        let outcomes: Vec<_> = unread.chain(outcomes.collect::<Vec<_>>()).collect();
        bar.finish_and_clear();
        self.finish(&outcomes, recipe)?;
        let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.failure.as_ref()).collect();
        let Some(first) = failures.first() else { return Ok(()) };
        let list: String = failures.iter().map(|failure| format!("\n  {}", report::name(failure))).collect();
        Err(Error::new(first.kind(), format!("{} of {} inputs failed:{list}", failures.len(), outcomes.len())))
    }

    fn finish(&self, outcomes: &[Outcome], recipe: &Recipe) -> Result<()> {
        for outcome in outcomes {
            if self.json {
                report::print(&outcome.json().to_string())?;
            } else if outcome.failure.is_none() {
                report::print(&outcome.line(recipe.cooks()))?;
            }
        }
        let Some(path) = &self.depfile else { return Ok(()) };
        depfile::write(path, outcomes).map_err(|error| error.within(path.display()))
    }
}
