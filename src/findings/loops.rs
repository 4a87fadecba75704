//! The verdict on one loop.

use serde::Serialize;

use super::rows::as_map;
use super::{Binding, Location, Row, Step, Undecided};

/// One loop of one action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LoopReport {
    pub action: String,
    #[serde(rename = "loop")]
    pub name: String,
    #[serde(flatten)]
    pub location: Location,
    pub effects: Effects,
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
    /// The members whose iterations run first, in order.
    pub earlier: Vec<String>,
    /// The member whose iteration they disturb.
    pub iteration: String,
    /// What that iteration does alone, from `at_loop`.
    pub alone: Vec<Step>,
    /// What the earlier iterations and then that one do, from `at_loop`.
    pub in_sequence: Vec<Step>,
    pub difference: Difference,
}

/// A statement that is true of just one of sequence and coexecution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// For example "Post#1 exists".
    pub fact: String,
    /// Whether it is the sequence of which it is true.
    pub holds_in_sequence: bool,
}
