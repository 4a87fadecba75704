//! Single solver calls: a proof attempt over every size, or a search at one size.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use super::action::Subject;
use super::cost::Cost;
use super::decode::Decoder;
use super::rules::Rules;
use super::strategy::Strategy;
use crate::encode::{Encoder, Goal, Plan};
use crate::interpreter::{self, Start};
use crate::logic::{Grounding, Logic, Predicate, Prop, Script, TooLarge};
use crate::model::EntityId;
use crate::solver::{self, Answer, Request, Stop, Tactic};

const GROUND_NODE_LIMIT: usize = 1_500_000;
/// A model can be no real run: an encoding may be stricter than the definition.
const FALSE_ALARMS_PER_SIZE: usize = 6;

/// The queries about one goal.
pub struct Inquiry<'a> {
    pub subject: &'a Subject<'a>,
    pub goal: Goal,
    /// What the goal is about, for logs and file names.
    topic: String,
    pub deadline: Instant,
    /// The rules that the queries assume. It only grows.
    pub assumed: Rules,
    /// The types that those rules are proved to leave empty.
    pub absent: BTreeSet<EntityId>,
    pub cost: Cell<Cost>,
    /// The latest effort and answer for each unbounded query. Strategies and rounds often agree.
    asked: RefCell<HashMap<(String, Tactic), (u64, Answer)>>,
}

/// Why a query has no answer.
#[derive(Debug)]
pub enum Halt {
    Solver(Stop),
    TooLarge,
}

impl From<TooLarge> for Halt {
    fn from(_: TooLarge) -> Self {
        Self::TooLarge
    }
}

pub enum Proof {
    Proved,
    /// The formula has a model, so no strategy will prove it from these assumptions.
    Refuted,
    Halted(Halt),
}

pub enum Hunt<T> {
    Found(T),
    Absent,
    /// There were models, and the interpreter confirmed none.
    Unconfirmed,
}

impl<'a> Inquiry<'a> {
    pub fn new(subject: &'a Subject<'a>, goal: Goal, topic: &str) -> Self {
        Self {
            subject,
            goal,
            topic: topic.to_owned(),
            deadline: subject.session.options.deadline(),
            assumed: Rules::new(),
            absent: BTreeSet::new(),
            cost: Cell::default(),
            asked: RefCell::default(),
        }
    }

    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Tries each strategy in turn on the inquiry's goal, or on a step towards it.
    pub fn prove(
        &mut self,
        goal: &Goal,
        plan: &Plan,
        strategies: &[Strategy],
        effort: u64,
    ) -> Proof {
        let logic = Logic::default();
        let encoder = self.encoder(&logic, plan, None);
        let assertions = self.pose(&encoder, goal).and_then(|goal| {
            let assumptions = self.assumed.iter().map(|&rule| encoder.assumption(rule));
            assumptions.chain([Ok(goal)]).collect::<Result<Vec<_>, _>>()
        });
        match assertions {
            Ok(assertions) => self.refute(&encoder, &assertions, strategies, effort),
            Err(TooLarge) => Proof::Halted(Halt::TooLarge),
        }
    }

    /// Shows that the assertions have no model of any size.
    pub fn refute(
        &self,
        encoder: &Encoder,
        assertions: &[Prop],
        strategies: &[Strategy],
        effort: u64,
    ) -> Proof {
        // Only the last level's model counts, since more axioms may rule out the others'.
        let mut proof = Proof::Refuted;
        for &detail in encoder.details() {
            let Ok(axioms) = encoder.closure_axioms(assertions, detail) else {
                return Proof::Halted(Halt::TooLarge);
            };
            let all = [assertions, &axioms].concat();
            proof = self.try_strategies(encoder.logic, &all, strategies, effort);
            if !matches!(
                proof,
                Proof::Refuted | Proof::Halted(Halt::Solver(Stop::Effort))
            ) {
                break;
            }
        }
        proof
    }

    fn try_strategies(
        &self,
        logic: &Logic,
        assertions: &[Prop],
        strategies: &[Strategy],
        effort: u64,
    ) -> Proof {
        if assertions.contains(&Prop::FALSE) {
            return Proof::Proved;
        }
        for &strategy in strategies {
            let script = strategy.script(logic, assertions);
            if !strategy.suits(&script) {
                continue;
            }
            match self.ask_once(self.request(script, strategy.tactic(), effort)) {
                Answer::Unsat => return Proof::Proved,
                Answer::Sat(_) => return Proof::Refuted,
                Answer::Unknown(Stop::Effort | Stop::GaveUp(_)) => {}
                Answer::Unknown(stop) => return Proof::Halted(Halt::Solver(stop)),
            }
        }
        Proof::Halted(Halt::Solver(Stop::Effort))
    }

    fn ask_once(&self, request: Request) -> Answer {
        let key = (request.script.clone(), request.tactic);
        match self.asked.borrow().get(&key) {
            Some((spent, Answer::Unknown(_))) if *spent < request.effort => {}
            Some((_, answer)) => return answer.clone(),
            None => {}
        }
        let answer = self.solve("proof", &request);
        (self.asked.borrow_mut()).insert(key, (request.effort, answer.clone()));
        answer
    }

    /// Looks for the smallest start, within `size` rows of each type, that `confirm` accepts.
    pub fn hunt<T>(
        &mut self,
        plan: &Plan,
        size: u32,
        effort: u64,
        confirm: &dyn Fn(&Start) -> Option<T>,
    ) -> Result<Hunt<T>, Halt> {
        let (model, action) = (self.subject.session.model, self.subject.action);
        let plan = plan.unrolled(action.loops().iter().map(|(stmt, _)| stmt.id), size);
        let logic = Logic::default();
        let encoder = self.encoder(&logic, &plan, Some(size));
        let goal = self.pose(&encoder, &self.goal.clone())?;
        let mut grounding = self.ground(&encoder, size)?;
        grounding.assert(goal)?;
        let mut false_alarms = 0;
        while false_alarms < FALSE_ALARMS_PER_SIZE {
            let predicates = encoder.start_predicates();
            let values = match self.satisfy("search", &grounding, &predicates, effort)? {
                Some(values) => values,
                None if false_alarms == 0 => return Ok(Hunt::Absent),
                None => break,
            };
            let start = Decoder::new(&encoder, &grounding.interpretation(&values)).start(action);
            // Only some rules were assumed. A real start satisfies them all.
            let broken = interpreter::broken_rules(model, &start.store);
            let missing: Vec<_> = broken
                .iter()
                .filter(|&&id| self.assumed.insert(id))
                .collect();
            for &&rule in &missing {
                grounding.assert(encoder.assumption(rule)?)?;
            }
            if !missing.is_empty() {
                continue;
            }
            let is_real = broken.is_empty() && interpreter::well_formed(model, action, &start);
            if let Some(found) = is_real.then(|| confirm(&start)).flatten() {
                return Ok(Hunt::Found(found));
            }
            tracing::debug!(
                action = action.name,
                topic = self.topic,
                "a model failed replay"
            );
            false_alarms += 1;
            grounding.exclude(&values, &predicates.concat(), &encoder.start_functions());
        }
        Ok(Hunt::Unconfirmed)
    }

    /// `size` is that of the sorts over which its formulas will be grounded, if they will.
    pub fn encoder<'e>(&self, logic: &'e Logic, plan: &'e Plan, size: Option<u32>) -> Encoder<'e>
    where
        'a: 'e,
    {
        let Subject {
            session, action, ..
        } = self.subject;
        Encoder::new(logic, session.model, action, plan, size, self.deadline)
            .without(self.absent.clone())
    }

    /// The assumed rules, over sorts of one size.
    pub fn ground<'e>(&self, encoder: &Encoder<'e>, size: u32) -> Result<Grounding<'e>, TooLarge> {
        let mut grounding = Grounding::new(encoder.logic, move |_| size, GROUND_NODE_LIMIT);
        for &rule in &self.assumed {
            grounding.assert(encoder.assumption(rule)?)?;
        }
        Ok(grounding)
    }

    /// A solution with as few true facts as can be in each group of `fewest` in turn.
    pub fn satisfy(
        &self,
        kind: &str,
        grounding: &Grounding,
        fewest: &[Vec<Predicate>],
        effort: u64,
    ) -> Result<Option<Vec<bool>>, Halt> {
        let mut request = self.request(grounding.script(), Tactic::Propositional, effort);
        request.read = grounding.atoms();
        request.minimise = fewest
            .iter()
            .map(|group| grounding.atoms_of(group))
            .collect();
        match self.solve(kind, &request) {
            Answer::Sat(values) => Ok(Some(values)),
            Answer::Unsat => Ok(None),
            Answer::Unknown(stop) => Err(Halt::Solver(stop)),
        }
    }

    /// Encodes a goal, and from then on assumes the rules near it.
    fn pose(&mut self, encoder: &Encoder, goal: &Goal) -> Result<Prop, TooLarge> {
        let goal = encoder.goal(goal, &self.subject.enforced)?;
        self.assumed
            .extend(self.subject.session.rules.near(&encoder.mentioned()));
        Ok(goal)
    }

    fn request(&self, script: Script, tactic: Tactic, effort: u64) -> Request {
        Request {
            script: script.text,
            assertions: script.assertions,
            tactic,
            effort,
            seed: self.subject.session.options.seed,
            deadline: self.deadline,
            read: Vec::new(),
            minimise: Vec::new(),
        }
    }

    fn solve(&self, kind: &str, request: &Request) -> Answer {
        let action = self.subject.action.name.as_str();
        self.subject
            .session
            .emitter
            .save([action, &self.topic, kind], request);
        let response = solver::solve(request);
        let (time, resources) = (response.time, response.resources);
        self.cost.update(|cost| cost + Cost { time, resources });
        let answer = match &response.answer {
            Answer::Sat(_) => "sat".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        };
        tracing::debug!(
            action,
            topic = self.topic,
            tactic = ?request.tactic,
            bytes = request.script.len(),
            time = ?response.time,
            resources = response.resources,
            "{kind}: {answer}"
        );
        response.answer
    }
}
