//! The wording that the text and the web page share.

use super::text::counted;
use crate::findings::{Difference, Ending, PropertyKind};

pub const USE_AFTER_DELETE_ADVICE: &str = "the spec skips a deleted row, but real code still holds \
    it and may crash; if yours is safe, add `allow: use_after_delete` to this statement";
pub const ROLLED_BACK: &str =
    "the action fails and is rolled back; if that is intended, use `may_fail`";

/// What an action does to a property that it violates.
pub fn verb(kind: PropertyKind) -> &'static str {
    match kind {
        PropertyKind::Invariant | PropertyKind::Ensures => "break",
        PropertyKind::Constraint | PropertyKind::Assert | PropertyKind::Restrict => "fail on",
    }
}

pub fn outcome(ending: Ending) -> &'static str {
    match ending {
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
