//! Searches the runs from one start for one that violates a property, or that commits.

use super::budget::{Exhausted, Meter};
use super::ending::keeps_constraints;
use super::explore::search;
use super::machine::{Machine, Pause, Program, Stop};
use super::{Budget, Exploration, Run, Search, Start};
use crate::model::{Action, Failure, Formula, Model, Property};

/// A run that violates the property, whatever else it violates. The start is taken as it is:
/// see [`well_formed`](super::well_formed) and [`broken_rules`](super::broken_rules).
pub fn find_violation<'e>(
    model: &Model,
    action: &Action,
    start: &Start,
    property: &Property,
    exploration: impl Into<Exploration<'e>>,
) -> Search<Run> {
    let program = Program::new(model, action, start);
    find_run(&program, exploration.into(), |machine, stop| {
        let ends_without = |formula: &Formula| {
            (machine.final_store(stop)).filter(|store| !program.evaluator(store).holds(formula))
        };
        let commits_without =
            |formula| ends_without(formula).is_some_and(|store| keeps_constraints(model, store));
        match property {
            Property::Invariant(rule) => commits_without(&model.rules[*rule].claim.formula),
            Property::Ensures(index) => {
                let binds =
                    matches!(stop, Stop::Finished) || action.lasting_ensures.contains(index);
                let claim = action.ensures.get(*index).filter(|_| binds);
                claim.is_some_and(|claim| commits_without(&claim.formula))
            }
            Property::Avoids(failure) => {
                matches!(stop, Stop::Failed(failures) if failures.contains(failure))
                    || matches!(failure, Failure::Constraint(rule)
                        if ends_without(&model.rules[*rule].claim.formula).is_some())
            }
        }
    })
}

/// A run that reaches the action's end, and commits there.
pub fn find_commit<'e>(
    model: &Model,
    action: &Action,
    start: &Start,
    exploration: impl Into<Exploration<'e>>,
) -> Search<Run> {
    let program = Program::new(model, action, start);
    find_run(&program, exploration.into(), |machine, stop| {
        matches!(stop, Stop::Finished) && keeps_constraints(model, &machine.now.store)
    })
}

pub(super) fn find_run<'m>(
    program: &'m Program<'m>,
    exploration: Exploration<'m>,
    wanted: impl Fn(&Machine, &Stop) -> bool,
) -> Search<Run> {
    search(program, exploration, |mut explorer, meter| {
        while let Some((machine, stop)) = explorer.next_stop(meter)? {
            if wanted(&machine, &stop) {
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
            Pause::CutOff => return Err(Exhausted),
            Pause::Stopped(stop) => break stop,
        }
    };
    Ok(machine.into_run(&stop))
}
