//! The targets for how much is decided, and how steadily.

use std::collections::BTreeSet;
use std::path::Path;

use crate::program::{self, count_unknown, items, text};
use crate::{Fallible, Measured};

pub fn unknowns(folder: &Path) -> Fallible<Measured> {
    let run = program::run("check", folder, &["--timeout", "3"])?;
    let [(checks, all_checks), (loops, all_loops)] =
        [run.checks(), run.loops()].map(|verdicts| (count_unknown(&verdicts), verdicts.len()));
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
    let shares = [percent(checks, all_checks), percent(loops, all_loops)];
    Ok(Measured {
        value: format!(
            "{:.1}% of checks with a query ({checks} of {all_checks}), {:.1}% of loops ({loops} of {all_loops})",
            shares[0], shares[1]
        ),
        is_met: all_checks > 0 && shares.iter().all(|&share| share <= 2.0),
    })
}

pub fn compare(specs: &Path, timeout: &str, plot: Option<&Path>) -> Fallible<Measured> {
    let mut flags = vec!["--timeout", timeout];
    if let Some(plot) = plot {
        flags.extend([
            "--plot",
            plot.to_str().ok_or("the plot's path is not UTF-8")?,
        ]);
    }
    let compared = program::run("compare", specs, &flags)?;
    eprintln!("{:#}", compared.report["summary"]);
    let rows: Vec<_> = (items(&compared.report["rows"]).iter())
        .filter(|row| row["interfering"] != true)
        .collect();
    let [coexecution, sequential] = ["coexecution", "sequential"].map(|model| {
        let verdicts = rows.iter().map(|row| text(&row[model]["verdict"]));
        verdicts
            .filter(|verdict| !["proved", "violated"].contains(verdict))
            .count()
    });
    Ok(Measured {
        value: format!(
            "{coexecution} of {} checks; the sequential model leaves {sequential}",
            rows.len()
        ),
        is_met: coexecution == 0 && !rows.is_empty(),
    })
}

pub fn seeds(specs: &Path) -> Fallible<Measured> {
    let run = |seed| program::run("check", specs, &["--seed", seed]);
    let first = run("0")?;
    let expected = [first.checks(), first.loops()];
    let mut changed = BTreeSet::new();
    for seed in ["1", "2", "3", "4"] {
        let other = run(seed)?;
        for (expected, found) in expected.iter().zip([other.checks(), other.loops()]) {
            let differing = expected
                .iter()
                .filter(|&(key, verdict)| found.get(key) != Some(verdict));
            changed.extend(differing.map(|(key, _)| *key));
        }
    }
    for key in &changed {
        eprintln!("differs between seeds: {}", key.join(" "));
    }
    let total = expected[0].len() + expected[1].len();
    Ok(Measured {
        value: format!("{} of {total} differ", changed.len()),
        is_met: changed.is_empty(),
    })
}
