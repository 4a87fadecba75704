//! Keeps an action in step with fields that have got other ids.

use super::{Action, Field, Kind, Statement, Written};
use crate::model::{FieldId, Formula, SetExpr, Step, Table};

/// For each old id, the new one.
pub struct Moves(Table<FieldId, FieldId>);

impl Moves {
    /// `None` if some field is gone.
    pub fn between(old: &Table<FieldId, Field>, new: &Table<FieldId, Field>) -> Option<Self> {
        let mut moves = Table::default();
        for (_, field) in old.iter() {
            let is_it = |it: &(_, &Field)| (it.1.owner, &it.1.name) == (field.owner, &field.name);
            moves.push(new.iter().find(is_it)?.0);
        }
        Some(Self(moves))
    }

    pub fn apply(&self, action: &mut Action) {
        self.block(&mut action.body);
        let footprints = action.unread.iter_mut().flat_map(|it| &mut it.writes);
        for written in footprints.flatten() {
            if let Written::Field(field) = written {
                self.field(field);
            }
        }
    }

    fn field(&self, field: &mut FieldId) {
        *field = self.0[*field];
    }

    fn block(&self, block: &mut [Statement]) {
        for statement in block {
            match &mut statement.kind {
                Kind::Create { with, .. } => {
                    for (field, value) in with {
                        self.field(field);
                        self.set(value);
                    }
                }
                Kind::SetField {
                    owners,
                    field,
                    value,
                    ..
                } => {
                    self.field(field);
                    self.set(owners);
                    self.set(value);
                }
                Kind::MarkStale { owners, field } => {
                    self.field(field);
                    self.set(owners);
                }
                Kind::Delete(set)
                | Kind::Lock(set)
                | Kind::Assign(_, _, set)
                | Kind::PickOne(_, set)
                | Kind::PickSubset(_, set) => self.set(set),
                Kind::If(test, then, otherwise) => {
                    self.formula(test);
                    self.block(then);
                    self.block(otherwise);
                }
                Kind::Maybe(first, second) => {
                    self.block(first);
                    self.block(second);
                }
                Kind::For { domain, body, .. } => {
                    self.set(domain);
                    self.block(body);
                }
                Kind::Require(test) => self.formula(test),
                Kind::Try { body, handlers } => {
                    self.block(body);
                    handlers.iter_mut().for_each(|it| self.block(&mut it.1));
                }
                Kind::Transaction(body) => self.block(body),
                Kind::Raise(_) => {}
            }
        }
    }

    fn set(&self, set: &mut SetExpr) {
        match set {
            SetExpr::Follow(from, steps) | SetExpr::Closure(from, steps) => {
                self.set(from);
                for Step::Forward(field) | Step::Backward(field) in steps {
                    self.field(field);
                }
            }
            SetExpr::Binary(_, a, b) => [a, b].into_iter().for_each(|it| self.set(it)),
            SetExpr::Filter(_, domain, test) => {
                self.set(domain);
                self.formula(test);
            }
            SetExpr::Truth(inner) => self.formula(inner),
            SetExpr::At(_, inner) => self.set(inner),
            SetExpr::Stale(field) => self.field(field),
            SetExpr::Var(_)
            | SetExpr::Bound(_)
            | SetExpr::Empty
            | SetExpr::All(_)
            | SetExpr::Enum(_)
            | SetExpr::Visited => {}
        }
    }

    fn formula(&self, formula: &mut Formula) {
        match formula {
            Formula::Not(inner) | Formula::At(_, inner) => self.formula(inner),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter_mut().for_each(|it| self.formula(it))
            }
            Formula::Implies(a, b) | Formula::Iff(a, b) => {
                [a, b].into_iter().for_each(|it| self.formula(it))
            }
            Formula::Quantified(_, _, domain, body) => {
                self.set(domain);
                self.formula(body);
            }
            Formula::Subset(a, b) | Formula::Equal(a, b) => {
                [a, b].into_iter().for_each(|it| self.set(it))
            }
            Formula::Some(set) | Formula::Count(set, ..) => self.set(set),
            Formula::Const(_) => {}
        }
    }
}
