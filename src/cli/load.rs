//! Loading the specs that the command line names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use coexec::{Diagnostic, Diagnostics, Spec};

use super::exit::Fatal;
use super::paths::spec_files;
use super::{output, selection};

#[derive(Default)]
pub struct Loaded {
    pub specs: Vec<(PathBuf, Spec)>,
    /// Already shown on standard error.
    pub errors: Vec<Diagnostic>,
    /// The files found, loaded or not, those that they include, and the code that they stand for.
    pub files: Vec<PathBuf>,
}

/// Each of the names of `actions` and `properties` must be in some spec.
pub fn specs(
    paths: &[PathBuf],
    actions: &[String],
    properties: &[String],
) -> Result<Loaded, Fatal> {
    let mut loaded = Loaded::default();
    for path in spec_files(paths)? {
        match accept(&mut loaded.errors, Spec::load(&path)) {
            Some(spec) => {
                loaded.files.extend(spec.files());
                loaded.files.extend(spec.origin_files());
                loaded.specs.push((path, spec));
            }
            None => loaded.files.extend(with_includes(&path)),
        }
    }
    // A name may be defined in a file that failed to load.
    if loaded.errors.is_empty() {
        let specs = || loaded.specs.iter().map(|(_, spec)| spec);
        let known = specs().flat_map(Spec::action_names).collect();
        selection::require_known("action", actions, &known)?;
        if !properties.is_empty() {
            let known = specs().flat_map(Spec::property_names).collect();
            selection::require_known("property", properties, &known)?;
        }
    }
    Ok(loaded)
}

/// A file, and all that it includes as far as can be told without loading it.
pub fn with_includes(path: &Path) -> Vec<PathBuf> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![path.to_owned()]);
    while let Some(path) = pending.pop() {
        // Reading a pipe would take its text from the run.
        if found.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) && path.is_file() {
            pending.extend(Spec::survey(&path).unwrap_or_default());
        }
    }
    Vec::from_iter(found)
}

/// Shows a spec's errors at once, and keeps them for the report.
pub fn accept<T>(kept: &mut Vec<Diagnostic>, result: Result<T, Diagnostics>) -> Option<T> {
    let rejected = result.map_err(|errors| {
        output::diagnose(&errors);
        output::note("");
        kept.extend(errors);
    });
    rejected.ok()
}
