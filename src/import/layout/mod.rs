//! Which files of an application Rails would load, and for what.

mod exclusions;
mod gems;
mod roles;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::source::{Diagnostic, Diagnostics};
pub use exclusions::Exclusions;
pub use roles::Role;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// `""`, then the folder of each local engine, gem, pack and plugin, in order.
    pub roots: Vec<Arc<str>>,
    /// In order of path.
    pub files: Vec<SourceFile>,
    /// Each name with its version, which is empty where there is no lock file.
    pub gems: BTreeMap<String, String>,
    pub exclusions: Exclusions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// From the application's folder, with `/`.
    pub path: Arc<str>,
    pub role: Role,
}

/// `excluded` are paths or globs from the application's folder. One that names a folder covers
/// all that is in it.
pub fn survey(app_dir: &Path, excluded: &[String]) -> Result<Layout, Diagnostics> {
    if let Err(error) = app_dir.read_dir() {
        let message = format!("can't read the folder `{}`: {error}", app_dir.display());
        return Err(Diagnostic::in_file(app_dir, message).into());
    }
    let exclusions = Exclusions::new(app_dir, excluded)?;
    let bundle = gems::read(app_dir, &exclusions)?;
    let (roots, files) = walk::walk(app_dir, &bundle, &exclusions)?;
    let file = |(path, role): (String, _)| SourceFile {
        path: path.into(),
        role,
    };
    Ok(Layout {
        roots: roots.into_iter().map(Arc::from).collect(),
        files: files.into_iter().map(file).collect(),
        gems: bundle.versions,
        exclusions,
    })
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    let message = format!("can't read `{}`: {cause}", path.display());
    Diagnostic::in_file(path, message).with_help("if Rails doesn't load it, exclude that path")
}

/// A relative path with no `.` and no empty part.
fn tidy(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|part| !matches!(*part, "" | "."))).join("/")
}
