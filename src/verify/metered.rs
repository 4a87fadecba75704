//! The solver as one goal sees it: within the goal's limits, logged, and asked nothing twice.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Cost, SpecContext};
use crate::evidence::Prover;
use crate::solver::{Answer, Limits, Purpose, Request, Response, Solver, Stop, Strategy, Tactic};

pub struct Metered<'a> {
    spec: &'a SpecContext<'a>,
    /// What the queries are about, for logs and file names.
    action: &'a str,
    topic: String,
    pub deadline: Instant,
    /// What is left of [`Options::work`](super::Options::work).
    work: Cell<u64>,
    cost: Cell<Cost>,
    /// The latest effort and answer for each unbounded query. Strategies and rounds often agree.
    asked: RefCell<HashMap<(String, Tactic), (u64, Answer)>>,
}

impl<'a> Metered<'a> {
    pub fn new(spec: &'a SpecContext<'a>, action: &'a str, topic: &str) -> Self {
        Self {
            spec,
            action,
            topic: topic.to_owned(),
            deadline: spec.deadline(Duration::ZERO),
            work: Cell::new(spec.options.work),
            cost: Cell::default(),
            asked: RefCell::default(),
        }
    }

    pub fn cost(&self) -> Cost {
        self.cost.get()
    }

    /// Whether the goal has used up its time or its work.
    pub fn is_spent(&self) -> bool {
        self.work.get() == 0 || Instant::now() >= self.deadline
    }

    pub fn limits(&self, effort: u64) -> Limits {
        Limits {
            effort,
            seed: self.spec.options.seed,
            deadline: self.deadline,
        }
    }

    pub fn prover<'s>(&'s self, strategies: &'s [Strategy], effort: u64) -> Prover<'s> {
        Prover {
            solver: self,
            strategies,
            limits: self.limits(effort),
            is_frugal: false,
        }
    }

    /// A search by a solver of the caller's own.
    pub fn search(&self, effort: u64, solve: impl FnOnce(Limits) -> Response) -> Answer {
        let response = match self.work.get() {
            0 => return Answer::Unknown(Stop::Deadline),
            left => solve(self.limits(effort.min(left))),
        };
        self.record(Purpose::Search, None, &response);
        response.answer
    }

    fn ask(&self, request: &Request) -> Response {
        let mut request = Cow::Borrowed(request);
        match self.work.get() {
            0 => return at_no_cost(Answer::Unknown(Stop::Deadline)),
            left if left < request.effort => request.to_mut().effort = left,
            _ => {}
        }
        let purpose = request.purpose;
        (self.spec.emitter).save([self.action, &self.topic, &purpose.to_string()], &request);
        let solver = &*self.spec.options.solver;
        let response = match &self.spec.memo {
            Some(memo) if purpose == Purpose::Proof => memo.solve(solver, &request),
            _ => solver.solve(&request),
        };
        self.record(purpose, Some(&request), &response);
        response
    }

    fn record(&self, purpose: Purpose, request: Option<&Request>, response: &Response) {
        let (time, resources) = (response.time, response.resources);
        self.cost.update(|cost| cost + Cost { time, resources });
        // A script's length stands for the work of building it.
        let bytes = request.map(|it| it.script.len());
        let work = resources.saturating_add(bytes.unwrap_or(0) as u64);
        self.work.update(|left| left.saturating_sub(work));
        let answer = match &response.answer {
            Answer::Sat(_) => "sat".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        };
        tracing::debug!(
            action = self.action,
            topic = self.topic,
            tactic = request.map(|it| tracing::field::debug(it.tactic)),
            bytes,
            ?time,
            resources,
            "{purpose}: {answer}"
        );
    }
}

impl Solver for Metered<'_> {
    fn solve(&self, request: &Request) -> Response {
        if request.purpose != Purpose::Proof {
            return self.ask(request);
        }
        let key = (request.script.clone(), request.tactic);
        match self.asked.borrow().get(&key) {
            Some((spent, Answer::Unknown(_))) if *spent < request.effort => {}
            Some((_, answer)) => return at_no_cost(answer.clone()),
            None => {}
        }
        let response = self.ask(request);
        (self.asked.borrow_mut()).insert(key, (request.effort, response.answer.clone()));
        response
    }
}

fn at_no_cost(answer: Answer) -> Response {
    Response {
        answer,
        time: Duration::ZERO,
        resources: 0,
    }
}
