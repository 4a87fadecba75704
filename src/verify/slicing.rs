//! A first try at a proof, on a slice of an action that has many guards.

use super::goal::GoalContext;
use super::rules::Premises;
use crate::encode::{LoopInvariants, Relevance};
use crate::evidence::{Case, Proof, ProofPlan};
use crate::solver::STRATEGIES;

/// Fewer guards cost less than the query that a failed try wastes.
const FEWEST_DROPPED: usize = 8;
const EFFORT: u64 = 400_000;

/// A failure says nothing, since a slice has more runs. The try counts towards the goal's limits.
pub fn prove<'a>(goal: &GoalContext<'a>, plan: &ProofPlan) -> Option<Proof<'a>> {
    let (spec, action) = (goal.of.spec, goal.of.action);
    let conjecture = goal
        .conjecture
        .as_ref()
        .filter(|_| spec.options.shortcuts)?;
    let is_long = action.variables.len() >= FEWEST_DROPPED;
    let tries = [
        (Relevance::Writes, &STRATEGIES[..1]),
        (Relevance::Reads, &STRATEGIES[..2]),
    ];
    let mut most_dropped = usize::MAX;
    (tries.into_iter().skip(usize::from(!is_long))).find_map(|(relevance, strategies)| {
        let (sliced, dropped) = conjecture.sliced(relevance)?;
        let is_new = std::mem::replace(&mut most_dropped, dropped) > dropped;
        if !is_new || dropped < FEWEST_DROPPED {
            return None;
        }
        let (none, mut premises) = (LoopInvariants::default(), Premises::new(&spec.topics));
        let prover = goal.solver.prover(strategies, EFFORT);
        let unsat = prover.prove(&sliced, Case::Goal, plan, &none, &mut premises);
        Proof::new(&none, &[unsat.ok()?])
    })
}
