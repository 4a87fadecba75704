//! Proofs through interfering loops, with hints and without.

use insta::assert_snapshot;

use crate::support::{column, fixture};

#[test]
fn an_unknown_shows_the_step_that_fails() {
    // The search goes on for as long as it may, and how far it gets depends on the machine.
    let output = fixture("check hints.yaml --action unaided --timeout 8");
    assert_eq!(output.code, 3);
    let lines = output.stdout.lines();
    let steady: Vec<_> = lines.filter(|l| !l.starts_with("  searched")).collect();
    assert_snapshot!(steady.join("\n"));
}

#[test]
fn a_true_hint_gives_the_proof() {
    let output = fixture("check hints.yaml --action hinted --timeout 60");
    assert_eq!(output.code, 0);
    assert_snapshot!(output.stdout);
}

#[test]
fn a_false_hint_is_dropped_with_a_warning() {
    let output = fixture("check hints.yaml --action misled --timeout 60");
    assert_eq!(output.code, 1);
    assert_snapshot!(output.stdout);
}

#[test]
fn inferred_loop_invariants_are_shown() {
    assert_snapshot!(fixture("check nests.yaml --action depose_in_one_team --timeout 60").stdout);
}

#[test]
fn the_loops_of_a_nest_get_their_own_verdicts() {
    for (action, loops) in [
        ("elect_in_each_team", ["coexecutable", "interfering"]),
        ("depose_in_one_team", ["interfering", "coexecutable"]),
    ] {
        let flags = format!("--action {action} --timeout 60 --format json");
        let spec = &fixture(&format!("check nests.yaml {flags}")).json()["specs"][0];
        assert_eq!(column(&spec["loops"], "verdict"), loops);
        assert_eq!(column(&spec["checks"], "verdict"), ["proved"]);
        assert_eq!(column(&spec["checks"], "model"), ["induction"]);
        assert!(spec["checks"][0]["loop_invariants"][0]["formula"].is_string());
    }
}
