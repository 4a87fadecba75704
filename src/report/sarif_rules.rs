//! What a SARIF log says of each kind of result.

const UNDECIDED: &str =
    "Nothing is known either way. Follow the result's advice, or raise `--timeout`.";

/// What it is, and what to do about it.
pub fn describe(id: &str) -> [&'static str; 2] {
    match id {
        "violated" | "violation" => [
            "An action can break a property",
            "The result shows a run from a valid store that breaks it. Mend the code or the rule, or accept the finding in a baseline.",
        ],
        "crash" => [
            "Destroying a row can raise inside a dependent's callbacks",
            "The parent is going, or gone, by the time that the callback runs. Have it test `destroyed_by_association`.",
        ],
        "likely_rule" => [
            "An action breaks a rule that the code seems to mean",
            "Nothing states the rule. List it in `coexec.yaml`: under `adopt` if it is one, and under `dismiss` if not.",
        ],
        "unread" => [
            "Code that may write was not read",
            "No proof covers it. Check it by eye, then accept it in the baseline.",
        ],
        "unknown" => ["A property is neither proved nor refuted", UNDECIDED],
        "interfering_loop" => [
            "A loop's iterations interfere",
            "What it does may depend on their order. The result shows two that disturb each other.",
        ],
        "unknown_loop" => [
            "It is not known whether a loop's iterations interfere",
            UNDECIDED,
        ],
        "spreads" => [
            "A change reaches beyond the affected types",
            "The result shows a run on which the two versions leave other rows different.",
        ],
        "unknown_boundary" => [
            "It is not known whether a change stays inside the affected types",
            UNDECIDED,
        ],
        "bad_input" => [
            "An input can't be checked",
            "Nothing in it has a verdict until the error is mended.",
        ],
        "stale_baseline_entry" => [
            "A baseline lists a finding that is gone",
            "It would hide the fault if that returned. `--write-baseline` drops it.",
        ],
        "partial_model" => [
            "An action has code that may write and was not read",
            "Its verdicts hold only for the code that was read.",
        ],
        "never_commits" => [
            "No run of an action commits",
            "Its proofs say nothing. Look for a `require` that can't hold.",
        ],
        "possibly_vacuous" => [
            "The proofs may be about no run at all",
            "See that the rules allow a store in which the action commits.",
        ],
        "unproved_hint" => [
            "A loop's hint is false or unproved",
            "No proof uses it. Mend it, or remove it.",
        ],
        "use_after_delete" => [
            "A statement goes through a deleted row",
            "Real code still holds the row, and may crash. If yours is safe, add `allow: use_after_delete`.",
        ],
        _ => [
            "Something in a spec is suspicious",
            "It changes no verdict.",
        ],
    }
}
