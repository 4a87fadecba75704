//! `check --model`.

use crate::support::{Output, coexec, column, fixture};

/// The exit code, and the verdict and model of the only check.
fn outcome(output: &Output) -> String {
    let checks = &output.json()["specs"][0]["checks"];
    let [verdict, model] = ["verdict", "model"].map(|key| column(checks, key).join(","));
    format!("{} {verdict} {model}", output.code)
}

#[test]
fn each_model_judges_the_forum() {
    for (model, sound, broken) in [
        ("auto", "0 proved coexecution", "1 violated coexecution"),
        (
            "coexecution",
            "0 proved coexecution",
            "1 violated coexecution",
        ),
        ("sequential", "0 proved sequential", "1 violated sequential"),
        ("unroll", "3 unknown unrolling", "1 violated unrolling"),
    ] {
        let check = format!("check specs/forum.yaml --format json --model {model} --action");
        assert_eq!(outcome(&coexec(&format!("{check} destroy_user"))), sound);
        assert_eq!(
            outcome(&coexec(&format!("{check} destroy_user_too_early"))),
            broken
        );
    }
}

#[test]
fn a_fault_in_a_second_iteration_needs_a_model_with_an_order() {
    for (model, expected) in [
        ("coexecution", "3 unknown coexecution"),
        ("unroll --unroll 1", "3 unknown unrolling"),
        ("unroll --unroll 2", "1 violated unrolling"),
        ("sequential", "1 violated sequential"),
    ] {
        let check = "check models.yaml --format json --action alarm_on_a_second_post";
        assert_eq!(
            outcome(&fixture(&format!("{check} --model {model}"))),
            expected
        );
    }
}

#[test]
fn the_sequential_model_takes_an_inner_loop_over_a_type_that_it_creates() {
    let output = fixture("check models.yaml --format json --action copy_posts --model sequential");
    assert_eq!(outcome(&output), "1 violated sequential");
}
