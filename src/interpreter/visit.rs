//! A loop at one moment when a run reaches it, and the stores that its iterations produce.

use std::collections::{BTreeSet, VecDeque};

use rand::Rng;
use rand::seq::{IteratorRandom, SliceRandom};
use rustc_hash::FxHashSet;

use super::budget::{Exhausted, Meter};
use super::explore::{Explorer, Halt, Strategy};
use super::frame::{Frame, LoopFrame};
use super::machine::{Machine, Program, Stop};
use super::{Iteration, Store};
use crate::model::StmtId;

/// A loop that a run has just reached.
#[derive(Clone)]
pub(super) struct Visit<'m> {
    pub program: &'m Program<'m>,
    frame: LoopFrame<'m>,
    /// The store `s`, with the variables declared outside the loop.
    pub store: Store,
    pub enclosing: Vec<Iteration>,
    pub choices: Vec<usize>,
}

/// The stores in which one iteration can complete.
#[derive(Clone)]
pub(super) struct Completions {
    pub stores: BTreeSet<Store>,
    /// Whether these are all of them.
    pub exhaustive: bool,
}

/// Some of a loop's iterations, run in sequence.
#[derive(Clone)]
pub(super) struct Progress {
    /// Indices into [`Visit::iterations`], in the order in which they ran.
    pub done: Vec<usize>,
    pub store: Store,
}

impl<'m> Visit<'m> {
    /// The loop at which the machine has halted.
    pub fn of(machine: &Machine<'m>) -> Option<Self> {
        Some(Self {
            program: machine.program,
            frame: machine.reached_loop()?.clone(),
            store: machine.now.store.clone(),
            enclosing: machine.iterations(),
            choices: machine.choices.clone(),
        })
    }

    /// The next moment when one of the explorer's runs reaches the loop `target`.
    pub fn next(
        explorer: &mut Explorer<'m>,
        target: StmtId,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Exhausted> {
        while let Some((machine, halt)) = explorer.next_halt(meter)? {
            let (Halt::LoopReached, Some(frame)) = (halt, machine.reached_loop()) else {
                continue;
            };
            let is_target = frame.stmt.0.id == target;
            let visit = is_target.then(|| Self::of(&machine)).flatten();
            // Only an enclosing loop can bring a run back to the target.
            if visit
                .as_ref()
                .is_none_or(|visit| !visit.enclosing.is_empty())
            {
                explorer.resume(machine);
            }
            if visit.is_some() {
                return Ok(visit);
            }
        }
        Ok(None)
    }

    pub fn iterations(&self) -> &[Iteration] {
        &self.frame.pending
    }

    /// A machine that runs one iteration from `store`, and finishes with its variables gone.
    pub fn machine(&self, iteration: usize, store: &Store) -> Machine<'_> {
        let only = LoopFrame {
            pending: vec![self.iterations()[iteration].clone()],
            current: None,
            ..self.frame
        };
        Machine::running(
            self.program,
            store.clone(),
            Frame::Loop(only),
            &self.enclosing,
        )
    }

    /// As many of the iteration's completions from `store` as the meter allows.
    pub fn completions(&self, iteration: usize, store: &Store, meter: &mut Meter) -> Completions {
        let mut explorer = Explorer::new(self.machine(iteration, store), Strategy::Exhaustive);
        let mut stores = BTreeSet::new();
        let exhaustive = loop {
            match explorer.next_stop(meter) {
                Ok(Some((machine, Stop::Finished))) => drop(stores.insert(machine.now.store)),
                Ok(Some(_)) => {}
                Ok(None) => break true,
                Err(Exhausted) => break false,
            }
        };
        Completions { stores, exhaustive }
    }

    /// Shows `inspect` each iteration that may come next after some others, with its completions
    /// from there, until it finds something.
    ///
    /// It tries every order of at most `limit` iterations, shortest first, and shows every
    /// iteration from [`Visit::store`] before any from elsewhere.
    pub fn walk_all<T>(
        &self,
        limit: usize,
        meter: &mut Meter,
        mut inspect: impl FnMut(&Progress, usize, &Completions) -> Option<T>,
    ) -> Result<Option<T>, Exhausted> {
        let mut seen = FxHashSet::default();
        let mut queue = VecDeque::from([self.beginning()]);
        while let Some(progress) = queue.pop_front() {
            for next in (0..self.iterations().len()).filter(|next| !progress.done.contains(next)) {
                let completions = self.completions(next, &progress.store, meter);
                if let Some(found) = inspect(&progress, next, &completions) {
                    return Ok(Some(found));
                }
                if !completions.exhaustive {
                    return Err(Exhausted);
                }
                let done = [progress.done.as_slice(), &[next]].concat();
                if done.len() >= limit.min(self.iterations().len()) {
                    continue;
                }
                for store in completions.stores {
                    if seen.insert((BTreeSet::from_iter(done.clone()), store.clone())) {
                        let done = done.clone();
                        queue.push_back(Progress { done, store });
                    }
                }
            }
        }
        Ok(None)
    }

    /// The same along one random order.
    pub fn walk_randomly<T>(
        &self,
        rng: &mut impl Rng,
        meter: &mut Meter,
        mut inspect: impl FnMut(&Progress, usize, &Completions, &mut Meter) -> Option<T>,
    ) -> Option<T> {
        let mut order: Vec<usize> = (0..self.iterations().len()).collect();
        order.shuffle(rng);
        let mut progress = self.beginning();
        for next in order {
            let completions = self.some_completions(next, &progress.store, meter);
            if let Some(found) = inspect(&progress, next, &completions, meter) {
                return Some(found);
            }
            if let Some(store) = completions.stores.into_iter().choose(rng) {
                progress.done.push(next);
                progress.store = store;
            }
        }
        None
    }

    /// Completions, on a part of the meter small enough to leave room for other orders.
    pub fn some_completions(
        &self,
        iteration: usize,
        store: &Store,
        meter: &mut Meter,
    ) -> Completions {
        meter.share(8, |meter| self.completions(iteration, store, meter))
    }

    fn beginning(&self) -> Progress {
        Progress {
            done: Vec::new(),
            store: self.store.clone(),
        }
    }
}
