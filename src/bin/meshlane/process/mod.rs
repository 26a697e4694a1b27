//! `meshlane process`.

mod harm;
mod morph;
mod plan;
mod steps;

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use meshlane::io::{FileFormat, Model};
use meshlane::{Context, Error, ErrorKind, Result};
use rayon::prelude::*;

use crate::report;
use plan::{Job, Plan, Spared, make_folder_of};
pub use steps::Log;
use steps::Steps;

/// Convert models, weld them, and give them normals and tangents
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    steps: Steps,
}

/// What a command does to each model between reading and writing it.
pub trait Work: Sync {
    /// Whether the line that says what was written also says what was read.
    const COMPARES: bool;

    /// It adds the model's own warnings to the log.
    fn apply(&self, model: &mut Model, output: &Path, context: &mut Context, log: &mut Log) -> Result<()>;
}

impl Work for Steps {
    const COMPARES: bool = false;

    fn apply(&self, model: &mut Model, _: &Path, context: &mut Context, log: &mut Log) -> Result<()> {
        self.keep_detail(model)?;
        log.warnings.extend(model.warnings().iter().map(ToString::to_string));
        Steps::apply(self, model, context, log)
    }
}

// What is read, and where it goes. Not a doc comment, which clap would take for the command's.
#[derive(clap::Args)]
pub struct Files {
    /// Models (.obj, .stl, .ply, .gltf, .glb, .fbx, .json, .xml), or folders of them
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// A file, whose extension picks the format, or a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format for a folder: obj, stl, ply, gltf, glb or json [default: each input's own, or else glb]
    #[arg(long, value_name = "EXTENSION", value_parser = writable_format)]
    format: Option<FileFormat>,
    /// The form of STL to write [default: text if the input is text STL, or else binary]
    #[arg(long, value_name = "FORM")]
    stl: Option<StlForm>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StlForm {
    Binary,
    Text,
}

fn writable_format(extension: &str) -> Result<FileFormat, String> {
    let format = FileFormat::from_extension(extension).ok().filter(|format| format.is_writable());
    format.ok_or_else(|| "the formats that can be written are obj, stl, ply, gltf, glb and json".into())
}

pub fn run(Arguments { files, steps }: Arguments) -> Result<()> {
    let steps = steps.checked();
    steps.refuse_values_among(&files.inputs);
    files.run(&steps)
}

fn counts(model: &Model) -> [usize; 2] {
    let geometries = || model.parts().iter().map(|part| part.geometry());
    [
        geometries().map(|geometry| geometry.vertex_count()).sum(),
        geometries().map(|geometry| geometry.triangle_count()).sum(),
    ]
}

/// The bytes of a model's file, with those that it refers to.
fn stored_bytes(path: &Path) -> u64 {
    let files = meshlane::io::referenced_files(path).into_iter().chain([path.to_owned()]);
    files.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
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

    pub fn run(&self, work: &impl Work) -> Result<()> {
        let Self { inputs, output, format, .. } = self;
        let named = FileFormat::from_path(output);
        let has_many = inputs.len() > 1 || inputs[0].is_dir();
        if self.go_to_folder() {
            return self.process_into_folder(work);
        } else if has_many {
            report::bad_usage(&format!(
                "with several inputs -o must be a folder, but {output:?} is the name of a model"
            ));
        } else if format.is_some_and(|format| named.as_ref() != Ok(&format)) {
            report::bad_usage(&format!("--format is not the format that the extension of {output:?} names"));
        }
        named?;
        let mut log = Log::default();
        let job = [Job { input: inputs[0].clone(), output: output.clone() }];
        let written = self.process(work, &job[0], &Spared::new(&job), Context::new(), &mut log, |_| Ok(()));
        report::warn(&log.warnings);
        report::print(&written?)?;
        let timings = log.timings.iter().map(|(step, time)| format!("{step} {:.1} ms", time.as_secs_f64() * 1e3));
        eprintln!("{}", timings.collect::<Vec<_>>().join(", "));
        Ok(())
    }

    /// Returns the line that says what was written. `prepare` gets the output's path once there is something to write.
    fn process<W: Work>(
        &self,
        work: &W,
        job: &Job,
        spared: &Spared,
        mut context: Context,
        log: &mut Log,
        prepare: fn(&Path) -> Result<()>,
    ) -> Result<String> {
        let Job { input, output } = job;
        if let Some(reader) = spared.reader_of(output, job) {
            let cause = format!("it is not written, because {} reads {}", reader.display(), output.display());
            return Err(Error::new(ErrorKind::Io, cause).within(input.display()));
        }
        let mut model = log.timed("read", |_| Model::read(input))?;
        let before = W::COMPARES.then(|| (counts(&model), stored_bytes(input)));
        work.apply(&mut model, output, &mut context, log).map_err(|error| error.within(input.display()))?;
        drop(context);
        let format = match (model.format_for(output)?, self.stl, model.format()) {
            (FileFormat::TextStl, Some(StlForm::Binary), _) => FileFormat::Stl,
            (FileFormat::Stl, Some(StlForm::Text), _) | (FileFormat::Stl, None, Some(FileFormat::TextStl)) => {
                FileFormat::TextStl
            }
            (format, ..) => format,
        };
        let written = log.timed("write", |_| {
            prepare(output).and_then(|()| model.write_sparing(output, format, |side| spared.holds(side, job)))
        });
        log.warnings.extend(written.map_err(|error| error.within(input.display()))?.iter().map(ToString::to_string));
        let ([vertices, triangles], name) = (counts(&model), output.display());
        drop(model);
        Ok(match before {
            Some(([old_vertices, old_triangles], old_bytes)) => format!(
                "{name}: {old_vertices} -> {vertices} vertices, {old_triangles} -> {triangles} triangles, {old_bytes} -> {} bytes",
                stored_bytes(output)
            ),
            None => format!("{name}: {vertices} vertices, {triangles} triangles"),
        })
    }

    fn process_into_folder(&self, work: &impl Work) -> Result<()> {
        if self.output.exists() && !self.output.is_dir() {
            return Err(
                Error::new(ErrorKind::Io, "it is a file, and -o must be a folder").within(self.output.display())
            );
        }
        let Plan { jobs, mut failures, warnings } = Plan::new(&self.inputs, &self.output, self.format);
        report::warn(&warnings);
        let total = jobs.len() + failures.len();
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
        let bar =
            ProgressBar::new(jobs.len() as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let spared = Spared::new(&jobs);
        let results = jobs.par_iter().with_max_len(1).map(|job| {
            let input = &job.input;
            bar.set_message(input.display().to_string());
            // A thread that waited inside a kernel would take up another file, and hold both in memory.
            let context = if jobs.len() > 1 { Context::new().single_threaded() } else { Context::new() };
            let mut log = Log::default();
            let written = self.process(work, job, &spared, context, &mut log, make_folder_of);
            let warnings: Vec<_> = log.warnings.iter().map(|text| format!("{}: {text}", input.display())).collect();
            bar.suspend(|| report::warn(&warnings));
            bar.inc(1);
            written
        });
        let results: Vec<_> = results.collect();
        bar.finish_and_clear();
        for result in results {
            match result {
                Ok(line) => report::print(&line)?,
                Err(failure) => failures.push(failure),
            }
        }
        let Some(first) = failures.first() else { return Ok(()) };
        let list: String = failures.iter().map(|failure| format!("\n  {failure}")).collect();
        Err(Error::new(first.kind(), format!("{} of {total} inputs failed:{list}", failures.len())))
    }
}
