//! Alternates proof attempts and searches, on growing budgets, until one settles a goal.
//!
//! Budgets are counted in work and not in time, so the same input takes the same path.
//! The deadline only cuts that path short.

use std::time::Instant;

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use super::query::{Hunt, Inquiry, Proof, Strategy};
use crate::encode::{Goal, Plan};
use crate::interpreter::{self, Budget, Search, Start};
use crate::logic::Style;
use crate::solver::{Stop, Tactic};

const STRATEGIES: [Strategy; 4] = [
    (Style::Inlined, Tactic::Quantified),
    (Style::Named, Tactic::Quantified),
    (Style::Inlined, Tactic::ModelBased),
    (Style::Named, Tactic::ModelBased),
];
const FIRST_PROOF_EFFORT: u64 = 200_000;
const FIRST_SEARCH_EFFORT: u64 = 2_000_000;
const GROWTH: u64 = 4;
const ROUNDS: u32 = 12;
const FIRST_SIZES: u32 = 3;
/// One more than the largest literal that `count` can be compared with.
const LARGEST_SIZE: u32 = 9;
const SAMPLES_PER_ROUND: u32 = 60;
const SAMPLE_ROWS: usize = 4;
const REPLAY_STEPS: u64 = 400_000;
const SAMPLE_STEPS: u64 = 4_000;

pub enum Decision<T> {
    /// There is no such run, from a store of any size.
    Impossible,
    /// The interpreter has run it.
    Found(T),
    Open(Attempts),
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
}

/// Looks in the interpreter for the goal's run from one start.
pub type Replay<'a, T> = dyn Fn(&Start, Budget) -> Search<T> + 'a;

pub struct Ladder<'a, 'b, T> {
    inquiry: &'b mut Inquiry<'a>,
    replay: &'b Replay<'b, T>,
    attempts: Attempts,
    /// How many rules were assumed when a proof was last shown to be out of reach.
    hopeless_with: Option<usize>,
    next_size: u32,
    random: Pcg64Mcg,
}

impl<'a, 'b, T> Ladder<'a, 'b, T> {
    pub fn new(inquiry: &'b mut Inquiry<'a>, replay: &'b Replay<'b, T>) -> Self {
        Self {
            inquiry,
            replay,
            attempts: Attempts::default(),
            hopeless_with: None,
            next_size: 1,
            random: Pcg64Mcg::seed_from_u64(0),
        }
    }

    /// Proves under `proof`, if given. Searches coexecute only the loops that `known` does.
    pub fn climb(mut self, proof: Option<&Plan>, known: &Plan) -> Decision<T> {
        // Nearly every action commits, so there a search is the better first guess.
        if self.inquiry.goal == Goal::Commits
            && let Some(found) = self.search(known, 2, FIRST_SEARCH_EFFORT)
        {
            return Decision::Found(found);
        }
        for round in 0..ROUNDS {
            let growth = GROWTH.pow(round.saturating_sub(1));
            let strategies = if round == 0 {
                &STRATEGIES[..1]
            } else {
                &STRATEGIES
            };
            if proof.is_some_and(|plan| self.prove(plan, strategies, FIRST_PROOF_EFFORT * growth)) {
                return Decision::Impossible;
            }
            let largest = (FIRST_SIZES + round).min(LARGEST_SIZE);
            let found = self.search(known, largest, FIRST_SEARCH_EFFORT * growth);
            if let Some(found) = found.or_else(|| (round > 0).then(|| self.sample()).flatten()) {
                return Decision::Found(found);
            }
            if self.is_late() {
                self.attempts.timed_out = true;
                break;
            }
            if round == 1 {
                let rules = &self.inquiry.subject.session.rules;
                self.inquiry.assumed = rules.widen(&self.inquiry.assumed);
            }
            if round > 1 && self.next_size > LARGEST_SIZE && (proof.is_none() || self.is_hopeless())
            {
                break;
            }
        }
        Decision::Open(self.attempts)
    }

    fn prove(&mut self, plan: &Plan, strategies: &[Strategy], effort: u64) -> bool {
        for &strategy in strategies {
            if self.is_hopeless() || self.is_late() {
                break;
            }
            let proof = self.inquiry.prove(plan, strategy, effort);
            self.attempts.refuted = matches!(proof, Proof::Refuted);
            let obstacle = match proof {
                Proof::Proved => return true,
                Proof::Stopped(Stop::Effort | Stop::Deadline | Stop::GaveUp(_)) => continue,
                Proof::TooLarge if self.is_late() => continue,
                Proof::Refuted => None,
                Proof::TooLarge => Some("the formula is too large to build".to_owned()),
                Proof::Stopped(Stop::Memory) => Some("Z3 reached its memory limit".to_owned()),
                Proof::Stopped(Stop::Error(message)) => Some(format!("Z3 failed: {message}")),
            };
            self.attempts.obstacle = obstacle;
            self.hopeless_with = Some(self.inquiry.assumed.len());
        }
        false
    }

    fn search(&mut self, plan: &Plan, largest: u32, effort: u64) -> Option<T> {
        let (replay, budget) = (self.replay, self.budget(REPLAY_STEPS));
        let confirm = |start: &Start| found(replay(start, budget));
        while self.next_size <= largest && !self.is_late() {
            let size = self.next_size;
            match self.inquiry.hunt(plan, size, effort, &confirm) {
                Hunt::Found(found) => return Some(found),
                Hunt::Absent => self.attempts.searched = size,
                Hunt::Unconfirmed => {}
                Hunt::Stopped(Stop::Effort | Stop::Deadline) => break,
                Hunt::Stopped(_) | Hunt::TooLarge => self.next_size = LARGEST_SIZE,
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
        let confirm = |start: &Start| found((self.replay)(start, budget));
        for _ in 0..SAMPLES_PER_ROUND {
            if self.is_late() {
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

    fn is_hopeless(&self) -> bool {
        self.hopeless_with == Some(self.inquiry.assumed.len())
    }

    fn is_late(&self) -> bool {
        Instant::now() >= self.inquiry.deadline
    }
}

fn found<T>(search: Search<T>) -> Option<T> {
    match search {
        Search::Found(found) => Some(found),
        Search::Absent | Search::GaveUp => None,
    }
}
