//! `coexec check` and `coexec loops`.

use std::path::PathBuf;

use coexec::findings::{Report, Scope};
use coexec::{Diagnostics, Options, Spec};

use super::args::{Checks, Common};
use super::exit::{Exit, Fatal};
use super::paths::{FolderNames, spec_files};
use super::{output, selection};

pub fn run(scope: Scope, common: &Common, checks: &Checks) -> Result<Exit, Fatal> {
    let mut report = Report::new(scope, Vec::new());
    let mut specs = Vec::new();
    for path in spec_files(&common.paths)? {
        match Spec::load(&path) {
            Ok(spec) => specs.push((path, spec)),
            Err(errors) => reject(&mut report, errors),
        }
    }
    // A name may be defined in a file that failed to load.
    if report.errors.is_empty() {
        require_known_names(&specs, common, checks)?;
    }

    let mut folders = FolderNames::default();
    for (path, spec) in &specs {
        tracing::info!(?path, "deciding");
        let mut options = options(common, checks);
        if let Some(folder) = &common.emit_smt {
            options = options.emit_smt(folder.join(folders.next(path)));
        }
        let found = match scope {
            Scope::Loops => spec.loops(&options),
            _ => spec.check(&options),
        };
        match found {
            Ok(found) => report.specs.push(found),
            Err(errors) => reject(&mut report, errors),
        }
    }
    if report.errors.is_empty() && !checks.properties.is_empty() {
        require_a_check(&report)?;
    }
    output::print(&report.render(common.format.into()))?;
    Ok(Exit::of(&report))
}

fn options(common: &Common, checks: &Checks) -> Options {
    let mut options = Options::default()
        .all(checks.all)
        .approach(checks.approach())
        .seed(common.seed);
    options = common.actions.iter().fold(options, Options::action);
    options = checks.properties.iter().fold(options, Options::property);
    common.timeout.into_iter().fold(options, Options::timeout)
}

/// Shows a spec's errors at once, and keeps them for the report.
fn reject(report: &mut Report, errors: Diagnostics) {
    output::complain(&format_args!("{errors}\n"));
    report.errors.extend(errors);
}

fn require_known_names(
    specs: &[(PathBuf, Spec)],
    common: &Common,
    checks: &Checks,
) -> Result<(), Fatal> {
    let specs = || specs.iter().map(|(_, spec)| spec);
    let actions = specs().flat_map(Spec::action_names).collect();
    selection::require_known("action", &common.actions, &actions)?;
    if checks.properties.is_empty() {
        return Ok(());
    }
    let properties = specs().flat_map(Spec::property_names).collect();
    selection::require_known("property", &checks.properties, &properties)
}

/// Names that each exist can still select nothing together.
fn require_a_check(report: &Report) -> Result<(), Fatal> {
    let mut specs = report.specs.iter();
    if specs.any(|spec| !spec.checks.is_empty() || spec.unaffected > 0) {
        return Ok(());
    }
    let message = "no selected action is checked for a selected property";
    Err(Fatal::new(message.to_owned()))
}
