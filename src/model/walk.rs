//! Finding statements, loops and properties in an action.

use std::collections::BTreeSet;

use super::{
    Action, Block, Failure, Loop, Model, Property, Relation, Stmt, StmtId, StmtKind, VarId,
};
use crate::source::Span;

impl Stmt {
    /// The blocks directly inside it, in source order.
    pub fn blocks(&self) -> Vec<&[Stmt]> {
        match &self.kind {
            StmtKind::If(_, first, second) | StmtKind::Maybe(first, second) => vec![first, second],
            StmtKind::For(Loop { body, .. })
            | StmtKind::Call { body, .. }
            | StmtKind::Transaction(body) => vec![body],
            StmtKind::Try(body, handlers) => {
                let handlers = handlers.iter().map(|handler| &handler.body[..]);
                [&body[..]].into_iter().chain(handlers).collect()
            }
            StmtKind::Create { .. }
            | StmtKind::Delete(_)
            | StmtKind::SetField { .. }
            | StmtKind::Let(..)
            | StmtKind::SetVar(..)
            | StmtKind::PickOne(..)
            | StmtKind::PickSubset(..)
            | StmtKind::Require(_)
            | StmtKind::Lock(_)
            | StmtKind::Raise(_)
            | StmtKind::Commit(_)
            | StmtKind::Cutoff
            | StmtKind::Havoc(_)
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

impl StmtKind {
    /// The variable that it adds to the rest of its own block.
    pub fn declares(&self) -> Option<VarId> {
        match self {
            Self::Create { binds, .. } => *binds,
            Self::Let(var, _) | Self::PickOne(var, _) | Self::PickSubset(var, _) => Some(*var),
            _ => None,
        }
    }

    /// As [`Stmt::blocks`].
    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If(_, first, second) | Self::Maybe(first, second) => vec![first, second],
            Self::For(Loop { body, .. }) | Self::Call { body, .. } | Self::Transaction(body) => {
                vec![body]
            }
            Self::Try(body, handlers) => {
                let handlers = handlers.iter_mut().map(|handler| &mut handler.body);
                [body].into_iter().chain(handlers).collect()
            }
            Self::Create { .. }
            | Self::Delete(_)
            | Self::SetField { .. }
            | Self::Let(..)
            | Self::SetVar(..)
            | Self::PickOne(..)
            | Self::PickSubset(..)
            | Self::Require(_)
            | Self::Lock(_)
            | Self::Raise(_)
            | Self::Commit(_)
            | Self::Cutoff
            | Self::Havoc(_)
            | Self::Assert(_) => Vec::new(),
        }
    }
}

/// The variables for which a block has a `set`, at any depth.
pub fn assigned_variables(block: &[Stmt]) -> BTreeSet<VarId> {
    let mut assigned = BTreeSet::new();
    for stmt in statements(block) {
        match &stmt.kind {
            StmtKind::SetVar(var, ..) => assigned.extend([*var]),
            StmtKind::Havoc(havoc) => {
                assigned.extend(havoc.0.writes.iter().flat_map(Relation::var))
            }
            _ => {}
        }
    }
    assigned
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

/// Every loop in source order, an outer one before those inside it.
pub fn loops(block: &[Stmt]) -> Vec<(&Stmt, &Loop)> {
    (statements(block).into_iter())
        .filter_map(|stmt| match &stmt.kind {
            StmtKind::For(each) => Some((stmt, each)),
            _ => None,
        })
        .collect()
}

impl Action {
    pub fn statement(&self, id: StmtId) -> Option<&Stmt> {
        statements(&self.body)
            .into_iter()
            .find(|stmt| stmt.id == id)
    }

    pub fn loop_at(&self, id: StmtId) -> Option<&Loop> {
        let found = self.loops().into_iter().find(|(stmt, _)| stmt.id == id);
        found.map(|(_, each)| each)
    }

    /// The parameters and variables that a statement can name, in the order declared.
    pub fn scope_at(&self, id: StmtId) -> Vec<VarId> {
        let (mut scope, mut rest) = (self.params.clone(), self.body.iter());
        while let Some(stmt) = rest.next().filter(|stmt| stmt.id != id) {
            scope.extend(stmt.kind.declares());
            match (&stmt.kind, stmt.contains(id)) {
                (StmtKind::For(outer), true) => scope.push(outer.var),
                (StmtKind::Call { arguments, body }, true) => {
                    // Those that it assigns were passed by reference.
                    let updated = assigned_variables(body);
                    scope.retain(|var| updated.contains(var) && !self.is_result(stmt.id, *var));
                    scope.extend(arguments.iter().map(|(param, _)| *param));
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

    /// The variable that takes the result of the method whose own body has this statement.
    pub fn result_at(&self, id: StmtId) -> Option<VarId> {
        let mut calls = statements(&self.body).into_iter();
        let is_call = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Call { .. });
        let innermost = calls.rfind(|stmt| is_call(stmt) && stmt.contains(id))?;
        self.invocations.get(&innermost.id)?.result
    }

    fn is_result(&self, call: StmtId, var: VarId) -> bool {
        (self.invocations.get(&call)).is_some_and(|method| method.result == Some(var))
    }

    /// Whether a `try` can let a run go on after a raise.
    pub fn rescues(&self) -> bool {
        let is_try = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::Try(..));
        statements(&self.body).iter().any(is_try)
    }

    pub fn loops(&self) -> Vec<(&Stmt, &Loop)> {
        loops(&self.body)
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

    /// Whether another property of the action has the same name. Only a rule and the assert that
    /// guards a call can.
    pub fn has_namesake(&self, action: &Action, property: &Property) -> bool {
        if action.invocations.is_empty() {
            return false;
        }
        match property {
            Property::Invariant(id) | Property::Avoids(Failure::Constraint(id)) => {
                let name = &self.rules[*id].claim.name;
                let is_namesake = |stmt: &&Stmt| matches!(&stmt.kind, StmtKind::Assert(claim) if claim.name == *name);
                statements(&action.body).iter().any(is_namesake)
            }
            Property::Avoids(Failure::Assert(name)) => {
                self.rules.iter().any(|(_, rule)| rule.claim.name == *name)
            }
            Property::Ensures(_) | Property::Avoids(Failure::Restrict(_)) => false,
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
