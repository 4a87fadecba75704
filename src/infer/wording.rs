//! Words proved invariants for a reader, who may paste them into the spec as hints.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::naming::Namer;
use super::terms::{all, forall, implies};
use crate::model::{
    Action, Expression, Formula, Loop, Model, Quantifier, RESULT, SetExpr, SetOp, StmtId,
};

/// Lines that together say just what `invariants` say, in the syntax of that loop's hints.
pub fn show(
    model: &Model,
    action: &Action,
    id: StmtId,
    spec: &Loop,
    invariants: &[Formula],
) -> Vec<String> {
    // Inside its method, a result doesn't have the name that the caller gives it.
    let mut action = Cow::Borrowed(action);
    if let Some(result) = action.result_at(id) {
        RESULT.clone_into(&mut action.to_mut().variables[result].name);
    }
    let lines = paired(invariants).into_iter();
    let lines = lines.map(|line| Namer::new(model, &action, id, spec).show(&line));
    lines.collect::<IndexSet<_>>().into_iter().collect()
}

/// Simplifies the parts of a conjunction, and joins each to its converse.
fn paired(parts: &[Formula]) -> Vec<Formula> {
    let mut kept: Vec<Formula> = Vec::new();
    for part in parts.iter().map(simplified) {
        let mut earlier = kept.iter().enumerate();
        match earlier.find_map(|(at, other)| Some((at, both_ways(other, &part)?))) {
            Some((at, joined)) => kept[at] = joined,
            None => kept.push(part),
        }
    }
    kept
}

/// One formula for two, if they are each other's converse.
fn both_ways(first: &Formula, second: &Formula) -> Option<Formula> {
    use Formula::{Implies, Quantified, Subset};
    match (first, second) {
        (Subset(a, b), Subset(c, d)) if (a, b) == (d, c) => {
            Some(Formula::Equal(a.clone(), b.clone()))
        }
        (Implies(a, b), Implies(c, d)) if (a, b) == (d, c) => {
            Some(Formula::Iff(a.clone(), b.clone()))
        }
        (Implies(a, b), Implies(c, d)) if a == c => Some(implies(a, &both_ways(b, d)?)),
        (Quantified(Quantifier::Forall, x, s, a), Quantified(Quantifier::Forall, y, t, b))
            if (x, s) == (y, t) =>
        {
            Some(forall(*x, s, both_ways(a, b)?))
        }
        _ => None,
    }
}

fn simplified(formula: &Formula) -> Formula {
    match formula {
        Formula::And(parts) => all(&paired(parts)),
        Formula::Implies(a, b) => implies(&simplified(a), &simplified(b)),
        // A bound variable is exactly one member.
        Formula::Quantified(_, id, only @ SetExpr::Bound(_), body) => {
            simplified(&body.substitute(&SetExpr::Bound(*id), only))
        }
        Formula::Quantified(quantifier, id, range, body) => {
            Formula::Quantified(*quantifier, *id, range.clone(), Box::new(simplified(body)))
        }
        Formula::Subset(SetExpr::Binary(SetOp::Difference, a, b), c) if **b == *c => {
            Formula::Subset(SetExpr::clone(a), c.clone())
        }
        _ => formula.clone(),
    }
}
