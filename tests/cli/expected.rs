//! Holds each folder of `specs/` to its `expected.tsv`, whose verdicts are model-labelled.
//!
//! A table lists every loop, and every check that its action can affect.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Output, command, files_under, items, package};

fn text<'a>(item: &'a Value, key: &str) -> &'a str {
    item[key].as_str().unwrap()
}

/// Every verdict, as rows of a table.
fn found(folder: &Path, file: &str) -> Vec<String> {
    let output = Output::of(command(folder, "check --timeout 120 --format json").arg(file));
    assert_ne!(output.code, 2, "{}{}", output.stdout, output.stderr);
    let spec = &output.json()["specs"][0];
    let mut rows = Vec::new();
    for (list, name) in [("loops", "loop"), ("checks", "property")] {
        for item in items(&spec[list]) {
            let [action, name, verdict] = ["action", name, "verdict"].map(|key| text(item, key));
            assert_eq!(item["witness"].is_object(), verdict == "interfering");
            assert_eq!(item["counterexample"].is_object(), verdict == "violated");
            rows.push([file, action, name, verdict].join("\t"));
        }
    }
    rows
}

fn mismatches(folder: &Path, files: &[&str]) -> Vec<String> {
    let path = folder.join("expected.tsv");
    let table = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    let listed: BTreeSet<_> = table.lines().skip(1).map(str::to_owned).collect();
    let found: BTreeSet<_> = files.iter().flat_map(|file| found(folder, file)).collect();
    let unknown = found.iter().filter(|row| row.ends_with("\tunknown"));
    let unlisted: BTreeSet<_> = found.difference(&listed).chain(unknown).collect();
    let unlisted = unlisted.iter().map(|row| format!("unexpected: {row}"));
    let missed = listed
        .difference(&found)
        .map(|row| format!("not found: {row}"));
    unlisted.chain(missed).collect()
}

#[test]
fn every_spec_matches_its_table() {
    let specs = files_under(&package().join("specs"), "yaml");
    let folders = specs.iter().filter_map(|spec| spec.parent());
    // That folder's table is of pairs of specs.
    let folders: BTreeSet<_> = folders
        .filter(|path| !path.ends_with("specs/boundary"))
        .collect();
    assert!(!folders.is_empty());
    let mut wrong = Vec::new();
    for folder in folders {
        let own = specs.iter().filter(|spec| spec.parent() == Some(folder));
        let names: Vec<_> = own.filter_map(|spec| spec.file_name()?.to_str()).collect();
        wrong.extend(mismatches(folder, &names));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
