//! Files to work on, and ways to look at the results.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use base64::Engine;
use meshlane::geometry::Geometry;
use meshlane::io::{FileFormat, Model, write_png};
use meshlane::scene::Image;
use serde_json::{Value, json};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const MESHLANE: &str = env!("CARGO_BIN_EXE_meshlane");
pub const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

pub fn fixture(name: &str) -> PathBuf {
    Path::new(ROOT).join("tests/fixtures/models").join(name)
}

pub fn fixture_text(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

pub fn parse(bytes: impl AsRef<[u8]>, format: FileFormat) -> Model {
    Model::from_bytes(bytes.as_ref(), format, None).unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{text:?} lacks one of {words:?}");
}

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, format: FileFormat, words: &[&str]) {
    assert_has(&Model::from_bytes(bytes.as_ref(), format, None).expect_err("it is refused").to_string(), words);
}

#[track_caller]
pub fn assert_near(values: &[f32], expected: &[f32]) {
    let near = values.len() == expected.len() && values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(near, "{values:?} is not {expected:?}");
}

pub fn first(model: &Model) -> &Geometry {
    model.parts()[0].geometry()
}

/// An attribute's values at every corner.
pub fn corners(geometry: &Geometry, name: &str) -> Vec<f32> {
    geometry.to_non_indexed().unwrap().attribute(name).unwrap_or_else(|| panic!("there is no {name}")).to_packed()
}

/// One text as people and programs save it.
pub fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
    let changed = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \t \n"),
        text.replace(' ', "\t"),
        format!("\n \n{text}\n\n"),
        text.trim_end().to_owned(),
        marked.clone(),
    ];
    changed.map(String::into_bytes).into_iter().chain(utf16).collect()
}

/// A glTF document with one buffer, and one node for its one mesh.
pub fn gltf(data: &[u8], primitive: Value, accessors: Value) -> Value {
    let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(data));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": data.len()}],
        "buffers": [{"byteLength": data.len(), "uri": uri}],
    })
}

pub fn gltf_triangle() -> Value {
    let data = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    let accessors = json!([{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}]);
    gltf(data.as_flattened(), json!({"attributes": {"POSITION": 0}}), accessors)
}

/// A scratch folder in which the command runs.
pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Folder {
    pub fn new() -> Self {
        // One level down, since a write looks at the folders beside its own.
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(folder.path("")).unwrap();
        folder
    }

    /// With every fixture, and the texture that `house.mtl` names.
    pub fn with_fixtures() -> Self {
        let folder = Self::new();
        for entry in std::fs::read_dir(fixture("")).unwrap().map(Result::unwrap) {
            std::fs::copy(entry.path(), folder.path("").join(entry.file_name())).unwrap();
        }
        std::fs::create_dir(folder.path("textures")).unwrap();
        write_png(folder.path("textures/brick.png"), &Image::new(1, 1, vec![200, 60, 40, 255]).unwrap()).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.bytes(name)).unwrap()
    }

    pub fn model(&self, name: &str) -> Model {
        Model::read(self.path(name)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path(""));
        command
    }

    #[track_caller]
    pub fn exits(&self, status: i32, arguments: &str) -> Ran {
        let ran = Ran::from(self.command(MESHLANE).args(arguments.split(' ')).output().unwrap());
        assert_eq!(ran.status, Some(status), "meshlane {arguments}: {}", ran.stderr);
        ran
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Ran {
        self.exits(0, arguments)
    }

    #[track_caller]
    pub fn info(&self, name: &str) -> Value {
        serde_json::from_str(&self.run(&format!("info {name} --json")).stdout).unwrap()
    }

    /// Runs Khronos's validator.
    #[track_caller]
    pub fn assert_valid(&self, names: &[&str]) {
        let ran = self.node("validate.js", &names.iter().map(|&name| name.into()).collect::<Vec<_>>());
        assert_eq!(ran.status, Some(0), "{}{}", ran.stdout, ran.stderr);
    }

    /// Runs a script of `tests/oracle`, whose packages `make test` installs.
    pub fn node(&self, script: &str, arguments: &[String]) -> Ran {
        let mut command = self.command("node");
        command.arg(format!("{ROOT}/tests/oracle/{script}")).args(arguments).output().expect("node is needed").into()
    }
}
