//! Shorthands for writing templates.

use super::{Candidates, Role};
use crate::model::{BoundId, Expression, Formula, Kind, Moment, Quantifier, SetExpr, SetOp, Step};

pub fn at_entry(set: &SetExpr) -> SetExpr {
    match set {
        SetExpr::Empty | SetExpr::Enum(_) | SetExpr::Bound(_) | SetExpr::Visited => set.clone(),
        _ => SetExpr::At(Moment::LoopEntry, Box::new(set.clone())),
    }
}

pub fn held_at_entry(formula: &Formula) -> Formula {
    Formula::At(Moment::LoopEntry, Box::new(formula.clone()))
}

fn binary(op: SetOp, a: &SetExpr, b: &SetExpr) -> SetExpr {
    SetExpr::Binary(op, Box::new(a.clone()), Box::new(b.clone()))
}

pub fn plus(a: &SetExpr, b: &SetExpr) -> SetExpr {
    binary(SetOp::Union, a, b)
}

pub fn minus(a: &SetExpr, b: &SetExpr) -> SetExpr {
    binary(SetOp::Difference, a, b)
}

pub fn common(a: &SetExpr, b: &SetExpr) -> SetExpr {
    binary(SetOp::Intersection, a, b)
}

pub fn follow(from: &SetExpr, step: Step) -> SetExpr {
    SetExpr::Follow(Box::new(from.clone()), vec![step])
}

pub fn some(set: &SetExpr) -> Formula {
    match set {
        SetExpr::Truth(formula) => Formula::clone(formula),
        _ => Formula::Some(set.clone()),
    }
}

pub fn no(set: &SetExpr) -> Formula {
    not(&some(set))
}

pub fn not(formula: &Formula) -> Formula {
    match formula {
        Formula::Not(inner) => Formula::clone(inner),
        Formula::Const(value) => Formula::Const(!value),
        _ => Formula::Not(Box::new(formula.clone())),
    }
}

pub fn implies(premise: &Formula, conclusion: &Formula) -> Formula {
    match (premise, conclusion) {
        (Formula::Const(true), _) => conclusion.clone(),
        (_, Formula::Const(false)) => not(premise),
        _ => Formula::Implies(Box::new(premise.clone()), Box::new(conclusion.clone())),
    }
}

pub fn all(parts: &[Formula]) -> Formula {
    match parts {
        [] => Formula::Const(true),
        [only] => only.clone(),
        _ => Formula::And(parts.to_vec()),
    }
}

pub fn forall(id: BoundId, range: &SetExpr, body: Formula) -> Formula {
    Formula::Quantified(Quantifier::Forall, id, range.clone(), Box::new(body))
}

pub fn exists(id: BoundId, range: &SetExpr, body: Formula) -> Formula {
    Formula::Quantified(Quantifier::Exists, id, range.clone(), Box::new(body))
}

/// `a in b`, which for truth values is spelt `a implies b`.
pub fn within(kind: &Kind, a: &SetExpr, b: &SetExpr) -> Formula {
    match kind {
        Kind::Bool => implies(&some(a), &some(b)),
        _ => Formula::Subset(a.clone(), b.clone()),
    }
}

impl Candidates<'_> {
    /// Every live object of a kind.
    pub(super) fn live(&self, kind: &Kind) -> Option<SetExpr> {
        let Kind::Objects(entities) = kind else {
            return None;
        };
        let each = entities.iter().map(|&entity| SetExpr::All(entity));
        each.reduce(|a, b| plus(&a, &b))
    }

    /// The members of `set` that the loop has not deleted.
    pub(super) fn surviving(&self, set: &SetExpr, kind: &Kind) -> SetExpr {
        let can_go =
            matches!(kind, Kind::Objects(types) if !types.is_disjoint(&self.footprint.deletes));
        match self.live(kind).filter(|_| can_go) {
            Some(live) => common(set, &live),
            None => set.clone(),
        }
    }

    /// That a formula of the body holds for each of `members`.
    pub(super) fn for_each(&self, members: &SetExpr, formula: &Formula) -> Formula {
        let id = self.binder(Role::Member);
        let body = formula.substitute(&self.loop_variable(), &SetExpr::Bound(id));
        if body == *formula {
            return implies(&some(members), formula);
        }
        forall(id, members, body)
    }

    pub(super) fn for_some(&self, members: &SetExpr, formula: &Formula) -> Formula {
        let id = self.binder(Role::Member);
        let body = formula.substitute(&self.loop_variable(), &SetExpr::Bound(id));
        if body == *formula {
            return all(&[some(members), body]);
        }
        exists(id, members, body)
    }

    /// The union, over `members`, of a set of the body.
    pub(super) fn image(&self, members: &SetExpr, set: &SetExpr) -> SetExpr {
        match self.live(&self.kind_of(set)) {
            Some(live) if !self.distributes(set) => {
                let row = self.binder(Role::Reached);
                let reached = Formula::Subset(SetExpr::Bound(row), set.clone());
                SetExpr::Filter(
                    row,
                    Box::new(live),
                    Box::new(self.for_some(members, &reached)),
                )
            }
            _ => set.substitute(&self.loop_variable(), members),
        }
    }

    /// Whether its value for many members is the union of its values for each.
    fn distributes(&self, set: &SetExpr) -> bool {
        let is_fixed = |set: &SetExpr| !set.variables().contains(&self.spec.var);
        match set {
            SetExpr::Follow(from, _) | SetExpr::Closure(from, _) => self.distributes(from),
            SetExpr::Binary(SetOp::Union, a, b) => self.distributes(a) && self.distributes(b),
            SetExpr::Binary(SetOp::Intersection, a, b) if is_fixed(a) => self.distributes(b),
            SetExpr::Binary(_, a, b) => self.distributes(a) && is_fixed(b),
            SetExpr::Filter(_, range, test) => {
                self.distributes(range) && !test.variables().contains(&self.spec.var)
            }
            _ => true,
        }
    }
}
