//! Snapshots of errors, as the binary shows them.

use insta::assert_snapshot;

use crate::support::{FORUM, Project};

fn refusal(spec: &str) -> String {
    let output = Project::with(&[("spec.yaml", spec)]).coexec("check spec.yaml");
    assert_eq!(output.code, 2, "{}", output.stdout);
    output.stderr
}

#[test]
fn several_misspelt_names_in_one_go() {
    let spec = FORUM.replace("some p.author", "some p.autor");
    assert_snapshot!(refusal(&spec.replacen("delete: post", "delete: pots", 1)));
}

#[test]
fn an_unknown_key() {
    assert_snapshot!(refusal(&FORUM.replace("invariants:", "invariant:")));
}

#[test]
fn broken_yaml() {
    assert_snapshot!(refusal("entities:\n  User: {fields: [\n"));
}

#[test]
fn contradictory_invariants() {
    let added = "invariants:\n  a_post: some Post\n  nobody: no User\n";
    assert_snapshot!(refusal(&FORUM.replace("invariants:\n", added)));
}
