//! The verdict on one property of one action.

use serde::Serialize;

use super::{Counterexample, FailedStep, Location, LoopInvariant, Tracking};

/// One property, judged for one action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    #[serde(flatten)]
    pub tracking: Tracking,
    pub action: String,
    pub property: String,
    pub kind: PropertyKind,
    /// Where the action is defined.
    #[serde(flatten)]
    pub location: Location,
    /// Where the property is stated.
    pub property_location: Location,
    /// The model that decided it, or for an unknown the last one tried.
    #[serde(rename = "model")]
    pub method: Method,
    /// What a proof by induction rests on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loop_invariants: Vec<LoopInvariant>,
    /// Whether the action's `unread` code may write something that the verdict rests on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(flatten)]
    pub verdict: CheckVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PropertyKind {
    Invariant,
    Constraint,
    Ensures,
    Assert,
    Restrict,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[non_exhaustive]
pub enum CheckVerdict {
    /// It holds for stores of every size.
    Proved,
    /// The interpreter has replayed a run that breaks it.
    Violated {
        counterexample: Box<Counterexample>,
    },
    Unknown(Undecided),
}

/// How an action's loops were modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// The action writes nothing that the property reads.
    Unaffected,
    /// The action has no loop.
    NoLoops,
    /// Each loop's iterations run at once, from the store at its start.
    Coexecution,
    /// Iterations run one after another on small stores, which can refute but never prove.
    Unrolling,
    /// Some loop is summed up by invariants, proved by induction over its visited members.
    Induction,
    /// Each loop has an order on its iterations, and a store between each two.
    Sequential,
}

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Undecided {
    pub reason: String,
    /// What to try next.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// No run refutes it that has at most this many rows of each type at its start, distinct
    /// values, and iterations of each loop that is not coexecuted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub searched_size: Option<usize>,
    /// Where an induction fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_step: Option<Box<FailedStep>>,
    /// Whether the run was stopped before this was tried to the end.
    #[serde(skip)]
    pub(crate) is_interrupted: bool,
}

impl Undecided {
    pub(crate) fn new(reason: impl Into<String>, advice: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            advice: Some(advice.into()),
            searched_size: None,
            failed_step: None,
            is_interrupted: false,
        }
    }

    /// Where the evidence at hand doesn't fit the verdict that it was meant for.
    pub(crate) fn of_a_bug() -> Self {
        let advice = "this is a bug in coexec; report the spec";
        Self::new(
            "the evidence that was found is about something else",
            advice,
        )
    }

    pub(crate) fn over_budget() -> Self {
        let advice = "raise `--budget`, or share the work out with `--shard`";
        Self {
            is_interrupted: true,
            ..Self::new("the run's budget ended first", advice)
        }
    }

    pub(crate) fn of_a_spared_loop() -> Self {
        Self::new(
            "its action is costly, so `check` tried it only briefly",
            "run `coexec loops` on that action",
        )
    }

    pub(crate) fn interrupted() -> Self {
        Self {
            advice: None,
            is_interrupted: true,
            ..Self::new("interrupted", "")
        }
    }
}
