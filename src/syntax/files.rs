//! Reads a file and those that it includes into one spec.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::ast::{Name, Spec};
use super::reader::{Dialect, Reader};
use super::text::{read_whole, reason};
use super::yaml;
use crate::source::{Problem, SourceMap, Span};

const MAX_INCLUDE_DEPTH: usize = 64;

#[derive(Default)]
pub struct Parsed {
    pub sources: SourceMap,
    /// The definitions of an included file come before those of the file that includes it.
    pub spec: Spec,
    pub problems: Vec<Problem>,
    /// Whether an error hid whole definitions, so that checking names would only add noise.
    pub incomplete: bool,
    dialect: Dialect,
    /// A file counts once, however many ways lead to it.
    seen: FxHashSet<PathBuf>,
    /// The files whose includes are being read.
    open: Vec<PathBuf>,
}

/// Parses `text` as the file at `path`, and reads its includes from beside that path.
pub fn parse(path: &Path, text: &str) -> Parsed {
    parse_as(Dialect::Spec, path, text)
}

pub fn parse_as(dialect: Dialect, path: &Path, text: &str) -> Parsed {
    let mut parsed = Parsed::default();
    parsed.add(dialect, path, text);
    parsed
}

impl Parsed {
    /// Adds the definitions of another file, and of those that it includes.
    pub fn add(&mut self, dialect: Dialect, path: &Path, text: &str) {
        (self.dialect, self.open) = (dialect, Vec::from_iter(fs::canonicalize(path)));
        if let Err(problem) = self.file(path, text, 0) {
            self.give_up(problem);
        }
    }

    fn file(&mut self, path: &Path, text: &str, depth: usize) -> Result<(), Problem> {
        let file = self.sources.add(path, text);
        let source = self.sources.contents(file);
        let Some(root) = yaml::parse(file, source, &mut self.problems)? else {
            if self.dialect == Dialect::Application {
                return Ok(());
            }
            let span = Span {
                file,
                ..Span::default()
            };
            let problem = Problem::new(span, "this file is empty");
            return Err(problem.help("a spec has `entities`, `invariants` and `actions`"));
        };
        let problems = &mut self.problems;
        let mut reader = Reader::new(source, problems);
        reader.dialect = self.dialect;
        let document = reader.document(&root)?;
        let origins = reader.origins;
        let each = origins
            .iter()
            .map(|(extent, code)| (*extent, &*code.path, code.line));
        self.sources.add_origins(each);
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
        self.spec.never_deleted.extend(document.spec.never_deleted);
        self.spec.may_dangle.extend(document.spec.may_dangle);
        let (all, own) = (&mut self.spec.settings, document.spec.settings);
        all.exclude.extend(own.exclude);
        all.adopt.extend(own.adopt);
        all.dismiss.extend(own.dismiss);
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
        if self.open.contains(&identity) {
            let help = "move what the files share into one that includes none of them";
            return Err(refuse("the includes form a cycle".to_owned()).help(help));
        }
        if !self.seen.insert(identity.clone()) {
            return Ok(());
        }
        if depth > MAX_INCLUDE_DEPTH {
            return Err(refuse(format!(
                "includes nest more than {MAX_INCLUDE_DEPTH} deep"
            )));
        }
        let decoded = read_whole(&path).map_err(refuse)?;
        let text = decoded.intact(&path, &mut self.sources)?;
        self.open.push(identity);
        let result = self.file(&path, &text, depth);
        self.open.pop();
        result
    }

    fn give_up(&mut self, problem: Problem) {
        self.problems.push(problem);
        self.incomplete = true;
    }
}
