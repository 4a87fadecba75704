//! All the runs of an action from one start, with their events.

use super::budget::Meter;
use super::explore::{Explorer, Strategy};
use super::machine::{Machine, Pause, Program};
use super::violation::replay;
use super::{Budget, Run, Start};
use crate::model::{Action, Model};

/// One run for each way in which the action can end, unless the budget runs out.
pub fn runs_by_end(
    model: &Model,
    action: &Action,
    start: &Start,
    budget: Budget,
) -> Option<Vec<Run>> {
    let program = Program::new(model, action, start);
    let mut meter = Meter::new(budget);
    let mut explorer = Explorer::new(Machine::new(&program), Strategy::Exhaustive);
    let mut ends = std::collections::BTreeMap::new();
    while let Some((machine, stop)) = explorer.next_stop(&mut meter).ok()? {
        let store = machine.now.store.without_variables();
        let end = (machine.outcome(&stop), store, machine.remains(&stop));
        ends.entry(end).or_insert(machine.choices);
    }
    (ends.values())
        .map(|choices| replay(&program, choices).ok())
        .collect()
}

/// Some runs from one start.
#[derive(Default)]
pub struct Runs {
    pub all: Vec<Run>,
    /// Whether there are others, which go deeper into a recursion than is followed.
    pub is_cut_off: bool,
}

/// Every run, even those that meet on their way, unless the budget runs out.
pub fn every_run(model: &Model, action: &Action, start: &Start, budget: Budget) -> Option<Runs> {
    let program = Program::new(model, action, start);
    let mut meter = Meter::new(budget);
    let (mut waiting, mut runs) = (vec![Machine::new(&program)], Runs::default());
    waiting[0].events = Some(Vec::new());
    while let Some(mut machine) = waiting.pop() {
        match machine.advance(&mut meter).ok()? {
            Pause::Choice(options) => {
                for option in (1..options).rev() {
                    let mut later = machine.clone();
                    later.choose(option);
                    waiting.push(later);
                }
                machine.choose(0);
                waiting.push(machine);
            }
            Pause::LoopReached => waiting.push(machine),
            Pause::CutOff => runs.is_cut_off = true,
            Pause::Stopped(stop) => runs.all.push(machine.into_run(&stop)),
        }
    }
    Some(runs)
}
