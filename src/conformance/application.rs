//! Imports one application that has run, and judges each of its requests.

use std::collections::BTreeSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use walkdir::WalkDir;

use super::judge::{Fault, Judge, Verdict};
use super::observed::{Observed, Row, Trial};
use super::stores::{Misfit, Translation};
use super::tally::{FaultKind, Findings};
use super::{Settings, say};
use crate::import::MANY_FILES;
use crate::interpreter::{Budget, broken_rules};
use crate::model::Model;
use crate::{ImportOptions, import_rails_with, typecheck};

/// In steps. Most methods that write take more.
const LOW_THRESHOLD: u64 = 60;

/// Prints its faults, one for each action, and removes its folder.
pub fn examine(seed: u64, folder: &Path, settings: &Settings) -> Findings {
    let mut findings = Findings::default();
    if seed % 2 == 1 {
        pad(folder);
    }
    let mut options = ImportOptions::default();
    options.summary_threshold = seed.is_multiple_of(3).then_some(LOW_THRESHOLD);
    match load(folder, &options) {
        Ok((model, observed)) => judge(&model, &observed, settings.budget, &mut findings),
        Err(fault) => findings.faults.push(fault),
    }
    let reports =
        (findings.faults.iter()).map(|(kind, text)| format!("seed {seed}: {kind}: {text}\n"));
    let report = reports.collect::<Vec<_>>().join("\n");
    if !report.is_empty() {
        say(&report);
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("faults.txt"), &report).unwrap();
    }
    if !findings.undecided.is_empty() {
        fs::write(
            folder.join("undecided.txt"),
            findings.undecided.join("\n\n"),
        )
        .unwrap();
    }
    if let Some(keep) = &settings.keep {
        if !report.is_empty() {
            copy(folder, &keep.join(seed.to_string()));
        } else if !findings.undecided.is_empty() {
            copy(folder, &keep.join("undecided").join(seed.to_string()));
        } else if !findings.gaps.is_empty() {
            copy(folder, &keep.join("partial").join(seed.to_string()));
        }
    }
    fs::remove_dir_all(folder).unwrap();
    findings
}

/// With so many files, the import is shared between two threads.
fn pad(folder: &Path) {
    let padding = folder.join("app/padding");
    fs::create_dir_all(&padding).unwrap();
    (0..MANY_FILES).for_each(|n| fs::write(padding.join(format!("empty{n}.rb")), "").unwrap());
}

fn load(folder: &Path, options: &ImportOptions) -> Result<(Model, Observed), (FaultKind, String)> {
    let trials = fs::read_to_string(folder.join("trials.json"));
    let trials = trials.map_err(|_| (FaultKind::Generator, "see Ruby's error above".to_owned()))?;
    let path = folder.join("app.yaml");
    let import = catch_unwind(AssertUnwindSafe(|| {
        import_rails_with(folder, &path, options)
    }))
    .map_err(|_| (FaultKind::Import, "it panicked".to_owned()))?
    .map_err(|errors| (FaultKind::Import, errors.to_string()))?;
    fs::write(&path, &import.text).unwrap();
    let model = typecheck::from_text(&path, &import.text);
    let model = model.map_err(|errors| (FaultKind::Spec, errors.to_string()))?;
    Ok((model, serde_json::from_str(&trials).unwrap()))
}

fn judge(model: &Model, observed: &Observed, budget: Budget, findings: &mut Findings) {
    let unread = model.actions.iter().flat_map(|(_, action)| &action.unread);
    findings.gaps = unread.map(|gap| gap.what.clone()).collect();
    let (judge, counts) = (Judge::new(model, budget), &mut findings.counts);
    counts.dropped = observed.dropped;
    let mut faulty = BTreeSet::new();
    for sample in &observed.samples {
        let mut translation = Translation::new(model);
        let start = match translation.store(&sample.before) {
            Ok(start) => start,
            Err(Misfit(why)) => return findings.faults.push((FaultKind::Misfit, why)),
        };
        let is_valid = broken_rules(model, &start).is_empty();
        for trial in &sample.trials {
            counts.requests += 1;
            counts.wrote += u64::from(trial.after.is_some());
            if !is_valid {
                counts.skipped += 1;
                continue;
            }
            match judge.verdict(&translation, &start, trial) {
                Verdict::Idle => counts.idle += 1,
                Verdict::Matched => counts.matched += 1,
                Verdict::Partial => counts.partial += 1,
                Verdict::OutOfBudget(lack) => {
                    counts.out_of_budget += 1;
                    findings
                        .undecided
                        .push(describe(lack, &sample.before, trial).1);
                }
                Verdict::Fault(fault) => {
                    counts.faulty += 1;
                    if faulty.insert(&trial.actions) {
                        findings.faults.push(describe(fault, &sample.before, trial));
                    }
                }
            }
        }
    }
}

fn describe(fault: Fault, before: &[Row], trial: &Trial) -> (FaultKind, String) {
    let (kind, detail) = match fault {
        Fault::MissingAction => (FaultKind::MissingAction, Vec::new()),
        Fault::Misfit(Misfit(why)) => (FaultKind::Misfit, vec![why]),
        Fault::NoSuchEnd(rows) => (FaultKind::NoSuchEnd, rows),
        Fault::NoSuchFailure(constraint) => {
            let wanted = format!("no run fails on a matching `…{}`", constraint.suffix());
            (FaultKind::NoSuchFailure, vec![wanted])
        }
    };
    let rows = |rows: &[Row]| rows.iter().map(Row::to_string).collect::<Vec<_>>();
    let before = rows(before);
    let mark = |row: String| format!("{} {row}", if before.contains(&row) { ' ' } else { '*' });
    let after = match &trial.after {
        Some(after) => rows(after).into_iter().map(mark).collect(),
        None => vec!["the same".to_owned()],
    };
    let sections = [
        ("source", trial.source.lines().map(str::to_owned).collect()),
        ("parameters", vec![trial.parameters.clone()]),
        ("SQL", trial.sql.clone()),
        ("exception", Vec::from_iter(trial.exception.clone())),
        (
            "before",
            before.iter().map(|row| format!("  {row}")).collect(),
        ),
        ("after", after),
        (
            if kind == FaultKind::NoSuchEnd {
                "nearest run"
            } else {
                "but"
            },
            detail,
        ),
    ];
    let mut text = trial.actions[0].clone();
    for (heading, lines) in sections {
        for (number, line) in lines.iter().enumerate() {
            text += &format!("\n  {:12} {line}", if number == 0 { heading } else { "" });
        }
    }
    (kind, text)
}

fn copy(from: &Path, to: &Path) {
    for entry in WalkDir::new(from) {
        let entry = entry.unwrap();
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(target).unwrap();
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}
