//! A run that breaks a property.

use serde::Serialize;

use super::rows::as_map;
use super::{Binding, Caveat, Location, Row, Value};

/// A run of one action, replayed in the interpreter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counterexample {
    pub action: String,
    #[serde(serialize_with = "as_map")]
    pub arguments: Vec<Binding>,
    /// The start store, in which every invariant and constraint holds.
    pub before: Vec<Row>,
    pub steps: Vec<Step>,
    /// How many steps of a long, generated action are left out, as they change no row and make no choice.
    #[serde(skip_serializing_if = "is_zero")]
    pub omitted_steps: usize,
    /// The store in which the property is false. For a failure, that is before any rollback.
    pub after: Vec<Row>,
    /// Whether the action commits that store, rather than failing.
    pub commits: bool,
    /// Whether the action stops short of its end and, not being atomic, keeps what it had committed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_earlier_writes: bool,
    /// What the property says.
    pub claim: String,
    /// The ids of the rows for which it is false. Empty where no row is to blame.
    pub culprits: Vec<String>,
    /// Each way in which it is false, in words.
    pub causes: Vec<String>,
    /// The statements on its way that allow more than the real code does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approximations: Vec<Caveat>,
    /// The ways in that lead to the action.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<String>,
    /// Whether the action has `reached: false`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unreached: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// One statement that ran, or the start of one iteration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    pub kind: StepKind,
    #[serde(flatten)]
    pub location: Location,
    /// How many of the steps shown enclose it: iterations, branches and calls.
    pub depth: usize,
    /// The statement, as written.
    pub source: String,
    /// What it did, in words.
    pub effect: String,
    /// What the run was free to choose here: an iteration's member, a pick or a branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<Value>,
    #[serde(skip)]
    pub(crate) changes: Vec<Change>,
}

/// What a step did to one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub row: String,
    pub kind: ChangeKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    Created,
    Deleted {
        is_cascade: bool,
    },
    /// With the field.
    Written(String),
    /// Its field refers to a row that the step deletes, and so dangles or stops that.
    Stranded {
        field: String,
        target: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StepKind {
    Create,
    Delete,
    Set,
    Let,
    Pick,
    If,
    Maybe,
    For,
    Require,
    Assert,
    Call,
    Lock,
    Raise,
    Try,
    Rescue,
    Transaction,
    Commit,
    Rollback,
}
