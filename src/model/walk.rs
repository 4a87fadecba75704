//! Finding statements, loops and properties in an action.

use super::{Action, Failure, Loop, Model, Property, Stmt, StmtId, StmtKind, VarId};
use crate::source::Span;

impl Stmt {
    /// The blocks directly inside it, in source order.
    pub fn blocks(&self) -> Vec<&[Stmt]> {
        match &self.kind {
            StmtKind::If(_, first, second) | StmtKind::Maybe(first, second) => vec![first, second],
            StmtKind::For(Loop { body, .. }) | StmtKind::Call { body, .. } => vec![body],
            StmtKind::Create { .. }
            | StmtKind::Delete(_)
            | StmtKind::SetField { .. }
            | StmtKind::Let(..)
            | StmtKind::SetVar(..)
            | StmtKind::PickOne(..)
            | StmtKind::PickSubset(..)
            | StmtKind::Require(_)
            | StmtKind::Assert(_) => Vec::new(),
        }
    }

    /// Whether it is that statement, or holds it at any depth.
    pub fn contains(&self, id: StmtId) -> bool {
        self.id == id
            || self
                .blocks()
                .into_iter()
                .flatten()
                .any(|inner| inner.contains(id))
    }
}

/// Every statement of a block, each followed by those inside it.
pub fn statements(block: &[Stmt]) -> Vec<&Stmt> {
    let mut found = Vec::new();
    let mut pending: Vec<&Stmt> = block.iter().rev().collect();
    while let Some(stmt) = pending.pop() {
        found.push(stmt);
        pending.extend(stmt.blocks().into_iter().flatten().rev());
    }
    found
}

impl Action {
    pub fn statement(&self, id: StmtId) -> Option<&Stmt> {
        statements(&self.body)
            .into_iter()
            .find(|stmt| stmt.id == id)
    }

    pub fn loop_at(&self, id: StmtId) -> Option<&Loop> {
        match &self.statement(id)?.kind {
            StmtKind::For(each) => Some(each),
            _ => None,
        }
    }

    /// The parameters and variables that a statement can name, in the order declared.
    pub fn scope_at(&self, id: StmtId) -> Vec<VarId> {
        let (mut scope, mut rest) = (self.params.clone(), self.body.iter());
        while let Some(stmt) = rest.next().filter(|stmt| stmt.id != id) {
            match (&stmt.kind, stmt.contains(id)) {
                (StmtKind::Create { binds, .. }, _) => scope.extend(binds),
                (
                    StmtKind::Let(var, _)
                    | StmtKind::PickOne(var, _)
                    | StmtKind::PickSubset(var, _),
                    _,
                ) => scope.push(*var),
                (StmtKind::For(outer), true) => scope.push(outer.var),
                (StmtKind::Call { arguments, .. }, true) => {
                    scope = arguments.iter().map(|(param, _)| *param).collect()
                }
                _ => {}
            }
            let mut blocks = stmt.blocks().into_iter();
            if let Some(block) = blocks.find(|block| block.iter().any(|inner| inner.contains(id))) {
                rest = block.iter();
            }
        }
        scope
    }

    /// Every loop in source order, an outer one before those inside it.
    pub fn loops(&self) -> Vec<(&Stmt, &Loop)> {
        (statements(&self.body).into_iter())
            .filter_map(|stmt| match &stmt.kind {
                StmtKind::For(each) => Some((stmt, each)),
                _ => None,
            })
            .collect()
    }
}

impl Model {
    /// The name that a property's verdict is reported under.
    pub fn property_name(&self, action: &Action, property: &Property) -> String {
        match property {
            Property::Invariant(rule) | Property::Avoids(Failure::Constraint(rule)) => {
                self.rules[*rule].claim.name.clone()
            }
            Property::Ensures(index) => action.ensures[*index].name.clone(),
            Property::Avoids(Failure::Assert(name)) => name.clone(),
            Property::Avoids(Failure::Restrict(field)) => {
                let field = &self.fields[*field];
                format!(
                    "{}.{}.restrict",
                    self.entities[field.owner].name, field.name
                )
            }
        }
    }

    /// Where a property is stated.
    pub fn property_span(&self, action: &Action, property: &Property) -> Span {
        match property {
            Property::Invariant(rule) | Property::Avoids(Failure::Constraint(rule)) => {
                self.rules[*rule].claim.span
            }
            Property::Ensures(index) => action.ensures[*index].span,
            Property::Avoids(Failure::Assert(name)) => (statements(&action.body).into_iter())
                .find_map(|stmt| match &stmt.kind {
                    StmtKind::Assert(claim) if claim.name == *name => Some(claim.span),
                    _ => None,
                })
                .unwrap_or(action.span),
            Property::Avoids(Failure::Restrict(field)) => self.fields[*field].span,
        }
    }
}
