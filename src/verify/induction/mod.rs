//! Proofs through loops that can't be coexecuted, by induction over the visited members.
//!
//! Small stores sift the guessed invariants, and then show which few of them a goal needs. Only
//! the unbounded queries at the end prove anything: that those few hold on entry, that each
//! iteration keeps them, and that they rule the goal out.

mod failed_step;
mod pool;
mod trial;

use std::collections::BTreeSet;

pub use pool::Pools;

use super::query::{Halt, Inquiry, Proof};
use super::strategy::Strategy;
use crate::encode::{Goal, LoopModel, Phase, Plan};
use crate::findings::FailedStep;
use crate::logic::Logic;
use crate::model::{Failure, Property};
use crate::solver::Stop;
use trial::{Guess, Guesses, Trial, all_guesses};

const FIRST_SIZE: u32 = 2;
const LARGEST_SIZE: u32 = 4;
const TRIAL_EFFORT: u64 = 5_000_000;

/// One case of the proof. `None` is the goal itself.
type Obligation = Option<(Guess, Phase)>;

pub struct Induction {
    pool: Plan,
    /// The guesses that nothing has refuted yet.
    standing: Guesses,
    needed: Guesses,
    /// More assumptions keep these true, so they are forgotten only when one is taken away.
    proved: BTreeSet<Obligation>,
    /// The size at which to look next for needed guesses.
    size: u32,
}

impl Induction {
    pub fn new(inquiry: &Inquiry, plan: &Plan) -> Self {
        Self::over(pool::plausible(inquiry, plan))
    }

    /// The commonest proof, which needs no sifting: each iteration keeps the rule in question.
    pub fn of_rule_alone(inquiry: &Inquiry, plan: &Plan) -> Option<Self> {
        let Goal::Violates(Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) =
            inquiry.goal
        else {
            return None;
        };
        let rule = &inquiry.subject.session.model.rules[id].claim.formula;
        let mut pool = plan.clone();
        for (stmt, _) in inquiry.subject.action.loops() {
            if !plan.is_exact(stmt.id) {
                pool.set(stmt.id, LoopModel::Abstract(vec![rule.clone()]));
            }
        }
        Some(Self::over(pool))
    }

    fn over(pool: Plan) -> Self {
        Self {
            standing: all_guesses(&pool),
            pool,
            needed: Guesses::new(),
            proved: BTreeSet::new(),
            size: FIRST_SIZE,
        }
    }

    /// The plan with the invariants in use.
    pub fn plan(&self) -> Plan {
        self.pool
            .keeping(|id, index| self.needed.contains(&(id, index)))
    }

    /// An iteration, from a store that all the standing guesses allow, that spoils the goal.
    pub fn failed_step(&self, inquiry: &Inquiry) -> Option<FailedStep> {
        failed_step::find(
            inquiry,
            &self
                .pool
                .keeping(|id, index| self.standing.contains(&(id, index))),
        )
    }

    /// Each call that fails has looked at larger stores than the one before.
    pub fn attempt(
        &mut self,
        inquiry: &mut Inquiry,
        strategies: &[Strategy],
        effort: u64,
    ) -> Proof {
        loop {
            let is_last_resort = self.size > LARGEST_SIZE;
            if is_last_resort {
                self.needed = self.standing.clone();
            } else {
                match self.select(inquiry) {
                    Ok(true) => self.size += 1,
                    Ok(false) => return Proof::Refuted,
                    Err(_) => self.size = LARGEST_SIZE + 1,
                }
            }
            match self.discharge(inquiry, strategies, effort) {
                (Proof::Refuted, Some((guess, _))) if is_last_resort => self.discard(guess),
                (Proof::Refuted, _) if !is_last_resort => {}
                (Proof::Halted(Halt::Solver(Stop::Effort | Stop::GaveUp(_))), _)
                    if self.size == FIRST_SIZE + 1 => {}
                (proof, _) => return proof,
            }
        }
    }

    /// Adds guesses until they suffice at the current size. False if all of them would not.
    fn select(&mut self, inquiry: &Inquiry) -> Result<bool, Halt> {
        let (logic, tentative) = (Logic::default(), self.pool.tentative());
        let encoder = inquiry.encoder(&logic, &tentative, Some(self.size));
        let goal = encoder.goal(&inquiry.goal, &inquiry.subject.enforced)?;
        let mut trial = Trial::new(inquiry, &encoder, &self.pool, self.size, TRIAL_EFFORT)?;
        let known = self.needed.clone();
        while let Some(model) = trial.failure(goal, &self.needed, true)? {
            let mut spare = self.standing.difference(&self.needed).copied();
            if let Some(guess) = spare.find(|&guess| trial.is_waived_in(&model, guess)) {
                self.needed.insert(guess);
            } else if let Some(&guess) = self
                .needed
                .iter()
                .find(|&&guess| trial.lapses_in(&model, guess))
            {
                self.discard(guess);
            } else {
                return Ok(false);
            }
        }
        // A later guess can make an earlier one redundant.
        for guess in (&self.needed - &known).into_iter().rev() {
            let mut fewer = self.needed.clone();
            fewer.remove(&guess);
            if trial.failure(goal, &fewer, false)?.is_none() {
                self.needed = fewer;
            }
        }
        Ok(true)
    }

    fn discard(&mut self, guess: Guess) {
        self.standing.remove(&guess);
        self.needed.remove(&guess);
        self.proved.clear();
    }

    /// Proves every obligation, or stops at the first that resists.
    fn discharge(
        &mut self,
        inquiry: &mut Inquiry,
        strategies: &[Strategy],
        effort: u64,
    ) -> (Proof, Obligation) {
        let plan = self.plan();
        let mut obligations = vec![(None, inquiry.goal.clone())];
        for (id, claims) in self.pool.invariants() {
            let needed = claims
                .iter()
                .enumerate()
                .filter(|&(index, _)| self.needed.contains(&(id, index)));
            for (index, claim) in needed {
                for phase in [Phase::Entry, Phase::Step] {
                    obligations.push((
                        Some(((id, index), phase)),
                        Goal::Lapses(id, phase, claim.clone()),
                    ));
                }
            }
        }
        obligations.retain(|(obligation, _)| !self.proved.contains(obligation));
        for (obligation, goal) in obligations {
            match inquiry.prove(&goal, &plan, strategies, effort) {
                Proof::Proved => self.proved.insert(obligation),
                other => return (other, obligation),
            };
        }
        (Proof::Proved, None)
    }
}
