//! The verdict on one loop.

use serde::Serialize;

use super::rows::as_map;
use super::{Binding, Location, Row, Tracking, Undecided, Value};

/// One loop of one action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LoopReport {
    #[serde(flatten)]
    pub tracking: Tracking,
    pub action: String,
    #[serde(rename = "loop")]
    pub name: String,
    #[serde(flatten)]
    pub location: Location,
    pub effects: Effects,
    /// Whether the action's `unread` code may write something that the action reads.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(flatten)]
    pub verdict: LoopVerdict,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[non_exhaustive]
pub enum LoopVerdict {
    /// Running the iterations at once gives just what running them in any order gives.
    Coexecutable,
    /// It does not, which is no fault in itself.
    Interfering {
        witness: Box<Witness>,
    },
    Unknown(Undecided),
}

/// What one iteration can touch, by name: entities, `Entity.field`s and outer variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Effects {
    pub creates: Vec<String>,
    /// Cascades included.
    pub deletes: Vec<String>,
    pub writes: Vec<String>,
    pub reads: Vec<String>,
}

/// A case in which running iterations in sequence and coexecuting them part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Witness {
    #[serde(serialize_with = "as_map")]
    pub arguments: Vec<Binding>,
    /// The store that the action starts from.
    pub before: Vec<Row>,
    /// The store where the loop begins.
    pub at_loop: Vec<Row>,
    /// The variables in scope there, parameters apart. Those of enclosing loops are among them.
    #[serde(serialize_with = "as_map")]
    pub variables: Vec<Binding>,
    /// The loop's own variable.
    pub variable: String,
    /// The members whose iterations run first, in order.
    pub earlier: Vec<Value>,
    /// The store that they leave.
    pub after_earlier: Vec<Row>,
    /// The outer variables that they change.
    #[serde(serialize_with = "as_map")]
    pub changed_variables: Vec<Binding>,
    /// The member whose iteration they disturb.
    pub iteration: Value,
    pub difference: Difference,
}

/// What sets a result of one side, sequence or coexecution, apart from the other side's nearest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// For example "Post#1 exists".
    pub fact: String,
    /// Whether it is true of the sequence, rather than of the coexecution.
    pub holds_in_sequence: bool,
}
