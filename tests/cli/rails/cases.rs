//! The small applications in `tests/rails/cases` and `tests/rails/slow`, one to a file.
//!
//! A case says what Rails does, and then each of its files follows a line `-- path --`. Its
//! `expected.tsv` has the verdicts that are true of it, which are model-labelled.

use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::thread;

use coexec::{Spec, import_rails};
use serde::Deserialize;

use super::source;
use crate::support::{Project, files_under};

/// Cases that may come out as [`Outcome::Flagged`], by their path under `cases`.
const MAY_BE_FLAGGED: [&str; 14] = [
    "associations/fails_half_way.txt",
    "options/scope_for_all_queries.txt",
    "options/own_writes_changed.txt",
    "options/partial_updates_off.txt",
    "gems/aasm_fired_on_unknown.txt",
    "associations/has_one_chain_with_siblings.txt",
    "keys/parent_named_but_not_saved.txt",
    "keys/restricted_and_cascaded.txt",
    "control/array_shrunk_in_loop.txt",
    "gems/devise_override.txt",
    "keys/referenced_column_changed.txt",
    "calls/macro_of_plain_class.txt",
    "idioms/model_without_table.txt",
    "idioms/soft_delete.txt",
];

const LARGEST_SPEC: usize = 3_000_000;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Right,
    /// The verdict is unknown or partial, a harmless action is missing, or there is no report.
    Flagged,
    FalseFinding,
    /// Rails breaks the rule, and the report says nothing against it.
    FalseProof,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Proved,
    Violated,
    Unknown,
}

/// A row of `expected.tsv`, where `*` in a name stands for any text, or a check in a report.
#[derive(Debug, Deserialize)]
struct Check {
    action: String,
    property: String,
    verdict: Verdict,
    #[serde(default)]
    partial: bool,
}

#[derive(Deserialize)]
struct Report {
    checks: Vec<Check>,
    #[serde(default)]
    partial_actions: Vec<PartialAction>,
}

#[derive(Deserialize)]
struct PartialAction {
    action: String,
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else {
        return pattern == name;
    };
    name.strip_prefix(head).is_some_and(|rest| {
        (0..=rest.len()).any(|at| rest.get(at..).is_some_and(|end| matches(tail, end)))
    })
}

fn judge(report: &Report, wanted: &Check) -> Outcome {
    let is_action = |name: &str| matches(&wanted.action, name);
    let of_action = || (report.checks.iter()).filter(|check| is_action(&check.action));
    let checks = || of_action().filter(|check| matches(&wanted.property, &check.property));
    let has = |verdict| checks().any(|check| check.verdict == verdict);
    let is_partial = match checks().next() {
        Some(_) => checks().any(|check| check.partial),
        None => (report.partial_actions.iter()).any(|each| is_action(&each.action)),
    };
    match (has(Verdict::Violated), wanted.verdict == Verdict::Violated) {
        (true, true) => Outcome::Right,
        (true, false) => Outcome::FalseFinding,
        _ if has(Verdict::Unknown) || is_partial => Outcome::Flagged,
        (false, true) => Outcome::FalseProof,
        _ if of_action().next().is_none() => Outcome::Flagged,
        _ => Outcome::Right,
    }
}

/// The worst outcome among the case's rows, and what it is about.
fn score(project: &Project) -> (Outcome, String) {
    let imported = project.coexec("import rails . -o app.yaml");
    if imported.code != 0 {
        return (Outcome::Flagged, imported.stderr);
    }
    // The limit is generous so that a busy machine changes no verdict.
    let checked = project.coexec("check app.yaml --all --format json --jobs 1 --timeout 120");
    if ![0, 1, 3].contains(&checked.code) {
        return (Outcome::Flagged, checked.stdout + &checked.stderr);
    }
    let report = Report::deserialize(&checked.json()["specs"][0]).unwrap();
    let mut expected = csv::ReaderBuilder::new();
    let expected = (expected.delimiter(b'\t')).from_path(project.path().join("expected.tsv"));
    let outcomes = expected.unwrap().into_deserialize().map(|row| {
        let row: Check = row.unwrap();
        let about = format!("{} {} is {:?}", row.action, row.property, row.verdict);
        (judge(&report, &row), about)
    });
    outcomes.max().unwrap()
}

#[test]
fn every_case_gets_its_true_verdicts() {
    let folder = source("cases");
    let cases = files_under(&folder, "txt");
    assert!(!cases.is_empty());
    let (waiting, wrong) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(case) = next() {
            let name = case.strip_prefix(&folder).unwrap();
            let is_excused = MAY_BE_FLAGGED.iter().any(|each| name == Path::new(each));
            let (outcome, about) = score(&Project::unpack(case));
            if outcome != Outcome::Right && !(outcome == Outcome::Flagged && is_excused) {
                let line = format!("{outcome:?} {}: {about}", name.display());
                wrong.lock().unwrap().push(line);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let mut wrong = wrong.into_inner().unwrap();
    wrong.sort();
    let (count, total) = (wrong.len(), cases.len());
    assert!(
        wrong.is_empty(),
        "{}\n{count} of {total} cases are not right",
        wrong.join("\n")
    );
}

#[test]
fn an_import_that_two_threads_share_is_right_and_always_the_same() {
    let project =
        Project::unpack(&source("cases").join("idioms/job_and_key_from_several_controllers.txt"));
    for n in 0..100 {
        fs::write(project.path().join(format!("app/models/empty{n}.rb")), "").unwrap();
    }
    let (outcome, about) = score(&project);
    assert_eq!(outcome, Outcome::Right, "{about}");
    for _ in 0..5 {
        assert_eq!(project.coexec("import rails . -o app.yaml --check").code, 0);
    }
}

#[test]
fn a_file_of_settings_that_is_excluded_is_not_read() {
    let project = Project::unpack(&source("cases").join("layout/methods_from_settings.txt"));
    let is_partial = |flags: &str| {
        let output = project.coexec(&format!("import rails . -o app.yaml {flags}"));
        assert_eq!(output.code, 0, "{}", output.stderr);
        output.stderr.contains("not read:")
    };
    assert!(!is_partial(""));
    assert!(is_partial("--exclude config/settings.yml"));
}

fn imports_into_a_small_spec(name: &str) {
    let project = Project::unpack(&source("slow").join(name));
    let path = project.path().join("app.yaml");
    let text = import_rails(project.path(), &path).unwrap().text;
    assert!(text.len() < LARGEST_SPEC, "{} bytes", text.len());
    if let Err(errors) = Spec::parse(&path, &text) {
        panic!("{errors}");
    }
}

#[test]
fn the_spec_stays_small_with_a_getter_that_may_write() {
    imports_into_a_small_spec("lazy_guest.txt");
}

#[test]
fn the_spec_stays_small_with_nested_loops() {
    imports_into_a_small_spec("nested_loops.txt");
}

#[test]
fn the_spec_stays_small_with_a_writing_filter() {
    imports_into_a_small_spec("writing_filter.txt");
}
