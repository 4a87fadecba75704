//! The targets for real applications, as tables of their own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::program::{self, MIB, Run, count_unknown};
use crate::{Fallible, Measured};

const BUDGET: &str = "60";

/// Their names and specs. `folder` has a folder for each Rails application, or its spec.
fn specs(folder: &Path, scratch: &Path) -> Fallible<Vec<(String, PathBuf)>> {
    let mut paths: Vec<_> =
        (fs::read_dir(folder)?.map(|entry| Ok(entry?.path()))).collect::<Fallible<_>>()?;
    paths.retain(|path| path.is_dir() || path.extension().is_some_and(|it| it == "yaml"));
    paths.sort();
    let each = paths.into_iter().map(|path| {
        let name = (path.file_stem().unwrap_or_default().to_string_lossy()).into_owned();
        if !path.is_dir() {
            return Ok((name, path));
        }
        let spec = scratch.join(format!("{name}.yaml"));
        if !spec.exists() {
            fs::write(&spec, coexec::import_rails(path, &spec)?.text)?;
        }
        Ok((name, spec))
    });
    each.collect()
}

pub fn measure(folder: &Path, scratch: &Path) -> Fallible<Measured> {
    let specs = specs(folder, scratch)?;
    eprintln!(
        "| Application | Seconds | MiB | Proved | Violated | Unknown | Seconds after a change |"
    );
    let mut met = 0;
    for (name, spec) in &specs {
        let (row, is_met) = row(spec, &scratch.join(format!("{name}.cache")))?;
        eprintln!("| {name} | {row} |");
        met += usize::from(is_met);
    }
    Ok(Measured {
        value: format!("{met} of {}", specs.len()),
        is_met: met == specs.len(),
    })
}

/// The checks that each model leaves open, in a sample of each application's.
pub fn compare(folder: &Path, scratch: &Path, timeout: &str, sample: &str) -> Fallible<Measured> {
    eprintln!(
        "| Application | Checks | Open: coexecution | Open: sequential | Open: `auto` | Median speed-up | Checks with an interfering loop |"
    );
    let (mut all, mut open, mut worse) = (0, 0, 0);
    for (name, spec) in specs(folder, scratch)? {
        let flags = ["--timeout", timeout, "--sample", sample, "--unroll", "0"];
        let run = program::run("compare", &spec, &flags)?;
        let summary = &run.report["summary"];
        let (totals, median) = (&summary["applicable"], &summary["with_cover"]["median"]);
        let rows = totals["rows"].as_u64().unwrap_or_default();
        let [coexecution, sequential, auto] = ["coexecution", "sequential", "auto"]
            .map(|model| totals[model]["unknown"].as_u64().unwrap_or_default());
        let median = (median["factor"].as_f64())
            .map(|factor| format!("{factor:.1}× ({})", program::text(&median["bound"])));
        let (median, interfering) = (median.unwrap_or_default(), &summary["interfering"]["rows"]);
        eprintln!(
            "| {name} | {rows} | {coexecution} | {sequential} | {auto} | {median} | {interfering} |"
        );
        (all, open) = (all + rows, open + coexecution);
        worse += usize::from(coexecution > sequential);
    }
    Ok(Measured {
        value: format!("{open} of {all} checks; more than the sequential model on {worse}"),
        is_met: all > 0 && worse == 0 && open * 50 <= all,
    })
}

fn row(spec: &Path, cache: &Path) -> Fallible<(String, bool)> {
    let run = program::run("check", spec, &["--jobs", "2", "--budget", BUDGET])?;
    let checks = run.checks();
    let count = |wanted| checks.values().filter(|&&it| it == wanted).count();
    let (unknown, peak) = (
        count_unknown(&checks),
        run.peak_bytes.unwrap_or_default() / MIB,
    );
    let share = 100.0 * unknown as f64 / checks.len().max(1) as f64;
    // A cache saves only what a run has had the time for.
    let has_ended = run.seconds < BUDGET.parse()?;
    let warm = has_ended
        .then(|| after_a_change(spec, cache, &run))
        .transpose()?;
    let is_met = peak < 1024.0 && share <= 1.0 && warm.is_some_and(|seconds| seconds < 5.0);
    let (seconds, proved, violated) = (run.seconds, count("proved"), count("violated"));
    let warm = warm.map(|it| format!("{it:.1}")).unwrap_or_default();
    let row = format!(
        "{seconds:.0} | {peak:.0} | {proved} | {violated} | {unknown} ({share:.1}%) | {warm}"
    );
    Ok((row, is_met))
}

/// The seconds with a cache that lacks one controller: the median one, by its number of checks.
fn after_a_change(spec: &Path, cache: &Path, cold: &Run) -> Fallible<f64> {
    let mut controllers = BTreeMap::<&str, usize>::new();
    for [_, action, _] in cold.checks().into_keys() {
        if let Some((controller, _)) = action.split_once("Controller#") {
            *controllers.entry(controller).or_default() += 1;
        }
    }
    let mut controllers = Vec::from_iter(controllers);
    controllers.sort_by_key(|&(_, checks)| checks);
    let (changed, _) = controllers
        .get(controllers.len() / 2)
        .ok_or("it has no controller")?;
    let (cache, changed) = (cache.to_string_lossy(), format!("{changed}Controller#"));
    let flags = ["--jobs", "2", "--cache", &cache];
    let (mut others, mut filling) = (coexec::Spec::load(spec)?.action_names(), flags.to_vec());
    let is_checked = |name: &String| cold.checks().keys().any(|key| key[1] == name);
    others.retain(|name| !name.starts_with(&changed) && is_checked(name));
    filling.extend(others.iter().flat_map(|name| ["--action", name]));
    program::run("check", spec, &filling)?;
    let warm = program::run("check", spec, &flags)?;
    match warm.checks() == cold.checks() {
        true => Ok(warm.seconds),
        false => Err(format!("the cache changes a verdict of {}", spec.display()).into()),
    }
}
