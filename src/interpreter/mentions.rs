//! The statements, types and fields that a piece of a spec names.

use std::collections::BTreeSet;

use crate::model::{
    Action, EntityId, FieldId, Formula, Kind, Model, SetExpr, Step, Stmt, StmtKind,
};

/// Every statement of a block, nested ones included, in source order.
pub fn statements(block: &[Stmt]) -> Vec<&Stmt> {
    let mut all = Vec::new();
    for stmt in block {
        all.push(stmt);
        match &stmt.kind {
            StmtKind::If(_, first, second) | StmtKind::Maybe(first, second) => {
                all.extend(statements(first));
                all.extend(statements(second));
            }
            StmtKind::For(code) => all.extend(statements(&code.body)),
            StmtKind::Call { body, .. } => all.extend(statements(body)),
            _ => {}
        }
    }
    all
}

#[derive(Default)]
pub(super) struct Mentions {
    entities: BTreeSet<EntityId>,
    pub fields: BTreeSet<FieldId>,
}

impl Mentions {
    pub fn of_formula(formula: &Formula) -> Self {
        let mut mentions = Self::default();
        mentions.formula(formula);
        mentions
    }

    pub fn of_action(action: &Action) -> Self {
        let mut mentions = Self::default();
        for &param in &action.params {
            if let Kind::Objects(types) = &action.variables[param].ty.kind {
                mentions.entities.extend(types);
            }
        }
        for stmt in statements(&action.body) {
            mentions.statement(stmt);
        }
        for claim in &action.ensures {
            mentions.formula(&claim.formula);
        }
        mentions
    }

    /// The concrete types that are named, or are at either end of a field that is.
    pub fn types(&self, model: &Model) -> BTreeSet<EntityId> {
        let mut named = self.entities.clone();
        for &field in &self.fields {
            named.insert(model.fields[field].owner);
            if let Kind::Objects(targets) = &model.fields[field].ty.kind {
                named.extend(targets);
            }
        }
        let concrete = named
            .iter()
            .flat_map(|&entity| &model.entities[entity].concrete);
        concrete.copied().collect()
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Create { entity, with, .. } => {
                self.entities.insert(*entity);
                for (field, value) in with {
                    self.fields.insert(*field);
                    self.set(value);
                }
            }
            StmtKind::SetField {
                owners,
                fields,
                value,
                ..
            } => {
                self.fields.extend(fields);
                self.set(owners);
                self.set(value);
            }
            StmtKind::Delete(set)
            | StmtKind::Let(_, set)
            | StmtKind::SetVar(_, _, set)
            | StmtKind::PickOne(_, set)
            | StmtKind::PickSubset(_, set) => self.set(set),
            StmtKind::If(formula, ..) | StmtKind::Require(formula) => self.formula(formula),
            StmtKind::Assert(claim) => self.formula(&claim.formula),
            StmtKind::For(code) => self.set(&code.domain),
            StmtKind::Call { arguments, .. } => arguments.iter().for_each(|(_, set)| self.set(set)),
            StmtKind::Maybe(..) => {}
        }
    }

    fn formula(&mut self, formula: &Formula) {
        match formula {
            Formula::Const(_) => {}
            Formula::Not(inner) | Formula::At(_, inner) => self.formula(inner),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().for_each(|part| self.formula(part))
            }
            Formula::Implies(left, right) | Formula::Iff(left, right) => {
                self.formula(left);
                self.formula(right);
            }
            Formula::Quantified(_, _, domain, body) => {
                self.set(domain);
                self.formula(body);
            }
            Formula::Subset(left, right) | Formula::Equal(left, right) => {
                self.set(left);
                self.set(right);
            }
            Formula::Some(set) | Formula::Count(set, ..) => self.set(set),
        }
    }

    fn set(&mut self, set: &SetExpr) {
        match set {
            SetExpr::Empty
            | SetExpr::Enum(_)
            | SetExpr::Var(_)
            | SetExpr::Bound(_)
            | SetExpr::Visited => {}
            SetExpr::All(entity) => self.entities.extend([entity]),
            SetExpr::Stale(field) => self.fields.extend([field]),
            SetExpr::Follow(from, steps) | SetExpr::Closure(from, steps) => {
                self.set(from);
                for Step::Forward(field) | Step::Backward(field) in steps {
                    self.fields.insert(*field);
                }
            }
            SetExpr::Binary(_, left, right) => {
                self.set(left);
                self.set(right);
            }
            SetExpr::Filter(_, domain, test) => {
                self.set(domain);
                self.formula(test);
            }
            SetExpr::Truth(formula) => self.formula(formula),
            SetExpr::At(_, inner) => self.set(inner),
        }
    }
}
