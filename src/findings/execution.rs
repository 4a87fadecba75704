//! What came of running actions on given stores.

use serde::Serialize;

use super::rows::as_map;
use super::{Binding, Location, PropertyKind, Row, Step};

/// One run, or one for each saved counterexample.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RunReport {
    /// The version of the JSON form.
    pub version: u32,
    pub runs: Vec<Trial>,
}

/// One action, tried from one start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trial {
    pub action: String,
    /// The property that a saved counterexample broke, where that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    pub verdict: TrialVerdict,
    /// Why there is no run, or how the start differs from the one that was saved.
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub execution: Option<Execution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coexecution: Option<Agreement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TrialVerdict {
    /// This one run breaks nothing, and fails only as intended.
    Ok,
    /// The run breaks a property or fails. In a replay, it is not known to be the saved property.
    Breaks,
    /// Some run from the saved start violates the saved property.
    StillBreaks,
    /// No run from the saved start violates any property.
    NoLongerBreaks,
    /// An invariant or a constraint rules the saved start out.
    InvalidStart,
    /// The saved action, rows or arguments don't fit the spec.
    Misfit,
    GaveUp,
}

/// A run, in the user's own ids and values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Execution {
    /// Where the action is defined.
    #[serde(flatten)]
    pub location: Location,
    #[serde(serialize_with = "as_map")]
    pub arguments: Vec<Binding>,
    pub before: Vec<Row>,
    pub steps: Vec<Step>,
    /// The store where the run stopped, before any rollback; with `keeps_earlier_writes`, after it.
    pub after: Vec<Row>,
    /// From `before` to `after`.
    pub delta: RowDelta,
    pub outcome: Ending,
    /// Whether the action stops short of its end and, not being atomic, keeps what it had committed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_earlier_writes: bool,
    pub broken: Vec<Broken>,
    /// How often it had more than one option. A run that a search found has no count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

/// The ids of the rows that differ between two stores.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RowDelta {
    pub created: Vec<String>,
    pub deleted: Vec<String>,
    pub changed: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    Commits,
    Refused,
    Fails,
}

/// A property that a run violates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Broken {
    pub property: String,
    pub kind: PropertyKind,
    #[serde(flatten)]
    pub location: Location,
    /// Whether the action's `may_fail` lists it.
    pub intended: bool,
    pub claim: String,
    pub culprits: Vec<String>,
    pub causes: Vec<String>,
}

/// Whether coexecuting the loops commits the same stores as running them in every order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Agreement {
    #[non_exhaustive]
    Agrees {
        stores: usize,
    },
    /// Each has one store that only that way of running commits, if there is any.
    #[non_exhaustive]
    Differs {
        only_in_sequence: Option<Vec<Row>>,
        only_by_coexecution: Option<Vec<Row>>,
    },
    GaveUp,
}

impl RowDelta {
    pub(crate) fn between(before: &[Row], after: &[Row]) -> Self {
        let mut left: indexmap::IndexMap<_, _> = before.iter().map(|row| (&row.id, row)).collect();
        let mut delta = Self::default();
        for row in after {
            match left.swap_remove(&row.id) {
                None => delta.created.push(row.id.clone()),
                Some(old) if old != row => delta.changed.push(row.id.clone()),
                Some(_) => {}
            }
        }
        let ids = before.iter().map(|row| &row.id);
        delta.deleted = ids.filter(|id| left.contains_key(id)).cloned().collect();
        delta
    }
}
