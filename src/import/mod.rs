//! Writes a spec from the source of an application.

mod brief;
mod document;
mod eval;
mod inflect;
pub mod inventory;
mod layout;
mod options;
mod place;
mod rails;
mod ruby;
mod schema;
mod sql;
mod trace;

use std::path::{Path, PathBuf};

pub use brief::{Brief, Edit, Trial};
pub use inflect::underscore;
pub use options::{ImportOptions, ImportProgress};
#[cfg(test)]
pub use rails::MANY_FILES;
pub use rails::{import_rails, import_rails_with, survey_rails};
pub use ruby::end_of_arguments;
pub use sql::{LeftOut, SqlImport, import_sql};

/// A spec that was generated from an application, and how much of the application it covers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// The spec, as YAML.
    pub text: String,
    pub coverage: ImportCoverage,
}

/// What an import read, and what it didn't.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportCoverage {
    pub models: Tally,
    pub associations: Tally,
    /// The controller actions that write. One is read if nothing in it is unread.
    pub writing_actions: Tally,
    /// The same for jobs, rake tasks, mailboxes and channels.
    pub jobs_and_tasks: Tally,
    pub loops: Tally,
    /// In order of file and line.
    pub unread: Vec<Unread>,
    /// The calls that write by their names, and that no way into the application reaches.
    pub unreached: Vec<Unread>,
}

/// How many of one kind of thing were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    pub read: usize,
    pub unread: usize,
}

/// Code that may write, and was not understood.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unread {
    /// From the application's folder, with `/`.
    pub file: String,
    pub line: u32,
    pub what: String,
}

impl Import {
    /// Whether a file's text came from an import, so that replacing it loses nobody's work.
    pub fn is_generated(text: &str) -> bool {
        let text = text.trim_start_matches('\u{feff}');
        text.starts_with(document::MARK)
    }
}

/// Those that an import would read. There are none where it would fail at once.
pub fn rails_files(app: &Path, excluded: &[String]) -> Vec<PathBuf> {
    let files = layout::survey(app, excluded).map_or(Vec::new(), |it| it.files);
    let names = files.iter().map(|it| &*it.path).chain(["Gemfile.lock"]);
    names.map(|it| app.join(it)).collect()
}

/// The way from the spec's folder to the application's.
fn way_to(app: &Path, spec_path: &Path) -> String {
    let spec_path = crate::paths::resolved(spec_path);
    crate::paths::relative(app, spec_path.parent().unwrap_or(&spec_path))
}
