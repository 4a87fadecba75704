//! The attempts to prove a goal under one plan.

use super::goal::GoalContext;
use super::induction::Induction;
use super::portfolio::{Attempts, Obstacle};
use crate::evidence::{Halt, Proof, ProofPlan, Unproved};
use crate::solver::{STRATEGIES, Stop, Strategy};

/// The effort at which a rule that resists proof as its own invariant is given company.
const PATIENCE: u64 = 800_000;

pub struct ProofAttempts<'a, 'p> {
    plan: &'p ProofPlan<'p>,
    /// Whether it abstracts no loop, and so loses nothing.
    is_exact: bool,
    /// Whether a quick proof has shown that the goal is possible with no loop invariants.
    needs_invariants: bool,
    /// Tried before `induction`, until it has a counterexample.
    rule_alone: Option<Induction<'a, 'p>>,
    induction: Option<Induction<'a, 'p>>,
    /// How many rules were assumed when a proof was last shown to be out of reach.
    hopeless_with: Option<usize>,
}

impl<'a, 'p> ProofAttempts<'a, 'p> {
    pub fn new(goal: &GoalContext, plan: &'p ProofPlan<'p>) -> Self {
        let models = goal.loop_models(plan);
        Self {
            plan,
            is_exact: (goal.of.action.loops().iter()).all(|(stmt, _)| models.is_exact(stmt.id)),
            needs_invariants: false,
            rule_alone: Induction::of_rule_alone(goal, plan),
            induction: None,
            hopeless_with: None,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub fn needs_invariants(&self) -> bool {
        self.needs_invariants
    }

    pub fn is_hopeless(&self, goal: &GoalContext) -> bool {
        self.hopeless_with == Some(goal.premises.assumed.len())
    }

    /// One query, with no loop invariants.
    pub fn quick_proof(
        &mut self,
        goal: &mut GoalContext<'a>,
        strategies: &[Strategy],
        effort: u64,
        attempts: &mut Attempts,
    ) -> Option<Proof<'a>> {
        match goal.prove(self.plan, strategies, effort) {
            Ok(proof) => return Some(proof),
            Err(failure) if self.is_exact => self.note(goal, failure, attempts),
            Err(failure) => self.needs_invariants |= matches!(failure, Unproved::Sat),
        }
        None
    }

    /// Every strategy, and induction over the loops that the plan abstracts.
    pub fn attempt(
        &mut self,
        goal: &mut GoalContext<'a>,
        effort: u64,
        attempts: &mut Attempts,
    ) -> Option<Proof<'a>> {
        if self.is_hopeless(goal) || goal.solver.is_spent() {
            return None;
        }
        let attempted = if self.is_exact {
            goal.prove(self.plan, &STRATEGIES, effort)
        } else {
            if let Some(rule_alone) = &mut self.rule_alone {
                match rule_alone.attempt(goal, effort) {
                    Ok(proof) => return Some(proof),
                    // Small stores bear it out, so more effort is likelier to help than more candidates.
                    Err(Unproved::Halted(Halt::Solver(Stop::Effort))) if effort < PATIENCE => {
                        return None;
                    }
                    Err(_) => self.rule_alone = None,
                }
            }
            // Candidates that failed for want of an assumption deserve another chance.
            if self.hopeless_with.take().is_some() {
                self.induction = None;
            }
            let induction = (self.induction).get_or_insert_with(|| Induction::new(goal, self.plan));
            let attempted = induction.attempt(goal, effort);
            if matches!(attempted, Err(Unproved::Sat)) && attempts.failed_step.is_none() {
                attempts.failed_step = induction.failed_step(goal);
            }
            attempted
        };
        attempted
            .map_err(|failure| self.note(goal, failure, attempts))
            .ok()
    }

    fn note(&mut self, goal: &GoalContext, failure: Unproved, attempts: &mut Attempts) {
        if goal.solver.is_spent() {
            return;
        }
        attempts.is_sat = matches!(failure, Unproved::Sat);
        attempts.obstacle = match failure {
            Unproved::Sat => None,
            Unproved::Halted(Halt::TooLarge) => Some(Obstacle::TooLarge),
            Unproved::Halted(Halt::Solver(stop)) => match stop {
                Stop::Effort | Stop::Deadline | Stop::GaveUp(_) => return,
                Stop::Memory => Some(Obstacle::Memory),
                Stop::Error(message) => Some(Obstacle::SolverError(message)),
            },
        };
        self.hopeless_with = Some(goal.premises.assumed.len());
    }
}
