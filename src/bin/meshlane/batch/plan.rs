//! Which files a batch reads, and where in the output folder each one goes.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use meshlane::io::{FileFormat, is_model_file, referenced_files};
use meshlane::{Error, ErrorKind};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::report;

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// The folders that could not be listed, or that hold no model.
    pub failures: Vec<(PathBuf, Error)>,
    pub warnings: Vec<String>,
}

/// Whether a pattern matches a file's name, its path below the folder that was given, or its whole path.
fn is_excluded(patterns: &[GlobMatcher], path: &Path, root: &Path) -> bool {
    let below = |root: &Path| path.strip_prefix(root).unwrap_or(path);
    let spellings = [Path::new(path.file_name().unwrap_or_default()), below(root), below(Path::new("."))];
    patterns.iter().any(|pattern| spellings.iter().any(|spelling| pattern.is_match(spelling)))
}

impl Plan {
    /// The same arguments over the same files always give the same names.
    pub fn new(inputs: &[PathBuf], folder: &Path, format: Option<FileFormat>, excluded: &[Glob]) -> Self {
        let mut plan = Self::default();
        let excluded: Vec<_> = excluded.iter().map(Glob::compile_matcher).collect();
        for input in inputs {
            if input.is_dir() {
                plan.add_folder(input, folder, &excluded);
            } else if !input
                .ancestors()
                .any(|path| path.file_name().is_some() && is_excluded(&excluded, path, Path::new("")))
            {
                plan.jobs
                    .push(Job { input: input.clone(), output: folder.join(input.file_name().unwrap_or_default()) });
            }
        }
        let mut seen = HashSet::new();
        plan.jobs.retain(|job| seen.insert(place(&job.input)));
        plan.name_outputs(format);
        plan
    }

    /// Adds the models in and below `source`. Hidden entries, links to folders and the output folder are skipped.
    fn add_folder(&mut self, source: &Path, target: &Path, excluded: &[GlobMatcher]) {
        let before = self.jobs.len() + self.failures.len();
        let output_root = resolved(target);
        let mut has_excluded = false;
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_output = entry.file_type().is_dir() && resolved(entry.path()) == output_root;
            let is_excluded = is_excluded(excluded, entry.path(), source);
            has_excluded |= is_excluded;
            !(is_hidden || is_output || is_excluded)
        };
        for entry in WalkDir::new(source).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            match entry.map(walkdir::DirEntry::into_path) {
                Ok(input) if FileFormat::from_path(&input).is_err() || input.is_dir() => {}
                Ok(input) if is_model_file(&input) => {
                    let output = target.join(input.strip_prefix(source).unwrap_or(&input));
                    self.jobs.push(Job { input, output });
                }
                Ok(stray) => {
                    self.warnings.push(format!("{}: skipped, since it is no model", report::name(stray.display())))
                }
                Err(cause) => {
                    let path = cause.path().unwrap_or(source).to_owned();
                    let cause = cause.into_io_error().unwrap_or_else(|| std::io::ErrorKind::Other.into());
                    self.fail(path, cause.into());
                }
            }
        }
        if before == self.jobs.len() + self.failures.len() && !has_excluded {
            self.fail(source.to_owned(), Error::new(ErrorKind::Missing, "the folder holds no model"));
        }
    }

    fn fail(&mut self, path: PathBuf, error: Error) {
        let error = error.within(path.display());
        self.failures.push((path, error));
    }

    /// Gives each output its extension, and a name that is no other job's output or input.
    fn name_outputs(&mut self, format: Option<FileFormat>) {
        let mut taken: HashSet<_> = self.jobs.iter().map(|job| key(&job.input)).collect();
        for Job { input, output } in &mut self.jobs {
            let own = input.extension().unwrap_or_default();
            let is_read_only = FileFormat::from_path(&*input).is_ok_and(|own| !own.is_writable());
            let format = format.or(is_read_only.then_some(FileFormat::Glb));
            let extension = format.map_or_else(|| own.to_owned(), |format| format.extension().into());
            let wanted = output.with_extension(&extension);
            if resolved(&wanted) == resolved(input) || taken.insert(key(&wanted)) {
                *output = wanted;
                continue;
            }
            let source_kind = (!own.eq_ignore_ascii_case(&extension)).then(|| own.to_owned());
            let marks = source_kind.into_iter().chain((2_u64..).map(|number| number.to_string().into()));
            let mut names =
                marks.map(|mark| wanted.with_extension([mark, extension.clone()].join(&OsString::from("."))));
            *output = names.find(|name| taken.insert(key(name))).unwrap_or_default();
            let [input, output, wanted] = [&*input, &*output, &wanted].map(|path| report::name(path.display()));
            self.warnings.push(format!("{input} goes to {output}, because another file has the name {wanted}"));
        }
    }
}

/// What a batch knows beyond what a write finds out by itself: the files of its other inputs, however far away.
pub struct Spared {
    /// For each file that an input refers to, those inputs.
    readers: HashMap<String, Vec<PathBuf>>,
    outputs: HashSet<String>,
}

impl Spared {
    /// Looks before anything is written, so that names do not depend on the order in which the jobs run.
    pub fn new(jobs: &[Job]) -> Self {
        let has = |path: &Path, format| FileFormat::from_path(path) == Ok(format);
        // Only OBJ replaces files beside it, and only XML3D refers to other models.
        let has_side_files =
            |job: &Job| has(&job.output, FileFormat::Obj) && place(&job.output).parent().is_some_and(Path::exists);
        let any_side_files = jobs.len() > 1 && jobs.iter().any(has_side_files);
        let at_risk =
            jobs.par_iter().filter(|job| any_side_files || jobs.len() > 1 && has(&job.input, FileFormat::Xml3d));
        let mut readers = HashMap::<_, Vec<_>>::new();
        for (job, files) in at_risk.map(|job| (job, referenced_files(&job.input))).collect::<Vec<_>>() {
            files.iter().for_each(|file| readers.entry(key(file)).or_default().push(job.input.clone()));
        }
        Self { readers, outputs: jobs.iter().map(|job| key(&job.output)).collect() }
    }

    /// Another input that would lose this file if `job` replaced it.
    pub fn other_reader(&self, file: &Path, job: &Job) -> Option<&PathBuf> {
        self.readers.get(&key(file))?.iter().find(|&reader| *reader != job.input)
    }

    /// Whether a file beside a job's output needs another name.
    pub fn holds(&self, file: &Path, job: &Job) -> bool {
        // `a.2.mtl` belongs to `a.2.obj`.
        let owner = key(&file.with_extension("obj"));
        let is_anothers = file.extension().is_some_and(|extension| extension == "mtl")
            && owner != key(&job.output)
            && self.outputs.contains(&owner);
        is_anothers || self.other_reader(file, job).is_some()
    }
}

impl Job {
    pub fn is_in_place(&self) -> bool {
        resolved(&self.input) == resolved(&self.output)
    }
}

/// Equal for two names of one file. Letter case is ignored, since some file systems ignore it.
pub fn key(path: &Path) -> String {
    resolved(path).to_string_lossy().to_lowercase()
}

/// One spelling of a path, which need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| place(path))
}

/// As [`resolved`], except that a link stands for itself.
fn place(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(&Path::new(".").join(parent)).join(name),
        _ => path.to_owned(),
    }
}
