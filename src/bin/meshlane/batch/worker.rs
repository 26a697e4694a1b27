//! Reading one model, running the recipe on it, and writing it.

use std::path::Path;
use std::time::Instant;

use meshlane::io::{FileFormat, Model, ReadOptions, Writer};
use meshlane::recipe::Recipe;
use meshlane::{Context, Error, ErrorKind, Result};

use super::outcome::{Counts, Outcome};
use super::plan::{Job, Spared};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum StlForm {
    Binary,
    Text,
}

/// What the jobs of one run share.
pub struct Worker<'a> {
    pub recipe: &'a Recipe,
    pub reading: ReadOptions,
    pub writer: Writer,
    pub spared: Spared,
    pub stl: Option<StlForm>,
    pub is_strict: bool,
    pub makes_folders: bool,
}

impl Worker<'_> {
    pub fn run(&self, job: &Job, context: Context) -> Outcome {
        let mut outcome = Outcome { input: job.input.clone(), ..Outcome::default() };
        let started = Instant::now();
        let done = self.reading.read(&job.input).and_then(|mut model| {
            outcome.timings.push(("read", started.elapsed()));
            let named = |error: Error| error.within(job.input.display());
            self.prepare(&mut model, job, context, &mut outcome).map_err(named)?;
            // A write's error names its own file.
            self.write(&model, job, &mut outcome).map_err(|error| if job.is_in_place() { error } else { named(error) })
        });
        Outcome { failure: done.err(), ..outcome }
    }

    fn prepare(&self, model: &mut Model, job: &Job, mut context: Context, outcome: &mut Outcome) -> Result<()> {
        outcome.dependencies = model.dependencies().to_vec();
        outcome.before = Some(Counts::of(model, outcome.dependencies.iter().chain([&job.input])));
        outcome.warnings = model.warnings().to_vec();
        if let Some(reader) = self.spared.other_reader(&job.output, job).filter(|_| !job.is_in_place()) {
            let cause = format!("it is not written, because {reader:?} reads {:?}", job.output);
            return Err(Error::new(ErrorKind::Io, cause));
        }

        let started = Instant::now();
        let recipe = self.recipe.clone().for_format(FileFormat::from_path(&job.output)?);
        outcome.report = recipe.run(&mut context, model)?;
        outcome.warnings.append(&mut outcome.report.warnings);
        outcome.timings.push((if recipe.cooks() { "cook" } else { "process" }, started.elapsed()));
        self.check_warnings(outcome)
    }

    fn write(&self, model: &Model, job: &Job, outcome: &mut Outcome) -> Result<()> {
        let started = Instant::now();
        if let Some(folder) = job.output.parent().filter(|_| self.makes_folders) {
            std::fs::create_dir_all(folder).map_err(|cause| Error::from(cause).within(folder.display()))?;
        }
        let format = self.format_of(model, &job.output)?;
        let pending = self.writer.stage(model, &job.output, format, |side| self.spared.holds(side, job))?;
        outcome.warnings.extend_from_slice(pending.warnings());
        self.check_warnings(outcome).map_err(|error| error.within(job.output.display()))?;
        let outputs = pending.files().map(Path::to_owned).collect();
        outcome.is_unchanged = pending.is_unchanged();
        pending.commit()?;
        outcome.outputs = outputs;
        outcome.after = Some(Counts::of(model, &outcome.outputs));
        outcome.timings.push(("write", started.elapsed()));
        Ok(())
    }

    fn check_warnings(&self, outcome: &Outcome) -> Result<()> {
        match outcome.warnings.first().filter(|_| self.is_strict) {
            Some(first) => {
                Err(Error::new(ErrorKind::Unsupported, format!("--strict allows no warning, and it has: {first}")))
            }
            None => Ok(()),
        }
    }

    fn format_of(&self, model: &Model, output: &Path) -> Result<FileFormat> {
        Ok(match (model.format_for(output)?, self.stl) {
            (FileFormat::Stl | FileFormat::TextStl, Some(StlForm::Binary)) => FileFormat::Stl,
            (FileFormat::Stl, Some(StlForm::Text)) => FileFormat::TextStl,
            (FileFormat::Stl, None) if model.format() == Some(FileFormat::TextStl) => FileFormat::TextStl,
            (format, _) => format,
        })
    }
}
