//! The wording that the text and the web page share.

use super::text::counted;
use crate::findings::{Counterexample, Difference, Ending, PropertyKind};

pub const USE_AFTER_DELETE_ADVICE: &str = "the spec skips a deleted row, but real code still holds \
    it and may crash; if yours is safe, add `allow: use_after_delete` to this statement";
pub const UNREACHED: &str = "no known way in reaches this action";

pub fn omitted_steps(run: &Counterexample) -> Option<String> {
    let count = run.omitted_steps;
    (count > 0).then(|| format!("and {count} more that change no row; `coexec run` shows them all"))
}

/// What becomes of a run that doesn't simply commit.
pub fn aftermath(run: &Counterexample) -> Option<&'static str> {
    match (run.commits, run.keeps_earlier_writes) {
        (true, false) => None,
        (true, true) => Some("the action stops short, and keeps what it had committed"),
        (false, true) => Some(
            "the action fails, and keeps what it had committed; if the failure is intended, use `may_fail`",
        ),
        (false, false) => {
            Some("the action fails and is rolled back; if that is intended, use `may_fail`")
        }
    }
}

/// What an action does to a property that it violates.
pub fn verb(kind: PropertyKind) -> &'static str {
    match kind {
        PropertyKind::Invariant | PropertyKind::Ensures => "break",
        PropertyKind::Constraint | PropertyKind::Assert | PropertyKind::Restrict => "fail on",
    }
}

pub fn outcome(ending: Ending, keeps_earlier_writes: bool) -> &'static str {
    match ending {
        Ending::Refused if keeps_earlier_writes => "refused, and keeps what it had committed",
        Ending::Fails if keeps_earlier_writes => "fails, and keeps what it had committed",
        Ending::Commits => "commits",
        Ending::Refused => "refused, and rolled back",
        Ending::Fails => "fails, and is rolled back",
    }
}

pub fn searched(size: usize) -> String {
    let rows = counted(size, "row");
    format!("no counterexample starts with up to {rows} of each type")
}

pub fn failed_step(name: &str) -> String {
    format!("this step of `{name}`, from a store that is possibly unreachable")
}

/// What each way of running a loop's iterations gives.
pub fn outcomes(difference: &Difference) -> [String; 2] {
    let (holds, fails) = match difference.holds_in_sequence {
        true => ("one after another", "all at once"),
        false => ("all at once", "one after another"),
    };
    [
        format!("if they run {holds}, {}", difference.fact),
        format!("if they run {fails}, that is not so"),
    ]
}
