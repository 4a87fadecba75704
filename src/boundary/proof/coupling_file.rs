//! Reads a coupling: claims about two versions of a spec.

use std::path::Path;

use crate::source::{Problem, Span};
use crate::syntax::{self, Parsed, Reader, yaml};

/// The spec in `schema`, with the claims of the coupling at `path` as its invariants.
pub fn parse(schema: &str, path: &Path, text: &str) -> Parsed {
    let mut parsed = syntax::parse(Path::new("<both versions>"), schema);
    let file = parsed.sources.add(path, text);
    let source = parsed.sources.contents(file);
    let known = parsed.problems.len();
    match yaml::parse(file, source, &mut parsed.problems) {
        Ok(Some(root)) => {
            let mut reader = Reader::new(source, &mut parsed.problems);
            let top = reader.record(&root, "a coupling", &["coupling"]);
            parsed.spec.invariants = reader.claims(top.get("coupling"));
        }
        Ok(None) => {}
        Err(problem) => parsed.problems.push(problem),
    }
    if parsed.spec.invariants.is_empty() && parsed.problems.len() == known {
        let span = Span {
            file,
            ..Span::default()
        };
        let problem = Problem::new(span, "this file states no coupling");
        (parsed.problems).push(problem.help("write `coupling: {name: formula}`"));
    }
    parsed
}
