//! The text of each file, and the way from a range of bytes to a line and column.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::paths;

/// A file in a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span {
            end: last.end.max(self.end),
            ..self
        }
    }
}

/// A place in a spec file, or in the code that a spec stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file, as it was named when the spec was loaded.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// Where this is a line of code that an `at` names, the place in the spec that stands for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_spec: Option<Box<Location>>,
}

impl Location {
    /// The place in the spec, whether or not it has an origin.
    pub(crate) fn written(&self) -> &Self {
        self.in_spec.as_deref().unwrap_or(self)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.in_spec {
            // An `at` has no column.
            Some(_) => write!(f, "{}:{}", self.path, self.line),
            None => write!(f, "{}:{}:{}", self.path, self.line, self.column),
        }
    }
}

/// The files that a spec was read from. The first is the one that includes the others.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<Arc<File>>,
    /// By where they start, and each before those inside it.
    origins: Arc<Vec<Origin>>,
}

/// The line of code that a stretch of a spec stands for.
#[derive(Clone, Debug)]
struct Origin {
    extent: Span,
    path: PathBuf,
    line: usize,
}

#[derive(Debug)]
struct File {
    path: PathBuf,
    text: String,
    line_starts: Vec<usize>,
}

/// The line on which a span starts.
#[derive(Default)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// Where the span starts in `text`, in bytes.
    pub offset: usize,
}

impl SourceMap {
    /// Adds a file, less its byte order mark.
    pub fn add(&mut self, path: &Path, text: &str) -> FileId {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let breaks = text
            .match_indices(['\n', '\r'])
            .filter(|&(at, _)| !text[at..].starts_with("\r\n"))
            .map(|(at, _)| at + 1);
        self.files.push(Arc::new(File {
            path: path.to_owned(),
            text: text.to_owned(),
            line_starts: std::iter::once(0).chain(breaks).collect(),
        }));
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds the files of another map, in order. Returns the id of the first.
    pub fn append(&mut self, other: &Self) -> FileId {
        let first = self.files.len() as u32;
        self.files.extend(other.files.iter().cloned());
        let origins = other.origins.iter().cloned().map(|mut origin| {
            origin.extent.file.0 += first;
            origin
        });
        Arc::make_mut(&mut self.origins).extend(origins);
        FileId(first)
    }

    pub fn path(&self, file: FileId) -> &Path {
        self.file(file).map_or(Path::new(""), |file| &file.path)
    }

    /// The files that the origins name.
    pub fn origin_paths(&self) -> BTreeSet<&Path> {
        self.origins.iter().map(|it| it.path.as_path()).collect()
    }

    /// The whole text of a file.
    pub fn contents(&self, file: FileId) -> &str {
        self.file(file).map_or("", |file| &file.text)
    }

    /// The text that a span covers, as it is written.
    pub fn text(&self, span: Span) -> &str {
        let range = span.start as usize..span.end as usize;
        self.contents(span.file).get(range).unwrap_or("")
    }

    /// Where a span starts.
    pub fn location(&self, span: Span) -> Location {
        let line = self.line(span);
        Location {
            path: self.path(span.file).display().to_string(),
            line: line.number,
            column: line.text[..line.offset].chars().count() + 1,
            in_spec: None,
        }
    }

    /// Each is an extent, a path from the file that the extent is in, and a line. Extents nest.
    pub fn add_origins<'a>(&mut self, added: impl IntoIterator<Item = (Span, &'a str, usize)>) {
        let added = Vec::from_iter(added.into_iter().map(|(extent, path, line)| {
            let folder = self.path(extent.file).parent().unwrap_or(Path::new(""));
            let path = paths::tidied(&folder.join(path));
            Origin { extent, path, line }
        }));
        let origins = Arc::make_mut(&mut self.origins);
        origins.extend(added);
        origins
            .sort_by_key(|Origin { extent, .. }| (extent.file, extent.start, Reverse(extent.end)));
        origins.dedup_by_key(|origin| origin.extent);
    }

    /// Where a finding about a span points: at the nearest `at` round it, or else at the span.
    pub fn origin(&self, span: Span) -> Location {
        let in_spec = self.location(span);
        let begun = (self.origins)
            .partition_point(|it| (it.extent.file, it.extent.start) <= (span.file, span.start));
        let mut earlier = (self.origins[..begun].iter().rev())
            .take_while(|origin| origin.extent.file == span.file);
        match earlier.find(|origin| span.start < origin.extent.end) {
            Some(origin) => Location {
                path: origin.path.display().to_string(),
                line: origin.line,
                column: 1,
                in_spec: Some(Box::new(in_spec)),
            },
            None => in_spec,
        }
    }

    pub(super) fn line(&self, span: Span) -> Line<'_> {
        let Some(file) = self.file(span.file) else {
            return Line::default();
        };
        let at = span.start as usize;
        let number = file.line_starts.partition_point(|&start| start <= at);
        let start = file.line_starts[number - 1];
        let end = file.line_starts.get(number).copied();
        let text = file.text[start..end.unwrap_or(file.text.len())].trim_end_matches(['\r', '\n']);
        let offset = (0..=(at - start).min(text.len()))
            .rfind(|&offset| text.is_char_boundary(offset))
            .unwrap_or(0);
        Line {
            number,
            text,
            offset,
        }
    }

    fn file(&self, file: FileId) -> Option<&File> {
        self.files.get(file.0 as usize).map(Arc::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_after_any_line_ending() {
        let mut sources = SourceMap::default();
        let file = sources.add(Path::new("a.yaml"), "\u{feff}a\r\nb\r\u{e9}x\n");
        let span = |start, end| Span { file, start, end };
        assert_eq!(sources.location(span(0, 1)).to_string(), "a.yaml:1:1");
        assert_eq!(sources.location(span(3, 4)).to_string(), "a.yaml:2:1");
        assert_eq!(sources.location(span(7, 8)).to_string(), "a.yaml:3:2");
        assert_eq!(sources.text(span(7, 8)), "x");
    }

    #[test]
    fn a_span_takes_the_innermost_origin_round_it() {
        let mut sources = SourceMap::default();
        let file = sources.add(Path::new("a.yaml"), "0123456789");
        let span = |start, end| Span { file, start, end };
        let extents = [span(1, 3), span(4, 6), span(1, 8)];
        sources.add_origins(
            extents
                .into_iter()
                .zip(1..)
                .map(|(it, line)| (it, "a.rb", line)),
        );
        let found = [0, 1, 3, 4, 6, 8].map(|at| sources.origin(span(at, at + 1)).to_string());
        let expected = [
            "a.yaml:1:1",
            "a.rb:1",
            "a.rb:3",
            "a.rb:2",
            "a.rb:3",
            "a.yaml:1:9",
        ];
        assert_eq!(found, expected);
    }
}
