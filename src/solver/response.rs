//! What Z3 made of a request.

use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Response {
    pub answer: Answer,
    pub time: Duration,
    /// The effort spent, in the request's units. Zero if Z3 had to be abandoned.
    pub resources: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Unsat,
    /// The values of the request's `read` constants, in order.
    Sat(Vec<bool>),
    Unknown(Stop),
}

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("the solver used up its effort")]
    Effort,
    #[error("the solver ran out of time")]
    Deadline,
    #[error("the solver ran out of memory")]
    Memory,
    /// The tactic is incomplete for the script. Holds Z3's reason.
    #[error("the solver gave up: {0}")]
    GaveUp(String),
    /// The request is malformed, or Z3 failed.
    #[error("the solver failed: {0}")]
    Error(String),
}
