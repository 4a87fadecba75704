//! Queries over small finite sorts, whose solutions are stores for the interpreter to try.

use super::decode::Decoder;
use super::goal::GoalContext;
use crate::encode::{Bounds, Encoder, Goal, SearchPlan};
use crate::evidence::{Assumptions, Halt, ProofPlan};
use crate::interpreter::{self, Start};
use crate::logic::{Grounding, Logic, Predicate, TooLarge};
use crate::model::Property;
use crate::solver::{Answer, Purpose, Request, Solver, Tactic};

const GROUND_NODE_LIMIT: usize = 1_500_000;
/// A model can be no real run: an encoding may be stricter than the definition.
const FALSE_ALARMS_PER_SIZE: usize = 6;

pub enum Searched<T> {
    Found(T),
    Absent,
    /// There were models, and the interpreter confirmed none.
    Unconfirmed,
}

impl<'a> GoalContext<'a> {
    /// Looks for the smallest start within the bounds that `confirm` accepts.
    pub fn bounded_search<T>(
        &mut self,
        plan: &ProofPlan,
        bounds: Bounds,
        effort: u64,
        confirm: &dyn Fn(&Start) -> Option<T>,
    ) -> Result<Searched<T>, Halt> {
        let (model, action) = (self.of.spec.model, self.of.action);
        let plan = SearchPlan::unrolling(action, plan.loop_models(action), bounds);
        let logic = Logic::default();
        let encoder = self.encoder(&logic, &plan);
        let goal = encoder.goal(&self.goal, &self.of.enforced)?;
        self.premises.rules(&encoder.mentioned());
        let mut grounding = self.ground(&encoder)?;
        grounding.assert(goal)?;
        let mut false_alarms = 0;
        while false_alarms < FALSE_ALARMS_PER_SIZE {
            let predicates = encoder.start_predicates();
            let values = match self.satisfy(Purpose::Search, &grounding, &predicates, effort)? {
                Some(values) => values,
                None if false_alarms == 0 => return Ok(Searched::Absent),
                None => break,
            };
            let start = Decoder::new(&encoder, &grounding.interpretation(&values)).start(action);
            // Only some rules were assumed. A real start satisfies them all.
            let broken = interpreter::broken_rules(model, &start.store);
            let missing: Vec<_> = (broken.iter())
                .filter(|&&id| self.premises.assumed.insert(id))
                .collect();
            for &&rule in &missing {
                grounding.assert(encoder.assumption(rule)?)?;
            }
            if !missing.is_empty() {
                continue;
            }
            let is_real = broken.is_empty() && interpreter::well_formed(model, action, &start);
            if let Some(found) = is_real.then(|| confirm(&start)).flatten() {
                return Ok(Searched::Found(found));
            }
            tracing::debug!(action = action.name, "a model failed replay");
            false_alarms += 1;
            grounding.exclude(&values, &predicates.concat(), &encoder.start_functions());
        }
        Ok(Searched::Unconfirmed)
    }

    /// The least bounds, with room for all that the action, the goal and the assumed rules `count`.
    pub fn counted_bounds(&self) -> Bounds {
        let (model, action) = (self.of.spec.model, self.of.action);
        let rules = self.premises.assumed.iter();
        let claims = rules.map(|&id| &model.rules[id].claim.formula);
        let own = match &self.goal {
            Goal::Violates(Property::Ensures(index)) => Some(&action.ensures[*index].formula),
            _ => None,
        };
        let mut bounds = self.least_bounds.clone();
        for (kind, members) in model.counts(action, claims.chain(own)) {
            bounds.raise(&kind, members);
        }
        bounds
    }

    pub fn encoder<'e>(&self, logic: &'e Logic, plan: &'e SearchPlan) -> Encoder<'e>
    where
        'a: 'e,
    {
        let (model, action) = (self.of.spec.model, self.of.action);
        Encoder::bounded(logic, model, action, plan, self.solver.deadline)
            .without(self.premises.empty.types().clone())
    }

    /// The assumed rules, over the encoder's sorts.
    pub fn ground<'e>(&self, encoder: &'e Encoder<'e>) -> Result<Grounding<'e>, TooLarge> {
        let size = |sort| encoder.size_of(sort);
        let mut grounding =
            Grounding::new(encoder.logic, size, GROUND_NODE_LIMIT).until(self.solver.deadline);
        for &rule in &self.premises.assumed {
            grounding.assert(encoder.assumption(rule)?)?;
        }
        Ok(grounding)
    }

    /// A solution with as few true facts as can be in each group of `fewest` in turn.
    pub fn satisfy(
        &self,
        purpose: Purpose,
        grounding: &Grounding,
        fewest: &[Vec<Predicate>],
        effort: u64,
    ) -> Result<Option<Vec<bool>>, Halt> {
        let limits = self.solver.limits(effort);
        let request = Request {
            read: grounding.atoms(),
            minimise: Vec::from_iter(fewest.iter().map(|group| grounding.atoms_of(group))),
            ..Request::new(grounding.script(), purpose, Tactic::Propositional, limits)
        };
        match self.solver.solve(&request).answer {
            Answer::Sat(values) => Ok(Some(values)),
            Answer::Unsat => Ok(None),
            Answer::Unknown(stop) => Err(Halt::Solver(stop)),
        }
    }
}
