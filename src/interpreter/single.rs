//! One run of an action, and all that it violates.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::budget::Meter;
use super::ending::keeps_constraints;
use super::machine::{Machine, Pause, Program};
use super::violation::find_run;
use super::{Budget, Outcome, Run, Search, Start, Store, broken_rules};
use crate::model::{Action, Model, Property};

/// A run that takes the first option of each choice, or random ones given a seed, and how many
/// choices it met. `None` if the budget runs out, or a recursion goes too deep.
pub fn run_once(
    model: &Model,
    action: &Action,
    start: &Start,
    seed: Option<u64>,
    budget: Budget,
) -> Option<(Run, usize)> {
    let program = Program::new(model, action, start);
    let mut meter = Meter::new(budget);
    let mut rng = seed.map(Pcg64Mcg::seed_from_u64);
    let mut machine = Machine::new(&program);
    machine.events = Some(Vec::new());
    let mut choices = 0;
    let stop = loop {
        match machine.advance(&mut meter).ok()? {
            Pause::Choice(options) => {
                choices += usize::from(options > 1);
                machine.choose(rng.as_mut().map_or(0, |rng| rng.random_range(0..options)));
            }
            Pause::LoopReached => {}
            Pause::CutOff => return None,
            Pause::Stopped(stop) => break stop,
        }
    };
    Some((machine.into_run(&stop), choices))
}

/// Every property that the run violates, intended failures included.
pub fn violated(model: &Model, action: &Action, run: &Run) -> Vec<Property> {
    let program = Program::new(model, action, &run.start);
    violated_in(&program, &run.end, &run.outcome, run.kept(model))
}

/// A run that violates any property but those in the action's `may_fail`.
pub fn find_any_violation(
    model: &Model,
    action: &Action,
    start: &Start,
    budget: Budget,
) -> Search<Run> {
    let program = Program::new(model, action, start);
    find_run(&program, budget.into(), |machine, stop| {
        let kept = machine
            .remains(stop)
            .filter(|store| keeps_constraints(model, store));
        let violated = violated_in(
            &program,
            &machine.now.store,
            &machine.outcome(stop),
            kept.as_ref(),
        );
        violated.iter().any(|each| !is_intended(action, each))
    })
}

/// Whether the action's `may_fail` lists it.
pub fn is_intended(action: &Action, property: &Property) -> bool {
    matches!(property, Property::Avoids(failure) if action.may_fail.contains(failure))
}

/// `kept` is the store that the run leaves, if it stops short and leaves one.
fn violated_in(
    program: &Program,
    end: &Store,
    outcome: &Outcome,
    kept: Option<&Store>,
) -> Vec<Property> {
    let (failures, committed) = match outcome {
        Outcome::Committed => (&[][..], Some(end)),
        Outcome::Refused => (&[][..], kept),
        Outcome::Failed(failures) => (&failures[..], kept),
    };
    let mut violated: Vec<_> = failures.iter().cloned().map(Property::Avoids).collect();
    if let Some(store) = committed {
        // A store that commits keeps the constraints, so these are invariants.
        let rules = broken_rules(program.model, store).into_iter();
        let ensures = (program.action.ensures.iter().enumerate())
            .filter(|(index, _)| kept.is_none() || program.action.lasting_ensures.contains(index))
            .filter(|(_, claim)| !program.evaluator(store).holds(&claim.formula))
            .map(|(index, _)| Property::Ensures(index));
        violated.extend(rules.map(Property::Invariant).chain(ensures));
    }
    violated
}
