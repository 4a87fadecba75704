//! Files that a release wrote or read still open, and their names still mean something.
//!
//! Never edit those in `released/`. The ones for `blog` are about `tests/rails/blog`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{Output, Project, column, command, items, package};

fn released() -> Project {
    let project = Project::with(&[]);
    let folder = package().join("tests/cli/released/0.1.0");
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), project.path().join(entry.file_name())).unwrap();
    }
    project
}

fn report(arguments: &str, code: i32) -> Value {
    let output = released().coexec(&format!("{arguments} --format json"));
    assert_eq!(output.code, code, "{}{}", output.stdout, output.stderr);
    output.json()
}

fn verdicts(report: &Value) -> Vec<Vec<&str>> {
    let keys = ["id", "action", "property", "verdict"];
    (keys.map(|key| column(&report["specs"][0]["checks"], key))).into()
}

#[test]
fn a_spec_gets_the_verdicts_of_its_saved_report() {
    let saved = serde_json::from_str(&released().read("report.json")).unwrap();
    assert_eq!(verdicts(&report("check shop.yaml", 1)), verdicts(&saved));
}

#[test]
fn a_baseline_knows_its_findings() {
    let report = report("check shop.yaml --baseline baseline.yaml", 0);
    assert_eq!(report["summary"]["known_failures"], 2);
    assert!(items(&report["baseline"]["stale"]).is_empty());
}

#[test]
fn a_report_replays() {
    let report = report("run shop.yaml --counterexample report.json", 1);
    assert_eq!(column(&report["runs"], "verdict"), ["still_breaks"; 2]);
}

#[test]
fn a_store_runs_in_either_form() {
    for store in ["store.yaml --arg buyer=ann", "rows.yaml"] {
        let report = report(&format!("run shop.yaml buy --store {store}"), 1);
        let broken = column(&report["runs"][0]["broken"], "property");
        assert_eq!(broken, ["one_open_order"]);
    }
}

#[test]
fn a_coupling_is_checked() {
    let output =
        released().coexec("boundary feed_before.yaml feed_after.yaml --coupling coupling.yaml");
    let finding = "`publish` can break the coupling";
    assert!(output.stdout.contains(finding), "{}", output.stderr);
}

#[test]
fn a_generated_spec_checks_under_its_rules_and_baseline() {
    let check = "check blog_rules.yaml --baseline blog_baseline.yaml --action User.destroy";
    let report = report(check, 0);
    assert_eq!(report["summary"]["known_failures"], 2);
    assert!(items(&report["baseline"]["stale"]).is_empty());
}

/// Each action with each of its properties. Only the names matter, so nothing gets time to be decided.
fn checks(project: &Project, actions: &BTreeSet<&str>) -> BTreeSet<(String, String)> {
    let mut check = command(
        project.path(),
        "check blog_rules.yaml --all --timeout 1ms --format json",
    );
    for action in actions {
        check.args(["--action", action]);
    }
    let output = Output::of(&mut check);
    assert_ne!(output.code, 2, "{}{}", output.stdout, output.stderr);
    pairs(&output.json()["specs"][0]["checks"])
}

fn pairs(entries: &Value) -> BTreeSet<(String, String)> {
    let owned = |key| column(entries, key).into_iter().map(str::to_owned);
    owned("action").zip(owned("property")).collect()
}

#[test]
fn a_fresh_import_has_the_names_in_a_baseline_and_in_rules() {
    let project = released();
    let mut import = command(project.path(), "import rails -o blog.yaml");
    let output = Output::of(import.arg(package().join("tests/rails/blog")));
    assert_eq!(output.code, 0, "{}", output.stderr);

    let baseline: Value = serde_saphyr::from_str(&project.read("blog_baseline.yaml")).unwrap();
    let entries = &baseline["baseline"];
    let (known, actions) = (pairs(entries), column(entries, "action"));
    let fresh = checks(&project, &actions.into_iter().collect());
    let lost: Vec<_> = known.difference(&fresh).collect();
    assert!(!known.is_empty() && lost.is_empty(), "{lost:?}");
}
