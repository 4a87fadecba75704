//! The evidence that a loop interferes.

use super::{Fact, Iteration, Start, Store};

/// An iteration whose deltas alone do not cover what it does after some others.
#[derive(Clone, Debug)]
pub struct Witness {
    pub start: Start,
    /// The options by which the run gets to the loop.
    pub choices: Vec<usize>,
    /// The store `s` where the run reaches the loop, with the variables in scope.
    pub at_loop: Store,
    /// The iterations that run first, in order. They are the fewest that will do, unless there
    /// were too many orders to try them all.
    pub earlier: Vec<Iteration>,
    /// The store `t` that they produce.
    pub after_earlier: Store,
    pub iteration: Iteration,
    pub discrepancy: Discrepancy,
}

/// Where sequence and coexecution part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Discrepancy {
    /// One side has a result that the other can't give. This fact is in one of that result and
    /// the other side's nearest: the one on the side named.
    Fact(Fact, Side),
    /// The iteration completes on this side only.
    Completes(Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The iteration runs after the earlier ones.
    Sequence,
    /// The iteration runs alone, and its delta is applied after the earlier ones.
    Coexecution,
}
