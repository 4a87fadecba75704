//! The paths that the user leaves out of an import.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use super::tidy;
use crate::source::Diagnostic;

#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    /// A path may hold what a glob takes for a pattern.
    paths: Vec<String>,
    globs: GlobSet,
}

impl Exclusions {
    pub fn new(app_dir: &Path, given: &[String]) -> Result<Self, Diagnostic> {
        let paths: Vec<_> = given.iter().map(|path| tidy(path)).collect();
        let patterns = paths.iter().filter(|path| !app_dir.join(path).exists());
        let globs = patterns.map(|path| GlobBuilder::new(path).literal_separator(true).build());
        let globs = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        let globs = globs.map_err(|error| {
            let (pattern, cause) = (error.glob().unwrap_or_default(), error.kind());
            Diagnostic::in_file(app_dir, format!("can't exclude `{pattern}`: {cause}"))
        })?;
        Ok(Self { paths, globs })
    }

    /// Whether it is excluded, or in a folder that is.
    pub fn cover(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        (folders.chain([path]))
            .any(|each| self.paths.iter().any(|path| path == each) || self.globs.is_match(each))
    }
}
