//! What each model of a loop says about the same checks, and at what cost.

use serde::Serialize;

use super::{CheckVerdict, Location};
use crate::source::Diagnostic;

/// The measurements for any number of specs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub rows: Vec<ComparedCheck>,
    /// What is wrong with the specs that could not be measured.
    pub errors: Vec<Diagnostic>,
}

/// One check that a loop can affect, under each model.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ComparedCheck {
    pub action: String,
    pub property: String,
    /// Where the action is defined.
    #[serde(flatten)]
    pub location: Location,
    /// Whether a loop that may matter to it interferes, so that coexecution doesn't apply.
    pub interfering: bool,
    /// With all of `cover`.
    pub coexecution: Measurement,
    /// The cover checks that it needs, which other checks may share.
    pub cover: Effort,
    pub sequential: Measurement,
    /// With all of `cover`.
    pub auto: Measurement,
    /// To at most 1, 2, 3… iterations.
    pub unroll: Vec<Measurement>,
    /// Says which runs disagree, if one proved what another refuted. That is a bug in coexec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contradiction: Option<String>,
}

/// One model's answer to one check.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    pub verdict: Answer,
    #[serde(flatten)]
    pub effort: Effort,
    /// Whether the time limit left it unknown.
    pub timed_out: bool,
}

/// What some solver queries cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effort {
    /// In the solver alone.
    pub seconds: f64,
    /// Z3's own count of its work, which repeats unless time runs out.
    pub resources: u64,
}

/// A [`CheckVerdict`] without its evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Answer {
    Proved,
    Violated,
    Unknown,
}

impl From<&CheckVerdict> for Answer {
    fn from(verdict: &CheckVerdict) -> Self {
        match verdict {
            CheckVerdict::Proved => Self::Proved,
            CheckVerdict::Violated { .. } => Self::Violated,
            CheckVerdict::Unknown(_) => Self::Unknown,
        }
    }
}

impl Answer {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Violated => "violated",
            Self::Unknown => "unknown",
        }
    }
}

impl Measurement {
    pub(crate) fn is_decided(&self) -> bool {
        self.verdict != Answer::Unknown
    }
}
