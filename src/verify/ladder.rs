//! Alternates proof attempts and searches, on growing budgets, until one settles a goal.
//!
//! Budgets are counted in work and not in time, so the same input takes the same path.
//! The deadline only cuts that path short.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::absence;
use super::query::{Halt, Hunt, Inquiry};
use super::route::Route;
use super::strategy::STRATEGIES;
use crate::encode::{Goal, Plan};
use crate::findings::FailedStep;
use crate::interpreter::{self, Budget, Search, Start};
use crate::solver::Stop;

const FIRST_PROOF_EFFORT: u64 = 200_000;
const SECOND_GLANCE_EFFORT: u64 = 400_000;
/// A search is cheap if it takes less than this part of its budget.
const CHEAP_SHARE: u64 = 20;
const FIRST_SEARCH_EFFORT: u64 = 2_000_000;
const GROWTH: u64 = 4;
const ROUNDS: u32 = 11;
const FIRST_SIZES: u32 = 2;
/// One more than the largest literal that `count` can be compared with.
const LARGEST_SIZE: u32 = 9;
const RECURSIVE_SIZES: u32 = 3;
const SAMPLES_PER_ROUND: u32 = 60;
const SAMPLE_ROWS: usize = 4;
const REPLAY_STEPS: u64 = 400_000;
const SAMPLE_STEPS: u64 = 4_000;

pub enum Decision<T> {
    /// There is no such run, from a store of any size. The plan is the one that showed it.
    Impossible(Plan),
    /// The interpreter has run it.
    Found(T),
    Open(Box<Attempts>),
}

/// What was tried in vain.
#[derive(Clone, Debug, Default)]
pub struct Attempts {
    /// No run was found with up to this many rows of a type, values, or iterations of a loop.
    pub searched: u32,
    pub timed_out: bool,
    /// The unbounded formula has a model, though no real run was found.
    pub refuted: bool,
    /// Something other than a budget that stopped a proof.
    pub obstacle: Option<String>,
    pub failed_step: Option<FailedStep>,
    /// The action recurses, so no proof was tried.
    pub recurses: bool,
}

impl Attempts {
    pub fn recursive() -> Self {
        Self {
            recurses: true,
            ..Self::default()
        }
    }
}

/// Looks in the interpreter for the goal's run from one start.
pub type Replay<'a, T> = dyn Fn(&Start, Budget) -> Search<T> + 'a;

pub struct Ladder<'a, 'b, T> {
    inquiry: &'b mut Inquiry<'a>,
    replay: &'b Replay<'b, T>,
    attempts: Attempts,
    next_size: u32,
    /// Whether to keep to the plan given: no other models, and no runs that Z3 didn't find.
    is_confined: bool,
    random: Pcg64Mcg,
}

impl<'a, 'b, T> Ladder<'a, 'b, T> {
    pub fn new(inquiry: &'b mut Inquiry<'a>, replay: &'b Replay<'b, T>) -> Self {
        Self {
            inquiry,
            replay,
            attempts: Attempts::default(),
            next_size: 1,
            is_confined: false,
            random: Pcg64Mcg::seed_from_u64(0),
        }
    }

    /// Proves and searches under one plan alone, so that plans can be compared.
    pub fn climb_within(mut self, plan: &Plan) -> Decision<T> {
        self.is_confined = true;
        self.climb(plan, plan)
    }

    /// Only searches, with every loop unrolled, up to one size.
    pub fn unroll(mut self, largest: u32) -> Decision<T> {
        match self.search(&Plan::default(), largest, u64::MAX) {
            Some(found) => Decision::Found(found),
            None => {
                self.attempts.timed_out = self.inquiry.is_late();
                Decision::Open(Box::new(self.attempts))
            }
        }
    }

    /// Searches up to one size, and then among random starts.
    pub fn only_search(mut self, known: &Plan, largest: u32) -> Option<T> {
        let found = self.search(known, largest, FIRST_SEARCH_EFFORT * GROWTH);
        found.or_else(|| self.sample())
    }

    /// Proves under `proof`. Searches coexecute only the loops that `known` does.
    pub fn climb(mut self, proof: &Plan, known: &Plan) -> Decision<T> {
        if self.inquiry.subject.action.recurses() {
            return self.search_recursion();
        }
        let mut route = Route::new(self.inquiry, proof.clone());
        if let Some(decision) = self.first_rung(&mut route, known) {
            return decision;
        }
        // Induction over every loop can succeed where a coexecution is too much for Z3, or has an
        // abstracted loop inside it. A cover check must keep the plan that it is to license, and
        // an abstracted loop says nothing of whether two versions both commit.
        let has_choice = !self.is_confined
            && *proof != Plan::default()
            && !matches!(self.inquiry.goal, Goal::Interferes(_) | Goal::Parts(_));
        let mut detour = has_choice.then(|| Route::new(self.inquiry, Plan::default()));
        let rules = &self.inquiry.subject.session.rules;
        self.inquiry.assumed = rules.widen(&self.inquiry.assumed);
        // Blaming contradictory rules must not assume what they imply.
        if self.inquiry.goal != Goal::Commits {
            self.inquiry.absent = absence::empty_types(self.inquiry);
        }
        for round in 0..ROUNDS {
            let growth = GROWTH.pow(round);
            let effort = FIRST_PROOF_EFFORT * growth;
            if let Some(plan) = route.attempt(self.inquiry, &STRATEGIES, effort, &mut self.attempts)
            {
                return Decision::Impossible(plan);
            }
            let largest = (FIRST_SIZES + 1 + round).min(LARGEST_SIZE);
            let found = self.search_on(known, largest, FIRST_SEARCH_EFFORT * growth);
            if let Some(found) = found.or_else(|| self.sample()) {
                return Decision::Found(found);
            }
            let is_futile =
                route.is_exact() && route.is_hopeless(self.inquiry) && self.attempts.refuted;
            let mut detour = detour.as_mut().filter(|_| !is_futile);
            if let Some(detour) = detour.as_mut().filter(|_| round > 0 || !route.is_exact())
                && let Some(plan) =
                    detour.attempt(self.inquiry, &STRATEGIES, effort, &mut Attempts::default())
            {
                return Decision::Impossible(plan);
            }
            self.attempts.timed_out = self.inquiry.is_late();
            let no_proof = route.is_hopeless(self.inquiry)
                && detour.is_none_or(|detour| detour.is_hopeless(self.inquiry));
            if self.attempts.timed_out || (round > 0 && no_proof && self.next_size > LARGEST_SIZE) {
                break;
            }
        }
        Decision::Open(Box::new(self.attempts))
    }

    /// A recursion is inlined only so far, which leaves runs to find and nothing to prove.
    fn search_recursion(mut self) -> Decision<T> {
        let found = self.search(&Plan::default(), RECURSIVE_SIZES, FIRST_SEARCH_EFFORT);
        match found.or_else(|| self.sample()) {
            Some(found) => Decision::Found(found),
            None => Decision::Open(Box::new(Attempts::recursive())),
        }
    }

    /// What settles nearly every goal: one quick proof attempt, and the smallest stores.
    fn first_rung(&mut self, route: &mut Route, known: &Plan) -> Option<Decision<T>> {
        // Nearly every action commits, so there a search is the better first guess.
        if self.inquiry.goal != Goal::Commits
            && let Some(plan) = route.glance(
                self.inquiry,
                &STRATEGIES[..1],
                FIRST_PROOF_EFFORT,
                &mut self.attempts,
            )
        {
            return Some(Decision::Impossible(plan));
        }
        if let Some(found) = self.search(known, FIRST_SIZES, FIRST_SEARCH_EFFORT) {
            return Some(Decision::Found(found));
        }
        // Guessing loop invariants is slow, and the goal may need none.
        let may_need_none = !route.is_exact() && !route.needs_invariants();
        let (inquiry, attempts) = (&mut *self.inquiry, &mut self.attempts);
        let plan = may_need_none
            .then(|| route.glance(inquiry, &STRATEGIES[1..2], SECOND_GLANCE_EFFORT, attempts));
        plan.flatten().map(Decision::Impossible)
    }

    /// Searches up to `largest`, and on from there while each size is cheap.
    fn search_on(&mut self, plan: &Plan, mut largest: u32, effort: u64) -> Option<T> {
        while largest <= LARGEST_SIZE {
            let before = self.inquiry.cost.get().resources;
            let found = self.search(plan, largest, effort);
            let spent = self.inquiry.cost.get().resources - before;
            if found.is_some() || self.next_size <= largest || spent > effort / CHEAP_SHARE {
                return found;
            }
            largest += 1;
        }
        None
    }

    fn search(&mut self, plan: &Plan, largest: u32, effort: u64) -> Option<T> {
        let (replay, budget) = (self.replay, self.budget(REPLAY_STEPS));
        let confirm = |start: &Start| replay(start, budget).found();
        while self.next_size <= largest && !self.inquiry.is_late() {
            let size = self.next_size;
            match self.inquiry.hunt(plan, size, effort, &confirm) {
                Ok(Hunt::Found(found)) => return Some(found),
                Ok(Hunt::Absent) => self.attempts.searched = size,
                Ok(Hunt::Unconfirmed) => {}
                Err(Halt::Solver(Stop::Effort | Stop::Deadline)) => break,
                Err(_) => self.next_size = LARGEST_SIZE.max(largest),
            }
            self.next_size += 1;
        }
        None
    }

    /// Random starts reach sizes at which the search has become too slow.
    fn sample(&mut self) -> Option<T> {
        let (model, action) = (
            self.inquiry.subject.session.model,
            self.inquiry.subject.action,
        );
        let budget = self.budget(SAMPLE_STEPS);
        let confirm = |start: &Start| (self.replay)(start, budget).found();
        for _ in 0..SAMPLES_PER_ROUND {
            if self.is_confined || self.inquiry.is_late() {
                break;
            }
            let sample = interpreter::sample_start(model, action, SAMPLE_ROWS, &mut self.random);
            if let Some(start) = sample.filter(|start| confirm(start).is_some()) {
                return confirm(&interpreter::shrink(model, action, start, |s| {
                    confirm(s).is_some()
                }));
            }
        }
        None
    }

    fn budget(&self, steps: u64) -> Budget {
        let deadline = Some(self.inquiry.deadline);
        Budget { steps, deadline }
    }
}
