//! One spelling for statements that differ only in the names of their variables.

use std::collections::BTreeSet;

use super::Kind;
use crate::model::{BoundId, FieldId, Formula, Id, SetExpr, Step, VarId};

/// Numbers variables in the order met, and bound variables by their depth.
pub struct Renumbering<'a> {
    /// What each new number stands for.
    pub variables: Vec<VarId>,
    binders: Vec<BoundId>,
    followed_back: &'a mut BTreeSet<FieldId>,
}

impl<'a> Renumbering<'a> {
    /// The fields that need an inverse are added to `followed_back`.
    pub fn new(followed_back: &'a mut BTreeSet<FieldId>) -> Self {
        Self {
            variables: Vec::new(),
            binders: Vec::new(),
            followed_back,
        }
    }

    /// The statement with its blocks empty. A loop's own variable comes last, apart from the rest.
    pub fn head(&mut self, kind: &Kind) -> Kind {
        match kind {
            Kind::Create {
                entity,
                binds,
                with,
            } => Kind::Create {
                entity: *entity,
                with: Vec::from_iter(with.iter().map(|(field, set)| (*field, self.set(set)))),
                binds: binds.map(|var| self.variable(var)),
            },
            Kind::Delete(rows) => Kind::Delete(self.set(rows)),
            Kind::SetField {
                owners,
                field,
                op,
                value,
            } => Kind::SetField {
                owners: self.set(owners),
                field: *field,
                op: *op,
                value: self.set(value),
            },
            Kind::MarkStale { owners, field } => Kind::MarkStale {
                owners: self.set(owners),
                field: *field,
            },
            Kind::Assign(var, op, set) => Kind::Assign(self.variable(*var), *op, self.set(set)),
            Kind::PickOne(var, set) => Kind::PickOne(self.variable(*var), self.set(set)),
            Kind::PickSubset(var, set) => Kind::PickSubset(self.variable(*var), self.set(set)),
            Kind::If(test, ..) => Kind::If(self.formula(test), Vec::new(), Vec::new()),
            Kind::Maybe(..) => Kind::Maybe(Vec::new(), Vec::new()),
            Kind::For {
                name, var, domain, ..
            } => {
                let domain = self.set(domain);
                self.variables.push(*var);
                Kind::For {
                    name: name.clone(),
                    var: VarId::from_index(self.variables.len() - 1),
                    domain,
                    body: Vec::new(),
                }
            }
            Kind::Require(test) => Kind::Require(self.formula(test)),
            Kind::Raise(name) => Kind::Raise(name.clone()),
            Kind::Try { handlers, .. } => Kind::Try {
                body: Vec::new(),
                handlers: Vec::from_iter(handlers.iter().map(|(name, _)| (name.clone(), vec![]))),
            },
            Kind::Transaction(_) => Kind::Transaction(Vec::new()),
            Kind::Lock(rows) => Kind::Lock(self.set(rows)),
        }
    }

    fn variable(&mut self, var: VarId) -> VarId {
        let known = self.variables.iter().position(|&each| each == var);
        VarId::from_index(known.unwrap_or_else(|| {
            self.variables.push(var);
            self.variables.len() - 1
        }))
    }

    fn binding(&mut self, var: BoundId, body: &Formula) -> (BoundId, Box<Formula>) {
        self.binders.push(var);
        let body = Box::new(self.formula(body));
        self.binders.pop();
        (BoundId::from_index(self.binders.len()), body)
    }

    fn steps(&mut self, steps: &[Step]) -> Vec<Step> {
        for step in steps {
            if let Step::Backward(field) = step {
                self.followed_back.insert(*field);
            }
        }
        steps.to_vec()
    }

    fn set(&mut self, set: &SetExpr) -> SetExpr {
        match set {
            SetExpr::Var(var) => SetExpr::Var(self.variable(*var)),
            SetExpr::Bound(var) => {
                let depth = self.binders.iter().rposition(|each| each == var);
                SetExpr::Bound(BoundId::from_index(depth.unwrap_or(self.binders.len())))
            }
            SetExpr::Follow(from, by) => SetExpr::Follow(self.set(from).into(), self.steps(by)),
            SetExpr::Closure(from, by) => SetExpr::Closure(self.set(from).into(), self.steps(by)),
            SetExpr::Binary(op, a, b) => {
                SetExpr::Binary(*op, self.set(a).into(), self.set(b).into())
            }
            SetExpr::Filter(var, domain, body) => {
                let domain = self.set(domain);
                let (var, body) = self.binding(*var, body);
                SetExpr::Filter(var, domain.into(), body)
            }
            SetExpr::Truth(inner) => SetExpr::Truth(self.formula(inner).into()),
            SetExpr::At(moment, inner) => SetExpr::At(*moment, self.set(inner).into()),
            SetExpr::Empty
            | SetExpr::All(_)
            | SetExpr::Enum(_)
            | SetExpr::Stale(_)
            | SetExpr::Visited => set.clone(),
        }
    }

    pub fn formula(&mut self, formula: &Formula) -> Formula {
        match formula {
            Formula::Const(value) => Formula::Const(*value),
            Formula::Not(inner) => Formula::Not(self.formula(inner).into()),
            Formula::And(parts) => Formula::And(self.each(parts)),
            Formula::Or(parts) => Formula::Or(self.each(parts)),
            Formula::Implies(a, b) => {
                Formula::Implies(self.formula(a).into(), self.formula(b).into())
            }
            Formula::Iff(a, b) => Formula::Iff(self.formula(a).into(), self.formula(b).into()),
            Formula::Quantified(quantifier, var, domain, body) => {
                let domain = self.set(domain);
                let (var, body) = self.binding(*var, body);
                Formula::Quantified(*quantifier, var, domain, body)
            }
            Formula::Subset(a, b) => Formula::Subset(self.set(a), self.set(b)),
            Formula::Equal(a, b) => Formula::Equal(self.set(a), self.set(b)),
            Formula::Some(set) => Formula::Some(self.set(set)),
            Formula::Count(set, comparison, n) => Formula::Count(self.set(set), *comparison, *n),
            Formula::At(moment, inner) => Formula::At(*moment, self.formula(inner).into()),
        }
    }

    fn each(&mut self, parts: &[Formula]) -> Vec<Formula> {
        parts.iter().map(|part| self.formula(part)).collect()
    }
}
