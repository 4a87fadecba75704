//! Decides whether one real request is a run of its action.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::arguments::choosing_arguments;
use super::ends::RealEnd;
use super::flows::Flows;
use super::liveness::Liveness;
use super::observed::{Constraint, Trial, Violation};
use super::stores::{Misfit, Translation};
use crate::interpreter::{
    Atom, Budget, Distance, Guess, Guide, Outcome, Search, Start, Store, search_guided,
};
use crate::model::{Action, Failure, FieldId, Kind, Model, Property, StmtId, VarId, entity_named};

/// Values that neither store holds, for what a run compares or writes on its way.
/// The second number is for a loop with more turns than the first leaves values for.
const FRESH_VALUES: [u32; 2] = [2, 4];

pub enum Verdict {
    /// It changed nothing that the spec has, and broke no constraint that the spec must report.
    Idle,
    Matched,
    Partial,
    /// With the fault that it would be, had the search ended there.
    OutOfBudget(Fault),
    Fault(Fault),
}

pub enum Fault {
    MissingAction,
    Misfit(Misfit),
    /// With the rows by which the nearest end of a run differs, each after `spec` or `real`.
    NoSuchEnd(Vec<String>),
    NoSuchFailure(Constraint),
}

pub struct Judge<'m> {
    model: &'m Model,
    actions: Vec<(Action, Liveness, Flows)>,
    budget: Budget,
}

impl<'m> Judge<'m> {
    pub fn new(model: &'m Model, budget: Budget) -> Self {
        let prepare = |(_, action)| {
            let action = choosing_arguments(model, action);
            let (liveness, flows) = (Liveness::of(model, &action), Flows::of(&action));
            (action, liveness, flows)
        };
        Self {
            model,
            actions: model.actions.iter().map(prepare).collect(),
            budget,
        }
    }

    /// `translation` has translated `start`, and nothing else.
    pub fn verdict(
        &self,
        translation: &Translation<'m>,
        start: &Store,
        trial: &'m Trial,
    ) -> Verdict {
        let named = |name: &String| {
            self.actions
                .iter()
                .find(|(action, ..)| action.name == *name)
        };
        let Some((action, liveness, flows)) = trial.actions.iter().find_map(named) else {
            return match trial.after {
                Some(_) => Verdict::Fault(Fault::MissingAction),
                None => Verdict::Idle,
            };
        };
        if action.is_partial() {
            return Verdict::Partial;
        }
        let (old_values, mut translation) = (translation.values(), translation.clone());
        let end = match trial.after.as_ref().map(|rows| translation.store(rows)) {
            Some(Ok(end)) => end,
            Some(Err(misfit)) => return Verdict::Fault(Fault::Misfit(misfit)),
            None => start.clone(),
        };
        let violation = trial.violation.as_ref();
        let real = RealEnd::new(start, &end, old_values);
        let mut wanted = Wanted {
            model: self.model,
            action,
            liveness,
            flows,
            last_measured: (start.clone(), real.distance(start)),
            real,
            lacks_end: end != *start,
            lacks_failure: violation.filter(|each| must_report(self.model, action, each)),
            nearest: None,
        };
        if wanted.is_satisfied() {
            return Verdict::Idle;
        }
        let mut search_with = |fresh| {
            let values = (0..translation.values() + fresh).map(Atom::Value);
            let start = Start {
                store: start.clone(),
                arguments: vec![values.collect()],
            };
            search_guided(self.model, action, &start, &mut wanted, self.budget)
        };
        // A search that gives up with more values doesn't excuse a run that was absent with fewer.
        let search = match search_with(FRESH_VALUES[0]) {
            Search::Absent if matches!(search_with(FRESH_VALUES[1]), Search::Found(())) => {
                Search::Found(())
            }
            other => other,
        };
        let lack = || match wanted.lacks_failure {
            Some(violation) if !wanted.lacks_end => Fault::NoSuchFailure(violation.kind),
            _ => {
                let nearest = wanted.nearest.map_or(start.clone(), |(_, store)| store);
                Fault::NoSuchEnd(differences(&translation, &nearest, &end))
            }
        };
        match search {
            Search::Found(()) => Verdict::Matched,
            Search::GaveUp => Verdict::OutOfBudget(lack()),
            Search::Absent => Verdict::Fault(lack()),
        }
    }
}

fn differences(translation: &Translation, spec: &Store, real: &Store) -> Vec<String> {
    let (spec, real) = (translation.describe(spec), translation.describe(real));
    let only = |side, rows: &[String], others: &[String]| -> Vec<String> {
        let own = rows.iter().filter(|row| !others.contains(row));
        own.map(|row| format!("{side}  {row}")).collect()
    };
    [only("spec", &spec, &real), only("real", &real, &spec)].concat()
}

/// What the runs so far have yet to show.
struct Wanted<'a> {
    model: &'a Model,
    action: &'a Action,
    liveness: &'a Liveness,
    flows: &'a Flows,
    real: RealEnd<'a>,
    lacks_end: bool,
    lacks_failure: Option<&'a Violation>,
    nearest: Option<(usize, Store)>,
    last_measured: (Store, Distance),
}

impl Wanted<'_> {
    fn is_satisfied(&self) -> bool {
        !self.lacks_end && self.lacks_failure.is_none()
    }
}

impl Guide for Wanted<'_> {
    fn distance(&mut self, store: &Store) -> Distance {
        // The way to a failure leads through writes that the real end doesn't show.
        if !self.lacks_end {
            return Distance::default();
        }
        // Most choices have no write between them.
        let rows = store.without_variables();
        if self.last_measured.0 != rows {
            let distance = self.real.distance(&rows);
            self.last_measured = (rows, distance);
        }
        self.last_measured.1
    }

    fn guess(&self, var: VarId, picked: &Atom) -> Guess {
        let was_written = |&field: &FieldId| self.real.wrote(field, picked);
        match (picked, self.flows.fields(var)) {
            (Atom::Object(row), _) if self.real.concerns(row) => Guess::Likely,
            (_, Some(fields)) if fields.iter().any(was_written) => Guess::Likely,
            (Atom::Value(_), Some(_)) if self.lacks_end => Guess::Unlikely,
            _ => Guess::Possible,
        }
    }

    fn needs(&self, at: StmtId, var: VarId) -> bool {
        self.liveness.needs(at, var)
    }

    fn ended(&mut self, outcome: &Outcome, rows: &Store) -> ControlFlow<()> {
        if self.lacks_end {
            let Distance { astray, to_do } = self.real.distance(rows);
            let far = astray + to_do;
            self.lacks_end = far > 0 || !self.real.is(rows);
            if self.nearest.as_ref().is_none_or(|(best, _)| far < *best) {
                self.nearest = Some((far, rows.clone()));
            }
        }
        if let Outcome::Failed(failures) = outcome {
            let (model, action) = (self.model, self.action);
            (self.lacks_failure).take_if(|violation| {
                (failures.iter()).any(|failure| stands_for(model, action, failure, violation))
            });
        }
        match self.is_satisfied() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// A spec may leave out a column. It may also leave out a constraint on columns that are not all
/// keys, since it then gives no verdict on it.
fn must_report(model: &Model, action: &Action, violation: &Violation) -> bool {
    let matches = |failure: &Failure| stands_for(model, action, failure, violation);
    let table = violation.entities.iter();
    let entities = table.filter_map(|name| entity_named(model, name));
    let fields: Vec<_> = (entities.flat_map(|entity| &model.entities[entity].fields))
        .map(|&field| &model.fields[field])
        .collect();
    let is_key = |cell: &String| {
        (fields.iter())
            .any(|field| field.name == *cell && matches!(field.ty.kind, Kind::Objects(_)))
    };
    let is_stated = (model.rules.ids()).any(|rule| matches(&Failure::Constraint(rule)));
    let is_on_keys = !violation.is_conditional && violation.cells.iter().all(is_key);
    !action.may_fail.iter().any(matches) && (is_stated || is_on_keys)
}

/// By the property's name, which is like `Post.user+title.unique_index`.
fn stands_for(model: &Model, action: &Action, failure: &Failure, violation: &Violation) -> bool {
    let name = model.property_name(action, &Property::Avoids(failure.clone()));
    let subject = name.strip_suffix(violation.kind.suffix());
    let Some((entity, fields)) = subject.and_then(|subject| subject.split_once('.')) else {
        return false;
    };
    let cells: BTreeSet<&str> = violation.cells.iter().map(String::as_str).collect();
    violation.kind == Constraint::Restrict
        || violation.entities.iter().any(|each| each == entity)
            && cells == fields.split('+').map(key_of).collect()
}

/// A cell is named after its key, and a property may be named after the key's columns.
fn key_of(column: &str) -> &str {
    let stem = column.strip_suffix("_id").or(column.strip_suffix("_type"));
    stem.unwrap_or(column)
}
