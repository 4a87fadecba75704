//! One way of modelling an action's loops, and the attempts to prove a goal that way.

use super::induction::Induction;
use super::ladder::Attempts;
use super::query::{Halt, Inquiry, Proof};
use super::strategy::Strategy;
use crate::encode::Plan;
use crate::solver::Stop;

/// The effort at which a rule that resists proof as its own invariant is given company.
const PATIENCE: u64 = 800_000;

pub struct Route {
    plan: Plan,
    /// Whether it abstracts no loop, and so loses nothing.
    is_exact: bool,
    /// Whether a glance has shown that the goal is possible with no loop invariants.
    needs_invariants: bool,
    /// Tried before `induction`, until it is refuted.
    shortcut: Option<Induction>,
    induction: Option<Induction>,
    /// How many rules were assumed when a proof was last shown to be out of reach.
    hopeless_with: Option<usize>,
}

impl Route {
    pub fn new(inquiry: &Inquiry, plan: Plan) -> Self {
        let loops = inquiry.subject.action.loops();
        Self {
            is_exact: loops.iter().all(|(stmt, _)| plan.is_exact(stmt.id)),
            shortcut: Induction::of_rule_alone(inquiry, &plan),
            plan,
            needs_invariants: false,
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

    pub fn is_hopeless(&self, inquiry: &Inquiry) -> bool {
        self.hopeless_with == Some(inquiry.assumed.len())
    }

    /// A quick try with no loop invariants. Returns the plan under which the goal is impossible.
    pub fn glance(
        &mut self,
        inquiry: &mut Inquiry,
        strategies: &[Strategy],
        effort: u64,
        attempts: &mut Attempts,
    ) -> Option<Plan> {
        match inquiry.prove(&inquiry.goal.clone(), &self.plan, strategies, effort) {
            Proof::Proved => return Some(self.plan.clone()),
            other if self.is_exact => self.note(inquiry, other, attempts),
            other => self.needs_invariants |= matches!(other, Proof::Refuted),
        }
        None
    }

    pub fn attempt(
        &mut self,
        inquiry: &mut Inquiry,
        strategies: &[Strategy],
        effort: u64,
        attempts: &mut Attempts,
    ) -> Option<Plan> {
        if self.is_hopeless(inquiry) || inquiry.is_late() {
            return None;
        }
        let (proof, plan) = if self.is_exact {
            let proof = inquiry.prove(&inquiry.goal.clone(), &self.plan, strategies, effort);
            (proof, self.plan.clone())
        } else {
            if let Some(shortcut) = &mut self.shortcut {
                match shortcut.attempt(inquiry, strategies, effort) {
                    Proof::Proved => return Some(shortcut.plan()),
                    // Small stores bear it out, so more effort is likelier to help than more guesses.
                    Proof::Halted(Halt::Solver(Stop::Effort)) if effort < PATIENCE => return None,
                    _ => self.shortcut = None,
                }
            }
            // Guesses that were refuted for want of an assumption deserve another chance.
            if self.hopeless_with.take().is_some() {
                self.induction = None;
            }
            let induction = self
                .induction
                .get_or_insert_with(|| Induction::new(inquiry, &self.plan));
            let proof = induction.attempt(inquiry, strategies, effort);
            if matches!(proof, Proof::Refuted) && attempts.failed_step.is_none() {
                attempts.failed_step = induction.failed_step(inquiry);
            }
            (proof, induction.plan())
        };
        match proof {
            Proof::Proved => return Some(plan),
            other => self.note(inquiry, other, attempts),
        }
        None
    }

    fn note(&mut self, inquiry: &Inquiry, proof: Proof, attempts: &mut Attempts) {
        if inquiry.is_late() {
            return;
        }
        attempts.refuted = matches!(proof, Proof::Refuted);
        attempts.obstacle = match proof {
            Proof::Proved
            | Proof::Halted(Halt::Solver(Stop::Effort | Stop::Deadline | Stop::GaveUp(_))) => {
                return;
            }
            Proof::Refuted => None,
            Proof::Halted(Halt::TooLarge) => Some("the formula is too large to build".to_owned()),
            Proof::Halted(Halt::Solver(Stop::Memory)) => {
                Some("Z3 reached its memory limit".to_owned())
            }
            Proof::Halted(Halt::Solver(Stop::Error(message))) => {
                Some(format!("Z3 failed: {message}"))
            }
        };
        self.hopeless_with = Some(inquiry.assumed.len());
    }
}
