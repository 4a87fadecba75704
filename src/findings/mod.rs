//! What a run found, as plain data. Every output format is made from these types alone.
//!
//! Only a [`Comparison`] holds timings, so that the same input gives the same report.

mod blame;
mod boundary;
mod check;
mod comparison;
mod execution;
mod fidelity;
mod induction;
mod loops;
mod report;
mod rows;
mod run;
pub(crate) mod scan;
mod tracking;

pub use boundary::{
    BoundaryAction, BoundaryReport, BoundaryVerdict, ClientVerdict, Clients, Divergence, ShownBy,
    Spread, TraceCondition, TraceRelation, Traces, VersionRun,
};
pub use check::{Check, CheckVerdict, Method, PropertyKind, Undecided};
pub use comparison::{Answer, ComparedCheck, Comparison, Effort, Measurement};
pub use execution::{
    Agreement, Broken, Ending, Execution, RowDelta, RunReport, Trial, TrialVerdict,
};
pub use fidelity::{Caveat, PartialAction};
pub use induction::{FailedStep, LoopInvariant};
pub use loops::{Difference, Effects, LoopReport, LoopVerdict, Witness};
pub use report::{Report, Scope, Summary};
pub use rows::{Binding, Row, Value};
pub(crate) use run::{Change, ChangeKind};
pub use run::{Counterexample, Step, StepKind};
pub(crate) use tracking::stable_id;
pub use tracking::{BaselineReport, Known, StaleEntry, Topic, Tracking};

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use crate::source::Location;

/// The findings for one spec, in source order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SpecReport {
    pub path: String,
    /// How many actions the spec defines, selected or not.
    pub actions: usize,
    pub loops: Vec<LoopReport>,
    pub checks: Vec<Check>,
    pub warnings: Vec<Warning>,
    /// How many checks hold because the action writes nothing that the property reads.
    /// It is the same whether or not `checks` lists them too, with [`Method::Unaffected`].
    pub unaffected: usize,
    /// The selected actions that have `unread` code, with checks or without.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partial_actions: Vec<PartialAction>,
    /// The actions that only their name selects. A baseline keeps their entries.
    #[serde(skip)]
    pub(crate) on_demand: BTreeSet<String>,
    /// In a scan, what was not read, by its name in a baseline.
    #[serde(skip)]
    pub(crate) unread: BTreeMap<String, Tracking>,
}

/// Something suspicious that changes no verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// It survives moved lines, though not a new warning of the kind earlier in the action.
    pub id: String,
    pub kind: WarningKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    pub message: String,
    #[serde(flatten)]
    pub location: Location,
    /// For a use after delete, a run as far as that use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Box<Counterexample>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// No run of the action commits, so its proofs say nothing.
    NeverCommits,
    /// It was not decided whether the proofs are about any run at all.
    PossiblyVacuous,
    /// A loop's hint is false or could not be proved, so no proof uses it.
    UnprovedHint,
    /// A `set` or a `for` goes through a variable that has lost a row to a `delete`.
    UseAfterDelete,
}

impl WarningKind {
    /// As JSON spells it.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::NeverCommits => "never_commits",
            Self::PossiblyVacuous => "possibly_vacuous",
            Self::UnprovedHint => "unproved_hint",
            Self::UseAfterDelete => "use_after_delete",
        }
    }
}
