//! Proofs through loops that can't be coexecuted, by induction over the visited members.
//!
//! Small stores weed out the candidate invariants, and then show which few of them a goal needs.
//! Only the unbounded queries at the end prove anything: that those few hold on entry, that each
//! iteration keeps them, and that they rule the goal out.

mod failed_step;
mod houdini;
mod trial;

pub use houdini::CandidateCache;

use super::goal::{GoalContext, no_proof};
use crate::encode::{Goal, LoopInvariants};
use crate::evidence::{Case, Halt, Proof, ProofPlan, Unproved, Unsat};
use crate::findings::FailedStep;
use crate::logic::Logic;
use crate::model::{Failure, Property};
use crate::solver::{STRATEGIES, Stop};
use trial::{Candidate, Candidates, Trial, all_candidates};

const FIRST_SIZE: u32 = 2;
const LARGEST_SIZE: u32 = 4;

pub struct Induction<'a, 'p> {
    plan: &'p ProofPlan<'p>,
    pool: LoopInvariants,
    /// The candidates that nothing has refuted yet.
    standing: Candidates,
    needed: Candidates,
    /// More assumptions keep these true, so they are forgotten only when one is taken away.
    settled: Vec<Unsat<'a>>,
    /// The size at which to look next for needed candidates.
    size: u32,
}

impl<'a, 'p> Induction<'a, 'p> {
    pub fn new(goal: &GoalContext, plan: &'p ProofPlan<'p>) -> Self {
        Self::over(plan, houdini::plausible(goal, plan))
    }

    /// The commonest proof, which needs no weeding: each iteration keeps the rule in question.
    pub fn of_rule_alone(goal: &GoalContext, plan: &'p ProofPlan<'p>) -> Option<Self> {
        let Goal::Violates(Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) =
            goal.goal
        else {
            return None;
        };
        let rule = &goal.of.spec.model.rules[id].claim.formula;
        let (models, mut pool) = (goal.loop_models(plan), LoopInvariants::default());
        for (stmt, _) in goal.of.action.loops() {
            if !models.is_exact(stmt.id) {
                pool.set(stmt.id, vec![rule.clone()]);
            }
        }
        Some(Self::over(plan, pool))
    }

    fn over(plan: &'p ProofPlan<'p>, pool: LoopInvariants) -> Self {
        Self {
            plan,
            standing: all_candidates(&pool),
            pool,
            needed: Candidates::new(),
            settled: Vec::new(),
            size: FIRST_SIZE,
        }
    }

    /// An iteration, from a store that all the standing candidates allow, that spoils the goal.
    pub fn failed_step(&self, goal: &GoalContext) -> Option<FailedStep> {
        let standing = self.pool.keeping(|each| self.standing.contains(&each));
        failed_step::find(goal, self.plan, &standing)
    }

    /// Each call that fails has looked at larger stores than the one before.
    pub fn attempt(
        &mut self,
        goal: &mut GoalContext<'a>,
        effort: u64,
    ) -> Result<Proof<'a>, Unproved> {
        loop {
            let is_last_resort = self.size > LARGEST_SIZE;
            if is_last_resort {
                self.needed = self.standing.clone();
            } else {
                match self.select(goal) {
                    Ok(true) => self.size += 1,
                    Ok(false) => return Err(Unproved::Sat),
                    Err(_) => self.size = LARGEST_SIZE + 1,
                }
            }
            match self.discharge(goal, effort) {
                Ok(proof) => return Ok(proof),
                Err((Unproved::Sat, Some(candidate))) if is_last_resort => self.discard(candidate),
                Err((Unproved::Sat, _)) if !is_last_resort => {}
                Err((Unproved::Halted(Halt::Solver(Stop::Effort | Stop::GaveUp(_))), _))
                    if self.size == FIRST_SIZE + 1 => {}
                Err((failure, _)) => return Err(failure),
            }
        }
    }

    /// Adds candidates until they suffice at the current size. False if all of them would not.
    fn select(&mut self, goal: &GoalContext) -> Result<bool, Halt> {
        let (logic, plan) = (
            Logic::default(),
            trial::plan(goal, self.plan, &self.pool, self.size),
        );
        let encoder = goal.encoder(&logic, &plan);
        let reached = encoder.goal(&goal.goal, &goal.of.enforced)?;
        let mut trial = Trial::new(goal, &encoder, &self.pool)?;
        let known = self.needed.clone();
        while let Some(model) = trial.counterexample(reached, &self.needed, true)? {
            let mut spare = self.standing.difference(&self.needed).copied();
            let mut needed = self.needed.iter().copied();
            if let Some(candidate) = spare.find(|&each| trial.is_disabled_in(&model, each)) {
                self.needed.insert(candidate);
            } else if let Some(candidate) = needed.find(|&each| trial.fails_in(&model, each)) {
                self.discard(candidate);
            } else {
                return Ok(false);
            }
        }
        // A later candidate can make an earlier one redundant.
        for candidate in (&self.needed - &known).into_iter().rev() {
            let mut fewer = self.needed.clone();
            fewer.remove(&candidate);
            if trial.counterexample(reached, &fewer, false)?.is_none() {
                self.needed = fewer;
            }
        }
        Ok(true)
    }

    fn discard(&mut self, candidate: Candidate) {
        self.standing.remove(&candidate);
        self.needed.remove(&candidate);
        self.settled.clear();
    }

    /// Proves every case, or stops at the first that resists, and names any candidate that it is about.
    fn discharge(
        &mut self,
        goal: &mut GoalContext<'a>,
        effort: u64,
    ) -> Result<Proof<'a>, (Unproved, Option<Candidate>)> {
        let invariants = self.pool.keeping(|each| self.needed.contains(&each));
        for case in Proof::cases(&invariants) {
            if !(self.settled.iter()).any(|unsat| unsat.settles(&case, &invariants)) {
                let unsat =
                    goal.prove_case(case.clone(), self.plan, &invariants, &STRATEGIES, effort);
                let unsat = unsat.map_err(|failure| (failure, self.candidate_of(&case)))?;
                self.settled.push(unsat);
            }
        }
        Proof::new(&invariants, &self.settled).ok_or_else(|| (no_proof(), None))
    }

    fn candidate_of(&self, case: &Case) -> Option<Candidate> {
        let Case::Invariant(of_loop, _, claim) = case else {
            return None;
        };
        let mut needed = (self.pool.iter()).filter(|(each, _)| self.needed.contains(each));
        let found = needed.find(|((id, _), formula)| id == of_loop && *formula == claim);
        found.map(|(candidate, _)| candidate)
    }
}
