//! Rewrites an expression into one of the same meaning that the checker accepts.
//!
//! The checker takes it for a mistake to follow a field that no member has, or to compare sets
//! that can share nothing. In generated code that is only a branch which is dead for these types.
//! It also finds fields by name, where the model gives their ids.

use super::names::Vocabulary;
use super::types::{Scope, Sort, Types};
use crate::model::{Formula, SetExpr, SetOp, Step};

#[derive(Clone, Copy)]
pub struct Conformer<'a> {
    pub types: &'a Types<'a>,
    pub vocabulary: &'a Vocabulary<'a>,
    pub scope: Scope<'a>,
}

impl Conformer<'_> {
    pub fn sort(&self, set: &SetExpr) -> Sort {
        self.types.of(set, self.scope).sort
    }

    fn overlap(&self, a: &SetExpr, b: &SetExpr) -> bool {
        self.types.overlap(self.sort(a), self.sort(b))
    }

    /// A set that goes into a field or a variable of this sort.
    pub fn value(&self, set: &SetExpr, place: Sort) -> SetExpr {
        match place {
            Sort::BOOL => SetExpr::Truth(self.some(set).into()),
            _ => self.set(set),
        }
    }

    pub fn set(&self, set: &SetExpr) -> SetExpr {
        if self.sort(set) == Sort::NOTHING {
            return SetExpr::Empty;
        }
        match set {
            SetExpr::Follow(from, steps) => self.follow(from, steps),
            SetExpr::Closure(from, steps) => {
                let sources = self.types.reach(self.sort(from), steps);
                let steps = self.types.open(sources, steps).collect();
                SetExpr::Closure(self.set(from).into(), steps)
            }
            SetExpr::Binary(SetOp::Difference, a, b) if !self.overlap(a, b) => self.set(a),
            SetExpr::Binary(op, a, b) => match (self.set(a), self.set(b)) {
                (SetExpr::Empty, only) | (only, SetExpr::Empty) => only,
                (a, b) => SetExpr::Binary(*op, a.into(), b.into()),
            },
            SetExpr::Filter(var, domain, body) => {
                SetExpr::Filter(*var, self.set(domain).into(), self.within(domain, body))
            }
            SetExpr::Truth(inner) => SetExpr::Truth(self.formula(inner).into()),
            SetExpr::At(moment, inner) => SetExpr::At(*moment, self.set(inner).into()),
            SetExpr::Empty
            | SetExpr::All(_)
            | SetExpr::Enum(_)
            | SetExpr::Var(_)
            | SetExpr::Bound(_)
            | SetExpr::Stale(_)
            | SetExpr::Visited => set.clone(),
        }
    }

    /// It is [`SetExpr::Empty`] if no member has any of the steps.
    pub fn follow(&self, from: &SetExpr, steps: &[Step]) -> SetExpr {
        let (types, sort) = (self.types, self.sort(from));
        let steps: Vec<_> = types.open(sort, steps).collect();
        let Some(&first) = steps.first() else {
            return SetExpr::Empty;
        };
        let mut from = self.set(from);
        let mut namesakes = types.open(sort, self.vocabulary.namesakes(first));
        if namesakes.any(|other| !steps.contains(&other)) {
            let sources = types.union(steps.iter().map(|&step| types.source(step)));
            let sources = union(types.roots(sources).into_iter().map(SetExpr::All));
            from = SetExpr::Binary(SetOp::Intersection, from.into(), sources.into());
        }
        SetExpr::Follow(from.into(), steps)
    }

    fn within(&self, domain: &SetExpr, body: &Formula) -> Box<Formula> {
        let bound = &[self.scope.bound, &[self.sort(domain)]].concat();
        let scope = Scope {
            bound,
            ..self.scope
        };
        Conformer { scope, ..*self }.formula(body).into()
    }

    pub fn formula(&self, formula: &Formula) -> Formula {
        let inner = |formula| Box::new(self.formula(formula));
        let each = |parts: &[Formula]| parts.iter().map(|part| self.formula(part)).collect();
        let are_bools = |a, b| self.sort(a) == Sort::BOOL || self.sort(b) == Sort::BOOL;
        match formula {
            Formula::Const(value) => Formula::Const(*value),
            Formula::Not(negated) => not(self.formula(negated)),
            Formula::And(parts) => Formula::And(each(parts)),
            Formula::Or(parts) => Formula::Or(each(parts)),
            Formula::Implies(a, b) => Formula::Implies(inner(a), inner(b)),
            Formula::Iff(a, b) => Formula::Iff(inner(a), inner(b)),
            Formula::Quantified(quantifier, var, domain, body) => {
                let body = self.within(domain, body);
                Formula::Quantified(*quantifier, *var, self.set(domain), body)
            }
            Formula::Subset(a, b) if are_bools(a, b) => {
                Formula::Implies(self.some(a).into(), self.some(b).into())
            }
            Formula::Equal(a, b) if are_bools(a, b) => {
                Formula::Iff(self.some(a).into(), self.some(b).into())
            }
            Formula::Subset(a, b) if !self.overlap(a, b) => not(self.some(a)),
            Formula::Equal(a, b) if !self.overlap(a, b) => match (self.some(a), self.some(b)) {
                (Formula::Const(false), only) | (only, Formula::Const(false)) => not(only),
                (a, b) => Formula::And(vec![not(a), not(b)]),
            },
            Formula::Subset(a, b) => Formula::Subset(self.set(a), self.set(b)),
            Formula::Equal(a, b) => Formula::Equal(self.set(a), self.set(b)),
            Formula::Some(set) => self.some(set),
            Formula::Count(set, comparison, n) => Formula::Count(self.set(set), *comparison, *n),
            Formula::At(moment, then) => Formula::At(*moment, inner(then)),
        }
    }

    /// Truth values have no operators of sets.
    fn some(&self, set: &SetExpr) -> Formula {
        match (set, self.sort(set)) {
            (_, Sort::NOTHING) => Formula::Const(false),
            (SetExpr::Truth(inner), _) => self.formula(inner),
            (SetExpr::Binary(op, a, b), Sort::BOOL) => match op {
                SetOp::Union => Formula::Or(vec![self.some(a), self.some(b)]),
                SetOp::Intersection => Formula::And(vec![self.some(a), self.some(b)]),
                SetOp::Difference => Formula::And(vec![self.some(a), not(self.some(b))]),
            },
            _ => Formula::Some(self.set(set)),
        }
    }
}

fn not(formula: Formula) -> Formula {
    match formula {
        Formula::Const(value) => Formula::Const(!value),
        Formula::Not(inner) => *inner,
        other => Formula::Not(other.into()),
    }
}

pub fn union(sets: impl Iterator<Item = SetExpr>) -> SetExpr {
    let all = sets.reduce(|a, b| SetExpr::Binary(SetOp::Union, a.into(), b.into()));
    all.unwrap_or(SetExpr::Empty)
}
