//! Which files `process` reads, and where in the output folder each one goes.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use meshlane::io::{FileFormat, referenced_files};
use meshlane::{Error, ErrorKind, Result};
use rayon::prelude::*;

pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

#[derive(Default)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// The folders that could not be listed, or that hold no model.
    pub failures: Vec<Error>,
    pub warnings: Vec<String>,
}

impl Plan {
    /// The same arguments over the same files always give the same names.
    pub fn new(inputs: &[PathBuf], folder: &Path, format: Option<FileFormat>) -> Self {
        let mut plan = Self::default();
        for input in inputs {
            let before = (plan.jobs.len(), plan.failures.len());
            if input.is_dir() {
                plan.add_folder(input, folder, &resolved(folder));
            } else {
                plan.jobs
                    .push(Job { input: input.clone(), output: folder.join(input.file_name().unwrap_or_default()) });
            }
            if before == (plan.jobs.len(), plan.failures.len()) {
                plan.failures.push(Error::new(ErrorKind::Missing, "the folder holds no model").within(input.display()));
            }
        }
        let mut seen = HashSet::new();
        plan.jobs.retain(|job| seen.insert(place(&job.input)));
        plan.name_outputs(format);
        plan
    }

    /// Adds the models in and below `source`. Hidden entries, links to folders and the output folder are skipped.
    fn add_folder(&mut self, source: &Path, target: &Path, output_root: &Path) {
        let mut entries = match std::fs::read_dir(source).and_then(Iterator::collect::<std::io::Result<Vec<_>>>) {
            Ok(entries) => entries,
            Err(cause) => return self.failures.push(Error::from(cause).within(source.display())),
        };
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let (input, output) = (entry.path(), target.join(entry.file_name()));
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if resolved(&input) != output_root {
                    self.add_folder(&input, &output, output_root);
                }
            } else if FileFormat::from_path(&input).is_ok() {
                self.jobs.push(Job { input, output });
            }
        }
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
            let [input, output, wanted] = [&*input, &*output, &wanted].map(|path| path.display());
            self.warnings.push(format!("{input} goes to {output}, because another file has the name {wanted}"));
        }
    }
}

/// The files that no output may replace, and no file beside an output.
pub struct Spared {
    /// For each file that an input refers to, those inputs.
    readers: HashMap<String, Vec<PathBuf>>,
    outputs: HashSet<String>,
}

impl Spared {
    /// Looks before anything is written, so that names do not depend on the order in which the jobs run.
    pub fn new(jobs: &[Job]) -> Self {
        let has = |path: &Path, format| FileFormat::from_path(path) == Ok(format);
        // Only OBJ has files beside it, and only XML3D refers to other models.
        let has_side_files =
            |job: &Job| has(&job.output, FileFormat::Obj) && place(&job.output).parent().is_some_and(Path::exists);
        let any_side_files = jobs.iter().any(has_side_files);
        let at_risk = jobs.par_iter().filter(|job| any_side_files || has(&job.input, FileFormat::Xml3d));
        let mut readers = HashMap::<_, Vec<_>>::new();
        for (job, files) in at_risk.map(|job| (job, referenced_files(&job.input))).collect::<Vec<_>>() {
            files.iter().for_each(|file| readers.entry(key(file)).or_default().push(job.input.clone()));
        }
        Self { readers, outputs: jobs.iter().map(|job| key(&job.output)).collect() }
    }

    /// An input that would lose this file if `job` replaced it. A model may be rewritten in place, with its own files.
    pub fn reader_of(&self, file: &Path, job: &Job) -> Option<&PathBuf> {
        let is_own = job.is_in_place();
        let is_rewritten = is_own && key(file) == key(&job.output);
        self.readers.get(&key(file))?.iter().find(|&reader| !is_rewritten && (!is_own || *reader != job.input))
    }

    /// Whether a file beside a job's output needs another name.
    pub fn holds(&self, file: &Path, job: &Job) -> bool {
        // `a.2.mtl` belongs to `a.2.obj`.
        let owner = key(&file.with_extension("obj"));
        let is_anothers = file.extension().is_some_and(|extension| extension == "mtl")
            && owner != key(&job.output)
            && self.outputs.contains(&owner);
        // Among the sources, a file that no input reads may belong to a model that is no input.
        let is_a_neighbours = job.is_in_place() && file.is_file() && !self.readers.contains_key(&key(file));
        is_anothers || is_a_neighbours || self.reader_of(file, job).is_some()
    }
}

impl Job {
    fn is_in_place(&self) -> bool {
        resolved(&self.input) == resolved(&self.output)
    }
}

/// Equal for two names of one file. Letter case is ignored, since some file systems ignore it.
fn key(path: &Path) -> String {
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

/// Makes the folder that a file goes in.
pub fn make_folder_of(file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder).map_err(|cause| Error::from(cause).within(folder.display()))
}
