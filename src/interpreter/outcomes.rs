//! Every way in which an action can end, with its loops run in sequence or by coexecution.

use std::collections::BTreeSet;

use super::budget::{Exhausted, Meter};
use super::ending::keeps_constraints;
use super::explore::{Explorer, Halt, Strategy};
use super::frame::{Frame, LoopFrame};
use super::machine::{Machine, Program, Stop};
use super::visit::Visit;
use super::{Budget, Delta, Outcome, Start, Store};
use crate::model::{Action, Failure, Model};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    /// The stores that it can commit at its end, without variables.
    pub committed: BTreeSet<Store>,
    /// Those that it can leave where it stops short. An atomic action has none.
    pub kept: BTreeSet<Store>,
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
        all.add(&machine, &stop);
    }
    Some(all)
}

/// All outcomes when each loop ends in `s ⊕ (δ₁ ∪ … ∪ δₖ)`, unless the budget runs out.
///
/// Where the loops are coexecutable, it commits the same stores as [`outcomes`]. Of the failures
/// and refusals within a loop, it may meet only those of an iteration that runs alone.
pub fn coexecute(
    model: &Model,
    action: &Action,
    start: &Start,
    budget: Budget,
) -> Option<Outcomes> {
    let program = Program::new(model, action, start);
    let mut all = Outcomes::default();
    let finished = coexecuted_ends(Machine::new(&program), &mut all, &mut Meter::new(budget));
    let mut machine = Machine::new(&program);
    for store in finished.ok()? {
        machine.now.store = store;
        all.add(&machine, &Stop::Finished);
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
            Halt::Stopped(_) if machine.now.stack.last() == Some(&Frame::DeadEnd) => {}
            Halt::Stopped(stop) => early.add(&machine, &stop),
            Halt::LoopReached => {
                let Some(visit) = Visit::of(&machine) else {
                    continue;
                };
                let can_leave = outlasts_leaving(&machine);
                // Where it can, the last iterations show how a run stops, with its handlers.
                let mut unheeded = Outcomes::default();
                let deltas = deltas(
                    &visit,
                    if can_leave {
                        &mut unheeded
                    } else {
                        &mut *early
                    },
                    meter,
                )?;
                for union in unions(&deltas, None, meter)? {
                    explorer.resume(machine.past_loop(union.apply(&visit.store)));
                }
                for last in (0..deltas.len()).filter(|_| can_leave) {
                    for union in unions(&deltas, Some(last), meter)? {
                        explorer.resume(leaving(&machine, last, union.apply(&visit.store)));
                    }
                }
            }
        }
    }
    Ok(ends)
}

/// Whether the writes of a loop's earlier iterations can outlast a later one that leaves it.
fn outlasts_leaving(machine: &Machine) -> bool {
    let mut frames = machine.now.stack.iter();
    !machine.program.action.atomic || frames.any(|frame| matches!(frame, Frame::Try(..)))
}

/// The machine that has reached a loop, with one iteration to run from `store` and to leave it.
fn leaving<'m>(machine: &Machine<'m>, last: usize, store: Store) -> Machine<'m> {
    let mut rest = machine.past_loop(store);
    rest.now.stack.push(Frame::DeadEnd);
    rest.now.stack.extend(machine.reached_loop().map(|frame| {
        Frame::Loop(LoopFrame {
            pending: vec![frame.pending[last].clone()],
            current: None,
            ..*frame
        })
    }));
    rest
}

/// For each iteration, the deltas that it can produce alone.
fn deltas(
    visit: &Visit,
    early: &mut Outcomes,
    meter: &mut Meter,
) -> Result<Vec<Vec<Delta>>, Exhausted> {
    let alone = |iteration| {
        let ends = coexecuted_ends(visit.machine(iteration, &visit.store), early, meter)?;
        Ok(ends
            .iter()
            .map(|end| Delta::between(&visit.store, end))
            .collect())
    };
    (0..visit.iterations().len()).map(alone).collect()
}

/// `δ₁ ∪ … ∪ δₖ`, for every choice of a delta from each iteration. Given a `last` one, it is for
/// every choice from any of the others.
fn unions(
    deltas: &[Vec<Delta>],
    last: Option<usize>,
    meter: &mut Meter,
) -> Result<BTreeSet<Delta>, Exhausted> {
    let mut unions = BTreeSet::from([Delta::default()]);
    for (_, own) in deltas
        .iter()
        .enumerate()
        .filter(|&(at, _)| Some(at) != last)
    {
        let mut extended = last.map(|_| unions.clone()).unwrap_or_default();
        for delta in own {
            for union in &unions {
                meter.step()?;
                extended.insert(union.union(delta));
            }
        }
        unions = extended;
    }
    Ok(unions)
}

impl Outcomes {
    fn add(&mut self, machine: &Machine, stop: &Stop) {
        let remains = machine.remains(stop);
        self.kept
            .extend(remains.filter(|store| keeps_constraints(machine.program.model, store)));
        match machine.outcome(stop) {
            Outcome::Committed => {
                self.committed.insert(machine.now.store.without_variables());
            }
            Outcome::Refused => self.refused = true,
            Outcome::Failed(failures) => self.failures.extend(failures),
        }
    }
}
