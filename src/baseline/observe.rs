//! What a run says about each entry that a baseline might have.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Coverage, Key};
use crate::findings::{
    Check, CheckVerdict, Known, LoopReport, LoopVerdict, Report, Scope, Topic, Undecided,
};
use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    Fails,
    Unknown,
    Interrupted,
}

pub struct Observed<'a> {
    /// Each with its id.
    pub outcomes: BTreeMap<Key, (Outcome, String)>,
    folder: PathBuf,
    /// Each with its actions that are `on_demand`.
    specs: BTreeMap<String, BTreeSet<String>>,
    scope: Scope,
    has_errors: bool,
    coverage: &'a Coverage,
}

impl<'a> Observed<'a> {
    pub fn new(report: &Report, coverage: &'a Coverage, baseline: &Path) -> Self {
        let mut folder = paths::resolved(baseline);
        folder.pop();
        let (mut outcomes, mut specs) = (BTreeMap::new(), BTreeMap::new());
        for spec in &report.specs {
            let name = paths::relative(Path::new(&spec.path), &folder);
            let checks = (spec.checks.iter()).map(|each| (of_check(&name, each), &each.tracking));
            let loops = (spec.loops.iter()).map(|each| (of_loop(&name, each), &each.tracking));
            for ((key, outcome), tracking) in checks.chain(loops) {
                if is_in(report.scope, &key) {
                    outcomes.insert(key, (outcome, tracking.id.clone()));
                }
            }
            specs.insert(name, spec.on_demand.clone());
        }
        Self {
            outcomes,
            folder,
            specs,
            scope: report.scope,
            has_errors: !report.errors.is_empty(),
            coverage,
        }
    }

    /// Whether the run shows that there is no such finding, as opposed to not having looked.
    ///
    /// An interrupted run still lists what it didn't reach, so nothing is missing for that reason.
    pub fn is_gone(&self, key: &Key) -> bool {
        if let Some((outcome, _)) = self.outcomes.get(key) {
            return *outcome == Outcome::Passes;
        }
        let options = &self.coverage.options;
        let spec = self.specs.get(&key.spec);
        let on_demand = spec.is_some_and(|names| names.contains(&key.action));
        let is_selected = options.selects_action_named(&key.action, on_demand)
            && match &key.topic {
                Topic::Property(name) => options.selects_property(name),
                Topic::Loop(_) => true,
            };
        let is_deleted = || matches!(self.folder.join(&key.spec).try_exists(), Ok(false));
        is_in(self.scope, key)
            && is_selected
            && !self.coverage.is_partial
            && (spec.is_some() || !self.has_errors && is_deleted())
    }

    pub fn mark(&self, report: &mut Report, known: impl Fn(&Key, Outcome) -> Option<Known>) {
        let known = |(key, outcome)| known(&key, outcome).filter(|_| is_in(self.scope, &key));
        for spec in &mut report.specs {
            let name = paths::relative(Path::new(&spec.path), &self.folder);
            for check in &mut spec.checks {
                check.tracking.known = known(of_check(&name, check));
            }
            for each in &mut spec.loops {
                each.tracking.known = known(of_loop(&name, each));
            }
        }
    }
}

/// A loop's verdict is a finding only for `loops`.
fn is_in(scope: Scope, key: &Key) -> bool {
    matches!(key.topic, Topic::Loop(_)) == (scope == Scope::Loops)
}

fn of_check(spec: &str, check: &Check) -> (Key, Outcome) {
    let outcome = match &check.verdict {
        CheckVerdict::Proved => Outcome::Passes,
        CheckVerdict::Violated { .. } => Outcome::Fails,
        CheckVerdict::Unknown(why) => undecided(why),
    };
    let topic = Topic::Property(check.property.clone());
    (key(spec, &check.action, topic), outcome)
}

fn of_loop(spec: &str, each: &LoopReport) -> (Key, Outcome) {
    let outcome = match &each.verdict {
        LoopVerdict::Coexecutable => Outcome::Passes,
        LoopVerdict::Interfering { .. } => Outcome::Fails,
        LoopVerdict::Unknown(why) => undecided(why),
    };
    let topic = Topic::Loop(each.name.clone());
    (key(spec, &each.action, topic), outcome)
}

fn key(spec: &str, action: &str, topic: Topic) -> Key {
    Key {
        spec: spec.to_owned(),
        action: action.to_owned(),
        topic,
    }
}

fn undecided(why: &Undecided) -> Outcome {
    match why.is_interrupted() {
        true => Outcome::Interrupted,
        false => Outcome::Unknown,
    }
}
