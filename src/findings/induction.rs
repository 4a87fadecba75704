//! What a proof by induction rested on, or where it failed.

use serde::Serialize;

use super::rows::as_map;
use super::{Binding, Row, Value};

/// Something that was proved to hold on entry to a loop and after each iteration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LoopInvariant {
    #[serde(rename = "loop")]
    pub name: String,
    /// In the syntax of a loop's `invariants`.
    pub formula: String,
}

/// An iteration that spoils a property, from a store that no known invariant rules out.
///
/// It is no counterexample: that store may be unreachable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FailedStep {
    #[serde(rename = "loop")]
    pub name: String,
    /// The store between two iterations.
    pub before: Vec<Row>,
    /// The parameters and variables there.
    #[serde(serialize_with = "as_map")]
    pub variables: Vec<Binding>,
    /// The members that are done.
    pub visited: Vec<Value>,
    /// The loop's own variable.
    pub variable: String,
    /// The member whose turn it is.
    pub iteration: Value,
    /// The store in which the property is false.
    pub after: Vec<Row>,
}
