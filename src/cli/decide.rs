//! `coexec check` and `coexec loops`.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use coexec::findings::{Report, Scope};
use coexec::{Batch, Coverage, Options, Spec};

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
    if let Some(folder) = &common.cache {
        let unusable = |error| {
            Fatal::new(format!(
                "can't keep a cache in `{}`: {error}",
                folder.display()
            ))
        };
        fs::create_dir_all(folder).map_err(unusable)?;
    }
    let loaded = load::specs(&common.paths, &common.actions, &checks.properties)?;
    let coverage = Coverage::new(options(common, checks), common.shard.unwrap_or_default());
    let Some(publisher) = Publisher::new(&common.reports, &loaded.files, coverage)? else {
        return Ok(Exit::BadInput);
    };
    let left = (common.budget).map(|budget| budget.saturating_sub(started.elapsed()));
    let batch = batch(scope, &loaded.specs, common, checks);
    let batch = left.into_iter().fold(batch, Batch::budget);
    // Names that each exist can still select nothing together.
    if loaded.errors.is_empty() && !checks.properties.is_empty() && batch.selects_no_check() {
        let message = "no selected action is checked for a selected property";
        return Err(Fatal::new(message.to_owned()));
    }

    let (trap, bar, mut trimmer) = (Trap::set(), Bar::new(), Trimmer::new());
    let conclude = |findings: Vec<_>, was_interrupted| {
        bar.clear();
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
    };
    let findings = batch.run(|progress| {
        if trap.is_sprung() {
            conclude(progress.findings(), true);
            interrupt::exit_with_notice();
        }
        bar.show(progress);
        trimmer.tick();
    });
    let was_interrupted = trap.is_sprung();
    drop(trap);
    trimmer.finish();
    let exit = conclude(findings, was_interrupted);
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

fn options(common: &Common, checks: &Checks) -> Options {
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
