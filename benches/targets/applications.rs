//! The targets for real applications, as tables of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::program::{self, MIB, Run, count_unknown};
use crate::{Fallible, Measured};

/// For a run that doesn't end within a minute. It leaves time for the report.
const BUDGET: &str = "55";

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
        "| Application | Seconds | MiB | Proved | Violated | Unknown | Seconds with no budget | Seconds after a change | Verdicts that differ then |"
    );
    let mut met = 0;
    for (name, spec) in &specs {
        let own = scratch.join(name);
        fs::create_dir_all(&own)?;
        let (row, is_met) = row(spec, &own)?;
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

fn row(spec: &Path, scratch: &Path) -> Fallible<(String, bool)> {
    let cache = scratch.join("cache").to_string_lossy().into_owned();
    let flags = ["--jobs", "2", "--cache", &cache];
    let whole = program::run("check", spec, &flags)?;
    let changed = scratch.join("changed.yaml");
    fs::write(&changed, with_a_changed_controller(spec, &whole)?)?;
    let warm = program::run("check", &changed, &flags)?;
    let differing = count_differing(&whole, &warm);
    let (to_the_end, after_a_change) = (whole.seconds, warm.seconds);
    let run = match to_the_end < 60.0 {
        true => whole,
        false => program::run("check", spec, &["--jobs", "2", "--budget", BUDGET])?,
    };
    let checks = run.checks();
    let count = |wanted| checks.values().filter(|&&it| it == wanted).count();
    let (proved, violated, unknown) = (count("proved"), count("violated"), count_unknown(&checks));
    let share = 100.0 * unknown as f64 / checks.len().max(1) as f64;
    let (seconds, peak) = (run.seconds, run.peak_bytes.unwrap_or_default() / MIB);
    let row = format!(
        "{seconds:.0} | {peak:.0} | {proved} | {violated} | {unknown} ({share:.1}%) | {to_the_end:.0} | \
         {after_a_change:.1} | {differing}"
    );
    let is_cold_met = seconds < 60.0 && peak < 1024.0 && share <= 1.0;
    Ok((row, is_cold_met && after_a_change < 5.0 && differing == 0))
}

/// The checks whose verdicts differ, or that only one has. The two specs have different paths.
fn count_differing(a: &Run, b: &Run) -> usize {
    let [a, b] = [a, b].map(|run| {
        let checks = run.checks().into_iter();
        BTreeMap::from_iter(checks.map(|([_, action, property], it)| ([action, property], it)))
    });
    let keys = BTreeSet::from_iter(a.keys().chain(b.keys()));
    keys.into_iter()
        .filter(|&it| a.get(it) != b.get(it))
        .count()
}

/// Each action of the median controller, by its number of checks, gets a statement that changes no verdict.
fn with_a_changed_controller(spec: &Path, run: &Run) -> Fallible<String> {
    let mut controllers = BTreeMap::<&str, usize>::new();
    for [_, action, _] in run.checks().into_keys() {
        if let Some((controller, _)) = action.split_once("Controller#") {
            *controllers.entry(controller).or_default() += 1;
        }
    }
    let mut controllers = Vec::from_iter(controllers);
    controllers.sort_by_key(|&(_, checks)| checks);
    let (median, _) = (controllers.get(controllers.len() / 2)).ok_or("it has no controller")?;
    let (heading, original) = (format!("{median}Controller#"), fs::read_to_string(spec)?);
    let (mut text, mut is_due) = (String::new(), false);
    for line in original.split_inclusive('\n') {
        text += line;
        let key = line.strip_prefix("  ").unwrap_or_default();
        is_due |= key.trim_start_matches('"').starts_with(&heading);
        if is_due && line.trim_end() == "    do:" {
            text += "    - require: true\n";
            is_due = false;
        }
    }
    match text == original {
        true => Err(format!("{} is not laid out as an import is", spec.display()).into()),
        false => Ok(text),
    }
}
