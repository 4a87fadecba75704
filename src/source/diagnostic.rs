//! Errors and warnings about a spec, shown with the line that they point at.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::{Location, SourceMap, Span, printable};

/// These two keep a file with an error at every turn from filling the memory with quotations.
const MAX_ERRORS: usize = 200;
const MAX_QUOTED_BYTES: usize = 20_000;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The spec can't be checked.
    Error,
    /// The spec can be checked, but may not say what its author meant.
    Warning,
}

/// An error or a warning about a spec. It displays with its source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the spec from being checked.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where it is wrong. A fault of a whole file is at its first line and column.
    pub location: Location,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    #[serde(skip)]
    excerpt: Option<Box<Excerpt>>,
}

/// A source line, and the bytes of it to underline.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    line: String,
    marked: Range<usize>,
}

impl Diagnostic {
    pub(crate) fn error(sources: &SourceMap, span: Span, message: impl Into<String>) -> Self {
        let line = sources.line(span);
        let rest = &line.text[line.offset..];
        let length = sources.text(span).len();
        let marked = rest.get(..length).unwrap_or(rest).trim_end();
        Self {
            severity: Severity::Error,
            message: message.into(),
            location: sources.location(span),
            help: None,
            excerpt: (line.text.len() <= MAX_QUOTED_BYTES).then(|| {
                Box::new(Excerpt {
                    line: line.text.to_owned(),
                    marked: line.offset..line.offset + marked.len(),
                })
            }),
        }
    }

    /// An error that has no line to show, such as a file that can't be read.
    pub(crate) fn in_file(path: &Path, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            location: Location {
                in_spec: None,
                path: path.display().to_string(),
                line: 1,
                column: 1,
            },
            help: None,
            excerpt: None,
        }
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The message with its source line, in terminal colours if asked. No newline ends it.
    pub fn render(&self, color: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let path: &str = &printable(&self.location.path);
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        group = match &self.excerpt {
            Some(excerpt) => group.element(
                Snippet::source(&excerpt.line)
                    .path(path)
                    .line_start(self.location.line)
                    .annotation(AnnotationKind::Primary.span(excerpt.marked.clone())),
            ),
            // A fault of the whole file has no line to point at.
            None if (self.location.line, self.location.column) == (1, 1) => {
                group.element(Origin::path(path))
            }
            None => group.element(
                Origin::path(path)
                    .line(self.location.line)
                    .char_column(self.location.column),
            ),
        };
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        let renderer = if color {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer.render(&[group])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// Everything that is wrong with a spec, in source order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Sorts problems by position, and drops the repeats that inlining and aliases cause.
    pub(crate) fn locate(sources: &SourceMap, mut problems: Vec<Problem>) -> Self {
        problems.sort();
        problems.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        if problems.len() > MAX_ERRORS + 1 {
            let message = format!(
                "{} more errors from here on are not shown",
                problems.len() - MAX_ERRORS
            );
            problems[MAX_ERRORS] = Problem::new(problems[MAX_ERRORS].span, message);
            problems.truncate(MAX_ERRORS + 1);
        }
        problems
            .into_iter()
            .map(|problem| Diagnostic {
                help: problem.help,
                ..Diagnostic::error(sources, problem.span, problem.message)
            })
            .collect()
    }

    /// Each diagnostic in turn.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.0.iter()
    }

    /// Each diagnostic as [`Diagnostic::render`] gives it, with blank lines between.
    pub fn render(&self, color: bool) -> String {
        let each: Vec<_> = self.iter().map(|one| one.render(color)).collect();
        each.join("\n\n")
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self(diagnostics.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}

/// An error that is still only a span: cheap to make, until it becomes a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: None,
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub fn maybe_help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }
}
