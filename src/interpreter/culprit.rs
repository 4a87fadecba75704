//! The rows that make a violated property false.

use super::eval::{Evaluator, sorted};
use super::machine::Program;
use super::{Atom, EventKind, Link, Object, Run};
use crate::model::{
    Action, BoundId, Comparison, Failure, Formula, Model, Property, Quantifier, StmtKind,
};

/// One reason why a property is false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Culprit {
    /// Members for the leading `forall`s, outermost first, under which the rest is false.
    pub bindings: Vec<(BoundId, Atom)>,
    /// The members that are too many for a `no`, `lone`, `count`, `in` or `==` under those.
    pub members: Vec<Atom>,
    /// For a `restrict`, the link that stops the `delete`.
    pub link: Option<Link>,
}

impl Culprit {
    /// The objects among its bindings and members.
    pub(super) fn objects(&self) -> impl Iterator<Item = &Object> {
        let bound = self.bindings.iter().map(|(_, member)| member);
        bound.chain(&self.members).filter_map(Atom::as_object)
    }
}

/// Why the run violates the property, as read in [`Run::store_for`]. It is empty if the run does not.
/// A property that names no rows, such as `some Admin`, has one culprit with nothing in it.
pub fn culprits(model: &Model, action: &Action, run: &Run, property: &Property) -> Vec<Culprit> {
    let last = run.events.last();
    let claim = match property {
        Property::Invariant(rule) | Property::Avoids(Failure::Constraint(rule)) => {
            Some(&model.rules[*rule].claim)
        }
        Property::Ensures(index) => action.ensures.get(*index),
        Property::Avoids(Failure::Assert(name)) => last
            .and_then(|event| action.statement(event.stmt))
            .and_then(|stmt| match &stmt.kind {
                StmtKind::Assert(claim) if claim.name == *name => Some(claim),
                _ => None,
            }),
        Property::Avoids(Failure::Restrict(field)) => {
            let Some(EventKind::Deleted(deletion)) = last.map(|event| &event.kind) else {
                return Vec::new();
            };
            let links = deletion
                .restricted
                .iter()
                .filter(|link| link.field == *field);
            let culprit = |link: &Link| Culprit {
                link: Some(link.clone()),
                ..Culprit::default()
            };
            return links.map(culprit).collect();
        }
    };
    let program = Program::new(model, action, &run.start);
    claim.map_or_else(Vec::new, |claim| {
        reasons(program.evaluator(run.store_for(property)), &claim.formula)
    })
}

/// Why the formula is false; empty if it is true.
pub(super) fn reasons(mut evaluator: Evaluator, formula: &Formula) -> Vec<Culprit> {
    let mut found = Vec::new();
    blame(&mut evaluator, formula, true, &mut found);
    found
}

/// Adds the reasons why the formula does not have the `wanted` value.
fn blame(evaluator: &mut Evaluator, formula: &Formula, wanted: bool, found: &mut Vec<Culprit>) {
    if evaluator.holds(formula) == wanted {
        return;
    }
    match (formula, wanted) {
        (Formula::Not(inner), _) => blame(evaluator, inner, !wanted, found),
        (Formula::At(moment, inner), _) => {
            evaluator.at(*moment, |then| blame(then, inner, wanted, found));
        }
        (Formula::And(parts), true) | (Formula::Or(parts), false) => {
            for part in parts {
                blame(evaluator, part, wanted, found);
            }
        }
        (Formula::Implies(_, conclusion), true) => blame(evaluator, conclusion, true, found),
        (Formula::Quantified(Quantifier::Forall, bound, domain, body), true)
        | (Formula::Quantified(Quantifier::Exists, bound, domain, body), false) => {
            for member in evaluator.members(domain) {
                evaluator.binding(*bound, member, |inner| blame(inner, body, wanted, found));
            }
        }
        // Every part is at fault, so the earlier ones read as the premises of a last quantifier.
        (Formula::And(parts) | Formula::Or(parts), _)
            if matches!(parts.last(), Some(Formula::Quantified(..))) =>
        {
            if let Some(last) = parts.last() {
                blame(evaluator, last, wanted, found);
            }
        }
        _ => {
            let culprit = Culprit {
                members: surplus(evaluator, formula, wanted),
                bindings: evaluator.bindings().to_vec(),
                link: None,
            };
            if !found.contains(&culprit) {
                found.push(culprit);
            }
        }
    }
}

/// The members that keep a formula about sets from having the `wanted` value.
fn surplus(evaluator: &mut Evaluator, formula: &Formula, wanted: bool) -> Vec<Atom> {
    let mut members = match (formula, wanted) {
        (Formula::Some(set), false)
        | (Formula::Count(set, Comparison::Lt | Comparison::Le, _), true)
        | (Formula::Count(set, Comparison::Gt | Comparison::Ge, _), false) => {
            evaluator.members(set)
        }
        (Formula::Count(set, Comparison::Eq, bound), true)
        | (Formula::Count(set, Comparison::Ne, bound), false) => Some(evaluator.members(set))
            .filter(|members| members.len() > usize::from(*bound))
            .unwrap_or_default(),
        (Formula::Subset(part, whole), true) => evaluator.outside(part, whole),
        (Formula::Equal(left, right), true) => sorted(
            [
                evaluator.outside(left, right),
                evaluator.outside(right, left),
            ]
            .concat(),
        ),
        _ => Vec::new(),
    };
    members.retain(|member| *member != Atom::True);
    members
}
