//! All of an action's checks as one formula with no quantifier, from one pass over its statements.
//!
//! A quantifier becomes a Boolean, of which only its instances at a few *probes* are known. A loop is
//! one iteration from an arbitrary store. So the formula has more models than the action has runs:
//! an `unsat` stands, and a model says nothing. It settles most checks of a long action at once, and
//! most covers.
//!
//! Nothing about the path is ever asserted. Each *lemma* is true of every run, wherever the probes point.

mod commutation;
mod comparison;
mod delete;
mod exits;
mod expr;
mod havoc;
mod instance;
mod iteration;
mod member;
mod obligation;
mod own_rows;
mod quantifier;
mod run;
mod sets;
mod store;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::Instant;

use crate::logic::{Logic, Prop, Script, Style};
use crate::model::{Action, Model, Property, RuleId, StmtId, loops};
use crate::slicing::Outline;
use comparison::Comparison;
use member::Symbols;
pub use own_rows::has_plain_inside;
use quantifier::Quantifiers;
use store::Initial;

/// Z3 takes about a gigabyte for so many.
const MOST_NODES: usize = 300_000;
/// More makes the script twice as long, and no easier.
const MOST_FLATTENED: usize = 12;

pub struct Query {
    pub script: Script,
    /// For each claim, some Booleans of the script. If it is false, some model has one of them
    /// true. Z3 refutes them one by one much sooner than their disjunction. `None` where one is plainly true.
    pub cases: Vec<Option<Vec<String>>>,
    /// Of the start.
    pub assumed: BTreeSet<RuleId>,
}

/// What is known after a loop of the rows that its iterations delete.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoopDeletes {
    /// Those that the probe's iteration deletes are gone.
    Followed,
    Arbitrary,
}

/// `None` if it is too large, or the time runs out.
pub fn query(
    outline: &Outline,
    properties: &[Property],
    deletes: LoopDeletes,
    deadline: Instant,
) -> Option<Query> {
    let evaluator = Evaluator::new(outline.model, outline.action, deletes, deadline);
    let record = run::run(&evaluator, []);
    let ways = (properties.iter()).map(|it| evaluator.violations(&record, outline, it));
    evaluator.query(ways.collect())
}

/// The same, with cases for each of these loops, if it lacks a cover. One that fails [`has_plain_inside`] gets `None`.
pub fn query_for_covers(outline: &Outline, wanted: &[StmtId], deadline: Instant) -> Option<Query> {
    let (model, action) = (outline.model, outline.action);
    let evaluator = Evaluator::new(model, action, LoopDeletes::Arbitrary, deadline);
    let nest = |&id: &StmtId| {
        let each = (action.loop_at(id)).filter(|it| has_plain_inside(model, action, it))?;
        let inside = loops(&each.body).into_iter().map(|(stmt, _)| stmt.id);
        Some(Vec::from_iter(inside.chain([id])))
    };
    let nests = Vec::from_iter(wanted.iter().map(nest));
    let record = run::run(&evaluator, nests.iter().flatten().flatten().copied());
    let ways = |nest: &Option<Vec<StmtId>>| match nest {
        Some(ids) => Vec::from_iter(ids.iter().flat_map(|id| record.disturbances[id].clone())),
        None => vec![Prop::TRUE],
    };
    evaluator.query(nests.iter().map(ways).collect())
}

/// What all the values of one pass share.
struct Evaluator<'a> {
    model: &'a Model,
    action: &'a Action,
    loop_deletes: LoopDeletes,
    logic: Logic,
    symbols: Symbols,
    quantifiers: Quantifiers<'a>,
    comparison: Comparison<'a>,
    initial: Initial<'a>,
    lemmas: RefCell<Vec<Prop>>,
    assumed: RefCell<BTreeSet<RuleId>>,
    deadline: Instant,
    steps: Cell<u32>,
    has_given_up: Cell<bool>,
}

impl<'a> Evaluator<'a> {
    fn new(
        model: &'a Model,
        action: &'a Action,
        loop_deletes: LoopDeletes,
        deadline: Instant,
    ) -> Self {
        Self {
            model,
            action,
            loop_deletes,
            logic: Logic::flattening(MOST_FLATTENED),
            symbols: Symbols::new(model),
            quantifiers: Quantifiers::default(),
            comparison: Comparison::default(),
            initial: Initial::default(),
            lemmas: RefCell::default(),
            assumed: RefCell::default(),
            deadline,
            steps: Cell::new(0),
            has_given_up: Cell::new(action.recurses),
        }
    }

    /// For the ways in which each claim may be false.
    fn query(&self, claims: Vec<Vec<Prop>>) -> Option<Query> {
        let logic = &self.logic;
        let named = |way| {
            let flag = logic.predicate("case", &[]);
            self.lemma(logic.implies(logic.holds(flag, &[]), way));
            logic.name_of(flag)
        };
        let cases = |mut ways: Vec<Prop>| {
            ways.retain(|&it| it != Prop::FALSE);
            (!ways.contains(&Prop::TRUE)).then(|| ways.into_iter().map(named).collect())
        };
        let cases = claims.into_iter().map(cases).collect();
        self.instantiate_pairs();
        self.assume_rules_of_rows_read();
        self.tell_new_rows_apart();
        tracing::debug!(nodes = logic.size(), "instantiating");
        (!self.is_exhausted()).then(|| Query {
            script: logic.smtlib(&self.lemmas.take(), Style::Inlined),
            cases,
            assumed: self.assumed.take(),
        })
    }

    fn lemma(&self, lemma: Prop) {
        (self.lemmas.borrow_mut()).extend((lemma != Prop::TRUE).then_some(lemma));
    }

    /// Once it is, any value will do, since none is used.
    fn is_exhausted(&self) -> bool {
        self.steps.update(|steps| steps.wrapping_add(1));
        let is_late = || self.steps.get().is_multiple_of(1024) && Instant::now() >= self.deadline;
        if self.logic.size() > MOST_NODES || is_late() {
            self.has_given_up.set(true);
        }
        self.has_given_up.get()
    }
}
