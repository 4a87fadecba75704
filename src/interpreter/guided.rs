//! A best-first search of an action's runs, for a caller that knows what end it is looking for.

use std::collections::{BTreeMap, VecDeque};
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

/// Whether the wanted run picks something.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guess {
    Likely,
    Possible,
    Unlikely,
}

/// Its distances and guesses only order the search, which stays exhaustive.
pub trait Guide {
    fn distance(&mut self, store: &Store) -> Distance;

    fn guess(&self, var: VarId, picked: &Atom) -> Guess;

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
    let (mut agenda, mut seen) = (Agenda::default(), FxHashSet::default());
    let (mut is_cut_short, mut doubt) = (false, 0);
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
                    let distance = guide.distance(&machine.now.store);
                    let weigh = |option| (weigh(&machine, option, guide), option);
                    let mut options: Vec<_> = (0..options).map(weigh).collect();
                    options.sort();
                    let (paused, least) = (Rc::new(machine), options[0].0.0);
                    for ((more_doubt, _), option) in options.into_iter().rev() {
                        let (machine, doubt) = (paused.clone(), doubt + more_doubt - least);
                        agenda.push(
                            distance,
                            Branch {
                                machine,
                                option,
                                doubt,
                            },
                        );
                    }
                }
            }
            Pause::CutOff => is_cut_short = true,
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
        let Some(branch) = agenda.pop() else {
            return if is_cut_short {
                Search::GaveUp
            } else {
                Search::Absent
            };
        };
        (machine, doubt) = (Rc::unwrap_or_clone(branch.machine), branch.doubt);
        machine.choose(branch.option);
    }
}

/// An option that is yet to be taken.
struct Branch<'m> {
    machine: Rc<Machine<'m>>,
    option: usize,
    /// How unlikely the run's choices are, with this one. It counts as being so far astray.
    doubt: usize,
}

/// Shares the work among distances. To take only the nearest would starve the right run, wherever
/// a wrong one gets close and then has a vast subtree.
#[derive(Default)]
struct Agenda<'m>(BTreeMap<Distance, Queue<'m>>);

#[derive(Default)]
struct Queue<'m> {
    branches: VecDeque<Branch<'m>>,
    turns: usize,
}

impl<'m> Agenda<'m> {
    fn push(&mut self, mut distance: Distance, branch: Branch<'m>) {
        distance.astray += branch.doubt;
        self.0
            .entry(distance)
            .or_default()
            .branches
            .push_back(branch);
    }

    fn pop(&mut self) -> Option<Branch<'m>> {
        let waiting = (self.0.iter_mut()).filter(|(_, queue)| !queue.branches.is_empty());
        let (_, queue) = waiting
            .min_by_key(|(distance, queue)| (queue.turns + 16) * (distance.astray + 1).pow(3))?;
        queue.turns += 1;
        // Mostly depth first, but the oldest must not starve either.
        match queue.turns % 8 {
            0 => queue.branches.pop_front(),
            _ => queue.branches.pop_back(),
        }
    }
}

/// The doubt that an option adds, and its standing among those that add as much.
fn weigh(machine: &Machine, option: usize, guide: &impl Guide) -> (usize, Guess) {
    match machine.now.stack.last() {
        Some(Frame::PickOne(_, var, members)) => {
            let guess = guide.guess(*var, &members[option]);
            (2 * usize::from(guess == Guess::Unlikely), guess)
        }
        Some(Frame::PickSubset {
            var,
            undecided,
            taken,
            ..
        }) if option == 0 => {
            // A set of values mostly counts a loop's turns, for which the first few will do.
            let guess = guide.guess(*var, &undecided[0]);
            match undecided[0] {
                Atom::Value(number) if number as usize == taken.len() => (taken.len() / 2, guess),
                Atom::Value(_) if guess != Guess::Likely => (4, guess),
                _ => (0, guess),
            }
        }
        Some(Frame::Loop(each)) if matches!(each.pending[option].member, Atom::Value(_)) => {
            (2 * option.min(1), Guess::Possible)
        }
        _ => (0, Guess::Possible),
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
