//! What becomes of an action once its machine has stopped.

use super::eval::broken;
use super::frame::Frame;
use super::machine::{Machine, Stop};
use super::{EventKind, Outcome, Run, Store};
use crate::model::{Exception, Failure, Model, Property, RuleKind};

impl Machine<'_> {
    /// The store that the action leaves, unless a constraint is false in it. `None` if all is undone.
    pub(super) fn final_store(&self, stop: &Stop) -> Option<&Store> {
        if matches!(stop, Stop::Finished) {
            return Some(&self.now.store);
        }
        if self.program.action.atomic {
            return None;
        }
        let outermost = self.now.stack.iter().find_map(|frame| match frame {
            Frame::Transaction(_, before) => Some(before),
            _ => None,
        });
        Some(outermost.unwrap_or(&self.now.store))
    }

    /// As [`Run::remains`].
    pub(super) fn remains(&self, stop: &Stop) -> Option<Store> {
        let store = self
            .final_store(stop)
            .filter(|_| !matches!(stop, Stop::Finished));
        store.map(Store::without_variables)
    }

    pub(super) fn outcome(&self, stop: &Stop) -> Outcome {
        let mut failures = match stop {
            Stop::Failed(failures) => failures.clone(),
            Stop::Finished | Stop::Refused => Vec::new(),
        };
        if let Some(store) = self.final_store(stop) {
            for rule in broken(self.program.model, store, Some(RuleKind::Constraint)) {
                if !failures.contains(&Failure::Constraint(rule)) {
                    failures.push(Failure::Constraint(rule));
                }
            }
        }
        match stop {
            _ if !failures.is_empty() => Outcome::Failed(failures),
            Stop::Finished => Outcome::Committed,
            Stop::Refused | Stop::Failed(_) => Outcome::Refused,
        }
    }

    pub(super) fn into_run(self, stop: &Stop) -> Run {
        Run {
            start: self.program.start.clone(),
            outcome: self.outcome(stop),
            remains: self.remains(stop),
            choices: self.choices,
            events: self.events.unwrap_or_default(),
            end: self.now.store,
        }
    }
}

pub(super) fn keeps_constraints(model: &Model, store: &Store) -> bool {
    let mut constraints = broken(model, store, Some(RuleKind::Constraint));
    constraints.next().is_none()
}

impl Run {
    /// What it leaves in the database though it stopped short, if that is not what it found.
    pub fn kept(&self, model: &Model) -> Option<&Store> {
        let changed = self
            .remains
            .as_ref()
            .filter(|&store| *store != self.start.store);
        changed.filter(|store| keeps_constraints(model, store))
    }

    /// Whether a `raise` or a commit ended it with this failure.
    pub fn raised(&self, failure: &Failure) -> bool {
        let is_it = |each: &Exception| each.failure() == Some(failure);
        let last = self.events.last().map(|event| &event.kind);
        matches!(last, Some(EventKind::Raised(all)) if all.iter().any(is_it))
    }

    /// The store in which a property of it is judged.
    pub fn store_for(&self, property: &Property) -> &Store {
        match property {
            Property::Avoids(Failure::Assert(_) | Failure::Restrict(_)) => &self.end,
            Property::Avoids(failure) if self.raised(failure) => &self.end,
            _ => self.remains.as_ref().unwrap_or(&self.end),
        }
    }
}
