//! Searches the runs from one start for one that violates a property, or that commits.

use super::budget::{Exhausted, Meter};
use super::eval::broken;
use super::explore::{Explorer, search};
use super::machine::{Machine, Pause, Program, Stop};
use super::{Budget, Outcome, Run, Search, Start, Store};
use crate::model::{Action, Failure, Formula, Model, Property, RuleKind};

/// A run that violates the property, whatever else it violates. The start is taken as it is:
/// see [`well_formed`](super::well_formed) and [`broken_rules`](super::broken_rules).
pub fn find_violation(
    model: &Model,
    action: &Action,
    start: &Start,
    property: &Property,
    budget: Budget,
) -> Search<Run> {
    let program = Program::new(model, action, start);
    find_run(&program, budget, |store, stop| {
        let ends_without = |formula: &Formula| {
            matches!(stop, Stop::Finished) && !program.evaluator(store).holds(formula)
        };
        match property {
            Property::Invariant(rule) => {
                ends_without(&model.rules[*rule].claim.formula) && commits(model, store)
            }
            Property::Ensures(index) => {
                let claim = action.ensures.get(*index);
                claim.is_some_and(|claim| ends_without(&claim.formula)) && commits(model, store)
            }
            Property::Avoids(Failure::Constraint(rule)) => {
                ends_without(&model.rules[*rule].claim.formula)
            }
            Property::Avoids(failure) => {
                matches!(stop, Stop::Failed(failures) if failures.contains(failure))
            }
        }
    })
}

pub fn find_commit(model: &Model, action: &Action, start: &Start, budget: Budget) -> Search<Run> {
    let program = Program::new(model, action, start);
    find_run(&program, budget, |store, stop| {
        matches!(stop, Stop::Finished) && commits(model, store)
    })
}

fn commits(model: &Model, store: &Store) -> bool {
    let mut constraints = broken(model, store, Some(RuleKind::Constraint));
    constraints.next().is_none()
}

/// What becomes of an action that stops in this store.
pub(super) fn outcome(model: &Model, store: &Store, stop: Stop) -> Outcome {
    match stop {
        Stop::Refused => Outcome::Refused,
        Stop::Failed(failures) => Outcome::Failed(failures),
        Stop::Finished => {
            let constraints = broken(model, store, Some(RuleKind::Constraint));
            let failures: Vec<Failure> = constraints.map(Failure::Constraint).collect();
            if failures.is_empty() {
                Outcome::Committed
            } else {
                Outcome::Failed(failures)
            }
        }
    }
}

pub(super) fn find_run(
    program: &Program,
    budget: Budget,
    wanted: impl Fn(&Store, &Stop) -> bool,
) -> Search<Run> {
    search(budget, |strategy, meter| {
        let mut explorer = Explorer::new(Machine::new(program), strategy);
        while let Some((machine, stop)) = explorer.next_stop(meter)? {
            if wanted(&machine.now.store, &stop) {
                return replay(program, &machine.choices).map(Some);
            }
        }
        Ok(None)
    })
}

/// Runs again with the choices of a run that has stopped, this time recording the events.
pub(super) fn replay(program: &Program, choices: &[usize]) -> Result<Run, Exhausted> {
    let mut meter = Meter::new(Budget::steps(u64::MAX));
    let mut choices = choices.iter().copied();
    let mut machine = Machine::new(program);
    machine.events = Some(Vec::new());
    let stop = loop {
        match machine.advance(&mut meter)? {
            Pause::Choice(_) => machine.choose(choices.next().unwrap_or_default()),
            Pause::LoopReached => {}
            Pause::Stopped(stop) => break stop,
        }
    };
    Ok(Run {
        start: program.start.clone(),
        events: machine.events.unwrap_or_default(),
        outcome: outcome(program.model, &machine.now.store, stop),
        end: machine.now.store,
    })
}
