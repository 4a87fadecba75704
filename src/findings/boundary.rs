//! Whether the change between two versions of a spec stays inside its affected types.

use serde::Serialize;

use super::rows::as_map;
use super::{Binding, Counterexample, Ending, Location, Row, Undecided, Warning};

/// The findings for one pair of versions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BoundaryReport {
    /// The version of the JSON form.
    pub version: u32,
    /// The old version's path.
    pub old: String,
    /// The new version's path.
    pub new: String,
    /// The types inside the boundary, sorted.
    pub affected: Vec<String>,
    /// The columns that differ, as `Type.field`, but that nothing touches. They affect no type.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untouched_columns: Vec<String>,
    pub trace_condition: TraceCondition,
    /// The selected actions that both versions have.
    pub actions: Vec<BoundaryAction>,
    /// The actions that were removed.
    pub only_in_old: Vec<String>,
    /// The actions that were added.
    pub only_in_new: Vec<String>,
    /// Absent unless an affected type has methods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clients: Option<Clients>,
    /// Where the change spreads, the smallest affected types with which it was shown not to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggested_boundary: Option<Vec<String>>,
    /// About proofs that may be empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// Whether the comparison has not ended. What it has not decided is unknown, or left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
}

/// Whether equivalent traces are enough to show that the change is bounded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TraceCondition {
    pub applies: bool,
    /// Why not, such as each field that is not private to its side.
    pub reasons: Vec<String>,
}

/// One action, judged across both versions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BoundaryAction {
    pub action: String,
    /// Where the new version defines it.
    #[serde(flatten)]
    pub location: Location,
    #[serde(flatten)]
    pub verdict: BoundaryVerdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<Traces>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[non_exhaustive]
pub enum BoundaryVerdict {
    /// It holds for stores of every size.
    #[non_exhaustive]
    Bounded {
        shown_by: ShownBy,
    },
    /// The interpreter has replayed the runs that show it.
    #[non_exhaustive]
    Spreads {
        /// The unaffected types whose rows differ.
        reaches: Vec<String>,
        #[serde(flatten)]
        evidence: Spread,
    },
    Unknown(Undecided),
}

/// How an action was shown to be bounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ShownBy {
    /// It reads nothing of the store that it starts from, and its runs have equivalent traces.
    Traces,
    /// It reads nothing of the store that it starts from, and its runs leave matching stores.
    Stores,
    /// The solver proved it.
    Proof,
    /// It is the same in both versions, and touches nothing that the change can alter.
    Unchanged,
}

/// What shows that a change spreads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Spread {
    Difference(Box<Divergence>),
    /// A run of both versions after which a coupling invariant is false.
    BrokenCoupling(Box<Counterexample>),
}

/// A run of each version, from stores that agree on the unaffected part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Divergence {
    pub old: VersionRun,
    pub new: VersionRun,
    /// Each thing that differs, in words.
    pub differences: Vec<String>,
}

/// One version's half of a [`Divergence`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VersionRun {
    #[serde(serialize_with = "as_map")]
    pub arguments: Vec<Binding>,
    pub before: Vec<Row>,
    /// The store where the run stopped, before any rollback.
    pub after: Vec<Row>,
    pub outcome: Ending,
}

/// The calls and returns that cross the boundary in a run of each version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Traces {
    pub old: Vec<String>,
    pub new: Vec<String>,
    #[serde(flatten)]
    pub relation: TraceRelation,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TraceRelation {
    /// They are equivalent, with these pairs of an old object and a new one.
    Bijection(Vec<(String, String)>),
    /// The first element, counted from 1, that no bijection maps onto its counterpart.
    PartAt(usize),
}

/// A search of the sequences of calls that any client could make. It proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Clients {
    pub verdict: ClientVerdict,
    /// Every sequence of at most this many calls was tried, or one of them spreads.
    pub depth: u32,
    /// The shortest sequence that tells the versions apart, if there is one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<Traces>,
    /// What limited the search, or how the versions differ, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClientVerdict {
    Spreads,
    NoDifferenceFound,
}

impl BoundaryReport {
    /// Whether an action or a client tells the versions apart.
    pub fn spreads(&self) -> bool {
        let mut verdicts = self.actions.iter().map(|each| &each.verdict);
        verdicts.any(|verdict| matches!(verdict, BoundaryVerdict::Spreads { .. }))
            || (self.clients.iter()).any(|clients| clients.verdict == ClientVerdict::Spreads)
    }

    /// Whether some action is neither shown to be bounded nor to spread.
    pub fn has_unknown(&self) -> bool {
        (self.actions.iter()).any(|each| matches!(each.verdict, BoundaryVerdict::Unknown(_)))
    }
}
