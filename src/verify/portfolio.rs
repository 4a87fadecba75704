//! Alternates proof attempts and searches, on growing budgets, until one settles a goal.
//!
//! Budgets are counted in work and not in time, so the same input takes the same path.
//! The deadline only cuts that path short.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::goal::GoalContext;
use super::proof_attempts::ProofAttempts;
use super::search::Searched;
use super::{Approach, Options, empty_sorts, reasons};
use crate::encode::{Bounds, Goal, LoopModels};
use crate::evidence::{Halt, Proof, ProofPlan};
use crate::findings::{FailedStep, Undecided};
use crate::interpreter::{self, Budget, Exploration, Start};
use crate::solver::{STRATEGIES, Stop};

const FIRST_PROOF_EFFORT: u64 = 200_000;
const SECOND_PROOF_EFFORT: u64 = 400_000;
/// A search is cheap if it takes less than this part of its budget.
const CHEAP_SHARE: u64 = 20;
const FIRST_SEARCH_EFFORT: u64 = 2_000_000;
const GROWTH: u64 = 4;
const ROUNDS: u32 = 11;
const FIRST_SIZES: u32 = 2;
/// One more than the largest literal that `count` can be compared with.
const LARGEST_SIZE: u32 = 9;
/// How far to search where no proof is attempted.
const BRIEF_SIZES: u32 = 3;
const SAMPLES_PER_ROUND: u32 = 60;
const SAMPLE_ROWS: usize = 4;
pub const REPLAY_STEPS: u64 = 400_000;
const SAMPLE_STEPS: u64 = 4_000;

pub enum Decision<'a, T> {
    Proved(Proof<'a>),
    /// What the interpreter made of a start.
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
    pub is_sat: bool,
    pub obstacle: Option<Obstacle>,
    pub failed_step: Option<FailedStep>,
}

/// Something other than a budget that stops a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Recursion,
    TooLarge,
    Memory,
    SolverError(String),
}

impl Attempts {
    pub(super) fn recursive() -> Self {
        Self {
            obstacle: Some(Obstacle::Recursion),
            ..Self::default()
        }
    }

    /// In words, for a goal whose loops are all coexecuted.
    pub fn explain(self, options: &Options) -> Undecided {
        reasons::for_property(self, Approach::Auto, &[], options)
    }
}

/// Looks in the interpreter for the goal's run from one start.
pub type Replay<'a, T> = dyn Fn(&Start, Exploration) -> Option<T> + 'a;

pub struct Portfolio<'a, 'b, T> {
    goal: &'b mut GoalContext<'a>,
    replay: &'b Replay<'b, T>,
    attempts: Attempts,
    /// The next size to search, for all types alike.
    next_size: u32,
    /// The same, for the types that nothing counts, while the others get what they need.
    next_uncounted_size: u32,
    /// Whether to keep to the plan given: no other models, and no runs that Z3 didn't find.
    is_confined: bool,
    rounds: u32,
    random: Pcg64Mcg,
}

impl<'a, 'b, T> Portfolio<'a, 'b, T> {
    pub fn new(goal: &'b mut GoalContext<'a>, replay: &'b Replay<'b, T>) -> Self {
        Self {
            attempts: Attempts {
                searched: goal.searched,
                ..Attempts::default()
            },
            next_size: goal.searched + 1,
            goal,
            replay,
            next_uncounted_size: 1,
            is_confined: false,
            rounds: ROUNDS,
            random: Pcg64Mcg::seed_from_u64(0),
        }
    }

    pub fn decide(mut self, plan: &ProofPlan) -> Decision<'a, T> {
        let havoc = ProofPlan::havoc(self.goal.of.action);
        if self.goal.conjecture.is_none() {
            self.is_confined = false;
            let found = self.search(&havoc, BRIEF_SIZES, FIRST_SEARCH_EFFORT);
            return match found.or_else(|| self.sample()) {
                Some(found) => Decision::Found(found),
                None => Decision::Open(Box::new(Attempts::recursive())),
            };
        }
        let mut proofs = ProofAttempts::new(self.goal, plan);
        if let Some(decision) = self.quick_tries(&mut proofs, plan) {
            return decision;
        }
        // Induction over every loop can succeed where a coexecution is too much for Z3, or has an
        // abstracted loop inside it. A cover check must coexecute its nest, and an abstracted loop
        // says nothing of whether two versions both commit.
        let can_fall_back = !self.is_confined
            && self.goal.loop_models(plan) != LoopModels::default()
            && !matches!(
                self.goal.goal,
                Goal::Interferes(_) | Goal::VersionsDiffer(_) | Goal::VersionsCommit(_)
            );
        let mut fallback = can_fall_back.then(|| ProofAttempts::new(self.goal, &havoc));
        self.goal.premises.widen();
        // Blaming contradictory rules must not assume what they imply.
        if self.goal.goal != Goal::Commits {
            self.goal.premises.empty = empty_sorts::of_goal(self.goal);
        }
        for round in 0..self.rounds {
            let growth = GROWTH.pow(round);
            let effort = FIRST_PROOF_EFFORT * growth;
            if let Some(proof) = proofs.attempt(self.goal, effort, &mut self.attempts) {
                return Decision::Proved(proof);
            }
            let largest = (FIRST_SIZES + 1 + round).min(LARGEST_SIZE);
            let search_effort = FIRST_SEARCH_EFFORT * growth;
            let found = (self.search_counted(plan, largest - 1, search_effort))
                .or_else(|| self.search_on(plan, largest, search_effort))
                .or_else(|| self.sample());
            if let Some(found) = found {
                return Decision::Found(found);
            }
            let is_futile =
                proofs.is_exact() && proofs.is_hopeless(self.goal) && self.attempts.is_sat;
            let mut fallback = fallback.as_mut().filter(|_| !is_futile);
            if let Some(fallback) = fallback
                .as_mut()
                .filter(|_| round > 0 || !proofs.is_exact())
                && let Some(proof) = fallback.attempt(self.goal, effort, &mut Attempts::default())
            {
                return Decision::Proved(proof);
            }
            self.attempts.timed_out = self.goal.solver.is_spent();
            let no_proof = proofs.is_hopeless(self.goal)
                && fallback.is_none_or(|fallback| fallback.is_hopeless(self.goal));
            if self.attempts.timed_out || (round > 0 && no_proof && self.next_size > LARGEST_SIZE) {
                break;
            }
        }
        Decision::Open(Box::new(self.attempts))
    }

    /// Only what [`Self::decide`] begins with.
    pub fn decide_briefly(mut self, plan: &ProofPlan) -> Decision<'a, T> {
        let mut proofs = ProofAttempts::new(self.goal, plan);
        let decision =
            (self.goal.conjecture.is_some()).then(|| self.quick_tries(&mut proofs, plan));
        (decision.flatten()).unwrap_or_else(|| Decision::Open(Box::new(self.attempts)))
    }

    pub fn decide_in_one_round(mut self, plan: &ProofPlan) -> Decision<'a, T> {
        self.rounds = 1;
        self.decide(plan)
    }

    /// Proves and searches under one plan alone, so that plans can be compared.
    pub fn decide_within(mut self, plan: &ProofPlan) -> Decision<'a, T> {
        self.is_confined = true;
        self.decide(plan)
    }

    /// Only searches, with every loop unrolled, up to one size.
    pub fn unroll(mut self, largest: u32) -> Decision<'a, T> {
        self.goal.least_bounds = Bounds::default();
        match self.search(&ProofPlan::havoc(self.goal.of.action), largest, u64::MAX) {
            Some(found) => Decision::Found(found),
            None => {
                self.attempts.timed_out = self.goal.solver.is_spent();
                Decision::Open(Box::new(self.attempts))
            }
        }
    }

    /// Searches the smallest sizes, and then among random starts.
    pub fn search_briefly(mut self, plan: &ProofPlan) -> Option<T> {
        let found = self.search(plan, BRIEF_SIZES, FIRST_SEARCH_EFFORT * GROWTH);
        found.or_else(|| self.sample())
    }

    /// What settles nearly every goal: one quick proof attempt, and the smallest stores.
    fn quick_tries(
        &mut self,
        proofs: &mut ProofAttempts<'a, '_>,
        plan: &ProofPlan,
    ) -> Option<Decision<'a, T>> {
        // Nearly every action commits, so there a search is the better first guess.
        if !matches!(self.goal.goal, Goal::Commits | Goal::VersionsCommit(_))
            && let Some(proof) = proofs.quick_proof(
                self.goal,
                &STRATEGIES[..1],
                FIRST_PROOF_EFFORT,
                &mut self.attempts,
            )
        {
            return Some(Decision::Proved(proof));
        }
        if let Some(found) = self.search(plan, FIRST_SIZES, FIRST_SEARCH_EFFORT) {
            return Some(Decision::Found(found));
        }
        // Inferring loop invariants is slow, and the goal may need none.
        if proofs.is_exact() || proofs.needs_invariants() {
            return None;
        }
        (proofs.quick_proof(
            self.goal,
            &STRATEGIES[1..2],
            SECOND_PROOF_EFFORT,
            &mut self.attempts,
        ))
        .map(Decision::Proved)
    }

    /// Gives what is counted the rows to turn each `count`, while all else stays small.
    fn search_counted(&mut self, plan: &ProofPlan, largest: u32, effort: u64) -> Option<T> {
        let counted = self.goal.counted_bounds();
        // The first sizes have had room for that much.
        if counted.at_least(FIRST_SIZES) == self.goal.least_bounds.at_least(FIRST_SIZES) {
            return None;
        }
        while self.next_uncounted_size <= largest && !self.goal.solver.is_spent() {
            match self.search_within(plan, counted.at_least(self.next_uncounted_size), effort) {
                Ok(Searched::Found(found)) => return Some(found),
                Ok(Searched::Absent | Searched::Unconfirmed) => self.next_uncounted_size += 1,
                Err(Halt::Solver(Stop::Effort | Stop::Deadline)) => break,
                Err(_) => self.next_uncounted_size = LARGEST_SIZE,
            }
        }
        None
    }

    /// Searches up to `largest`, and on from there while each size is cheap.
    fn search_on(&mut self, plan: &ProofPlan, mut largest: u32, effort: u64) -> Option<T> {
        while largest <= LARGEST_SIZE {
            let before = self.goal.solver.cost().resources;
            let found = self.search(plan, largest, effort);
            let spent = self.goal.solver.cost().resources - before;
            if found.is_some() || self.next_size <= largest || spent > effort / CHEAP_SHARE {
                return found;
            }
            largest += 1;
        }
        None
    }

    fn search(&mut self, plan: &ProofPlan, largest: u32, effort: u64) -> Option<T> {
        while self.next_size <= largest && !self.goal.solver.is_spent() {
            let size = self.next_size;
            match self.search_within(plan, self.goal.least_bounds.at_least(size), effort) {
                Ok(Searched::Found(found)) => return Some(found),
                Ok(Searched::Absent) => self.attempts.searched = size,
                Ok(Searched::Unconfirmed) => {}
                Err(Halt::Solver(Stop::Effort | Stop::Deadline)) => break,
                Err(_) => self.next_size = LARGEST_SIZE.max(largest),
            }
            self.next_size += 1;
        }
        None
    }

    fn search_within(
        &mut self,
        plan: &ProofPlan,
        bounds: Bounds,
        effort: u64,
    ) -> Result<Searched<T>, Halt> {
        let (replay, budget) = (self.replay, self.budget(REPLAY_STEPS));
        (self.goal).bounded_search(plan, bounds, effort, &|start, advice| {
            replay(start, budget.advised(advice))
        })
    }

    /// Random starts reach sizes at which the search has become too slow.
    fn sample(&mut self) -> Option<T> {
        let (model, action) = (self.goal.of.spec.model, self.goal.of.action);
        let budget = self.budget(SAMPLE_STEPS);
        let confirm = |start: &Start| (self.replay)(start, budget.into());
        for _ in 0..SAMPLES_PER_ROUND {
            if self.is_confined || self.goal.solver.is_spent() {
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
        let deadline = Some(self.goal.solver.deadline);
        Budget { steps, deadline }
    }
}
