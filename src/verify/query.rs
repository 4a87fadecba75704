//! Single solver calls: a proof attempt over every size, or a search at one size.

use std::time::Instant;

use super::action::Subject;
use super::decode::Decoder;
use super::rules::Rules;
use crate::encode::{Encoder, Goal, Plan};
use crate::interpreter::{self, Start};
use crate::logic::{Grounding, Logic, Prop, Script, Style, TooLarge};
use crate::solver::{self, Answer, Request, Stop, Tactic};

const GROUND_NODE_LIMIT: usize = 1_500_000;
/// A model can be no real run: an encoding may be stricter than the definition.
const FALSE_ALARMS_PER_SIZE: usize = 6;

/// One way of putting an unbounded query to Z3.
pub type Strategy = (Style, Tactic);

/// The queries about one goal.
pub struct Inquiry<'a> {
    pub subject: &'a Subject<'a>,
    pub goal: Goal,
    /// What the goal is about, for logs and file names.
    pub topic: String,
    pub deadline: Instant,
    /// The rules to assume besides those near the goal. It only grows.
    pub assumed: Rules,
}

pub enum Proof {
    Proved,
    /// The formula has a model, so no strategy will prove it from these assumptions.
    Refuted,
    Stopped(Stop),
    TooLarge,
}

pub enum Hunt<T> {
    Found(T),
    Absent,
    /// There were models, and the interpreter confirmed none.
    Unconfirmed,
    Stopped(Stop),
    TooLarge,
}

impl<'a> Inquiry<'a> {
    pub fn new(subject: &'a Subject<'a>, goal: Goal, topic: &str) -> Self {
        Self {
            subject,
            goal,
            topic: topic.to_owned(),
            deadline: subject.session.options.deadline(),
            assumed: Rules::new(),
        }
    }

    pub fn prove(&mut self, plan: &Plan, (style, tactic): Strategy, effort: u64) -> Proof {
        let logic = Logic::default();
        let Ok(assertions) = self.assertions(&self.encoder(&logic, plan)) else {
            return Proof::TooLarge;
        };
        if assertions.contains(&Prop::FALSE) {
            return Proof::Proved;
        }
        let request = self.request(logic.smtlib(&assertions, style), tactic, effort);
        match self.solve("proof", &request) {
            Answer::Unsat => Proof::Proved,
            Answer::Sat(_) => Proof::Refuted,
            Answer::Unknown(stop) => Proof::Stopped(stop),
        }
    }

    /// Looks for the smallest start, within `size` rows of each type, that `confirm` accepts.
    pub fn hunt<T>(
        &mut self,
        plan: &Plan,
        size: u32,
        effort: u64,
        confirm: &dyn Fn(&Start) -> Option<T>,
    ) -> Hunt<T> {
        let loops = self.subject.action.loops().into_iter();
        let plan = plan.unrolled(loops.map(|(stmt, _)| stmt.id), size);
        let logic = Logic::default();
        let encoder = self.encoder(&logic, &plan);
        self.hunt_with(&encoder, size, effort, confirm)
            .unwrap_or(Hunt::TooLarge)
    }

    fn hunt_with<T>(
        &mut self,
        encoder: &Encoder,
        size: u32,
        effort: u64,
        confirm: &dyn Fn(&Start) -> Option<T>,
    ) -> Result<Hunt<T>, TooLarge> {
        let (model, action) = (self.subject.session.model, self.subject.action);
        let mut grounding = Grounding::new(encoder.logic, move |_| size, GROUND_NODE_LIMIT);
        for assertion in self.assertions(encoder)? {
            grounding.assert(assertion)?;
        }
        let mut false_alarms = 0;
        while false_alarms < FALSE_ALARMS_PER_SIZE {
            let predicates = encoder.start_predicates();
            let mut request = self.request(grounding.script(), Tactic::Propositional, effort);
            request.read = grounding.atoms();
            request.minimise = predicates
                .iter()
                .map(|group| grounding.atoms_of(group))
                .collect();
            let values = match self.solve("search", &request) {
                Answer::Sat(values) => values,
                Answer::Unsat if false_alarms == 0 => return Ok(Hunt::Absent),
                Answer::Unsat => break,
                Answer::Unknown(stop) => return Ok(Hunt::Stopped(stop)),
            };
            let start = Decoder::new(encoder, &grounding.interpretation(&values)).start(action);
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

    pub fn encoder<'e>(&self, logic: &'e Logic, plan: &'e Plan) -> Encoder<'e>
    where
        'a: 'e,
    {
        let Subject {
            session, action, ..
        } = self.subject;
        Encoder::new(logic, session.model, action, plan, self.deadline)
    }

    fn assertions(&mut self, encoder: &Encoder) -> Result<Vec<Prop>, TooLarge> {
        let goal = encoder.goal(&self.goal, &self.subject.enforced)?;
        self.assumed
            .extend(self.subject.session.rules.near(&encoder.mentioned()));
        let assumptions = self.assumed.iter().map(|&rule| encoder.assumption(rule));
        assumptions.chain([Ok(goal)]).collect()
    }

    pub fn request(&self, script: Script, tactic: Tactic, effort: u64) -> Request {
        Request {
            script: script.text,
            assertions: script.assertions,
            tactic,
            effort,
            seed: 0,
            deadline: self.deadline,
            read: Vec::new(),
            minimise: Vec::new(),
        }
    }

    pub fn solve(&self, kind: &str, request: &Request) -> Answer {
        let action = self.subject.action.name.as_str();
        self.subject
            .session
            .emitter
            .save([action, &self.topic, kind], request);
        let response = solver::solve(request);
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
