//! What became of one input, for people and for programs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use meshlane::io::Model;
use meshlane::recipe::Report;
use meshlane::{Error, Warning};
use serde_json::{Value, json};

use crate::report;

#[derive(Default)]
pub struct Outcome {
    pub input: PathBuf,
    /// The model's own file is first. There are none after a failure.
    pub outputs: Vec<PathBuf>,
    pub dependencies: Vec<PathBuf>,
    pub is_unchanged: bool,
    pub failure: Option<Error>,
    pub warnings: Vec<Warning>,
    pub report: Report,
    pub before: Option<Counts>,
    pub after: Option<Counts>,
    pub timings: Vec<(&'static str, Duration)>,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Counts {
    vertices: usize,
    triangles: usize,
    parts: usize,
    bytes: u64,
}

impl Counts {
    pub fn of<'a>(model: &Model, files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let geometries = || model.parts().iter().map(|part| part.geometry());
        Self {
            vertices: geometries().map(|geometry| geometry.vertex_count()).sum(),
            triangles: geometries().map(|geometry| geometry.triangle_count()).sum(),
            parts: model.parts().len(),
            bytes: files.into_iter().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum(),
        }
    }
}

impl Outcome {
    /// What was written, and if it `compares`, what was read.
    pub fn line(&self, compares: bool) -> String {
        let [before, after] = [self.before, self.after].map(Option::unwrap_or_default);
        let mut items = match compares {
            true => vec![
                format!("{} -> {} vertices", before.vertices, after.vertices),
                format!("{} -> {} triangles", before.triangles, after.triangles),
                format!("{} -> {} bytes", before.bytes, after.bytes),
            ],
            false => vec![format!("{} vertices", after.vertices), format!("{} triangles", after.triangles)],
        };
        items.extend(Some(self.report.to_string()).filter(|errors| !errors.is_empty()));
        items.extend(self.is_unchanged.then(|| "unchanged".into()));
        format!("{}: {}", report::name(self.outputs[0].display()), items.join(", "))
    }

    pub fn timings_line(&self) -> String {
        let timings = self.timings.iter().map(|(step, time)| format!("{step} {:.1} ms", time.as_secs_f64() * 1e3));
        timings.collect::<Vec<_>>().join(", ")
    }

    pub fn json(&self) -> Value {
        let text = |path: &Path| Value::from(path.to_string_lossy());
        let list = |paths: &[PathBuf]| paths.iter().map(|path| text(path)).collect::<Value>();
        let warnings = self.warnings.iter().map(
            |warning| json!({"kind": warning.kind().name(), "count": warning.count(), "message": warning.message()}),
        );
        json!({
            "input": text(&self.input),
            "outputs": list(&self.outputs),
            "dependencies": list(&self.dependencies),
            "status": if self.failure.is_some() { "failed" } else if self.is_unchanged { "unchanged" } else { "written" },
            "error": self.failure.as_ref().map(Error::to_string),
            "warnings": warnings.collect::<Value>(),
            "before": self.before,
            "after": self.after,
            "simplify_error": self.report.simplify_error.map(|error| error.value()),
            "lod_errors": self.report.lod_errors.iter().map(|error| error.value()).collect::<Value>(),
            "quantization_error": self.report.quantization_error.map(|error| error.value()),
        })
    }
}
