//! The findings of a whole run, and their totals.

use serde::Serialize;

use super::{BaselineReport, CheckVerdict, LoopVerdict, Method, SpecReport};
use crate::source::Diagnostic;

/// The findings for any number of specs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of the JSON form.
    pub version: u32,
    pub scope: Scope,
    pub specs: Vec<SpecReport>,
    /// What is wrong with the specs that could not be checked.
    pub errors: Vec<Diagnostic>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineReport>,
}

/// What a run set out to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scope {
    /// The properties, and the loops on the way.
    Check,
    /// The loops alone.
    Loops,
}

/// The totals of a [`Report`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Unaffected checks apart.
    pub proved: usize,
    pub unaffected: usize,
    pub violated: usize,
    pub unknown: usize,
    pub coexecutable_loops: usize,
    pub interfering_loops: usize,
    pub unknown_loops: usize,
    pub partial_actions: usize,
    pub warnings: usize,
    pub errors: usize,
    /// How many of the violated checks, or for `loops` the interfering ones, a baseline accepts.
    pub known_failures: usize,
    /// The same, of the unknown ones.
    pub known_unknowns: usize,
}

impl Report {
    pub fn new(scope: Scope, specs: Vec<SpecReport>) -> Self {
        Self {
            version: 1,
            scope,
            specs,
            errors: Vec::new(),
            baseline: None,
        }
    }

    /// Whether something is unknown only because the run was stopped.
    pub(crate) fn is_interrupted(&self) -> bool {
        let mut checks = self.specs.iter().flat_map(|spec| &spec.checks);
        let mut loops = self.specs.iter().flat_map(|spec| &spec.loops);
        checks.any(|c| matches!(&c.verdict, CheckVerdict::Unknown(why) if why.is_interrupted))
            || loops.any(|l| matches!(&l.verdict, LoopVerdict::Unknown(why) if why.is_interrupted))
    }

    pub fn summary(&self) -> Summary {
        let mut total = Summary {
            errors: self.errors.len(),
            ..Summary::default()
        };
        for spec in &self.specs {
            total.unaffected += spec.unaffected;
            total.partial_actions += spec.partial_actions.len();
            total.warnings += spec.warnings.len();
            for check in &spec.checks {
                match check.verdict {
                    CheckVerdict::Proved if check.method == Method::Unaffected => {}
                    CheckVerdict::Proved => total.proved += 1,
                    CheckVerdict::Violated { .. } => total.violated += 1,
                    CheckVerdict::Unknown(_) => total.unknown += 1,
                }
            }
            let checks = spec.checks.iter().filter(|c| c.tracking.known.is_some());
            let loops = spec.loops.iter().filter(|l| l.tracking.known.is_some());
            let checks = checks.map(|check| matches!(check.verdict, CheckVerdict::Unknown(_)));
            let loops = loops.map(|each| matches!(each.verdict, LoopVerdict::Unknown(_)));
            for is_unknown in checks.chain(loops) {
                match is_unknown {
                    true => total.known_unknowns += 1,
                    false => total.known_failures += 1,
                }
            }
            for each in &spec.loops {
                match each.verdict {
                    LoopVerdict::Coexecutable => total.coexecutable_loops += 1,
                    LoopVerdict::Interfering { .. } => total.interfering_loops += 1,
                    LoopVerdict::Unknown(_) => total.unknown_loops += 1,
                }
            }
        }
        total
    }
}
