//! `coexec check` and `coexec loops`, and what `coexec scan` has in common with them.

use std::fs;
use std::path::Path;
use std::time::Instant;

use coexec::findings::{Report, Scope, SpecReport};
use coexec::{Batch, Coverage, Diagnostics, Options, Spec};

use super::allocator::Trimmer;
use super::args::{Checks, Common};
use super::exit::{Exit, Fatal};
use super::interrupt::{self, Trap};
use super::load;
use super::paths::FolderNames;
use super::progress::{self, Bar};
use super::publish::Publisher;

/// One whole run, which reads every file afresh, so it can be repeated.
pub fn run(scope: Scope, common: &Common, checks: &Checks) -> Result<Exit, Fatal> {
    let started = Instant::now();
    make_cache(common)?;
    let loaded = load::specs(&common.paths, &common.actions, &checks.properties)?;
    let coverage = coverage(common, checks);
    let Some(publisher) = Publisher::new(&common.reports, &loaded.files, coverage)? else {
        return Ok(Exit::BadInput);
    };
    let specs = loaded.specs.iter();
    let specs = specs.map(|(path, spec)| (path.as_path(), spec, options(common, checks)));
    let batch = batch(scope, common, specs, started);
    if loaded.errors.is_empty() {
        require_a_check(&batch, checks)?;
    }
    Ok(conclude(&batch, |findings, was_interrupted| {
        let mut report = Report::new(scope, Vec::new());
        report.errors.clone_from(&loaded.errors);
        for found in findings {
            report.specs.extend(load::accept(&mut report.errors, found));
        }
        let exit = publisher.publish(report, was_interrupted);
        if common.stats {
            progress::print_stats(started);
        }
        exit
    }))
}

pub fn make_cache(common: &Common) -> Result<(), Fatal> {
    common.cache.iter().try_for_each(|folder| {
        let shown = folder.display();
        let unusable = |error| Fatal::new(format!("can't keep a cache in `{shown}`: {error}"));
        fs::create_dir_all(folder).map_err(unusable)
    })
}

/// Names that each exist can still select nothing together.
pub fn require_a_check(batch: &Batch<'_>, checks: &Checks) -> Result<(), Fatal> {
    if !checks.properties.is_empty() && batch.selects_no_check() {
        let message = "no selected action is checked for a selected property";
        return Err(Fatal::new(message.to_owned()));
    }
    Ok(())
}

/// Runs a batch, and has `publish` report what is decided, even if a signal comes first.
pub fn conclude(
    batch: &Batch<'_>,
    publish: impl Fn(Vec<Result<SpecReport, Diagnostics>>, bool) -> Exit + Sync,
) -> Exit {
    let (trap, bar, mut trimmer) = (Trap::set(), Bar::new(), Trimmer::new());
    let findings = batch.run(|progress| {
        if trap.is_sprung() {
            bar.clear();
            publish(progress.findings(), true);
            interrupt::exit_with_notice();
        }
        bar.show(progress);
        trimmer.tick();
    });
    let was_interrupted = trap.is_sprung();
    drop(trap);
    trimmer.finish();
    bar.clear();
    let exit = publish(findings, was_interrupted);
    if was_interrupted {
        Exit::Interrupted
    } else {
        exit
    }
}

/// Its budget counts from `started`.
pub fn batch<'a>(
    scope: Scope,
    common: &Common,
    specs: impl IntoIterator<Item = (&'a Path, &'a Spec, Options)>,
    started: Instant,
) -> Batch<'a> {
    let mut batch = Batch::new(scope).shard(common.shard.unwrap_or_default());
    let mut folders = FolderNames::default();
    for (path, spec, mut options) in specs {
        if let Some(folder) = &common.emit_smt {
            options = options.emit_smt(folder.join(folders.next(path)));
        }
        batch = batch.spec(spec, options);
    }
    let left = (common.budget).map(|budget| budget.saturating_sub(started.elapsed()));
    batch = left.into_iter().fold(batch, Batch::budget);
    common.jobs.into_iter().fold(batch, Batch::jobs)
}

pub fn coverage(common: &Common, checks: &Checks) -> Coverage {
    Coverage::new(options(common, checks), common.shard.unwrap_or_default())
}

pub fn options(common: &Common, checks: &Checks) -> Options {
    let mut options = Options::default()
        .all(checks.all)
        .approach(checks.approach())
        .shortcuts(!common.no_shortcuts)
        .seed(common.seed);
    options = common.cache.iter().fold(options, Options::cache);
    options = common.actions.iter().fold(options, Options::action);
    options = checks.properties.iter().fold(options, Options::property);
    common.timeout.into_iter().fold(options, Options::timeout)
}
