//! A run on a store that the user gave, in the ids and values that they wrote.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::counterexample::{cause, claim, members, raised, rows};
use super::names::{Labels, Names};
use super::steps::{Detail, steps_of_run};
use crate::findings::{Agreement, Broken, Ending, Execution, PropertyKind, RowDelta};
use crate::interpreter::{Outcome, Outcomes, Run, Start, Store, culprits, is_intended, violated};
use crate::model::{Action, Failure, Model, Property, RuleId};

/// Describes what happens from one start. A new row keeps its name throughout.
pub struct Describer<'a>(Names<'a>);

impl<'a> Describer<'a> {
    pub fn new(model: &'a Model, action: &'a Action, start: &Start, labels: Labels) -> Self {
        Self(Names::new(model, action, start).labelled(labels))
    }

    pub fn execution(&mut self, run: &Run) -> Execution {
        let names = &mut self.0;
        let (model, action) = (names.model, names.action);
        let before = names.rows(&run.start.store);
        let (steps, _) = steps_of_run(names, run, true, Detail::Full);
        let kept = run.kept(model);
        let after = names.rows(kept.unwrap_or(&run.end));
        Execution {
            location: model.sources.origin(action.span),
            arguments: names.arguments(&run.start),
            delta: RowDelta::between(&before, &after),
            before,
            steps,
            after,
            outcome: match run.outcome {
                Outcome::Committed => Ending::Commits,
                Outcome::Refused => Ending::Refused,
                Outcome::Failed(_) => Ending::Fails,
            },
            keeps_earlier_writes: kept.is_some(),
            broken: (violated(model, action, run).iter())
                .map(|property| self.broken(run, property))
                .collect(),
            choices: None,
            seed: None,
        }
    }

    /// Why a rule is false before the action begins.
    pub fn broken_at_start(&mut self, start: &Start, rule: RuleId) -> Broken {
        let standstill = Run {
            choices: Vec::new(),
            start: start.clone(),
            events: Vec::new(),
            end: start.store.clone(),
            outcome: Outcome::Committed,
            remains: None,
        };
        self.broken(&standstill, &Property::Invariant(rule))
    }

    pub fn agreement(&mut self, sequence: &Outcomes, coexecuted: &Outcomes) -> Agreement {
        let [sequence, coexecuted] = [sequence, coexecuted].map(|all| &all.committed | &all.kept);
        if sequence == coexecuted {
            let stores = sequence.len();
            return Agreement::Agrees { stores };
        }
        let mut only_in = |one: &BTreeSet<Store>, other: &BTreeSet<Store>| {
            let store = one.difference(other).next();
            store.map(|store| self.0.rows(store))
        };
        Agreement::Differs {
            only_in_sequence: only_in(&sequence, &coexecuted),
            only_by_coexecution: only_in(&coexecuted, &sequence),
        }
    }

    fn broken(&mut self, run: &Run, property: &Property) -> Broken {
        let names = &mut self.0;
        let (model, action) = (names.model, names.action);
        let (mut blamed, mut causes) = (IndexSet::new(), Vec::new());
        let mut told = BTreeSet::new();
        for culprit in culprits(model, action, run, property) {
            if told.insert((members(&culprit), culprit.link.clone())) {
                blamed.extend(rows(names, &culprit));
                causes.push(cause(names, &culprit));
            }
        }
        causes.extend(raised(run, property, &causes));
        Broken {
            property: model.property_name(action, property),
            kind: kind_of(property),
            location: (model.sources).origin(model.property_span(action, property)),
            intended: is_intended(action, property),
            claim: claim(model, action, property, run),
            culprits: blamed.into_iter().collect(),
            causes,
        }
    }
}

pub fn kind_of(property: &Property) -> PropertyKind {
    match property {
        Property::Invariant(_) => PropertyKind::Invariant,
        Property::Ensures(_) => PropertyKind::Ensures,
        Property::Avoids(Failure::Assert(_)) => PropertyKind::Assert,
        Property::Avoids(Failure::Restrict(_)) => PropertyKind::Restrict,
        Property::Avoids(Failure::Constraint(_)) => PropertyKind::Constraint,
    }
}
