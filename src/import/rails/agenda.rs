//! Which way in a machine evaluates next, where several may share the work.
//!
//! A job is evaluated again when it gets further arguments, and whatever uses a polymorphic key
//! when that gets further targets. Whichever machine took it first does that.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::boot::App;
use super::budget::Budget;
use super::entries::{Entry, Evaluated, Way, evaluate};
use super::sketch::{Calls, Sketch, add_call};
use super::store::{Host, Targets, Widening};
use super::turns::Seat;
use crate::import::eval::{ClassId, Machine, Pace};
use crate::import::place::Place;
use crate::import::{Brief, ImportOptions, ImportProgress};

/// A job whose arguments are still growing after so many evaluations may be given anything.
const MOST_TURNS: usize = 12;

/// What the machines tell each other.
#[derive(Default)]
pub struct Board {
    /// The steps that booting took the first.
    boot: Option<u64>,
    owners: FxHashMap<String, usize>,
    pub calls: Calls,
    pub targets: Targets,
}

/// What one machine has done.
#[derive(Default)]
pub struct Share {
    pub done: Vec<(Way, Evaluated)>,
    /// Both are of the requests, tasks and jobs alone.
    pub destroyed: BTreeSet<ClassId>,
    pub unreached: BTreeSet<(Place, String)>,
}

/// `None` if it has booted other files than the first machine did, as one was changed meanwhile.
pub fn work(
    app: &mut App,
    seat: Seat<Board>,
    options: &ImportOptions,
    brief: Option<&Brief>,
) -> Option<Share> {
    let trial = brief.and_then(|it| it.trial.as_ref());
    let (machine, host) = (&mut app.machine, &*app.host);
    let boot = machine.steps();
    let mut board = seat.turn(0);
    if let Some(trial) = trial.filter(|_| board.boot.is_none()) {
        trial.lessons.teach(&mut board, app.classes);
    }
    if *board.boot.get_or_insert(boot) != boot {
        return None;
    }
    drop(board);
    machine.pace = Box::new(seat.pace());
    let mut agenda = Agenda {
        host,
        options,
        only: trial.map(|it| &it.actions),
        named: brief.map(|it| it.named.clone()).unwrap_or_default(),
        paces: FxHashMap::default(),
        done: IndexMap::new(),
        turns: FxHashMap::default(),
        for_controllers: Budget::shared_by(seat.count()),
        for_others: Budget::shared_by(seat.count()),
        seat,
    };
    agenda.evaluate_up_to(machine, Way::Job);
    let destroyed = host.destroyed.borrow().clone();
    let unreached = machine.unreached_writes().into_iter();
    let unreached = unreached
        .map(|(line, name)| (machine.sources.place(line), format!("`{name}`")))
        .collect();
    agenda.evaluate_up_to(machine, Way::Unrouted);
    Some(Share {
        done: agenda.done.into_values().collect(),
        destroyed,
        unreached,
    })
}

struct Agenda<'a> {
    host: &'a Host,
    options: &'a ImportOptions,
    only: Option<&'a BTreeSet<String>>,
    /// Those that get an ample budget.
    named: BTreeSet<String>,
    /// Of those whose steps have run out in a cascade, or though they were ample.
    paces: FxHashMap<String, Pace>,
    seat: Seat<Board>,
    done: IndexMap<String, (Way, Evaluated)>,
    /// How often each has been evaluated.
    turns: FxHashMap<String, usize>,
    /// These are apart, as filters that are too long say nothing of jobs and models.
    for_controllers: Budget,
    for_others: Budget,
}

impl Agenda<'_> {
    fn evaluate_up_to(&mut self, machine: &mut Machine, last: Way) {
        loop {
            match self.take_next(machine, last) {
                Some((name, entry)) => self.evaluate(machine, name, &entry),
                None if self.seat.rest() => {}
                None => return,
            }
        }
    }

    fn evaluate(&mut self, machine: &mut Machine, name: String, entry: &Entry) {
        let turns = self.turns.entry(name.clone()).or_default();
        *turns += 1;
        if *turns > MOST_TURNS
            && let Some(deferred) = self.host.deferred.borrow_mut().get_mut(&name)
        {
            deferred.arguments = Sketch::anything();
        }
        let budget = match entry.way {
            Way::Request | Way::Unrouted => &mut self.for_controllers,
            Way::Other | Way::Job | Way::Destroy(_) => &mut self.for_others,
        };
        let is_named = self.named.contains(&name);
        let pace = self.paces.get(&name).copied().unwrap_or(Pace::Full);
        machine.set_pace(pace, is_named);
        let ample = &mut Budget::ample();
        let budget = if is_named { ample } else { budget };
        let mut run = |machine: &mut Machine| evaluate(machine, self.host, &name, entry, budget);
        let evaluated = match is_named {
            true => machine.afresh(run),
            false => run(machine),
        };
        let is_too_long = is_named && machine.is_overdue();
        let next = match pace {
            Pace::Full if is_too_long || machine.needs_hurry() => Some(Pace::Hurried),
            Pace::Hurried if is_too_long => Some(Pace::Rationed),
            _ => None,
        };
        if let Some(next) = next {
            self.done.shift_remove(&name);
            self.paces.insert(name, next);
        } else if !machine.is_worth_repeating() || *turns > 1 {
            self.done.insert(name, (entry.way, evaluated));
        }
    }

    fn take_next(&mut self, machine: &mut Machine, last: Way) -> Option<(String, Entry)> {
        let mut board = self.seat.turn(machine.steps());
        if self.exchange(&mut board) {
            self.seat.wake_others();
        }
        if let Some(Widening { premises, moves }) = self.host.widen(machine, &board.targets) {
            drop(board);
            self.done.retain(|_, (_, it)| {
                let moves = moves
                    .as_ref()
                    .filter(|_| it.premises.is_disjoint(&premises));
                moves.map(|moves| moves.apply(&mut it.action)).is_some()
            });
            // That was work, and has ended its turn.
            return self.take_next(machine, last);
        }
        let (name, entry) = self.next(&board, last)?;
        self.options.report(&ImportProgress {
            done: board.owners.len() - usize::from(board.owners.contains_key(&name)),
            total: self.host.entries.borrow().len(),
            action: &name,
        });
        board.owners.insert(name.clone(), self.seat.number);
        Some((name, entry))
    }

    /// Returns whether the board has learnt anything.
    fn exchange(&self, board: &mut Board) -> bool {
        let (mut own, mut is_news) = (self.host.deferred.borrow_mut(), false);
        for (name, call) in own.iter() {
            is_news |= add_call(&mut board.calls, name, call);
        }
        let mut entries = self.host.entries.borrow_mut();
        for (name, call) in &board.calls {
            add_call(&mut own, name, call);
            if let Some(line) = call.line.filter(|_| !entries.contains_key(name)) {
                entries.insert(name.clone(), Entry::job(line));
            }
        }
        for target in self.host.new_targets.take() {
            is_news |= board.targets.insert(target);
        }
        is_news
    }

    /// Those that may widen a key go first, so that little is evaluated twice. Two machines start
    /// from opposite ends, so that a controller's summaries are mostly made once.
    fn next(&self, board: &Board, last: Way) -> Option<(String, Entry)> {
        let (entries, deferred) = (self.host.entries.borrow(), self.host.deferred.borrow());
        let is_fresh = |name: &String| deferred.get(name).is_some_and(|it| it.is_fresh);
        let due = entries.iter().filter(|(name, entry)| {
            entry.way <= last
                && self.only.is_none_or(|only| only.contains(*name))
                && (board.owners.get(*name)).is_none_or(|&owner| owner == self.seat.number)
                && (!self.done.contains_key(*name) || is_fresh(name))
        });
        let rank = |(name, entry): &(&String, &Entry)| {
            let turns = self.turns.get(*name).copied().unwrap_or(0);
            let lacks_arguments = entry.way == Way::Job && !deferred.contains_key(*name);
            (
                entry.way > Way::Job,
                turns,
                entry.way,
                lacks_arguments,
                !name.ends_with("#create"),
            )
        };
        let first = match self.seat.number {
            0 => due.min_by_key(rank),
            _ => due.rev().min_by_key(rank),
        };
        first.map(|(name, entry)| (name.clone(), entry.clone()))
    }
}
