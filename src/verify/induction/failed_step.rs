//! Showing where an induction fails.

use crate::encode::{Arrival, Encoder, Goal, LoopModel, Phase, Plan};
use crate::explain::{self, Iteration};
use crate::findings::FailedStep;
use crate::logic::Logic;
use crate::model::{Failure, Formula, Property};
use crate::verify::decode::Decoder;
use crate::verify::query::{Halt, Inquiry};

const LARGEST_SIZE: u32 = 3;
const EFFORT: u64 = 2_000_000;

/// A smallest iteration that makes the goal's claim false, or at which the action fails.
pub fn find(inquiry: &Inquiry, pool: &Plan) -> Option<FailedStep> {
    let (model, action) = (inquiry.subject.session.model, inquiry.subject.action);
    let claim = match &inquiry.goal {
        Goal::Violates(Property::Invariant(id) | Property::Avoids(Failure::Constraint(id))) => {
            &model.rules[*id].claim.formula
        }
        Goal::Violates(Property::Ensures(index)) => &action.ensures[*index].formula,
        Goal::Violates(Property::Avoids(failure)) => {
            return smallest(inquiry, pool, |encoder| encoder.failures(failure));
        }
        _ => return None,
    };
    pool.invariants().find_map(|(id, invariants)| {
        let claims: &[Formula] = std::slice::from_ref(claim);
        let mut plan = pool.clone();
        plan.set(id, LoopModel::Abstract([invariants, claims].concat()));
        smallest(inquiry, &plan, |encoder| {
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
    inquiry: &Inquiry,
    plan: &Plan,
    runs: impl Fn(&Encoder) -> Vec<Arrival>,
) -> Option<FailedStep> {
    (1..=LARGEST_SIZE).find_map(|size| {
        let logic = Logic::default();
        let encoder = inquiry.encoder(&logic, plan, Some(size));
        let mut runs = runs(&encoder);
        runs.retain(|run| run.turn.is_some());
        example(inquiry, &encoder, &runs, size).ok().flatten()
    })
}

fn example(
    inquiry: &Inquiry,
    encoder: &Encoder,
    runs: &[Arrival],
    size: u32,
) -> Result<Option<FailedStep>, Halt> {
    let (model, action) = (inquiry.subject.session.model, inquiry.subject.action);
    let mut grounding = inquiry.ground(encoder, size)?;
    grounding.assert(encoder.logic.or(runs.iter().map(|run| run.path)))?;
    let [rows, contents] = encoder.start_predicates();
    let fewest = [rows, encoder.arbitrary_predicates(), contents];
    let Some(values) = inquiry.satisfy("trial", &grounding, &fewest, EFFORT)? else {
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
