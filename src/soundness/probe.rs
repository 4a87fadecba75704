//! Turns a real run into the claim that it never happens, which the prover must not prove.
//!
//! A random invariant seldom depends on the one fact that a faulty encoding gets wrong. Such a
//! claim depends on nearly every fact.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_pcg::Pcg64;

use super::{BRIEF_WORK, within};
use crate::findings::CheckVerdict;
use crate::interpreter::{
    Atom, Budget, Delta, Fact, Outcomes, Start, Store, outcomes, sample_start,
};
use crate::model::{
    Action, Claim, Comparison, Failure, Formula, Kind, Model, Multiplicity, RuleKind, SetExpr,
    SetOp, Step, Stmt, StmtId, StmtKind, Table, Type, Variable, statements,
};
use crate::verify::{self, Approach};

const SAMPLES: usize = 25;
const ROWS: usize = 2;
const BUDGET: Budget = Budget::steps(3_000);

/// The run that changes the most, and one from the start that has the most different ends; then
/// the same among the runs that stop short and keep some writes.
pub fn eventful_runs(model: &Model, action: &Action, seed: u64) -> Vec<(Start, Store)> {
    let mut runs = eventful(model, action, seed, |all| all.committed);
    if !action.atomic {
        runs.extend(eventful(model, action, seed, |all| all.kept));
    }
    runs
}

pub fn eventful(
    model: &Model,
    action: &Action,
    seed: u64,
    ends: fn(Outcomes) -> BTreeSet<Store>,
) -> Vec<(Start, Store)> {
    let mut random = Pcg64::seed_from_u64(seed);
    let starts = (0..SAMPLES).filter_map(|_| sample_start(model, action, ROWS, &mut random));
    let all: Vec<(Start, BTreeSet<Store>)> = starts
        .filter_map(|start| Some((ends(outcomes(model, action, &start, BUDGET)?), start)))
        .map(|(mut ends, start)| {
            // What binds a run that stops short must be true at the start.
            ends.retain(|end| action.atomic || *end != start.store);
            (start, ends)
        })
        .collect();
    let runs = all
        .iter()
        .flat_map(|(start, ends)| ends.iter().map(move |end| (start, end)));
    let largest = runs.max_by_key(|(start, end)| {
        let delta = Delta::between(&start.store, end);
        delta.created.len() + delta.deleted.len()
    });
    let forked = all
        .iter()
        .filter(|(_, ends)| ends.len() > 1)
        .max_by_key(|(_, ends)| ends.len());
    let forked = forked.and_then(|(start, ends)| Some((start, ends.iter().choose(&mut random)?)));
    let chosen = largest.into_iter().chain(forked);
    chosen
        .map(|(start, end)| (start.clone(), end.clone()))
        .collect()
}

/// The prover's verdict on "from `start`, the action never ends like `end`".
pub fn denial(
    model: &Model,
    action: &Action,
    start: &Start,
    end: &Store,
    approach: Approach,
) -> CheckVerdict {
    let probed = denying(model, action, start, end);
    let options = within(BRIEF_WORK).property("probe").approach(approach);
    let mut report = verify::check(&probed, &options).expect("the start keeps the rules");
    report.checks.pop().expect("a verdict on the probe").verdict
}

/// The action, with an assert of an `if`'s condition or of its opposite in place of that `if`.
pub fn asserting(action: &Action, id: StmtId, holds: bool) -> (Action, Failure) {
    let mut action = action.clone();
    let mut pending = vec![&mut action.body];
    while let Some(block) = pending.pop() {
        for stmt in block {
            if let (true, StmtKind::If(test, ..)) = (stmt.id == id, &stmt.kind) {
                stmt.kind = StmtKind::Assert(Claim {
                    name: "probe".to_owned(),
                    formula: truth(holds, test.clone()),
                    span: stmt.span,
                });
            }
            pending.extend(stmt.kind.blocks_mut());
        }
    }
    (action, Failure::Assert("probe".to_owned()))
}

/// A model whose one action has that claim as its one postcondition.
pub fn denying(model: &Model, action: &Action, start: &Start, end: &Store) -> Model {
    let mut probe = Probe {
        model,
        action: action.clone(),
        names: IndexMap::new(),
    };
    let mut given = probe.description(&start.store, start);
    for (&param, members) in action.params.iter().zip(&start.arguments) {
        given.push(probe.is(SetExpr::Var(param), members));
    }
    let reached = probe.description(end, start);
    let names: Vec<&SetExpr> = probe.names.values().collect();
    for (index, a) in names.iter().enumerate() {
        let apart =
            |b: &&SetExpr| Formula::Not(Box::new(Formula::Equal((*a).clone(), (*b).clone())));
        given.extend(names[..index].iter().map(apart));
    }

    let Probe { mut action, .. } = probe;
    let span = action.span;
    let ids = statements(&action.body)
        .into_iter()
        .map(|stmt| stmt.id.0 + 1);
    let id = StmtId(ids.max().unwrap_or_default());
    let kind = StmtKind::Require(Formula::And(given));
    action.body.insert(
        0,
        Stmt {
            id,
            span,
            kind,
            allows_use_after_delete: false,
            approximates: None,
        },
    );
    action.ensures = vec![Claim {
        name: "probe".to_owned(),
        formula: Formula::Not(Box::new(Formula::And(reached))),
        span,
    }];
    action.lasting_ensures = [0].into();
    let mut probed = Model {
        actions: Table::default(),
        ..model.clone()
    };
    // Only the constraints that steer the run stay.
    for (id, rule) in model.rules.iter() {
        if action.deferred || rule.kind == RuleKind::Invariant {
            probed.rules[id].claim.formula = Formula::Const(true);
        }
    }
    probed.actions.push(action);
    probed
}

struct Probe<'a> {
    model: &'a Model,
    action: Action,
    /// A new parameter for each object and value of the start.
    names: IndexMap<Atom, SetExpr>,
}

impl Probe<'_> {
    /// How many rows there are, and all about those that `start` has too.
    fn description(&mut self, store: &Store, start: &Start) -> Vec<Formula> {
        let model = self.model;
        let is_old = |atom: &&Atom| atom.as_object().is_none_or(|row| start.store.is_live(row));
        let mut parts = Vec::new();
        for (id, entity) in model.entities.iter() {
            let rows = store
                .objects()
                .filter(|row| entity.concrete.contains(&row.entity));
            let rows: Vec<Atom> = rows.cloned().map(Atom::Object).collect();
            parts.extend(self.holds(SetExpr::All(id), &rows, is_old));
        }
        for row in start.store.objects() {
            let name = self.name(&Atom::Object(row.clone()));
            parts.push(truth(store.is_live(row), Formula::Some(name.clone())));
            for &field in &model.entities[row.entity].fields {
                let held: Vec<Atom> = store.held(field, row).cloned().collect();
                let cell = SetExpr::Follow(Box::new(name.clone()), vec![Step::Forward(field)]);
                parts.extend(self.holds(cell, &held, is_old));
                let marked = binary(SetOp::Intersection, name.clone(), SetExpr::Stale(field));
                parts.push(truth(
                    store.contains(&Fact::Stale(field, row.clone())),
                    Formula::Some(marked),
                ));
            }
        }
        parts
    }

    /// That a set has the old ones of `members`, and as many others as there are new ones.
    fn holds(
        &mut self,
        set: SetExpr,
        members: &[Atom],
        is_old: impl Fn(&&Atom) -> bool,
    ) -> [Formula; 2] {
        let old: Vec<Atom> = members.iter().filter(is_old).cloned().collect();
        let known = self.union(&old);
        let others = binary(SetOp::Difference, set.clone(), known.clone());
        let count = match members.len() - old.len() {
            new @ 0..3 => Formula::Count(others, Comparison::Eq, new as u8),
            _ => Formula::Count(others, Comparison::Ge, 3),
        };
        [Formula::Subset(known, set), count]
    }

    fn is(&mut self, set: SetExpr, members: &[Atom]) -> Formula {
        Formula::Equal(set, self.union(members))
    }

    fn union(&mut self, members: &[Atom]) -> SetExpr {
        let names = members.iter().map(|atom| self.name(atom));
        names.fold(SetExpr::Empty, |sum, name| binary(SetOp::Union, sum, name))
    }

    fn name(&mut self, atom: &Atom) -> SetExpr {
        let kind = match atom {
            Atom::Enum(value) => return SetExpr::Enum(*value),
            Atom::True => return SetExpr::Truth(Box::new(Formula::Const(true))),
            Atom::Object(row) => Kind::Objects([row.entity].into()),
            Atom::Value(_) => Kind::Value,
        };
        let name = self.names.entry(atom.clone()).or_insert_with(|| {
            let multiplicity = Multiplicity::One;
            let param = self.action.variables.push(Variable {
                name: "known".to_owned(),
                ty: Type { kind, multiplicity },
                reassigned: false,
            });
            self.action.params.push(param);
            SetExpr::Var(param)
        });
        name.clone()
    }
}

fn binary(op: SetOp, a: SetExpr, b: SetExpr) -> SetExpr {
    SetExpr::Binary(op, Box::new(a), Box::new(b))
}

fn truth(holds: bool, formula: Formula) -> Formula {
    if holds {
        formula
    } else {
        Formula::Not(Box::new(formula))
    }
}
