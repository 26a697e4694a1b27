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
use steps::{Log, Steps};

/// Convert models, weld them, and give them normals and tangents
#[derive(clap::Args)]
pub struct Arguments {
    /// Models (.obj, .stl, .gltf, .glb, .json, .xml), or folders of them
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// A file, whose extension picks the format, or a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format for a folder: obj, stl, gltf, glb or json [default: each input's own]
    #[arg(long, value_name = "EXTENSION", value_parser = writable_format)]
    format: Option<FileFormat>,
    /// The form of STL to write [default: text if the input is text STL, or else binary]
    #[arg(long, value_name = "FORM")]
    stl: Option<StlForm>,
    #[command(flatten)]
    steps: Steps,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StlForm {
    Binary,
    Text,
}

fn writable_format(extension: &str) -> Result<FileFormat, String> {
    let format = FileFormat::from_extension(extension).ok().filter(|&format| format != FileFormat::Xml3d);
    format.ok_or_else(|| "the formats that can be written are obj, stl, gltf, glb and json".into())
}

pub fn run(arguments: Arguments) -> Result<()> {
    let arguments = Arguments { steps: arguments.steps.checked(), ..arguments };
    let Arguments { inputs, output, format, .. } = &arguments;
    arguments.steps.refuse_values_among(inputs);
    let named = FileFormat::from_path(output);
    let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
    let has_many = inputs.len() > 1 || inputs[0].is_dir();
    if is_folder || named.is_err() && (has_many || format.is_some()) {
        return arguments.process_into_folder();
    } else if has_many {
        report::bad_usage(&format!("with several inputs -o must be a folder, but {output:?} is the name of a model"));
    } else if format.is_some_and(|format| named.as_ref() != Ok(&format)) {
        report::bad_usage(&format!("--format is not the format that the extension of {output:?} names"));
    }
    named?;
    let mut log = Log::default();
    let job = [Job { input: inputs[0].clone(), output: output.clone() }];
    let written = arguments.process(&job[0], &Spared::new(&job), Context::new(), &mut log, |_| Ok(()));
    report::warn(&log.warnings);
    report::print(&written?)?;
    let timings = log.timings.iter().map(|(step, time)| format!("{step} {:.1} ms", time.as_secs_f64() * 1e3));
    eprintln!("{}", timings.collect::<Vec<_>>().join(", "));
    Ok(())
}

impl Arguments {
    /// Returns the line that says what was written. `prepare` gets the output's path once there is something to write.
    fn process(
        &self,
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
        self.steps.keep_detail(&mut model).map_err(|error| error.within(input.display()))?;
        log.warnings.extend_from_slice(model.warnings());
        self.steps.apply(&mut model, &mut context, log).map_err(|error| error.within(input.display()))?;
        drop(context);
        let format = match (FileFormat::from_path(output)?, self.stl, model.format()) {
            (FileFormat::Stl, Some(StlForm::Text), _) | (FileFormat::Stl, None, Some(FileFormat::TextStl)) => {
                FileFormat::TextStl
            }
            (format, ..) => format,
        };
        let written = log.timed("write", |_| {
            prepare(output).and_then(|()| model.write_sparing(output, format, |side| spared.holds(side, job)))
        });
        log.warnings.extend(written.map_err(|error| error.within(input.display()))?);
        let geometries = || model.parts().iter().map(|part| part.geometry());
        let vertices: usize = geometries().map(|geometry| geometry.vertex_count()).sum();
        let triangles: usize = geometries().map(|geometry| geometry.triangle_count()).sum();
        Ok(format!("{}: {vertices} vertices, {triangles} triangles", output.display()))
    }

    fn process_into_folder(&self) -> Result<()> {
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
            let written = self.process(job, &spared, context, &mut log, make_folder_of);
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
