//! Every way in which an action can end, with its loops run in sequence or by coexecution.

use std::collections::BTreeSet;

use super::budget::{Exhausted, Meter};
use super::explore::{Explorer, Halt, Strategy};
use super::machine::{Machine, Program, Stop};
use super::violation::outcome;
use super::visit::Visit;
use super::{Budget, Delta, Outcome, Start, Store};
use crate::model::{Action, Failure, Model};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    /// The stores that it can commit, without variables.
    pub committed: BTreeSet<Store>,
    pub failures: BTreeSet<Failure>,
    pub refused: bool,
}

/// All outcomes over every order of the iterations, unless the budget runs out.
pub fn outcomes(model: &Model, action: &Action, start: &Start, budget: Budget) -> Option<Outcomes> {
    let program = Program::new(model, action, start);
    let mut meter = Meter::new(budget);
    let mut explorer = Explorer::new(Machine::new(&program), Strategy::Exhaustive);
    let mut all = Outcomes::default();
    while let Some((machine, stop)) = explorer.next_stop(&mut meter).ok()? {
        all.add(model, &machine.now.store, stop);
    }
    Some(all)
}

/// All outcomes when each loop ends in `s ⊕ (δ₁ ∪ … ∪ δₖ)`, unless the budget runs out.
///
/// Where the loops are coexecutable, it commits the same stores as [`outcomes`]. Of the failures
/// and refusals within a loop, it meets only those of an iteration that runs alone.
pub fn coexecute(
    model: &Model,
    action: &Action,
    start: &Start,
    budget: Budget,
) -> Option<Outcomes> {
    let program = Program::new(model, action, start);
    let mut all = Outcomes::default();
    let finished = coexecuted_ends(Machine::new(&program), &mut all, &mut Meter::new(budget));
    for store in finished.ok()? {
        all.add(model, &store, Stop::Finished);
    }
    Some(all)
}

/// The stores in which the machine can finish. Runs that stop short are added to `early`.
fn coexecuted_ends(
    machine: Machine,
    early: &mut Outcomes,
    meter: &mut Meter,
) -> Result<BTreeSet<Store>, Exhausted> {
    let mut explorer = Explorer::new(machine, Strategy::Exhaustive);
    let mut ends = BTreeSet::new();
    while let Some((machine, halt)) = explorer.next_halt(meter)? {
        match halt {
            Halt::Stopped(Stop::Finished) => drop(ends.insert(machine.now.store)),
            Halt::Stopped(stop) => early.add(machine.program.model, &machine.now.store, stop),
            Halt::LoopReached => {
                let Some(visit) = Visit::of(&machine) else {
                    continue;
                };
                for union in unions(&visit, early, meter)? {
                    explorer.resume(machine.past_loop(union.apply(&visit.store)));
                }
            }
        }
    }
    Ok(ends)
}

/// `δ₁ ∪ … ∪ δₖ`, for every choice of a delta that each iteration produces alone.
fn unions(
    visit: &Visit,
    early: &mut Outcomes,
    meter: &mut Meter,
) -> Result<BTreeSet<Delta>, Exhausted> {
    let mut unions = BTreeSet::from([Delta::default()]);
    for iteration in 0..visit.iterations().len() {
        let mut extended = BTreeSet::new();
        for end in coexecuted_ends(visit.machine(iteration, &visit.store), early, meter)? {
            let delta = Delta::between(&visit.store, &end);
            for union in &unions {
                meter.step()?;
                extended.insert(union.union(&delta));
            }
        }
        unions = extended;
    }
    Ok(unions)
}

impl Outcomes {
    fn add(&mut self, model: &Model, store: &Store, stop: Stop) {
        match outcome(model, store, stop) {
            Outcome::Committed => drop(self.committed.insert(store.without_variables())),
            Outcome::Refused => self.refused = true,
            Outcome::Failed(failures) => self.failures.extend(failures),
        }
    }
}
