//! The errors found so far.

use crate::source::{Diagnostics, Problem, SourceMap, Span};
use crate::syntax::{self, ast::Name};

/// Looking for a near name takes time in the size of the spec, so only so many errors get one.
const MAX_SUGGESTIONS: usize = 200;

pub struct Report<'a> {
    pub sources: &'a SourceMap,
    pub problems: Vec<Problem>,
}

impl<'a> Report<'a> {
    pub fn new(sources: &'a SourceMap, problems: Vec<Problem>) -> Self {
        Self { sources, problems }
    }

    pub fn add(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Reports a problem, and stands for the part that has it.
    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.add(problem);
        None
    }

    pub fn suggest<'n>(
        &self,
        word: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Option<String> {
        if self.problems.len() >= MAX_SUGGESTIONS {
            return None;
        }
        syntax::did_you_mean(word, names)
    }

    pub fn defined_twice(&mut self, name: &Name, other: Span) {
        let message = format!("`{}` is defined twice", name.text);
        let help = format!("it is also at {}", self.sources.location(other));
        self.add(Problem::new(name.span, message).help(help));
    }

    /// An expression in backticks, or "this" where it is too long to repeat.
    pub fn quote(&self, span: Span) -> String {
        match self.sources.text(span) {
            text if text.len() <= 40 && !text.contains('\n') => format!("`{text}`"),
            _ => "this".to_owned(),
        }
    }

    pub fn finish(self) -> Result<(), Diagnostics> {
        if self.problems.is_empty() {
            return Ok(());
        }
        Err(Diagnostics::locate(self.sources, self.problems))
    }
}
