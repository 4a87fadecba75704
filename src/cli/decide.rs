//! `coexec check` and `coexec loops`.

use std::path::PathBuf;
use std::time::Instant;

use coexec::findings::{Report, Scope, SpecReport};
use coexec::{Batch, Diagnostics, Options, Spec};

use super::args::{Checks, Common};
use super::exit::{Exit, Fatal};
use super::interrupt::{self, Trap};
use super::paths::{FolderNames, spec_files};
use super::progress::{self, Bar};
use super::{output, selection};

pub fn run(scope: Scope, common: &Common, checks: &Checks) -> Result<Exit, Fatal> {
    let started = Instant::now();
    let mut report = Report::new(scope, Vec::new());
    let mut specs = Vec::new();
    for path in spec_files(&common.paths)? {
        match Spec::load(&path) {
            Ok(spec) => specs.push((path, spec)),
            Err(errors) => reject(&mut report, errors),
        }
    }
    let batch = batch(scope, &specs, common, checks);
    // A name may be defined in a file that failed to load.
    if report.errors.is_empty() {
        require_known_names(&specs, common, checks)?;
        // Names that each exist can still select nothing together.
        if !checks.properties.is_empty() && batch.selects_no_check() {
            let message = "no selected action is checked for a selected property";
            return Err(Fatal::new(message.to_owned()));
        }
    }

    let (trap, bar) = (Trap::set(), Bar::new());
    let conclude = |findings| {
        bar.clear();
        let exit = print(report.clone(), findings, common);
        if common.stats {
            progress::print_stats(started);
        }
        exit
    };
    let findings = batch.run(|progress| {
        if trap.is_sprung() {
            if let Err(fatal) = conclude(progress.findings()) {
                output::complain(&fatal);
            }
            output::complain(&"interrupted: what was not yet decided is reported as unknown");
            interrupt::exit();
        }
        bar.show(progress);
    });
    let was_interrupted = trap.is_sprung();
    drop(trap);
    let exit = conclude(findings)?;
    Ok(if was_interrupted {
        Exit::Interrupted
    } else {
        exit
    })
}

fn batch<'a>(
    scope: Scope,
    specs: &'a [(PathBuf, Spec)],
    common: &Common,
    checks: &Checks,
) -> Batch<'a> {
    let mut batch = Batch::new(scope).shard(common.shard.unwrap_or_default());
    let mut folders = FolderNames::default();
    for (path, spec) in specs {
        let mut options = options(common, checks);
        if let Some(folder) = &common.emit_smt {
            options = options.emit_smt(folder.join(folders.next(path)));
        }
        batch = batch.spec(spec, options);
    }
    common.jobs.into_iter().fold(batch, Batch::jobs)
}

fn print(
    mut report: Report,
    findings: Vec<Result<SpecReport, Diagnostics>>,
    common: &Common,
) -> Result<Exit, Fatal> {
    for found in findings {
        match found {
            Ok(found) => report.specs.push(found),
            Err(errors) => reject(&mut report, errors),
        }
    }
    output::print(&report.render(common.format.into()))?;
    Ok(Exit::of(&report))
}

fn options(common: &Common, checks: &Checks) -> Options {
    let mut options = Options::default()
        .all(checks.all)
        .approach(checks.approach())
        .shortcuts(!common.no_shortcuts)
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
