//! Loading the specs that the command line names.

use std::path::PathBuf;

use coexec::{Diagnostic, Diagnostics, Spec};

use super::exit::Fatal;
use super::paths::spec_files;
use super::{output, selection};

#[derive(Default)]
pub struct Loaded {
    pub specs: Vec<(PathBuf, Spec)>,
    /// Already shown on standard error.
    pub errors: Vec<Diagnostic>,
    /// The files found, loaded or not, and those that they include.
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
        loaded.files.push(path.clone());
        if let Some(spec) = accept(&mut loaded.errors, Spec::load(&path)) {
            loaded.files.extend(spec.files().into_iter().skip(1));
            loaded.specs.push((path, spec));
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

/// Shows a spec's errors at once, and keeps them for the report.
pub fn accept<T>(kept: &mut Vec<Diagnostic>, result: Result<T, Diagnostics>) -> Option<T> {
    let rejected = result.map_err(|errors| {
        output::diagnose(&errors);
        output::note("");
        kept.extend(errors);
    });
    rejected.ok()
}
