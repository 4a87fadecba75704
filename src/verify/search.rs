//! Queries over small finite sorts, whose solutions are stores for the interpreter to try.

use super::decode::Decoder;
use super::goal::GoalContext;
use super::model_advice::ModelAdvice;
use crate::encode::{Bounds, Encoder, Goal, SearchPlan};
use crate::evidence::{Assumptions, Halt, ProofPlan};
use crate::interpreter::{self, Advice, Start};
use crate::logic::{Grounding, Logic, Predicate, Prop, TooLarge};
use crate::model::Property;
use crate::solver::{Answer, Incremental, Purpose, Request, Solver, Tactic};

/// It bounds the memory. On Tracks, Huginn and Maybe no formula of half this size has had a model found.
const GROUND_NODE_LIMIT: usize = 600_000;
/// A model can be no real run: an encoding may be stricter than the definition.
const FALSE_ALARMS_PER_SIZE: usize = 6;

pub enum Searched<T> {
    Found(T),
    Absent,
    /// There were models, and the interpreter confirmed none.
    Unconfirmed,
}

/// The starts that keep every rule, and from which the encoded runs are possible.
pub struct Finder<'f, 'a> {
    goal: &'f mut GoalContext<'a>,
    encoder: &'f Encoder<'f>,
    grounding: Grounding<'f>,
    /// Z3 takes the others, as it finds the very smallest start.
    incremental: Option<Incremental>,
    last: Vec<bool>,
}

impl<'f, 'a> Finder<'f, 'a> {
    /// For an encoder that has built the formulas to be required.
    pub fn new(goal: &'f mut GoalContext<'a>, encoder: &'f Encoder<'f>) -> Result<Self, TooLarge> {
        goal.premises.rules(&encoder.mentioned());
        let is_incremental = goal.of.spec.options.shortcuts && !goal.of.is_short();
        Ok(Self {
            incremental: is_incremental.then(Incremental::default),
            grounding: goal.ground(encoder)?,
            goal,
            encoder,
            last: Vec::new(),
        })
    }

    pub fn require(&mut self, prop: Prop) -> Result<(), TooLarge> {
        self.grounding.assert(prop)
    }

    /// Shows `read` the smallest model, if there is one. The inner `None` is for one that is no start.
    pub fn next<T>(
        &mut self,
        effort: u64,
        read: impl FnOnce(&Start, &ModelAdvice) -> T,
    ) -> Result<Option<Option<T>>, Halt> {
        let (model, action) = (self.goal.of.spec.model, self.goal.of.action);
        loop {
            let (goal, fewest) = (&mut *self.goal, self.encoder.start_predicates());
            let solved = match &mut self.incremental {
                Some(solver) => values((goal.solver).search(effort, |limits| {
                    solver.solve(&self.grounding, &fewest, limits)
                })),
                None => goal.satisfy(Purpose::Search, &self.grounding, &fewest, effort),
            };
            match solved? {
                Some(values) => self.last = values,
                None => return Ok(None),
            }
            let values = self.grounding.interpretation(&self.last);
            let mut decoder = Decoder::new(self.encoder, &values);
            let start = decoder.start(action);
            // Only some rules were assumed. A real start satisfies them all.
            let broken = interpreter::broken_rules(model, &start.store);
            let missing =
                Vec::from_iter((broken.iter()).filter(|&&id| goal.premises.assumed.insert(id)));
            if missing.is_empty() {
                let is_real = broken.is_empty() && interpreter::well_formed(model, action, &start);
                return Ok(Some(is_real.then(|| read(&start, &decoder.advice()))));
            }
            for &rule in missing {
                self.grounding.assert(self.encoder.assumption(rule)?)?;
            }
        }
    }

    fn exclude_last(&mut self) {
        let (predicates, functions) = (
            self.encoder.start_predicates(),
            self.encoder.start_functions(),
        );
        (self.grounding).exclude(&self.last, &predicates.concat(), &functions);
    }
}

impl<'a> GoalContext<'a> {
    /// Looks for the smallest start within the bounds that `confirm` accepts.
    pub fn bounded_search<T>(
        &mut self,
        plan: &ProofPlan,
        bounds: Bounds,
        effort: u64,
        confirm: &dyn Fn(&Start, &dyn Advice) -> Option<T>,
    ) -> Result<Searched<T>, Halt> {
        let action = self.of.action;
        let loops = plan.loop_models(action);
        let plan = match self.has_covers_alone {
            true => SearchPlan::skipping(action, loops, bounds),
            false => SearchPlan::unrolling(action, loops, bounds),
        };
        let plan = plan.flat(self.of.is_long());
        let logic = Logic::default();
        let encoder = self.encoder(&logic, &plan);
        let goal = encoder.goal(&self.goal, &self.of.enforced)?;
        let mut finder = Finder::new(self, &encoder)?;
        finder.require(goal)?;
        for false_alarms in 0..FALSE_ALARMS_PER_SIZE {
            match finder.next(effort, |start, advice| confirm(start, advice))? {
                Some(Some(Some(found))) => return Ok(Searched::Found(found)),
                Some(_) => finder.exclude_last(),
                None if false_alarms == 0 => return Ok(Searched::Absent),
                None => break,
            }
            tracing::debug!(action = action.name, "a model failed replay");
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
            .merging(self.of.redundant.types_in(action, &self.goal))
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
        values(self.solver.solve(&request).answer)
    }
}

fn values(answer: Answer) -> Result<Option<Vec<bool>>, Halt> {
    match answer {
        Answer::Sat(values) => Ok(Some(values)),
        Answer::Unsat => Ok(None),
        Answer::Unknown(stop) => Err(Halt::Solver(stop)),
    }
}
