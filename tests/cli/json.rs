//! The JSON report.

use crate::support::coexec;

#[test]
fn a_proof_and_a_counterexample() {
    let actions = "--action destroy_user --action destroy_user_only";
    insta::assert_snapshot!(
        coexec(&format!("check specs/forum.yaml {actions} --format json")).stdout
    );
}

#[test]
fn a_witness() {
    let output = coexec("loops specs/interfering.yaml --action drop_duplicates --format json");
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let run = || coexec("check specs/forum.yaml specs/crm.yaml --format json --timeout 60");
    let first = run();
    assert_eq!(first.code, 1);
    assert_eq!(first.stdout, run().stdout);
}

#[test]
fn a_counterexample_does_not_depend_on_what_else_is_checked() {
    let all = coexec("check specs/forum.yaml --format json").json();
    let one = coexec("check specs/forum.yaml --action destroy_user_too_early --format json").json();
    assert!(one["specs"][0]["checks"][0]["counterexample"].is_object());
    assert_eq!(all["specs"][0]["checks"][2], one["specs"][0]["checks"][0]);
}
