//! What all the queries about one goal share.

use std::collections::BTreeSet;

use super::ActionContext;
use super::metered::Metered;
use super::rules::Premises;
use crate::encode::{Bounds, Goal, LoopInvariants, LoopModels};
use crate::evidence::{Case, Conjecture, Halt, Proof, ProofPlan, Unproved, Unsat};
use crate::model::StmtId;
use crate::solver::{Stop, Strategy};

pub struct GoalContext<'a> {
    pub of: &'a ActionContext<'a>,
    pub goal: Goal,
    /// That no run reaches the goal. `None` where that can't be proved, and only searches are left.
    pub conjecture: Option<Conjecture<'a>>,
    pub premises: Premises<'a>,
    /// What every search has room for, however small.
    pub least_bounds: Bounds,
    /// No store with up to this many rows of a type has such a run.
    pub searched: u32,
    /// If so, a loop with no cover is arbitrary in a proof, and has no iteration in a search.
    pub has_covers_alone: bool,
    pub solver: Metered<'a>,
}

impl<'a> GoalContext<'a> {
    pub fn new(of: &'a ActionContext<'a>, goal: Goal, topic: &str) -> Self {
        Self::with_bounds(of, goal, topic, of.spec.least_bounds())
    }

    pub fn with_bounds(of: &'a ActionContext<'a>, goal: Goal, topic: &str, least: Bounds) -> Self {
        Self {
            of,
            conjecture: Conjecture::new(of.spec.model, of.action, goal.clone(), &of.enforced),
            goal,
            premises: Premises::new(of),
            least_bounds: least,
            searched: 0,
            has_covers_alone: false,
            solver: Metered::new(of.spec, &of.action.name, topic),
        }
    }

    /// The cover check of one loop in a nest.
    pub fn of_cover(
        of: &'a ActionContext<'a>,
        id: StmtId,
        nest: BTreeSet<StmtId>,
        topic: &str,
    ) -> Self {
        Self {
            conjecture: Conjecture::of_cover(of.spec.model, of.action, id, nest),
            ..Self::new(of, Goal::Interferes(id), topic)
        }
    }

    /// The models that a proof of this goal gives the loops, but for invariants.
    pub fn loop_models(&self, plan: &ProofPlan) -> LoopModels {
        match &self.conjecture {
            Some(conjecture) => conjecture.loop_models(plan),
            None => plan.loop_models(self.of.action),
        }
    }

    /// One query, with no loop invariants.
    pub fn prove(
        &mut self,
        plan: &ProofPlan,
        strategies: &[Strategy],
        effort: u64,
    ) -> Result<Proof<'a>, Unproved> {
        let none = LoopInvariants::default();
        let goal = self.prove_case(Case::Goal, plan, &none, strategies, effort)?;
        Proof::new(&none, &[goal]).ok_or_else(no_proof)
    }

    pub fn prove_case(
        &mut self,
        case: Case,
        plan: &ProofPlan,
        invariants: &LoopInvariants,
        strategies: &[Strategy],
        effort: u64,
    ) -> Result<Unsat<'a>, Unproved> {
        let conjecture = self.conjecture.as_ref().ok_or_else(no_proof)?;
        let prover = self.solver.prover(strategies, effort);
        prover.prove(conjecture, case, plan, invariants, &mut self.premises)
    }
}

/// Where `evidence` refuses a proof that was asked for in the wrong way.
pub fn no_proof() -> Unproved {
    let error = Stop::Error("its answers add up to no proof".to_owned());
    Unproved::Halted(Halt::Solver(error))
}
