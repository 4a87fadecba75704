//! Running the binary, in the package or in a folder of made-up specs.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const FORUM: &str = include_str!("../../specs/forum.yaml");

/// Its action `unaided` is correct, but can't be proved without a hint.
pub const HINTS: &str = include_str!("specs/hints.yaml");

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}

/// The binary, with arguments separated by spaces.
pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coexec"));
    command.current_dir(folder).env_remove("RUST_LOG");
    command.args(arguments.split_whitespace());
    command
}

pub fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs in the package's folder, where `specs/` is.
pub fn coexec(arguments: &str) -> Output {
    Output::of(&mut command(package(), arguments))
}

/// Runs among the specs that are written for these tests.
pub fn fixture(arguments: &str) -> Output {
    Output::of(&mut command(&package().join("tests/cli/specs"), arguments))
}

/// The files with that extension, at any depth, in order.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// A temporary folder to run in.
pub struct Project(TempDir);

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn coexec(&self, arguments: &str) -> Output {
        Output::of(&mut command(self.path(), arguments))
    }
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

/// One key's text from each object of an array.
pub fn column<'a>(array: &'a Value, key: &str) -> Vec<&'a str> {
    items(array)
        .iter()
        .map(|item| item[key].as_str().unwrap())
        .collect()
}

impl Project {
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }
}

impl Project {
    /// From a file in which each file follows a line `-- path --`.
    pub fn unpack(case: &Path) -> Self {
        let text = fs::read_to_string(case).unwrap();
        let mut files: Vec<(&str, String)> = Vec::new();
        for line in text.split_inclusive('\n') {
            let name = (line.strip_prefix("-- ")).and_then(|rest| rest.strip_suffix(" --\n"));
            match (name, files.last_mut()) {
                (Some(name), _) => files.push((name, String::new())),
                (None, Some((_, content))) => content.push_str(line),
                (None, None) => {}
            }
        }
        let files = files.iter().map(|(name, text)| (*name, text.as_str()));
        Self::with(&files.collect::<Vec<_>>())
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} lacks `{old}`");
        self.write(file, &text.replacen(old, new, 1));
    }
}

/// Says so if a test has to be skipped for want of them.
pub fn has_ruby_with(libraries: &[&str]) -> bool {
    let mut probe = Command::new("ruby");
    probe.args(libraries.iter().map(|name| format!("-r{name}")));
    let has = (probe.args(["-e", ""]).output()).is_ok_and(|output| output.status.success());
    if !has {
        let reason = format!("no `ruby` with {}", libraries.join(" and "));
        let required = std::env::var("COEXEC_REQUIRE_TOOLS").is_ok_and(|value| value == "1");
        assert!(!required, "{reason}");
        // The test harness would hide `eprintln!`.
        writeln!(std::io::stderr(), "skipped a test against Rails: {reason}").unwrap();
    }
    has
}
