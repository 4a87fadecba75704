//! A best-first search of an action's runs, for a caller that knows what end it is looking for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::budget::Meter;
use super::ending::keeps_constraints;
use super::frame::Frame;
use super::machine::{Machine, Pause, Program};
use super::{Atom, Budget, Fact, Outcome, Search, Start, Store};
use crate::model::{Action, Model, StmtId, VarId};

/// How far a run has strayed from the wanted end, and then how far it has yet to go.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub astray: usize,
    pub to_do: usize,
}

/// Its distances and guesses only order the search, which stays exhaustive.
pub trait Guide {
    fn distance(&self, store: &Store) -> Distance;

    /// A run that picks what is unlikely counts as further astray from then on.
    fn is_unlikely(&self, var: VarId, picked: &Atom) -> bool;

    /// Whether a run at that statement may still read the variable. Forgetting the others lets
    /// runs meet.
    fn needs(&self, at: StmtId, var: VarId) -> bool;

    /// Is shown how each run ends and the rows that it leaves, until it breaks off.
    fn ended(&mut self, outcome: &Outcome, rows: &Store) -> ControlFlow<()>;
}

pub fn search_guided(
    model: &Model,
    action: &Action,
    start: &Start,
    guide: &mut impl Guide,
    budget: Budget,
) -> Search<()> {
    let program = Program::new(model, action, start);
    let mut meter = Meter::new(budget);
    let mut machine = Machine::new(&program);
    let (mut waiting, mut seen) = (BTreeMap::new(), FxHashSet::default());
    let (mut is_cut_short, mut unlikely_picks) = (false, 0);
    loop {
        let Ok(pause) = machine.advance(&mut meter) else {
            return Search::GaveUp;
        };
        match pause {
            Pause::LoopReached => continue,
            Pause::Choice(1) => {
                machine.choose(0);
                continue;
            }
            Pause::Choice(options) => {
                forget(&mut machine, guide);
                if seen.insert(machine.now.clone()) {
                    let Distance { astray, to_do } = guide.distance(&machine.now.store);
                    let paused = Rc::new(machine);
                    for option in 0..options {
                        let (turn, picks) = match paused.now.stack.last() {
                            // Small subsets come first, since a loop over a large one has many orders.
                            Some(Frame::PickSubset { .. }) => (1 - option, unlikely_picks),
                            Some(Frame::PickOne(_, var, members))
                                if guide.is_unlikely(*var, &members[option]) =>
                            {
                                (option, unlikely_picks + 1)
                            }
                            _ => (option, unlikely_picks),
                        };
                        let rank = (astray + picks, to_do, Reverse(seen.len()), turn);
                        waiting.insert(rank, (paused.clone(), option, picks));
                    }
                }
            }
            Pause::Stopped(stop) if stop.is_cut_off() => is_cut_short = true,
            Pause::Stopped(stop) => {
                let kept = machine
                    .final_store(&stop)
                    .filter(|store| keeps_constraints(model, store));
                let rows = kept.unwrap_or(&start.store).without_variables();
                if guide.ended(&machine.outcome(&stop), &rows).is_break() {
                    return Search::Found(());
                }
            }
        }
        let Some((_, (paused, option, picks))) = waiting.pop_first() else {
            return if is_cut_short {
                Search::GaveUp
            } else {
                Search::Absent
            };
        };
        (machine, unlikely_picks) = (Rc::unwrap_or_clone(paused), picks);
        machine.choose(option);
    }
}

fn forget(machine: &mut Machine, guide: &impl Guide) {
    let mut frames = machine.now.stack.iter().rev();
    let at = frames.find_map(|frame| match frame {
        Frame::Block(block, begun) => Some(block.0[begun.checked_sub(1)?].id),
        _ => None,
    });
    let Some(at) = at else { return };
    let snapshots = (machine.now.stack.iter_mut()).filter_map(|frame| match frame {
        Frame::Transaction(_, before) => Some(before),
        _ => None,
    });
    for store in snapshots.chain([&mut machine.now.store]) {
        store.retain(|fact| !matches!(fact, Fact::Member(var, _) if !guide.needs(at, *var)));
    }
}
