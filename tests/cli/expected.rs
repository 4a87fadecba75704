//! Holds `specs/` to `specs/expected.tsv`, whose verdicts are model-labelled.
//!
//! The table lists every loop and every violation. All other properties hold.

use std::collections::{BTreeMap, BTreeSet};

use coexec::Spec;
use serde_json::Value;

use crate::support::{coexec, items, package};

const TABLE: &str = include_str!("../../specs/expected.tsv");

fn rows() -> impl Iterator<Item = [&'static str; 4]> {
    let cells = TABLE
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect::<Vec<_>>());
    cells.map(|cells| cells.try_into().unwrap())
}

fn text<'a>(item: &'a Value, key: &str) -> &'a str {
    item[key].as_str().unwrap()
}

/// Verdicts by action and name.
type Verdicts = BTreeMap<(String, String), String>;

fn listed(file: &str, verdicts: &[&str]) -> Verdicts {
    rows()
        .filter(|[listed, .., verdict]| *listed == file && verdicts.contains(verdict))
        .map(|[_, action, name, verdict]| ((action.into(), name.into()), verdict.into()))
        .collect()
}

/// Runs the binary, and reads the `name`d items of one of its report's lists.
fn found(arguments: &str, list: &str, name: &str) -> Verdicts {
    let report = coexec(&format!("{arguments} --format json")).json();
    let entry = |item: &Value| {
        let verdict = text(item, "verdict");
        assert_eq!(item["witness"].is_object(), verdict == "interfering");
        assert_eq!(item["counterexample"].is_object(), verdict == "violated");
        assert_eq!(item["reason"].is_string(), verdict == "unknown");
        let key = (text(item, "action").into(), text(item, name).into());
        (key, verdict.into())
    };
    items(&report["specs"][0][list]).iter().map(entry).collect()
}

fn assert_matches_table(file: &str) {
    let path = format!("specs/{file}");
    let loops = found(&format!("loops {path} --timeout 60"), "loops", "loop");
    assert_eq!(loops, listed(file, &["coexecutable", "interfering"]));

    let violations = listed(file, &["violated"]);
    let interfering = listed(file, &["interfering"]);
    let check = |flags: String| found(&format!("check {path} {flags}"), "checks", "property");
    let mut unproved = Verdicts::new();
    for action in Spec::load(package().join(&path)).unwrap().action_names() {
        if !interfering.keys().any(|(owner, _)| *owner == action) {
            unproved.extend(check(format!("--action {action} --timeout 60")));
            continue;
        }
        // What holds here may stay unknown, after a search that takes all the time it is given.
        let hasty = check(format!("--action {action} --timeout 0.3"));
        unproved.extend(
            hasty
                .into_iter()
                .filter(|(_, verdict)| verdict != "unknown"),
        );
        for (_, property) in violations.keys().filter(|(owner, _)| *owner == action) {
            unproved.extend(check(format!(
                "--action {action} --property {property} --timeout 60"
            )));
        }
    }
    unproved.retain(|_, verdict| verdict != "proved");
    assert_eq!(unproved, violations);
}

macro_rules! specs {
    ($($name:ident),*) => {
        const FILES: &[&str] = &[$(concat!(stringify!($name), ".yaml")),*];
        $(
            #[test]
            fn $name() {
                assert_matches_table(concat!(stringify!($name), ".yaml"));
            }
        )*
    };
}

specs!(blog, crm, delta_covers, forum, interfering, teams);

#[test]
fn every_spec_is_in_the_table_and_has_a_test() {
    let tested: BTreeSet<_> = FILES.iter().map(|file| file.to_string()).collect();
    let listed: BTreeSet<_> = rows().map(|[file, ..]| file.to_owned()).collect();
    let present: BTreeSet<_> = (package().join("specs").read_dir().unwrap())
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|name| name.ends_with(".yaml"))
        .collect();
    assert_eq!(present, tested);
    assert_eq!(present, listed);
}
