//! Which files `process` reads, and where in the output folder each one goes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use meshlane::io::FileFormat;
use meshlane::{Error, ErrorKind, Result};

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

    /// Adds the models in and below `source`. Hidden entries, links to folders and the output folder are passed over.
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
        // Letter case is ignored, since some file systems ignore it.
        let key = |path: &Path| resolved(path).to_string_lossy().to_lowercase();
        let mut taken: HashSet<_> = self.jobs.iter().map(|job| key(&job.input)).collect();
        for Job { input, output } in &mut self.jobs {
            let own = input.extension().unwrap_or_default();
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
