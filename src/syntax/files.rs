//! Reads a file and those that it includes into one spec.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::ast::{Name, Spec};
use super::reader::Reader;
use super::yaml;
use crate::source::{Problem, SourceMap, Span};

const MAX_FILE_BYTES: usize = 64 << 20;
const MAX_INCLUDE_DEPTH: usize = 64;

#[derive(Default)]
pub struct Parsed {
    pub sources: SourceMap,
    /// The definitions of an included file come before those of the file that includes it.
    pub spec: Spec,
    pub problems: Vec<Problem>,
    /// Whether an error hid whole definitions, so that checking names would only add noise.
    pub incomplete: bool,
    /// A file counts once, however many ways lead to it.
    seen: FxHashSet<PathBuf>,
}

/// Parses `text` as the file at `path`, and reads its includes from beside that path.
pub fn parse(path: &Path, text: &str) -> Parsed {
    let mut parsed = Parsed::default();
    parsed.seen.extend(fs::canonicalize(path));
    if let Err(problem) = parsed.file(path, text, 0) {
        parsed.give_up(problem);
    }
    parsed
}

/// The text of a file, or the reason why not.
pub fn read_file(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| reason(&error))?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        format!("line {line} is not UTF-8 text")
    })
}

fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => error.to_string().to_lowercase(),
    }
}

impl Parsed {
    fn file(&mut self, path: &Path, text: &str, depth: usize) -> Result<(), Problem> {
        let file = self.sources.add(path, text);
        let source = self.sources.contents(file);
        let Some(root) = yaml::parse(file, source, &mut self.problems)? else {
            let span = Span {
                file,
                ..Span::default()
            };
            let problem = Problem::new(span, "this file is empty");
            return Err(problem.help("a spec has `entities`, `invariants` and `actions`"));
        };
        let problems = &mut self.problems;
        let document = Reader { source, problems }.document(&root)?;
        self.incomplete |= document.incomplete;
        let folder = path.parent().unwrap_or(Path::new(""));
        for include in &document.includes {
            if let Err(problem) = self.include(folder, include, depth + 1) {
                self.give_up(problem);
            }
        }
        self.spec.entities.extend(document.spec.entities);
        self.spec.invariants.extend(document.spec.invariants);
        self.spec.constraints.extend(document.spec.constraints);
        self.spec.procedures.extend(document.spec.procedures);
        self.spec.actions.extend(document.spec.actions);
        Ok(())
    }

    fn include(&mut self, folder: &Path, name: &Name, depth: usize) -> Result<(), Problem> {
        let path = folder.join(&name.text);
        let refuse = |reason: String| {
            let message = format!("can't include `{}`: {reason}", name.text);
            Problem::new(name.span, message)
        };
        let identity = fs::canonicalize(&path).map_err(|error| {
            refuse(reason(&error)).help("the path is relative to the file that includes it")
        })?;
        if !identity.is_file() {
            return Err(refuse("it is not a file".to_owned()));
        }
        if !self.seen.insert(identity) {
            return Ok(());
        }
        if depth > MAX_INCLUDE_DEPTH {
            return Err(refuse(format!(
                "includes nest more than {MAX_INCLUDE_DEPTH} deep"
            )));
        }
        self.file(&path, &read_file(&path).map_err(refuse)?, depth)
    }

    fn give_up(&mut self, problem: Problem) {
        self.problems.push(problem);
        self.incomplete = true;
    }
}
