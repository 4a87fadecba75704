//! What a scan of an application found: one finding for each cause, and an account of the rest.

use serde::Serialize;

use super::{BaselineReport, Caveat, Check, Counterexample, Location, Tracking};
use crate::source::Diagnostic;

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ScanReport {
    /// The version of the JSON form.
    pub version: u32,
    pub application: String,
    /// Those that are shown, the worst first.
    pub findings: Vec<Finding>,
    /// The checks of reached actions that have no verdict.
    pub unknown: Vec<Check>,
    pub actions: Vec<ScannedAction>,
    pub summary: Account,
    pub errors: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineReport>,
    #[serde(skip)]
    pub(crate) shows_all: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    #[serde(flatten)]
    pub tracking: Tracking,
    pub kind: FindingKind,
    /// For code that was not read, what it is.
    pub property: String,
    pub actions: Vec<String>,
    /// The line to change.
    #[serde(flatten)]
    pub location: Location,
    pub confidence: Confidence,
    pub reached: bool,
    /// Whether it fails the run.
    pub fails: bool,
    pub message: String,
    /// The text of its line.
    pub source: String,
    pub ways_in: Vec<WayIn>,
    #[serde(flatten)]
    pub breach: Option<Breach>,
    pub advice: String,
    /// Whether a change to the code must have brought it, if a baseline lacks it.
    #[serde(skip)]
    pub(crate) shows_change: bool,
    /// The lines round its own, by number.
    #[serde(skip)]
    pub(crate) context: Vec<(usize, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FindingKind {
    Violation,
    Crash,
    LikelyRule,
    Unread,
}

/// How likely it is that the application has the run. The spec always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Confidence {
    High,
    Medium,
    Low,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WayIn {
    pub action: String,
    pub routes: Vec<String>,
    #[serde(flatten)]
    pub location: Location,
}

/// How a rule is broken.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Breach {
    /// Where the rule is stated, or what it is guessed from.
    pub property_location: Location,
    /// The other rules that the same cause breaks.
    pub also_breaks: Vec<String>,
    pub story: Story,
    /// What the run takes for granted.
    pub doubts: Vec<Caveat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// Lists the rows that break the rule already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
    #[serde(skip)]
    pub(crate) run: Counterexample,
}

/// A run, in the application's terms.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Story {
    pub action: String,
    /// The rows that matter, as they start.
    pub given: Vec<String>,
    pub steps: Vec<Caveat>,
    pub outcome: String,
}

/// A change with which the finding is gone, and nothing else is broken.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fix {
    #[serde(flatten)]
    pub change: Remedy,
    /// Whether that is proved only for the code that was read.
    pub partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Remedy {
    /// Puts any number of lines in the place of one.
    Edit {
        path: String,
        line: usize,
        old: String,
        new: String,
    },
    Migration {
        ruby: String,
        /// What the write then raises.
        raises: String,
    },
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScannedAction {
    pub action: String,
    #[serde(flatten)]
    pub location: Location,
    #[serde(flatten)]
    pub checks: Verdicts,
    /// Whether it has code that may write and was not read.
    pub partial: bool,
}

/// Counts of the checks that an action can affect. Guesses are left out.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verdicts {
    pub proved: usize,
    /// These hold for the code that was read, and may not for the rest.
    pub partly_checked: usize,
    pub violated: usize,
    pub unknown: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Account {
    #[serde(flatten)]
    pub checks: Verdicts,
    pub partial_actions: usize,
    /// The pieces of code that may write, and were not read.
    pub unread: usize,
    /// The findings that are not shown, as nothing reaches them.
    pub hidden_unreached: usize,
    pub hidden_low_confidence: usize,
    /// The findings whose fixes the time didn't reach.
    pub untried_fixes: usize,
}

impl ScanReport {
    /// That of an application that can't be read.
    pub fn failed(application: String, errors: Vec<Diagnostic>) -> Self {
        Self {
            version: 1,
            application,
            errors,
            ..Self::default()
        }
    }
}

impl FindingKind {
    /// As JSON spells it.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Violation => "violation",
            Self::Crash => "crash",
            Self::LikelyRule => "likely_rule",
            Self::Unread => "unread",
        }
    }
}

impl Confidence {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}
