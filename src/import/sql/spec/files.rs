//! Reads the files that the user names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::is_entity;
use crate::import::schema::Schema;
use crate::import::sql::{SqlError, read_schema};
use crate::paths;
use crate::source::{Diagnostic, Diagnostics, SourceMap, Span};
use crate::syntax::load_text;

const PLAIN_DUMP: &str = "`pg_dump --schema-only` writes a file that can be imported";

/// The path that was given for each file, by its path from the spec's folder.
pub type Files = IndexMap<Arc<str>, PathBuf>;

pub fn read(paths: &[&Path], spec_path: &Path) -> Result<(Schema, Files), Diagnostics> {
    let spec = paths::resolved(spec_path);
    let (mut schema, mut files) = (Schema::default(), Files::new());
    for &path in paths {
        let file = Arc::from(paths::relative(path, spec.parent().unwrap_or(&spec)));
        if files.insert(Arc::clone(&file), path.to_owned()).is_none() {
            let text = load_text(path).map_err(|errors| with_help(errors, path))?;
            read_schema(&mut schema, &file, &text).map_err(|error| diagnose(path, &text, error))?;
        }
    }
    if !schema.tables.values().any(is_entity) {
        let (path, message) = match paths {
            [path] => (*path, format!("`{}` has no tables", path.display())),
            _ => (
                paths.first().copied().unwrap_or(spec_path),
                "these files have no tables".to_owned(),
            ),
        };
        return Err(Diagnostic::in_file(path, message)
            .with_help(PLAIN_DUMP)
            .into());
    }
    Ok((schema, files))
}

/// A file that is there but is refused is likely to be an archive, or to hold the data too.
fn with_help(errors: Diagnostics, path: &Path) -> Diagnostics {
    let helped = |error: Diagnostic| match path.is_file() {
        true => error.with_help(format!("{PLAIN_DUMP}, in UTF-8")),
        false => error,
    };
    errors.into_iter().map(helped).collect()
}

fn diagnose(path: &Path, text: &str, error: SqlError) -> Diagnostic {
    let mut sources = SourceMap::default();
    let file = sources.add(path, text);
    let text = sources.contents(file);
    let before = |count: u32| count.saturating_sub(1) as usize;
    let line: usize = text
        .split_inclusive('\n')
        .take(before(error.line))
        .map(str::len)
        .sum();
    let column = text[line..].chars().take(before(error.column));
    let start = line + column.map(char::len_utf8).sum::<usize>();
    let word = text[start..]
        .chars()
        .take_while(|it| it.is_alphanumeric() || *it == '_');
    let end = start + word.map(char::len_utf8).sum::<usize>();
    let span = Span {
        file,
        start: start as u32,
        end: end as u32,
    };
    Diagnostic::error(&sources, span, error.message)
}
