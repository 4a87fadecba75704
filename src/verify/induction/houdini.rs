//! The candidate invariants that small stores don't refute, by the Houdini algorithm: drop each
//! that fails although all the standing ones are assumed, until none does.

use std::sync::{Mutex, PoisonError};

use super::trial::{self, Candidates, Trial, all_candidates};
use crate::encode::{LoopInvariants, LoopModels};
use crate::evidence::{Halt, ProofPlan, Rules};
use crate::infer;
use crate::logic::{Logic, Prop};
use crate::verify::goal::GoalContext;

const SIZES: [u32; 2] = [1, 2];

/// An action's checks mostly start from the same candidates and assumptions, so they share the work.
#[derive(Default)]
pub struct CandidateCache(Mutex<Vec<(Inputs, LoopInvariants)>>);

type Inputs = (LoopModels, LoopInvariants, Rules);

/// For each loop that the plan abstracts.
pub fn plausible(goal: &GoalContext, plan: &ProofPlan) -> LoopInvariants {
    let models = goal.loop_models(plan);
    let mut pool = candidates(goal, &models);
    let key = (models, pool.clone(), goal.premises.assumed.clone());
    let cache = || (goal.of.candidates.0.lock()).unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = cache().iter().find(|(known, _)| *known == key) {
        return pool.clone();
    }
    for size in SIZES {
        let mut standing = all_candidates(&pool);
        let weeded = weed(goal, plan, &pool, size, &mut standing);
        pool = pool.keeping(|each| standing.contains(&each));
        if weeded.is_err() {
            break;
        }
    }
    if !goal.solver.is_spent() {
        cache().push((key, pool.clone()));
    }
    pool
}

fn candidates(goal: &GoalContext, models: &LoopModels) -> LoopInvariants {
    let (model, action) = (goal.of.spec.model, goal.of.action);
    // What comes after the statement that holds the goal's target can't matter.
    let target = goal.goal.target();
    let holder = (action.body.iter()).find(|stmt| target.is_some_and(|id| stmt.contains(id)));
    let mut pool = LoopInvariants::default();
    for (stmt, each) in action.loops() {
        let matters = holder.is_none_or(|holder| stmt.id < holder.id || holder.contains(stmt.id));
        if matters && !models.is_exact(stmt.id) {
            let rules = &goal.premises.assumed;
            pool.set(
                stmt.id,
                infer::candidates(model, action, stmt.id, each, rules),
            );
        }
    }
    pool
}

fn weed(
    goal: &GoalContext,
    plan: &ProofPlan,
    pool: &LoopInvariants,
    size: u32,
    standing: &mut Candidates,
) -> Result<(), Halt> {
    let (logic, plan) = (Logic::default(), trial::plan(goal, plan, pool, size));
    let encoder = goal.encoder(&logic, &plan);
    let mut trial = Trial::new(goal, &encoder, pool)?;
    while let Some(model) = trial.counterexample(Prop::FALSE, standing, false)? {
        let before = standing.len();
        standing.retain(|&candidate| !trial.fails_in(&model, candidate));
        // Only a wrong model refutes none, and it would come again.
        if standing.len() == before {
            break;
        }
    }
    Ok(())
}
