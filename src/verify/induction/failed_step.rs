//! Showing where an induction fails.

use crate::encode::{Arrival, Encoder, Goal, LoopInvariants, Phase, SearchPlan};
use crate::evidence::{Halt, ProofPlan};
use crate::explain::{self, Iteration};
use crate::findings::FailedStep;
use crate::logic::Logic;
use crate::model::{Failure, Formula, Property};
use crate::solver::Purpose;
use crate::verify::decode::Decoder;
use crate::verify::goal::GoalContext;

const LARGEST_SIZE: u32 = 3;
const EFFORT: u64 = 2_000_000;

/// A smallest iteration that makes the goal's claim false, or at which the action fails.
pub fn find(goal: &GoalContext, plan: &ProofPlan, pool: &LoopInvariants) -> Option<FailedStep> {
    let (model, action) = (goal.of.spec.model, goal.of.action);
    let claim = match &goal.goal {
        Goal::Violates(Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) => {
            &model.rules[*id].claim.formula
        }
        Goal::Violates(Property::Ensures(index)) => &action.ensures[*index].formula,
        Goal::Violates(Property::Avoids(failure)) => {
            return smallest(goal, plan, pool, |encoder| encoder.failures(failure));
        }
        _ => return None,
    };
    pool.by_loop().find_map(|(id, invariants)| {
        let claims: &[Formula] = std::slice::from_ref(claim);
        let mut assumed = pool.clone();
        assumed.set(id, [invariants, claims].concat());
        smallest(goal, plan, &assumed, |encoder| {
            let logic = encoder.logic;
            let steps = encoder.checkpoints(id, Phase::Step, claims).into_iter();
            let broken = steps.map(|at| Arrival {
                path: logic.and([at.run.path, logic.not(logic.and(at.holds))]),
                ..at.run
            });
            broken.collect()
        })
    })
}

fn smallest(
    goal: &GoalContext,
    plan: &ProofPlan,
    invariants: &LoopInvariants,
    runs: impl Fn(&Encoder) -> Vec<Arrival>,
) -> Option<FailedStep> {
    (1..=LARGEST_SIZE).find_map(|size| {
        let logic = Logic::default();
        let models = goal.loop_models(plan).assuming(invariants);
        let plan = SearchPlan::new(models, goal.least_bounds.at_least(size));
        let encoder = goal.encoder(&logic, &plan);
        let mut runs = runs(&encoder);
        runs.retain(|run| run.turn.is_some());
        example(goal, &encoder, &runs).ok().flatten()
    })
}

fn example(
    goal: &GoalContext,
    encoder: &Encoder,
    runs: &[Arrival],
) -> Result<Option<FailedStep>, Halt> {
    let (model, action) = (goal.of.spec.model, goal.of.action);
    let mut grounding = goal.ground(encoder)?;
    grounding.assert(encoder.logic.or(runs.iter().map(|run| run.path)))?;
    let [rows, contents] = encoder.start_predicates();
    let fewest = [rows, encoder.arbitrary_predicates(), contents];
    let Some(values) = goal.satisfy(Purpose::Trial, &grounding, &fewest, EFFORT)? else {
        return Ok(None);
    };
    let values = grounding.interpretation(&values);
    let run = runs.iter().find(|run| values.holds(run.path, &[]));
    let Some((run, turn)) = run.and_then(|run| Some((run, run.turn.as_ref()?))) else {
        return Ok(None);
    };
    let mut relations = encoder.mentioned();
    relations.extend(model.footprint(action, &action.body).writes);
    let mut decoder = Decoder::new(encoder, &values);
    let iteration = Iteration {
        id: turn.id,
        before: decoder.store_with_variables(&turn.store, &relations),
        visited: decoder.members(&turn.done, None),
        member: decoder.atom(&encoder.element(&turn.key), &[]),
        after: decoder.store_with_variables(&run.store, &relations),
    };
    Ok(explain::failed_step(model, action, &iteration))
}
