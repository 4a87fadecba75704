//! Asserts, restricts, constraints, postconditions and `may_fail`.

use insta::assert_snapshot;

use crate::support::{column, fixture};

#[test]
fn each_kind_of_failure() {
    let output = fixture("check failures.yaml");
    assert_eq!(output.code, 1);
    assert_snapshot!(output.stdout);
}

#[test]
fn only_a_broken_postcondition_commits() {
    for (action, property, kind) in [
        ("merge", "kept_survives", "assert"),
        ("close", "Invoice.account.restrict", "restrict"),
        ("sign_up", "emails_differ", "constraint"),
        ("void", "nothing_lost", "ensures"),
    ] {
        let flags = format!("--action {action} --property {property} --format json");
        let report = fixture(&format!("check failures.yaml {flags}")).json();
        let check = &report["specs"][0]["checks"][0];
        assert_eq!(check["kind"], kind);
        assert_eq!(check["counterexample"]["commits"], kind == "ensures");
    }
}

#[test]
fn an_intended_failure_is_not_reported_but_still_rolls_back() {
    let output = fixture("check failures.yaml --action sign_up_or_fail --format json");
    assert_eq!(output.code, 0);
    let checks = &output.json()["specs"][0]["checks"];
    assert_eq!(column(checks, "property"), ["is_new"]);
}
